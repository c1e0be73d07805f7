"""The examples in the docstrings.

pytest's --doctest-modules would pass over each public class, as it reports another module.
"""

import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in sorted((ROOT / "nialg").rglob("*.py"))
}
PUBLIC_CLASS = re.compile(r"^@public.*\n(?:@.*\n)*class (\w+)", re.MULTILINE)


@pytest.mark.parametrize("name", [name for name, source in SOURCES.items() if ">>> " in source])
def test_the_examples_of_a_module(name):
    module = import_module(name)
    finder = doctest.DocTestFinder()
    docstrings = finder.find(module)
    for public in PUBLIC_CLASS.findall(SOURCES[name]):
        docstrings += finder.find(getattr(module, public), module=False, globs=vars(module))
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for docstring in docstrings:
        runner.run(docstring)
    assert runner.failures == 0
    assert runner.tries >= SOURCES[name].count(">>> ")
