"""Words as users write them, as boolean rows, and as packed bits."""

from collections.abc import Iterable
from itertools import islice
from operator import length_hint
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg import limits
from nialg.arrays import as_array
from nialg.codes import notation
from nialg.errors import InputError

Bits: TypeAlias = NDArray[np.bool_]
Packed: TypeAlias = NDArray[np.uint64]
Word: TypeAlias = ArrayLike | Iterable[int]  # a string or a row of 0 and 1, or a set of neurons
# Strings of 0 and 1, rows of 0 and 1, an array, a tensor or a Code.
Words: TypeAlias = Iterable[Word] | ArrayLike


def whole_number(value: object, name: str, least: int = 0) -> int:
    """Return `value` as an int, or refuse it unless it is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def expect(value: object, kind: type | tuple[type, ...], wanted: str) -> None:
    """Refuse a value that is not of this kind. `wanted` names the kind for the user."""
    if not isinstance(value, kind):
        raise InputError(f"expected {wanted}, not {type(value).__name__}")


def neuron_count(neurons: object) -> int:
    """Return a number of neurons as an int, after checking it against the limit."""
    count = whole_number(neurons, "the number of neurons")
    limits.enforce("MAX_NEURONS", count, "neurons", "choose fewer layers or neurons")
    return count


def enforce_size(
    words: int, neurons: int, what: str = "words", advice: str = "use fewer words or neurons"
) -> None:
    """Refuse to make this many words if they, or the memory for them, are past a limit."""
    limits.enforce("MAX_WORDS", words, what, advice)
    limits.enforce("MAX_MEMORY_BYTES", words * neurons, f"bytes of {what}", advice)


def enforce_count(words: object) -> None:
    """Refuse too many words before any is read, if their number is known."""
    if hasattr(words, "toarray") and hasattr(words, "shape"):  # a sparse matrix has no len
        enforce_size(words.shape[0], words.shape[-1])
    elif not isinstance(words, str):
        limits.enforce("MAX_WORDS", length_hint(words), "words", "use a sample of them")


def listed(words: Iterable[Any]) -> list[Any]:
    """Return the words as a list, and refuse too many before any is converted."""
    enforce_count(words)
    first = list(islice(words, limits.MAX_WORDS + 1))  # an iterator may never end
    enforce_count(first)
    return first


def neuron_numbers(chosen: Iterable[int], neurons: int) -> list[int]:
    """Return the chosen neuron numbers as a list, after checking that each is 1 to `neurons`."""
    if isinstance(chosen, str) or not isinstance(chosen, Iterable):
        raise InputError(f"expected a collection of neuron numbers, such as [1, 3], not {chosen!r}")
    numbers = [whole_number(number, "a neuron number", 1) for number in chosen]
    if max(numbers, default=0) > neurons:
        raise InputError(f"there is no neuron {max(numbers)}: there are only {neurons}")
    return numbers


def as_rows(words: Words, neurons: int | None = None) -> Bits:
    """Convert a user's words to a words x neurons boolean array. A lone string is one word."""
    enforce_count(words)
    if hasattr(words, "to_array"):
        words = words.to_array()
    elif hasattr(words, "__array__") or hasattr(words, "toarray"):
        words = as_array(words, "the words")
    elif isinstance(words, str):
        words = [words]
    if not isinstance(words, np.ndarray) or words.dtype.kind in "OUS":
        words = _stack(words, neurons)
    if words.shape == (0,):
        if neurons is None:
            raise InputError(
                "there are no words, so say how many neurons there are with neurons=..."
            )
        words = np.zeros((0, neuron_count(neurons)), bool)
    if words.ndim != 2:
        raise InputError(f"words must form a words x neurons table, not shape {words.shape}")
    if neurons is not None and words.shape[1] != neuron_count(neurons):
        raise InputError(f"the words have {words.shape[1]} neurons, but {neurons} are expected")
    if len(words) * 50 <= words.shape[1] and len(words) > 1:
        advice = "the table looks transposed, so pass raster.T if each row is a neuron"
        limits.enforce("MAX_NEURONS", words.shape[1], "neurons", advice)
    neuron_count(words.shape[1])
    enforce_count(words)
    if words.dtype != bool and (stray := (words != 0) & (words != 1)).any():
        row, column = np.argwhere(stray)[0]
        raise InputError(
            f"word {row + 1} has {words[row, column]} at neuron {column + 1}; "
            "only 0 and 1 are allowed"
        )
    return np.asarray(words, bool)


def as_row(word: Word, neurons: int) -> Bits:
    """Convert one word to a boolean vector. It may be in set notation, as "13" is."""
    # No text has two readings: as sets, 0 and a repeated 1 are refused. And "1" is a string of
    # bits only on one neuron, where it is also the set {1}.
    if isinstance(word, str) and (word.strip("01") or (word == "1" and neurons)):
        word = notation.parse_word(word, neurons)
    return as_rows([word], neurons).ravel()


def _stack(words: Any, neurons: int | None) -> NDArray[Any]:
    if not np.iterable(words):
        raise InputError(f"expected words such as ['1010', '0110'], not {words!r}")
    rows = [_digits(word, position, neurons) for position, word in enumerate(listed(words), 1)]
    for position, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"words differ in length: word 1 has {len(rows[0])} neurons "
                f"and word {position} has {len(row)}"
            )
    return np.array(rows)


def _digits(word: Any, position: int, neurons: int | None) -> NDArray[Any]:
    if isinstance(word, set | frozenset):
        if neurons is None:
            raise InputError(
                f"word {position} is a set, which does not say how many neurons there are: "
                "use Code.from_sets"
            )
        row = np.zeros(neuron_count(neurons) + 1, bool)
        row[neuron_numbers(word, neurons)] = True
        return row[1:]
    if isinstance(word, str):
        if stray := word.lstrip("01"):
            raise InputError(
                f"word {position} has {stray[0]!r} at neuron {len(word) - len(stray) + 1}; "
                "only 0 and 1 are allowed. For set notation, use Code.from_sets('12, 13')"
            )
        return np.frombuffer(word.encode(), np.uint8) - ord("0")
    try:
        row = np.array(word.tolist() if hasattr(word, "tolist") else word)
    except ValueError:
        row = np.array(None)
    if row.ndim != 1 or row.dtype.kind not in "biuf":
        raise InputError(
            f"word {position} must be a string such as '1010' or a row of 0 and 1, not {word!r:.60}"
        )
    return row


def as_strings(rows: Bits) -> list[str]:
    """Convert boolean rows to strings of 0 and 1."""
    return [digits.tobytes().decode() for digits in rows.astype(np.uint8) + ord("0")]


def pack(rows: Bits) -> Packed:
    """Pack each row into at least one uint64: column j is bit j % 64 of limb j // 64."""
    packed = np.zeros((len(rows), 8 * max(1, -(-rows.shape[1] // 64))), np.uint8)
    packed[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1, bitorder="little")
    return packed.view("<u8")


def unpack(packed: Packed, columns: int) -> Bits:
    """The inverse of `pack`."""
    octets = np.ascontiguousarray(packed).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=columns, bitorder="little").view(bool)


def distinct_rows(rows: Bits) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return where each distinct word first occurs, and for each row which of those words it is."""
    packed = pack(rows)
    keys = packed.view(f"V{8 * packed.shape[1]}")[:, 0]
    _, first, repeats = np.unique(keys, return_index=True, return_inverse=True)
    return first, repeats
