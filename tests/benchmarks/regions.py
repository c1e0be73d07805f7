"""Searching boxes: ACAS Xu beside nnenum, certificates, and rules and relations on MNIST.

Run as: python -m tests.benchmarks.regions [PART ...] [--cores N] [--nnenum FOLDER]

    scaling       lists ACAS Xu's regions on one core and on two, in a few seconds
    listing       the same list, beside nnenum
    properties    the 113 instances of ACAS Xu, beside nnenum, which takes some 10 minutes
    certificates  property 3 on nine networks, each checked by a copy of the checker
    competition   62 instances of VNN-COMP in 6 s of CPU each; those of mnist_fc beside nnenum
    attack        the three best rules of each class of MNIST, on [0, 1]^784
    rules, iris, mnist

FOLDER holds nnenum's `src` and, in `env`, a virtual environment for it. Without it, nialg runs
alone. Neither tool's times include starting Python, compiling or reading the network.
"""

import argparse
import csv
import gzip
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

import nialg
from nialg import limits, verify
from nialg.checker import check_box
from tests.benchmarks.measure import SHARED

NETWORKS, ACAS, MNIST = (SHARED / "data" / name for name in ("networks", "acasxu", "mnist"))
FIRST, LIMIT = ACAS / "ACASXU_run2a_1_1_batch_2000.onnx", 116
SHORT = 6  # seconds for an instance of the competition


def clocks():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), time.process_time() + sum(children[:2])])


def measured(call, *arguments, **options):
    """The result, the wall seconds and the CPU seconds."""
    start = clocks()
    return call(*arguments, **options), *(clocks() - start)


@contextmanager
def timed(name):
    start = clocks()
    print(name)
    yield
    print("  {:.2f} s, {:.2f} s of CPU".format(*(clocks() - start)))


def nnenum(options, job, instances, limit=LIMIT):
    """nnenum's answer, wall seconds and CPU seconds on each (network, property)."""
    folder, driver = options.nnenum, Path(__file__).parent / "drivers" / "peer_nnenum.py"
    printed = subprocess.check_output(
        [folder / "env/bin/python", driver, str(options.cores), str(limit)],
        input="".join(f"{job}\t{model}\t{path}\n" for model, path in instances),
        env=os.environ | {"PYTHONPATH": str(folder / "src")},
        text=True,
    )
    rows = re.findall(r"nnenum says (\w+) (\S+) (\S+)$", printed, re.MULTILINE)
    return [(answer, float(wall), float(cpu)) for answer, wall, cpu in rows]


def list_acas(jobs):
    network, box = nialg.load_network(FIRST), nialg.read_box(ACAS / "prop_4.vnnlib")
    runs = [measured(lambda: len(nialg.reachable_code(network, box, jobs=jobs))) for _ in range(5)]
    words, wall, cpu = min(runs, key=lambda run: run[1])
    print(f"  nialg, jobs={jobs}, best of 5: {words:,} words, {wall:.2f} s, {cpu:.2f} s of CPU")
    return wall, cpu


def scaling(_):
    print("ACAS Xu 1_1 on property 4's box")
    print(f"  two cores against one: {list_acas(1)[0] / list_acas(2)[0]:.2f} x")


def listing(options):
    print("ACAS Xu 1_1 on property 4's box")
    ours = list_acas(options.cores)
    if options.nnenum:
        ((words, wall, cpu),) = nnenum(options, "list", [(FIRST, ACAS / "prop_4.vnnlib")])
        print(f"  nnenum: {words} regions, {wall:.2f} s, {cpu:.2f} s of CPU")
        print(f"  nialg is {wall / ours[0]:.1f} x faster, or {cpu / ours[1]:.1f} x by CPU")


def properties(options):
    rows = list(csv.DictReader((ACAS / "answers.csv").read_text().splitlines()))
    instances = [(ACAS / row["network"], ACAS / row["property"]) for row in rows]

    def answer(network, path):
        return verify.specification(network, path, timeout=LIMIT, jobs=options.cores).answer

    results = {"nialg": [measured(answer, nialg.load_network(m), p) for m, p in instances]}
    if options.nnenum:
        results["nnenum"] = nnenum(options, "prove", instances)
    print(f"{len(rows)} instances of ACAS Xu, {LIMIT} s each, cores: {options.cores}")
    for tool, runs in results.items():
        answers, walls, cpus = zip(*runs, strict=True)
        decided = [(a, row) for a, row in zip(answers, rows, strict=True) if a in ("sat", "unsat")]
        differing = [row for found, row in decided if found != row["answer"]]
        print(
            f"  {tool}: {len(decided)} decided, {len(differing)} unlike the published answer, "
            f"{sum(walls):.1f} s, {sum(cpus):.1f} s of CPU, "
            f"median {np.median(cpus):.3f} and at most {max(cpus):.1f} s of CPU",
            *differing,
        )


def competition(options):
    folder = SHARED / "data" / "vnncomp"
    rows = list(csv.DictReader((folder / "answers.csv").read_text().splitlines()))
    print(f"{len(rows)} instances of VNN-COMP, {SHORT} s of CPU each, on one core")
    ours = {}
    for row in rows:
        files = folder / row["network"], folder / row["property"]
        network = nialg.load_network(files[0])
        # The time limit goes by CPU time, so that a busy machine does not count against nialg.
        with patch.object(limits, "time", SimpleNamespace(monotonic=time.process_time)):
            report, _, cpu = measured(
                verify.specification, network, files[1], timeout=SHORT, jobs=1
            )
        ours[files] = report.answer if cpu <= SHORT else "unknown", cpu, row["answer"]
        if cpu > 1:
            print(f"  {files[0].name} {files[1].name}: {report.answer}, {cpu:.1f} s", flush=True)
    summarise("nialg", ours.values())
    images = [files for files in ours if "mnist_fc" in files[0].parts]
    summarise("nialg on mnist_fc", [ours[files] for files in images])
    if options.nnenum:
        with tempfile.TemporaryDirectory() as unpacked:
            instances = [(model, Path(unpacked, path.stem)) for model, path in images]
            for (_, packed), (_, path) in zip(images, instances, strict=True):
                path.write_bytes(gzip.decompress(packed.read_bytes()))
            runs = zip(nnenum(options, "image", instances, SHORT), images, strict=True)
        summarise("nnenum on mnist_fc", [(a, cpu, ours[files][2]) for (a, _, cpu), files in runs])


def summarise(name, runs):
    """Each run is an answer, its CPU seconds and the published answer."""
    decided = [found == published for found, _, published in runs if found in ("sat", "unsat")]
    failed = sum(found == "failed" for found, _, _ in runs)
    print(
        f"  {name}: {len(decided)} of {len(runs)} decided, {decided.count(False)} unlike the "
        f"published answer, {failed} failed, {sum(cpu for _, cpu, _ in runs):.1f} s of CPU",
        flush=True,
    )


def attack(_):
    network, train, _ = mnist_network()
    found = nialg.find_rules(nialg.capture(network, train), max_rules=3)
    with timed(f"MNIST's {len(found)} best rules, on [0, 1]^784"):
        report = verify.rule(network, nialg.Box(np.zeros(784), 1), found, timeout=60, jobs=1)
        print(" ", *report.findings())


def certificates(_):
    print("Property 3: seconds to prove, kilobytes, and seconds for a copy of the checker")
    with tempfile.TemporaryDirectory() as folder:
        checker, proof = shutil.copy(check_box.__file__, folder), Path(folder, "proof.zip")
        for name in ["1_1", "1_2", "1_3", "1_4", "1_5", "1_6", "2_1", "2_2", "3_1"]:
            network = nialg.load_network(ACAS / f"ACASXU_run2a_{name}_batch_2000.onnx")
            report, *proving = measured(
                verify.specification, network, ACAS / "prop_3.vnnlib", certificate=proof
            )
            command = [sys.executable, "-I", checker, proof]
            said, *checking = measured(subprocess.check_output, command, text=True)
            print(
                "  {} {}: {:.2f} ({:.2f} CPU), {:.0f} kB, {} {:.1f} ({:.1f} CPU)".format(
                    *(name, report.answer, *proving),
                    *(proof.stat().st_size / 1000, said.split()[0], *checking),
                )
            )


def mnist_network():
    images = (MNIST / f"{part}-images-idx3-ubyte.gz" for part in ("train", "t10k"))
    train, test = (nialg.read_data(path, scale=255).inputs for path in images)
    return nialg.load_network(NETWORKS / "mnist_64_16.pt", activation="relu"), train, test


def rules(options):
    network, train, test = mnist_network()
    found = nialg.find_rules(nialg.capture(network, train), max_rules=5)
    words = nialg.capture(network, test).words
    for radius in 0.01, 0.03:
        verdicts, slowest = Counter(), 0
        with timed(f"MNIST's {len(found)} best rules, on balls of radius {radius}, 60 s for each"):
            for rule in found:
                on, off = (np.array(side, int) - 1 for side in (rule.on, rule.off))
                matching = words[:, on].all(axis=1) & ~words[:, off].any(axis=1)
                for place, image in enumerate(test[matching][:3]):
                    ball = nialg.Box.ball(image, radius, clip=(0, 1))
                    report, wall, _ = measured(
                        verify.rule, network, ball, rule, timeout=60, jobs=options.cores
                    )
                    verdicts[place == 0, report.status] += 1
                    slowest = max(slowest, wall)
            for status in "holds", "refuted", "undecided":
                first, later = verdicts[True, status], verdicts[False, status]
                print(f"  {status}: {first} at the first match, {first + later} at the first 3")
            print(f"  the slowest took {slowest:.2f} s")


def iris(_):
    from sklearn.datasets import load_iris
    from sklearn.neural_network import MLPClassifier

    inputs, labels = load_iris(return_X_y=True)
    standardised = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    for name, data in ("centimetres", inputs), ("standardised", standardised):
        model = MLPClassifier((16, 8), max_iter=2000, random_state=0).fit(data, labels)
        box = nialg.Box(data.min(axis=0), data.max(axis=0))
        with timed(f"iris 4-16-8-3, {name}, accuracy {model.score(data, labels):.0%}"):
            code = nialg.reachable_code(model, box)
            rounded = sum(witness.rounded for witness in code.witnesses.values())
            print(f"  {len(code):,} words, {rounded} rounded inputs")
        sampled = nialg.Code(nialg.capture(model, box.sample(100_000, seed=0)).words)
        print(f"  100,000 samples give {len(sampled):,} words, {len(sampled - code)} unlisted")


def mnist(_):
    network, _, images = mnist_network()
    cube, ball = nialg.Box(np.zeros(784), 1), nialg.Box.ball(images[0], 0.02, clip=(0, 1))
    with timed("MNIST, purity on [0, 1]^784"):
        print(" ", verify.purity(network, cube, inputs=images).status)
    for name, box, data in [
        ("test images on [0, 1]^784", cube, images),
        ("samples of a ball of radius 0.02", ball, ball.sample(10_000, seed=0)),
    ]:
        ideal = nialg.neural_ideal(nialg.capture(network, data).words)
        with timed(f"MNIST, relations to degree 2 of 10,000 {name}"):
            report = verify.relations(network, box, ideal.canonical_form(max_degree=2), timeout=60)
            print(" ", *report.findings())


def main():
    warnings.simplefilter("ignore")
    every = scaling, listing, properties, competition, attack, certificates, rules, iris, mnist
    parts = {f.__name__: f for f in every}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--nnenum", type=Path)
    options = parser.parse_args()
    with timed("Compiling the search, or loading it from the cache"):
        import nialg.kernels.regions.compiled  # noqa: F401
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
