"""The four Groebner engines, how far each reaches, and the choice among them."""

from collections.abc import Iterator

from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.by_sympy import SYMPY_NEURONS, sympy_basis_of_words
from nialg.algebra.groebner.from_points import dependencies
from nialg.algebra.groebner.from_points.buchberger_moeller import basis_of_points
from nialg.algebra.groebner.from_points.lex import lex_basis
from nialg.algebra.groebner.from_points.weighted import basis_by_correction
from nialg.algebra.monomials import Order
from nialg.algebra.polynomial import PseudoMonomial, Ring
from nialg.codes.code import Code
from nialg.errors import InputError, LimitError

ENGINES = ("bits", "flint", "sympy", "galois")
FEW_ZEROS = 1 << 15  # up to here, an ideal given by generators is solved for its zeros

_ROW_REDUCTIONS = {
    "bits": dependencies.by_bits,
    "flint": dependencies.by_flint,
    "galois": dependencies.by_galois,
}
_DENSE_WORDS, _DENSE_CELLS = 1024, 1 << 17
_SYMPY_WIDTH, _SYMPY_CELLS = 32, 256


def check_name(engine: str) -> None:
    """Refuse an unknown engine."""
    if engine not in ("auto", *ENGINES):
        raise InputError(f"unknown engine {engine!r}: choose from auto, {', '.join(ENGINES)}")


def out_of_reach(engine: str, code: Code) -> str:
    """Return why the engine cannot take the code, or an empty string if it can."""
    if engine == "sympy" and code.neurons > SYMPY_NEURONS:
        if code.neurons > _SYMPY_WIDTH:
            return f"sympy reaches {_SYMPY_WIDTH} neurons"
        if len(code) > (words := _SYMPY_CELLS // code.neurons):
            return f"sympy reaches {words} words here"
    large = len(code) > _DENSE_WORDS or len(code) * code.neurons > _DENSE_CELLS
    if engine in ("flint", "galois") and large:
        return f"{engine} reaches {min(_DENSE_WORDS, _DENSE_CELLS // code.neurons):,} words here"
    return ""


def characteristic_polynomials(ring: Ring, code: Code) -> Iterator[PseudoMonomial]:
    """Yield, for each word outside the code, the polynomial that is 1 at that word alone."""
    inside, every = set(monomials.from_rows(code.to_array())), (1 << ring.neurons) - 1
    return (PseudoMonomial(ring, v, every ^ v) for v in range(every + 1) if v not in inside)


def basis_of_code(ring: Ring, code: Code, order: Order, engine: str) -> GroebnerBasis:
    """The reduced basis of the ideal of a code."""
    if engine == "auto":
        engine = "flint" if dependencies.is_small(len(code), code.neurons) else "bits"
    if reason := out_of_reach(engine, code):
        raise LimitError(f'{reason}, and this code is larger: use the engine "bits"')
    if engine == "sympy":
        return sympy_basis_of_words(ring, code.to_array(), order)
    if engine == "bits" and order == "lex":
        return lex_basis(ring, code)
    if isinstance(order, tuple):
        return basis_by_correction(ring, code, order, _ROW_REDUCTIONS[engine])
    return basis_of_points(ring, code, order, _ROW_REDUCTIONS[engine])
