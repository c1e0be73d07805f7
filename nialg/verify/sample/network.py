"""Every check on one network's captures, with each basis computed once."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg import printing
from nialg.algebra.basis import GroebnerBasis
from nialg.codes.code import Code
from nialg.errors import DisagreementError, InputError, UndecidedError
from nialg.files.certificates import Entry, write_claims
from nialg.jobs import run_jobs
from nialg.networks.capture import Capture
from nialg.networks.classes import Label
from nialg.public import public
from nialg.storage.reading import FilePath
from nialg.verify.report import LISTED, PRINTED, Report, Status, headline, merged, worst
from nialg.verify.sample import bitmask
from nialg.verify.sample.bases import Bases, Engines
from nialg.verify.sample.bitmask import Rows
from nialg.verify.sample.classification import (
    FINDINGS,
    ClassAnswers,
    ClassificationReport,
    Trial,
    answer,
    findings_of,
    refuse_repeats,
    verdict,
)
from nialg.verify.sample.descending_chain import ChainReport, check_chain
from nialg.verify.sample.membership_criterion import MembershipReport
from nialg.verify.sample.stabilization import (
    StabilizationReport,
    confirm_growth,
    count_growth,
    rounded_up,
)

FORMAT = 1  # of `to_dict`
_EMPTY_ROWS = 10  # classes with no inputs that the table lists one by one
_ANSWERS: dict[Status, str] = {"holds": "Yes.", "refuted": "No.", "undecided": "Undecided."}


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NetworkReport(Report):
    """What `network` returns. Of `classification`, its status counts only what was `required`.

    Attributes:
        classes: The classes, in the order of every tuple and table below.
        basis_sizes: The number of generators in each class's lex basis; None if undecided.
        membership: The check of every test word against every class's code.
        chain: The check of each class's chain of codes.
        classification: Whether the ideals predict the class of the test inputs.
        stabilization: For each class, how its code grew.
        names: The names of the neurons, in which generators are written; None for x1, x2, ...
        required: The findings that had to hold, among "coverage" and "purity".
    """

    claim = "Algebra and bitmasks agree"

    classes: tuple[Label, ...]
    basis_sizes: tuple[int | None, ...]
    membership: MembershipReport
    chain: ChainReport
    classification: ClassificationReport
    stabilization: tuple[StabilizationReport, ...]
    names: tuple[str, ...] | None = None
    required: tuple[str, ...] = ()
    # For a certificate: the tested inputs, and each class's distinct codes with their bases.
    _test: Capture | None = None
    _chains: tuple[dict[Code, GroebnerBasis], ...] = ()

    @property
    def bases(self) -> tuple[GroebnerBasis, ...]:
        """The certified lex basis of each class. It is empty if the algebra did not finish."""
        return tuple(list(chain.values())[-1] for chain in self._chains)

    def statement(self) -> str:
        """Return the claim that the status is about, with the findings that were required."""
        return ", and ".join([self.claim, *(f"{name} holds" for name in self.required)])

    def write_certificate(self, path: FilePath) -> None:
        """Write a certificate from the bases that this report has already computed.

        For each class it claims the lex bases of the chain of codes, that each of those ideals
        contains the next, and which test words are in the class's code.

        Args:
            path: The file to write, atomically.

        Raises:
            UndecidedError: The algebra did not finish.
            InputError: The report has no bases, or the file cannot be written.
            LimitError: The certificate would be too large for the checker.
        """
        if not self.membership or self._test is None:
            raise InputError("this report has no bases to certify: run verify.network again")
        entries: list[Entry] = []
        numbers = []  # for each class, the places of its chain among the entries
        for y, chain in zip(self.classes, self._chains, strict=True):
            numbers.append(range(len(entries), len(entries) + len(chain)))
            names = [f"part of class {y}"] * (len(chain) - 1) + [f"class {y}"]
            entries += map(Entry, names, chain, chain.values())
        answers = {n[-1]: self.membership.members[:, k] for k, n in enumerate(numbers)}
        write_claims(path, entries, self._test.words, answers, [n for n in numbers if len(n) > 1])

    def to_dict(self, *, listed: int | None = LISTED) -> dict[str, Any]:
        """Convert the report, and those that it contains, to plain data.

        Args:
            listed: How many counterexamples of each report to include. None includes them all.

        Returns:
            A dictionary that is ready for JSON.
        """
        return {
            "format": FORMAT,
            **super().to_dict(listed=listed),
            "required": list(self.required),
            "classes": list(self.classes),
            **({"names": list(self.names)} if self.names else {}),
            "code_sizes": [sizes[-1] for sizes in self.chain.sizes],
            "basis_sizes": list(self.basis_sizes),
            "membership": self.membership.to_dict(listed=listed),
            "chain": self.chain.to_dict(listed=listed),
            "classification": self.classification.to_dict(listed=listed),
            "stabilization": [report.to_dict(listed=listed) for report in self.stabilization],
        }

    def to_text(self, *, listed: int | None = PRINTED, routes: bool = True) -> str:
        """Put the report in words: a table of the classes, and then each check.

        Args:
            listed: How many counterexamples of each check to include. None includes them all.
            routes: Whether to say how much each route checked.

        Returns:
            The text that `nialg verify --verbose` prints.
        """
        growth = worst(report.status for report in self.stabilization)
        lines = [
            f"{self._table()}\n",
            self._agreement(),
            self.membership.to_text(listed=listed, routes=routes),
            self.chain.to_text(listed=listed, routes=routes),
            headline(StabilizationReport.claim, growth) + "\n",
            self._prediction(),
            self.classification.to_text(listed=listed, routes=False),
        ]
        return "\n".join(lines + self._requirements())

    def summary(self) -> str:
        """Return the answers in a few plain lines, with which `nialg verify` leads."""
        generators = sum(filter(None, self.basis_sizes))
        evidence = f"Certified equations: {generators:,}. They agree with a direct lookup."
        if not self.membership.holds:
            evidence = f"Nothing was confirmed: {self.note}."
        findings = (f"  {line}" for line in self.classification.findings())
        lines = [self._agreement(), f"  {evidence}", self._prediction(), *findings]
        return "\n".join(lines + self._requirements())

    def _agreement(self) -> str:
        return f"Do algebra and bitmasks agree? {_ANSWERS[self.membership.status]}"

    def _prediction(self) -> str:
        failing = self._with_status("refuted", FINDINGS)
        why = f" It fails on {failing}." if failing else ""
        return f"Does the ideal predict the class? {_ANSWERS[self.classification.status]}{why}"

    def _requirements(self) -> list[str]:
        names = self._with_status(self.status, self.required)
        return [f"Required and {'met' if self.holds else self.status}: {names}."] if names else []

    def _with_status(self, status: Status, names: Iterable[str]) -> str:
        findings = findings_of(self.classification)
        return " and ".join(name for name in names if findings[name].status == status)

    def _table(self) -> str:
        rows = [["class", "inputs", "words", "lex basis", "last new", "N0", "unseen", "at most"]]
        empty = sum(not len(report.growth) for report in self.stabilization)
        folded = f"\n{empty:,} more classes have no inputs." if empty > _EMPTY_ROWS else ""
        for y, size, report in zip(self.classes, self.basis_sizes, self.stabilization, strict=True):
            estimate = report.unseen_estimate
            cells = [
                y,
                len(report.growth),
                report.growth.max(initial=0),
                size,
                report.index,
                report.least_sufficient,
                None if estimate is None else f"{estimate:.1%}",
                None if report.unseen_bound is None else rounded_up(report.unseen_bound),
            ]
            if len(report.growth) or not folded:
                rows.append(["-" if cell is None else str(cell) for cell in cells])
        confidence = self.stabilization[0].confidence
        return printing.aligned(rows) + (
            f"{folded}"
            "\nAny N0 inputs of a class give its whole code. Unseen: the estimated chance of a new"
            f"\nword; at most: its {confidence:.0%} upper limit, if the test inputs were held out."
        )


class _Job(NamedTuple):
    """All that is asked of one class."""

    chain: list[Code]
    rows: Rows  # its training words
    own: NDArray[np.intp]  # the test inputs that the model gives it
    held_out: NDArray[np.intp]  # the test inputs that bound how much of its code is unseen
    growth: StabilizationReport  # as counted, and not yet confirmed


class _Result(NamedTuple):
    """What the algebra says of one class."""

    answers: ClassAnswers
    chain: ChainReport
    growth: StabilizationReport
    bases: dict[Code, GroebnerBasis]


def network(
    train: Capture,
    test: Capture | None = None,
    *,
    by: str = "predicted",
    require: str | Iterable[str] = (),
    engines: Engines = None,
    timeout: float | None = None,
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> NetworkReport:
    """Check membership, chains, classification and stabilisation, as `nialg verify` does.

    Args:
        train: The capture that the codes come from.
        test: The capture to test, from the same model. By default `train` is tested.
        by: How the training inputs are grouped into codes: by "predicted" class or by "label".
        require: The findings that must hold too, among "coverage" and "purity". Without them
            the report tests nialg's algebra, and says nothing against the network.
        engines: "auto" (the default), "all", or the names of the engines that compute the bases.
        timeout: Seconds after which the report is "undecided".
        executor: Where to run the jobs, one for each class. By default they run here, in turn.
        progress: A function that is called with 1 as each class is finished.

    Returns:
        A report that holds if algebra and bitmasks agree on every class, and so does what is
            required. It has the report of each check, the `bases`, and `write_certificate`.

    Raises:
        InputError: The captures differ in neurons, classes or `strict`, or an option is invalid.
            Or coverage is required with no `test`, or anything with a `test` that repeats `train`.
        LimitError: A class has more than `limits.MAX_CHECKED_WORDS` distinct words.
        DisagreementError: Algebra and bitmasks gave different answers, which is a bug in nialg.

    Examples:
        >>> from nialg import Network, capture
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> report = network(capture(xor, [[0, 0], [0, 1], [1, 0], [1, 1]]))
        >>> report.status, report.classification.purity, report.bases
        ('holds', True, ([x1 + x2], [x2, x1 + 1]))
    """
    start = time.monotonic()
    required = checked_requirements(require, has_test=test is not None)
    trial = Trial(train, test, by)
    if required and test is not None:
        refuse_repeats(train, test)
    jobs = _jobs(trial)
    examine = partial(_examine, Bases(engines).choice, train.names, trial.test_rows)
    report = partial(
        NetworkReport, classes=trial.train.classes, names=train.names, required=required
    )
    sizes = tuple(tuple(map(len, job.chain)) for job in jobs)
    # Classes with no input at all pose the same question, so the first of them answers for all.
    empty = [k for k, job in enumerate(jobs) if not (job.rows or job.own.size or job.held_out.size)]
    spared = set(empty[1:])
    asked = [(job,) for k, job in enumerate(jobs) if k not in spared]
    try:
        results = run_jobs(examine, asked, executor, timeout, progress, time.monotonic() - start)
    except UndecidedError as error:
        note = str(error)
        members = bitmask.class_members(trial.train, trial.test, by)
        return report(
            status="undecided",
            note=note,
            basis_sizes=(None,) * len(jobs),
            membership=MembershipReport(status="undecided", note=note, members=members),
            chain=ChainReport(status="undecided", note=note, sizes=sizes),
            classification=trial.unconfirmed(members, note),
            stabilization=tuple(replace(job.growth, note=note) for job in jobs),
        )
    for k in empty[1:]:
        results.insert(k, _without_routes(results[empty[0]]))
        if progress:
            progress(1)

    answers, chains, growths, bases = zip(*results, strict=True)
    found = trial.conclude(answers)
    members = np.column_stack([each.members for each in answers])
    chain_routes = merged(route for chain in chains for route in chain.routes)
    chain = ChainReport(status="holds", routes=chain_routes, sizes=sizes)
    status, note = verdict(found, required)
    return report(
        status=status,
        note=note,
        counterexamples=trial.witnesses(found, answers, required),
        routes=merged(route for part in (found, chain, *growths) for route in part.routes),
        basis_sizes=tuple(len(each.basis) for each in answers),
        membership=MembershipReport(status="holds", members=members, routes=found.routes),
        chain=chain,
        classification=found,
        stabilization=growths,
        _test=trial.test,
        _chains=bases,
    )


def checked_requirements(require: str | Iterable[str], *, has_test: bool) -> tuple[str, ...]:
    """Return the findings that must hold, each once, and refuse any that cannot be asked for."""
    several = isinstance(require, Iterable) and not isinstance(require, str)
    names = list(require) if several else [require]
    if unknown := [name for name in names if name not in FINDINGS]:
        raise InputError(f"require (--require) takes coverage and purity, not {unknown[0]!r:.60}")
    if "coverage" in names and not has_test:
        raise InputError("coverage needs --test (test=), as the codes cover their own inputs")
    return tuple(name for name in FINDINGS if name in names)


def _jobs(trial: Trial) -> list[_Job]:
    """Count each class's words, and list what the algebra must confirm."""
    by_position = trial.train.pool == "each"  # the positions of one input are not independent
    # The bound is on the source of a class's words, so held-out inputs are grouped the same way.
    unlabelled = trial.by == "label" and trial.test.labels is None
    gives_bound = not (trial.repeats or by_position or unlabelled)
    unseen = bitmask.inputs_by_class(trial.test if gives_bound else trial.train[:0], trial.by)
    jobs = []
    for group, own, held_out in zip(trial.groups, trial.own, unseen, strict=True):
        rows = trial.train_rows[group]
        growth = count_growth(rows, trial.test_rows[held_out])
        if by_position:
            growth = replace(growth, good_turing=None)
        jobs.append(_Job(chain_codes(trial.train_rows, group), rows, own, held_out, growth))
    return jobs


def chain_codes(rows: Rows, group: NDArray[np.intp]) -> list[Code]:
    """The code of a group of inputs within the first quarter, the first half and all the rows."""
    return [rows[group[group < len(rows) // part]].code() for part in (4, 2, 1)]


def _examine(engines: Engines, names: Sequence[str] | None, test: Rows, job: _Job) -> _Result:
    """Run every check on one class."""
    bases = Bases(engines, names)
    answers = answer(bases, test, job.chain[-1], job.own)
    chain = check_chain(bases, job.chain)
    if not chain:  # each code of the chain was made from more inputs than the one before
        raise DisagreementError(f"a class's codes do not grow: {chain.counterexamples[0]}", chain)
    growth = confirm_growth(bases, job.rows, ~answers.members[job.held_out], job.growth)
    return _Result(answers, chain, growth, {code: bases.of(code).basis for code in job.chain})


def _without_routes(result: _Result) -> _Result:
    """A result to use for a second class. Routes say how much was checked, so it has none."""
    return result._replace(
        answers=result.answers._replace(routes=()),
        chain=replace(result.chain, routes=()),
        growth=replace(result.growth, routes=()),
    )
