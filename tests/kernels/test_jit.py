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


@pytest.mark.parametrize("engine", ["bits", "galois"])
def test_engines_run_where_numba_can_write_no_cache(engine, tmp_path):
    script = f"""
import nialg
print(nialg.neural_ideal(["1010", "0110"]).groebner_basis(engine="{engine}"))
print(nialg.BooleanRing(2).evaluation_matrix(["00", "01", "10"]).null_space().tolist())
"""
    result = run_without_cache(script, tmp_path)
    assert result.stdout == "[x4, x3 + 1, x1 + x2 + 1]\n[[0, 0, 0, 1]]\n", result.stderr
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
