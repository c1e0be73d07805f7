import os
import subprocess
import sys

import pytest


def run_without_cache(script, temporary):
    # With this locator alone and no folder for it, numba fails as it does on a read-only disk.
    environment = os.environ | {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": "",
        "TMPDIR": str(temporary),
    }
    return subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )


def test_the_kernels_run_where_numba_can_write_no_cache(tmp_path):
    script = """
import nialg
print(nialg.neural_ideal(["1010", "0110"]).groebner_basis(engine="bits"))
"""
    result = run_without_cache(script, tmp_path)
    assert result.stdout == "[x4, x3 + 1, x1 + x2 + 1]\n", result.stderr
    assert not list(tmp_path.iterdir())


def test_our_kernels_need_no_temporary_folder_either(tmp_path):
    script = f"""
import tempfile
tempfile.tempdir = {str(tmp_path / "missing")!r}
import nialg
print(nialg.neural_ideal(["1010", "0110"]).groebner_basis(engine="bits"))
"""
    result = run_without_cache(script, tmp_path)
    assert result.stdout == "[x4, x3 + 1, x1 + x2 + 1]\n", result.stderr


def one(limb):
    return limb + 123456789


def garble(path):
    """Change the function's constant wherever it occurs, so that the file still unpickles."""
    data, constant = path.read_bytes(), (123456789).to_bytes(4, "little")
    assert constant in data
    path.write_bytes(data.replace(constant, bytes(4)))


def block(path):
    path.unlink()
    path.mkdir()  # even root can neither read nor replace this


@pytest.mark.parametrize(
    ("suffix", "damage", "rebuilt"),
    [
        ("nbi", lambda path: path.write_bytes(b""), True),
        ("nbi", lambda path: path.write_bytes(b"not a pickle"), True),
        ("nbc", lambda path: path.write_bytes(path.read_bytes()[:99]), True),
        ("nbc", garble, True),
        ("nbi", block, False),
        ("nbc", block, False),
    ],
)
def test_a_damaged_cache_is_rebuilt_or_done_without(suffix, damage, rebuilt, tmp_path, monkeypatch):
    from nialg.kernels.jit import kernel

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert kernel(one)(1) == 123456790
    (path,) = tmp_path.rglob(f"*.{suffix}")
    damage(path)
    for hits in (0, rebuilt):
        compiled = kernel(one)
        assert compiled(1) == 123456790
        assert compiled.stats.cache_hits.total() == hits
