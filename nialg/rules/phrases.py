"""Rules and counts as text."""

from collections.abc import Sequence
from math import inf

from nialg.algebra.polynomial import PseudoMonomial
from nialg.algebra.text.names import spelled
from nialg.networks import grading
from nialg.rules.origin import Origin


def condition(on: Sequence[int], off: Sequence[int], names: Sequence[str] | None) -> str:
    """Say what the neurons do at a word where a pseudo-monomial is 1."""
    clauses = [
        f"{neurons(side, names)} {verbs[len(side) > 1]}"
        for side, verbs in ((on, ("fires", "fire")), (off, ("is silent", "are silent")))
        if side
    ]
    return (", and " if len(on) + len(off) > 2 else " and ").join(clauses) or "always"


def bounds(on: Sequence[int], off: Sequence[int], origin: Origin) -> dict[str, tuple[float, float]]:
    """Return the thresholds between which each neuron lies, in graded words with these bits."""
    thresholds = origin.thresholds or ()
    owners = grading.owners(thresholds)
    values = grading.flat(thresholds)
    names = origin.neuron_names or ()
    # Of several bits of one neuron, the tightest implies the others.
    lower = {owners[i - 1]: float(values[i - 1]) for i in sorted(on)}
    upper = {owners[i - 1]: float(values[i - 1]) for i in sorted(off, reverse=True)}
    return {names[j]: (lower.get(j, -inf), upper.get(j, inf)) for j in sorted({*lower, *upper})}


def intervals(on: Sequence[int], off: Sequence[int], origin: Origin) -> list[str]:
    """Put `bounds` in words. Each is written in full and never rounded, so the text is the rule."""
    above, after, before = (">", "<", "<=") if origin.strict else (">=", "<=", "<")
    clauses = []
    for name, ends in bounds(on, off, origin).items():
        low, high = map(grading.number, ends)
        if ends[1] == inf:
            clauses.append(f"{name} {above} {low}")
        elif ends[0] == -inf:
            clauses.append(f"{name} {before} {high}")
        else:
            clauses.append(f"{low} {after} {name} {before} {high}")
    return clauses


def premise(on: Sequence[int], off: Sequence[int], origin: Origin, most: int | None = None) -> str:
    """Say which words a rule matches. Past `most` intervals, the others are only counted."""
    if origin.thresholds is None:
        return condition(on, off, origin.names)
    clauses = intervals(on, off, origin)
    if most is not None and len(clauses) > most:
        clauses[most:] = [f"{counted(len(clauses) - most, 'more interval')}"]
    return " and ".join(clauses) or "always"


def relation(product: PseudoMonomial, origin: Origin | None) -> str:
    """Say what a relation claims of the words of this origin."""
    if origin is None or origin.thresholds is None:
        return product.in_words()
    return f"no input has {premise(product.on, product.off, origin)}"


def neurons(numbers: Sequence[int], names: Sequence[str] | None) -> str:
    """List neurons, by their names if they have any."""
    *first, last = (spelled(names[i - 1]) if names else f"x{i}" for i in numbers)
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str) -> str:
    """A number with its noun, in the singular or the plural."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
