"""nialg's own network file: JSON, whose decimal numbers give back every float64 exactly."""

import json
import math
from pathlib import Path

from nialg.errors import InputError
from nialg.networks.network import Network
from nialg.storage.reading import FilePath, check_path, reading
from nialg.storage.writing import write_atomically

_KIND = "nialg network"
_FORMAT = 3
# The fields of each format.
_FIELDS = {1: {"kind", "format", "layers", "activations"}}
_FIELDS[1] |= {"output_threshold", "lowest_wins", "classes"}
_FIELDS[2] = _FIELDS[1] | {"input_range", "input_shape"}  # and "logits", if it is true
_FIELDS[3] = _FIELDS[2] | {"input_names", "logits", "unknown"}


def save_network(network: Network, path: FilePath) -> None:
    """Write a network to a JSON file, from which `load_network` gives it back bit for bit.

    Args:
        network: The network. All its options are saved with it.
        path: The file to write. It is replaced in one step, so a failure leaves the old file.

    Raises:
        InputError: `network` is not a Network, the name has the suffix of another format, or the
            file cannot be written.

    Examples:
        >>> import nialg, pathlib, tempfile
        >>> net = nialg.Network([([[1, -1]], [0.1])])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     save_network(net, path := pathlib.Path(folder, "net.json"))
        ...     nialg.load_network(path) == net
        True
    """
    if not isinstance(network, Network):
        raise InputError(f"expected a Network, not a {type(network).__name__}")
    check_path(path)
    if Path(path).suffix.lower() in (".onnx", ".nnet", ".pt", ".pth", ".safetensors", ".gz"):
        raise InputError(f"{path}: networks are saved as JSON, so end the name in .json")
    # JSON has no infinity, so null stands for a missing bound.
    bounds = [[x if math.isfinite(x) else None for x in end] for end in network.input_range or ()]
    document = {
        "kind": _KIND,
        "format": _FORMAT,
        "activations": [str(activation) for activation in network.activations],
        "output_threshold": network.output_threshold,
        "lowest_wins": network.lowest_wins,
        "classes": network.classes,
        "layers": [{"weights": w.tolist(), "bias": b.tolist()} for w, b in network.layers],
        "input_range": bounds or None,
        "input_shape": network.input_shape,
        "input_names": network.input_names,
        "logits": network.logits,
        "unknown": network.unknown,
    }
    write_atomically(path, json.dumps(document).encode() + b"\n")


def from_document(document: object) -> Network:
    """Return the Network in a parsed file."""
    if not isinstance(document, dict) or document.get("kind") != _KIND:
        raise InputError("this JSON file was not written by save_network")
    if (version := document.get("format")) not in list(_FIELDS):
        raise InputError(
            f"the network is in format {version!r:.20}, and this release reads formats 1 to "
            f"{_FORMAT}: upgrade nialg"
        )
    optional = {"logits"} if version == 2 else set()
    if odd := (document.keys() - optional) ^ _FIELDS[document["format"]]:
        raise InputError(
            f"the field {min(odd)!r:.40} is {'unknown' if min(odd) in document else 'missing'} in "
            f"this file of format {version}: save the network again, or upgrade nialg"
        )
    layers = document["layers"]
    if not isinstance(layers, list) or not all(
        isinstance(layer, dict) and layer.keys() == {"weights", "bias"} for layer in layers
    ):
        raise InputError('"layers" must list objects with "weights" and "bias"')
    if not isinstance(document["lowest_wins"], bool):
        raise InputError('"lowest_wins" must be true or false')
    logits = document.get("logits", False)
    if not (isinstance(logits, bool) or logits == "sigmoid"):
        raise InputError('"logits" must be true or false, or "sigmoid"')
    if (bounds := document.get("input_range")) is not None:
        with reading('"input_range"'):
            lower, upper = bounds
            bounds = (
                [-math.inf if x is None else float(x) for x in lower],
                [math.inf if x is None else float(x) for x in upper],
            )
    return Network(
        [(layer["weights"], layer["bias"]) for layer in layers],
        activation=document["activations"],
        output_threshold=document["output_threshold"],
        lowest_wins=document["lowest_wins"],
        classes=document["classes"],
        input_range=bounds,
        input_shape=document.get("input_shape"),
        input_names=document.get("input_names"),
        logits=logits,
        unknown=document.get("unknown", ()),
    )
