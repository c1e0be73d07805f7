"""The linear algebra of F4: reducing many products of polynomials at once.

The matrix has a column for each monomial that turns up, and a reducer for each one that a leader
divides. Taken from the smallest up, the reducers give each monomial's remainder as a sum of
remainders that are already known. Small matrices stay in Python's integers, so that they never
wait for numba.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import compress
from operator import or_, xor
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.groebner.from_points.dependencies import eliminate
from nialg.algebra.groebner.reduction.division import flags
from nialg.algebra.groebner.reduction.leaders import Leaders, members
from nialg.algebra.monomials import Order, pack_integers, single_bits, sort_key, unpack_integers
from nialg.algebra.solving.turns import Route
from nialg.codes.words import Packed

PYTHON_WORK = 1 << 17  # additions of rows, past which the kernels take over
_BURST = 1 << 22  # entries handled in one kernel call, which Ctrl-C cannot interrupt
_ADVICE = "use fewer generators or variables"


class Row(NamedTuple):
    """A polynomial: bit j of `bits` says whether it has `support[j]`.

    The dense rows of one matrix share their support. For an element of the basis, it decreases in
    the monomial order.
    """

    support: Sequence[int]
    bits: int

    @property
    def leader(self) -> int:
        """The largest monomial of a nonzero polynomial."""
        return self.support[(self.bits & -self.bits).bit_length() - 1]


Product: TypeAlias = tuple[Row, int]  # a polynomial, and the monomial that multiplies it
# A decreasing support, and the bits of each product's remainder over it.
Remainders: TypeAlias = tuple[list[int], list[int]]
_Indices: TypeAlias = NDArray[np.int64]
_Inputs: TypeAlias = tuple[Packed, Packed, _Indices, Packed, Packed, _Indices, Packed]
_Matrix: TypeAlias = tuple[list[int], _Indices, NDArray[np.int32]]


class Reducer:
    """Division by the living elements of a growing `basis`, whose leaders are `leaders`."""

    def __init__(self, basis: Sequence[Row], leaders: Leaders, order: Order, neurons: int) -> None:
        self._basis, self._leaders, self._neurons = basis, leaders, neurons
        self._key = sort_key(order, neurons)
        self._compiled = False  # once one matrix has needed the kernels, they cost nothing more
        self._packed: dict[int, tuple[Sequence[int], Packed]] = {}  # supports, by their identity
        self._room = 1 << 14  # nodes

    def remainders(self, products: Sequence[Product]) -> Route[Remainders]:
        """Divide each product."""
        small = None if self._compiled else (yield from self._in_python(products))
        self._compiled = small is None
        return small or (yield from self._in_kernels(products))

    def _in_python(self, products: Sequence[Product]) -> Route[Remainders | None]:
        """Divide with integers as rows, or return None if the matrix turns out too large."""
        total = sum(row.bits.bit_count() for row, _ in products)
        rows: list[list[int]] = []
        standard: list[int] = []
        reducers: dict[int, int] = {}  # for a monomial: the number of its row
        seen: set[int] = set()
        queue, cost = list(products), 0.0
        for (support, bits), multiplier in queue:  # which grows as reducers are found
            if total * (1 + len(standard) // 2048) > PYTHON_WORK:
                return None
            rows.append([term | multiplier for term in compress(support, flags(bits))])
            fresh = set(rows[-1]) - seen
            seen |= fresh
            for monomial in fresh:
                if (number := self._leaders.divisor(monomial)) is None:
                    standard.append(monomial)
                else:
                    reducers[monomial], element = len(queue), self._basis[number]
                    queue.append((element, monomial ^ self._leaders.monomials[number]))
                    total += element.bits.bit_count()
            cost += 2 + len(rows[-1]) / 7 + 2 * len(fresh)
            if cost > 500 or len(rows) == len(queue):
                limits.enforce("MAX_TERMS", len(seen), "monomials in a matrix", _ADVICE)
                yield cost
                cost = 0
        standard.sort(key=self._key, reverse=True)
        forms = dict.fromkeys(reducers, 0)  # so that a reducer's own leader adds nothing
        forms.update((monomial, 1 << column) for column, monomial in enumerate(standard))
        for monomial in sorted(reducers, key=self._key):
            forms[monomial] = reduce(xor, map(forms.__getitem__, rows[reducers[monomial]]))
        return standard, [reduce(xor, map(forms.__getitem__, r), 0) for r in rows[: len(products)]]

    def _in_kernels(self, products: Sequence[Product]) -> Route[Remainders]:
        """Divide in compiled loops, on one strip of the standard monomials at a time."""
        from nialg.kernels import gf2, sparse

        if not products:
            return [], []
        yield 200 + 1.5 * (len(products) + self._leaders.alive.bit_count())
        inputs = self._kernel_inputs(products)
        while not (matrix := (yield from self._build(inputs, len(products)))):
            self._room *= 4
        nodes, bounds, entries = matrix
        yield 1.2 * len(nodes)
        keys = list(map(self._key, nodes))
        rising = len(products) + np.array(sorted(range(len(nodes)), key=keys.__getitem__), int)
        is_standard = bounds[rising] == bounds[rising + 1]
        standard, sums = rising[is_standard][::-1], np.append(rising, range(len(products)))
        needed = len(products) * len(standard) // 2
        limits.enforce("MAX_MEMORY_BYTES", needed, "bytes for a matrix", _ADVICE)
        strips, bursts = [], np.array_split(sums, 1 + bounds[-1] // _BURST)
        for start in range(0, len(standard) or 1, 64 * gf2.STRIP):
            yield bounds[-1] / 400 + len(bounds) / 20
            table = np.zeros((len(bounds), gf2.STRIP), np.uint64)
            units = standard[start : start + 64 * gf2.STRIP]
            limb, bit = np.divmod(np.arange(len(units), dtype=np.uint64), 64)
            table[units, limb] = 1 << bit
            for rows in limits.timed(bursts):
                sparse.sum_rows(table, rows, bounds, entries)
            strips.append(table[: len(products)].copy())
        support = [nodes[node] for node in (standard - len(products)).tolist()]
        return support, unpack_integers(np.hstack(strips))

    def _kernel_inputs(self, products: Sequence[Product]) -> _Inputs:
        """Pack the basis and the products, as `nialg.kernels.sparse.build_rows` describes."""
        leaders, others = self._leaders, {id(row): row for row, _ in products}
        rows = dict(compress(enumerate(self._basis), flags(leaders.alive)))
        for row in rows.values():
            others.pop(id(row), None)
        rows.update(enumerate(others.values(), len(self._basis)))
        starts: dict[int, int] = {}
        supports, octets, terms = [], bytearray(), 0
        layout = [(0, 0, 0)] * (len(self._basis) + len(others))
        for number, (support, bits) in limits.timed(rows.items()):
            if id(support) not in starts:
                if id(support) not in self._packed:
                    self._packed[id(support)] = support, pack_integers(support, self._neurons)
                supports.append(self._packed[id(support)][1])
                starts[id(support)], terms = terms, terms + len(support)
            first = len(octets) // 8
            octets += bits.to_bytes(8 * -(-bits.bit_length() // 64), "little")
            layout[number] = starts[id(support)], first, len(octets) // 8
        numbers = {id(row): number for number, row in rows.items()}
        subsets = [leaders.having.get(1 << bit, 0) for bit in range(self._neurons)]
        return (
            np.vstack(supports),
            np.frombuffer(octets, "<u8"),
            np.array(layout),
            pack_integers(subsets, len(self._basis)),
            pack_integers([leaders.alive], len(self._basis))[0],
            np.array([numbers[id(row)] for row, _ in products]),
            pack_integers([multiplier for _, multiplier in products], self._neurons),
        )

    def _build(self, inputs: _Inputs, products: int) -> Route[_Matrix | None]:
        """Build the matrix's nodes, bounds and entries, or return None if it needs more room."""
        from nialg.kernels import sparse

        terms, _, layout, having, *_ = inputs
        longest = 64 * int((layout[:, 2] - layout[:, 1]).max())
        needed = self._room * (8 * terms.shape[1] + 200)
        keys = np.empty((self._room, terms.shape[1]), np.uint64)
        slots, entries = np.full(4 * self._room, -1, np.int32), np.empty(0, np.int32)
        bounds, tally = np.zeros(products + self._room + 1, np.int64), np.zeros(2, np.int64)
        nodes = rows = 0
        while rows < products + nodes:
            if nodes + longest >= self._room:
                return None
            before, done = int(bounds[rows]), rows
            pause = before + min(_BURST, before + (1 << 16))
            if len(entries) < pause + longest:
                limits.enforce(
                    "MAX_MEMORY_BYTES", needed + 12 * pause, "bytes for a matrix", _ADVICE
                )
                filled, entries = entries[:before], np.empty(2 * pause + longest, np.int32)
                entries[:before] = filled
            sparse.build_rows(*inputs, keys, slots, bounds, entries, tally, pause)
            nodes, rows = tally.tolist()
            limits.enforce("MAX_TERMS", nodes, "monomials in a matrix", _ADVICE)
            yield (bounds[rows] - before) * terms.shape[1] / 150 + (
                rows - done
            ) * having.size / 2000
        return unpack_integers(keys[:nodes]), bounds[: rows + 1], entries


def echelon(support: list[int], vectors: list[int]) -> Route[list[Row]]:
    """Return the nonzero rows of the reduced row echelon form, by increasing leader."""
    vectors = list(dict.fromkeys(filter(None, vectors)))
    additions = sum(min(vector.bit_count(), len(vectors)) for vector in vectors)
    if additions <= PYTHON_WORK // 4:
        yield len(vectors) + additions / 3
        reduced = _echelon_in_python(vectors)
    else:
        size = len(vectors) * len(support)
        yield 5 * len(vectors) + size * (1000 + min(len(vectors), len(support))) / 4e6
        reduced = _echelon_in_kernel(vectors, len(support))
    shared = support[: reduce(or_, reduced, 0).bit_length()]
    return [_compact(Row(shared, vector)) for vector in limits.timed(reduced)]


def _compact(row: Row) -> Row:
    """Give a sparse row a support of its own, which is quick to read."""
    count = row.bits.bit_count()
    if 32 * count >= len(row.support):
        return row
    return Row([row.support[column] for column in members(row.bits)], ~(-1 << count))


def _echelon_in_python(vectors: list[int]) -> list[int]:
    """Eliminate with each row's lowest bit as its pivot. The last pivot's row comes first."""
    rows: dict[int, int] = {}
    pivots = 0
    for vector in limits.timed(vectors):
        while hit := vector & pivots:
            vector ^= rows[hit & -hit]
        if vector:
            rows[vector & -vector] = vector
            pivots |= vector & -vector
    order = sorted(rows, reverse=True)
    for pivot in limits.timed(order):
        for other in single_bits(rows[pivot] & pivots ^ pivot):
            rows[pivot] ^= rows[other]
    return [rows[pivot] for pivot in order]


def _echelon_in_kernel(vectors: list[int], width: int) -> list[int]:
    """Do the same as `_echelon_in_python`, by the Four Russians elimination."""
    from nialg.kernels import gf2

    matrix = pack_integers(vectors, width)
    strips = gf2.to_strips(matrix)
    pivot_rows = eliminate(strips, matrix.shape[1])
    return unpack_integers(gf2.from_strips(strips[:, pivot_rows[pivot_rows >= 0][::-1]]))
