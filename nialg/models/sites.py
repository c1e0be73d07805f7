"""The places at which a model can be read, and choosing among them by name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from fnmatch import filter as matching
from typing import NamedTuple, TypeAlias

from nialg.errors import InputError
from nialg.models.adapters import as_model
from nialg.models.batches import Inputs, chunks, rows_of
from nialg.models.protocol import INPUT, AnyModel, Defaults, Model, Tap, numbered
from nialg.networks.grading import HEAD
from nialg.public import public

# One name or glob, or several. None leaves the choice to nialg.
At: TypeAlias = str | Iterable[str] | None


@public("nialg")
class Site(NamedTuple):
    """A place that `capture` can read: a torch module, an ONNX tensor or a Network's layer.

    Attributes:
        name: What to pass as `at`. The calls of a module that runs several times end in #1, #2.
        shape: The shape of its values for one input, without the axis of the batch.
        kind: The type of the module or operator, such as "ReLU".
    """

    name: str
    shape: tuple[int, ...]
    kind: str


def sites(model: AnyModel, inputs: Inputs) -> list[Site]:
    """List the places at which a model can be read, by running it on its first two inputs.

    Args:
        model: A model, as for `capture`.
        inputs: Inputs, as for `capture`.

    Returns:
        The sites that give a row of real numbers for each input, in the order of their calls.

    Raises:
        InputError: The model cannot be read, or it fails on the inputs.

    Examples:
        >>> from nialg import Network
        >>> sites(Network([([[1], [-1]], None), ([[1, -1]], None)]), [[2], [-3]])
        [Site(name='layer 1', shape=(2,), kind='relu')]
    """
    adapter, found = as_model(model), []
    kinds = adapter.places()

    def receive(tap: Tap) -> None:
        found.append(Site(tap.name, tuple(tap.values.shape[1:]), kinds[tap.name]))

    first = next(chunks(adapter.accept(inputs), None, several=True))
    adapter.tap(rows_of(first.inputs, slice(2)), kinds, receive, 0)
    names = numbered([site.name for site in found])
    return [site._replace(name=name) for site, name in zip(found, names, strict=True)]


class Choice:
    """The sites that `at` asks for. The model must hand over `names`."""

    def __init__(self, model: Model, at: At | Defaults) -> None:
        if isinstance(at, Defaults):  # these may be operators, which a user cannot name
            texts = list(at.names)
            places = {name.partition("#")[0]: "" for name in texts}
        else:
            patterns = list(at) if isinstance(at, Iterable) and not isinstance(at, str) else [at]
            texts = [pattern for pattern in patterns if isinstance(pattern, str)]
            if not texts or texts != patterns:
                raise InputError(
                    f"at must be the name of a site, or a list of names, not {at!r:.60}; "
                    "nialg.sites lists them, each with its .name"
                )
            places = {} if texts == [HEAD] else model.places()  # even TorchScript has a head
        # Each pattern asks for pairs of a name and a call, counted from 1. Call 0 is every call.
        self._asked = {text: _matches(text, places) for text in texts}
        self._calls = {pair for pairs in self._asked.values() for pair in pairs}
        self.names = {name for name, _ in self._calls}

    def wants(self, name: str, call: int) -> bool:
        """Tell whether this call of a site, counted from 1, was asked for."""
        return (name, 0) in self._calls or (name, call) in self._calls

    def check(self, calls: Counter[str], skipped: Mapping[str, str]) -> None:
        """Refuse a pattern that a pass with so many calls of each site has not met."""
        for pattern, pairs in self._asked.items():
            if not any(calls[name] >= max(call, 1) for name, call in pairs):
                name = pairs[0][0]
                silent = "the model does not run it, or it has no row of numbers for each input"
                reason = skipped.get(name, silent)
                raise InputError(
                    f"the site {pattern!r} cannot be read: "
                    + (f"{name!r} has only {calls[name]} call(s)" if calls[name] else reason)
                    + "; nialg.sites lists those that can"
                )


def _matches(pattern: str, places: dict[str, str]) -> list[tuple[str, int]]:
    if pattern in places or pattern == HEAD:
        return [(pattern, 0)]
    one_call = re.fullmatch(r"(.+)#([1-9][0-9]{0,8})", pattern)
    glob, call = (one_call[1], int(one_call[2])) if one_call else (pattern, 0)
    if glob.endswith(INPUT) and glob not in (*places, HEAD + INPUT):
        found = _matches(glob.removesuffix(INPUT), places)
        return [(name + INPUT, own or call) for name, own in found]
    if not (names := [glob] if glob in places else matching(places, glob)):
        endings = [name for name in places if name.endswith(f".{glob}")]
        nearest = endings[-3:] or get_close_matches(glob, places, 3, 0)
        raise InputError(
            f"the model has no site {pattern!r:.80}"
            + (f": the nearest names are {', '.join(map(repr, nearest))}" if nearest else "")
            + "; nialg.sites (nialg sites) lists them all"
        )
    return [(name, call) for name in names]
