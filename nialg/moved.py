"""Keeping old pickles readable after a class has moved.

A pickle names the module in which its class was defined. Each such module that no longer exists
is stood in for by an empty one, which fetches the class from where it lives today.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

# The module that has some classes now, and the modules under which released pickles name them.
_MOVED = {
    "nialg": [
        "algebra.complexes.betti",
        "algebra.complexes.convexity",
        "algebra.complexes.simplicial",
        "algebra.simplicial",
        "analysis.origin",
        "analysis.rules",
        "formats.data.reading",
        "networks.features",
        "networks.recording",
    ],
    "nialg.trace": ["algebra.trace"],
    "nialg.verify": [
        "analysis.tradeoff",
        "formats.certificates",
        "verify.box.rules",
        "verify.box.sorting",
        "verify.box_coverage",
        "verify.box_purity",
        "verify.box_relation",
        "verify.box_report",
        "verify.box_sorting",
        "verify.chain",
        "verify.growth",
        "verify.membership",
        "verify.pipeline",
        "verify.prediction",
        "verify.sample.chain",
        "verify.sample.growth",
        "verify.sample.membership",
        "verify.sample.pipeline",
        "verify.sample.prediction",
        "verify.tradeoff",
    ],
}
# Python imports a module's packages before the module, so those that are gone are stood in for too.
_PACKAGES = ["algebra.complexes", "formats", "formats.data"]


def register() -> None:
    """Make each old module importable, without importing any of the new ones."""
    for package in _PACKAGES:
        sys.modules[f"nialg.{package}"] = ModuleType(f"nialg.{package}")
    for home, old_modules in _MOVED.items():
        for old in old_modules:
            stand_in = ModuleType(f"nialg.{old}")
            vars(stand_in)["__getattr__"] = partial(_fetch, home)
            sys.modules[stand_in.__name__] = stand_in


def _fetch(module: str, name: str) -> object:
    if name.startswith("__"):  # tools that walk sys.modules ask for __file__ and the like
        raise AttributeError(name)
    return getattr(import_module(module), name)
