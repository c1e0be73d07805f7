"""Finding the state dict in a checkpoint."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias

from nialg.errors import InputError
from nialg.storage.reading import enforce_memory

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
