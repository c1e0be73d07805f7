"""Rules of the form "these neurons on and those off, so class y", and the ideals they generate.

A rule for class z is a pseudo-monomial. If it has no exception, then it is 0 on the code of every
other class y, and so lies in the neural ideal J_C(y). The other classes' rules therefore generate
an ideal inside J_C(y), which accepts more words. `proofs/rule_ideals.py` has the statement.
"""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from math import isinf
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.ideal import Ideal
from nialg.algebra.polynomial import PseudoMonomial
from nialg.codes.words import Bits, Words, pack, unpack
from nialg.errors import InputError
from nialg.networks.box import Box
from nialg.networks.capture import Capture
from nialg.networks.classes import Label, listing, position_of
from nialg.printing import Table, one_line, share
from nialg.public import public
from nialg.rules import phrases
from nialg.rules.counting import WordSets, literals_of
from nialg.rules.origin import Origin
from nialg.storage.writing import write_atomically

_SHOWN = 20  # rules that a printed table lists
_INTERVALS = 16  # of one rule, in a table or a repr

# The rules file is JSON. Each rule is one line, with the fields of its claim and of its counts.
KIND = "nialg rules"
FORMAT = 2
EVERYWHERE = "for every input"
CLAIM = ("predicted", "on", "off")
COUNTS = ("support", "exceptions", "held_out_support", "held_out_exceptions")


@public("nialg")
@dataclass(frozen=True, repr=False)
class Rule:
    """The claim that an input has one class whenever some neurons fire and others are silent.

    On graded words, the claim is that it has the class whenever some neurons lie in intervals.

    Attributes:
        on: The numbers i of the bits xi that are 1: neurons that fire, or thresholds reached.
        off: The numbers of those that are 0.
        predicted: The class that the rule gives.
        origin: How the words were captured: their `layers`, `widths`, `strict` and `names`, and
            the model's `fingerprint`.
        support: How many training inputs match the rule.
        exceptions: How many of those have another class.
        held_out_support: How many held-out inputs match it, or None if there were none to try.
        held_out_exceptions: How many of those have another class.
        proved: Whether the rule was proved, and not only observed. Only a proof sets it, so a
            rule that you make or change is only observed. Equality ignores it.
        box: The inputs for which it was proved, or None for every input. Equality ignores it.

    Examples:
        >>> from nialg import Network, capture, find_rules
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> rule = find_rules(capture(xor, [[0, 0], [0, 1], [1, 0], [1, 1]]))[-1]
        >>> rule.in_words(), rule.pseudo_monomial, rule.support, rule.precision
        ('if x1 fires and x2 is silent, the class is 1', x1*(1-x2), 2, 1.0)
    """

    on: tuple[int, ...]
    off: tuple[int, ...]
    predicted: Label
    origin: Origin
    support: int = 0
    exceptions: int = 0
    held_out_support: int | None = None
    held_out_exceptions: int | None = None
    proved: bool = field(default=False, init=False, compare=False)
    box: Box | None = field(default=None, init=False, compare=False)

    @property
    def standing(self) -> str:
        """One of "proved for every input", "proved on a box" and "only observed"."""
        if not self.proved:
            return "only observed"
        return "proved for every input" if self.box is None else "proved on a box"

    @property
    def precision(self) -> float | None:
        """The share of the matching training inputs that have the class; None if none match."""
        return _precision(self.support, self.exceptions)

    @property
    def held_out_precision(self) -> float | None:
        """The share of the matching held-out inputs that have the class; None if none match."""
        return _precision(self.held_out_support, self.held_out_exceptions)

    @property
    def intervals(self) -> dict[str, tuple[float, float]] | None:
        """Each bounded neuron's name with its (low, high); None if the words are not graded.

        The rule asks that low <= value < high, or low < value <= high if `origin.strict`. An end
        with no bound is infinite, and None in `to_dict`.
        """
        if self.origin.thresholds is None:
            return None
        return phrases.bounds(self.on, self.off, self.origin)

    @cached_property
    def pseudo_monomial(self) -> PseudoMonomial:
        """The product that is 1 at exactly the words that match the rule."""
        return self.origin.ring.pseudo_monomial(on=self.on, off=self.off)

    def in_words(self) -> str:
        """Say the rule in a sentence, with the neurons' names if they have any."""
        return self._sentence(None)

    def _sentence(self, most: int | None) -> str:
        if not (self.on or self.off):
            return f"the class is always {one_line(self.predicted)}"
        condition = phrases.premise(self.on, self.off, self.origin, most)
        return f"if {condition}, the class is {one_line(self.predicted)}"

    def to_dict(self) -> dict[str, Any]:
        """Return the rule and its figures, ready for JSON."""
        figures = ("support", "exceptions", "precision")
        intervals = {
            name: [None if isinf(end) else end for end in ends]
            for name, ends in (self.intervals or {}).items()
        }
        return {
            "predicted": self.predicted,
            "on": list(self.on),
            "off": list(self.off),
            **({} if self.origin.thresholds is None else {"intervals": intervals}),
            "pseudo_monomial": str(self.pseudo_monomial),
            "in_words": self.in_words(),
            "proved": self.proved,
            "standing": self.standing,
            **{name: getattr(self, name) for name in figures},
            **{f"held_out_{name}": getattr(self, f"held_out_{name}") for name in figures},
        }

    def __repr__(self) -> str:
        return f"<Rule, {self.standing}: {self._sentence(_INTERVALS)}>"


def as_proved(rule: Rule, box: Box | None = None) -> Rule:
    """Return a rule as one that is proved: on a box, or for every input."""
    marked = replace(rule)
    vars(marked).update(proved=True, box=box)
    return marked


def recounted(rule: Rule, **counts: Any) -> Rule:
    """Return a rule with other counts. Unlike `replace`, this keeps its standing."""
    changed = replace(rule, **counts)
    return as_proved(changed, rule.box) if rule.proved else changed


def _precision(support: int | None, exceptions: int | None) -> float | None:
    return (support - (exceptions or 0)) / support if support else None


@public("nialg")
@dataclass(frozen=True)
class Score:
    """How a set of rules does on some inputs.

    Attributes:
        inputs: The number of inputs.
        matched: How many of them match at least one rule.
        exact: How many match a rule of their own class, and none of another. These are the
            inputs that their own class's rule ideal alone accepts.
    """

    inputs: int
    matched: int
    exact: int

    @property
    def coverage(self) -> float:
        """The share of the inputs that match at least one rule."""
        return self.matched / self.inputs

    @property
    def precision(self) -> float | None:
        """The share of the matched inputs on which every matching rule is right, if any match."""
        return self.exact / self.matched if self.matched else None

    def to_dict(self) -> dict[str, Any]:
        """Return the counts and the shares, ready for JSON."""
        return vars(self) | {"coverage": self.coverage, "precision": self.precision}

    def __str__(self) -> str:
        if not self.matched:
            return f"none of {self.inputs:,} inputs matches a rule"
        return (
            f"{share(self.matched, self.inputs)} of {self.inputs:,} inputs match a rule, at "
            f"{share(self.exact, self.matched)} precision; "
            f"{share(self.exact, self.inputs)} match their own class's rules alone"
        )


@public("nialg")
@dataclass(frozen=True, repr=False)
class Rules(Sequence[Rule]):
    """What `find_rules`, `prove_rules` and `read_rules` return: each class's rules, widest first.

    Attributes:
        classes: The label of each class, including those with no rule.
        by: Whether a rule gives the "predicted" class or the "label".
        origin: How the words were captured, as for a `Rule`.
        training: The `coverage` and `precision` on the training inputs, and the counts `inputs`,
            `matched` and `exact`.
        held_out: The same on the held-out inputs, or None if there were none.

    Examples:
        >>> from nialg import Network, capture, find_rules
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> rules = find_rules(capture(xor, [[0, 0], [0, 1], [1, 0], [1, 1]]))
        >>> len(rules), rules.ideal(0), rules.fire(["10"]).tolist()
        (3, Ideal(x1*(1-x2)), [[False, True]])
    """

    _rules: tuple[Rule, ...]
    classes: tuple[Label, ...]
    by: str
    origin: Origin
    training: Score
    held_out: Score | None = None

    @property
    def proved(self) -> bool:
        """Whether there are rules, and each is proved."""
        return len(self) > 0 and all(rule.proved for rule in self)

    def ideal(self, y: Label) -> Ideal:
        """Make the rule ideal of a class, which the other classes' rules generate.

        Its zeros are the words that match no rule of another class. If the rules have no
        exceptions, it lies in the neural ideal of the class's training words. If they are proved,
        it lies in that of all the inputs for which they are.

        Args:
            y: The label of the class.

        Returns:
            The ideal, with one generator for each rule of another class.

        Raises:
            InputError: There is no such class.
        """
        own = self.classes[position_of(y, self.classes)]
        others = [rule.pseudo_monomial for rule in self if rule.predicted != own]
        return self.origin.ring.ideal(others)

    def fire(self, words: Capture | Words) -> Bits:
        """Find the classes whose rules each word matches.

        Args:
            words: A capture, or words in any form that `Code` accepts.

        Returns:
            An inputs x classes array: whether some rule of that class matches.

        Raises:
            InputError: The words have another length, or were captured in another way.
        """
        if isinstance(words, Capture):
            self.origin.check(Origin.of(words))
        sets = WordSets(words, self.origin.neurons)
        fired = np.zeros((len(self.classes), sets.literals.shape[1]), np.uint64)
        column = {y: k for k, y in enumerate(self.classes)}
        for rule in limits.timed(self):
            fired[column[rule.predicted]] |= sets.matching(literals_of(rule.on, rule.off))
        return unpack(fired, sets.words).T

    def tested_on(self, held_out: Capture) -> "Rules":
        """Try the rules on other inputs.

        Args:
            held_out: A capture of those inputs, made in the same way as that of the training set.

        Returns:
            The same rules, with their held-out figures and `held_out` taken from those inputs.

        Raises:
            InputError: The capture is empty, has other classes, or was made in another way.
        """
        check_capture(held_out, self.origin, self.classes, self.by)
        counts, score = measure(self, WordSets(held_out), held_out.class_of(self.by))
        tested = (
            recounted(rule, held_out_support=support, held_out_exceptions=exceptions)
            for rule, (support, exceptions) in zip(self, counts, strict=True)
        )
        return replace(self, _rules=tuple(tested), held_out=score)

    def assume_same_model(self) -> "Rules":
        """Let the rules be tried on words from another model or preprocessing, on purpose.

        Use it to compare two copies of one model, such as a quantised one. You vouch that each
        neuron means the same in both.

        Returns:
            The same rules, with an origin that has no fingerprint and no preprocessing. They are
            only observed, since a proof is about one model.
        """
        origin = replace(self.origin, fingerprint=None, earlier_fingerprints=(), preprocessing=None)
        rules = tuple(replace(rule, origin=origin) for rule in self)
        return replace(self, _rules=rules, origin=origin)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rules to a JSON file, from which `read_rules` gives them back.

        Args:
            path: The file to write. It is replaced in one step, so a failure leaves the old file.

        Raises:
            InputError: The file cannot be written.
        """
        head = {
            "kind": KIND,
            "format": FORMAT,
            "classes": self.classes,
            "by": self.by,
            "origin": asdict(self.origin),
            "proved": _scope(self[0]) if self.proved else None,
            "training": vars(self.training),
            "held_out": self.held_out and vars(self.held_out),
        }
        above = "".join(f'"{name}": {json.dumps(value)},\n' for name, value in head.items())
        rows = ({name: getattr(rule, name) for name in CLAIM + COUNTS} for rule in self)
        listed = ",\n".join(map(json.dumps, rows))
        write_atomically(Path(path), f'{{\n{above}"rules": [\n{listed}\n]}}\n'.encode())

    def to_records(self) -> list[dict[str, Any]]:
        """Return one dictionary for each rule, as `pandas.DataFrame` and JSON take them."""
        return [rule.to_dict() for rule in self]

    def to_dict(self) -> dict[str, Any]:
        """Return all the rules and their figures, ready for JSON."""
        names = self.origin.names
        return {
            "classes": list(self.classes),
            "by": self.by,
            "proved": self.proved,
            **({"names": list(names)} if names else {}),
            "training": self.training.to_dict(),
            "held_out": self.held_out and self.held_out.to_dict(),
            "rules": self.to_records(),
        }

    def to_text(self, *, listed: int | None = _SHOWN) -> str:
        """Put the rules in a table, under a summary.

        Args:
            listed: How many rules to list, taking each class's first in turn. None lists all,
                and every interval of a long rule.

        Returns:
            The text.
        """
        return self._table(listed).to_text()

    def _table(self, listed: int | None) -> Table:
        size = ", ".join([phrases.counted(len(self), "rule"), *{rule.standing for rule in self}])
        above = [f"{size}. Training: {self.training}."]
        most = None if listed is None else _INTERVALS
        cells = [["class", "support", "precision"]]
        if self.held_out:
            above.append(f"Held out: {self.held_out}.")
            cells[0] += ["held out", "precision"]
        cells[0].append("if")
        first = {rule.predicted: k for k, rule in reversed(list(enumerate(self)))}
        turns = [(k - first[rule.predicted], -rule.support) for k, rule in enumerate(self)]
        in_turn = sorted(range(len(self)), key=turns.__getitem__)
        for rule in (self[k] for k in sorted(in_turn[:listed])):
            row = [str(rule.predicted), *_figures(rule.support, rule.exceptions)]
            if self.held_out:
                row += _figures(rule.held_out_support or 0, rule.held_out_exceptions or 0)
            cells.append([*row, phrases.premise(rule.on, rule.off, self.origin, most)])
        return Table(above, cells, len(self), left=1)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Rule, ...]: ...
    def __getitem__(self, index: int | slice) -> Rule | tuple[Rule, ...]:
        return self._rules[index]

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self._table(_SHOWN).to_html()


def _scope(rule: Rule) -> str | dict[str, list[float]]:
    """Return the inputs for which a rule is proved, as its file has them."""
    if rule.box is None:
        return EVERYWHERE
    return {"lower": rule.box.lower.tolist(), "upper": rule.box.upper.tolist()}


def _figures(support: int, exceptions: int) -> list[str]:
    return [f"{support:,}", share(support - exceptions, support)]


def check_capture(seen: Capture, origin: Origin, classes: tuple[Label, ...], by: str) -> None:
    """Refuse a capture on which rules of this origin and these classes cannot be measured."""
    if not isinstance(seen, Capture) or not len(seen):
        raise InputError("rules are measured on a capture of at least one input")
    origin.check(Origin.of(seen))
    if seen.grouping(by) != by:
        raise InputError("the rules give the predicted class, and these inputs have none")
    # Unless a model lists the classes, a capture knows only those that occur in it.
    listed = origin.fingerprint and seen.fingerprint and seen.grouping() == "predicted"
    if classes != seen.classes if listed else set(classes).isdisjoint(seen.classes):
        raise InputError(
            f"the rules are for the classes {listing(classes)}, but these inputs have the "
            f"classes {listing(seen.classes)}: name the classes in the same way"
        )


def ranked(rules: Sequence[Rule], train: Capture, by: str, held_out: Capture | None) -> Rules:
    """Measure rules that were found on `train`, and list each class's by decreasing support."""
    counts, score = measure(rules, WordSets(train), train.class_of(by))
    counted = (
        recounted(rule, support=support, exceptions=exceptions)
        for rule, (support, exceptions) in zip(rules, counts, strict=True)
    )
    place = {y: k for k, y in enumerate(train.classes)}
    in_order = sorted(counted, key=lambda rule: (place[rule.predicted], -rule.support))
    found = Rules(tuple(in_order), train.classes, by, Origin.of(train), score)
    return found if held_out is None else found.tested_on(held_out)


def measure(
    rules: Sequence[Rule], sets: WordSets, classes: NDArray[np.generic]
) -> tuple[list[tuple[int, int]], Score]:
    """Return each rule's support and exceptions, and their score, on words of these classes."""
    outside = {y: pack((classes != y)[None])[0] for y in {rule.predicted for rule in rules}}
    counts, found = [], np.zeros((2, sets.literals.shape[1]), np.uint64)
    for rule in limits.timed(rules):
        matching = sets.matching(literals_of(rule.on, rule.off))
        both = np.array([matching, matching & outside[rule.predicted]])
        found |= both
        counts.append(tuple(np.bitwise_count(both).sum(axis=1).tolist()))
    matched, wrong = np.bitwise_count(found).sum(axis=1).tolist()
    return counts, Score(sets.words, matched, matched - wrong)
