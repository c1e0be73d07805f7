"""Words against classes: how often each neuron fires in a class, and how near a word is to one."""

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes import subsets
from nialg.codes.words import Bits, Packed, unpack
from nialg.networks.capture import Capture
from nialg.rules.counting import Counts

_NUMPY_WORK = 1 << 24  # pairs of limbs, past which a class is large enough to load numba for
_STEP = 1 << 28  # pairs of limbs compared between two looks at the clock


def class_numbers(seen: Capture, by: str = "predicted") -> NDArray[np.intp]:
    """Return the position of each input's class in `seen.classes`."""
    position = {y: k for k, y in enumerate(seen.classes)}
    return np.array([position[y] for y in seen.class_of(by).tolist()], np.intp)


def counts_by_class(events: Bits, numbers: NDArray[np.intp], classes: int) -> Counts:
    """Count each class's inputs in each column of `events`, as events x classes."""
    return np.column_stack([events[numbers == k].sum(axis=0) for k in range(classes)])


def nearest_words(words: Packed, asked: Packed) -> Counts:
    """Return what `subsets.nearest` does, by a kernel if there are many words."""
    if words.size * len(asked) <= _NUMPY_WORK:
        return subsets.nearest(words, asked)
    return _nearest_by_kernel(words, asked)


def compile_nearness(train: Capture, test: Capture) -> None:
    """Wait for the compiler now, if `nearness` may need it on these words."""
    if train.packed.size * len(test) > _NUMPY_WORK:
        _nearest_by_kernel(train.packed[[0]], test.packed[[0]])


def _nearest_by_kernel(words: Packed, asked: Packed) -> Counts:
    from nialg.kernels.counting import find_nearest

    by_limb, found = np.ascontiguousarray(words.T), np.empty((len(asked), 2), np.int64)
    step = max(1, _STEP // words.size)
    for at in limits.timed(range(0, len(asked), step)):
        find_nearest(by_limb, asked[at : at + step].copy(), found[at : at + step])
    return found


def nearness(train: Capture, test: Capture, by: str) -> tuple[NDArray[np.int16], Counts, Bits]:
    """Compare every test word with every training word. `by` groups the training inputs.

    Returns:
        For each word and class, the fewest neurons to flip, or -1 for an empty code. For each
        word, the first training input of its own class at that distance, or -1. And the neurons
        in which it differs from that input's word.
    """
    groups, own = class_numbers(train, by), class_numbers(test)
    distances = np.full((len(test), len(train.classes)), -1, np.int16)
    nearest = np.full(len(test), -1)
    for k in np.unique(groups).tolist():
        members = np.flatnonzero(groups == k)
        distances[:, k], first = nearest_words(train.packed[members], test.packed).T
        nearest[own == k] = members[first[own == k]]
    flips = unpack(test.packed ^ train.packed[nearest], test.width) & (nearest >= 0)[:, None]
    return distances, nearest, flips
