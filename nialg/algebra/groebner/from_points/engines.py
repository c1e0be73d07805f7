"""The four Groebner engines, how far each reaches, and the choice among them."""

from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.by_sympy import SYMPY_NEURONS, sympy_basis_of_words
from nialg.algebra.groebner.from_points import dependencies
from nialg.algebra.groebner.from_points.buchberger_moeller import basis_of_points
from nialg.algebra.groebner.from_points.interpolation import lex_basis
from nialg.algebra.monomials import Order
from nialg.algebra.polynomial import Ring
from nialg.codes.code import Code
from nialg.errors import InputError, LimitError

ENGINES = ("bits", "flint", "sympy", "galois")
FEW_ZEROS = 1 << 15  # up to here, an ideal given by generators is solved for its zeros

_ROW_REDUCTIONS = {
    "bits": dependencies.by_bits,
    "flint": dependencies.by_flint,
    "galois": dependencies.by_galois,
}
# flint and galois spend a machine word or a byte on each bit, and take seconds at these sizes.
_DENSE_WORDS = 1024
_DENSE_CELLS = 1 << 17  # words x neurons
# sympy's time grows exponentially, and is seconds at these.
_SYMPY_WIDTH = 32  # neurons
_SYMPY_CELLS = 256  # words x neurons
# Work in the units of a route.
_SET_UP = 200
_KERNELS = 50_000  # what is worth doing to spare a small job the loading of numba


def check_name(engine: str) -> None:
    """Refuse an unknown engine."""
    if engine not in ("auto", *ENGINES):
        raise InputError(f"unknown engine {engine!r}: choose from auto, {', '.join(ENGINES)}")


def out_of_reach(engine: str, code: Code) -> str:
    """Return why the engine cannot take the code, or an empty string if it can."""
    if engine == "sympy" and code.neurons > SYMPY_NEURONS:
        if code.neurons > _SYMPY_WIDTH:
            return f"sympy reaches {_SYMPY_WIDTH} neurons"
        if len(code) * code.neurons > _SYMPY_CELLS:
            return f"sympy reaches {_SYMPY_CELLS // code.neurons} words here"
    if engine in ("flint", "galois"):
        most = min(_DENSE_WORDS, _DENSE_CELLS // max(code.neurons, 1))
        if len(code) > most:
            return f"{engine} reaches {most:,} words here"
    return ""


def cost(code: Code) -> float:
    """Estimate the work of `basis_of_code` with the engine "auto"."""
    if dependencies.is_small(len(code), code.neurons):
        return _SET_UP + len(code) * code.neurons
    return _SET_UP + _KERNELS + len(code) ** 2 / 500  # the kernels add some 500 bits at once


def basis_of_code(ring: Ring, code: Code, order: Order, engine: str) -> GroebnerBasis:
    """The reduced basis of the ideal of a code."""
    if engine == "auto":
        engine = "flint" if dependencies.is_small(len(code), code.neurons) else "bits"
    if reason := out_of_reach(engine, code):
        raise LimitError(f'{reason}, and this code is larger: use the engine "bits"')
    if engine == "sympy":
        return sympy_basis_of_words(ring, code.to_array(), order)
    if not len(code):
        return GroebnerBasis.of(ring, order, [[0]])
    if engine == "bits" and order == "lex":
        return GroebnerBasis(ring, "lex", *lex_basis(code.to_array()))
    return basis_of_points(ring, code, order, _ROW_REDUCTIONS[engine])
