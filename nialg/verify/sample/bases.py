"""The bases that a check works with: computed by the chosen engines, compared and certified."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import TypeAlias

import numpy as np

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.from_points import engines as groebner
from nialg.algebra.groebner.from_points.dependencies import is_small
from nialg.algebra.ring import BooleanRing
from nialg.algebra.system import System
from nialg.codes.code import Code
from nialg.codes.words import Bits
from nialg.errors import DisagreementError, InputError, UndecidedError
from nialg.verify.report import Route
from nialg.verify.sample.certification import basis_flaw

# None or "auto", "all", one engine's name, or several.
Engines: TypeAlias = str | Iterable[str] | None

# A second opinion must not cost more than the check, so each engine gets a sub-code that it
# finishes in a moment: flint by default, and under "all" also galois and the far slower sympy.
_SAMPLED_WORDS = 48
_SAMPLED_BITS = 1 << 16  # words times neurons
_DENSE_WORDS = 256
_SYMPY_WORDS = 12
_SYMPY_NEURONS = 10


@dataclass(frozen=True)
class Certified:
    """A code, for the bitmask side, and its certified lex basis, for the symbolic side."""

    code: Code
    basis: GroebnerBasis
    engine: str
    routes: tuple[Route, ...]

    @cached_property
    def system(self) -> System:
        """The basis, ready to evaluate."""
        return self.basis.system()


class Bases:
    """Computes the lex bases of codes with the chosen engines, and certifies each one once.

    `names` are those of the neurons, which the bases' polynomials then carry.
    """

    def __init__(self, engines: Engines = None, names: Sequence[str] | None = None) -> None:
        self._names = names
        named = [engines or "auto"] if isinstance(engines, str | None) else engines
        self.choice = tuple(dict.fromkeys(map(str, named))) if isinstance(named, Iterable) else ()
        self._automatic = self.choice in (("auto",), ("all",))
        if not (self._automatic or (self.choice and set(self.choice) <= set(groebner.ENGINES))):
            names = ", ".join(groebner.ENGINES)
            raise InputError(f'engines must be "auto", "all" or among {names}, not {engines!r}')
        self._known: dict[Code, Certified] = {}
        self._second: Bases | None = None

    def of(self, code: Code) -> Certified:
        """The code with its basis. If it is too large for a named engine, raise UndecidedError."""
        if code not in self._known:
            self._known[code] = self._certify(code)
        return self._known[code]

    def second_opinion(self, codes: Sequence[Code]) -> tuple["Bases", list[Code]] | None:
        """Return the flint engine and small seeded sub-codes, to recheck a result of bits alone.

        Return None if flint computed every basis already, or if the user named the engines.
        """
        if not self._automatic or all("flint" in self._running(code) for code in codes):
            return None
        generator = np.random.default_rng(0)
        room = min(_SAMPLED_WORDS, _SAMPLED_BITS // codes[0].neurons)
        count = max(1, room // len(codes))
        drawn = np.vstack([_drawn(code, count, generator) for code in codes])
        sample = Code(drawn[:room])  # a long chain has more codes than flint has room for words
        self._second = self._second or Bases(("flint", "bits"))
        return self._second, [code & sample for code in codes]

    def _running(self, code: Code) -> list[str]:
        """The engines that will compute this code's basis."""
        if self.choice == ("auto",):
            return ["flint" if is_small(len(code), code.neurons) else "bits"]
        if self.choice == ("all",):
            return [name for name in groebner.ENGINES if not groebner.out_of_reach(name, code)]
        for name in self.choice:
            if reason := groebner.out_of_reach(name, code):
                raise UndecidedError(f"{reason}, and the code is larger")
        return list(self.choice)

    def _certify(self, code: Code) -> Certified:
        enforce_checkable(len(code))
        ring = BooleanRing(self._names or code.neurons)
        first, *others = self._running(code)
        basis = groebner.basis_of_code(ring, code, "lex", first)
        if flaw := basis_flaw(basis, code):
            raise DisagreementError(f"the basis by {first} fails certification: {flaw}", flaw)
        routes = [Route("certification", first, len(basis), len(basis), "generators")]
        routes += [_same_basis(code, basis, first, name) for name in others]
        for name in groebner.ENGINES if self.choice == ("all",) else ():
            if groebner.out_of_reach(name, code):
                part = Bases("bits").of(_within_reach(name, code))
                routes += on_sub_code([_same_basis(part.code, part.basis, "bits", name)])
        return Certified(code, basis, first, tuple(routes))


def enforce_checkable(words: int, where: str = "one code") -> None:
    """Refuse a code whose certification, which takes words^2 x generators steps, is too long."""
    advice = "use fewer inputs, such as seen[:100_000], or fewer neurons (--layers or --at)"
    limits.enforce("MAX_CHECKED_WORDS", words, f"distinct words in {where}", advice)


def _same_basis(code: Code, basis: GroebnerBasis, first: str, second: str) -> Route:
    """Confirm that a second engine computes the basis that the first did."""
    if (other := groebner.basis_of_code(basis.ring, code, "lex", second)) != basis:
        pair = next((f, g) for f, g in zip_longest(basis, other) if f != g)
        raise DisagreementError(f"{first} and {second} give different bases", pair)
    return Route("same basis", second, len(basis), len(basis), "generators")


def _within_reach(engine: str, code: Code) -> Code:
    """Return a seeded sub-code for an engine. For sympy, keep only a few neurons that vary."""
    generator = np.random.default_rng(0)
    words = _SYMPY_WORDS if engine == "sympy" else min(_DENSE_WORDS, _SAMPLED_BITS // code.neurons)
    rows = _drawn(code, words, generator)
    if engine == "sympy":
        constant = rows.all(axis=0) | ~rows.any(axis=0)
        rows = rows[:, np.argsort(constant + generator.random(code.neurons))[:_SYMPY_NEURONS]]
    return Code(rows)


def _drawn(code: Code, count: int, generator: np.random.Generator) -> Bits:
    return code.to_array()[generator.permutation(len(code))[:count]]


def on_sub_code(routes: Iterable[Route]) -> list[Route]:
    """Mark routes as belonging to a second opinion, which checks only a sub-code."""
    return [replace(route, note="on a seeded sub-code") for route in routes]
