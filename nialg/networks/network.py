"""A feed-forward network: affine layers with an activation between each and the next."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.arrays import Floats, as_numbers, check_columns, finite_inputs, flatten, frozen
from nialg.codes.words import whole_number
from nialg.errors import InputError
from nialg.networks.activations import Activation, Activations, per_layer
from nialg.networks.classes import Label, class_labels, decide
from nialg.networks.exact import ExactNetwork
from nialg.networks.rounding import Evaluator
from nialg.networks.unknowns import Subject, checked_unknowns, require_known
from nialg.networks.values import Value, digest
from nialg.public import public

if TYPE_CHECKING:
    import torch

_RANGE_SLACK = 1e-6  # relative: a bound that was rounded in a file still counts as inside


@public("nialg")
@dataclass(frozen=True, eq=False, repr=False, init=False)
class Network(Value):
    """An immutable feed-forward network. An activation follows every layer but the last.

    Its words and classes are those of exact arithmetic on its float64 weights, so they never
    depend on the batch. Only a sigmoid or a tanh is rounded, and the same way in every batch.
    Equality ignores `input_range` and the options after it.

    Args:
        layers: A pair (W, b) for each layer, with W of shape out x in. A bias may be None.
        activation: "step", "relu", "leaky_relu", "leaky_relu:0.1", "sigmoid" or "tanh", or a
            list with one of them for each hidden layer.
        output_threshold: A single output gives the second class when it is at least this.
        lowest_wins: With several outputs, the class is the first lowest, not the first largest.
        classes: The label of each class, all numbers or all strings. The default is 0, 1, ...
        input_range: The (lower, upper) bounds of the inputs that the network was made for. Each
            is one number or one for each input, and may be infinite. Data outside them is refused.
        input_shape: The shape of one input, such as (3, 32, 32). Data whose axes contradict it
            is refused, and flat rows are accepted.
        input_names: The name of each input. A data frame is checked against them.
        logits: Whether the outputs are those before a final softmax, sigmoid or tanh, which was
            left out when the model was read. It is "sigmoid" if that is known to be the one.
        unknown: What the network's file left open, for `check_provable`. `load_network` sets it.

    Attributes:
        layers: Each layer's read-only (W, b).
        activations: Each hidden layer's activation.

    Raises:
        InputError: A weight is not finite, the shapes do not fit, or an option does not apply.

    Examples:
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> xor
        <Network 2-2-1, step>
        >>> xor.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist()
        [0, 1, 1, 0]
    """

    layers: tuple[tuple[Floats, Floats], ...]
    activations: tuple[Activation, ...]
    output_threshold: float
    lowest_wins: bool
    classes: tuple[Label, ...]
    input_range: tuple[Floats, Floats] | None = field(compare=False)
    input_shape: tuple[int, ...] | None = field(compare=False)
    input_names: tuple[str, ...] | None = field(compare=False)
    logits: bool | Literal["sigmoid"] = field(compare=False)
    unknown: tuple[str, ...] = field(compare=False)

    def __init__(
        self,
        layers: Iterable[tuple[ArrayLike, ArrayLike | None]],
        *,
        activation: Activations = "relu",
        output_threshold: float = 0.0,
        lowest_wins: bool = False,
        classes: Iterable[Label] | None = None,
        input_range: tuple[ArrayLike, ArrayLike] | None = None,
        input_shape: Iterable[int] | None = None,
        input_names: Iterable[str] | None = None,
        logits: bool | Literal["sigmoid"] = False,
        unknown: Iterable[str] = (),
    ) -> None:
        checked = _checked_layers(layers)
        inputs, outputs = checked[0][0].shape[1], len(checked[-1][1])
        if (threshold := frozen(output_threshold, "output_threshold")).ndim:
            raise InputError(f"output_threshold must be one number, not {output_threshold!r:.60}")
        if outputs > 1 and threshold:
            raise InputError(f"output_threshold is for one output, but there are {outputs}")
        if outputs == 1 and lowest_wins:
            raise InputError("lowest_wins is for several outputs, but there is only one")
        vars(self).update(
            layers=checked,
            activations=per_layer(activation, len(checked) - 1),
            output_threshold=float(threshold),
            lowest_wins=bool(lowest_wins),
            classes=class_labels(classes, outputs),
            input_range=None if input_range is None else _checked_range(input_range, inputs),
            input_shape=None if input_shape is None else _checked_shape(input_shape, inputs),
            input_names=None if input_names is None else _checked_names(input_names, inputs),
            logits="sigmoid" if logits == "sigmoid" else bool(logits),
            unknown=checked_unknowns(unknown),
        )

    @property
    def sizes(self) -> tuple[int, ...]:
        """The widths of the input, of each hidden layer and of the output."""
        return (self.layers[0][0].shape[1], *(len(bias) for _, bias in self.layers))

    def __call__(self, inputs: ArrayLike) -> Floats:
        """Compute the outputs.

        Args:
            inputs: A batch or one input, as for `forward`.

        Returns:
            An inputs x outputs array, or a vector for one input.
        """
        return self.forward(inputs)[-1]

    def pre_activations(self, inputs: ArrayLike) -> list[Floats]:
        """Compute W.(previous layer's output) + b for each hidden layer.

        Args:
            inputs: A batch or one input, as for `forward`.

        Returns:
            An inputs x units array for each hidden layer.
        """
        return self.forward(inputs)[:-1]

    def predict(self, inputs: ArrayLike) -> NDArray[np.generic]:
        """Classify inputs.

        Args:
            inputs: A batch or one input, as for `forward`.

        Returns:
            The label of each input's class.

        Raises:
            InputError: As for `forward`, or it is unknown which output is the class.
        """
        require_known(self.unknown, "predictions")
        winners = decide(self(inputs), self.output_threshold, self.lowest_wins)
        return np.asarray(self.classes)[winners]

    def forward(self, inputs: ArrayLike) -> list[Floats]:
        """Compute every layer's values in one pass.

        Their last digits may vary with the batch. A pre-activation's sign and the class do not.

        Args:
            inputs: A batch with one input a row (images are flattened), or one input as a vector.

        Returns:
            Each hidden layer's pre-activations, and then the outputs.

        Raises:
            InputError: The inputs are not finite, have the wrong shape or columns, or lie outside
                `input_range`; or a layer overflows.

        Examples:
            >>> Network([([[1, 1, 1]], None), ([[2]], None)]).forward([1e20, -1, -1e20])
            [array([-1.]), array([0.])]
        """
        array = as_numbers(inputs, "the inputs")
        rows = flatten(np.atleast_2d(array))
        if rows.shape[1] != self.sizes[0]:
            extra = array.ndim == 2 and rows.shape[1] == self.sizes[0] + 1
            hint = "is one column the label?" if extra else "give one input a row"
            raise InputError(
                f"the network takes {self.sizes[0]} values for each input, but got "
                f"{rows.shape[1]} (the inputs have shape {array.shape}; {hint})"
            )
        if not same_order(self.input_shape or (), array.shape[1:]):
            raise InputError(
                f"the network takes inputs of shape {self.input_shape}, but each has the shape "
                f"{array.shape[1:]}: transpose the data's axes into the network's order"
            )
        # One row of a data frame has its columns' names as its index.
        columns = getattr(inputs, "columns", inputs.keys() if hasattr(inputs, "keys") else None)
        check_columns(self.input_names, None if columns is None else [*columns], "the network")
        whole = rows.dtype.kind != "f"  # so they are finite, and need no pass to show it
        rows = np.ascontiguousarray(rows, np.float64) if whole else finite_inputs(rows)
        if self.input_range is not None:
            _check_inside(rows, *self.input_range)
        values, _ = self._evaluator.settled(rows)
        return values if array.ndim > 1 else [value[0] for value in values]

    def check_provable(self, about: Subject) -> None:
        """Refuse a proof that would rest on something which the network's file left unknown.

        Every check on a box calls this, so that no proof is about another network or claim.

        Args:
            about: What the claim speaks of: "words" alone, "classes", or the outputs' "values".

        Raises:
            InputError: The claim depends on something unknown. The message names the option of
                `load_network` that settles it.

        Examples:
            >>> Network([([[1], [2]], None)], unknown=["winner"]).check_provable("words")
        """
        if about not in get_args(Subject):
            raise InputError(f"about must be one of {get_args(Subject)}, not {about!r:.40}")
        require_known(self.unknown, about)

    def replace(self, **options: object) -> "Network":
        """Make a network with the same layers and other options.

        Args:
            **options: Keyword arguments of `Network`. The others stay as they are. Giving
                `lowest_wins` settles which output is the class, if that was unknown.

        Returns:
            The new network.

        Raises:
            InputError: An option does not apply to these layers.

        Examples:
            >>> Network([([[1], [2]], None)]).replace(classes=["cat", "dog"])
            <Network 1-2, classes ('cat', 'dog')>
        """
        arguments = self._arguments()
        if "lowest_wins" in options:
            arguments["unknown"] = set(self.unknown) - {"winner", "costs"}
        arguments.update(options)
        return Network(**arguments)

    def to_torch(self) -> "torch.nn.Sequential":
        """Convert the network to torch.

        Returns:
            A float64 module with the same outputs. It has no place for `classes`,
            `output_threshold` or `lowest_wins`.

        Raises:
            MissingExtraError: torch is not installed.
        """
        from nialg.networks.torch_export import sequential

        return sequential(self.layers, self.activations)

    @cached_property
    def _evaluator(self) -> Evaluator:
        rule = self.output_threshold, self.lowest_wins
        return Evaluator(ExactNetwork(self.layers, self.activations, *rule))

    @cached_property
    def _fingerprint(self) -> str:
        activations = [
            (activation.name, float(activation.slope)) for activation in self.activations
        ]
        description = self.sizes, activations, self.output_threshold, self.lowest_wins
        return digest(description, chain(*self.layers))

    def _arguments(self) -> dict[str, Any]:
        arguments = super()._arguments()
        arguments["activation"] = arguments.pop("activations")
        return arguments

    def __repr__(self) -> str:
        names = [str(activation) for activation in self.activations]
        parts = ["-".join(map(str, self.sizes)), *(names[:1] if len(set(names)) == 1 else names)]
        if self.output_threshold:
            parts.append(f"output threshold {self.output_threshold!r}")
        if self.lowest_wins:
            parts.append("lowest output wins")
        if self.classes != tuple(range(len(self.classes))):
            parts.append(f"classes {self.classes}")
        return f"<Network {', '.join(parts)}>"


def evaluator(network: Network) -> Evaluator:
    """Return the network's evaluator, for callers that need its plain or its exact pass."""
    return network._evaluator


def fingerprint_of(network: Network) -> str:
    """Return a digest of what gives a network its words and classes."""
    return network._fingerprint


def same_order(shape: Sequence[int], other: Sequence[int]) -> bool:
    """Tell whether one shape only merges or splits axes of the other, which moves no value."""
    ours, theirs = ({*np.cumprod((1, *axes))} for axes in (shape, other))
    return ours <= theirs or theirs <= ours


@np.errstate(over="ignore")  # some files give the largest float as a bound
def _check_inside(rows: Floats, lower: Floats, upper: Floats) -> None:
    """Refuse data outside the range. The evaluator of .nnet files would clip it."""
    ends = np.array([rows.min(axis=0, initial=np.inf), rows.max(axis=0, initial=-np.inf)])
    slack = _RANGE_SLACK * np.nan_to_num(np.abs(ends) + np.nan_to_num(upper - lower, posinf=0))
    outside = np.array([ends[0] + slack[0] < lower, ends[1] - slack[1] > upper])
    if outside.any():
        end, k = np.argwhere(outside)[0]
        raise InputError(
            f"the data has {ends[end, k]:g} in column {k}, outside the range that the network is "
            f"made for, [{lower[k]:g}, {upper[k]:g}]. Check the units: a .nnet file takes raw "
            "inputs, or normalised ones with --normalised (normalised=True). If they are right, "
            "clip the data to the range, or lift it with network.replace(input_range=None)"
        )


def _checked_names(names: Iterable[str], inputs: int) -> tuple[str, ...]:
    listed = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else ()
    if len(listed) != inputs or not all(isinstance(name, str) for name in listed):
        raise InputError(f"input_names must be {inputs} strings, not {names!r:.60}")
    return tuple(map(str, listed))


def _checked_range(bounds: Any, inputs: int) -> tuple[Floats, Floats]:
    try:
        lower, upper = (np.broadcast_to(np.array(end, float).ravel(), inputs) for end in bounds)
        if (lower <= upper).all():
            return lower, upper
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"input_range must be a pair lower <= upper, each of 1 or {inputs} numbers, "
        f"not {bounds!r:.60}"
    )


def _checked_shape(shape: Iterable[int], inputs: int) -> tuple[int, ...]:
    listed = shape if isinstance(shape, Iterable) else [shape]
    axes = tuple(whole_number(length, "an axis of input_shape", 1) for length in listed)
    if math.prod(axes) != inputs:
        raise InputError(f"input_shape {axes} does not hold the network's {inputs} input values")
    return axes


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
