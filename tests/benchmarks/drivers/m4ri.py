"""M4RI's reduced echelon form of a .npy file of bits, against the expected one in another.

Prints the least CPU seconds of M4RI's three routines, and whether the two are equal.
"""

import ctypes
import ctypes.util
import sys
import time

import numpy as np

library = ctypes.CDLL(ctypes.util.find_library("m4ri"))
library.mzd_from_str.restype = library.mzd_copy.restype = ctypes.c_void_p


def load(path):
    bits = np.load(path)
    return ctypes.c_void_p(library.mzd_from_str(*bits.shape, (bits + np.uint8(48)).tobytes()))


matrix, expected = map(load, sys.argv[1:])
routines = [("mzd_echelonize", 1), ("mzd_echelonize_m4ri", 1, 0), ("mzd_echelonize_pluq", 1)]
times, equal = [], []
for name, *options in 3 * routines:
    copy = ctypes.c_void_p(library.mzd_copy(None, matrix))
    began = time.process_time()
    getattr(library, name)(copy, *options)
    times.append(time.process_time() - began)
    equal.append(library.mzd_equal(copy, expected))
    library.mzd_free(copy)
print(min(times), all(equal))
