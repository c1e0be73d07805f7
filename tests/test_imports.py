"""The imports of the package form no circle, and each contract notices an import that breaks it."""

import graphlib
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]

# For each contract, a file and an import that it must not have.
PLANTED = {
    "Each package imports only those below it": (
        "codes/words.py",
        "from nialg.networks import network",
    ),
    "No module but a command uses the lazy names of nialg": (
        "verify/sample/bitmask.py",
        "from nialg import neural_ideal",
    ),
    "Networks and regions know no polynomial": (
        "regions/search.py",
        "from nialg.algebra import ring",
    ),
    "The search of a box shares no kernel with the forward pass or the checker that confirm it": (
        "networks/exact.py",
        "from nialg.kernels import gf2",
    ),
    "Each checker stands alone": ("checker/check_box.py", "from nialg.checker import check"),
    "The two sides of a check share no kernel": ("codes/code.py", "from nialg.kernels import gf2"),
    "The search for polygons shares no geometry with the code that confirms them": (
        "kernels/annealing.py",
        "from nialg.codes import polygons",
    ),
    "The bitmask side of a check reaches no algebra": (
        "verify/sample/bitmask.py",
        "from nialg.algebra import ring",
    ),
    "The symbolic side of a check imports nothing that can look a word up": (
        "verify/sample/symbolic.py",
        "from nialg.codes import code",
    ),
    "Certification reaches no kernel of the engines": (
        "algebra/system.py",
        "from nialg.kernels import gf2",
    ),
    "The engines' kernels reach none of certification's": (
        "kernels/gf2.py",
        "from nialg.kernels import evaluation",
    ),
    "Strategies need only codes, algebra and networks": (
        "strategies.py",
        "from nialg.regions import search",
    ),
}


@pytest.mark.parametrize("contract", [contract["name"] for contract in SETTINGS["contracts"]])
def test_a_contract_fails_on_a_planted_import(contract, tmp_path):
    shutil.copytree(
        ROOT / "nialg", tmp_path / "nialg", ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    file, statement = PLANTED[contract]
    with (tmp_path / "nialg" / file).open("a") as source:
        source.write(f"\n\ndef planted():\n    {statement}\n")
    linter = Path(sys.executable).with_name("lint-imports")
    run = subprocess.run([linter, "--no-cache"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert f"{contract} BROKEN" in " ".join(run.stdout.split())


def test_no_modules_import_each_other_in_a_circle():
    # An import inside a function counts. One that only a type checker reads runs nothing.
    graph = grimp.build_graph("nialg", exclude_type_checking_imports=True, cache_dir=None)
    imported = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imported).static_order())) == len(imported)
