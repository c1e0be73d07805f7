"""Lemma 3.5: C1 is within C2 iff the ideal of C2 is within the ideal of C1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from nialg import limits
from nialg.codes.code import Code
from nialg.codes.words import Words
from nialg.errors import DisagreementError, InputError, RingMismatchError, UndecidedError
from nialg.public import public
from nialg.verify.report import Counterexample, Report, Route, merged
from nialg.verify.sample import bitmask, symbolic
from nialg.verify.sample.bases import Bases, Certified, Engines, on_sub_code


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ChainReport(Report):
    """What `descending_chain` returns.

    Attributes:
        sizes: The number of words in each code. For several classes, one such tuple each.
    """

    claim = "Lemma 3.5 (as the codes grow, their ideals descend)"

    sizes: tuple[Any, ...]

    def figures(self) -> dict[str, Any]:
        """Return the sizes of the codes."""
        return {"sizes": np.array(self.sizes).tolist()}

    def findings(self) -> list[str]:
        """Return the sizes as a sentence."""
        if np.ndim(self.sizes) > 1:
            return [f"{len(self.sizes)} chains of {len(self.sizes[0])} codes."]
        return [f"Words in each code: {', '.join(f'{size:,}' for size in self.sizes)}."]


def descending_chain(
    codes: Iterable[Code | Words], *, engines: Engines = None, timeout: float | None = None
) -> ChainReport:
    """Check from their bases that each code's ideal contains the next, and compare by bitmask.

    This is Lemma 3.5 of arXiv 2609.30279.

    Args:
        codes: Codes on the same neurons, smallest first. Each is a `Code` or a list of words.
        engines: "auto" (the default), "all", or the names of the engines that compute the bases.
        timeout: Seconds after which the report is "undecided".

    Returns:
        A report with the `sizes` of the codes, and a counterexample for each step that fails.

    Raises:
        InputError: `codes` is not a list of codes.
        RingMismatchError: The codes differ in their number of neurons.
        DisagreementError: Algebra and bitmasks gave different answers, which is a bug in nialg.

    Examples:
        >>> descending_chain([["10"], ["10", "11"]]).status
        'holds'
        >>> print(descending_chain([["10"], ["11"]]).counterexamples[0])
        code 0 has a word that code 1 lacks (word 10; generator x2 + 1)
    """
    if isinstance(codes, Code | str) or not isinstance(codes, Iterable):
        raise InputError("a chain is a list of codes, smallest first")
    # An empty list has no width of its own, and takes that of the others.
    given = [None if isinstance(code, list) and not code else Code(code) for code in codes]
    if not (widths := sorted({code.neurons for code in given if code is not None})):
        raise InputError("a chain needs at least one code with a known number of neurons")
    if len(widths) > 1:
        raise RingMismatchError(f"the codes have different numbers of neurons: {widths}")
    chain = [Code([], neurons=widths[0]) if code is None else code for code in given]
    bases = Bases(engines)
    if len(chain) == 1:
        note = "a chain of one code has no step to check"
        return ChainReport(status="undecided", sizes=(len(chain[0]),), note=note)
    try:
        with limits.time_limit(timeout):
            return check_chain(bases, chain)
    except UndecidedError as error:
        return ChainReport(status="undecided", sizes=tuple(map(len, chain)), note=str(error))


def check_chain(bases: Bases, chain: Sequence[Code]) -> ChainReport:
    """Check each step of a chain of codes that have the same neurons."""
    routes = [route for code in dict.fromkeys(chain) for route in bases.of(code).routes]
    witnesses = []
    for index, (smaller, larger) in enumerate(pairwise(map(bases.of, chain))):
        witness, step_routes = compare_step(smaller, larger)
        routes += step_routes
        if witness:
            reason = f"code {index} has a word that code {index + 1} lacks"
            witnesses.append(replace(witness, reason=reason, index=index))
    if opinion := bases.second_opinion(chain):
        routes += on_sub_code(check_chain(*opinion).routes)
    return ChainReport(
        status="refuted" if witnesses else "holds",
        sizes=tuple(map(len, chain)),
        counterexamples=tuple(witnesses),
        routes=merged(routes),
    )


def compare_step(
    smaller: Certified, larger: Certified
) -> tuple[Counterexample | None, list[Route]]:
    """Check one inclusion by every route. Return a witness against it or None, and the routes."""
    basis = larger.basis
    solved = symbolic.solve(smaller.basis)
    zeros = Code(solved)
    if zeros != smaller.code:
        reason = "a basis's zeros differ from the stored words"
        stray = Counterexample(reason=reason, word=min(zeros ^ smaller.code))
        raise DisagreementError(str(stray), stray)
    witness = symbolic.nonzero_witness(basis, solved, symbolic.evaluate(larger.system, solved))
    divided, remainder = symbolic.divide(basis, smaller.basis, len(larger.code), len(smaller.code))
    missing = bitmask.missing(smaller.code, larger.code)
    answers = {"bitmask": missing is None, "zeros": not witness}
    if remainder or divided == len(basis):  # a sample that divides proves nothing
        answers["division"] = not remainder
    if len(set(answers.values())) > 1:
        found = witness or remainder or Counterexample(reason="a word is missing", word=missing)
        raise DisagreementError(f"the routes disagree on an inclusion: {answers}; {found}", found)
    values = len(basis) * len(solved)
    return witness, [
        Route("zeros", smaller.engine, len(solved), len(smaller.code), "words solved for"),
        Route("evaluation", larger.engine, values, values, "values of a generator at a word"),
        Route("division", smaller.engine, divided, len(basis), "generators"),
        Route("inclusion", "bitmask", len(smaller.code), len(smaller.code), "words"),
    ]
