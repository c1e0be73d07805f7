"""nialg beside its peers on the same inputs, then alone, then at growing sizes.

Run as: python -m tests.benchmarks.algebra [peers] [exports] [alone] [scaling]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nialg
from tests.benchmarks import peers
from tests.benchmarks.drivers.ours import solve
from tests.benchmarks.measure import best, code_file, run

SIDE_BY_SIDE = [
    ("lex", "m40_n300", "BRiAl"),
    ("lex", "m80_n1000", "BRiAl"),
    ("degrevlex", "m40_n300", "Singular"),
    ("degrevlex", "m80_n300", "Singular"),
    ("canonical", "m10_n100", "Macaulay2"),
    ("canonical", "m12_n30", "Macaulay2"),
    ("canonical", "m20_n300", "agdmhs"),
    ("lex", "mnist_digit3", "M4RI"),
]
ALONE = [
    ("degrevlex", "mnist_digit3"),
    ("canonical4", "mnist_digit3"),
    ("canonical5", "mnist_digit3"),
]
# Neurons and words: to thirty times an MNIST class, and to about the limit on relations.
SCALING = {
    "lex": [(80, n) for n in (600, 2000, 6000, 20_000, 60_000, 200_000)]
    + [(m, 6000) for m in (20, 240, 800)],
    "canonical": [(18, n) for n in (30, 300, 3000)] + [(m, 300) for m in (12, 16, 20, 23)],
}


def time_ours(job, path):
    process = run(sys.executable, "-m", "tests.benchmarks.drivers.ours", path, job)
    seconds, size = process.output.split()
    figures = f"{int(size):10,} polynomials {1000 * float(seconds):9.2f} ms"
    return float(seconds), f"{job:11}{path.stem:13}{figures} {process.megabytes:5.0f} MB"


def side_by_side(folder):
    for job, name, peer in SIDE_BY_SIDE:
        path = code_file(name)
        seconds, line = time_ours(job, path)
        if not peers.INSTALLED[peer]:
            print(f"{line} | {peer} is not installed")
            continue
        theirs, megabytes, agrees = peers.PEERS[peer](
            path, solve(nialg.read_code(path), job), folder
        )
        if not agrees:
            sys.exit(f"{line} | {peer} gives another answer")
        ratio = f"{theirs / seconds:,.1f} x"
        print(f"{line} | {peer:10}{theirs:7.2f} s {megabytes:5.0f} MB, same answer | {ratio}")


def exports(folder):
    """Each system loads our script and computes the lex basis, which must be ours."""
    code = nialg.Code.random(11, 40, seed=0)
    ideal, ring = nialg.neural_ideal(code), nialg.BooleanRing(11)
    factored = ring.ideal("x1*(1-x2)", "(1-x10)*(1-x11)", "1-x3")
    kinds = {"basis": ideal, "factored": factored, "unit": ring.ideal(1), "zero": ring.ideal()}
    for kind, ideal in kinds.items():
        outputs = {}
        if peers.INSTALLED["Macaulay2"]:
            listing = "scan(flatten entries gens gb J, f -> print toString f);"
            outputs["Macaulay2"] = peers.run_macaulay2(ideal.to_macaulay2() + listing, folder)
        if peers.INSTALLED["Singular"]:
            listing = "option(redSB); J = std(J); for (int k = 1; k <= size(J); k++) { J[k]; }"
            outputs["Singular"] = peers.run_singular(ideal.to_singular() + listing, folder)
        for peer, process in outputs.items():
            theirs = {g for g in map(ring, process.output.splitlines()) if g}
            if theirs != set(ideal.groebner_basis()) or not process.output:
                sys.exit(f"export of the {kind} ideal: {peer} gives another basis")
            print(f"export of the {kind} ideal: {peer} gives the same basis")


def alone(_folder):
    for job, name in ALONE:
        print(time_ours(job, code_file(name))[1])
    ring, chain = nialg.BooleanRing(80), [f"x{i + 1}*(1-x{i})" for i in range(1, 80)]
    for method in nialg.Ideal.groebner_basis, nialg.Ideal.canonical_form:
        seconds, result = best(lambda method=method: method(ring.ideal(chain)))
        print(f"{method.__name__} of x(i+1)(1-xi): {len(result):,} polynomials {seconds:.2f} s")


def scaling(folder):
    for job, sizes in SCALING.items():
        for neurons, words in sizes:
            path = folder / f"m{neurons}_n{words}.txt"
            path.write_text("\n".join(nialg.Code.random(neurons, words, seed=0)))
            print(time_ours(job, path)[1])


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    parts = {"peers": side_by_side, "exports": exports, "alone": alone, "scaling": scaling}
    with TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))
