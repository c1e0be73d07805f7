"""What each release stored still opens, and the examples of its manual still run."""

import json
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path

import pytest

import nialg
from tests.released import record

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/pickles.zip"))
PICKLES = [
    pytest.param(member, id=f"{release.name} {member.stem}")
    for release in RELEASES
    for member in zipfile.Path(release / "pickles.zip").iterdir()
    if member.suffix == ".pickle"
]
EXAMPLES = [
    pytest.param(member, id=f"{archive.parent.name} {member.stem}")
    for archive in Path(__file__).parent.glob("*/examples.zip")
    for member in zipfile.Path(archive).iterdir()
]
# What docs/changelog.md tells a user to change: a page's old text, and its new text.
UPGRADES = {
    "formats": [
        ('assert "no scale" in nialg.read_data("data.csv").warnings[0]', ""),
        ('assert data.warnings[0].startswith("Read as a row: line 3")', ""),
    ],
    "explorer": [('title="XOR"', 'show_inputs=True, title="XOR"')],
}
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def assert_holds(value, recorded):
    """The value has all that was recorded. It may have gained members since."""
    if isinstance(recorded, dict) and not isinstance(value, Mapping):
        for name, member in recorded.items():
            is_words = name == "words" and isinstance(value, nialg.Code)
            assert_holds(list(value) if is_words else getattr(value, name), member)
    elif isinstance(recorded, dict):
        assert list(map(str, value)) == list(recorded)
        assert_holds(list(value.values()), list(recorded.values()))
    elif isinstance(recorded, list) and any(isinstance(item, dict) for item in recorded):
        for item, member in zip(value, recorded, strict=True):
            assert_holds(item, member)
    else:
        assert record.contents(value) == recorded


@pytest.mark.parametrize("member", PICKLES)
def test_a_pickle_opens_whole(member):
    value = pickle.loads(member.read_bytes())
    recorded = json.loads((member.parent / f"{member.stem}.json").read_text())
    for opened in value, pickle.loads(pickle.dumps(value)):
        assert_holds(opened, recorded)
        assert record.contents(opened) is not None  # reads the members added since, too
        assert str(opened) and repr(opened)
        if hasattr(opened, "to_dict"):
            assert json.dumps(opened.to_dict())


@each_release
def test_opened_values_equal_new_ones_and_still_compute(release):
    archive, fresh = zipfile.ZipFile(release / "pickles.zip"), record.values()
    stored = archive.namelist()
    old = {
        name: pickle.loads(archive.read(f"{name}.pickle"))
        for name in fresh
        if f"{name}.pickle" in stored
    }
    for name in (
        *("code", "ring", "polynomial", "pseudo-monomial", "ideal of a code", "lex basis"),
        *("ideal of generators", "packed basis", "basis of generators", "relations", "complex"),
        *("network", "capture", "box", "reachable code", "feature map", "semiring polynomial"),
    ):
        assert old[name] == fresh[name] and hash(old[name]) == hash(fresh[name]), name
    assert old["lex basis"].reduce("x1*x2 + 1") == old["ring"]("x2 + 1")
    assert old["packed basis"].dimension == 4
    assert old["complex"].betti_numbers() == (2, 0)
    assert old["fuzzy set"]([1, 2]) == fresh["fuzzy set"]([1, 2])
    assert nialg.verify.network(old["capture"], fresh["capture"])


@each_release
def test_pickles_open_before_nialg_is_imported(release):
    script = """
import pickle, sys, zipfile
print(type(pickle.loads(zipfile.ZipFile(sys.argv[1]).read("trade-off.pickle"))).__name__)
print(type(sys.modules["nialg"].verify.tradeoff).__name__)
"""
    command = [sys.executable, "-c", script, release / "pickles.zip"]
    assert subprocess.check_output(command, text=True).split() == ["Tradeoff", "function"]


@each_release
def test_files_open(release):
    assert nialg.load_network(release / "network.json") == record.network()
    assert nialg.check_certificate(release / "certificate.zip")


def test_the_formats_that_c818ba6_added_open():
    release = Path(__file__).parent / "c818ba6"
    archive = zipfile.ZipFile(release / "pickles.zip")
    capture = pickle.loads(archive.read("capture.pickle"))
    rules = pickle.loads(archive.read("rules.pickle"))
    assert nialg.read_capture(release / "capture.npz") == capture
    assert nialg.read_rules(release / "rules.json") == rules
    assert nialg.check_certificate(release / "box.zip", model=record.network())


@pytest.mark.parametrize("member", EXAMPLES)
def test_the_examples_of_its_manual_run(member, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    program = member.read_text(encoding="utf-8")
    for old, new in UPGRADES.get(member.stem, []):
        assert old in program
        program = program.replace(old, new)
    exec(compile(program, member.name, "exec"), {"__name__": "snippets"})


@each_release
def test_every_flag_is_still_offered(release):
    offered = record.flags()
    for command, flags in json.loads((release / "flags.json").read_text()).items():
        assert set(flags) <= set(offered[command]), command
