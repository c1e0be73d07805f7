"""The field GF(2) of galois, which takes seconds to import."""

from pickle import UnpicklingError

from nialg.errors import MissingExtraError

try:
    import galois
except (RuntimeError, OSError, EOFError, UnpicklingError) as error:
    # galois compiles a few functions while it is imported, and insists on caching them.
    raise MissingExtraError(
        "galois cannot be loaded, as numba's cache is read-only or damaged: "
        f"set NUMBA_CACHE_DIR to an empty folder that can be written ({error})"
    ) from error

GF2 = galois.GF2
