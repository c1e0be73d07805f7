import json
import pickle
import time
from types import SimpleNamespace

import numpy as np
import pytest

import nialg
from nialg import check_certificate
from nialg.checker import check
from nialg.cli import invoke
from nialg.files import certificates
from nialg.files.certificates import Entry, write_certificate, write_claims
from tests.checker import archives
from tests.oracles import ORDERS, all_words, random_code, shared_code, xor_network

XOR = ["1010", "0110"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.zip"


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("neurons", "size"), [(0, 1), (1, 0), (3, 8), (5, 9), (8, 70), (9, 16)])
def test_it_writes_what_brute_force_and_the_format_say(path, order, neurons, size):
    code, queries = random_code(size, neurons, size), all_words(neurons)[:11]
    codes = [nialg.Code(list(code)[::2], neurons=neurons), code]
    write_certificate(path, *codes, order=order, words=queries, chain=True)
    expected = archives.contents(list(map(list, codes)), neurons, order, queries, [[0, 1]])
    np.testing.assert_equal(archives.load(path), expected)
    assert check_certificate(path)


def test_the_same_input_gives_the_same_bytes(path, monkeypatch):
    for words in XOR, ["000", "001", "010", "011", "100"], all_words(2):
        write_certificate(path, words)
        first = path.read_bytes()
        monkeypatch.setattr(time, "time", lambda: 2e9)
        for engine in "bits", "sympy":
            write_certificate(path, words[::-1] * 2, engine=engine)
            assert path.read_bytes() == first
        monkeypatch.undo()


def test_an_ideal_given_by_generators(path):
    for generators in ["1-x1-x2", "1-x3", "x4"], ["x1*x2"], ["1"], []:
        ideal = nialg.BooleanRing(4).ideal(generators)
        write_certificate(path, ideal, words=[])
        expected = archives.contents([list(ideal.variety())], 4, queries=[])
        np.testing.assert_equal(archives.load(path), expected)
        assert check_certificate(path)


def test_a_rejection_is_a_false_report(path, capsys):
    entry = Entry("", nialg.Code(XOR), nialg.neural_ideal([*XOR, "1111"]).groebner_basis())
    write_claims(path, [entry], None, {}, [])
    report = check_certificate(path)
    assert not report and report.status == "refuted" and not report.established
    assert pickle.loads(pickle.dumps(report)) == report and "3 monomials standard" in repr(report)
    assert invoke(["check", str(path), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["reason"] == report.reason


@pytest.mark.parametrize(
    ("codes", "options", "message"),
    [
        ([], {}, "at least one code"),
        ([XOR, ["1"]], {}, "differ in their neurons"),
        ([XOR, XOR[:1]], {"chain": True}, "code 0 has the word 0110, which code 1 lacks"),
        ([XOR], {"words": ["1"]}, "1 neurons"),
        ([XOR], {"order": "revlex"}, "unknown monomial order"),
        (XOR, {}, "a list of words"),
    ],
)
def test_bad_input_leaves_the_old_file(path, codes, options, message):
    path.write_text("old")
    with pytest.raises(nialg.InputError, match=message):
        write_certificate(path, *codes, **options)
    assert path.read_text() == "old"


def test_nothing_is_written_that_the_checker_would_refuse(path, monkeypatch):
    monkeypatch.setattr(check, "MAX_ROWS", 9)
    with pytest.raises(nialg.LimitError, match="10 rows"):
        write_certificate(path, XOR)
    with pytest.raises(nialg.UndecidedError):
        write_certificate(path, XOR, timeout=0)
    assert not list(path.parent.iterdir())


def test_checking_honours_a_timeout(path):
    write_certificate(path, XOR)
    with pytest.raises(nialg.UndecidedError):
        check_certificate(path, timeout=0)


def test_unreadable_files(path, capsys):
    with pytest.raises(nialg.InputError, match="expected the path"):
        check_certificate(0)
    path.write_text("1010\n")
    assert invoke(["check", str(path)]) == 2
    assert "c.zip: not a certificate" in capsys.readouterr().err


def test_the_ideal_command(path, capsys, monkeypatch):
    (file := path.with_name("xor.txt")).write_text("\n".join(XOR))
    command = ["ideal", str(file), "--order", "deglex", "--certificate"]
    engines, calls = nialg.algebra.groebner.from_points.engines, []
    compute = engines.basis_of_code
    monkeypatch.setattr(engines, "basis_of_code", lambda *a: calls.append(a) or compute(*a))
    assert invoke([*command, str(path)]) == invoke(["check", str(path)]) == 0
    assert len(calls) == 1
    printed = capsys.readouterr().out
    assert "basis in deglex\nNot established:\n- that the words came from a given net" in printed
    assert invoke([*command, str(path), "--canonical-form"]) == 0
    assert "not the canonical form" in capsys.readouterr().err
    for unfit in file, path.parent, path / "absent" / "c.zip":
        assert invoke([*command, str(unfit)]) == 2
    assert file.read_text().split() == XOR


@pytest.fixture
def verify(path):
    model, train, test = (path.with_name(name) for name in ("xor.json", "train.npy", "test.npy"))
    nialg.save_network(xor_network(), model)
    np.save(train, [[0, 1], [0, 0], [1, 0], [0, 0]])
    np.save(test, [[1, 1], [1, 0], [0, 0]])
    options = ["--test", test, "--layers", "0,1", "--certificate", path]
    return list(map(str, ["verify", model, train, *options]))


def test_the_verify_command(path, verify):
    assert invoke(verify) == 0 and check_certificate(path)
    written = archives.load(path)
    manifest = written.pop("manifest.json")
    names = ["part of class 0", "class 0", "part of class 1", "class 1"]
    assert [code["name"] for code in manifest["codes"]] == names
    assert (manifest["membership"], manifest["chains"]) == ([1, 3], [[0, 1], [2, 3]])
    codes = [[], ["0000"], ["0110"], ["0110", "1010"]]
    expected = archives.contents(codes, 4, queries=["1111", "1010", "0000"])
    del expected["manifest.json"]
    np.testing.assert_equal(written, expected | {"answers.npy": archives.packed(["001", "010"], 3)})


def test_no_certificate_when_time_runs_out(path, verify, capsys, monkeypatch):
    def late(*_):
        raise nialg.UndecidedError("the time limit was reached")

    assert invoke([*verify, "--timeout", "0"]) == 3
    monkeypatch.setattr("nialg.files.certificates.write_atomically", late)
    assert invoke(verify) == 3
    assert capsys.readouterr().err.count("no certificate was written") == 2 and not path.exists()


def test_the_timeout_covers_the_writing(path, verify, capsys, monkeypatch):
    def slow(*given):
        monkeypatch.setattr("nialg.limits.time", SimpleNamespace(monotonic=lambda: 1e18))
        return arrays(*given)

    arrays = certificates._arrays
    monkeypatch.setattr(certificates, "_arrays", slow)
    assert invoke([*verify, "--timeout", "600", "--json"]) == 3
    out, error = capsys.readouterr()
    assert json.loads(out)["status"] == "undecided"
    assert "no certificate was written" in error and not path.exists()


def test_mnist_digit3(path, shared):
    write_certificate(path, shared_code(shared, "mnist_digit3"))
    assert "5,868 words on 80 neurons): the 10,416 generators" in repr(check_certificate(path))
    members = archives.load(path)
    members["0/tails.npy"][-1, 500] ^= 4
    assert "is 1 at the word" in check_certificate(archives.save(path, members)).reason
