import numpy as np
import pytest

from nialg.codes.words import pack
from nialg.kernels import counting


@pytest.mark.parametrize("first", [0, 3])
@pytest.mark.parametrize("limbs, neurons", [(1, 5), (7, 40), (23, 3000)])
def test_add_firing_against_a_matrix_product(limbs, neurons, first):
    """The sets have empty limbs, and 3,000 neurons take several strips."""
    random = np.random.default_rng(limbs)
    words = random.random((64 * limbs, neurons)) < 0.5
    sets = (random.random((6, 64 * limbs)) < 0.5) & np.repeat(
        random.random((6, limbs)) < 0.8, 64, 1
    )
    counts = np.ones((6, neurons - first), np.int64)
    counting.add_firing(pack(sets), pack(words.T).T.copy(), first, counts)
    assert np.array_equal(counts, 1 + sets.astype(int) @ words[:, first:])
