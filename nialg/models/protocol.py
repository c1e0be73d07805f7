"""What nialg needs of a model: a batch goes in, and named pre-activations and scores come out.

`tap` hands over the values at a model's sites: those that the user named, or else its
`default_sites`. If none is named and the model is exactly a Network, that Network runs instead.

A new kind of model is a subclass of `Model`, and a line in `adapters.py` that recognises it.
"""

import math
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.networks.classes import Label
from nialg.networks.network import Network
from nialg.networks.rounding import Signal

if TYPE_CHECKING:
    import torch


Array: TypeAlias = Any  # a numpy array, or a torch tensor on any device
# One batch as the user gave it: one array, several by position, or several by name.
Feed: TypeAlias = Array | tuple[Array, ...] | dict[str, Array]


INPUT = "@input"  # after a site's name, it asks for what goes into that module


class Opaque(ABC):
    """Inputs that only their own model can read. As an array, they are their readable columns."""

    shape: tuple[int, ...]

    def __len__(self) -> int:
        return self.shape[0]

    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """Name the readable columns."""


class Tap(NamedTuple):
    """The values at one site, for one batch. They may be overwritten once they are received."""

    name: str
    values: Array  # with the batch on axis 0
    axis: int  # the axis that holds the channels, unless the user says otherwise
    activation: bool = False  # whether they are an activation's input
    mask: Array | None = None  # inputs x positions, 0 at padding; by default the attention_mask
    guessed: bool = False  # whether another axis may as well hold the channels
    relu: bool = False  # whether they are known to be the input of a ReLU
    non_negative: bool = False  # whether the structure shows that none is negative
    sparse: bool = False  # whether a 0 is an entry that is absent, and so does not fire
    signal: Callable[[], Signal] | None = None  # for a Network, how to compare them exactly


class Defaults(NamedTuple):
    """The sites that are read when the user names none."""

    names: tuple[str, ...]
    named: bool = True  # if not, the neurons are just x1, x2, ..., as a Network's are
    dense: bool = True  # whether they are the dense hidden layers, and not the last activation
    unread: tuple[str, ...] = ()  # the convolutions that give no bits


class Scores(NamedTuple):
    """An output that may hold the class scores."""

    values: Array  # inputs x classes, or inputs x positions x classes
    threshold: float | None = 0.0  # that a lone score is compared with; None if it is unknown


class Head(NamedTuple):
    """A model's last dense layer: its scores are weights @ h + bias, for the h at "@head".

    The class is the first largest score, or with `lowest_wins` the first lowest. A single score
    gives the second class when it is at least `output_threshold`.
    """

    weights: Floats  # scores x neurons: exactly the model's numbers
    bias: Floats
    lowest_wins: bool = False
    output_threshold: float = 0.0
    # The relative error of one of the model's own operations: 2^-24 in float32, and 0 for a
    # Network, whose classes are those of exact arithmetic.
    roundoff: float = 0.0
    non_negative: bool = False  # whether the structure shows that h is never negative
    # How far apart two scores, or a single score and its threshold, must be for the model to keep
    # their order: a softmax or a sigmoid after the layer may round them together, and tiny
    # products underflow. It comes on top of the error from `roundoff`.
    resolution: float = 0.0


def rounded_head(
    weights: Floats, bias: Floats, *, roundoff: float, squashing: str = "", scale: float = 1.0
) -> Head:
    """Return the head of a model that computes in floating point.

    Its scores may then be multiplied by a positive `scale`, and pass through a `squashing`.
    """
    if squashing in ("sigmoid", "tanh") and len(bias) > 1:
        raise no_head(
            f"its final {squashing} rounds large scores into ties, which changes the class: "
            "let the model return the scores before it"
        )
    # A product below the smallest normal number may be lost. That of float16 is far the largest.
    tiny = 2.0**-14 if roundoff >= 2.0**-11 else 2.0**-126
    resolution = 4 * tiny * (weights.shape[1] + 1 + float(np.abs(weights).sum(axis=1).max()))
    if squashing:
        # An exponential is good to a few roundings, and a log-softmax subtracts up to log(scores).
        resolution += 64 * roundoff * (1 + math.log(len(bias)))
    if squashing or scale != 1:
        roundoff *= 2  # for the further steps that are rounded relative to the scores
    return Head(weights, bias, roundoff=roundoff, resolution=resolution / min(scale, 1))


def rounding_as(head: Head, own: Head) -> Head:
    """Give the head of a more precise copy of a model the rounding of the model's own."""
    if not (np.array_equal(head.weights, own.weights) and np.array_equal(head.bias, own.bias)):
        raise no_head("its last layer was merged with another step: export it to ONNX")
    return head._replace(roundoff=own.roundoff, resolution=own.resolution)


def no_head(cause: str) -> InputError:
    """Return the refusal of a model whose scores are not an affine map of one vector."""
    return InputError(f'the model has no "@head", as {cause}')


Receive: TypeAlias = Callable[[Tap], None]


class Model(ABC):
    """One model behind the protocol. The defaults suit a model that says nothing of itself."""

    # If this is a more precise copy of the user's model, a function that gives that model's head.
    own_head: Callable[[Feed | None], Head] | None = None

    classes: tuple[Label, ...] | None = None
    lowest_wins = False
    arguments: tuple[str, ...] = ()  # the names of the arrays that it takes, if it declares them
    feature_names: Sequence[str] | None = None
    rounds = False  # whether rounding may have decided a bit of the last `tap`
    skipped: Mapping[str, str] = MappingProxyType({})  # why the last `tap` left a site out
    refusal = ""  # why the words of the last `tap` would be wrong, if they would

    @abstractmethod
    def places(self) -> dict[str, str]:
        """Return the name and the kind of everything that may be a site, without running it."""

    @abstractmethod
    def tap(self, feed: Feed, names: Collection[str], receive: Receive, start: int) -> list[Scores]:
        """Run one batch, pass the named sites to `receive` in call order, and list the scores.

        `start` is the index of the batch's first input, for messages.
        """

    @abstractmethod
    def default_sites(self, feed: Feed) -> "Defaults | Model":
        """Return the sites to read when the user names none, or a Network's adapter instead."""

    def by_name(self, feed: Feed) -> Mapping[str, Array]:
        """Return a batch's arrays under the names of the model's arguments, where it has names."""
        if isinstance(feed, tuple):
            return dict(zip(self.arguments, feed, strict=False))
        return feed if isinstance(feed, dict) else {}

    def head(self, feed: Feed | None = None) -> Head:
        """Return the last dense layer, or refuse with the cause if the scores come from none.

        A model that is read by running it needs a batch, unless it has read one at "@head".
        """
        raise no_head("nialg cannot tell how this kind of model computes its scores")

    def accept(self, inputs: Any) -> Any:
        """Return the user's inputs, as `Opaque` ones if they need not be numbers."""
        return inputs

    def hidden_layers(self) -> Mapping[str, int]:
        """Return the dense hidden layer of each site that is one. A batch has been read."""
        return {}

    @abstractmethod
    def fingerprint(self) -> str:
        """Return a digest that tells this model from others. A batch has been read."""

    def earlier_fingerprints(self) -> tuple[str, ...]:
        """Return the other digests under which earlier releases stored this model."""
        return ()

    @abstractmethod
    def network(self, *, exact: bool = False) -> Network | None:
        """Return the model as a Network, or None if it is not a plain chain of dense layers.

        With `exact`, refuse a model whose weights the conversion may round.
        """


class Classifier(Protocol):
    """A scikit-learn classifier, described without importing scikit-learn."""

    def predict_proba(self, inputs: ArrayLike, /) -> ArrayLike: ...


AnyModel: TypeAlias = Union[Network, "torch.nn.Module", Classifier, Model, str, os.PathLike[str]]


def numbered(calls: list[str]) -> list[str]:
    """Tell apart the calls of any site that runs more than once, as name#1, name#2, ..."""
    totals, so_far, names = Counter(calls), Counter[str](), []
    for name in calls:
        so_far[name] += 1
        names.append(f"{name}#{so_far[name]}" if totals[name] > 1 else name)
    return names
