"""Marking the classes that users meet."""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)


def public(module: str) -> Callable[[Class], Class]:
    """Make a class report the public module that exports it, and not the file that defines it.

    A pickle names its class by that module, so it still opens after the class has moved.
    """

    def mark(cls: Class) -> Class:
        cls.__module__ = module
        return cls

    return mark
