import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import nialg
from nialg import InputError, LimitError, Network, verify
from nialg.cli import invoke
from nialg.explorer import content, examples, explore, tables
from nialg.explorer.layout import choose_layout
from nialg.models.network_model import NetworkModel
from tests.explorer.browsing import document, pictures


def answers(page):
    return [verdict.answer for verdict in page.verdicts]


def test_the_verdicts_are_the_verifiers(case):
    page = explore(*case.arguments, **case.held_out)
    found = verify.classification(case.train, case.test)
    assert answers(page) == ["Yes", "No", "No"]
    assert page.verdicts[1].evidence.startswith(f"For {found.covered.sum()} of 60 tested inputs")
    assert page.verdicts[2].evidence.startswith(f"For {found.shared.sum()} of 60 tested inputs")
    assert pickle.loads(pickle.dumps(page)) == page == explore(*case.arguments, **case.held_out)


def test_every_part_of_a_page_has_a_public_type(page):
    found = page.report.classification
    parts = [page, *page.verdicts, page.tradeoff, *page.tradeoff.rows, page.report, found]
    parts += [*page.report.routes, *page.report.bases, *page.report.stabilization]
    for kind in map(type, [*parts, page.report.chain, *found.counterexamples]):
        assert kind.__name__ in sys.modules[kind.__module__].__all__


def test_an_executor_changes_nothing(case, page):
    with ThreadPoolExecutor(2) as executor:
        assert (
            explore(*case.arguments, **case.held_out, executor=executor, show_inputs=True) == page
        )


def test_a_sample_is_not_called_a_proof(xor):
    assert answers(explore(*xor)) == ["Yes", "Yes, by construction", "Yes, on these inputs"]
    assert answers(explore(*xor, test=[[0, 1]]))[1] == "Yes, on these inputs"
    # x = 1 and x = 3 share a word across classes; the test input has another word.
    network = Network([([[1]], None), ([[1]], [-2])])
    purity = explore(network, [[-1], [1], [3]], test=[[-2]]).verdicts[2]
    assert purity.answer == "No" and "2 training inputs" in purity.evidence


def test_a_purity_that_rests_on_uncovered_inputs_says_so(xor):
    purity = explore(xor[0], [[0, 0]], test=[[0, 1], [1, 1]]).verdicts[2]
    assert purity.status == "undecided"


def test_the_model_runs_once_on_each_input(case, monkeypatch):
    read, counts = NetworkModel.read, []
    monkeypatch.setattr(NetworkModel, "read", lambda m, x: counts.append(len(x)) or read(m, x))
    explore(*case.arguments, **case.held_out, layers=2)
    assert sum(counts) == len(case.images)


def test_class_names_are_captions_unless_the_labels_use_them(xor):
    names = ["same", "differ"]
    for labels, classes in ([0, 1, 1, 1], (0, 1)), (["same", *["differ"] * 3], tuple(names)):
        page = explore(*xor, labels, class_names=names)
        data = document(page.html)
        assert (page.report.classes, data["accuracy"]) == (classes, 0.75)
        assert [each["name"] for each in data["classes"]] == names
    assert explore(*xor, [0, 1, 1, 1], class_names=range(2)).report.classes == (0, 1)


def test_out_of_time_is_never_a_yes(xor):
    page = explore(*xor, timeout=0)
    assert answers(page) == ["Undecided"] * 3
    assert {check["status"] for check in document(page.html)["checks"]} == {"undecided"}
    assert (page.unfinished, page.tradeoff) == (("observed rules", "relations", "trade-off"), None)
    assert explore(*xor, timeout=600).unfinished == ()


def test_routes_that_disagree_give_no_page(xor, monkeypatch):
    monkeypatch.setattr(nialg.Code, "contains", lambda self, words: np.ones(len(words), bool))
    with pytest.raises(nialg.DisagreementError):
        explore(*xor)


@pytest.mark.parametrize("layers", [(1, 2), 2])
def test_the_relations_and_their_maps(case, layers):
    data = document(explore(*case.arguments, **case.held_out, layers=layers, show_inputs=True).html)
    train, test = case.train.select_layers(layers), case.test.select_layers(layers)
    means, listed, mapped = pictures(data["maps"]["pictures"]), data["relations"], 0
    ring, rows = nialg.BooleanRing(len(train.neurons)), listed["literals"].reshape(-1, 3).tolist()
    for y, (start, end) in enumerate(pairwise(listed["starts"])):
        products = set()
        for place, row in enumerate(rows[start:end]):
            p = ring.pseudo_monomial(on=[i for i in row if i > 0], off=[-j for j in row if j < 0])
            products.add(p)
            broken = np.array([p(word) for word in test.words], bool)
            assert listed["own"][start + place] == broken[test.predicted == y].sum()
            assert listed["others"][start + place] == broken[test.predicted != y].sum()
            active = np.array([p(word) for word in train.words], bool)
            if active.any() and (k := data["maps"]["rows"].get(f"relation/{y}/{place}")):
                mean = case.images[:40][active].mean(axis=0).ravel()
                np.testing.assert_allclose(means[3 * k], mean, atol=np.ptp(mean) / 500)
                mapped += 1
        assert products == set(nialg.neural_ideal(train.code(y)).canonical_form(max_degree=3))
    assert mapped


def test_a_full_page_keeps_inputs_of_every_kind(case, monkeypatch):
    monkeypatch.setattr(examples, "MAX_INPUTS", 8)
    monkeypatch.setattr(tables, "MAX_RELATIONS", 1)
    page = explore(*case.arguments, **case.held_out, show_inputs=True)
    data = document(page.html)
    tests = data["tests"]
    assert (len(tests["nearest"]), tests["total"], data["complete"]) == (8, 60, 1)
    assert all(kind.any() for kind in tests["kinds"].values())
    assert tests["counts"]["counterexamples"] == len(page.report.classification.counterexamples)
    tested, trained = np.split(data["examples"]["index"], [8])
    expected = case.images[[*(40 + tested), *trained]].reshape(-1, 20)
    np.testing.assert_allclose(pictures(data["examples"]["pictures"]), expected, atol=0.02)


def test_a_shuffling_loader_and_a_torch_module(case):
    import torch

    network, images, labels = case.arguments
    dataset = torch.utils.data.TensorDataset(torch.tensor(images), torch.tensor(labels))
    loader = torch.utils.data.DataLoader(dataset, batch_size=7, shuffle=True)
    ours = document(explore(network.to_torch(), loader, show_inputs=True).html)
    plain = document(explore(network, images, labels, show_inputs=True).html)
    assert (ours["accuracy"], ours["neurons"]) == (plain["accuracy"], plain["neurons"])
    assert np.array_equal(ours["firing"], plain["firing"])
    means = [pictures(data["maps"]["pictures"])[:33] for data in (ours, plain)]
    np.testing.assert_allclose(*means, atol=0.02)


def test_what_does_not_fit_is_left_out_whole(case, monkeypatch):
    monkeypatch.setattr(examples, "_SHOWN_BYTES", 300)
    monkeypatch.setattr(content, "MAX_MAP_BYTES", 5 * 3 * 20)
    data = document(explore(*case.arguments, **case.held_out, show_inputs=True).html)
    assert list(data["maps"]["rows"]) == ["class/0", "class/1", "class/2"]
    held = data["examples"]
    drawn = held["drawn"].astype(bool)
    assert 0 < drawn[:60].sum() < 60
    expected = case.images[[*range(40, 100), *held["index"][60:]]][drawn].reshape(-1, 20)
    np.testing.assert_allclose(pictures(held["pictures"]), expected, atol=0.02)


def test_large_images_are_drawn_smaller():
    from torch import nn

    model = nn.Sequential(nn.Conv2d(3, 4, 1), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    images = np.random.default_rng(0).random((3, 3, 50, 64), np.float32)
    data = document(explore(model, images, at="1", batch_size=2, show_inputs=True).html)
    small = images.reshape(3, 3, 25, 2, 32, 2).mean(axis=(3, 5)).transpose(0, 2, 3, 1)
    assert (data["input"]["image"], data["neurons"][2]["name"]) == ([25, 32, 3], "1[2]")
    np.testing.assert_allclose(
        pictures(data["examples"]["pictures"]), small.reshape(3, -1), atol=0.01
    )


def test_a_capture_gives_the_same_figures_without_pictures(case, page):
    saved = explore(case.train, test=case.test)
    ours, theirs = document(saved.html), document(page.html)
    assert (saved.verdicts, saved.tradeoff) == (page.verdicts, page.tradeoff)
    assert (ours["input"], ours["weights"]) == (None, None)
    np.testing.assert_equal(ours["rules"], theirs["rules"])
    for options in {"inputs": case.images}, {"at": "a"}, {"strict": True}, {"test": case.images}:
        with pytest.raises(InputError, match="a capture"):
            explore(case.train, **options)


@pytest.mark.parametrize(
    ("own", "shape", "image"),
    [
        ((784,), None, (28, 28, 1)),
        ((784,), 784, None),
        ((64,), None, None),
        ((64,), (8, 8), (8, 8, 1)),
        ((1, 5, 6), None, (5, 6, 1)),
        ((3, 5, 6), None, (5, 6, 3)),
        ((5, 6, 3), None, (5, 6, 3)),
        ((1, 5), None, None),
        ((1, 1, 5), None, None),
        ((4, 5, 6), None, None),
    ],
)
def test_which_inputs_are_images(own, shape, image):
    layout = choose_layout(own, shape, None)
    assert image == (None if layout.names else layout.images(np.zeros((2, *own))).shape[1:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": (3, 3)}, "does not hold the 2 values"),
        ({"shape": (1, 2)}, "is no image"),
        ({"feature_names": "ab"}, "expected 2 feature names, but got 1"),
        ({"class_names": ["a", "b", "c"]}, "expected 2 class names"),
        ({"test_labels": [0]}, "needs the test inputs"),
        ({"test": [[0, 1, 1]]}, "takes 2 values"),
        ({"test": np.zeros((0, 2))}, "no inputs"),
        ({"max_degree": 0}, "max_degree"),
        ({"by": "label"}, "needs labels"),
        ({"layers": 2}, "no hidden layer 2"),
    ],
)
def test_bad_input(xor, options, message):
    with pytest.raises(InputError, match=message):
        explore(*xor, **options)


def test_too_many_classes_are_refused():
    with pytest.raises(LimitError, match="5,000 classes"):
        explore(Network([([[1]], None), (np.ones((5000, 1)), None)]), [[1]])


@pytest.fixture
def command(xor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nialg.save_network(xor[0], "xor.json")
    Path("xor.csv").write_text("a,b,label\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    return ["explore", "xor.json", "xor.csv"]


def test_the_command(command, tmp_path, capsys):
    options = [
        "--test",
        "xor.csv",
        "--show-inputs",
        "--layers",
        "0,1",
        "--class-names",
        "same, differ",
    ]
    assert invoke([*command, "-o", "page.html", *options]) == 0
    assert capsys.readouterr().out.endswith(f"Open in a browser: {tmp_path / 'page.html'}\n")
    data = document(Path("page.html").read_text(encoding="utf-8"))
    assert [each["name"] for each in data["classes"]] == ["same", "differ"]
    assert (data["heldOut"], data["accuracy"], len(data["neurons"])) == (True, 1, 4)
    assert invoke([*command, "-o", "page.html", "--timeout", "0"]) == 3


def test_an_unfinished_table_is_undecided_though_the_checks_hold(command, capsys, monkeypatch):
    def out_of_time(*_):
        raise nialg.UndecidedError("the time limit was reached")

    monkeypatch.setattr("nialg.explorer.page.measure_relations", out_of_time)
    assert invoke([*command, "-o", "page.html", "--timeout", "600"]) == 3
    assert "the page lacks its relations, trade-off" in capsys.readouterr().err
    data = document(Path("page.html").read_text(encoding="utf-8"))
    assert (data["verdicts"][0]["status"], data["relations"]) == ("holds", None)
    assert data["rules"]["exact"] == 4


def test_the_command_on_a_saved_capture(command, capsys):
    assert invoke(["capture", *command[1:], "-o", "words.npz"]) == 0
    assert invoke(["explore", "words.npz", "--test", "words.npz", "-o", "page.html"]) == 0
    assert document(Path("page.html").read_text(encoding="utf-8"))["heldOut"]
    assert invoke(["explore", "words.npz", "--shape", "2", "-o", "page.html"]) == 2
    assert "--shape does not apply to a saved capture" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "options", "key"),
    [
        ("gene {}", ["--shape", "196"], "names"),
        ("gene {}", ["--shape", "7,28"], "pixels"),
        ("pixel{}", [], "pixels"),
        ("{:x}z", [], "names"),
    ],
)
def test_a_table_keeps_its_column_names(command, name, options, key):
    columns = [name.format(k) for k in range(196)]
    nialg.save_network(Network([(np.ones((1, 196)), None), ([[1]], None)]), "xor.json")
    Path("xor.csv").write_text(f"{','.join(columns)}\n{','.join('1' * 196)}\n")
    assert invoke([*command, "-o", "page.html", "--std", "2", "--show-inputs", *options]) == 0
    data = document(Path("page.html").read_text(encoding="utf-8"))
    assert (data["input"][key], data["preprocessing"]) == (columns, "std 2")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "missing/page.html"], "its folder is missing"),
        (["-o", "."], "it is a folder"),
        (["-o", "xor.csv"], "one of the inputs"),
        (["-o", "page.html", "--shape", "big"], "--shape takes numbers"),
        (["-o", "page.html", "--test-labels", "xor.csv"], "needs --test"),
    ],
)
def test_the_command_refuses(command, tmp_path, capsys, options, message):
    assert invoke([*command, *options]) == 2
    assert message in capsys.readouterr().err
    assert sorted(file.name for file in tmp_path.iterdir()) == ["xor.csv", "xor.json"]


def test_the_demo_leaves_a_read_only_folder_alone(xor, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("nialg.cli.demo._xor", lambda: "holds")
    monkeypatch.setattr("nialg.cli.demo._digits", lambda: explore(*xor))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    # Real permissions would not stop root.
    monkeypatch.setattr("os.access", lambda path, _: Path(path).resolve() != tmp_path)
    monkeypatch.chdir(tmp_path)
    assert invoke(["demo"]) == 0
    (page,) = tmp_path.glob("nialg-*/nialg-demo.html")
    assert str(page) in capsys.readouterr().out


def test_the_demo_writes_a_page_without_other_extras(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = (
        "import sys\n"
        "class Missing:\n"
        "    def find_spec(name, *_):\n"
        "        if name in ('matplotlib', 'torch', 'onnx', 'PIL'):\n"
        "            raise ModuleNotFoundError(name)\n"
        "sys.meta_path.insert(0, Missing)\n"
        "from nialg.cli import main\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "demo"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    path = Path(done.stdout.rpartition("Open in a browser: ")[2].strip())
    assert path == tmp_path / "nialg-demo.html"
    *story, _ = done.stdout.splitlines()
    assert len(story) < 24 and max(map(len, story)) <= 80  # one screen
    by_ideals, by_rules = map(float, re.findall(r"([\d.]+)% of", done.stdout))
    assert by_ideals < 35 < 55 < by_rules
    data = document(path.read_text(encoding="utf-8"))
    assert (data["input"]["image"], data["verdicts"][0]["status"]) == ([8, 8, 1], "holds")


def test_a_pipeline_shows_its_own_columns_in_their_units():
    from pandas import DataFrame
    from sklearn.compose import make_column_transformer
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    table = DataFrame({"area": [100.0, 900, 400, 700], "kind": ["hut", "hall", "hut", "hall"]})
    columns = make_column_transformer((StandardScaler(), ["area"]), (OneHotEncoder(), ["kind"]))
    model = make_pipeline(columns, MLPClassifier(4, solver="lbfgs", random_state=0))
    data = document(explore(model.fit(table, [0, 1, 0, 1]), table, show_inputs=True).html)
    assert data["input"]["names"] == ["area", "kind_hall", "kind_hut"]
    assert data["examples"]["pictures"]["codes"][::3].tolist() == table["area"].tolist()


def test_the_command_proves_graded_words(command, capsys):
    network = Network([([[1, 1], [1, -1]], None), ([[1, 0]], [-1.5])])
    nialg.save_network(network, "xor.json")
    graded = ["--at", "@head", "--levels", "8", "--test", "xor.csv"]
    assert invoke([*command, *graded, "-o", "page.html"]) == 0
    assert "Does an input's word prove its class? Yes" in capsys.readouterr().out
    assert document(Path("page.html").read_text(encoding="utf-8"))["proofs"]["rules"]["exact"]
    assert invoke([*command, "--like", "xor.csv", "-o", "page.html"]) == 2
    assert explore(network, [[0, 1]], at="@head", levels=2, timeout=0).verdicts[3].status != "holds"
