"""`nialg ideal`: the Groebner basis or the canonical form of a code."""

from pathlib import Path
from typing import Annotated, Any

import nialg
from nialg import (
    Code,
    InputError,
    Polynomial,
    PseudoMonomial,
    Relations,
    limits,
    neural_ideal,
    read_code,
)
from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis, in_order
from nialg.algebra.groebner.from_points import engines
from nialg.algebra.text.wording import shorten
from nialg.arrays import Floats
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
from nialg.rules.phrases import counted
from nialg.storage.writing import check_writable

_LARGE_COUNT, _LARGE_TERMS = 2000, 100_000  # past either, a result is summarised
_SUMMARY = 20  # polynomials in a summary


def run(
    code_file: Annotated[Path, argument("CODEFILE", "Words, sets, a table, an array or JSON.")],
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
    transpose: Annotated[
        bool | None,
        option("Whether each row is a neuron.", "--transpose/--no-transpose", panel="Data"),
    ] = None,
    bin_width: Annotated[
        float | None, option("Read spike times, in bins of this width.", panel="Data")
    ] = None,
    certificate: Certificate = None,
    timeout: Timeout = None,
    json: Json = False,
    everything: Everything = False,
) -> str:
    """Print the reduced Groebner basis, or the canonical form, of a code's ideal."""
    engines.check_name(engine)  # a misspelt one is refused even where the result does not use it
    with limits.time_limit(timeout):  # printing a large result takes far longer than finding it
        if bin_width is None:
            code = read_code(code_file, header=header, columns=columns, transpose=transpose)
        elif transpose is None:
            code = _binned(nialg.read_spikes(code_file, header=header, columns=columns), bin_width)
        else:
            raise InputError("--transpose does not apply to spike times")
        ordering = monomials.read_order(order, code.neurons)
        if certificate:
            check_writable(certificate)
            monomials.order_name(ordering, code.neurons, "a certificate")
        ideal = neural_ideal(code)
        result: GroebnerBasis | Relations
        with progress("Computing"):
            verdict = nialg.convexity(code) if ask_convexity else None
            if canonical_form or max_degree is not None:
                name = "canonical_form"
                result = ideal.canonical_form(max_degree=max_degree)
                title = "Canonical form" + f" to degree {max_degree}" * (max_degree is not None)
                facts: dict[str, Any] = {"max_degree": max_degree}
            else:
                name = "basis"
                result = ideal.groebner_basis(ordering, engine=engine)
                manner = "in" if isinstance(ordering, str) else "by the weights"
                title = f"Reduced Groebner basis {manner} {order}"
                facts = {"order": ordering}
            if latex:
                facts["latex"] = result.to_latex()
            if certificate:
                nialg.write_certificate(certificate, ideal, order=order, engine=engine)
        if certificate and name != "basis":
            say(f"note: the certificate covers the {order} basis, not the canonical form")
        complete = everything or not _is_large(result, len(code))
        shown = limits.timed(result if complete else result[:_SUMMARY])
        if json:
            if verdict is not None:
                facts["convexity"] = verdict.to_dict()
            sizes = {"neurons": code.neurons, "words": len(code), "size": len(result)}
            listed = {"complete": complete, name: [str(g) for g in shown]}
            print_json({**sizes, **facts, **listed})
        elif latex:
            comments = [] if verdict is None else str(verdict).splitlines()
            show(facts["latex"], *(f"% {line}" for line in comments))
        else:
            show(f"Code: {counted(len(code), 'word')} on {code.neurons} neurons")
            show(f"{title}: {len(result):,} polynomials")
            for g in shown:
                show(_line(g, ordering, complete))
            if not complete:
                show(f"  ... and {len(result) - _SUMMARY:,} more; --all prints every one in full")
            if verdict is not None:
                show(verdict)
    return "undecided" if verdict is not None and verdict.status == "unknown" else "holds"


def _binned(spikes: dict[str, Floats], width: float) -> Code:
    """Return the code of some spike times, and say which neuron each variable is."""
    variables = [f"x{number} is {name}" for number, name in enumerate(spikes, 1)]
    if list(spikes) != [str(number) for number in range(1, len(spikes) + 1)]:
        say(f"note: {', '.join(variables)}")
    return nialg.Capture.from_spikes(list(spikes.values()), width).code()


def _is_large(result: GroebnerBasis | Relations, words: int) -> bool:
    """Whether only the start of a result is printed. A polynomial has up to a term a word."""
    terms = len(result) * words if isinstance(result, GroebnerBasis) else 0
    return len(result) > _LARGE_COUNT or (len(result) > _SUMMARY and terms > _LARGE_TERMS)


def _line(g: Polynomial, order: monomials.Order, complete: bool) -> str:
    if isinstance(g, PseudoMonomial):
        return f"  {g!s:<32}  {g.in_words()}"
    text = in_order(g, order)
    return f"  {text if complete else shorten(text)}"
