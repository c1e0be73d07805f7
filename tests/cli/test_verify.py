import json

import numpy as np
import pytest

from nialg import Code, Network, save_network


@pytest.fixture
def verify(nialg):
    """`nialg verify` on a network whose two inputs give one word and two classes."""
    save_network(Network([([[2]], [1]), ([[0], [1]], [2, 0])]), "net.json")

    def run(*options, inputs=((0.0,), (1.0,))):
        np.save("data.npy", inputs)
        return nialg("verify", "net.json", "data.npy", *options)

    return run


def test_the_two_questions_are_kept_apart(verify):
    status, out, _ = verify()
    assert status == 0
    assert "Do algebra and bitmasks agree? Yes." in out
    assert "Does the ideal predict the class? No. It fails on purity." in out
    assert "x1 = unit 0 of layer 1" in out


def test_the_answers_lead_and_the_details_come_on_request(verify):
    brief = verify("--require", "purity")[1].splitlines()
    assert brief[0] == "Do algebra and bitmasks agree? Yes." and len(brief) <= 14
    assert brief[4].startswith("  Purity: refuted. For 2 of 2 tested inputs")
    assert brief[6] == "Required and refuted: purity." and "`nialg rules`" in brief[7]
    for flag in "--verbose", "--all":
        full = verify("--require", "purity", flag)[1]
        assert full.splitlines()[:-1][: len(brief) - 1] == brief[:-1]
        for detail in "N0", "- lookup (bitmask)", "Counterexample":
            assert detail in full and detail not in "".join(brief)
    assert "--test with" in verify(inputs=[[0.0]])[1]
    late = verify("--timeout", 0)[1]
    assert "Nothing was confirmed" in late and "longer --timeout" in late and "Yes" not in late


def test_misclassified_inputs_are_not_taken_for_new_ones(verify):
    np.save("labels.npy", [0, 0])
    out = verify("--by", "label", "--labels", "labels.npy")[1]
    assert "Coverage: refuted. For 1 of 2 tested inputs" in out
    assert "the model gets wrong" in out and "new words" not in out.lower()


@pytest.mark.parametrize(
    ("options", "status", "word"),
    [
        (["--require", "coverage", "--test", "new.npy"], 0, "holds"),
        (["--require", "coverage,Purity", "--test", "new.npy"], 1, "refuted"),
        (["--require", "purity", "--require", "coverage", "--test", "new.npy"], 1, "refuted"),
        (["--require", "purity", "--timeout", 0], 3, "undecided"),
    ],
)
def test_statuses(verify, options, status, word):
    np.save("new.npy", [[0.1], [0.2], [0.9]])
    returned, out, _ = verify(*options, "--json")
    assert (returned, json.loads(out)["status"]) == (status, word)


def test_routes_that_disagree_give_status_4(verify, monkeypatch):
    monkeypatch.setattr(Code, "contains", lambda _, words: np.zeros(len(words), bool))
    status, out, error = verify()
    assert (status, out) == (4, "")
    assert "disagree" in error


@pytest.mark.parametrize(
    ("options", "inputs", "message"),
    [
        ([], [[0.0], [np.nan]], "nan"),
        ([], [[0.0, 1.0]], "2"),
        (["--layers", "0,1"], [[0.5]], "0 or 1"),
        (["--layers", "7"], [[0.0]], "layer 7"),
        (["--layers", "one"], [[0.0]], "--layers"),
        (["--by", "label"], [[0.0]], "needs labels"),
        (["--require", "coverage"], [[0.0]], "needs --test"),
        (["--layers", "1", "--layers=0"], [[0.0]], "more than once"),
        (["--require", "coverage", "--test", "data.npy"], [[0.0]], "not held out"),
        (["--require", ""], [[0.0]], "takes coverage and purity"),
        (["--require", "beauty"], [[0.0]], "beauty"),
    ],
)
def test_bad_input_is_one_line_and_status_2(verify, options, inputs, message):
    status, out, error = verify(*options, inputs=inputs)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error.lower()


@pytest.mark.parametrize(
    ("layers", "words", "counts"),
    [
        ("2", [59, 41, 116, 88, 166, 105, 163, 110, 40, 52], [9946, 8881, 1097]),
        ("1,2", [5748, 5146, 6043, 5868, 5839, 5378, 5929, 6187, 5869, 5838], [598, 0, 598]),
    ],
)
def test_the_network_of_the_paper_on_all_of_mnist(nialg, shared, layers, words, counts):
    mnist = shared / "data" / "mnist"
    status, out, _ = nialg(
        *("verify", shared / "data/networks/mnist_64_16.pt", mnist / "train-images-idx3-ubyte.gz"),
        *("--test", mnist / "t10k-images-idx3-ubyte.gz", "--scale", 255, "--layers", layers),
        *("--test-labels", mnist / "t10k-labels-idx1-ubyte.gz", "--json"),
        *("--activation", "relu"),
        *("--require", "purity"),
    )
    report = json.loads(out)
    assert (status, report["format"], report["test"]["accuracy"]) == (1, 1, 0.9716)
    assert report["membership"]["holds"] is report["chain"]["holds"] is True
    assert report["code_sizes"] == words
    found = report["classification"]
    assert [found[name] for name in ("inputs", "covered", "shared", "exact")] == [10_000, *counts]
    if layers == "1,2":
        assert (found["training_shared"], report["counterexample_count"]) == (4, 1)
        sizes = [11769, 10066, 11083, 10416, 9734, 10711, 11502, 12541, 10475, 11112]
        routes = {r["name"]: r["checked"] for r in found["routes"] if not r["note"]}
        assert report["basis_sizes"] == sizes
        assert (routes["certification"], routes["evaluation"]) == (sum(sizes), 10_000 * sum(sizes))
