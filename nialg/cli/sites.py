"""`nialg sites`: the places at which a model can be read."""

import sys
from collections import Counter
from contextlib import redirect_stdout

import nialg
from nialg.cli.options.captures import CaptureOptions
from nialg.cli.options.common import DataFile, Json
from nialg.cli.options.data import DataOptions, SampleOptions
from nialg.cli.options.model import ModelOptions
from nialg.cli.options.words import SiteOptions, WordOptions
from nialg.cli.output import print_json, show
from nialg.models.sites import Site
from nialg.networks.capture import Capture
from nialg.networks.capture_file import is_capture

FORMAT = 1  # of the JSON


def run(
    source: ModelOptions, reader: DataOptions, data_file: DataFile = None, json: Json = False
) -> str:
    """List the names that --at takes, each with its shape for one input."""
    samples = SampleOptions(reader, data_file)
    if is_capture(source.model_file):
        found = _captured(
            CaptureOptions(source, samples, WordOptions(), SiteOptions()).captures()[0]
        )
    else:
        (data,) = samples.read_for(model := source.load())
        with redirect_stdout(sys.stderr):  # the user's own class may print
            found = nialg.sites(model, data.inputs)
    if json:
        print_json({"format": FORMAT, "sites": [site._asdict() for site in found]})
        return "holds"
    rows = [(site.name, " x ".join(map(str, site.shape)), site.kind) for site in found]
    rows.insert(0, ("site", "shape", "kind"))
    names, shapes, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    show(*(f"{name:{names}}  {shape:{shapes}}  {kind}" for name, shape, kind in rows))
    return "holds"


def _captured(seen: Capture) -> list[Site]:
    """List the layers of a saved capture, each with its number of neurons."""
    kinds = [f"layer {layer}" for layer in seen.layers]
    widths = Counter(neuron.layer for neuron in seen.neurons).values()
    return list(map(Site, seen.sites or kinds, [(width,) for width in widths], kinds))
