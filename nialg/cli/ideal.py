"""`nialg ideal`: the Groebner basis or the canonical form of a code."""

from pathlib import Path
from typing import Annotated, Any

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis, in_order
from nialg.algebra.groebner.from_points import engines
from nialg.algebra.polynomial import PseudoMonomial
from nialg.algebra.relations import Relations
from nialg.algebra.ring import neural_ideal
from nialg.algebra.text.wording import shorten
from nialg.cli.options.common import (
    Certificate,
    Columns,
    Everything,
    Header,
    Json,
    Timeout,
    argument,
    option,
)
from nialg.cli.output import print_json, progress, say, show
from nialg.files.certificates import write_certificate
from nialg.files.codes import read_code
from nialg.rules.phrases import counted
from nialg.storage.writing import check_writable
from nialg.topology.convexity import convexity

FORMAT = 1  # of the JSON
_LARGE_COUNT, _LARGE_TERMS = 2000, 100_000  # past either, a result is summarised
_SUMMARY = 20  # polynomials in a summary


def run(
    code_file: Annotated[Path, argument("CODEFILE", "One word a line, sets, CSV, .npy or JSON.")],
    order: Annotated[str, option("lex, deglex, degrevlex, or weights such as 3,1,2.")] = "lex",
    engine: Annotated[str, option("auto, bits, flint, sympy or galois.")] = "auto",
    canonical_form: Annotated[
        bool, option("Print the minimal relations instead of the basis.", "--canonical-form")
    ] = False,
    max_degree: Annotated[int | None, option("Print the relations to this degree.", min=0)] = None,
    ask_convexity: Annotated[
        bool, option("Also say whether the code is convex, and why.", "--convexity")
    ] = False,
    latex: Annotated[bool, option("Print the whole result as a LaTeX formula.", "--latex")] = False,
    header: Header = None,
    columns: Columns = None,
    certificate: Certificate = None,
    timeout: Timeout = None,
    json: Json = False,
    everything: Everything = False,
) -> str:
    """Print the reduced Groebner basis, or the canonical form, of a code's ideal."""
    code = read_code(code_file, header=header, columns=columns)
    # A misspelt order or engine is refused even where the result does not use it.
    ordering = monomials.read_order(order, code.neurons)
    engines.check_name(engine)
    if certificate:
        check_writable(certificate)
        monomials.order_name(ordering, code.neurons, "a certificate")
    ideal = neural_ideal(code)
    result: GroebnerBasis | Relations
    with limits.time_limit(timeout), progress("Computing"):
        verdict = convexity(code) if ask_convexity else None
        if canonical_form or max_degree is not None:
            name, result = "canonical_form", ideal.canonical_form(max_degree=max_degree)
            title = "Canonical form" + ("" if max_degree is None else f" to degree {max_degree}")
            facts: dict[str, Any] = {"max_degree": max_degree}
            large = len(result) > _LARGE_COUNT
        else:
            name, result = "basis", ideal.groebner_basis(ordering, engine=engine)
            manner = f"in {order}" if isinstance(ordering, str) else f"by the weights {order}"
            title, facts = f"Reduced Groebner basis {manner}", {"order": ordering}
            large = len(result) > _LARGE_COUNT or len(result) * len(code) > _LARGE_TERMS
        if latex:
            facts["latex"] = result.to_latex()
        if certificate:
            write_certificate(certificate, ideal, order=order, engine=engine)
    if certificate and name != "basis":
        say(f"note: the certificate covers the {order} basis, not the canonical form")
    complete = everything or not large or len(result) <= _SUMMARY
    shown = result if complete else result[:_SUMMARY]
    status = "undecided" if verdict is not None and verdict.status == "unknown" else "holds"
    if json:
        if verdict is not None:
            facts["convexity"] = verdict.to_dict()
        sizes = {"neurons": code.neurons, "words": len(code), "size": len(result)}
        listed = {"complete": complete, name: [str(g) for g in shown]}
        print_json({"format": FORMAT, **sizes, **facts, **listed})
        return status
    if latex:
        show(facts["latex"])
        if verdict is not None:
            show(*(f"% {line}" for line in str(verdict).splitlines()))
        return status
    show(f"Code: {counted(len(code), 'word')} on {code.neurons} neurons")
    show(f"{title}: {len(result):,} polynomials")
    for g in shown:
        text = str(g) if isinstance(g, PseudoMonomial) else in_order(g, ordering)
        text = text if complete else shorten(text)
        show(f"  {text:<32}  {g.in_words()}" if isinstance(g, PseudoMonomial) else f"  {text}")
    if not complete:
        show(f"  ... and {len(result) - _SUMMARY:,} more; --all prints every one in full")
    if verdict is not None:
        show(verdict)
    return status
