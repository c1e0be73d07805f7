"""The page in headless Chromium. Every test also fails on a console message or a request."""

import re
from collections import OrderedDict
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import nialg
from nialg import Capture, Network, neural_ideal
from nialg.explorer import examples, explore, tables
from nialg.printing import share
from tests.explorer.browsing import TOUR, go, heading, jump, numbers, pixels, section, texts

MARKUP = "</script><b>"


def test_a_neuron(visit, page, case):
    tab, fires = visit(page.html), case.train.words[:, 0]
    tab.locator("[data-neuron='0']").click()
    assert heading(tab) == "Neuron x1"
    assert numbers(tab.locator(".facts dd")) == pytest.approx([-0.25, 100 * fires.mean()])
    rates = [100 * fires[case.train.predicted == y].mean() for y in range(3)]
    assert numbers(tab.locator(".rates div > :last-child")) == pytest.approx(rates, abs=0.051)
    weights = sorted(case.network.layers[0][0][0], key=abs)[:-7:-1]
    assert numbers(tab.locator(".connection > :last-child"))[:6] == pytest.approx(weights, abs=0.01)

    images = case.images[:40].reshape(40, 20)
    balance = images[fires].mean(axis=0) - images[~fires].mean(axis=0)
    red, green, blue, _ = pixels(tab.get_by_role("img", name="Balance")).T
    assert np.corrcoef(np.sign(red - blue) * (255 - green), balance)[0, 1] > 0.98
    grey = pixels(tab.get_by_role("img", name="Fires", exact=True))[:, 0]
    assert np.corrcoef(grey, images[fires].mean(axis=0))[0, 1] < -0.99

    for neuron, state in (3, "dead"), (4, "always on"):
        tab.locator(f"[data-neuron='{neuron}']").click()
        assert texts(tab.locator("#panel .badge")) == [state]
        assert "undefined" in texts(tab.locator(".missing"))
    relation = section(tab, "Relations it").locator(".statement > *")
    assert texts(relation)[:2] == ["x5 always fires", "1−x5 = 0 in class 0"]


def test_a_class_and_its_relations(visit, xor):
    tab = visit(explore(*xor, layers=(0, 1), show_inputs=True).html)
    tab.locator("[data-class='1']").click()
    assert heading(tab) == "Class 1"
    assert texts(tab.locator(".words code")) == ["0110", "1010"]
    assert set(texts(tab.locator(".basis li"))) == {"x1 + x2 + 1", "x3 + 1", "x4"}
    sentences = {
        text.lower()
        for text in texts(tab.locator("[data-kind=relation] .statement > :first-child"))
    }
    assert sentences == {p.in_words() for p in neural_ideal(["0110", "1010"]).canonical_form()}
    tab.get_by_role("button", name="never fire together").click()
    assert heading(tab) == "x1 and x2 never fire together"
    assert texts(tab.locator("#network [aria-pressed=true]")) == ["x1", "x2", "1"]
    section(tab, "not predicted as 1").get_by_role("button").click()
    assert heading(tab) == "Training input 3"
    tab.go_back()
    expect(tab.locator("#panel h2")).to_have_text("x1 and x2 never fire together")


def test_an_input(visit, page, case):
    tab, codes = visit(page.html), [case.train.code(y) for y in range(3)]
    tab.get_by_role("button", name="Inputs", exact=True).click()
    rules, wrong = nialg.find_rules(case.train), case.test.labels != case.test.predicted
    lights = "nodes => nodes.map(node => node.style.getPropertyValue('--level') === '1')"
    for index in range(3, 60, 14):
        word = case.test.words[index]
        jump(tab, index)
        assert heading(tab) == f"Test input {index}" + "misclassified" * int(wrong[index])
        why = nialg.explain(case.test, index, case.train, rules=rules)
        nearest, *flips = texts(tab.locator(".flips button"))
        assert nearest == f"training input {why.nearest}"
        assert sorted(flips) == [f"x{i}" for i in why.flips]
        matching = {
            text.lower() for text in texts(tab.locator("[data-kind=rule] .statement > span"))
        }
        said = {rule.in_words().replace("the class is", "the model says") for rule in why.rules}
        assert matching <= said and len(matching) == min(3, len(said))
        assert tab.locator(".neuron").evaluate_all(lights) == word.tolist()
        cells = np.reshape(texts(tab.locator("button.ideal > span")), (3, 4)).tolist()
        for y, code in enumerate(codes):
            broken = sum(p(word) for p in neural_ideal(code).canonical_form(max_degree=3))
            distance = (code.to_array() != word).sum(axis=1).min()
            assert cells[y] == [str(y), "no" if distance else "yes", str(distance), str(broken)]
    jump(tab, 60)
    assert heading(tab).startswith("Test input 59")


def test_a_sample_is_not_blamed_on_the_theorem(visit):
    # Every training word is seen once, which alone would put the chance of a new word at 100%.
    network = Network([([[1], [1]], [0, -1]), ([[0, 0]], [-1])])
    tab = visit(explore(network, [[-1], [0.5]], test=[[2]] + [[-1]] * 29).html)
    figures = re.search(r"chance of ([\d.]+)% \(at most ([\d.]+)%", tab.inner_text("#panel"))
    assert float(figures[1]) <= float(figures[2]) < 20
    tab.get_by_role("button", name="Counterexamples 1").click()
    assert "not a fault in Theorem 3.2" in tab.locator("#panel .outcome").text_content()


def opened(tab):
    return int(re.match(r"Test input (\d+)", heading(tab))[1])


def test_the_counterexamples_are_a_list(visit, page):
    tab, witnesses = visit(page.html), page.report.classification.counterexamples
    tab.get_by_role("button", name=f"Counterexamples {len(witnesses)}").click()
    for witness in witnesses[:4]:
        assert opened(tab) == witness.index
        assert "A counterexample" in tab.locator("#panel .outcome").text_content()
        tab.get_by_role("button", name="Next").press("Enter")
    tab.get_by_label("List of inputs").select_option("exact")
    assert opened(tab) == page.report.classification.exact.argmax()
    assert "As Theorem 3.2 claims" in tab.locator("#panel .outcome").text_content()
    tab.get_by_role("button", name="See the inputs outside").click()
    assert opened(tab) == page.report.classification.covered.argmin()


def test_an_input_that_breaks_nothing_low_has_a_reason(visit):
    network = Network([(np.eye(3), np.full(3, -0.5)), (np.zeros((1, 3)), None)])
    *corners, last = np.ndindex(2, 2, 2)
    tab = visit(
        explore(network, corners, test=[last], max_degree=2, show_inputs=True).html,
        address="#input/0",
    )
    assert texts(tab.locator(".flips")) == [
        "Flip 1 neuron to reach the word of training input 3, which is predicted as 1.",
        "Turn off x1",
    ]


def test_a_class_opens_on_its_rules_and_significant_relations(visit):
    generator = np.random.default_rng(2)
    words = generator.random((800, 12)) < [0.5] * 6 + [0.03] * 6
    words[:, 1] &= ~words[:, 0]
    seen = Capture.from_words(words, words[:, 2:5].sum(axis=1) % 2)
    train, test = seen[:600], seen[600:]
    tab = visit(explore(train, test=test).html)
    rules = [rule for rule in nialg.find_rules(train, held_out=test) if rule.predicted == 0]
    assert texts(tab.locator("[data-kind=rule] .figure"))[::3] == [
        str(support) for support in sorted((rule.support for rule in rules), reverse=True)[:3]
    ]
    found = nialg.find_relations(train[train.predicted == 0], max_degree=3)
    strong, sentences = (
        found.significant(),
        tab.locator("[data-kind=relation] .statement > :first-child"),
    )
    assert [text.lower() for text in texts(sentences)] == [p.in_words() for p in strong[:5]]
    shown = numbers(tab.locator("[data-kind=relation] .figure:nth-child(2)"))
    assert shown == pytest.approx(strong.p_values[:5], rel=0.05, abs=0)

    tab.get_by_role("button", name="Degree 2").click()
    tab.get_by_label("Search relations").fill("x1 never")
    wanted = [p for p in found if p.degree == 2 and 1 in p.on and not p.off]
    assert texts(sentences) == [p.in_words() for p in wanted]
    tab.get_by_label("Search relations").fill("")
    tab.get_by_label("Order of relations").select_option("own")
    holding = numbers(tab.locator("[data-kind=relation] .figure:nth-child(3)"))
    assert holding == sorted(holding) and holding[0] < 100


def test_two_classes_side_by_side(visit, page, case):
    tab = visit(page.html)
    tab.get_by_role("button", name="Compare").click()
    tab.get_by_label("Second class").select_option("2")
    assert heading(tab) == "Class 0 against 2"
    first, second = (case.train[case.train.predicted == y].words for y in (0, 2))
    order = np.argsort(-abs(first.mean(axis=0) - second.mean(axis=0)), kind="stable")
    rows = np.reshape(texts(tab.locator("button.row > span")), (-1, 4))[:, :3].tolist()
    assert rows == [
        [f"x{n + 1}", *(share(words[:, n].sum(), len(words)) for words in (first, second))]
        for n in order
    ]


def test_counts_are_never_silently_partial(visit, case, monkeypatch):
    monkeypatch.setattr(examples, "MAX_INPUTS", 8)
    tab = visit(explore(*case.arguments, **case.held_out).html, address="#neuron/x1")
    total, gallery = case.test.words[:, 0].sum(), section(tab, "on which x1 fires")
    held = gallery.locator(".thumbnail").count()
    assert texts(gallery.locator("h3 small")) == [str(total)]
    assert texts(gallery.locator(".note")) == [f"The page holds {held} of these {total}."]
    gallery.locator(".thumbnail").first.click()
    assert re.match(f"1 of {held} .*of {total}", tab.text_content(".position"))
    go(tab, "#input/59")
    assert "8 of the 60 test inputs, and input 59 is not" in tab.text_content("#notice")


def test_numbers_are_rounded_as_in_python(visit):
    # 1 of 16 is exactly 6.25%, and 5 of 16 is 31.25%.
    network = Network([([[1], [1]], [-181_439, -181_435]), ([[0, 0]], None)])
    inputs = np.arange(181_424.0, 181_440)[:, None]
    tab = visit(
        explore(network, inputs, preprocessing="std 2", show_inputs=True).html, address="#neuron/x1"
    )
    assert texts(tab.locator(".facts dd")) == ["181,439", share(1, 16)]
    go(tab, "#neuron/x2")
    assert texts(tab.locator(".facts dd"))[1] == share(5, 16) == "31.2%"
    go(tab, "#input/15")
    assert texts(tab.locator(".feature > *"))[3] == "181,439"
    assert "These values are standardised, and not raw (std 2)." in tab.inner_text("#panel")


def test_small_values_keep_three_digits(visit):
    network = Network([([[1, 1, 1]], [0]), ([[1]], None)])
    tab = visit(
        explore(network, [[0.007159, 0.0123456, 0.5]], show_inputs=True).html, address="#input/0"
    )
    assert texts(tab.locator(".feature .value")) == ["0.00716", "0.0123", "0.5"]


def test_a_label_is_told_from_a_prediction(visit, case):
    tab = visit(explore(*case.arguments, **case.held_out, by="label").html)
    labelled, predicted = (case.train.labels == 0).sum(), (case.test.predicted == 0).sum()
    assert heading(tab) == "Label 0"
    assert f"{labelled} training inputs labelled 0" in tab.inner_text("#panel")
    assert f"{predicted} test inputs predicted as 0" in tab.inner_text("#panel")


def test_the_grid_of_a_saved_capture(visit):
    generator = np.random.default_rng(0)
    words, classes = generator.random((60, 2100)) < 0.5, [f"kind {k}" for k in range(1000)]
    names = [f"{MARKUP}[{k}]" for k in range(2100)]
    seen = Capture.from_words(words, classes[:30] * 2, names=names, classes=classes)
    tab = visit(explore(seen[:40], test=seen[40:], timeout=0).html, width=390)
    assert "30 of 1,000 have inputs" in tab.inner_text("#network")
    tab.get_by_label("Search neurons and classes").fill("[209")
    assert texts(tab.locator(".node")) == [name for name in names if "[209" in name]
    tab.locator("[data-neuron='2099']").click()
    assert heading(tab) == f"Neuron {names[2099]}"
    assert tab.text_content(".position") == "11 of 11 · neurons that match the search"
    tiles = section(tab, "] fires").locator(".tile")
    firing = np.flatnonzero(words[40:, 2099])[:10]
    assert texts(tiles) == [f"{k}kind {(k + 40) % 30}" for k in firing]
    assert not tab.evaluate(TOUR)


def test_a_table_that_ran_out_of_time_does_not_read_as_empty(visit):
    inputs = np.random.default_rng(1).normal(size=(24, 3))
    page = explore(random_network(3, 4, 2), inputs[:12], test=inputs[12:], timeout=0)
    tab = visit(page.html)
    assert "lacks its observed rules, relations, trade-off" in tab.inner_text("#unfinished")
    assert "The time ran out" in tab.inner_text("#tradeoff")
    for name in "Classes", "Neurons", "Inputs":
        tab.locator("#tabs").get_by_role("button", name=name).click()
        panel = tab.inner_text("#panel")
        assert "The time ran out" in panel
        assert "no relation" not in panel
        assert "no rule" not in panel.lower()


def test_the_keyboard_alone(visit, page):
    tab = visit(page.html)
    for _ in range(tab.locator("#verdicts button").count() + 1):
        tab.keyboard.press("Tab")
    for keys, expected in [
        ("ArrowRight Enter", "Class 1"),
        ("ArrowUp Enter", "Neuron x7"),
        ("Home ArrowRight Space", "Neuron x2"),
        ("Tab Tab Tab Tab Tab Tab Tab Enter Enter", "Neuron x4dead"),
    ]:
        for key in keys.split():
            tab.keyboard.press(key)
        assert heading(tab) == expected


def test_the_tradeoff(visit, page):
    tab = visit(page.html)
    tab.get_by_role("button", name="Layer 1 5 neurons").click()
    rows = [row for row in page.tradeoff.rows if row.layers == (1,)]
    expected = [n / 0.6 for row in rows for n in (row.covered, row.shared, row.exact)]
    assert numbers(tab.locator(".rules td")) == pytest.approx(expected, abs=0.051)
    tab.get_by_role("button", name="degree ≤ 2").click()
    titles = tab.locator(".overlap td[title]").evaluate_all("cells => cells.map(c => c.title)")
    counts = [int(re.search(r"accepts (\d+)", title)[1]) for title in titles]
    assert counts == np.ravel(page.tradeoff.row(layers=1, degree=2).overlap).tolist()


def test_users_text_stays_text(visit, xor):
    network = xor[0].replace(classes=[MARKUP, "<!--<script>\u2028$data"])
    names = ["<img src=a.png>", "'\"&amp;"]
    tab = visit(
        explore(
            network, xor[1], title=f"</title>{MARKUP}é", feature_names=names, show_inputs=True
        ).html
    )
    assert tab.title() == tab.locator("h1").text_content() == f"</title>{MARKUP}é"
    assert heading(tab) == f"Class {MARKUP}"
    assert texts(tab.locator(".class")) == list(network.classes)
    assert texts(tab.locator(".named")) == names
    for name in "Neurons", "Inputs":
        tab.get_by_role("button", name=name, exact=True).click()
        assert MARKUP in tab.locator("#panel").text_content()
        assert tab.locator("img, bdi *, h1 *").count() == 0


def test_a_notebook_frame(visit, xor):
    html = explore(*xor)._repr_html_()
    assert "Trust this notebook" in re.sub("<iframe.*</iframe>", "", html, flags=re.S)
    frame = visit(html).frames[-1]
    frame.locator("[data-neuron='1']").click()
    assert heading(frame) == "Neuron x2"


def random_network(*sizes, **options):
    generator = np.random.default_rng(0)
    shapes = zip(sizes[1:], sizes, strict=False)
    return Network([(generator.normal(size=shape), None) for shape in shapes], **options)


def convolutional():
    from torch import manual_seed, nn

    manual_seed(0)
    # With no bias, the words vary however small the inputs are.
    layers = nn.Conv2d(3, 2, 2, bias=False), nn.ReLU(), nn.Flatten(), nn.Linear(18, 4), nn.ReLU()
    return nn.Sequential(
        OrderedDict(zip(["a", MARKUP, *"bcde"], [*layers, nn.Linear(4, 2)], strict=True))
    )


def test_relations_without_p_values(visit, case, monkeypatch):
    def without(rankings, degree):
        blank = (replace(r.table, log_p_values=r.table.log_p_values * np.nan) for r in rankings)
        return describe([replace(r, table=t) for r, t in zip(rankings, blank, strict=True)], degree)

    describe = tables.describe_relations
    monkeypatch.setattr(tables, "describe_relations", without)
    tab = visit(explore(case.train, test=case.test).html)
    assert "They have no p-value here" in tab.inner_text("#panel")
    assert not tab.get_by_text("p-value", exact=True).count()
    assert not tab.evaluate(TOUR)


@pytest.mark.parametrize(
    ("model", "shape", "options"),
    [
        (lambda: random_network(48, 6, 3), (3, 4, 4), {"timeout": 0}),
        (lambda: random_network(30, 140, 4, 20, lowest_wins=True), (30,), {"layers": 2}),
        (lambda: random_network(3, 3, 3, 3, 3, 1), (3,), {"class_names": ["long" * 30, ""]}),
        (lambda: random_network(4, 2), (2, 2), {"layers": 0}),
        (convolutional, (3, 4, 4), {"at": MARKUP}),
        (convolutional, (3, 4, 4), {"at": MARKUP, "pool": "each", "class_names": []}),
    ],
    ids=["colour", "wide", "deep", "no hidden layer", "channels", "no classes"],
)
def test_every_panel_fits_a_phone(visit, model, shape, options):
    inputs = np.random.default_rng(1).normal(size=(24, *shape)) * 1e-5
    inputs[::3] = -1e-5  # flat images, at which a channel can be silent in every position
    inputs[1::3] = 1e-5
    inputs = inputs > 0 if options.get("layers") == 0 else inputs
    tab = visit(
        explore(model(), inputs[:12], test=inputs[12:], **options, show_inputs=True).html, width=360
    )
    assert not tab.evaluate(TOUR)
