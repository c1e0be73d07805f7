"""Check a nialg certificate about a ReLU network on a box. This file needs only numpy.

    python check_box.py CERTIFICATE     exit status: 0 accepted, 1 rejected, 2 unreadable

Each claim says that no input in a box meets certain cases, which are linear conditions on the
outputs, unless its word excuses it. A proof splits the box, at values of inputs and of neurons,
into branches. In each branch it must rule out every case, or show that the word is excused.

All bounds come from one inequality. Let z = W a + b be a layer's values, and a' = act(z). For any
numbers c and m, c.a' = m.z + (c.act(z) - m.z), and the last term is largest at a bound of z or at
0. Going back through the layers like this bounds any sum of values by a function of the input,
whose maximum on a box is plain (Dvijotham et al., A dual approach to scalable verification of deep
networks, 2018). The proof suggests some of the m, so poor ones cannot make a bound wrong.
Every rounding error is added to the bound, and ties are settled in fractions.
"""

import json
import os
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from hashlib import sha256
from itertools import pairwise
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FORMAT = 3
MAX_BYTES = 1 << 31  # of the members once unpacked, and of the branches that wait
WHICH_NAMES = "what the classes are called: they are numbered from 0, in the order of the outputs"
WHICH_NETWORK = "that the network is that of a given file (nialg check --model compares them)"
WHICH_PROPERTY = "that the claims are those of a given file (nialg check --property compares them)"
NOT_ESTABLISHED = (
    WHICH_NAMES,
    "that any input meets a rule or has a class: a claim about none holds vacuously",
    "anything about rounded arithmetic: the claims are about real numbers",
    WHICH_NETWORK,
    WHICH_PROPERTY,
)
BOUND, SPLIT_INPUT, SPLIT_NEURON, NEURON, RELU, CONDITION, CLOSE, EXACT, WORD = range(9)
FIELDS = {
    "format": int,
    "kind": str,
    "slopes": list,
    "threshold": float,
    "lowest_wins": bool,
    "strict": bool,
    "claims": list,
    "integers": list,
}
SHOWN = 8  # the inputs whose bounds a sentence spells out
BLOCK = 16  # units that are bounded at once, so that their arrays stay in the processor's cache
UNDERFLOW = 1e-280  # even times 2^-52, this is far more than any underflow loses
OUTWARD = np.array([[-np.inf], [np.inf]])

Array = NDArray[Any]
Pause = Callable[[], object]  # called between steps; it may raise to stop the check
exactly = np.vectorize(Fraction, otypes=[object])


class Unreadable(Exception):
    """The file is not a certificate that this checker can read."""


class Rejected(Exception):
    """The certificate is well formed, and a proof in it fails."""


def expect(condition: object, problem: str, error: type[Exception] = Unreadable) -> None:
    if not condition:
        raise error(problem)


class Network(NamedTuple):
    """Layer 0 is the input. It and the outputs count as always firing, with the slope 1."""

    maps: list[Array]  # maps[k] gives layer k + 1 from (1, the activations of layer k)
    slopes: list[float]  # of each layer's activation below 0
    threshold: float  # a single output gives class 1 from here on
    lowest_wins: bool
    strict: bool  # whether a neuron is silent at 0


class Condition(NamedTuple):
    row: Array  # of fractions: row.(1, outputs) >= 0
    strict: bool  # or > 0


class Goal(NamedTuple):
    """No input meets a case, unless its word is excused. Words have 1, -1, and 0 for unknown."""

    cases: list[list[Condition]]
    excused: Callable[[Array], bool]


class Proof(NamedTuple):
    box: Array  # a row of lower bounds and a row of upper bounds, in fractions
    word: Array  # the positions of x1, x2, ... among the hidden neurons
    goal: Goal
    steps: Array
    integers: list[int]  # the multipliers of its exact steps


class Claim(NamedTuple):
    box: Array
    fields: dict[str, Any]  # those of its own kind, as the manifest has them
    sentence: str


class Certificate(NamedTuple):
    net: Network
    claims: list[Claim]
    proofs: list[Proof]  # one for each goal of each claim


class Multiplier(NamedTuple):
    kind: int  # NEURON, RELU or CONDITION
    place: Any  # a neuron's (layer, unit), or the position of a condition in its case
    value: float


class Relaxation(NamedTuple):
    """What a layer's bounds say of its activations a. The last axis is for the layer's units.

    `lines` and `gaps` have an entry from above and one from below. Each of those has two ways: a
    line along each open neuron's activation, and the line that has its slope below 0.
    """

    z: Array  # the points at which c.a - m.z can be largest
    a: Array  # the activations there
    lines: Array  # their slopes
    gaps: Array  # how far an activation can lie above the first line, or below the second
    z_size: Array  # the largest magnitude of z
    a_size: Array  # and of (1, a)
    reach: Array  # the sum of the magnitudes of what goes into each unit of the next layer
    underflow: float  # the part of the rounding allowance that pays for underflow in this layer


class Branch(NamedTuple):
    """Some of the box. The lists have an entry for each layer."""

    ends: list[Array]  # a row of lower bounds and a row of upper bounds
    signs: list[Array]  # 1 for a neuron that fires all over the branch, -1 if it is silent, or 0
    cases: set[int]  # those not yet ruled out
    relaxations: dict[int, Relaxation]  # by layer, each kept until that layer's bounds change


class Hints(NamedTuple):
    """A proof's suggestions for the m of each layer."""

    shifts: list[Array]  # what to add to each m
    flat: list[Array]  # whether it starts from the activation's slope below 0


# The mathematics.


def relax(net: Network, branch: Branch, k: int) -> Relaxation:
    """Return the relaxation of layer k. Any choice of its lines gives true bounds."""
    if k in branch.relaxations:
        return branch.relaxations[k]
    slope = net.slopes[k]
    low, high = branch.ends[k]
    z = np.array([low, high, np.clip(0, low, high)] if k else [low, high])
    a = np.where(z > 0, z, slope * z)

    shares = np.zeros((2, 2, 1, len(low)))  # of the way from the slope below 0 to the slope 1
    if k:  # the inputs have no line, since nothing comes before them
        chord = high / (high - low)
        # From below, follow the longer side of the ReLU, with no jump that rounding could tip.
        ramp = 0.5 + 2 * (high + low) / (high - low)
        shares[:, 0, 0] = (chord, ramp) if slope < 1 else (ramp, chord)
        shares = np.where(branch.signs[k], branch.signs[k] > 0, np.fmin(np.fmax(shares, 0), 1))
    lines = slope + (1 - slope) * shares if k else shares
    heights = a - lines * z
    gaps = np.array([heights[0].max(axis=1), -heights[1].min(axis=1)])[:, :, None]

    z_size = np.abs(z).max(axis=0)
    a_size = np.concatenate([[1], np.abs(a).max(axis=0) + UNDERFLOW])
    underflow = UNDERFLOW * (a_size.sum() + z_size.sum())
    reach = np.abs(net.maps[k]) @ a_size + underflow if k < len(net.maps) else np.empty(0)
    branch.relaxations[k] = Relaxation(z, a, lines, gaps, z_size, a_size, reach, underflow)
    return branch.relaxations[k]


def ceiling(net: Network, branch: Branch, rows: Array, depth: int, hints: Hints | None) -> Array:
    """Bound from above each row's product with (1, the activations of layer `depth`).

    A neuron's m is c times the slope of a line, plus any shift. With no hints, both ways of
    drawing the lines are tried at once.
    """
    layers = [relax(net, branch, k) for k in range(depth + 1)]
    total = rows[:, 0]
    c = rows[:, 1:]
    # The sum of the magnitudes of all that goes into the total.
    size = np.abs(rows) @ layers[depth].a_size + sum(layer.underflow for layer in layers)
    for k in reversed(range(depth + 1)):
        # Through the activation: c.a is m.z + (c.a - m.z).
        layer = layers[k]
        if hints:
            line = np.where(c > 0, layer.lines[0, 0], layer.lines[1, 0])
            m = c * np.where(hints.flat[k], net.slopes[k], line) + hints.shifts[k]
            total = total + (c[:, None] * layer.a - m[:, None] * layer.z).max(axis=1).sum(axis=1)
        else:  # the same maximum is then |c| times a gap
            plus = np.maximum(c, 0)
            minus = plus - c
            total = total + np.vecdot(plus, layer.gaps[0]) + np.vecdot(minus, layer.gaps[1])
            if k:
                m = plus * layer.lines[0] - minus * layer.lines[1]
        if k:  # through the weights before it: m.z is m.b + c.a, for a new c
            (used,) = m.reshape(-1, m.shape[-1]).any(axis=0).nonzero()  # most ReLUs are silent
            product = m[..., used] @ net.maps[k - 1][used]
            total = total + product[..., 0]
            c = product[..., 1:]
            size = size + np.abs(m) @ (layer.z_size + layers[k - 1].reach)
    # A sum of n products is off by under n 2^-52 times the sum of their magnitudes (Higham).
    terms = 2 * max(len(layer.a_size) for layer in layers) + 2 * len(layers) + 8
    return np.asarray((total + terms * 2.0**-52 * size).reshape(-1, len(rows)).min(axis=0))


def tighten(net: Network, branch: Branch, k: int, thorough: bool) -> None:
    """Narrow the bounds of layer k, and fix the signs that they settle.

    Unless it is `thorough`, this passes over the units that have a sign and finite bounds.
    """
    ends = branch.ends[k]
    signs = branch.signs[k]
    (units,) = np.nonzero((signs == 0) | np.isinf(ends).any(axis=0) | thorough)
    if not len(units):
        return
    rows = net.maps[k - 1][units]
    blocks = (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))
    both = (ceiling(net, branch, np.concatenate([each, -each]), k - 1, None) for each in blocks)
    above, below = np.concatenate([each.reshape(2, -1) for each in both], axis=1)
    ends[:, units] = np.minimum(np.maximum([-below, above], ends[0, units]), ends[1, units])
    signs[units[(signs[units] == 0) & (below < 0)]] = 1
    signs[units[(signs[units] == 0) & (above < 0)]] = -1
    branch.relaxations.pop(k, None)


def closes(
    net: Network,
    branch: Branch,
    box: Array | None,
    case: list[Condition],
    multipliers: list[Multiplier],
) -> bool:
    """Whether the multipliers show that no input meets the case: exactly, if given the box."""
    shifts = [np.zeros(len(each), float if box is None else object) for each in branch.signs]
    flat = [np.zeros(len(each), bool) for each in branch.signs]
    row = np.zeros(1 + len(net.maps[-1]), object)  # the sum of the conditions
    strict = False
    for kind, place, value in multipliers:
        if kind != CONDITION:
            k, unit = place
            shifts[k][unit] += value
            flat[k][unit] |= kind == RELU
        elif value > 0 and 0 <= place < len(case):
            row = row + Fraction(value) * case[place].row
            strict |= case[place].strict
        else:
            return False
    if box is not None:
        return closes_exactly(net, branch, box, row, shifts, strict)
    rows = row.astype(float)[None]
    return bool(ceiling(net, branch, rows, len(net.maps), Hints(shifts, flat))[0] < 0)


def exact_product(m: Array, matrix: Array) -> Array:
    """Multiply fractions by a matrix of floats. Whole numbers do that far sooner than fractions."""
    mantissas, exponents = np.frexp(matrix)
    least = int(exponents.min(initial=0))
    whole = np.ldexp(mantissas, 53).astype(np.int64).astype(object) << (exponents - least)
    denominator = lcm(*(each.denominator for each in m))
    numerators = np.array([int(each * denominator) for each in m], object)
    return np.asarray(numerators @ whole * Fraction(1, denominator << 53 - least))


def closes_exactly(
    net: Network, branch: Branch, box: Array, row: Array, shifts: list[Array], strict: bool
) -> bool:
    """Whether row.(1, outputs) + the sum of shifts * z is below what the known signs allow."""
    total = row[0]
    m = row[1:]
    for k in reversed(range(len(net.maps))):
        row = exact_product(m[m != 0], net.maps[k][m != 0])
        total += row[0]
        m = row[1:]
        signs = branch.signs[k]
        shifted = shifts[k] != 0
        # The sum must be linear on the branch, and each shift * z must be at least 0 there.
        if ((signs == 0) & (m != 0)).any() or (signs != np.sign(shifts[k]))[shifted].any():
            return False
        strict |= ((signs > 0) == net.strict)[shifted].any()  # such a z is never 0
        m = np.where(signs > 0, m, m * Fraction(net.slopes[k])) + shifts[k]
    low, high = exactly(branch.ends[0])
    total += np.maximum(m * np.maximum(low, box[0]), m * np.minimum(high, box[1])).sum()
    return bool(total < 0 or (total == 0 and strict))


def whole_box(net: Network, proof: Proof) -> Branch:
    """The first branch: nothing is known of any neuron, and every case is open."""
    outer = np.nextafter(proof.box.astype(float), OUTWARD)
    ends = [outer, *(np.zeros(len(each)) + OUTWARD for each in net.maps)]
    signs = [np.full(each.shape[1], int(k in (0, len(net.maps)))) for k, each in enumerate(ends)]
    return Branch(ends, signs, set(range(len(proof.goal.cases))), {})


def part(branch: Branch, k: int, unit: int, value: float, side: int) -> Branch:
    """The part of a branch in which a unit is above (side 1) or below (-1) a value."""
    kept = {j: relaxation for j, relaxation in branch.relaxations.items() if j != k}
    half = Branch(
        [*map(np.copy, branch.ends)], [*map(np.copy, branch.signs)], {*branch.cases}, kept
    )
    pick = np.maximum if side > 0 else np.minimum
    half.ends[k][:, unit] = pick(half.ends[k][:, unit], value)
    if k and side * value >= 0:
        half.signs[k][unit] = side
    return half


def replay(net: Network, proof: Proof, pause: Pause, thorough: bool) -> None:
    """Follow a proof, and raise Rejected unless it closes every branch."""
    inputs = [(0, unit) for unit in range(proof.box.shape[1])]
    neurons = [(k, unit) for k, rows in enumerate(net.maps[:-1], 1) for unit in range(len(rows))]
    places = {SPLIT_INPUT: inputs, SPLIT_NEURON: neurons, NEURON: neurons, RELU: neurons}
    stack = [whole_box(net, proof)]
    pending: list[Multiplier] = []
    for number, (kind, index, value) in enumerate(map(as_step, proof.steps), 1):
        pause()
        invalid = f"step {number} does not apply"
        expect(stack, invalid, Rejected)
        branch = stack[-1]
        if kind in places:
            expect(0 < abs(index) <= len(places[kind]), invalid, Rejected)
            k, unit = places[kind][abs(index) - 1]

        if kind in (NEURON, RELU, CONDITION):
            pending.append(Multiplier(kind, (k, unit) if kind in places else index, value))
        elif kind in (SPLIT_INPUT, SPLIT_NEURON):
            size = 24 * len(stack) * (len(neurons) + proof.box.size)  # two bounds and a sign each
            expect(size <= MAX_BYTES, "too large: the proof splits too deep")
            first = np.sign(index)
            stack[-1:] = part(branch, k, unit, value, -first), part(branch, k, unit, value, first)
        elif kind == BOUND:
            expect(0 < index <= len(net.maps), invalid, Rejected)
            tighten(net, branch, index, thorough)
        elif kind == WORD:
            bits = np.concatenate(branch.signs[1:])[proof.word]
            expect(proof.goal.excused(bits), f"at step {number}, the word is not excused", Rejected)
            stack.pop()
        else:
            expect(kind in (CLOSE, EXACT) and index in {-1, *branch.cases}, invalid, Rejected)
            case = proof.goal.cases[index] if index >= 0 else []
            if kind == EXACT:
                known = range(len(proof.integers))
                expect(all(each.value in known for each in pending), invalid, Rejected)
                pending = [each._replace(value=proof.integers[int(each.value)]) for each in pending]
            closed = closes(net, branch, proof.box if kind == EXACT else None, case, pending)
            expect(closed, f"the multipliers before step {number} rule nothing out", Rejected)
            pending = []
            branch.cases.difference_update([index] if index >= 0 else {*branch.cases})
            if not branch.cases:
                stack.pop()
    expect(not stack, "the proof ends while a branch is open", Rejected)


def as_step(row: Array) -> tuple[int, int, float]:
    return int(row[0]), int(row[1]), float(row[2])


# What the claims mean.


def beats(net: Network, first: int, second: int) -> Condition:
    """The condition that one class is preferred to another. The earlier one wins a tie."""
    if len(net.maps[-1]) == 1:
        return Condition(exactly([-net.threshold, 1]) * (first - second), first == 0)
    row = np.zeros(1 + len(net.maps[-1]), object)
    row[[1 + first, 1 + second]] = (-1, 1) if net.lowest_wins else (1, -1)
    return Condition(row, first > second)


def rivals(net: Network, y: int) -> list[int]:
    """The classes other than y. A single output has two classes."""
    classes = range(max(len(net.maps[-1]), 2))
    expect(type(y) is int and y in classes, "a claim names an unknown class")
    return [z for z in classes if z != y]


def never_loses(net: Network, y: int, excused: Callable[[Array], Any]) -> Goal:
    """The goal that each input has the class y, unless its word is excused."""
    return Goal([[beats(net, z, y)] for z in rivals(net, y)], excused)


def vanishes(terms: list[Any], word: Array) -> bool:
    """Whether a sum of products of xi (on) and 1 - xj (off) cancels out, given the known bits."""
    fires = {*(np.flatnonzero(word == 1) + 1).tolist()}
    silent = {*(np.flatnonzero(word == -1) + 1).tolist()}
    left = ((on, off) for on, off in terms if silent.isdisjoint(on) and fires.isdisjoint(off))
    counts = Counter((frozenset(on) - fires, frozenset(off) - silent) for on, off in left)
    return all(count % 2 == 0 for count in counts.values())


def is_one_of(words: Array, word: Array) -> bool:
    return bool((words == word).all(axis=1).any())


def is_none_of(words: Array, word: Array) -> bool:
    """Whether each of the words differs from this one in a known bit."""
    return bool((words * word < 0).any(axis=1).all())


def meaning(net: Network, claim: dict[str, Any], length: int) -> tuple[str, list[Goal]]:
    """Return a claim about words of this length as a sentence, and the goals that prove it."""
    outputs = len(net.maps[-1])
    match sorted(claim.items()):
        case [("cases", listed)]:
            cases = [[Condition(numbers(row), s is True) for row, s in case] for case in listed]
            expect({len(c.row) for case in cases for c in case} == {1 + outputs}, "bad conditions")
            text = " or ".join(" and ".join(map(spelled, case)) or "true" for case in cases)
            return f"no input has {text}", [Goal(cases, lambda _: False)]

        case [("default", y), ("table", dict(table))]:
            expect(all(re.fullmatch(f"[01]{{{length}}}", each) for each in table), "a bad word")
            words = np.where(np.array([*"".join(table)], str) == "1", 1, -1).reshape(-1, length)
            goals = [never_loses(net, y, partial(is_one_of, words))]
            for z in sorted({*table.values()}):
                own = words[np.array([*table.values()]) == z]
                goals.append(never_loses(net, z, partial(is_none_of, own)))
            return f"inputs that agree on x1 to x{length} have the same class", goals

        case [("class", y), ("rule", terms)]:
            sentence = f"every input with {polynomial(terms, length)} = 1 has class number {y}"
            return sentence, [never_loses(net, y, partial(vanishes, terms))]

        case [("class", None), ("relation", terms)]:
            sentence = f"every input has {polynomial(terms, length)} = 0"
            always = Condition(exactly([1] + [0] * outputs), False)
            return sentence, [Goal([[always]], partial(vanishes, terms))]

        case [("class", y), ("relation", terms)]:
            sentence = f"every input of class number {y} has {polynomial(terms, length)} = 0"
            wins = [beats(net, y, z) for z in rivals(net, y)]
            return sentence, [Goal([wins], partial(vanishes, terms))]
    raise Unreadable("a claim has unknown or missing fields")


def polynomial(terms: list[Any], length: int) -> str:
    """Write a sum of products, after checking that each factor is one of the word's neurons."""
    expect(all(positions(on + off, length) for on, off in terms), "a term is malformed")
    products = ([f"x{i}" for i in on] + [f"(1-x{j})" for j in off] for on, off in terms)
    return " + ".join("*".join(each) or "1" for each in products) or "0"


def decimal(number: Fraction) -> str:
    """Write a number exactly, as a decimal if a short one will do."""
    text = repr(float(number)).removesuffix(".0")
    return text if Fraction(text) == number else str(number)


def spelled(condition: Condition) -> str:
    factors = ["", *(f"*Y_{j}" for j in range(len(condition.row) - 1))]
    terms = [decimal(weight) + factors[j] for j, weight in enumerate(condition.row) if weight]
    return f"{' + '.join(terms) or 0} {'>' if condition.strict else '>='} 0"


def in_full(net: Network, box: Array, word: list[int], text: str) -> str:
    """Add to a claim's text where it holds, and how its words are read."""
    shown = " x ".join(f"[{decimal(low)}, {decimal(high)}]" for low, high in box.T[:SHOWN])
    if len(box.T) > SHOWN:
        digest = sha256(" ".join(map(str, box.flat)).encode()).hexdigest()
        shown += f" x ... (the box with SHA-256 {digest})"
    if word != [*range(1, len(word) + 1)]:
        text += f", where x1, x2, ... are the hidden neurons {word}"
    return f"in {shown}, {text}" + (" (a neuron is silent at 0)" if net.strict else "")


# The file.


def numbers(texts: list[str]) -> Array:
    expect(all(re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text) for text in texts), "a bad fraction")
    return np.array([Fraction(text) for text in texts], object)


def positions(values: list[int], count: int) -> bool:
    return all(type(value) is int and 1 <= value <= count for value in values)


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    expect(len(dict(pairs)) == len(pairs), "a key occurs twice in the manifest")
    return dict(pairs)


def matrix(archive: zipfile.ZipFile, name: str) -> Array:
    array: Array = np.lib.format.read_array(archive.open(name), allow_pickle=False)
    expect(array.dtype == "<f8" and array.ndim == 2 and np.isfinite(array).all(), f"bad {name}")
    return array


def read_network(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Network:
    slopes = [1.0, *map(float, manifest["slopes"]), 1.0]
    maps = [matrix(archive, f"layers/{k}.npy") for k in range(1, len(slopes))]
    fit = all(0 < len(a) == b.shape[1] - 1 for a, b in pairwise(maps)) and len(maps[-1])
    expect(fit and np.isfinite([*slopes, manifest["threshold"]]).all(), "the network is malformed")
    return Network(maps, slopes, manifest["threshold"], manifest["lowest_wins"], manifest["strict"])


def read_archive(archive: zipfile.ZipFile) -> Certificate:
    expect(sum(each.file_size for each in archive.infolist()) <= MAX_BYTES, "too large")
    manifest = json.loads(archive.read("manifest.json"), object_pairs_hook=unique)
    expect(manifest["format"] in (2, FORMAT), f"this checker reads formats 2 and {FORMAT} only")
    expect({k: type(v) for k, v in manifest.items()} == FIELDS, "unknown or missing fields")
    net = read_network(archive, manifest)
    claims = []
    proofs: list[Proof] = []
    for fields in manifest["claims"]:
        box = np.array([*map(numbers, fields.pop("box"))])
        expect(box.shape == (2, net.maps[0].shape[1] - 1) and (box[0] <= box[1]).all(), "bad box")
        word = fields.pop("neurons")
        expect(positions(word, sum(map(len, net.maps[:-1]))), "a claim names an unknown neuron")
        text, goals = meaning(net, fields, len(word))
        claims.append(Claim(box, fields, in_full(net, box, word, text)))
        for goal in goals:
            steps = matrix(archive, f"proofs/{len(proofs)}.npy")
            expect(steps.shape[1] == 3, "a step must have three numbers")
            if manifest["format"] == 2:  # which splits a neuron at 0, whatever the number
                steps[steps[:, 0] == SPLIT_NEURON, 2] = 0
            integers = [int(text, 16) for text in manifest["integers"][len(proofs)]]
            proofs.append(Proof(box, np.array(word, int) - 1, goal, steps, integers))
    expect(claims, "the certificate claims nothing")
    return Certificate(net, claims, proofs)


def read(path: str | os.PathLike[str]) -> Certificate:
    """Return what a well-formed certificate holds. None of its proofs is checked yet."""
    try:
        with zipfile.ZipFile(path) as archive:
            return read_archive(archive)
    except Unreadable:
        raise
    except Exception as error:  # zipfile, json and numpy raise many kinds on a damaged file
        raise Unreadable(f"cannot be read: {type(error).__name__} {str(error)!a:.200}") from error


@np.errstate(all="ignore")  # an overflow leaves a NaN, which proves nothing
def flaw_in(certificate: Certificate, pause: Pause = lambda: None) -> str:
    """Say why the certificate is rejected. The text is empty if it establishes every claim."""
    for number, proof in enumerate(certificate.proofs):
        try:
            # Few proofs need narrow bounds on a neuron whose sign is known, so try without first.
            with suppress(Rejected):
                replay(certificate.net, proof, pause, thorough=False)
                continue
            replay(certificate.net, proof, pause, thorough=True)
        except (Rejected, OverflowError) as flaw:
            return f"in proof {number}, {flaw}"
    return ""


def main(arguments: list[str]) -> int:
    try:
        expect(len(arguments) == 1, "give one argument, the path of a certificate")
        certificate = read(arguments[0])
        flaw = flaw_in(certificate)
    except (Unreadable, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    if flaw:
        print(f"Rejected: {flaw}.\nNothing was established.")
        return 1
    print("Accepted. Established:", *(claim.sentence for claim in certificate.claims), sep="\n- ")
    print("Not established:", *NOT_ESTABLISHED, sep="\n- ")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
