"""The sentences of a text model's inputs, and the place of each token in them."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, TypeAlias

from nialg.errors import InputError

# For each input its text, or the list of its tokens.
Texts: TypeAlias = Iterable[str | Sequence[str]]

_LONGEST = 10_000  # characters that a page keeps of one text
_IN_ORDER = ("SequentialSampler", "_InfiniteConstantSampler")  # the second is an iterable's


class Sentences:
    """The texts of some inputs. `name` is the argument that gave them, for messages."""

    def __init__(self, texts: Texts, inputs: Any, name: str) -> None:
        if isinstance(texts, str | Mapping | Set) or not isinstance(texts, Iterable):
            raise InputError(f"{name} must list a text for each input, not {texts!r:.60}")
        self._name = name
        self._texts = [self._checked(text, k) for k, text in enumerate(texts)]
        # A fast tokenizer of Hugging Face records where each token lies in its text.
        self._encodings = getattr(inputs, "encodings", None) or ()
        batches = getattr(inputs, "batch_sampler", None) or inputs
        sampler = getattr(batches, "sampler", batches)
        if hasattr(inputs, "batch_sampler") and type(sampler).__name__ not in _IN_ORDER:
            raise InputError(f"{name} cannot be paired with a DataLoader that may shuffle")

    def _checked(self, text: Any, index: int) -> str | tuple[str, ...]:
        if isinstance(text, str):
            return str(text)
        tokens = list(text) if isinstance(text, Iterable) else [text]
        if not all(isinstance(token, str) for token in tokens):
            raise InputError(
                f"{self._name}[{index}] must be a text or a list of tokens, not {text!r:.60}"
            )
        return tuple(map(str, tokens))

    def check_count(self, inputs: int) -> None:
        """Insist on one text for each of so many inputs."""
        if len(self._texts) != inputs:
            raise InputError(f"there are {inputs:,} inputs but {len(self._texts):,} {self._name}")

    def check_tokens(self, index: int, last: int) -> None:
        """Insist that the tokens of an input are known, up to the position `last`."""
        text = self._texts[index]
        if isinstance(text, str) and not self._encodings:
            raise InputError(
                f'with pool="each", give each of the {self._name} as the list of its tokens, as '
                "the tokenizer's convert_ids_to_tokens does, or give a fast tokenizer's own "
                "output as the inputs"
            )
        tokens = self._encodings[index].offsets if isinstance(text, str) else text
        if last >= len(tokens):
            raise InputError(
                f"{self._name}[{index}] has {len(tokens):,} tokens, but the input has a word at "
                f"position {last:,}: list the special tokens and any padding on the left too"
            )

    def text(self, index: int) -> str:
        """Return an input's text, cut if it is very long."""
        text = self._texts[index]
        whole = text if isinstance(text, str) else " ".join(text)
        return whole if len(whole) <= _LONGEST else f"{whole[:_LONGEST]}…"

    def span(self, index: int, position: int) -> tuple[int, int]:
        """Return where a token starts and ends in its text, or (0, 0) if it is not in it."""
        text = self._texts[index]
        if isinstance(text, str):
            start, end = self._encodings[index].offsets[position]
        else:
            start = sum(map(len, text[:position])) + position
            end = start + len(text[position])
        return (start, end) if end <= _LONGEST else (0, 0)
