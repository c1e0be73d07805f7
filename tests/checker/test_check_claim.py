"""The checker of claims in the algebra, on certificates made by hand and against truth tables."""

import json
import random
import runpy
import sys
import zipfile
from itertools import product
from pathlib import Path

import pytest

from nialg.checker import check_claim as checker
from nialg.checker.check_claim import Rejected, Statement, Unreadable, replay

SAMPLE = Path(__file__).with_name("claim_format_1.zip")
WORDS = ["words", []]


def manifest(variables=3, gates=(), given=(), claim=("zero", []), example=None, **more):
    names = [f"x{i + 1}" for i in range(variables)] if isinstance(variables, int) else variables
    fields = {"variables": names, "gates": gates, "given": given, "claim": claim}
    fields |= {"format": 1, "kind": "claim", "example": example, **more}
    return json.loads(json.dumps(fields))


def accepts(fields, derivation):
    try:
        replay(Statement(fields), derivation)
    except Rejected:
        return False
    return True


def is_met(fields, condition, word):
    values = [None, *word]

    def value(x):
        return values[abs(x)] == (x > 0)

    for operator, inputs in fields["gates"]:
        ones = sum(map(value, inputs))
        values.append({"and": ones == len(inputs), "or": ones > 0, "xor": ones % 2}[operator])
    kind, body = condition
    return value(body) if kind == "true" else sum(all(map(value, t)) for t in body) % 2 == 0


def zeros(fields):
    words = product((0, 1), repeat=len(fields["variables"]))
    return [w for w in words if all(is_met(fields, g, w) for g in fields["given"])]


def counterexamples(fields):
    return [w for w in zeros(fields) if not is_met(fields, fields["claim"], w)]


def random_literals(generator, count, most):
    length = generator.randint(0, most)
    return [generator.choice((1, -1)) * generator.randint(1, count) for _ in range(length)]


def random_polynomial(generator, most=7):
    return [random_literals(generator, 3, 3) for _ in range(generator.randint(0, most))]


def random_manifest(generator):
    operators = generator.choices(["and", "or", "xor"], k=3)
    gates = [[op, random_literals(generator, 3 + k, 6)] for k, op in enumerate(operators)]

    def condition():
        if generator.random() < 0.5:
            return ["zero", random_polynomial(generator)]
        return ["true", generator.choice((1, -1)) * generator.randint(1, 6)]

    return manifest(3, gates, [condition() for _ in range(generator.randint(0, 2))], condition())


def propagated(clauses, true):
    """The hints that lead from some true literals to a false clause, or None if none does."""
    hints = []
    while True:
        open_ = [(k, {x for x in c if -x not in true}) for k, c in enumerate(clauses)]
        forcing = [(k, left) for k, left in open_ if len(left) < 2 and not left & true]
        if not forcing:
            return None
        for k, left in forcing:
            if not left & true:
                hints.append(k)
                if not any(-x not in true for x in left):
                    return hints
                true = true | left


def by_cases(fields):
    """Steps that rule out each word, and then ever shorter beginnings of words."""
    clauses = checker.clauses_of(Statement(fields))
    steps = []
    for length in (3, 2, 1, 0):
        for bits in product((1, -1), repeat=length):
            lemma = [sign * x for x, sign in enumerate(bits, 1)]
            steps.append([lemma, propagated(clauses, {-x for x in lemma}) or []])
            clauses.append(lemma)
    return ["clauses", steps]


def test_trying_every_word_accepts_just_the_true_claims(monkeypatch):
    generator = random.Random(0)
    verdicts = set()
    for k in range(200):
        monkeypatch.setattr(checker, "AT_ONCE", k % 4)
        fields = random_manifest(generator)
        verdicts.add(accepts(fields, WORDS))
        assert accepts(fields, WORDS) == (not counterexamples(fields))
    assert verdicts == {True, False}


@pytest.mark.parametrize("at_once", range(6))
def test_every_single_word_is_tried(at_once, monkeypatch):
    monkeypatch.setattr(checker, "AT_ONCE", at_once)
    for signs in product((1, -1), repeat=5):
        only_there = [[sign * x for x, sign in enumerate(signs, 1)]]
        assert not accepts(manifest(5, claim=["zero", only_there]), WORDS)


def test_the_clauses_have_just_the_counterexamples():
    generator = random.Random(1)
    for _ in range(40):
        fields = random_manifest(generator)
        clauses = checker.clauses_of(Statement(fields))
        literals = {w: {x if bit else -x for x, bit in enumerate(w, 1)} for w in zeros(manifest())}
        left = [w for w, true in literals.items() if propagated(clauses, true) is None]
        assert left == counterexamples(fields)
        assert accepts(fields, by_cases(fields)) == (not left)


def test_the_clauses_are_those_of_format_1():
    gates = [["or", [1, -2]], ["xor", [1, 2, 3, 4]]]
    fields = manifest(3, gates, [["true", 5]], ["zero", [[1, 2], [2, 1]]])
    written = ", ".join(" ".join(map(str, c)) for c in checker.clauses_of(Statement(fields)))
    assert written == (
        "5, 7, 4 -1, 4 2, -4 1 -2, "
        "-2 3 4 8, 2 -3 4 8, 2 3 -4 8, -2 -3 -4 8, 2 3 4 -8, -2 -3 4 -8, -2 3 -4 -8, 2 -3 -4 -8, "
        "-5 1 8, 5 -1 8, 5 1 -8, -5 -1 -8, -6 1, -6 2, 6 -1 -2, -7 6 6, 7 -6 6, 7 6 -6, -7 -6 -6"
    )


# Its clauses: 0 is x3, 1 is x1, 2 is !x2, 3 is x3 | x1, 4 is x3 | !x2, 5 is !x3 | !x1 | x2.
MODUS_PONENS = manifest(2, [["or", [-1, 2]]], [["true", 3], ["true", 1]], ["true", 2])


@pytest.mark.parametrize(
    ("steps", "flaw"),
    [
        ([[[], [0, 1, 2, 5]]], ""),
        ([[[-1], [0, 2, 5]], [[], [1, 6]]], ""),
        ([[[3], [0]], [[], [6, 1, 5, 2]]], ""),
        ([], "do not end in the empty"),
        ([[[-1], [0, 2, 5]]], "do not end in the empty"),
        ([[[], [0, 1, 2, 5]], [[1], [6]]], "do not end in the empty"),
        ([[[], []]], "step 0 does not"),
        ([[[], [0, 1, 2]]], "step 0 does not"),
        ([[[], [0, 5, 1, 2]]], "step 0 does not"),
        ([[[], [0, 5, 2]]], "step 0 does not"),
        ([[[], [0, 1, 2, -1]]], "step 0 does not"),
        ([[[], [0, True, 2, 5]]], "step 0 does not"),
        ([[[], [0, 1, 2, 5, 6]]], "step 0 does not"),
        ([[[], [0, 1, 2, 5, 7]]], "step 0 does not"),
        ([[[-1], [0, 2, 5]], [[], [1, 7]]], "step 1 does not"),
        ([[[1], [0, 2, 5]], [[], [1, 6]]], "step 0 does not"),
    ],
)
def test_steps_by_clauses(steps, flaw):
    if flaw:
        with pytest.raises(Rejected, match=flaw):
            replay(Statement(MODUS_PONENS), ["clauses", steps])
    else:
        assert accepts(MODUS_PONENS, ["clauses", steps])


def test_cofactors_are_multiplied_out():
    generator = random.Random(2)
    verdicts = set()
    for _ in range(60):
        given = [random_polynomial(generator, 3) for _ in range(2)]
        steps = [[generator.randrange(2), random_polynomial(generator, 3)] for _ in range(2)]
        total = [s + t for k, h in steps for s in h for t in given[k]]
        error = random_polynomial(generator, 2)
        fields = manifest(3, [], [["zero", g] for g in given], ["zero", total + error])
        right = not counterexamples(manifest(claim=["zero", error]))
        assert accepts(fields, ["cofactors", steps]) == right
        verdicts.add(right)
    assert verdicts == {True, False}


# x3 = x1 + x2 + 1 and x4 = x3*(1-x1) + x1*x2, so x4 = x3.
CIRCUIT = [["zero", [[3], [1], [2], []]], ["zero", [[3, -1], [4], [1, 2]]]]


def test_defined_variables_are_not_tried(monkeypatch):
    fields = manifest(5, [], CIRCUIT, ["zero", [[4], [3]]])
    steps = [[3, 0], [4, 1]]
    assert checker.definitions(Statement(fields), steps)[1] == [1, 2]
    # Three products and three sums have 13 inputs. Each gate counts once more, and the goals once.
    monkeypatch.setattr(checker, "MAX_EVALUATIONS", 20 * 4)
    assert accepts(fields, ["words", steps])
    monkeypatch.setattr(checker, "MAX_EVALUATIONS", 20 * 4 - 1)
    with pytest.raises(Unreadable, match="too large: more than 79 evaluations"):
        replay(Statement(fields), ["words", steps])


def test_definitions_lose_no_word():
    for word in product((0, 1), repeat=4):
        only_there = [[x if bit else -x for x, bit in enumerate(word, 1)]]
        fields = manifest(4, [], CIRCUIT, ["zero", only_there])
        for steps in [[3, 0], [4, 1]], [[1, 0]]:
            assert accepts(fields, ["words", steps]) == (not counterexamples(fields))


@pytest.mark.parametrize(
    ("given", "steps"),
    [
        (CIRCUIT, [[4, 1], [3, 0]]),
        (CIRCUIT, [[4, 0]]),
        (CIRCUIT, [[3, 1]]),
        (CIRCUIT, [[3, 0], [3, 0]]),
        ([["zero", [[1], [1]]]], [[1, 0]]),
        ([["zero", [[1], [-1, 2]]]], [[1, 0]]),
        ([["zero", [[1], [2]]], ["zero", [[3], [4]]], ["zero", [[2]]]], [[1, 0], [3, 1], [2, 2]]),
    ],
)
def test_a_false_definition_is_rejected(given, steps):
    with pytest.raises(Rejected, match="does not define variable"):
        replay(Statement(manifest(4, [], given)), ["words", steps])


def test_the_example_must_meet_the_assumptions():
    generator = random.Random(3)
    for _ in range(20):
        fields = random_manifest(generator) | {"claim": ["zero", []]}
        for word in product((0, 1), repeat=3):
            example = "".join(map(str, word))
            assert accepts(fields | {"example": example}, WORDS) == (word in zeros(fields))


MIXED = {"given": [["zero", [[1]]], ["true", 1]]}


@pytest.mark.parametrize(
    ("fields", "derivation", "problem"),
    [
        ({"variables": "abc"}, WORDS, "expected a list"),
        ({"variables": ["a", 1]}, WORDS, "must be a string"),
        ({"variables": ["a", "a"]}, WORDS, "the same name"),
        ({"gates": [["and"]]}, WORDS, "expected a pair"),
        ({"gates": [["and", [], []]]}, WORDS, "expected a pair"),
        ({"gates": [["nor", [1]]]}, WORDS, "unknown operator"),
        ({"gates": [["and", [1, 4]]]}, WORDS, "from 1 to 3"),
        ({"gates": [["and", [0]]]}, WORDS, "from 1 to 3"),
        ({"gates": [["and", [True]]]}, WORDS, "from 1 to 3"),
        ({"given": [["zero", []]], "claim": ["true", -4]}, WORDS, "from 1 to 3"),
        ({"gates": [["and", []]], "claim": ["zero", [[4]]]}, WORDS, "from 1 to 3"),
        ({"claim": ["zeros", []]}, WORDS, "unknown kind"),
        ({"claim": ["false", []]}, WORDS, "unknown kind"),
        ({"example": "012"}, WORDS, "must be a word"),
        ({"example": ["0", "0", "0"]}, WORDS, "must be a word"),
        ({"example": "01"}, WORDS, "a bit for each"),
        ({"example": "0101"}, WORDS, "a bit for each"),
        ({}, ["trust", []], "unknown method"),
        ({}, ["words", {}], "expected a list"),
        ({}, ["clauses", [[[5], [0]]]], "from 1 to 4"),
        (MIXED, ["words", [[0, 0]]], "begin with a variable"),
        (MIXED, ["words", [[-1, 0]]], "begin with a variable"),
        (MIXED, ["words", [[1.0, 0]]], "begin with a variable"),
        (MIXED, ["words", [[1, 2]]], "no such assumption"),
        (MIXED, ["words", [[1, 3]]], "no such assumption"),
        (MIXED, ["words", [[1, -1]]], "no such assumption"),
        (MIXED, ["words", [[1, False]]], "no such assumption"),
        (MIXED, ["cofactors", [[1, []]]], "1 is not a polynomial"),
        (MIXED, ["cofactors", [[0, [[4]]]]], "from 1 to 3"),
        ({"claim": ["true", 1]}, ["cofactors", []], "only a polynomial"),
    ],
)
def test_what_is_malformed_is_unreadable(fields, derivation, problem):
    with pytest.raises(Unreadable, match=problem):
        replay(Statement(manifest(**fields)), derivation)


def test_the_limits_are_those_of_the_manual(monkeypatch):
    assert (checker.MAX_BYTES, checker.MAX_EVALUATIONS) == (2**28, 2**43)
    assert checker.MAX_PRODUCTS == 2**24
    monkeypatch.setattr(checker, "MAX_PRODUCTS", 6)
    assert checker.times({1, 2}, {4, 8, 16}, int) == {5, 9, 17, 6, 10, 18}
    with pytest.raises(Unreadable, match="too large"):
        checker.times({1, 2, 3}, {4, 8, 16}, int)


@pytest.mark.parametrize(
    "derivation", [WORDS, ["clauses", [[[], [0, 1]]]], ["cofactors", [[0, [[]]]]]]
)
def test_a_caller_can_stop_each_method(derivation):
    with pytest.raises(ZeroDivisionError):
        replay(Statement(manifest(given=CIRCUIT[:1])), derivation, lambda: 1 / 0)


def test_what_was_proved_is_shown_in_full():
    names = ["a", "xor", "é", "#8\n- b", "n" * 56]
    gates = [["and", []], ["or", []], ["and", [-1, 5]], ["or", [1, 5]], ["xor", [-9, 8, 6, 7]]]
    given = [["true", 9], ["zero", [[2, -3], [4], []]], ["zero", []]]
    statement = Statement(manifest(names, gates, given, ["true", -10]))
    assert checker.sentences(statement) == [
        "at every word that meets the assumptions (3): ~#10",
        f"assumption 0: (a | {names[4]})",
        'assumption 1: "xor"*(1-"\\u00e9") + "#8\\n- b" + 1 = 0',
        "assumption 2: 0 = 0",
        f"where #10 is ~(a | {names[4]}) xor #8 xor (1) xor (0)",
        f"where #8 is ~a & {names[4]}",
    ]
    assert checker.caveats(statement) == (checker.NO_EXAMPLE, *checker.NOT_ESTABLISHED)


@pytest.mark.parametrize(
    ("fields", "lines"),
    [
        ({}, ["at every word: 0 = 0"]),
        ({"variables": ["y"], "claim": ["true", 1]}, ["at every word: y"]),
        ({**MIXED, "example": "000"}, ["some word meets all the assumptions"]),
        (
            {**MIXED, "claim": ["zero", [[]]]},
            ["so no word meets them: their ideal is the whole ring"],
        ),
    ],
)
def test_whether_the_assumptions_can_be_met(fields, lines):
    statement = Statement(manifest(**fields))
    shown = [line for line in checker.sentences(statement) if not line.startswith("assumption")]
    assert shown[-1:] == lines
    assert checker.caveats(statement) == checker.NOT_ESTABLISHED


def test_only_the_constant_1_is_a_contradiction():
    statement = Statement(manifest(**MIXED, claim=["zero", [[1]]]))
    assert "no word" not in "".join(checker.sentences(statement))
    assert checker.NO_EXAMPLE in checker.caveats(statement)


@pytest.fixture
def run(tmp_path, capsys):
    def run(fields, derivation=WORDS, *more, digest=None):
        path = tmp_path / "c.zip"
        text = fields if isinstance(fields, str) else json.dumps(fields)
        proof = json.dumps([checker.digest(fields) if digest is None else digest, derivation])
        members = [("manifest.json", text), ("derivation.json", proof), *more]
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members:
                archive.writestr(name, content)
        status = checker.main([str(path)])
        printed = capsys.readouterr()
        return status, printed.err if status == 2 else printed.out

    return run


def test_the_command_accepts_and_rejects(run):
    caveats = "\n- ".join(checker.NOT_ESTABLISHED)
    accepted = f"Accepted. Established:\n- at every word: 0 = 0\nNot established:\n- {caveats}\n"
    assert run(manifest()) == (0, accepted)
    rejected = "Rejected: some word meets the assumptions and not the claim.\nNothing was"
    assert run(manifest(claim=["true", 1])) == (1, f"{rejected} established.\n")


def test_a_derivation_names_its_statement(run):
    assert run(manifest(), digest=checker.digest(dict(reversed(manifest().items()))))[0] == 0
    for other in "", "z", checker.digest(manifest(2)):
        status, printed = run(manifest(), digest=other)
        assert status == 1 and "written for another statement" in printed


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ([manifest(format=2)], "this checker reads format 1"),
        ([manifest(format=0)], "this checker reads format 1"),
        ([manifest(format=True)], "this checker reads format 1"),
        ([manifest(kind="box")], "not a certificate of a claim"),
        ([manifest(kind="rules")], "not a certificate of a claim"),
        ([manifest(also="x1")], "the manifest has unknown or missing"),
        (['{"format": 1, "kind": "claim"}'], "the manifest has unknown or missing"),
        (['{"format": 1, "format": 1}'], "a key occurs twice"),
        (["[" * 100_000], "cannot be read: RecursionError"),
        ([manifest(), WORDS, ("claims.json", "")], "missing or unexpected"),
        ([manifest(), WORDS, ("notes.txt", "")], "missing or unexpected"),
    ],
)
def test_a_malformed_file_is_unreadable(run, arguments, problem):
    status, printed = run(*arguments)
    assert status == 2 and printed.startswith(f"error: {problem}")


def test_a_file_that_is_too_large_or_missing(run, monkeypatch, capsys):
    for arguments, problem in ([], "one"), (["a", "b"], "one"), (["missing.zip"], "no such file"):
        assert checker.main(arguments) == 2 and problem in capsys.readouterr().err

    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(checker, "replay", exhausted)
    assert run(manifest()) == (2, "error: out of memory\n")
    monkeypatch.setattr(checker, "MAX_BYTES", 100)
    assert run(manifest()) == (2, "error: too large: more than 100 bytes\n")


def test_the_file_alone_accepts_the_stored_sample(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["check_claim.py", str(SAMPLE)])
    for name in "nialg", "numpy", "pysat":
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(SystemExit) as stopped:
        runpy.run_path(checker.__file__, run_name="__main__")
    assert stopped.value.code == 0
    assert 'assumption 0: a + b + c + d + "wet grass" = 0' in capsys.readouterr().out
