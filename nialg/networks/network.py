"""A feed-forward network: affine layers with an activation between each and the next."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.errors import InputError
from nialg.networks.activations import Activation, Activations, per_layer
from nialg.networks.arrays import Floats, as_numbers, finite_inputs, flatten, frozen
from nialg.networks.classes import Label, class_labels, decide


class Network:
    """An immutable network, from (W, b) pairs with W out x in. The last layer is affine.

    The class is the first largest output, or the first lowest with `lowest_wins`. A single
    output gives the second class when it is at least `output_threshold`. A bias may be None.

    >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
    >>> xor
    <Network 2-2-1, step>
    >>> xor.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist()
    [0, 1, 1, 0]
    """

    __slots__ = ("_activations", "_classes", "_layers", "_lowest_wins", "_output_threshold")

    def __init__(
        self,
        layers: Iterable[tuple[Any, Any]],
        *,
        activation: Activations = "relu",
        output_threshold: float = 0.0,
        lowest_wins: bool = False,
        classes: Iterable[Label] | None = None,
    ) -> None:
        self._layers = _checked_layers(layers)
        self._activations = per_layer(activation, len(self._layers) - 1)
        outputs = self.sizes[-1]
        if frozen(output_threshold, "output_threshold").ndim:
            raise InputError(f"output_threshold must be one number, not {output_threshold!r:.60}")
        self._output_threshold: float = float(output_threshold)
        self._lowest_wins: bool = bool(lowest_wins)
        if outputs > 1 and self._output_threshold:
            raise InputError(f"output_threshold is for one output, but there are {outputs}")
        if outputs == 1 and lowest_wins:
            raise InputError("lowest_wins is for several outputs, but there is only one")
        self._classes: tuple[Label, ...] = class_labels(classes, outputs)

    @property
    def layers(self) -> tuple[tuple[Floats, Floats], ...]:
        """Each layer's read-only (W, b)."""
        return self._layers

    @property
    def activations(self) -> tuple[Activation, ...]:
        """Each hidden layer's activation."""
        return self._activations

    @property
    def sizes(self) -> tuple[int, ...]:
        """The widths of the input, of each hidden layer and of the output."""
        return (self._layers[0][0].shape[1], *(len(bias) for _, bias in self._layers))

    @property
    def classes(self) -> tuple[Label, ...]:
        """The label of each class."""
        return self._classes

    @property
    def output_threshold(self) -> float:
        """The least value at which a single output gives the second class."""
        return self._output_threshold

    @property
    def lowest_wins(self) -> bool:
        """Whether the class is the lowest output rather than the largest."""
        return self._lowest_wins

    def __call__(self, inputs: Any) -> Floats:
        """The outputs for a batch (images are flattened), or for one input given as a vector."""
        return self.forward(inputs)[-1]

    def pre_activations(self, inputs: Any) -> list[Floats]:
        """For each hidden layer, W.(previous layer's output) + b."""
        return self.forward(inputs)[:-1]

    def predict(self, inputs: Any) -> NDArray[Any]:
        """The class of each input."""
        winners = decide(self(inputs), self._output_threshold, self._lowest_wins)
        return np.asarray(self._classes)[winners]

    def forward(self, inputs: Any) -> list[Floats]:
        """Each hidden layer's pre-activations and then the outputs, from one pass."""
        array = as_numbers(inputs, "the inputs")
        rows = flatten(np.atleast_2d(array))
        if rows.shape[1] != self.sizes[0]:
            extra = array.ndim == 2 and rows.shape[1] == self.sizes[0] + 1
            hint = "is one column the label?" if extra else "give one input a row"
            raise InputError(
                f"the network takes {self.sizes[0]} values for each input, but got "
                f"{rows.shape[1]} (the inputs have shape {array.shape}; {hint})"
            )
        signal = finite_inputs(rows)
        values: list[Floats] = []
        with np.errstate(over="ignore", invalid="ignore"):
            for depth, (weights, bias) in enumerate(self._layers):
                if depth:
                    signal = self._activations[depth - 1](values[-1])
                values.append(signal @ weights.T + bias)
                if not np.isfinite(values[-1]).all():
                    raise InputError(f"layer {depth + 1} overflows float64: scale the inputs")
        return values if array.ndim > 1 else [value[0] for value in values]

    def replace(self, **options: Any) -> "Network":
        """The same layers with some of the constructor's options changed."""
        return Network(self._layers, **self._options() | options)

    def to_torch(self) -> Any:
        """A float64 `torch.nn.Sequential` with the same outputs.

        A module has no place for `classes`, `output_threshold` or `lowest_wins`.
        """
        from nialg.networks.torch_export import sequential

        return sequential(self._layers, self._activations)

    def _options(self) -> dict[str, Any]:
        return {
            "activation": self._activations,
            "output_threshold": self._output_threshold,
            "lowest_wins": self._lowest_wins,
            "classes": self._classes,
        }

    def _key(self) -> tuple[object, ...]:
        numbers = (array.tobytes() for layer in self._layers for array in layer)
        return (self.sizes, *self._options().values(), *numbers)

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Network) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, because unpickled arrays are writeable.
        return partial(Network, **self._options()), (self._layers,)

    def __repr__(self) -> str:
        names = [str(activation) for activation in self._activations]
        parts = ["-".join(map(str, self.sizes)), *(names[:1] if len(set(names)) == 1 else names)]
        if self._output_threshold:
            parts.append(f"output threshold {self._output_threshold!r}")
        if self._lowest_wins:
            parts.append("lowest output wins")
        if self._classes != tuple(range(len(self._classes))):
            parts.append(f"classes {self._classes}")
        return f"<Network {', '.join(parts)}>"


def _checked_layers(layers: Iterable[tuple[Any, Any]]) -> tuple[tuple[Floats, Floats], ...]:
    try:
        pairs = [(weights, bias) for weights, bias in layers]
    except (TypeError, ValueError):
        pairs = []
    if not pairs:
        raise InputError("a network needs one or more layers, each a pair (W, b)")
    checked: list[tuple[Floats, Floats]] = []
    for number, (weights, bias) in enumerate(pairs, 1):
        weights = frozen(weights, f"layer {number}'s weights")
        if weights.ndim != 2 or not weights.size:
            raise InputError(
                f"layer {number}'s weights must be an out x in matrix, not shape {weights.shape}"
            )
        bias = frozen(np.zeros(len(weights)) if bias is None else bias, f"layer {number}'s bias")
        if bias.shape != (len(weights),):
            raise InputError(
                f"layer {number} has {len(weights)} rows of weights but a bias of shape "
                f"{bias.shape}; W is out x in"
            )
        if checked and weights.shape[1] != len(checked[-1][1]):
            raise InputError(
                f"layer {number} takes {weights.shape[1]} values but layer {number - 1} "
                f"gives {len(checked[-1][1])}; W is out x in"
            )
        checked.append((weights, bias))
    return tuple(checked)
