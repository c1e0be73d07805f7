"""The adapter for a torch module, and its Network when it is a plain chain of dense layers."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import torch

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.models.batches import head, one_array
from nialg.models.network_model import NetworkModel
from nialg.models.protocol import Defaults, Feed, Model, Reading, Tap, digest
from nialg.models.torch.forward import NotDenseError, TorchForward
from nialg.models.torch.kinds import hides_layers, is_convolution
from nialg.models.torch.sites import TorchSites
from nialg.networks.network import Network, evaluator


class TorchModel(Model):
    """A torch module in eval mode: `read` runs a float64 copy, and `tap` the module itself."""

    tolerance = 2.0**-40  # about the worst rounding error of a float64 sum of 8,000 terms

    def __init__(self, module: Any) -> None:
        self._module, self._sites = module, list[str]()
        self._tapped = False  # whether the latest batch was read at sites
        self._probability: bool | None = None  # whether a lone score is a sigmoid's

    @cached_property
    def _forward(self) -> TorchForward:
        return TorchForward(self._module)

    @cached_property
    def _hooks(self) -> TorchSites:
        return TorchSites(self._module)

    def places(self) -> dict[str, str]:
        return self._hooks.places()

    def tap(
        self, feed: Feed, names: Collection[str], receive: Callable[[Tap], None]
    ) -> torch.Tensor | None:
        scores = self._hooks.tap(feed, names, receive)
        self._tapped, self.skipped = True, self._hooks.skipped
        self.doubts = self._hooks.doubts
        if scores is not None and scores.shape[-1] == 1:
            if self._probability is None:
                self._probability = self._hooks.watch(head(feed)).ends_in_sigmoid
            return scores - 0.5 if self._probability else scores
        return scores

    def default_sites(self, feed: Feed) -> Defaults | None:
        if not isinstance(feed, tuple | dict):
            if not any(map(hides_layers, self._hooks.modules.values())):
                return None
            # A Hugging Face model returns no bare tensor, and may be too large to copy.
            with suppress(NotDenseError):
                hugging_face = hasattr(self._module, "save_pretrained")
                if not hugging_face and self._forward.has_layers(one_array(feed)):
                    return None
        last = self._hooks.watch(feed).last
        return None if last is None else Defaults((last,), dense=False)

    def unread(self, feed: Feed) -> list[str]:
        modules = self._hooks.modules.items()
        return [name for name, module in modules if is_convolution(module)]

    def read(self, inputs: Floats) -> Reading:
        reading = self._forward.read(inputs)
        self._sites, self._tapped = list(reading.sites), False
        return reading

    def fingerprint(self) -> str:
        if self._tapped:
            return self._hooks.fingerprint()
        # Unlike `network`, this trusts one pass that was made anyway: no proof rests on it.
        with suppress(InputError):
            if self._forward.steps is not None:
                return NetworkModel(self._forward.steps.chain().network()).fingerprint()
        module = self._forward.module
        tensors = [*module.parameters(), *module.buffers()]
        plain = [t for t in tensors if not torch.nn.parameter.is_lazy(t)]
        return digest(self._sites, (t.detach().to_dense().real.double().numpy() for t in plain))

    def network(self, *, exact: bool = False) -> Network | None:
        if exact and self._forward.skips_hooks:  # a hook may yet act on inputs not seen so far
            return TorchModel(self._forward.original).network(exact=True)
        network, folded = self._converted
        if exact and folded:
            raise InputError(
                "folding the module's normalisation into its layers rounds their weights: "
                "pass nialg.load_network(module), and the verdict is about that network"
            )
        return network

    @cached_property
    def _converted(self) -> tuple[Network | None, bool]:
        """The Network, if there is one, and whether steps were folded to make it.

        Every operator must be one that a Network can hold, and the two must agree on probes.
        """
        forward, parameters = self._forward, self._forward.module.parameters()
        matrices = (p for p in parameters if not torch.nn.parameter.is_lazy(p) and p.ndim == 2)
        for width in dict.fromkeys(matrix.shape[1] for matrix in matrices):
            probes = np.random.default_rng(0).normal(size=(6, width))
            probes *= np.logspace(-2, 3, len(probes))[:, None]
            # A forward may treat images otherwise than rows, and a Network cannot.
            # One feature is no image: a dense layer would run on its last axis, and keep the rest.
            sides = [(depth, math.isqrt(width // depth)) for depth in (1, 3) if width > 1]
            shapes = [(width,), *((d, side, side) for d, side in sides if d * side**2 == width)]
            with suppress(InputError):  # capture reports whatever is wrong with the module itself
                chain = forward.probe(probes).chain()
                network = chain.network()
                found = evaluator(network).rounded(probes)
                readings = (forward.read(probes.reshape(-1, *s), probe=True) for s in shapes)
                if all(_agree([*sites.values(), scores], found) for sites, scores, _ in readings):
                    return network, chain.folded
        return None, False


def _agree(expected: list[Floats], found: list[Floats]) -> bool:
    return [a.shape for a in expected] == [b.shape for b in found] and all(
        (np.abs(a - b) <= 1e-9 * np.abs(a).max(axis=1, keepdims=True)).all()
        for a, b in zip(expected, found, strict=True)
    )
