"""The address, the history and the reader's place, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from tests.explorer.browsing import address, go, heading, section, texts

SIZES = pytest.mark.parametrize("size", [(1366, 800), (390, 720)], ids=["desktop", "phone"])


def test_addresses_known_and_unknown(visit, page):
    tab = visit(page.html)
    for link, title in [
        ("#neuron/1", "Neuron x2"),
        ("#neuron/x7", "Neuron x7"),
        ("#class/2", "Class 2"),
        ("#input/18", "Test input 18"),
        ("#relation/0/0", "x2 never fires"),
        ("#rule/1/0", "A rule of class 1"),
        ("#compare/2/1", "Class 2 against 1"),
    ]:
        go(tab, link)
        assert heading(tab).startswith(title) and not tab.text_content("#notice")
    for link in "#neuron/99", "#neuron/x0", "#input/17/all", "#relation/0/-1", "#rule/0":
        go(tab, link)
        assert heading(tab) == "Class 0"
        assert tab.text_content("#notice") == f"This page has nothing at the address {link}."
    go(tab, "#class/1?degree=9&rules.sort=x&rules.shown=-1&from=no&list=no&row=no&layers=7")
    assert heading(tab) == "Class 1"


@SIZES
def test_reload_back_and_the_tabs_keep_the_view(visit, page, size):
    tab = visit(page.html, width=size[0], height=size[1], address="#class/1")
    expect(tab.locator("#panel h2")).to_be_in_viewport()
    tab.get_by_role("button", name="Layer 1 5 neurons").click()
    tab.get_by_role("button", name="degree ≤ 2").click()
    tab.get_by_role("button", name="Degree 2").click()
    tab.get_by_label("Search relations").fill("x")
    link, text = address(tab), tab.inner_text("main")
    assert link == "#class/1?layers=1&row=degree2&degree=2&relations.find=x"

    row = tab.locator("[data-kind=relation]").first
    row.scroll_into_view_if_needed()
    place = row.bounding_box()
    row.click()
    expect(tab.locator("#panel h2")).to_be_in_viewport()
    title = heading(tab)
    tab.reload()
    expect(tab.locator("#panel h2")).to_be_in_viewport()
    assert heading(tab) == title
    tab.go_back()
    expect(tab.locator("#panel h2")).to_have_text("Class 1")
    assert (address(tab), tab.inner_text("main"), row.bounding_box()) == (link, text, place)

    for name in "Neurons", "Classes":
        tab.get_by_role("button", name=name, exact=True).click()
    assert tab.inner_text("main") == text


@SIZES
def test_next_stays_under_the_pointer_and_in_the_list(visit, page, case, size):
    tab = visit(page.html, width=size[0], height=size[1], address="#neuron/x1")
    firing = case.test.words[:, 0].nonzero()[0]
    section(tab, "on which x1 fires").locator(".thumbnail").first.click()
    box = tab.get_by_role("button", name="Next").bounding_box()
    for k in range(1, 6):
        tab.mouse.click(box["x"] + 2, box["y"] + 2)
        assert address(tab).startswith(f"#input/{firing[k]}?")
        assert tab.get_by_role("button", name="Next").bounding_box() == box
        assert texts(tab.locator(".position b")) == [f"{k + 1} of {len(firing)}"]
    tab.locator(".position button").click()
    assert heading(tab) == "Neuron x1"


def test_the_classes_are_in_reach_on_a_small_laptop(visit, page):
    tab = visit(page.html, width=1024, height=650)
    expect(tab.get_by_role("group", name="Classes")).to_be_in_viewport(ratio=1)
