"""`nialg demo`: from the paper's XOR network, by way of real digits, to proved rules."""

import tempfile
import textwrap
import warnings
from pathlib import Path
from typing import Annotated

from nialg import (
    Capture,
    DisagreementError,
    InputError,
    Network,
    capture,
    neural_ideal,
    verify,
)
from nialg.cli.options.common import option
from nialg.cli.output import progress, show
from nialg.explorer.page import Page, explore
from nialg.extras import require
from nialg.models.protocol import AnyModel
from nialg.printing import share
from nialg.storage.writing import check_writable
from nialg.verify.report import Status, worst

_TRAIN = slice(1300)  # of the 1,797 images
_TEST = slice(1300, None)
_LEVELS = 16
_REASONS = 20  # new images among whose rules the shortest is shown
_WIDTH = 80
_PAGE = Path("nialg-demo.html")


def run(
    output: Annotated[
        Path | None, option("The page to write. Default: nialg-demo.html.", "--output", "-o")
    ] = None,
) -> str:
    """Go from a network's ideals to rules that are proved, and write a page to explore."""
    require("sklearn", "demo")
    if output:
        check_writable(output)
    first = _xor()
    page = _digits()
    output = output or _default_output()
    page.save(output)
    show(
        "\nFor your own network: nialg rules MODEL DATA --proved",
        f"Open in a browser: {output.absolute()}",
    )
    return worst([first, page.report.status])


def _default_output() -> Path:
    """Choose a file in the current folder or, if that is read-only, in a temporary one."""
    try:
        check_writable(_PAGE)
    except InputError:
        return tempfile.mkdtemp(prefix="nialg-") / _PAGE
    return _PAGE


def _xor() -> Status:
    network = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
    seen = capture(network, [[0, 0], [0, 1], [1, 0], [1, 1]], layers=(0, 1))
    ideal = neural_ideal(seen.code(1))
    published = ideal == ideal.ring.ideal("1-x1-x2", "x1*x2", "1-x3", "x4")
    with progress("Four engines"):
        report = verify.network(seen, engines="all")
    show(
        "1. On the paper's XOR network, a class's neural ideal decides the class.",
        f"   Class 1 has the words {' and '.join(seen.code(1))}.",
        f"   Its ideal is ({', '.join(map(str, ideal.canonical_form()))}).",
        f"   Equal to the paper's: {'yes' if published else 'NO'}. "
        f"Algebra against bitmasks: {report.status}.",
    )
    return worst([report.status, report.classification.status, "holds" if published else "refuted"])


def _digits() -> Page:
    images, labels = require("sklearn.datasets", "demo").load_digits(return_X_y=True)
    images = images / 16
    model = require("sklearn.neural_network", "demo").MLPClassifier(
        (64, 16), learning_rate_init=0.01, max_iter=30, random_state=0
    )
    # scikit-learn warns that 30 epochs are too few to converge. They are enough here.
    with progress("Training"), warnings.catch_warnings(action="ignore"):
        model.fit(images[_TRAIN], labels[_TRAIN])
    _on_and_off(capture(model, images))
    train = capture(model, images[_TRAIN], at="@head", levels=_LEVELS)
    _graded(model, capture(model, images[_TEST], like=train))
    with progress("Classes", len(train.classes) + 1) as advance:
        return explore(
            model,
            images[_TRAIN],
            labels[_TRAIN],
            test=images[_TEST],
            test_labels=labels[_TEST],
            at="@head",
            levels=_LEVELS,
            max_degree=2,
            title="Handwritten digits",
            show_inputs=True,
            shape=(8, 8),
            progress=advance,
        )


def _on_and_off(seen: Capture) -> None:
    report = verify.network(seen[_TRAIN], seen[_TEST])
    if not report:
        raise DisagreementError(f"the ideals of the digits failed their check: {report}")
    exact = report.classification.exact
    show(
        "\n2. On a network that reads digits, the ideal of a sample is too large.",
        f"   {_TRAIN.stop:,} images on {seen.width} neurons give ten ideals, with "
        f"{sum(filter(None, report.basis_sizes)):,} generators.",
        f"   Algebra against bitmasks: {report.status}.",
        f"   But only {share(exact.sum(), len(exact))} of {len(exact)} new images are accepted "
        "by their own class alone.",
    )


def _graded(model: AnyModel, test: Capture) -> None:
    report = verify.decision(model, test)
    reasons = filter(None, map(report.rule, range(_REASONS)))
    shortest = min(reasons, key=lambda rule: len(rule.in_words()))
    # A line may break only between two intervals.
    unbroken = shortest.in_words().replace(" ", "_").replace("_and_", " and_")
    lines = textwrap.wrap(unbroken, _WIDTH, initial_indent=" " * 5, subsequent_indent=" " * 5)
    show(
        f"\n3. With {_LEVELS} thresholds a neuron, a word decides the class, with a proof.",
        "   Such a word is a box of the values h1, h2, ... that the last layer takes.",
        f"   For {share(report.decided.sum(), len(test))} of the new images, one class wins on "
        "that whole box.",
        f"   Each of those has a rule that says why, {shortest.standing}, such as:",
        *(line.replace("_", " ") for line in lines),
    )
