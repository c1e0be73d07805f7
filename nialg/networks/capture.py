"""The words that a model gave on a set of inputs, with each input's class."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.arrays import as_array
from nialg.codes.code import Code
from nialg.codes.spikes import binned
from nialg.codes.words import Bits, Packed, Words, as_rows, enforce_size, pack, unpack
from nialg.errors import InputError
from nialg.networks import grading
from nialg.networks.capture_file import read_fields, write_capture
from nialg.networks.classes import (
    Label,
    classes_among,
    label_column,
    position_of,
    positions,
)
from nialg.networks.neurons import Layers, Neuron, choose_layers, list_neurons, neuron_names
from nialg.networks.provenance import check_same_words
from nialg.networks.values import Value
from nialg.public import public
from nialg.storage.reading import FilePath

# The fields with one row for each input.
ROW_FIELDS = ("_packed", "_predicted", "_labels", "_ties", "_near_ties", "_places")
_BLOCK = 4096  # words that are unpacked at once


@public("nialg")
@dataclass(frozen=True, eq=False, repr=False)
class Capture(Value):
    """The word and the class of each input, as `capture` returns them.

    `seen[:n]`, an index array or a mask selects inputs.

    Attributes:
        classes: The label of each of the model's classes. If the model has none, they are the
            distinct labels, or without labels the one class 0.
        layers: The layers in a word, in increasing order. Layer 0 is the input.
        strict: Whether a bit is [pre-activation > 0], and not [pre-activation >= 0].
        fingerprint: A digest of the model, or None if it is not known. Equality ignores it.
        sites: The name of each layer, if the words were read at sites; otherwise None.
        pool: What became of the sites' positions, such as "max"; None without sites.
        names: The names of x1, x2, ..., such as "layer4.1.act2[17]", or None if they have none.
        preprocessing: The text that was saved with the capture, if any. Equality ignores it.
        thresholds: None for on/off words. For graded words, each neuron's thresholds in increasing
            order. The word has a bit [value >= threshold] for each, named as in "h7 >= 2.1".
        skip_tokens: The ids of the tokens that were left out of the pooling.

    Examples:
        >>> from nialg import Network, capture
        >>> seen = capture(Network([([[1], [-1]], None), ([[1, -1]], None)]), [[2], [-3], [5]])
        >>> seen.predicted.tolist(), seen.code(1), len(seen[1:])
        ([1, 0, 1], Code(['10']), 2)
    """

    classes: tuple[Label, ...]
    layers: tuple[int, ...]
    strict: bool
    _widths: tuple[int, ...]
    _packed: Packed
    _predicted: NDArray[Any]  # positions in `classes`, as are the labels
    _labels: NDArray[Any] | None
    _ties: NDArray[Any]  # inputs x layers, so that any selection knows its own count
    _near_ties: Bits | None = field(default=None, compare=False)
    fingerprint: str | None = field(default=None, compare=False)
    sites: tuple[str, ...] | None = None
    pool: str | None = None
    names: tuple[str, ...] | None = None
    preprocessing: str | None = field(default=None, compare=False)
    _predicts: bool = True  # if not, `_predicted` holds the labels, or else zeros
    # The hidden layer that each site is, if each is one.
    _site_layers: tuple[int, ...] | None = field(default=None, compare=False)
    # What earlier releases stored as the fingerprint of the same model.
    _earlier_fingerprints: tuple[str, ...] = field(default=(), compare=False)
    thresholds: grading.Thresholds | None = None
    skip_tokens: tuple[int, ...] = ()
    _axis: int | None = field(default=None, compare=False)  # as the user gave it
    # With pool="each", the index of each word's input, and its position there.
    _places: NDArray[Any] | None = field(default=None, compare=False)
    # At the head, the shapes of a batch, so that a check can trace the model without any input.
    _batch_form: str | None = field(default=None, compare=False)

    @classmethod
    def from_words(
        cls,
        words: Words,
        predicted: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        names: Iterable[str] | None = None,
        *,
        classes: Iterable[Label] | None = None,
    ) -> "Capture":
        """Make a capture, of one layer, from bits that you extracted yourself.

        Args:
            words: One row of 0 and 1, or one string such as "0110", for each input. A
                sparse matrix will do.
            predicted: The class that the model gives each input. Without it, the inputs are
                grouped by label, or without labels they make one code.
            labels: The true class of each input, or one-hot rows.
            names: A name for each neuron.
            classes: All the classes, in order. By default they are those that occur, sorted.

        Returns:
            A capture that every check and analysis accepts.

        Raises:
            InputError: The words are not bits, or the other arguments do not fit them.
            LimitError: There are too many words or neurons.

        Examples:
            >>> seen = Capture.from_words(["10", "11", "01"], ["a", "b", "b"], names=["ear", "fur"])
            >>> seen.classes, seen.code("b"), seen.names
            (('a', 'b'), Code(['01', '11']), ('ear', 'fur'))
        """
        rows = as_rows(words)
        count, width = rows.shape
        if not (count and width):
            raise InputError("a capture needs at least one word and one neuron")
        answers, truth = (
            None if column is None else label_column(column, count, what)
            for column, what in ((predicted, "predictions"), (labels, "labels"))
        )
        if classes is not None and answers is None and truth is None:
            raise InputError("classes= needs predicted or labels, to say which inputs have each")
        known = classes_among([c for c in (answers, truth) if c is not None], classes)
        kind, numbered = np.min_scalar_type(len(known)), tuple(range(len(known)))
        answers, truth = (
            None if c is None else positions(c, known, 0, numbered * (classes is not None))
            for c in (answers, truth)
        )
        groups = next(c for c in (answers, truth, np.zeros(count)) if c is not None)
        return cls(
            *(known, (1,), False, (width,), pack(rows), groups.astype(kind)),
            None if truth is None else truth.astype(kind),
            np.zeros((count, 1), np.min_scalar_type(width)),
            names=None if names is None else neuron_names(names, width),
            _predicts=answers is not None,
        )

    @classmethod
    def from_spikes(
        cls,
        times: Iterable[ArrayLike],
        width: float,
        *,
        start: float | None = None,
        stop: float | None = None,
    ) -> "Capture":
        """Make a capture from a recording, with one word for each bin of time.

        A neuron's bit is 1 if it spikes in the bin, which holds its start but not its end.

        Args:
            times: For each neuron, the times of its spikes, in any order.
            width: The length of a bin, in the same unit.
            start: Where the first bin starts. By default it is the last multiple of `width` that
                no spike precedes. Earlier spikes are left out.
            stop: Where the recording ends. A bin that is cut short by it is left out, with all
                later spikes. By default, the last bin is that of the last spike.

        Returns:
            A capture of one class, with the bins in order. `code()` gives its neural code.

        Raises:
            InputError: A time or the width is not a finite number, or there is no bin.
            LimitError: There are too many bins or neurons.

        Examples:
            >>> Capture.from_spikes([[0.05, 0.3], [0.31]], 0.1).words.astype(int).tolist()
            [[1, 0], [0, 0], [0, 0], [1, 1]]
        """
        return cls.from_words(binned(times, width, start, stop))

    def save(self, path: str | os.PathLike[str], *, preprocessing: str | None = None) -> None:
        """Write the capture as a .npz file, which `nialg.read_capture` and the commands read.

        Args:
            path: The file to write.
            preprocessing: How the inputs were prepared, in your own words. Checks refuse
                training and test captures that differ in it.

        Raises:
            InputError: The file cannot be written, or `preprocessing` is not text.
        """
        noted = self if preprocessing is None else replace(self, preprocessing=preprocessing)
        write_capture(path, noted._arguments())

    def assume_same_model(self) -> "Capture":
        """Let checks compare these words with those of another model or another preprocessing.

        Use it only if each neuron means the same in both, as in a model and its ONNX export.

        Returns:
            A copy without `fingerprint` and `preprocessing`.

        Examples:
            >>> from nialg import Network, capture, verify
            >>> one, other = (Network([([[w]], None), ([[1]], None)]) for w in (1, 1.001))
            >>> test = capture(other, [[3]]).assume_same_model()
            >>> verify.network(capture(one, [[2]]), test).status
            'holds'
        """
        return replace(self, fingerprint=None, preprocessing=None, _earlier_fingerprints=())

    @property
    def width(self) -> int:
        """The number of bits in a word: one for each neuron, or if graded, for each threshold."""
        return sum(self._widths)

    @property
    def packed(self) -> Packed:
        """The words as read-only rows of uint64: x(j + 1) is bit j % 64 of column j // 64."""
        return self._packed

    @property
    def words(self) -> Bits:
        """The words as an inputs x neurons boolean array, unpacked afresh on each use."""
        enforce_size(len(self), self.width)
        return unpack(self._packed, self.width)

    @property
    def neurons(self) -> tuple[Neuron, ...]:
        """The layer and unit of x1, x2, ... In graded words, a neuron has several of them."""
        neurons = list_neurons(self.layers, self._units)
        if self.thresholds is None:
            return neurons
        return tuple(neurons[owner] for owner in grading.owners(self.thresholds))

    @property
    def neuron_names(self) -> tuple[str, ...] | None:
        """The neurons' own names, one for each entry of `thresholds`; if not graded, `names`."""
        return self.names and grading.own_names(self.names, self.thresholds)

    @property
    def at_head(self) -> bool:
        """Whether the words were read at "@head", the input of the last dense layer, alone."""
        return self.sites == (grading.HEAD,)

    @property
    def input_indices(self) -> NDArray[Any] | None:
        """With pool="each", the index of each word's input among those captured; else None."""
        return None if self._places is None else self._places[:, 0]

    @property
    def positions(self) -> NDArray[Any] | None:
        """With pool="each", each word's token or pixel in its input, from 0; else None.

        Padding counts, so it is a column of `input_ids`. Pixels are counted row by row.
        """
        return None if self._places is None else self._places[:, 1]

    @property
    def _units(self) -> tuple[int, ...]:
        """The number of neurons in each layer."""
        if self.thresholds is None:
            return self._widths
        return grading.units_of_layers(self.thresholds, self._widths)

    @property
    def predicted(self) -> NDArray[np.generic] | None:
        """The class that the model gives each input, or None if the model has no classes."""
        return self.class_of("predicted") if self._predicts else None

    @property
    def labels(self) -> NDArray[np.generic] | None:
        """The true class of each input, if labels were given."""
        return None if self._labels is None else self.class_of("label")

    @property
    def ties(self) -> int:
        """How many values were exactly 0, or their threshold: the bits that `strict` decides."""
        return int(self._ties.sum())

    @property
    def near_ties(self) -> int:
        """How many inputs had a bit or a class so near a tie that rounding may have decided it.

        It is 0 for a Network, whose near-ties are settled exactly.
        """
        return 0 if self._near_ties is None else int(self._near_ties.sum())

    @property
    def accuracy(self) -> float | None:
        """The fraction of inputs predicted as labelled; None if either side is missing."""
        if self._labels is None or not self._predicts or not len(self):
            return None
        return float(np.mean(self._predicted == self._labels))

    def class_of(self, by: str = "predicted") -> NDArray[np.generic]:
        """Give the class of each input.

        Args:
            by: "predicted" for the model's answers, or "label" for the true classes. For a
                model with no classes, "predicted" falls back to the labels, or to the class 0.

        Returns:
            One label for each input.

        Raises:
            InputError: `by` is neither, or it is "label" and there are no labels.
        """
        return np.take(np.array(self.classes), self._positions(by))

    def grouping(self, by: str = "predicted") -> str:
        """Say what `by` groups these inputs by, which differs if the model has no classes.

        Args:
            by: "predicted" or "label".

        Returns:
            "predicted", "label", or "all" if the inputs make one code.

        Raises:
            InputError: `by` is neither, or it is "label" and there are no labels.
        """
        self._positions(by)
        return by if self._predicts else "all" if self._labels is None else "label"

    def code(self, y: Label = None, *, by: str = "predicted") -> Code:
        """Collect C(y), the code of one class.

        Args:
            y: The label of the class. By default, all the inputs make one code.
            by: Whether an input belongs to its "predicted" class or to its "label".

        Returns:
            The distinct words of that class's inputs. It is empty if there are none.

        Raises:
            InputError: There is no such class, or `by` is "label" and there are no labels.
        """
        found = self._positions(by)
        packed = self._packed if y is None else self._packed[found == position_of(y, self.classes)]
        enforce_size(len(packed), self.width)
        return Code(unpack(packed, self.width))

    def select_layers(self, layers: Layers) -> "Capture":
        """Cut the words down to some of the captured layers.

        Args:
            layers: One layer or several. None keeps them all.

        Returns:
            A capture of the same inputs, with its neurons numbered from x1 again.

        Raises:
            InputError: One of the layers was not captured.
        """
        # Any layer number passes here; the next check has the more useful message.
        chosen = self.layers if layers is None else choose_layers(layers, 1 << 62)
        if missing := set(chosen) - set(self.layers):
            raise InputError(f"layer {min(missing)} was not captured, only {list(self.layers)}")
        if chosen == self.layers:
            return self
        kept = np.isin(self.layers, chosen)
        columns = np.repeat(kept, self._widths)
        neurons = np.repeat(kept, self._units)
        blocks = np.split(self._packed, range(_BLOCK, len(self), _BLOCK))
        widths = tuple(compress(self._widths, kept))
        return replace(
            self,
            layers=chosen,
            _widths=widths,
            _packed=np.vstack([pack(unpack(block, self.width)[:, columns]) for block in blocks]),
            _ties=self._ties[:, kept].astype(np.min_scalar_type(max(widths))),  # equality sees it
            sites=self.sites and tuple(compress(self.sites, kept)),
            _site_layers=self._site_layers and tuple(compress(self._site_layers, kept)),
            names=self.names and tuple(compress(self.names, columns)),
            thresholds=self.thresholds and tuple(compress(self.thresholds, neurons)),
        )

    def _positions(self, by: str) -> NDArray[Any]:
        if by == "predicted":
            return self._predicted
        if by != "label":
            raise InputError(f"by must be 'predicted' or 'label', not {by!r}")
        if self._labels is None:
            raise InputError("grouping by label needs labels, and none were given")
        return self._labels

    def __getitem__(self, inputs: slice | ArrayLike) -> "Capture":
        tables = {name: table for name in ROW_FIELDS if (table := getattr(self, name)) is not None}
        if hasattr(inputs, "detach"):  # numpy takes a tensor with one entry for a lone index
            inputs = as_array(inputs, "the selection")
        try:
            selected = {name: table[inputs] for name, table in tables.items()}
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(f"cannot select those inputs: {error}") from None
        if selected["_predicted"].ndim != 1:
            raise InputError("select inputs by a slice, as in capture[:10], or read .words[i]")
        return replace(self, **selected)

    def __iter__(self) -> NoReturn:
        raise InputError("a capture is not a list of words: pass its .words, or .code(y)")

    def __len__(self) -> int:
        return len(self._predicted)

    def __repr__(self) -> str:
        spans, first = [], 1
        places = self.sites or [f"layer {layer}" for layer in self.layers]
        for place, width in zip(places, self._widths, strict=True):
            span = f"x{first}..x{first + width - 1}" if width > 1 else f"x{first}"
            spans.append(f"{span} = {place}")
            first += width
        accuracy = "" if self.accuracy is None else f"; accuracy {self.accuracy:.2%}"
        rows = f"{len(self):,} {'positions' if self.pool == 'each' else 'inputs'}"
        return f"<Capture of {rows}: {', '.join(spans)}; ties {self.ties}{accuracy}>"


def read_capture(path: FilePath) -> Capture:
    """Read a capture that `Capture.save` or `nialg capture` wrote. Nothing in it is unpickled.

    Args:
        path: The .npz file.

    Returns:
        The capture, with its names, its model's fingerprint and its preprocessing.

    Raises:
        InputError: The file is no capture, is damaged, or comes from a newer nialg.
        LimitError: It is too large.

    Examples:
        >>> import tempfile
        >>> seen = Capture.from_words(["10", "11"], names=["ear", "fur"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     seen.save(f"{folder}/seen.npz")
        ...     read_capture(f"{folder}/seen.npz") == seen
        True
    """
    return Capture(**read_fields(path))


def provenance(seen: Capture) -> dict[str, Any]:
    """Return how a capture's words were made, as the fields of `nialg.Origin`."""
    public = ("layers", "strict", "fingerprint", "names", "sites", "pool", "preprocessing")
    private = ("widths", "site_layers", "earlier_fingerprints", "batch_form")
    fields = {name: getattr(seen, name) for name in (*public, "thresholds", "skip_tokens")}
    return fields | {name: getattr(seen, f"_{name}") for name in private}


def _with_classes(seen: Capture, classes: tuple[Label, ...]) -> Capture:
    """Return the same capture among `classes`, which must include its own."""
    place = {label: k for k, label in enumerate(classes)}
    moved = np.array([place[label] for label in seen.classes], np.min_scalar_type(len(classes)))
    labels = None if seen._labels is None else moved[seen._labels]
    return replace(seen, classes=classes, _predicted=moved[seen._predicted], _labels=labels)


def aligned(train: Capture, test: Capture) -> tuple[Capture, Capture]:
    """Check two captures as `check_comparable` does, and return them with the same names.

    Where no model lists the classes, each capture knows only those that occur in it.
    """
    pair = train, test
    if all(isinstance(c, Capture) and not (c.fingerprint and c._predicts) for c in pair):
        grouped = all(seen.grouping() != "all" for seen in pair)
        if grouped and train.classes != test.classes:
            within = set(test.classes) <= set(train.classes)
            both = np.array([*train.classes, *test.classes], object)
            classes = train.classes if within else classes_among([both], None)
            train, test = _with_classes(train, classes), _with_classes(test, classes)
    check_comparable(train, test)
    if (train.layers, train.sites) != (test.layers, test.sites):  # one layer under two names
        naming = ("layers", "sites", "pool", "names", "_site_layers")
        test = replace(test, **{name: getattr(train, name) for name in naming})
    return train, test


def check_comparable(train: Capture, test: Capture) -> None:
    """Refuse captures whose words or classes do not mean the same."""
    if not (isinstance(train, Capture) and isinstance(test, Capture)):
        raise InputError("train and test must each come from nialg.capture")
    check_same_words(provenance(train), provenance(test))
    if train.classes != test.classes:
        raise InputError("train and test differ in classes: capture both in the same way")
    if train._predicts != test._predicts:
        raise InputError("only one of train and test has predicted classes: give both, or neither")
    if not len(test):
        raise InputError("there are no test inputs to check")
