"""Seeded formulas, each with its truth table from Python's own operators on integers."""

import operator
from itertools import product


def words(neurons):
    return ["".join(bits) for bits in product("01", repeat=neurons)]


def random_formula(ring, generator, steps=8):
    """A formula with shared parts, and the set of the words at which it is true."""
    every = frozenset(words(ring.neurons))
    pool = [
        (ring.formula(x), frozenset(w for w in every if w[k] == "1"))
        for k, x in enumerate(ring.gens)
    ]
    pool += [(ring.formula(True), every), (ring.formula(False), frozenset())][
        : generator.randrange(3)
    ]
    for _ in range(steps):
        (F, A), (G, B), (H, C) = (generator.choice(pool[-6:] + pool) for _ in range(3))
        join = generator.choice([operator.and_, operator.or_, operator.xor])
        choices = [
            (join(F, G), join(A, B)),
            (join(~F, G), join(every - A, B)),
            (F >> G, every - A | B),
            (~(F ^ G ^ H), every - (A ^ B ^ C)),
            (ring.all_of([F, G, ~H]), (A & B) - C),
            (ring.any_of([F, G, H]), A | B | C),
        ]
        pool.append(generator.choice(choices))
    return pool[-1]
