"""Brute-force answers and seeded inputs that share no code with nialg's algorithms."""

import random
from itertools import product

import numpy as np

import nialg

ORDERS = ("lex", "deglex", "degrevlex")


def all_words(neurons):
    return ["".join(bits) for bits in product("01", repeat=neurons)]


def random_code(seed, neurons, size=None):
    rng = random.Random(seed)
    if neurons > 12:
        return nialg.Code([f"{rng.getrandbits(neurons):0{neurons}b}" for _ in range(size)])
    size = rng.randint(0, 2**neurons) if size is None else size
    return nialg.Code(rng.sample(all_words(neurons), size), neurons=neurons)


def random_text(rng, neurons, terms=4):
    """A random polynomial, as text that is also a Python expression."""
    literals = [form.format(i) for i in range(1, neurons + 1) for form in ("x{}", "(1-x{})")]
    products = (rng.choices(literals, k=rng.randint(1, 3)) for _ in range(rng.randint(1, terms)))
    return " + ".join("*".join(factors) for factors in products)


def value(text, word):
    """The value of one of our own texts, by Python's integer arithmetic."""
    return eval(text, {f"x{i}": int(bit) for i, bit in enumerate(word, 1)}) % 2


def zeros_of(texts, neurons):
    return {w for w in all_words(neurons) if not any(value(text, w) for text in texts)}


def cube_words(cube):
    return {"".join(bits) for bits in product(*("01" if c == "*" else c for c in cube))}


def maximal_cubes(words, neurons):
    """The maximal subcubes within a set of words, out of all 3^neurons."""
    inside = {c for c in map("".join, product("01*", repeat=neurons)) if cube_words(c) <= words}
    return {
        c
        for c in inside
        if not any(c[i] != "*" and f"{c[:i]}*{c[i + 1 :]}" in inside for i in range(neurons))
    }


def as_cube(relation):
    numbers = range(1, relation.ring.neurons + 1)
    return "".join("1" if i in relation.on else "0" if i in relation.off else "*" for i in numbers)


def shared_code(shared, name):
    return nialg.Code((shared / "data" / "codes" / f"{name}.txt").read_text().split())


def xor_network():
    return nialg.Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")


def place_cells():
    """60 place cells with discs of radius 0.3 on an annulus, and 1% background spikes.

    Returns the true fields at 20,000 places, the noisy words, and the pairs of disjoint discs.
    """
    generator = np.random.default_rng(0)
    centres, places = (
        np.sqrt(generator.uniform(0.25, 1, count)) * np.exp(2j * np.pi * generator.random(count))
        for count in (60, 20_000)
    )
    fields = np.abs(places[:, None] - centres) < 0.3
    rows = fields & (generator.random(fields.shape) < 0.9) | (generator.random(fields.shape) < 0.01)
    apart = np.triu(np.abs(centres[:, None] - centres) >= 0.6)
    return fields, rows, set(map(tuple, (np.argwhere(apart) + 1).tolist()))
