"""The lessons of the course. To store their outputs anew: python -m tests.test_notebooks"""

import base64
import io
import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

COURSE = Path(__file__).parents[1] / "examples" / "course"
LESSONS = sorted(COURSE.glob("*.ipynb"))
CHECK = "# The check\n"
TITLE = re.compile(r"^#+ (Exercise .*)", re.MULTILINE)
ANSWER = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
HINT = re.compile(r'"(Not yet[^"]*)"')


def run(notebook):
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute(env=environment)


def shown(cell):
    """The outputs of a cell, without the pixels of its figures, which depend on the fonts."""
    return [
        "a figure" if "image/png" in output.get("data", ()) else output.get("text") or output.data
        for output in cell.get("outputs", ())
    ]


def test_the_overview_lists_the_six_lessons():
    listed = re.findall(r"\]\((\w+\.ipynb)\)", (COURSE / "README.md").read_text(encoding="utf-8"))
    assert listed == [path.name for path in LESSONS] and len(listed) == 6


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_shows_its_outputs_and_tells_right_from_wrong(path):
    stored = nbformat.read(path, as_version=4).cells
    sheet = (COURSE / "answers" / f"{path.stem}.md").read_text(encoding="utf-8")
    assert TITLE.findall(sheet) == [
        title for cell in stored for title in TITLE.findall(cell.source)
    ]

    # After the lesson, each check runs again on the sheet's solution, and on its wrong answers.
    notebook = nbformat.read(path, as_version=4)
    exercises = []
    unsolved = [cell for cell in notebook.cells if CHECK in cell.source]
    for cell, section in zip(unsolved, TITLE.split(sheet)[2::2], strict=True):
        check = cell.source.partition(CHECK)[2]
        solved, *wrong = (
            nbformat.v4.new_code_cell(each + check) for each in ANSWER.findall(section)
        )
        exercises.append((check, solved, [cell, *wrong]))
        notebook.cells += [solved, *wrong]
    run(notebook)

    assert len(exercises) >= 3
    for check, solved, wrong in exercises:
        assert shown(solved) == ["Right.\n"], solved.source
        replies = ["".join(shown(cell)) for cell in wrong]
        assert all(reply.startswith("Not yet") for reply in replies), check
        assert len(set(replies)) >= len(HINT.findall(check)), f"a hint is never given:\n{check}"

    for old, new in zip(stored, notebook.cells, strict=False):
        assert not any(output.get("name") == "stderr" for output in new.get("outputs", ()))
        if "varies" not in old.metadata.get("tags", ()):  # as training and a solver's witness may
            assert shown(old) == shown(new), f"out of date: {__doc__}"
    assert any("a figure" in shown(cell) for cell in stored)


def with_palette(picture):
    """Shrink a PNG to a third, since a figure has few colours."""
    smaller = io.BytesIO()
    image = Image.open(io.BytesIO(base64.b64decode(picture))).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE).save(smaller, "png", optimize=True)
    return base64.b64encode(smaller.getvalue()).decode()


def store_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    run(notebook)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        if "image/png" in output.get("data", ()):
            output.data["image/png"] = with_palette(output.data["image/png"])
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for lesson in LESSONS:
        store_outputs(lesson)
