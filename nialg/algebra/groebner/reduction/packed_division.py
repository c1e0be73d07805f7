"""`Divider`'s method in compiled loops, for a large basis whose standard monomials are known."""

from collections.abc import Iterable, Sequence

import numpy as np

from nialg import limits
from nialg.algebra.groebner.reduction.division import Divider
from nialg.algebra.monomials import pack_integers, unpack_integers
from nialg.codes.words import Packed
from nialg.errors import DisagreementError

_BURST = 1 << 26  # limbs added between two looks at the clock


class PackedDivider(Divider):
    """Division by a reduced basis on so many neurons, whose support is every standard monomial.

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
