import pytest
from matplotlib.figure import Figure

import nialg
from nialg.explorer.drawings.cube import draw_code


def test_the_words_and_edges_of_the_code_stand_out():
    ax = draw_code(["000", "010", "011", "101"], ax=Figure().subplots())
    assert len({text.get_position() for text in ax.texts}) == 8
    marked = [text.get_text() for text in ax.texts if text.get_color() == "white"]
    assert marked == ["000", "010", "011", "101"]
    assert sorted(line.get_linewidth() > 1 for line in ax.lines) == [False] * 10 + [True] * 2


def test_a_large_cube_is_refused():
    with pytest.raises(nialg.LimitError, match="restrict"):
        draw_code(["010101"])
