"""The set notation of the literature, in which {123, 14, {}} is a code of three words."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from nialg import limits
from nialg.errors import InputError

Face: TypeAlias = tuple[int, ...]  # a set of neurons, in increasing order

_DIGITS = 9  # up to this many neurons, a word can be written without commas
_EMPTY = re.compile(r"[∅Øø]|\\emptyset|\\varnothing")
_LATEX = re.compile(r"\\(?=[{}])|\\left|\\right|\\[ ,]|\$")
_WORD = re.compile(r"\{([0-9,\s]*)\}|([0-9]+)|([^,;\s])")


def parse(text: str, neurons: int | None) -> list[list[int]]:
    """Return the firing neurons of each word of a code that is written in set notation."""
    limits.enforce("MAX_TEXT_LENGTH", len(text), "characters", "give the words as Python sets")
    text = _LATEX.sub("", _EMPTY.sub("{}", text)).strip()
    # The outer braces are the code's, unless they close early as in "{1}, {2}", or hold nothing.
    if re.fullmatch(r"\{(?!\s*\})(?:[^{}]|\{[^{}]*\})*+\}", text):
        text = text[1:-1]
        if re.fullmatch(r"\s*[1-9](?:[,\s]+[1-9])+\s*", text):
            raise InputError(
                f"{{{text:.60}}} could be one word or several: write {{{{{text:.60}}}}} for one "
                "word, or leave out the braces for one neuron in each word"
            )
    words, runs = [], []
    for match in _WORD.finditer(text):
        listed, digits, stray = match.groups()
        if stray:
            raise InputError(
                f"cannot read {text[match.start() :][:20]!r} as a word: write a code as "
                '"123, 14, {}" or as "{1, 2, 3}, {1, 14}, {}"'
            )
        numbers = list(digits) if digits else re.findall("[0-9]+", listed)
        if digits and ("0" in digits or len(set(digits)) < len(digits)):
            raise InputError(
                f"{digits:.20} is not a set of the neurons 1 to 9. Write higher neurons in braces, "
                'as in "{1, 10}, {11}", the empty word as {}, and strings of bits as Code([...])'
            )
        if any(len(number) > len(str(limits.MAX_NEURONS)) for number in numbers):
            raise InputError(f"{match[0]:.20} has a neuron past {limits.MAX_NEURONS:,}")
        words.append([int(number) for number in numbers])
        if digits and len(digits) > 1:
            runs.append(digits)
    highest = max([neurons or 0, *(number for word in words for number in word)])
    if doubtful := [digits for digits in runs if int(digits) <= highest]:
        raise InputError(
            f"{doubtful[0]} could be one neuron or several, as there are {highest} neurons: "
            f"write {{{doubtful[0]}}} or {{{', '.join(doubtful[0])}}} inside the code's own braces"
        )
    return words


def parse_word(text: str, neurons: int) -> set[int]:
    """Return the firing neurons of one word that is written in set notation."""
    words = parse(f"{{{text}}}" if "{" in text else text, neurons)
    if len(words) != 1:
        raise InputError(
            f"{text!r:.60} is not one word: write one as '12', as '{{1, 2}}' or as a string of bits"
        )
    return set(words[0])


def word_text(word: Iterable[int], neurons: int) -> str:
    """Write a word as 123, or as {1, 2, 13} if there are too many neurons for that."""
    numbers = sorted(word)
    return braced(numbers) if neurons > _DIGITS or not numbers else "".join(map(str, numbers))


def braced(word: Sequence[int]) -> str:
    """Write a sorted word as {1, 2, 13}, which nobody takes for a number."""
    return f"{{{', '.join(map(str, word))}}}"


def listing(words: Iterable[Iterable[int]], neurons: int = _DIGITS + 1) -> str:
    """Write words with commas between them, the largest first. By default each is in braces."""
    ordered = sorted(map(sorted, words), key=lambda word: (-len(word), word))
    return ", ".join(word_text(word, neurons) for word in ordered)


def code_text(words: Sequence[Iterable[int]], neurons: int) -> str:
    """Write a code so that `parse` reads it back."""
    text = listing(words, neurons)
    return f"{{{text}}}" if words and neurons > _DIGITS else text


def code_latex(words: Sequence[Iterable[int]], neurons: int) -> str:
    """Write a code for LaTeX's math mode."""
    text = listing(words, neurons).replace("{}", r"\emptyset")
    return r"\{" + re.sub("[{}]", r"\\\g<0>", text) + r"\}"
