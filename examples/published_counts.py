"""Count the codes on 1 to 4 neurons, and compare with the published counts.

The counts are from the On-Line Encyclopedia of Integer Sequences (OEIS), and the last row is a
theorem of Curto et al., "What makes a neural code convex?" (arXiv:1508.00150).
"""

from itertools import permutations

import nialg
from nialg import Code


def orbit(code):
    """The number of codes that differ from this one only in how the neurons are numbered."""
    return len({code.permute(order) for order in permutations(range(1, code.neurons + 1))})


def is_closed(code):
    return code.intersection_completion() == code


def is_convex_exactly_without_obstruction(code):
    found = nialg.convexity(code | Code(["0" * code.neurons]))  # the theorem assumes the empty word
    return found.status == ("not convex" if found.obstructions else "convex")


# What is counted and where it is published, what each class adds, and the published counts.
COUNTS = [
    ("codes, up to permutation (A003180)", lambda code: 1, [4, 12, 80, 3984]),
    ("simplicial complexes, up to permutation (A003182)", Code.is_simplicial, [3, 5, 10, 30]),
    (
        "simplicial complexes (A000372)",
        lambda code: code.is_simplicial() and orbit(code),
        [3, 6, 20, 168],
    ),
    (
        "intersection-complete codes with the empty word (A102895)",
        lambda code: set() in code and is_closed(code) and orbit(code),
        [2, 8, 90, 4542],
    ),
    (
        "intersection-complete codes without it, up to permutation (A326904)",
        lambda code: set() not in code and is_closed(code),
        [2, 4, 10, 38],
    ),
    (
        "codes that are not convex, yet have no local obstruction (Curto et al.)",
        lambda code: not is_convex_exactly_without_obstruction(code),
        [0, 0, 0, 0],
    ),
]

classes = [list(Code.all_codes(neurons, up_to="permutation")) for neurons in range(1, 5)]
for name, weight, published in COUNTS:
    counted = [sum(map(weight, codes)) for codes in classes]
    print(f"{name}: {counted},", "as published" if counted == published else f"NOT {published}")
