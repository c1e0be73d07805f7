"""The trade-off between coverage and purity for codes that come from a sample.

A class's whole ideal accepts exactly the words of its code. Fewer layers, only the relations of
low degree, or a Hamming ball round each word all accept more: coverage rises and purity falls. So
does the rule ideal. The table counts that on test inputs. It is a measurement, with no verdict.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from nialg import limits
from nialg.algebra.ring import neural_ideal
from nialg.analysis.by_class import nearest_words
from nialg.codes.code import Code
from nialg.codes.words import Bits, as_strings, distinct_rows, pack, whole_number
from nialg.errors import DisagreementError, InputError
from nialg.networks import capture as recording
from nialg.networks.capture import Capture
from nialg.networks.classes import Label
from nialg.networks.neurons import Layers
from nialg.printing import aligned, as_html, share
from nialg.public import public
from nialg.rules.finding import find_rules


@public("nialg.verify")
@dataclass(frozen=True, repr=False)
class TradeoffRow:
    """How one rule for accepting a word does on the test inputs.

    Attributes:
        layers: The layers whose neurons make up the word.
        neurons: The number of those neurons.
        degree: A class accepts the words that satisfy its relations up to this degree.
        radius: If `degree` is None, a class accepts the words within this distance of its code.
        covered: How many inputs their own class accepts.
        shared: How many inputs another class accepts.
        exact: How many inputs their own class accepts, and no other.
        classes: The classes, in the order of the next two attributes.
        inputs_by_class: How many test inputs are predicted as each class.
        overlap: `overlap[y][z]` counts the inputs predicted as class y that class z accepts.
        rules: If this is not None, a class accepts the zeros of its rule ideal, and this is the
            number of rules of all classes.
    """

    layers: tuple[int, ...]
    neurons: int
    degree: int | None
    radius: int
    covered: int
    shared: int
    exact: int
    classes: tuple[Label, ...]
    inputs_by_class: tuple[int, ...]
    overlap: tuple[tuple[int, ...], ...]
    rules: int | None = None

    @property
    def inputs(self) -> int:
        """The number of test inputs."""
        return sum(self.inputs_by_class)

    @property
    def rule(self) -> str:
        """The rule in words."""
        if self.rules is not None:
            return "rule ideal"
        if self.degree is not None:
            return f"degree <= {self.degree}"
        return f"distance <= {self.radius}" if self.radius else "full ideal"

    def __repr__(self) -> str:
        return repr(Tradeoff((self,)))


@public("nialg.verify")
@dataclass(frozen=True, repr=False)
class Tradeoff:
    """What `tradeoff` returns: a row for each choice of layers and each rule."""

    rows: tuple[TradeoffRow, ...]

    def row(
        self,
        *,
        layers: Layers = None,
        degree: int | None = None,
        radius: int = 0,
        rules: bool = False,
    ) -> TradeoffRow:
        """Find one row of the table. By default it is that of the full ideal.

        Args:
            layers: The row's layer or layers. By default, those of the first row.
            degree: The row's bound on the degree of relations.
            radius: The row's Hamming radius.
            rules: Whether it is the row of the rule ideals.

        Returns:
            The row.

        Raises:
            InputError: The table has no such row.
        """
        listed = tuple(sorted(layers)) if isinstance(layers, Iterable) else (layers,)
        wanted = self.rows[0].layers if layers is None else listed
        for row in self.rows:
            found = row.layers, row.degree, row.radius, row.rules is not None
            if found == (wanted, degree, radius, rules):
                return row
        raise InputError(
            f"the table has no row for layers {wanted}, {degree=}, {radius=} and {rules=}"
        )

    def to_dict(self) -> dict[str, Any]:
        """Return every row, ready for JSON."""
        return {"rows": [{**asdict(r), "rule": r.rule, "inputs": r.inputs} for r in self.rows]}

    def _cells(self) -> list[list[str]]:
        return [["layers", "neurons", "accepted by", "covered", "shared", "exact"]] + [
            [",".join(map(str, row.layers)), str(row.neurons), row.rule]
            + [share(count, row.inputs) for count in (row.covered, row.shared, row.exact)]
            for row in self.rows
        ]

    def __repr__(self) -> str:
        return aligned(self._cells())

    def _repr_html_(self) -> str:
        return as_html(self._cells())


def tradeoff(
    train: Capture,
    test: Capture | None = None,
    *,
    by: str = "predicted",
    layers: Layers = None,
    degrees: Iterable[int] = (1, 2, 3),
    radii: Iterable[int] = (1, 2, 4, 8),
    rules: bool = False,
    timeout: float | None = None,
) -> Tradeoff:
    """Measure coverage and purity for the full ideal, each degree bound and each Hamming radius.

    Args:
        train: The capture that the codes come from.
        test: The capture to test, from the same model. By default `train` is tested.
        by: How the training inputs are grouped into codes: by "predicted" class or by "label".
        layers: The layers to use. By default all captured layers together, and then each alone.
        degrees: For each of these, a row in which a class keeps its relations up to that degree.
        radii: For each of these, a row in which a class accepts words that near to its code.
        rules: Whether to add a row in which a class accepts the zeros of its rule ideal, for the
            rules of `find_rules`.
        timeout: Seconds after which to give up.

    Returns:
        A table with a row for each choice of layers and each rule.

    Raises:
        InputError: The captures differ in neurons, classes or `strict`, or an option is invalid.
        LimitError: A class has too many relations up to the largest degree.
        UndecidedError: The time ran out.

    Examples:
        >>> from nialg import Network, capture
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> tradeoff(capture(xor, [[0, 0], [0, 1], [1, 0], [1, 1]]), degrees=[1], radii=[])
        layers  neurons  accepted by  covered  shared   exact
             1        2   full ideal   100.0%    0.0%  100.0%
             1        2  degree <= 1   100.0%   50.0%   50.0%
    """
    train, test = recording.aligned(train, train if test is None else test)
    bounds, distances = _bounds(degrees, "degrees"), _bounds(radii, "radii")
    choices: list[Layers] = [layers]
    if layers is None and len(train.layers) > 1:
        choices += train.layers
    with limits.time_limit(timeout):
        pairs = ((train.select_layers(each), test.select_layers(each)) for each in choices)
        tables = (_rows(*pair, by, bounds, distances, rules) for pair in pairs)
        return Tradeoff(tuple(row for table in tables for row in table))


def _bounds(values: Iterable[int], name: str) -> list[int]:
    listed = values if isinstance(values, Iterable) else [values]
    return sorted({whole_number(value, f"each of the {name}", 1) for value in listed})


def _rows(
    train: Capture, test: Capture, by: str, degrees: list[int], radii: list[int], with_rules: bool
) -> Iterator[TradeoffRow]:
    """Yield a row for each rule, on one choice of layers."""
    words, predicted = test.words, test.class_of()
    first, repeats = distinct_rows(words)
    answers = [_accepted(train.code(y, by=by), words[first], degrees, radii) for y in train.classes]
    tables = [np.column_stack(columns) for columns in zip(*answers, strict=True)]
    own = np.column_stack([predicted == y for y in test.classes])
    kinds: list[tuple[int | None, int, int | None]] = [(None, 0, None)]
    kinds += [(degree, 0, None) for degree in degrees] + [(None, radius, None) for radius in radii]
    if with_rules:
        found = find_rules(train, by=by)
        kinds.append((None, 0, len(found)))
        fired = found.fire(words[first])
        tables.append(fired == fired.sum(axis=1, keepdims=True))  # no other class's rule matches
    for (degree, radius, rules), table in limits.timed(zip(kinds, tables, strict=True)):
        accepted = table[repeats]
        covered, shared = (accepted & own).any(axis=1), (accepted & ~own).any(axis=1)
        yield TradeoffRow(
            layers=train.layers,
            neurons=words.shape[1],
            degree=degree,
            radius=radius,
            covered=int(covered.sum()),
            shared=int(shared.sum()),
            exact=int((covered & ~shared).sum()),
            classes=test.classes,
            inputs_by_class=tuple(own.sum(axis=0).tolist()),
            overlap=tuple(tuple(accepted[rows].sum(axis=0).tolist()) for rows in own.T),
            rules=rules,
        )


def _accepted(code: Code, words: Bits, degrees: list[int], radii: list[int]) -> list[Bits]:
    """Which words one class accepts: under the full ideal, each degree and each radius."""
    limits.checkpoint()
    members = code.contains(words)
    answers, holding = [members], np.ones(len(words), bool)
    relations = neural_ideal(code).canonical_form(max_degree=max(degrees, default=0))
    for degree in degrees:
        # A word that breaks a lower relation is out already, which spares most of the work.
        holding = holding.copy()
        holding[holding] = relations.up_to(degree).hold_on(words[holding])
        if (lost := members & ~holding).any():
            raise DisagreementError("a relation fails on its own code", as_strings(words[lost])[0])
        answers.append(holding)
    distances = np.full(len(words), np.inf)
    if len(code) and radii:
        distances[:] = nearest_words(pack(code.to_array()), pack(words))[:, 0]
    return answers + [distances <= radius for radius in radii]
