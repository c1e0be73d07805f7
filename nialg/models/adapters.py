"""Choosing the adapter for a user's model. Nothing else in nialg asks what type a model is."""

import os
import re
import sys
from collections.abc import Iterable
from typing import Any, TypeGuard

from nialg.errors import InputError
from nialg.models.network_model import NetworkModel
from nialg.models.protocol import AnyModel, Model
from nialg.models.scikit import ScikitModel, is_sklearn
from nialg.networks.classes import Label, class_names
from nialg.networks.network import Network


def is_model(model: object) -> bool:
    """Tell whether this is a live model, as opposed to a path or anything else."""
    known = isinstance(model, Model | Network)
    return known or _is_torch(model) or is_sklearn(model)


def is_onnx(path: object) -> TypeGuard[str | os.PathLike[str]]:
    """Tell whether this is the path of an ONNX file."""
    name = str(path).lower() if isinstance(path, str | os.PathLike) else ""
    return bool(re.search(r"\.onnx(\.gz)?(:.+)?$", name))  # FILE:NAME chooses an output


def as_model(model: AnyModel) -> Model:
    """Put a model behind the protocol. Keep the result to spare a torch module a second copy."""
    if is_onnx(model):
        from nialg.models.onnx.files import read_onnx

        model = read_onnx(model)
    if not is_model(model):
        raise InputError(
            "the model must be a Network, a torch module, a fitted MLPClassifier or the path of an "
            f"ONNX file, not {type(model).__name__}; nialg.load_network reads a model from a file"
        )
    if isinstance(model, Model):
        return model
    if isinstance(model, Network):
        return NetworkModel(model)
    if _is_torch(model):
        from nialg.models.torch.model import TorchModel

        return TorchModel(model)
    return ScikitModel(model)


def as_network(model: Any, *, exact: bool = False) -> Network | None:
    """Return the Network of a plain chain of dense layers, and None for anything else.

    With `exact`, refuse a model whose weights the conversion may round.
    """
    return as_model(model).network(exact=exact) if is_model(model) else None


def renamed(network: Network, names: Iterable[Label] | None) -> Network:
    """Name a network's classes in the order of its outputs, as `capture(classes=...)` does."""
    return network.replace(classes=class_names(names, network.classes, network.sizes[-1]))


def _is_torch(model: object) -> bool:
    # Whoever holds a torch module has imported torch; nobody else should wait for it.
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)
