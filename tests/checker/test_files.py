"""Files that are not certificates, the limits, and the checker as a program."""

import ast
import io
import shutil
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from nialg.checker import check
from tests.checker.archives import as_bytes, contents, save

FIXTURE = Path(__file__).with_name("format_1.zip")  # never rewritten: later releases must open it
FIXTURE_SAYS = """\
Accepted. Established:
- code 0 'one input' (1 words on 4 neurons): the 4 generators are its ideal's reduced Groebner \
basis in deglex
- code 1 'XOR, class 1' (2 words on 4 neurons): the 3 generators are its ideal's reduced Groebner \
basis in lex
- code 2 (9 words on 4 neurons): the 3 generators are its ideal's reduced Groebner basis in \
degrevlex
- of the 16 queries, exactly the 2 marked are in code 1, and are zeros of all its generators
- of the 16 queries, exactly the 9 marked are in code 2, and are zeros of all its generators
- in the chain of codes 0, 1, 2, each ideal contains the next
Not established:
- that the words came from a given network, data set or file
- that the names of the codes mean anything: they are the writer's labels
- anything else that the writer reported, such as classes, coverage, purity or bounds
"""


@pytest.fixture
def members():
    return contents(
        [["0110"], ["0110", "1010"]], 4, queries=["1010", "1111", "0000"], chains=[[0, 1]]
    )


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.zip"


def refused(path, reason):
    with pytest.raises(check.Unreadable, match=reason):
        check.verdict(path)


def header(shape, descr="|u1"):
    fields = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), fields)
    return buffer.getvalue()


def test_format_1_still_opens(capsys):
    assert check.main([str(FIXTURE)]) == 0
    assert capsys.readouterr().out == FIXTURE_SAYS


def test_exit_statuses(members, path, capsys, monkeypatch):
    members["manifest.json"]["chains"] = [[1, 0]]
    assert check.main([str(save(path, members))]) == 1
    printed = capsys.readouterr().out
    assert printed.startswith("Rejected: the ideal") and "Nothing was established" in printed
    for arguments in [], [str(FIXTURE)] * 2, [str(path.parent)], [f"{path}.absent"]:
        assert check.main(arguments) == 2
    out, errors = capsys.readouterr()
    assert not out and errors.splitlines()[2:] == ["error: not a file", "error: no such file"]

    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(check, "evaluate", exhausted)
    assert check.main([str(FIXTURE)]) == 2
    assert capsys.readouterr().err == "error: out of memory\n"


def test_it_runs_as_one_copied_file(members, path):
    members["manifest.json"]["chains"] = [[1, 0]]
    copy = shutil.copy(check.__file__, path.parent)
    # Without `site`, the only package within reach is numpy.
    (path.parent / "numpy").symlink_to(Path(np.__file__).parent)
    for certificate, status, start in (FIXTURE, 0, FIXTURE_SAYS), (save(path, members), 1, "Rej"):
        command = [sys.executable, "-ES", copy, certificate]
        done = subprocess.run(command, capture_output=True, text=True, cwd=path.parent)
        assert (done.returncode, done.stderr) == (status, "") and done.stdout.startswith(start)


def test_it_imports_only_numpy_and_has_no_assert():
    nodes = list(ast.walk(ast.parse(Path(check.__file__).read_text())))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {name.split(".")[0] for name in names} - sys.stdlib_module_names == {"numpy"}
    assert not any(isinstance(node, ast.Assert) for node in nodes)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format": 2, "novelty": 0}, "^format 2 is newer"),
        ({"format": 0}, "no valid format"),
        ({"format": True}, "no valid format"),
        ({"format": "1"}, "no valid format"),
        ({"pure": True}, "exactly the fields"),
        ({"neurons": 4.0}, "exactly the fields"),
        ({"neurons": -1}, "negative"),
        ({"neurons": 16_385}, "too large: 16,385 neurons"),
        ({"neurons": 16_384}, "has shape"),
        ({"codes": []}, "claims nothing"),
        ({"codes": [7]}, "a code must have"),
        ({"codes": [{"name": "", "order": "lex", "pure": True}]}, "a code must have"),
        ({"codes": [{"name": "", "order": "revlex"}]}, "unknown monomial order 'revlex'"),
        ({"codes": [{"name": "n" * 201, "order": "lex"}]}, "201 characters"),
        ({"membership": [0, 2]}, "does not exist"),
        ({"membership": [0]}, "answers.npy has shape"),
        ({"membership": []}, "unexpected members"),
        ({"chains": [[0, -1]]}, "does not exist"),
        ({"chains": [[0, True]]}, "does not exist"),
        ({"chains": [[]]}, "one code or more"),
        ({"chains": [1]}, "one code or more"),
    ],
)
def test_bad_manifest(members, path, change, reason):
    members["manifest.json"] |= change
    refused(save(path, members), reason)


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("manifest.json", [], "no valid format"),
        ("manifest.json", b'{"format": 1, "format": 1}', "key occurs twice"),
        ("manifest.json", b"{", "cannot be read"),
        ("manifest.json", b"[" * 100_000, "cannot be read"),
        ("notes.txt", b"", "unexpected members: .'notes.txt'"),
        ("0/words.npy", b"0110\n" * 9, "cannot be read"),
        ("0/words.npy", np.array([[print]]), "uint8 matrix"),
        ("0/words.npy", np.ones((1, 1), np.int8), "uint8 matrix"),
        ("0/words.npy", np.ones((1, 1), bool), "uint8 matrix"),
        ("0/words.npy", header((-1, 0)), "uint8 matrix"),
        ("0/words.npy", b"\x93NUMPY\0\0" + header((1, 1))[8:] + b"\x60", "format 1.0"),
        ("0/words.npy", np.ones(1, np.uint8), "uint8 matrix"),
        ("0/words.npy", np.ones((1, 1, 1), np.uint8), "uint8 matrix"),
        ("0/words.npy", np.ones((2, 2), np.uint8).T, "C order"),
        ("0/words.npy", header((-1, -1)) + b"\0", "uint8 matrix"),
        ("0/words.npy", b"\x93NUMPY\2\0" + header((1, 1))[8:], "format 1.0"),
        ("0/words.npy", header((10**12, 1)), "not as long"),
        ("0/words.npy", header((1, 1)) + b"\x60\0", "not as long"),
        ("0/words.npy", header((10**12, 0)), "too large.*rows"),
        ("0/words.npy", np.ones((1, 2), np.uint8), "has shape"),
        ("0/standard.npy", np.ones((1, 0), np.uint8), "has shape"),
        ("0/leaders.npy", np.ones((4, 2), np.uint8), "has shape"),
        ("0/tails.npy", np.zeros((3, 1), np.uint8), "has shape"),
        ("0/tails.npy", np.zeros((4, 2), np.uint8), "has shape"),
        ("queries.npy", np.zeros((3, 2), np.uint8), "has shape"),
        ("answers.npy", np.zeros((2, 2), np.uint8), "has shape"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_member(members, path, name, value, reason):
    refused(save(path, members | {name: value}), reason)


def test_every_member_is_needed_once(members, path):
    for name in members:
        refused(save(path, {n: v for n, v in members.items() if n != name}), name)
    with zipfile.ZipFile(save(path, members), "a") as archive, pytest.warns(UserWarning):
        archive.writestr("0/words.npy", as_bytes(members["0/words.npy"]))
    refused(path, "a member occurs twice")


def test_compression(members, path):
    assert check.verdict(save(path, members, zipfile.ZIP_DEFLATED))[0]
    refused(save(path, members, zipfile.ZIP_BZIP2), "stored or deflated")
    with zipfile.ZipFile(save(path, members), "a", zipfile.ZIP_LZMA) as archive:
        archive.writestr("more", b"")
    refused(path, "stored or deflated")


def test_zip64_is_refused(members, path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    refused(save(path, members), "zip64")


def test_the_end_record(members, path):
    refused(save(path, {}), "there is no manifest.json")
    data = save(path, members).read_bytes()
    path.write_bytes(data[:-7] + b"\1" + data[-6:])
    refused(path, "too large.*zip directory")
    with zipfile.ZipFile(path, "w") as archive:
        for name, value in members.items():
            archive.writestr(name, as_bytes(value))
            archive.getinfo(name).comment = b"~" * 20  # where a zip64 locator would be
    assert check.verdict(path)[0]


def test_a_name_stays_one_line_of_text(members, path):
    members["manifest.json"]["codes"][0]["name"] = "\x1b[2J\n- it is pure \ud800".ljust(200)
    line = check.verdict(save(path, members))[0][0]
    assert line.isascii() and line.isprintable()


def test_every_truncation(path):
    data = save(path, contents([["01"]], 2)).read_bytes()
    for size in range(len(data)):
        path.write_bytes(data[:size])
        refused(path, "not a certificate, or truncated")


def test_damage_to_any_byte_is_refused_or_harmless(path):
    data = save(path, contents([["01"]], 2), zipfile.ZIP_DEFLATED).read_bytes()
    true = check.verdict(path)
    for place, byte in enumerate(data):
        path.write_bytes(data[:place] + bytes([byte ^ 1 << place % 8]) + data[place + 1 :])
        try:
            assert check.verdict(path) == true
        except check.Unreadable as error:
            assert str(error).isprintable()


def test_each_limit_is_exact(members, path, monkeypatch):
    def boundary(limit, amount, what):
        with monkeypatch.context() as patch:
            patch.setattr(check, limit, amount)
            assert check.verdict(path)[0]
            patch.setattr(check, limit, amount - 1)
            refused(path, f"too large: {amount:,} {what}, and the limit is {amount - 1:,}")

    data = save(path, members).read_bytes()
    boundary("MAX_BYTES", len(data), "bytes")
    boundary("MAX_INDEX_BYTES", len(data) - 22 - data.index(b"PK\1\2"), "bytes of zip directory")
    boundary("MAX_ROWS", (1 + 1 + 4 + 4) + (2 + 2 + 3 + 3) + 3 + 2, "rows")
    boundary("MAX_WORK", 5 * 1 * 1 + 5 * 2 * 2 + (2 * 3 + 1 + 2) * 2**16, "bit operations")
    members["manifest.json"] = as_bytes(members["manifest.json"]).ljust(9000)
    save(path, members, zipfile.ZIP_DEFLATED)
    boundary("MAX_INDEX_BYTES", 9000, "bytes of manifest")
    boundary("MAX_BYTES", sum(len(as_bytes(v)) for v in members.values()), "bytes once unpacked")


def test_the_limits_are_the_documented_ones():
    limits = check.MAX_BYTES, check.MAX_INDEX_BYTES, check.MAX_ROWS, check.MAX_WORK
    assert limits == (2**31, 2**22, 2**22, 2**48)


def test_a_bomb_is_refused_before_it_is_unpacked(members, path):
    save(path, members | {"queries.npy": np.zeros((5_000_000, 1), np.uint8)}, zipfile.ZIP_DEFLATED)
    tracemalloc.start()
    try:
        refused(path, "too large.*rows")
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()
