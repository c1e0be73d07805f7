"""Rules beside a decision tree, and the speed, the error rate and the power of `find_relations`.

Run as: python -m tests.benchmarks.rules [mnist] [networks] [wide] [null] [cells] [CAPTURE.npz]

A saved capture, such as one of ResNet-18, is compared with its shuffled columns.
"""

import resource
import sys
import time
import warnings

import numpy as np

import nialg
from nialg import verify
from tests.benchmarks.measure import SHARED
from tests.oracles import place_cells

OTHERS = [
    *("mnist2x10.onnx", "mnist5x20_leaky_relu.onnx", "mnist10x20.nnet"),
    *("mnist_2_20.pth", "mnist_fc_3layer.pth"),
]


def timed(call):
    cpu, wall = time.process_time(), time.perf_counter()
    result = call()
    return result, f"{time.process_time() - cpu:.1f} s CPU, {time.perf_counter() - wall:.1f} s wall"


def beside_a_tree(name):
    from sklearn.tree import DecisionTreeClassifier

    with warnings.catch_warnings(action="ignore", category=nialg.AssumptionWarning):
        network = nialg.load_network(
            SHARED / "data" / "networks" / name, activation="relu" if ".pt" in name else None
        )
    train, test = (
        nialg.capture(network, (part / 255 for part in np.array_split(data.inputs, 20)))
        for kind in ("train", "t10k")
        for data in [
            nialg.read_data(SHARED / "data" / "mnist" / f"{kind}-images-idx3-ubyte.gz", scale=1)
        ]
    )
    print(f"{name}, {train.width} neurons")
    found = []
    for most in None, 5:
        rules, times = timed(lambda most=most: nialg.find_rules(train, max_rules=most))
        length = np.mean([len(rule.on + rule.off) for rule in rules])
        print(f"  {len(rules):,} rules of {length:.1f} literals in {times}")
        print(f"    {rules.tested_on(test).held_out}")
        found.append(rules)
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
    _, times = timed(lambda: tree.fit(train.words, train.predicted))
    agreement = tree.score(test.words, test.predicted)
    print(f"  entropy tree: {tree.get_n_leaves():,} leaves in {times}; {agreement:.1%} right")
    return found[0], train, test


def mnist():
    rules, train, test = beside_a_tree("mnist_64_16.pt")
    report, times = timed(lambda: verify.rule_ideals(rules, train, test))
    print(f"{report}\n  in {times}")


def networks():
    for name in OTHERS:
        beside_a_tree(name)


def wide():
    """3,072 neurons whose firing rates run from 1 in 1,000 to 1 in 2."""
    random = np.random.default_rng(0)
    thresholds = (2**16 * np.geomspace(0.001, 0.5, 3072)).astype(np.uint16)
    rows = np.empty((100_000, 3072), bool)
    for part in np.split(rows, 100):
        part[:] = random.integers(2**16, size=part.shape, dtype=np.uint16) < thresholds
    nialg.find_relations(rows[:2000])  # loads the kernels
    for count in 25_000, 50_000, 100_000:
        found, times = timed(lambda count=count: nialg.find_relations(rows[:count]))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"3,072 x {count:,}: {len(found):,} relations, {len(found.significant())} significant, "
            f"in {times}; peak of the process {peak:,.0f} MB"
        )


def null():
    """200 tables of 40 independent columns, rare and common ones mixed."""
    for degree, exceptions in (2, 0), (2, 10), (2, 200), (3, 0), (3, 10):
        listed = alarms = 0
        for random in map(np.random.default_rng, range(200)):
            rows = random.random((2000, 40)) < np.geomspace(0.005, 0.9, 40)
            found = nialg.find_relations(rows, max_degree=degree, exceptions=exceptions)
            listed, alarms = listed + len(found), alarms + bool(found.significant(0.05))
        print(
            f"degree {degree}, {exceptions} exceptions: {listed / 200:,.0f} relations a table; "
            f"{alarms} of 200 tables have a significant one"
        )


def cells():
    fields, rows, disjoint = place_cells()
    print(f"{len(disjoint):,} disjoint pairs; 2bfn = {2 * 0.01 * fields.mean() * len(rows):.0f}")
    lists = {"exact canonical form": nialg.neural_ideal(rows).canonical_form(max_degree=2)}
    for k in 40, 50, 60, 80, 100:
        lists[f"{k} exceptions"] = nialg.find_relations(rows, exceptions=k).significant()
    for name, relations in lists.items():
        pairs = {relation.on for relation in relations if len(relation.on) == 2}
        print(f"  {name}: {len(pairs & disjoint):,} of them, and {len(pairs - disjoint)} false")


def against_shuffled(path):
    real = nialg.read_capture(path).words
    print(f"{path}: {real.shape[0]:,} words on {real.shape[1]:,} neurons")
    for name, rows in ("real", real), ("shuffled", np.random.default_rng(0).permuted(real, axis=0)):
        for k in 0, 5, 20:
            found = nialg.find_relations(rows, exceptions=k)
            print(
                f"  {name}, {k} exceptions: {(found.degrees == 2).sum():,} relations of degree 2, "
                f"{len(found.significant()):,} significant"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (wide, mnist, networks, null, cells)}
    for name in sys.argv[1:] or parts:
        parts[name]() if name in parts else against_shuffled(name)
