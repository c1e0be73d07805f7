"""Scaling inputs as they were scaled in training, and refusing a scale that looks forgotten."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.arrays import Floats, frozen
from nialg.errors import InputError
from nialg.storage.reading import enforce_memory

_BRIGHT = 100  # pixels go past this, while percentages and most small counts do not
_IF_MEANT = "If it is meant, pass scale=1 (--scale 1) and divide by std= (--std) instead"


def preprocess(
    inputs: NDArray[Any], scale: ArrayLike | None, mean: ArrayLike | None, std: ArrayLike | None
) -> NDArray[Any]:
    """Return (inputs / scale - mean) / std. An option of None is left out."""
    shape = inputs.shape[1:]
    scale, mean, std = (
        None if value is None else _option(value, name, shape)
        for name, value in (("scale", scale), ("mean", mean), ("std", std))
    )
    _refuse_wrong_scale(inputs, scale, std)
    if mean is None and std is None and (scale is None or (scale == 1).all()):
        return inputs  # in their own type, since token ids must stay integers
    enforce_memory(8 * inputs.size)
    result = inputs.astype(np.float64, order="C")
    with np.errstate(over="ignore"):  # capture refuses what is not finite
        for step, value in (np.divide, scale), (np.subtract, mean), (np.divide, std):
            if value is not None:
                step(result, value, out=result)
    return result


def _option(value: ArrayLike, name: str, shape: tuple[int, ...]) -> Floats:
    """Shape one number, one for each channel, or one for each value, to broadcast over inputs."""
    numbers = frozen(value, name).ravel()
    if name != "mean" and not (numbers > 0).all():
        raise InputError(f"{name} divides the inputs, so it must be positive")
    if len(numbers) == 1:
        return numbers
    if len(numbers) == math.prod(shape):
        return numbers.reshape(shape)
    if len(shape) == 3 and (shape[0] == len(numbers)) != (shape[2] == len(numbers)):
        return numbers[:, None, None] if shape[0] == len(numbers) else numbers
    raise InputError(
        f"{name} has {len(numbers)} numbers for inputs of shape {shape}: give one number, one "
        "for each value, or one for each channel of images whose channel axis is clear"
    )


def _refuse_wrong_scale(inputs: NDArray[Any], scale: Floats | None, std: Floats | None) -> None:
    """Refuse pixels that seem to be unscaled, scaled twice or scaled the wrong way."""
    low = float(inputs.min())
    high = float(inputs.max())
    if scale is None and (std is None or std.max() <= 1) and _are_pixels(inputs, low, high):
        raise InputError(
            "the inputs are whole numbers from 0 to 255, as raw pixels are, and no scale was "
            "given: pass scale=255 (--scale 255) if the model was trained on pixels / 255, or "
            "scale=1 (--scale 1) if it takes them as they are"
        )
    if scale is not None and scale.max() < 1 and _are_pixels(inputs, low, high):
        raise InputError(f"the scale divides: give 255, not its reciprocal. {_IF_MEANT}")
    if scale is not None and scale.min() >= _BRIGHT and 0 < max(-low, high) <= 1:
        raise InputError(
            "the inputs already lie within ±1, so they would be scaled twice: leave out the "
            f"scale. {_IF_MEANT}"
        )


def _are_pixels(inputs: NDArray[Any], low: float, high: float) -> bool:
    """Whether the inputs are whole numbers that use much of the range of a byte."""
    dim = 1 if inputs.dtype == np.uint8 else _BRIGHT
    blocks = np.array_split(inputs, 64) if inputs.dtype.kind == "f" else []  # to copy little
    return low >= 0 and dim < high <= 255 and not any((block % 1).any() for block in blocks)
