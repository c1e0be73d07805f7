"""Record what a release stores and offers, so that later ones can be tested against it.

Run it with the release, and not the working tree, on the path:

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE python tests/released/record.py tests/released/COMMIT

What it wrote for an earlier release is never rewritten.
"""

import dataclasses
import inspect
import io
import json
import os
import pickle
import re
import sys
import zipfile
from collections.abc import Mapping, Sequence, Set
from contextlib import chdir, redirect_stdout
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch

import nialg
import nialg.cli
from nialg import layer_algebra, trace, verify

CODE = ["000", "100", "110", "001"]
PROPERTY = """
(declare-const X_0 Real) (declare-const X_1 Real)
(declare-const Y_0 Real) (declare-const Y_1 Real)
(assert (>= X_0 0.1)) (assert (<= X_0 1)) (assert (>= X_1 -1)) (assert (<= X_1 1))
(assert (>= Y_0 5))
"""
SNIPPET = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def network():
    layers = [([[1, 0], [0, 1], [1, 1]], [0, 0, -0.5]), ([[1, 1, 1], [0.1, 0, 0]], [-1, 0])]
    return nialg.Network(layers, classes=["cat", "dog"])


def values():
    """One of each public value, and of each result that a public function returns."""
    ring, ideal, net = nialg.BooleanRing(3), nialg.neural_ideal(CODE), network()
    inputs = np.array([[a, b] for a in (-1, 0, 0.3, 0.6, 2) for b in (-1, 0.3, 0.6, 2)])
    seen = nialg.capture(net, inputs, ["cat", "dog"] * 10)
    box, maps = nialg.Box([-1, -1], [2, 2]), nialg.feature_maps(net, inputs)
    lattice = layer_algebra.Semilattice([1, 2, 3])
    twins = nialg.Network([([[1, 2], [3, 6]], [1, 3]), ([[1, 1]], None)])
    return {
        "code": nialg.Code(CODE),
        "ring": ring,
        "polynomial": ring("x1*x2 + x3 + 1"),
        "pseudo-monomial": ring("x2*(1-x1)"),
        "ideal of a code": ideal,
        "ideal of generators": ring.ideal("x1*x2 + x3", "x2*(1-x1)"),
        "lex basis": ideal.groebner_basis(),
        "packed basis": ideal.groebner_basis("degrevlex", engine="bits"),
        "basis of generators": ring.ideal("x1*x2 + x3").groebner_basis("deglex"),
        "relations": ideal.canonical_form(),
        "violation": ideal.violations(["011"])[0],
        "complex": nialg.SimplicialComplex([{1, 2}, {3}]),
        "trace": trace.buchberger_moeller(CODE),
        "network": net,
        "capture": seen,
        "neuron": seen.neurons[1],
        "box": box,
        "reachable code": nialg.reachable_code(net, box),
        "feature maps": maps,
        "feature map": maps.of_neuron(1),
        "membership": verify.membership_criterion(CODE, ["110", "111"]),
        "chain": verify.descending_chain([["10", "11"], ["10"]]),
        "stabilization": verify.stabilization(seen.words),
        "classification": verify.classification(seen[:12], seen[12:]),
        "network report": verify.network(seen[:12], seen[12:]),
        "trade-off": verify.tradeoff(seen, degrees=[1], radii=[1]),
        "box relation": verify.relation(net, box, "x1*x2"),
        "box relations": verify.relations(net, box, ["x1*x2", "x3*(1-x1)*(1-x2)"]),
        "box purity": verify.purity(net, box),
        "box coverage": verify.coverage(net, box, seen.words[:3]),
        "semilattice": lattice,
        "semilattice ideal": lattice.ideal({1}),
        "quotient": lattice.quotient({1}),
        "duplicate": layer_algebra.find_duplicates(twins)[0],
        "semiring polynomial": layer_algebra.SemiringPolynomial({(1, 2): 3, (2,): 2}),
        "subnetwork": layer_algebra.Subnetwork(net, [[1, 0, 1]]),
        "fuzzy set": layer_algebra.FuzzySet(net),
        "page": nialg.explorer.explore(net, inputs),
        **_ideals(),
        **_rules(net, seen, box),
        **_sites(),
        **_read(net),
    }


def _ideals():
    ideal = nialg.neural_ideal(CODE)
    named = nialg.BooleanRing(["ear", "fur", "bark"])
    used = named.ideal("ear*fur + bark")
    used.groebner_basis(), used.count_zeros(), used.canonical_form()  # what it caches is stored too
    wheel = nialg.Code.from_sets("2345, 123, 134, 145, 13, 14, 23, 34, 45, 3, 4, {}")
    return {
        "named ring": named,
        "named polynomial": named("ear*fur + 1"),
        "used ideal": used,
        "symbolic ideal": ideal.symbolic(),
        "weighted basis": ideal.groebner_basis([1, 2, 5]),
        "betti table": ideal.polarization().betti_table(),
        "code of sets": nialg.Code.from_sets("123, 14, {}"),
        "convexity": nialg.convexity(nialg.Code.from_sets("12, 1, 2, {}")),
        "obstructed": nialg.convexity(nialg.Code.from_sets("12, 13, {}")),
        "wheel": nialg.convexity(wheel),
        "subsemiring": layer_algebra.SemiringPolynomial({(1, 2): 3, (2,): 2}).subsemiring(),
    }


def _rules(net, seen, box):
    train, test = seen[:12], seen[12:]
    rules = nialg.find_rules(train, held_out=test)
    return {
        "rules": rules,
        "rule": rules[0],
        "evidence": nialg.find_relations(train, exceptions=1, held_out=test),
        "explanation": nialg.explain(test, 0, train, rules=rules),
        "rule ideals": verify.rule_ideals(rules, train, test),
        "trade-off with rules": verify.tradeoff(train, test, degrees=[1], radii=[1], rules=True),
        "box rule": verify.rule(net, box, rules[0]),
        "box rules": verify.rule(net, box, rules),
        "own capture": nialg.Capture.from_words(["10", "01"], ["cat", "dog"], names=["a", "b"]),
    }


def modules():
    """Torch models with their inputs, whose fingerprints are stored with their captures."""
    nn, random = torch.nn, np.random.default_rng(0)
    dense = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 2))
    convolution = nn.Sequential(nn.Conv2d(1, 3, 2), nn.ReLU(), nn.Flatten(), nn.Linear(12, 2))
    for model in dense, convolution:
        for parameter in model.parameters():
            parameter.data = torch.tensor(random.normal(size=parameter.shape), dtype=torch.float32)
    rows = random.normal(size=(20, 3)).astype(np.float32)
    images = random.normal(size=(20, 1, 3, 3)).astype(np.float32)
    return {"dense": (dense, rows), "convolution": (convolution, images)}


def _sites():
    dense, rows = modules()["dense"]
    convolution, images = modules()["convolution"]
    return {
        "site": nialg.sites(convolution, images)[1],
        "capture of a module": nialg.capture(dense, rows),
        "capture of a module at a site": nialg.capture(dense, rows, at="1"),
        "capture of a convolution": nialg.capture(convolution, images, at="1"),
        "capture of each position": nialg.capture(convolution, images, at="1", pool="each"),
    }


def _read(net):
    with TemporaryDirectory() as folder, chdir(folder):
        Path("data.csv").write_text("label,left,right\n1,0,255\n0,51,102\n")
        Path("claim.vnnlib").write_text(PROPERTY)
        return {
            "data": nialg.read_data("data.csv", scale=255),
            "exact box": nialg.read_box("claim.vnnlib"),
            "specification": verify.specification(net, "claim.vnnlib"),
        }


def members(value):
    """The names of a value's public fields and properties."""
    fields = [f.name for f in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    properties = inspect.getmembers(type(value), inspect.isdatadescriptor)
    names = {*fields, *getattr(value, "__dict__", ()), *(name for name, _ in properties)}
    return sorted(name for name in names if not name.startswith("_"))


def contents(value):
    """What a value holds, as JSON data."""
    if isinstance(value, np.ndarray | np.generic):
        return contents(value.tolist())
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, float | Fraction | nialg.Polynomial | nialg.BooleanRing):
        return str(value)
    if isinstance(value, nialg.Ideal):
        return contents(value.generators())
    if isinstance(value, nialg.GroebnerBasis | nialg.Relations):
        return contents(list(value))
    if isinstance(value, Mapping):
        return {str(key): contents(item) for key, item in value.items()}
    if isinstance(value, Sequence):
        return [contents(item) for item in value]
    if isinstance(value, Set) and not isinstance(value, nialg.Code):
        return sorted((contents(item) for item in value), key=str)
    held = {name: contents(getattr(value, name)) for name in members(value)}
    return {**held, "words": list(value)} if isinstance(value, nialg.Code) else held


def flags():
    """The options that each command's help lists."""
    found = {}
    for command in re.findall(r"^\S ([a-z]+) ", _help().partition("Commands")[2], re.M):
        rows = re.findall(r"^\S [* ]{0,3}(--[a-z-]+)(?: +(-[a-z]) )?", _help(command), re.M)
        found[command] = sorted(flag for row in rows for flag in row if flag)
    return found


def _help(*command):
    with redirect_stdout(io.StringIO()) as shown, patch.dict(os.environ, COLUMNS="200"):
        nialg.cli.invoke([*command, "--help"])
    return shown.getvalue()


def examples():
    """The Python snippets of each page of the manual that lies beside the package."""
    checkout = Path(nialg.__file__).parents[1]
    pages = [checkout / "README.md", *sorted((checkout / "docs").rglob("*.md"))]
    names = ("-".join(page.relative_to(checkout).with_suffix("").parts) for page in pages)
    snippets = (SNIPPET.findall(page.read_text()) for page in pages)
    found = dict(zip(names, snippets, strict=True))
    return {name: snippets for name, snippets in found.items() if snippets}


def record(folder):
    folder.mkdir()
    made = values()
    nialg.save_network(network(), folder / "network.json")
    made["capture"].save(folder / "capture.npz")
    made["rules"].save(folder / "rules.json")
    nialg.write_certificate(folder / "certificate.zip", nialg.neural_ideal(CODE))
    (folder / "claim.vnnlib").write_text(PROPERTY)
    verify.specification(network(), folder / "claim.vnnlib", certificate=folder / "box.zip")
    made["certificate report"] = nialg.check_certificate(folder / "certificate.zip")
    made["box certificate report"] = nialg.check_certificate(folder / "box.zip", model=network())
    with zipfile.ZipFile(folder / "pickles.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in made.items():
            archive.writestr(f"{name}.json", json.dumps(contents(value)))
            archive.writestr(f"{name}.pickle", pickle.dumps(value))
    with zipfile.ZipFile(folder / "examples.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, snippets in examples().items():
            archive.writestr(f"{name}.py", "\n".join(snippets))
    (folder / "flags.json").write_text(json.dumps(flags()) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
