"""`growing.grow` as a kernel."""

import numpy as np
from numba.extending import overload, register_jitable

from nialg.kernels import growing
from nialg.kernels.counting import add_firing
from nialg.kernels.jit import kernel


def _count_firing(state, by_limb):  # type: ignore[no-untyped-def]
    firing = np.zeros((len(state), by_limb.shape[1]), np.int64)
    add_firing(state, by_limb, 0, firing)
    return firing


# numba has no bitwise_count, and `add_firing` also skips the empty limbs of a set.
overload(growing._count_firing)(lambda state, by_limb: _count_firing)
for _helper in growing.useful_literals, growing._narrowed, growing._by_literal, growing._weigh:
    register_jitable(_helper)
grow = kernel(growing.grow)
