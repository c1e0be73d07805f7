"""Whether two sets of words mean the same: the same neurons, of one model, on like inputs."""

from collections.abc import Mapping
from typing import Any

from nialg.errors import InputError

# The fields of `nialg.Origin`, by name.
Provenance = Mapping[str, Any]

_WAY_ROUND = (
    "To compare them on purpose, call assume_same_model() on a capture or on the rules "
    "(--assume-same-model)"
)


def hidden_layers(words: Provenance) -> tuple[int, ...] | None:
    """Return the model's own layers that make up the words, or None if the sites are others."""
    layers: tuple[int, ...] | None = words["site_layers" if words["sites"] else "layers"]
    return layers


def check_same_words(training: Provenance, other: Provenance) -> None:
    """Refuse words whose bits do not mean what those of the training words do."""
    if training["thresholds"] != other["thresholds"]:
        raise InputError(
            "the words differ in their thresholds: capture these inputs with like= set to the "
            "training capture or to the rules (--like)"
        )
    if training["skip_tokens"] != other["skip_tokens"]:
        raise InputError("the words differ in skip_tokens. Capture both in the same way")
    aspects = ["layers", "widths", "strict", "pool", "sites", "names"]
    layers = hidden_layers(training)
    own_names = any(words["names"] and not words["sites"] for words in (training, other))
    own_names &= not training["thresholds"]
    if layers and layers == hidden_layers(other) and not own_names:
        aspects = ["widths", "strict"]  # a hidden layer is the same by whichever site it is read
    for aspect in aspects:
        if training[aspect] != other[aspect]:
            what = "neurons" if aspect in ("layers", "widths") else aspect
            raise InputError(
                f"the words differ in {what}: these were captured with {aspect} = "
                f"{other[aspect]!r:.80}, but the training words with {aspect} = "
                f"{training[aspect]!r:.80}. Capture both in the same way"
            )
    check_same_model(training, other)
    ours, theirs = training["preprocessing"], other["preprocessing"]
    if ours is not None and theirs is not None and ours != theirs:
        raise InputError(
            "the training inputs and these were preprocessed differently: "
            f"{ours!r:.80} and {theirs!r:.80}. {_WAY_ROUND}"
        )


def check_same_model(one: Provenance, other: Provenance) -> None:
    """Refuse two fingerprints of different models. An unknown one agrees with any."""
    for ours, theirs in (one, other), (other, one):
        if ours["fingerprint"] in (None, theirs["fingerprint"], *theirs["earlier_fingerprints"]):
            return
    raise InputError(
        "these come from different models, or from one model with other options such as "
        f"--lowest-wins, so a neuron or a class need not mean the same in both. {_WAY_ROUND}"
    )
