"""A VNN-LIB property: does any input in its boxes meet its conditions on the outputs?"""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from nialg import limits
from nialg.errors import DisagreementError, InputError, UndecidedError
from nialg.files.box_certificates import Certificate, written
from nialg.files.boxes import read_specification
from nialg.models.protocol import AnyModel
from nialg.public import public
from nialg.regions.conditions import ALWAYS, Case, Condition
from nialg.regions.probe import near_faces
from nialg.regions.problem import Problem
from nialg.regions.search import Progress, Search
from nialg.regions.space import Space
from nialg.regions.witness import Witness, spelled
from nialg.storage.reading import FilePath
from nialg.verify.box.report import InputCounterexample, portion, search_route
from nialg.verify.report import Report, Route, merged


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SpecificationReport(Report):
    """The verdict on a VNN-LIB property.

    Attributes:
        outputs: The network's outputs at the counterexample, or None if there is none.
    """

    claim = "No input meets the conditions of the property"

    outputs: tuple[float, ...] | None = None
    counterexamples: tuple[InputCounterexample, ...] = ()

    @property
    def answer(self) -> str:
        """The verdict in the competition's words: "unsat", "sat" or "unknown"."""
        return {"holds": "unsat", "refuted": "sat", "undecided": "unknown"}[self.status]

    def figures(self) -> dict[str, Any]:
        return {"answer": self.answer, "outputs": self.outputs and list(self.outputs)}

    def findings(self) -> list[str]:
        there = (
            f"; the counterexample's outputs are {spelled(self.outputs)}" if self.outputs else ""
        )
        return [f"Answer: {self.answer}{there}"]


def specification(
    network: AnyModel,
    path: FilePath,
    *,
    timeout: float | None = None,
    progress: Progress = None,
    certificate: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> SpecificationReport:
    """Check a VNN-LIB property. It holds ("unsat") if no input meets the file's conditions.

    Args:
        network: A `Network`, or a torch module or `MLPClassifier` that is a plain chain of
            dense layers. Its activations must be ReLU or leaky ReLU.
        path: A VNN-LIB 1.0 file, with bounds on inputs and linear conditions on outputs, joined
            by `and` and `or`. Its decimals are exact.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work. The shares sum to 1.
        certificate: A file in which to write the proof for `nialg check`, if the claim holds.
        jobs: The number of threads. By default, one for each core. It changes no result.
        executor: Runs the search instead of those threads, as Dask's `get_executor()` does.

    Returns:
        A report. Its counterexample is an input that meets the conditions ("sat").

    Raises:
        InputError: The file is malformed or says nothing of the outputs, or the network is of
            another kind or does not fit the file. If the model ends in a softmax, sigmoid or tanh,
            the file may only compare outputs with each other.

    Examples:
        >>> import pathlib, tempfile
        >>> from nialg import Network
        >>> net = Network([([[1], [-1]], None), ([[1, 1]], None)])  # |x|
        >>> text = "(declare-const X_0 Real) (declare-const Y_0 Real) (assert (<= -1 X_0 1))"
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = pathlib.Path(folder, "p.vnnlib").write_text(f"{text} (assert (>= Y_0 2))")
        ...     specification(net, f"{folder}/p.vnnlib").answer
        'unsat'
    """
    record, searches = Certificate(certificate, source=path), list[Search]()

    def report(**fields: Any) -> SpecificationReport:
        fields.setdefault("routes", merged(map(search_route, searches)))
        return SpecificationReport(**fields)

    try:
        with limits.time_limit(timeout):
            parts = _parts(network, path, partial(Problem, jobs=jobs, executor=executor))
            for problem, cases in parts:
                for point in near_faces(problem, cases):
                    witness = problem.witness(point)[0]
                    if problem.meets(witness.point, cases):
                        route = Route("probe", "flint", 1, 1, "properties")
                        return report(routes=(route,), **_refutation(problem, witness))
            for problem, cases in parts:
                space = Space(problem, cases, record=record.wanted)
                searches.append(search := Search(space, progress=portion(progress, len(parts))))
                for witness in search:
                    if not problem.meets(witness.point, cases):
                        raise DisagreementError("the witness meets no case of the file", witness)
                    return report(**_refutation(problem, witness))
                if search.complete:
                    outputs = problem.network.sizes[-1]
                    rows = [[written(each, outputs) for each in case] for case in cases]
                    record.add(problem, {"cases": rows}, [search])
    except UndecidedError as error:
        return report(status="undecided", note=str(error))
    if notes := [search.note for search in searches if not search.complete]:
        return report(status="undecided", note=notes[0])
    record.write()
    return report(status="holds")


def _parts(
    network: AnyModel, path: FilePath, pose: partial[Problem]
) -> list[tuple[Problem, list[Case]]]:
    """Read the file's boxes, each with its cases, and refuse a file that does not fit."""
    asked, parts = read_specification(path), []
    if not any(chain(*(cases for _, cases in asked.parts))):
        raise InputError(
            f"{path} has no condition on the outputs, so there is no property to check. "
            "To use it as a box, pass it to --box (nialg.read_box)"
        )
    for box, cases in asked.parts:
        limits.checkpoint()
        network = (problem := pose(network, box)).network
        if asked.outputs != network.sizes[-1]:
            raise InputError(
                f"{path} declares {asked.outputs} outputs, but the network has {network.sizes[-1]}"
            )
        if problem.network.logits and not all(map(_is_comparison, chain(*cases))):
            raise InputError(
                f"{path} has a condition on the values of the outputs, but the model ends in a "
                "softmax, sigmoid or tanh, which nialg leaves out. Only comparisons such as "
                "(<= Y_0 Y_1) mean the same without it. For a property of the values before it, "
                "export the model without it, or pass network.replace(logits=False)"
            )
        parts.append((problem, [case or (ALWAYS,) for case in cases]))
    return parts


def _is_comparison(condition: Condition) -> bool:
    """Whether a condition depends only on the order of two outputs."""
    weights = [weight for _, weight in condition.terms]
    return len(weights) == 2 and sum(weights) == condition.bias == 0


def _refutation(problem: Problem, witness: Witness) -> dict[str, Any]:
    found = InputCounterexample._of("an input meets the conditions", witness)
    outputs = tuple(problem.exact.values([witness.point])[-1][0].tolist())
    return {"status": "refuted", "counterexamples": (found,), "outputs": outputs}
