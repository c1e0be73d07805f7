"""Every check on one network's captures, with each basis computed once."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import printing
from nialg.algebra.basis import GroebnerBasis
from nialg.codes.code import Code
from nialg.errors import InputError, UndecidedError
from nialg.files.certificates import Entry, write_claims
from nialg.jobs import run_jobs
from nialg.networks.capture import Capture, aligned
from nialg.networks.classes import Label
from nialg.public import public
from nialg.storage.reading import FilePath
from nialg.verify.report import LISTED, PRINTED, Report, merged, worst
from nialg.verify.sample import bitmask, summary
from nialg.verify.sample import classification as prediction
from nialg.verify.sample.bases import Bases, Engines
from nialg.verify.sample.classification import ClassAnswers, ClassificationReport
from nialg.verify.sample.descending_chain import ChainReport, check_chain
from nialg.verify.sample.membership_criterion import MembershipReport
from nialg.verify.sample.rows import Rows
from nialg.verify.sample.stabilization import (
    StabilizationReport,
    confirm_growth,
    count_growth,
    rounded_up,
)

FORMAT = 1  # of `to_dict`
_EMPTY_ROWS = 10  # classes with no inputs that the table lists one by one


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NetworkReport(Report):
    """What `network` returns. Its status leaves out `classification`, which is a finding.

    Attributes:
        classes: The classes, in the order of every tuple and table below.
        basis_sizes: The number of generators in each class's lex basis; None if undecided.
        membership: The check of every test word against every class's code.
        chain: The check of each class's chain of codes.
        classification: Whether the ideals predict the class of the test inputs.
        stabilization: For each class, how its code grew.
        names: The names of the neurons, in which generators are written; None for x1, x2, ...
    """

    claim = "Algebra and bitmasks agree"

    classes: tuple[Label, ...]
    basis_sizes: tuple[int | None, ...]
    membership: MembershipReport
    chain: ChainReport
    classification: ClassificationReport
    stabilization: tuple[StabilizationReport, ...]
    names: tuple[str, ...] | None = None
    # For a certificate: the tested inputs, and each class's distinct codes with their bases.
    _test: Capture | None = None
    _chains: tuple[dict[Code, GroebnerBasis], ...] = ()

    @property
    def bases(self) -> tuple[GroebnerBasis, ...]:
        """The certified lex basis of each class. It is empty if the report is undecided."""
        return tuple(list(chain.values())[-1] for chain in self._chains)

    def write_certificate(self, path: FilePath) -> None:
        """Write a certificate from the bases that this report has already computed.

        For each class it claims the lex bases of the chain of codes, that each of those ideals
        contains the next, and which test words are in the class's code.

        Args:
            path: The file to write, atomically.

        Raises:
            UndecidedError: The report is undecided.
            InputError: The report does not hold or has no bases, or the file cannot be written.
            LimitError: The certificate would be too large for the checker.
        """
        if not self or self._test is None:
            raise InputError("this report has no bases to certify: run verify.network again")
        entries, numbers = list[Entry](), []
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
        agree, predicts = summary.verdicts(self.status, self.classification)
        return (
            f"{self._table()}\n\n"
            f"{agree}\n"
            f"{self.membership.to_text(listed=listed, routes=routes)}\n"
            f"{self.chain.to_text(listed=listed, routes=routes)}\n"
            f"{StabilizationReport.claim}: {growth}\n\n"
            f"{predicts}\n"
            f"{self.classification.to_text(listed=listed, routes=False)}"
        )

    def summary(self) -> str:
        """Return the answers in a few plain lines, with which `nialg verify` leads."""
        agree, predicts = summary.verdicts(self.status, self.classification)
        if self.status == "undecided":
            return f"{agree}\n  Nothing was confirmed: {self.note}.\n{predicts}"
        generators = sum(filter(None, self.basis_sizes))
        evidence = f"Certified equations: {generators:,}. They agree with a direct lookup."
        if self.counterexamples:
            evidence = f"Counterexample: {self.counterexamples[0]}"
        if len(self.classes) == 1:
            predicts = "Does the ideal predict the class? There is only one class."
        return "\n  ".join(
            [f"{agree}\n  {evidence}\n{predicts}", *summary.counts(self.classification)]
        )

    def _table(self) -> str:
        rows = [["class", "inputs", "words", "lex basis", "last new", "N0", "unseen", "at most"]]
        empty = sum(not len(report.growth) for report in self.stabilization)
        folded = f"\n{empty:,} more classes have no inputs." if empty > _EMPTY_ROWS else ""
        for y, size, report in zip(self.classes, self.basis_sizes, self.stabilization, strict=True):
            counts = len(report.growth), report.growth.max(initial=0), size, report.index
            bound = None if report.unseen_bound is None else rounded_up(report.unseen_bound)
            cells = y, *counts, report.least_sufficient, f"{report.unseen_estimate:.1%}", bound
            if len(report.growth) or not folded:
                rows.append(["-" if cell is None else str(cell) for cell in cells])
        confidence = self.stabilization[0].confidence
        return printing.aligned(rows) + (
            f"{folded}"
            "\nAny N0 inputs of a class give its whole code. Unseen: the estimated chance of a new"
            f"\nword; at most: its {confidence:.0%} upper limit, if the test inputs were held out."
        )


def chain_codes(train: Capture, y: Label, by: str) -> list[Code]:
    """Class y's code on the first quarter, the first half and all of the inputs."""
    inputs, rows = np.flatnonzero(train.class_of(by) == y), bitmask.words_of(train)
    return [rows[inputs[inputs < len(train) // part]].code() for part in (4, 2, 1)]


def network(
    train: Capture,
    test: Capture | None = None,
    *,
    by: str = "predicted",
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
        engines: "auto" (the default), "all", or the names of the engines that compute the bases.
        timeout: Seconds after which the report is "undecided".
        executor: Where to run the jobs, one for each class. By default they run here, in turn.
        progress: A function that is called with 1 as each class is finished.

    Returns:
        A report that holds if algebra and bitmasks agree on every class. It contains the report
            of each check and the certified `bases`, and can `write_certificate`.

    Raises:
        InputError: The captures differ in neurons, classes or `strict`, or an option is invalid.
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
    train, test = aligned(train, train if test is None else test)
    prediction.enforce_size(train, test, by)
    train_rows, test_rows, arguments = bitmask.words_of(train), bitmask.words_of(test), []
    groups, own = bitmask.inputs_by_class(train, by), bitmask.inputs_by_class(test)
    # The bound is on the source of a class's words, so held-out inputs are grouped the same way.
    held_out = test is not train and test != train and (by != "label" or test.labels is not None)
    unseen = bitmask.inputs_by_class(test if held_out else train[:0], by)
    for k, y in enumerate(train.classes):
        rows = train_rows[groups[k]]
        growth = count_growth(rows, test_rows[unseen[k]])
        arguments.append((chain_codes(train, y, by), own[k], rows, unseen[k], growth))
    sizes = tuple(tuple(map(len, chain)) for chain, *_ in arguments)
    job = partial(_examine, Bases(engines).choice, train.names, test_rows)
    # Classes with no input at all pose the same question, so the first of them answers for all.
    unused = [
        k for k, each in enumerate(zip(groups, own, unseen, strict=True)) if not any(map(len, each))
    ]
    asked = sorted(set(range(len(arguments))).difference(unused[1:]))
    try:
        jobs = [arguments[k] for k in asked]
        results = run_jobs(job, jobs, executor, timeout, progress, time.monotonic() - start)
    except UndecidedError as error:
        note, members = str(error), bitmask.class_members(train, test, by)
        return NetworkReport(
            status="undecided",
            note=note,
            classes=train.classes,
            names=train.names,
            basis_sizes=(None,) * len(sizes),
            membership=MembershipReport(status="undecided", note=note, members=members),
            chain=ChainReport(status="undecided", note=note, sizes=sizes),
            classification=prediction.unconfirmed(train, test, by, members, note),
            stabilization=tuple(replace(growth, note=note) for *_, growth in arguments),
        )
    for k in unused[1:]:  # without the routes, which say how much was really checked
        answer, nesting, growth, basis = results[unused[0]]
        copies = answer._replace(routes=()), replace(nesting, routes=()), replace(growth, routes=())
        results.insert(k, (*copies, basis))
        if progress:
            progress(1)
    answers, chains, growths, bases = zip(*results, strict=True)
    found, members = prediction.conclude(train, test, by, answers)
    chain = ChainReport(
        status=worst(report.status for report in chains),
        counterexamples=tuple(witness for report in chains for witness in report.counterexamples),
        routes=merged(route for report in chains for route in report.routes),
        sizes=sizes,
    )
    return NetworkReport(
        status=worst(report.status for report in (chain, *growths)),
        counterexamples=chain.counterexamples,
        routes=merged(route for report in (found, chain, *growths) for route in report.routes),
        classes=train.classes,
        names=train.names,
        basis_sizes=tuple(len(list(each.values())[-1]) for each in bases),
        membership=MembershipReport(status="holds", members=members, routes=found.routes),
        chain=chain,
        classification=found,
        stabilization=growths,
        _test=test,
        _chains=bases,
    )


def _examine(
    engines: Engines,
    names: Sequence[str] | None,
    test: Rows,
    chain: list[Code],
    own: NDArray[np.intp],
    rows: Rows,
    held_out: NDArray[np.intp],
    growth: StabilizationReport,
) -> tuple[ClassAnswers, ChainReport, StabilizationReport, dict[Code, GroebnerBasis]]:
    """Run every check on one class, which is one job. `own` and `held_out` list test words."""
    bases = Bases(engines, names)
    answers, nesting = prediction.answer(bases, test, chain[-1], own), check_chain(bases, chain)
    growth = confirm_growth(bases, rows, ~answers.members[held_out], growth)
    return answers, nesting, growth, {code: bases.of(code).basis for code in chain}
