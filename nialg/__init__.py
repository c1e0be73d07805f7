"""Neural ideals of codes and networks, checked symbolically against bitmask answers."""

import lazy_loader

from nialg import moved

__version__ = "0.2.0"

# __init__.pyi lists the public names. Each is imported on first use, so scripts start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

moved.register()
