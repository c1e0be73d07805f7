"""The adapter for an ONNX graph. Its sites are its tensors, and onnxruntime computes them."""

import re
import warnings
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import Any

import onnx
from numpy.typing import NDArray

from nialg.arrays import Floats, flatten
from nialg.errors import AssumptionWarning, InputError
from nialg.models.network_model import NetworkModel
from nialg.models.onnx.classes import find_head
from nialg.models.onnx.inputs import Signature
from nialg.models.onnx.layout import Layout
from nialg.models.onnx.session import Session, Tensor, running
from nialg.models.protocol import Defaults, Feed, Model, Reading, Tap, digest
from nialg.networks.network import Network


class OnnxModel(Model):
    """A graph whose external data, if it has any, lies in `folder`.

    `chain` is the graph as a Network, which gives its words when no site is named, or else the
    reason that it has none. `content` is a digest of its files.
    """

    tolerance = 1e-6

    def __init__(
        self,
        model: onnx.ModelProto,
        folder: Path,
        content: str,
        chain: Network | InputError,
        lowest_wins: bool = False,
    ) -> None:
        self._model, self._folder, self._content, self._chain = model, folder, content, chain
        self._signature, self._head = Signature(model.graph), find_head(model.graph)
        self._session: Session | None = None
        self.arguments, self.lowest_wins = tuple(self._signature.types), lowest_wins
        self.classes = self._head and self._head.classes
        if isinstance(chain, Network):
            self.classes, self.output_threshold = chain.classes, chain.output_threshold

    def read(self, inputs: Floats) -> Reading:
        if not isinstance(self._chain, Network):
            raise InputError(
                "layer 0, the input, is part of a word only in a chain of dense layers"
            )
        return NetworkModel(self._chain).read(inputs)

    def places(self) -> dict[str, str]:
        kinds = {name: node.op_type for name, node in self._layout.makers.items()}
        for name, activation in self._layout.activated.items():
            kinds[name] += f", into {activation.op_type}"
        return kinds

    def tap(
        self, feed: Feed, names: Collection[str], receive: Callable[[Tap], None]
    ) -> NDArray[Any] | None:
        layout, mask = self._layout, self._signature.named(feed).get("attention_mask")
        tensors = self._run(feed, {*names, *self._outputs})
        for name in layout.makers:
            if name in names and name in tensors:
                axis = _channel_axis(tensors[name], layout.axes.get(name))
                receive(Tap(name, tensors[name].values, axis, name in layout.activated, mask))
        return self._scores({name: tensors[name] for name in self._outputs if name in tensors})

    def default_sites(self, feed: Feed) -> Defaults | None:
        if isinstance(self._chain, Network):
            return None
        tensors = self._run(feed, self._hidden)
        hidden = [name for name in self._hidden if name in tensors]
        dense = [n for n in hidden if n in self._layout.dense and _is_vector(tensors[n].values)]
        if not hidden:
            raise InputError(
                "the graph has no hidden activation: name the tensors to read with at= (--at); "
                "nialg.sites (nialg sites) lists them"
            )
        return Defaults(tuple(dense or hidden[-1:]), bool(dense))

    def unread(self, feed: Feed) -> list[str]:
        if isinstance(self._chain, Network):
            return []
        return [
            name for name in self._hidden if name in self._layout.convolved - self._layout.dense
        ]

    def fingerprint(self) -> str:
        if isinstance(self._chain, Network):
            return NetworkModel(self._chain).fingerprint()
        return digest((self._content, self.lowest_wins), ())

    def network(self, *, exact: bool = False) -> Network | None:
        if isinstance(self._chain, Network):
            return self._chain
        if exact:
            raise self._chain
        return None

    @cached_property
    def _layout(self) -> Layout:
        with running():
            return Layout(self._model, self.arguments)

    @cached_property
    def _outputs(self) -> list[str]:
        """The tensors that may hold the class scores."""
        if self._head:
            return [self._head.scores]
        outputs = [out.name for out in self._model.graph.output if out.name in self._layout.makers]
        named = [name for name in outputs if re.search("logit|prob|score", name, re.IGNORECASE)]
        return named or outputs

    @cached_property
    def _hidden(self) -> list[str]:
        """What goes into each activation, but for a Sigmoid or a Tanh of the scores."""
        last = self._head and self._head.positive
        ends = map(self._layout.source, [last] if last else self._outputs)
        logits = {node.input[0] for node in ends if node.op_type in ("Sigmoid", "Tanh")}
        return [name for name in self._layout.activated if name not in logits]

    def _run(self, feed: Feed, names: Collection[str]) -> dict[str, Tensor]:
        batch, wanted = self._signature.fit(feed), sorted(names)
        if not wanted:
            return {}
        if self._session is None or self._session.names != wanted:
            batch_first = self._layout.batch_first.issuperset(wanted)
            self._session = Session(self._model, self._folder, wanted, batch_first)
        return self._session.run(batch)

    def _scores(self, outputs: dict[str, Tensor]) -> NDArray[Any] | None:
        """Return the first output with one row an input, or else a language model's logits."""
        rows = [name for name, tensor in outputs.items() if _is_vector(tensor.values)]
        if not rows:
            logits = outputs.get("logits")
            return logits.values if logits and logits.values.ndim == 3 else None
        if len(rows) > 1:
            self._outputs = rows[:1]  # so that the warning comes once
            message = f"The graph has several outputs, and the class was taken from {rows[0]!r}."
            warnings.warn(message, AssumptionWarning, stacklevel=2)
        scores = flatten(outputs[rows[0]].values)
        if scores.shape[1] > 1:
            return scores
        if self.lowest_wins:
            raise InputError("lowest_wins is for several outputs, but there is only one")
        return scores - 0.5 if self._layout.source(rows[0]).op_type == "Sigmoid" else scores


def _is_vector(values: NDArray[Any]) -> bool:
    return sum(length > 1 for length in values.shape[1:]) <= 1


def _channel_axis(tensor: Tensor, known: int | None) -> int:
    """Return the axis of the channels. Before any layer, an image's is the shorter of its ends."""
    values, axes = tensor
    if known is not None and -len(axes) <= known < len(axes):
        return axes[known]
    return 1 if values.ndim > 3 and values.shape[1] < values.shape[-1] else -1
