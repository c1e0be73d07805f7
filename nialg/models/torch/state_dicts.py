"""A Network from a state dict alone, with a sentence for each thing that had to be assumed."""

from itertools import pairwise
from typing import TypeAlias

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.models.torch.checkpoints import StateDict, without_wrappers
from nialg.models.torch.layer_order import OWN_CLASS, call_order, numbers, slot
from nialg.networks.activations import Activations, per_layer
from nialg.networks.chain import Chain
from nialg.networks.network import Network
from nialg.storage.reading import about
from nialg.storage.torch_files import tensor_array

_Modules: TypeAlias = dict[str, dict[str, Floats]]
_STATISTICS = {"running_mean", "running_var"}


def from_state_dict(state: StateDict, activation: Activations | None) -> tuple[Network, list[str]]:
    """Return the chain of linear layers and batch normalisations, and what was assumed."""
    linear, norms = _modules(state)
    order = call_order({name: entries["weight"].shape for name, entries in linear.items()})
    widths = [linear[order[0]]["weight"].shape[1], *(len(linear[n]["weight"]) for n in order)]
    _check_room_for_activations(order)
    places: dict[tuple[int, bool], str] = {}
    for name, entries in norms.items():
        place = _place(name, entries["running_mean"].size, order, widths)
        if places.setdefault(place, name) != name:
            raise InputError(f"the order of {places[place]} and {name} is ambiguous: {OWN_CLASS}")

    activations = per_layer("relu" if activation is None else activation, len(order) - 1)
    chain, steps = Chain(widths[0]), []
    for depth in range(len(order) + 1):
        if depth:
            name = order[depth - 1]
            with about(name):
                chain.linear(linear[name]["weight"], linear[name].get("bias"))
            steps.append(name or "one linear layer")
        for after in (False, True):  # a BatchNorm may come before or after the activation
            if after and 0 < depth < len(order):
                chain.activate(activations[depth - 1])
                steps.append(str(activations[depth - 1]))
            if (depth, after) in places:
                name = places[depth, after]
                keys = ("running_mean", "running_var", "weight", "bias")
                mean, variance, gain, offset = map(norms[name].get, keys)
                with about(name):
                    chain.batch_norm(mean, variance, gain, offset, 1e-5)
                steps.append(f"{name} (BatchNorm)")
    assumptions = [f"Assumed the layer order {' -> '.join(steps)}, with nothing else between."]
    if activation is None and activations:
        assumptions.insert(0, "Assumed the activation relu: a state dict names none.")
    if norms:
        assumptions.append("Assumed BatchNorm's default eps, 1e-5.")
    return chain.network(), assumptions


def _modules(state: StateDict) -> tuple[_Modules, _Modules]:
    """Group the tensors by module, and return the Linear modules and the BatchNorm modules."""
    modules: _Modules = {}
    for key, tensor in state.items():
        name, _, kind = without_wrappers(key).rpartition(".")
        if kind in modules.setdefault(name, {}):
            raise InputError(f"the key {key!r} repeats another, but for module. or _orig_mod.")
        modules[name][kind] = tensor_array(tensor, key)
    linear, norms = {}, {}
    for name, entries in modules.items():
        extra = entries.keys() - {"weight", "bias", "num_batches_tracked"}
        rank = entries["weight"].ndim if "weight" in entries else None
        if rank == 2 and not extra and entries["weight"].dtype.kind == "f":
            linear[name] = entries
        elif extra == _STATISTICS:
            norms[name] = entries
        else:
            kind = "a convolution" if rank and rank > 2 else "neither Linear nor BatchNorm"
            held = ", ".join(f"{key} {array.shape}" for key, array in entries.items())
            raise InputError(
                f"{name or 'the top level'} is {kind} (it holds {held:.200}): "
                "give the model's own class (--model package.module:factory)"
            )
    if not linear:
        raise InputError("the state dict has no linear layer")
    return linear, norms


def _check_room_for_activations(order: list[str]) -> None:
    """Refuse two Linear layers that are neighbours in a Sequential, with no activation between.

    A named container whose layers are all neighbours is taken for a ModuleList, whose owner calls
    the activations itself.
    """
    gaps: dict[str, list[tuple[int, str, str]]] = {}
    for first, second in pairwise(order):
        if (a := slot(first)) and (b := slot(second)) and a[0] == b[0]:
            gaps.setdefault(a[0], []).append((b[1] - a[1], first, second))
    for parent, found in gaps.items():
        gap, first, second = min(found)
        if gap < 1 or (gap == 1 and (not parent or max(found)[0] > 1)):
            raise InputError(
                f"the numbering leaves no room for an activation between the layers {first} "
                f"and {second}: {OWN_CLASS}"
            )


def _place(name: str, width: int, order: list[str], widths: list[int]) -> tuple[int, bool]:
    """Return how many linear layers precede a BatchNorm, and whether it follows the activation."""
    own = slot(name)
    siblings = {
        found[1]: depth
        for depth, linear in enumerate(order, 1)
        if own and (found := slot(linear)) and found[0] == own[0]
    }
    if own and siblings:
        before = [index for index in siblings if index < own[1]]
        depth = siblings[max(before)] if before else min(siblings.values()) - 1
        follows, precedes = own[1] - 1 in siblings, own[1] + 1 in siblings
        if depth == 0 or (depth == len(order) and follows):
            return depth, False
        # If it is next to exactly one Linear, the activation can only be on its other side.
        if follows != precedes:
            return depth, precedes
        raise InputError(
            f"it is ambiguous whether the BatchNorm {name} comes before or after "
            f"the activation: {OWN_CLASS}"
        )
    depths = [depth for depth, size in enumerate(widths) if size == width]
    if len(depths) > 1:  # bn2 goes with fc2
        depths = [depth for depth in depths if depth and numbers(order[depth - 1]) == numbers(name)]
    if len(depths) != 1:
        raise InputError(f"the place of the BatchNorm {name} is ambiguous: {OWN_CLASS}")
    return depths[0], False
