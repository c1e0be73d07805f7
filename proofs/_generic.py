"""One polynomial for all codes on m neurons, in python-flint alone.

Give each word v an indeterminate c_v, which stands for "v is in C", and put

    f_c = sum over v of (1 + c_v) rho_v.

Setting the c_v to 0 or 1 gives the sum of rho_v over the words outside one code C. That sum
generates J_C: the rho_v are idempotents and distinct ones multiply to 0, so rho_v f_c = rho_v
for each v outside C. An identity in the c_v therefore holds for all 2^(2^m) codes at once.
"""

from itertools import product
from math import prod
from typing import Any

import flint


class GenericRing:
    """F2[x1..xm] with one more indeterminate for each word and each letter in `families`."""

    def __init__(self, neurons: int, families: str) -> None:
        self.words = ["".join(bits) for bits in product("01", repeat=neurons)]
        names = [f"x{i}" for i in range(1, neurons + 1)]
        names += [f"{letter}{v}" for letter in families for v in self.words]
        context = flint.nmod_mpoly_ctx.get(tuple(names), ordering="lex", modulus=2)
        named = dict(zip(names, context.gens(), strict=True))
        self.x = context.gens()[:neurons]
        self.unknowns = {k: {v: named[f"{k}{v}"] for v in self.words} for k in families}
        self.rho = {
            v: prod(x if bit == "1" else 1 - x for x, bit in zip(self.x, v, strict=True))
            for v in self.words
        }

    def function(self, values: dict[str, Any]) -> Any:
        """The sum of values[v] rho_v."""
        return sum(values[v] * self.rho[v] for v in self.words)

    def generator(self, code: dict[str, Any]) -> Any:
        """f_c, where code[v] says whether v is in the code."""
        return self.function({v: 1 + code[v] for v in self.words})

    def times(self, f: Any, g: Any) -> Any:
        """The product modulo xi^2 - xi. The other indeterminates obey no relation."""
        result = f * g
        for x in self.x:
            result %= x * x - x
        return result

    def at(self, f: Any, word: str) -> Any:
        """f with the word put in for x1..xm."""
        return f.subs({f"x{i}": int(bit) for i, bit in enumerate(word, 1)})
