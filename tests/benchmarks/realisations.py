"""How many codes get polygons in 1 s of CPU each: python -m tests.benchmarks.realisations

The classes are those under permutation of the neurons. On four neurons a seeded sample of 100 is
tried, or with --all every class. The codes on five neurons are read from $NIALG_SHARED.
"""

import json
import os
import random
import sys
import time
from pathlib import Path
from statistics import median

import nialg
from nialg import Code
from nialg.topology import arrangements


def timed(function, code):
    start = time.process_time()
    result = function(code)
    return result, time.process_time() - start


def report(name, function, codes):
    results = [timed(function, code) for code in codes]
    seconds = [each for found, each in results if found is not None]
    print(
        f"{name}: {sum(each <= 1 for each in seconds)} of {len(codes)} within 1 s, "
        f"{len(seconds)} in all; median {median(seconds):.2f} s, "
        f"longest call {max(each for _, each in results):.2f} s",
        flush=True,
    )


def main():
    print(f"first call, which loads or compiles: {timed(nialg.realise, '1, {}')[1]:.1f} s")
    refuted = []
    for neurons in 3, 4:
        classes = list(Code.all_codes(neurons, up_to="permutation"))
        random.Random(1).shuffle(classes)
        refuted += [code for code in classes if not nialg.convexity(code)][:25]
        for has_empty_word, name in (True, "with"), (False, "without"):
            codes = [c for c in classes if (set() in c) == has_empty_word and nialg.convexity(c)]
            codes = codes if "--all" in sys.argv else codes[:100]
            report(f"convex classes on {neurons} neurons {name} {{}}", nialg.realise, codes)
    if shared := os.environ.get("NIALG_SHARED"):
        cases = json.loads(Path(shared, "cases", "five_neurons.json").read_text())["codes"]
        codes = [case["code"] for case in cases]
        report("convexity on 5 neurons", lambda code: nialg.convexity(code).polygons, codes)
    # `realise` does not search for these, so ask the search itself.
    found = sum(arrangements.find(code, 15_000_000) is not None for code in refuted)
    print(f"polygons for codes that are not convex: {found} of {len(refuted)}")


if __name__ == "__main__":
    main()
