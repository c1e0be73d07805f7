"""Finding where a torch module applies its activations, be they modules or functions."""

from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from nialg.models.protocol import numbered
from nialg.models.torch.kinds import first_of

_SQUASHES = {"sigmoid", "tanh", "softmax", "log_softmax"}
_ACTIVATIONS = {
    *("relu", "relu6", "leaky_relu", "prelu", "elu", "selu", "celu", "gelu", "silu", "mish"),
    *("hardswish", "hardsigmoid", "hardtanh", "softplus", "softsign", *_SQUASHES),
}


class Watcher(TorchFunctionMode):
    """Watches one pass. Hooks must call `passing` for each site and `leaving` after activations.

    Attributes:
        last: The site of the last activation: its module, or the module whose output a function
            takes. A squashing that makes the scores counts only if there is no other.
        ends_in_sigmoid: Whether the scores come straight from a sigmoid.
    """

    def __init__(self) -> None:
        super().__init__()
        self.last: str | None = None
        self.ends_in_sigmoid = False
        self._calls: list[str] = []
        self._found: list[int] = []  # the activations' places in `_calls`
        self._output: Any = None  # of the module that finished last
        self._depth = 0  # of activation modules
        # The latest activation function, its result, and whether it has a site.
        self._latest: tuple[str, Any, bool] = "", None, False

    def passing(self, name: str, activation: bool, values: Any) -> None:
        """Note an activation module that starts, or any other module that ends."""
        self._calls.append(name)
        self._output = None if activation else first_of(values)
        if activation:
            self._depth += 1
            self._found.append(len(self._calls) - 1)

    def leaving(self, *_: object) -> None:
        """Note an activation module that ends."""
        self._depth -= 1

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        function = getattr(func, "__name__", "").strip("_")
        if function in _ACTIVATIONS:
            on_output = bool(args) and args[0] is self._output
            self._latest = function, result, on_output or self._depth > 0
            if on_output and not self._depth:
                self._found.append(len(self._calls) - 1)
                self._output = None  # an activation in place returns the same tensor
        return result

    def finish(self, scores: torch.Tensor | None) -> None:
        """Settle the attributes, given the scores that the pass ended in."""
        function, result, has_site = self._latest
        final = (
            scores is not None
            and function in _SQUASHES
            and torch.equal(result.flatten().to(scores.dtype), scores.flatten())
        )
        self.ends_in_sigmoid = final and function == "sigmoid"
        found = self._found[:-1] if final and has_site and self._found[1:] else self._found
        self.last = numbered(self._calls)[found[-1]] if found else None
