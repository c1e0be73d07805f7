"""An ideal as a script for another computer algebra system, or as LaTeX.

Each script defines the ring R = F2[x1..xm] and the ideal J in it.
"""

import json
import re

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.monomials import Order, OrderLike
from nialg.algebra.polynomial import Polynomial, PseudoMonomial
from nialg.algebra.sources import Source
from nialg.algebra.text import latex, wording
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


class Exports:
    """The methods of `Ideal` that write it out.

    A script keeps the names of the variables if all are small letters, or all are a small letter
    with digits. Otherwise it has x1..xm, and a comment gives the name of each.
    """

    _source: Source

    def to_macaulay2(
        self,
        *,
        order: OrderLike = "lex",
        field_equations: bool = True,
        timeout: float | None = None,
    ) -> str:
        """Write the ideal as a script for Macaulay2.

        Args:
            order: "lex", "deglex", "degrevlex", or a positive weight for each variable.
            field_equations: Whether to add each xi^2 + xi. Leave them out for a free resolution.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A script that defines the ring `R` = F2[x1..xm] and the ideal `J` in it.

        Raises:
            InputError: If the ring has no variables.
            UndecidedError: If the time runs out.
        """
        return _script("macaulay2", self._source, order, field_equations, timeout)

    def to_singular(
        self,
        *,
        order: OrderLike = "lex",
        field_equations: bool = True,
        timeout: float | None = None,
    ) -> str:
        """Write the ideal as a script for Singular.

        Args:
            order: "lex", "deglex", "degrevlex", or a positive weight for each variable.
            field_equations: Whether to add each xi^2 + xi. Leave them out for a free resolution.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A script that defines the ring `R` = F2[x1..xm] and the ideal `J` in it.

        Raises:
            InputError: If the ring has no variables.
            UndecidedError: If the time runs out.
        """
        return _script("singular", self._source, order, field_equations, timeout)

    def to_sage(
        self,
        *,
        order: OrderLike = "lex",
        field_equations: bool = True,
        timeout: float | None = None,
    ) -> str:
        """Write the ideal as a script for Sage.

        Args:
            order: "lex", "deglex", "degrevlex", or a positive weight for each variable.
            field_equations: Whether to add each xi^2 + xi. Leave them out for a free resolution.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A script that defines the ring `R` = F2[x1..xm] and the ideal `J` in it.

        Raises:
            InputError: If the ring has no variables.
            UndecidedError: If the time runs out.
        """
        return _script("sage", self._source, order, field_equations, timeout)

    def to_latex(self) -> str:
        """Return all the generators in angle brackets, as LaTeX."""
        generators = latex.joined(g.to_latex() for g in self._source.generators())
        return rf"\langle {generators or 0} \rangle"


def _script(
    system: str, ideal: Source, order: OrderLike, field_equations: bool, timeout: float | None
) -> str:
    """Write the script for `system`, which is "macaulay2", "singular" or "sage"."""
    if not (neurons := ideal.ring.neurons):
        raise InputError("a ring with no variables cannot be exported")
    ordering, names = _order(system, monomials.as_order(order, neurons)), ideal.ring.names
    safe = _SAFE_NAMES.fullmatch(" ".join(names)) and all(map(str.isalnum, names))
    variables = names if safe else numbered(neurons)
    equations = [f"{x}^2 + {x}" for x in variables if field_equations]
    with limits.time_limit(timeout):
        generators = [_text(g, variables) for g in limits.timed(ideal.generators())]
    texts = [*generators, *equations] or ["0"]
    if system == "macaulay2" and not equations:  # constants alone would give an ideal of ZZ
        texts = [f"{text}_R" if text in ("0", "1") else text for text in texts]
    if system == "sage":  # Python's own parser overflows on a long sum
        texts = [f"'{text}'" for text in texts]
    script = _SCRIPTS[system].format(
        variables=",".join(variables),
        neurons=neurons,
        order=ordering,
        generators=",\n  ".join(texts),
    )
    renamed = zip(variables, names, strict=True) if variables != names else ()
    return script + "".join(
        f"{_COMMENTS[system]} {x} is {json.dumps(name)}\n" for x, name in renamed
    )


def _order(system: str, order: Order) -> str:
    if isinstance(order, str):
        return _ORDERS[system][monomials.ORDERS.index(order)]
    if max(order) > _HEAVIEST:
        raise InputError(f"a script cannot hold a weight above {_HEAVIEST:,}: use smaller ones")
    return _ORDERS[system][-1].format(",".join(map(str, order)))


def _text(generator: Polynomial, variables: tuple[str, ...]) -> str:
    if isinstance(generator, PseudoMonomial):
        return wording.product(generator.on, generator.off, variables)
    return " + ".join(wording.product(on, (), variables) for on in generator._products())
