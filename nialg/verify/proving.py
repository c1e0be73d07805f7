"""Finding rules that are proved: for every input by a model's head, or on a box by a search."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from nialg import limits
from nialg.codes.words import whole_number
from nialg.errors import DisagreementError, InputError, UndecidedError
from nialg.files.head_certificates import write_head_certificate
from nialg.models.adapters import renamed
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.capture import Capture
from nialg.networks.classes import Label
from nialg.networks.network import Network
from nialg.regions.problem import piecewise_linear
from nialg.rules.deciding import Decider, check_predictions, proved_again
from nialg.rules.origin import Origin
from nialg.rules.peeling import wide_rules
from nialg.rules.rules import Rule, Rules, check_capture, ranked
from nialg.rules.rules_file import read_saved
from nialg.storage.reading import FilePath, about
from nialg.storage.writing import check_writable
from nialg.verify.box.rule import RulesReport, rule
from nialg.verify.box.shortening import Shortener


def prove_rules(
    model: AnyModel,
    train: Capture,
    *,
    box: Box | None = None,
    max_rules: int | None = None,
    held_out: Capture | None = None,
    certificate: FilePath | None = None,
    timeout: float | None = None,
    progress: Callable[[int], object] | None = None,
) -> Rules:
    """Find rules that give the class, each with a proof, and that match as many inputs as they can.

    Without a box, the rules put the values at "@head" in intervals. The last dense layer alone
    proves them, so they hold for every input, in any model that ends in such a layer. With a box,
    they may be about any layers of a ReLU network, on/off or graded, and hold for the box's inputs.

    Args:
        model: The model that was captured.
        train: The inputs that the rules should match. Without a box, capture them with
            `at="@head"` and `levels=`. More levels give wider rules.
        box: The inputs for which the rules must hold, or None for every input.
        max_rules: The most rules for each class. By default, a class gets rules until the next
            would add under 0.5% of its inputs or, on a box, until a fixed amount of work is done.
        held_out: A capture of other inputs, made with `like=train`, on which to measure the rules.
        certificate: A file in which to write the proofs, for `nialg check`.
        timeout: The seconds allowed, or None for no limit.
        progress: A function that is called with 1 as each class is finished.

    Returns:
        The rules of each class in turn, by decreasing support. In each, no bound can be dropped,
        or moved out to the next threshold. On a box, a bound also stays if the proof without it
        is too long, if the rule's share of the work is spent, or if a training input of another
        class would match. Work is counted and not timed, so a run repeats.

    Raises:
        InputError: The model has no such head or, with a box, is no ReLU network; a capture does
            not fit it; or an option is invalid.
        UndecidedError: The time ran out, or no rule could be proved.

    Examples:
        >>> from nialg import Network, capture
        >>> net = Network([([[1]], None), ([[1]], [-2])])  # class 1 from x = 2 on
        >>> rules = prove_rules(net, capture(net, [[0], [1], [3], [4]], at="@head", levels=8))
        >>> len(rules), rules.training.coverage, rules[0].standing
        (2, 1.0, 'proved for every input')
    """
    check_predictions(train)
    most = None if max_rules is None else whole_number(max_rules, "max_rules", 1)
    if held_out is not None:
        check_capture(held_out, Origin.of(train), train.classes, "predicted")
    if certificate is not None:
        check_writable(certificate)
    with limits.time_limit(timeout):
        advance = progress or (lambda _: None)
        if box is None:
            rules = _from_head(model, train, most, certificate, advance)
        else:
            rules = _on_box(model, box, train, most, certificate, advance)
        return ranked(rules, train, "predicted", held_out)


def read_rules(
    path: FilePath, *, model: AnyModel | None = None, timeout: float | None = None
) -> Rules:
    """Read the rules that `Rules.save` or `nialg rules -o` wrote.

    A file's word that its rules are proved is not trusted. They come back as only observed, unless
    the model is given, with which they are proved again.

    Args:
        path: The JSON file.
        model: The model for which the file says that the rules are proved.
        timeout: The seconds allowed for proving them, or None for no limit.

    Returns:
        The rules, with their figures and the record of how their words were captured.

    Raises:
        InputError: The file is missing, damaged, of another kind, or from a later release. Or
            there is a model, and the file's rules are not proved for it.
        UndecidedError: The time ran out.

    Examples:
        >>> import nialg, pathlib, tempfile
        >>> net = nialg.Network([([[1], [-1]], None), ([[1, -1]], None)])
        >>> rules = prove_rules(net, nialg.capture(net, [[2], [-3]], at="@head", levels=4))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     rules.save(path := pathlib.Path(folder, "rules.json"))
        ...     read_rules(path).proved, read_rules(path, model=net).proved
        (False, True)
    """
    rules, is_claimed, box = read_saved(path)
    if model is None:
        return rules
    with about(path), limits.time_limit(timeout):
        if not is_claimed or rules.by != "predicted":
            raise InputError("these rules were only observed, so there is no proof to repeat")
        if box is None:
            marked = proved_again(model, rules)
        else:
            report = cast(RulesReport, rule(_named(model, rules.classes), box, rules))
            limits.checkpoint()
            marked = [each.rule for each in report.reports]
        for number, each in enumerate(marked, 1):
            if not each.proved:
                raise InputError(f"the file says that rule {number} is proved, and it is not")
    return replace(rules, _rules=tuple(marked))


def _from_head(
    model: AnyModel,
    train: Capture,
    most: int | None,
    certificate: FilePath | None,
    progress: Callable[[int], object],
) -> list[Rule]:
    decider = Decider(model, train)
    if not decider.decided.any():
        raise UndecidedError(f"no word decides its class, so no rule is proved: {decider.advice}")
    found = []
    for margins, members in decider.by_class():
        words = decider.steps[members[decider.decided[members]]]
        found += [(margins.winner, steps) for steps in wide_rules(margins, words, most)]
        progress(1)
    rules = [decider.rule(*each) for each in found]
    if certificate is not None:
        claims = (decider.judge.claim(*each) for each in found)
        write_head_certificate(certificate, decider.judge.head, claims, decider.origin.batch_form)
    return rules


def _on_box(
    model: AnyModel,
    box: Box,
    train: Capture,
    most: int | None,
    certificate: FilePath | None,
    progress: Callable[[int], object],
) -> list[Rule]:
    network = _named(model, train.classes)
    rules = []
    for y in train.classes:
        rules += Shortener(network, box, train, y).rules(most)
        progress(1)
    if not rules:
        raise UndecidedError(
            "no word that was tried fixes the class on this box, so no rule is proved: "
            "try more layers, graded words or a smaller box"
        )
    report = cast(RulesReport, rule(network, box, rules, certificate=certificate))
    if not report:  # which raises if the time ran out
        raise DisagreementError(f"a rule that one search proved is refuted by another: {report}")
    return list(report.proved)


def _named(model: AnyModel, classes: tuple[Label, ...]) -> Network:
    """Return a ReLU network whose classes have the names that a capture gave them."""
    return renamed(piecewise_linear(model), classes)
