"""The adapter for a Network."""

from collections.abc import Callable, Collection, Mapping
from itertools import chain

from nialg.arrays import Floats
from nialg.models.batches import one_array
from nialg.models.protocol import Feed, Model, Reading, Tap, digest
from nialg.networks.network import Network
from nialg.networks.unknowns import require_known


class NetworkModel(Model):
    """A Network, or a model that was converted to one, such as an MLPClassifier."""

    def __init__(self, network: Network) -> None:
        self._network, self.feature_names = network, network.input_names
        self.classes = network.classes
        self.output_threshold, self.lowest_wins = network.output_threshold, network.lowest_wins

    def read(self, inputs: Floats) -> Reading:
        require_known(self._network.unknown, "predictions")
        *hidden, outputs = self._network.forward(inputs)
        return Reading({f"layer {k}": values for k, values in enumerate(hidden, 1)}, outputs)

    def places(self) -> dict[str, str]:
        return {f"layer {k}": str(kind) for k, kind in enumerate(self._network.activations, 1)}

    def tap(self, feed: Feed, names: Collection[str], receive: Callable[[Tap], None]) -> Floats:
        sites, scores = self.read(one_array(feed))
        for name, values in sites.items():
            if name in names:
                receive(Tap(name, values, 1, activation=True))
        return scores

    def hidden_layers(self) -> Mapping[str, int]:
        return {name: layer for layer, name in enumerate(self.places(), 1)}

    def fingerprint(self) -> str:
        net = self._network
        activations = [(activation.name, float(activation.slope)) for activation in net.activations]
        description = net.sizes, activations, net.output_threshold, net.lowest_wins
        return digest(description, chain(*net.layers))

    def network(self, *, exact: bool = False) -> Network:
        return self._network
