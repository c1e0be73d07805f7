"""Neural ideals of codes and networks, checked symbolically against bitmask answers."""

from nialg.codes.code import Code
from nialg.errors import NialgError

__version__ = "0.1.0"

__all__ = ["Code", "NialgError"]
