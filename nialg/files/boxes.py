"""Reading a box of inputs from a VNN-LIB or JSON file, and a whole VNN-LIB property."""

import json
import re

from nialg.errors import InputError
from nialg.files.vnnlib import exact_number, from_vnnlib, mentions_outputs, specification_from
from nialg.networks.box import Box
from nialg.regions.conditions import ALWAYS, Specification
from nialg.storage.reading import FilePath, as_json, as_text, opened


def read_box(path: FilePath) -> Box:
    """Read a box of inputs from a file.

    Args:
        path: A VNN-LIB 1.0 property, whose bounds on inputs are read, or JSON of the form
            `{"lower": [...], "upper": [...]}`. Either may be gzipped.

    Returns:
        The box. It keeps the file's decimals exactly, and proofs are about those.

    Raises:
        InputError: The file is malformed, or its inputs do not form one closed box.

    Examples:
        >>> import pathlib, tempfile
        >>> text = "(declare-const X_0 Real) (assert (>= X_0 -1)) (assert (<= X_0 0.5))"
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = pathlib.Path(folder, "box.vnnlib").write_text(text)
        ...     read_box(pathlib.Path(folder, "box.vnnlib"))
        Box([-1.0], [0.5])
    """
    return load_box(path)[0]


def load_box(path: FilePath) -> tuple[Box, bool]:
    """Return a file's box, and whether it also has conditions on outputs, which are left out."""
    with opened(path) as data:
        text = as_text(data)
        if not re.match(r"\s*[\[{]", text):
            return from_vnnlib(text), mentions_outputs(text)
        value = as_json(text)
        if not isinstance(value, dict) or not {"lower", "upper"} <= value.keys():
            raise InputError('a box in JSON is {"lower": [...], "upper": [...]}')
        Box(value["lower"], value["upper"])  # so that a fault is reported in the user's numbers
        value = json.loads(text, parse_float=exact_number, parse_int=exact_number)
        return Box(value["lower"], value["upper"]), False


def read_specification(path: FilePath) -> Specification:
    """Read all of a VNN-LIB property: its boxes, and the conditions on outputs in each."""
    with opened(path) as data:
        asked = specification_from(as_text(data))
    conditions = (each for _, cases in asked.parts for case in cases for each in case)
    declared = asked.outputs - len(asked.related)
    if all(each == ALWAYS or (each.terms and each.terms[0][0] >= declared) for each in conditions):
        raise InputError(
            f"{path} has no condition on the outputs, so there is no property to check. "
            "To use it as a box, pass it to --box (nialg.read_box)"
        )
    return asked
