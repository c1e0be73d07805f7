"""Whether the ideals of sampled codes predict the class of test inputs.

Theorem 3.2 says that an input has class y iff the ideal of class y vanishes on its word. The
forward direction is true for the code of all inputs, so an uncovered input only measures how
incomplete the sample is. The converse can fail on real-valued inputs: classes may share a word.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.codes.code import Code
from nialg.codes.words import Bits
from nialg.errors import UndecidedError
from nialg.jobs import run_jobs
from nialg.networks.capture import Capture, aligned
from nialg.public import public
from nialg.verify.report import LISTED, Counterexample, Report, Route, Witnesses, merged
from nialg.verify.sample import bitmask, symbolic
from nialg.verify.sample.bases import Bases, Engines, enforce_checkable
from nialg.verify.sample.membership_criterion import check_membership
from nialg.verify.sample.rows import Rows


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClassificationReport(Report):
    """What `classification` returns.

    Attributes:
        covered: For each test input, whether its word is in the code of its predicted class.
        shared: For each test input, whether its word is in the code of another class.
        training_shared: How many training inputs are shared in the same sense, by lookup.
            It is None in a report that was stored without this count.
    """

    claim = "Prediction from sampled codes (only the ideal of an input's class vanishes on it)"

    covered: Bits
    shared: Bits
    training_shared: int | None = None
    _by_label: bool = False  # whether codes of labels are tested on predicted classes
    _lone_code: bool = False  # whether only one of several classes has training inputs

    @property
    def exact(self) -> Bits:
        """For each test input, whether it is covered and not shared."""
        exact = self.covered & ~self.shared
        exact.flags.writeable = False
        return exact

    @property
    def coverage(self) -> bool:
        """Whether every test input is covered. An undecided report raises `UndecidedError`."""
        return bool(self) or bool(self.covered.all())

    @property
    def purity(self) -> bool:
        """Whether no test input is shared. An undecided report raises `UndecidedError`."""
        return bool(self) or not self.shared.any()

    @property
    def caveats(self) -> tuple[str, ...]:
        """Where purity holds on the test inputs, the reasons not to rely on it, as sentences."""
        if self.status == "undecided" or not self.purity:
            return ()
        said = []
        if self.training_shared:
            said.append(
                "Purity holds on the test inputs but fails on the training inputs: for "
                f"{self.training_shared:,} of them the word is shared with another class."
            )
        if self._lone_code:
            said.append("Purity says little here: all the training inputs have the same class.")
        if 2 * (covered := self.covered.sum()) < len(self.covered):
            verb = "is" if covered == 1 else "are"
            few = f"only {covered:,} of {len(self.covered):,} test inputs {verb} covered. The rest"
            if not covered:
                few = "no test input is covered. They"
            said.append(
                f"Purity says little here: {few} pass only because their word is in no "
                "class's code."
            )
        return tuple(said)

    def figures(self) -> dict[str, Any]:
        """Return the counts, `coverage`, `purity` (None if undecided) and the caveats."""
        decided = self.status != "undecided"
        return {
            "inputs": len(self.covered),
            **{name: int(getattr(self, name).sum()) for name in ("covered", "shared", "exact")},
            **{name: getattr(self, name) if decided else None for name in ("coverage", "purity")},
            "training_shared": self.training_shared,
            "caveats": list(self.caveats),
        }

    def findings(self) -> list[str]:
        """Return the counts and the caveats as sentences."""
        total = len(self.covered)
        lines = [
            f"{name} {chosen.sum():,} of {total:,} inputs ({chosen.mean():.1%}): {meaning}."
            for name, chosen, meaning in [
                ("Covered:", self.covered, "their own class's ideal vanishes on them"),
                ("Shared: ", self.shared, "another class's ideal vanishes on them"),
                ("Exact:  ", self.exact, "their own class's ideal does, and no other"),
            ]
        ]
        sampled = "Coverage measures the sample; Theorem 3.2 takes the code of all inputs."
        return [*lines, *remarks(self, sampled)]


def remarks(found: ClassificationReport, if_unseen: str) -> list[str]:
    """Return what a reader of the counts must know. `if_unseen` explains the uncovered inputs."""
    if found._by_label:  # a misclassified input is uncovered too, however large the sample
        return [
            "A code holds the inputs of one label, but an input's own class is the predicted one.",
            *found.caveats,
        ]
    return [*([] if found.covered.all() else [if_unseen]), *found.caveats]


class ClassAnswers(NamedTuple):
    """What one class's basis says about the test words."""

    members: Bits
    basis: GroebnerBasis
    first: NDArray[np.int64]  # for each of its own inputs, the first generator that is 1, or -1
    routes: tuple[Route, ...]


def classification(
    train: Capture,
    test: Capture | None = None,
    *,
    by: str = "predicted",
    engines: Engines = None,
    timeout: float | None = None,
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> ClassificationReport:
    """Check that each test input's word is in the code of its predicted class, and of no other.

    This is Theorem 3.2 of arXiv 2609.30279 for codes that come from a sample. The theorem takes
    the code of all inputs, so a failure of coverage does not refute it.

    Args:
        train: The capture that the codes come from.
        test: The capture to test, from the same model. By default `train` is tested.
        by: How the training inputs are grouped into codes: by "predicted" class or by "label".
        engines: "auto" (the default), "all", or the names of the engines that compute the bases.
        timeout: Seconds after which the report is "undecided".
        executor: Where to run the jobs, one for each class. By default they run here, in turn.
        progress: A function that is called with 1 as each class is finished.

    Returns:
        A report with `covered`, `shared`, `exact`, `coverage`, `purity` and `caveats`.

    Raises:
        InputError: The captures differ in neurons, classes or `strict`, or an option is invalid.
        LimitError: A class has more than `limits.MAX_CHECKED_WORDS` distinct words.
        DisagreementError: Algebra and bitmasks gave different answers, which is a bug in nialg.

    Examples:
        >>> from nialg import Network, capture
        >>> seen = capture(Network([([[2]], [1]), ([[0], [1]], [2, 0])]), [[0], [1]])
        >>> report = classification(seen)
        >>> report.status, report.coverage, report.purity
        ('refuted', True, False)
    """
    train, test = aligned(train, train if test is None else test)
    enforce_size(train, test, by)
    job = partial(_answer, Bases(engines).choice, train.names, bitmask.words_of(test))
    rows, groups = bitmask.words_of(train), bitmask.inputs_by_class(train, by)
    codes = (rows[group].code() for group in groups)
    arguments = list(zip(codes, bitmask.inputs_by_class(test), strict=True))
    try:
        return conclude(train, test, by, run_jobs(job, arguments, executor, timeout, progress))[0]
    except UndecidedError as error:
        return unconfirmed(train, test, by, bitmask.class_members(train, test, by), str(error))


def enforce_size(train: Capture, test: Capture, by: str) -> None:
    """Refuse, before any algebra, captures that are too large to check."""
    what = f"bytes of answers for {len(test):,} test inputs and {len(test.classes):,} classes"
    advice = "test fewer inputs (--test)"
    limits.enforce("MAX_MEMORY_BYTES", 2 * len(test) * len(test.classes), what, advice)
    for y, group in zip(train.classes, bitmask.inputs_by_class(train, by), strict=True):
        if len(group) > limits.MAX_CHECKED_WORDS:
            words, _ = bitmask.words_of(train)[group].distinct()
            enforce_checkable(len(words), f"class {y}")


def answer(bases: Bases, rows: Rows, code: Code, own: NDArray[np.intp]) -> ClassAnswers:
    """Evaluate one class's basis on every test word. `own` lists the inputs of that class."""
    nonzero, routes = check_membership(bases, code, rows)
    certified, first = bases.of(code), nonzero[own]
    for position in np.unique(first[first >= 0][:LISTED]):  # those that a report lists by default
        symbolic.generator(certified.basis, position)
    return ClassAnswers(nonzero < 0, certified.basis, first, (*certified.routes, *routes))


def _answer(
    engines: Engines, names: Sequence[str] | None, rows: Rows, code: Code, own: NDArray[np.intp]
) -> ClassAnswers:
    return answer(Bases(engines, names), rows, code, own)


def unconfirmed(
    train: Capture, test: Capture, by: str, members: Bits, why: str
) -> ClassificationReport:
    """An undecided report with the counts of `members`, a test inputs x classes table."""
    covered, shared = bitmask.covered_and_shared(test, members)
    return ClassificationReport(
        status="undecided",
        note=f"{why}; the counts are by bitmask alone",
        covered=covered,
        shared=shared,
        training_shared=bitmask.shared_inputs(train, by),
        _by_label=(train.grouping(by), test.grouping()) == ("label", "predicted"),
        _lone_code=len(np.unique(train.class_of(by))) == 1 < len(train.classes),
    )


def conclude(
    train: Capture, test: Capture, by: str, answers: Sequence[ClassAnswers]
) -> tuple[ClassificationReport, Bits]:
    """The finished report and the test inputs x classes table, from the answers of each class."""
    members = np.column_stack([each.members for each in answers])
    report, first = unconfirmed(train, test, by, members, ""), np.empty(len(test), int)
    for inputs, each in zip(bitmask.inputs_by_class(test), answers, strict=True):
        first[inputs] = each.first
    words, own, failing = bitmask.words_of(test), bitmask.class_numbers(test), ~report.exact
    generators = [lru_cache(None)(each.basis.__getitem__) for each in answers]  # long, so shared

    def witness(index: int) -> Counterexample:
        y, covered = test.classes[own[index]], report.covered[index]
        rivals = tuple(test.classes[k] for k in np.flatnonzero(members[index]) if k != own[index])
        faults = [] if covered else ["its ideal does not vanish on it"]
        if rivals:
            faults.append(f"the word is in the code of class {', '.join(map(str, rivals))}")
        return Counterexample(
            reason=f"input {index} is of class {y}, but {' and '.join(faults)}",
            index=index,
            word=words.word(index),
            predicted=y,
            generator=None if covered else generators[own[index]](int(first[index])),
            other_classes=rivals,
        )

    return replace(
        report,
        status="refuted" if failing.any() else "holds",
        note="",
        counterexamples=cast(Any, Witnesses(witness, np.flatnonzero(failing).tolist())),
        routes=merged(route for each in answers for route in each.routes),
    ), members
