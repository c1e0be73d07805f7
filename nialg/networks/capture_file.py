"""Capture files: a .npz archive of plain arrays, whose first member is a header in JSON."""

import io
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import neuron_count, pack
from nialg.errors import InputError
from nialg.networks.classes import classes_among
from nialg.networks.neurons import neuron_names
from nialg.storage.array_files import read_arrays
from nialg.storage.reading import FilePath, about, as_json, locate, no_entries, read_bytes
from nialg.storage.writing import write_atomically

VERSION = 2
_HEADER = "nialg_capture"
_TEXTS = ("fingerprint", "pool", "preprocessing")
_NAME = slice(30, 30 + len(_HEADER))  # where a zip archive has the name of its first member


def is_capture(path: FilePath) -> bool:
    """Tell whether a file begins as a capture file does, even if it is damaged further on."""
    try:
        if not os.path.isfile(path):  # a pipe would lose what is read from it
            return False
        with open(path, "rb") as file:
            return file.read(_NAME.stop)[_NAME] == _HEADER.encode()
    except (OSError, TypeError):
        return False


def write_capture(path: FilePath, fields: dict[str, Any]) -> None:
    """Write a Capture, given the arguments of its constructor."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not a {type(path).__name__}")
    if not isinstance(fields["preprocessing"], str | None):
        raise InputError(f"preprocessing must be text, not {fields['preprocessing']!r:.60}")
    octets = np.ascontiguousarray(fields["_packed"]).view(np.uint8)
    tables = {
        "words": octets[:, : -(-sum(fields["_widths"]) // 8)],
        "predicted": fields["_predicted"] if fields["_predicts"] else None,
        **{name: fields[f"_{name}"] for name in ("labels", "ties", "near_ties")},
    }
    arrays = {name: table for name, table in tables.items() if table is not None}
    header = {
        "version": VERSION,
        "arrays": list(arrays),
        **{key: fields[f"_{key}"] for key in ("widths", "site_layers", "earlier_fingerprints")},
        **{key: fields[key] for key in ("classes", "layers", "strict", "sites", "names", *_TEXTS)},
    }
    stream = io.BytesIO()
    members: dict[str, Any] = {_HEADER: np.array(json.dumps(header)), **arrays}
    np.savez(stream, **members)
    write_atomically(path, stream.getvalue())


def read_fields(path: FilePath) -> dict[str, Any]:
    """Read a capture file, as the arguments of Capture's constructor."""
    file, entry = locate(path)
    with about(file):
        no_entries(entry)
        arrays = _arrays(file)
        header = as_json(str(arrays.pop(_HEADER)).encode())
        _require(isinstance(header, dict) and type(header.get("version")) is int, "version")
        if header["version"] > VERSION:
            raise InputError(
                f"this capture file has version {header['version']}, and this nialg reads "
                f"versions 1 to {VERSION}: upgrade nialg"
            )
        _require(header["version"] >= 1, "version")
        _require(header.get("arrays") == list(arrays), "list of arrays")
        return _fields(header, arrays)


def _arrays(file: Path) -> dict[str, NDArray[Any]]:
    data = read_bytes(file)
    ours = data[_NAME] == _HEADER.encode()
    try:
        arrays = read_arrays(data) if data.startswith(b"PK\3\4") and ours else None
    except InputError as error:
        error.args = (f"the capture file cannot be read, and may be cut short: {error}",)
        raise
    if arrays is None or _HEADER not in arrays:
        raise InputError(
            "this is not a capture file, as Capture.save and nialg capture write; "
            "Capture.from_words makes a capture from bits of your own"
        )
    return arrays


def _fields(header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Check every field, since the rest of nialg trusts a Capture."""
    layers, widths = _counts(header, "layers", 0), _counts(header, "widths", 1)
    _require(layers == tuple(sorted(set(layers))) and len(layers) == len(widths), "layers")
    _require(isinstance(header.get("strict"), bool), "strict")
    _require(isinstance(header.get("classes"), list), "classes")
    for key in _TEXTS:
        _require(isinstance(header.get(key), str | None), key)
    classes, width = classes_among([], header["classes"]), neuron_count(sum(widths))
    sites, names = header.get("sites"), header.get("names")
    if sites is not None:
        _require(isinstance(sites, list) and list(map(type, sites)) == [str] * len(layers), "sites")
    site_layers = header.get("site_layers") and _counts(header, "site_layers", 1)
    _require(site_layers is None or len(site_layers or ()) == len(layers), "site_layers")
    earlier = header.get("earlier_fingerprints", [])
    _require(isinstance(earlier, list) and {*map(type, earlier)} <= {str}, "earlier_fingerprints")
    _require({"words", "ties"} <= set(arrays) and arrays["words"].ndim == 2, "words")
    count = len(arrays["words"])
    limits.enforce("MAX_WORDS", count, "words", "use a smaller capture")

    def table(name: str, shape: tuple[int, ...], largest: int, kind: Any) -> Any:
        if (array := arrays.get(name)) is None:
            return None
        fits = array.dtype.kind in "bu" and array.shape == (count, *shape)
        _require(fits and int(array.max(initial=0)) <= largest, name)
        return array.astype(kind, copy=False)

    words = table("words", (-(-width // 8),), 255, np.uint8)
    _require(not (words[:, -1] >> (width - 1) % 8 > 1).any(), "words")  # no bit past the last
    packed = np.zeros((count, pack(np.zeros((0, width), bool)).shape[1]), "<u8")
    packed.view(np.uint8)[:, : words.shape[1]] = words
    position = np.min_scalar_type(len(classes))
    predicted, labels = (table(n, (), len(classes) - 1, position) for n in ("predicted", "labels"))
    groups = next(c for c in (predicted, labels, np.zeros(count, position)) if c is not None)
    return {
        "classes": classes,
        "layers": layers,
        "sites": sites and tuple(sites),
        "names": None if names is None else neuron_names(names, width),
        **{key: header.get(key) for key in ("strict", *_TEXTS)},
        "_widths": widths,
        "_packed": packed,
        "_predicted": groups,
        "_labels": labels,
        "_ties": table("ties", (len(layers),), max(widths), np.min_scalar_type(max(widths))),
        "_near_ties": table("near_ties", (), 1, bool),
        "_predicts": predicted is not None,
        "_site_layers": site_layers,
        "_earlier_fingerprints": tuple(earlier),
    }


def _counts(header: dict[str, Any], key: str, least: int) -> tuple[int, ...]:
    values = header.get(key)
    listed = values if isinstance(values, list) else []
    _require(bool(listed) and all(type(n) is int and n >= least for n in listed), key)
    return tuple(listed)


def _require(condition: bool, part: str) -> None:
    if not condition:
        raise InputError(f"the capture file is damaged, in its {part}: capture the words again")
