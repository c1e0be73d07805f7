"""The true code of a network on a box: every word that some input in it gives."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from types import MappingProxyType

import numpy as np

from nialg import limits
from nialg.codes.code import Code
from nialg.errors import DisagreementError, UndecidedError
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import Label
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.problem import Problem
from nialg.regions.search import UNSETTLED, Progress, Search
from nialg.regions.space import Space
from nialg.regions.witness import Witness


@public("nialg")
class ReachableCode(Code):
    """A code with a witness for each word. It equals the plain `Code` of the same words."""

    __slots__ = ("_undecided", "_witnesses")
    _undecided: tuple[str, ...]
    _witnesses: dict[str, Witness]

    @staticmethod
    def _of(
        witnesses: dict[str, Witness], undecided: Iterable[str], neurons: int
    ) -> "ReachableCode":
        digits = np.frombuffer("".join(witnesses).encode(), np.uint8).reshape(-1, neurons)
        code = ReachableCode(digits == ord("1"), neurons=neurons)
        code._witnesses = dict(sorted(witnesses.items()))
        code._undecided = tuple(sorted(set(undecided) - set(witnesses)))
        return code

    @property
    def witnesses(self) -> Mapping[str, Witness]:
        """For each word, an input that gives it."""
        return MappingProxyType(self._witnesses)

    @property
    def undecided(self) -> tuple[str, ...]:
        """In a partial result, patterns such as 10** that match every reachable word it lacks."""
        return self._undecided

    def __repr__(self) -> str:
        if not self._undecided:
            return super().__repr__()
        return f"<Partial code: {len(self):,} words, {len(self._undecided):,} undecided patterns>"


def reachable_code(
    network: AnyModel,
    box: Box,
    *,
    predicted: Label = None,
    layers: Layers = None,
    strict: bool = False,
    timeout: float | None = None,
    progress: Progress = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> ReachableCode:
    """List every word that some input in the box gives, each with such an input.

    Args:
        network: A `Network`, or a torch module or `MLPClassifier` that is a plain chain of
            dense layers. Its activations must be ReLU or leaky ReLU.
        box: The inputs, in the units that the network takes.
        predicted: Count only the inputs of this class. By default every input counts.
        layers: The hidden layers whose neurons are x1, x2, ... By default, all of them.
        strict: Whether a neuron fires only above 0, and not at 0.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work. The shares sum to 1.
        jobs: The number of threads. By default, one for each core. It changes no result.
        executor: Runs the search instead of those threads, as Dask's `get_executor()` does.

    Returns:
        The code, whose `witnesses` has an input for each word.

    Raises:
        InputError: The network is of another kind, the box does not fit it, or an argument
            is malformed.
        UndecidedError: The time ran out, or a word could be neither confirmed nor ruled out.
            Its `partial` is the code so far.

    Examples:
        >>> from nialg import Network
        >>> code = reachable_code(Network([([[1], [-1]], None), ([[1, 1]], None)]), Box([-1], [1]))
        >>> code, code.witnesses["11"].point
        (Code(['01', '10', '11']), (0.0,))
    """
    with limits.time_limit(timeout):
        problem = Problem(
            network,
            box,
            about="words",
            predicted=predicted,
            layers=layers,
            strict=strict,
            jobs=jobs,
            executor=executor,
        )
        code, note = list_words(problem, progress)
    if note:
        raise UndecidedError(note, code)
    return code


def list_words(problem: Problem, progress: Progress) -> tuple[ReachableCode, str]:
    """Return the reachable words and, if the list may be incomplete, why."""
    found: dict[str, Witness] = {}
    search = Search(Space(problem, [problem.case]), watched=problem.kept, progress=progress)
    size = 256 + 32 * len(problem.box.lower) + 4 * len(problem.kept)  # bytes of a word and witness
    room = min(limits.MAX_WORDS, limits.MAX_MEMORY_BYTES // size)
    why = UNSETTLED
    try:
        for witness in search:
            if not problem.counts(witness):
                raise DisagreementError("an exact forward pass gives another class", witness)
            if len(found) >= room and witness.word not in found:
                code = ReachableCode._of(found, [*search.open(), witness.word], len(problem.kept))
                return code, (
                    f"there are more than {room:,} words: choose a smaller box or fewer layers, "
                    "or raise nialg.limits.MAX_WORDS and MAX_MEMORY_BYTES"
                )
            found.setdefault(witness.word, witness)
    except UndecidedError as error:
        why = str(error)
    code = ReachableCode._of(found, search.open(), len(problem.kept))
    note = (
        f"{why}: {len(code):,} words are confirmed, "
        f"and {len(code.undecided):,} words or patterns of words are undecided"
    )
    return code, note if code.undecided else ""
