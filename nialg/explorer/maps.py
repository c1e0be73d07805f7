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
_RELATION_BYTES = 750_000  # of MAX_MAP_BYTES, for the maps of relations


def describe_maps(train: Sample, by: str, rankings: Sequence[Ranking]) -> dict[str, Any] | None:
    """Pack the maps of the classes, the neurons and the leading relations, as far as they fit.

    `rows` gives the row of "class/3", "neuron/17" or "relation/3/0" among the packed maps.
    """
    if train.inputs is None or train.layout is None:
        return None
    size = train.inputs[0].size
    numbers = class_numbers(train.seen, by)
    present = np.unique(numbers).tolist()
    each = 3 * size * (1 if train.layout.names is None else 8)  # bytes: a level or a float64 each
    room = min(MAX_MAP_BYTES // each, limits.MAX_NEURONS)
    events = {f"class/{y}": numbers == y for y in present if len(present) <= room}
    if len(events) + train.everything.width <= room:
        events |= {f"neuron/{n}": fires for n, fires in enumerate(train.everything.words.T)}
    if not events:
        return None
    first = len(events)
    groups = len(present) * (rankings[0].factors.shape[1] + 1)  # by degree, and the significant
    count = min(_LEADING, min(room - first, _RELATION_BYTES // each, 1000) // groups)
    sets = WordSets(train.seen)
    for y in present:
        for place in rankings[y].leading(count):
            broken = sets.matching(rankings[y].factors[place].tolist())
            events[f"relation/{y}/{place}"] = unpack(broken[None], sets.words)[0]
    # Each event stands as a neuron, so that no map is computed and then left out.
    words = np.array(list(events.values())).T
    maps = feature_maps(Capture.from_words(words), train.inputs).of_neurons
    return {
        "rows": {key: row for row, key in enumerate(events)},
        "states": [found.state for found in maps],
        "pictures": pictures(np.vstack([_three(found, size) for found in maps]), train.layout),
        "firstRelation": first,
        "broken": packed(counts_by_class(words[:, first:], numbers, len(rankings)), "i4"),
    }


def _three(maps: FeatureMap, size: int) -> NDArray[np.float64]:
    """Stack the three maps as rows. A missing one is zeros, which the page never draws."""
    means = maps.active, maps.inactive, maps.balance
    return np.vstack([np.zeros(size) if mean is None else mean.ravel() for mean in means])
