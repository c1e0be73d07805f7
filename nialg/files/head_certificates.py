"""Writing certificates of a head's rules. docs/reference/certificates.md has the format."""

import io
import json
import zipfile
from collections.abc import Iterable

from nialg.checker import check_head
from nialg.errors import LimitError
from nialg.storage.reading import FilePath
from nialg.storage.writing import write_atomically


def write_head_certificate(
    path: FilePath, head: check_head.Head, rules: Iterable[check_head.Rule], batch_form: str | None
) -> None:
    """Write a head and some rules, each on a line of its own."""
    lines = ",\n".join(json.dumps(rule._asdict()) for rule in rules)
    members = {
        "head.json": json.dumps({"format": check_head.FORMAT, **head._asdict()}),
        "rules.json": f"[\n{lines}\n]\n",
    }
    if batch_form is not None:
        members[check_head.BATCH] = batch_form
    if sum(map(len, members.values())) > check_head.MAX_BYTES:
        raise LimitError("the checker would refuse so large a certificate: use fewer inputs")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():  # with no date, so that the bytes repeat
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 1)
    write_atomically(path, buffer.getvalue())
