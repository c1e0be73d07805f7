import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from nialg import Code, Network, capture, find_rules, load_network, read_code, save_network

BOX = "(declare-const X_0 Real)\n(assert (>= X_0 -1))\n(assert (<= X_0 1))\n"
MIRROR = Network([([[1], [-1]], None), ([[1, 1]], [-0.5])], classes=["near", "far"])


@pytest.fixture
def prove(nialg):
    save_network(MIRROR, "net.json")
    save_network(MIRROR.replace(activation="tanh"), "tanh.json")
    Path("box.vnnlib").write_text(BOX)
    np.save("sample.npy", [[-0.75], [0.25], [5]])

    def run(*arguments, model="net.json"):
        box = [] if "--box" in arguments else ["--box", "box.vnnlib"]
        return nialg("prove", model, *box, *arguments)

    return run


def test_listing(prove):
    status, out, _ = prove("-o", "words.txt")
    assert status == 0 and read_code("words.txt") == Code(["01", "10", "11"])
    assert "on 2 neurons: 3" in out and "(0.0) gives 11, class near" in out
    assert "Undecided: 0" in out


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--predicted", "far"], ["01", "10"]), (["--strict", "--layers", "1"], ["00", "01", "10"])],
)
def test_listing_as_json(prove, options, words):
    status, out, _ = prove("--json", *options)
    result = json.loads(out)
    assert (status, result["status"], result["words"]) == (0, "holds", len(words))
    assert [witness["word"] for witness in result["witnesses"]] == words


def test_a_long_list_is_summarised(prove):
    save_network(Network([(np.ones((29, 1)), np.arange(29) / 32), ([[1] * 29], None)]), "net.json")
    assert "and 10 more; --all" in prove()[1]
    assert prove("--all")[1].count(" gives ") == 30
    assert len(json.loads(prove("--json")[1])["witnesses"]) == 20
    assert len(json.loads(prove("--json", "--all")[1])["witnesses"]) == 30


@pytest.mark.parametrize(
    ("options", "status", "text"),
    [
        (["--relation", "(1-x1)*(1-x2)"], 0, "holds"),
        (["--relation", "x1*x2"], 1, "(0.0) of class near"),
        (["--relation", "x1*x2", "--predicted", "far"], 0, "holds"),
        (["--relation", "x1*x2", "--strict"], 0, "holds"),
        (["--relation", "x1*x2", "--timeout", "0"], 3, "Undecided claim"),
        (["--relation", "x1", "--relation", "0"], 1, "Proved: 1\n  0\nRefuted: 1\n  x1"),
        (["--purity"], 1, "one word has two classes"),
        (["--purity", "--sample", "sample.npy"], 1, "(-0.75) of class far"),
        (["--sample", "sample.npy"], 1, "misses 1 of the 3"),
        (["--sample", "sample.npy", "--predicted", "far"], 1, "misses 1 of the 2"),
        (["--sample", "sample.npy", "--predicted", "far", "--scale", "5"], 1, "(word 01)"),
        (["--sample", "sample.npy", "--max-degree", "2"], 1, "1 proved, 1 refuted"),
        (["--timeout", "0"], 3, "Undecided: 1\n  **"),
    ],
)
def test_claims(prove, options, status, text):
    found, out, _ = prove(*options)
    assert found == status and text in out
    found, out, _ = prove(*options, "--json")
    assert found == status
    assert json.loads(out)["status"] == {0: "holds", 1: "refuted", 3: "undecided"}[status]


def test_notes(prove):
    assert "left out 1 of 3 inputs" in prove("--sample", "sample.npy")[2]
    assert "not written" in prove("--timeout", "0", "-o", "words.txt")[2]
    assert not Path("words.txt").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--predicted", "3"], "no class '3'"),
        (["--relation", "x3"], "3"),
        (["--relation", ""], "error"),
        (["--relation", "x1", "--purity"], "neither"),
        (["--max-degree", "2"], "--sample"),
        (["--purity", "--predicted", "far"], "drop --predicted"),
        (["--purity", "-o", "words.txt"], "list of words"),
        (["-o", "nowhere/words.txt"], "cannot write"),
        (["-o", "box.vnnlib"], "overwrite"),
        (["--mean", "5"], "are for --sample"),
        (["--layers", "0"], "layer 0"),
        (["--sample", "sample.npy", "--scale", "0.01"], "no input of the sample"),
        (["--box", "net.json"], "a box in JSON"),
        (["--box", "missing"], "cannot read"),
    ],
)
def test_bad_input(prove, options, message):
    status, out, err = prove(*options)
    assert (status, out) == (2, "") and message in err


def test_other_activations_are_refused_by_name(prove):
    status, _, err = prove(model="tanh.json")
    assert status == 2 and "activation tanh" in err


def test_ctrl_c_stops_an_endless_search(tmp_path):
    save_network(Network([(np.eye(60), None), (np.ones((1, 60)), None)]), tmp_path / "net.json")
    (tmp_path / "box.json").write_text(json.dumps({"lower": [-1] * 60, "upper": 1}))
    ours, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "nialg", "prove", "net.json", "--box", "box.json"],
        cwd=tmp_path,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        # A job in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        try:
            shown = b""
            while shown.count(b"Searching") < 3:
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
            os.close(ours)


def test_a_normalised_box_is_not_read_as_raw_inputs(prove, shared):
    model = str(shared / "data/networks/ACASXU_experimental_v2a_1_1.nnet")
    asked = ["--box", str(shared / "data/acasxu/prop_4.vnnlib"), "--relation", "0"]
    status, out, err = prove(*asked, model=model)
    assert (status, out) == (2, "") and "--raw" in err
    status, out, err = prove(*asked, "--raw", model=model)
    assert (status, out) == (2, "") and "Check the units" in err
    assert prove(*asked, "--normalised", model=model)[0] == 0


def test_no_file_that_was_read_is_overwritten(prove):
    pytest.importorskip("torch").save(MIRROR.to_torch().state_dict(), "net.pt")
    source = "import nialg\nmake = lambda: nialg.load_network('net.json').to_torch()\n"
    Path("mine.py").write_text(source)
    for victim in "mine.py", "net.json", "net.pt":
        status, _, err = prove("--model", "mine.py:make", "-o", victim, model="net.pt")
        assert status == 2 and "overwrite" in err
    assert Path("mine.py").read_text() == source


def test_a_property_and_its_certificate(prove, nialg):
    def ask(level, *options):
        Path("p.vnnlib").write_text(f"{BOX}(declare-const Y_0 Real) (assert (>= Y_0 {level}))")
        return nialg("prove", "net.json", "--property", "p.vnnlib", *options)

    status, out, err = ask(0.5, "--certificate", "c.zip")
    assert status == 1 and "Answer: sat" in out and "c.zip is not written" in err
    assert ask(0.75, "--timeout", "0")[0] == 3 and not Path("c.zip").exists()
    status, out, _ = ask(0.75, "--certificate", "c.zip", "--jobs", "2", "--json")
    assert (status, json.loads(out)["answer"]) == (0, "unsat")
    status, out, _ = nialg("check", "c.zip", "--model", "net.json")
    assert status == 0 and "are 'near', 'far'" in out and "no input has -0.75 + 1*Y_0 >= 0" in out
    save_network(MIRROR.replace(activation="leaky_relu"), "other.json")
    assert nialg("check", "c.zip", "--model", "other.json")[0] == 1
    assert nialg("check", "c.zip", "--lowest-wins")[0] == 2
    assert "were not checked" in prove("--box", "p.vnnlib", "-o", "words.txt")[2]
    assert "were not checked" not in prove()[2]
    for options, message in [
        (["--box", "box.vnnlib"], "either"),
        (["--purity"], "use --box"),
        (["--strict"], "use --box"),
        (["--certificate", "p.vnnlib"], "overwrite"),
        (["--certificate", "net.json"], "overwrite"),
    ]:
        status, _, err = ask(0.75, *options)
        assert status == 2 and message in err
    assert "either" in nialg("prove", "net.json")[2]


def test_certificates_of_claims_about_words(prove, nialg):
    assert "is for a claim" in prove("--certificate", "c.zip")[2]
    assert prove("--relation", "x1*x2", "--predicted", "far", "--certificate", "c.zip")[0] == 0
    assert "every input of class number 1 has x1*x2 = 0" in nialg("check", "c.zip")[1]


def test_rules(prove, nialg):
    find_rules(capture(MIRROR, [[-0.25], [0.75]])).save("rules.json")
    status, out, _ = prove("--rules", "rules.json")
    assert status == 1 and "Refuted: 2\n  if x" in out
    Path("right.json").write_text('{"lower": [0.5], "upper": [1]}')
    asked = "--box", "right.json", "--rules", "rules.json"
    status, out, _ = prove(*asked, "--json", "--certificate", "c.zip")
    assert (status, len(json.loads(out)["proved"]), len(json.loads(out)["vacuous"])) == (0, 1, 1)
    assert nialg("check", "c.zip", "--model", "net.json")[0] == 0
    assert "--box alone" in prove(*asked, "--strict")[2]
    assert "overwrite" in prove(*asked, "--certificate", "rules.json")[2]


def test_a_property_is_not_passed_as_a_box(prove):
    Path("violated.vnnlib").write_text(f"{BOX}(declare-const Y_0 Real) (assert (>= Y_0 0))")
    for options in [], ["--json"], ["--predicted", "far"]:
        status, out, err = prove("--box", "violated.vnnlib", *options)
        assert (status, out) == (2, "") and "--property" in err
    assert prove("--box", "violated.vnnlib", "--relation", "(1-x1)*(1-x2)")[0] == 0


def test_a_stale_certificate_fails_against_the_edited_property(prove, nialg):
    Path("p.vnnlib").write_text(text := f"{BOX}(declare-const Y_0 Real) (assert (>= Y_0 0.75))")
    assert nialg("prove", "net.json", "--property", "p.vnnlib", "--certificate", "c.zip")[0] == 0
    assert nialg("check", "c.zip", "--property", "p.vnnlib", "--model", "net.json")[0] == 0
    Path("p.vnnlib").write_text(text.replace("0.75", "0.25"))
    status, out, _ = nialg("check", "c.zip", "--property", "p.vnnlib")
    assert status == 1 and "another property" in out


@pytest.mark.parametrize("options", [[], ["--purity"], ["--sample", "sample.npy"]])
def test_every_result_says_that_it_is_about_real_arithmetic(prove, options):
    assert "real arithmetic" in prove(*options)[1]
    assert json.loads(prove(*options, "--json")[1])["arithmetic"] == "real"


def test_rules_of_another_model_need_an_option(prove):
    other = MIRROR.replace(output_threshold=0.125)
    find_rules(capture(other, [[-0.25], [0.75]])).save("rules.json")
    status, _, err = prove("--rules", "rules.json")
    assert status == 2 and "--assume-same-model" in err
    asked = "--rules", "rules.json", "--assume-same-model"
    assert prove(*asked)[0] == 1 and "overwrite" in prove(*asked, "--certificate", "rules.json")[2]
    assert "goes with --rules" in prove("--assume-same-model")[2]


def test_vacuous_claims_are_undecided(prove):
    Path("far.json").write_text('{"lower": [0.75], "upper": [1]}')
    assert prove("--box", "far.json", "--relation", "x1", "--predicted", "near")[0] == 3
    assert prove("--sample", "sample.npy", "--max-degree", "0")[0] == 3


def test_a_class_name_forges_no_line(prove):
    save_network(MIRROR.replace(classes=["near\nholds", "far"]), "net.json")
    find_rules(capture(load_network("net.json"), [[-0.25], [0.75]])).save("rules.json")
    for options in (
        [],
        ["--rules", "rules.json"],
        ["--relation", "x1", "--predicted", "near\nholds"],
    ):
        out = prove(*options)[1]
        assert "near\\nholds" in out and "\nholds" not in out


def test_the_competitions_result_file(prove, nialg):
    def result(condition, *options):
        Path("p.vnnlib").write_text(f"{BOX} (declare-const Y_0 Real) (assert {condition})")
        nialg("prove", "net.json", "--property", "p.vnnlib", "--result", "out.txt", *options)
        return Path("out.txt").read_text()

    assert result("(> Y_0 0.5)") == "unsat\n"
    assert result("(> Y_0 0.5)", "--timeout", "0") == "timeout\n"
    assert result("(<= Y_0 -0.5)") == "sat\n((X_0 0.0)\n (Y_0 -0.5))\n"
    assert prove("--result", "out.txt")[0] == 2
    status, _, said = nialg("prove", "net.json", "--property", "p.vnnlib", "--result", "p.vnnlib")
    assert status == 2 and "overwrite" in said
