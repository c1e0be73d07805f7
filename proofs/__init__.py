"""The claims of the papers: each one stated, judged, proved or refuted, and computed.

Every public module here but `claim` is found automatically. Its docstring holds the statement and
the proof. Its `check() -> list[Claim]` does the computation and raises if that fails, through
`claim.ensure` and never through `assert`, which `python -O` removes.
"""

import pkgutil
from importlib import import_module

from proofs.claim import Claim


def names() -> list[str]:
    """The modules that hold a proof."""
    found = (module.name for module in pkgutil.iter_modules(__path__))
    return sorted(name for name in found if name != "claim" and not name.startswith("_"))


def check(name: str) -> list[Claim]:
    """Run the computation of one module."""
    claims: list[Claim] = import_module(f"proofs.{name}").check()
    return claims
