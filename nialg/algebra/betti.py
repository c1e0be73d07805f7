"""The graded Betti numbers of a squarefree monomial ideal, over F2.

The Betti number of F2[x]/I in place i and multidegree W is 0 unless W is the least common multiple
of some generators. It is then the homology, at sets of size i, of the sets of generators whose
least common multiple is W (the Taylor complex). By Hochster's formula it is also that of the sets
of W's variables that meet every generator within W. Both are families of hitting sets, and the
one on fewer elements is used.

A family of subsets of n elements, and so a chain over F2, is an integer of 2^n bits.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from operator import and_, or_

from nialg import limits
from nialg.algebra.monomials import single_bits
from nialg.algebra.solving.equations import clause, components
from nialg.public import public

_ADVICE = "eliminate some neurons first"


@public("nialg")
class BettiTable(Mapping[tuple[int, int], int]):
    """The nonzero graded Betti numbers of a quotient F2[x]/I. `Ideal.betti_table` returns one.

    It maps (i, j) to the number of generators of degree j in place i of the minimal free
    resolution. It prints as in Macaulay2, with that number in column i and row j - i.

    Args:
        numbers: The nonzero numbers, by (i, j).

    Examples:
        >>> from nialg import BooleanRing
        >>> table = BooleanRing(3).ideal("x1*x2", "x1*x3", "x2*x3").betti_table()
        >>> table[2, 3], table.projective_dimension, table.regularity
        (2, 2, 1)
    """

    def __init__(self, numbers: Mapping[tuple[int, int], int]) -> None:
        self._numbers = dict(sorted(numbers.items()))

    @property
    def projective_dimension(self) -> int:
        """The number of the last column; -1 for the quotient 0, whose table is empty."""
        return max((i for i, _ in self), default=-1)

    @property
    def regularity(self) -> int:
        """The number of the last row; -1 for the quotient 0, whose table is empty."""
        return max((j - i for i, j in self), default=-1)

    def to_latex(self) -> str:
        """Return the table as a LaTeX array, without the dollar signs."""
        head, totals, *rows = (" & ".join(row) for row in self._cells())
        body = "".join(rf"{row} \\ " for row in rows).replace(".", r"\cdot").replace(":", "")
        totals = totals.replace("total:", r"\mathrm{total}")
        columns = "r" * (self.projective_dimension + 1)
        return rf"\begin{{array}}{{r|{columns}}} {head} \\ {totals} \\ \hline {body}\end{{array}}"

    def _cells(self) -> list[list[str]]:
        places, rows = range(self.projective_dimension + 1), range(self.regularity + 1)
        return [
            ["", *map(str, places)],
            ["total:", *(str(sum(self.get((i, i + row), 0) for row in rows)) for i in places)],
            *([f"{row}:", *(str(self.get((i, i + row), ".")) for i in places)] for row in rows),
        ]

    def __getitem__(self, place: tuple[int, int]) -> int:
        return self._numbers[place]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __hash__(self) -> int:
        return hash(tuple(self.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return BettiTable, (self._numbers,)

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "\n".join(" ".join(map(str.rjust, row, widths)) for row in cells)

    def _repr_latex_(self) -> str:
        return f"${self.to_latex()}$"


def betti_table(monomials: Iterable[int]) -> BettiTable:
    """Compute the table of the quotient by the ideal that these monomials generate."""
    generators = sorted(set(monomials), key=int.bit_count)
    if 0 in generators:
        return BettiTable({})
    # Every part is checked against the limits before any homology is computed.
    parts = components([clause((g, 0)) for g in generators])
    lattices = [_lcm_lattice([g for g, _, _ in part]) for part in parts]
    table = Counter({(0, 0): 1})
    for minimal, lcms in lattices:
        part = Counter({(0, 0): 1})
        for lcm in limits.timed(lcms):
            for place, rank in _ranks(lcm, [g for g in minimal if g | lcm == lcm]).items():
                part[place, lcm.bit_count()] += rank
        before, table = table, Counter()  # resolutions in disjoint variables multiply
        for (i, j), left in limits.timed((+part).items()):
            table.update({(i + k, j + m): left * right for (k, m), right in before.items()})
    return BettiTable(table)


def _lcm_lattice(generators: Sequence[int]) -> tuple[list[int], set[int]]:
    """Return the minimal generators, given all by increasing degree, and their common multiples."""
    minimal: list[int] = []
    lcms: set[int] = set()
    for g in limits.timed(generators):
        if all(other | g != g for other in minimal):
            minimal.append(g)
            lcms |= {g, *(lcm | g for lcm in lcms)}
            limits.enforce("MAX_LCMS", len(lcms), "least common multiples", _ADVICE)
    elements = min(len(minimal), max(lcms).bit_count())
    limits.enforce("MAX_TERMS", 1 << elements, "sets of generators or variables", _ADVICE)
    return minimal, lcms


def _ranks(lcm: int, generators: Sequence[int]) -> Counter[int]:
    """Return the Betti numbers in one multidegree, given the generators that divide it."""
    if len(generators) < lcm.bit_count():
        having = _having(len(generators))
        pairs = list(zip(generators, having, strict=True))
        meeting = (reduce(or_, [sets for g, sets in pairs if g & x]) for x in single_bits(lcm))
    else:
        having = _having(lcm.bit_count())
        with_variable = dict(zip(single_bits(lcm), having, strict=True))
        meeting = (reduce(or_, map(with_variable.__getitem__, single_bits(g))) for g in generators)
    return _homology(reduce(and_, meeting), having)


@cache
def _having(elements: int) -> tuple[int, ...]:
    """For each element, the family of the subsets that have it."""
    if not elements:
        return ()
    half = 1 << elements - 1
    return (*(sets | sets << half for sets in _having(elements - 1)), (1 << half) - 1 << half)


def _homology(cells: int, having: Sequence[int]) -> Counter[int]:
    """Return the ranks of homology, by size, of a family that is closed under adding elements.

    For each element in turn, pair off the sets that differ only in it. This matching is acyclic,
    so the few sets left span a complex with the same homology (discrete Morse theory).
    """
    steps = [(1 << element, sets) for element, sets in enumerate(having)]
    critical, lower = cells, []
    for shift, sets in steps:
        lower.append(critical & (critical & sets) >> shift)
        critical ^= lower[-1] | lower[-1] << shift

    def boundary(chain: int) -> int:
        sides = 0
        for shift, sets in steps:
            sides ^= (chain & sets) >> shift
        return sides & cells

    subsets = [cell.bit_length() - 1 for cell in limits.timed(single_bits(critical))]
    ranks, paired = Counter(map(int.bit_count, subsets)), reduce(or_, lower)
    pivots: dict[int, int] = {}
    for subset in limits.timed(subsets):
        size = subset.bit_count()
        if not ranks[size - 1]:  # no rank is left for a boundary to take
            continue
        chain = boundary(1 << subset)
        while chain & paired:  # trade each paired set for the other sides of its partner
            chain ^= boundary(sum((chain & low) << (1 << k) for k, low in enumerate(lower)))
        chain &= critical
        while pivot := pivots.get(chain.bit_length()):
            chain ^= pivot
        if chain:
            pivots[chain.bit_length()] = chain
            ranks.subtract([size, size - 1])
    return ranks
