"""An ideal as a script for another computer algebra system.

Each script defines the ring R = F2[x1..xm] and the ideal J in it. It keeps the names of the
variables if all are small letters, or all are a small letter with digits. Otherwise it has x1..xm,
and a comment gives the name of each.
"""

import json
import re
from collections.abc import Sequence

from nialg import limits
from nialg.algebra.monomials import ORDERS, Order
from nialg.algebra.polynomial import Polynomial, Ring
from nialg.algebra.text.names import numbered
from nialg.errors import InputError

_SCRIPTS = {
    "macaulay2": (
        "R = ZZ/2[{variables}, MonomialOrder => {order}];\nJ = ideal(\n  {generators}\n);\n"
    ),
    "singular": "ring R = 2, ({variables}), {order};\nideal J =\n  {generators};\n",
    "sage": (
        "R = PolynomialRing(GF(2), '{variables}', {neurons}, order={order})\n"
        "J = R.ideal([R(g) for g in [\n  {generators}\n]])\n"
    ),
}
_ORDERS = {  # each of `monomials.ORDERS`, then a weight order
    "macaulay2": ("Lex", "GLex", "GRevLex", "{{Weights => {{{}}}, Lex}}"),
    "singular": ("lp", "Dp", "dp", "Wp({})"),
    "sage": ("'lex'", "'deglex'", "'degrevlex'", "TermOrder('wdeglex', ({},))"),
}
_COMMENTS = {"macaulay2": "--", "singular": "//", "sage": "#"}
# Names that no system reserves. Singular would read a2 as a^2 beside a variable a.
_SAFE_NAMES = re.compile(r"[a-z]( [a-z])*|[a-np-z][0-9]+( [a-np-z][0-9]+)*")
_HEAVIEST = (1 << 15) - 1  # a weight; the systems keep a monomial's weight in a machine integer


def script(
    system: str, ring: Ring, generators: Sequence[Polynomial], order: Order, field_equations: bool
) -> str:
    """Write the script for `system`, which is "macaulay2", "singular" or "sage"."""
    if not ring.neurons:
        raise InputError("a ring with no variables cannot be exported")
    names = ring.names
    safe = _SAFE_NAMES.fullmatch(" ".join(names)) and all(map(str.isalnum, names))
    variables = names if safe else numbered(ring.neurons)
    equations = [f"{x}^2 + {x}" for x in variables if field_equations]
    texts = [g._text(variables) for g in limits.timed(generators)] + equations or ["0"]
    if system == "macaulay2" and not equations:  # constants alone would give an ideal of ZZ
        texts = [f"{text}_R" if text in ("0", "1") else text for text in texts]
    if system == "sage":  # Python's own parser overflows on a long sum
        texts = [f"'{text}'" for text in texts]
    definitions = _SCRIPTS[system].format(
        variables=",".join(variables),
        neurons=ring.neurons,
        order=_order(system, order),
        generators=",\n  ".join(texts),
    )
    renamed = zip(variables, names, strict=True) if variables != names else ()
    return definitions + "".join(
        f"{_COMMENTS[system]} {x} is {json.dumps(name)}\n" for x, name in renamed
    )


def _order(system: str, order: Order) -> str:
    if isinstance(order, str):
        return _ORDERS[system][ORDERS.index(order)]
    if max(order) > _HEAVIEST:
        raise InputError(f"a script cannot hold a weight above {_HEAVIEST:,}: use smaller ones")
    return _ORDERS[system][-1].format(",".join(map(str, order)))
