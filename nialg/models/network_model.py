"""The adapter for a Network."""

from collections.abc import Collection, Mapping
from itertools import chain

from nialg.arrays import Floats, flatten
from nialg.errors import InputError
from nialg.models.batches import one_array
from nialg.models.protocol import Feed, Head, Model, Receive, Scores, Tap, digest
from nialg.networks.grading import HEAD
from nialg.networks.network import Network
from nialg.networks.unknowns import require_known


class NetworkModel(Model):
    """A Network. `refusal_of_proofs` says why it is only a rounded copy of the user's model."""

    def __init__(self, network: Network, refusal_of_proofs: str = "") -> None:
        self._network, self.feature_names = network, network.input_names
        self.classes, self.lowest_wins = network.classes, network.lowest_wins
        self._refusal_of_proofs = refusal_of_proofs

    def read(self, inputs: Floats) -> list[Floats]:
        """Return each hidden layer's pre-activations, and then the outputs."""
        require_known(self._network.unknown, "predictions")
        return self._network.forward(inputs)

    def places(self) -> dict[str, str]:
        return {f"layer {k}": str(kind) for k, kind in enumerate(self._network.activations, 1)}

    def tap(self, feed: Feed, names: Collection[str], receive: Receive, start: int) -> list[Scores]:
        network = self._network
        inputs = one_array(feed, start)
        *hidden, outputs = self.read(inputs)
        for name, values, activation in zip(
            self.places(), hidden, network.activations, strict=True
        ):
            if name in names:
                receive(Tap(name, values, 1, activation=True, relu=activation.name == "relu"))
        if HEAD in names:
            receive(
                Tap(HEAD, network.activations[-1](hidden[-1]) if hidden else flatten(inputs), 1)
            )
        return [Scores(outputs, network.output_threshold)]

    def head(self) -> Head:
        network = self._network
        require_known(network.unknown, "predictions")
        last = [activation.name for activation in network.activations[-1:]]
        return Head(
            *network.layers[-1],
            lowest_wins=network.lowest_wins,
            output_threshold=network.output_threshold,
            non_negative=last in (["relu"], ["step"], ["sigmoid"]),
        )

    def default_sites(self, feed: Feed) -> Network:
        return self._network

    def hidden_layers(self) -> Mapping[str, int]:
        layers = {name: layer for layer, name in enumerate(self.places(), 1)}
        if [activation.name for activation in self._network.activations[-1:]] == ["relu"]:
            layers[HEAD] = len(layers)  # above 0, a ReLU's output is its input
        return layers

    def fingerprint(self) -> str:
        net = self._network
        activations = [(activation.name, float(activation.slope)) for activation in net.activations]
        description = net.sizes, activations, net.output_threshold, net.lowest_wins
        return digest(description, chain(*net.layers))

    def network(self, *, exact: bool = False) -> Network:
        if exact and self._refusal_of_proofs:
            raise InputError(self._refusal_of_proofs)
        return self._network
