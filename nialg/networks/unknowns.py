"""What a model's file may leave unknown, and the questions that cannot be answered without it."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from nialg.errors import InputError

# What a claim on a box is about: the hidden neurons alone, the classes, or the outputs' values.
Subject: TypeAlias = Literal["words", "classes", "values"]

_SAY_WHICH = "pass --lowest-wins (lowest_wins=True) or --highest-wins (lowest_wins=False)"


# For each unknown, what needs it (subjects of proofs, or "predictions" on data), and the refusal.
_UNKNOWNS = {
    "units": (
        {"words", "classes", "values"},
        "the .nnet file has raw and normalised units, and a box may be in either: pass "
        "--normalised (normalised=True), as VNN-LIB properties need, or --raw (normalised=False)",
    ),
    "winner": (
        {"classes"},
        f"a .nnet file does not say which output is the class: {_SAY_WHICH}",
    ),
    "costs": (
        {"classes", "predictions"},
        "the .nnet file rescales its outputs, so they may be costs, as in ACAS Xu, and it does "
        f"not say which is the class: {_SAY_WHICH}",
    ),
    "ending": (
        {"values"},
        "a state dict does not say what follows its last layer, such as a Sigmoid, so the values "
        "of its outputs are unknown: give the model's own class with --model file.py:factory "
        "(model=; in nialg check, --factory), or export it to ONNX",
    ),
}


def checked_unknowns(names: Iterable[str]) -> tuple[str, ...]:
    """Return the names in a fixed order, and refuse any that is not in the table."""
    given = list(names) if isinstance(names, Iterable) else [names]
    if any(name not in list(_UNKNOWNS) for name in given):
        raise InputError(f"unknown must list some of {', '.join(_UNKNOWNS)}, not {names!r:.60}")
    return tuple(name for name in _UNKNOWNS if name in given)


def require_known(unknown: Iterable[str], question: Subject | Literal["predictions"]) -> None:
    """Refuse a question whose answer depends on something unknown."""
    entries = [_UNKNOWNS[name] for name in unknown]
    if reasons := [message for needed_for, message in entries if question in needed_for]:
        raise InputError("; and ".join(reasons))
