"""Recognising the parts of a torch model: activations, layers with channels, and class scores."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import torch
from torch import nn
from torch.ao.nn import quantized
from torch.ao.nn.quantized import dynamic

_ACTIVATION_NAME = re.compile(
    "(quick|hard|leaky|squared|star)?(relu|gelu|silu|elu|swish|mish|sigmoid|tanh|step|sign)",
    re.IGNORECASE,
)
SOFTMAXES = {"softmax", "log_softmax"}
SQUASHES = {"sigmoid", "tanh", *SOFTMAXES}  # at the end of a model, these keep the class
_CUT_AT_ZERO = {
    *("relu", "relu6", "leaky_relu", "prelu", "elu", "celu", "gelu", "silu", "mish", "heaviside"),
    *("hardswish", "hardsigmoid", "softplus", "sign", *SQUASHES),
}
_CUT_BY_ARGUMENT = {"threshold", "ge", "gt", "clamp", "clamp_min"}
CONVOLUTIONS = nn.modules.conv._ConvNd, quantized.modules.conv._ConvNd
_LIBRARIES = ("torch.", "transformers.", "timm.")


def unwrapped(model: Any) -> Any:
    """Return the module inside any DataParallel or torch.compile."""
    while isinstance(model, nn.DataParallel) or hasattr(model, "_orig_mod"):
        model = model._orig_mod if hasattr(model, "_orig_mod") else model.module
    return model


def is_activation(module: nn.Module) -> bool:
    """Tell whether a module is an activation: one of a library's, or named as one."""
    kind: type = type(module)
    return _is_activation(kind)


@lru_cache(maxsize=256)
def _is_activation(kind: type) -> bool:
    if issubclass(kind, nn.MultiheadAttention | nn.GLU):  # which torch files with its activations
        return False
    homes = (base.__module__ for base in kind.__mro__)
    filed = any(home.startswith(_LIBRARIES) and ".activation" in home for home in homes)
    return filed or bool(_ACTIVATION_NAME.fullmatch(kind.__name__))


def channel_axis(layer: nn.Module) -> int:
    """Return the axis on which a layer puts its channels, or 0 if its class does not say."""
    if isinstance(layer, (*CONVOLUTIONS, nn.modules.batchnorm._NormBase, nn.GroupNorm)):
        return 1
    last = nn.Linear | nn.Embedding | nn.RNNBase | nn.MultiheadAttention
    return -1 if isinstance(layer, last | quantized.Linear | dynamic.modules.rnn.RNNBase) else 0


def module_cut(module: nn.Module) -> float | None:
    """Return the input at which an activation module starts to fire, or None if it has two."""
    if isinstance(module, nn.Hardshrink | nn.Softshrink):
        return None
    if isinstance(module, nn.Hardtanh):
        return _clipped(module.min_val, module.max_val)
    return module.threshold if isinstance(module, nn.Threshold) else 0.0


def operator_cut(operator: str, args: Any) -> float | None:
    """Return the input at which an operator starts to fire, or None if it is no activation."""
    values, first, second = (*args, None, None, None)[:3]
    if not (torch.is_tensor(values) and (values.is_floating_point() or values.is_quantized)):
        return None
    if operator == "hardtanh":
        return _clipped(-1 if first is None else first, 1 if second is None else second)
    if operator in _CUT_BY_ARGUMENT and isinstance(first, int | float):
        # A floor other than 0 usually guards a division, as in F.normalize.
        return None if operator.startswith("clamp") and first else first
    return 0.0 if operator in _CUT_AT_ZERO else None


def _clipped(lower: float, upper: float) -> float:
    """Return where a clipping starts to fire: at 0 if it keeps the sign, or else at its floor."""
    return 0.0 if lower < 0 < upper else lower


@cache
def operator_name(func: Any) -> str:
    """Return the name of an ATen operator, the same whether or not it works in place."""
    return str(func.overloadpacket.__name__).strip("_").removesuffix("_kernel")


def is_operator(site: str) -> bool:
    """Tell whether a site is an operator's, such as "relu()#2", and not a module's."""
    return site.partition("#")[0].endswith("()")


def takes_only_shape(operator: str) -> bool:
    """Tell whether an operator, such as ones_like, ignores the values of its argument."""
    return operator.endswith("_like") or operator.startswith("new_")


def first_of(result: Any) -> Any:
    """Return the first item of a tuple or a dict: attention and recurrent layers give several."""
    while isinstance(result, list | tuple | Mapping) and len(result):
        result = next(iter(result.values() if isinstance(result, Mapping) else result))
    return result


def scattered(result: Any, width: int) -> Any:
    """Return a top-k module's values and indices as a tensor with an entry for every neuron."""
    if torch.is_tensor(result):
        return result
    values, indices = result[:2]
    return values.new_zeros(*values.shape[:-1], width).scatter(-1, indices, values)


def scores_in(result: Any, count: int) -> list[torch.Tensor]:
    """List what may be the class scores in what a model returns for `count` inputs.

    They are what is named logits or scores, or else the unnamed tensors with a row for each
    input. Only named ones may be for each position, since hidden states have that shape too.
    """
    if isinstance(result, tuple) and hasattr(result, "_asdict"):
        result = result._asdict()
    named = []
    if isinstance(result, Mapping):
        named = [result[key] for key in ("logits", "scores") if key in result][:1]
        lone = len(result) == 1 and not hasattr(result, "to_tuple")
        result = [*result.values()] if lone else []
    elif torch.is_tensor(getattr(result, "logits", None)):
        named = [result.logits]
    found = []
    for item in named or (result if isinstance(result, list | tuple) else [result]):
        if not isinstance(item, torch.Tensor) or item.is_nested or item.layout != torch.strided:
            continue
        scores = item.dequantize() if item.is_quantized else item.detach()
        if count == 1 and scores.ndim < 2:  # a forward may squeeze a batch of one
            scores = scores.reshape(1, -1)
        if scores.is_floating_point() and scores.shape[:1] == (count,):
            if named and scores.ndim == 3:
                found.append(scores)
            elif scores.ndim != 3 and all(size == 1 for size in scores.shape[2:]):
                found.append(scores.reshape(count, -1))
    return found
