"""An ideal as a script for another computer algebra system.

Each script defines the ring R and the ideal J. Macaulay2 and Singular work in F2[x], so the
field equations are among the generators.
"""

from collections.abc import Sequence

from nialg.algebra.polynomial import Polynomial
from nialg.errors import InputError

_SCRIPTS = {
    "macaulay2": "R = ZZ/2[{variables}, MonomialOrder => Lex];\nJ = ideal(\n  {generators}\n);\n",
    "singular": "ring R = 2, ({variables}), lp;\nideal J =\n  {generators};\n",
    "sage": (
        "R = PolynomialRing(GF(2), '{variables}', {neurons}, order='lex')\n"
        "J = R.ideal([R(g) for g in [\n  {generators}\n]])\n"
    ),
}


def script(system: str, generators: Sequence[Polynomial], neurons: int) -> str:
    """The script for "macaulay2", "singular" or "sage"."""
    if not neurons:
        raise InputError("a ring with no variables cannot be exported")
    variables = [f"x{number}" for number in range(1, neurons + 1)]
    texts = [*map(str, generators), *(f"{x}^2 + {x}" for x in variables)]
    if system == "sage":  # Python's own parser overflows on a long sum
        texts = [f"'{text}'" for text in texts]
    return _SCRIPTS[system].format(
        variables=",".join(variables), neurons=neurons, generators=",\n  ".join(texts)
    )
