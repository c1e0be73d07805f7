"""`nialg check`: accept or reject a certificate."""

from pathlib import Path
from typing import Annotated

from nialg import InputError, check_certificate
from nialg.cli.options.common import Json, Timeout, argument, option
from nialg.cli.options.model import LowestWins, ModelOptions, Normalised
from nialg.cli.output import print_json, progress, show


def run(
    certificate: Annotated[Path, argument("CERTIFICATE", "A file written by --certificate.")],
    model: Annotated[
        Path | None, option("The model that a proof on a box, or of rules, must be about.")
    ] = None,
    property_file: Annotated[
        Path | None, option("The VNN-LIB property that it must prove.", "--property")
    ] = None,
    activation: Annotated[
        str | None, option("The model's activation, if it is a state dict.", panel="Model")
    ] = None,
    factory: Annotated[
        str | None, option("Your own class for a state dict: file.py:factory.", panel="Model")
    ] = None,
    lowest_wins: LowestWins = None,
    normalised: Normalised = None,
    timeout: Timeout = None,
    json: Json = False,
) -> str:
    """Check a certificate with the standalone checker, and say what it establishes."""
    reading = (activation, factory, lowest_wins, normalised)
    if model is None and any(given is not None for given in reading):
        raise InputError("--activation, --factory, --lowest-wins and --normalised go with --model")
    loaded = ModelOptions(model, *reading).load() if model else None
    with progress("Checking") as advance:
        report = check_certificate(
            certificate, model=loaded, property=property_file, timeout=timeout, progress=advance
        )
    if json:
        print_json(report.to_dict())
    else:
        show(report)
    return report.status
