"""Importing optional dependencies."""

import importlib
from typing import Any

from nialg.errors import MissingExtraError


def require(module: str, extra: str) -> Any:
    """Import `module`, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, which could not be imported ({error}). "
            f'In a checkout of nialg, run: pip install ".[{extra}]"'
        ) from error
