"""`nialg sites`: the places at which a model can be read."""

from collections import Counter

from nialg import Capture, Site, sites
from nialg.cli.options.captures import CaptureOptions, SiteOptions, WordOptions
from nialg.cli.options.common import DataFile, Json
from nialg.cli.options.data import DataOptions, SampleOptions
from nialg.cli.options.model import ModelOptions
from nialg.cli.output import print_json, progress, show
from nialg.networks.capture_file import is_capture
from nialg.printing import aligned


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
        with progress("Running the model"):
            found = sites(model, data.inputs)
    if json:
        print_json({"sites": [site._asdict() for site in found]})
    else:
        rows = [(site.name, " x ".join(map(str, site.shape)), site.kind) for site in found]
        show(aligned([("site", "shape", "kind"), *rows], left=3))
    return "holds"


def _captured(seen: Capture) -> list[Site]:
    """List the layers of a saved capture, each with its number of neurons."""
    kinds = [f"layer {layer}" for layer in seen.layers]
    widths = Counter(neuron.layer for neuron in dict.fromkeys(seen.neurons)).values()
    return list(map(Site, seen.sites or kinds, [(width,) for width in widths], kinds))
