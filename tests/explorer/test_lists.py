"""Searching the page's lists and its grid, and stepping through them, in headless Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

from nialg import Capture
from nialg.explorer import explore
from tests.explorer.browsing import go, heading, jump, texts

KIND = "a long name of the kind "


@pytest.fixture(scope="module")
def wide():
    """Thirty classes, of which the later are the larger, on 600 named neurons."""
    classes = np.repeat(np.arange(30), np.arange(1, 31))
    words = np.random.default_rng(0).random((len(classes), 600)) < 0.5
    names = [f"cell[{k}]" for k in range(600)]
    seen = Capture.from_words(words, [f"{KIND}{y:02}" for y in classes], names=names)
    return seen, explore(seen, timeout=0, max_degree=1).html


def step(tab, times=1):
    for _ in range(times):
        tab.get_by_role("button", name="Next").click()


def test_a_number_finds_what_is_shown_and_a_variable_its_neuron(visit, wide):
    tab = visit(wide[1])
    for query, found in ("137", "cell[137]"), ("x137", "cell[136]"):
        tab.get_by_label("Search neurons and classes").fill(query)
        assert texts(tab.locator(".node")) == [found]


def test_a_search_finds_the_words_of_a_row(visit):
    words = np.random.default_rng(0).random((300, 6)) < 0.5
    seen = Capture.from_words(words, words.sum(axis=1) > 2)
    tab = visit(explore(seen).html, address="#neuron/x1?rules.shown=99")
    rows = tab.locator("[data-kind=rule] .statement")
    silent = [row for row in texts(rows) if "silent" in row]
    assert 0 < len(silent) < rows.count()
    tab.get_by_label("Search rules").fill("silent")
    assert texts(rows) == silent[:3]
    assert f"{len(silent)} of " in tab.inner_text(".listing")


def test_next_follows_a_sorted_grid_which_stays_as_it_is(visit, wide):
    seen, html = wide
    tab = visit(html, address="#class/29?order=brightest")
    order = np.argsort(-seen.code(f"{KIND}29").to_array().mean(axis=0), kind="stable")
    cells = tab.locator(".node.neuron")
    before = texts(cells)
    cells.first.click()
    step(tab)
    tab.reload()
    expect(tab.locator("#panel h2")).to_have_text(f"Neuron cell[{order[1]}]")
    assert texts(cells) == before


def test_many_classes_come_largest_first_and_can_be_told_apart(visit, wide):
    tab = visit(wide[1])
    expect(tab.locator("#legend")).to_be_in_viewport()
    step(tab)
    assert heading(tab) == f"Class {KIND}28"
    assert set(texts(tab.locator(".tile small"))) == {"…28"}
    tab.get_by_role("button", name="Compare").click()
    assert heading(tab) == f"Class {KIND}28 against {KIND}29"
    assert texts(tab.locator(".side option:checked")) == ["…28", "…29"]


def test_a_jump_out_of_a_list_leaves_it(visit, page, case):
    wrong = case.test.labels != case.test.predicted
    outside = int(np.flatnonzero(~wrong[:-1] & wrong[1:])[0])
    tab = visit(page.html)
    go(tab, f"#input/{wrong.argmax()}?list=wrong")
    jump(tab, outside)
    step(tab)
    assert tab.text_content(".position") == f"{outside + 2} of 60 · all test inputs"


def test_back_returns_to_the_top_of_a_phone(visit, page):
    tab = visit(page.html, width=390, height=720)
    tab.get_by_role("button", name="See the inputs outside").dispatch_event("click")
    assert tab.evaluate("scrollY") > 0
    tab.go_back()
    expect(tab.locator("h1")).to_be_in_viewport()
