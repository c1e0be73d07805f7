import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import nialg
from nialg import extras, strategies

REFERENCE = (Path(__file__).parents[1] / "docs/reference/api.md").read_text()
HEAVY = {"torch", "galois", "sympy", "numba", "matplotlib", "highspy", "sklearn", "onnxruntime"}
MODULES = [nialg, nialg.verify, nialg.explorer, nialg.layer_algebra, nialg.trace, strategies]
each_module = pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)


@each_module
def test_the_public_names_are_those_of_the_reference(module):
    cells = re.findall(rf"\| `{module.__name__}` \| (.*) \|", REFERENCE)
    public = [name for name in module.__all__ if not inspect.ismodule(getattr(module, name))]
    assert sorted(re.findall(r"`(\w+)`", " ".join(cells))) == sorted(public)


def public_classes():
    items = [getattr(module, name) for module in MODULES for name in module.__all__]
    return list(filter(inspect.isclass, items))


@pytest.mark.parametrize("cls", public_classes(), ids=lambda cls: cls.__name__)
def test_a_public_class_reports_its_public_module(cls):
    assert sys.modules[cls.__module__] in MODULES
    assert getattr(sys.modules[cls.__module__], cls.__name__) is cls


def test_a_small_check_loads_nothing_heavy():
    script = """
import sys, nialg
code = nialg.Code.random(8, 200, seed=0)
assert nialg.verify.membership_criterion(code, nialg.Code.full(8))
assert nialg.verify.descending_chain([list(code)[:50], code])
assert len(nialg.neural_ideal(code).canonical_form())
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "flint" in loaded
    assert not HEAVY & set(loaded)


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    with pytest.raises(nialg.MissingExtraError, match=r"pip install .*\[prove\]"):
        extras.require("highspy", "prove")


def public_functions(module):
    for item in (getattr(module, name) for name in module.__all__):
        methods = inspect.getmembers(item, inspect.isroutine) if inspect.isclass(item) else []
        for name, function in [("", item), *methods]:
            ours = (getattr(function, "__module__", None) or "").startswith("nialg")
            if ours and inspect.isroutine(function) and not name.startswith("_"):
                yield function


@each_module
def test_public_functions_explain_and_type_every_argument(module):
    faults = []
    for function in public_functions(module):
        signature, text = inspect.signature(function), inspect.getdoc(function) or ""
        explained = re.findall(r"^ +\**(\w+):", text.partition("Args:")[2], re.MULTILINE)
        missing = set(signature.parameters) - {"self", *explained}
        untyped = re.search(r"(:|->) '?Any\b", str(signature))
        if missing or untyped or not text:
            faults.append((function.__qualname__, missing, str(signature) if untyped else ""))
    assert not faults


def test_no_package_reads_a_private_member_of_another():
    root, read, defined = Path(nialg.__file__).parent, set(), set()
    for path in root.rglob("*.py"):
        package = path.relative_to(root).parts[0]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                defined.add((package, node.name))
            elif isinstance(node, ast.Name | ast.Attribute):
                name = node.id if isinstance(node, ast.Name) else node.attr
                (defined if isinstance(node.ctx, ast.Store) else read).add((package, name))
            elif isinstance(node, ast.ImportFrom):
                read.update((package, alias.name) for alias in node.names)
    private = {name for _, name in defined if re.match(r"_[a-zA-Z]", name)}
    assert not {(package, name) for package, name in read - defined if name in private}
