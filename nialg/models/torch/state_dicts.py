"""A Network from a state dict of linear layers, and the activation that the user names."""

import re
from itertools import pairwise

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.models.torch.checkpoints import StateDict, without_wrappers
from nialg.networks.activations import Activations
from nialg.networks.network import Network
from nialg.storage.torch_files import tensor_array

_OWN_CLASS = "give the model's own class (--model package.module:factory) or export it to ONNX"


def from_state_dict(state: StateDict, activation: Activations | None) -> Network:
    """Return the chain of the linear layers, with `activation` and nothing else between them."""
    linear = _linear_layers(state)
    order = _call_order({name: entries["weight"].shape for name, entries in linear.items()})
    _check_room_for_activations(order)
    if activation is None and len(order) > 1:
        raise InputError(
            "a state dict does not name its activation. If the model is the chain "
            f"{' -> '.join(order):.200} with only an activation between the layers, name it, "
            f"as in --activation relu (activation=); otherwise {_OWN_CLASS}"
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
        raise InputError(
            f"{name or 'the top level'} is {kind} (it holds {held:.200}): {_OWN_CLASS}"
        )
    return modules


def _check_room_for_activations(order: list[str]) -> None:
    """Refuse two Linear layers that are neighbours in a Sequential, with no activation between.

    A named container whose layers are all neighbours is taken for a ModuleList, whose owner calls
    the activations itself.
    """
    gaps: dict[str, list[tuple[int, str, str]]] = {}
    for first, second in pairwise(order):
        if (a := _slot(first)) and (b := _slot(second)) and a[0] == b[0]:
            gaps.setdefault(a[0], []).append((b[1] - a[1], first, second))
    for parent, found in gaps.items():
        gap, first, second = min(found)
        if gap < 1 or (gap == 1 and (not parent or max(found)[0] > 1)):
            raise InputError(
                f"the numbering leaves no room for an activation between the layers {first} "
                f"and {second}: {_OWN_CLASS}"
            )


def _numbers(name: str) -> tuple[int, ...]:
    """Return the numbers in a layer's name: (2, 0) for blocks.2.fc0."""
    return tuple(int(digits) for digits in re.findall(r"[0-9]{1,18}", name))


def _slot(name: str) -> tuple[str, int] | None:
    """Return the container and index of a member of a Sequential or a ModuleList, else None."""
    parent, _, last = name.rpartition(".")
    return (parent, int(last)) if re.fullmatch(r"[0-9]{1,18}", last) else None


def _call_order(shapes: dict[str, tuple[int, ...]]) -> list[str]:
    """Return the only order that the linear layers' (out, in) shapes and names allow."""
    orders = _chains([[name] for name in shapes], shapes)
    if len(orders) == 1:
        return orders[0]
    # Layers named alike but for their numbers (fc1, fc2; 0, 2, 10) run in the numbers' order.
    families: dict[str, list[str]] = {}
    for name in shapes:
        families.setdefault(re.sub(r"[0-9]+", "#", name), []).append(name)
    numbered = [sorted(family, key=_numbers) for family in families.values()]
    named = _chains(numbered, shapes)
    # Distrust the numbers if the layers were defined in another order. Sorted keys say nothing.
    keys_agree = list(shapes) == sorted(shapes) or numbered == list(families.values())
    if len(named) == 1 and (keys_agree or all(map(_slot, shapes))):
        return named[0]
    listed = ", ".join(f"{name} ({shape[1]} to {shape[0]})" for name, shape in shapes.items())
    raise InputError(f"the layers {listed:.400} do not form one chain in one order: {_OWN_CLASS}")


def _chains(queues: list[list[str]], shapes: dict[str, tuple[int, ...]]) -> list[list[str]]:
    """Interleave the layer lists so that each output width equals the next input width.

    Stop at two solutions, since two mean that the order is ambiguous. Return none if the search
    takes too long.
    """
    found: list[list[str]] = []
    # Each entry is a partial order, and how many layers it has taken from each list.
    stack: list[tuple[list[str], list[int]]] = [([], [0] * len(queues))]
    budget = 20_000
    while stack and len(found) < 2:
        if budget < 0:
            return []
        order, taken = stack.pop()
        if len(order) == len(shapes):
            found.append(order)
        for k, (queue, n) in enumerate(zip(queues, taken, strict=True)):
            if n < len(queue) and (not order or shapes[queue[n]][1] == shapes[order[-1]][0]):
                stack.append(([*order, queue[n]], [*taken[:k], n + 1, *taken[k + 1 :]]))
                budget -= 1
    return found
