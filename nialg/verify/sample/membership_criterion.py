"""Theorem 3.2's algebra: every generator of J_C vanishes at w iff w is in C."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.ideal import Ideal
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.ring import BooleanRing
from nialg.algebra.system import System
from nialg.codes.code import Code
from nialg.codes.words import Bits, Words, as_rows
from nialg.errors import DisagreementError, InputError, RingMismatchError, UndecidedError
from nialg.public import public
from nialg.verify.report import Counterexample, Report, Route, merged
from nialg.verify.sample import bitmask, symbolic
from nialg.verify.sample.bases import Bases, Engines, on_sub_code
from nialg.verify.sample.bitmask import Rows
from nialg.verify.sample.certification import find_flaw

Generators: TypeAlias = Ideal | Polynomial | str | Iterable[Polynomial | str]


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MembershipReport(Report):
    """What `membership_criterion` returns.

    Attributes:
        members: For each word, whether it is in the code. For several classes, one column each.
    """

    claim = "Theorem 3.2, algebra (the generators vanish at a word iff it is in the code)"

    members: Bits

    def figures(self) -> dict[str, Any]:
        """Return the number of words, and how many of them are in each code."""
        return {"words": len(self.members), "members": self.members.sum(axis=0).tolist()}

    def findings(self) -> list[str]:
        """Return the counts as a sentence."""
        if self.members.ndim > 1:
            return [f"{len(self.members):,} words against {self.members.shape[1]} codes."]
        return [f"Words in the code: {self.members.sum():,} of {len(self.members):,}."]


def membership_criterion(
    code: Code | Words,
    words: Words,
    *,
    generators: Generators | None = None,
    engines: Engines = None,
    timeout: float | None = None,
) -> MembershipReport:
    """Evaluate every generator at every word, and compare with looking the word up in the code.

    This is the algebra of Theorem 3.2 of arXiv 2609.30279.

    Args:
        code: A `Code`, or its words.
        words: The words to test, as strings or as rows of 0 and 1.
        generators: Your own polynomials, or an ideal, in place of the code's certified lex basis.
            The report is refuted unless their zeros are exactly the code. A `GroebnerBasis` must
            also be the code's reduced basis.
        engines: "auto" (the default), "all", or the names of the engines that compute the bases.
        timeout: Seconds after which the report is "undecided".

    Returns:
        A report whose `members` says which words are in the code.

    Raises:
        InputError: The words are malformed, or both `generators` and `engines` are given.
        RingMismatchError: The generators and the code differ in their number of neurons.
        DisagreementError: Algebra and bitmasks gave different answers, which is a bug in nialg.

    Examples:
        >>> report = membership_criterion(["1010", "0110"], ["1010", "1111"])
        >>> report.status, report.members.tolist()
        ('holds', [True, False])
        >>> print(membership_criterion(["10"], ["10"], generators=["x2"]).counterexamples[0])
        every generator vanishes at a word outside the code (word 00)
    """
    if generators is not None and engines is not None:
        raise InputError("engines compute a basis, so they do not go with your own generators")
    if isinstance(code, list) and not code:  # it takes its width from the words
        words = as_rows(words)
        code = words[:0]
    code = code if isinstance(code, Code) else Code(code)
    rows = Rows.of(as_rows(words, code.neurons))
    bases = Bases(engines)
    report = MembershipReport(status="holds", members=bitmask.members(code, rows))
    try:
        with limits.time_limit(timeout):
            if generators is not None:
                return _with_own_generators(code, rows, generators, report)
            _, routes = check_membership(bases, code, rows)
            return replace(report, routes=merged(routes))
    except UndecidedError as error:
        return replace(report, status="undecided", note=str(error))


def check_membership(bases: Bases, code: Code, rows: Rows) -> tuple[NDArray[np.int64], list[Route]]:
    """Run `compare_membership` on the code's basis, and again on a second opinion if one is due.

    The routes begin with those that certified the basis.
    """
    known = bases.of(code)
    first, routes = compare_membership(known.basis, known.system, known.engine, code, rows)
    if opinion := bases.second_opinion([code]):
        flint, (sub_code,) = opinion
        routes += on_sub_code(check_membership(flint, sub_code, rows)[1])
    return first, [*known.routes, *routes]


def evaluate(system: System, rows: Rows) -> NDArray[np.int64]:
    """For each word, the position of the first polynomial that is 1 there; -1 if all vanish."""
    return np.concatenate([symbolic.evaluate(system, block) for block in rows.blocks()])


def compare_membership(
    generators: Sequence[Polynomial], system: System, engine: str, code: Code, rows: Rows
) -> tuple[NDArray[np.int64], list[Route]]:
    """For each word, the first generator that is 1 there (-1: none), confirmed by lookup."""
    first = evaluate(system, rows)
    if len(differing := np.flatnonzero((first < 0) != bitmask.members(code, rows))):
        index = int(differing[0])
        witness = Counterexample(
            reason=f"evaluation and the bitmask disagree on the word at index {index}",
            index=index,
            word=rows.word(index),
            generator=generators[first[index]] if first[index] >= 0 else None,
        )
        raise DisagreementError(str(witness), witness)
    values = len(generators) * len(rows)
    return first, [
        Route("evaluation", engine, values, values, "values of a generator at a word"),
        Route("lookup", "bitmask", len(rows), len(rows), "words"),
    ]


def _with_own_generators(
    code: Code, rows: Rows, given: Generators, report: MembershipReport
) -> MembershipReport:
    plain = BooleanRing(code.neurons)
    generators = given.generators() if isinstance(given, Ideal) else given
    first = given[0] if isinstance(given, list | tuple) and given else given
    if (ring := getattr(first, "ring", plain)).neurons != code.neurons:  # a code has no names
        raise RingMismatchError(f"the generators are in {ring}, but the code is in {plain}")
    if isinstance(generators, GroebnerBasis):
        system = generators.system()
    else:
        generators = ring.ideal(generators).generators()
        system = System.of(generators, code.neurons)
    routes = (Route("certification", "given", len(generators), len(generators), "generators"),)
    if flaw := find_flaw(generators, system, code):
        return replace(report, status="refuted", counterexamples=(flaw,), routes=routes)
    _, compared = compare_membership(generators, system, "given", code, rows)
    return replace(report, routes=(*routes, *compared))
