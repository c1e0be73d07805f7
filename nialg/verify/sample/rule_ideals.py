"""Each class's rule ideal lies in its neural ideal. The statement is in proofs/rule_ideals.py."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from nialg import limits
from nialg.algebra.groebner.reduction.division import Divider
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.system import System
from nialg.codes.code import Code
from nialg.codes.words import Bits, unpack
from nialg.errors import DisagreementError, InputError, UndecidedError
from nialg.networks.capture import Capture
from nialg.networks.classes import Label
from nialg.printing import one_line, share
from nialg.public import public
from nialg.rules.rules import Rules, check_capture
from nialg.verify.report import Counterexample, Report, Route, merged
from nialg.verify.sample import bitmask
from nialg.verify.sample.bases import Bases

_ROWS = 1 << 14  # words unpacked at once
# Division is a second opinion only, so it is kept to what flint does in a moment.
_DIVIDED_WORDS = 48
_DIVIDED_GENERATORS = 64
_DIVIDED_CLASSES = 16


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RuleIdealsReport(Report):
    """What `rule_ideals` returns.

    Attributes:
        accepted: A test inputs x classes table of whether the class's rule ideal vanishes at the
            input's word. It is None if there were no test inputs, or no time for them.
        exact: For each test input, whether its own class accepts it, and no other; or None.
    """

    claim = "Rule ideals (the other classes' rules lie in each class's neural ideal)"

    accepted: Bits | None = None
    exact: Bits | None = None

    def figures(self) -> dict[str, Any]:
        """Return the number of test inputs, and how many are exact."""
        if self.exact is None:
            return {}
        return {"inputs": len(self.exact), "exact": int(self.exact.sum())}

    def findings(self) -> list[str]:
        """Return the counts as a sentence."""
        if self.exact is None:
            return []
        exact = self.exact.sum()
        inputs = len(self.exact)
        return [
            f"Exact: {exact:,} of {inputs:,} test inputs ({share(exact, inputs)}): their own "
            "class's rule ideal vanishes on them, and no other."
        ]


def rule_ideals(
    rules: Rules, train: Capture, test: Capture | None = None, *, timeout: float | None = None
) -> RuleIdealsReport:
    """Check that `rules.ideal(y)` lies in the neural ideal of class y, for every class.

    Every generator is evaluated at every word, and the result is compared with
    matching the rules by bitmasks. As a second route, some generators are divided by the Groebner
    basis of part of the class's code.

    Args:
        rules: The rules, from `find_rules`, `prove_rules` or `read_rules`.
        train: The capture that the classes' codes come from.
        test: Other inputs, on which to compare the two sides as well.
        timeout: Seconds after which the report is "undecided".

    Returns:
        A report, which is refuted if a rule has an exception in `train`. It then has one
        counterexample for each class whose words match a rule of another class. Rules that are
        proved for every input must have no exception in `test` either. The report is undecided
        if the rules are vacuous there: none matches an input, or no word has another class.

    Raises:
        InputError: A capture is empty, has other classes, or was made in another way.
        DisagreementError: Algebra and bitmasks gave different answers, which is a bug in nialg.

    Examples:
        >>> from nialg import Network, capture, find_rules
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> seen = capture(xor, [[0, 0], [0, 1], [1, 0], [1, 1]])
        >>> rule_ideals(find_rules(seen), seen).status
        'holds'
        >>> print(rule_ideals(find_rules(seen[:2]), seen).counterexamples[0])
        input 3 has class 0, but matches a rule of another class (word 11; generator x1)
    """
    if not isinstance(rules, Rules):
        raise InputError("the rules must come from find_rules, prove_rules or read_rules")
    for seen in [train] if test is None else [train, test]:
        check_capture(seen, rules.origin, rules.classes, rules.by)
    classes = train.class_of(rules.by)
    if unknown := set(classes.tolist()) - set(rules.classes):
        raise InputError(f"the rules have no class {min(unknown)!r}, so it has no rule ideal")
    witnesses: list[Counterexample] = []
    routes: list[Route] = []
    accepted = exact = None
    note = ""
    try:
        with limits.time_limit(timeout):
            inside = _accepted(rules, train, routes)
            accepted = None if test is None else _accepted(rules, test, routes)
            for position, y in enumerate(limits.timed(rules.classes)):
                generators = _generators(rules, y)
                members = np.flatnonzero(classes == y)
                outside = members[~inside[members, position]]
                if len(outside):
                    witnesses.append(_witness(train, int(outside[0]), y, generators))
                elif len(members) and sum(r.name == "division" for r in routes) < _DIVIDED_CLASSES:
                    sample = members[:: -(-len(members) // _DIVIDED_WORDS)]
                    routes.append(_divide(generators, train[sample].words))
            if test is not None and accepted is not None:
                labels = test.class_of(rules.by)
                own = np.column_stack([labels == y for y in rules.classes])
                exact = (accepted == own).all(axis=1) & own.any(axis=1)
                if rules.proved and rules[0].box is None:
                    for index, position in np.argwhere(own & ~accepted)[:1].tolist():
                        y = rules.classes[position]
                        witnesses.append(_witness(test, index, y, _generators(rules, y)))
            if not witnesses and (inside.all() or (classes == classes[0]).all()):
                note = "the rules are vacuous: they tell no two classes of these inputs apart"
    except UndecidedError as error:
        note = str(error)
    return RuleIdealsReport(
        status="refuted" if witnesses else "undecided" if note else "holds",
        counterexamples=tuple(witnesses),
        routes=merged(routes),
        note=note,
        accepted=accepted,
        exact=exact,
    )


def _accepted(rules: Rules, seen: Capture, routes: list[Route]) -> Bits:
    """An inputs x classes table of whether the other classes' polynomials all vanish.

    The ideals share their generators, so each is evaluated once, and confirmed by bitmasks.
    """
    classes = len(rules.classes)
    place = {y: k for k, y in enumerate(rules.classes)}
    positions = np.array([place[rule.predicted] for rule in rules], np.intp)
    system = System.of([rule.pseudo_monomial for rule in rules], seen.width)
    nonzero = np.zeros((classes, len(seen)), bool)
    for start in range(0, len(seen), _ROWS):
        for chunk, values in system.values(seen[start : start + _ROWS].words):
            by_class = np.zeros((classes, values.shape[1]), np.uint64)
            np.bitwise_or.at(by_class, positions, values)
            nonzero[:, start:][:, chunk] = unpack(by_class, chunk.stop - chunk.start)
    masks = [(rule.on, rule.off, place[rule.predicted]) for rule in rules]
    differing = (nonzero != bitmask.matched_classes(masks, classes, seen.packed)).any(axis=0)
    if differing.any():
        index = int(differing.argmax())
        witness = Counterexample(
            reason=f"evaluation and the bitmasks disagree on the rules that input {index} matches",
            index=index,
            word=bitmask.words_of(seen).word(index),
        )
        raise DisagreementError(str(witness), witness)
    total = len(rules) * len(seen)
    routes.append(Route("evaluation", "given", total, total, "values of a generator at a word"))
    routes.append(Route("matching", "bitmask", len(seen), len(seen), "words"))
    count = nonzero.sum(axis=0)
    return np.asarray((count == 0) | (count == 1) & nonzero).T


def _generators(rules: Rules, y: Label) -> Sequence[Polynomial]:
    """The generators of the rule ideal, which must be the polynomials that were evaluated."""
    generators = rules.ideal(y).generators()
    if list(generators) != [rule.pseudo_monomial for rule in rules if rule.predicted != y]:
        raise DisagreementError(
            f"the other classes' rules do not generate the ideal of class {one_line(y)}"
        )
    return generators


def _witness(
    train: Capture, index: int, y: Label, generators: Sequence[Polynomial]
) -> Counterexample:
    word = bitmask.words_of(train).word(index)
    return Counterexample(
        reason=f"input {index} has class {one_line(y)}, but matches a rule of another class",
        index=index,
        word=word,
        generator=next(g for g in generators if g(word)),
    )


def _divide(generators: Sequence[Polynomial], rows: Bits) -> Route:
    """Divide some generators, which vanish on `rows`, by the basis of those words."""
    code = Code(rows)
    certified = Bases().of(code)
    basis = certified.basis
    chosen = generators[:: max(1, -(-len(generators) // _DIVIDED_GENERATORS))]
    # As a control, the polynomial that is 1 at one word of the code must leave a remainder.
    control = basis.ring.characteristic_polynomial(rows[0])
    complete = len(basis.support) == len(code)
    divider = Divider(basis.leaders, basis.support, basis.tails, complete=complete)
    products = filter(None, (g.factored() for g in [*chosen, control]))
    left = [bool(divider.normal_form([g.on_mask], g.off_mask)) for g in products]
    if left != [False] * len(chosen) + [True]:
        wrong = [*compress(chosen, left), control][0]
        raise DisagreementError(f"division and evaluation disagree on {wrong}", wrong)
    note = f"on up to {_DIVIDED_WORDS} words of a class"
    return Route("division", certified.engine, len(chosen), len(generators), "generators", note)
