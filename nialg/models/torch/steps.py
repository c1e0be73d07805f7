"""Recording one pass of a torch module as the steps of a chain of dense layers."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from nialg.arrays import as_array
from nialg.errors import InputError
from nialg.models.torch.trace import (
    BATCH_NORMS,
    RESHAPES,
    SQUASHES,
    Naming,
    Trace,
    activation_of,
    storage,
)
from nialg.networks.activations import Activation
from nialg.networks.chain import Chain


class Steps(Trace):  # type: ignore[no-untyped-call]
    """A trace that records each operator as a step of a Chain, if it can be one."""

    def __init__(self, inputs: torch.Tensor, naming: Naming) -> None:
        super().__init__(inputs, naming)
        self._head, self._width = storage(inputs), math.prod(inputs.shape[1:])
        self._steps: list[tuple[str, Callable[[Chain], None] | None]] = []

    def observe(self, operator: str, args: Any, kwargs: Any, result: Any) -> None:
        live = [k for k, arg in enumerate(args) if self.origin(arg)]
        if len(live) != 1 or storage(args[live[0]]) != self._head:
            self._steps.append((f"a {operator} that does not act on the last result alone", None))
            return
        first = result[0] if isinstance(result, tuple | list) and result else result
        if not isinstance(first, torch.Tensor):
            self._steps.append((f"the number that {operator} gives", None))
            return
        self._head = storage(first)
        floating = kwargs.get("dtype") in (None, torch.float64)
        if operator in RESHAPES or (operator == "to_copy" and floating):
            return
        if kwargs:
            self._steps.append((f"the options of {operator}", None))
        else:
            name = activation_of(operator, args) or operator
            self._steps.append((name, _step(operator, args, *live)))

    def chain(self) -> Chain:
        """Return the steps as a Chain, or raise InputError if they make none."""
        if self.escaped():
            raise InputError("the module reads its values outside torch")
        steps, chain = self._steps, Chain(self._width)
        if steps and steps[-1][0] in SQUASHES:
            steps = steps[:-1]  # a final softmax, sigmoid or tanh leaves the class as it is
            chain.logits = True
        if odd := [operator for operator, step in steps if step is None]:
            raise InputError(f"a Network cannot hold {odd[0]}")
        for step in filter(None, (step for _, step in steps)):
            step(chain)
        return chain


def _step(operator: str, args: Any, live: int) -> Callable[[Chain], None] | None:
    """Return what an operator adds to a Chain. `args[live]` is what depends on the input."""
    kind = activation_of(operator, args)
    if operator in ("leaky_relu", "prelu_kernel"):
        slopes = np.unique(as_array(args[1] if args[1:] else 0.01, "the slope"))
        if len(slopes) == 1:
            return partial(Chain.activate, activation=Activation("leaky_relu", slopes.item()))
    elif kind and operator != "gt" and (operator != "heaviside" or bool((args[1] == 1).all())):
        return partial(Chain.activate, activation=Activation(kind))  # a step must fire at 0
    elif operator in BATCH_NORMS:
        _, gain, offset, mean, variance, *_, eps = args
        return lambda chain: chain.batch_norm(mean, variance, gain, offset, eps)
    match operator, live:
        case "addmm", 1:
            return lambda chain: chain.linear(args[2].T, args[0])
        case "mm", 0:
            return lambda chain: chain.linear(args[1].T)
        case "add", _:
            return lambda chain: chain.shift(args[1 - live])
        case "sub", 0:
            return lambda chain: chain.shift(-args[1])
        case "mul", _:
            return lambda chain: chain.scale(args[1 - live])
        case "div", 0:
            return lambda chain: chain.scale(1, args[1])
    return None
