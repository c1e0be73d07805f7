"""Writing certificates of claims in the algebra. docs/reference/certificates.md has the format."""

import io
import json
import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.formula import Element, Formula, gates_of
from nialg.algebra.polynomial import Polynomial
from nialg.checker import check_claim
from nialg.errors import LimitError
from nialg.storage.reading import FilePath
from nialg.storage.writing import write_atomically


class Derivation(NamedTuple):
    """A proof as the checker reads it: one of its `METHODS`, and that method's steps."""

    method: str
    steps: list[Any]


def manifest_of(member: Element, given: Sequence[Element], example: str | None) -> dict[str, Any]:
    """State that `member` is 0, or false, wherever all of `given` are. `example` is such a word."""
    ring = member.ring
    elements = [member, *given]
    gates, positions = gates_of([each for each in elements if isinstance(each, Formula)])
    written: list[Any] = []
    literals: list[int] = []
    for kind, operands, number in gates:
        if kind == "variable":
            literals.append(number)
        elif kind == "not":
            literals.append(-literals[operands[0]])
        else:
            written.append([kind, [literals[k] for k in operands]])
            literals.append(ring.neurons + len(written))
    outputs = (literals[position] for position in positions)
    claim, *assumptions = (
        ["true", -next(outputs)] if isinstance(each, Formula) else ["zero", as_products(each)]
        for each in limits.timed(elements)
    )
    return {
        "format": check_claim.FORMAT,
        "kind": "claim",
        "variables": list(ring.names),
        "gates": written,
        "given": assumptions,
        "claim": claim,
        "example": example,
    }


def as_products(f: Polynomial) -> check_claim.Sum:
    """Return a polynomial as a sum of products of literals. A pseudo-monomial stays factored."""
    if factored := f.factored():
        return [[*factored.on, *(-number for number in factored.off)]]
    return [list(monomials.indices(term, f.ring.neurons)) for term in f.terms]


def write(path: FilePath, manifest: dict[str, Any], derivation: Derivation) -> None:
    """Write a certificate atomically. The same arguments give the same bytes."""
    proof = [check_claim.digest(manifest), derivation]
    members = {"manifest.json": manifest, "derivation.json": proof}
    texts = {name: json.dumps(value, separators=(",", ":")) for name, value in members.items()}
    if sum(map(len, texts.values())) > check_claim.MAX_BYTES:
        raise LimitError("the checker would refuse so large a certificate: split the claim")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in texts.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 1)
    write_atomically(path, buffer.getvalue())
