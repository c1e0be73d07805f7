"""What the variables of a rule or a relation stand for."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest

from nialg.algebra.ring import BooleanRing
from nialg.arrays import check_columns
from nialg.errors import InputError
from nialg.networks.capture import Capture, provenance
from nialg.networks.grading import HEAD, head_name, own_names, units_of_layers
from nialg.networks.network import Network, fingerprint_of
from nialg.networks.neurons import Neuron, choose_layers
from nialg.networks.provenance import check_same_model, check_same_words, hidden_layers
from nialg.public import public


@public("nialg")
@dataclass(frozen=True)
class Origin:
    """How the words were captured, so that a result is not applied to other neurons in silence.

    Attributes:
        layers: The layers in a word, in increasing order. Layer 0 is the input.
        widths: The number of neurons in each of those layers.
        strict: Whether a bit is [pre-activation > 0], and not [pre-activation >= 0].
        fingerprint: A digest of the model, or None if it is not known.
        names: The name of each neuron, or None if they are just x1, x2, ...
        sites: The name of each layer, if the capture was made with `at=`.
        pool: What became of the positions at those sites.
        preprocessing: What was done to the inputs, as text, or None if it is not known.
        site_layers: The model's hidden layer that each site is, if each is one.
        earlier_fingerprints: What earlier releases stored as the fingerprint of the same model.
        thresholds: Each neuron's thresholds, if the words are graded. `widths` then counts bits.
        skip_tokens: The ids of the tokens that were left out of the pooling.
        batch_form: The shapes of a batch, as JSON, with which to find the model's head again.
    """

    layers: tuple[int, ...]
    widths: tuple[int, ...]
    strict: bool = False
    fingerprint: str | None = None
    names: tuple[str, ...] | None = None
    sites: tuple[str, ...] | None = None
    pool: str | None = None
    preprocessing: str | None = None
    site_layers: tuple[int, ...] | None = field(default=None, compare=False)
    earlier_fingerprints: tuple[str, ...] = field(default=(), compare=False)
    thresholds: tuple[tuple[float, ...], ...] | None = None
    skip_tokens: tuple[int, ...] = ()
    batch_form: str | None = field(default=None, compare=False)

    @staticmethod
    def of(seen: Capture) -> "Origin":
        """Return the origin of a capture's words.

        Args:
            seen: The capture.
        """
        return Origin(**provenance(seen))

    @property
    def neurons(self) -> int:
        """The number of neurons in a word."""
        return sum(self.widths)

    @property
    def neuron_names(self) -> tuple[str, ...] | None:
        """The neurons' own names, one for each entry of `thresholds`; if not graded, `names`."""
        return self.names and own_names(self.names, self.thresholds)

    @cached_property
    def ring(self) -> BooleanRing:
        """The ring with one variable for each neuron, under its name."""
        return BooleanRing(self.names or self.neurons)

    def check(self, other: "Origin") -> None:
        """Refuse words of other neurons, of another model or of another preprocessing.

        Args:
            other: The origin of the other words.
        """
        check_same_words(vars(self), vars(other))

    def check_model(self, model: Network) -> tuple[int, ...]:
        """Refuse a network unless these words are its own, as far as is known.

        Args:
            model: The network that a claim about the words is to be proved of.

        Returns:
            The network's layers that make up a word.
        """
        words = vars(self)
        if (layers := hidden_layers(words)) is None:
            raise InputError(
                "these rules are about sites chosen with --at (at=) that are not the hidden layers "
                "of a dense network, as a proof needs: capture the words without that option"
            )
        chosen = choose_layers(layers, len(model.activations))
        widths = tuple(model.sizes[layer] for layer in chosen)
        units = units_of_layers(self.thresholds, self.widths) if self.thresholds else self.widths
        if widths != units:
            raise InputError(
                f"the rules are about layers with {units} neurons, but the network's layers "
                f"{layers} have {widths}"
            )
        check_same_model(words, {"fingerprint": fingerprint_of(model), "earlier_fingerprints": ()})
        if self.thresholds:
            self._check_names(model, chosen)
        return layers

    def _check_names(self, model: Network, layers: tuple[int, ...]) -> None:
        """Refuse graded neurons under other names than the network's, as in an edited file."""
        names = iter(self.neuron_names or ())
        for layer, site in zip_longest(layers, self.sites or ()):
            units = range(model.sizes[layer])
            given = [*islice(names, len(units))]
            if given == [str(Neuron(layer, unit)) for unit in units]:
                continue
            is_head = layer == len(model.activations) and given == [*map(head_name, units)]
            if not layer:
                check_columns(model.input_names, given, "the network")
            elif site in (None, HEAD) and not is_head:
                raise InputError(f"these words do not name the neurons of layer {layer} in order")
