"""Groebner fans beside gfan, and Betti tables beside Singular.

    python -m tests.benchmarks.invariants

Each cell is CPU seconds, then wall seconds. nialg's include the first basis or the canonical form.
The peers' include their start. gfan is given the lex basis, and Singular the polarization.
"""

import os
import subprocess
import time

from nialg import Code, LimitError, neural_ideal
from tests.algebra.groebner.test_fan import marked, read_gfan
from tests.algebra.test_betti import PRINT_TABLE, read_singular

PATIENCE = 60  # seconds for a peer


def timed(call):
    cpu, wall = time.process_time() + sum(os.times()[2:4]), time.perf_counter()
    result = call()
    cpu = time.process_time() + sum(os.times()[2:4]) - cpu
    return f"{cpu:7.3f} {time.perf_counter() - wall:7.3f}", result


def ask(command, script):
    try:
        return subprocess.check_output(command, input=script, text=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return None


def fan(code):
    ours, bases = timed(lambda: neural_ideal(code).groebner_fan())
    ideal = neural_ideal(code)
    generators = ",".join(map(str, ideal.groebner_basis().to_flint()))
    script = f"Z/2Z[{','.join(ideal.ring.names)}]{{{generators}}}"
    theirs, output = timed(lambda: ask(["gfan", "_bases", "-g"], script))
    agree = output and set(read_gfan(output)) == set(map(marked, bases))
    return f"{len(bases):5} bases    nialg {ours}   gfan     {theirs}", agree


def betti(code):
    ours, table = timed(lambda: neural_ideal(code).polarization().betti_table())
    script = neural_ideal(code).polarization().to_singular(order="degrevlex", field_equations=False)
    theirs, output = timed(lambda: ask(["Singular", "-q"], f"{script}{PRINT_TABLE}quit;\n"))
    agree = output and read_singular(output) == table
    return f"{sum(table.values()):5} in all   nialg {ours}   Singular {theirs}", agree


def refusal(call):
    try:
        call()
    except LimitError:
        return "refused"
    return "finished"


def main():
    verdicts = {True: "agree", False: "DISAGREE", None: "the peer ran out of time"}
    for job, sizes in [
        (fan, [(5, 8), (5, 12), (5, 16), (5, 20), (6, 16)]),
        (betti, [(6, 8), (6, 16), (6, 24), (6, 32), (7, 32)]),
    ]:
        for neurons, words in sizes:
            row, agree = job(Code.random(neurons, words, seed=1))
            print(f"{job.__name__:5} {neurons} neurons {words:3} words {row}   {verdicts[agree]}")
    for neurons, words in (7, 60), (10, 100), (12, 30), (16, 6), (20, 12):
        ideal = neural_ideal(Code.random(neurons, words, seed=1))
        for name, call in ("fan", ideal.groebner_fan), ("betti", ideal.polarization().betti_table):
            seconds, outcome = timed(lambda call=call: refusal(call))
            print(f"{name:5} {neurons:2} neurons {words:3} words: {outcome} {seconds}", flush=True)


if __name__ == "__main__":
    main()
