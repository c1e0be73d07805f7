"""Elements of F2[x1..xm]/(xi^2 - xi): polynomials, and pseudo-monomials kept factored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra import flint_bridge, monomials
from nialg.algebra.monomials import OrderLike
from nialg.algebra.text import latex, wording
from nialg.codes.words import Word, as_row, whole_number
from nialg.errors import RingMismatchError
from nialg.public import public

if TYPE_CHECKING:
    import flint
    import sympy

# Whatever a ring can read as a polynomial.
PolynomialLike: TypeAlias = "Polynomial | str | int | np.integer | sympy.Expr | flint.nmod_mpoly"
# For each variable, given as i, as "xi" or as a polynomial, what replaces it.
Substitution: TypeAlias = Mapping[Any, PolynomialLike]


class Ring(Protocol):
    """A `BooleanRing`, as polynomials and algorithms see it: they lie below its ideals."""

    @property
    def neurons(self) -> int: ...
    @property
    def names(self) -> tuple[str, ...]: ...
    @property
    def _numbers(self) -> dict[str, int]: ...
    @property
    def _spelled(self) -> tuple[str, ...]: ...
    @property
    def _reads_places(self) -> bool: ...
    @property
    def gens(self) -> tuple[PseudoMonomial, ...]: ...
    def __call__(self, value: PolynomialLike) -> Polynomial: ...
    def ideal(self, *generators: Any) -> Any: ...
    def formula(self, value: Any) -> Any: ...
    def pseudo_monomial(
        self, *, on: Iterable[int | str] = (), off: Iterable[int | str] = ()
    ) -> PseudoMonomial: ...
    def characteristic_polynomial(self, word: Word) -> PseudoMonomial: ...
    def variable_number(self, variable: PolynomialLike) -> int: ...
    def sum(self, summands: Iterable[PolynomialLike]) -> Polynomial: ...
    def product(self, factors: Iterable[PolynomialLike]) -> Polynomial: ...
    def _operand(self, value: PolynomialLike) -> Polynomial: ...
    def _numbers_of(self, neurons: Iterable[int | str]) -> list[int]: ...
    def _shared_with(self, values: Iterable[Any]) -> tuple[Ring, Iterable[Any]]: ...
    def _another(self, neurons: int | Iterable[str]) -> Ring: ...


def mismatch(ours: Ring, theirs: Ring) -> RingMismatchError:
    """Return the refusal to combine or compare values of two different rings."""
    return RingMismatchError(
        f"values of {ours} and of {theirs} do not mix: make both in one ring R. R(f) moves a "
        "polynomial by its variables' names, and neural_ideal(code, names=R.names) puts a code in R"
    )


@public("nialg")
class Polynomial:
    """A Boolean polynomial. Make one by calling a `BooleanRing`, as in `R("x1 + x2")`.

    Polynomials combine with `+`, `-`, `*` and `**`. Call one on a word for its value there, 0 or
    1. The operators `&`, `|`, `~`, `^` and `>>` make a `Formula`, in which a polynomial is true
    where it is 1.

    Args:
        ring: The ring that the polynomial belongs to.
        terms: Its distinct monomials, as integers in which xi is bit m - i.

    Examples:
        >>> from nialg import BooleanRing
        >>> f = BooleanRing(3)("(x1 + x2)^2 * x3")
        >>> f, f("101"), f("111")
        (x1*x3 + x2*x3, 1, 0)
    """

    # Arithmetic is flint's, but its polynomials neither hash nor pickle and are slow to convert,
    # so each of the two forms is made from the other only when it is needed.
    __slots__ = ("_flint", "_ring", "_terms")

    def __init__(self, ring: Ring, terms: Iterable[int]) -> None:
        """From distinct monomials, encoded as in `nialg.algebra.monomials`."""
        self._ring = ring
        self._terms: tuple[int, ...] | None = tuple(sorted(terms, reverse=True))
        self._flint: Any = None

    @staticmethod
    def from_flint(ring: Ring, polynomial: flint.nmod_mpoly) -> Polynomial:
        """Wrap a flint polynomial without checking it. `R(polynomial)` is the checked way.

        Args:
            ring: The ring that the result belongs to.
            polynomial: A squarefree polynomial modulo 2 in x1..xm, in the lex order.

        Returns:
            The same polynomial, in the ring.
        """
        result = Polynomial(ring, ())
        result._terms, result._flint = None, polynomial
        return result

    @property
    def ring(self) -> Ring:
        """The `BooleanRing` that the polynomial belongs to."""
        return self._ring

    @property
    def terms(self) -> tuple[int, ...]:
        """The monomials, largest in lex first, as integers in which xi is bit m - i."""
        if self._terms is None:
            self._terms = tuple(flint_bridge.terms(self._flint))
        return self._terms

    @property
    def term_count(self) -> int:
        """The number of monomials, counted without expanding anything."""
        return len(self._flint if self._terms is None else self._terms)

    @property
    def degree(self) -> int:
        """The total degree; -1 for zero."""
        return max(map(int.bit_count, self.terms), default=-1)

    @property
    def variables(self) -> tuple[int, ...]:
        """The numbers of the variables that occur."""
        if self._terms is None:
            return tuple(i for i, degree in enumerate(self._flint.degrees(), 1) if degree > 0)
        return monomials.indices(reduce(or_, self.terms, 0), self._ring.neurons)

    def monomials(self) -> list[Polynomial]:
        """Return the monomials that add up to the polynomial, the largest in lex first."""
        return [PseudoMonomial(self._ring, term, 0) for term in self.terms]

    def truth_table(self) -> NDArray[np.uint8]:
        """Return the values at all 2^m words, in the order 0..00, 0..01, 0..10, and so on."""
        neurons = self._ring.neurons
        limits.enforce("MAX_WORDS", 1 << neurons, "words", "use a ring of fewer variables")
        if factored := self.factored():
            fixed = np.arange(1 << neurons) & (factored.on_mask | factored.off_mask)
            return np.array(fixed == factored.on_mask, np.uint8)
        table = np.zeros(1 << neurons, np.uint8)
        table[list(self.terms)] = 1
        monomials.to_values(table)
        return table

    def leading_monomial(self, order: OrderLike = "lex") -> Polynomial:
        """Find the largest monomial.

        Args:
            order: "lex", "deglex", "degrevlex", or a positive weight for each variable.

        Returns:
            That monomial, or zero for the zero polynomial.

        Raises:
            InputError: If the order is unknown.
        """
        key = monomials.sort_key(order, self._ring.neurons)
        if factored := self.factored():
            return PseudoMonomial(self._ring, factored.on_mask | factored.off_mask, 0)
        return PseudoMonomial(self._ring, max(self.terms, key=key), 0) if self else self

    def expand(self) -> Polynomial:
        """Return the same polynomial, in a form that prints as a sum of monomials."""
        return Polynomial(self._ring, self.terms)

    def factored(self) -> PseudoMonomial | None:
        """Return the same polynomial as a pseudo-monomial, or None if it is not one."""
        if self.term_count.bit_count() != 1:
            return None
        if self._terms is None:  # the two ends rule out most without converting every term
            top, on = (flint_bridge.term(self._flint, end) for end in (0, self.term_count - 1))
        else:
            top, on = self._terms[0], self._terms[-1]
        if self.term_count != 1 << (top ^ on).bit_count():
            return None
        if any(term & on != on or term | top != top for term in self.terms):
            return None
        return PseudoMonomial(self._ring, on, top ^ on)

    def substitute(self, values: Substitution, *, timeout: float | None = None) -> Polynomial:
        """Replace variables by polynomials, all at once.

        Args:
            values: What replaces each variable. A key is a variable, its name or its number.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The resulting polynomial, in the same ring.

        Raises:
            InputError: If a key is not a variable, or the result has too many terms.
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import BooleanRing
            >>> BooleanRing(3)("x1 + x2*x3").substitute({"x1": "x2"})
            x2*x3 + x2
        """
        ring = self._ring
        images = {ring.variable_number(key): ring._operand(value) for key, value in values.items()}

        def image(number: int) -> Polynomial:
            return images.get(number, PseudoMonomial(ring, 1 << ring.neurons - number, 0))

        with limits.time_limit(timeout):
            if factored := self.factored():
                silent = (1 - image(number) for number in factored.off)
                return ring.product([*map(image, factored.on), *silent])
            replaced = monomials.from_indices(images, ring.neurons)
            cofactors: dict[int, list[int]] = {}
            for term in self.terms:
                cofactors.setdefault(term & replaced, []).append(term & ~replaced)
            return ring.sum(
                ring.product(map(image, monomials.indices(t, ring.neurons))) * Polynomial(ring, f)
                for t, f in cofactors.items()
            )

    def to_flint(self, order: str = "lex") -> flint.nmod_mpoly:
        """Convert the polynomial for python-flint.

        Args:
            order: The monomial order: "lex", "deglex" or "degrevlex".

        Returns:
            An `nmod_mpoly` in F2[x1..xm]. If one of the ring's names looks like xi, the variables
            keep their names instead.
        """
        monomials.order_name(order, self._ring.neurons, "a flint polynomial")
        converted = flint_bridge.from_terms(self.terms, self._ring.neurons, order)
        if self._ring._reads_places:
            return converted
        return flint_bridge.named(converted, self._ring.names)

    def to_sympy(self) -> sympy.Expr:
        """Return a sympy expression in the ring's variables, which is to be read modulo 2."""
        import sympy

        names = self._ring.names
        products = ([sympy.Symbol(names[i - 1]) for i in numbers] for numbers in self._products())
        return sympy.Add(*(sympy.Mul(*factors) for factors in products))

    def to_latex(self) -> str:
        """Return the polynomial as it prints, in LaTeX and without the dollar signs."""
        return latex.formula(str(self))

    def _products(self) -> Iterator[tuple[int, ...]]:
        """Yield the numbers of the variables of each term."""
        for count, term in enumerate(self.terms, 1):
            if not count % flint_bridge.CHUNK:  # so that a short one prints after the time is up
                limits.checkpoint()
            yield monomials.indices(term, self._ring.neurons)

    def _text(self, names: tuple[str, ...]) -> str:
        return " + ".join(wording.product(on, (), names) for on in self._products()) or "0"

    def _as_flint(self) -> Any:
        if self._flint is None:
            self._flint = flint_bridge.from_terms(self.terms, self._ring.neurons, "lex")
        return self._flint

    def _as_factor(self) -> Polynomial:
        """Return the sum 1 + xi as the factor 1-xi, which is how it prints within a product."""
        factored = self.factored() if self.term_count == 2 else None
        return factored if factored and not factored.on_mask else self

    def _at(self, point: int) -> int:
        return sum(term & point == term for term in self.terms) & 1

    def __call__(self, word: Word) -> int:
        return self._at(monomials.from_rows(as_row(word, self._ring.neurons)[None])[0])

    def __add__(self, other: Polynomial | int) -> Polynomial:
        other = self._ring._operand(other)
        return Polynomial.from_flint(self._ring, self._as_flint() + other._as_flint())._as_factor()

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        ring, other = self._ring, self._ring._operand(other)
        if not (self and other):
            return Polynomial(ring, ())
        if (first := self.factored()) and (second := other.factored()):
            on, off = first.on_mask | second.on_mask, first.off_mask | second.off_mask
            return Polynomial(ring, ()) if on & off else PseudoMonomial(ring, on, off)
        predicted = self.term_count * other.term_count
        if predicted > limits.MAX_TERMS:
            predicted = min(predicted, 3 ** len({*self.variables, *other.variables}))
        advice = "use fewer or shorter factors"
        limits.enforce("MAX_TERMS", predicted, "terms in a product", advice)
        limits.enforce("MAX_MEMORY_BYTES", predicted * ring.neurons, "bytes in a product", advice)
        limits.checkpoint()
        product = self._as_flint() * other._as_flint()
        return Polynomial.from_flint(ring, flint_bridge.squarefree(product))

    __radd__ = __sub__ = __rsub__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Polynomial:
        return self

    def __pow__(self, exponent: int) -> Polynomial:
        return self if whole_number(exponent, "an exponent") else self._ring(1)

    # Each of these gives a `Formula`, which lies above this module.
    def __and__(self, other: Any) -> Any:
        return self._ring.formula(self) & other

    def __or__(self, other: Any) -> Any:
        return self._ring.formula(self) | other

    def __xor__(self, other: Any) -> Any:
        return self._ring.formula(self) ^ other

    def __rshift__(self, other: Any) -> Any:
        return self._ring.formula(self) >> other

    __rand__ = __ror__ = __rxor__ = __rrshift__ = __and__  # which refuses what is on the left

    def __invert__(self) -> Any:
        return ~self._ring.formula(self)

    def __bool__(self) -> bool:
        return self.term_count > 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | np.integer):
            return int(other) == self.term_count <= 1 and not any(self.terms)
        if not isinstance(other, Polynomial):
            return NotImplemented
        if self._ring != other._ring:
            if self in (0, 1):  # the constants are the same in every ring, and hash alike
                return other == self.term_count
            raise mismatch(self._ring, other._ring)
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self.term_count if self in (0, 1) else (self._ring, self._identity()))

    def _identity(self) -> tuple[Any, ...]:
        if factored := self.factored():
            return "factored", factored.on_mask, factored.off_mask
        return self.terms

    def __reduce__(self) -> tuple[Any, ...]:
        return Polynomial, (self._ring, self.terms)

    def __repr__(self) -> str:
        return self._text(self._ring._spelled)

    def _repr_latex_(self) -> str:
        return f"${self.to_latex()}$"


@public("nialg")
class PseudoMonomial(Polynomial):
    """A product of factors xi (for i in `on`) and 1-xj (for j in `off`), kept factored.

    In a neural ideal it is a relation: no word has all of `on` firing and all of `off` silent.
    Make one with `BooleanRing.pseudo_monomial`.

    Args:
        ring: The ring that the product belongs to.
        on_mask: The factors xi, as an integer in which xi is bit m - i.
        off_mask: The factors 1-xj, encoded likewise. It shares no bit with `on_mask`.

    Examples:
        >>> from nialg import BooleanRing
        >>> p = BooleanRing(9).pseudo_monomial(on=[3], off=[7, 9])
        >>> p, p.type, p.receptive_fields()
        (x3*(1-x7)*(1-x9), 2, 'U3 ⊆ U7 ∪ U9')
        >>> p.in_words()
        'whenever x3 fires, x7 or x9 does'
    """

    __slots__ = ("_off", "_on")

    def __init__(self, ring: Ring, on_mask: int, off_mask: int) -> None:
        self._ring, self._terms, self._flint = ring, None, None
        self._on, self._off = on_mask, off_mask

    @property
    def on_mask(self) -> int:
        """The product of the variables in `on`, encoded as in `terms`."""
        return self._on

    @property
    def off_mask(self) -> int:
        """The product of the variables in `off`, encoded as in `terms`."""
        return self._off

    @property
    def on(self) -> tuple[int, ...]:
        """The numbers i of the factors xi."""
        return monomials.indices(self._on, self._ring.neurons)

    @property
    def off(self) -> tuple[int, ...]:
        """The numbers j of the factors 1-xj."""
        return monomials.indices(self._off, self._ring.neurons)

    @property
    def type(self) -> int:
        """Curto et al.'s type: 1 with only `on` factors, 2 with both kinds, 3 with no `on`."""
        return 3 if not self._on else 2 if self._off else 1

    @property
    def terms(self) -> tuple[int, ...]:
        if self._terms is None:
            limits.enforce("MAX_TERMS", self.term_count, "terms", "keep the product factored")
            self._terms = tuple(monomials.multiplied_out((self._on, self._off)))
        return self._terms

    @property
    def term_count(self) -> int:
        return 1 << self._off.bit_count()

    @property
    def degree(self) -> int:
        return (self._on | self._off).bit_count()

    @property
    def variables(self) -> tuple[int, ...]:
        return monomials.indices(self._on | self._off, self._ring.neurons)

    def factored(self) -> PseudoMonomial:
        return self

    def in_words(self) -> str:
        """Return a sentence that says what the neurons do wherever the product is 0."""
        return wording.in_words(self.on, self.off, self._ring._spelled)

    def receptive_fields(self) -> str:
        """Return the relation as a statement on the sets Ui of stimuli in X that make xi fire."""
        return wording.receptive_fields(self.on, self.off, self._ring._spelled)

    def _at(self, point: int) -> int:
        return int(point & (self._on | self._off) == self._on)

    def __reduce__(self) -> tuple[Any, ...]:
        return PseudoMonomial, (self._ring, self._on, self._off)

    def _text(self, names: tuple[str, ...]) -> str:
        return wording.product(self.on, self.off, names)
