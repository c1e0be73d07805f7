"""`verify.in_ideal` and `verify.claim`, against truth tables and with solvers that lie."""

import json
import pickle
import random
import zipfile
from math import inf

import pytest

import nialg
from nialg import BooleanRing, DisagreementError, Ideal, InputError, LimitError, verify
from nialg.algebra.solving.turns import first_answer
from nialg.checker import check_claim
from nialg.files.claim_certificates import Derivation, manifest_of, write
from nialg.verify.algebraic import cofactors, derivations, driver
from nialg.verify.algebraic.resolution import Satisfiable
from tests.algebra.random_logic import random_formula, words

R = BooleanRing(["a", "b", "c"])
a, b, c = R.gens


def random_polynomial(ring, generator):
    """A polynomial, and the words at which it is 1."""
    size = 1 << ring.neurons
    terms = generator.sample(range(size), min(size, generator.randint(1, 4)))
    ones = {w for w in words(ring.neurons) if sum(not t & ~int(w, 2) for t in terms) % 2}
    return nialg.Polynomial(ring, terms), ones


def random_membership(generator):
    """A polynomial, an ideal, its zeros, and those of them at which the polynomial is 1."""
    ring = BooleanRing(generator.randint(1, 5))
    (f, ones), *given = (random_polynomial(ring, generator) for _ in range(generator.randint(1, 5)))
    zeros = set(words(ring.neurons)).difference(*(ones for _, ones in given))
    return f, ring.ideal(g for g, _ in given), zeros, zeros & ones


def test_membership_agrees_with_truth_tables():
    generator = random.Random(0)
    statuses = []
    for k in range(1000):
        f, J, zeros, against = random_membership(generator)
        if k % 10 == 0:
            J = nialg.neural_ideal(nialg.Code(zeros, neurons=f.ring.neurons))
        elif k % 10 == 1:
            J = J.symbolic()
        report = verify.in_ideal(f, J)
        statuses.append(report.status)
        assert report.confirmed and report.holds == (not against)
        if against:
            assert report.counterexamples[0].word in against
            continue
        assert report.unit == (not zeros)
        pairs = list(zip(report.cofactors(), J.generators(), strict=True))
        for w in words(f.ring.neurons):
            assert sum(h(w) * g(w) for h, g in pairs) % 2 == f(w)
    assert min(statuses.count("holds"), statuses.count("refuted")) > 200


def test_claims_agree_with_truth_tables():
    generator = random.Random(1)
    statuses = []
    for _ in range(1000):
        ring = BooleanRing(generator.randint(1, 4))
        count = generator.randint(1, 4)
        (F, true), *given = (random_formula(ring, generator, 3) for _ in range(count))
        met = set(words(ring.neurons)).intersection(*(true for _, true in given))
        report = verify.claim(F, given=[G for G, _ in given])
        statuses.append(report.status)
        if met - true:
            assert report.counterexamples[0].word in met - true and not report
        elif met:
            assert report and report.confirmed and (not given or report.example in met)
        else:
            assert report.status == ("undecided" if F.variables or true else "holds")
    assert min(map(statuses.count, ["holds", "refuted", "undecided"])) > 100


def test_each_kind_of_derivation_is_found_just_for_true_claims():
    generator = random.Random(2)
    for _ in range(150):
        f, J, _, against = random_membership(generator)
        given = list(J.generators())
        statement = check_claim.Statement(manifest_of(f, given, None))
        routes = cofactors.cofactor_routes(f, given)
        if against:
            with pytest.raises(LimitError):
                first_answer(*routes)
            with pytest.raises(Satisfiable):
                first_answer(derivations._by_clauses(statement))
            continue
        # Division may leave a remainder, but these two always succeed.
        numbered = dict(enumerate(given))
        found = [derivations._by_cofactors(first_answer(r), f, numbered) for r in routes[2:]]
        for route in *found, derivations._by_clauses(statement), derivations._by_words(statement):
            check_claim.replay(statement, list(first_answer(route)))


def adders(bits):
    """Generators of a ripple-carry adder and of one that uses "or", and both last carries."""
    ring = BooleanRing(4 * bits)
    x = ring.gens
    given = []
    first = second = ring(0)
    for k in range(bits):
        p, q, carry, other = x[4 * k : 4 * k + 4]
        given += [
            carry + p * q + p * first + q * first,
            other + (p & q | second & (p | q)).polynomial(),
        ]
        first, second = carry, other
    return ring.ideal(given), first + second


def parities(count):
    """Random equations of 20 variables each, and their sum, which clause learning cannot derive."""
    ring = BooleanRing(3 * count)
    generator = random.Random(3)
    given = [ring.sum(generator.sample(ring.gens, 20)) for _ in range(count)]
    return ring.ideal(given), ring.sum(given)


@pytest.mark.parametrize(
    ("system", "method"),
    [(adders(3), "words"), (adders(24), "clauses"), (parities(30), "cofactors")],
    ids=["words", "clauses", "cofactors"],
)
def test_a_certificate_is_accepted_until_it_is_changed(system, method, tmp_path):
    J, f = system
    path = tmp_path / "c.zip"
    assert verify.in_ideal(f, J, certificate=path)
    written = path.read_bytes()
    assert verify.in_ideal(f, J, certificate=path) and path.read_bytes() == written
    report = nialg.check_certificate(path)
    assert report and report.established[0].endswith(f": {f} = 0")
    assert report.established[1] == f"assumption 0: {J.generators()[0]} = 0"
    assert ("is shortened" in str(report)) == (len(report.established) > 12)
    assert "is shortened" not in report.to_text(listed=None)
    with pytest.raises(InputError, match="about a claim in the algebra"):
        nialg.check_certificate(path, property="p.vnnlib")
    for part in "generator", "claim", "step":
        with zipfile.ZipFile(path) as archive:
            manifest, (_, (used, steps)) = map(json.loads, map(archive.read, archive.namelist()))
        assert used == method
        if part == "step":
            steps[-1] = steps[0]
        else:
            (manifest["claim"] if part == "claim" else manifest["given"][-1])[1].append([])
        write(tmp_path / "changed.zip", manifest, Derivation(used, steps))  # with a new digest
        assert nialg.check_certificate(tmp_path / "changed.zip").status == "refuted"


def test_long_xor_lines_among_clauses_are_added_up(tmp_path):
    J, total = parities(30)
    lines = [f"x{' '.join(map(str, f.variables))} 0" for f in (*J.generators(), total)]
    system = tmp_path / "s.cnf"
    system.write_text("\n".join(["p cnf 90 32", "1 2 3 0", *lines]))
    report = verify.in_ideal(1, nialg.read_ideal(system), certificate=tmp_path / "c.zip")
    assert report.routes[-1].note == "by multiples of 31 generators"
    assert nialg.check_certificate(tmp_path / "c.zip")


def test_a_long_statement_is_printed_in_outline(tmp_path):
    path = tmp_path / "c.zip"
    K = nialg.generic_code(4)
    assert verify.claim(K.is_intersection_complete(), given=K.is_simplicial(), certificate=path)
    report = nialg.check_certificate(path)
    assert "#" not in str(report) and len(str(report)) < 1000 and "is shortened" in str(report)
    assert "where #" in report.to_text(listed=None)
    # Each of the 16 words has a clause for each of its neurons, and 4 neurons fire in 8 words each.
    *shown, rest = report.outline[2].removeprefix("assumption 0: ").split(" & ")
    assert rest == f"... {32 - len(shown)} more"
    ring = K.is_simplicial().ring
    assert ring.formula(shown[0]) == ~K.has("0001") | K.has("0000")

    deep = a | b
    for _ in range(2000):
        deep = (deep & c) | b
    assert verify.claim(b >> deep, certificate=path)
    assert len(str(nialg.check_certificate(path))) < 1000


def test_a_short_statement_is_printed_whole_and_reads_back(tmp_path):
    path = tmp_path / "c.zip"
    given = R.formula(
        "((a ^ b ^ c) & (~a | ~b | ~c) & (a | b | true)) | (a & b & (c | ~b | false))"
    )
    assert verify.claim(a | b | c, given=given, certificate=path)
    claim, _, assumption = nialg.check_certificate(path).outline
    assert claim.endswith(": (a | b) | c")
    read = R.formula(assumption.removeprefix("assumption 0: "))
    assert read.truth_table().tolist() == given.truth_table().tolist()


def test_a_cofactor_prints_as_it_would_elsewhere():
    report = verify.in_ideal("a*(1-c)", R.ideal("a*(1-b)", "b*(1-c)"))
    assert str(report.cofactors()) == "[1-c, a]"


@pytest.mark.parametrize("sets", [[], [set()], [{1}], [{1, 2}], [{1, 3}, {2}, set()]])
def test_a_code_as_a_witness_prints_as_a_call_in_set_notation(sets):
    code = nialg.Code.from_sets(sets, neurons=3)
    printed = repr(verify.claim(nialg.generic_code(3) != code).counterexamples[0].code)
    assert eval(printed, {"Code": nialg.Code}) == code
    assert printed.startswith("Code.from_sets(") == bool(sets)


def test_certificates_of_formulas_and_of_codes_have_the_users_own_terms(tmp_path):
    path = tmp_path / "c.zip"
    assert verify.claim(a >> c, given=[a >> b, b >> c], certificate=path)
    assert nialg.check_certificate(path).established == (
        "at every word that meets the assumptions (2): (~a | c)",
        "some word meets all the assumptions",
        "assumption 0: (~a | b)",
        "assumption 1: (~b | c)",
    )
    assert verify.in_ideal("x1*x2", nialg.neural_ideal(["01", "10"]), certificate=path)
    assert "(x2 & ~x1) | (x1 & ~x2)" in str(nialg.check_certificate(path))
    assert verify.in_ideal(a & ~b, nialg.neural_ideal(a >> b), certificate=path).cofactors() == [1]
    assert "at every word that meets the assumptions (1): ~(a & ~b)" in str(
        nialg.check_certificate(path)
    )


def test_contradictory_assumptions_prove_only_the_contradiction(tmp_path):
    given = [a & b, ~b]
    report = verify.claim(a | c, given=given, certificate=tmp_path / "c.zip")
    assert report.status == "undecided" and "says nothing" in report.note and not report.confirmed
    assert not list(tmp_path.iterdir())
    assert verify.claim(R.formula(False), given=given)
    assert not verify.claim(R.formula(False), given=given[0])
    assert "has no zero" in str(verify.in_ideal(c, R.ideal(a, a + 1)))
    assert verify.in_ideal(1, R.ideal(a, a + 1)).cofactors() == [1, 1]
    assert not verify.in_ideal(1, R.ideal(a))


@pytest.mark.parametrize("lie", [None, *words(3)])
def test_a_search_that_lies_is_found_out(lie, monkeypatch, tmp_path):
    monkeypatch.setattr(Ideal, "find_zero", lambda _: lie)
    path = tmp_path / "c.zip"
    for check in (
        lambda: verify.in_ideal(a, R.ideal(a + b, b * c), certificate=path),
        lambda: verify.in_ideal(a, nialg.neural_ideal(["110", "001"], names=R.names)),
        lambda: verify.claim(~(a & b & ~c), certificate=path),
    ):
        if lie == "110":
            assert check().counterexamples[0].word == "110"
        else:
            with pytest.raises(DisagreementError):
                check()
    assert not path.exists()


@pytest.mark.parametrize("method", check_claim.METHODS)
def test_a_derivation_that_lies_is_found_out(method, monkeypatch, tmp_path):
    true = check_claim.Statement(manifest_of(a * c, [a + b, b * c], None))
    steps = first_answer(derivations._by_clauses(true)).steps if method == "clauses" else []
    monkeypatch.setattr(Ideal, "find_zero", lambda _: None)
    monkeypatch.setattr(driver, "derive", lambda *_: Derivation(method, steps))
    for check in (
        lambda path: verify.in_ideal(a * b, R.ideal(a + b, b * c), certificate=path),
        lambda path: verify.claim(a | b, certificate=path),
    ):
        with pytest.raises(DisagreementError):
            check(tmp_path / "c.zip")
    assert not list(tmp_path.iterdir())


def test_without_a_derivation_the_report_says_so(monkeypatch, tmp_path):
    J, f = adders(24)
    monkeypatch.setattr(driver, "_AFFORDABLE", 0)
    monkeypatch.setattr(driver, "_GLANCE", 0)
    report = verify.in_ideal(f, J)
    assert report.holds and not report.confirmed and report.routes[-1].skipped
    assert "rests on the search alone" in str(report) and "does not say" in str(report)
    monkeypatch.setattr(driver, "_MOST", inf)
    monkeypatch.setattr(check_claim, "MAX_BYTES", 100)
    monkeypatch.setattr(nialg.limits, "MAX_TERMS", 100)
    with pytest.raises(LimitError, match="there is no certificate"):
        verify.in_ideal(f, J, certificate=tmp_path / "c.zip")
    with pytest.raises(LimitError, match="no cofactors of at most 100 terms"):
        report.cofactors()


def test_clauses_get_only_a_short_try_at_a_dense_system(monkeypatch):
    ring = BooleanRing(32)
    generator = random.Random(0)
    terms = [1 << i | 1 << j for i in range(32) for j in range(i + 1)]
    dense = [nialg.Polynomial(ring, generator.sample(terms, 200)) for _ in range(20)]
    turns = []

    def endless(statement):
        while True:
            turns.append(statement)
            yield 100_000

    def turns_at(given):
        turns.clear()
        statement = check_claim.Statement(manifest_of(ring(1), given, None))
        with pytest.raises(LimitError):
            derivations.derive(statement, ring(1), given, driver._MOST)
        return len(turns)

    monkeypatch.setattr(derivations, "resolution", endless)
    monkeypatch.setattr(derivations, "cofactor_routes", lambda *_: [])
    # A short assumption may be part of a contradiction that clauses can find.
    assert turns_at(dense) < 20 < 400 < turns_at([*dense, ring("x1*x2 + x3")])


def test_division_finds_the_cofactors_of_a_basis_and_of_a_circuit():
    J = nialg.neural_ideal(nialg.Code.random(40, 12, seed=0))
    f = J.ring("x1*x7*x9 + x30") * J.generators()[-1]
    assert any(first_answer(cofactors.cofactor_routes(f, J.generators())[0]))
    J, f = adders(4)
    assert all(first_answer(cofactors.cofactor_routes(f, J.generators())[1]))


def test_reports():
    report = verify.claim(c >> a, given=a >> b)
    assert str(report).splitlines()[:2] == [
        "Refuted claim: c -> a is true at every word that meets the assumptions",
        "  Counterexample: the claim is false at a=0, b=0, c=1",
    ]
    copy = pickle.loads(pickle.dumps(report)).to_dict()
    assert json.loads(json.dumps(copy))["counterexamples"][0]["values"] == {"a": 0, "b": 0, "c": 1}
    x = BooleanRing(100).gens
    assert "x2=1, x70=1, with the other variables 0" in str(verify.claim(~(x[1] & x[69])))
    assert "x64=1, ... (see .values)" in str(verify.claim(~x[0].ring.all_of(x)))
    for late in verify.claim(a | ~a, timeout=0), verify.in_ideal(a, R.ideal(a), timeout=0):
        assert late.status == "undecided" and "time limit" in late.note


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda: verify.claim(a + b), "0 or to be 1"),
        (lambda: verify.claim(a | b, given=a), "0 or to be 1"),
        (lambda: verify.claim(a | b, given="a & b"), "R.formula reads text"),
        (lambda: verify.claim((a | b) == (b | a)), "only compare"),
        (lambda: verify.claim((a & b) | (a != b)), "only compare"),
        (lambda: verify.in_ideal(a == b, R.ideal(a)), "give f \\+ g"),
        (lambda: verify.claim(a | b, given=~BooleanRing(3).gens[0]), "do not mix"),
        (lambda: verify.claim(a | b, certificate="missing/c.zip"), "cannot write"),
        (lambda: verify.in_ideal(a, [a]), "expected an ideal"),
        (lambda: verify.in_ideal(BooleanRing(3)("x1"), R.ideal(a)), "do not mix"),
        (lambda: verify.in_ideal(a, R.ideal(b)).cofactors(), "the claim is refuted"),
    ],
)
def test_refusals(call, problem):
    with pytest.raises(InputError, match=problem):
        call()
