"""Check a nialg certificate of a claim in the algebra. This file needs only Python.

    python check_claim.py CERTIFICATE        exit status: 0 accepted, 1 rejected, 2 unreadable

A certificate has assumptions and a claim. Each says that a formula is true, or that a polynomial
over F2 is 0. It proves that the claim is met at every word that meets all the assumptions. For
polynomials, that is membership in the ideal of the assumptions in F2[x1..xm]/(xi^2 - xi).

Variables are numbered from 1, and gates follow them. A literal is such a number, or its negative
for "not". A formula is a literal. A polynomial is a sum of products of variables' literals, in
which -i stands for 1 + xi. The checker turns the polynomials into further gates, and so has a list
of `goals`: the literals that are all true exactly at a counterexample. The derivation shows in one
of three ways that there is none.

clauses     Each gate becomes clauses, and each goal a clause of one literal. Every step adds a
            clause that follows by unit propagation, and the last one is empty.
words       The goals are evaluated at every word, but for variables that an assumption defines.
cofactors   The claim's polynomial is a sum of multiples of the assumptions' polynomials.
"""

import hashlib
import json
import os
import sys
import zipfile
from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_, or_, xor
from typing import Any

FORMAT = 1
MAX_BYTES = 1 << 28  # of the members, once unpacked
MAX_EVALUATIONS = 1 << 43  # words x inputs of gates
MAX_PRODUCTS = 1 << 24  # pairs of monomials in one product of polynomials
AT_ONCE = 14  # 2^14 words are evaluated together, each in one bit of an integer
LONGEST = 60  # a gate whose text is longer is printed once, and then by its number

FIELDS = {"format", "kind", "variables", "gates", "given", "claim", "example"}
OPERATORS = {"and": and_, "or": or_, "xor": xor}
SIGNS = {"and": " & ", "or": " | ", "xor": " xor "}
CONTRADICTION = ["zero", [[]]]  # 1 = 0
NOT_ESTABLISHED = (
    "that these formulas and polynomials say what their author meant",
    "that the names of the variables mean anything: they are the writer's labels",
)
NO_EXAMPLE = "that any word meets the assumptions: if none does, every claim follows from them"

Sum = list[list[int]]  # a polynomial, as products of literals
Clause = frozenset[int]
Pause = Callable[[], None]  # called between long steps, so that a caller can stop them by raising


class Unreadable(Exception):
    """The file is not a certificate that this checker can read."""


class Rejected(Exception):
    """The certificate is well formed, and does not prove its claim."""


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise Unreadable(problem)


def within(amount: int, limit: int, what: str) -> None:
    expect(amount <= limit, f"too large: more than {limit:,} {what}")


def listed(value: Any) -> list[Any]:
    expect(type(value) is list, f"expected a list, not {value!a:.40}")
    return list(value)


def pair(value: Any) -> list[Any]:
    expect(len(listed(value)) == 2, f"expected a pair, not {value!a:.40}")
    return list(value)


def literals(value: Any, count: int) -> list[int]:
    """A list of literals of the first `count` variables and gates."""
    known = all(type(x) is int and 0 < abs(x) <= count for x in listed(value))
    expect(known, f"a literal must be from 1 to {count}, or the negative of that")
    return list(value)


# The statement.


class Statement:
    """The assumptions and the claim of a manifest, as gates."""

    def __init__(self, manifest: dict[str, Any]) -> None:
        self.names = listed(manifest["variables"])
        expect(all(type(name) is str for name in self.names), "a name must be a string")
        expect(len(set(self.names)) == len(self.names), "two variables have the same name")
        self.gates: dict[int, tuple[str, list[int]]] = {}
        for operator, inputs in map(pair, listed(manifest["gates"])):
            expect(operator in list(OPERATORS), f"unknown operator {operator!a:.40}")
            self.add_gate(operator, literals(inputs, self.size))
        self.stated = self.size  # a formula cannot use the gates that polynomials add
        self.products: dict[frozenset[int], int] = {}
        self.given = listed(manifest["given"])
        self.claim = manifest["claim"]
        self.assumed = [self.literal(condition) for condition in self.given]
        self.goals = [*self.assumed, -self.literal(self.claim)]
        self.example = manifest["example"]

    @property
    def size(self) -> int:
        return len(self.names) + len(self.gates)

    def add_gate(self, operator: str, inputs: list[int]) -> int:
        self.gates[self.size + 1] = (operator, inputs)
        return self.size

    def literal(self, condition: Any) -> int:
        """The literal that is true exactly where a condition is met."""
        kind, body = pair(condition)
        if kind == "true":
            return literals([body], self.stated)[0]
        expect(kind == "zero", f"unknown kind of condition {kind!a:.40}")
        return -self.add_gate("xor", [self.product(term) for term in self.polynomial(body)])

    def polynomial(self, value: Any) -> Sum:
        return [literals(term, len(self.names)) for term in listed(value)]

    def product(self, factors: list[int]) -> int:
        if len(factors) == 1:
            return factors[0]
        if frozenset(factors) not in self.products:
            self.products[frozenset(factors)] = self.add_gate("and", factors)
        return self.products[frozenset(factors)]

    def generator(self, number: Any) -> Sum:
        """The polynomial of an assumption. They are numbered from 0."""
        expect(type(number) is int and 0 <= number < len(self.given), "there is no such assumption")
        kind, body = self.given[number]
        expect(kind == "zero", f"assumption {number} is not a polynomial")
        return self.polynomial(body)

    def evaluate(self, values: dict[int, int]) -> None:
        """Add the gates' values to the variables'. Each bit is a word, so -1 is true at all."""
        for number, (operator, inputs) in self.gates.items():
            values[number] = combined(operator, inputs, values)


def combined(operator: str, inputs: list[int], values: dict[int, int]) -> int:
    operands = (values[x] if x > 0 else ~values[-x] for x in inputs)
    return reduce(OPERATORS[operator], operands, -1 if operator == "and" else 0)


def check_example(statement: Statement) -> None:
    """The example shows that the assumptions do not contradict each other."""
    word = statement.example
    expect(type(word) is str and set(word) <= {"0", "1"}, "the example must be a word, or null")
    expect(len(word) == len(statement.names), "the example must have a bit for each variable")
    values = {number: -int(bit) for number, bit in enumerate(word, 1)}
    statement.evaluate(values)
    if not combined("and", statement.assumed, values):
        raise Rejected("the example does not meet the assumptions")


# Derivation by clauses.


def clauses_of(statement: Statement) -> list[list[int]]:
    """Clauses that any counterexample satisfies, with the values that it gives the gates."""
    clauses = [[goal] for goal in statement.goals]
    fresh = statement.size
    for number, (operator, inputs) in statement.gates.items():
        if operator == "and":
            clauses += conjunction(number, inputs)
        elif operator == "or":
            clauses += conjunction(-number, [-x for x in inputs])
        else:
            rest = [number, *inputs]  # these add up to 0
            while len(rest) > 4:  # a new variable stands for the sum of the last three
                fresh += 1
                clauses += even([*rest[-3:], fresh])
                rest[-3:] = [fresh]
            clauses += even(rest)
    return clauses


def conjunction(output: int, inputs: list[int]) -> list[list[int]]:
    """The output implies each input, and all of them together imply it."""
    return [*([-output, x] for x in inputs), [output, *(-x for x in inputs)]]


def even(summands: list[int]) -> list[list[int]]:
    """A clause against each way in which an odd number of the summands can be true."""
    odd = (ones for ones in range(1 << len(summands)) if ones.bit_count() % 2)
    return [[-x if ones >> k & 1 else x for k, x in enumerate(summands)] for ones in odd]


def check_clauses(statement: Statement, steps: list[Any], pause: Pause) -> None:
    """A step is a clause and its hints, which number earlier clauses from 0."""
    known = [frozenset(clause) for clause in clauses_of(statement)]
    variables = max(abs(x) for clause in known for x in clause)
    for number, (clause, hints) in enumerate(map(pair, steps)):
        pause()
        lemma = frozenset(literals(clause, variables))
        earlier = all(type(hint) is int and 0 <= hint < len(known) for hint in listed(hints))
        if not (earlier and propagates(lemma, (known[hint] for hint in hints))):
            raise Rejected(f"step {number} does not follow from its hints")
        known.append(lemma)
    if known[-1]:
        raise Rejected("the steps do not end in the empty clause")


def propagates(lemma: Clause, hints: Iterable[Clause]) -> bool:
    """If the lemma is false, does each hint in turn force a literal, until one is false?"""
    false = set(lemma)
    for hint in hints:
        left = hint - false
        if len(left) != 1:
            return not left
        (forced,) = left
        false.add(-forced)
    return False


# Derivation by words.


def check_words(statement: Statement, steps: list[Any], pause: Pause) -> None:
    """A step [i, k] says that assumption k is xi + f = 0, so that xi need not be tried."""
    defined, free = definitions(statement, steps)
    within(evaluations(statement, len(free)), MAX_EVALUATIONS, "evaluations")
    inner = free[:AT_ONCE]
    outer = free[AT_ONCE:]
    values: dict[int, int] = {}
    for k, x in enumerate(inner):  # bit j of an inner variable's value is bit k of j
        values = {y: value | value << (1 << k) for y, value in values.items()}
        values[x] = ((1 << (1 << k)) - 1) << (1 << k)
    # Past those bits, every inner variable is 0. That is a word too, so no mask is needed.
    for chunk in range(1 << len(outer)):
        pause()
        values |= {x: -(chunk >> k & 1) for k, x in enumerate(outer)}
        for x, terms in defined.items():
            values[x] = reduce(xor, (combined("and", term, values) for term in terms), 0)
        statement.evaluate(values)
        if combined("and", statement.goals, values):
            raise Rejected("some word meets the assumptions and not the claim")


def definitions(statement: Statement, steps: list[Any]) -> tuple[dict[int, Sum], list[int]]:
    """Each defined variable with its f, which has no later one; and the others that occur."""
    defined: dict[int, Sum] = {}
    used: set[int] = set()
    for variable, number in map(pair, steps):
        expect(type(variable) is int and variable > 0, "a step must begin with a variable")
        terms = statement.generator(number)
        others = [term for term in terms if term != [variable]]
        used |= {abs(x) for term in others for x in term}
        if len(others) + 1 != len(terms) or variable in used:
            raise Rejected(f"assumption {number} does not define variable {variable} at that step")
        defined[variable] = others
        used.add(variable)
    read = [statement.goals, *(inputs for _, inputs in statement.gates.values())]
    occurring = {abs(x) for inputs in read for x in inputs}
    return defined, sorted(occurring - set(statement.gates) - set(defined))


def evaluations(statement: Statement, free: int) -> int:
    return sum(len(inputs) + 1 for _, inputs in statement.gates.values()) + 1 << free


# Derivation by cofactors.


def check_cofactors(statement: Statement, steps: list[Any], pause: Pause) -> None:
    """A step [k, h] adds h times assumption k to the claim, and in the end nothing is left."""
    kind, body = statement.claim
    expect(kind == "zero", "only a polynomial has cofactors")
    left = expanded(body, pause)
    for number, cofactor in map(pair, steps):
        generator = expanded(statement.generator(number), pause)
        left ^= times(expanded(statement.polynomial(cofactor), pause), generator, pause)
    if left:
        raise Rejected("the multiples of the assumptions do not add up to the claim")


def expanded(polynomial: Sum, pause: Pause) -> set[int]:
    """The monomials of a polynomial, each as an integer with bit i for xi."""
    total: set[int] = set()
    for term in polynomial:
        product = {0}
        for x in term:
            product = times(product, {1 << x} if x > 0 else {0, 1 << -x}, pause)
        total ^= product
    return total


def times(f: set[int], g: set[int], pause: Pause) -> set[int]:
    within(len(f) * len(g), MAX_PRODUCTS, "products of monomials")
    product: set[int] = set()
    for s in f:
        pause()
        for t in g:
            product ^= {s | t}
    return product


METHODS = {"clauses": check_clauses, "words": check_words, "cofactors": check_cofactors}


def replay(statement: Statement, derivation: Any, pause: Pause = lambda: None) -> None:
    """Raise `Rejected` unless the derivation, a method and its steps, proves the statement."""
    method, steps = pair(derivation)
    expect(method in list(METHODS), f"unknown method {method!a:.40}")
    if statement.example is not None:
        check_example(statement)
    METHODS[method](statement, listed(steps), pause)


# What was proved, in words.


def sentences(statement: Statement) -> list[str]:
    """The claim, each assumption, and then what the numbers in them stand for."""
    texts, legend = spelled(statement)
    return conditions(statement, texts) + legend


def spelled(statement: Statement) -> tuple[dict[int, str], list[str]]:
    """A text for each literal, and the legend of the gates that go by their numbers."""
    texts = {}
    for number, name in enumerate(statement.names, 1):
        plain = name.isascii() and name.isidentifier() and name != "xor"
        texts[number] = name if plain else json.dumps(name)
        texts[-number] = f"~{texts[number]}"
    legend = []
    for number in range(len(statement.names) + 1, statement.stated + 1):
        operator, inputs = statement.gates[number]
        text = SIGNS[operator].join(texts[x] for x in inputs) or str(int(operator == "and"))
        texts[number] = f"({text})"
        if len(text) > LONGEST:
            texts[number] = f"#{number}"
            legend.append(f"where #{number} is {text}")
        texts[-number] = f"~{texts[number]}"
    return texts, legend[::-1]


def conditions(statement: Statement, texts: dict[int, str]) -> list[str]:
    """The claim, and each assumption."""

    def product(term: list[int]) -> str:
        return "*".join(texts[x] if x > 0 else f"(1-{texts[-x]})" for x in term) or "1"

    def condition(kind: str, body: Any) -> str:
        if kind == "true":
            return texts[body]
        return f"{' + '.join(map(product, body)) or 0} = 0"

    scope = f" that meets the assumptions ({len(statement.given):,})" if statement.given else ""
    lines = [f"at every word{scope}: {condition(*statement.claim)}"]
    if statement.claim == CONTRADICTION:
        lines.append("so no word meets them: their ideal is the whole ring")
    if statement.example is not None:
        lines.append("some word meets all the assumptions")
    lines += [f"assumption {k}: {condition(*given)}" for k, given in enumerate(statement.given)]
    return lines


def caveats(statement: Statement) -> tuple[str, ...]:
    if statement.given and statement.example is None and statement.claim != CONTRADICTION:
        return (NO_EXAMPLE, *NOT_ESTABLISHED)
    return NOT_ESTABLISHED


# The file.


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    expect(len(dict(pairs)) == len(pairs), "a key occurs twice")
    return dict(pairs)


def read_member(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as member:
        return json.loads(member.read(archive.getinfo(name).file_size), object_pairs_hook=unique)


def digest(manifest: dict[str, Any]) -> str:
    """A derivation names its statement by this. No proof rests on it: it only shows an edit."""
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def read(path: str | os.PathLike[str]) -> tuple[Statement, Any]:
    """The statement and the derivation of a certificate. The derivation is not yet checked."""
    expect(os.path.isfile(path), "no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            within(sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes")
            manifest = read_member(archive, "manifest.json")
            expect(manifest.get("kind") == "claim", "not a certificate of a claim in the algebra")
            expect(repr(manifest["format"]) == repr(FORMAT), f"this checker reads format {FORMAT}")
            expect(set(manifest) == FIELDS, "the manifest has unknown or missing fields")
            members = sorted(archive.namelist())
            expect(members == ["derivation.json", "manifest.json"], "missing or unexpected members")
            statement = Statement(manifest)
            proved, derivation = pair(read_member(archive, "derivation.json"))
    except Unreadable:
        raise
    except Exception as error:  # zipfile and json raise many kinds on a damaged file
        raise Unreadable(f"cannot be read: {type(error).__name__} {str(error)!a:.200}") from error
    if proved != digest(manifest):
        raise Rejected("the derivation was written for another statement")
    return statement, derivation


def main(arguments: list[str]) -> int:
    try:
        expect(len(arguments) == 1, "give one argument, the path of a certificate")
        statement, derivation = read(arguments[0])
        replay(statement, derivation)
    except (Unreadable, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    except Rejected as flaw:
        print(f"Rejected: {flaw}.\nNothing was established.")
        return 1
    print("Accepted. Established:", *sentences(statement), sep="\n- ")
    print("Not established:", *caveats(statement), sep="\n- ")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
