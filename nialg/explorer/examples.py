"""The single inputs that a page holds: tested ones, and the training inputs that are evidence.

They are the rows of one table, with the tested inputs first. A training input is evidence if it
is the nearest to a tested one, or if it shares its word with an input of another class.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg.analysis.by_class import class_numbers, nearness
from nialg.codes.words import Bits, Packed
from nialg.explorer.layout import Layout, packed
from nialg.explorer.samples import Sample
from nialg.networks.capture import Capture
from nialg.verify.sample.bitmask import shared_inputs
from nialg.verify.sample.classification import ClassificationReport
from nialg.verify.sample.network import NetworkReport

Indices: TypeAlias = NDArray[np.intp]

MAX_INPUTS = 10_000  # test inputs that the page holds
_WORD_BYTES = 3_000_000  # of their words, before compression
_SHOWN_BYTES = 5_000_000  # of their pictures in the page, and again of their sentences
_EVIDENCE_BYTES = 1_500_000  # the same for the training inputs
_FINE_VALUES = 2_000_000  # past so many, pictures keep 16 levels and not 256, in half the room
_CLASHES = 500  # training inputs that are held because they refute purity
_NEAR = 12  # classes listed for each input


class _Part(NamedTuple):
    """The inputs of one sample that the page holds."""

    sample: Sample
    wanted: Indices  # in the order in which they get their pictures and sentences
    budget: int

    @property
    def rows(self) -> Indices:
        return np.sort(self.wanted)


def describe_examples(
    train: Sample, test: Sample, by: str, report: NetworkReport, decided: Bits | None
) -> dict[str, Any]:
    """Return the parts of the document on single inputs. `decided` marks the proved ones."""
    seen = test.seen
    kinds = _kinds(seen, report.classification, held_out=test is not train)
    if decided is not None:
        kinds |= {"decided": decided, "undecided": ~decided}
    # Inputs are taken from each kind in turn, so that rare kinds appear.
    turn = np.min([np.where(rows, rows.cumsum() - 1, len(seen)) for rows in kinds.values()], axis=0)
    most = min(MAX_INPUTS, _WORD_BYTES * 8 // test.everything.width)
    tested = _Part(test, np.argsort(turn, kind="stable")[:most], _SHOWN_BYTES)
    kept = tested.rows

    distances, nearest, _ = nearness(train.seen, seen[kept], by)
    clashes = shared_inputs(train.seen, by)
    listed = clashes[:_CLASHES]
    contested = np.vstack([train.seen.packed[listed], seen.packed[kept[kinds["shared"][kept]]]])
    in_turn = nearest[np.searchsorted(kept, tested.wanted)]
    wanted = np.hstack([listed, _owners(train.seen, by, contested), in_turn[in_turn >= 0]])
    wanted = wanted[np.sort(np.unique(wanted, return_index=True)[1])]
    row_of = np.full(len(train.seen) + 1, -1)  # the last is for the index -1, which means none
    if test is train:
        row_of[kept] = np.arange(len(kept))
    evidence = _Part(train, wanted[row_of[wanted] < 0], _EVIDENCE_BYTES)
    row_of[evidence.rows] = len(kept) + np.arange(len(evidence.rows))

    parts = [tested, evidence]
    return {
        "examples": _words(parts) | _pictures(parts, train.layout) | _sentences(parts),
        "clashes": {"total": len(clashes), "rows": packed(row_of[listed], "i4")},
        "tests": {
            "total": len(seen),
            "counts": {name: int(rows.sum()) for name, rows in kinds.items()},
            "kinds": {name: packed(rows[kept], "u1") for name, rows in kinds.items()},
            "firing": packed(test.everything.words.sum(axis=0), "i4"),
            "nearest": packed(row_of[nearest], "i4"),
            **_answers(class_numbers(seen)[kept], distances, report.membership.members[kept]),
        },
    }


def _kinds(seen: Capture, found: ClassificationReport, *, held_out: bool) -> dict[str, Bits]:
    """For each list that the page offers, which test inputs belong to it."""
    kinds = {
        "counterexamples": ~found.exact,
        "uncovered": ~found.covered,
        "shared": found.shared,
        "exact": found.exact,
    }
    clashing = shared_inputs(seen, "predicted")
    if held_out and len(clashing):
        kinds["clashing"] = np.isin(np.arange(len(seen)), clashing)
    if seen.accuracy is not None:
        kinds["wrong"] = seen.class_of("label") != seen.class_of()
    return kinds


def _owners(train: Capture, by: str, words: Packed) -> Indices:
    """Return the first training input of each class that has each of these words."""
    having = np.flatnonzero(np.isin(train.packed[:, 0], words[:, 0]))
    asked = {word.tobytes() for word in words}
    groups = class_numbers(train[having], by)
    first: dict[tuple[bytes, int], int] = {}
    for index, y in zip(having.tolist(), groups.tolist(), strict=True):
        first.setdefault((train.packed[index].tobytes(), y), index)
    return np.array([index for (word, _), index in first.items() if word in asked], np.intp)


def _answers(own: Indices, distances: NDArray[np.int16], members: Bits) -> dict[str, Any]:
    """Pack what each input's own class and the nearest say of it, or all classes if few."""
    ranks = np.where(distances < 0, distances.max() + 1, distances)
    ranks[np.arange(len(own)), own] = -1
    near = np.argsort(ranks, axis=1, kind="stable")[:, :_NEAR]
    near = np.sort(near, axis=1) if members.shape[1] <= _NEAR else near
    return {
        "near": packed(near, "i2"),
        "members": packed(np.take_along_axis(members, near, 1), "u1"),
        "memberships": packed(members.sum(axis=1), "i2"),
        "distances": packed(np.take_along_axis(distances, near, 1), "i2"),
    }


def _words(parts: Sequence[_Part]) -> dict[str, Any]:
    """Pack each input's index, bits and classes. One with no label has the label -1."""
    bits = np.vstack([part.sample.everything[part.rows].words for part in parts])
    captures = [part.sample.seen[part.rows] for part in parts]
    labels = [
        np.full(len(seen), -1) if seen.labels is None else class_numbers(seen, "label")
        for seen in captures
    ]
    return {
        "index": packed(np.hstack([part.rows for part in parts]), "i4"),
        "bits": packed(np.packbits(bits, axis=1), "u1"),
        "predicted": packed(np.hstack([class_numbers(seen) for seen in captures]), "i2"),
        "labels": packed(np.hstack(labels), "i2"),
    }


def _pictures(parts: Sequence[_Part], layout: Layout | None) -> dict[str, Any]:
    """Pack the pictures that fit. `drawn` marks the inputs that have one."""
    chosen = []
    drawn = []
    values = sum(len(part.wanted) for part in parts) * math.prod(layout.shape if layout else ())
    coarse = values > _FINE_VALUES
    for part in parts:
        inputs = part.sample.inputs
        if inputs is None or layout is None:
            return {"drawn": packed(np.zeros(sum(len(each.wanted) for each in parts)), "u1")}
        trial = inputs[:: max(1, len(inputs) // 200)]  # tells how well they compress
        each = len(layout.pictures(trial, coarse=coarse)["codes"]["data"]) / len(trial)
        fitting = np.sort(part.wanted[: max(1, int(part.budget / each))])
        chosen.append(inputs[fitting].reshape(-1, *layout.shape))
        drawn.append(np.isin(part.rows, fitting))
    pictures = layout and layout.pictures(np.concatenate(chosen), coarse=coarse)
    return {"drawn": packed(np.hstack(drawn), "u1"), "pictures": pictures}


def _sentences(parts: Sequence[_Part]) -> dict[str, Any]:
    """Pack the texts that fit, each once. `text` gives an input's place among them, or -1."""
    texts: list[str] = []
    places = []
    spans = []
    for part in parts:
        sentences = part.sample.sentences
        sources, positions = part.sample.origins()
        found: dict[int, int] = {}
        room = part.budget
        for source in dict.fromkeys(sources[part.wanted].tolist()):
            if sentences and room > 0:
                found[source] = len(texts)
                texts.append(sentences.text(source))
                room -= len(texts[-1].encode("unicode_escape"))
        places += [found.get(source, -1) for source in sources[part.rows].tolist()]
        if positions is not None:
            spans += [
                (source, position, *(sentences.span(source, position) if sentences else (0, 0)))
                for source, position in np.column_stack([sources, positions])[part.rows].tolist()
            ]
    described: dict[str, Any] = {"texts": texts, "text": packed(places, "i4")} if texts else {}
    if len(spans) == len(places):
        table = np.array(spans)
        described["sources"] = packed(table[:, 0], "i4")
        described["positions"] = packed(table[:, 1], "i4")
        described["spans"] = packed(table[:, 2:], "i4")
    return described
