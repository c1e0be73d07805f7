"""Theorem 3.2 for graded words: both directions hold, for the code of all inputs.

Definitions. A model computes a vector h from its input, in any way at all, and then the scores
s = W h + b. Its class is the first largest score. Each h_j has some thresholds, and the word has
the bit [h_j >= t] for each. So the vectors with a word w form a box B(w), and those that match a
pseudo-monomial r form a box B(r). A word or a rule is *decided* for y if y is the class at every
point of its box. C(y) is the code of all the inputs of class y, be they infinitely many.

Statement.
(a) Let d = W[y] - W[z]. On a box that is not empty, s_y - s_z has the infimum
        m(z) = b_y - b_z + sum over j of d_j * (the lower end of h_j if d_j > 0, else the upper).
    A term with d_j = 0 is 0. The box is decided for y iff for each other class z either m(z) > 0,
    or m(z) = 0 and (y comes before z, or some d_j < 0).
(b) If the word of an input v is decided, then for each class y: v has class y iff J_C(y) vanishes
    at v's word.
(c) A rule that is decided for z lies in J_C(y) for every other class y. So the rule ideal I(y) of
    such rules lies in J_C(y), and an input that matches one is accepted by its own class alone.
(d) Let the scores be computed with errors of at most g (|W[k]| |h| + |b_k|). Then y still beats z
    on a box if the sum over j of the least value of d_j h_j - g (|W[y, j]| + |W[z, j]|) |h_j| at
    the two ends of h_j, plus the like term for the biases, is above 0.

Verdict. True. It is nialg's own statement, and not the paper's. A box may hold points that no
input reaches, so a word that is not decided refutes nothing.

Proof. (a) The difference is a sum of one term for each h_j, and the h_j vary independently. A term
is monotone, so its infimum is at the stated end. A lower end belongs to the box and an upper end
does not, so a finite infimum is attained iff no d_j < 0. Class y is the first largest iff
s_y > s_z for each earlier z, and s_y >= s_z for each later one.
(b) Let v's word w be decided for z. Every input with the word w has its h in B(w), and so has the
class z. So w lies in C(z) and in no other code. J_C vanishes at w iff w is in C (theorem_3_2.py).
(c) If r is 1 at the word of an input, that input has its h in B(r), and so has the class z. So r
is 0 on C(y). The rest is (a) and (b) of rule_ideals.py.
(d) The computed difference is at least the stated sum at h. Each term is concave in h_j, and so is
least at an end, where an infinite end stands for the limit. QED

A lowest score that wins is the largest of -s. A single score s with the threshold t is the pair
(t, s), in which the second class wins a tie. If h is never negative, no lower end is below 0.

Computation. Every head on one value with two classes, and every single score, with weights and
biases in {-1, 0, 1}; and some seeded heads on two values with three classes. The thresholds are
whole numbers, so there are many ties. The classes on a box are listed in fractions, at points on
and near its ends, and far out where it has none. The checker must agree on every box, which is (a).
Then (b) and (c) are checked for `verify.decision` and `prove_rules` on a grid of inputs.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product

import numpy as np

from nialg import Network, capture, neural_ideal, prove_rules, verify
from nialg.checker import check_head
from proofs.claim import Claim, ensure, show

SEEDED = 20
_ENDS = (None, -1.0, 0.0, 1.0, None)
_INTERVALS = [(_ENDS[i], _ENDS[j]) for i, j in combinations(range(len(_ENDS)), 2)]
_FAR = 100  # more than any weight or bias here can make up for
_NEAR = Fraction(1, _FAR)


def heads() -> Iterator[check_head.Head]:
    units = -1.0, 0.0, 1.0
    for w, v, b, c in product(units, repeat=4):
        yield check_head.Head([[w], [v]], [b, c], False, 0.0, 0.0, False, 0.0)
    for w, b, threshold in product(units, repeat=3):
        yield check_head.Head([[w]], [b], False, threshold, 0.0, False, 0.0)
    for seed in range(SEEDED):
        rows = np.random.default_rng(seed).choice(units, (3, 3))
        lowest_wins = bool(seed % 2)
        yield check_head.Head(
            rows[:, :2].tolist(), rows[:, 2].tolist(), lowest_wins, 0.0, 0.0, False, 0.0
        )


def class_at(head: check_head.Head, h: tuple[Fraction, ...]) -> int:
    scores = [
        sum((int(w) * x for w, x in zip(row, h, strict=True)), Fraction(bias))
        for row, bias in zip(head.weights, head.bias, strict=True)
    ]
    if len(scores) == 1:
        return int(scores[0] >= head.output_threshold)
    return scores.index(min(scores) if head.lowest_wins else max(scores))


def corners(head: check_head.Head) -> None:
    for box in product(_INTERVALS, repeat=len(head.weights[0])):
        sides = [
            (
                Fraction(-_FAR if low is None else low),
                Fraction(_FAR if high is None else high) - _NEAR,
            )
            for low, high in box
        ]
        found = {class_at(head, h) for h in product(*sides)}
        lower, upper = zip(*box, strict=True)
        for y in range(max(len(head.bias), 2)):
            proved = check_head.Contest(head).proves(check_head.Rule(y, lower, upper, False))
            ensure(proved == (found == {y}), f"(a) for class {y} of {head} on {box}")


def ideals() -> None:
    network = Network([(np.eye(2), None), ([[1, -1], [-1, 1], [1, 1]], [1, 1, -2])])
    grid = np.array([*product(np.arange(-1, 6, 0.25), repeat=2)])
    train = capture(network, grid[::7], at="@head", levels=5)
    seen = capture(network, grid, like=train)
    decided = verify.decision(network, seen).decided
    rules = prove_rules(network, train)
    ensure(0 < decided.sum() < len(seen), "some words are decided, and some are not")
    for y in seen.classes:
        basis = neural_ideal(seen.code(y), names=seen.names).groebner_basis()
        for word in set(seen[decided].code()):
            vanishes = not any(g(word) for g in basis)
            own = (seen.words == [bit == "1" for bit in word]).all(axis=1)
            ensure(((seen.class_of()[own] == y) == vanishes).all(), f"(b) at {word}")
        ensure(not any(map(basis.reduce, rules.ideal(y).generators())), f"(c) for class {y}")


def check() -> list[Claim]:
    for head in heads():
        corners(head)
    ideals()
    return [
        Claim(
            "Theorem 3.2 for graded words: a decided word gives the class of every input with it",
            "true in both directions; an undecided word refutes nothing",
            "the checker on every box between the thresholds -1, 0 and 1, for every head on one "
            f"value with entries -1, 0 and 1, and {SEEDED} on two; the ideals of one network",
        )
    ]


if __name__ == "__main__":
    show(check())
