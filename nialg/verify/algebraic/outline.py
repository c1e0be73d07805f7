"""What a certificate of a claim proves, cut to a length that a person can read.

The checker names each long part by a number, which is complete but takes pages. Here a formula is
written from the top down, and what does not fit is only counted.
"""

from nialg.algebra.text.wording import shorten
from nialg.checker import check_claim

_LINES = 12  # as there can be thousands of assumptions
_ROOM = 240  # characters of a formula
_A_PART = 40  # the least room in which a part is written out
_A_FEW = 3  # variables, which are written out in any case
_CUT = "this is shortened: `nialg check --json` and `established` have the whole statement"


def outline(statement: check_claim.Statement) -> tuple[str, ...]:
    """Return the claim and the first assumptions, with a last line if anything was left out."""
    texts, _ = check_claim.spelled(statement)
    is_cut = False

    def operand(x: int, room: int) -> str:
        if abs(x) not in statement.gates:
            return texts[x]
        return f"{'~' * (x < 0)}({joined(abs(x), room - 3)})"

    def joined(gate: int, room: int) -> str:
        nonlocal is_cut
        operator, inputs = statement.gates[gate]
        sign = check_claim.SIGNS[operator]
        parts: list[str] = []
        for x in inputs:
            left = len(inputs) - len(parts)
            if room < _A_PART and (abs(x) in statement.gates or left > _A_FEW):
                is_cut = True
                parts.append(f"... {left:,} {'more' if parts else 'parts'}")
                break
            # Half of the room is kept for the parts that follow.
            parts.append(operand(x, room if left == 1 else room // 2))
            room -= len(parts[-1]) + len(sign)
        return sign.join(parts) or str(int(operator == "and"))

    shown = dict(texts)
    for kind, x in [statement.claim, *statement.given[:_LINES]]:
        if kind == "true":
            shown[x] = joined(x, _ROOM) if x in statement.gates else operand(x, _ROOM)
    whole = check_claim.conditions(statement, shown)
    lines = [shorten(line, _ROOM) for line in whole[:_LINES]]
    return (*lines, _CUT) if is_cut or lines != whole else tuple(lines)
