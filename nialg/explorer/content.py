"""What the page shows of the inputs, classes, feature maps and weights, as parts of its JSON.

The first layer's weights and thresholds go only on a page that draws the inputs. With them, each
bit of a word is an inequality on the input, and a few dozen of those can single out a table's row.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.text import wording
from nialg.analysis.by_class import class_numbers, counts_by_class
from nialg.analysis.features import feature_maps
from nialg.analysis.ranking import Ranking
from nialg.arrays import Floats
from nialg.codes.words import Bits, as_strings, unpack
from nialg.explorer.layout import packed
from nialg.explorer.samples import Sample
from nialg.networks.capture import Capture
from nialg.networks.network import Network
from nialg.rules.counting import WordSets
from nialg.verify.sample.network import NetworkReport
from nialg.verify.sample.stabilization import rounded_up

_COMMONEST = 5  # words shown for each class
_SHORT_WORD = 128  # neurons; a longer word is shown only if it repeats
_PRINTED_BASIS = 16  # a larger basis is only counted
_GENERATOR = 200  # characters shown of each of its elements
_STRONGEST = 6  # weights kept into and out of each unit
MAX_MAP_BYTES = 6_000_000  # before compression
_LEADING = 8  # relations of each class and degree that come with their maps
_RELATION_BYTES = 750_000  # of MAX_MAP_BYTES, for the maps of relations


def describe_samples(
    train: Sample, test: Sample, by: str, report: NetworkReport, names: Sequence[str]
) -> dict[str, Any]:
    """Return the parts of the document on the whole sample, and on the classes of these names."""
    groups = class_numbers(train.seen, by)
    own = class_numbers(test.seen)
    return {
        "input": _input(train, test),
        "classes": [
            {"name": name, **_class(report, k, basis, train.seen[groups == k], own == k)}
            for k, (name, basis) in enumerate(itertools.zip_longest(names, report.bases))
        ],
        "firing": packed(counts_by_class(train.everything.words, groups, len(names)), "i4"),
    }


def _input(train: Sample, test: Sample) -> dict[str, Any] | None:
    """Say how an input is drawn, and give the range of each of its values."""
    layout = train.layout
    if layout is None or train.inputs is None or test.inputs is None:
        return None
    low = np.minimum(train.inputs.min(axis=0).ravel(), test.inputs.min(axis=0).ravel())
    high = np.maximum(train.inputs.max(axis=0).ravel(), test.inputs.max(axis=0).ravel())
    if layout.names is not None:
        return {
            "size": len(low),
            "names": layout.names,
            "low": packed(low, "f8"),
            "high": packed(high, "f8"),
            "deviation": packed(_deviations(train.inputs), "f8"),
        }
    return {
        "size": len(low),
        "image": layout.images(train.inputs[:1]).shape[1:],
        "pixels": layout.pixels,
        "low": float(low.min()),
        "high": float(high.max()),
    }


def _deviations(inputs: NDArray[Any]) -> Floats:
    """Return the standard deviation of each value of an input."""
    return np.asarray(inputs.std(axis=0, dtype=np.float64).ravel())


def _class(
    report: NetworkReport, k: int, basis: Any, trained: Capture, tested: Bits
) -> dict[str, Any]:
    """Describe the k-th class's code, and how it grew. `tested` marks its test inputs."""
    repeated = Counter(map(bytes, trained.packed)).most_common(_COMMONEST)
    commonest = [(_spelled(word, trained.width), n) for word, n in repeated]
    size = report.basis_sizes[k]
    printed = basis if size and size <= _PRINTED_BASIS else ()
    growth = report.stabilization[k]
    return {
        "commonest": [(word, n) for word, n in commonest if n > 1 or len(word) <= _SHORT_WORD],
        "basis": size,
        "generators": [wording.shorten(str(generator), _GENERATOR) for generator in printed],
        "tests": int(tested.sum()),
        "covered": int(report.classification.covered[tested].sum()),
        "status": growth.status,
        "atMost": rounded_up(growth.unseen_bound or 0),
        **growth.figures(),
    }


def _spelled(word: bytes, width: int) -> str:
    """Write a packed word in 0 and 1."""
    return as_strings(unpack(np.frombuffer(word, np.uint64)[None], width))[0]


def describe_maps(
    train: Sample, by: str, rankings: Sequence[Ranking], degree: int
) -> dict[str, Any] | None:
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
    groups = len(present) * (degree + 1)  # by degree, and the significant
    count = min(_LEADING, min(room - first, _RELATION_BYTES // each, 1000) // groups)
    sets = WordSets(train.seen)
    for y in present if rankings else ():
        for place in rankings[y].leading(count):
            broken = sets.matching(rankings[y].table.relations.factors[place].tolist())
            events[f"relation/{y}/{place}"] = unpack(broken[None], sets.words)[0]
    # Each event stands as a neuron, so that no map is computed and then left out.
    words = np.array(list(events.values())).T
    maps = feature_maps(Capture.from_words(words), train.inputs).of_neurons
    means = [mean for found in maps for mean in (found.active, found.inactive, found.balance)]
    # A missing map is zeros, which the page never draws.
    rows = np.vstack([np.zeros(size) if mean is None else mean.ravel() for mean in means])
    return {
        "rows": {key: row for row, key in enumerate(events)},
        "states": [found.state for found in maps],
        "pictures": train.layout.pictures(rows),
        "firstRelation": first,
        "broken": packed(counts_by_class(words[:, first:], numbers, len(train.seen.classes)), "i4"),
    }


def describe_neurons(network: Network | None, train: Sample) -> list[dict[str, Any]]:
    """Give each neuron's place, name and threshold, and its variable if it is in the word."""
    variables = itertools.count(1)  # a graded neuron comes again for each of its bits
    in_word = set(train.seen.layers)
    names = train.everything.names or [None] * train.everything.width
    first = 1 if train.layout else 2  # the first layer whose thresholds are given
    return [
        {
            "layer": neuron.layer,
            "unit": neuron.unit,
            "name": name,
            "variable": next(variables) if neuron.layer in in_word else None,
            "threshold": -network.layers[neuron.layer - 1][1][neuron.unit]
            if network and neuron.layer >= first
            else None,
        }
        for neuron, name in zip(train.everything.neurons, names, strict=True)
    ]


def describe_weights(network: Network, train: Sample) -> dict[str, Any]:
    """Pack each layer's strongest weights and, for images, the first layer's as images too."""
    layout = train.layout
    matrices = [weights for weights, _ in network.layers]
    if layout and layout.names and train.inputs is not None:
        # A table's features differ in their units, so their weights are per standard deviation.
        matrices[0] = matrices[0] * _deviations(train.inputs)
    *hidden, last = matrices
    single = len(last) == 1
    if single:  # the one output speaks for the second class
        last = np.vstack([np.zeros_like(last), last])
    first, *later = (_strongest(weights) for weights in (*hidden, last))
    description: dict[str, Any] = {
        "edges": [first if layout else None, *later],
        "lowestWins": network.lowest_wins,
        "outputThreshold": network.output_threshold if single else None,
    }
    if layout and layout.names is None:
        positions = layout.images(np.arange(network.sizes[0])[None]).ravel()
        description["positions"] = packed(np.argsort(positions), "i4")
        description["images"] = layout.pictures(hidden[0]) if hidden else None
    return description


def _strongest(weights: Floats) -> dict[str, Any]:
    """Pack the largest weights into and out of each unit, largest first."""
    sizes = np.abs(weights)
    kept = np.zeros(weights.shape, bool)
    np.put_along_axis(kept, np.argsort(-sizes, 0, kind="stable")[:_STRONGEST], True, 0)
    np.put_along_axis(kept, np.argsort(-sizes, 1, kind="stable")[:, :_STRONGEST], True, 1)
    places = np.argwhere(kept & (sizes > 0))
    targets, sources = places[np.argsort(-sizes[*places.T], kind="stable")].T
    return {
        "sources": packed(sources, "i4"),
        "targets": packed(targets, "i4"),
        "weights": packed(weights[targets, sources], "f4"),
    }
