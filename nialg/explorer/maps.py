"""The feature maps that fit on a page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.analysis.by_class import class_numbers, counts_by_class
from nialg.analysis.features import FeatureMap, feature_maps
from nialg.analysis.ranking import Ranking
from nialg.codes.words import unpack
from nialg.explorer.packing import packed, pictures
from nialg.explorer.samples import Sample
from nialg.networks.capture import Capture
from nialg.rules.counting import WordSets

MAX_MAP_BYTES = 6_000_000  # before compression
_LEADING = 8  # relations of each class and degree that come with their maps
_RELATION_BYTES = 750_000


def describe_maps(train: Sample, by: str, rankings: Sequence[Ranking]) -> dict[str, Any] | None:
    """Pack the maps of the classes, the neurons and the leading relations, as far as they fit.

    `rows` gives the row of "class/3", "neuron/17" or "relation/3/0" among the packed maps.
    """
    if train.inputs is None or train.layout is None:
        return None
    size, numbers = train.inputs[0].size, class_numbers(train.seen, by)
    each = 3 * size * (1 if train.layout.names is None else 8)
    room, present = min(MAX_MAP_BYTES // each, limits.MAX_NEURONS), np.unique(numbers)
    keys, columns = [], []
    if len(present) <= room:
        keys += [f"class/{y}" for y in present]
        columns.append(numbers[:, None] == present)
    if len(keys) + train.everything.width <= room:
        keys += [f"neuron/{n}" for n in range(train.everything.width)]
        columns.append(train.everything.words)
    if not keys:
        return None
    first, groups = len(keys), len(present) * (rankings[0].factors.shape[1] + 1)
    count = min(_LEADING, min(room - first, _RELATION_BYTES // each, 1000) // groups)
    leading = [(y, place) for y in present.tolist() for place in rankings[y].leading(count)]
    if leading:
        sets = WordSets(train.seen)
        broken = [sets.matching(rankings[y].factors[place].tolist()) for y, place in leading]
        keys += [f"relation/{y}/{place}" for y, place in leading]
        columns.append(unpack(np.array(broken), sets.words).T)
    # Each event stands as a neuron, so that no map is computed and then left out.
    events = np.hstack(columns)
    maps = feature_maps(Capture.from_words(events), train.inputs).of_neurons
    return {
        "rows": {key: row for row, key in enumerate(keys)},
        "states": [found.state for found in maps],
        "pictures": pictures(np.vstack([_three(found, size) for found in maps]), train.layout),
        "firstRelation": first,
        "broken": packed(counts_by_class(events[:, first:], numbers, len(rankings)), "i4"),
    }


def _three(maps: FeatureMap, size: int) -> NDArray[np.float64]:
    """Stack the three maps as rows. A missing one is zeros, which the page never draws."""
    means = maps.active, maps.inactive, maps.balance
    return np.vstack([np.zeros(size) if mean is None else mean.ravel() for mean in means])
