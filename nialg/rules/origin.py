"""What the variables of a rule or a relation stand for."""

import warnings
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from nialg.algebra.ring import BooleanRing
from nialg.codes.words import Words
from nialg.errors import AssumptionWarning, InputError
from nialg.networks.capture import Capture
from nialg.public import public
from nialg.rules.counting import WordSets


@public("nialg")
@dataclass(frozen=True)
class Origin:
    """How the words were captured, so that a result is not applied to other neurons in silence.

    Attributes:
        layers: The layers in a word, in increasing order. Layer 0 is the input.
        widths: The number of neurons in each of those layers.
        strict: Whether a bit is [pre-activation > 0], and not [pre-activation >= 0].
        fingerprint: A digest of the model, or None if it is not known.
        names: The name of each neuron, or None if they are just x1, x2, ...
        sites: The name of each layer, if the capture was made with `at=`.
        pool: What became of the positions at those sites.
        preprocessing: What was done to the inputs, as text, or None if it is not known.
    """

    layers: tuple[int, ...]
    widths: tuple[int, ...]
    strict: bool = False
    fingerprint: str | None = None
    names: tuple[str, ...] | None = None
    sites: tuple[str, ...] | None = None
    pool: str | None = None
    preprocessing: str | None = None

    @staticmethod
    def of(seen: Capture) -> "Origin":
        """Return the origin of a capture's words.

        Args:
            seen: The capture.
        """
        widths = Counter(neuron.layer for neuron in seen.neurons)
        return Origin(
            seen.layers,
            tuple(widths[layer] for layer in seen.layers),
            seen.strict,
            seen.fingerprint,
            seen.names,
            seen.sites,
            seen.pool,
            seen.preprocessing,
        )

    @property
    def neurons(self) -> int:
        """The number of neurons in a word."""
        return sum(self.widths)

    @cached_property
    def ring(self) -> BooleanRing:
        """The ring with one variable for each neuron, under its name."""
        return BooleanRing(self.names or self.neurons)

    def check(self, other: "Origin") -> None:
        """Refuse words that do not mean the same as these, and warn of another model or scaling.

        Args:
            other: The origin of the other words.
        """
        for aspect in ("layers", "widths", "strict", "sites", "pool", "names"):
            if (ours := getattr(self, aspect)) != (theirs := getattr(other, aspect)):
                raise InputError(
                    f"these words were captured with {aspect} = {theirs!r:.80}, but the training "
                    f"words with {aspect} = {ours!r:.80}: capture both in the same way"
                )
        if self.fingerprint and other.fingerprint and self.fingerprint != other.fingerprint:
            warnings.warn(
                "these words and the training words were captured from different models, so a "
                "neuron need not mean the same in both: use one model, unless you mean to "
                "compare two",
                AssumptionWarning,
                stacklevel=4,
            )
        ours, theirs = self.preprocessing, other.preprocessing
        if ours is not None and theirs is not None and ours != theirs:
            warnings.warn(
                "these inputs and the training inputs were preprocessed differently: "
                f"{theirs!r:.80} and {ours!r:.80}",
                AssumptionWarning,
                stacklevel=4,
            )

    def sets(self, words: Capture | Words) -> WordSets:
        """Prepare other words for counting, after checking that they mean the same as these.

        Args:
            words: A capture, or bare words.
        """
        if isinstance(words, Capture):
            self.check(Origin.of(words))
        return WordSets(words, self.neurons)
