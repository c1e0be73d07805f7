"""Rules and counts as text."""

from collections.abc import Sequence

from nialg.algebra.text.names import spelled


def condition(on: Sequence[int], off: Sequence[int], names: Sequence[str] | None) -> str:
    """Say what the neurons do at a word where a pseudo-monomial is 1."""
    clauses = [
        f"{neurons(side, names)} {verbs[len(side) > 1]}"
        for side, verbs in ((on, ("fires", "fire")), (off, ("is silent", "are silent")))
        if side
    ]
    return (", and " if len(on) + len(off) > 2 else " and ").join(clauses) or "always"


def neurons(numbers: Sequence[int], names: Sequence[str] | None) -> str:
    """List neurons, by their names if they have any."""
    *first, last = (spelled(names[i - 1]) if names else f"x{i}" for i in numbers)
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str) -> str:
    """A number with its noun, in the singular or the plural."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
