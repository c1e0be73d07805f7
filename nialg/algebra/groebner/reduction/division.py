"""Normal forms by a reduced Groebner basis, from its polynomials alone."""

from collections.abc import Generator, Iterable, Sequence
from functools import reduce
from itertools import compress
from operator import xor

import numpy as np

from nialg import limits
from nialg.algebra.groebner.reduction.leaders import Leaders
from nialg.algebra.monomials import pack_integers, single_bits, unpack_integers
from nialg.algebra.polynomial import Polynomial
from nialg.codes.words import Packed
from nialg.errors import DisagreementError

_ADVICE = "reduce a polynomial with fewer terms"
_BURST = 1 << 26  # limbs added between two looks at the clock
_DIGITS = bytes.maketrans(b"01", b"\0\1")


def flags(vector: int) -> bytes:
    """Return the bits of an integer as bytes 0 and 1, lowest first."""
    return bin(vector)[:1:-1].encode().translate(_DIGITS)


class Divider:
    """Division that remembers the normal form of each monomial it meets.

    A normal form is an integer whose bit j stands for `standard[j]`. A leader's is its tail.
    Any other non-standard monomial is x*t with t non-standard, and has the normal form of
    x*NF(t), all of whose monomials are smaller. `complete` says that `support` holds every
    standard monomial; otherwise more are appended as they turn up. `work` counts additions.
    """

    def __init__(
        self, leaders: Sequence[int], support: Sequence[int], tails: Packed, *, complete: bool
    ) -> None:
        self.standard = list(support)
        self.work = 0
        self._leaders = Leaders(() if complete else leaders)
        self._complete = complete
        self._is_standard = set(support)
        self._forms = dict(zip(leaders, unpack_integers(tails), strict=True))
        self._forms.update((monomial, 1 << j) for j, monomial in enumerate(support))
        self._columns: dict[int, list[int]] = {}  # for x: NF(x * standard[j]) at j
        self._known: dict[int, int] = {}  # for x: which entries of its column are filled

    def normal_form(self, terms: Iterable[int], off: int = 0) -> int:
        """The normal form of a sum of monomials, times 1-x for each variable x of `off`."""
        form = self._sum(terms)
        for variable in single_bits(off):
            form ^= self.times(variable, form)
        return form

    def remainder(self, polynomial: Polynomial) -> int:
        """The normal form of a polynomial. A pseudo-monomial is never expanded."""
        if factored := polynomial.factored():
            return self.normal_form([factored.on_mask], factored.off_mask)
        return self.normal_form(polynomial.terms)

    def times(self, variable: int, form: int) -> int:
        """The normal form of a variable times a normal form."""
        return self._run(self._times(variable, form))

    def terms(self, form: int) -> list[int]:
        """The monomials of a normal form."""
        return list(compress(self.standard, flags(form)))

    def _sum(self, terms: Iterable[int]) -> int:
        form = 0
        for term in terms:
            form ^= self._forms[term] if term in self._forms else self._run(self._monomial(term))
        return form

    def _run(self, task: Generator[int, None, int]) -> int:
        """Finish a task. It yields each monomial whose normal form it needs first.

        The chain of such needs can be far deeper than Python's stack.
        """
        stack = [task]
        while True:
            limits.checkpoint()
            try:
                stack.append(self._monomial(next(stack[-1])))
            except StopIteration as finished:
                stack.pop()
                if not stack:
                    return int(finished.value)

    def _reducible(self, monomial: int) -> bool:
        return monomial not in self._is_standard and (
            self._complete or monomial in self._forms or self._leaders.divisor(monomial) is not None
        )

    def _monomial(self, monomial: int) -> Generator[int, None, int]:
        """Compute and remember one monomial's normal form, as a task for `_run`."""
        if self._reducible(monomial):
            variable = next(x for x in single_bits(monomial) if self._reducible(monomial ^ x))
            if monomial ^ variable not in self._forms:
                yield monomial ^ variable
            form = yield from self._times(variable, self._forms[monomial ^ variable])
        else:
            limits.enforce("MAX_TERMS", 16 * len(self.standard), "terms", _ADVICE)
            form = 1 << len(self.standard)
            self.standard.append(monomial)
            self._is_standard.add(monomial)
        self._forms[monomial] = form
        return form

    def _times(self, variable: int, form: int) -> Generator[int, None, int]:
        """Compute the normal form of a variable times a normal form, as a task for `_run`."""
        column = self._columns.setdefault(variable, [])
        column += [0] * (form.bit_length() - len(column))
        for bit in single_bits(form & ~self._known.get(variable, 0)):
            position = bit.bit_length() - 1
            product = self.standard[position] | variable
            if product not in self._forms:
                yield product
            column[position] = self._forms[product]
        self._known[variable] = self._known.get(variable, 0) | form
        self.work += form.bit_count()
        return reduce(xor, compress(column, flags(form)), 0)


class PackedDivider(Divider):
    """The same method in compiled loops, for a large basis whose support is complete.

    `nialg.kernels.normal_forms` describes the tables.
    """

    def __init__(
        self, leaders: Sequence[int], support: Sequence[int], tails: Packed, neurons: int
    ) -> None:
        self.standard, self.work, self._neurons = list(support), 0, neurons
        self._keys, self._rows = pack_integers([*support, *leaders], neurons), tails
        self._ready, self._tally = np.ones(len(self._keys), bool), np.array([len(self._keys), 0])
        self._recent = np.full((64, len(support)), -1)
        self._grow()

    def _sum(self, terms: Iterable[int]) -> int:
        from nialg.kernels import normal_forms as kernel

        packed, standard = pack_integers(list(terms), self._neurons), len(self.standard)
        while self._tally[kernel.NODES] + len(packed) >= len(self._keys):
            self._grow()
        nodes, state = kernel.nodes_of(packed, self._keys, self._slots, self._tally), kernel.PAUSED
        while state != kernel.FINISHED:
            limits.checkpoint()
            if state == kernel.FULL:
                self._grow()
            tables = self._keys, self._slots, self._tally, self._rows, self._ready, self._recent
            pause = self.work + _BURST // (self._rows.shape[1] + 64)
            state = kernel.divide(nodes, standard, *tables, pause)
            if state == kernel.NO_LEADER:
                raise DisagreementError("a minimal non-standard monomial is no leader", terms)
            self.work = int(self._tally[kernel.WORK])
        total = np.zeros_like(self._rows[:1])
        kernel.add_forms(total[0], nodes, standard, self._rows)
        return unpack_integers(total)[0]

    def times(self, variable: int, form: int) -> int:
        return self._sum(term | variable for term in self.terms(form))

    def _grow(self) -> None:
        """Make room for more nodes. Rows that are never written take no memory."""
        from nialg.kernels import normal_forms as kernel

        nodes, standard = self._tally[kernel.NODES], len(self.standard)
        keys, rows, ready = self._keys[:nodes], self._rows[: nodes - standard], self._ready[:nodes]
        room = 2 * len(self._keys) + 2
        needed = (room - standard) * rows.shape[1] * 8 + room * (keys.shape[1] * 8 + 40)
        limits.enforce("MAX_MEMORY_BYTES", needed, "bytes of normal forms", "use fewer words")
        self._keys = np.empty((room, keys.shape[1]), np.uint64)
        self._rows = np.zeros((room - standard, rows.shape[1]), np.uint64)
        self._ready, self._slots = np.zeros(room, bool), np.full(2 << room.bit_length(), -1)
        self._rows[: len(rows)], self._ready[:nodes], self._tally[kernel.NODES] = rows, ready, 0
        kernel.nodes_of(keys, self._keys, self._slots, self._tally)
