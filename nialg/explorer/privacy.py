"""Refusing words that spell out the inputs, on a page that must not show them.

Such a page is made from words and classes alone. It has no mean of inputs, however many are
averaged: two neurons that differ on one input have means whose difference gives that input away.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.errors import InputError
from nialg.networks.capture import Capture


def refuse_spelled_inputs(seen: Capture, head: NDArray[Any] | None) -> None:
    """Refuse words in which the inputs can be read. `head` holds the first few inputs, if known."""
    if 0 in seen.layers:
        cause = "layer 0 is the input itself. Leave it out of layers= (--layers)"
    elif seen.pool in ("none", "each"):
        cause = f"pool {seen.pool!r} traces them position by position. Choose another pool"
    elif head is not None and any(_copies(seen[: len(head)], k, head) for k in seen.layers):
        cause = "a layer copies them, value by value. Read only later sites with at= (--at)"
    else:
        return
    raise InputError(
        f"these words would put the inputs on the page, as {cause}, or allow it with "
        "show_inputs=True (--show-inputs)"
    )


def _copies(seen: Capture, layer: int, inputs: NDArray[Any]) -> bool:
    """Tell whether a layer's bits are the inputs cut at one level, as those of a Flatten are."""
    bits = seen.select_layers(layer).words
    values = inputs.reshape(len(inputs), -1)
    # Every neuron cuts a lone value at some level, which is no copy.
    if bits.shape != values.shape or bits.shape[1] == 1 or bits.all() or not bits.any():
        return False
    return np.array_equal(bits, values >= values[bits].min())
