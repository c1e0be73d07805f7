"""Whether the ideals of sampled codes predict the class of test inputs.

Theorem 3.2 says that an input has class y iff the ideal of class y vanishes on its word. The
forward direction is true for the code of all inputs, so an uncovered input only measures how
incomplete the sample is. The converse can fail on real-valued inputs: classes may share a word.
"""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.codes.code import Code
from nialg.codes.words import Bits
from nialg.errors import InputError, UndecidedError
from nialg.jobs import run_jobs
from nialg.networks.capture import Capture, aligned
from nialg.printing import one_line, share
from nialg.public import public
from nialg.verify.report import (
    LISTED,
    Counterexample,
    Report,
    Route,
    Status,
    Witnesses,
    merged,
    worst,
)
from nialg.verify.sample import bitmask, symbolic
from nialg.verify.sample.bases import Bases, Engines, enforce_checkable
from nialg.verify.sample.bitmask import Rows
from nialg.verify.sample.membership_criterion import check_membership

FINDINGS = ("coverage", "purity")


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClassificationReport(Report):
    """What `classification` returns. Its status is that of coverage and purity together.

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
    _lone_code: bool = False  # whether all the training inputs have one class, or none
    _repeats: bool = False  # whether the test inputs are the training inputs, or seem to be
    _clash: Counterexample | None = None  # two training or two test inputs that refute purity

    @property
    def exact(self) -> Bits:
        """For each test input, whether it is covered and not shared."""
        exact = self.covered & ~self.shared
        exact.flags.writeable = False
        return exact

    @property
    def coverage(self) -> bool:
        """Whether every test input is covered. If that is undecided, it raises `UndecidedError`."""
        return self._decided(coverage_of(self))

    @property
    def purity(self) -> bool:
        """Whether no word is known in two classes, among the test and the training inputs.

        With one class, or with no covered test input, it raises `UndecidedError`.
        """
        return self._decided(purity_of(self))

    def _decided(self, finding: "Finding") -> bool:
        if finding.status == "undecided":
            raise UndecidedError(f"undecided, so neither true nor false. {finding.evidence}", self)
        return finding.status == "holds"

    @property
    def caveats(self) -> tuple[str, ...]:
        """Where purity holds but most test inputs took no part in it, a sentence that says so."""
        if purity_of(self).status != "holds" or 2 * self.covered.sum() >= len(self.covered):
            return ()
        return ("Purity rests on the covered inputs alone: the others' words are in no code.",)

    def figures(self) -> dict[str, Any]:
        """Return the counts, `coverage` and `purity` (None if undecided), and the caveats."""
        truth = {"holds": True, "refuted": False, "undecided": None}
        return {
            "inputs": len(self.covered),
            **{name: int(getattr(self, name).sum()) for name in ("covered", "shared", "exact")},
            **{name: truth[finding.status] for name, finding in findings_of(self).items()},
            "training_shared": self.training_shared,
            "caveats": list(self.caveats),
        }

    def findings(self) -> list[str]:
        """Return the verdicts on coverage and on purity, with their counts, as sentences."""
        verdicts = (
            f"{name.capitalize()}: {finding.status}. {finding.evidence}"
            for name, finding in findings_of(self).items()
        )
        return [*verdicts, *self.caveats, _count(self.exact, "their own class alone")]


class Finding(NamedTuple):
    """The verdict on coverage or on purity, in the words of every report, command and page."""

    status: Status
    evidence: str
    by_construction: bool = False  # whether it holds only because nothing was held out


def findings_of(found: ClassificationReport) -> dict[str, Finding]:
    """The verdicts on coverage and on purity, by name."""
    return {"coverage": coverage_of(found), "purity": purity_of(found)}


def coverage_of(found: ClassificationReport) -> Finding:
    """Whether every test input is covered."""
    count = _count(found.covered, "their own class")
    if found._by_label:  # a misclassified input is uncovered too, however large the sample
        count += " A code holds one label, but an input's own class is the predicted one."
    if not found.routes:
        return _unfinished(count)
    if not found.covered.all():
        sampled = " New words show that the codes are incomplete; they refute no theorem."
        return Finding("refuted", count if found._by_label else count + sampled)
    if found._repeats:
        why = "They repeat the training inputs, so held-out inputs may fail."
        return Finding("holds", f"{count} {why}", by_construction=not found._by_label)
    return Finding("holds", count)


def purity_of(found: ClassificationReport) -> Finding:
    """Whether no word is known in two classes, where some input could have shown one."""
    count = _count(found.shared, "another class")
    if not found.routes:
        return _unfinished(count)
    if found._clash:
        among = f" ({found.training_shared:,} training inputs do)" if found.training_shared else ""
        count += f" But inputs of two classes share a word{among}: {found._clash.reason}."
    if found.shared.any() or found.training_shared or found._clash:
        return Finding("refuted", count)
    if found._lone_code:
        return Finding("undecided", "The training inputs make one code, so no word can be shared.")
    if not found.covered.any():
        return Finding("undecided", "No tested word is in any code, so none could be shared.")
    return Finding("holds", count)


def _unfinished(count: str) -> Finding:
    return Finding("undecided", f"{count} That is by lookup alone: the algebra did not finish.")


def _count(marked: Bits, owner: str) -> str:
    part = int(marked.sum())
    inputs = f"{part:,} of {len(marked):,} tested inputs ({share(part, len(marked))})"
    return f"For {inputs} the word is in the code of {owner}."


def refuse_repeats(train: Capture, test: Capture) -> None:
    """Refuse test inputs that are not held out, before anything is required of them."""
    if bitmask.repeats(bitmask.words_of(train), bitmask.words_of(test)):
        raise InputError(
            "the test inputs are not held out: by their words, they repeat the training inputs. "
            "Give other inputs as test (--test), or more of them if these are new"
        )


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
    the code of all inputs, so a failure of coverage does not refute it. Any two inputs with one
    word and two classes refute purity, be they test or training inputs.

    Args:
        train: The capture that the codes come from.
        test: The capture to test, from the same model. By default `train` is tested.
        by: How the training inputs are grouped into codes: by "predicted" class or by "label".
        engines: "auto" (the default), "all", or the names of the engines that compute the bases.
        timeout: Seconds after which the report is "undecided".
        executor: Where to run the jobs, one for each class. By default they run here, in turn.
        progress: A function that is called with 1 as each class is finished.

    Returns:
        A report with `covered`, `shared`, `exact`, `coverage`, `purity` and `caveats`. It is
            undecided if nothing refutes it, but the training inputs have only one class.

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
    trial = Trial(train, test, by)
    job = partial(_answer, Bases(engines).choice, trial.train.names, trial.test_rows)
    codes = (trial.train_rows[group].code() for group in trial.groups)
    arguments = list(zip(codes, trial.own, strict=True))
    try:
        return trial.conclude(run_jobs(job, arguments, executor, timeout, progress))
    except UndecidedError as error:
        return trial.unconfirmed(bitmask.class_members(trial.train, trial.test, by), str(error))


def answer(bases: Bases, rows: Rows, code: Code, own: NDArray[np.intp]) -> ClassAnswers:
    """Evaluate one class's basis on every test word. `own` lists the inputs of that class."""
    nonzero, routes = check_membership(bases, code, rows)
    basis = bases.of(code).basis
    first = nonzero[own]
    for position in np.unique(first[first >= 0][:LISTED]):  # those that a report lists by default
        symbolic.generator(basis, position)
    return ClassAnswers(nonzero < 0, basis, first, tuple(routes))


def _answer(
    engines: Engines, names: Sequence[str] | None, rows: Rows, code: Code, own: NDArray[np.intp]
) -> ClassAnswers:
    return answer(Bases(engines, names), rows, code, own)


class Trial:
    """Codes from the training inputs, to be tried on the test inputs.

    Attributes:
        groups: For each class, the training inputs that make its code.
        own: For each class, the test inputs that the model gives it.
        repeats: Whether the test inputs are the training inputs, or seem to be.
    """

    def __init__(self, train: Capture, test: Capture | None, by: str) -> None:
        self.train, self.test = aligned(train, train if test is None else test)
        self.by = by
        self.train_rows = bitmask.words_of(self.train)
        self.test_rows = bitmask.words_of(self.test)
        self.groups = bitmask.inputs_by_class(self.train, by)
        self.own = bitmask.inputs_by_class(self.test)
        self._enforce_size()
        self.repeats = test is None or bitmask.repeats(self.train_rows, self.test_rows)

    def _enforce_size(self) -> None:
        """Refuse, before any algebra, captures that are empty or too large to check."""
        if not len(self.train):
            raise InputError("there are no training inputs to make the codes from")
        inputs = len(self.test)
        classes = self.train.classes
        what = f"bytes of answers for {inputs:,} test inputs and {len(classes):,} classes"
        advice = "test fewer inputs (--test)"
        limits.enforce("MAX_MEMORY_BYTES", 2 * inputs * len(classes), what, advice)
        for y, group in zip(classes, self.groups, strict=True):
            if len(group) > limits.MAX_CHECKED_WORDS:
                words, _ = self.train_rows[group].distinct()
                enforce_checkable(len(words), f"class {one_line(y)}")

    def unconfirmed(self, members: Bits, why: str) -> ClassificationReport:
        """An undecided report with the counts of `members`, a test inputs x classes table."""
        covered, shared = bitmask.covered_and_shared(self.test, members)
        return ClassificationReport(
            status="undecided",
            note=f"{why}; the counts are by bitmask alone",
            covered=covered,
            shared=shared,
            training_shared=len(bitmask.shared_inputs(self.train, self.by)),
            _by_label=self.train.grouping(self.by) != self.test.grouping(),
            _lone_code=sum(len(group) > 0 for group in self.groups) == 1,
            _repeats=self.repeats,
        )

    def conclude(self, answers: Sequence[ClassAnswers]) -> ClassificationReport:
        """The finished report, from the answers of each class."""
        found = self.unconfirmed(np.column_stack([each.members for each in answers]), "")
        found = replace(found, routes=merged(route for each in answers for route in each.routes))
        if not found.shared.any():
            in_training = _clash(self.train, self.by, "training")
            found = replace(found, _clash=in_training or _clash(self.test, "predicted", "test"))
        status, note = verdict(found, FINDINGS)
        witnesses = self.witnesses(found, answers, FINDINGS)
        return replace(found, status=status, note=note, counterexamples=witnesses)

    def witnesses(
        self, found: ClassificationReport, answers: Sequence[ClassAnswers], names: Collection[str]
    ) -> Any:
        """The counterexamples to the named findings, each made when it is read."""
        classes = self.test.classes
        own = bitmask.class_numbers(self.test)
        first = np.empty(len(own), int)
        for inputs, each in zip(self.own, answers, strict=True):
            first[inputs] = each.first
        generators = [cache(each.basis.__getitem__) for each in answers]  # long, so shared

        def witness(index: int) -> Counterexample:
            if found._clash and index == len(own):
                return found._clash
            y = classes[own[index]]
            accepting = (z for z, each in zip(classes, answers, strict=True) if each.members[index])
            rivals = tuple(z for z in accepting if z != y)
            covered = found.covered[index]
            faults = [] if covered else ["its ideal does not vanish on it"]
            if rivals:
                faults.append(f"the word is in the code of class {', '.join(map(str, rivals))}")
            return Counterexample(
                reason=one_line(f"input {index} is of class {y}, but {' and '.join(faults)}"),
                index=index,
                word=self.test_rows.word(index),
                predicted=y,
                generator=None if covered else generators[own[index]](int(first[index])),
                other_classes=rivals,
            )

        # The clash, if there is one, has the place after the last test input.
        uncovered = np.append(~found.covered, False) & ("coverage" in names)
        shared = np.append(found.shared, found._clash is not None) & ("purity" in names)
        return Witnesses(witness, np.flatnonzero(uncovered | shared).tolist())


def verdict(found: ClassificationReport, names: Collection[str]) -> tuple[Status, str]:
    """The status of the named findings together, and a note if it is undecided."""
    status = worst(findings_of(found)[name].status for name in names)
    return status, "purity was not put to the test" if status == "undecided" else ""


def _clash(seen: Capture, by: str, kind: str) -> Counterexample | None:
    """An input whose word another class has in the same capture, or None if there is none."""
    shared = bitmask.shared_inputs(seen, by)
    if not len(shared):
        return None
    index = shared[0]
    y = seen.class_of()[index].item()
    same_word = (seen.packed == seen.packed[index]).all(axis=1)
    rival = np.argmax(same_word & (seen.class_of(by) != y))
    z = seen.class_of(by)[rival].item()
    reason = f"{kind} input {index} is of class {y}, but {kind} input {rival} puts its word in"
    return Counterexample(
        reason=one_line(f"{reason} class {z}"),
        word=bitmask.words_of(seen).word(index),
        predicted=y,
        other_classes=(z,),
    )
