"""Whatever a file holds, a reader gives a value or a NialgError."""

import gzip
import io
import json
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import parser

from nialg.codes.code import Code
from nialg.errors import NialgError
from nialg.files.codes import read_code
from nialg.files.data.reading import read_data
from nialg.files.spikes import read_spikes
from nialg.models.loading import load_model

pytestmark = pytest.mark.filterwarnings("ignore::nialg.AssumptionWarning")


def saved(save):
    save(stream := io.BytesIO())
    return stream.getvalue()


ROWS = np.eye(2, dtype=np.uint8)
STATE = {"0.weight": torch.eye(2), "0.bias": torch.ones(2), "2.weight": torch.ones(1, 2)}
ONNX = """<ir_version: 8, opset_import: ["" : 17]> g (float[N, 2] x) => (float[N, 2] y)
    <float[2, 2] w = {1, 2, 3, 4}, int64[2] s = {0, -1}>
    { r = Reshape(x, s) h = Gemm<transB = 1>(r, w) a = Relu(h) y = MatMul(a, w) }"""
SAMPLES = {
    "table.csv": b'label,a,"b"\n1,0,1\n0,1.0,1\n',
    "words.json": b'{"neurons": 2, "words": ["01", [1, 0]]}',
    "rows.idx": b"\0\0\x08\2\0\0\0\2\0\0\0\2\1\0\0\1",
    "rows.gz": gzip.compress(b"0,1\n1,1\n", mtime=0),
    "rows.npy": saved(lambda file: np.save(file, ROWS)),
    "strings.npy": saved(lambda file: np.save(file, ["01", "10"])),
    "rows.npz": saved(lambda file: np.savez(file, x=ROWS)),
    "net.nnet": b"//\n2,1,1,1,\n1,1,1,\n0,\n0,\n1,\n0,0,\n1,1,\n2,\n3,\n4,\n5,\n",
    "net.json": (Path(__file__).parents[1] / "models" / "xor_format_1.json").read_bytes(),
    "net.pt": saved(lambda file: torch.save(STATE, file)),
    "net.safetensors": safetensors.torch.save(STATE),
    "net.onnx": parser.parse_model(ONNX).SerializeToString(),
}
READERS = [
    read_code,
    read_data,
    read_spikes,
    lambda path: read_data(path, label_column=0, scale=2),
    lambda path: read_data(path.with_name("inputs.csv"), labels=path),
    lambda path: load_model(
        path, activation="relu" if path.suffix in (".pt", ".safetensors") else None
    ),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("files")
    (path / "inputs.csv").write_text("5,6\n7,8\n")
    return path


def values(path, content):
    path.write_bytes(content)
    found = []
    for reader in READERS[-1:] if path.stem == "net" else READERS:
        with suppress(NialgError):
            found.append(reader(path))
    return found


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(name, folder):
    assert values(folder / name, SAMPLES[name])
    generator = random.Random(name)
    for _ in range(150):
        data = bytearray(SAMPLES[name])
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(data) + 1)
            new = generator.choice(
                [generator.randbytes(1), generator.choice(b'019-,"\n').to_bytes()]
            )
            removed, copies = generator.choice([(1, 1), (1, 1), (1, 1), (0, 9), (1, 0), (999, 0)])
            data[start : start + removed] = new * copies
        values(folder / name, data)


PIECES = [*'01,;\t \n\r"#.-e\0é²٣', "label", "nan", "1e999", "true", "9" * 30, '""', "sep=;"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join).map(str.encode) | st.binary())
def test_any_text(folder, content):
    values(folder / "text.nnet", content)


JSON = st.recursive(
    st.sampled_from([None, True, 0, 1, -1, 0.5, float("nan"), 10**400, "", "01", "relu"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("words"), inner),
    max_leaves=5,
)


@settings(max_examples=200)
@given(JSON, st.sampled_from([*json.loads(SAMPLES["net.json"]), "weights", "bias"]))
def test_any_json(folder, value, field):
    document = json.loads(SAMPLES["net.json"])
    (document if field in document else document["layers"][0])[field] = value
    values(folder / "net.json", json.dumps(document).encode())
    for code in value, {"words": [], "neurons": value}:
        values(folder / "code.json", json.dumps(code).encode())


@given(st.integers(1, 70), st.integers(1, 2), st.sampled_from(["", *",;\t "]), st.integers(0, 99))
def test_written_codes_are_read_back(folder, neurons, size, delimiter, seed):
    code = Code.random(neurons, size, seed=seed)
    (folder / "code").write_text("\n".join(map(delimiter.join, code)))
    assert read_code(folder / "code", header=False) == code
