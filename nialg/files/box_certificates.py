"""Writing and checking certificates of proofs on a box. docs/box-certificates.md has the format."""

import io
import json
import os
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from nialg import limits
from nialg.checker import check_box
from nialg.errors import InputError, LimitError
from nialg.models.protocol import AnyModel
from nialg.networks.classes import listing
from nialg.networks.network import Network
from nialg.regions.conditions import Condition
from nialg.regions.problem import Problem, piecewise_linear
from nialg.regions.search import Proof, Search
from nialg.storage.reading import FilePath
from nialg.storage.writing import check_writable, write_atomically


class Certificate:
    """The claims that have been proved about one network. With no path, it keeps nothing."""

    def __init__(self, path: FilePath | None, source: FilePath | None = None) -> None:
        if path is not None and not isinstance(path, str | os.PathLike):
            raise InputError(f"expected the path of a certificate, not a {type(path).__name__}")
        if path is not None:
            check_writable(path)
            with suppress(OSError, TypeError):
                if source is not None and os.path.samefile(path, source):
                    raise InputError(f"cannot write {path}: that would overwrite one of the inputs")
        self._path, self.wanted = path, path is not None
        self._claims: list[dict[str, Any]] = []
        self._proofs: list[Proof] = []

    def add(self, problem: Problem, statement: dict[str, Any], searches: Sequence[Search]) -> None:
        """Keep a claim, with the finished search for each of its goals."""
        if self.wanted:
            box = [[str(Fraction(bound)) for bound in end] for end in problem.bounds]
            neurons = [] if "cases" in statement else (problem.kept + 1).tolist()
            self._claims.append({"box": box, "neurons": neurons, **statement})
            self._proofs += [search.proof() for search in searches]
            self._problem = problem

    def write(self) -> None:
        """Write the file, if one is wanted."""
        if self._path is None:
            return
        if not self._claims:
            raise InputError("there is no claim to put in the certificate")
        net = as_checked(self._problem.network, self._problem.strict)
        manifest = {
            "format": check_box.FORMAT,
            "kind": "box",
            "slopes": net.slopes[1:-1],
            "threshold": net.threshold,
            "lowest_wins": net.lowest_wins,
            "strict": net.strict,
            "claims": self._claims,
            "integers": [[f"{n:x}" for n in proof.integers] for proof in self._proofs],
        }
        members = {"manifest.json": json.dumps(manifest).encode()}
        arrays = {f"layers/{k}.npy": layer for k, layer in enumerate(net.maps, 1)}
        arrays |= {f"proofs/{k}.npy": proof.steps for k, proof in enumerate(self._proofs)}
        for name, array in arrays.items():
            np.save(buffer := io.BytesIO(), np.ascontiguousarray(array, "<f8"))
            members[name] = buffer.getvalue()
        if sum(map(len, members.values())) > check_box.MAX_BYTES:
            raise LimitError("the checker would refuse so large a certificate: split the box")
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, data in members.items():  # with no date, so that the bytes repeat
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
        write_atomically(self._path, buffer.getvalue())


def as_checked(network: Network, strict: bool) -> check_box.Network:
    """Return a network in the checker's form."""
    maps = [np.column_stack([bias, weights]) for weights, bias in network.layers]
    slopes = [1.0, *(float(activation.slope) for activation in network.activations), 1.0]
    return check_box.Network(maps, slopes, network.output_threshold, network.lowest_wins, strict)


def written(condition: Condition, outputs: int) -> tuple[list[str], bool]:
    """Return a condition as a certificate has it."""
    weights = dict(condition.terms)
    row = [condition.bias, *(weights.get(output, 0) for output in range(outputs))]
    return list(map(str, row)), condition.strict


def is_about_a_box(path: FilePath) -> bool:
    """Whether a file looks like a certificate on a box. The checkers say what is wrong with it."""
    with suppress(Exception):  # zipfile raises many kinds on a damaged file
        return os.path.isfile(path) and zipfile.Path(path, "layers/1.npy").exists()
    return False


def box_verdict(
    path: FilePath, model: AnyModel | None
) -> tuple[tuple[str, ...], str, tuple[str, ...]]:
    """Return what is established, why the certificate is rejected, and what is not established."""
    network = None if model is None else piecewise_linear(model)
    theirs, established, flaw = check_box.verdict(path, limits.checkpoint)
    if network is None or flaw:
        return tuple(established), flaw, check_box.NOT_ESTABLISHED
    ours, caveats = as_checked(network, False), check_box.NOT_ESTABLISHED[1:-1]
    pairs = zip(ours.maps, theirs.maps, strict=False)
    differences = {
        "number of layers": len(ours.maps) != len(theirs.maps),
        **{f"layer {k}": not np.array_equal(*pair) for k, pair in enumerate(pairs, 1)},
        "activations": ours.slopes != theirs.slopes,
        "output threshold": ours.threshold != theirs.threshold,
        "choice of the lowest output (--lowest-wins)": ours.lowest_wins != theirs.lowest_wins,
    }
    if found := [what for what, differs in differences.items() if differs]:
        return (), f"it is about another network, which differs in its {found[0]}", caveats
    less = " without its final softmax, sigmoid or tanh: Y_j are the values before that"
    labels = f" (its classes, from number 0, are {listing(network.classes)})"
    return (
        ("the network is the given model" + labels + less * network.logits, *established),
        "",
        caveats,
    )
