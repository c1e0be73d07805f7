"""The adapter for a torch module: read as a Network where that is exact, and otherwise at sites."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import torch

from nialg.errors import InputError
from nialg.models.batches import arrays_of, length, rows_of
from nialg.models.network_model import NetworkModel
from nialg.models.protocol import INPUT, Array, Defaults, Feed, Head, Model, Receive, Scores, Tap
from nialg.models.torch import fingerprints, kinds
from nialg.models.torch.running import ModelError, Runner
from nialg.models.torch.sites import TorchSites
from nialg.models.torch.steps import Conversion
from nialg.networks.grading import HEAD
from nialg.networks.network import Network

_NEEDS_BATCH = 'a torch model shows its head only as it runs: capture some inputs at="@head"'


class TorchModel(Model):
    """A torch module in eval mode. A small pass on its first inputs shows how to read it."""

    def __init__(self, module: Any) -> None:
        self._runner = Runner(module)
        self._kind: object = None  # of the inputs that were surveyed

    def places(self) -> dict[str, str]:
        if isinstance(self._runner.model, torch.jit.ScriptModule):
            raise InputError(
                "a TorchScript module takes no hooks, so it has no sites: pass the module that it "
                "was made from, or export it to ONNX"
            )
        return {
            name: type(module).__name__ for name, module in self._runner.modules.items() if name
        }

    def default_sites(self, feed: Feed) -> Defaults | Model:
        self._meet(feed)
        trace = self._trace
        if network := self._exact():
            return NetworkModel(network)
        if trace.hidden and not isinstance(feed, tuple | dict):
            self._sites.checks_each_batch = True
            names = tuple(trace.sites(layer)[-1] for layer in trace.hidden)
            parts = self._runner.modules.items()
            unread = tuple(name for name, part in parts if isinstance(part, kinds.CONVOLUTIONS))
            return Defaults(names, named=False, unread=unread)
        # A squashing that makes the scores counts only if there is no other activation.
        applied = sorted(trace.applied, key=lambda each: each not in trace.squashings)
        names = tuple(trace.sites(each)[-1] for each in applied)
        if modules := [name for name in names if not kinds.is_operator(name)]:
            return Defaults((modules[-1],), dense=False)
        raise InputError(
            "nialg finds no dense hidden layer and no activation module in this model: name the "
            "modules to read with at= (--at), as nialg.sites (nialg sites) lists them"
        )

    def by_name(self, feed: Feed) -> Mapping[str, Array]:
        return self._runner.by_name(feed)

    def hidden_layers(self) -> Mapping[str, int]:
        head = NetworkModel(network).hidden_layers().get(HEAD) if (network := self._exact()) else 0
        return self._layers | ({HEAD: head} if head else {})

    def tap(self, feed: Feed, names: Collection[str], receive: Receive, start: int) -> list[Scores]:
        self._meet(feed)
        calls = [name for name in self._trace.names if name.partition("#")[0] in names]
        are_layers = set(calls) <= set(self._layers)
        are_layers &= not any(name.endswith(INPUT) for name in names)
        network = self._exact() if are_layers and (calls or HEAD in names) else None
        self.rounds = network is None
        if network:
            self.refusal = ""
            return self._tap_network(network, feed, calls, HEAD in names, receive, start)
        candidates = self._sites.tap(feed, names, receive)
        self.skipped, self.refusal = self._sites.skipped, self._sites.refusal
        return candidates

    def _tap_network(
        self,
        network: Network,
        feed: Feed,
        calls: list[str],
        head: bool,
        receive: Receive,
        start: int,
    ) -> list[Scores]:
        """Read hidden layers, and perhaps the head, from the Network that the module is."""
        taps: dict[str, Tap] = {}
        sites = {call: f"layer {self._layers[call]}" for call in calls}
        if head:
            sites[HEAD] = HEAD
        scores = NetworkModel(network).tap(
            feed, set(sites.values()), lambda tap: taps.update({tap.name: tap}), start
        )
        if head:  # which is refused if the wrong thing follows the last layer
            taps[HEAD] = taps[HEAD]._replace(non_negative=self.head(feed).non_negative)
        for call, site in sites.items():
            receive(taps[site]._replace(name=call.partition("#")[0]))
        return scores

    def head(self, feed: Feed | None = None) -> Head:
        if feed is None and self._kind is None:
            if (network := self.network()) is None:
                raise InputError(_NEEDS_BATCH)
            feed = np.zeros((2, network.sizes[0]))
        if feed is not None:
            self._meet(feed)
        if self._sites.head is None and feed is not None:
            try:
                self._sites.trace_head(rows_of(feed, [0, min(1, length(feed) - 1)]))
            except ModelError:  # it may insist on the size of its batch
                self._sites.trace_head(feed)
        if self._sites.head is None:
            raise InputError(_NEEDS_BATCH)
        return self._sites.head

    def fingerprint(self) -> str:
        if network := self._chain():
            return NetworkModel(network).fingerprint()
        return fingerprints.whole(self._runner.model, self._trace)

    def earlier_fingerprints(self) -> tuple[str, ...]:
        return fingerprints.earlier(self._runner.model, None if self._chain() else self._trace)

    def network(self, *, exact: bool = False) -> Network | None:
        runner = Runner(self._runner.model)
        runner.mutes = False  # no data shows that the user's hooks only watch
        matrices = [p for p in runner.model.parameters() if not torch.nn.parameter.is_lazy(p)]
        for width in dict.fromkeys(matrix.shape[1] for matrix in matrices if matrix.ndim == 2):
            if conversion := _converted(runner, width):
                if exact and conversion.folded:
                    raise InputError(
                        "folding the module's normalisation into its layers rounds their weights: "
                        "pass nialg.load_network(module), and the verdict is about that network"
                    )
                return conversion.network
        return None

    def _meet(self, feed: Feed) -> None:
        """Survey the model, unless that was done for inputs of this kind."""
        kind = [(array.ndim, array.dtype) for array in arrays_of(feed)]
        if kind != self._kind:
            self._trace = self._runner.survey(feed)
            self._kind = kind
            self._sites = TorchSites(self._runner, self._trace)
            self._conversion = self._trace.conversion()
            numbered = enumerate(self._trace.hidden, 1)
            self._layers = {name: k for k, layer in numbered for name in self._trace.sites(layer)}

    def _chain(self) -> Network | None:
        """Return the Network that the survey found, unless hooks make the model another."""
        hooks_act = self._runner.hooks and not self._runner.mutes
        return self._conversion.network if self._conversion and not hooks_act else None

    def _exact(self) -> Network | None:
        """Return that Network if it gives the model's own words, and no hook waits for a pass."""
        # Half precision rounds so much that its words are not those of exact arithmetic.
        runs = self._runner.hooks or self._runner.precision.itemsize < 4
        return None if runs or not self._conversion or self._conversion.folded else self._chain()


def _converted(runner: Runner, width: int) -> Conversion | None:
    """Return the module's Network for inputs of `width` values, if it is the same on all probes."""
    # A forward may treat images otherwise than rows, or look at the batch's size. A Network cannot.
    # One feature is no image: a dense layer would run on its last axis, and keep the rest.
    sides = [(depth, math.isqrt(width // depth)) for depth in (1, 3) if width > 1]
    images = [(3, depth, side, side) for depth, side in sides if depth * side**2 == width]
    random, found = np.random.default_rng(0), set()
    for shape in (2, width), (5, width), *images:
        conversion = None
        with suppress(ModelError):  # capture reports whatever is wrong with the module itself
            probes = random.normal(size=shape)
            runner.survey(probes)
            conversion = runner.trace(probes).conversion()
        if conversion is None:
            return None
        found.add(conversion)
    return found.pop() if len(found) == 1 else None
