"""A changing set of monomials, indexed for questions of divisibility."""

from collections.abc import Iterable

from nialg.algebra.monomials import single_bits


class Leaders:
    """Monomials, numbered as they are added. A subset is an integer with a bit for each number.

    `alive` is the subset that has not been removed, and `having[x]` is the subset with variable x.
    """

    def __init__(self, monomials: Iterable[int] = ()) -> None:
        self.monomials: list[int] = []
        self.alive = 0
        self.having: dict[int, int] = {}
        self._numbers: dict[int, int] = {}
        for monomial in monomials:
            self.add(monomial)

    def add(self, monomial: int) -> int:
        """Add a monomial, and return its number."""
        number = self._numbers[monomial] = len(self.monomials)
        self.monomials.append(monomial)
        self.alive |= 1 << number
        for variable in single_bits(monomial):
            self.having[variable] = self.having.get(variable, 0) | 1 << number
        return number

    def remove(self, number: int) -> None:
        """Remove the monomial with this number."""
        self.alive ^= 1 << number
        del self._numbers[self.monomials[number]]

    def multiples(self, monomial: int) -> int:
        """Return the subset of those that `monomial` divides."""
        found = self.alive
        for variable in single_bits(monomial):
            found &= self.having.get(variable, 0)
        return found

    def divisor(self, monomial: int) -> int | None:
        """Return the number of one that divides `monomial`, or None if none does."""
        if 1 << monomial.bit_count() <= len(self.having):  # then trying each factor is quicker
            factor = monomial
            while factor and factor not in self._numbers:
                factor = factor - 1 & monomial
            return self._numbers.get(factor)
        ruled_out = 0
        for variable, subset in self.having.items():
            if not variable & monomial:
                ruled_out |= subset
        found = self.alive & ~ruled_out
        return found.bit_length() - 1 if found else None


def members(subset: int) -> list[int]:
    """Return the numbers in a subset, in increasing order."""
    return [bit.bit_length() - 1 for bit in single_bits(subset)]
