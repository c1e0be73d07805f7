"""Rules and counts as text."""

from collections.abc import Sequence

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


def intervals(on: Sequence[int], off: Sequence[int], origin: Origin) -> list[str]:
    """Say between which thresholds each neuron lies, in graded words with these bits.

    A bound is written in full, and never rounded, so the text is the rule.
    """
    thresholds = origin.thresholds or ()
    owners = grading.owners(thresholds)
    values = grading.flat(thresholds)
    names = origin.neuron_names or ()
    # Of several bits of one neuron, the tightest implies the others.
    lower = {owners[i - 1]: grading.number(values[i - 1]) for i in sorted(on)}
    upper = {owners[i - 1]: grading.number(values[i - 1]) for i in sorted(off, reverse=True)}
    above, after, before = (">", "<", "<=") if origin.strict else (">=", "<=", "<")
    clauses = []
    for j in sorted({*lower, *upper}):
        if j not in upper:
            clauses.append(f"{names[j]} {above} {lower[j]}")
        elif j not in lower:
            clauses.append(f"{names[j]} {before} {upper[j]}")
        else:
            clauses.append(f"{lower[j]} {after} {names[j]} {before} {upper[j]}")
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
