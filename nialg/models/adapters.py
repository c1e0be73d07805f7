"""Choosing the adapter for a user's model. Nothing else in nialg asks what type a model is."""

import os
import re
import sys
from collections.abc import Iterable
from typing import Any

from nialg.errors import InputError
from nialg.models.batches import blank_batch
from nialg.models.network_model import NetworkModel
from nialg.models.protocol import AnyModel, Head, Model, rounding_as
from nialg.models.scikit.model import from_sklearn, is_sklearn
from nialg.networks.classes import Label, class_names
from nialg.networks.network import Network
from nialg.networks.provenance import Provenance, check_same_model


def is_model(model: object) -> bool:
    """Tell whether this is a live model, as opposed to a path or anything else."""
    return isinstance(model, Model | Network) or _is_torch(model) or is_sklearn(model)


def as_model(model: AnyModel) -> Model:
    """Put a model behind the protocol. Keep the result to spare a torch module a second copy."""
    # FILE:NAME chooses an output.
    if isinstance(model, str | os.PathLike) and re.search(r"(?i)\.onnx(\.gz)?(:.+)?$", str(model)):
        from nialg.models.onnx.files import read_onnx

        return read_onnx(model)
    if isinstance(model, Model):
        return model
    if isinstance(model, Network):
        return NetworkModel(model)
    if _is_torch(model):
        from nialg.models.torch.model import TorchModel

        return TorchModel(model)
    if not is_sklearn(model):
        raise InputError(
            "the model must be a Network, a torch module, a fitted MLPClassifier or the path of an "
            f"ONNX file, not {type(model).__name__}; nialg.load_network reads a model from a file"
        )
    return from_sklearn(model)


def as_network(model: Any, *, exact: bool = False) -> Network | None:
    """Return the Network of a plain chain of dense layers, and None for anything else.

    With `exact`, refuse a model whose weights the conversion may round.
    """
    return as_model(model).network(exact=exact) if is_model(model) else None


def head_of(model: AnyModel, batch_form: str | None, words: Provenance | None = None) -> Head:
    """Return a model's last dense layer. Refuse the model if `words` came from another."""
    adapter = as_model(model)
    feed = None if batch_form is None else blank_batch(batch_form)
    head = adapter.head(feed)
    if adapter.own_head:
        head = rounding_as(head, adapter.own_head(feed))
    if words is not None:
        earlier = adapter.earlier_fingerprints()
        ours = {"fingerprint": adapter.fingerprint(), "earlier_fingerprints": earlier}
        check_same_model(words, ours)
    return head


def renamed(network: Network, names: Iterable[Label] | None) -> Network:
    """Name a network's classes in the order of its outputs, as `capture(classes=...)` does."""
    return network.replace(classes=class_names(names, network.classes, network.sizes[-1]))


def _is_torch(model: object) -> bool:
    # Whoever holds a torch module has imported torch; nobody else should wait for it.
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)
