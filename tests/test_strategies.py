import random
import runpy
import subprocess
import sys
from itertools import pairwise, product
from pathlib import Path

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import nialg
from nialg import strategies, verify

NEURONS = st.shared(st.integers(0, 8))


def smallest(strategy, condition, seed=0, phases=(Phase.generate, Phase.shrink)):
    chosen = settings(max_examples=1000, phases=phases, derandomize=False)
    return find(strategy, condition, settings=chosen, random=random.Random(seed))


def impure(network):
    seen = nialg.capture(network, list(product((0, 1), repeat=2)))
    return bool(seen.code(0) & seen.code(1))


@given(strategies.codes(neurons=NEURONS), st.lists(strategies.words(neurons=NEURONS)))
def test_theorem_3_2(code, words):
    report = verify.membership_criterion(code, words)
    assert report and report.members.tolist() == [word in set(code) for word in words]


@given(strategies.nested_codes(length=3, min_size=3, max_size=9))
def test_lemma_3_5(codes):
    assert len(codes) == 3 and all(set(a) <= set(b) for a, b in pairwise(codes))
    assert 3 <= len(codes[0]) <= len(codes[-1]) <= 9
    assert verify.descending_chain(codes)


@given(
    strategies.pseudo_monomials(neurons=NEURONS, max_degree=2),
    strategies.polynomials(neurons=NEURONS, max_terms=3),
    strategies.ideals(neurons=NEURONS, max_generators=2),
)
def test_shared_neurons_give_one_ring(p, f, ideal):
    assert p.ring == f.ring == ideal.ring
    assert p.degree <= 2 and f.term_count <= 3 and len(ideal.generators()) <= 2


@given(strategies.words(neurons=80), strategies.words(max_neurons=100), strategies.words())
def test_word_lengths(exact, long, short):
    assert len(exact) == 80 and 1 <= len(long) <= 100 and 1 <= len(short) <= 8


@given(strategies.networks(inputs=4, outputs=3, max_layers=3, max_width=2, max_weight=1))
def test_networks_keep_their_bounds(network):
    inputs, *hidden, outputs = network.sizes
    assert (inputs, outputs) == (4, 3) and 1 <= len(hidden) <= 3 and max(hidden) <= 2
    assert {n for layer in network.layers for array in layer for n in array.flat} <= {-1, 0, 1}


@pytest.mark.parametrize(
    ("strategy", "condition"),
    [
        (strategies.codes(), lambda code: code.neurons == 8 and len(code) > 100),
        (strategies.codes(neurons=3), lambda code: len(code) == 8),
        (strategies.codes(), lambda code: not len(code)),
        (strategies.words(neurons=80), lambda word: word[0] == word[-1] == "1"),
        (strategies.networks(), lambda network: network.sizes == (2, 3, 3, 1)),
    ],
    ids=["dense", "full", "empty", "wide", "largest network"],
)
def test_the_extremes_are_reached(strategy, condition):
    assert condition(smallest(strategy, condition, phases=[Phase.generate]))


@pytest.mark.parametrize("seed", range(2))
def test_shrinking_gives_minimal_cases(seed):
    assert smallest(strategies.words(), lambda word: word.count("1") > 1, seed) == "11"
    code = smallest(strategies.codes(), lambda c: c.intersection_completion() != c, seed)
    assert list(code) == ["01", "10"]
    pair = smallest(strategies.nested_codes(), lambda c: 0 < len(c[0]) < len(c[1]), seed)
    assert [(code.neurons, len(code)) for code in pair] == [(1, 1), (1, 2)]
    p = smallest(strategies.pseudo_monomials(), lambda p: p.type == 2, seed)
    assert (p.ring.neurons, p.degree) == (2, 2)
    f = smallest(strategies.polynomials(), lambda f: f.degree == 2, seed)
    assert f == nialg.BooleanRing(2)("x1*x2")
    ideal = smallest(strategies.ideals(), lambda ideal: "x1" in ideal and 1 not in ideal, seed)
    assert ideal == nialg.BooleanRing(1).ideal("x1")
    assert smallest(strategies.networks(max_layers=1), impure, seed).sizes == (2, 1, 1)
    network = smallest(strategies.networks(), lambda n: n([1, 1]) > 0, seed)
    assert network.sizes == (2, 1, 1) and network([1, 1]) == 1


def test_a_failing_network_is_shown_with_its_weights():
    @given(strategies.networks(inputs=1))
    def conjecture(network):
        assert network([1]) < 1

    with pytest.raises(AssertionError) as failure:
        conjecture()
    assert "Network(" in (notes := "".join(failure.value.__notes__)) and "[[0]]" in notes


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("words", {"neurons": -1}),
        ("words", {"max_neurons": 0}),
        ("codes", {"neurons": 2, "min_size": 5}),
        ("codes", {"min_size": 257}),
        ("codes", {"min_size": 3, "max_size": 2}),
        ("nested_codes", {"length": 0}),
        ("pseudo_monomials", {"max_degree": -1}),
        ("polynomials", {"max_terms": "3"}),
        ("ideals", {"max_generators": 1.5}),
        ("networks", {"inputs": 0}),
        ("networks", {"activation": "gelu"}),
    ],
)
def test_impossible_arguments_raise_at_once(name, options):
    with pytest.raises(nialg.InputError):
        getattr(strategies, name)(**options)


def test_without_hypothesis(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypothesis.strategies", None)
    with pytest.raises(nialg.MissingExtraError, match=r"\[hypothesis\]"):
        runpy.run_path(strategies.__file__)


def test_the_example_finds_a_smallest_counterexample():
    def fails(code):
        return not all(g.factored() for g in nialg.neural_ideal(code).groebner_basis())

    failing = [code for m in (1, 2) for code in nialg.Code.all_codes(m) if fails(code)]
    assert sorted(map(list, failing)) == [["00", "11"], ["01", "10"]]
    script = Path(__file__).parents[1] / "examples" / "conjecture.py"
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True).stdout
    assert any(f"False: {code} has the basis" in printed for code in failing)


@given(strategies.ideals(max_neurons=4, symbolic=True), strategies.ideals(max_neurons=4))
def test_ideals_are_symbolic_on_request(asked, plain):
    assert asked.symbolic() is asked and plain.symbolic() is not plain


def settings_of(value):
    """What must be the same in a value and in its printed copy."""
    if isinstance(value, nialg.Network):
        return [(w.tolist(), b.tolist()) for w, b in value.layers], value.activations
    if isinstance(value, nialg.Ideal):
        return value.ring, list(value.generators()), value.symbolic() is value
    if isinstance(value, nialg.Polynomial):
        return value.ring, value.terms
    return value


@pytest.mark.parametrize(
    "strategy",
    [
        *(getattr(strategies, name)() for name in strategies.__all__),
        strategies.codes(neurons=300, min_size=7, max_size=7),
        strategies.codes_from_fields(dimension=1),
        strategies.ideals(symbolic=True),
    ],
    ids=[*strategies.__all__, "long words", "intervals", "symbolic"],
)
def test_a_counterexample_prints_as_a_call_that_makes_it(strategy):
    seen = []

    @settings(phases=[Phase.generate], report_multiple_bugs=False)
    @given(strategy)
    def conjecture(value):
        seen.append(settings_of(value))
        assert len(seen) < 5

    with pytest.raises(AssertionError) as failure:
        conjecture()
    call = failure.value.__notes__[0].partition(": ")[2]
    names = {name: getattr(nialg, name) for name in ("Code", "BooleanRing", "Network")}
    names |= {"SimplicialComplex": nialg.SimplicialComplex, "conjecture": settings_of}
    assert eval(call, names) == seen[-1]
