"""What a reader sets out to do, at desktop and phone width. Each page is made once."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import nialg
from nialg import Capture, Network, neural_ideal
from nialg.explorer import examples, explore
from nialg.printing import share
from nialg.verify.decisions import decision
from nialg.verify.proving import prove_rules
from tests.explorer.browsing import TOUR, address, go, heading, numbers, pixels, section, texts

DESKTOP = {"width": 1366, "height": 800}
PHONE = {"width": 390, "height": 720}
BOTH = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


def widths(tab):
    """Repeat a loop's body at each width, on the page that is already open."""
    for size in DESKTOP, PHONE:
        tab.set_viewport_size(size)
        yield size


def test_a_row_shows_what_the_input_breaks_in_that_class(visit, page, case):
    own = case.test.predicted[0]
    rival = (own + 1) % 3
    relations = neural_ideal(case.train.code(rival)).canonical_form(max_degree=3)
    broken = {p.in_words() for p in relations if p(case.test.words[0])}
    tab = visit(page.html)
    for _ in widths(tab):
        go(tab, "#input/0")
        tab.locator("button.ideal").nth(rival).click()
        expect(tab.locator(".broken button.row").first).to_be_in_viewport()
        assert tab.text_content(".broken h3").endswith(f"class {rival}")
        listed = texts(tab.locator(".broken .statement > :first-child"))
        assert listed and {text.lower() for text in listed} <= broken
        tab.get_by_role("button", name="Compare").click()
        assert heading(tab) == f"Class {own} against {rival}"


def test_compare_starts_from_the_class_and_shows_balance_maps(visit, page, case):
    tab = visit(page.html, address="#compare/0/1")
    for _ in widths(tab):
        go(tab, "#class/2")
        tab.get_by_role("button", name="Compare").click()
        assert heading(tab) == "Class 2 against 0"
        expect(tab.get_by_role("img", name="Difference")).to_be_visible()
        assert not tab.locator(".missing").count()
    images = case.images[:40].reshape(40, 20)
    groups = (case.train.predicted == y for y in (2, 0))
    first, second = (images[own].mean(axis=0) - images[~own].mean(axis=0) for own in groups)
    for name, values in ("Class 2", first), ("Class 0", second), ("Difference", first - second):
        red, green, blue, _ = pixels(tab.get_by_role("img", name=name)).T
        assert np.corrcoef(np.sign(red - blue) * (255 - green), values)[0, 1] > 0.98


@BOTH
def test_search_and_the_drawing_tell_firing_from_silence(visit, page, case, size):
    rules = list(nialg.find_rules(case.train))
    i = min({i for rule in rules for i in rule.on} & {j for rule in rules for j in rule.off})
    y = next(rule.predicted for rule in rules if i in rule.off)
    tab = visit(page.html, **size)
    rows = tab.locator("[data-kind=rule] .statement > span")
    for query, wanted in [
        (f"x{i} fires", lambda rule: i in rule.on),
        (f"x{i} is silent", lambda rule: i in rule.off),
        ("only observed", lambda rule: i in rule.on + rule.off),
        (f"class {y}", lambda rule: i in rule.on + rule.off and rule.predicted == y),
    ]:
        go(tab, f"#neuron/x{i}?rules.find={query}&rules.shown=99")
        said = {r.in_words().replace("the class is", "the model says") for r in rules if wanted(r)}
        assert said and {text.lower() for text in texts(rows)} == said

    rule = next(rule for rule in rules if rule.on and rule.off)
    place = [other for other in rules if other.predicted == rule.predicted].index(rule)
    go(tab, f"#rule/{rule.predicted}/{place}")
    assert "Only observed" in tab.text_content(".ruling")
    colour = "node => getComputedStyle(node).backgroundColor"
    on, off = (tab.locator(f"[data-neuron='{side[0] - 1}']") for side in (rule.on, rule.off))
    assert on.evaluate(colour) != off.evaluate(colour)
    assert texts(tab.locator(".neuron.silent")) == [f"x{j}" for j in rule.off]


def test_a_relation_is_found_by_its_own_text(visit, page):
    tab = visit(page.html, address="#class/1?degree=2")
    row = tab.locator("[data-kind=relation] .statement")
    sentence, product = row.first.locator("> *").all_text_contents()
    go(tab, "#class/1")
    for _ in widths(tab):
        for query in sentence, product, product.replace("\u200b", ""):
            tab.get_by_label("Search relations").fill(query)
            assert row.locator("> :first-child").all_text_contents() == [sentence]


def test_the_evidence_opens(visit, page, case):
    train = case.train
    same = (train.words[:, None] == train.words).all(axis=2)
    impure = np.flatnonzero((same & (train.predicted[:, None] != train.predicted)).any(axis=1))
    shared = page.report.classification.shared.argmax()
    tab = visit(page.html)
    for _ in widths(tab):
        tab.get_by_role("button", name="See the training inputs").click()
        assert heading(tab).startswith(f"Training input {impure[0]}")
        assert tab.text_content(".position").startswith(f"1 of {len(impure)} ")
        grey = pixels(tab.get_by_role("img", name="the input"))[:, 0]
        assert np.corrcoef(grey, case.images[impure[0]].ravel())[0, 1] < -0.99

        go(tab, f"#input/{shared}")
        section(tab, "another class with its word").locator(".thumbnail").first.click()
        rival = int(re.match(r"Training input (\d+)", heading(tab))[1])
        assert (train.words[rival] == case.test.words[shared]).all()
        assert train.predicted[rival] != case.test.predicted[shared]

        go(tab, "#input/3")
        tab.locator(".flips button").first.click()
        nearest = nialg.explain(case.test, 3, train).nearest
        assert heading(tab).startswith(f"Training input {nearest}")


def test_many_pictures_keep_sixteen_levels(visit, monkeypatch):
    monkeypatch.setattr(examples, "_FINE_VALUES", 10)
    images = np.random.default_rng(0).random((3, 3, 5))
    network = Network([(np.ones((1, 15)), [-7]), ([[1]], None)])
    tab = visit(explore(network, images, show_inputs=True).html, address="#input/2")
    grey = pixels(tab.get_by_role("img", name="the input"))[:, 0]
    expected = 255 * (images.max() - images[2].ravel()) / np.ptp(images)
    assert grey == pytest.approx(expected, abs=255 / 30 + 1)


def test_what_changes_is_on_the_screen(visit, page, case):
    tab = visit(page.html)
    for _ in widths(tab):
        go(tab, "#class/0")
        tab.evaluate("scrollTo(0, 0)")
        go(tab, "#class/1?layers=1&row=degree2")
        expect(tab.locator(".rules [aria-pressed=true]")).to_be_in_viewport()
        expect(tab.locator(".overlap")).to_be_in_viewport(ratio=1)
        tab.get_by_role("button", name="degree ≤ 1").click()
        expect(tab.locator(".overlap")).to_be_in_viewport(ratio=1)

        go(tab, "#neuron/x1")
        gallery = section(tab, "on which x1 fires")
        gallery.get_by_role("button", name="Show all").click()
        assert gallery.locator(".thumbnail").count() == case.test.words[:, 0].sum()
        gallery.locator(".thumbnail").nth(12).press("Enter")
        tab.go_back()
        expect(gallery.locator(".thumbnail").nth(12)).to_be_focused()


def test_the_headline_is_on_the_first_screen(visit, page, case):
    exact = nialg.find_rules(case.train, held_out=case.test).held_out.exact
    tab = visit(page.html)
    for _ in widths(tab):
        expect(tab.locator("#results")).to_be_in_viewport(ratio=1)
    by_ideals = page.report.classification.exact.sum()
    assert texts(tab.locator("#results b")) == [share(by_ideals, 60), share(exact, 60)]


def test_a_wide_grid(visit):
    generator = np.random.default_rng(0)
    network = Network([(generator.normal(size=(1500, 3)), None), (np.eye(4, 1500), None)])
    seen = nialg.capture(network, generator.normal(size=(12, 3)), at="layer 1")
    tab = visit(explore(seen, timeout=0, max_degree=1).html)
    go(tab, "#neuron/x1400")
    expect(tab.locator(".neuron[aria-pressed=true]")).to_be_in_viewport()
    for _ in widths(tab):
        tab.locator("[data-neuron='500']").press("Enter")
        expect(tab.locator("#panel h2")).to_be_in_viewport()
    for _ in widths(tab):
        for query, kind in ("layer 1[3]", ".neuron"), ("class 3", ".node"):
            tab.get_by_label("Search neurons and classes").fill(query)
            assert texts(tab.locator(kind)) == ["3"]


def test_every_flip_can_be_shown(visit):
    train = Capture.from_words(["0" * 30], [0])
    tab = visit(explore(train, test=Capture.from_words(["1" * 30], [0]), max_degree=1).html)
    go(tab, "#input/0")
    tab.locator(".flips").get_by_role("button", name="Show all 30").click()
    assert texts(tab.locator(".flips .names button")) == [f"x{i}" for i in range(1, 31)]


def test_a_table_is_ranked_by_standard_deviations(visit):
    rows = np.random.default_rng(0).normal(size=(30, 2)) * [1000, 0.001]
    network = Network([([[0.003, 1000]], None), ([[1]], [-1])])
    page = explore(network, rows, feature_names=["area", "error"], show_inputs=True)
    tab = visit(page.html, address="#neuron/x1")
    assert texts(tab.locator(".connection bdi"))[:2] == ["area", "error"]
    assert texts(tab.locator(".unit")) == ["+0.003 per unit", "+1,000 per unit"]
    effects = numbers(tab.locator(".connection > :last-child"))[:2]
    assert effects == pytest.approx(rows.std(axis=0) * [0.003, 1000], rel=0.01)
    boxes = "bars => new Set(bars.map(bar => bar.offsetWidth)).size"
    for _ in widths(tab):
        assert tab.locator(".feature .meter").evaluate_all(boxes) == 1


def test_sentences_and_tokens_stay_text(visit, reviews):
    options = {"at": "act", "pool": "each", "texts": reviews.tokens}
    seen = nialg.capture(reviews.model, reviews.inputs, at="act", pool="each")
    tokens = np.ravel(reviews.tokens)
    tab = visit(explore(reviews.model, reviews.inputs, **options).html)
    for _ in widths(tab):
        go(tab, "#neuron/x1")
        firing = np.flatnonzero(seen.words[:, 0])
        firing = firing[np.unique(firing // 4, return_index=True)[1]][:5]  # one from each sentence
        gallery = section(tab, "] fires")
        assert texts(gallery.locator(".sentence")) == [reviews.sentences[k // 4] for k in firing]
        assert texts(gallery.locator("mark")) == tokens[firing].tolist()
        go(tab, "#input/6")
        assert texts(tab.locator("blockquote")) == [reviews.sentences[1]]
        assert texts(tab.locator("blockquote mark")) == [tokens[6]]
    assert not tab.evaluate(TOUR)
    tab = visit(explore(Capture.from_words(["10", "01"], [0, 1]), texts=tokens[:2]).html)
    go(tab, "#rule/1/0")
    assert texts(tab.locator(".sentence")) == [tokens[1]]


def plain(text):
    """The page's rule in the library's words."""
    text = text.removeprefix("Proved for every input. ").removesuffix(".")
    for ours, theirs in ("≤", "<="), ("≥", ">="), ("−", "-"), ("If", "if"):
        text = text.replace(ours, theirs)
    return (
        text.replace(", the model says", ";").replace(", ", " and ").replace(";", ", the class is")
    )


def test_proved_rules_and_reasons(visit):
    generator = np.random.default_rng(0)
    network = Network([(generator.normal(size=shape), None) for shape in [(5, 4), (3, 5)]])
    rows = generator.normal(size=(120, 4))
    train = nialg.capture(network, rows[:40], at="@head", levels=6)
    report = decision(network, nialg.capture(network, rows[40:], like=train))
    rules = prove_rules(network, train, max_rules=10)
    options = {"test": rows[40:], "at": "@head", "levels": 6, "max_degree": 2}
    tab = visit(explore(network, rows[:40], show_inputs=True, **options).html)
    assert tab.text_content(".proof b") == f"Yes, for {share(report.decided.sum(), 80)}"
    assert set(texts(tab.locator("[data-kind=rule] .standing"))) == {"Only observed"}
    go(tab, f"#proved/{rules[0].predicted}/0")
    assert plain(tab.text_content(".ruling")) == rules[0].in_words()
    bound = re.search(r"h\d [<>]=? [\d.]+", rules[0].in_words())[0]
    go(tab, f"#class/{rules[0].predicted}?proved.find={bound}")
    assert plain(tab.text_content("[data-kind=proved] .statement > span")) in rules[0].in_words()

    # Each bit of a neuron has its own variable, and so its own address.
    go(tab, "#neuron/x2")
    assert address(tab) == "#neuron/x2" and "variable is x2." in tab.text_content(".heading")
    assert plain(heading(tab)).startswith(f"Bit {train.names[1]}")
    go(tab, f"#class/{rules[0].predicted}?degree=1")
    assert re.fullmatch(r"(1−)?\[h\d ≥ [\d.]+\] = 0", texts(tab.locator(".formula"))[0])

    matched = rules.fire(nialg.capture(network, rows[40:], like=train)).any(axis=1)
    own = np.flatnonzero(report.decided & ~matched)[0]
    for _ in widths(tab):
        go(tab, f"#input/{matched.argmax()}")
        assert plain(tab.text_content(".ruling")) in [rule.in_words() for rule in rules]
        go(tab, f"#input/{own}")
        assert plain(tab.text_content(".ruling")) == report.rule(own).in_words()
        go(tab, f"#input/{report.decided.argmin()}")
        assert texts(tab.locator(".specimen .outcome b")) == ["Undecided. "]
    assert not tab.evaluate(TOUR)
