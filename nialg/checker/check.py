"""Check a nialg certificate. This file stands alone and needs only numpy.

    python check.py CERTIFICATE        exit status: 0 accepted, 1 rejected, 2 unreadable

Let R = F2[x1..xm]/(xi^2 - xi), and let J_C hold the polynomials that vanish on the code C.
A certificate gives C, a set S of monomials, and generators G: each a leader plus a tail, which
is a sum of monomials of S. The checker confirms four things.

1. S is the set of monomials that no leader divides, and no leader divides another.
2. S has as many monomials as C has words.
3. Each leader is larger than every monomial of its tail, in the order claimed.
4. Every generator vanishes at every word of C.

By 1 and 3, division by G leaves a sum over S, so R/(G) has dimension at most |S|. By 4, (G) lies
within J_C, and R/J_C, the functions on C, has dimension |C|. By 2, then, (G) = J_C and S is a
basis of the quotient: G is a Groebner basis, and by 1 it is the reduced one.

The other claims then come down to sets. All of G vanishes at w iff w is in C, because for w
outside C the polynomial that is 1 only at w lies in J_C. So J_D is within J_C iff C is within D.

In every array, column j of a row is bit 7 - j % 8 of byte j // 8. Read as an integer, a monomial
has xi at bit m - i.
"""

import json
import os
import sys
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

FORMAT = 1
MAX_BYTES = 1 << 31  # of the file, and of its members once unpacked
MAX_INDEX_BYTES = 1 << 22  # of the manifest, and of the zip directory
MAX_NEURONS = 1 << 14
MAX_ROWS = 1 << 22  # of all arrays together
MAX_WORK = 1 << 48  # bit operations; looking up one word counts as 2^16
CHUNK = 2048  # words evaluated at once

NOT_ESTABLISHED = (
    "that the words came from a given network, data set or file",
    "that the names of the codes mean anything: they are the writer's labels",
    "anything else that the writer reported, such as classes, coverage, purity or bounds",
)
ORDERS: dict[str, Callable[[int, int], Any]] = {  # sort keys of monomial t on m neurons
    "lex": lambda t, m: t,
    "deglex": lambda t, m: (t.bit_count(), t),
    "degrevlex": lambda t, m: (t.bit_count(), -int(f"{t:0{m}b}"[::-1], 2)),
}
PARTS = ("words", "standard", "leaders", "tails")

Rows = NDArray[np.uint8]
Pause = Callable[[], None]  # called between long steps, so that a caller can stop them by raising


class Unreadable(Exception):
    """The file is not a certificate that this checker can read."""


class Rejected(Exception):
    """The certificate is well formed, and something that it claims is false."""


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise Unreadable(problem)


def within(amount: int, limit: int, what: str) -> None:
    expect(amount <= limit, f"too large: {amount:,} {what}, and the limit is {limit:,}")


# The mathematics.


@dataclass(frozen=True)
class Basis:
    """Generator i is leaders[i] plus every standard[j] for which row i of tails has column j."""

    neurons: int
    order: str
    standard: list[int]
    leaders: list[int]
    tails: Rows

    def name(self, monomial: int) -> str:
        numbers = [self.neurons + 1 - x.bit_length() for x in variables(monomial)]
        return "*".join(f"x{number}" for number in reversed(numbers)) or "1"


def variables(monomial: int) -> Iterator[int]:
    """The factors of a monomial, smallest first."""
    while monomial:
        lowest = monomial & -monomial
        yield lowest
        monomial ^= lowest


def integers(rows: Rows, columns: int, what: str) -> list[int]:
    """Each row as an integer whose highest bit is column 0."""
    spare = -columns % 8
    if (rows[:, -1:] % (1 << spare)).any():
        raise Rejected(f"{what} beyond the {columns} that exist")
    return [int.from_bytes(row.tobytes(), "big") >> spare for row in rows]


def check_staircase(basis: Basis) -> None:
    """Step 1: S is closed under division, and the leaders are the least monomials outside it."""
    standard = set(basis.standard)
    listed = standard | set(basis.leaders)
    if len(listed) != len(basis.standard) + len(basis.leaders):
        raise Rejected("a monomial occurs twice among the leaders and the standard monomials")
    if 0 not in listed:
        raise Rejected("the monomial 1 is neither standard nor a leader")
    steps = dict.fromkeys(standard, 0)  # for s: the variables x for which s*x is in S
    for t in listed:
        for x in variables(t):
            if t ^ x not in standard:
                raise Rejected(
                    f"{basis.name(t)} is neither standard nor a minimal leader, "
                    f"since its divisor {basis.name(t ^ x)} is not standard"
                )
            if t in standard:
                steps[t ^ x] |= x
    for s in standard:
        # Keep the variables x outside s for which every proper divisor of s*x is in S.
        free = (1 << basis.neurons) - 1 - s
        for y in variables(s):
            free &= steps[s ^ y]
        for x in variables(free):
            if s | x not in listed:
                raise Rejected(f"no leader divides {basis.name(s | x)}, yet it is not standard")


def check_leaders(basis: Basis) -> None:
    """Step 3: going down the order, no tail may hold a monomial that was already passed."""
    size = len(basis.standard)
    tails = dict(zip(basis.leaders, integers(basis.tails, size, "a tail has a term"), strict=True))
    column = {s: place for place, s in enumerate(reversed(basis.standard))}
    passed = 0  # the standard monomials that are larger than t, as the bits of a tail
    for t in sorted([*tails, *column], key=lambda t: ORDERS[basis.order](t, basis.neurons))[::-1]:
        if t in column:
            passed |= 1 << column[t]
        elif tails[t] & passed:
            raise Rejected(f"{basis.name(t)} is not its generator's largest term in {basis.order}")


def evaluate(basis: Basis, words: Rows, pause: Pause) -> Rows:
    """A row for each generator, with its value at word j in column j."""
    bits = np.unpackbits(words, axis=1, count=basis.neurons)
    # For each neuron, from the last: an integer with a bit for each word in which it fires.
    firing = [int.from_bytes(row.tobytes(), "big") for row in np.packbits(bits.T[::-1], axis=1)]
    one = np.packbits(np.ones(len(words), bool)).tobytes()

    def values(monomials: list[int]) -> Rows:
        rows = bytearray()
        for t in monomials:
            value = int.from_bytes(one, "big")
            for x in variables(t):
                value &= firing[x.bit_length() - 1]
            rows += value.to_bytes(len(one), "big")
        return np.frombuffer(rows, np.uint8).reshape(len(monomials), len(one))

    total = values(basis.leaders)
    # One byte of a tail picks a sum of eight monomials, so tabulate all 256 of those sums.
    for byte, picks in enumerate(basis.tails.T):
        pause()
        sums = np.zeros((256, len(one)), np.uint8)
        for place, row in enumerate(values(basis.standard[8 * byte : 8 * byte + 8])):
            sums[np.arange(256) & 128 >> place != 0] ^= row
        total ^= sums.take(picks, axis=0)
    return total


def check_basis(
    neurons: int, order: str, parts: dict[str, Rows], pause: Pause = lambda: None
) -> set[int]:
    """Steps 1 to 4. Returns the code."""
    words = integers(parts["words"], neurons, "a word has a neuron")
    standard = integers(parts["standard"], neurons, "a standard monomial has a variable")
    leaders = integers(parts["leaders"], neurons, "a leader has a variable")
    basis = Basis(neurons, order, standard, leaders, parts["tails"])
    code = set(words)
    if len(code) != len(words):
        raise Rejected("a word occurs twice in the code")
    check_staircase(basis)
    if len(standard) != len(code):
        raise Rejected(
            f"the leaders leave {len(standard):,} monomials standard, but a Groebner basis of "
            f"the code's ideal leaves one for each word: {len(code):,}"
        )
    check_leaders(basis)
    for start in range(0, len(words), CHUNK):
        values = evaluate(basis, parts["words"][start : start + CHUNK], pause)
        if values.any():
            i = values.any(axis=1).argmax()
            word = words[start + np.unpackbits(values[i]).argmax()]
            raise Rejected(
                f"the generator led by {basis.name(leaders[i])} is 1 at the word {word:0{neurons}b}"
            )
    return code


def check_claims(manifest: dict[str, Any], arrays: dict[str, Rows], pause: Pause) -> list[str]:
    """Check every claim, and say what each one is."""
    neurons = manifest["neurons"]
    codes = []
    established = []
    for k, entry in enumerate(manifest["codes"]):
        parts = {part: arrays[f"{k}/{part}.npy"] for part in PARTS}
        try:
            codes.append(check_basis(neurons, entry["order"], parts, pause))
        except Rejected as flaw:
            raise Rejected(f"code {k}: {flaw}") from None
        label = f" {entry['name']!a}" if entry["name"] else ""
        established.append(
            f"code {k}{label} ({len(codes[k]):,} words on {neurons} neurons): the "
            f"{len(parts['leaders']):,} generators are its ideal's reduced Groebner basis "
            f"in {entry['order']}"
        )
    if manifest["membership"]:
        queries = integers(arrays["queries.npy"], neurons, "a query has a neuron")
        answers = integers(arrays["answers.npy"], len(queries), "an answer is for a query")
        for row, k in enumerate(manifest["membership"]):
            pause()
            claimed = np.unpackbits(arrays["answers.npy"][row]).tolist()
            for j, word in enumerate(queries):
                if (word in codes[k]) != claimed[j]:
                    raise Rejected(f"code {k}: the answer to query {j} is wrong")
            established.append(
                f"of the {len(queries):,} queries, exactly the {answers[row].bit_count():,} marked "
                f"are in code {k}, and are zeros of all its generators"
            )
    for chain in manifest["chains"]:
        for k, later in pairwise(chain):
            if not codes[k] <= codes[later]:
                raise Rejected(
                    f"the ideal of code {k} does not contain that of code {later}: "
                    f"only code {k} has the word {min(codes[k] - codes[later]):0{neurons}b}"
                )
        listed = ", ".join(map(str, chain))
        established.append(f"in the chain of codes {listed}, each ideal contains the next")
    return established


# The file.


def open_archive(file: IO[bytes]) -> zipfile.ZipFile:
    """The archive, once its directory is known to be small."""
    size = file.seek(0, os.SEEK_END)
    within(size, MAX_BYTES, "bytes")
    file.seek(max(0, size - 42))
    end = file.read()  # the end record is 22 bytes, and a zip64 locator would be the 20 before
    expect(end[-22:-18] == b"PK\5\6", "not a certificate, or truncated: no zip record at its end")
    expect(end[:4] != b"PK\6\7", "a certificate is not a zip64 archive")
    directory = int.from_bytes(end[-10:-6], "little")  # the end record's field for its size
    within(directory, MAX_INDEX_BYTES, "bytes of zip directory")
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    within(sum(member.file_size for member in members), MAX_BYTES, "bytes once unpacked")
    methods = {member.compress_type for member in members}
    expect(
        methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}, "members must be stored or deflated"
    )
    return archive


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    expect(len(dict(pairs)) == len(pairs), "a key occurs twice in the manifest")
    return dict(pairs)


def expect_fields(value: Any, what: str, **types: type) -> None:
    """Require exactly these fields. An unknown one might be a claim that would go unchecked."""
    found = {name: type(field) for name, field in value.items()} if type(value) is dict else None
    wanted = ", ".join(f"{name} ({kind.__name__})" for name, kind in types.items())
    expect(found == types, f"{what} must have exactly the fields {wanted}")


def read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    expect("manifest.json" in archive.namelist(), "not a certificate: there is no manifest.json")
    size = archive.getinfo("manifest.json").file_size
    within(size, MAX_INDEX_BYTES, "bytes of manifest")
    with archive.open("manifest.json") as member:
        manifest: dict[str, Any] = json.loads(member.read(size), object_pairs_hook=unique)
    version: Any = manifest.get("format") if type(manifest) is dict else None
    expect(type(version) is int and version >= 1, "the manifest has no valid format version")
    expect(manifest.get("kind") != "box", "this certificate is about a box: run check_box.py")
    expect(version <= FORMAT, f"format {version} is newer than this checker's {FORMAT}: upgrade it")
    expect_fields(
        manifest, "the manifest", format=int, neurons=int, codes=list, membership=list, chains=list
    )
    expect(manifest["neurons"] >= 0, "the number of neurons is negative")
    within(manifest["neurons"], MAX_NEURONS, "neurons")
    expect(manifest["codes"], "the certificate claims nothing")
    for entry in manifest["codes"]:
        expect_fields(entry, "a code", name=str, order=str)
        expect(entry["order"] in ORDERS, f"unknown monomial order {entry['order']!a:.40}")
        within(len(entry["name"]), 200, "characters in a name")
    for chain in manifest["chains"]:
        expect(type(chain) is list and chain, "a chain must list one code or more")
    for numbers in [manifest["membership"], *manifest["chains"]]:
        known = all(type(k) is int and 0 <= k < len(manifest["codes"]) for k in numbers)
        expect(known, "a claim names a code that does not exist")
    return manifest


def read_header(member: IO[bytes], name: str) -> tuple[int, ...]:
    """The shape of an array. Only bytes are allowed, so nothing is ever unpickled."""
    expect(np.lib.format.read_magic(member) == (1, 0), f"{name} must be in .npy format 1.0")
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(member)
    plain = dtype == np.uint8 and not fortran and len(shape) == 2 and min(shape) >= 0
    expect(plain, f"{name} must be a uint8 matrix in C order")
    return shape


def read_layout(archive: zipfile.ZipFile) -> tuple[dict[str, Any], dict[str, tuple[int, ...]]]:
    """The manifest and each array's shape, all within the limits. No array is read yet."""
    manifest = read_manifest(archive)
    names = [f"{k}/{part}.npy" for k in range(len(manifest["codes"])) for part in PARTS]
    names += ["queries.npy", "answers.npy"] if manifest["membership"] else []
    stray = set(archive.namelist()) ^ {"manifest.json", *names}
    expect(not stray, f"missing or unexpected members: {sorted(stray)!a:.200}")
    expect(len(archive.namelist()) == len(names) + 1, "a member occurs twice")
    shapes = {}
    for name in names:
        with archive.open(name) as member:
            rows, width = shapes[name] = read_header(member, name)
            size = member.tell() + rows * width
            expect(size == archive.getinfo(name).file_size, f"{name} is not as long as it says")
    within(sum(rows for rows, _ in shapes.values()), MAX_ROWS, "rows")

    def count(name: str, columns: int, rows: int | None = None) -> int:
        """The rows of an array, which must pack this many columns."""
        wanted = shapes[name][0] if rows is None else rows, (columns + 7) // 8
        expect(shapes[name] == wanted, f"{name} has shape {shapes[name]}, not {wanted}")
        return wanted[0]

    work = lookups = 0
    for k in range(len(manifest["codes"])):
        words, standard, leaders = (count(f"{k}/{p}.npy", manifest["neurons"]) for p in PARTS[:3])
        count(f"{k}/tails.npy", standard, leaders)
        work += (leaders + standard) * standard * words
    if manifest["membership"]:
        queries = count("queries.npy", manifest["neurons"])
        lookups += queries * count("answers.npy", queries, len(manifest["membership"]))
    lookups += sum(shapes[f"{k}/words.npy"][0] for chain in manifest["chains"] for k in chain)
    within(work + (lookups << 16), MAX_WORK, "bit operations")
    return manifest, shapes


def read(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, Rows]]:
    """The manifest and the arrays of a well-formed certificate."""
    expect(os.path.isfile(path), "not a file" if os.path.exists(path) else "no such file")
    try:
        with open(path, "rb") as file, open_archive(file) as archive:
            manifest, shapes = read_layout(archive)
            arrays = {}
            for name, shape in shapes.items():
                with archive.open(name) as member:
                    read_header(member, name)
                    data = member.read(shape[0] * shape[1])
                    arrays[name] = np.frombuffer(data, np.uint8).reshape(shape)
            return manifest, arrays
    except Unreadable:
        raise
    except Exception as error:  # zipfile, json and numpy raise many kinds on a damaged file
        raise Unreadable(f"cannot be read: {type(error).__name__} {str(error)!a:.200}") from error


def verdict(path: str | os.PathLike[str], pause: Pause = lambda: None) -> tuple[list[str], str]:
    """Return (the claims established, "") or, if the certificate is rejected, ([], why)."""
    try:
        return check_claims(*read(path), pause), ""
    except Rejected as flaw:
        return [], str(flaw)


def describe(established: list[str], flaw: str, caveats: tuple[str, ...] = NOT_ESTABLISHED) -> str:
    if flaw:
        return f"Rejected: {flaw}.\nNothing was established."
    lines = ["Accepted. Established:", *(f"- {claim}" for claim in established)]
    return "\n".join([*lines, "Not established:", *(f"- {claim}" for claim in caveats)])


def main(arguments: list[str]) -> int:
    try:
        expect(len(arguments) == 1, "give one argument, the path of a certificate")
        established, flaw = verdict(arguments[0])
    except (Unreadable, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    print(describe(established, flaw))
    return 1 if flaw else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
