"""`nialg capture`: a model's words on some data, saved for the other commands."""

from pathlib import Path
from typing import Annotated

from nialg.cli.options.captures import CaptureOptions, Like, SiteOptions, WordOptions
from nialg.cli.options.common import BatchSize, DataFile, Json, Labels, option
from nialg.cli.options.data import ByPosition, DataOptions, SampleOptions
from nialg.cli.options.model import ModelOptions
from nialg.cli.output import print_json, show
from nialg.cli.summaries import describe_inputs, describe_neurons, summarise, summarise_neurons


def run(
    source: ModelOptions,
    reader: DataOptions,
    words: WordOptions,
    sites: SiteOptions,
    output: Annotated[Path, option("The .npz file to write.", "--output", "-o")],
    data_file: DataFile = None,
    labels: Labels = None,
    by_position: ByPosition = False,
    batch_size: BatchSize = None,
    like: Like = None,
    json: Json = False,
) -> str:
    """Save a model's words on some data. Other commands take the file in place of MODEL DATA."""
    samples = SampleOptions(reader, data_file, labels=labels, by_position=by_position)
    seen, _ = CaptureOptions(source, samples, words, sites, batch_size, like=like).captures(output)
    seen.save(output)
    if json:
        print_json({"file": str(output)} | summarise(seen) | summarise_neurons(seen))
    else:
        show(describe_neurons(seen), f"Saved in {output}: {describe_inputs(seen)}")
    return "holds"
