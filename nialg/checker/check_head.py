"""Check a nialg certificate of rules that hold for every input. This file needs only Python.

    python check_head.py CERTIFICATE     exit status: 0 accepted, 1 rejected, 2 unreadable

The head of a model is its last dense layer, which turns a vector h into the scores W h + b. A rule
puts each h_j in an interval, and claims that one class wins on that whole box. Nothing that comes
before the head matters, so the rule holds for every input.

The lead of one class over another is a sum with a term for each h_j. Each term is least at an end
of its interval, so one corner of the box is the worst. The corner is evaluated in integers.

A head in floating point rounds. A sum of n products, added in any order, is off by at most
n u / (1 - n u) times the sum of their magnitudes, where u is the unit roundoff (Higham, Accuracy
and Stability of Numerical Algorithms, section 3.1). That is taken off the lead, and leaves each
term concave, and so still least at an end. What remains must exceed the head's resolution.
"""

import json
import math
import os
import sys
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

FORMAT = 1
MAX_BYTES = 1 << 29  # of the members once unpacked
WHICH_HEAD = "that the head is that of a given model (nialg check --model compares them)"
WHICH_NAMES = "what the classes are called: they are numbered from 0, in the order of the outputs"
NOT_ESTABLISHED = (
    WHICH_NAMES,
    "that any input meets a rule: a rule that none meets holds vacuously",
    "anything about an input whose scores overflow, or a head that runs in a lower precision",
    WHICH_HEAD,
)
BATCH = "batch.json"  # a member that is no part of the proof: the shapes that the model takes
SHOWN = 8  # the intervals of a rule that its sentence spells out

Ends = Sequence[float | None]  # None is no bound


class Unreadable(Exception):
    """The file is not a certificate that this checker can read."""


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise Unreadable(problem)


class Head(NamedTuple):
    weights: list[list[float]]  # a row for each score
    bias: list[float]
    lowest_wins: bool
    output_threshold: float  # a single score gives class 1 from here on
    roundoff: float  # u, which is 0 for exact arithmetic
    non_negative: bool  # whether h is never negative, as after a ReLU
    resolution: float  # a smaller lead may be lost to underflow, or in a softmax after the head


class Rule(NamedTuple):
    """The class is `winner` if lower[j] <= h_j < upper[j] for all j. If `strict`, < and <=."""

    winner: int
    lower: Ends
    upper: Ends
    strict: bool


class Certificate(NamedTuple):
    head: Head
    rules: list[Rule]


# The mathematics.


def scaled(rows: Sequence[Ends]) -> tuple[list[list[Any]], int]:
    """Return floats as integers over one denominator, and that denominator. None stays None."""
    ratios = [[None if x is None else x.as_integer_ratio() for x in row] for row in rows]
    common = max((ratio[1] for row in ratios for ratio in row if ratio), default=1)
    return [[ratio and ratio[0] * (common // ratio[1]) for ratio in row] for row in ratios], common


def rounding(head: Head) -> Fraction | None:
    """Bound a score's error by a share of its terms' magnitudes. None if there is no bound."""
    n = len(head.weights[0]) + 2  # the products, the bias, and a last rounding of the result
    total = n * Fraction(head.roundoff)
    return total / (1 - total) if total < 1 else None


def least(slope: int, error: int, low: int | None, high: int | None) -> int | None:
    """The least value of slope * h - error * |h| on an interval. None if there is no least."""
    if (low is None and slope + error > 0) or (high is None and slope - error < 0):
        return None
    at_ends = [slope * h - error * abs(h) for h in (low, high) if h is not None]
    return min(at_ends, default=0)


class Contest:
    """A head as one row of integers for each class, in which the largest score wins."""

    def __init__(self, head: Head) -> None:
        rows = [[*row, bias] for row, bias in zip(head.weights, head.bias, strict=True)]
        self.single = len(rows) == 1
        if self.single:
            rows.insert(0, [0.0] * len(head.weights[0]) + [head.output_threshold])
        whole, self.denominator = scaled(rows)
        self.rows = [[-w for w in row] for row in whole] if head.lowest_wins else whole
        self.head = head
        self.share = rounding(head)

    def proves(self, rule: Rule) -> bool:
        """Whether the rule's class beats every other class on its whole box."""
        floor = 0.0 if self.head.non_negative else None
        floored = [floor if low is None else low for low in rule.lower]
        (lower, upper), denominator = scaled([[*floored, 1.0], [*rule.upper, 1.0]])
        rivals = (z for z in range(len(self.rows)) if z != rule.winner)
        return all(self.beats(rule, z, lower, upper, denominator) for z in rivals)

    def beats(
        self, rule: Rule, rival: int, lower: list[Any], upper: list[Any], denominator: int
    ) -> bool:
        """Whether the rule's class beats one other. The bounds end with the bias's factor, 1."""
        share = self.share
        if share is None:
            return False
        pairs = list(zip(self.rows[rule.winner], self.rows[rival], strict=True))
        slopes = [(ours - theirs) * share.denominator for ours, theirs in pairs]
        errors = [(abs(ours) + abs(theirs)) * share.numerator for ours, theirs in pairs]
        terms: list[Any] = list(map(least, slopes, errors, lower, upper))
        if None in terms:
            return False
        lead = Fraction(sum(terms), self.denominator * denominator * share.denominator)
        if lead != self.head.resolution:
            return lead > self.head.resolution
        # A tie goes to the earlier class, but a single score at its threshold gives class 1.
        if (rule.winner < rival) != self.single:
            return True
        # The tie cannot happen if the worst corner is at an end that the box leaves out.
        ends, sign = (rule.lower, 1) if rule.strict else (rule.upper, -1)
        left_out = (slope for slope, end in zip(slopes, ends, strict=False) if end is not None)
        return not share and any(sign * slope > 0 for slope in left_out)


def flaw_in(certificate: Certificate, pause: Callable[[], object] = lambda: None) -> str:
    """Say why the certificate is rejected. The text is empty if it establishes every rule."""
    contest = Contest(certificate.head)
    for number, rule in enumerate(certificate.rules, 1):
        pause()
        if not contest.proves(rule):
            return f"in rule {number}, class number {rule.winner} may lose at a corner of the box"
    return ""


# What the claims mean.


def sentence(rule: Rule) -> str:
    below, above = ("<", "<=") if rule.strict else ("<=", "<")
    bounded = [
        (f"{low!r} {below} " if low is not None else "")
        + f"h{j}"
        + (f" {above} {high!r}" if high is not None else "")
        for j, (low, high) in enumerate(zip(rule.lower, rule.upper, strict=True), 1)
        if (low, high) != (None, None)
    ]
    rest = len(bounded[SHOWN:])
    more = f", and {rest} more interval{'s' if rest > 1 else ''}" if rest else ""
    condition = f" with {', '.join(bounded[:SHOWN])}{more}" if bounded else ""
    return f"every input{condition} has class number {rule.winner}"


def sentences(certificate: Certificate) -> list[str]:
    """Say what the head is, and spell out the first rule of each class."""
    head = certificate.head
    arithmetic = f"a unit roundoff of {head.roundoff:.3g}" if head.roundoff else "exact arithmetic"
    lines = [f"the head has {arithmetic}, and takes the {len(head.weights[0])} values h1, h2, ..."]
    if head.non_negative:
        lines[0] += ", which are taken never to be negative"
    first = {rule.winner: rule for rule in reversed(certificate.rules)}
    for winner, count in sorted(Counter(rule.winner for rule in certificate.rules).items()):
        others = f", and likewise for each of that class's {count} rules" if count > 1 else ""
        lines.append(sentence(first[winner]) + others)
    return lines


# The file.


def is_number(value: object) -> bool:
    return type(value) is float and math.isfinite(value)


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    expect(len(dict(pairs)) == len(pairs), "a key occurs twice")
    return dict(pairs)


def read_head(fields: dict[str, Any]) -> Head:
    expect(fields.pop("format") == FORMAT, f"this checker reads format {FORMAT} only")
    head = Head(**fields)
    numbers = [head.output_threshold, head.roundoff, head.resolution, *head.bias]
    numbers += [weight for row in head.weights for weight in row]
    expect(all(map(is_number, numbers)), "the head must hold finite floats")
    expect(len({*map(len, head.weights)}) == 1, "the head's rows differ in length")
    expect(len(head.weights) == len(head.bias), "the head needs one bias for each row")
    expect(min(head.roundoff, head.resolution) >= 0, "an error cannot be negative")
    expect({type(head.lowest_wins), type(head.non_negative)} == {bool}, "expected true or false")
    expect(len(head.bias) > 1 or not head.lowest_wins, "lowest_wins needs several scores")
    return head


def read_rule(fields: dict[str, Any], head: Head) -> Rule:
    rule = Rule(**fields)
    known = type(rule.winner) is int and 0 <= rule.winner < max(len(head.bias), 2)
    expect(known, "a rule names an unknown class")
    expect(type(rule.strict) is bool, "strict must be true or false")
    for ends in rule.lower, rule.upper:
        expect(len(ends) == len(head.weights[0]), "a rule needs two bounds for each value")
        expect(all(x is None or is_number(x) for x in ends), "a bound must be a float or null")
    pairs = zip(rule.lower, rule.upper, strict=True)
    expect(all(a is None or b is None or a < b for a, b in pairs), "an interval is empty")
    return rule


def read(path: str | os.PathLike[str]) -> Certificate:
    """Return what a well-formed certificate holds. None of its rules is checked yet."""
    try:
        with zipfile.ZipFile(path) as archive:
            expect(sum(each.file_size for each in archive.infolist()) <= MAX_BYTES, "too large")
            members = sorted(name for name in archive.namelist() if name != BATCH)
            expect(members == ["head.json", "rules.json"], "unknown or missing members")
            head = read_head(json.loads(archive.read("head.json"), object_pairs_hook=unique))
            listed = json.loads(archive.read("rules.json"), object_pairs_hook=unique)
        expect(listed, "the certificate claims nothing")
        return Certificate(head, [read_rule(fields, head) for fields in listed])
    except Unreadable:
        raise
    except Exception as error:  # zipfile and json raise many kinds on a damaged file
        raise Unreadable(f"cannot be read: {type(error).__name__} {str(error)!a:.200}") from error


def main(arguments: list[str]) -> int:
    try:
        expect(len(arguments) == 1, "give one argument, the path of a certificate")
        certificate = read(arguments[0])
        flaw = flaw_in(certificate)
    except (Unreadable, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    if flaw:
        print(f"Rejected: {flaw}.\nNothing was established.")
        return 1
    print("Accepted. Established:", *sentences(certificate), sep="\n- ")
    print("Not established:", *NOT_ESTABLISHED, sep="\n- ")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
