"""The explorer: one self-contained HTML file about a model's words."""

import base64
import hashlib
import html
import json
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from string import Template
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from nialg import __version__, limits, verify
from nialg.analysis.by_class import compile_nearness
from nialg.codes.words import whole_number
from nialg.errors import InputError, LimitError, UndecidedError
from nialg.explorer.content import (
    describe_maps,
    describe_neurons,
    describe_samples,
    describe_weights,
)
from nialg.explorer.examples import describe_examples
from nialg.explorer.layout import Shape, checked_names
from nialg.explorer.proofs import prove
from nialg.explorer.samples import (
    Drawing,
    from_captures,
    from_model,
    paired,
    refuse_spelled_inputs,
    with_bit_names,
    with_texts,
)
from nialg.explorer.tables import NO_RELATIONS, describe_rules, measure_relations
from nialg.explorer.texts import Sentences, Texts
from nialg.explorer.verdicts import Verdict, checks, proof_verdict, verdicts
from nialg.models.adapters import as_model
from nialg.models.batches import Inputs
from nialg.models.options import kept_choices
from nialg.models.protocol import AnyModel, Model
from nialg.models.sites import At
from nialg.networks.capture import Capture
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.storage.writing import write_atomically
from nialg.verify.sample.bases import Engines
from nialg.verify.sample.network import NetworkReport
from nialg.verify.sample.tradeoff import Tradeoff

MAX_CLASSES = 4096
MAX_RATES = 5_000_000  # firing rates: the neurons, times the classes that have inputs

_STYLES = "page", "network", "panel", "lists", "tradeoff", "narrow"
# Joined in this order into one module, so they share a scope; main.js comes last and starts it.
_SCRIPTS = (
    *("data", "text", "search", "widgets", "address", "lists", "pictures", "network", "grid"),
    *("graded", "examples", "relations", "rules", "panels", "compare", "inputs", "tradeoff"),
)

T = TypeVar("T")


@public("nialg.explorer")
@dataclass(frozen=True, repr=False)
class Page:
    """The result of `explore`: an HTML page, and the results that it states. A notebook shows it.

    Attributes:
        html: The whole page, which needs no other file.
        verdicts: A `Verdict` each on the algebra, on coverage, on purity and, for graded words at
            "@head", on the proof. It has a `topic`, a `question`, a `status`, an `answer` and its
            `evidence`.
        report: The report of `verify.network`.
        tradeoff: The table of `verify.tradeoff`, or None if the time ran out first.
        unfinished: The tables that the page lacks because the time ran out, such as "relations".
    """

    html: str
    verdicts: tuple[Verdict, ...]
    report: NetworkReport = field(compare=False)
    tradeoff: Tradeoff | None
    unfinished: tuple[str, ...] = ()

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
    skip_tokens: Iterable[int] = (),
    layers: Layers = None,
    strict: bool = False,
    levels: int | None = None,
    batch_size: int | None = None,
    max_degree: int = 3,
    title: str = "Neural ideals of a network",
    show_inputs: bool = False,
    texts: Texts | None = None,
    test_texts: Texts | None = None,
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

    By default the page holds the inputs' words and classes, and nothing else about them.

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
        skip_tokens: The ids of tokens to leave out of the pooling, as for `capture`.
        layers: The layers in a word. Default: all hidden layers, which are drawn in any case.
        strict: Whether a neuron fires only above 0, and not at 0.
        levels: Grade the words, as for `capture`. With at="@head" the page then has proved rules,
            and each tested input's proved reason.
        batch_size: The number of inputs that the model computes at once.
        max_degree: The highest degree of the listed relations. It is lowered if they do not fit.
        title: The heading of the page.
        show_inputs: Whether to show single inputs, the feature maps, the first layer's weights and
            the thresholds of graded words. Whoever has such a page has the data.
        texts: The sentence of each input, to put on the page. With pool="each" it is the list of
            the input's tokens, unless the inputs are the output of a fast tokenizer.
        test_texts: The same for the held-out inputs.
        shape: The shape in which to draw an input as an image. One number asks for bars.
        feature_names: A name for each value of an input. Default: a data frame's columns.
        class_names: A name for each class, in the order of the outputs. The labels may be these
            names, or the model's own classes. An empty list says that the outputs are no scores.
        preprocessing: How the inputs were prepared, such as "standardised". The page then marks
            the values that it shows, so that nobody takes them for the raw ones.
        engines: The engines that compute the bases, as in `verify.network`.
        timeout: Seconds for the checks and then the tables. Past it the page is still made, with
            undecided verdicts, and it names the tables that are `unfinished`.
        executor: Runs one job for each class, one for the rules and one for the relations. By
            default they run one after another.
        progress: Called with 1 as each class is finished.

    Returns:
        The page, which `save` writes to a file.

    Raises:
        InputError: If the inputs, labels, names or options do not fit the model, or if the words
            spell out the inputs, as layer 0 does, and `show_inputs` is not set.
        LimitError: If there are too many neurons and classes for one page.
        DisagreementError: If two of nialg's own routes disagree, which is a bug in nialg.

    Examples:
        >>> from nialg import Network
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> page = explore(xor, [[0, 0], [0, 1], [1, 0], [1, 1]], show_inputs=True)
        >>> page.report.status, page.html[:15]
        ('holds', '<!doctype html>')
    """
    left = _countdown(timeout)
    max_degree = whole_number(max_degree, "max_degree", 1)
    if not isinstance(show_inputs, bool | np.bool_):  # the text "no" would count as a yes
        raise InputError(f"show_inputs must be True or False, not {show_inputs!r}")
    for name, value in ("test_labels", test_labels), ("test_texts", test_texts):
        if test is None and value is not None:
            raise InputError(f"{name} needs the test inputs too")
    if test is not None and texts is not None and test_texts is None:
        raise InputError("the page shows the test inputs, so give test_texts (--test-texts) too")
    sentences = [
        None if texts is None else Sentences(texts, inputs, "texts"),
        None if test_texts is None else Sentences(test_texts, test, "test_texts"),
    ]
    names = None if class_names is None else checked_names(class_names, None, "class")
    options: dict[str, Any] = {
        "at": kept_choices(at),
        "pool": pool,
        "axis": axis,
        "skip_tokens": tuple(skip_tokens) if isinstance(skip_tokens, Iterable) else (skip_tokens,),
        "layers": kept_choices(layers),
        "strict": strict,
        "levels": levels,
        "batch_size": batch_size,
    }
    network = None
    if isinstance(model, Capture):
        others = {"inputs": inputs, "labels": labels, "test_labels": test_labels}
        _refuse_for_a_capture(model, options, **others, shape=shape, feature_names=feature_names)
        samples = from_captures(model, test, options["layers"])
    else:
        if inputs is None or isinstance(test, Capture):
            raise InputError("give a model and its inputs, or captures alone")
        model = as_model(model)
        network = model.network() if at is None and levels is None else None
        datasets = [(inputs, labels), *([] if test is None else [(test, test_labels)])]
        drawing = Drawing(show_inputs, shape, feature_names, whole_images=bool(network))
        samples = from_model(model, datasets, drawing, options, names)
    samples = paired(list(map(with_texts, samples, sentences)))
    if not show_inputs:
        refuse_spelled_inputs(samples[0])
    # Every page needs this kernel, and after the time limit it would queue behind abandoned ones.
    compile_nearness(samples[0].seen, samples[-1].seen)
    proofs = None
    if isinstance(model, Model) and levels is not None and samples[0].seen.at_head:
        proofs = prove(model, samples[0].seen, samples[-1].seen, left())
    samples = [with_bit_names(sample, show_inputs=show_inputs) for sample in samples]
    train = samples[0]
    tested = samples[-1]
    network = None if train.seen.sites else network
    names = checked_names(names or train.seen.classes, len(train.seen.classes), "class")
    _enforce_limits(train.everything, by)

    # Rules and relations are found beside the checks, unless that could use up the checks' time.
    beside = executor if timeout is None else None
    words = train.seen, tested.seen, by
    find_rules = _started(partial(describe_rules, *words), beside)
    find_relations = _started(partial(measure_relations, *words, max_degree), beside)
    report = verify.network(
        train.seen,
        tested.seen,
        by=by,
        engines=engines,
        timeout=left(),
        executor=executor,
        progress=progress,
    )
    held_out = tested is not train
    grouping = train.seen.grouping(by)
    rules = _in_time(find_rules, left())
    rankings, tradeoff, described = _in_time(find_relations, left()) or ([], None, NO_RELATIONS)
    is_missing = {
        "proved rules": proofs is not None and proofs.out_of_time,
        "observed rules": rules is None and grouping != "all",
        "relations": tradeoff is None,
        "trade-off": tradeoff is None,
    }
    unfinished = tuple(table for table, missing in is_missing.items() if missing)
    answers = verdicts(report, held_out=held_out, by=grouping, own_by=tested.seen.grouping())
    decision = proofs.report if proofs else None
    decided = proofs.report.decided if proofs and proofs.described else None
    if decision is not None:
        answers += (proof_verdict(decision, held_out=held_out),)
    document = {
        "version": __version__,
        "heldOut": held_out,
        "by": grouping,
        "ownBy": tested.seen.grouping(),
        "strict": train.seen.strict,
        "accuracy": tested.seen.accuracy,
        "ties": train.seen.ties,
        "sites": train.everything.sites,
        "pool": train.seen.pool,
        "graded": train.seen.thresholds is not None,
        "proofs": proofs and proofs.described,
        "showInputs": bool(show_inputs),
        # It may list a mean for each feature.
        "preprocessing": str(preprocessing) if preprocessing and show_inputs else None,
        "sizes": network and network.sizes,
        "activations": network and [str(activation) for activation in network.activations],
        "verdicts": [each._asdict() for each in answers],
        "checks": checks(report, decision),
        "neurons": describe_neurons(network, train),
        "weights": network and describe_weights(network, train),
        "unfinished": unfinished,
        "rules": rules,
        "maps": describe_maps(train, by, rankings, described["degree"]),
        **describe_samples(train, tested, by, report, names),
        **describe_examples(train, tested, by, report, decided),
        **described,
    }
    return Page(_render(str(title), document), answers, report, tradeoff, unfinished)


def _render(title: str, document: dict[str, Any]) -> str:
    """Return the HTML of the page that shows a JSON document."""

    def asset(name: str) -> str:
        text = (files(__package__) / "assets" / name).read_text(encoding="utf-8")
        return "\n".join(line.strip() for line in text.splitlines())  # indentation is only weight

    script = "\n".join(asset(f"{name}.js") for name in (*_SCRIPTS, "main"))
    return Template(asset("page.html")).substitute(
        title=html.escape(title).encode("ascii", "xmlcharrefreplace").decode(),
        style="\n".join(asset(f"{name}.css") for name in _STYLES),
        script=script,
        # The page's policy lets this one script run, and nothing load.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in the JSON, no text in it can close its script element.
        data=json.dumps(document, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _started(job: Callable[[], T], executor: Executor | None) -> Callable[[], T]:
    """Start a job on the executor if there is one, and return a call that gives its result."""
    return job if executor is None else executor.submit(job).result


def _countdown(timeout: float | None) -> Callable[[], float | None]:
    """Return a call that gives what is left of a timeout, which several steps share."""
    with limits.time_limit(timeout):
        end = time.monotonic() + limits.time_left()
    return lambda: None if timeout is None else max(0.0, end - time.monotonic())


def _in_time(job: Callable[[], T], timeout: float | None) -> T | None:
    """Return a job's result, or None if the time runs out first."""
    try:
        with limits.time_limit(timeout):
            limits.checkpoint()
            return job()
    except UndecidedError:
        return None


def _refuse_for_a_capture(seen: Capture, options: dict[str, Any], **others: Any) -> None:
    given = options | others
    given["pool"] = options["pool"] != "max"
    given["skip_tokens"] = bool(options["skip_tokens"])
    given["strict"] = bool(options["strict"]) and not seen.strict
    for name, value in given.items():
        if name != "layers" and value is not None and value is not False:
            raise InputError(f"{name} does not apply to a capture, which holds only words")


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
