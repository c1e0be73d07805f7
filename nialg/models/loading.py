"""Reading a model from a file: recognising the format, and applying the user's options."""

import re
import warnings
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from nialg.errors import AssumptionWarning, InputError
from nialg.extras import require
from nialg.models.adapters import as_network, is_model, is_onnx
from nialg.models.nnet import from_nnet
from nialg.models.protocol import AnyModel
from nialg.models.torch.checkpoints import find_state_dict
from nialg.models.torch.factories import build_module
from nialg.models.torch.state_dicts import from_state_dict
from nialg.networks.activations import Activations, per_layer
from nialg.networks.network import Network
from nialg.networks.network_file import from_document, save_network
from nialg.storage.reading import FilePath, about, as_json, as_text, locate, no_entries, read_bytes
from nialg.storage.torch_files import is_torch, read_torch

__all__ = ["LoadedModel", "load_any", "load_model", "load_network", "save_network"]


class LoadedModel(NamedTuple):
    """A model, and the sentences that say what was assumed to get it."""

    model: AnyModel
    assumptions: tuple[str, ...]


def load_network(
    path: FilePath | AnyModel,
    *,
    activation: Activations | None = None,
    model: str | None = None,
    lowest_wins: bool | None = None,
    normalised: bool = False,
) -> Network:
    """Read a chain of dense layers from a file, or convert a live model to one.

    Nothing in the file is executed. The input range of a .nnet file and the input shape of an
    ONNX file stay with the network, so that boxes and data which contradict them are caught.

    Args:
        path: A state dict (from `torch.save` or safetensors), an ONNX or .nnet file, or a file
            from `save_network`. "FILE:NAME" chooses one of a checkpoint's state dicts. It may
            also be a torch module of dense layers, or a fitted MLPClassifier, alone or behind
            the scalers of a Pipeline.
        activation: A state dict's activation, or a list with one for each hidden layer. The
            default is "relu". Other formats name their own.
        model: "package.module:factory" or "file.py:factory". nialg imports it, calls it without
            arguments, and loads the state dict into the torch module that it returns.
        lowest_wins: Whether the class is the lowest output, as in ACAS Xu. By default a saved
            network keeps its own rule, and otherwise the largest output wins.
        normalised: For a .nnet file, take inputs and give outputs in the header's normalised
            units, as VNN-LIB properties do. The default is raw units.

    Returns:
        The network, with any normalisation folded into its layers.

    Raises:
        InputError: The file is damaged or ambiguous, the model is not a chain of dense layers,
            or an option does not apply to it.
        LimitError: The file or its weights are too large.
        MissingExtraError: The format needs torch or onnx, which is not installed.

    Warns:
        AssumptionWarning: The file leaves something open, such as the activation.

    Examples:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     save_network(Network([([[1], [2]], None)]), pathlib.Path(folder, "net.json"))
        ...     load_network(pathlib.Path(folder, "net.json"), lowest_wins=True)
        <Network 1-2, lowest output wins>
    """
    if not is_model(path):
        file = cast(FilePath, path)
        found, assumptions = load_model(
            file, activation=activation, model=model, lowest_wins=lowest_wins, normalised=normalised
        )
    elif activation is not None or model is not None or normalised:
        raise InputError("activation, model and normalised go with a file, not with a live model")
    else:
        found, assumptions = path, ()
    if (network := as_network(found)) is None:
        raise InputError(
            f"{model or f'this {type(found).__name__}'} is not a plain chain of dense layers, so "
            "it has no Network: pass the torch module itself to capture"
        )
    if assumptions:
        warnings.warn(f"{path}: {' '.join(assumptions)}", AssumptionWarning, stacklevel=2)
    return network if lowest_wins is None else network.replace(lowest_wins=lowest_wins)


def load_model(
    path: FilePath,
    *,
    activation: Activations | None = None,
    model: str | None = None,
    lowest_wins: bool | None = None,
    normalised: bool = False,
    content: bytes | None = None,
) -> LoadedModel:
    """Read a file as `load_network` does, but return the assumptions instead of warning.

    If `model` builds a torch module that is not a chain of dense layers, return that module.
    `content` is the file's, if it has been read already.
    """
    file, entry = locate(path)
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    with about(file):
        data = content or read_bytes(file)
        if normalised and suffix != ".nnet":
            raise InputError("--normalised (normalised=True) applies only to a .nnet file")
        if model is not None and activation is not None:
            raise InputError("give --activation or --model, not both: your class has its own")
        if is_torch(data):
            state = find_state_dict(read_torch(data), entry)
            if model is None:
                network, notes = from_state_dict(state, activation)
            elif converted := as_network(module := build_module(model, state)):
                network, notes = converted, []
            elif lowest_wins:
                raise InputError(f"for the lowest output of {model} to win, negate its outputs")
            else:
                return LoadedModel(module, ())
        elif model is not None:
            raise InputError("--model (model=) applies only to a state dict, and this is not one")
        else:
            no_entries(entry)
            network, notes = _read_network(data, suffix, file.parent, normalised)
        own = network.activations
        if activation is not None and per_layer(activation, len(own)) != own:
            raise InputError(f"the file names its own activations, {network}: drop --activation")
        if lowest_wins is not None:
            network = network.replace(lowest_wins=lowest_wins)
        elif suffix == ".nnet" and network.sizes[-1] > 1:
            notes.append("Assumed the largest output wins; in ACAS Xu the lowest does.")
    return LoadedModel(network, tuple(notes))


def load_any(
    path: FilePath,
    *,
    activation: Activations | None = None,
    model: str | None = None,
    lowest_wins: bool | None = None,
    normalised: bool = False,
) -> LoadedModel:
    """Read a file as `load_model` does, but keep an ONNX graph whole, whatever its operators."""
    load = partial(
        load_model,
        activation=activation,
        model=model,
        lowest_wins=lowest_wins,
        normalised=normalised,
    )
    if not is_onnx(path):
        return load(path)
    with about(file := Path(path)):
        data = read_bytes(file)
    chain: Network | InputError
    try:
        network, notes = load(path, content=data)
        chain = cast(Network, network)
    except InputError as refusal:
        if model is not None or normalised:
            raise
        # Without its traceback, the error does not keep a second copy of the graph alive.
        chain, notes = type(refusal)(*refusal.args), ()
    require("onnx", "onnx")
    require("onnxruntime", "onnx")
    from nialg.models.onnx.files import read_graph

    with about(file):
        graph = read_graph(data, file.parent, chain, bool(lowest_wins))
        if activation is not None and isinstance(chain, InputError):
            raise InputError("the file names its own activations: drop --activation")
    return LoadedModel(graph, notes)


def _read_network(
    data: bytes, suffix: str, folder: Path, normalised: bool
) -> tuple[Network, list[str]]:
    """Read a format that describes the whole network, and not only its weights."""
    if suffix == ".onnx":
        require("onnx", "onnx")
        require("onnxruntime", "onnx")
        from nialg.models.onnx.files import from_onnx

        return from_onnx(data, folder)
    if suffix == ".nnet":
        return from_nnet(as_text(data), normalised)
    if re.match(rb"(\xef\xbb\xbf)?\s*\{", data):
        return from_document(as_json(data)), []
    raise InputError(
        "not a model that nialg reads: expected a state dict (.pt, .pth, .safetensors), "
        ".onnx, .nnet, or the .json of save_network"
    )
