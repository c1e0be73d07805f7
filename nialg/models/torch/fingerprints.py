"""Digests of a torch module that has no Network, and those that stored captures may hold."""

from collections.abc import Iterator

import torch
import xxhash
from torch import nn
from torch.utils._pytree import tree_leaves

from nialg.models.torch.kinds import is_activation
from nialg.models.torch.trace import Trace
from nialg.networks.values import digest

_SAMPLE = 256  # entries of each tensor in the sampled digest


def whole(model: nn.Module, trace: Trace) -> str:
    """Digest every weight, and the kinds of the activations.

    It guards against mistakes, not forgery, and SHA-256 takes longer than a model's own pass.
    """
    kinds = [type(module).__name__ for module in model.modules() if is_activation(module)]
    description = kinds, [layer.operator for layer in trace.hidden]
    hashed = xxhash.xxh3_128(repr(description).encode())
    for tensor in _state(model.state_dict(keep_vars=True), packed=True):
        hashed.update(repr(tuple(tensor.shape)).encode())
        if tensor.is_meta:
            continue
        values = (tensor.dequantize() if tensor.is_quantized else tensor.to_dense()).detach().cpu()
        if values.dtype == torch.float64 and torch.equal(values.float().double(), values):
            values = values.float()  # the same model after .double()
        hashed.update(values.reshape(-1).contiguous().view(torch.uint8).numpy().data)
    return str(hashed.hexdigest())


def earlier(model: nn.Module, trace: Trace | None) -> tuple[str, ...]:
    """Return what release c818ba6 stored: a digest at sites, and one of dense hidden layers."""
    tensors = list(_state(model.state_dict(keep_vars=True), packed=False))
    samples: dict[torch.device, list[torch.Tensor]] = {}
    for tensor in tensors:
        if not tensor.is_meta and tensor.layout == torch.strided:
            flat = (tensor.dequantize() if tensor.is_quantized else tensor.detach()).reshape(-1)
            sample = flat[:: flat.numel() // _SAMPLE | 1].real.float()
            samples.setdefault(sample.device, []).append(sample)
    arrays = [torch.cat(group).cpu().numpy() for group in samples.values()]
    sampled = digest([tuple(tensor.shape) for tensor in tensors], arrays)
    if trace is None or not trace.hidden:
        return (sampled,)
    layers = [
        f"layer {number}, {layer.operator}" + (layer.inside and f" in {layer.inside}")
        for number, layer in enumerate(trace.hidden, 1)
    ]
    weights = [t for t in (*model.parameters(), *model.buffers()) if not nn.parameter.is_lazy(t)]
    return sampled, digest(layers, (t.detach().cpu().to_dense().real.double() for t in weights))


def _state(state: object, *, packed: bool) -> Iterator[torch.Tensor]:
    """Yield a state dict's tensors, and with `packed` those inside quantised layers' objects."""
    for value in tree_leaves(state):
        if torch.is_tensor(value) and not nn.parameter.is_lazy(value):
            yield value
        elif packed and isinstance(value, torch.ScriptObject):
            yield from _state(value.__getstate__(), packed=True)
