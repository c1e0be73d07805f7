"""Reading a model from a file: recognising the format, and applying the user's options."""

import re
from pathlib import Path
from typing import cast

from nialg.errors import InputError
from nialg.models.adapters import as_model, as_network, is_model
from nialg.models.network_model import NetworkModel
from nialg.models.nnet import from_nnet
from nialg.models.protocol import AnyModel, Model, rounded_head
from nialg.models.scikit.model import is_sklearn
from nialg.models.torch.checkpoints import StateDict, build_module, find_state_dict, roundoff_of
from nialg.models.torch.state_dicts import from_state_dict
from nialg.networks.activations import Activations, per_layer
from nialg.networks.network import Network
from nialg.networks.network_file import from_document, save_network
from nialg.storage.reading import FilePath, about, as_json, as_text, locate, no_entries, read_bytes
from nialg.storage.torch_files import is_torch, read_torch

__all__ = ["load_model", "load_network", "save_network"]


def load_network(
    path: FilePath | AnyModel,
    *,
    activation: Activations | None = None,
    model: str | None = None,
    lowest_wins: bool | None = None,
    normalised: bool | None = None,
) -> Network:
    """Read a chain of dense layers from a file, or convert a live model to one.

    Nothing in the file is executed. What the file says of the inputs, and what it leaves unknown,
    stay with the network, so that data, boxes and proofs which would mislead are refused.

    Args:
        path: A state dict (from `torch.save` or safetensors), an ONNX or .nnet file, or a file
            from `save_network`. "FILE:NAME" chooses one of a checkpoint's state dicts, or one of
            a graph's outputs. It may also be a torch module of dense layers, or a fitted
            MLPClassifier, alone or behind the scalers of a Pipeline.
        activation: A state dict's activation, or a list with one for each hidden layer. A state
            dict needs this or `model`. Other formats name their own.
        model: "package.module:factory" or "file.py:factory". nialg imports it, calls it without
            arguments, and loads the state dict into the torch module that it returns.
        lowest_wins: Whether the class is the lowest output, as in ACAS Xu. By default a saved
            network keeps its own rule, and otherwise the largest output wins. A proof about the
            classes of a .nnet file needs True or False.
        normalised: For a .nnet file, take inputs and give outputs in the header's normalised
            units, as VNN-LIB properties do. The default is raw units, but where the two differ,
            a proof needs True or False.

    Returns:
        The network, with any normalisation folded into its layers.

    Raises:
        InputError: The file is damaged or ambiguous, the model is not a chain of dense layers,
            or an option does not apply to it.
        LimitError: The file or its weights are too large.
        MissingExtraError: The format needs torch or onnx, which is not installed.

    Examples:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     save_network(Network([([[1], [2]], None)]), pathlib.Path(folder, "net.json"))
        ...     load_network(pathlib.Path(folder, "net.json"), lowest_wins=True)
        <Network 1-2, lowest output wins>
    """
    found = path
    if not is_model(path):
        found = load_model(
            cast(FilePath, path),
            activation=activation,
            model=model,
            lowest_wins=lowest_wins,
            normalised=normalised,
        )
    elif activation is not None or model is not None or normalised:
        raise InputError("activation, model and normalised go with a file, not with a live model")
    if is_sklearn(found) and as_network(found) is None:
        as_network(found, exact=True)  # which names the step that is no layer
    # The weights of a live model may be rounded as they are folded: the user asked for a Network.
    if (network := as_network(found, exact=found is not path and model is None)) is None:
        raise InputError(
            f"{model or f'this {type(found).__name__}'} is not a plain chain of dense layers, so "
            "it has no Network: pass the torch module itself to capture"
        )
    return network if lowest_wins is None else network.replace(lowest_wins=lowest_wins)


def load_model(
    path: FilePath,
    *,
    activation: Activations | None = None,
    model: str | None = None,
    lowest_wins: bool | None = None,
    normalised: bool | None = None,
) -> AnyModel:
    """Read a file as `load_network` does, but accept a model that is no chain of dense layers."""
    file, entry = locate(path)
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    if normalised and suffix != ".nnet":
        raise InputError(f"{file}: --normalised (normalised=True) applies only to a .nnet file")
    if model is not None and activation is not None:
        raise InputError("give --activation or --model, not both: your class has its own")
    if suffix == ".onnx" and model is None:
        from nialg.models.onnx.files import read_onnx

        graph = read_onnx(path, lowest_wins=bool(lowest_wins))
        _check_activation(graph.network(), activation)
        return graph
    with about(file):
        data = read_bytes(file)
        if is_torch(data):
            state = find_state_dict(read_torch(data), entry)
            return _read_state(state, activation, model, bool(lowest_wins))
        if model is not None:
            raise InputError("--model (model=) applies only to a state dict, and this is none")
        no_entries(entry)
        network = _read_network(data, suffix, normalised)
        _check_activation(network, activation)
        return network if lowest_wins is None else network.replace(lowest_wins=lowest_wins)


def _read_state(
    state: StateDict, activation: Activations | None, factory: str | None, lowest_wins: bool
) -> Model:
    """Read a state dict's model. It runs in float64, but its head rounds as the user's does."""
    adapter: Model
    if factory is None:
        network = from_state_dict(state, activation)
        adapter = NetworkModel(network.replace(lowest_wins=lowest_wins))
        adapter.own_head = lambda _: rounded_head(*network.layers[-1], roundoff=roundoff_of(state))
        return adapter
    adapter = as_model(build_module(factory, state))
    if chain := adapter.network():
        adapter = NetworkModel(chain.replace(lowest_wins=lowest_wins))
    elif lowest_wins:
        raise InputError(f"for the lowest output of {factory} to win, negate its outputs")
    adapter.own_head = lambda feed: as_model(build_module(factory, state, wide=False)).head(feed)
    return adapter


def _read_network(data: bytes, suffix: str, normalised: bool | None) -> Network:
    """Read a text format, which describes the whole network and not only its weights."""
    if suffix == ".nnet":
        return from_nnet(as_text(data), normalised)
    if not re.match(rb"(\xef\xbb\xbf)?\s*\{", data):
        raise InputError(
            "not a model that nialg reads: expected a state dict (.pt, .pth, .safetensors), "
            ".onnx, .nnet, or the .json of save_network"
        )
    network = from_document(as_json(data))
    # A .nnet file whose units were left open was saved in its raw ones.
    return (
        network if normalised is None else network.replace(unknown={*network.unknown} - {"units"})
    )


def _check_activation(network: Network | None, activation: Activations | None) -> None:
    """Refuse an activation that contradicts the file's own."""
    own = network.activations if network else ()
    if activation is not None and (not network or per_layer(activation, len(own)) != own):
        raise InputError("the file names its own activations: drop --activation")
