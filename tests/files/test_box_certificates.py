"""What the search proves, the checker accepts; and after any change, it does not."""

import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import nialg
from nialg import Box, InputError, Network, check_certificate, verify
from nialg.checker import check, check_box
from nialg.files.box_certificates import flaw_in
from nialg.verify.box import relation as box_relation
from tests.regions.oracle import outcomes, small_case
from tests.regions.stalling import run_out_after

LINE = Box([-1], [1])
SIGN = Network([([[1], [-1]], None), ([[1, -1]], None)])


@pytest.mark.parametrize("seed", range(500, 520))
def test_proofs_with_ties_and_flat_regions_are_accepted(seed, tmp_path, monkeypatch):
    network, box, strict = small_case(seed, 0.1 if seed % 4 == 3 else 1)
    truth, y = outcomes(network, box, strict), [None, *network.classes][seed % 3]
    options = {"strict": strict, "certificate": tmp_path / "c.zip"}
    pure = verify.purity(network, box, **options).holds
    assert pure == (len(truth) == len(dict(truth))) == options["certificate"].exists()
    assert not pure or check_certificate(options["certificate"])
    words = [word for word, label in truth if y in (None, label)]
    ideal = nialg.neural_ideal(nialg.Code(words, neurons=len(min(truth)[0])))
    true = [*ideal.canonical_form()[-2:], *ideal.groebner_basis()[-2:], 0]
    monkeypatch.setattr(box_relation, "_CUBES", seed % 2 * 64)  # with none, the words are listed
    report = verify.relations(network, box, true, predicted=y, **options)
    assert report.status == ("holds" if words else "undecided")
    if words:
        accepted = check_certificate(options["certificate"], model=network)
        assert len(accepted.established) == 1 + len({*true})


def test_the_model_must_be_the_certificates(tmp_path):
    path, two = tmp_path / "c.zip", Network([SIGN.layers[0], (np.eye(2), None)])
    assert verify.purity(two, Box([1], [2]), certificate=path)
    assert "network is that of a given file" in str(check_certificate(path))
    assert "network is that of a given file" not in str(check_certificate(path, model=two))
    for other, difference in [
        (Network([([[1], [-1 - 2**-52]], None), two.layers[1]]), "layer 1"),
        (Network([*two.layers, two.layers[1]]), "number of layers"),
        (SIGN, "layer 2"),
        (two.replace(activation="leaky_relu"), "activations"),
        (two.replace(lowest_wins=True), "--lowest-wins"),
    ]:
        report = check_certificate(path, model=other)
        assert (report.status, report.established) == ("refuted", ())
        assert difference in report.reason
    assert verify.purity(SIGN, LINE, certificate=path)
    assert "threshold" in check_certificate(path, model=SIGN.replace(output_threshold=1)).reason
    with pytest.raises(nialg.UndecidedError):
        check_certificate(path, timeout=0)
    with pytest.raises(check.Unreadable, match=r"check_box\.py"):
        check.verdict(path)
    with pytest.raises(InputError, match="names no network"):
        check_certificate(Path(__file__).parents[1] / "checker" / "format_1.zip", model=SIGN)


def test_a_time_limit_leaves_a_whole_certificate_or_none(tmp_path):
    seen = set()
    for checkpoints in range(12):
        with pytest.MonkeyPatch.context() as patch:
            run_out_after(patch, checkpoints)
            path = tmp_path / f"{checkpoints}.zip"
            report = verify.relations(SIGN, Box([1], [2]), ["x2", "1-x1"], certificate=path)
        seen.add((report.status, path.exists() and len(check_certificate(path).established)))
    assert seen == {("undecided", 0), ("holds", 2)}


def test_a_bad_destination_is_refused_before_the_search(tmp_path):
    for path, message in (tmp_path / "no" / "c.zip", "cannot write"), (3, "expected the path"):
        with pytest.raises(InputError, match=message):
            verify.relation(SIGN, LINE, "x1", certificate=path)


def test_a_changed_certificate_is_rejected(shared, tmp_path):
    folder, path = shared / "data" / "acasxu", tmp_path / "c.zip"
    network = nialg.load_network(folder / "ACASXU_run2a_1_4_batch_2000.onnx")
    assert verify.specification(network, folder / "prop_3.vnnlib", certificate=path)
    command = [sys.executable, "-I", shutil.copy(check_box.__file__, tmp_path), path]
    assert subprocess.run(command, capture_output=True).returncode == 0
    with np.load(path) as archive:
        members = dict(archive)
    steps, manifest = members["proofs/0"], members.pop("manifest.json").decode()
    first = np.flatnonzero(steps[:, 0] == check_box.CLOSE)[0]
    weights, flipped = members["layers/7"].copy(), steps.copy()
    weights[0, 0] -= 0.5
    flipped[:first, 2] *= np.where(steps[:first, 0] == check_box.CONDITION, -1, 1)
    wider, other = json.loads(manifest), json.loads(manifest)
    wider["claims"][0]["box"][1][0] = "1/2"
    other["claims"][0]["cases"] = [[[["0", "1", "-1", "0", "0", "0"], False]] * 4]
    for text, change in [
        (manifest, {"layers/7": weights}),
        (json.dumps(wider), {}),
        (json.dumps(other), {}),
        (manifest, {"proofs/0": np.delete(steps, first, axis=0)}),
        (manifest, {"proofs/0": steps[:-1]}),
        (manifest, {"proofs/0": flipped}),
    ]:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("manifest.json", text)
            for name, array in (members | change).items():
                np.save(buffer := io.BytesIO(), array)
                archive.writestr(f"{name}.npy", buffer.getvalue())
        assert check_certificate(path).status == "refuted"


def test_the_shares_of_a_replay_sum_to_one():
    shares = []
    certificate = check_box.read(Path(__file__).parents[1] / "checker" / "format_2.zip")
    assert flaw_in(certificate, shares.append) == ""
    assert len(shares) > 10 and sum(shares) == pytest.approx(1)
