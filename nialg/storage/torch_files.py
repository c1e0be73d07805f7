"""What torch.save and safetensors wrote, read without running anything in it."""

import io
import pickle
import re
import warnings
from typing import Any

from numpy.typing import NDArray

from nialg.arrays import as_array
from nialg.errors import InputError
from nialg.extras import require
from nialg.storage.reading import enforce_memory, open_zip, reading

_SAVE_AGAIN = (
    "If you trust the file, load it yourself and save only its tensors, with "
    "torch.save(model.state_dict(), path), or export it to ONNX; for scikit-learn, use "
    'nialg.save_network(nialg.load_network(model), "model.json")'
)


def _is_safetensors(data: bytes) -> bool:
    return data[8:9] == b"{" and int.from_bytes(data[:8], "little") <= len(data)


def _members(data: bytes) -> set[str]:
    if not data.startswith(b"PK\3\4"):
        return set()
    return {name.rpartition("/")[2] for name in open_zip(data).namelist()}


def is_torch(data: bytes) -> bool:
    """Tell whether `data` is a pickle, a torch archive or a safetensors file."""
    archive = _members(data) & {"data.pkl", "archive_format"}
    return bool(archive or re.match(rb"\x80[\x02-\x05]", data)) or _is_safetensors(data)


def read_torch(data: bytes) -> Any:
    """Return the saved tensors, on the CPU, in the lists and dicts that held them."""
    members = _members(data)
    for member, kind in ("constants.pkl", "TorchScript"), ("archive_format", "torch.export"):
        if member in members:
            raise InputError(f"a {kind} archive can run code as it loads. {_SAVE_AGAIN}")
    torch = require("torch", "torch")
    if _is_safetensors(data):
        load = require("safetensors.torch", "torch").load
        with reading("safetensors file"):
            return dict(sorted(load(data).items()))
    checked = torch.sparse.check_sparse_tensor_invariants()  # that no index is out of bounds
    with reading("torch file"), warnings.catch_warnings(action="ignore"), checked:
        try:
            return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            # torch's own message advises turning the protection off.
            blocked = re.search(r"GLOBAL ([\w.]+)", str(error))
            what = blocked[1] if blocked else "something other than torch.save's tensors"
            raise InputError(
                f"the file holds {what}, and unpickling that could run code. {_SAVE_AGAIN}"
            ) from None


def tensor_array(tensor: Any, name: str) -> NDArray[Any]:
    """Convert a loaded tensor to an array, within the memory limit."""
    # A view can claim far more values than the file holds.
    enforce_memory(tensor.numel() * max(tensor.element_size(), 4))
    if "sparse" in str(tensor.layout):
        with reading("sparse tensor"):
            tensor = tensor.to_dense()
    return as_array(tensor, f"the tensor {name!r}")
