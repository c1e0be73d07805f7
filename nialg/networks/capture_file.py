"""Capture files: a .npz archive of plain arrays, whose first member is a header in JSON."""

import io
import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import neuron_count, pack
from nialg.errors import InputError
from nialg.networks import grading
from nialg.networks.classes import classes_among
from nialg.networks.neurons import neuron_names
from nialg.storage.array_files import read_arrays
from nialg.storage.reading import FilePath, about, as_json, opened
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
    if not isinstance(fields["preprocessing"], str | None):
        raise InputError(f"preprocessing must be text, not {fields['preprocessing']!r:.60}")
    octets = np.ascontiguousarray(fields["_packed"]).view(np.uint8)
    tables = {
        "words": octets[:, : -(-sum(fields["_widths"]) // 8)],
        "predicted": fields["_predicted"] if fields["_predicts"] else None,
        **{name: fields[f"_{name}"] for name in ("labels", "ties", "near_ties", "places")},
    }
    arrays = {name: table for name, table in tables.items() if table is not None}
    header = {
        "version": VERSION,
        "arrays": list(arrays),
        **{key: fields[f"_{key}"] for key in ("widths", "site_layers", "earlier_fingerprints")},
        **{key: fields[key] for key in ("classes", "layers", "strict", "sites", "names", *_TEXTS)},
        **{key: fields[key] for key in ("thresholds", "skip_tokens")},
        **{key: fields[f"_{key}"] for key in ("axis", "batch_form")},
    }
    stream = io.BytesIO()
    members: dict[str, Any] = {_HEADER: np.array(json.dumps(header)), **arrays}
    np.savez(stream, **members)
    write_atomically(path, stream.getvalue())


def read_fields(path: FilePath) -> dict[str, Any]:
    """Read a capture file, as the arguments of Capture's constructor."""
    with opened(path) as data:
        is_ours = data.startswith(b"PK\3\4") and data[_NAME] == _HEADER.encode()
        with about("the capture file cannot be read, and may be cut short"):
            arrays = read_arrays(data) if is_ours else None
        if arrays is None or _HEADER not in arrays:
            raise InputError(
                "this is not a capture file, as Capture.save and nialg capture write; "
                "Capture.from_words makes a capture from bits of your own"
            )
        header = as_json(str(arrays.pop(_HEADER)).encode())
        version: Any = header.get("version") if isinstance(header, dict) else None
        _require(type(version) is int and version >= 1, "version")
        if version > VERSION:
            raise InputError(
                f"this capture file has version {version}, and this nialg reads "
                f"versions 1 to {VERSION}: upgrade nialg"
            )
        _require(header.get("arrays") == list(arrays), "list of arrays")
        return _fields(header, arrays)


def _fields(header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Check every field, since the rest of nialg trusts a Capture."""
    layers, widths = _listed(header, "layers", int), _listed(header, "widths", int)
    sites, site_layers = _listed(header, "sites", str), _listed(header, "site_layers", int)
    earlier = _listed(header, "earlier_fingerprints", str)
    is_sound = {
        "layers": layers and layers[0] >= 0 and layers == tuple(sorted(set(layers))),
        "widths": widths and min(widths) > 0,
        "layers or widths": len(layers) == len(widths),
        "sites": header.get("sites") is None or len(sites) == len(layers),
        "site_layers": header.get("site_layers") is None
        or (len(site_layers) == len(layers) and all(layer > 0 for layer in site_layers)),
        "strict": isinstance(header.get("strict"), bool),
        "axis": header.get("axis") is None or type(header["axis"]) is int,
        "classes": isinstance(header.get("classes"), list),
        **{key: isinstance(header.get(key), str | None) for key in (*_TEXTS, "batch_form")},
    }
    for part, condition in is_sound.items():
        _require(bool(condition), part)
    classes, width = classes_among([], header["classes"]), neuron_count(sum(widths))
    names = None if header.get("names") is None else neuron_names(header["names"], width)
    thresholds = None
    if header.get("thresholds") is not None:
        rows = _listed(header, "thresholds", list)
        with about("the capture file is damaged"):
            thresholds = grading.checked(rows, widths, names, header["strict"])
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
        "sites": sites or None,
        "names": names,
        "thresholds": thresholds,
        "skip_tokens": _listed(header, "skip_tokens", int),
        "_axis": header.get("axis"),
        "_batch_form": header.get("batch_form"),
        "_places": table("places", (2,), 2**32 - 1, np.uint32),
        **{key: header.get(key) for key in ("strict", *_TEXTS)},
        "_widths": widths,
        "_packed": packed,
        "_predicted": groups,
        "_labels": labels,
        "_ties": table("ties", (len(layers),), max(widths), np.min_scalar_type(max(widths))),
        "_near_ties": table("near_ties", (), 1, bool),
        "_predicts": predicted is not None,
        "_site_layers": site_layers or None,
        "_earlier_fingerprints": earlier,
    }


def _listed(header: dict[str, Any], key: str, kind: type) -> tuple[Any, ...]:
    """Return a list in the header, whose entries must have one type. A missing list is empty."""
    values = [] if header.get(key) is None else header[key]
    _require(isinstance(values, list) and all(type(value) is kind for value in values), key)
    return tuple(values)


def _require(condition: bool, part: str) -> None:
    if not condition:
        raise InputError(f"the capture file is damaged, in its {part}: capture the words again")
