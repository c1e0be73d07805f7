"""The CPU seconds of the lex basis and of the count of each file, by whichever nialg is found."""

import sys
import time
from pathlib import Path

import nialg

for path in sys.argv[1:]:
    neurons, *texts = Path(path).read_text().splitlines()
    ring = nialg.BooleanRing(int(neurons))
    generators = list(map(ring, texts))
    for method in nialg.Ideal.groebner_basis, nialg.Ideal.count_zeros:
        times = []  # the first run may load the kernels
        while len(times) < 2 or sum(times[1:]) < 0.1:
            ideal = ring.ideal(generators)
            start = time.process_time()
            method(ideal)
            times.append(time.process_time() - start)
        print(min(times))
