import json
from pathlib import Path

import numpy as np
import pytest

from nialg import Capture, Network, read_rules, save_network
from tests.oracles import xor_network


@pytest.fixture
def files(nialg):
    save_network(xor_network(), "xor.json")
    np.save("all.npy", [[0, 0], [0, 1], [1, 0], [1, 1]] * 20)
    np.save("half.npy", [[0, 0], [0, 1]])
    rows = ["100", "010", "000"] * 40 + ["110"]
    Capture.from_words(rows, ["a", "b", "b"] * 40 + ["a"], names=["fur", "fin", "horn"]).save(
        "c.npz"
    )


def test_rules_are_found_checked_and_saved(nialg, files):
    status, out, _ = nialg("rules", "xor.json", "all.npy", "-o", "r.json", "--explain", 1)
    assert status == 0
    assert "x1 fires and x2 is silent" in out
    assert "neural ideal): holds" in out
    assert "Input 1 has class 1.\nIt matches 1 rule" in out
    assert len(read_rules("r.json")) == 3
    status, out, _ = nialg("rules", "c.npz", "--max-rules", 1, "--json")
    printed = json.loads(out)
    assert (status, printed["check"]["status"], printed["names"][0]) == (0, "holds", "fur")
    assert [rule["pseudo_monomial"] for rule in printed["rules"]] == ["fur", "1-fur"]


@pytest.mark.parametrize(
    "required, unmet",
    [
        ("coverage=1,precision=0.75", []),
        ("precision>=75%", []),
        ("coverage=0.5, precision=0.76", ["precision"]),
        ("precision=0.9,precision=0.1", ["precision"]),
    ],
)
def test_the_gate(nialg, files, required, unmet):
    # Rules from half the table take 11 for class 1, so they are right on three inputs in four.
    assert nialg("rules", "xor.json", "half.npy", "-o", "r.json")[0] == 0
    for source in ["all.npy", "--rules", "r.json"], ["half.npy", "--test", "all.npy"]:
        status, out, _ = nialg("rules", "xor.json", *source, "--require", required, "--json")
        assert (status, json.loads(out)["unmet"]) == (len(unmet), unmet)


@pytest.mark.parametrize(
    "classes, required, status",
    [
        ([0, 1], "precision=0", 3),  # there is no rule
        ([0, 1], "coverage=0", 3),
        ([0, 1], "coverage=0.5", 1),
        ([0, 0], "coverage=1,precision=1", 3),  # the one rule has no condition
    ],
)
def test_vacuous_rules_pass_no_gate(nialg, classes, required, status):
    Capture.from_words(["1", "1"], classes).save("a.npz")
    Capture.from_words(["0", "1"], classes).save("b.npz")
    assert nialg("rules", "a.npz", "-o", "r.json")[0] == 3
    for source in ["a.npz", "--test", "b.npz"], ["b.npz", "--rules", "r.json"]:
        assert nialg("rules", *source, "--require", required)[0] == status


def test_saved_rules_warn_of_another_scaling(nialg, files):
    nialg("rules", "xor.json", "all.npy", "-o", "r.json")
    for extra in [], ["--scale", 2]:
        _, _, err = nialg("rules", "xor.json", "all.npy", "--rules", "r.json", *extra)
        assert ("preprocessed differently" in err) == bool(extra)


def test_rules_saved_by_label_do_not_answer_for_the_predicted_class(nialg, files):
    np.save("y.npy", [1, 0, 0, 1] * 20)  # the model gets every input wrong
    data = "rules", "xor.json", "all.npy", "--labels", "y.npy"
    assert nialg(*data, "--by", "label", "-o", "r.json")[0] == 0
    np.save("more.npy", [[0, 1]] * 50)
    np.save("z.npy", [0] * 50)
    gate = (
        "rules",
        "xor.json",
        "more.npy",
        "--labels",
        "z.npy",
        "--rules",
        "r.json",
        "--require",
        "precision=1",
    )
    assert nialg(*gate)[0] == nialg(*gate, "--by", "label")[0] == 0
    status, _, err = nialg(*gate, "--by", "predicted")
    assert status == 2 and "the saved rules are by 'label'" in err


def test_training_inputs_pass_no_gate(nialg):
    rows = np.random.default_rng(0).random((300, 20)) < 0.5
    seen = Capture.from_words(rows, rows[:, 0].astype(int))
    parts = {"train": seen[:200], "mixed": seen[199::-1], "some": seen[5:99:3], "new": seen[200:]}
    for name, part in parts.items():
        part.save(f"{name}.npz")
    nialg("rules", "train.npz", "-o", "r.json")
    saved, gate = ("--rules", "r.json"), ("--require", "precision=1")
    for name in parts:
        for source in [], saved:
            status, _, err = nialg("rules", "train.npz", "--test", f"{name}.npz", *source, *gate)
            assert (status, "not held out" in err) == ((0, False) if name == "new" else (2, True))
        # The file's counts alone cannot tell perfect new inputs from old ones.
        status, _, err = nialg("rules", f"{name}.npz", *saved, *gate)
        assert status == 2 and "give the training inputs as DATA" in err


def test_relations(nialg, files):
    status, out, _ = nialg("relations", "c.npz", "--exceptions", 1)
    assert status == 0
    assert "1 significant at level 0.05" in out
    assert "fur and fin never fire together" in out
    for extra, listed in ([], ["fur*fin"]), (["--all"], ["fur*fin", "horn"]):
        printed = json.loads(nialg("relations", "c.npz", "--exceptions", 1, "--json", *extra)[1])
        assert [row["relation"] for row in printed["relations"]] == listed
        assert (printed["relation_count"], printed["significant_count"]) == (2, 1)
    command = "relations xor.json half.npy --test all.npy --class 0 --json --all"
    printed = json.loads(nialg(*command.split())[1])
    assert [row["held_out_breaks"] for row in printed["relations"]] == [20, 20]


@pytest.mark.parametrize(
    "command, status, message",
    [
        ("rules xor.json all.npy --require coverage=0.5", 2, "needs held-out"),
        ("rules xor.json all.npy --test half.npy --require coverage", 2, "as in coverage=0.5"),
        ("rules xor.json all.npy --test half.npy --require coverage=50", 2, "from 0 to 1"),
        ("rules xor.json all.npy --test half.npy --require coverage=nan", 2, "from 0 to 1"),
        ("rules xor.json all.npy --test half.npy --require coverage=snan", 2, "from 0 to 1"),
        ("rules xor.json all.npy --rules r.json --max-rules 1", 2, "not for --rules"),
        ("rules xor.json all.npy --rules r.json --by label", 2, "leave out --by"),
        ("rules xor.json all.npy --rules r.json --strict", 2, "strict = True"),
        ("rules xor.json all.npy --rules r.json -o r.json", 2, "one of the inputs"),
        ("rules xor.json all.npy --rules xor.json", 2, "not a rules file"),
        ("rules xor.json all.npy --explain 80", 2, "no input 80"),
        ("rules xor.json all.npy --timeout 0", 3, "time limit"),
        ("rules xor.json all.npy --rules r.json --explain 0", 2, "needs the training inputs"),
        ("relations xor.json all.npy --by nonsense", 2, "'predicted' or 'label'"),
        ("relations xor.json all.npy --level 5", 2, "such as 0.05"),
        ("relations xor.json all.npy --class 2", 2, "no class '2'"),
        ("relations xor.json all.npy --timeout 0", 3, "time limit"),
    ],
)
def test_what_cannot_be_answered(nialg, files, command, status, message):
    nialg("rules", "xor.json", "half.npy", "-o", "r.json")
    found, out, err = nialg(*command.split())
    assert (found, out) == (status, "")
    assert message in err


def test_one_command_proves_rules(nialg):
    save_network(Network([([[1]], None), ([[1]], [-2])]), "step.json")
    np.save("x.npy", [[0], [1], [3], [4]])
    np.save("new.npy", [[0.5], [9]])
    Path("box.json").write_text('{"lower": [0], "upper": [9]}')
    model = "rules", "step.json"
    status, out, _ = nialg(*model, "x.npy", "--proved", "--certificate", "c.zip", "-o", "r.json")
    assert (status, "2 rules, proved for every input" in out) == (0, True)
    assert nialg("check", "c.zip", "--model", "step.json")[0] == 0
    for flags, standing in ([], "only observed"), (["--proved"], "proved for every input"):
        status, out, err = nialg(*model, "new.npy", "--rules", "r.json", "--json", *flags)
        assert ("add --proved" in err) == (not flags)
        assert (status, {rule["standing"] for rule in json.loads(out)["rules"]}) == (0, {standing})
    status, out, _ = nialg("capture", "step.json", "new.npy", "--like", "r.json", "-o", "new.npz")
    assert (status, "Neurons: h1, graded by " in out) == (0, True)
    assert nialg("rules", "new.npz", "--rules", "r.json")[0] == 0
    graded = "--layers", 0, "--levels", 3
    status, out, _ = nialg(*model, "x.npy", "--proved", "--box", "box.json", *graded)
    assert (status, "proved on a box" in out, "input 0 >= 2" in out) == (0, True, True)
    for flags in ["--box", "box.json"], ["--proved", "--precision", 0.9]:
        assert nialg(*model, "x.npy", *flags)[0] == 2
    assert nialg(*model, "x.npy", "--proved", "--certificate", "x.npy")[0] == 2
    assert nialg(*model, "new.npy", "--proved", "--levels", 1)[0] == 3


FACTORY = """
from torch import nn

def chain():
    return nn.Sequential(nn.Linear(1, 1), nn.ReLU(), nn.Linear(1, 2))

def other():
    return nn.Sequential(nn.Linear(1, 1), nn.Hardshrink(), nn.Linear(1, 2))
"""


@pytest.mark.parametrize(
    "reading",
    [
        ["--activation", "relu"],
        ["--model", "rounding.py:chain"],
        ["--model", "rounding.py:other"],
    ],
)
def test_a_proof_about_a_state_dict_allows_for_its_rounding(reading, nialg):
    import torch

    Path("rounding.py").write_text(FACTORY)
    np.save("x.npy", np.linspace(1, 3, 20)[:, None])
    assert np.float32(1e8) + np.float32(3) == np.float32(1e8)  # so class 0 wins, by a tie
    for bias in 0.0, 1e8:
        state = {"0.weight": [[1.0]], "0.bias": [0.0], "2.weight": [[0.0], [1.0]]}
        state["2.bias"] = [bias, bias]
        torch.save({key: torch.tensor(value) for key, value in state.items()}, "m.pt")
        _, out, err = nialg("rules", "m.pt", "x.npy", "--proved", *reading)
        assert ("proved for every input" in out, "no word decides" in err) == (not bias, bool(bias))


def test_a_header_must_agree_with_the_models_names_for_its_inputs(nialg):
    network = Network([([[1, 0]], None), ([[1]], [-2])], input_names=["a", "b"])
    save_network(network, "net.json")
    Path("turned.csv").write_text("b,a,label\n3,0.5,0\n0.5,3,1\n")
    status, _, err = nialg("rules", "net.json", "turned.csv")
    assert status == 2 and "'b' where the model takes 'a'" in err
    for settling, accuracy in ("--columns=a,b", "100.00%"), ("--by-position", "0.00%"):
        out = nialg("capture", "net.json", "turned.csv", settling, "-o", "c.npz")[1]
        assert f"accuracy {accuracy}" in out


def test_a_threshold_on_a_scaled_column_is_not_shown_in_the_tables_units(nialg):
    save_network(Network([([[1]], None), ([[1]], [-2])]), "net.json")  # class 1 from 2 on
    Path("d.csv").write_text("area\n10.5\n30.5\n")
    Path("renamed.csv").write_text("size\n12.5\n28.5\n")
    graded = "--layers", 0, "--levels", 1, "--scale", 10
    assert "scaled area >= 2" in nialg("rules", "net.json", "d.csv", *graded, "-o", "r.json")[1]
    again = "--rules", "r.json", "--scale", 10
    assert nialg("rules", "net.json", "d.csv", *again)[0] == 0
    assert nialg("rules", "net.json", "renamed.csv", *again)[0] == 2
    assert nialg("rules", "net.json", "renamed.csv", *again, "--by-position")[0] == 0
