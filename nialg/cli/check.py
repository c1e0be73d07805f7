"""`nialg check`: accept or reject a certificate. Also the option that writes one."""

from pathlib import Path
from typing import Annotated

import typer

from nialg.cli.output import STATUS, Json, print_json
from nialg.errors import InputError
from nialg.formats.certificates import check_certificate

FORMAT = 1  # of the JSON

Certificate = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a certificate for 'nialg check'.")
]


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


def check_destination(certificate: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any long computation, a path that cannot or must not be written."""
    if certificate is None:
        return
    if certificate.is_dir():
        raise InputError(f"cannot write {certificate}: it is a folder")
    if not certificate.parent.is_dir():
        raise InputError(f"cannot write {certificate}: there is no folder {certificate.parent}")
    for path in inputs:
        if path and path.exists() and certificate.exists() and certificate.samefile(path):
            raise InputError(f"the certificate would overwrite the input {path}")
