"""The critical pairs of a growing Boolean basis, formed only when their degree is due.

An element with leader L needs two kinds of pair. One is with the field equation of each variable
of L. The other is with an earlier element, for each minimal quotient M / gcd(L, M) among the
earlier leaders M that share a variable with L. Buchberger's two criteria cover all the rest.
"""

from nialg import limits
from nialg.algebra.groebner.reduction.leaders import Leaders, members
from nialg.algebra.monomials import single_bits


class Pairs:
    """The leaders of a basis, none of which divides another, and the pairs still to reduce."""

    def __init__(self) -> None:
        self.leaders = Leaders()
        self.due: dict[int, int] = {}  # for an element: the lowest degree of a pair it may need
        self._open: dict[int, int] = {}  # for an element: the earlier ones that no pair covers yet
        self._partners: dict[int, int] = {}  # for an element: those it has been paired with
        self._of_degree: dict[int, int] = {}
        self._bare = 0  # the elements that are single monomials, whose pairs are all 0

    def add(self, leader: int, *, bare: bool) -> None:
        """Add the next element's leader. `bare` says that the element has no other term."""
        number, degree = self.leaders.add(leader), leader.bit_count()
        self._of_degree[degree] = self._of_degree.get(degree, 0) | 1 << number
        self._bare |= bare << number
        if degree > 1:  # no other leader has the variable of a linear one, and x * (x + f) reduces
            self._reopen(number)

    def remove(self, subset: int) -> None:
        """Remove elements. What a pair with one of them covered has to be covered again."""
        for number in members(subset):
            self.leaders.remove(number)
            for table in self.due, self._open, self._partners:
                table.pop(number, None)
        for number, partners in limits.timed(self._partners.items()):
            if partners & subset:
                self._reopen(number)

    def take(self, number: int) -> set[tuple[int, int]]:
        """Return both halves of each of an element's due pairs, as (element, multiplier)."""
        leaders, degree = self.leaders.monomials, self.due.pop(number)
        leader, halves = leaders[number], set[tuple[int, int]]()
        if number not in self._partners and not self._bare >> number & 1:
            halves.update((number, variable) for variable in single_bits(leader))
        partners = self._partners.get(number, 0)
        uncovered = self._open[number] & self.leaders.alive
        near = uncovered and uncovered & self._near(leader, degree - leader.bit_count())
        while near:
            partner = near.bit_length() - 1
            quotient = leaders[partner] & ~leader
            halves.update([(number, quotient), (partner, leader & ~leaders[partner])])
            partners |= 1 << partner
            uncovered &= ~self.leaders.multiples(quotient)
            near &= uncovered
        self._partners[number], self._open[number] = partners, uncovered
        if uncovered:
            self.due[number] = degree + 1
        return halves

    def _reopen(self, number: int) -> None:
        """Work out which earlier elements the element's living partners leave uncovered."""
        leaders = self.leaders
        leader, uncovered = leaders.monomials[number], 0
        for variable in single_bits(leader):
            uncovered |= leaders.having[variable]
        uncovered &= (1 << number) - 1
        if self._bare >> number & 1:
            uncovered &= ~self._bare
        for partner in members(self._partners.get(number, 0) & leaders.alive):
            uncovered &= ~leaders.multiples(leaders.monomials[partner] & ~leader)
        self._open[number], self.due[number] = uncovered, leader.bit_count() + 1

    def _near(self, leader: int, extra: int) -> int:
        """Return the elements whose leaders have at most `extra` variables outside `leader`."""
        sharing = [-1]  # at k: the elements that have at least k of the variables of `leader`
        for variable in single_bits(leader):
            having = self.leaders.having[variable]
            steps = zip(sharing, [*sharing[1:], 0], strict=True)
            sharing[1:] = [enough | one_short & having for one_short, enough in steps]
        near = 0
        for degree, subset in self._of_degree.items():
            if degree - extra < len(sharing):
                near |= subset & sharing[max(0, degree - extra)]
        return near
