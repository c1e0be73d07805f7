import random

import pytest

from nialg import BooleanRing, InputError, LimitError, compile_formula, limits
from tests.algebra.random_logic import words

R = BooleanRing(3)
# From the loosest to the tightest, each with Python's spelling for the numbers 0 and 1.
LEVELS = [
    (["<->", "iff", "↔"], "=="),
    (["->", "implies", "=>"], "<="),
    (["|", "or", "||", "∨"], "|"),
    (["^", "XOR", "⊕"], "^"),
    (["&", "and", "&&", "∧"], "&"),
]
PYTHON = {"==": int.__eq__, "<=": int.__le__, "|": int.__or__, "^": int.__xor__, "&": int.__and__}


def random_logic(generator, level=0, depth=2):
    """Text with only the brackets that it needs, and its values at the eight words."""
    if level < len(LEVELS):
        text, values = random_logic(generator, level + 1, depth)
        if generator.random() < 0.7:
            return text, values
        signs, sign = LEVELS[level]
        # Chains group to the right, and <-> forms none.
        rest, others = random_logic(generator, max(level, 1), depth)
        joined = [int(PYTHON[sign](a, b)) for a, b in zip(values, others, strict=True)]
        return f"{text} {generator.choice(signs)} {rest}", joined
    kind = generator.randrange(6 if depth else 5)
    if kind < 3:
        return f"x{kind + 1}", [int(word[kind]) for word in words(3)]
    if kind == 3:
        return generator.choice([("true", [1] * 8), ("False", [0] * 8)])
    if kind == 4:
        text, values = random_logic(generator, level, depth)
        return generator.choice(["~", "!", "not ", "¬"]) + text, [1 - value for value in values]
    text, values = random_logic(generator, 0, depth - 1)
    return f"({text})", values


def test_operators_bind_as_documented_in_a_ring_and_in_a_network():
    generator = random.Random(0)
    rows = [list(map(int, word)) for word in words(3)]
    for trial in range(300):
        text, values = random_logic(generator)
        assert R.formula(text).truth_table().tolist() == values
        if trial < 20:
            assert compile_formula(text, inputs=3).predict(rows).tolist() == values


def read(reader, text):
    try:
        return reader(text).truth_table().tolist()
    except InputError:
        return None


def test_any_text_is_read_or_refused_and_never_means_two_things():
    generator = random.Random(1)
    pieces = ["x1", "x2", "0", "1", "^", "^", "(", ")", " "]
    rare = ["2", "x9", "&", "->", "~", "+", "*", '"', "\\", "\0", "²", "-", ">>"]
    both = 0
    for _ in range(6000):
        text = "".join(generator.choices(pieces * 3 + rare, k=generator.randint(0, 5)))
        as_logic = read(R.formula, text)
        as_polynomial = read(R, text)
        if as_logic and as_polynomial:
            both += 1
            assert as_logic == as_polynomial, text
    assert both > 100


def test_a_misread_caret_names_both_meanings():
    for reader, text in (R.formula, "x1^2"), (R.formula, "x1 ^ 1"), (R, "x1 ^ x2"):
        with pytest.raises(InputError, match=r"(?=.*power)(?=.*exclusive or)"):
            reader(text)


def test_awkward_names_are_quoted():
    ring = BooleanRing(["or", "a&b", "h.1[3]", 'say "x"', "1", "x7", "é"])
    F = ring.all_of(ring.gens)
    assert str(F) == r'"or" & "a&b" & "h.1[3]" & "say \"x\"" & "1" & x7 & é'
    assert ring.formula(str(F)) == F
    for text in "1", "x7 or é", "x1":
        with pytest.raises(InputError):
            ring.formula(text)


def test_text_past_a_limit_is_refused(monkeypatch):
    with pytest.raises(LimitError, match="nested"):
        R.formula("(" * 5000 + "x1" + ")" * 5000)
    assert R.formula("~" * 5001 + "x1") == ~R.gens[0]
    monkeypatch.setattr(limits, "MAX_TEXT_LENGTH", 10)
    with pytest.raises(LimitError, match="characters"):
        R.formula("x1 & x2 & x3")
