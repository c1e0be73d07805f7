import ast
from graphlib import TopologicalSorter
from pathlib import Path

import nialg


def imported(path):
    """Every name that a file imports, for type hints and inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_there_is_no_import_circle():
    root = Path(nialg.__file__).parent
    graph = {
        ".".join(path.relative_to(root.parent).with_suffix("").parts): set(imported(path))
        for package in ("algebra", "codes", "kernels", "layer_algebra", "strategies", "topology")
        for path in (root / package).rglob("*.py")
    }
    order = list(TopologicalSorter(graph).static_order())  # raises CycleError, naming the circle
    assert order.index("nialg.algebra.ideal") < order.index("nialg.algebra.ring")
