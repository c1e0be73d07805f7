"""Writing certificates of bases. docs/reference/certificates.md has the format."""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.reduction import staircase
from nialg.algebra.ideal import Ideal
from nialg.algebra.ring import neural_ideal
from nialg.algebra.system import pack_terms
from nialg.checker import check as checker
from nialg.codes.code import Code
from nialg.codes.words import Bits, Words, as_rows
from nialg.errors import InputError, LimitError, RingMismatchError
from nialg.storage.reading import FilePath, check_path
from nialg.storage.writing import write_atomically

# Each byte with its bits reversed: a basis packs from the low bit, a certificate from the high.
_REVERSED = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


class Entry(NamedTuple):
    """A code, with the basis that a certificate claims for it."""

    name: str
    code: Code
    basis: GroebnerBasis


def write_certificate(
    path: FilePath,
    *codes: Code | Ideal | Words,
    order: str = "lex",
    words: Words | None = None,
    chain: bool = False,
    engine: str = "auto",
    timeout: float | None = None,
) -> None:
    """Write a certificate of each code's reduced Groebner basis, for `check_certificate`.

    For a network, use the `write_certificate` method of the report from `verify.network`.

    Args:
        path: The file to write, atomically.
        *codes: Each is a `Code`, a list of words, or an `Ideal`, whose basis is reused.
        order: The monomial order: "lex", "deglex" or "degrevlex".
        words: Words to ask about. The certificate then says which of them are in each code.
        chain: Whether to claim, too, that each code's ideal contains the next.
        engine: The engine that computes the bases. Every engine gives the same file.
        timeout: Seconds after which to give up.

    Raises:
        InputError: An argument is malformed, or `chain` is set and the codes are not nested.
        RingMismatchError: The codes differ in their number of neurons.
        LimitError: The certificate would be too large for the checker.
        UndecidedError: The time ran out. No file is written.

    Examples:
        >>> import tempfile
        >>> from nialg import check_certificate
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     write_certificate(f"{folder}/c.zip", ["10"], ["10", "01"], chain=True)
        ...     check_certificate(f"{folder}/c.zip").established[-1]
        'in the chain of codes 0, 1, each ideal contains the next'
    """
    if not codes:
        raise InputError("a certificate needs at least one code")
    if any(isinstance(code, str) for code in codes):
        raise InputError('give each code as a list of words, such as ["1010", "0110"]')
    with limits.time_limit(timeout):
        ideals = [code if isinstance(code, Ideal) else neural_ideal(code) for code in codes]
        if len(widths := {ideal.ring.neurons for ideal in ideals}) > 1:
            raise RingMismatchError(f"the codes differ in their neurons: {sorted(widths)}")
        monomials.order_name(order, ideals[0].ring.neurons, "a certificate")
        rows = None if words is None else as_rows(words, widths.pop())
        zeros = [ideal.variety() for ideal in ideals]
        for k in range(len(zeros) - 1 if chain else 0):
            if outside := zeros[k] - zeros[k + 1]:
                raise InputError(
                    f"not a chain: code {k} has the word {min(outside)}, which code {k + 1} lacks"
                )
        entries = [
            Entry("", code, ideal.groebner_basis(order, engine=engine))
            for code, ideal in zip(zeros, ideals, strict=True)
        ]
        answers = {} if rows is None else {k: code.contains(rows) for k, code in enumerate(zeros)}
        write_claims(path, entries, rows, answers, [range(len(entries))] if chain else [])


def write_claims(
    path: FilePath,
    entries: Sequence[Entry],
    queries: Bits | None,
    answers: dict[int, Bits],
    chains: Sequence[Sequence[int]],
) -> None:
    """Write the claims as they are given. `answers` and `chains` name entries by position."""
    check_path(path)
    manifest = {
        "format": checker.FORMAT,
        "neurons": entries[0].code.neurons,
        "codes": [{"name": entry.name[:200], "order": entry.basis.order} for entry in entries],
        "membership": list(answers),
        "chains": [list(chain) for chain in chains],
    }
    buffer = io.BytesIO()
    try:
        with zipfile.ZipFile(buffer, "w", allowZip64=False) as archive:
            archive.writestr(_member("manifest.json"), json.dumps(manifest, indent=1) + "\n")
            for name, array in limits.timed(_arrays(entries, queries, answers)):
                checker.within(buffer.tell() + array.nbytes, checker.MAX_BYTES, "bytes")
                with archive.open(_member(name), "w") as member:
                    np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0))
        checker.read_layout(checker.open_archive(buffer))
    except (checker.Unreadable, zipfile.LargeZipFile) as error:
        raise LimitError(f"the checker would refuse this certificate ({error}): split it") from None
    write_atomically(path, buffer.getvalue())


def _member(name: str) -> zipfile.ZipInfo:
    """An uncompressed zip entry with a fixed date and platform, so that the bytes repeat."""
    member = zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0))
    member.create_system, member.external_attr = 3, 0o100644 << 16
    return member


def _arrays(
    entries: Sequence[Entry], queries: Bits | None, answers: dict[int, Bits]
) -> Iterator[tuple[str, checker.Rows]]:
    """Yield the name and the packed bits of each array of the certificate."""
    for k, (_, code, basis) in enumerate(entries):
        standard, tails = list(basis.support), basis.tails
        if len(standard) != len(code):  # some engines keep only the monomials that tails use
            key = monomials.sort_key(basis.order, code.neurons)
            standard = sorted(staircase.standard_monomials(basis.leaders, code.neurons), key=key)
            pairs = zip(basis, basis.leaders, strict=True)
            tails = pack_terms([[t for t in g.terms if t != top] for g, top in pairs], standard)
        octets = np.ascontiguousarray(tails).view(np.uint8)[:, : (len(standard) + 7) // 8]
        yield f"{k}/words.npy", np.packbits(code.to_array(), axis=1)
        yield f"{k}/standard.npy", np.packbits(monomials.to_rows(standard, code.neurons), axis=1)
        yield f"{k}/leaders.npy", np.packbits(monomials.to_rows(basis.leaders, code.neurons), 1)
        yield f"{k}/tails.npy", _REVERSED[octets]
    if queries is not None:
        yield "queries.npy", np.packbits(queries, axis=1)
        yield "answers.npy", np.packbits(list(answers.values()), axis=1)
