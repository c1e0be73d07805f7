"""What the commands say of a capture, as text and as JSON."""

from itertools import groupby
from typing import Any

from nialg.networks.capture import Capture
from nialg.printing import one_line
from nialg.rules.phrases import counted


def describe(train: Capture, test: Capture | None = None) -> str:
    """Say which neuron each variable is, and give the data's size, ties and accuracy."""
    lines = [describe_neurons(train), f"Codes from: {describe_inputs(train)}"]
    if (grouping := train.grouping()) != "predicted":
        groups = "are grouped by label" if grouping == "label" else "make one code"
        lines.append(f"There are no predicted classes, so the inputs {groups}.")
    tested = "the same inputs" if test is None else describe_inputs(test)
    return "\n".join([*lines, f"Tested on: {tested}"])


def describe_neurons(seen: Capture) -> str:
    """Give the range of the variables in each layer, with their names or their units."""
    if seen.thresholds and (names := seen.neuron_names):
        span = " .. ".join(dict.fromkeys([names[0], names[-1]]))
        return one_line(f"Neurons: {span}, graded by {counted(seen.width, 'threshold')} in all")
    spans = []
    for layer, group in groupby(enumerate(seen.neurons, 1), lambda pair: pair[1].layer):
        first, *rest = (number for number, _ in group)
        ends = [first, *rest[-1:]]
        if seen.names:
            meaning = " .. ".join(seen.names[end - 1] for end in ends)
        else:
            meaning = f"{f'units 0..{len(rest)}' if rest else 'unit 0'} of layer {layer}"
        spans.append(f"{'..'.join(f'x{end}' for end in ends)} = {meaning}")
    pool = f" (pool: {seen.pool})" if seen.pool else ""
    return one_line(f"Neurons: {', '.join(spans)}{pool}")


def describe_inputs(seen: Capture) -> str:
    """Give the number of words, the ties and the accuracy."""
    rows = counted(len(seen), "position" if seen.pool == "each" else "input")
    near = f", {counted(seen.near_ties, 'near-tie')}" if seen.sites and seen.near_ties else ""
    accuracy = "" if seen.accuracy is None else f", accuracy {seen.accuracy:.2%}"
    return f"{rows}, {counted(seen.ties, 'tie')}{near}{accuracy}"


def summarise(seen: Capture) -> dict[str, Any]:
    """Return the figures of `describe_inputs`, ready for JSON."""
    near = {"near_ties": seen.near_ties} if seen.sites else {}
    return {"inputs": len(seen), "ties": seen.ties, "accuracy": seen.accuracy, **near}


def summarise_neurons(seen: Capture) -> dict[str, Any]:
    """Return what the bits of a word mean, ready for JSON."""
    keys = "names", "sites", "pool", "skip_tokens", "thresholds"
    named = {key: value for key in keys if (value := getattr(seen, key))}
    return {"strict": seen.strict, "neurons": [each._asdict() for each in seen.neurons], **named}
