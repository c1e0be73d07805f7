import math

import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.path import Path

import nialg
from nialg import Code
from nialg.explorer import draw_complex, draw_fields


@pytest.mark.parametrize(
    "fields",
    [
        [(0, 0, 2), (2, 0, 2), (1, 1.6, 1.7), (1, 0, 1.1), (3, 2, 2), (0, 3, 1.05)],
        [(5, 0, 5), (-3, 4, 5), (-3, -4, 5), (0, 0, 2)],  # the word 4 is a single point
        [(0, 2), (1, 4), (2, 3), (2.9, math.inf)],
        [(0, 0, 0)],
        [(-math.inf, math.inf)],
    ],
)
def test_every_word_is_labelled_where_it_lies(fields):
    ax = draw_fields(fields, ax=Figure().subplots())
    labels = " ".join(label.get_text() for label in ax.texts)
    assert Code.from_sets(labels, neurons=len(fields)) == Code.from_fields(fields)
    for label in ax.texts:
        if not hasattr(label, "xy"):  # one with a pointer stands elsewhere
            x, y = label.get_position()
            holds = [
                math.dist((x, y), f[:2]) < f[2] if len(f) == 3 else f[0] < x < f[1] for f in fields
            ]
            assert Code([holds]) == Code.from_sets(label.get_text(), neurons=len(fields))


@pytest.mark.parametrize(
    "text", ["145, 235, 345, 24, 35, 45, 2, 4, {}", "12, 23, 1, 2, 3", "13, 1, {}", "1"]
)
def test_a_realisation_has_room_for_each_label(text):
    fields = nialg.realise(text)
    ax = draw_fields(fields, ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    labels = " ".join(label.get_text() for label in ax.texts)
    assert Code.from_sets(labels) == Code.from_sets(text)
    paths = {k: Path(field) for k, field in enumerate(fields, 1) if field}
    for label in ax.texts:
        word = "".join(str(k) for k in paths if paths[k].contains_point(label.get_position()))
        assert label.get_text() == (word or "∅")


def test_labels_stand_in_the_middle_of_a_strip_and_within_the_space():
    strip, space = ([(0, 0), (9, 0), (9, top), (0, top)] for top in (1, 1.5))
    ax = draw_fields(nialg.Realisation([strip], space), ax=Figure().subplots())
    places = {label.get_text(): label.get_position() for label in ax.texts}
    assert places["1"] == pytest.approx((4.5, 0.5), abs=0.1)
    assert places["∅"] == pytest.approx((4.5, 1.25), abs=0.1)


def test_a_word_that_occurs_only_on_an_edge_gets_a_pointer():
    halves = [[(x, 0), (x + 1, 0), (x + 1, 1), (x, 1)] for x in (0, 1)]
    ax = draw_fields([*halves, [(0, 0), (2, 0), (2, 1), (0, 1)]], ax=Figure().subplots())
    ((name, (x, y)),) = [(each.get_text(), each.xy) for each in ax.texts if hasattr(each, "xy")]
    assert (name, x) == ("3", 1) and 0 < y < 1


def test_mandatory_faces_are_marked_and_obstructions_stand_out():
    def marks(complex):
        ax = draw_complex(complex, mandatory=True, ax=Figure().subplots())
        boxes = {label.get_text(): label.get_bbox_patch() for label in ax.texts}
        return {name: to_hex(box.get_facecolor()) for name, box in boxes.items() if box}

    found = marks(code := Code.from_sets("1234, 2345, 146, 234"))
    assert found.keys() == {"1234", "2345", "146", "234", "14"}
    assert [name for name in found if found[name] != found["146"]] == ["14"]
    assert marks(nialg.SimplicialComplex(code)) == dict.fromkeys(found, found["146"])
    assert marks(Code(["00"])) == {}


def test_refusals():
    for fields, message in ([], "no fields"), ([(0, 1)] * 10, "at most 9"), ([(0, 1e200)], "scale"):
        with pytest.raises(nialg.InputError, match=message):
            draw_fields(fields)
    with pytest.raises(nialg.LimitError, match="at most 40"):
        draw_complex([range(1, 42)], mandatory=True)
