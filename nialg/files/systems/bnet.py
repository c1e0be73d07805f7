"""Boolean networks in the .bnet format of BoolNet: a node and its update rule on each line."""

import re
from itertools import islice

from nialg import limits
from nialg.algebra.ideal import Ideal
from nialg.algebra.ring import BooleanRing
from nialg.algebra.text.names import spelled_in_logic
from nialg.errors import InputError
from nialg.storage.reading import about

_HEADER = re.compile(r"\s*targets?\s*,\s*(factors?|functions?)\s*(,.*)?", re.IGNORECASE)
_NAME = re.compile(r"\w[\w.]*")
_NUMBER = re.compile(r"[\d.]+")
_STRAY = re.compile(r"[^\w.\s!&|()]")
_CONSTANTS = ("0", "1", "false", "true")


def is_bnet(lines: dict[int, str]) -> bool:
    """Whether the lines start with the header, or with two that are a name, a comma and more."""
    first = list(islice(lines.values(), 2))
    if first and _HEADER.fullmatch(first[0]):
        return True
    return len(first) == 2 and all(re.match(rf"\s*{_NAME.pattern}\s*,\s*\S", x) for x in first)


def read_bnet(lines: dict[int, str]) -> Ideal:
    """Return the ideal of the fixed points. A node without a rule is an input, which is free."""
    rules: dict[str, tuple[int, str]] = {}
    for number, line in limits.timed(lines.items()):
        if rules or not _HEADER.fullmatch(line):
            with about(f"line {number}"):
                node, rule = _split(line)
                if node in rules:
                    raise InputError(f"{node!r:.40} already has a rule, on line {rules[node][0]}")
            rules[node] = (number, rule)
    if not rules:
        raise InputError("there are no rules in it")
    used = [name for _, rule in rules.values() for name in _NAME.findall(rule)]
    ring = BooleanRing([name for name in dict.fromkeys([*rules, *used]) if not _is_constant(name)])
    changes = []
    for node, (number, rule) in limits.timed(rules.items()):
        with about(f"line {number}"):
            for name in _NAME.findall(rule):
                if _NUMBER.fullmatch(name) and name not in rules and not _is_constant(name):
                    raise InputError(f"{name!r:.40} has no rule, and the constants are 0 and 1")
            changes.append(ring.formula(_quoted(node)) ^ ring.formula(_quoted(rule)))
    return ring.ideal(changes)


def _split(line: str) -> tuple[str, str]:
    """Return the node and the rule on a line."""
    node, comma, rule = map(str.strip, line.partition(","))
    if not comma or not _NAME.fullmatch(node) or _is_constant(node):
        raise InputError(f"expected a node's name, a comma and its rule, not {line!r:.60}")
    stray = _STRAY.search(rule)
    if stray:
        raise InputError(
            f"the rule has {stray[0]!r}, but may hold only names, 0, 1, !, &, | and brackets"
        )
    return node, rule


def _is_constant(name: str) -> bool:
    return name.lower() in _CONSTANTS


def _quoted(rule: str) -> str:
    """Put quotes around the names that need them, so that a gene called XOR is no operator."""
    return _NAME.sub(lambda n: n[0] if _is_constant(n[0]) else spelled_in_logic(n[0]), rule)
