"""A VNN-LIB property: does any input in its boxes meet its conditions on the outputs?"""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from nialg import limits
from nialg.errors import UndecidedError
from nialg.files.box_certificates import written
from nialg.files.boxes import read_specification
from nialg.files.properties import fitted
from nialg.models.protocol import AnyModel
from nialg.networks.network import Network
from nialg.public import public
from nialg.regions.conditions import Case
from nialg.regions.problem import Problem, piecewise_linear
from nialg.regions.rounded import RoundedPass
from nialg.regions.search import Progress
from nialg.regions.witness import Witness, spelled
from nialg.storage.reading import FilePath
from nialg.verify.box.claim import Claim, Tools
from nialg.verify.box.driver import decide
from nialg.verify.box.report import BoxReport, InputCounterexample, against


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SpecificationReport(BoxReport):
    """The verdict on a VNN-LIB property.

    Attributes:
        outputs: The network's outputs at the counterexample, or None if there is none. They are
            those before any final softmax, sigmoid or tanh.
    """

    claim = "No input meets the conditions of the property"

    outputs: tuple[float, ...] | None = None

    @property
    def answer(self) -> str:
        """The verdict in the competition's words: "unsat", "sat" or "unknown"."""
        return {"holds": "unsat", "refuted": "sat", "undecided": "unknown"}[self.status]

    def figures(self) -> dict[str, Any]:
        return {"answer": self.answer, "outputs": self.outputs and list(self.outputs)}

    def findings(self) -> list[str]:
        if self.outputs is None:
            return [f"Answer: {self.answer}"]
        return [f"Answer: {self.answer}; the counterexample's outputs are {spelled(self.outputs)}"]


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
        path: A VNN-LIB 1.0 file, with bounds on inputs and linear conditions on inputs and
            outputs, joined by `and` and `or`. Its decimals are exact.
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
            the file may only compare outputs with each other, or a sigmoid's with a number.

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
    whole, each = decide(
        _claims(network, path, jobs=jobs, executor=executor),
        timeout=timeout,
        progress=progress,
        certificate=certificate,
        source=path,
        jointly=True,
    )
    outputs = next((claim.outputs for claim, verdict in each if verdict.counterexamples), None)
    return SpecificationReport(outputs=outputs, **whole.fields())


@dataclass(eq=False)
class _Avoids(Claim):
    """No input in one of a property's boxes meets any of its cases."""

    unit = "properties"

    problem: Problem  # whose network may have some inputs as further outputs
    cases: tuple[Case, ...]
    to_refute: tuple[Case, ...]  # the same, but a hair narrower if they undo a sigmoid
    network: Network  # the user's
    outputs: tuple[float, ...] | None = None  # at the counterexample

    def suspects(self, tools: Tools, progress: Progress) -> Iterator[Witness]:
        for witness in tools.search(self.cases, progress=progress):
            if self.cases != self.to_refute and not self.breaks(witness, self.problem):
                raise UndecidedError("an output is too close to a condition's number to tell")
            yield witness

    def breaks(self, witness: Witness, arithmetic: Problem | RoundedPass) -> bool:
        return arithmetic.meets(witness.point, self.to_refute)

    def counterexample(self, witness: Witness) -> InputCounterexample:
        problem = self.problem
        if problem.network is not self.network:
            problem = Problem(self.network, problem.box, about="values")
            witness, _ = problem.witness(witness.point)
        self.outputs = tuple(problem.exact.values([witness.point])[-1][0].tolist())
        return against("an input meets the conditions", witness)

    def statement(self) -> dict[str, Any]:
        return {"cases": written(self.cases, self.problem.network.sizes[-1])}


def _claims(network: AnyModel, path: FilePath, **options: Any) -> Iterator[_Avoids]:
    """Yield a claim for each of the file's boxes, unless the file does not fit the network."""
    asked = read_specification(path)
    network = piecewise_linear(network)
    searched, to_prove, to_refute = fitted(path, asked, network)
    first = Problem(searched, asked.parts[0][0], about="values", **options)
    parts = zip(to_prove.parts, to_refute.parts, strict=True)
    for (box, cases), (_, narrower) in limits.timed(parts):
        yield _Avoids(first if box is first.box else first.on(box), cases, narrower, network)
