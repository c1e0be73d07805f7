"""Reading the file that `Rules.save` writes, with every field checked."""

from collections.abc import Collection
from dataclasses import fields
from typing import Any, NamedTuple

from nialg.algebra.text.names import checked
from nialg.codes.words import neuron_count, neuron_numbers, whole_number
from nialg.errors import InputError
from nialg.networks import grading
from nialg.networks.box import Box
from nialg.networks.classes import Label, position_of
from nialg.rules.origin import Origin
from nialg.rules.rules import CLAIM, COUNTS, EVERYWHERE, FORMAT, KIND, Rule, Rules, Score
from nialg.storage.reading import FilePath, about, as_json, locate, no_entries, read_bytes

# Lists in the origin, from format 2 on.
_OPTIONAL = {"site_layers": int, "earlier_fingerprints": str, "skip_tokens": int}
_LATER = [*_OPTIONAL, "thresholds", "batch_form"]
_HEAD = ("kind", "format", "classes", "by", "origin", "training", "held_out", "rules")


class Saved(NamedTuple):
    """A file's rules, which are only observed, and what the file says was proved of them."""

    rules: Rules
    proved: bool
    box: Box | None


def read_saved(path: FilePath) -> Saved:
    """Read a rules file."""
    file, entry = locate(path)
    with about(file):
        no_entries(entry)
        document = as_json(read_bytes(file))
        if not isinstance(document, dict) or document.get("kind") != KIND:
            raise InputError("this is not a rules file: write one with nialg rules -o FILE")
        if (version := document.get("format")) not in range(1, FORMAT + 1):
            raise InputError(
                f"the rules are in format {version!r:.20}, and this release reads formats "
                f"1 to {FORMAT}: upgrade nialg"
            )
        rules = _rules(_object(document, _HEAD, ["proved"]))
        with about('"proved"'):
            return Saved(rules, document.get("proved") is not None, _box(document.get("proved")))


def _box(scope: object) -> Box | None:
    if scope is None or scope == EVERYWHERE:
        return None
    ends = _object(scope, ["lower", "upper"])
    return Box(_list(ends, "lower", int | float), _list(ends, "upper", int | float))


def _rules(document: dict[str, Any]) -> Rules:
    classes = _list(document, "classes", str | int | float)
    if len(set(classes)) != len(classes) or not classes:
        raise InputError('"classes" must list one or more classes, each once')
    if document["by"] not in ("predicted", "label"):
        raise InputError('"by" must be "predicted" or "label"')
    with about('"origin"'):
        needed = [field.name for field in fields(Origin) if field.name not in _LATER]
        origin = _origin(_object(document["origin"], needed, _LATER))
    rules = []
    for number, entry in enumerate(_list(document, "rules", dict), 1):
        with about(f"rule {number}"):
            rules.append(_rule(_object(entry, CLAIM, COUNTS), classes, origin))
    held_out = None if document["held_out"] is None else _score(document, "held_out")
    training = _score(document, "training")
    return Rules(tuple(rules), classes, document["by"], origin, training, held_out)


def _origin(entry: dict[str, Any]) -> Origin:
    layers = tuple(whole_number(k, "a layer") for k in _list(entry, "layers", int))
    widths = tuple(whole_number(k, "a width") for k in _list(entry, "widths", int))
    if len(widths) != len(layers) or list(layers) != sorted(set(layers)):
        raise InputError('"layers" must be increasing, with one of "widths" for each')
    if not isinstance(entry["strict"], bool):
        raise InputError('"strict" must be true or false')
    for name in "fingerprint", "pool", "preprocessing", "batch_form":
        if not isinstance(entry.get(name), str | None):
            raise InputError(f'"{name}" must be text or null')
    settled: dict[str, Any] = entry | {"layers": layers, "widths": widths}
    for name, count in ("names", neuron_count(sum(widths))), ("sites", len(layers)):
        if entry[name] is not None:
            settled[name] = _list(entry, name, str)
            if len(entry[name]) != count:
                raise InputError(f'"{name}" must be null, or a list of {count:,} names')
    for name, kind in _OPTIONAL.items():
        if settled.pop(name, None):
            settled[name] = _list(entry, name, kind)
    checked(settled["names"] or ())
    if settled.get("thresholds") is not None:
        rows = _list(entry, "thresholds", list)
        settled["thresholds"] = grading.checked(rows, widths, settled["names"], entry["strict"])
    return Origin(**settled)


def _rule(entry: dict[str, Any], classes: tuple[Label, ...], origin: Origin) -> Rule:
    on, off = (
        tuple(sorted(set(neuron_numbers(_list(entry, side, int), origin.neurons))))
        for side in ("on", "off")
    )
    if both := set(on) & set(off):
        raise InputError(f"neuron {min(both)} cannot be both on and off")
    counts = {k: whole_number(entry[k], f'"{k}"') for k in COUNTS if entry.get(k) is not None}
    for prefix in "", "held_out_":
        if counts.get(f"{prefix}exceptions", 0) > counts.get(f"{prefix}support", 0):
            raise InputError(f'"{prefix}exceptions" cannot be more than "{prefix}support"')
    return Rule(on, off, classes[position_of(entry["predicted"], classes)], origin, **counts)


def _score(document: dict[str, Any], name: str) -> Score:
    with about(f'"{name}"'):
        entry = _object(document[name], [field.name for field in fields(Score)])
        score = Score(**{key: whole_number(count, f'"{key}"') for key, count in entry.items()})
        if not (score.inputs and score.inputs >= score.matched >= score.exact):
            raise InputError('"inputs" must be positive, and inputs >= matched >= exact')
        return score


def _object(entry: object, required: Collection[str], optional: Collection[str] = ()) -> Any:
    if not isinstance(entry, dict):
        raise InputError(f"expected an object with the fields {', '.join(required)}")
    if odd := (entry.keys() - set(optional)) ^ set(required):
        raise InputError(
            f"the field {min(odd)!r:.40} is {'unknown' if min(odd) in entry else 'missing'}"
        )
    return entry


def _list(entry: dict[str, Any], name: str, kind: Any) -> tuple[Any, ...]:
    if not isinstance(entry[name], list):
        raise InputError(f'"{name}" must be a list, not {entry[name]!r:.40}')
    if stray := [item for item in entry[name] if not isinstance(item, kind)]:
        raise InputError(f'"{name}" cannot hold {stray[0]!r:.40}')
    return tuple(entry[name])
