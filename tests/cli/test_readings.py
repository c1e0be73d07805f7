"""Files that can be misread, through the commands: the right result, or the cause by name."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper, save

from nialg import Network, save_network

# One neuron, which fires when a >= 0. The class is 1 when a > 2.
NETWORK = Network([([[1, 0]], None), ([[0], [1]], [2, 0])])
CLEAN = "a,b\n0.5,0.5\n-1.5,3.5\n2.5,2.5\n"


@pytest.fixture
def verify(nialg):
    """Give the status, the JSON if there is any, and stderr of `nialg verify` on a table."""
    save_network(NETWORK, "net.json")

    def run(table, *options, model="net.json"):
        Path("data.csv").write_text(table)
        status, out, error = nialg("verify", model, "data.csv", "--json", *options)
        return status, out and json.loads(out), error

    return run


def test_a_normalised_box_is_not_read_as_raw_inputs(nialg, shared):
    model = shared / "data/networks/ACASXU_experimental_v2a_1_1.nnet"
    line = "prove", model, "--box", shared / "data/acasxu/prop_4.vnnlib", "--relation", "0"
    status, out, error = nialg(*line)
    assert (status, out) == (2, "") and "--normalised" in error
    # Once the box is read, the polynomial 0 vanishes on it.
    assert nialg(*line, "--normalised")[0] == 0


def test_data_in_other_units_is_refused(nialg, shared):
    model = shared / "data/networks/ACASXU_experimental_v2a_1_1.nnet"
    np.save("data.npy", [[-0.3, 0, 0, 0.4, 0.1], [0.6, 0.4, -0.4, 0, 0]])
    for command in ["verify"], ["explore", "-o", "page.html", "--max-degree", 1]:
        line = *command, model, "data.npy"
        status, _, error = nialg(*line, "--lowest-wins")
        assert status == 2 and "--normalised" in error
        status, _, error = nialg(*line, "--normalised")
        assert status == 2 and "--highest-wins" in error
        assert nialg(*line, "--normalised", "--lowest-wins")[0] == 0
        assert nialg(*line, "--normalised", "--highest-wins")[0] == 0
        assert nialg(*line, "--normalised", "--highest-wins", "--lowest-wins")[0] == 2


def test_a_row_that_starts_with_a_hash_is_not_dropped(verify):
    table = ",a,b\n101,0.5,0.5\n102,-1.5,3.5\n#103,2.5,2.5\n"
    assert verify(table)[0] == 2
    status, report, _ = verify(table.replace("#103", '"#103"'), "--require", "purity")
    assert (status, report["train"]["inputs"]) == (1, 3)


def test_numpys_header_numbers_the_neurons(nialg):
    np.savetxt("code.csv", [[1, 0, 0]], fmt="%d", delimiter=",", header="x3,x1,x2")
    status, out, _ = nialg("ideal", "code.csv", "--json")
    assert (status, sorted(json.loads(out)["basis"])) == (0, ["x1", "x2", "x3 + 1"])


@pytest.mark.parametrize(("first", "width"), [("0,1", 2), ("400,410,420", 3)])
def test_a_header_of_numbers_must_be_settled(verify, first, width):
    save_network(Network([(np.ones((1, width)), None), ([[1]], None)]), "net.json")
    table = f"{first}\n{','.join(['0.1', '0.2', '0.3'][:width])}\n"
    assert re.search("--header.*--no-header|--no-header.*--header", verify(table)[2])
    for flag, inputs in ("--header", 1), ("--no-header", 2):
        status, report, error = verify(table, flag)
        assert (status, report["train"]["inputs"], error) == (0, inputs, "")


def test_a_label_is_not_a_neuron(nialg):
    Path("code.csv").write_text("x1,x2,x3,label\n1,0,0,1\n0,1,0,0\n")
    assert "--columns" in nialg("ideal", "code.csv")[2]
    status, out, _ = nialg("ideal", "code.csv", "--json", "--header", "--columns", "x1,x2,x3")
    assert (status, json.loads(out)["neurons"]) == (0, 3)


def test_tables_with_more_in_them_give_the_clean_result(verify):
    ids = "id,a,b\n1,0.5,0.5\n2,-1.5,3.5\n3,2.5,2.5\n"
    notes = "a,note,b\n0.5,fine,0.5\n-1.5,odd,3.5\n2.5,fine,2.5\n"
    clean = verify(CLEAN)[:2]
    assert "--columns" in verify(ids)[2]
    assert verify(ids, "--columns", "a,b")[:2] == verify(notes, "--columns", "a,b")[:2] == clean
    assert verify(f"Measurements\n{CLEAN}")[:2] == clean


def test_a_test_file_is_not_read_by_position(verify):
    Path("other.csv").write_text("c,d\n0.5,0.5\n")
    status, _, error = verify(CLEAN, "--test", "other.csv")
    assert status == 2 and "--columns" in error
    Path("swapped.csv").write_text("b,a\n0.5,0.5\n3.5,-1.5\n2.5,2.5\n")
    same = verify(CLEAN, "--test", "data.csv")[:2]
    assert verify(CLEAN, "--test", "swapped.csv", "--columns", "a,b")[:2] == same


def test_a_sample_for_a_box_takes_the_same_options(nialg):
    save_network(NETWORK, "net.json")
    Path("box.json").write_text('{"lower": [-1, -1], "upper": 1}')
    Path("sample.csv").write_text("400,410,420\n7,0.5,0.5\n8,-0.5,0.5\n")
    options = "--sample", "sample.csv", "--header", "--columns", "410,420"
    assert nialg("prove", "net.json", "--box", "box.json", *options)[0] == 0


def test_axes_that_contradict_the_model_are_refused(nialg, write_onnx):
    write_onnx("m.onnx", np.ones((48, 2)), np.eye(2), shape=(3, 4, 4))
    for shape, status in ((3, 4, 4), 0), ((48,), 0), ((4, 4, 3), 2):
        np.save("data.npy", np.ones((2, *shape)))
        for command in ["verify"], ["explore", "-o", "page.html"]:
            assert nialg(*command, "m.onnx", "data.npy")[0] == status


@pytest.mark.parametrize(
    ("opset", "shape", "steps", "classes"),
    [
        (11, ["N", 1], ["Relu", "Reshape", "Softmax"], [2, 0]),
        (7, ["N", 1], ["BatchNormalization", "Relu"], [2, 0]),
        (11, ["N", 1], ["Clip"], [2, 0]),
        (13, ["N", 1], ["Neg", "Relu"], [0, 2]),
        (13, [4, 1], ["Relu"], [2, 0]),
    ],
)
def test_valid_onnx_files_load(verify, opset, shape, steps, classes):
    """The hidden layer is (x, 0, -x), and the class is its largest output."""
    constants = {"w": [[1, 0, -1]], "eye": np.eye(3), "ones": [1] * 3, "zeros": [0] * 3, "zero": 0}
    tensors = [numpy_helper.from_array(np.float32(v), name) for name, v in constants.items()]
    tensors.append(numpy_helper.from_array(np.int64([-1, 3, 1, 1]), "axes"))
    operands = {
        "Reshape": ["axes"],
        "Clip": ["zero"],
        "BatchNormalization": ["ones", "zeros", "zeros", "ones"],
    }
    chain = [("MatMul", ["w"]), *((step, operands.get(step, [])) for step in steps)]
    chain.insert(2 if "Softmax" in steps else len(chain), ("MatMul", ["eye"]))
    nodes = [
        helper.make_node(op, [f"t{k}", *more], [f"t{k + 1}"]) for k, (op, more) in enumerate(chain)
    ]
    x = helper.make_tensor_value_info("t0", TensorProto.FLOAT, shape)
    scores = [shape[0], 3, 1, 1] if "Softmax" in steps else [shape[0], 3]
    y = helper.make_tensor_value_info(f"t{len(nodes)}", TensorProto.FLOAT, scores)
    graph, opsets = (
        helper.make_graph(nodes, "net", [x], [y], tensors),
        [helper.make_opsetid("", opset)],
    )
    save(helper.make_model(graph, opset_imports=opsets, ir_version=7), "m.onnx")
    status, report, error = verify("x,label\n-1.5,{}\n1.5,{}\n".format(*classes), model="m.onnx")
    assert status == 0, error
    assert report["train"]["accuracy"] == 1


@pytest.fixture(params=["m.onnx", "m.pt"])
def flowers(request, nialg, write_onnx):
    """A classifier whose class is the largest of its three inputs."""
    write_onnx("m.onnx", np.eye(3), np.eye(3))
    torch.save({"0.weight": torch.eye(3), "2.weight": torch.eye(3)}, "m.pt")
    return request.param


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("setosa,versicolor,virginica", "virginica setosa versicolor setosa"),
        ("setosa,versicolor,virginica", "2 0 1 0"),
        ("007,008,009", "009 007 008 007"),
        ("1,2,3", "3 1 2 1"),
    ],
)
def test_class_names_map_to_the_outputs_in_order(nialg, verify, flowers, names, labels):
    rows = "-1,-1,1.5", "1.5,-1,-1", "-1,1.5,-1", "-1,2.5,-1"  # the last is misclassified
    table = "\n".join(
        map(",".join, zip(["a,b,c", *rows], ["species", *labels.split()], strict=True))
    )
    options = "--label-column", "species", "--class-names", names, "--activation", "relu"
    status, report, error = verify(table, *options, model=flowers)
    assert status == 0, error
    assert (report["classes"], report["train"]["accuracy"]) == (names.split(","), 0.75)
    assert (
        nialg("explore", flowers, "data.csv", *options, "--show-inputs", "-o", "page.html")[0] == 0
    )
    assert '"accuracy":0.75' in Path("page.html").read_text(encoding="utf-8")
    Path("box.json").write_text('{"lower": [-1, -1, 1], "upper": [-1, -1, 2]}')
    sample = "--sample", "data.csv", "--predicted", names.split(",")[2]
    assert nialg("prove", flowers, "--box", "box.json", *options, *sample)[0] == 0


def test_string_labels_without_names_say_what_to_add(verify):
    status, _, error = verify("a,b,species\n0.5,0.5,setosa\n", "--label-column", "species")
    assert status == 2 and "--class-names" in error


def test_purity_can_hold_on_the_training_inputs(verify):
    assert verify("a,b\n-1.5,0.5\n2.5,2.5\n", "--require", "purity")[::2] == (0, "")
