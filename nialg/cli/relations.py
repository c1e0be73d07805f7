"""`nialg relations`: which relations among the neurons are more than chance."""

from typing import Annotated, Any

from nialg import InputError, find_relations
from nialg.analysis.evidence import checked_level, significant_rows
from nialg.cli.options.captures import CaptureOptions
from nialg.cli.options.common import Everything, Json, Timeout, option
from nialg.cli.output import print_json, progress, show
from nialg.cli.summaries import describe, summarise_neurons
from nialg.networks.classes import class_named
from nialg.printing import one_line


def run(
    given: CaptureOptions,
    max_degree: Annotated[int, option("The highest degree to look for.", min=1)] = 2,
    exceptions: Annotated[int, option("How many inputs may break a relation.", min=0)] = 0,
    level: Annotated[float, option("The chance allowed of any false significant row.")] = 0.05,
    only: Annotated[str | None, option("Use only the inputs of this class.", "--class")] = None,
    timeout: Timeout = None,
    json: Json = False,
    everything: Everything = False,
) -> str:
    """Find the relations that nearly all words satisfy, and the evidence for each."""
    checked_level(level)
    train, test = given.captures()
    heading, by = describe(train, test), given.samples.by
    grouping = train.grouping(by)
    if only is not None:
        label = class_named(only, train.classes)
        train = train[train.class_of(by) == label]
        test = test and test[test.class_of(by) == label]
        heading += f"\nOnly the inputs of class {one_line(only)} are used."
        if not len(train):
            raise InputError(f"no input in DATA has the class {one_line(only)}")
    with progress("Searching"):
        found = find_relations(
            train, max_degree=max_degree, exceptions=exceptions, held_out=test, timeout=timeout
        )
    if json:
        every_row = everything or train.pool == "each"  # which has no significant rows to choose
        count = None if every_row else int(significant_rows(found, level).sum())
        head = {"class": only, "by": grouping}
        print_json(head | summarise_neurons(train) | found.to_dict(listed=count, level=level))
    else:
        listed: dict[str, Any] = {"listed": None} if everything else {}
        show(heading, found.to_text(**listed, level=level), sep="\n\n")
    return "holds"
