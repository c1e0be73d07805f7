"""The names of a ring's variables: which are allowed, and how text spells them.

A name is any printable text. One that could be taken for something else in a formula, such as
"petal width" or "a+b", is spelled between double quotes, as a JSON string.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Set

from nialg import limits
from nialg.errors import InputError

BARE = r'[^\s+\-−*·^()"$]+'
QUOTED = r'"(?:[^"\\]|\\.)*"'
NUMBERED = re.compile(r"[xX]_?[0-9]+")  # how text spells a variable by its place
LOGIC_WORDS = ("iff", "implies", "or", "xor", "and", "not", "true", "false")
_LONGEST = 500  # characters


def numbered(neurons: int) -> tuple[str, ...]:
    """The default names x1, ..., xm."""
    return tuple(f"x{number}" for number in range(1, neurons + 1))


def with_twins(names: tuple[str, ...]) -> tuple[str, ...]:
    """Add a second name for each: x(m+i) for xi, and otherwise a' for a."""
    if names == numbered(len(names)):
        return numbered(2 * len(names))
    primes = "'"
    while not set(names).isdisjoint(name + primes for name in names):
        primes += "'"
    return (*names, *(name + primes for name in names))


def checked(names: Iterable[str]) -> tuple[str, ...]:
    """Return the names as a tuple, and refuse any that cannot name a variable."""
    if isinstance(names, str | Set) or not isinstance(names, Iterable):  # a set has no order
        raise InputError(f"give the names of the variables as a list, not as {names!r:.60}")
    listed = tuple(names)
    limits.enforce("MAX_NEURONS", len(listed), "names", "use fewer variables")
    for name in listed:
        if not isinstance(name, str):
            raise InputError(f"a name must be a string, not the {type(name).__name__} {name!r:.60}")
        if not (name.strip() and name.isprintable()):
            raise InputError(f"the name of a variable must be printable text, not {name!r:.60}")
        if len(name) > _LONGEST:
            raise InputError(f"the name {name!r:.60} is longer than {_LONGEST} characters")
    for name, count in Counter(listed).items():
        if count > 1:
            raise InputError(f"{count} variables are named {name!r:.60}: names must differ")
    return tuple(map(str, listed))


def spelled(name: str) -> str:
    """The name as it stands in a polynomial."""
    if re.fullmatch(BARE, name) and name.strip("0123456789.") and not name.endswith(","):
        return name
    # Dollar signs mark the formulas in a trace, and " + " is where a long sum is cut.
    quoted = json.dumps(name, ensure_ascii=False)
    return quoted.replace("$", r"\u0024").replace(" + ", r" \u002b ")


def spelled_in_logic(name: str) -> str:
    """The name as it stands in a formula of logic, which has more operators than a polynomial."""
    is_plain = name.isidentifier() and re.fullmatch(r"\w+", name)
    if is_plain and name.lower() not in LOGIC_WORDS:
        return name
    return json.dumps(name, ensure_ascii=False)


def unspelled(token: str) -> str:
    """The inverse of `spelled`. A malformed quotation is returned as it is."""
    try:
        return str(json.loads(token)) if token.startswith('"') else token
    except ValueError:
        return token
