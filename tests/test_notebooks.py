from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "examples").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_its_exercises_tell_right_from_wrong(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, as_version=4)
    exercises = [cell for cell in notebook.cells if "solution" in cell.metadata]
    solved = [
        nbformat.v4.new_code_cell("\n".join([cell.metadata.solution, *cell.source.split("\n")[1:]]))
        for cell in exercises
    ]
    notebook.cells += solved
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    printed = ["".join(output.text for output in cell.outputs) for cell in exercises + solved]
    assert printed == ["Not yet.\n"] * len(exercises) + ["Right.\n"] * len(solved)
