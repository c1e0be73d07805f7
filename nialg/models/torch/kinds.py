"""Recognising the parts of a torch model: activations, layers with channels, and class scores."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

import torch
from torch import nn
from torch.ao.nn import quantized

_ACTIVATION_NAME = re.compile(
    "(quick|hard|leaky|squared|star)?(relu|gelu|silu|elu|swish|mish|sigmoid|tanh|step|sign)",
    re.IGNORECASE,
)
_CONVOLUTIONS = nn.modules.conv._ConvNd, quantized.modules.conv._ConvNd
_Answer = TypeVar("_Answer")
_LIBRARIES = ("torch.", "transformers.", "timm.")


def unwrapped(model: Any) -> Any:
    """Return the module inside any DataParallel or torch.compile."""
    while isinstance(model, nn.DataParallel) or hasattr(model, "_orig_mod"):
        model = model._orig_mod if hasattr(model, "_orig_mod") else model.module
    return model


def _by_class(rule: Callable[[type], _Answer]) -> Callable[[nn.Module], _Answer]:
    """Turn a question about a class into one about a module, and remember the answers."""
    cached: Any = lru_cache(maxsize=256)(rule)
    return lambda module: cached(type(module))


@_by_class
def is_activation(kind: type) -> bool:
    """Tell whether a class is an activation: one of a library's, or named as one."""
    if issubclass(kind, nn.MultiheadAttention | nn.GLU):  # which torch files with its activations
        return False
    homes = (base.__module__ for base in kind.__mro__)
    filed = any(home.startswith(_LIBRARIES) and ".activation" in home for home in homes)
    return filed or bool(_ACTIVATION_NAME.fullmatch(kind.__name__))


@_by_class
def is_convolution(kind: type) -> bool:
    """Tell whether a class is one of torch's convolutions."""
    return issubclass(kind, _CONVOLUTIONS)


@_by_class
def channel_axis(kind: type) -> int:
    """Return the axis on which a class of layer puts its channels, or 0 if it does not say."""
    if issubclass(kind, (*_CONVOLUTIONS, nn.modules.batchnorm._NormBase, nn.GroupNorm)):
        return 1
    last = nn.Linear | nn.Embedding | nn.RNNBase | nn.MultiheadAttention
    return -1 if issubclass(kind, last | quantized.Linear) else 0


@_by_class
def hides_layers(kind: type) -> bool:
    """Tell whether a model with this class of layer may well have no plain dense hidden layer."""
    special = nn.Embedding | nn.EmbeddingBag | nn.MultiheadAttention | nn.RNNBase
    return issubclass(kind, (*_CONVOLUTIONS, special)) or ".ao." in kind.__module__


def first_of(result: Any) -> Any:
    """Return the first item of a tuple or a dict: attention and recurrent layers give several."""
    while isinstance(result, list | tuple | Mapping) and len(result):
        result = next(iter(result.values() if isinstance(result, Mapping) else result))
    return result


def scores_in(result: Any, count: int) -> torch.Tensor | None:
    """Find the class scores in what a model returns for `count` inputs, if it has any.

    They are what is named logits or scores, or else a lone or first tensor with a row for each
    input. Only named ones may be for each position, since hidden states have that shape too.
    """
    if isinstance(result, tuple) and hasattr(result, "_asdict"):
        result = result._asdict()
    named = False
    if isinstance(result, Mapping):
        keys = [key for key in ("logits", "scores") if key in result]
        named, lone = bool(keys), len(result) == 1 and not hasattr(result, "to_tuple")
        result = result[keys[0]] if named else next(iter(result.values())) if lone else None
    elif torch.is_tensor(getattr(result, "logits", None)):
        named, result = True, result.logits
    elif isinstance(result, list | tuple) and result:
        result = result[0]
    if not isinstance(result, torch.Tensor) or result.is_nested:
        return None
    scores = result.dequantize() if result.is_quantized else result.detach()
    if count == 1 and scores.ndim < 2:  # a forward may squeeze a batch of one
        scores = scores.reshape(1, -1)
    if not scores.is_floating_point() or scores.shape[:1] != (count,):
        return None
    if named and scores.ndim == 3:
        return scores
    flat = all(size == 1 for size in scores.shape[2:]) and scores.ndim != 3
    return scores.reshape(count, -1) if flat else None
