"""Finding the state dict in a checkpoint, and loading it into the user's own module."""

import importlib
import sys
from collections.abc import Iterator, Mapping
from importlib.util import module_from_spec, spec_from_file_location
from itertools import takewhile
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from nialg.errors import InputError
from nialg.storage.reading import enforce_memory
from nialg.storage.writing import note_read

if TYPE_CHECKING:
    import torch

StateDict: TypeAlias = "dict[str, torch.Tensor]"
_USUAL_KEYS = ("state_dict", "model_state_dict", "model_state", "model", "net", "weights")


def find_state_dict(saved: object, name: str | None) -> StateDict:
    """Return the only state dict in what torch.load gave, or the one under the key `name`."""
    found = dict(_candidates(saved, ()))
    if name is not None:
        found = {path: state for path, state in found.items() if name in (path, *path.split("/"))}
    if not found:
        where = "" if name is None else f" under {name!r}"
        keys = f" with the keys {list(saved)!s:.120}" if isinstance(saved, Mapping) else ""
        raise InputError(f"there is no state dict{where} in this {type(saved).__name__}{keys}")
    if len(found) > 1:
        raise InputError(
            f"it holds several state dicts, under {', '.join(found)}: "
            f"choose one by adding :{next(iter(found))} to the file's name"
        )
    (state,) = found.values()
    enforce_memory(16 * sum(value.numel() for value in state.values()))
    return state


def build_module(factory: str, state: StateDict, *, wide: bool = True) -> "torch.nn.Module":
    """Call "package.module:factory" or "file.py:factory", and load `state` into the result.

    Unless it is `wide`, the module keeps its own precision, if that holds the state's values.
    """
    import torch

    with torch.random.fork_rng(devices=[]):  # initial weights would use up the user's seed
        module = _call(factory)
    if not isinstance(module, torch.nn.Module):
        raise InputError(f"{factory} gave a {type(module).__name__}, not a torch module")
    ours, theirs = _short_keys(module.state_dict()), _short_keys(state)
    # In float64 first, so that loading rounds nothing. But half precision decides a model's words.
    is_half = any(p.is_floating_point() and p.element_size() < 4 for p in module.parameters())
    if not is_half and (wide or roundoff_of(state) < torch.finfo(torch.float32).eps / 2):
        module.double()
    try:
        module.load_state_dict({ours.get(k, key): state[key] for k, key in theirs.items()})
    except RuntimeError as error:
        reason = " ".join(str(error).partition("\n")[2].split()) or str(error)
        raise InputError(f"the weights do not fit {factory}: {reason:.400}") from None
    return module.eval()


def roundoff_of(state: StateDict) -> float:
    """Return the unit roundoff of the least precise tensor."""
    import torch

    kinds = {tensor.dtype for tensor in state.values() if tensor.is_floating_point()}
    return max((torch.finfo(kind).eps / 2 for kind in kinds), default=0.0)


def without_wrappers(key: str) -> str:
    """Remove the prefixes that torch.compile and DataParallel add to a key."""
    *path, last = key.split(".")
    return ".".join([*(part for part in path if part not in ("module", "_orig_mod")), last])


def _candidates(value: object, path: tuple[str, ...]) -> Iterator[tuple[str, StateDict]]:
    """Yield each dict of weights in a nested checkpoint, with the keys that lead to it."""
    if len(path) > 3:
        return
    if isinstance(value, list | tuple):
        value = dict(enumerate(value[:16]))
    if not isinstance(value, Mapping):
        return
    keys = [key for key, item in value.items() if isinstance(key, str) and hasattr(item, "detach")]
    # An optimiser's state has tensors too, but under names such as exp_avg.
    weights = any(key.endswith(".weight") or ".weight_" in key for key in keys)
    usual_place = not path or path[-1] in _USUAL_KEYS
    if weights or (len(keys) == len(value) > 0 and (usual_place or "weight" in keys)):
        yield "/".join(path), {key: value[key] for key in keys}
        return
    for key, item in value.items():
        if "optim" not in str(key).lower():
            yield from _candidates(item, (*path, str(key)))


def _call(factory: str) -> object:
    """Import what `factory` names. Call it, unless it is a finished module already."""
    source, _, attribute = str(factory).rpartition(":")
    if not source or not attribute:
        raise InputError(
            f"--model takes package.module:factory or file.py:factory, not {factory!r}"
        )
    # An installed command, unlike `python -m`, does not look in the current folder.
    folder = str(Path(source).resolve().parent if source.endswith(".py") else Path.cwd())
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        # A file is loaded by its path, because another module may have the same name.
        if source.endswith(".py") and (spec := spec_from_file_location(Path(source).stem, source)):
            note_read(source)
            sys.modules.setdefault(spec.name, module := module_from_spec(spec))
            spec.loader.exec_module(module)  # type: ignore[union-attr]
        else:
            module = importlib.import_module(source)
        found = attrgetter(attribute)(module)
        return found if hasattr(found, "forward") and not isinstance(found, type) else found()
    except (Exception, SystemExit) as error:  # the user's code may raise anything
        raise InputError(f"cannot build {factory}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(folder)


def _short_keys(state: StateDict) -> dict[str, str]:
    """Map each key, without wrappers or a prefix that all keys share, to the full key."""
    paths = {key: without_wrappers(key).split(".") for key in state}
    levels = zip(*(path[:-1] for path in paths.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    short = {".".join(path[shared:]): key for key, path in paths.items()}
    return short if len(short) == len(state) else {key: key for key in state}
