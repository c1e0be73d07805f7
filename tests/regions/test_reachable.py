import pickle
import re
import runpy
import sys
from fractions import Fraction
from itertools import combinations, product
from math import comb
from pathlib import Path

import numpy as np
import pytest

import nialg
from nialg import Box, Code, DisagreementError, InputError, Network, UndecidedError, reachable_code
from nialg.kernels.regions import branching
from nialg.regions import degenerate
from nialg.regions.degenerate import rationals
from nialg.regions.witness import Witness
from tests.regions.oracle import check, outcomes, small_case
from tests.regions.stalling import interpret, lie, run_out_after, without_exact_decisions


def neurons(weights, bias=None):
    return Network([(weights, bias), (np.ones((1, len(weights))), None)])


MIRROR, LINE = neurons([[1], [-1]]), Box([-1], [1])


def partial(*arguments, **options):
    try:
        return reachable_code(*arguments, **options)
    except UndecidedError as error:
        assert error.partial.undecided
        return error.partial


def assert_covers(code, truth):
    assert set(code) <= truth
    for word in truth - set(code):
        assert any(re.fullmatch(pattern.replace("*", "."), word) for pattern in code.undecided)


def test_at_least_against_less_than():
    assert reachable_code(MIRROR, LINE) == Code(["10", "01", "11"])
    assert reachable_code(MIRROR, LINE, strict=True) == Code(["10", "01", "00"])
    assert reachable_code(MIRROR, Box([0], [1])) == Code(["10", "11"])
    assert reachable_code(MIRROR, Box([0], [0])) == Code(["11"])
    ideal = nialg.neural_ideal(reachable_code(MIRROR, LINE))
    assert ideal == nialg.BooleanRing(2).ideal("(1-x1)*(1-x2)")


@pytest.mark.parametrize(("n", "d"), [(5, 1), (7, 2), (7, 3), (6, 4), (3, 3)])
def test_hyperplanes_in_general_position(n, d):
    # Any d + 1 rows of a Vandermonde matrix are independent.
    rows = np.vander(np.arange(1.0, n + 1), d + 1)
    vertices = [np.linalg.solve(r[:, :-1], -r[:, -1]) for r in map(np.array, combinations(rows, d))]
    box = Box(np.min(vertices, axis=0) - 1, np.max(vertices, axis=0) + 1)
    code = reachable_code(neurons(rows[:, :-1], rows[:, -1]), box)
    assert len(code) == sum(comb(n, i) for i in range(d + 1))


# Tenths are not floats, so their coincidences are off by a rounding error: slivers.
@pytest.mark.parametrize(("seed", "unit"), [(s, 0.1 if s % 4 == 3 else 1) for s in range(25, 70)])
def test_small_networks_against_elimination(seed, unit):
    network, box, strict = small_case(seed, unit)
    truth, last = outcomes(network, box, strict), len(network.activations)
    choices = [(1, slice(network.sizes[1])), (last, slice(-network.sizes[-2], None))]
    for y, (layers, part) in [
        *product([None, *network.classes], [(None, slice(None))]),
        *product([None, network.classes[seed % 2]], choices if last > 1 else []),
    ]:
        code = reachable_code(network, box, predicted=y, layers=layers, strict=strict)
        assert set(code) == {word[part] for word, label in truth if y in (None, label)}
        assert list(code.witnesses) == list(code)
        for word, witness in code.witnesses.items():
            check(network, box, witness, strict, part)
            assert witness.word == word and y in (None, witness.predicted)


@pytest.mark.parametrize("seed", range(100, 130))
def test_small_networks_against_dense_sampling(seed):
    network, box, strict = small_case(seed)
    # On sixteenths the float forward pass is exact, and many points lie on a threshold.
    axes = [np.arange(a, b + 0.01, 1 / 16) for a, b in zip(box.lower, box.upper, strict=True)]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))
    code = reachable_code(network, box, strict=strict)
    assert code >= Code(nialg.capture(network, grid, strict=strict).words)
    for word, witness in code.witnesses.items():
        check(network, box, witness, strict)
        seen = nialg.capture(network, [witness.input], strict=strict)
        assert witness.rounded or Code(seen.words) == Code([word])


def test_a_witness_that_no_float_holds():
    witness = reachable_code(neurons([[3], [-3]], [-1, 1]), LINE).witnesses["11"]
    assert witness.point == (Fraction(1, 3),) and witness.rounded
    assert witness.to_dict() == {"word": "11", "predicted": 1, "input": [1 / 3], "point": ["1/3"]}


def test_a_witness_with_thousands_of_digits_prints():
    witness = Witness((Fraction(10**5000 + 1, 3 * 10**5000), *[0.5] * 9), "1", 0)
    assert repr(witness).startswith("(~0.3333333333333333, 0.5,") and "and 2 more)" in repr(witness)
    assert len(witness.to_dict()["point"][0]) == 10003


def test_a_line_has_a_witness_of_floats():
    network = neurons([[3, 5], [-3, -5]], [-1, 1])
    witness = reachable_code(network, Box([0, 0], [1, 1])).witnesses["11"]
    assert not witness.rounded and witness.input @ [3, 5] == 1


@pytest.mark.parametrize("gap", [1e-7, 1e-12, 1e-30, 1e-300, 5e-324])
def test_slivers_far_below_the_solvers_tolerance(gap):
    network = neurons([[1], [-1], [1], [-1]], [-gap, 0, -3 * gap, 2 * gap])
    assert set(reachable_code(network, LINE)) == {word for word, _ in outcomes(network, LINE)}


@pytest.mark.parametrize(("weights", "inputs"), [(-60, 0), (60, 0), (0, -200), (0, 200), (-400, 0)])
def test_scale_changes_no_word(weights, inputs):
    network, box, strict = small_case(4)
    (first, bias), *rest = network.layers
    factor = 2.0**weights
    layers = [(first * factor * 2.0**-inputs, bias * factor), *((w, b * factor) for w, b in rest)]
    scaled = Network(layers, activation=network.activations)
    code = reachable_code(scaled, Box(*np.ldexp([box.lower, box.upper], inputs)), strict=strict)
    assert set(code) == {word for word, _ in outcomes(network, box, strict)} and len(code) > 4


def test_a_sign_that_floating_point_gets_wrong():
    # The second layer is exactly -x + 1/2, but 1e17 swallows the 1 in -1 + 1e17 - 1e17.
    network = Network([([[1], [1], [1]], None), ([[-1, 1e17, -1e17]], [0.5]), ([[1]], None)])
    assert reachable_code(network, Box([0.25], [1])) == Code(["1111", "1110"])


@pytest.mark.parametrize(
    ("outputs", "options", "expected"),
    [
        ([[0], [1]], {}, [["0", "1"], ["1"]]),  # ties go to the first class
        ([[1], [0]], {}, [["0", "1"], []]),
        ([[0], [1]], {"lowest_wins": True}, [["0", "1"], []]),
        ([[1], [0], [0]], {"lowest_wins": True}, [["0", "1"], ["1"], []]),
        ([[1]], {}, [[], ["0", "1"]]),
        ([[1]], {"output_threshold": 1}, [["0", "1"], ["1"]]),  # at x = 1 alone
        ([[1]], {"output_threshold": 1 + 2**-52}, [["0", "1"], []]),
    ],
)
def test_ties_between_classes(outputs, options, expected):
    network = Network([([[1]], None), (outputs, None)], **options)
    assert [list(reachable_code(network, LINE, predicted=y)) for y in network.classes] == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_lying_solver_costs_only_undecided_words(seed, monkeypatch):
    network, box, strict = small_case(seed)
    random, honest = np.random.default_rng(seed), degenerate.proposed_basis

    def wrong_basis(*program):
        return [random.permutation(p) if seed % 2 else p for p in honest(*program)]

    monkeypatch.setattr(degenerate, "proposed_basis", wrong_basis)
    lie(monkeypatch, seed)
    code = partial(network, box, strict=strict)
    assert_covers(code, {word for word, _ in outcomes(network, box, strict)})
    for witness in code.witnesses.values():
        check(network, box, witness, strict)


@pytest.mark.parametrize("exact", [False, True])
def test_negative_multipliers_prove_nothing(exact, monkeypatch):
    # Both regions are the whole box, but a negative multiple of a cut would call them empty.
    if exact:
        basis = [0, 0, -1, -1], [-1, -1]
        monkeypatch.setattr(degenerate, "proposed_basis", lambda *_: map(np.array, basis))
        rows = np.array([rationals([7, 1]), rationals([27, 3])])
        ends = rationals([-1]), rationals([1])
        assert degenerate.decide(rows, np.ones(2, bool), *ends)[1] is None
    else:

        def negative(*arguments):
            arguments[-1][:] = -1
            return -1.0, 1

        interpret(monkeypatch)
        monkeypatch.setattr(branching, "widest", negative)
        network = Network([([[1]], [2]), ([[1]], None)])
        assert reachable_code(network, LINE, predicted=1) == Code(["1"])


def test_a_word_that_is_known_is_not_searched_again():
    # 2^40 regions in the first layer, and one word in the second.
    network = Network([(np.eye(40), None), (np.ones((1, 40)), [1]), ([[1]], None)])
    assert reachable_code(network, Box(-np.ones(40), 1), layers=2, timeout=30) == Code(["1"])


def test_what_cannot_be_confirmed_is_undecided(monkeypatch):
    without_exact_decisions(monkeypatch)
    with pytest.raises(UndecidedError, match=r"neither confirmed.*2 words are confirmed") as caught:
        reachable_code(MIRROR, LINE)
    code = pickle.loads(pickle.dumps(caught.value)).partial
    assert code == Code(["01", "10"]) and code.undecided == ("00", "11")
    assert repr(code) == "<Partial code: 2 words, 2 undecided patterns>"


@pytest.mark.parametrize("checkpoints", [0, 1, 5, 11, 17, 23])
def test_running_out_of_time_drops_no_word(checkpoints, monkeypatch):
    network, box, strict = small_case(4)
    run_out_after(monkeypatch, checkpoints)
    with pytest.raises(UndecidedError, match="time limit") as caught:
        reachable_code(network, box, strict=strict)
    assert_covers(caught.value.partial, {word for word, _ in outcomes(network, box, strict)})


def test_limits(monkeypatch):
    assert partial(MIRROR, LINE, timeout=0).undecided == ("**",)
    monkeypatch.setattr(nialg.limits, "MAX_WORDS", 2)
    with pytest.raises(UndecidedError, match="more than 2 words") as caught:
        reachable_code(MIRROR, LINE)
    assert_covers(caught.value.partial, {"01", "10", "11"})


def test_the_exact_pass_catches_wrong_bounds(monkeypatch):
    interpret(monkeypatch)
    monkeypatch.setattr(branching, "tighten", lambda _, __, branch, ___: branch[2, 1:].fill(1))
    monkeypatch.setattr(branching, "is_witness", lambda *_: True)
    with pytest.raises(DisagreementError):
        reachable_code(MIRROR, Box([1], [2]))


def test_the_exact_pass_catches_a_wrong_class(monkeypatch):
    def wrongly_accept(model, work, branch, case):
        work.spare[:, :2] = 1
        return True

    interpret(monkeypatch)
    monkeypatch.setattr(branching, "is_witness", wrongly_accept)
    with pytest.raises(DisagreementError, match="another class"):
        reachable_code(MIRROR.replace(output_threshold=1.5), Box([1], [2]), predicted=1)


def test_the_result_is_a_value_and_progress_adds_up():
    shares = []
    code = reachable_code(*small_case(4)[:2], predicted=2, progress=shares.append)
    copy = pickle.loads(pickle.dumps(code))
    assert sum(shares) == pytest.approx(1) and len(shares) > 1
    assert copy == code and hash(code) == hash(Code(code)) and copy.witnesses == code.witnesses
    assert code.undecided == ()


def test_named_classes_and_torch_modules():
    named = MIRROR.replace(output_threshold=0.5, classes=["near", "far"])
    assert reachable_code(named, LINE, predicted="far") == Code(["10", "01"])
    assert reachable_code(MIRROR.to_torch(), LINE) == Code(["10", "01", "11"])


@pytest.mark.parametrize(
    ("network", "box", "options", "message"),
    [
        *((MIRROR.replace(activation=a), LINE, {}, a) for a in ("tanh", "sigmoid", "step")),
        ("model.onnx", LINE, {}, "needs a Network"),
        (MIRROR, ([0], [1]), {}, "expected a Box"),
        (MIRROR, Box([0, 0], 1), {}, "takes 1 values, but the box bounds 2"),
        (MIRROR, Box([0], [1e308]), {}, "smaller box"),
        (neurons([[1e200]]), Box([0], [1e-200]), {}, "smaller weights"),
        (MIRROR, LINE, {"predicted": 2}, "no class 2"),
        (MIRROR, LINE, {"layers": (0, 1)}, "layer 0"),
        (MIRROR, LINE, {"layers": 2}, "no hidden layer 2"),
        (MIRROR, LINE, {"timeout": -1}, "timeout"),
        (Network([([[1]], None)]), LINE, {}, "no dense hidden layer"),
    ],
)
def test_bad_input(network, box, options, message):
    with pytest.raises(InputError, match=message):
        reachable_code(network, box, **options)


def test_a_missing_solver_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    with pytest.raises(nialg.MissingExtraError, match=r"\[prove\]"):
        reachable_code(MIRROR, LINE)


def test_a_corner_of_acas_xu(shared):
    network = nialg.load_network(shared / "data/networks/ACASXU_experimental_v2a_1_1.onnx")
    box = Box([-0.3035, -0.0095, 0, 0.3182, 0.0834], [-0.3025, -0.0085, 0, 0.335, 0.09])
    code = reachable_code(network, box)
    sampled = Code(nialg.capture(network, box.sample(5000, seed=0)).words)
    assert code >= sampled and len(sampled) > 10
    assert Code(nialg.capture(network, [w.input for w in code.witnesses.values()]).words) == code


def test_the_example(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["regions.py", str(tmp_path / "regions.png")])
    names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "regions.py"))
    assert set(names["code"]) == {word for word, _ in outcomes(names["network"], names["box"])}
    assert "misses 1 of the 16" in capsys.readouterr().out
    assert (tmp_path / "regions.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("box", [Box([-1.01], [0]), Box([0], [1.01]), Box([2], [3])])
def test_a_box_that_leaves_the_networks_range_is_refused(box):
    network = MIRROR.replace(input_range=(-1, 1))
    assert len(reachable_code(network, Box([-1 - 1e-9], [1 + 1e-9]))) == 3
    assert len(reachable_code(MIRROR.replace(input_range=(-np.inf, 3)), box)) > 0
    for call, *more in [
        (reachable_code,),
        (nialg.verify.relation, "x1"),
        (nialg.verify.relations, ["x1"]),
        (nialg.verify.purity,),
        (nialg.verify.coverage, ["10"]),
    ]:
        with pytest.raises(InputError, match=r"made for \[-1, 1\].*--normalised"):
            call(network, box, *more)
