"""Checks of the theorems, symbolic against bitmask. Each returns a `Report`."""

import lazy_loader

# __init__.pyi lists the public names. One check should not load all the others.
# No module here may have one of those names, since importing it would hide the function.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
