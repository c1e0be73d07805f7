"""The pre-activations and outputs of a live torch module, from a float64 copy of it."""

import copy
from typing import Any

import numpy as np
import torch

from nialg.errors import InputError
from nialg.networks.arrays import Floats, flatten
from nialg.networks.torch_trace import SOFTMAXES, Naming, Trace, storage


class TorchForward:
    """Like `Network.forward`: each dense hidden layer's pre-activations, then the outputs."""

    def __init__(self, model: torch.nn.Module) -> None:
        self._model = _private_copy(model)
        self._naming = Naming(self._model)
        self._shapes: dict[tuple[int, ...], tuple[int, ...]] = {}

    def __call__(self, inputs: Floats) -> list[Floats]:
        if inputs.shape[1:] not in self._shapes:
            self._shapes[inputs.shape[1:]] = self._accepted_shape(inputs)
        trace, outputs = self.run(inputs.reshape(len(inputs), *self._shapes[inputs.shape[1:]]))
        values = [_rows(layer.argument, len(inputs), layer.name) for layer in trace.hidden]
        values.append(_scores(trace, outputs, len(inputs)))
        if not all(np.isfinite(value).all() for value in values):
            raise InputError("the model gives NaN or an infinity on finite inputs")
        return values

    def run(self, inputs: Floats, tracer: type[Trace] = Trace) -> tuple[Any, torch.Tensor]:
        """One traced pass: the trace and the model's own outputs."""
        tensor = torch.tensor(inputs)  # a copy, as a forward may work in place
        trace = tracer(tensor, self._naming)
        try:
            # TorchScript's optimiser would fuse activations out of sight.
            with torch.no_grad(), torch.jit.optimized_execution(False), self._naming, trace:
                outputs = self._model(tensor)
        except Exception as error:  # the user's forward may raise anything
            reason = str(error).strip().rpartition("\n")[2] or type(error).__name__
            raise trace.refusal or _ShapeError(
                f"the model fails on inputs of shape {inputs.shape}: {reason}"
            ) from error
        if not isinstance(outputs, torch.Tensor):
            raise InputError(
                f"the model returns a {type(outputs).__name__}; wrap it in a module "
                "that returns only the tensor of class scores"
            )
        return trace, outputs

    def _accepted_shape(self, inputs: Floats) -> tuple[int, ...]:
        """The first of: as given, flattened, with one channel, that the model can take."""
        failures = []
        for shape in dict.fromkeys(
            [inputs.shape[1:], flatten(inputs).shape[1:], (1, *inputs.shape[1:])]
        ):
            try:
                self._check_independence(inputs.reshape(len(inputs), *shape))
                return shape
            except _ShapeError as error:
                failures.append(error)
        raise InputError(str(failures[0])) from failures[0].__cause__

    def _check_independence(self, inputs: Floats) -> None:
        first = []
        for batch in (inputs, np.stack([inputs[0], inputs[0] + 1])):
            trace, outputs = self.run(batch)
            scores = _rows(outputs.detach().numpy(), len(batch), "the output")
            layers = [_rows(layer.argument, len(batch), layer.name) for layer in trace.hidden]
            first.append(np.hstack([*layers, scores])[0])
        if first[0].shape != first[1].shape or not np.allclose(*first, equal_nan=True):
            raise InputError(
                "the model's answer for an input depends on the rest of its batch, as with "
                "BatchNorm without running statistics, so an input has no one word"
            )


class _ShapeError(InputError):
    """The model may yet take the inputs in another shape."""


def _private_copy(model: Any) -> torch.nn.Module:
    while isinstance(model, torch.nn.DataParallel) or hasattr(model, "_orig_mod"):
        model = model._orig_mod if hasattr(model, "_orig_mod") else model.module
    # Tensors with a history (weight_norm's, or a cached feature) refuse to be deep-copied.
    memo = {
        id(value): value.detach().clone()
        for module in model.modules()
        for value in vars(module).values()
        if isinstance(value, torch.Tensor) and not value.is_leaf
    }
    try:
        with torch.no_grad():
            twin: torch.nn.Module = copy.deepcopy(model, memo).to("cpu", torch.float64)
        twin.eval()
    except Exception as error:
        raise InputError(f"cannot make a float64 copy of the model: {error}") from error
    return twin


def _rows(values: Floats, count: int, name: str) -> Floats:
    """A layer's values as inputs x units. A forward may have squeezed a batch of one."""
    shape = values.shape if count > 1 else (1, *values.shape)
    if shape[:1] != (count,) or sum(length != 1 for length in shape[1:]) > 1:
        raise _ShapeError(
            f"{name} has shape {values.shape}, not one row for each of {count} inputs"
        )
    return values.reshape(count, -1)


def _scores(trace: Trace, outputs: torch.Tensor, count: int) -> Floats:
    """Values that give the model's class by the first largest, or for one output by >= 0."""
    scores = _rows(outputs.detach().double().numpy(), count, "the output")
    final = list(trace.final)
    if final and final[-1].kind in ("sigmoid", "tanh", *SOFTMAXES):
        last = final[-1]
        same = storage(last.result) == storage(outputs) and last.result.numel() == scores.size
        # These saturate and make false ties, so their argument decides, if it is the output's.
        if same and np.array_equal(_applied(last.kind, last.argument, count), scores):
            scores = _rows(final.pop().argument, count, "the output")
    if final and scores.shape[1] == 1:
        raise InputError(
            f"the model's one output passes through {final[-1].name}, so its class threshold "
            "is unknown: return the logit, or its sigmoid"
        )
    return scores


def _applied(kind: str, argument: Floats, count: int) -> Floats:
    rows = torch.tensor(argument).reshape(count, -1)
    result: Floats = getattr(torch, kind)(rows, *([1] if kind in SOFTMAXES else [])).numpy()
    return result
