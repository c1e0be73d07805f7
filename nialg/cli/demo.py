"""`nialg demo`: from the paper's XOR network, by way of real digits, to rules for the class."""

import tempfile
import warnings
from pathlib import Path
from typing import Annotated

from nialg import (
    Capture,
    DisagreementError,
    InputError,
    Network,
    capture,
    find_rules,
    neural_ideal,
    verify,
)
from nialg.cli.options.common import option
from nialg.cli.output import progress, show
from nialg.explorer.page import Page, explore
from nialg.extras import require
from nialg.printing import share
from nialg.storage.writing import check_writable
from nialg.verify.report import Status, worst

_TRAIN = slice(1300)  # of the 1,797 images
_TEST = slice(1300, None)
_SHORT = 75  # characters of a rule that fits on a line
_PAGE = Path("nialg-demo.html")


def run(
    output: Annotated[
        Path | None, option("The page to write. Default: nialg-demo.html.", "--output", "-o")
    ] = None,
) -> str:
    """Go from a network's ideals to rules that give the class, and write a page to explore."""
    require("sklearn", "demo")
    if output:
        check_writable(output)
    first = _xor()
    page = _digits()
    output = output or _default_output()
    page.save(output)
    show(
        "\nFor your own network: nialg rules MODEL DATA --test DATA",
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
    seen = capture(model, images, labels)
    with progress("Classes", len(seen.classes) + 1) as advance:
        page = explore(
            model,
            images[_TRAIN],
            labels[_TRAIN],
            test=images[_TEST],
            test_labels=labels[_TEST],
            title="Handwritten digits",
            show_inputs=True,
            shape=(8, 8),
            engines="all",
            progress=advance,
        )
    exact = page.report.classification.exact
    show(
        "\n2. On a network that reads digits, the ideal of a sample is too large.",
        f"   {_TRAIN.stop:,} images on {seen.width} neurons give ten ideals, with "
        f"{sum(filter(None, page.report.basis_sizes)):,} generators.",
        f"   Algebra against bitmasks: {page.report.status}.",
        f"   But only {share(exact.sum(), len(exact))} of {len(exact)} new images are accepted "
        "by their own class alone.",
    )
    _rules(seen[_TRAIN], seen[_TEST])
    return page


def _rules(train: Capture, test: Capture) -> None:
    rules = find_rules(train, held_out=test)
    check = verify.rule_ideals(rules, train, test)
    if check.exact is None or not check:
        raise DisagreementError(f"rules with no exception failed their check: {check}")
    show(
        "\n3. Rules generate a smaller ideal, which predicts the class far better.",
        "   A rule names a few neurons, and has no exception in the sample:",
    )
    short = [rule for rule in rules if len(rule.in_words()) <= _SHORT]
    for rule in sorted(short, key=lambda rule: -rule.support)[:3]:
        show(f"     {rule.in_words()}")
    show(
        f"   {len(rules)} rules cover the sample. A class's ideal takes the others' rules.",
        f"   Each of these ideals lies in its class's neural ideal: {check.status}.",
        f"   Now {share(check.exact.sum(), len(test))} of the new images are accepted by their "
        "own class alone.",
    )
