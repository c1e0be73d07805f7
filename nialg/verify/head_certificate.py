"""Whether a certificate of proved rules is about the user's model."""

import zipfile
from contextlib import suppress

from nialg.checker import check_head
from nialg.models.adapters import head_of
from nialg.models.protocol import AnyModel
from nialg.rules.margins import as_checked
from nialg.storage.reading import FilePath

SAME_HEAD = "the head is that of the given model, and allows for its rounding"


def other_head(path: FilePath, theirs: check_head.Head, model: AnyModel) -> str:
    """Say how the head of a readable certificate differs from a model's, if it does."""
    batch_form = None
    # A model shows its structure as it runs, and a certificate may say what batch it takes.
    with zipfile.ZipFile(path) as archive, suppress(KeyError):
        batch_form = archive.read(check_head.BATCH).decode(errors="replace")
    ours = as_checked(head_of(model, batch_form))
    differences = {
        "has other weights": ours.weights != theirs.weights,
        "has another bias": ours.bias != theirs.bias,
        "has another output threshold": ours.output_threshold != theirs.output_threshold,
        "differs in whether the lowest score wins": ours.lowest_wins != theirs.lowest_wins,
        "allows for less rounding": ours.roundoff > theirs.roundoff,
        "allows for less resolution": ours.resolution > theirs.resolution,
        "takes its values never to be negative": theirs.non_negative and not ours.non_negative,
    }
    found = [what for what, differs in differences.items() if differs]
    return f"it is about another head, which {found[0]}" if found else ""
