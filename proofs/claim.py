"""What a proof file reports."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console
from rich.table import Table
from rich.text import Text


@dataclass(frozen=True)
class Claim:
    """A statement, its verdict ("true", "false", ...) and exactly what the computation covered."""

    name: str
    verdict: str
    scope: str


class ProofError(Exception):
    """A computation contradicts what its file says."""


def ensure(condition: object, statement: str) -> None:
    """Raise unless `condition` is true. `statement` says what was expected."""
    if not condition:
        raise ProofError(f"expected: {statement}")


def show(claims: Iterable[Claim]) -> None:
    """Print the table of claim, verdict and scope."""
    table = Table("Claim", "Verdict", "Scope of the computation", show_lines=True)
    for claim in claims:
        table.add_row(Text(claim.name), Text(claim.verdict), Text(claim.scope))
    Console().print(table)
