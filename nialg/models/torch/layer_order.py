"""The order in which a state dict's layers are called, which it does not record."""

import re

from nialg.errors import InputError

OWN_CLASS = "give the model's own class (--model package.module:factory) or export it to ONNX"


def _numbers(name: str) -> tuple[int, ...]:
    """Return the numbers in a layer's name: (2, 0) for blocks.2.fc0."""
    return tuple(int(digits) for digits in re.findall(r"[0-9]{1,18}", name))


def slot(name: str) -> tuple[str, int] | None:
    """Return the container and index of a member of a Sequential or a ModuleList, else None."""
    parent, _, last = name.rpartition(".")
    return (parent, int(last)) if re.fullmatch(r"[0-9]{1,18}", last) else None


def call_order(shapes: dict[str, tuple[int, ...]]) -> list[str]:
    """Return the only order that the linear layers' (out, in) shapes and names allow."""
    orders = _chains([[name] for name in shapes], shapes)
    if orders is not None and len(orders) == 1:
        return orders[0]
    # Layers named alike but for their numbers (fc1, fc2; 0, 2, 10) run in the numbers' order.
    families: dict[str, list[str]] = {}
    for name in shapes:
        families.setdefault(re.sub(r"[0-9]+", "#", name), []).append(name)
    numbered = [sorted(family, key=_numbers) for family in families.values()]
    named = _chains(numbered, shapes)
    # Distrust the numbers if the layers were defined in another order. Sorted keys say nothing.
    keys_agree = list(shapes) == sorted(shapes) or numbered == list(families.values())
    if named is not None and len(named) == 1 and (keys_agree or all(map(slot, shapes))):
        return named[0]
    listed = ", ".join(f"{name} ({shape[1]} to {shape[0]})" for name, shape in shapes.items())
    raise InputError(f"the layers {listed:.400} do not form one chain in one order: {OWN_CLASS}")


def _chains(queues: list[list[str]], shapes: dict[str, tuple[int, ...]]) -> list[list[str]] | None:
    """Interleave the layer lists so that each output width equals the next input width.

    Stop at two solutions, since two mean that the order is ambiguous. Return None if the search
    takes too long.
    """
    found: list[list[str]] = []
    # Each entry is a partial order, and how many layers it has taken from each list.
    stack: list[tuple[list[str], list[int]]] = [([], [0] * len(queues))]
    budget = 20_000
    while stack and len(found) < 2:
        if budget < 0:
            return None
        order, taken = stack.pop()
        if len(order) == len(shapes):
            found.append(order)
        for k, (queue, n) in enumerate(zip(queues, taken, strict=True)):
            if n < len(queue) and (not order or shapes[queue[n]][1] == shapes[order[-1]][0]):
                stack.append(([*order, queue[n]], [*taken[:k], n + 1, *taken[k + 1 :]]))
                budget -= 1
    return found
