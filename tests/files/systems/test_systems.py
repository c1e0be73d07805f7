"""Systems are written at random, read back, and compared with their truth tables."""

import gzip
import itertools
import random
import re

import pytest

from nialg import limits
from nialg.errors import InputError, LimitError
from nialg.files.systems.reading import read_ideal


@pytest.fixture
def read(tmp_path):
    def run(content, name="system"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_ideal(tmp_path / name)

    return run


def zeros(ideal):
    words = list(itertools.product((0, 1), repeat=ideal.ring.neurons))
    return list(itertools.compress(words, ideal.vanishes(words)))


def where(holds, variables):
    return list(filter(holds, itertools.product((0, 1), repeat=variables)))


def random_polynomials(rng):
    spelling = rng.choice(["x{}", "x({})", "v_{}"])
    names = [spelling.format(k) for k in range(4)]
    system = [
        [rng.sample(range(4), rng.randint(0, 3)) for _ in range(rng.randint(2, 5))]
        for _ in range(rng.randint(1, 3))
    ]
    lines = [" + ".join("*".join(names[k] for k in term) or "1" for term in f) for f in system]

    def holds(word):
        return not any(sum(all(word[k] for k in term) for term in f) % 2 for f in system)

    return "\n".join(["c by hand", ", ".join(names), "# a note", *lines]), where(holds, 4)


def random_dimacs(rng):
    literals = [-4, -3, -2, -1, 1, 2, 3, 4]
    clauses = [
        (rng.choice(["", "", "x", "x "]), rng.choices(literals, k=rng.choice([0, *range(1, 12)])))
        for _ in range(rng.randint(0, 4))
    ]
    text = f"c a note\np cnf 4 {len(clauses)}\n"
    for mark, clause in clauses:
        text += mark + "".join(str(n) + rng.choice("  \t\n") for n in [*clause, 0])

    def holds(word):
        true = [(mark, sum(word[abs(n) - 1] == (n > 0) for n in c)) for mark, c in clauses]
        return all(count % 2 if mark else count for mark, count in true)

    return text, where(holds, 4)


def random_network(rng):
    names = ["XOR", "x3", "not", "4EBP1"]  # each could be taken for something else

    def rule(depth):
        if depth == 0:
            k = rng.randrange(6)
            return [*names, "0", "1"][k], lambda word: (*word, 0, 1)[k]
        left, f = rule(depth - 1)
        middle, g = rule(rng.randrange(depth))
        right, h = rule(0)
        return f"({left} | !{middle}&{right})", lambda word: f(word) or (not g(word) and h(word))

    rules = [rule(rng.randrange(3)) for _ in names]
    lines = [f"{name},\t{text}" for name, (text, _) in zip(names, rules, strict=True)]
    text = rng.choice(["", "targets, factors\n"]) + "\n".join(lines)
    return text, where(lambda word: word == tuple(f(word) for _, f in rules), 4)


@pytest.mark.parametrize("make", [random_polynomials, random_dimacs, random_network])
def test_random_systems(make, read):
    rng = random.Random(1)
    for _ in range(100):
        text, expected = make(rng)
        assert zeros(read(text.replace("\n", rng.choice(["\n", "\r\n", "\n\n"])))) == expected, text


@pytest.mark.parametrize("make", [random_polynomials, random_dimacs, random_network])
def test_a_damaged_file_is_read_or_refused_with_its_line(make, read):
    rng = random.Random(2)
    refused = 0
    for _ in range(200):
        text, _ = make(rng)
        at = rng.randrange(len(text))
        piece = rng.choice([*'01x,c%-+*()!^"\n²٣é', "", "9" * 5000])
        try:
            read(text[:at] + piece + text[at + 1 :])
        except InputError as error:
            assert re.search(r"system: line \d|longer than|no equations", str(error))
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("x(10)*x(2) + 1 # both\nc done", "x2 x10", [(1, 1)]),
        ("2\nx1 + 1", "x1 x2", [(1, 0), (1, 1)]),
        ("c,a\nc + a\nc + 1", "c a", [(1, 1)]),
        ("x2, x1\nx1\nx2 + 1", "x2 x1", [(1, 0)]),
        ("a,\na", "a", [(0,)]),
        ("x1\n1", "x1", []),
        ("p cnf 2 1\n1 -2\n0\nx1 2 0\n%\n0\n", "x1 x2", [(1, 0)]),
        ("Targets,Factors\nA, !B & TRUE", "A B", [(0, 1), (1, 0)]),
        (gzip.compress(b"p cnf 1 1\n-1 0", mtime=0), "x1", [(0,)]),
    ],
)
def test_forms(text, names, expected, read):
    ideal = read(text)
    assert (list(ideal.ring.names), zeros(ideal)) == (names.split(), expected)


def test_the_suffix_tells_one_rule_from_a_line_of_names(read):
    assert zeros(read("a, b", "one.bnet")) == [(0, 0), (1, 1)]
    assert len(zeros(read("a, b"))) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c nothing\n", "no equations"),
        ("x1 + x2\n\nx1 +", "line 3: .*found the end"),
        ("x1*x2\n  + x3 + 1", "line 2: it may continue"),
        ("x1*x2\n  - x3", "line 2: it may continue"),
        ("x(1) ^ x(2)", "line 1: .*position 8"),
        ("a*b + 1", "line 1: there is no variable 'a'.*first line"),
        ("a,b\nx1 + a", "line 2: there is no variable 'x1'"),
        ("a,b\nc + a", "line 2: there is no variable 'c'"),
        ("2\nx0", "line 2: there is no variable 'x0'"),
        ("a,a\na", "line 1: 2 variables are named 'a'"),
        ("x1 + x2, x3", "line 1: .*'x1 \\+ x2' is no name"),
        ("x0 x1\nx0 + 1", "line 1: .*names or a product"),
        ("1\nx1", "line 1: 1 may be"),
        ("1 -2 0", "line 1: expected the header"),
        ("p wcnf 2 1\n3 1 0", "line 1: expected the header"),
        ("p cnf 2 2\n1 0", "line 1 announces 2 clauses, but there are 1"),
        ("p cnf 2 1\n1 3 0", "line 2: there is no variable 3"),
        ("p cnf 2 2\n1 0\n1\n2", "line 3: the clause does not end"),
        ("p cnf 2 2\n1\nx1 2 0", "line 3: expected a whole number"),
        ("p cnf 2 1\n1 0\n%\n2 0", "line 3: % ends"),
        ("targets, factors", "no rules"),
        ("a, b\nb, a\na, 1", "line 3: 'a' already has a rule, on line 1"),
        ("a, b\nb, a, 0.5", "line 2: the rule has ','"),
        ("a, b\nb, 1.0", "line 2: '1.0' has no rule"),
        ("a, b\nb, (a", "line 2: malformed"),
        ("a, b\nb, a\nc", "line 3: expected a node"),
    ],
)
def test_errors_name_the_line_and_the_cause(text, message, read):
    with pytest.raises(InputError, match=f"system: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("p cnf 999999999999 0", "MAX_NEURONS"),
        ("999999999999\nx1", "MAX_NEURONS"),
        ("(" * 200 + "x1" + ")" * 200, "MAX_NESTING"),
        ("a, a\nb, " + "(" * 200 + "a" + ")" * 200, "MAX_NESTING"),
        ("p cnf 1 1\n" + "1 " * 5000 + "0", "MAX_MEMORY_BYTES"),
        ("16000\n" + "x1+" * 1000 + "1", "MAX_MEMORY_BYTES"),
    ],
    ids=lambda value: value[:16],
)
def test_limits(text, limit, read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 10**6)
    with pytest.raises(LimitError, match=limit):
        read(text)


def test_a_long_clause_is_not_expanded(read):
    ideal = read("p cnf 60 1\n" + " ".join(map(str, range(1, 61))) + " 0")
    assert ideal.vanishes(["0" * 60, "0" * 59 + "1"]).tolist() == [False, True]


def test_public_files(shared):
    folder = shared / "data/systems/real"
    for name in "random_32_quad.in", "random_34_quad.in":
        planted = re.search(r"planted solution: \((.*)\)", (folder / name).read_text())[1]
        word = [int(bit) for bit in planted.split(",")]
        other = [1 - word[0], *word[1:]]
        assert read_ideal(folder / name).vanishes([word, other]).tolist() == [True, False]
    assert len(zeros(read_ideal(folder / "substitute_carefully.anf"))) == 6
    assert read_ideal(folder / "grieco_mapk.bnet").count_zeros() == 12
