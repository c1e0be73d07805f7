import re
import runpy
import struct
import subprocess
import sys
from pathlib import Path
from unittest.mock import create_autospec

import numpy as np
import pytest
from sklearn import datasets

ROOT = Path(__file__).parents[1]


@pytest.fixture
def example(capsys, monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_xor(example):
    out = example("xor.py")
    assert "Class 1 has the paper's ideal: True" in out
    assert out.count("? Yes.") == 2


def test_published_counts(example):
    lines = example("published_counts.py").splitlines()
    assert len(lines) == 6 and all(line.endswith("as published") for line in lines)


@pytest.fixture
def small_mnist(tmp_path):
    """scikit-learn's digits 0 to 2 at MNIST's size, and a folder that holds them as IDX files."""
    digits = datasets.load_digits(n_class=3)
    images = np.pad(digits.images[:140].repeat(3, 1).repeat(3, 2) * 15, [(0, 0), (2, 2), (2, 2)])
    labels = digits.target[:140]
    for part, rows in {"train": slice(120), "t10k": slice(120, None)}.items():
        for kind, array in {"images": images[rows], "labels": labels[rows]}.items():
            header = struct.pack(f">{array.ndim + 1}I", 0x800 + array.ndim, *array.shape)
            path = tmp_path / f"{part}-{kind}-idx{array.ndim}-ubyte"
            path.write_bytes(header + array.astype(np.uint8).tobytes())
    return images, labels, tmp_path


def test_mnist(example, small_mnist):
    *_, folder = small_mnist
    out = example("mnist.py", folder, "--epochs", 50, "--output", folder / "results")
    assert float(re.search(r"accuracy: ([\d.]+)%", out)[1]) > 75
    assert "Do algebra and bitmasks agree? Yes." in out
    written = sorted(path.name.split("-")[1] + path.suffix for path in folder.glob("results/*"))
    assert written == ["2a.png", "2b.png", "3.html", "4.png"]


def test_mnist_from_the_loader_is_mnist_from_a_folder(small_mnist, monkeypatch):
    images, labels, folder = small_mnist
    as_openml_has_them = images.reshape(-1, 784), labels.astype(str).astype(object)
    loader = create_autospec(datasets.fetch_openml, return_value=as_openml_has_them)
    monkeypatch.setattr(datasets, "fetch_openml", loader)
    script = runpy.run_path(str(ROOT / "examples" / "mnist.py"))
    for loaded, read in zip(script["download"](), script["read"](folder), strict=True):
        np.testing.assert_allclose(loaded[0], read[0], rtol=1e-6)
        np.testing.assert_array_equal(loaded[1], read[1])


def test_dask_cluster():
    # In a process of its own, since Dask's workers import the main script.
    script = ROOT / "examples" / "dask_cluster.py"
    out = subprocess.check_output([sys.executable, script], text=True, timeout=300)
    assert "Do algebra and bitmasks agree? Yes." in out
