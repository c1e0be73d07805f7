"""What a page gives away to someone who is sent it."""

import pickle
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nialg
from nialg import InputError, Network
from nialg.cli import invoke
from nialg.explorer import explore
from tests.explorer.browsing import TOUR, document, go, texts

ROWS = np.random.default_rng(3).uniform(20, 90, (40, 3)).round(4)
LABELS = [0, 1] * 19 + [0, 2]  # the last label has one input


@pytest.fixture(scope="module")
def network():
    """x1 fires once, x2 is silent once, and x3 and x4 differ on one input."""
    a, b, c = np.sort(ROWS, axis=0).T
    cuts = [a[-2:].mean(), b[:2].mean(), c[19:21].mean(), c[20:22].mean()]
    weights = np.random.default_rng(0).normal(size=(2, 3, 4))
    first = np.eye(3)[[0, 1, 2, 2]], np.negative(cuts)
    return Network([first, (weights[0], None), (weights[1, :, :3], None)])


def numbers_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [number for item in value for number in numbers_in(item)]
    return [] if value is None or isinstance(value, str) else np.ravel(value).tolist()


def values_found(html):
    """For each value of each row, whether the page has that number anywhere."""
    return np.isclose(ROWS[..., None], numbers_in(document(html)), rtol=1e-6, atol=0).any(axis=2)


@pytest.mark.parametrize("held_out", [[], ["--test", "other.csv"]], ids=["alone", "with a test"])
def test_the_command_writes_no_row_unless_asked(network, held_out, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    nialg.save_network(network, "net.json")
    for name, rows in ("train.csv", ROWS), ("other.csv", ROWS[:9] / 2 + 25):
        np.savetxt(name, rows, delimiter=",", header="age,weight,pulse", comments="")
    command = ["explore", "net.json", "train.csv", *held_out, "-o", "page.html"]
    assert invoke(command) == 0
    assert "holds no input; --show-inputs" in capsys.readouterr().out
    assert not values_found(Path("page.html").read_text(encoding="utf-8")).any()

    assert invoke([*command, "--show-inputs"]) == 0
    assert "holds your inputs" in capsys.readouterr().out
    whole = values_found(Path("page.html").read_text(encoding="utf-8")).all(axis=1)
    assert whole[ROWS[:, 0].argmax()] if held_out else whole.all()


def test_means_of_many_inputs_would_give_one_away(network):
    maps = document(explore(network, ROWS, test=ROWS / 2, show_inputs=True).html)["maps"]
    means = maps["pictures"]["codes"].reshape(-1, 3)
    twenty, nineteen = (means[3 * maps["rows"][f"neuron/{n}"]] for n in (2, 3))
    assert 20 * twenty - 19 * nineteen == pytest.approx(ROWS[ROWS[:, 2].argsort()[20]])


@pytest.mark.parametrize("by", ["predicted", "label"])
@pytest.mark.parametrize("held_out", [False, True])
def test_other_inputs_with_the_same_words_give_the_same_page(network, by, held_out):
    def page(rows, **options):
        test = {"test": rows[:9], "test_labels": LABELS[:9]} if held_out else {}
        start = 9 * held_out
        mean = f"mean {rows.mean(axis=0)}"
        return explore(
            network, rows[start:], LABELS[start:], by=by, preprocessing=mean, **test, **options
        )

    moved = ROWS + np.random.default_rng(0).normal(0, 1e-6, ROWS.shape)
    assert page(ROWS).html == page(moved).html
    assert pickle.dumps(page(ROWS)) == pickle.dumps(page(moved))
    assert page(ROWS, show_inputs=True).html != page(moved, show_inputs=True).html


def test_the_first_layer_does_not_tie_words_to_inputs():
    # With its 40 inequalities, a word would single out a row of yes/no answers.
    generator = np.random.default_rng(0)
    answers = generator.integers(2, size=(30, 4))
    weights, biases = generator.integers(-9, 9, (40, 4)), generator.integers(-9, 9, 40) + 0.5
    last = generator.normal(size=(2, 40)), None
    ours = explore(Network([(weights, biases), last]), answers, max_degree=1)
    opposite = Network([(-weights, biases + weights.sum(axis=1)), last])
    assert explore(opposite, 1 - answers, max_degree=1).html == ours.html


def test_a_loader_of_images_leaves_no_picture(case):
    network, images, _ = case.arguments
    data = document(explore(network, iter(np.split(images, 4))).html)
    assert (data["input"], data["maps"], data["weights"]["edges"][0]) == (None, None, None)
    assert "pictures" not in data["examples"] and "images" not in data["weights"]


def test_layer_0_is_the_input(xor):
    seen = nialg.capture(*xor, layers=(0, 1))
    for arguments, options in (xor, {"layers": (0, 1)}), ([seen], {}):
        with pytest.raises(InputError, match=r"layer 0 is the input.*--show-inputs"):
            explore(*arguments, **options)
        assert len(document(explore(*arguments, **options, show_inputs=True).html)["neurons"]) == 4
    assert explore(seen, layers=1) == explore(nialg.capture(*xor))


def test_a_layer_that_copies_the_inputs_is_refused():
    answers = np.random.default_rng(0).integers(2, size=(12, 3))
    network = Network([(np.eye(3), np.full(3, -0.5)), (np.ones((1, 3)), [-1])])
    with pytest.raises(InputError, match="a layer copies them"):
        explore(network, answers)


@pytest.mark.parametrize("options", [{}, {"at": "@head", "levels": 4}], ids=["on/off", "graded"])
def test_a_copy_in_another_order_and_scale_is_refused(options):
    last = np.ones((1, 3)), [-30]
    shuffle = np.array([[0, 0, 2], [-1, 0, 0], [0, 3, 0]])
    with pytest.raises(InputError, match="a layer copies them"):
        explore(Network([(shuffle, -shuffle @ [40, 50, 60]), last]), ROWS, **options)
    mixing = np.array([[1, -1, 1], [1, 1, -1], [-1, 1, 1]])
    assert explore(Network([(mixing, [-55] * 3), last]), ROWS, **options).report.holds


@pytest.mark.parametrize("pool", ["none", "each"])
def test_words_that_trace_an_image_are_refused(pool):
    from torch import nn

    model = nn.Sequential(nn.Conv2d(1, 2, 1, bias=False), nn.ReLU(), nn.Flatten(), nn.Linear(32, 2))
    images = np.random.default_rng(0).normal(size=(6, 1, 4, 4))
    with pytest.raises(InputError, match="position by position"):
        explore(model, images, at="1", pool=pool, class_names=[])


def test_the_text_no_is_not_a_yes(xor):
    with pytest.raises(InputError, match="show_inputs must be True or False"):
        explore(*xor, show_inputs="no")


@pytest.mark.parametrize(("saved", "width"), [(False, 360), (True, 1366)], ids=["model", "capture"])
def test_the_page_is_complete_and_says_how_to_get_pictures(visit, case, page, saved, width):
    plain = explore(*case.arguments, **case.held_out)
    plain = explore(case.train, test=case.test) if saved else plain
    assert (plain.verdicts, plain.tradeoff) == (page.verdicts, page.tradeoff)
    tab = visit(plain.html, width=width)
    assert texts(tab.locator(".withheld code")) == ["--show-inputs", "show_inputs=True"]
    assert not tab.evaluate(TOUR)
    go(tab, "#neuron/x1")
    assert not tab.locator("canvas, .missing").count()


@pytest.mark.parametrize("saved", [False, True], ids=["model", "capture"])
def test_thresholds_are_values_of_inputs_and_so_only_numbered(network, saved):
    seen = nialg.capture(network, ROWS, at="@head", levels=4)
    arguments = [replace(seen, names=None)] if saved else [network, ROWS]
    options = {} if saved else {"at": "@head", "levels": 4}
    shown, hidden = (explore(*arguments, **options, show_inputs=show) for show in (True, False))
    names = [[neuron["name"] for neuron in document(p.html)["neurons"]] for p in (shown, hidden)]
    assert names[0] == list(seen.names) and names[1][:2] == ["h1 >= t1", "h1 >= t2"]
    stored = pickle.dumps(hidden)
    assert not any(name.encode() in stored for name in seen.names)
    assert not any(struct.pack(">d", cuts[-1]) in stored for cuts in seen.thresholds)


def test_a_graded_page_depends_on_the_inputs_only_through_their_words(network):
    # Doubling is exact, so it changes each value and threshold, and no word or class.
    *hidden, (weights, _) = network.layers
    doubled = Network([*((w, 2 * b) for w, b in hidden), (weights, None)])
    options = {"at": "layer 2", "levels": 4, "max_degree": 2}

    def page(model, rows, **more):
        return explore(model, rows[9:], test=rows[:9], **options, **more).html

    ours = page(network, ROWS)
    assert len(document(ours)["examples"]["index"]) > 9  # it holds training inputs as evidence
    assert ours == page(doubled, 2 * ROWS)
    assert not values_found(ours).any()


def test_graded_columns_are_the_input():
    linear = Network([([[1, -1, 1]], [-50])])
    for options, cause in ({"layers": 0}, "layer 0"), ({"at": "@head"}, "a layer copies them"):
        with pytest.raises(InputError, match=cause):
            explore(linear, ROWS, levels=4, **options)
    page = explore(
        linear, ROWS, layers=0, levels=1, feature_names=["a", "b", "c"], show_inputs=True
    )
    assert [neuron["name"][:4] for neuron in document(page.html)["neurons"]] == [
        "a >=",
        "b >=",
        "c >=",
    ]
