import random
import signal
import threading
from itertools import combinations

import pytest

import nialg
from nialg import BooleanRing, Code, DisagreementError, Formula, LimitError
from nialg.algebra.solving import inputs, learning
from nialg.algebra.solving.searches import Searches
from nialg.algebra.solving.turns import first_answer
from tests.algebra.random_logic import random_formula, words
from tests.algebra.solving.test_search import mixed_system


def random_system(generator):
    """A ring, some polynomials and formulas, and their zeros by trying each word."""
    neurons = generator.randint(1, 6)
    ring = BooleanRing(neurons)
    given = list(mixed_system(generator, neurons, generator.randint(0, 3)).generators())
    zeros = {word for word in words(neurons) if not any(f(word) for f in given)}
    for _ in range(generator.randint(0, 2)):
        F, true = random_formula(ring, generator, generator.randint(1, 8))
        given.append(F)
        zeros -= true
    return ring, given, zeros


def answers(routes):
    """Run each route alone. Only the last, which needs a definition or a formula, may refuse."""
    *always, last = routes
    yield from map(first_answer, always)
    try:
        yield first_answer(last)
    except LimitError as refusal:
        assert "defined" in str(refusal)


def check_every_route(seed):
    ring, given, zeros = random_system(random.Random(seed))
    searches = Searches(ring, given)
    assert set(answers(searches.counting())) == {len(zeros)}
    for code in answers(searches.listing(searches.every, 64)):
        assert set(code) == zeros
    for zero in answers(searches.finding()):
        assert not zeros if zero is None else f"{zero:0{ring.neurons}b}" in zeros


def check_an_ideal(seed):
    generator = random.Random(seed)
    ring, given, zeros = random_system(generator)
    F, true = random_formula(ring, generator)
    ideal = ring.ideal(given)
    for zero in ideal.find_zero(), ideal.symbolic().find_zero():
        assert zero in (zeros or {None})
    assert ideal.count_zeros() == len(zeros) and set(ideal.variety()) == zeros
    assert (F in ideal) == (F.polynomial() in ideal) == zeros.isdisjoint(true)
    code = Code(sorted(true), neurons=ring.neurons)
    assert nialg.neural_ideal(code).find_zero() in (true or {None})
    for other in nialg.neural_ideal(F), nialg.neural_ideal(code):
        assert set((ideal + other).variety()) == zeros & true
        assert set((ideal & other).variety()) == zeros | true
        assert set(other.quotient(ideal).variety()) == true - zeros
        assert (ideal <= other, other <= ideal) == (zeros >= true, true >= zeros)
    assert nialg.neural_ideal(F).groebner_basis() == other.groebner_basis()


@pytest.fixture(params=["Cadical", "CryptoMiniSat"])
def solver(request, monkeypatch):
    """The class of the solver that is used for every system."""
    monkeypatch.setattr(learning, "_MANY_PARITIES", 1 << 30 if request.param == "Cadical" else 0)
    return getattr(learning, request.param)


def test_each_route_alone_agrees_with_trying_every_word(solver, monkeypatch):
    monkeypatch.setattr(inputs, "_LANES", 3)
    for seed in range(50):
        check_every_route(seed)


@pytest.mark.parametrize("shortcut", [True, False])
def test_ideals_of_formulas_agree_with_sets_of_words(shortcut, monkeypatch):
    if not shortcut:
        monkeypatch.setattr("nialg.algebra.sources.SHORTCUT", 0)
    for seed in range(30):
        check_an_ideal(seed)


def test_a_wide_formula_is_never_expanded(monkeypatch):
    monkeypatch.delattr(Formula, "polynomial")
    ring = BooleanRing(60)
    x = ring.gens
    some_pair = ring.any_of(a & ~b for a, b in zip(x[:30], x[30:], strict=True))
    ideal = nialg.neural_ideal(some_pair)
    assert ideal.count_zeros() == 4**30 - 3**30
    assert some_pair(ideal.find_zero()) == 1
    assert ring.pseudo_monomial(off=range(1, 31)) in ideal and x[0] not in ideal
    assert (ideal + ring.ideal(x[:30])).find_zero() is None
    assert ideal.quotient(ring.ideal(x[:29])).count_zeros() == 4**30 - 3**30 - 2**29
    assert ideal == nialg.neural_ideal(some_pair & ring.any_of(x))
    assert nialg.neural_ideal(ring.any_of(x[:22])).count_zeros() == 2**60 - 2**38


def test_a_gate_of_many_negated_inputs():
    ring = BooleanRing(14)
    first, *rest = ring.gens
    searches = Searches(ring, [first ^ ring.any_of(rest)])
    assert first_answer(searches._count_by_cases()) == 2**13


def test_simplicial_complexes_count_to_a_dedekind_number():
    ring = BooleanRing(32)
    has = ring.gens
    closed = ring.all_of(has[w] >> has[w & ~(1 << k)] for w in range(32) for k in range(5))
    assert nialg.neural_ideal(closed).count_zeros() == 7581


def pigeons(holes):
    """One pigeon more than there are holes, which clause learning cannot refute quickly."""
    ring = BooleanRing(holes * (holes + 1))
    seats = [ring.gens[k : k + holes] for k in range(0, ring.neurons, holes)]
    shared = [a & b for hole in zip(*seats, strict=True) for a, b in combinations(hole, 2)]
    return ring.ideal(*shared, *(~ring.any_of(row) for row in seats))


@pytest.fixture
def ctrl_c():
    """Python's own handler, as a job in the background inherits an ignored SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_clause_learning_stops_on_time_and_at_ctrl_c(solver, ctrl_c, monkeypatch):
    ideal = pigeons(14)
    with pytest.raises(nialg.UndecidedError):
        ideal.find_zero(timeout=0.2)
    turn = solver._turn

    def interrupted(self, conflicts):
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        monkeypatch.setattr(solver, "_turn", turn)
        return turn(self, 10_000)

    monkeypatch.setattr(solver, "_turn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        ideal.find_zero(timeout=20)


def planted_clauses(seed):
    generator = random.Random(seed)
    ring = BooleanRing(120)
    variables = ring.gens
    word = f"{generator.getrandbits(120):0120b}"
    triples = (generator.sample(variables, 3) for _ in range(560))
    cubes = (ring.product(x + generator.getrandbits(1) for x in triple) for triple in triples)
    return Searches(ring, [cube for cube in cubes if not cube(word)])


def test_runs_repeat_and_a_symbolic_ideal_calls_no_solver(solver, monkeypatch):
    found = {first_answer(planted_clauses(0)._find_by_learning()) for _ in range(2)}
    assert len(found) == 1 and None not in found
    monkeypatch.delattr(Searches, "finding")
    monkeypatch.delattr(learning.Learner, "model")
    ring = BooleanRing(20)
    assert ring.ideal(x + 1 for x in ring.gens).symbolic().find_zero() == "1" * 20


@pytest.mark.parametrize("fault", ["flips a bit", "drops clauses", "repeats itself"])
def test_a_wrong_solver_never_yields_a_wrong_zero(fault, monkeypatch):
    class Wrong(learning.Cadical):
        def add_clause(self, clause):
            has_answered = self._solver.get_status()
            if not {"drops clauses": len(clause) == 2, "repeats itself": has_answered}.get(fault):
                super().add_clause(clause)

        def _turn(self, conflicts):
            turn = super()._turn(conflicts)
            if fault == "flips a bit" and turn.model:
                return turn._replace(model=turn.model ^ {1, -1})
            return turn

    monkeypatch.setattr(learning, "Cadical", Wrong)
    caught = 0
    for seed in range(100):
        ring, given, zeros = random_system(random.Random(seed))
        searches = Searches(ring, given)
        try:
            zero = first_answer(searches._find_by_learning())
            assert zero is None or f"{zero:0{ring.neurons}b}" in zeros
            assert first_answer(searches._count_by_learning()) == len(zeros)
        except DisagreementError:
            caught += 1
    assert caught > 10


def test_a_few_inputs_define_the_rest_in_any_numbering():
    generator = random.Random(0)
    ring = BooleanRing(60)
    x = generator.sample(ring.gens, 60)
    gates = []
    for k in range(10, 60):
        pairs = (generator.sample(x[:k], 2) for _ in range(12))
        gates.append(x[k] + ring.sum(a * b for a, b in pairs))
    assert first_answer(Searches(ring, gates)._count_by_inputs()) == 2**10
