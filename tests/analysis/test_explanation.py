import json
import pickle

import numpy as np
import pytest

from nialg import Capture, InputError, explain, find_relations, find_rules, neural_ideal


def sample(seed, count):
    rows = np.random.default_rng(seed).random((count, 10)) < 0.3
    return Capture.from_words(rows, rows[:, :3].sum(axis=1) % 2)


def test_each_part_against_the_algebra_and_the_code():
    train, test = sample(0, 40), sample(1, 25)
    rules = find_rules(train)
    for index, (word, y) in enumerate(zip(test.words, test.predicted, strict=True)):
        told, code = explain(test, index, train, rules=rules), train.code(y)
        assert told.rules == tuple(rule for rule in rules if rule.pseudo_monomial(word))
        form = neural_ideal(code).canonical_form(max_degree=2)
        assert set(told.broken) == {relation for relation in form if relation(word)}
        assert len(told.flips) == code.distance([word])[0]
        flipped = word ^ np.isin(range(1, 11), told.flips)
        assert (flipped == train.words[told.nearest]).all()
        assert train.predicted[told.nearest] == y
    assert pickle.loads(pickle.dumps(told)) == told
    assert json.loads(json.dumps(told.to_dict()))["flips"] == list(told.flips)


def test_in_words():
    names = ["fur", "fin"]
    train = Capture.from_words(["10", "01"], ["cat", "cod"], names=names)
    test = Capture.from_words(["11", "10", "00"], ["cat", "cat", "ant"], names=names)
    assert repr(explain(test, 0, train, rules=find_rules(train, max_rules=1))).splitlines() == [
        "Input 0 has class cat.",
        "It matches 1 rule:",
        "  only observed: if fur fires, the class is cat",
        "It breaks 1 relation:",
        "  fin never fires",
        "To reach its class's code, at training input 0, flip 1 neuron: fin.",
    ]
    assert "is in its class's code" in repr(explain(test, 1, train))
    assert "No training input" in repr(explain(test, 2, train))
    given = explain(test, 2, train, relations=find_relations(train)).broken
    assert [relation.in_words() for relation in given] == [
        "at least one of fur and fin always fires"
    ]


def test_bad_input_is_refused():
    seen, other = sample(0, 5), Capture.from_words(["10", "01"], [0, 1])
    for arguments, options in [
        ((seen, 5, seen), {}),
        ((seen, "0", seen), {}),
        ((seen.words, 0, seen), {}),
        ((other, 0, seen), {}),
        ((seen, 0, seen), {"rules": find_rules(other)}),
        ((seen, 0, seen), {"relations": find_relations(["10"])}),
        ((seen, 0, seen), {"relations": ["x1"]}),
    ]:
        with pytest.raises(InputError):
            explain(*arguments, **options)
