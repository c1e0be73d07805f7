"""Everything that the page shows about the data, gathered from the library as one JSON document."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.algebra.text import wording
from nialg.analysis.by_class import class_numbers, counts_by_class, nearness
from nialg.codes.words import as_strings, distinct_rows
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


@dataclass(frozen=True, eq=False)
class Content:
    """The parts of the document that depend on the data."""

    train: Sample
    test: Sample
    by: str
    report: NetworkReport

    def document(self, names: Sequence[str], found: tables.Measured) -> dict[str, Any]:
        """Return those parts, with these names for the classes."""
        groups, own = class_numbers(self.train.seen, self.by), class_numbers(self.test.seen)
        shown = np.union1d(groups, own).tolist()
        return {
            "input": self._input(),
            "classes": self._classes(names, groups, own),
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
        samples = self.train.inputs, self.test.inputs
        low = np.min([inputs.min(axis=0).ravel() for inputs in samples], axis=0).astype(float)
        high = np.max([inputs.max(axis=0).ravel() for inputs in samples], axis=0).astype(float)
        if layout.names is not None:
            ranges = {"low": packed(low, "f8"), "high": packed(high, "f8")}
            return {"size": len(low), "names": layout.names, **ranges}
        image = layout.images(samples[0][:1]).shape[1:]
        ranges = {"low": low.min(), "high": high.max()}
        return {"size": len(low), "image": image, "pixels": layout.pixels, **ranges}

    def _classes(
        self, names: Sequence[str], groups: NDArray[np.intp], own: NDArray[np.intp]
    ) -> list[dict[str, Any]]:
        """Describe each class's code, and how it grew."""
        report, bases, described = self.report, self.report.bases, []
        for k, name in enumerate(names):
            rows, size = self.train.seen[groups == k].words, report.basis_sizes[k]
            first, repeats = distinct_rows(rows)
            counts, least = np.bincount(repeats), 1 + (rows.shape[1] > _SHORT_WORD)
            best = np.lexsort([first, -counts])[: min(_COMMONEST, (counts >= least).sum())]
            common = zip(as_strings(rows[first[best]]), counts[best].tolist(), strict=True)
            basis = bases[k] if size and size <= _PRINTED_BASIS else ()
            described.append(
                {
                    "name": name,
                    "commonest": list(common),
                    "basis": size,
                    "generators": [wording.shorten(str(g), 200) for g in basis],
                    "tests": int((own == k).sum()),
                    "covered": int(report.classification.covered[own == k].sum()),
                    "status": report.stabilization[k].status,
                    "atMost": rounded_up(report.stabilization[k].unseen_bound or 0),
                    **report.stabilization[k].figures(),
                }
            )
        return described

    def _tests(self, own: NDArray[np.intp]) -> dict[str, Any]:
        """Pack the test inputs that the page holds, with the nearest classes' answers."""
        seen, width = self.test.seen, self.test.everything.width
        kept = np.sort(self._turns[: min(MAX_INPUTS, _WORD_BYTES * 8 // width)])
        distances, nearest, flips = nearness(self.train.seen, seen[kept], self.by)
        members = self.report.membership.members[kept]
        # Each input lists its own class and those nearest to it, or all classes if they are few.
        ranks = np.where(distances < 0, width + 1, distances)
        ranks[np.arange(len(kept)), own[kept]] = -1
        near = np.argsort(ranks, axis=1, kind="stable")[:, :_NEAR]
        near = np.sort(near, axis=1) if len(seen.classes) <= _NEAR else near
        labelled = seen.labels is not None
        return {
            "total": len(seen),
            "counts": {name: int(rows.sum()) for name, rows in self._kinds.items()},
            "kinds": {name: packed(rows[kept], "u1") for name, rows in self._kinds.items()},
            "firing": packed(self.test.everything.words.sum(axis=0), "i4"),
            "index": packed(kept, "i4"),
            "bits": packed(np.packbits(self.test.everything[kept].words, axis=1), "u1"),
            "predicted": packed(own[kept], "i2"),
            "labels": packed(class_numbers(seen, "label")[kept], "i2") if labelled else None,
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
        inputs, layout = self.test.inputs, self.train.layout
        if inputs is None or layout is None:
            return {"drawn": packed(np.zeros(len(kept)), "u1")}
        trial = inputs[:: max(1, len(inputs) // 200)]
        each = len(pictures(trial, layout)["codes"]["data"]) / len(trial)
        drawn = np.isin(kept, self._turns[: max(len(self._kinds), int(_PICTURE_BYTES / each))])
        return {"drawn": packed(drawn, "u1"), "pictures": pictures(inputs[kept[drawn]], layout)}

    @cached_property
    def _kinds(self) -> dict[str, NDArray[np.bool_]]:
        """For each list that the page offers, which test inputs belong to it."""
        seen, found = self.test.seen, self.report.classification
        kinds = {
            "counterexamples": ~found.exact,
            "uncovered": ~found.covered,
            "shared": found.shared,
            "exact": found.exact,
        }
        if seen.accuracy is None:
            return kinds
        return kinds | {"wrong": seen.class_of("label") != seen.class_of()}

    @cached_property
    def _turns(self) -> NDArray[np.intp]:
        """Order the test inputs by taking from each kind in turn, so that rare kinds appear."""
        turn = np.full(len(self.test.seen), len(self.test.seen))
        for rows in self._kinds.values():
            turn[rows] = np.minimum(turn[rows], np.arange(rows.sum()))
        return np.argsort(turn, kind="stable")
