import numpy as np

from nialg import Capture, find_relations, neural_ideal
from nialg.analysis.ranking import rank_relations
from nialg.rules.counting import sides_of

SEEN = Capture.from_words(["000", "110", "101", "011", "100", "010", "001"], [0] * 4 + [1] * 3)


def sides(ranking):
    return [sides_of(row) for row in ranking.table.relations.factors.tolist()]


def test_the_degree_falls_until_the_relations_fit():
    # Even parity has 4 relations of degree 3. "Exactly one" has 3 of degree 2 and 1 of degree 3.
    for most, degree, sizes in (8, 3, [4, 4]), (7, 2, [0, 3]), (2, 1, [0, 0]):
        reached, _, found = rank_relations(SEEN, SEEN, "predicted", 5, most)
        assert (reached, [len(each.own) for each in found]) == (degree, sizes)


def test_low_degrees_lead_and_then_what_rules_out_other_classes():
    test = Capture.from_words(["110", "011", "011", "000", "000", "000"], [1] + [0] * 5)
    ranking = rank_relations(SEEN, test, "predicted", 3, 100)[2][1]
    assert sides(ranking) == [((2, 3), ()), ((1, 3), ()), ((1, 2), ()), ((), (1, 2, 3))]
    assert (ranking.others.tolist(), ranking.leading(1)) == ([2, 0, 0, 3], [0, 3])


def test_ties_keep_the_order_of_the_canonical_form():
    # A relation's place is its address on a page, so links rely on this order.
    seen = Capture.from_words(np.random.default_rng(0).random((9, 7)) < 0.5)
    (ranking,) = rank_relations(seen, seen, "predicted", 3, 1000)[2]
    form = neural_ideal(seen.code()).canonical_form(max_degree=3)
    assert sides(ranking) == [(p.on, p.off) for p in form]


def test_of_too_many_relations_the_significant_ones_are_kept():
    words = np.random.default_rng(0).random((200, 8)) < [0.5] * 2 + [0.03] * 6
    words[:, 1] &= ~words[:, 0]
    seen = Capture.from_words(words)
    complete, searched, (ranking,) = rank_relations(seen, seen, "predicted", 3, 2)
    assert (complete, searched, sides(ranking)) == (1, 2, [((1, 2), ())])
    assert ranking.table.log_p_values == find_relations(seen).significant().log_p_values
