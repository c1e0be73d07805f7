"""Checking what a sample of inputs suggests against the whole box."""

from typing import Any

from nialg import limits
from nialg.algebra.ring import neural_ideal
from nialg.arrays import Floats
from nialg.codes.code import Code
from nialg.errors import InputError
from nialg.models.capture import capture
from nialg.networks.box import Box
from nialg.networks.network import Network
from nialg.verify.box.coverage import coverage
from nialg.verify.box.relation import relations
from nialg.verify.report import Report


def inside(box: Box, inputs: Floats) -> Floats:
    """Return the inputs that lie in the box, of which there must be one."""
    if not (chosen := box.contains(inputs)).any():
        raise InputError("no input of the sample lies in the box: does it need --scale?")
    return inputs[chosen]


def check_sample(
    network: Network, box: Box, inputs: Floats, max_degree: int | None, **options: Any
) -> Report:
    """Find the words that the inputs miss or, given a degree, sort their relations up to it."""
    with limits.time_limit(options["timeout"]):
        seen = capture(network, inputs, layers=options["layers"], strict=options["strict"])
        label = options["predicted"]
        code = Code(seen.words) if label is None else seen.code(label)
        if max_degree is None:
            return coverage(network, box, code, **options)
        found = neural_ideal(code).canonical_form(max_degree=max_degree)
        return relations(network, box, found, **options)
