"""Everything that the page shows about the data, gathered from the library as one JSON document."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.algebra.text import wording
from nialg.analysis.by_class import class_numbers, counts_by_class, nearness
from nialg.codes.words import Bits, as_strings
from nialg.explorer import tables
from nialg.explorer.maps import describe_maps
from nialg.explorer.packing import packed, pictures
from nialg.explorer.samples import Sample
from nialg.verify.sample.network import NetworkReport
from nialg.verify.sample.stabilization import rounded_up

MAX_INPUTS = 10_000  # test inputs that the page holds
_WORD_BYTES = 3_000_000  # of their words, before compression
_PICTURE_BYTES = 5_000_000  # of their pictures' text in the page
_NEAR = 12  # classes listed for each input
_COMMONEST = 5  # words shown for each class
_SHORT_WORD = 128  # neurons; a longer word is shown only if it repeats
_PRINTED_BASIS = 16  # a larger basis is only counted
_GENERATOR = 200  # characters shown of each of its elements


@dataclass(frozen=True, eq=False)
class Content:
    """The parts of the document that depend on the data."""

    train: Sample
    test: Sample
    by: str
    report: NetworkReport

    def document(self, names: Sequence[str], found: tables.Measured) -> dict[str, Any]:
        """Return those parts, with these names for the classes."""
        groups = class_numbers(self.train.seen, self.by)
        own = class_numbers(self.test.seen)
        shown = np.union1d(groups, own).tolist()
        return {
            "input": self._input(),
            "classes": [
                self._class(k, name, basis, groups == k, own == k)
                for k, (name, basis) in enumerate(zip_longest(names, self.report.bases))
            ],
            "firing": packed(
                counts_by_class(self.train.everything.words, groups, len(names)), "i4"
            ),
            "complete": found.complete,
            "degree": found.searched,
            "phrases": tables.phrases(found.searched),
            "relations": tables.describe_relations(found.rankings),
            "maps": describe_maps(self.train, self.by, found.rankings),
            "tests": self._tests(own),
            "tradeoff": [tables.describe_row(row, shown) for row in found.tradeoff.rows],
        }

    def _input(self) -> dict[str, Any] | None:
        """Say how an input is drawn, and give the range of each of its values."""
        layout = self.train.layout
        if layout is None or self.train.inputs is None or self.test.inputs is None:
            return None
        low = np.minimum(
            self.train.inputs.min(axis=0).ravel(), self.test.inputs.min(axis=0).ravel()
        )
        high = np.maximum(
            self.train.inputs.max(axis=0).ravel(), self.test.inputs.max(axis=0).ravel()
        )
        if layout.names is not None:
            return {
                "size": len(low),
                "names": layout.names,
                "low": packed(low, "f8"),
                "high": packed(high, "f8"),
            }
        return {
            "size": len(low),
            "image": layout.images(self.train.inputs[:1]).shape[1:],
            "pixels": layout.pixels,
            "low": float(low.min()),
            "high": float(high.max()),
        }

    def _class(self, k: int, name: str, basis: Any, trained: Bits, tested: Bits) -> dict[str, Any]:
        """Describe the k-th class's code, and how it grew. The two masks select its inputs."""
        commonest = Counter(as_strings(self.train.seen[trained].words)).most_common(_COMMONEST)
        size = self.report.basis_sizes[k]
        printed = basis if size and size <= _PRINTED_BASIS else ()
        growth = self.report.stabilization[k]
        return {
            "name": name,
            "commonest": [(word, n) for word, n in commonest if n > 1 or len(word) <= _SHORT_WORD],
            "basis": size,
            "generators": [wording.shorten(str(generator), _GENERATOR) for generator in printed],
            "tests": int(tested.sum()),
            "covered": int(self.report.classification.covered[tested].sum()),
            "status": growth.status,
            "atMost": rounded_up(growth.unseen_bound or 0),
            **growth.figures(),
        }

    def _tests(self, own: NDArray[np.intp]) -> dict[str, Any]:
        """Pack the test inputs that the page holds, with the nearest classes' answers."""
        seen = self.test.seen
        width = self.test.everything.width
        kept = np.sort(self._turns[: min(MAX_INPUTS, _WORD_BYTES * 8 // width)])
        distances, nearest, flips = nearness(self.train.seen, seen[kept], self.by)
        members = self.report.membership.members[kept]
        # Each input lists its own class and those nearest to it, or all classes if they are few.
        ranks = np.where(distances < 0, width + 1, distances)
        ranks[np.arange(len(kept)), own[kept]] = -1
        near = np.argsort(ranks, axis=1, kind="stable")[:, :_NEAR]
        near = np.sort(near, axis=1) if len(seen.classes) <= _NEAR else near
        return {
            "total": len(seen),
            "counts": {name: int(rows.sum()) for name, rows in self._kinds.items()},
            "kinds": {name: packed(rows[kept], "u1") for name, rows in self._kinds.items()},
            "firing": packed(self.test.everything.words.sum(axis=0), "i4"),
            "index": packed(kept, "i4"),
            "bits": packed(np.packbits(self.test.everything[kept].words, axis=1), "u1"),
            "predicted": packed(own[kept], "i2"),
            "labels": None
            if seen.labels is None
            else packed(class_numbers(seen, "label")[kept], "i2"),
            "near": packed(near, "i2"),
            "members": packed(np.take_along_axis(members, near, 1), "u1"),
            "memberships": packed(members.sum(axis=1), "i2"),
            "distances": packed(np.take_along_axis(distances, near, 1), "i2"),
            "nearest": packed(nearest, "i4"),
            "flips": packed(np.packbits(flips, axis=1), "u1"),
            **self._pictures(kept),
        }

    def _pictures(self, kept: NDArray[np.intp]) -> dict[str, Any]:
        """Pack as many of the kept inputs' pictures as fit. `drawn` marks those that have one."""
        inputs = self.test.inputs
        if inputs is None or self.train.layout is None:
            return {"drawn": packed(np.zeros(len(kept)), "u1")}
        trial = inputs[:: max(1, len(inputs) // 200)]  # enough to tell how well they compress
        each = len(pictures(trial, self.train.layout)["codes"]["data"]) / len(trial)
        drawn = np.isin(kept, self._turns[: max(len(self._kinds), int(_PICTURE_BYTES / each))])
        return {
            "drawn": packed(drawn, "u1"),
            "pictures": pictures(inputs[kept[drawn]], self.train.layout),
        }

    @cached_property
    def _kinds(self) -> dict[str, Bits]:
        """For each list that the page offers, which test inputs belong to it."""
        found = self.report.classification
        kinds = {
            "counterexamples": ~found.exact,
            "uncovered": ~found.covered,
            "shared": found.shared,
            "exact": found.exact,
        }
        if self.test.seen.accuracy is not None:
            kinds["wrong"] = self.test.seen.class_of("label") != self.test.seen.class_of()
        return kinds

    @cached_property
    def _turns(self) -> NDArray[np.intp]:
        """Order the test inputs by taking from each kind in turn, so that rare kinds appear."""
        turn = np.full(len(self.test.seen), len(self.test.seen))
        for rows in self._kinds.values():
            turn[rows] = np.minimum(turn[rows], np.arange(rows.sum()))
        return np.argsort(turn, kind="stable")
