"""Finding a derivation that the checker can replay. Its three methods take turns."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from nialg.algebra.formula import Element
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.solving.turns import Route, first_answer, slowed, then, together
from nialg.checker import check_claim
from nialg.errors import LimitError
from nialg.files.claim_certificates import Derivation, as_products
from nialg.verify.algebraic.cofactors import Cofactors, cofactor_routes
from nialg.verify.algebraic.resolution import resolution

_AN_OPERATION = 0.3  # the checker's work for one input of a gate, at as many words as it takes
_A_PRODUCT = 0.2  # and for one product of two monomials
_LONG = 16  # terms in the average sum, past which cofactors are likelier than clauses
_SELDOM = 8  # a method that is not the likelier gets one part of the work in this many
_A_TRY = 1_000_000  # the work, about a second, of clauses where they are all but hopeless


def derive(
    statement: check_claim.Statement, member: Element, given: Sequence[Element], budget: float
) -> Derivation:
    """Derive a true statement about `member` and `given`, or raise `LimitError`."""
    generators = {k: g for k, g in enumerate(given) if isinstance(g, Polynomial)}
    sums = [g for g in generators.values() if not g.factored()]
    is_dense = sum(g.term_count for g in sums) > _LONG * len(sums)
    clauses = _by_clauses(statement)
    if is_dense and len(sums) == len(given) and _are_wide(sums):
        clauses = together(clauses, budget=_A_TRY)
    routes = [_by_words(statement), slowed(clauses, _SELDOM if is_dense else 1)]
    if isinstance(member, Polynomial):  # formulas have no cofactors, but may not be needed
        finish = partial(_by_cofactors, f=member, generators=generators)
        for route in cofactor_routes(member, list(generators.values())):
            routes.append(then(slowed(route, 1 if is_dense else _SELDOM), finish))
    return first_answer(*routes, budget=budget)


def _are_wide(sums: Sequence[Polynomial]) -> bool:
    """Whether each sum is long, has most of the variables, and is not linear.

    Such a sum forces nothing until its variables are set, so clauses try the words one by one.
    """
    half = len(set().union(*(g.variables for g in sums))) / 2
    return all(g.term_count > _LONG and g.degree > 1 and len(g.variables) > half for g in sums)


def _by_clauses(statement: check_claim.Statement) -> Route[Derivation]:
    return Derivation("clauses", (yield from resolution(statement)))


def _by_cofactors(
    cofactors: Cofactors, f: Polynomial, generators: Mapping[int, Polynomial]
) -> Route[Derivation]:
    """`generators` has the polynomials among the assumptions, by their positions."""
    used = {k: h for k, h in zip(generators, cofactors, strict=True) if h}
    products = [len(h) * generators[k].term_count for k, h in used.items()]
    if max(products, default=0) > check_claim.MAX_PRODUCTS:
        raise LimitError("the cofactors are too long to multiply out")
    yield _A_PRODUCT * sum(products)
    steps = [[k, as_products(Polynomial(f.ring, h))] for k, h in used.items()]
    return Derivation("cofactors", steps)


def _by_words(statement: check_claim.Statement) -> Route[Derivation]:
    """Leave it to the checker to try every value of the variables that define the rest."""
    steps = max(_definitions(statement, 1), _definitions(statement, -1), key=len)
    _, free = check_claim.definitions(statement, steps)
    if check_claim.evaluations(statement, len(free)) > check_claim.MAX_EVALUATIONS:
        raise LimitError("there are too many words to try")
    rounds = max(0, len(free) - check_claim.AT_ONCE)
    yield _AN_OPERATION * check_claim.evaluations(statement, rounds) * (2 if steps else 1)
    return Derivation("words", steps)


def _definitions(statement: check_claim.Statement, direction: int) -> list[Any]:
    """Pair variables with assumptions that define them by lower variables, or with -1 by higher."""

    def rank(literal: int) -> int:
        return direction * abs(literal)

    found: dict[int, int] = {}
    for position, (kind, terms) in enumerate(statement.given):
        factors = [x for term in terms for x in term] if kind == "zero" else []
        last = abs(max(factors, key=rank, default=0))
        if factors and [last] in terms and list(map(abs, factors)).count(last) == 1:
            found.setdefault(last, position)
    return [[variable, found[variable]] for variable in sorted(found, key=rank)]
