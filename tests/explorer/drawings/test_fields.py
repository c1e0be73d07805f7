import math

import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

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
