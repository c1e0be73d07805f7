import pickle
import random
from itertools import islice

import pytest

import nialg
from nialg import BooleanRing, Code, neural_ideal
from nialg.algebra.groebner.from_points import engines
from tests.oracles import all_words, random_code, random_text, value, zeros_of

R = BooleanRing(5)


@pytest.fixture(params=["zeros listed", "bases only"])
def either_route(request, monkeypatch):
    if request.param == "bases only":
        monkeypatch.setattr(engines, "FEW_ZEROS", 0)


def some_ideal(rng):
    """An ideal given by generators or by its code, with its zeros by brute force."""
    texts = [random_text(rng, 5, 2) for _ in range(rng.randint(0, 3))]
    zeros = zeros_of(texts, 5)
    return rng.choice([R.ideal(texts), neural_ideal(Code(sorted(zeros), neurons=5))]), zeros


def test_the_xor_ideal_is_the_papers():
    ring, ideal = BooleanRing(4), neural_ideal(["1010", "0110"])
    assert ideal == ring.ideal("1-x1-x2", "x1*x2", "1-x3", "x4")
    assert ideal != ring.ideal("1-x1-x2", "1-x3")
    assert set(map(str, ideal.groebner_basis().to_flint())) == {
        "x1 + x2 + 1",
        "x2^2 + x2",
        "x3 + 1",
        "x4",
    }


def test_operations_match_set_operations_on_varieties(either_route):
    rng = random.Random(6)
    for _ in range(80):
        (first, a), (second, b) = some_ideal(rng), some_ideal(rng)
        assert set(first.variety()) == a
        assert set((first + second).variety()) == a & b
        assert set((first * second).variety()) == set((first & second).variety()) == a | b
        assert set(first.quotient(second).variety()) == a - b
        assert (first <= second, first < second, first == second) == (a >= b, a > b, a == b)
        assert (first >= second, first > second) == (a <= b, a < b)
        assert first & second <= first <= first + second
        text = random_text(rng, 5, 1)
        assert (text in first) == (a <= zeros_of([text], 5))
        assert first.vanishes(all_words(5)).tolist() == [word in a for word in all_words(5)]


def test_elimination_projects_and_substitution_pulls_back(either_route):
    rng = random.Random(7)
    for _ in range(40):
        ideal, zeros = some_ideal(rng)
        dropped = rng.sample(range(1, 6), rng.randint(0, 5))
        shadows = {"".join(c for i, c in enumerate(w, 1) if i not in dropped) for w in zeros}
        assert set(ideal.eliminate(dropped).variety()) == shadows
        image = random_text(rng, 5)
        pulled = {w for w in all_words(5) if f"{w[2]}{value(image, w)}{w[2:]}" in zeros}
        assert set(ideal.substitute({"x1": "x3", 2: image}).variety()) == pulled


def quadratics(rng, variables, count):
    products = [f"x{i}*x{j}" for i in variables for j in variables if i <= j]
    return [" + ".join(rng.sample(products, len(products) // 2)) for _ in range(count)]


def test_a_quotient_is_not_refused_for_unused_variables():
    rng, used = random.Random(0), range(1, 17)
    texts = quadratics(rng, used, 14), quadratics(rng, used, 14)
    first, second = (BooleanRing(16).ideal(each).variety() for each in texts)
    J, K = map(BooleanRing(40).ideal, texts)
    quotient = J.quotient(K)
    assert quotient.count_zeros() == len(first - second) << 24 > 0
    assert quotient.vanishes([word + "01" * 12 for word in first - second]).all()


def test_unused_variables_change_no_answer(monkeypatch):
    rng, ring = random.Random(1), BooleanRing(9)
    for used in [], [4], [2, 3, 5, 8], [1, 4, 6, 7, 9]:
        texts = [quadratics(rng, used, 2) if used[1:] else ["1"] * len(used) for _ in range(2)]
        first, second = (neural_ideal(ring.ideal(each).variety()) for each in texts)
        with monkeypatch.context() as patch:
            patch.setattr(engines, "FEW_ZEROS", 32)  # so that they are few only in the subring
            patch.setattr("nialg.algebra.sources._FEW_FACTORS", 0)
            J, K = map(ring.ideal, texts)
            assert J.quotient(K) == first.quotient(second) and first * second == J * K
            for ideal in J, J.symbolic():
                assert ideal.canonical_form() == first.canonical_form()
                assert ideal.maximal_subcubes() == first.maximal_subcubes()


def test_equal_ideals_hash_alike_and_survive_pickling():
    code = random_code(0, 5, 11)
    ideal = neural_ideal(code)
    generated = R.ideal(ideal.characteristic_polynomials())
    assert len(generated.generators()) == 32 - 11
    assert len({ideal, generated, pickle.loads(pickle.dumps(generated))}) == 1
    for item in (code, R, ideal.groebner_basis(), ideal.canonical_form(), R("x1+x2*x3")):
        assert {pickle.loads(pickle.dumps(item))} == {item}


def test_characteristic_polynomials_are_lazy():
    first, second = islice(neural_ideal(["0" * 90]).characteristic_polynomials(), 2)
    assert (first.on, second.on, first.degree) == ((90,), (89,), 90)


@pytest.mark.parametrize(("neurons", "size"), [(3, 0), (4, 9), (70, 300)])
def test_interpolation(neurons, size):
    code, rng = random_code(1, neurons, size), random.Random(8)
    values = [rng.getrandbits(1) for _ in code]
    f = BooleanRing(neurons).interpolate(code, values)
    assert [f(word) for word in code] == values
    assert neural_ideal(code).groebner_basis().reduce(f) == f


def test_refusals():
    other = BooleanRing(4).ideal("x1")
    for mixed in (R.ideal().__add__, R.ideal().__and__, R.ideal().__le__, R.ideal().quotient):
        with pytest.raises(nialg.RingMismatchError):
            mixed(other)
    with pytest.raises(nialg.RingMismatchError):
        assert R("x1") in other
    with pytest.raises(ValueError, match="both values"):
        BooleanRing(1).interpolate(["1", "1"], [0, 1])


class TestFaultsSeenInOtherSystems:
    def test_the_unit_ideal_has_the_empty_code(self):
        assert R.ideal(1).variety() == Code([], neurons=5)

    def test_the_empty_code(self):
        ideal = neural_ideal(Code([], neurons=3))
        assert ideal.groebner_basis() == ideal.canonical_form() == [1]
        assert ideal.subcube_decomposition() == []

    def test_one_word(self):
        assert sorted(map(str, neural_ideal(["101"]).canonical_form())) == ["1-x1", "1-x3", "x2"]

    def test_a_digit_two(self):
        with pytest.raises(ValueError, match="only 0 and 1"):
            Code(["02"])

    def test_closure_under_subsets(self):
        assert not Code(["000", "110", "001"]).is_simplicial()

    def test_two_digit_neurons(self):
        assert BooleanRing(11)("x10(1-x11)").receptive_fields() == "U10 ⊆ U11"

    def test_reducing_integers(self):
        basis = neural_ideal(["10", "01"]).groebner_basis()
        assert (basis.reduce(0), basis.reduce(1)) == (0, 1)

    def test_squares(self):
        assert str(R("(x1+x2)^2")) == str(R("x1+x2") * R("x1+x2")) == "x1 + x2"

    @pytest.mark.parametrize("engine", engines.ENGINES)
    def test_a_hidden_unit_ideal(self, engine):
        assert R.ideal("x1*x2+1", "x2*x3", "x3+1").groebner_basis(engine=engine) == [1]

    @pytest.mark.parametrize("engine", engines.ENGINES)
    def test_a_zero_generator(self, engine):
        assert R.ideal(0, "x1", "x2+x2").groebner_basis(engine=engine) == [R("x1")]

    def test_substitution(self):
        assert R("x1+x2*x3").substitute({R("x1"): R("x2")}) == R("x2+x2*x3")


def test_results_stay_read_only_through_pickling():
    ideal = neural_ideal(["1010", "0110"])
    basis, relations = pickle.loads(pickle.dumps([ideal.groebner_basis(), ideal.canonical_form()]))
    assert (basis, relations) == (ideal.groebner_basis(), ideal.canonical_form())
    assert not basis.tails.flags.writeable
    assert not relations.literals.flags.writeable
