"""Products of literals as text and as sentences.

`names` spells the variables. If it is empty, they are x1, x2, ...
"""

from collections.abc import Sequence

SHOWN = 12  # elements printed of a long sequence


def _spell(numbers: Sequence[int], names: Sequence[str]) -> list[str]:
    return [names[i - 1] for i in numbers] if names else [f"x{i}" for i in numbers]


def product(on: Sequence[int], off: Sequence[int] = (), names: Sequence[str] = ()) -> str:
    """The product of xi for i in `on` and 1-xj for j in `off`."""
    silent = [f"1-{x}" for x in _spell(off, names)]
    if len(off) == 1 and not on:
        return silent[0]
    return "*".join(_spell(on, names) + [f"({factor})" for factor in silent]) or "1"


def shorten(text: str, width: int = 100) -> str:
    """A printed polynomial, cut after a whole term if it is long."""
    cut = text.rfind(" + ", 0, width)
    if len(text) <= width or cut < 0:
        return text
    return f"{text[:cut]} + ... ({text.count(' + ') + 1:,} terms)"


def _listed(variables: Sequence[str], conjunction: str) -> str:
    *first, last = variables
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def in_words(on: Sequence[int], off: Sequence[int], names: Sequence[str] = ()) -> str:
    """Say in a sentence what the neurons do if the pseudo-monomial (on, off) is always 0."""
    firing, silent = _spell(on, names), _spell(off, names)
    if on and off:
        verb = "fires" if len(on) == 1 else "fire"
        return f"whenever {_listed(firing, 'and')} {verb}, {_listed(silent, 'or')} does"
    if len(on) == 1:
        return f"{firing[0]} never fires"
    if on:
        return f"{_listed(firing, 'and')} never {'fire' if len(on) == 2 else 'all fire'} together"
    if len(off) == 1:
        return f"{silent[0]} always fires"
    return f"at least one of {_listed(silent, 'and')} always fires" if off else "no word occurs"


def receptive_fields(on: Sequence[int], off: Sequence[int], names: Sequence[str] = ()) -> str:
    """Write the relation (on, off) in terms of receptive fields Ui in the stimulus space X."""
    inside, covering = (
        [f"U({names[i - 1]})" if names else f"U{i}" for i in side] for side in (on, off)
    )
    left = " ∩ ".join(inside) or "X"
    return f"{left} ⊆ {' ∪ '.join(covering)}" if off else f"{left} = ∅"
