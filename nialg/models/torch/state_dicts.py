"""A Network from a state dict of linear layers, and the activation that the user names."""

from itertools import pairwise

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.models.torch.checkpoints import StateDict, without_wrappers
from nialg.models.torch.layer_order import OWN_CLASS, call_order, slot
from nialg.networks.activations import Activations
from nialg.networks.network import Network
from nialg.storage.torch_files import tensor_array


def from_state_dict(state: StateDict, activation: Activations | None) -> Network:
    """Return the chain of the linear layers, with `activation` and nothing else between them."""
    linear = _linear_layers(state)
    order = call_order({name: entries["weight"].shape for name, entries in linear.items()})
    _check_room_for_activations(order)
    if activation is None and len(order) > 1:
        raise InputError(
            "a state dict does not name its activation. If the model is the chain "
            f"{' -> '.join(order):.200} with only an activation between the layers, name it, "
            f"as in --activation relu (activation=); otherwise {OWN_CLASS}"
        )
    layers = [(linear[name]["weight"], linear[name].get("bias")) for name in order]
    return Network(layers, activation=() if activation is None else activation, unknown=["ending"])


def _linear_layers(state: StateDict) -> dict[str, dict[str, Floats]]:
    """Group the tensors by module, and refuse any module that is not a Linear."""
    modules: dict[str, dict[str, Floats]] = {}
    for key, tensor in state.items():
        name, _, kind = without_wrappers(key).rpartition(".")
        if kind in modules.setdefault(name, {}):
            raise InputError(f"the key {key!r} repeats another, but for module. or _orig_mod.")
        modules[name][kind] = tensor_array(tensor, key)
    for name, entries in modules.items():
        rank = entries["weight"].ndim if "weight" in entries else 0
        plain = entries.keys() <= {"weight", "bias"}
        if rank == 2 and plain and entries["weight"].dtype.kind == "f":
            continue
        kind = "a convolution" if rank > 2 else "not a Linear layer"
        if "running_mean" in entries:
            kind = "a BatchNorm, whose place and eps a state dict does not record"
        held = ", ".join(f"{key} {array.shape}" for key, array in entries.items())
        raise InputError(f"{name or 'the top level'} is {kind} (it holds {held:.200}): {OWN_CLASS}")
    return modules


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
