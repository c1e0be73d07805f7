"""The textbook algorithms, step by step. Each returns a `Trace`, which prints as a list."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from nialg import limits
from nialg.algebra import flint_bridge, monomials
from nialg.algebra.basis import GroebnerBasis, in_order
from nialg.algebra.canonical import cubes
from nialg.algebra.canonical.search import word_cubes
from nialg.algebra.groebner.from_generators.buchberger import buchberger_basis
from nialg.algebra.ideal import Ideal
from nialg.algebra.monomials import Order, OrderLike
from nialg.algebra.polynomial import Polynomial, PolynomialLike, Ring
from nialg.algebra.relations import Relations
from nialg.algebra.ring import neural_ideal
from nialg.algebra.text import latex
from nialg.codes.code import Code, as_code
from nialg.codes.words import Words
from nialg.errors import InputError
from nialg.public import public

Result = TypeVar("Result")
Listed = TypeVar("Listed", GroebnerBasis, Relations)
_ADVICE = "trace a smaller example"


@public("nialg.trace")
@dataclass(frozen=True, repr=False)
class Trace(Generic[Result]):
    """The record of an algorithm's run, which prints as a numbered list.

    Attributes:
        steps: One sentence for each step, with formulas between dollar signs.
        result: What the algorithm computed.
    """

    steps: tuple[str, ...]
    result: Result

    def to_latex(self) -> str:
        """Return the steps as a LaTeX `enumerate` environment, to stand in running text."""
        items = "".join(f"\\item {step}\n" for step in self._typeset())
        return latex.wrapped(f"\\begin{{enumerate}}\n{items}\\end{{enumerate}}")

    def _typeset(self) -> Iterator[str]:
        for step in self.steps:
            parts = enumerate(step.split("$"))  # the odd ones are formulas
            yield "$".join(latex.formula(part) if k % 2 else part for k, part in parts)

    def __repr__(self) -> str:
        return "\n".join(f"{k}. {step.replace('$', '')}" for k, step in enumerate(self.steps, 1))

    def _repr_markdown_(self) -> str:
        return "\n".join(f"{k}. {step}" for k, step in enumerate(self._typeset(), 1))


class _Steps(list[str]):
    """The sentences so far. Adding one checks the clock and the size of the trace."""

    characters = 0

    def say(self, sentence: str) -> None:
        self.append(sentence)
        self.characters += len(sentence)
        limits.checkpoint()
        limits.enforce("MAX_STEPS", len(self), "steps", _ADVICE)
        limits.enforce("MAX_TEXT_LENGTH", self.characters, "characters of steps", _ADVICE)

    def conclude(self, name: str, result: Listed) -> Trace[Listed]:
        return Trace((*self, f"The {name} is {_listed(result, result._text)}."), result)


def _listed(polynomials: Iterable[Polynomial], text: Callable[[Polynomial], str] = str) -> str:
    return ", ".join(f"${text(polynomial)}$" for polynomial in polynomials) or "empty"


def division(
    polynomial: Polynomial,
    divisors: Iterable[PolynomialLike],
    *,
    order: OrderLike | None = None,
    timeout: float | None = None,
) -> Trace[tuple[tuple[Polynomial, ...], Polynomial]]:
    """Trace the division of a polynomial, always by the first divisor that fits.

    Args:
        polynomial: The dividend, such as `R("x1*x2 + 1")`.
        divisors: The divisors, in any form that the dividend's ring reads.
        order: The monomial order. By default it is that of the divisors if they are a
            `GroebnerBasis`, and otherwise lex.
        timeout: The seconds allowed, or None for no limit.

    Returns:
        A trace whose result is the pair (quotients, remainder).

    Raises:
        LimitError: If the trace is past `limits.MAX_STEPS` or `limits.MAX_TEXT_LENGTH`.
        UndecidedError: If the time runs out.

    Examples:
        >>> from nialg import BooleanRing
        >>> division(BooleanRing(2)("x1*x2 + 1"), ["x1 + x2"])
        1. The leader of x1 + x2 divides x1*x2. Add x2 times it: x2 + 1 is left.
        2. No leader divides x2: it joins the remainder.
        3. No leader divides 1: it joins the remainder.
        4. The remainder is x2 + 1.
    """
    if not isinstance(polynomial, Polynomial):
        raise InputError(f"expected a polynomial, such as R('x1 + 1'), not {polynomial!r:.60}")
    ring, steps = polynomial.ring, _Steps()
    if order is None:
        order = divisors.order if isinstance(divisors, GroebnerBasis) else "lex"
    order = monomials.as_order(order, ring.neurons)
    with limits.time_limit(timeout):
        listed = [divisors] if isinstance(divisors, str) else divisors
        given = list(limits.timed(map(ring._operand, listed)))
        leaders = {k: g.leading_monomial(order).terms[0] for k, g in enumerate(given) if g}
        left, remainder, quotients = polynomial, ring(0), [ring(0)] * len(given)
        while top := left.leading_monomial(order):
            (term,) = top.terms
            k = next((k for k, leader in leaders.items() if term & leader == leader), None)
            if k is None:
                left, remainder = left + top, remainder + top
                steps.say(f"No leader divides ${top}$: it joins the remainder.")
            else:
                factor = Polynomial(ring, [term ^ leaders[k]])
                left, quotients[k] = left + factor * given[k], quotients[k] + factor
                steps.say(
                    f"The leader of ${in_order(given[k], order)}$ divides ${top}$. "
                    f"Add ${factor}$ times it: ${in_order(left, order)}$ is left."
                )
    last = f"The remainder is ${in_order(remainder, order)}$."
    return Trace((*steps, last), (tuple(quotients), remainder))


def buchberger(
    ideal: Ideal,
    *,
    order: OrderLike = "lex",
    routine_steps: bool = True,
    timeout: float | None = None,
) -> Trace[GroebnerBasis]:
    """Trace Buchberger's algorithm, which completes an ideal's generators by S-polynomials.

    Pairs that Buchberger's two criteria show to be useless are passed over. Polynomials are
    written leading term first, and each square in an S-polynomial is reduced by xi^2 = xi.

    Args:
        ideal: The ideal, such as `R.ideal("x1*x2 + 1")`.
        order: "lex", "deglex", "degrevlex", or a positive weight for each variable.
        routine_steps: Whether to list the pairs with a field equation xi^2 + xi that leave 0. If
            False they are only counted. A pair that adds to the basis is always listed.
        timeout: The seconds allowed, or None for no limit.

    Returns:
        A trace whose result is the reduced Groebner basis.

    Raises:
        LimitError: If the trace is past `limits.MAX_STEPS` or `limits.MAX_TEXT_LENGTH`.
        UndecidedError: If the time runs out.

    Examples:
        >>> from nialg import BooleanRing
        >>> buchberger(BooleanRing(2).ideal("x1*x2 + 1")).result
        [x2 + 1, x1 + 1]
    """
    if not isinstance(ideal, Ideal):
        raise InputError(f"expected an ideal, such as R.ideal('x1 + 1'), not {ideal!r:.60}")
    ring, steps = ideal.ring, _Steps()
    order = monomials.as_order(order, ring.neurons)
    left_out = 0

    def observe(pair: tuple[Any, Any] | None, polynomial: Any, remainder: Any) -> None:
        nonlocal left_out
        if not routine_steps and not remainder and pair and _is_field_equation(pair[1], order):
            left_out += 1
            return
        dividend, left = (_from_flint(ring, f, order) for f in (polynomial, remainder))
        start = (
            _s_polynomial(ring, pair, dividend, order) if pair else f"A generator is ${dividend}$"
        )
        steps.say(
            f"{start}. Division leaves ${left}${', which joins the basis' * bool(remainder)}."
        )

    with limits.time_limit(timeout):
        basis = buchberger_basis(ideal.ring, ideal.generators(), order, observe)
        if left_out:
            pairs = "One pair" if left_out == 1 else f"Each of {left_out:,} pairs"
            steps.say(f"{pairs} with a field equation leaves $0$, and is not shown.")
    return steps.conclude("reduced basis", basis)


def _from_flint(ring: Ring, polynomial: Any, order: Order) -> str:
    terms = flint_bridge.terms(flint_bridge.unweighted(polynomial, order))
    return in_order(Polynomial(ring, terms), order)


def _is_field_equation(polynomial: Any, order: Order) -> bool:
    return bool(max(flint_bridge.unweighted(polynomial, order).degrees()) > 1)


def _s_polynomial(ring: Ring, pair: tuple[Any, Any], result: str, order: Order) -> str:
    """Say how two flint polynomials were combined. The second may be a field equation."""
    first, second = (flint_bridge.term(f, 0) for f in pair)
    if _is_field_equation(pair[1], order):
        x = Polynomial(ring, [second])
        partner, multipliers = f"{x}^2 + {x}", (second, first ^ second)
    else:
        partner, multipliers = _from_flint(ring, pair[1], order), (second & ~first, first & ~second)
    left, right = (Polynomial(ring, [monomial]) for monomial in multipliers)
    return (
        f"The S-polynomial of ${_from_flint(ring, pair[0], order)}$ and ${partner}$ is ${result}$: "
        f"${left}$ times the first plus ${right}$ times the second"
    )


def buchberger_moeller(
    code: Code | Words,
    *,
    order: OrderLike = "lex",
    names: Iterable[str] | None = None,
    timeout: float | None = None,
) -> Trace[GroebnerBasis]:
    """Trace the Buchberger-Moeller algorithm, which evaluates monomials on a code in order.

    Args:
        code: A `Code`, or words in any form that `Code` accepts.
        order: "lex", "deglex", "degrevlex", or a positive weight for each variable.
        names: A name for each neuron. By default they are x1 to xm.
        timeout: The seconds allowed, or None for no limit.

    Returns:
        A trace whose result is the reduced Groebner basis of the code's ideal.

    Raises:
        LimitError: If the trace is past `limits.MAX_STEPS` or `limits.MAX_TEXT_LENGTH`.
        UndecidedError: If the time runs out.

    Examples:
        >>> buchberger_moeller(["01", "10"])
        1. On the words 01, 10 the values of 1 are 11. No earlier ones sum to that: it is standard.
        2. The values of x2 are 10. No earlier ones sum to that: it is standard.
        3. The values of x1 are 01, as are those of x2 + 1: so x1 + x2 + 1 joins the basis.
        4. The reduced basis is x1 + x2 + 1.
    """
    code = as_code(code)
    ring, steps = neural_ideal(code, names=names).ring, _Steps()
    order = monomials.as_order(order, code.neurons)
    limits.enforce("MAX_STEPS", len(code), "steps", _ADVICE)  # each word gives a standard monomial
    key, points = monomials.sort_key(order, code.neurons), monomials.from_rows(code.to_array())
    echelon: dict[int, tuple[int, set[int]]] = {}  # by highest bit: values, and whose sum they are
    basis: dict[int, set[int]] = {}
    candidates = [(key(0), 0)]
    with limits.time_limit(timeout):
        while candidates:
            limits.checkpoint()
            _, term = heapq.heappop(candidates)
            if any(term & leader == leader for leader in basis):
                continue
            digits = "".join("01"[point & term == term] for point in points)
            values, terms, monomial = int(f"0{digits}", 2), {term}, Polynomial(ring, [term])
            opening = "The" if steps else f"On the words {', '.join(code) or '(none)'} the"
            sentence = f"{opening} values of ${monomial}$ are {digits or '(none)'}"
            while row := echelon.get(values.bit_length()):
                values, terms = values ^ row[0], terms ^ row[1]
            if values:
                echelon[values.bit_length()] = values, terms
                for bit in range(term.bit_length(), code.neurons):  # reach each monomial once
                    heapq.heappush(candidates, (key(term | 1 << bit), term | 1 << bit))
                limits.enforce("MAX_TERMS", len(candidates), "monomials to try", _ADVICE)
                steps.say(f"{sentence}. No earlier ones sum to that: it is standard.")
            else:
                basis[term] = terms
                f, tail = (in_order(Polynomial(ring, s), order) for s in (terms, terms - {term}))
                steps.say(f"{sentence}, as are those of ${tail}$: so ${f}$ joins the basis.")
    sums = [list(terms) for terms in basis.values()]
    return steps.conclude("reduced basis", GroebnerBasis.of(ring, order, sums))


def canonical_form(
    code: Code | Words, *, names: Iterable[str] | None = None, timeout: float | None = None
) -> Trace[Relations]:
    """Trace the algorithm of Petersen et al. (2016), which adds a code's words one by one.

    Args:
        code: A `Code`, or words in any form that `Code` accepts.
        names: A name for each neuron. By default they are x1 to xm.
        timeout: The seconds allowed, or None for no limit.

    Returns:
        A trace whose result is the canonical form of the code's ideal.

    Raises:
        LimitError: If the trace is past `limits.MAX_STEPS` or `limits.MAX_TEXT_LENGTH`.
        UndecidedError: If the time runs out.

    Examples:
        >>> canonical_form(["00", "01"])
        1. Start with the word 00 alone. The minimal relations that vanish on it: x1, x2.
        2. The word 01 breaks the relation x2. New minimal multiples that vanish on it: none.
        3. The canonical form is x1.
    """
    code = as_code(code)
    ring, steps, form = neural_ideal(code, names=names).ring, _Steps(), [(0, 0)]
    limits.enforce("MAX_STEPS", len(code), "steps", _ADVICE)  # each word is a step
    with limits.time_limit(timeout):
        for word, cube in zip(code, word_cubes(code), strict=True):
            before, form = set(form), cubes.avoid(form, cube)
            broken, new = (Relations.of(ring, [*c]) for c in (before - {*form}, {*form} - before))
            if steps:
                relations = f"relation{'s' * (len(broken) > 1)} {_listed(broken)}"
                opening = f"The word {word} breaks the {relations}. New minimal multiples"
            else:
                opening = f"Start with the word {word} alone. The minimal relations"
            steps.say(f"{opening} that vanish on it: {_listed(new) if new else 'none'}.")
    return steps.conclude("canonical form", Relations.of(ring, form))
