"""The .nnet format of Reluplex and Marabou (Kyle Julian, 2016): a ReLU network as text.

After the // comments come: the counts; the layer sizes; an unused flag; the inputs' minima and
maxima; the means and ranges, each with a last entry for the outputs; then for each layer its
weights, a row a line, and its biases, one a line. Some writers put a lone 0 on each of the
lines of bounds, or of means and ranges, to say that there are none.
"""

from collections import deque

import numpy as np

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.models.chain import Chain
from nialg.networks.activations import Activation
from nialg.networks.network import Network


@np.errstate(over="ignore")  # some writers give the largest float as a bound
def from_nnet(text: str, normalised: bool | None) -> Network:
    """Return the network, with its header's input range and what the file leaves unknown.

    Unless `normalised`, the header's normalisation of inputs and outputs is folded into it.
    """
    lines = _Lines(text)
    depth, inputs, outputs, _ = lines.counts("the counts of layers, inputs and outputs", 4)
    sizes = lines.counts("the layer sizes", depth + 1, depth + 2)
    if sizes[0] != inputs or set(sizes[depth:]) != {outputs}:  # some writers repeat the last size
        raise InputError(f"line {lines.number}: the sizes contradict the counts on the line before")
    lines.numbers("the unused flag", 1)
    lower = lines.numbers("the inputs' minima", inputs, 1, finite=False)
    upper = lines.numbers("the inputs' maxima", len(lower), finite=False)
    if not (lower <= upper).all():
        raise InputError(
            f"line {lines.number}: an input's maximum is below its minimum. Correct it, or put a "
            "lone 0 on both lines of bounds to say that there are none"
        )
    means = lines.numbers("the means", inputs + 1, inputs, 1)
    ranges = lines.numbers("the ranges", len(means))
    unscaled = [*means, *ranges] == [0, 0]
    # With one input, two lone zeros may be true bounds, unless the next two lines are 0 too.
    if [*lower, *upper] == [0, 0] and (inputs > 1 or unscaled):
        lower, upper = np.full((2, inputs), [[-np.inf], [np.inf]])
    if unscaled:
        means, ranges = np.zeros(inputs), np.ones(inputs)
    if min(len(lower), len(means)) < inputs:
        raise InputError(f"the header, up to line {lines.number}, needs a number for each input")
    if not ranges.all():
        raise InputError(f"line {lines.number}: a range is 0, and normalising divides by it")
    output_mean, output_range = (means[-1], ranges[-1]) if len(means) > inputs else (0, 1)

    chain, threshold = Chain(inputs), 0.0
    if normalised:
        lower, upper = np.sort(([lower, upper] - means[:inputs]) / ranges[:inputs], axis=0)
    else:
        chain.shift(-means[:inputs])
        chain.scale(1, ranges[:inputs])
    for layer, size in enumerate(sizes[1 : depth + 1], 1):
        if layer > 1:
            chain.activate(Activation("relu"))
        weights = [lines.numbers(f"layer {layer}'s weights", chain.width) for _ in range(size)]
        chain.linear(weights, [lines.numbers(f"layer {layer}'s bias", 1) for _ in range(size)])
    lines.finish()
    if normalised:
        # An input keeps its class in either set of units.
        chain.scale(np.sign(output_range))
        threshold = -output_mean / abs(output_range) if outputs == 1 else 0.0
    else:
        chain.scale(output_range)
        chain.shift(output_mean)
    unknown = []
    if normalised is None and (means.any() or (ranges != 1).any()):
        unknown.append("units")
    if outputs > 1:
        # A classifier's logits have no units, so rescaled outputs are something else.
        unknown.append("winner" if (output_mean, output_range) == (0, 1) else "costs")
    return chain.network(input_range=(lower, upper), output_threshold=threshold, unknown=unknown)


class _Lines:
    """The lines that hold numbers. `number` is the last one read, counted from 1."""

    def __init__(self, text: str) -> None:
        self.number = 0
        self._rest = deque(
            (number, line)
            for number, line in enumerate(text.splitlines(), 1)
            if line.strip() and not line.lstrip().startswith("//")
        )

    def numbers(self, what: str, *lengths: int, finite: bool = True) -> Floats:
        """Read the next line, which holds `what` and must have one of the given lengths."""
        if not self._rest:
            raise InputError(f"the file ends after line {self.number}, before {what}")
        self.number, line = self._rest.popleft()
        try:
            values = np.array(line.rstrip(", \t").split(","), np.float64)
        except ValueError as error:
            raise InputError(f"line {self.number}, {what}: {error!s:.100}") from None
        if len(values) not in lengths:
            raise InputError(
                f"line {self.number} has {len(values)} numbers, but {what} should have {lengths[0]}"
            )
        if finite and not np.isfinite(values).all():
            raise InputError(f"line {self.number}: {what} must be finite")
        return values

    def counts(self, what: str, *lengths: int) -> list[int]:
        """Read the next line as whole numbers."""
        values = self.numbers(what, *lengths)
        if (values < 1).any() or (values % 1).any():
            raise InputError(f"line {self.number}: {what} must be whole numbers, 1 or more")
        return [int(value) for value in values]

    def finish(self) -> None:
        """Refuse any line that is left."""
        if self._rest:
            raise InputError(f"line {self._rest[0][0]} follows the last layer, which ends the file")
