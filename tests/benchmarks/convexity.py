"""The census of codes on four neurons, and the other searches: python -m tests.benchmarks.convexity

With --check, every verdict of the census is also compared with brute force, which takes longer.
"""

import sys
import time
from collections import Counter

import numpy as np

import nialg
from nialg import Code


def timed(name, call):
    cpu, wall = time.process_time(), time.perf_counter()
    try:
        result = call()
    except nialg.LimitError:
        result = "refused"
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    print(f"{name}: {cpu:.2f} s CPU, {wall:.2f} s wall; {result}")


def with_empty_word():
    return (code for code in Code.all_codes(4) if set() in code)


def census():
    return dict(Counter(nialg.convexity(code).status for code in with_empty_word()))


def disagreements():
    from tests.topology.test_convexity import has_local_obstruction

    return sum(
        bool(nialg.convexity(code)) == has_local_obstruction({*code.supports()})
        for code in with_empty_word()
    )


def false_claim(code):
    found = nialg.convexity(code)
    return found.obstructions or not found.missing_intersections


def main():
    timed("convexity of the 32,768 codes on 4 neurons with the empty word", census)
    if "--check" in sys.argv:
        timed("disagreements with brute force", disagreements)
    timed(
        "codes on 4 neurons up to permutation",
        lambda: len(list(Code.all_codes(4, up_to="permutation"))),
    )
    timed(
        "smallest counterexample to 'no local obstruction implies max-intersection-complete'",
        lambda: nialg.smallest_counterexample(false_claim, max_neurons=5).to_sets(),
    )
    discs = np.random.default_rng(0).uniform([0, 0, 0.5], [10, 10, 1.5], (100, 3))
    timed("words of 100 discs", lambda: len(Code.from_fields(discs)))
    fields = Code.from_fields(discs)
    timed("their convexity", lambda: nialg.convexity(fields).status)
    large = Code.random(80, 6000, seed=0)
    shuffled = large.permute(np.random.default_rng(0).permutation(80) + 1)
    timed("isomorphism, 6,000 words on 80 neurons", lambda: large.is_isomorphic(shuffled))
    timed("convexity of that code", lambda: nialg.convexity(large).status)
    timed("trunks of that code", lambda: len(large.trunks()))


if __name__ == "__main__":
    main()
