"""Use each dependency once. CI runs this on a built wheel, with the lowest declared versions."""

import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pyarrow.parquet
import scipy.io
from hypothesis import given, settings
from onnx import TensorProto, helper, numpy_helper, save

import nialg
from nialg import cli, explorer, strategies, verify
from nialg.algebra.solving.learning import Cadical, CryptoMiniSat
from nialg.algebra.solving.turns import first_answer
from nialg.cli.parsing import COMMANDS


def command(*arguments):
    subprocess.run(
        [sys.executable, "-m", "nialg", *map(str, arguments)], check=True, stdout=subprocess.PIPE
    )


def write_model(path):
    """The neurons 3x - 1 and 1 - 3x, which both fire only at 1/3, a number that no float equals."""
    arrays = {"w": [[3, -3]], "b": [-1, 1], "v": [[1, 0], [0, 1]]}
    nodes = [
        helper.make_node("Gemm", ["x", "w", "b"], ["z"]),
        helper.make_node("Relu", ["z"], ["h"]),
        helper.make_node("MatMul", ["h", "v"], ["y"]),
    ]
    graph = helper.make_graph(
        nodes,
        "thirds",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", 1])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, ["n", 2])],
        [numpy_helper.from_array(np.float32(value), name) for name, value in arrays.items()],
    )
    save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path)


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(strategies.codes(neurons=3))
def engines_agree(code):
    assert verify.membership_criterion(code, nialg.Code.full(3), engines="all")


def solvers_answer():
    for solver in Cadical(), CryptoMiniSat([]):
        solver.add_clause([1, 2])
        solver.add_clause([-1])
        assert first_answer(solver.model()) == {-1, 2}


def formats_open(folder):
    rows = [[0, 1], [1, 1], [0, 0]]
    book = openpyxl.Workbook()
    for row in [["a", "b"], *rows]:
        book.active.append(row)
    book.save(folder / "code.xlsx")
    pyarrow.parquet.write_table(
        pyarrow.table({"a": [0, 1, 0], "b": [1, 1, 0]}), folder / "code.parquet"
    )
    scipy.io.savemat(folder / "code.mat", {"words": rows})
    with h5py.File(folder / "large.mat", "w", userblock_size=512) as file:
        file["words"] = np.transpose(rows)
        file["words"].attrs["MATLAB_class"] = np.bytes_("int64")
    with open(folder / "large.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    for name in "code.xlsx", "code.parquet", "code.mat", "large.mat":
        assert nialg.read_code(folder / name) == nialg.Code(rows)


def main(folder):
    command("--help")
    assert all(cli.invoke([name, "--help"]) == 0 for name in COMMANDS)
    engines_agree()
    solvers_answer()
    formats_open(folder)
    explorer.draw_code(["10", "11"]).figure.savefig(folder / "code.png")
    explorer.draw_complex(nialg.SimplicialComplex([{1, 2}])).figure.savefig(folder / "complex.png")

    model, box, data = folder / "model.onnx", folder / "box.json", folder / "data.csv"
    write_model(model)
    box.write_text('{"lower": [-1], "upper": [1]}')
    data.write_text("x\n-0.5\n0.5\n")
    code = nialg.reachable_code(nialg.load_network(model), nialg.read_box(box))
    assert list(code) == ["01", "10", "11"]
    command("prove", model, "--box", box, "--relation", "(1-x1)*(1-x2)")
    command("verify", model, data, "--certificate", folder / "proof.zip")
    command("check", folder / "proof.zip")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
