"""Checking that polynomials cut out a code, without recomputing them.

G is a Groebner basis of J_C iff every g vanishes on C and exactly |C| monomials are standard.
It is reduced iff the leaders are the minimal non-standard monomials and every tail is standard
and smaller than its leader.
"""

from collections.abc import Sequence

import numpy as np

from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.reduction.zeros import zeros
from nialg.algebra.polynomial import Polynomial, PseudoMonomial
from nialg.algebra.system import System
from nialg.codes.code import Code
from nialg.codes.words import as_strings
from nialg.errors import DisagreementError, LimitError, UndecidedError
from nialg.verify.report import Counterexample
from nialg.verify.sample import bitmask, symbolic
from nialg.verify.sample.bitmask import Rows

_PARTIAL_SOLUTIONS = 1 << 21  # that listing the zeros may try, after which the check is undecided


def find_flaw(
    generators: Sequence[Polynomial], system: System, code: Code
) -> Counterexample | None:
    """Why the zeros of nonzero generators, packed in `system`, are not the code; None if they are.

    A `GroebnerBasis` must also be the reduced basis of the code's ideal.
    """
    if isinstance(generators, GroebnerBasis):
        if flaw := symbolic.order_flaw(generators):
            return flaw
        symbolic.check_handed_out(generators)
    rows = np.vstack([code.to_array(), bitmask.outsider(code)])
    on_code, outside = np.split(symbolic.evaluate(system, rows), [len(code)])
    if flaw := symbolic.nonzero_witness(generators, rows, on_code):
        return flaw
    if isinstance(generators, GroebnerBasis):
        flaw = _staircase_flaw(generators, code)
    else:
        flaw = _extra_zero(generators, system, code)
    # An evaluation that always gave 0 would pass so far, so a word outside the code is a control.
    if not flaw and (outside < 0).any():
        (word,) = as_strings(rows[-1:])
        raise DisagreementError(f"evaluation failed its control: {word} is no zero", word)
    return flaw


def basis_flaw(basis: GroebnerBasis, code: Code) -> Counterexample | None:
    """Why `basis` is not the reduced basis of the code's ideal, or None if it is."""
    return find_flaw(basis, basis.system(), code)


def _staircase_flaw(basis: GroebnerBasis, code: Code) -> Counterexample | None:
    """Why the leaders are not those of the reduced basis, given that it vanishes on the code."""
    standard = symbolic.standard(basis.leaders, code.neurons, len(code))
    if len(standard) < len(code):
        reason = "polynomials that vanish on the code leave fewer than |C| monomials standard"
        raise DisagreementError(reason, basis)
    if len(standard) > len(code):
        surplus = symbolic.surplus(standard, basis.order, code.to_array())
        reason = f"more monomials are standard than the code has words ({len(code):,})"
        return Counterexample(reason=reason, monomial=PseudoMonomial(basis.ring, surplus, 0))
    divisors = (t ^ variable for t in basis.leaders for variable in monomials.single_bits(t))
    if reducible := {*divisors, *basis.support} - standard:
        reason = "the basis is not reduced: a leader divides another of its monomials"
        return Counterexample(reason=reason, monomial=PseudoMonomial(basis.ring, min(reducible), 0))
    return None


def _extra_zero(
    generators: Sequence[Polynomial], system: System, code: Code
) -> Counterexample | None:
    """A common zero outside the code, given that the generators vanish on it; or None."""
    for order in monomials.ORDERS:  # there are at most as many zeros as standard monomials
        leaders = (generator.leading_monomial(order).terms[0] for generator in generators)
        if len(symbolic.standard(leaders, code.neurons, len(code))) == len(code):
            return None
    found = 0
    try:
        for batch in zeros(system, budget=_PARTIAL_SOLUTIONS + len(code)):
            found += len(batch)
            if outside := as_strings(batch[~bitmask.members(code, Rows.of(batch))][:1]):
                reason = "every generator vanishes at a word outside the code"
                return Counterexample(reason=reason, word=outside[0])
    except LimitError as error:
        raise UndecidedError(f"the generators' zeros could not be listed: {error}") from None
    if found != len(code):  # a solver that lost zeros could have lost one outside the code
        raise DisagreementError(f"solving gave {found:,} zeros for {len(code):,} words", code)
    return None
