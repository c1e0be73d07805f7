"""Neural ideals of codes and networks, checked symbolically against bitmask answers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.ideal import Ideal
from nialg.algebra.polynomial import Polynomial, PseudoMonomial
from nialg.algebra.relations import Relations
from nialg.algebra.ring import BooleanRing, neural_ideal
from nialg.codes.code import Code
from nialg.errors import (
    DisagreementError,
    InputError,
    LimitError,
    MissingExtraError,
    NialgError,
    RingMismatchError,
    UndecidedError,
)

if TYPE_CHECKING:
    from nialg import verify
    from nialg.algebra import trace
    from nialg.algebra.simplicial import SimplicialComplex
    from nialg.formats.codes import read_code
    from nialg.formats.data import read_data
    from nialg.formats.models import load_network, save_network
    from nialg.networks.capture import capture
    from nialg.networks.network import Network
    from nialg.networks.recording import Capture

__version__ = "0.1.0"

# Imported on first use, so that a script on ideals alone starts quickly.
_LAZY = {
    "Box": "networks.box",
    "Capture": "networks.recording",
    "Network": "networks.network",
    "SimplicialComplex": "algebra.simplicial",
    "capture": "networks.capture",
    "compile_formula": "layer_algebra.logic",
    "load_network": "formats.models",
    "reachable_code": "regions.reachable",
    "read_code": "formats.codes",
    "read_data": "formats.data",
    "save_network": "formats.models",
    "trace": "algebra.trace",
    "verify": "verify",
}

__all__ = [
    "BooleanRing",
    "Capture",
    "Code",
    "DisagreementError",
    "GroebnerBasis",
    "Ideal",
    "InputError",
    "LimitError",
    "MissingExtraError",
    "Network",
    "NialgError",
    "Polynomial",
    "PseudoMonomial",
    "Relations",
    "RingMismatchError",
    "SimplicialComplex",
    "UndecidedError",
    "capture",
    "limits",
    "load_network",
    "neural_ideal",
    "read_code",
    "read_data",
    "save_network",
    "trace",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'nialg' has no attribute {name!r}")
    module = import_module(f"nialg.{_LAZY[name]}")
    return module if name in ("trace", "verify") else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
