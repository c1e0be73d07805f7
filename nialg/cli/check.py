"""`nialg check`: accept or reject a certificate."""

from pathlib import Path
from typing import Annotated

import typer

from nialg.cli.output import STATUS, Json, print_json
from nialg.formats.certificates import check_certificate

FORMAT = 1  # of the JSON


def run(
    certificate: Annotated[
        Path, typer.Argument(metavar="CERTIFICATE", help="A file written by --certificate.")
    ],
    json: Json = False,
) -> None:
    """Check a certificate with the standalone checker, and say what it establishes."""
    report = check_certificate(certificate)
    if json:
        print_json({"format": FORMAT, **report.to_dict()})
    else:
        print(report)
    raise typer.Exit(STATUS[report.status])
