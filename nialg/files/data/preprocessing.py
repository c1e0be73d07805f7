"""Scaling inputs as they were scaled in training, with a warning if that looks forgotten."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.arrays import Floats, frozen
from nialg.errors import InputError
from nialg.storage.reading import enforce_memory


def preprocess(
    inputs: NDArray[Any], scale: ArrayLike | None, mean: ArrayLike | None, std: ArrayLike | None
) -> tuple[NDArray[Any], list[str]]:
    """Return (inputs / scale - mean) / std, and any warnings. An option of None is left out."""
    shape = inputs.shape[1:]
    scale, mean, std = (
        None if value is None else _option(value, name, shape)
        for name, value in (("scale", scale), ("mean", mean), ("std", std))
    )
    warnings = _warnings(inputs, scale, std)
    if scale is None and mean is None and std is None:
        return inputs, warnings
    enforce_memory(8 * inputs.size)
    result = inputs.astype(np.float64, order="C")
    with np.errstate(over="ignore"):  # capture refuses what is not finite
        for step, value in (np.divide, scale), (np.subtract, mean), (np.divide, std):
            if value is not None:
                step(result, value, out=result)
    return result, warnings


def _option(value: ArrayLike, name: str, shape: tuple[int, ...]) -> Floats:
    """Shape one number, one for each channel, or one for each value, to broadcast over inputs."""
    if isinstance(value, str):
        try:
            value = [float(part) for part in value.split(",")]
        except ValueError:
            raise InputError(f"{name} must be numbers joined by commas, not {value!r}") from None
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


def _warnings(inputs: NDArray[Any], scale: Floats | None, std: Floats | None) -> list[str]:
    """Return a warning if pixels seem to be unscaled, scaled twice or scaled the wrong way."""
    low, high = float(inputs.min()), float(inputs.max())
    if scale is not None and scale.min() >= 100 and max(-low, high) <= 1:
        return [
            f"The inputs lie in {low:g} to {high:g} before scaling, so they may be scaled twice."
        ]
    bright = high > (1 if inputs.dtype == np.uint8 else 100)
    if not (low >= 0 and high <= 255 and bright):
        return []
    if inputs.dtype.kind == "f" and any((block % 1).any() for block in np.array_split(inputs, 64)):
        return []
    if scale is None and (std is None or std.max() <= 1):
        return [
            f"The inputs are raw integers from {low:g} to {high:g} and no scale was given. "
            "If the model was trained on pixels / 255, give a scale of 255."
        ]
    if scale is not None and scale.max() < 1:
        return ["The scale divides the inputs: for pixels / 255 give 255, not its reciprocal."]
    return []
