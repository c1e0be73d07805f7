"""Writing and replaying certificates on a box. docs/reference/certificates.md has the format."""

import io
import json
import os
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np

from nialg import limits
from nialg.checker import check_box
from nialg.errors import InputError, LimitError
from nialg.networks.network import Network
from nialg.regions.conditions import Case
from nialg.regions.problem import Problem
from nialg.regions.search import Progress, Proof, Search
from nialg.storage.reading import FilePath
from nialg.storage.writing import check_writable, write_atomically

# An empty member that says the model ends in a sigmoid, which the claims have undone.
SIGMOID = "sigmoid"


class Certificate:
    """The claims that have been proved about one network. With no path, it keeps nothing."""

    def __init__(self, path: FilePath | None, source: FilePath | None = None) -> None:
        if path is not None:
            check_writable(path)
            with suppress(OSError, TypeError):
                if source is not None and os.path.samefile(path, source):
                    raise InputError(f"cannot write {path}: that would overwrite one of the inputs")
        self._path, self.wanted = path, path is not None
        self._claims: list[dict[str, Any]] = []
        self._proofs: list[Proof] = []

    def add(
        self, problem: Problem, statement: Callable[[], dict[str, Any]], searches: Sequence[Search]
    ) -> None:
        """Keep a claim, with the finished search for each of its goals."""
        if self.wanted:
            fields = statement()
            box = [[str(Fraction(bound)) for bound in end] for end in problem.bounds]
            neurons = [] if problem.about == "values" else (problem.kept + 1).tolist()
            self._claims.append({"box": box, "neurons": neurons, **fields})
            self._proofs += [search.proof() for search in searches]
            self._problem = problem

    def write(self) -> None:
        """Write the file, if one is wanted."""
        if self._path is None:
            return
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
        if self._problem.network.logits == "sigmoid":
            members[SIGMOID] = b""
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


def flaw_in(certificate: check_box.Certificate, progress: Progress) -> str:
    """Run the checker within the time limit, and report each share of its steps."""
    steps = sum(len(proof.steps) for proof in certificate.proofs)
    numbers = count()

    def pause() -> None:
        limits.checkpoint()
        if progress and next(numbers) < steps:  # the checker may go through a proof twice
            progress(1 / steps)

    return check_box.flaw_in(certificate, pause)


def as_checked(network: Network, strict: bool) -> check_box.Network:
    """Return a network in the checker's form."""
    maps = [np.column_stack([bias, weights]) for weights, bias in network.layers]
    slopes = [1.0, *(float(activation.slope) for activation in network.activations), 1.0]
    return check_box.Network(maps, slopes, network.output_threshold, network.lowest_wins, strict)


def written(cases: Sequence[Case], outputs: int) -> list[list[tuple[list[str], bool]]]:
    """Return cases as a certificate has them: each condition is a row, and whether it is strict."""

    def row(bias: Fraction, weights: dict[int, Fraction]) -> list[str]:
        return [str(bias), *(str(weights.get(output, 0)) for output in range(outputs))]

    return [[(row(bias, dict(terms)), strict) for terms, bias, strict in case] for case in cases]
