from tests.kernels.test_jit import run_without_cache


def test_galois_says_what_it_needs_where_numba_can_write_no_cache(tmp_path):
    script = """
import nialg
try:
    nialg.neural_ideal(["1010", "0110"]).groebner_basis(engine="galois")
except nialg.NialgError as error:
    print(error)
"""
    result = run_without_cache(script, tmp_path)
    assert "set NUMBA_CACHE_DIR" in result.stdout, result.stderr
