import pickle

import pytest

import nialg
from nialg import Code
from tests.oracles import random_code

CODE = Code(["1110", "1001", "0000"])


@pytest.mark.parametrize(
    "text",
    [
        "123, 14, {}",
        " {321 14 ∅}\n",
        "{1,2,3}; {1, 4}; { }",
        "{{1, 2, 3}, 14, {}, 14,}",
        r"$\{123,\ 14, \emptyset\}$",
        r"\left\{\{1,2,3\}, \{1,4\}, \varnothing\right\}",
    ],
)
def test_every_spelling_gives_the_same_code(text):
    assert Code.from_sets(text) == CODE


@pytest.mark.parametrize(
    ("text", "neurons", "message"),
    [
        ("101, 011", None, "strings of bits"),
        ("11", None, "higher neurons in braces"),
        ("12, {3, 14}", None, r"write \{12\} or \{1, 2\}"),
        ("12", 12, "one neuron or several"),
        ("{12, 3", None, "cannot read"),
        ("{{{1}}}", None, "cannot read"),
        ("1a", None, "cannot read 'a'"),
        ("-1", None, "cannot read"),
        ("{0}, {1}", None, "1 or more"),
        ("14", 3, "no neuron 4"),
        ("{{" + "9" * 5000 + "}}", None, "has a neuron past"),
        (12, None, "expected sets"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_text(text, neurons, message):
    with pytest.raises(nialg.InputError, match=message):
        Code.from_sets(text, neurons=neurons)


def test_one_pair_of_braces():
    for text in "{1, 2}", r"\{1, 2\}":
        with pytest.raises(nialg.InputError, match=r"write \{\{1, 2\}\}"):
            Code.from_sets(text)
    assert Code.from_sets("1, 2") == Code.from_sets("{{1}, {2}}") == Code(["10", "01"])
    assert Code.from_sets("{{1, 2}}") == Code.from_sets("{12}") == Code(["11"])
    assert [len(Code.from_sets(text)) for text in ("{}", "{{}}", "")] == [1, 1, 0]


@pytest.mark.filterwarnings("error")
def test_what_is_written_reads_back():
    wide = [random_code(seed, 12, seed) for seed in range(4)]
    for code in *Code.all_codes(2), *wide, Code(["0" * 12]):
        assert Code.from_sets(code.to_sets(), neurons=code.neurons) == code
    wide = Code.from_sets([{1, 12}, set()])
    assert wide.to_latex() == r"\{\{1, 12\}, \emptyset\}"
    assert Code.from_sets(wide.to_latex()) == wide


def test_a_set_is_a_word():
    assert {1, 4} in CODE and frozenset() in CODE and {1} not in CODE
    assert CODE.contains([{1, 2, 3}, "1001", {4}]).tolist() == [True, True, False]
    with pytest.raises(nialg.InputError, match="no neuron 5"):
        CODE.contains([{5}])
    with pytest.raises(nialg.InputError, match="from_sets"):
        Code([{1, 3}])
    assert pickle.loads(pickle.dumps(CODE)) == CODE


@pytest.mark.parametrize("text", ["12, 13", "1, {}", "{{1, 12}, {3}}"])
def test_a_code_prints_as_it_was_typed(text):
    code = Code.from_sets(text)
    assert repr(code) == repr(pickle.loads(pickle.dumps(code))) == f"Code.from_sets({text!r})"
    wider = Code.from_sets(text, neurons=code.neurons + 1)
    for each in code, wider, code.maximal_words(), code | Code(code):
        assert "from_sets" in repr(each) and eval(repr(each)) == each
    assert repr(Code(code)) == f"Code({list(code)})" and len({code, Code(code)}) == 1


def test_set_notation_serves_wherever_one_word_is_asked_for():
    ring = nialg.BooleanRing(3)
    assert [ring("x1*(1-x3)")(word) for word in ("12", "13", "{}")] == [1, 0, 0]
    assert ring.formula("x2")("12") and ring.characteristic_polynomial("3")("001")
    unknown = nialg.generic_code(3)
    assert unknown.has("12") == unknown.has("110")
    with pytest.raises(nialg.InputError, match="from_sets"):
        nialg.neural_ideal("12, 13")


def test_a_word_in_set_notation_can_be_looked_up():
    code = Code.from_sets("12, 13, 1, {}")
    assert all(word in code for word in ["12", "31", "1", "{1, 2}", "{}", "∅", "110"])
    assert not any(word in code for word in ["23", "2", "{1, 2, 3}", "111"])
    for text in "12, 13", "1, 2", "14", "11", "10", "102", "x", " ":
        with pytest.raises(nialg.InputError):
            code.__contains__(text)
    wide = Code.from_sets("{{1, 2}, {12}}")
    assert "{12}" in wide and "{1, 2}" in wide
    with pytest.raises(nialg.InputError, match="one neuron or several"):
        wide.__contains__("12")
