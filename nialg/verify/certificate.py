"""Checking a certificate, and that it is about the user's model and property."""

import os
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from nialg import limits
from nialg.checker import check, check_box, check_claim, check_head
from nialg.errors import InputError
from nialg.files.box_certificates import SIGMOID, as_checked, flaw_in, written
from nialg.files.boxes import read_specification
from nialg.files.properties import fitted
from nialg.models.protocol import AnyModel
from nialg.networks.classes import listing
from nialg.networks.network import Network
from nialg.networks.unknowns import Subject
from nialg.printing import one_line
from nialg.public import public
from nialg.regions.conditions import Specification
from nialg.regions.problem import piecewise_linear
from nialg.regions.search import Progress
from nialg.storage.reading import FilePath, check_path
from nialg.verify.algebraic.outline import outline
from nialg.verify.box.thresholds import without_thresholds
from nialg.verify.head_certificate import SAME_HEAD, other_head
from nialg.verify.report import PRINTED, Report


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, repr=False)
class CertificateReport(Report):
    """The checker's verdict. It holds if every claim was established, and is otherwise refuted.

    Attributes:
        established: Each claim as a sentence. It is empty if the certificate was rejected.
        reason: Why the certificate was rejected. It is empty if it was accepted.
        not_established: What a certificate of this kind leaves open.
        outline: For a claim in the algebra, the shorter sentences that are printed.
    """

    claim = "The certificate proves its claims"

    established: tuple[str, ...]
    reason: str
    not_established: tuple[str, ...] = check.NOT_ESTABLISHED
    outline: tuple[str, ...] = ()

    def __setstate__(self, state: dict[str, object]) -> None:
        status = "refuted" if state["reason"] else "holds"  # which released pickles do not store
        super().__setstate__({"status": status, "counterexamples": (), **state})

    def figures(self) -> dict[str, Any]:
        return {
            "reason": self.reason,
            "established": list(self.established),
            "not_established": list(self.not_established),
        }

    def to_text(self, *, listed: int | None = PRINTED, routes: bool = True) -> str:
        lines = self.outline if self.outline and listed is not None else self.established
        return check.describe(list(lines), self.reason, self.not_established)


def check_certificate(
    path: FilePath,
    *,
    model: AnyModel | None = None,
    property: FilePath | None = None,
    timeout: float | None = None,
    progress: Progress = None,
) -> CertificateReport:
    """Check every claim of a certificate, with the standalone checker of its kind.

    Args:
        path: The certificate's file.
        model: The network that a certificate on a box must be about, weight for weight, or the
            model whose head a certificate of proved rules must have.
        property: The VNN-LIB file whose boxes and conditions the claims must be.
        timeout: Seconds after which to give up.
        progress: Called with each checked share of a certificate on a box. The shares sum to 1.

    Returns:
        A report that lists what was `established`, or gives the `reason` for rejecting it.

    Raises:
        InputError: A file is missing, malformed, too large or of a newer format, or there is a
            `model` or a `property` and the certificate is not about a box.
        UndecidedError: The time ran out.

    Examples:
        >>> import tempfile
        >>> from nialg import write_certificate
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     write_certificate(f"{folder}/xor.zip", ["1010", "0110"])
        ...     check_certificate(f"{folder}/xor.zip").status
        'holds'
    """
    check_path(path)
    members = _members(path)
    kind = next((kind for member, kind in _KINDS.items() if member in members), _OF_CODES)
    try:
        with limits.time_limit(timeout):
            return kind.check(_Request(path, model, property, progress))
    except kind.unreadable as error:
        raise InputError(f"{path}: {error}") from None


class _Request(NamedTuple):
    path: FilePath
    model: AnyModel | None
    property: FilePath | None
    progress: Progress


def _members(path: FilePath) -> list[str]:
    """List a zip archive. If the file is none, a checker will say what is wrong with it."""
    with suppress(Exception):  # zipfile raises many kinds on a damaged file
        if os.path.isfile(path):
            with zipfile.ZipFile(path) as archive:
                return archive.namelist()
    return []


def _report(established: Iterable[str], flaw: str, caveats: Iterable[str]) -> CertificateReport:
    return CertificateReport(
        status="refuted" if flaw else "holds",
        established=() if flaw else tuple(established),
        reason=flaw,
        not_established=tuple(caveats),
    )


def _refuse_network(request: _Request, subject: str) -> None:
    path, model, property, _ = request
    if model is not None or property is not None:
        raise InputError(
            f"{path} is about {subject}, and names no network: leave out the model and the property"
        )


def _check_codes(request: _Request) -> CertificateReport:
    established, flaw = check.verdict(request.path, limits.checkpoint)
    _refuse_network(request, "codes")
    return _report(established, flaw, check.NOT_ESTABLISHED)


def _check_claim(request: _Request) -> CertificateReport:
    _refuse_network(request, "a claim in the algebra")
    try:
        statement, derivation = check_claim.read(request.path)
        check_claim.replay(statement, derivation, limits.checkpoint)
    except check_claim.Rejected as flaw:
        return _report([], str(flaw), check_claim.NOT_ESTABLISHED)
    report = _report(check_claim.sentences(statement), "", check_claim.caveats(statement))
    return replace(report, outline=outline(statement))


def _check_on_head(request: _Request) -> CertificateReport:
    path, model, property, _ = request
    certificate = check_head.read(path)
    if property is not None:
        raise InputError(f"{path} is about proved rules: leave out the property")
    established = check_head.sentences(certificate)
    caveats = list(check_head.NOT_ESTABLISHED)
    flaw = ""
    if model is not None:
        flaw = other_head(path, certificate.head, model)
        established.insert(0, SAME_HEAD)
        caveats.remove(check_head.WHICH_HEAD)
    return _report(established, flaw or check_head.flaw_in(certificate, limits.checkpoint), caveats)


def _check_on_box(request: _Request) -> CertificateReport:
    """Compare the certificate with the user's files, and then replay it, which takes far longer."""
    path, model, property, progress = request
    certificate = check_box.read(path)
    established = []
    caveats = list(check_box.NOT_ESTABLISHED)
    flaw = ""
    asked = None if property is None else read_specification(property)
    network = None if model is None else piecewise_linear(model)
    if network is not None:
        for claim in certificate.claims:
            network.check_provable(about(claim))
        own, added = without_thresholds(certificate.net, network)
        flaw = "" if asked and asked.related else _other_network(own, network)
        established.append(_same_network(network) + added)
        caveats.remove(check_box.WHICH_NETWORK)
        caveats.remove(check_box.WHICH_NAMES)
    if property is not None and asked is not None:
        sigmoid = SIGMOID in _members(path)
        if network is None:
            flaw = _unlike_alone(certificate, property, asked, sigmoid)
        elif not flaw:
            searched, to_prove, _ = fitted(property, asked, network)
            flaw = _other_network(certificate.net, searched)
            flaw = flaw or _other_property(certificate.claims, to_prove)
        if asked.related:
            names = ", ".join(f"X_{index}" for index in asked.related)
            established.append(f"the last outputs Y_j are added to the network, and equal {names}")
        subject = ", for a model that ends in a sigmoid" if sigmoid and network is None else ""
        established.append(f"the claims are those of the property {one_line(property)}{subject}")
        caveats.remove(check_box.WHICH_PROPERTY)
    established += [claim.sentence for claim in certificate.claims]
    return _report(established, flaw or flaw_in(certificate, progress), caveats)


def about(claim: check_box.Claim) -> Subject:
    """Return what must be known of a model for a certificate's claim to be about it."""
    if "cases" in claim.fields:
        return "values"
    return "words" if "relation" in claim.fields and claim.fields["class"] is None else "classes"


def _same_network(network: Network) -> str:
    labels = one_line(listing(network.classes))
    sentence = f"the network is the given model (its classes, from number 0, are {labels})"
    if network.logits:
        sentence += " without its final softmax, sigmoid or tanh: Y_j are the values before that"
    return sentence


def _other_network(theirs: check_box.Network, network: Network) -> str:
    """Say how a certificate's network differs from the user's, if it does."""
    ours = as_checked(network, theirs.strict)
    pairs = zip(ours.maps, theirs.maps, strict=False)
    differences = {
        "number of layers": len(ours.maps) != len(theirs.maps),
        **{f"layer {k}": not np.array_equal(*pair) for k, pair in enumerate(pairs, 1)},
        "activations": ours.slopes != theirs.slopes,
        "output threshold": ours.threshold != theirs.threshold,
        "choice of the lowest output (--lowest-wins)": ours.lowest_wins != theirs.lowest_wins,
    }
    found = [what for what, differs in differences.items() if differs]
    return f"it is about another network, which differs in its {found[0]}" if found else ""


def _unlike_alone(
    certificate: check_box.Certificate, path: FilePath, asked: Specification, sigmoid: bool
) -> str:
    """Say how a certificate differs from a property, taking its own network for the model.

    That network must hand on just the inputs that the property relates, as its last outputs.
    """
    net = certificate.net
    end = -len(asked.related) or None
    layers = [
        (layer[:end, 1 : end if k else None], layer[:end, 0]) for k, layer in enumerate(net.maps)
    ]
    try:
        own = Network(layers, logits="sigmoid" if sigmoid else False)
        searched, to_prove, _ = fitted(path, asked, own)
    except InputError:
        unfit = "it is about another property, and this one does not fit its network"
        return _other_property(certificate.claims, asked) or unfit
    hands_on = all(map(np.array_equal, as_checked(searched, net.strict).maps, net.maps))
    others = "" if hands_on else "it is about another property, which does not relate these inputs"
    return _other_property(certificate.claims, to_prove) or others


def _other_property(claims: list[check_box.Claim], asked: Specification) -> str:
    """Say how a certificate's claims differ from a property, if they do. Order plays no part."""
    if any(about(claim) != "values" for claim in claims):
        return "it is about words or classes, and not about a property"
    theirs = {(tuple(claim.box.flat), _as_set(claim.fields["cases"])) for claim in claims}
    ours = set()
    for box, cases in asked.parts:
        lower, upper = box.exact or (box.lower.tolist(), box.upper.tolist())
        ours.add(((*lower, *upper), _as_set(written(cases, asked.outputs))))
    if {box for box, _ in ours} != {box for box, _ in theirs}:
        return "it is about another property, which differs in its bounds on the inputs"
    return "" if ours == theirs else "it is about another property, which differs in its conditions"


def _as_set(cases: list[Any]) -> frozenset[object]:
    """Return written cases by their values. As in the checker, only `true` makes a row strict."""
    return frozenset(
        frozenset((*map(Fraction, row), strict is True) for row, strict in case) for case in cases
    )


class _Kind(NamedTuple):
    """How to check a kind of certificate, and what its checker raises if it cannot read one."""

    check: Callable[[_Request], CertificateReport]
    unreadable: type[Exception]


_OF_CODES = _Kind(_check_codes, check.Unreadable)
# The other kinds, each under the member of its archive that marks it. The first match decides.
_KINDS = {
    "derivation.json": _Kind(_check_claim, check_claim.Unreadable),
    "head.json": _Kind(_check_on_head, check_head.Unreadable),
    "layers/1.npy": _Kind(_check_on_box, check_box.Unreadable),
}
