import json
from pathlib import Path

import pytest

from nialg import Box, Capture, InputError, Network, capture, find_rules, prove_rules, read_rules
from tests.oracles import xor_network

SAMPLE = Path(__file__).with_name("rules_format_1.json")
LATEST = SAMPLE.with_name("rules_format_2.json")
GRADED = SAMPLE.with_name("rules_format_2_proved.json")


def test_format_1_opens_whole_and_format_2_is_written(tmp_path):
    names = ["fur", "fin"]
    train = Capture.from_words(["10", "10", "01"], ["cat", "cat", "cod"], names=names)
    test = Capture.from_words(["10", "11"], ["cat", "cod"], names=names)
    rules = find_rules(train, max_rules=1, held_out=test)
    assert read_rules(SAMPLE) == rules
    assert read_rules(LATEST) == rules
    rules.save(tmp_path / "rules.json")
    assert (tmp_path / "rules.json").read_text() == LATEST.read_text()


def test_a_file_records_what_its_neurons_mean(tmp_path):
    seen = capture(xor_network(), [[0, 0], [0, 1], [1, 1]], layers=(0, 1), strict=True)
    find_rules(seen).save(path := tmp_path / "rules.json")
    origin = read_rules(path)[0].origin
    assert (origin.layers, origin.widths, origin.strict) == ((0, 1), (2, 2), True)
    assert origin.fingerprint == seen.fingerprint


def test_a_rule_can_be_added_by_hand(tmp_path):
    document = json.loads(SAMPLE.read_text())
    document["rules"].insert(0, {"predicted": "cod", "on": [2], "off": []})
    (path := tmp_path / "rules.json").write_text(json.dumps(document), encoding="utf-8-sig")
    rules = read_rules(path)
    assert (rules[0].in_words(), rules[0].precision) == ("if fin fires, the class is cod", None)
    assert "fin fires" in repr(rules)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("nialg rules", "nialg network", "not a rules file"),
        ('"format": 1', '"format": 99', "upgrade nialg"),
        ("\n]}", "", "not a readable JSON"),
        ('"by"', '"bye"', "'by' is missing"),
        ('"predicted",', '"all",', '"by" must be'),
        ('["cat", "cod"]', '["cat", "cat"]', "each once"),
        ('["cat", "cod"]', '[["cat"]]', "cannot hold"),
        ('"widths": [2]', '"widths": [2, 2]', "for each"),
        ('"strict": false', '"strict": "no"', "true or false"),
        ('"pool": null', '"pool": []', "text or null"),
        ('["fur", "fin"]', '["fur"]', "2 names"),
        ('["fur", "fin"]', '["fur", "fur"]', "must differ"),
        ('"inputs": 3', '"inputs": 0', "must be positive"),
        ('"on": [1]', '"on": [3]', "rule 1: there is no neuron 3"),
        ('"on": [1]', '"on": [0]', "1 or more"),
        ('"on": [1]', '"on": 1', "must be a list"),
        ('"on": [1]', '"of": [], "on": [1]', "'of' is unknown"),
        ('"on": []', '"on": [1]', "rule 2: neuron 1 cannot be both"),
        ('"predicted": "cod"', '"predicted": "eel"', "no class 'eel'"),
        ('2, "exceptions": 0', '2, "exceptions": 3', "cannot be more"),
    ],
)
def test_a_damaged_file_is_refused(old, new, message, tmp_path):
    (path := tmp_path / "rules.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_rules(path)


def test_graded_rules_keep_their_intervals(tmp_path):
    network = Network([([[1]], None), ([[1]], [-2])])
    rules = prove_rules(network, capture(network, [[0], [1], [3], [4]], at="@head", levels=8))
    rules.save(path := tmp_path / "rules.json")
    assert read_rules(path) == rules
    stored = read_rules(GRADED, model=network)
    assert stored.proved and stored[1].in_words() == "if h1 >= 2.33, the class is 1"
    for old, new in ("h1 >= 2.33", "h1 >= 2"), (", 2.33,", ", 2.0,"), (", 2.33,", ", 9.0,"):
        path.write_text(GRADED.read_text().replace(old, new))
        with pytest.raises(InputError, match="thresholds"):
            read_rules(path)


def test_stored_rules_keep_their_box_and_their_skipped_tokens():
    network = Network([([[1]], None), ([[1]], [-2])])
    on_box = read_rules(GRADED.with_name("rules_format_2_box.json"), model=network)
    assert [(rule.in_words(), rule.box) for rule in on_box] == [
        ("if input 0 < 2, the class is 0", Box([0], [9])),
        ("if input 0 >= 2, the class is 1", Box([0], [9])),
    ]
    assert read_rules(GRADED.with_name("rules_format_2_tokens.json")).origin.skip_tokens == (0,)
