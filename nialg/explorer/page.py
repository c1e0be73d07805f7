"""The explorer: one self-contained HTML file about a model's words."""

import html
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from nialg import __version__, verify
from nialg.analysis.tradeoff import Tradeoff
from nialg.arrays import check_columns
from nialg.codes.words import whole_number
from nialg.errors import InputError, LimitError
from nialg.explorer.content import Content
from nialg.explorer.layout import Shape, checked_names, choose_layout
from nialg.explorer.rendering import render
from nialg.explorer.samples import Sample, Source, read
from nialg.explorer.tables import describe_rules, measure_relations
from nialg.explorer.verdicts import Verdict, checks, verdicts
from nialg.explorer.wiring import describe_neurons, describe_weights
from nialg.models.adapters import as_model
from nialg.models.batches import Inputs
from nialg.models.protocol import AnyModel, Model
from nialg.models.sites import At
from nialg.networks.capture import Capture, aligned
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.storage.writing import write_atomically
from nialg.verify.sample.bases import Engines
from nialg.verify.sample.network import NetworkReport

MAX_CLASSES = 4096
MAX_RATES = 5_000_000  # firing rates: the neurons, times the classes that have inputs

T = TypeVar("T")


@public("nialg.explorer")
@dataclass(frozen=True, repr=False)
class Page:
    """The result of `explore`: an HTML page, and the results that it states. A notebook shows it.

    Attributes:
        html: The whole page, which needs no other file.
        verdicts: The page's three verdicts, on the algebra, on coverage and on purity. Each has a
            `topic`, a `question`, a `status`, an `answer` and its `evidence`.
        report: The report of `verify.network`.
        tradeoff: The table of `verify.tradeoff`.
    """

    html: str
    verdicts: tuple[Verdict, ...]
    report: NetworkReport = field(compare=False)
    tradeoff: Tradeoff

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file.

        Args:
            path: The file, which is replaced in one step if it exists.

        Raises:
            InputError: If the file cannot be written, or is read-only.
        """
        write_atomically(path, self.html.encode())

    def _repr_html_(self) -> str:
        return (
            '<iframe title="nialg explorer" sandbox="allow-scripts" '
            f'style="width: 100%; height: 56rem; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
            # An untrusted notebook removes the frame, and leaves only this.
            "<p><small>No page above? Trust this notebook, or run the cell again. Or call "
            "<code>.save('page.html')</code> and open that file.</small></p>"
        )

    def __repr__(self) -> str:
        return f"<Page of {len(self.html) / 1e6:.1f} MB: open it with .save('page.html')>"


def explore(
    model: AnyModel | Capture,
    inputs: Inputs | None = None,
    labels: ArrayLike | None = None,
    *,
    test: Inputs | Capture | None = None,
    test_labels: ArrayLike | None = None,
    by: str = "predicted",
    at: At = None,
    pool: str = "max",
    axis: int | None = None,
    layers: Layers = None,
    strict: bool = False,
    batch_size: int | None = None,
    max_degree: int = 3,
    title: str = "Neural ideals of a network",
    shape: Shape = None,
    feature_names: Iterable[object] | None = None,
    class_names: Iterable[object] | None = None,
    preprocessing: str | None = None,
    engines: Engines = None,
    timeout: float | None = None,
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> Page:
    """Run `verify.network` on a model and its inputs, and make one page that shows the results.

    The page contains the test inputs themselves, or the training inputs if there are none.

    Args:
        model: A model, as for `capture`. Or a `Capture`, which stands for the model, the inputs
            and the labels, and gives a page without pictures.
        inputs: The inputs that the codes are made from: an array, a tensor or a DataLoader.
        labels: The true class of each input.
        test: Held-out inputs, or their capture if `model` is one. By default the training inputs
            are tested.
        test_labels: The true class of each held-out input.
        by: Whether a code holds the inputs of one "predicted" class, or of one "label".
        at: The sites to read, as for `capture`. The page then draws no weights.
        pool: What becomes of a site's positions, as for `capture`.
        axis: The axis of the sites that holds the channels, as for `capture`.
        layers: The layers in a word. Default: all hidden layers, which are drawn in any case.
        strict: Whether a neuron fires only above 0, and not at 0.
        batch_size: The number of inputs that the model computes at once.
        max_degree: The highest degree of the listed relations. It is lowered if they do not fit.
        title: The heading of the page.
        shape: The shape in which to draw an input as an image. One number asks for bars.
        feature_names: A name for each value of an input. Default: a data frame's columns.
        class_names: A name for each class, in the order of the outputs. The labels may be these
            names, or the model's own classes. An empty list says that the outputs are no scores.
        preprocessing: How the inputs were prepared, such as "standardised". The page then marks
            the values that it shows, so that nobody takes them for the raw ones.
        engines: The engines that compute the bases, as in `verify.network`.
        timeout: Seconds for the checks. Past it the page is still made, with undecided verdicts.
        executor: Runs one job for each class, one for the rules and one for the relations. By
            default they run one after another.
        progress: Called with 1 as each class is finished.

    Returns:
        The page, which `save` writes to a file.

    Raises:
        InputError: If the inputs, labels, names or options do not fit the model.
        LimitError: If there are too many neurons and classes for one page.
        DisagreementError: If two of nialg's own routes disagree, which is a bug in nialg.

    Examples:
        >>> from nialg import Network
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> page = explore(xor, [[0, 0], [0, 1], [1, 0], [1, 1]], layers=(0, 1))
        >>> page.report.status, page.html[:15]
        ('holds', '<!doctype html>')
    """
    max_degree = whole_number(max_degree, "max_degree", 1)
    if test is None and test_labels is not None:
        raise InputError("test_labels needs the test inputs too")
    layers = tuple(layers) if isinstance(layers, Iterable) else layers
    at = tuple(at) if isinstance(at, Iterable) and not isinstance(at, str) else at
    names = None if class_names is None else checked_names(class_names, None, "class")
    reading: dict[str, Any] = {"at": at, "pool": pool, "axis": axis, "strict": strict}
    network = None
    if isinstance(model, Capture):
        if not isinstance(test, Capture | None):
            raise InputError("the training inputs are a capture, so test must be a capture too")
        _refuse_for_a_capture(
            **reading | {"pool": pool != "max", "strict": bool(strict) > model.strict},
            **{"inputs": inputs, "labels": labels, "test_labels": test_labels},
            **{"batch_size": batch_size, "shape": shape, "feature_names": feature_names},
        )
        captures = [model] if test is None else [model, test]
        samples = [Sample(None, None, seen, seen.select_layers(layers)) for seen in captures]
    else:
        if inputs is None or isinstance(test, Capture):
            raise InputError("give a model and its inputs, or captures alone")
        model, columns = as_model(model), getattr(inputs, "columns", None)
        check_columns(model.feature_names, columns, "the model's training data")
        check_columns(columns, getattr(test, "columns", None), "the training inputs")
        named = columns if feature_names is None else checked_names(feature_names, None, "feature")
        datasets = [(inputs, labels), *([] if test is None else [(test, test_labels)])]
        several = at is not None or len(model.arguments) > 1
        sources = [Source(x, y, several=several) for x, y in datasets]
        reading["classes"] = names if not names or _labelled_by(names, model, sources) else None
        reading |= {"layers": layers, "batch_size": batch_size}
        network = model.network() if at is None else None
        choose = partial(choose_layout, shape=shape, names=named)
        samples = [read(model, s, choose, whole_images=bool(network), **reading) for s in sources]
        if named is None:
            samples[0] = _with_variable_names(samples[0])
    train, tested = _paired(*samples)
    network = None if train.seen.sites else network
    classes = train.seen.classes
    names = checked_names(names or classes, len(classes), "class")
    _enforce_limits(train.everything, by)

    # Rules and relations are found beside the checks, unless that could use up the checks' time.
    beside = executor if timeout is None else None
    words = train.seen, tested.seen, by
    rules = _started(partial(describe_rules, *words), beside)
    relations = _started(partial(measure_relations, *words, max_degree), beside)
    report = verify.network(
        train.seen,
        tested.seen,
        by=by,
        engines=engines,
        timeout=timeout,
        executor=executor,
        progress=progress,
    )
    found = relations()
    parts = Content(train, tested, by, report).document(names, found)
    held_out = tested is not train
    grouping, own_by = train.seen.grouping(by), tested.seen.grouping()
    answers = verdicts(report, held_out=held_out, by=grouping, own_by=own_by)
    document = {
        "version": __version__,
        "heldOut": held_out,
        "by": grouping,
        "ownBy": own_by,
        "strict": train.seen.strict,
        "accuracy": tested.seen.accuracy,
        "ties": train.seen.ties,
        "sites": train.everything.sites,
        "pool": train.seen.pool,
        "preprocessing": preprocessing and str(preprocessing),
        "activations": network and [str(activation) for activation in network.activations],
        "verdicts": [each._asdict() for each in answers],
        "checks": checks(report),
        "neurons": describe_neurons(network, train.everything, train.seen.neurons),
        "weights": network and train.layout and describe_weights(network, train.layout),
        "rules": rules(),
        **parts,
    }
    return Page(render(str(title), document), answers, report, found.tradeoff)


def _started(job: Callable[[], T], executor: Executor | None) -> Callable[[], T]:
    """Start a job on the executor if there is one, and return a call that gives its result."""
    return job if executor is None else executor.submit(job).result


def _refuse_for_a_capture(**options: Any) -> None:
    given = [name for name, value in options.items() if value is not None and value is not False]
    if given:
        raise InputError(f"{given[0]} does not apply to a capture, which holds only words")


def _with_variable_names(sample: Sample) -> Sample:
    """Call the values of an input x1, x2, ... if they are part of the word."""
    if not (sample.layout and sample.layout.names and 0 in sample.seen.layers):
        return sample
    names = tuple(f"x{k + 1}" for k in range(len(sample.layout.names)))
    return sample._replace(layout=replace(sample.layout, names=names))


def _paired(train: Sample, test: Sample | None = None) -> tuple[Sample, Sample]:
    """Give both samples the same classes, and drop the pictures unless both have the same kind."""
    if test is None:
        return train, train
    ours, theirs = aligned(train.seen, test.seen)
    train, test = train._replace(seen=ours), test._replace(seen=theirs)
    if train.everything.neurons != test.everything.neurons:  # two saved captures, cut to `layers`
        train, test = train._replace(everything=ours), test._replace(everything=theirs)
    if train.inputs is None or test.inputs is None or train.inputs[0].size != test.inputs[0].size:
        return train._replace(inputs=None, layout=None), test._replace(inputs=None, layout=None)
    return train, test


def _enforce_limits(seen: Capture, by: str) -> None:
    rates = seen.width * len(np.unique(seen.class_of(by)))
    for amount, allowed, what in [
        (len(seen.classes), MAX_CLASSES, "classes"),
        (rates, MAX_RATES, "firing rates (neurons times classes)"),
    ]:
        if amount > allowed:
            raise LimitError(
                f"{amount:,} {what} is past the limit of {allowed:,} for one page: "
                "use `nialg verify`, `nialg rules` and `nialg relations`"
            )


def _labelled_by(names: tuple[str, ...], model: Model, sources: list[Source]) -> bool:
    """Tell whether the labels are written in new class names, which otherwise are only captions."""
    columns = (source.first.labels for source in sources)
    used = {str(y) for column in columns if column is not None for y in column.flat}
    own = tuple(map(str, model.classes or range(len(names))))
    return bool(used) and used <= set(names) and names != own
