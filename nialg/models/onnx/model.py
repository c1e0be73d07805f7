"""The adapter for an ONNX graph. Its sites are its tensors, and onnxruntime computes them."""

import math
import re
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from nialg.arrays import flatten
from nialg.errors import InputError
from nialg.models.network_model import NetworkModel
from nialg.models.onnx.head import GraphHead
from nialg.models.onnx.inputs import Signature
from nialg.models.onnx.layout import Layout
from nialg.models.onnx.operators import RECTIFIERS, SIGMOIDS, SQUASHES, find_head
from nialg.models.onnx.session import Session, Tensor, running
from nialg.models.protocol import (
    INPUT,
    Defaults,
    Feed,
    Head,
    Model,
    Receive,
    Scores,
    Tap,
    no_head,
)
from nialg.networks.grading import HEAD
from nialg.networks.network import Network
from nialg.networks.values import digest

_SCORES = re.compile(r"((class|output)_)?(logits?|probs?|probabilit(y|ies)|scores)", re.IGNORECASE)
_COMPARISONS = {"Binarizer", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Round"}


class OnnxModel(Model):
    """A graph whose external data, if it has any, lies in `folder`.

    `chain` is the graph as a Network, which gives its words when no site is named, or else the
    reason that it has none. `content` is a digest of its files.
    """

    rounds = True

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
        self._head_checked = False  # whether a batch has shown the shapes around the last layer
        self.arguments, self.lowest_wins = tuple(self._signature.types), lowest_wins
        owner = chain if isinstance(chain, Network) else self._head
        self.classes = owner.classes if owner else None

    def places(self) -> dict[str, str]:
        kinds = {name: node.op_type for name, node in self._layout.makers.items()}
        for name, activation in self._layout.activated.items():
            kinds[name] += f", into {activation.op_type}"
        return kinds

    def tap(self, feed: Feed, names: Collection[str], receive: Receive, start: int) -> list[Scores]:
        exact = self._exact_head() if set(names) == {HEAD} else None
        self.rounds = exact is None
        if exact:
            sign = self._last_layer.head.non_negative
            return exact.tap(feed, names, lambda t: receive(t._replace(non_negative=sign)), start)
        layout = self._layout
        read = {}
        for name, node in layout.makers.items():
            if name + INPUT in names:
                live = (n for n in node.input if n in layout.makers or n in self.arguments)
                read[name + INPUT] = next(live, name + INPUT)
            if name in names:
                # As in torch, an activation that is never negative gives what goes into it.
                read[name] = node.input[0] if node.op_type in RECTIFIERS else name
        around_head = self._last_layer.tensors if HEAD in names else set()
        tensors = self._run(feed, {*read.values(), *self._outputs, *around_head})
        for name, source in read.items():
            if tensor := tensors.get(source):
                cut = 0 if name.endswith(INPUT) else layout.cut(source)
                values = tensor.values - cut if cut else tensor.values
                axis, guessed = _channel_axis(tensor, layout.axes.get(source))
                activation = layout.activated.get(source)
                relu = activation is not None and activation.op_type == "Relu"
                receive(Tap(name, values, axis, activation is not None, None, guessed, relu))
        if HEAD in names:
            layer = self._last_layer
            layer.check(tensors)
            self._head_checked = True
            values = flatten(tensors[layer.source].values)
            receive(Tap(HEAD, values, 1, non_negative=layer.head.non_negative))
        return self._scores({name: tensors[name] for name in self._outputs if name in tensors})

    def head(self, feed: Feed | None = None) -> Head:
        if not (self._head_checked or self._exact_head()):
            if feed is None:
                raise InputError('a graph shows its shapes only as it runs: capture at="@head"')
            self.tap(feed, {HEAD}, lambda _: None, 0)
        # A logit of exactly 0 gives the probabilities 1 - p and p a tie, which the first wins.
        threshold = math.ulp(0.0) if self._head and self._head.positive else 0.0
        return self._last_layer.head._replace(output_threshold=threshold)

    def hidden_layers(self) -> Mapping[str, int]:
        exact = None if self.rounds else self._exact_head()
        return exact.hidden_layers() if exact else {}

    def default_sites(self, feed: Feed) -> Defaults | Model:
        if isinstance(self._chain, Network):
            return NetworkModel(self._chain)
        tensors = self._run(feed, self._hidden)
        hidden = [name for name in self._hidden if name in tensors]
        dense = [n for n in hidden if n in self._layout.dense and _is_vector(tensors[n].values)]
        if not hidden:
            raise InputError(
                "the graph has no hidden activation: name the tensors to read with at= (--at); "
                "nialg.sites (nialg sites) lists them"
            )
        convolved = self._layout.convolved - self._layout.dense
        unread = tuple(name for name in self._hidden if name in convolved)
        return Defaults(tuple(dense or hidden[-1:]), dense=bool(dense), unread=unread)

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

    def _exact_head(self) -> NetworkModel | None:
        """Return the graph's Network, if it has one whose last layer is the graph's own."""
        head = self._last_layer.head
        if not isinstance(self._chain, Network):
            return None
        same = all(map(np.array_equal, self._chain.layers[-1], (head.weights, head.bias)))
        return NetworkModel(self._chain) if same and self._chain.activations else None

    @cached_property
    def _last_layer(self) -> GraphHead:
        if len(self._outputs) != 1:
            raise no_head("it has no one output of scores: choose one, as in model.onnx:NAME")
        positive = self._head and self._head.positive
        if positive and self._layout.source(positive).op_type != "Sigmoid":
            raise no_head("the probability of its second class is not a sigmoid")
        return GraphHead(self._model, self._folder, positive or self._outputs[0], self.lowest_wins)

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
        # The result of a ReLU that goes on into other nodes is a hidden layer.
        operands = {name for node in self._model.graph.node for name in node.input}
        ends = [n for n in outputs if n not in operands or self._layout.source(n).op_type != "Relu"]
        return list(filter(_SCORES.fullmatch, outputs)) or ends

    @cached_property
    def _hidden(self) -> list[str]:
        """What goes into each activation, but for a Sigmoid or a Tanh of the scores."""
        last = self._head and self._head.positive
        ends = [self._layout.source(name, "Clip") for name in ([last] if last else self._outputs)]
        logits = {
            n for e in ends if e.op_type in ("Tanh", *SIGMOIDS) for n in (*e.input, *e.output)
        }
        return [name for name in self._layout.activated if name not in logits]

    def _run(self, feed: Feed, names: Collection[str]) -> dict[str, Tensor]:
        batch, wanted = self._signature.fit(feed), sorted(names)
        if not wanted:
            return {}
        if self._session is None or self._session.names != wanted:
            self._session = Session(self._model, self._folder, wanted)
        return self._session.run(batch)

    def _scores(self, outputs: dict[str, Tensor]) -> list[Scores]:
        """Return the output with one row an input, or else a language model's logits."""
        rows = [name for name, tensor in outputs.items() if _is_vector(tensor.values)]
        if not rows:
            logits = outputs.get("logits")
            return [Scores(logits.values)] if logits and logits.values.ndim == 3 else []
        scores = flatten(outputs[rows[0]].values)
        self._check_one_class(rows, scores.shape[1])
        if scores.shape[1] > 1:
            return [Scores(scores)]
        if self.lowest_wins:
            raise InputError("lowest_wins is for several outputs, but there is only one")
        operator = self._layout.source(rows[0], "Gather", "Slice", "Clip").op_type
        probability = operator in ("Softmax", *SIGMOIDS, *_COMPARISONS)
        return [Scores(scores, 0.5 if probability else 0.0)]

    def _check_one_class(self, rows: list[str], width: int) -> None:
        """Refuse outputs among which the class may be another than the first's largest entry."""
        layout, outputs = self._layout, [output.name for output in self._model.graph.output]
        # Logits and their probabilities give the same class.
        sources = [layout.source(name) for name in rows]
        sources = [layout.source(n.input[0]) if n.op_type in SQUASHES else n for n in sources]
        if len({tuple(node.output) for node in sources}) > 1:
            raise InputError(
                f"the graph's outputs {', '.join(map(repr, rows)):.200} may each hold the class "
                "scores: add the right one's name to the file's, as in model.onnx:NAME"
            )
        for name in outputs:
            operator = layout.source(name).op_type
            if operator in ("ArgMin", *_COMPARISONS) and (len(outputs) > 1 or width > 1):
                raise InputError(
                    f"the graph decides its output {name!r} by {operator}, as a multi-label model "
                    "may, and not by the largest score. To read words all the same, choose its "
                    "scores, as in model.onnx:NAME, and pass classes=[] (--class-names '')"
                )


def _is_vector(values: NDArray[Any]) -> bool:
    return sum(length > 1 for length in values.shape[1:]) <= 1


def _channel_axis(tensor: Tensor, known: int | None) -> tuple[int, bool]:
    """Return the axis of the channels, and whether another would do as well.

    Before any layer, an image's is the shorter of its ends.
    """
    values, axes = tensor
    if known is not None and -len(axes) <= known < len(axes):
        return axes[known], False
    axis = 1 if values.ndim > 3 and values.shape[1] < values.shape[-1] else -1
    return axis, values.ndim > 2 and values.shape[1] == values.shape[-1] > 1
