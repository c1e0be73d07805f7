"""Converting between monomials as integers and the polynomials of python-flint.

flint has no weight order. With each xi raised to the power of its weight, deglex is that order.
"""

import json
from collections.abc import Sequence
from functools import cache

import flint
import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.monomials import Order
from nialg.algebra.text.names import numbered, spelled

CHUNK = 1 << 14  # terms converted between two looks at the clock; fewer never time out
_DIGITS = bytes.maketrans(b"\0\1", b"01")


@cache
def _context(neurons: int, order: str) -> flint.nmod_mpoly_ctx:
    return flint.nmod_mpoly_ctx.get(numbered(neurons), ordering=order, modulus=2)


def from_terms(terms: Sequence[int], neurons: int, order: Order) -> flint.nmod_mpoly:
    """Return the sum of distinct monomials, in F2[x1..xm] with the given order."""
    if isinstance(order, tuple):
        return from_terms(terms, neurons, "deglex").inflate(list(order))
    needed = 16 * len(terms) * neurons
    limits.enforce("MAX_MEMORY_BYTES", needed, "bytes of exponents", "use a smaller ring")
    exponents = monomials.to_rows(terms[:CHUNK], neurons).view(np.uint8).tolist()
    first = _context(neurons, order).from_dict(dict.fromkeys(map(tuple, exponents), 1))
    for start in limits.timed(range(CHUNK, len(terms), CHUNK)):
        first += from_terms(terms[start : start + CHUNK], neurons, order)
    return first


def named(polynomial: flint.nmod_mpoly, names: Sequence[str]) -> flint.nmod_mpoly:
    """Rename the variables. flint takes only ASCII, so other names are quoted as in a formula."""
    spellings = tuple(spelled(name) if name.isascii() else json.dumps(name) for name in names)
    ordering = polynomial.context().ordering()
    context = flint.nmod_mpoly_ctx.get(spellings, ordering=ordering, modulus=2)
    return context.from_dict(polynomial.to_dict())


def squarefree(polynomial: flint.nmod_mpoly, order: Order = "lex") -> flint.nmod_mpoly:
    """Return the remainder of a polynomial by the field equations xi^2 + xi."""
    for position, degree in enumerate(polynomial.degrees()):
        power = order[position] if isinstance(order, tuple) else 1
        if degree > power:
            limits.checkpoint()
            variable = polynomial.context().gen(position) ** power
            polynomial %= variable * variable + variable
    return polynomial


def unweighted(polynomial: flint.nmod_mpoly, order: Order) -> flint.nmod_mpoly:
    """Undo the powers that stand for a weight order. The terms are then in deglex."""
    return polynomial.deflate(list(order)) if isinstance(order, tuple) else polynomial


def term(polynomial: flint.nmod_mpoly, position: int) -> int:
    """Return one monomial of a squarefree polynomial, counting from its leader."""
    return int(b"0" + bytes(map(bool, polynomial.monomial(position))).translate(_DIGITS), 2)


def terms(polynomial: flint.nmod_mpoly) -> list[int]:
    """Return the monomials of a squarefree polynomial: in its order if short, otherwise in lex."""
    if len(polynomial) <= 64:
        return [term(polynomial, position) for position in range(len(polynomial))]
    # Kronecker's substitution xi = t^(2^(m-i)) turns each monomial into one exponent of t.
    # That is far faster than reading m exponents for each term.
    line, bits = _context(1, "lex"), reversed(range(polynomial.context().nvars()))
    powers = (line.term(exp_vec=(1 << bit,)) for bit in bits)
    return [int(exponent) for (exponent,) in polynomial.compose(*powers, ctx=line).monoms()]
