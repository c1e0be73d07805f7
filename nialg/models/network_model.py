"""The adapter for a Network."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from numpy.typing import NDArray

from nialg.arrays import Floats, finite_inputs, flatten
from nialg.errors import InputError
from nialg.models.batches import numbers_of
from nialg.models.protocol import INPUT, Feed, Head, Model, Receive, Scores, Tap
from nialg.networks.grading import HEAD
from nialg.networks.network import Network, evaluator, fingerprint_of
from nialg.networks.rounding import Signal
from nialg.networks.unknowns import require_known


class NetworkModel(Model):
    """A Network. `refusal_of_proofs` says why it is only a rounded copy of the user's model.

    The site "layer k" holds that layer's pre-activations, and "layer k@input" what it takes in.
    """

    def __init__(self, network: Network, refusal_of_proofs: str = "") -> None:
        self._network = network
        self._refusal_of_proofs = refusal_of_proofs
        self.feature_names = network.input_names
        self.classes = network.classes
        self.lowest_wins = network.lowest_wins

    def read(self, inputs: NDArray[Any]) -> list[Floats]:
        """Return each hidden layer's pre-activations, and then the outputs."""
        require_known(self._network.unknown, "predictions")
        return self._network.forward(inputs)

    def places(self) -> dict[str, str]:
        return {f"layer {k}": str(kind) for k, kind in enumerate(self._network.activations, 1)}

    def tap(self, feed: Feed, names: Collection[str], receive: Receive, start: int) -> list[Scores]:
        network = self._network
        inputs = self._inputs(feed)
        try:
            *hidden, outputs = self.read(inputs)
        except InputError:
            finite_inputs(inputs, start)  # which names the input by its index among all
            raise
        errors: list[tuple[Floats, Floats]] = []

        def passed_on(name: str, layer: int) -> Tap:
            """Return what a layer gives to the next. Layer 0 is the input."""
            if not layer:
                return Tap(name, flatten(finite_inputs(inputs)), 1)
            activation = network.activations[layer - 1]
            tap = Tap(name, activation(hidden[layer - 1]), 1, non_negative=activation.non_negative)
            return tap._replace(signal=partial(signal, layer, True))

        def signal(layer: int, activated: bool) -> Signal:
            if not errors:
                errors.extend(evaluator(network).errors(flatten(inputs), hidden))
            error = errors[layer - 1][activated]
            return Signal(evaluator(network).exact, flatten(inputs), layer, activated, error)

        for layer, activation in enumerate(network.activations, 1):
            name = f"layer {layer}"
            if name + INPUT in names:
                receive(passed_on(name + INPUT, layer - 1))
            if name in names:
                relu = activation.name == "relu"
                exact = partial(signal, layer, False)
                receive(Tap(name, hidden[layer - 1], 1, activation=True, relu=relu, signal=exact))
        if HEAD in names:
            receive(passed_on(HEAD, len(hidden)))
        return [Scores(outputs, network.output_threshold)]

    def head(self, feed: Feed | None = None) -> Head:
        network = self._network
        # The units of the input do not matter to what holds for every input.
        require_known(set(network.unknown) - {"units"}, "classes")
        return Head(
            *network.layers[-1],
            lowest_wins=network.lowest_wins,
            output_threshold=network.output_threshold,
            non_negative=any(activation.non_negative for activation in network.activations[-1:]),
        )

    def default_sites(self, feed: Feed) -> "Model":
        return self

    def hidden_layers(self) -> Mapping[str, int]:
        layers = {name: layer for layer, name in enumerate(self.places(), 1)}
        if [activation.name for activation in self._network.activations[-1:]] == ["relu"]:
            layers[HEAD] = len(layers)  # above 0, a ReLU's output is its input
        return layers

    def fingerprint(self) -> str:
        return fingerprint_of(self._network)

    def network(self, *, exact: bool = False) -> Network | None:
        if exact and self._refusal_of_proofs:
            raise InputError(self._refusal_of_proofs)
        return self._network

    def _inputs(self, feed: Feed) -> NDArray[Any]:
        """Return what the network takes for a batch."""
        return numbers_of(feed)
