"""Which layer and unit each variable xi stands for."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple, TypeAlias

from nialg.codes.words import neuron_count, whole_number
from nialg.errors import InputError
from nialg.networks.network import Network
from nialg.public import public

# Layer 0 is the input and layer 1 the first hidden layer. None is every hidden layer.
Layers: TypeAlias = int | Iterable[int] | None

_LONGEST = 500  # characters of a name


@public("nialg")
class Neuron(NamedTuple):
    """The unit of a network that a variable xi stands for.

    Attributes:
        layer: 0 for the input, 1 for the first hidden layer, and so on.
        unit: The place in that layer, counting from 0. It is the row of the layer's W.

    Examples:
        >>> print(Neuron(layer=2, unit=0))
        layer 2 unit 0
    """

    layer: int
    unit: int

    def __str__(self) -> str:
        return f"layer {self.layer} unit {self.unit}" if self.layer else f"input {self.unit}"


def choose_layers(layers: Layers, hidden: int) -> tuple[int, ...]:
    """Check a choice among `hidden` hidden layers and the input, and return it sorted."""
    if layers is None:
        if not hidden:
            raise InputError(
                "the model has no dense hidden layer, so it has no neurons to read by default: "
                "nialg.sites lists the places that at= (--at) can name"
            )
        return tuple(range(1, hidden + 1))
    listed = layers if isinstance(layers, Iterable) and not isinstance(layers, str) else [layers]
    chosen = sorted(whole_number(layer, "a layer") for layer in listed)
    if not chosen or len(set(chosen)) != len(chosen):
        raise InputError(f"layers must list one or more layers, each once, not {chosen}")
    if chosen[-1] > hidden:
        raise InputError(
            f"there is no hidden layer {chosen[-1]}: the model has {hidden}, and 0 is the input"
        )
    return tuple(chosen)


def list_neurons(layers: Sequence[int], widths: Sequence[int]) -> tuple[Neuron, ...]:
    """List the neurons x1, x2, ... of the given layers, which have the given widths."""
    neuron_count(sum(widths))
    pairs = zip(layers, widths, strict=True)
    return tuple(Neuron(layer, unit) for layer, width in pairs for unit in range(width))


def is_name(text: str) -> bool:
    """Tell whether text can name a neuron, which asks as much as a ring does of its variables."""
    return bool(text.strip()) and text.isprintable() and len(text) <= _LONGEST


def neuron_names(names: Iterable[str], count: int) -> tuple[str, ...]:
    """Check the names of `count` neurons, and return them as plain strings."""
    ordered = isinstance(names, Iterable) and not isinstance(names, str | Set)
    listed = list(names) if ordered else [""]
    if not all(isinstance(name, str) and is_name(name) for name in listed):
        raise InputError(
            f"names must list one line of text, of 1 to {_LONGEST} characters, for each neuron, "
            f"not {names!r:.60}"
        )
    if len(listed) != count:
        raise InputError(f"there are {count:,} neurons but {len(listed):,} names")
    if len(set(listed)) != count:
        raise InputError(f"two neurons have the name {Counter(listed).most_common(1)[0][0]!r:.60}")
    return tuple(map(str, listed))


def neurons_of(network: Network, *, layers: Layers = None) -> tuple[Neuron, ...]:
    """List the neurons x1, x2, ... of a network's words on `layers`.

    >>> neurons_of(Network([([[1], [2]], None), ([[1, 1]], None)]))
    (Neuron(layer=1, unit=0), Neuron(layer=1, unit=1))
    """
    chosen = choose_layers(layers, len(network.activations))
    return list_neurons(chosen, [network.sizes[layer] for layer in chosen])
