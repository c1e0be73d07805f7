import random
from itertools import pairwise

import numpy as np
import pytest

import nialg
from nialg import BooleanRing, Code, Polynomial
from nialg.algebra import monomials
from nialg.algebra.groebner.from_generators.methods import Methods
from nialg.algebra.solving import exhaustive
from nialg.algebra.solving.equations import equation
from nialg.algebra.solving.search import Search, zeros_of
from nialg.algebra.solving.turns import first_answer
from tests.oracles import random_text


def mixed_system(rng, neurons, count):
    """Clauses, parities, gates and longer sums."""

    def variable():
        return f"x{rng.randint(1, neurons)}"

    kinds = [
        lambda: random_text(rng, neurons, 1) + f"*{variable()}",
        lambda: " + ".join([*(variable() for _ in range(rng.randint(2, 6))), rng.choice("01")]),
        lambda: f"{variable()}*{variable()} + {variable()}",
        lambda: random_text(rng, neurons, 6),
    ]
    return BooleanRing(neurons).ideal(rng.choice(kinds)() for _ in range(count))


def by_evaluation(ideal):
    words = Code.full(ideal.ring.neurons).to_array()
    return sorted(monomials.from_rows(words[ideal.vanishes(words)]))


@pytest.mark.parametrize("few", [0, 4, 12])
def test_counting_listing_and_drawing(few, monkeypatch):
    monkeypatch.setattr(exhaustive, "FEW_VARIABLES", few)
    rng = random.Random(few)
    for _ in range(100):
        neurons = rng.randint(1, 11)
        ideal = mixed_system(rng, neurons, rng.randint(0, neurons))
        expected, every = by_evaluation(ideal), (1 << neurons) - 1
        equations = list(map(equation, ideal.generators()))
        case = first_answer(Search(keep=1 << neurons).solve(equations, every))
        assert case.count == len(expected)
        assert sorted(first_answer(zeros_of(case))) == expected
        case = first_answer(Search(first=True).solve(equations, every, (1, 0)))
        drawn, odd = first_answer(zeros_of(case, rng)), {w for w in expected if w & 1}
        assert len(drawn) == bool(odd) and odd.issuperset(drawn)


@pytest.mark.parametrize("count", [2, 9, 20])
def test_sifting_keeps_every_zero(count):
    rng, ring = random.Random(count), BooleanRing(17)
    planted = f"{rng.getrandbits(17):017b}"
    sums = [Polynomial(ring, {rng.getrandbits(17) & rng.getrandbits(17) for _ in range(60)})]
    sums += [*mixed_system(rng, 17, count).generators(), ring.pseudo_monomial(off=range(1, 9))]
    ideal = ring.ideal(f + f(planted) for f in sums)
    equations = list(map(equation, ideal.generators()))
    batches = exhaustive.zeros(equations, [1 << bit for bit in range(17)])
    assert np.concatenate(list(batches)).tolist() == by_evaluation(ideal) != []


def test_independent_gates_are_counted_apart():
    n = 200
    gates = BooleanRing(3 * n).ideal(f"x{i}*x{n + i} + x{2 * n + i}" for i in range(1, n + 1))
    assert gates.count_zeros() == gates.groebner_basis().dimension == 4**n
    assert gates.symbolic().count_zeros() == 4**n


def test_a_long_path():
    path = [equation(x * y) for x, y in pairwise(BooleanRing(500).gens)]
    before, count = 1, 2
    for _ in range(499):
        before, count = count, before + count
    assert first_answer(Search().solve(path, (1 << 500) - 1)).count == count


def test_many_zeros_are_listed():
    ideal = BooleanRing(17).ideal("x1*x2 + x3 + x17")
    assert len(ideal.variety()) == 2**16 and ideal.vanishes(ideal.variety()).all()


def test_a_long_sum_has_no_short_relations():
    for neurons in 18, 40:
        ring = BooleanRing(neurons)
        ideal = ring.ideal(ring.sum(ring.gens))
        assert ideal.canonical_form(max_degree=2) == []
        assert ideal.symbolic().canonical_form(max_degree=2) == []
    ideal = ring.ideal(ring.sum(ring.gens), ring.sum(ring.gens[2:]))
    assert set(map(str, ideal.canonical_form(max_degree=2))) == {"x1*(1-x2)", "x2*(1-x1)"}


def test_a_hard_system_hashes_at_once_and_stops_on_time():
    rng, ring = random.Random(0), BooleanRing(90)
    terms = [1 << i | 1 << j for i in range(90) for j in range(i + 1)]
    generators = [Polynomial(ring, rng.sample(terms, 200)) for _ in range(60)]
    ideal = ring.ideal(generators)
    with nialg.limits.time_limit(30):
        assert hash(ideal) == hash(ideal.symbolic()) == hash(ring.ideal(generators[::-1]))
        assert ideal.contains(generators[0])
    with pytest.raises(nialg.UndecidedError):
        ideal.count_zeros(timeout=0.1)
    with pytest.raises(nialg.UndecidedError):
        ideal.symbolic().contains("x1", timeout=0.1)


def test_membership_by_a_search():
    rng = random.Random(1)
    for _ in range(60):
        ideal = mixed_system(rng, 6, rng.randint(0, 6))
        ring, zeros = ideal.ring, [f"{word:06b}" for word in by_evaluation(ideal)]
        f = ring(random_text(rng, 6, 2))
        for g in filter(None, [f, *(f * g for g in ideal.generators()[:1])]):
            found = Methods(ring, ideal.generators(), symbolic=False).all_vanish([g])
            assert found == (not any(map(g, zeros)))
    ring = BooleanRing(80)
    ideal = ring.ideal(ring.pseudo_monomial(off=range(1, 41)))
    assert ring.pseudo_monomial(off=range(1, 61)) in ideal
    assert ring.pseudo_monomial(off=range(2, 61)) not in ideal


def test_a_band_is_counted_in_order(monkeypatch):
    """No two neighbours fire on a grid of 30 rows of 4, which is counted here row by row."""
    monkeypatch.setattr(nialg.limits, "MAX_CUBES", 3000)
    rows = [row for row in range(16) if not row & row >> 1]
    counts = dict.fromkeys(rows, 1)
    for _ in range(29):
        counts = {row: sum(counts[above] for above in rows if not above & row) for row in rows}
    edges = [(i, i + 4) for i in range(1, 117)] + [(i, i + 1) for i in range(1, 120) if i % 4]
    grid = BooleanRing(120).ideal(f"x{i}*x{j}" for i, j in edges)
    assert grid.groebner_basis().dimension == sum(counts.values())
