"""The checker for boxes, on proofs that are written out here and owe nothing to the search."""

import ast
import hashlib
import io
import json
import runpy
import sys
import zipfile
from fractions import Fraction
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest

from nialg.checker import check_box
from nialg.checker.check_box import Unreadable

BOUND, INPUT, SPLIT, NEURON, RELU, CONDITION, CLOSE, EXACT, WORD = range(9)  # as in the manual
SAMPLE = Path(__file__).with_name("format_2.zip")
MIRROR = [[[0, 1], [0, -1]], [[0, 1, 1]]]  # the neurons x and -x, and the output |x|
SIGN = [[[0, 1], [0, -1]], [[0, 1, -1]]]  # the output is x
START = [(BOUND, 1, 0), (BOUND, 2, 0)]
SUM = [(CONDITION, 0, 1), (CLOSE, 0, 0)]
EXACT_SUM = [(CONDITION, 0, 0), (EXACT, 0, 0)]
SKIP = (WORD, 0, 0)


def verdict(path, *pause):
    certificate = check_box.read(path)
    flaw = check_box.flaw_in(certificate, *pause)
    return certificate.net, [claim.sentence for claim in certificate.claims if not flaw], flaw


@pytest.fixture
def write(tmp_path):
    def write(claim, *proofs, layers=MIRROR, box=(["-1"], ["1"]), table=(1,), more=(), **fields):
        neurons = [*range(1, 1 + sum(map(len, layers[:-1])))]
        manifest = {"format": 2, "kind": "box", "slopes": [0] * (len(layers) - 1)}
        manifest |= {"threshold": 0.0, "lowest_wins": False, "strict": False}
        manifest["claims"] = [{"box": box, "neurons": neurons} | claim]
        manifest["integers"] = [[f"{n:x}" for n in table]] * len(proofs)
        arrays = {f"layers/{k}.npy": layer for k, layer in enumerate(layers, 1)}
        arrays |= {f"proofs/{k}.npy": np.reshape(steps, (-1, 3)) for k, steps in enumerate(proofs)}
        arrays = {name: np.array(array, float) for name, array in arrays.items()} | dict(more)
        with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
            archive.writestr("manifest.json", fields.get("text", json.dumps(manifest | fields)))
            for name, array in arrays.items():
                np.save(buffer := io.BytesIO(), array)
                archive.writestr(name, buffer.getvalue())
        return tmp_path / "c.zip"

    return write


@pytest.fixture
def flaw(write):
    return lambda *arguments, **options: verdict(write(*arguments, **options))[2]


def never(*row, strict=False):
    """The claim that no input has row.(1, outputs) >= 0, or > 0."""
    return {"cases": [[[[str(Fraction(value)) for value in row], strict]]]}


def zero(*terms, y=None):
    return {"class": y, "relation": terms}


def dual_bound(maps, slopes, branch, shifts, flat):
    """The bound of the checker's docstring in fractions, and the size of what it sums."""
    m, total, size = [Fraction(1)], 0, 0
    for k in reversed(range(len(maps))):
        rows, slope, later, m = check_box.exactly(maps[k]), Fraction(slopes[k]), np.array(m), []
        total, size = total + later @ rows[:, 0], size + abs(later) @ abs(rows[:, 0])
        for j, (low, high) in enumerate(check_box.exactly(branch.ends[k]).T):
            c, line = later @ rows[:, 1 + j], int(branch.signs[k][j] > 0)
            if branch.signs[k][j] == 0 and c * (1 - slope) > 0:
                line = high / (high - low)
            elif branch.signs[k][j] == 0:
                line = min(max(Fraction(1, 2) + 2 * (high + low) / (high - low), 0), 1)
            line *= not flat[k][j]
            m.append(c * (slope + (1 - slope) * line) + Fraction(shifts[k][j]) if k else 0)
            points = [low, high, min(max(0, low), high)][: 3 if k else 2]
            values = {z: z if z > 0 else slope * z for z in points}
            total += max(c * a - m[-1] * z for z, a in values.items())
            size += abs(later) @ abs(rows[:, 1 + j]) * max(map(abs, values.values()))
            size += abs(m[-1]) * max(map(abs, values))
    return total, size


@pytest.mark.parametrize("seed", range(8))
def test_a_bound_is_the_exact_one_plus_its_rounding_allowance(seed):
    random, sizes = np.random.default_rng(seed), [2, 6, 5, 1]
    maps = [random.normal(size=(b, a + 1)) for a, b in pairwise(sizes)]
    slopes = [1, [0, 1.5, -0.5, 3][seed % 4], 0.125]
    ends = [np.sort(random.normal(size=(2, n)) * 2, axis=0) for n in sizes[:-1]]
    signs = [np.ones(2, int), *((low > 0) * 1 - (high < 0) for low, high in ends[1:])]
    shifts = [random.normal(size=n) * (seed > 3) for n in sizes[:-1]]
    flat = [random.random(n) < 0.3 for n in sizes[:-1]]
    net, branch = check_box.Network(maps, slopes, 0, 0, 0), check_box.Branch(ends, signs, {0}, {})
    shifts[0][:], flat[0][:] = 0, False  # a proof has no hints for the inputs
    (found,) = check_box.ceiling(net, branch, maps[2], 2, check_box.Hints(shifts, flat))
    total, size = dual_bound(maps, slopes, branch, shifts, flat)
    # The widest map has 7 columns, and there are 3.
    assert (Fraction(found) - total) / size * 2**52 == pytest.approx(2 * 7 + 2 * 3 + 8, abs=0.7)

    zeros, ways = [0 * each for each in shifts], ([s > 1 for s in signs], [s == 0 for s in signs])
    below, above = (
        min(dual_bound([*maps[:2], side * maps[2]], slopes, branch, zeros, w)[0] for w in ways)
        for side in (-1, 1)
    )
    ends.append(np.array([[-np.inf], [np.inf]]))
    signs.append(np.ones(1, int))
    check_box.tighten(net, branch, 3, False)
    assert ends[3].ravel().tolist() == pytest.approx([-below, above])
    # With no hints, the allowance is the same.
    exact = [dual_bound(maps, slopes, branch, zeros, way) for way in ways]
    total, size = min(exact)
    assert (Fraction(ends[3][1, 0]) - total) / size * 2**52 == pytest.approx(28, abs=1.5)


def test_a_wide_layer_is_bounded_unit_by_unit():
    random = np.random.default_rng(0)
    maps = [random.normal(size=(2 * check_box.BLOCK + 3, 3))]
    ends = [np.array([[-1.0, -1], [1, 1]]), np.zeros(len(maps[0])) + check_box.OUTWARD]
    branch = check_box.Branch(ends, [np.ones(2, int), np.zeros(len(maps[0]), int)], {0}, {})
    check_box.tighten(check_box.Network(maps, [1, 0], 0, 0, 0), branch, 1, False)
    bias, spread = maps[0][:, 0], np.abs(maps[0][:, 1:]).sum(axis=1)
    assert ends[1] == pytest.approx(np.array([bias - spread, bias + spread]))
    assert branch.signs[1].tolist() == (np.sign(bias) * (abs(bias) > spread)).tolist()


def test_a_proof_may_need_new_bounds_on_a_neuron_whose_sign_is_known(flaw):
    # The neuron x + 2 always fires. Only its bounds on each half show that (x + 2) - x < 3.5.
    layers = [[[2, 1], [3, -1]], [[-3, 1, 1]]]
    by_bounds = [(RELU, 1, 0), (RELU, 2, 0), *SUM]
    halves = [*START, (INPUT, 1, 0), *START, *by_bounds, *START, *by_bounds]
    assert not flaw(never(-3.5, 1), halves, layers=layers)
    assert flaw(never(-3.5, 1), [*START, (INPUT, 1, 0), *by_bounds, *by_bounds], layers=layers)


def test_exact_products_match_fractions():
    matrix = np.array([[0, 5e-324, -1.7e308, 0.1], [-0.0, 1 / 3, 2.0**60, -7], [1, 1, 1, 1e-30]])
    m = np.array([Fraction(2, 7), -3, Fraction(1, 10**40)], object)
    for columns in [0, 1, 2, 3], [2], [0]:
        expected = m @ check_box.exactly(matrix[:, columns])
        assert check_box.exact_product(m, matrix[:, columns]).tolist() == expected.tolist()
    assert check_box.exact_product(m[:0], matrix[:0]).tolist() == [0] * 4


@pytest.mark.parametrize(
    ("layers", "box", "bias"),
    [
        ([[[0, 1]] * 3, [[0, 1, 1e17, -1e17]]], "1", -0.5),  # cancellation
        ([[[0, 1e-200]], [[0, 1e-200]]], str(10**150), -Fraction(1, 10**251)),  # underflow
        ([[[0, 1e-200]], [[0, 1e300]]], f"1/{10**200}", -Fraction(1, 10**101)),
        ([[[0, 1e300]], [[0, -1e300]], [[1, 1]]], str(10**300), -0.5),  # overflow
    ],
)
def test_rounding_proves_no_false_claim(flaw, layers, box, bias):
    start = [(BOUND, k + 1, 0) for k in range(len(layers))]
    assert "rule nothing out" in flaw(never(bias, 1), start + SUM, layers=layers, box=[[box]] * 2)


def test_an_activation_that_underflows_is_not_lost(flaw):
    options = {"layers": [[[0, 1]], [[0, -(2.0**990)]]], "slopes": [2.0**-700]}
    options["box"] = [[f"-1/{2**700}"]] * 2  # the output is 2^-410
    assert flaw(never(-(2.0**-411), 1), [*START, (NEURON, 1, 2.0**290), *SUM], **options)


def test_a_coefficient_that_no_float_holds_is_not_lost(flaw):
    claim, layers = never(Fraction(-1, 10**250), Fraction(1, 10**330)), [[[0, 1]], [[1e90, 0]]]
    assert "rule nothing out" in flaw(claim, START + SUM, layers=layers)
    assert "in proof 0" in flaw(never(-(10**300), 1), [*START, (CONDITION, 0, 1e300), SUM[1]])


@pytest.mark.parametrize(
    ("proof", "row", "options"),
    [
        (SUM, [-1, 1], {}),  # the chords
        ([(RELU, 1, 0), (RELU, 2, 0), *SUM], [-2, 1], {}),  # the bounds alone
        ([(RELU, 1, 0.25), (RELU, 1, 0.25), (RELU, 2, 0), *SUM], [-2, 1], {}),
        ([(RELU, 1, -1), (RELU, 2, -1), *SUM], [0, -1], {}),
        ([(NEURON, 1, 0.125), *SUM], [-1.25, 1], {}),
        ([(CONDITION, 0, 1), (NEURON, 1, 0.5), *SUM], [-1.5, 1], {}),
        (SUM, [-2, 1], {"slopes": [-1]}),
        (SUM, [-3.3, 1], {"layers": SIGN, "box": [["-2"], ["3"]], "slopes": [-0.0]}),
        ([(INPUT, 1, 0.5), *START, *SUM, *SUM], [-1, 1], {}),
        ([(SPLIT, -2, 7), (NEURON, 2, 0), *SUM, *SUM], [-2, 1], {"layers": SIGN}),
    ],
)
def test_proofs_that_are_just_good_enough(flaw, proof, row, options):
    assert not flaw(never(row[0] - 1e-9, row[1]), START + proof, **options)
    assert "rule nothing out" in flaw(never(*row), START + proof, **options)


def test_bounds_use_the_better_of_two_ways_and_never_widen(flaw):
    # The second layer has |x| - 1.5 and |x| + 0.25; the lines settle one, the bounds the other.
    layers = [MIRROR[0], [[-1.5, 1, 1], [0.25, 1, 0], [0, 0, 0]], [[0, 1, 1, 1]]]
    start, known = [*START, (BOUND, 3, 0)], zero([[3], []], [[], [4]])
    assert not flaw(known, [*start, SKIP], layers=layers)
    for unknown in zero([[4], []]), zero([[], [3]]), zero([[5], []]), zero([[], [5]]):
        assert "not excused" in flaw(unknown, [*start, SKIP], layers=layers)
    cut = [(SPLIT, 1, 0), SKIP, *START, (RELU, 1, 0), (RELU, 2, 0), *SUM]
    assert not flaw({"class": 0, "rule": [[[], [1]]]}, START + cut, threshold=1.5)
    assert "rule nothing out" in flaw(never(-9, 1), SUM)  # with no bounds at all


@pytest.mark.parametrize("side", [1, -1])
def test_a_sign_that_was_split_stays(flaw, side):
    # The bounds say the opposite, so that part is empty, but the proof goes by the split.
    layers, term = [[[-2 * side, 1]], [[0, 1]]], [[], [1]][::side]
    assert "is open" in flaw(zero(term), [(SPLIT, side, 0), *START, SKIP], layers=layers)


def test_the_sides_of_a_split(flaw):
    close = [*START, *SUM]
    for y, side, at in (1, 1, 0.25), (0, -1, -0.25):
        # On one side x1 is known, and on the other the class.
        claim = {"class": y, "rule": [[[], [1]]] if y else [[[1], []]]}
        options = {"layers": [SIGN[0], [[0, -1, 0]]], "threshold": -2 * at, "slopes": [1]}
        assert not flaw(claim, [(INPUT, side, at), *START, SKIP, *close], **options)
        assert flaw(claim, [(INPUT, -side, at), *START, SKIP, *close], **options)
        assert flaw(claim, [(INPUT, side, 0), *START, SKIP, *close], **options)
    layers = [[[0, 1, 0], [0, 0, 1]], [[0, 1, 0], [0, 0, 1]], [[0, 0, 1]]]
    start, square = [*START, (BOUND, 3, 0)], {"layers": layers, "box": [["-1", "-1"], ["1", "1"]]}
    for steps, holds in ([(SPLIT, -4, 9)], True), ([(SPLIT, -3, 0)], False):
        proof = [*start, *steps, (BOUND, 3, 0), (RELU, 4, 0), *SUM, SKIP]
        assert (
            not flaw({"class": 0, "rule": [[[], [4]]]}, proof, threshold=0.5, **square)
        ) == holds
    for index, holds in (2, True), (1, False):
        proof = [(INPUT, index, 0.25), *start, SKIP, *start, *SUM]
        assert (
            not flaw({"class": 0, "rule": [[[], [2]]]}, proof, threshold=0.5, **square)
        ) == holds


@pytest.mark.parametrize(("at", "holds"), [(0.5, False), (1, False), (1.25, True)])
@pytest.mark.parametrize("side", [1, -1])
def test_a_neuron_is_split_at_any_value(flaw, side, at, holds):
    # The third neuron is |x| or -|x|. Beyond the split it is ruled out, and before it the output.
    layers = [MIRROR[0], [[0, side, side]], [[0, side]]]
    outside = [(SPLIT, 3 * side, at * side), (NEURON, 3, side), (CLOSE, -1, 0)]
    proof = [*START, (BOUND, 3, 0), *outside, (NEURON, 3, -side), *SUM]
    options = {"layers": layers, "slopes": [0, 1], "format": 3}
    assert (not flaw(never(-1.5, 1), proof, **options)) == holds
    assert flaw(never(-1, 1), proof, **options)


@pytest.mark.parametrize(("side", "at"), [*product([1, -1], [-0.5, 0, 0.5])])
def test_only_the_side_away_from_zero_has_a_sign(flaw, side, at):
    claim = zero([[], [1]][::side])  # which is excused where the first neuron has the sign `side`
    found = flaw(claim, [*START, (SPLIT, side, at), SKIP], format=3)
    assert ("is open" if side * at >= 0 else "not excused") in found


@pytest.mark.parametrize(("first", "second", "strict"), [*product([1, -1], [1, -1], [False, True])])
def test_a_tie_is_closed_only_where_a_sign_is_strict(flaw, first, second, strict):
    claim = zero([[i for i, s in enumerate([first, second], 1) if s == side] for side in (1, -1)])
    splits = [(SPLIT, -first, 0), SKIP, (SPLIT, -2 * second, 0), SKIP]
    proof = [*splits, (NEURON, 1, 0), (NEURON, 2, 1), (EXACT, -1, 0)]
    empty = first == second == (1 if strict else -1)
    assert (not flaw(claim, proof, table=[26 * first, 26 * second], strict=strict)) == empty
    assert flaw(claim, proof, table=[-first, -second], strict=strict)
    assert flaw(claim, [*splits, (EXACT, -1, 0)], strict=strict)


@pytest.mark.parametrize(("low", "high"), [("1/10", "3/10"), ("-3/10", "-1/10"), ("1/3", "1/3")])
@pytest.mark.parametrize("side", [1, -1])
def test_the_box_is_exact(flaw, low, high, side):
    options = {"layers": [[[1, 1], [-9, 1]], [[2, 3, 5]]], "box": [[low], [high]], "slopes": [0.5]}
    edge = Fraction(11, 2) * Fraction(high if side > 0 else low) - Fraction(35, 2)
    proof, hair = START + EXACT_SUM, Fraction(1, 10**40)
    assert not flaw(never(-side * edge, side, strict=True), proof, **options)
    assert not flaw(never(-side * edge - hair, side), proof, **options)
    assert flaw(never(-side * edge, side), proof, **options)
    assert flaw(never(-side * edge + hair, side, strict=True), proof, **options)


def test_exact_steps_use_the_branch_and_its_known_signs(flaw):
    assert flaw(never(-1, 1, strict=True), START + EXACT_SUM)  # true, but the signs are open
    assert not flaw(never(-1, 0), START + EXACT_SUM)
    assert flaw(never(-0.5, 1), [(SPLIT, -2, 0), *EXACT_SUM]).count("step 3")
    assert flaw(never(0, -1, strict=True), EXACT_SUM)
    tie = [(SPLIT, 1, 0), (SPLIT, 2, 0), (NEURON, 1, 0), (NEURON, 2, 1), (EXACT, -1, 0)]
    options = {"layers": [[[0, 1], [0, -26]], MIRROR[1]], "table": [26, 1], "strict": True}
    assert "is open" in flaw(zero(), tie, **options)
    line = {"layers": [[[4, 1]], [[0, 1]]], "threshold": 4.5}
    for y, side in (0, -1), (1, 1):
        claim = {"class": y, "rule": [[[1], []]]}
        proof = [*START, (INPUT, side, 0.5 + side / 8), *EXACT_SUM, *EXACT_SUM]
        assert "before step 7" in flaw(claim, proof, **line)  # the first side is closed
    halves = [(SPLIT, 1, 0), (SPLIT, 2, 0), (NEURON, 2, 0), *EXACT_SUM, (NEURON, 1, 0), *EXACT_SUM]
    halves += [(SPLIT, 2, 0), *EXACT_SUM, *EXACT_SUM]
    assert not flaw(never(-2, 1, strict=True), halves, table=[3])
    assert flaw(never(-1, 1, strict=True), halves, table=[3])


@pytest.mark.parametrize(("outputs", "lowest"), [(1, False), (3, False), (3, True)])
def test_classes_and_their_ties(flaw, outputs, lowest):
    for values in product([0, 1], repeat=outputs) if outputs > 1 else [[0], [1], [2]]:
        best = values.index(min(values) if lowest else max(values))
        winner, classes = best if outputs > 1 else int(values[0] >= 1), max(outputs, 2)
        layers = [[[0, 1]], [[0, 1]] * 2, [[v, 0, 0] for v in values]]
        options = {"layers": layers, "lowest_wins": lowest}
        options["threshold"] = float(outputs == 1)
        for y in range(classes):
            every = [step for k in range(classes - 1) for step in [EXACT_SUM[0], (EXACT, k, 0)]]
            assert (not flaw({"class": y, "rule": [[[], []]]}, every, **options)) == (y == winner)
            proof = [(CONDITION, winner - (winner > y) if y != winner else 0, 0), (EXACT, 0, 0)]
            assert (not flaw(zero([[], []], y=y), proof, **options)) == (y != winner)


@pytest.mark.parametrize("output", [-9, 0, 9])
def test_with_no_class_every_input_counts(flaw, output):
    for proof in EXACT_SUM, START + SUM:
        assert flaw(zero([[], []]), proof, layers=[[[0, 1]], [[output, 0]]])


def test_which_words_excuse_a_polynomial():
    terms = [[[1, 2], []], [[1], []], [[3], [2]]]
    for word in product([-1, 0, 1], repeat=3):
        fills = product(*([0, 1] if sign == 0 else [sign > 0] for sign in word))
        vanishes = not any((a * b + a + c * (1 - b)) % 2 for a, b, c in fills)
        assert check_box.vanishes(terms, np.array(word)) == vanishes or word == (1, 0, 1)
    assert not check_box.vanishes([[[], []]] * 3, np.zeros(1))


def test_purity(flaw):
    # Class 1 is x >= 0, which is x1. Words are read as (x2, x1).
    def side(sign):
        return [(SPLIT, 2, 0), *close(sign), *close(sign)]

    def close(sign):
        return [(NEURON, 1, 1 + (sign < 0)), *EXACT_SUM]

    options = {"layers": [SIGN[0], [[0, 1, 0]]], "slopes": [1], "table": [1, 1, -1]}
    listing = [(SPLIT, 1, 0), *side(1), (SPLIT, 2, 0), SKIP, SKIP]
    rules = [(SPLIT, 1, 0), SKIP, *side(-1)]
    claim = {"neurons": [2, 1], "default": 1, "table": {"10": 0, "00": 0}}
    assert not flaw(claim, listing, rules, **options)
    assert "in proof 0" in flaw(claim | {"table": {"10": 0}}, listing, rules, **options)
    assert "in proof 0" in flaw(claim, [*listing[:-3], SKIP], rules, **options)
    assert "in proof 1" in flaw(claim, listing, [SKIP], **options)
    more = claim | {"table": {"10": 0, "00": 0, "11": 0}}
    assert "in proof 1" in flaw(more, listing, rules, **options)
    both = claim | {"table": {"01": 1, "10": 0, "00": 0}}
    assert not flaw(both, listing, rules, [*listing[:-3], SKIP], **options)
    assert "in proof 2" in flaw(both, listing, rules, [SKIP], **options)


def test_every_case_of_every_branch_must_be_closed(flaw):
    claim = {"cases": [never(-3, 1)["cases"][0], [[["1", "0"], False], [["-2", "1"], False]]]}
    second = [(CONDITION, 1, 1), (CLOSE, 1, 0)]
    assert not flaw(claim, [*START, *second, (SPLIT, 1, 0), *SUM, *SUM])
    for short in [], SUM, second, [*SUM, (INPUT, 1, 0), *second], [(INPUT, 1, 0), *SUM, *second]:
        assert flaw(claim, START + short) == "in proof 0, the proof ends while a branch is open"
    assert "step 6 does not apply" in flaw(claim, [*START, *SUM, *SUM])
    assert "not excused" in flaw(claim, [SKIP])
    assert "rule nothing out" in flaw(claim, [*START, second[0], (CLOSE, -1, 0)])
    empty = [(SPLIT, 1, 0), (INPUT, -1, -0.5), (NEURON, 1, 1), (CLOSE, -1, 0)]
    assert not flaw(claim, START + empty + (SUM + second) * 2)


@pytest.mark.parametrize(
    "step",
    [
        (BOUND, 0, 0),
        (BOUND, -1, 0),
        (BOUND, 3, 0),
        (INPUT, 0, 0),
        (INPUT, 2, 0),
        (SPLIT, -3, 0),
        (NEURON, 3, 0),
        (RELU, 0, 0),
        (CLOSE, 1, 0),
        (EXACT, -2, 0),
        (9, 0, 0),
        (-1, 1, 0),
    ],
)
def test_a_step_that_does_not_apply(flaw, step):
    assert flaw(never(-3, 1), [*START, step, *SUM]) == "in proof 0, step 3 does not apply"


def test_multipliers_that_do_not_apply(flaw):
    assert "step 5 does not apply" in flaw(never(-3, 1), START + SUM + START)
    for index, value in (0, -1), (0, 0), (1, 1), (-1, 1):
        assert "rule nothing out" in flaw(never(-3, 1), [*START, (CONDITION, index, value), *SUM])
    assert flaw(never(3, 1), [*START, (CONDITION, 0, -1), (CLOSE, 0, 0)])
    assert not flaw(never(-3, 1), [*START, (CONDITION, 0, 0.5), (CLOSE, 0, 0)])
    for number in 1, -1, 0.5:
        assert "not apply" in flaw(
            never(-1, 0), [EXACT_SUM[0], (CONDITION, 0, number), EXACT_SUM[1]]
        )


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        *(({}, {"format": number}, "formats 2 and 3 only") for number in (1, 4)),
        ({}, {"extra": 1}, "unknown or missing fields"),
        ({}, {"strict": 0}, "unknown or missing fields"),
        ({}, {"text": '{"format": 2, "format": 2}'}, "twice"),
        ({}, {"text": "{"}, "cannot be read: JSONDecodeError"),
        ({}, {"claims": []}, "claims nothing"),
        ({}, {"integers": []}, "cannot be read: IndexError"),
        ({}, {"slopes": [float("nan")]}, "network is malformed"),
        ({}, {"threshold": float("inf")}, "network is malformed"),
        *(({}, {"layers": [MIRROR[0], [[0] * n]]}, "network is malformed") for n in (2, 4)),
        ({}, {"layers": [*MIRROR, [[0, 1, 1]]]}, "network is malformed"),
        ({}, {"layers": [np.zeros((0, 2)), [[0]]]}, "network is malformed"),
        ({}, {"layers": [*MIRROR, np.zeros((0, 2))]}, "network is malformed"),
        ({}, {"layers": [MIRROR[0], [[0, 1, np.nan]]]}, "bad layers/2"),
        *(({}, {"more": {"layers/1.npy": np.ones(s)}}, "bad layers/1") for s in (2, (2, 2, 2))),
        *(({}, {"more": {"layers/1.npy": np.ones((2, 2), t)}}, "bad layers") for t in ("f4", "G")),
        ({}, {"more": {"layers/1.npy": np.ones((2, 2), object)}}, "cannot be read"),
        *(({}, {"more": {"proofs/0.npy": np.ones((1, n))}}, "three numbers") for n in (2, 4)),
        *(({"box": box}, {}, "bad box") for box in ([["1"], ["0"]], [["0", "0"]] * 2, [[], []])),
        ({"box": [["0"], ["1e9"]]}, {}, "bad fraction"),
        ({"box": [["0", "1"], ["1", "0"]]}, {"layers": [[[0, 1, 1]], [[0, 1]]]}, "bad box"),
        *(({"neurons": [1, n]}, {}, "unknown neuron") for n in (0, 3, 1.0)),
        ({"more": 1}, {}, "a claim has unknown or missing fields"),
        *(({"class": y}, {}, "unknown class") for y in (-1, 2, True)),
        *(({"relation": [[[1], []], t]}, {}, "term is malformed") for t in ([[3], []], [[], [0]])),
        *((bad, {}, "bad conditions") for bad in (never(1), never(1, 1, 1), {"cases": []})),
        ({"cases": never(1, 1)["cases"] + never(1)["cases"]}, {}, "bad conditions"),
        ({"default": 0, "table": {"00": 1, "0": 1}}, {}, "bad word"),
    ],
)
def test_what_is_malformed(flaw, claim, options, message):
    whole = claim if {"cases", "table"} & set(claim) else zero() | claim
    with pytest.raises(Unreadable, match=message):
        flaw(whole, [SKIP], **options)


def test_limits_and_pauses(write, monkeypatch):
    path, pauses = write(zero(), [(INPUT, 1, 0)] * 1000 + [SKIP] * 1001), []
    assert not verdict(path, lambda: pauses.append(1))[2] and len(pauses) == 2001
    assert check_box.MAX_BYTES == 2 * 1024**3  # as the manual says
    unpacked = sum(member.file_size for member in zipfile.ZipFile(path).infolist())
    for limit, message in (
        (unpacked - 1, "too large$"),
        (unpacked, "too deep"),
        (95_999, "too deep"),
    ):
        monkeypatch.setattr(check_box, "MAX_BYTES", limit)
        with pytest.raises(Unreadable, match=message):
            verdict(path)
    monkeypatch.setattr(check_box, "MAX_BYTES", 96_000)
    assert not verdict(path)[2]


def test_what_is_said_to_be_established(write):
    def said(claim, proof=(SKIP,), **options):
        (sentence,) = verdict(write(claim, proof, **options))[1]
        return sentence.removeprefix("in [-1, 1], ")

    twice = [[[1], [2]], [[], []]] * 2
    assert said(zero(*twice)) == "every input has x1*(1-x2) + 1 + x1*(1-x2) + 1 = 0"
    assert (
        said(zero(y=1), strict=True)
        == "every input of class number 1 has 0 = 0 (a neuron is silent at 0)"
    )
    assert said({"class": 0, "rule": [], "neurons": [2]}) == (
        "every input with 0 = 1 has class number 0, where x1, x2, ... are the hidden neurons [2]"
    )
    assert said(zero() | {"neurons": [1, 1]}).endswith("the hidden neurons [1, 1]")
    cases = [[[["-3", "1/2"], True], [["0", "0"], False]], [[["-2", "0"], False]]]
    assert said({"cases": cases}, [*START, *SUM, SUM[0], (CLOSE, 1, 0)]) == (
        "no input has -3 + 0.5*Y_0 > 0 and 0 >= 0 or -2 >= 0"
    )
    digest = hashlib.sha256(b"0 " * 9 + b"1/3 " * 8 + b"1/3").hexdigest()
    for n, more in (8, ""), (9, f" x ... (the box with SHA-256 {digest})"):
        wide = said(zero(), layers=[[[0] * (n + 1)], [[0, 1]]], box=[["0"] * n, ["1/3"] * n])
        assert wide == f"in {' x '.join(['[0, 1/3]'] * 8)}{more}, every input has 0 = 0"
    assert said(zero(), box=[["-2/3"], ["10"]]).startswith("in [-2/3, 10], ")


def test_the_sample_that_narrows_neurons():
    certificate = check_box.read(SAMPLE.with_name("format_3.zip"))
    kinds, _, numbers = certificate.proofs[0].steps.T
    assert numbers[kinds == SPLIT].any() and not check_box.flaw_in(certificate)


def test_the_sample_and_the_command(write, capsys, monkeypatch):
    assert check_box.main([str(SAMPLE)]) == 0
    first, *lines = capsys.readouterr().out.splitlines()
    assert first == "Accepted. Established:" and lines[-6] == "Not established:"
    assert len(lines) == 10 and all(line.startswith("- in [-0.1, 1]") for line in lines[:4])
    assert lines[3].endswith("inputs that agree on x1 to x5 have the same class")
    assert check_box.main([str(write(zero(), []))]) == 1
    assert capsys.readouterr().out.startswith("Rejected: in proof 0")
    for arguments in [], [str(SAMPLE)] * 2, ["missing.zip"]:
        assert check_box.main(arguments) == 2
        assert ("one argument" in capsys.readouterr().err) == (len(arguments) != 1)
    monkeypatch.setattr(check_box, "read", lambda _: bytearray(1 << 60))
    assert check_box.main(["any"]) == 2 and "out of memory" in capsys.readouterr().err
    monkeypatch.setattr(sys, "argv", ["check_box.py", str(SAMPLE)])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(check_box.__file__, run_name="__main__")


def test_it_imports_only_numpy_and_the_standard_library():
    nodes = [*ast.walk(ast.parse(Path(check_box.__file__).read_text()))]
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    names |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert {name.split(".")[0] for name in names} - sys.stdlib_module_names == {"numpy"}
