"""What the rules, the relations and the training words say about one input."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nialg.analysis.evidence import Evidence, significant_rows
from nialg.analysis.relations import find_relations
from nialg.codes import subsets
from nialg.codes.words import as_strings, whole_number
from nialg.errors import InputError
from nialg.networks.capture import Capture
from nialg.networks.classes import Label
from nialg.printing import one_line
from nialg.public import public
from nialg.rules import phrases
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule, Rules

_SHOWN = 5  # rules, and relations, that the text lists
_FLIPS = 12  # and neurons to flip


@public("nialg")
@dataclass(frozen=True, repr=False)
class Explanation:
    """What `explain` returns.

    Attributes:
        index: The position of the input.
        word: Its word.
        predicted: Its class, which is its label if the inputs are grouped by label.
        rules: The rules that it matches, of any class, or None if no rules were given.
        broken: The relations that it breaks, as a table like that of `find_relations`.
        nearest: The position of the first training input of its class whose word is nearest to
            its own, or None if the class has no training input.
        flips: The numbers of the neurons in which those two words differ: the fewest to flip to
            reach the class's code. It is None if `nearest` is.
        names: The name of each neuron, or None if they are just x1, x2, ...
    """

    index: int
    word: str
    predicted: Label
    rules: tuple[Rule, ...] | None
    broken: Evidence
    nearest: int | None
    flips: tuple[int, ...] | None
    names: tuple[str, ...] | None

    def to_dict(self) -> dict[str, Any]:
        """Return the explanation, ready for JSON."""
        return {
            "index": self.index,
            "word": self.word,
            "predicted": self.predicted,
            "rules": None if self.rules is None else [rule.to_dict() for rule in self.rules],
            "broken": self.broken.to_records(),
            "nearest": self.nearest,
            "flips": None if self.flips is None else list(self.flips),
            **({"names": list(self.names)} if self.names else {}),
        }

    def __repr__(self) -> str:
        lines = [f"Input {self.index} has class {one_line(self.predicted)}."]
        if self.rules is not None:
            rules = [f"{rule.standing}: {rule.in_words()}" for rule in self.rules[:_SHOWN]]
            lines += _listed("It matches", len(self.rules), "rule", rules)
        passing = significant_rows(self.broken)
        relations = [
            row["in_words"] + (" (significant)" if passing[k] else "")
            for k, row in enumerate(self.broken[:_SHOWN].to_records())
        ]
        lines += _listed("It breaks", len(self.broken), "relation", relations)
        if self.flips is None:
            lines.append("No training input has that class.")
        elif self.flips:
            lines.append(
                f"To reach its class's code, at training input {self.nearest}, flip "
                f"{phrases.counted(len(self.flips), 'neuron')}: "
                f"{phrases.neurons(self.flips[:_FLIPS], self.names)}"
                f"{', among others' if len(self.flips) > _FLIPS else ''}."
            )
        else:
            lines.append(f"Its word is in its class's code, as training input {self.nearest}'s.")
        return "\n".join(lines)


def _listed(verb: str, count: int, noun: str, shown: list[str]) -> list[str]:
    more = [f"... and {count - len(shown):,} more"] if count > len(shown) else []
    heading = f"{verb} {phrases.counted(count, noun)}{':' if count else '.'}"
    return [heading, *(f"  {line}" for line in shown + more)]


def explain(
    seen: Capture,
    index: int,
    train: Capture,
    *,
    rules: Rules | None = None,
    relations: Evidence | None = None,
    by: str = "predicted",
) -> Explanation:
    """Say which rules one input matches, which relations it breaks, and how near its code is.

    Args:
        seen: A capture that holds the input.
        index: The position of the input in it, counting from 0.
        train: The capture that the classes' codes come from.
        rules: The rules to try, if any.
        relations: The relations to try, from `find_relations`. By default they are those up to
            degree 2 that no training word of the input's class breaks. To explain many inputs,
            find each class's relations once, and pass them here.
        by: Whether an input belongs to its "predicted" class or to its "label".

    Returns:
        The explanation, which prints as a few sentences.

    Raises:
        InputError: There is no such input, or the arguments come from words that were captured
            in different ways.

    Examples:
        >>> from nialg import Network, capture
        >>> net = Network([([[1, 0], [0, 1]], None), ([[1, 1]], [1])])
        >>> explain(capture(net, [[1, 1]]), 0, capture(net, [[1, -1], [-1, 1]]))
        Input 0 has class 1.
        It breaks 1 relation:
          x1 and x2 never fire together
        To reach its class's code, at training input 0, flip 1 neuron: x2.
    """
    if not (isinstance(seen, Capture) and isinstance(train, Capture) and len(train)):
        raise InputError("seen and train must each be a capture of at least one input")
    if not (isinstance(rules, Rules | None) and isinstance(relations, Evidence | None)):
        raise InputError("rules must come from find_rules, and relations from find_relations")
    if (index := whole_number(index, "the index")) >= len(seen):
        raise InputError(f"there is no input {index:,}: the capture has {len(seen):,}")
    one = seen[index : index + 1]
    origin, word, y = Origin.of(one), one.words[0], one.class_of(by).tolist()[0]
    Origin.of(train).check(origin)
    for given in rules, relations:
        if given is not None and given.origin:
            given.origin.check(origin)
    members = np.flatnonzero(train.class_of(by) == y)
    nearest = flips = None
    if len(members):
        ((_, first),) = subsets.nearest(train.packed[members], one.packed)
        nearest = int(members[first])
        flips = tuple((np.flatnonzero(train[[nearest]].words[0] != word) + 1).tolist())
    if relations is None:
        relations = find_relations(train[members]) if len(members) else find_relations(one)[:0]
    firing = set((np.flatnonzero(word) + 1).tolist())
    matching = (r for r in rules or () if firing.issuperset(r.on) and firing.isdisjoint(r.off))
    return Explanation(
        index=index,
        word=as_strings(one.words)[0],
        predicted=y,
        rules=None if rules is None else tuple(matching),
        broken=relations.broken_by(word),
        nearest=nearest,
        flips=flips,
        names=origin.names,
    )
