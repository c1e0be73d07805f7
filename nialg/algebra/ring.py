"""The Boolean ring R = F2[x1..xm]/(xi^2 - xi), and the neural ideal of a code."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain, islice
from operator import mul
from typing import TYPE_CHECKING, Any, cast

import flint
import numpy as np
from numpy.typing import ArrayLike

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.formula import (
    Element,
    Formula,
    as_element,
    as_formula,
    conjunction,
    constant,
    disjunction,
)
from nialg.algebra.groebner.from_points.interpolation import interpolate
from nialg.algebra.ideal import Ideal
from nialg.algebra.polynomial import Polynomial, PolynomialLike, PseudoMonomial, mismatch
from nialg.algebra.system import System
from nialg.algebra.text import latex, logic
from nialg.algebra.text.names import NUMBERED, checked, numbered, spelled
from nialg.algebra.text.parser import parse
from nialg.algebra.text.wording import SHOWN
from nialg.codes.code import Code, as_code
from nialg.codes.words import Word, Words, as_row, as_rows, neuron_count, neuron_numbers, unpack
from nialg.errors import InputError, RingMismatchError
from nialg.public import public

if TYPE_CHECKING:
    import galois
    from sympy.logic.boolalg import Boolean


@public("nialg")
@dataclass(frozen=True)
class BooleanRing:
    """The ring F2[x1..xm]/(xi^2 - xi) of Boolean functions on m neurons.

    Args:
        neurons: The number m of variables, which are then x1 to xm, or a list of their names. In
            a formula, a name with spaces or operators stands between double quotes. x1 to xm
            are still read, unless some name has that form itself.

    Raises:
        InputError: If that is not a whole number from 0 to `limits.MAX_NEURONS`, or the names
            are not distinct printable strings.

    Examples:
        >>> R = BooleanRing(2)
        >>> x1, x2 = R.gens
        >>> (x1 + x2) ** 2 == R("x1 + x2")
        True
        >>> BooleanRing(["rain", "wet grass"])('rain * (1 - "wet grass")').in_words()
        'whenever rain fires, "wet grass" does'
    """

    neurons: int
    _names: tuple[str, ...] = field(default=(), init=False)  # empty for x1, ..., xm

    def __init__(self, neurons: int | Iterable[str]) -> None:
        if isinstance(neurons, str) or not np.iterable(neurons):
            object.__setattr__(self, "neurons", neuron_count(neurons))
        else:
            names = checked(neurons)
            object.__setattr__(self, "neurons", len(names))
            object.__setattr__(self, "_names", () if names == numbered(len(names)) else names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of the variables, largest first."""
        return self._names or numbered(self.neurons)

    @cached_property
    def _spelled(self) -> tuple[str, ...]:
        return tuple(map(spelled, self._names))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._names, 1)}

    @cached_property
    def _reads_places(self) -> bool:
        """Whether x3 means the third variable, which it cannot beside a name such as x0."""
        return not any(map(NUMBERED.fullmatch, self._names))

    def _numbers_of(self, neurons: Iterable[int | str]) -> list[int]:
        """Check some neurons, each given by its number or its name, and return their numbers."""
        if np.iterable(neurons) and not isinstance(neurons, str):
            neurons = [self.variable_number(x) if isinstance(x, str) else x for x in neurons]
        return neuron_numbers(cast(Iterable[int], neurons), self.neurons)

    def _another(self, neurons: int | Iterable[str]) -> BooleanRing:
        """Make a ring, for the modules that lie below this one and cannot import it."""
        return BooleanRing(neurons)

    @property
    def gens(self) -> tuple[PseudoMonomial, ...]:
        """The variables x1, ..., xm."""
        return tuple(PseudoMonomial(self, 1 << bit, 0) for bit in reversed(range(self.neurons)))

    def __call__(self, value: PolynomialLike) -> Polynomial:
        """Read a value as a polynomial of this ring.

        Args:
            value: Text such as "x1*(1-x2)", an integer, or a nialg, sympy or flint polynomial.
                Text is parsed, never evaluated. A polynomial of another ring is moved by its
                variables' names. Between a ring of x1..xm and a ring of m names, none of which
                looks like xi, it is moved by their places.

        Returns:
            The polynomial, with coefficients modulo 2 and no exponent above 1.

        Raises:
            InputError: If the value is not a polynomial in this ring's variables.
        """
        if isinstance(value, Polynomial):
            return value if value.ring is self or value.ring == self else self._moved(value)
        if isinstance(value, str):
            if len(value.strip()) > 1 and not value.strip().strip("01"):
                raise InputError(
                    f"{value!r:.60} is a word, not a polynomial: "
                    "use R.characteristic_polynomial(word), or ask whether it is in the code"
                )
            return parse(self, value)
        if isinstance(value, int | np.integer | np.bool_):
            return PseudoMonomial(self, 0, 0) if value % 2 else Polynomial(self, ())
        if isinstance(value, flint.fmpz_mpoly) or (
            isinstance(value, flint.nmod_mpoly) and value.context().modulus() == 2
        ):
            return parse(self, str(value))
        if hasattr(value, "as_expr") and hasattr(value, "free_symbols"):
            if getattr(value, "is_Poly", False) and value.domain.characteristic() not in (0, 2):
                raise InputError(f"a polynomial over {value.domain} cannot be read modulo 2")
            return self._from_sympy(value.as_expr())
        hint = ": expand a formula with F.polynomial()" * isinstance(value, Formula)
        raise InputError(f"cannot read {value!r:.60} as a polynomial over F2{hint}")

    def formula(self, value: Element | bool | str | Boolean) -> Formula:
        """Read a value as a statement of logic, without expanding it.

        Args:
            value: Text such as "x1 & (x2 | !x3) -> x4", a sympy Boolean, True or False, or a
                polynomial, which is true where it is 1. From the tightest to the loosest, the
                operators are `~` or `!`, `&`, `^`, `|`, `->` and `<->`, or in words not, and, xor,
                or, implies and iff. A name that is no identifier stands between double quotes.

        Returns:
            The formula.

        Raises:
            InputError: If the value is not a formula in this ring's variables.

        Examples:
            >>> BooleanRing(["rain", "wet grass"]).formula('rain -> "wet grass"')
            rain -> "wet grass"
        """
        if isinstance(value, str):
            return logic.from_text(self, value)
        if isinstance(value, bool | np.bool_):
            return constant(self, bool(value))
        if hasattr(value, "free_symbols") and hasattr(value, "is_Symbol"):
            return logic.from_sympy(self, value)
        return as_formula(self, value)

    def all_of(self, formulas: Iterable[Element]) -> Formula:
        """Join many formulas by "and".

        Args:
            formulas: Formulas, or polynomials, which are true where they are 1.

        Returns:
            Their conjunction, which is true if there are none.
        """
        return conjunction(self, formulas)

    def any_of(self, formulas: Iterable[Element]) -> Formula:
        """Join many formulas by "or".

        Args:
            formulas: Formulas, or polynomials, which are true where they are 1.

        Returns:
            Their disjunction, which is false if there are none.
        """
        return disjunction(self, formulas)

    def _shared_with(self, values: Iterable[Any]) -> tuple[BooleanRing, Iterable[Any]]:
        """Return the ring in which logic joins some values, and the values in it."""
        return self, values

    def _operand(self, value: PolynomialLike) -> Polynomial:
        """Read a value as calling the ring does, but move no polynomial from another ring."""
        if not isinstance(value, Polynomial):
            return self(value)
        if value.ring is not self and value.ring != self:
            raise mismatch(self, value.ring)
        return value

    def _moved(self, f: Polynomial) -> Polynomial:
        """Read a polynomial of another ring, by the places of its variables or by their names."""
        by_places = self._reads_places and f.ring._reads_places
        both_named = self._names and f.ring._numbers
        if by_places and not both_named and f.ring.neurons == self.neurons:
            numbers = {number: number for number in f.variables}
        else:
            ours = {name: number for number, name in enumerate(self.names, 1)}
            numbers = {number: ours.get(f.ring.names[number - 1], 0) for number in f.variables}
        for theirs, number in numbers.items():
            if not number:
                name = f.ring.names[theirs - 1]
                raise RingMismatchError(f"{self} has no variable {name!r:.60}, as {f.ring} has")

        def moved(monomial: int) -> int:
            old = monomials.indices(monomial, f.ring.neurons)
            return monomials.from_indices(map(numbers.__getitem__, old), self.neurons)

        if isinstance(f, PseudoMonomial):
            return PseudoMonomial(self, moved(f.on_mask), moved(f.off_mask))
        return Polynomial(self, map(moved, limits.timed(f.terms)))

    def _from_sympy(self, expression: Any) -> Polynomial:
        if expression.is_Integer:
            return self(int(expression))
        if expression.is_Symbol:
            return self.pseudo_monomial(on=[self.variable_number(expression.name)])
        if expression.is_Add or expression.is_Mul:
            parts = map(self._from_sympy, expression.args)
            return self.sum(parts) if expression.is_Add else self.product(parts)
        if expression.is_Pow and expression.exp.is_Integer and expression.exp >= 0:
            return self._from_sympy(expression.base) ** int(expression.exp)
        raise InputError(f"{expression!s:.60} is not a polynomial with whole coefficients")

    def variable_number(self, variable: PolynomialLike) -> int:
        """Find the number of a variable.

        Args:
            variable: The variable xi, given as i, as its name or as a polynomial.

        Returns:
            The number i.

        Raises:
            InputError: If it is not a variable of this ring.
        """
        if isinstance(variable, int | np.integer):
            return neuron_numbers([int(variable)], self.neurons)[0]
        if isinstance(variable, str) and variable in self._numbers:
            return self._numbers[variable]
        factored = self._operand(variable).factored()
        if not factored or factored.off or len(factored.on) != 1:
            raise InputError(f"{variable!s:.60} is not a variable")
        return factored.on[0]

    def sum(self, summands: Iterable[PolynomialLike]) -> Polynomial:
        """Add many polynomials, in time linear in their terms.

        Args:
            summands: The polynomials, in any form that the ring reads.

        Returns:
            Their sum, which is 0 if there are none.

        Raises:
            LimitError: If the sum has more than `limits.MAX_TERMS` terms.
        """
        polynomials = map(self._operand, summands)
        first = list(islice(polynomials, 2))
        if len(first) == 1:  # so that a lone pseudo-monomial stays factored
            return first[0]
        terms: set[int] = set()
        for polynomial in limits.timed(chain(first, polynomials)):
            terms.symmetric_difference_update(polynomial.terms)
            limits.enforce("MAX_TERMS", len(terms), "terms in a sum", "use fewer summands")
        return Polynomial(self, terms)._as_factor()

    def product(self, factors: Iterable[PolynomialLike]) -> Polynomial:
        """Multiply many polynomials.

        Args:
            factors: The polynomials, in any form that the ring reads.

        Returns:
            Their product, which is 1 if there are none.

        Raises:
            LimitError: If the product could have more than `limits.MAX_TERMS` terms.
        """
        return reduce(mul, map(self._operand, factors), self(1))

    def pseudo_monomial(
        self, *, on: Iterable[int | str] = (), off: Iterable[int | str] = ()
    ) -> PseudoMonomial:
        """Make a product of factors xi and 1-xj.

        Args:
            on: The numbers i of the factors xi, or their names.
            off: The numbers j of the factors 1-xj, or their names.

        Returns:
            The product, kept factored.

        Raises:
            InputError: If a number is not that of a neuron, or is both on and off.

        Examples:
            >>> BooleanRing(3).pseudo_monomial(on=[1], off=[3])
            x1*(1-x3)
        """
        on_mask, off_mask = (
            monomials.from_indices(self._numbers_of(numbers), self.neurons) for numbers in (on, off)
        )
        if both := monomials.indices(on_mask & off_mask, self.neurons):
            raise InputError(f"neuron {both[0]} cannot be both on and off in a pseudo-monomial")
        return PseudoMonomial(self, on_mask, off_mask)

    def characteristic_polynomial(self, word: Word) -> PseudoMonomial:
        """Make the polynomial that is 1 at one word and 0 at every other.

        Args:
            word: A string or a row of 0 and 1.

        Returns:
            The product of xi for each firing neuron and 1-xj for each silent one.

        Raises:
            InputError: If a word is malformed or has the wrong length.
        """
        row = as_row(word, self.neurons)
        return PseudoMonomial(self, *monomials.from_rows(np.array([row, ~row])))

    def interpolate(
        self, words: Words, values: ArrayLike, *, timeout: float | None = None
    ) -> Polynomial:
        """Find a polynomial that takes given values at given words.

        Args:
            words: The words, in any form that `Code` accepts.
            values: A value 0 or 1 for each word.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            Of all such polynomials, the smallest in the lex order.

        Raises:
            InputError: If the values do not match the words, or a word is given both values.
            UndecidedError: If the time runs out.

        Examples:
            >>> BooleanRing(2).interpolate(["00", "01", "10", "11"], [0, 1, 1, 0])
            x1 + x2
        """
        rows = as_rows(words, self.neurons)
        wanted = np.asarray(values)
        if wanted.shape != (len(rows),) or not np.isin(wanted, (0, 1)).all():
            raise InputError(f"expected a value 0 or 1 for each of the {len(rows)} words")
        ones, zeros = Code(rows[wanted == 1]), Code(rows[wanted == 0])
        if both := ones & zeros:
            raise InputError(f"the word {next(iter(both))} is given both values")
        rows = (ones | zeros).to_array()
        with limits.time_limit(timeout):
            return Polynomial(self, interpolate(rows, ones.contains(rows)))

    def evaluation_matrix(
        self, words: Words, polynomials: Iterable[PolynomialLike] | None = None
    ) -> galois.FieldArray:
        """Evaluate many polynomials at many words.

        Args:
            words: The words, in any form that `Code` accepts.
            polynomials: The polynomials. By default they are all monomials in increasing lex
                order, so that the null space of the matrix is the ideal of the words.

        Returns:
            A `galois.GF2` array with a row for each word and a column for each polynomial.

        Raises:
            LimitError: If the matrix would be too large.

        Examples:
            >>> BooleanRing(2).evaluation_matrix(["01", "10"]).tolist()  # 1, x2, x1, x1*x2
            [[1, 1, 0, 0], [1, 0, 1, 0]]
        """
        from nialg.kernels.field import GF2

        rows = as_rows(words, self.neurons)
        if polynomials is None:
            limits.enforce(
                "MAX_TERMS", 1 << self.neurons, "monomials", "pass the polynomials to evaluate"
            )
            polynomials = (PseudoMonomial(self, t, 0) for t in range(1 << self.neurons))
        columns = list(map(self._operand, polynomials))
        limits.enforce("MAX_MEMORY_BYTES", len(rows) * len(columns), "bytes", "use fewer words")
        matrix = np.zeros((len(rows), len(columns)), np.uint8)
        nonzero = np.flatnonzero([bool(f) for f in columns])
        for chunk, values in System.of([f for f in columns if f], self.neurons).values(rows):
            matrix[chunk, nonzero] = unpack(values, chunk.stop - chunk.start).T
        return GF2(matrix)

    def ideal(
        self, *generators: PolynomialLike | Formula | Iterable[PolynomialLike | Formula]
    ) -> Ideal:
        """Make the ideal that some polynomials generate.

        Args:
            *generators: The polynomials, one by one or as one collection, in any form that the
                ring reads. Zeros are dropped. A `Formula` stands for its polynomial, unexpanded,
                so it is false at the ideal's zeros. For where it is true, use `neural_ideal(F)`.

        Returns:
            The ideal. Nothing is computed until it is asked for.

        Raises:
            InputError: If a generator is not a polynomial of this ring.

        Examples:
            >>> BooleanRing(2).ideal("x1*x2", "x1 + x2").variety()
            Code(['00'])
        """
        listed: Any = generators[0] if len(generators) == 1 else generators
        if isinstance(listed, str) or not isinstance(listed, Iterable):
            listed = generators
        return Ideal(self, tuple(limits.timed(as_element(self, each) for each in listed)))

    def __reduce__(self) -> tuple[object, ...]:
        return BooleanRing, (self._names or self.neurons,)

    def _repr_latex_(self) -> str:
        if self._names:
            shown = [
                *map(latex.variable, self._names[:SHOWN]),
                *[r"\ldots"] * (self.neurons > SHOWN),
            ]
            return rf"$\mathbb{{F}}_2[{', '.join(shown)}]/(x^2 - x \mbox{{ for each variable }} x)$"
        return rf"$\mathbb{{F}}_2[x_1, \ldots, x_{{{self.neurons}}}]/(x_i^2 - x_i)$"

    def __repr__(self) -> str:
        if self.neurons > SHOWN and self._names:
            first, *_, last = self._names
            return f"<BooleanRing of {self.neurons:,} variables, {first!r} to {last!r}>"
        return f"BooleanRing({list(self._names) or self.neurons})"


def neural_ideal(code: Code | Words | Formula, *, names: Iterable[str] | None = None) -> Ideal:
    """Make the ideal J_C of all polynomials that vanish on a code C (Curto et al., 2013).

    Args:
        code: A `Code`, words in any form that `Code` accepts, or a `Formula`, which stands for
            the words at which it is true and is not expanded.
        names: A name for each neuron, as for `BooleanRing`. By default they are x1 to xm.

    Returns:
        The ideal, in the Boolean ring with one variable for each neuron.

    Raises:
        InputError: If a word is malformed or has the wrong length.

    Examples:
        >>> neural_ideal(["1010", "0110"]).groebner_basis()
        [x4, x3 + 1, x1 + x2 + 1]
    """
    if isinstance(code, Formula):
        if names is not None and checked(names) != code.ring.names:
            raise InputError("a formula has its names from its ring: leave out `names`")
        return Ideal(code.ring, (~code,))
    code = as_code(code)
    ring = BooleanRing(code.neurons if names is None else checked(names))
    if ring.neurons != code.neurons:
        raise InputError(f"expected a name for each of {code.neurons} neurons, not {ring.neurons}")
    return Ideal(ring, code)
