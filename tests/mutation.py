"""Mutation testing: does some test fail on each small change to the code?

    pip install -e ".[test]" cosmic-ray
    python -m tests.mutation nialg/checker --tests tests/checker

The changes are cosmic-ray's, thinned to a few for each operator, and two of our own: dropping a
statement, and swapping any with all or min with max. Its runner starts Python afresh for each
mutant, so this one forks instead, in a temporary copy of the checkout. A mutant meets only the
tests that reach its line, and stops at the first failure. It needs Linux or macOS.

The exit status is 1 if a mutant survives that tests/mutation.txt does not account for.
"""

import argparse
import importlib.util
import os
import resource
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[1]
SWAPS = {
    "ReplaceBinaryOperator": "Add_Sub Sub_Add Mul_Add Div_Mul FloorDiv_Mul Mod_FloorDiv Pow_Mul "
    "LShift_RShift RShift_LShift BitAnd_BitOr BitOr_BitAnd BitXor_BitOr BitXor_BitAnd",
    "ReplaceComparisonOperator": "Eq_NotEq Eq_LtE Eq_GtE NotEq_Eq NotEq_Lt NotEq_Gt Lt_LtE Lt_GtE "
    "LtE_Lt LtE_Gt Gt_GtE Gt_LtE GtE_Gt GtE_Lt Is_IsNot IsNot_Is",
    "ReplaceUnaryOperator": "Delete_Not Delete_Invert Delete_USub",
}
OPERATORS = [f"{kind}_{swap}" for kind, swaps in SWAPS.items() for swap in swaps.split()]
OPERATORS += ["AddNot", "NumberReplacer", "ZeroIterationForLoop", "ExceptionReplacer"]
OPERATORS += ["ReplaceTrueWithFalse", "ReplaceFalseWithTrue", "ReplaceAndWithOr"]
OPERATORS += ["ReplaceOrWithAnd", "ReplaceBreakWithContinue", "ReplaceContinueWithBreak"]
OPPOSITES = {"any": "all", "all": "any", "min": "max", "max": "min", "|=": "&=", "&=": "|="}
OPPOSITES |= {"^=": "|=", "+=": "-=", "-=": "+="}


class Mutant(NamedTuple):
    path: Path
    lines: range  # of its statement
    source: str
    label: str  # without line numbers, so that it outlasts edits elsewhere


def nodes(node):
    """The syntax tree, without annotations, decorators and the insides of f-strings."""
    yield node
    if node.type not in ("decorator", "fstring"):
        typed = ("->", ":") if node.type in ("tfpdef", "annassign") else ("->",)
        children = getattr(node, "children", [])
        for before, child in zip([None, *children], children, strict=False):
            if getattr(before, "value", None) not in typed:
                yield from nodes(child)


def changes(node, operators):
    """The texts that may stand in for one node."""
    for operator in operators:
        for index, _ in enumerate(operator.mutation_positions(node)):
            # The operators work in place, so the tree has to be put back.
            states = [
                (n, getattr(n, "value", 0), getattr(n, "children", [])[:]) for n in nodes(node)
            ]
            yield operator.mutate(node, index).get_code()
            for each, value, children in states:
                setattr(each, *(("children", children) if children else ("value", value)))
    if node.type in ("name", "operator") and node.value in OPPOSITES:
        yield node.prefix + OPPOSITES[node.value]
    if node.type == "simple_stmt" and node.search_ancestor("funcdef"):
        first = node.children[0]
        if node.get_code(False) == "return None\n" and node.parent.parent.type == "funcdef":
            return  # a function's last statement, which Python supplies anyway
        sign = getattr(first.children[1], "value", "") if first.type == "expr_stmt" else ""
        if sign in OPPOSITES or first.type in (
            "atom_expr",
            "raise_stmt",
            "return_stmt",
            "yield_expr",
        ):
            yield node.get_first_leaf().prefix + "pass\n"


def mutants(path):
    import parso
    from cosmic_ray.operators.provider import OperatorProvider

    operators = [OperatorProvider()[name]() for name in OPERATORS]
    source = path.read_text()
    lines, seen = source.splitlines(keepends=True), {source}
    for node in list(nodes(parso.parse(source)))[1:]:
        (row, column), old = node.get_start_pos_of_prefix(), node.get_code()
        start = len("".join(lines[: row - 1])) + column
        for new in list(changes(node, operators)):
            mutated = source[:start] + new + source[start + len(old) :]
            if mutated in seen:
                continue
            seen.add(mutated)
            with suppress(SyntaxError):
                compile(mutated, path, "exec")
                pairs = enumerate(zip(lines, mutated.splitlines(keepends=True), strict=False))
                line = next(k for k, (ours, theirs) in pairs if ours != theirs)
                before, after = lines[line].strip(), mutated.splitlines()[line].strip()
                whole = node.search_ancestor("simple_stmt")
                first, last = (whole.start_pos[0], whole.end_pos[0]) if whole else (line + 1,) * 2
                span = range(first, max(last, first + 1))
                yield Mutant(path, span, mutated, f"{path}: {before}  ==>  {after}")


class Survey:
    """A pytest plugin that records each test's duration, and which tests reach each line."""

    def __init__(self, paths):
        self.files = {str(path.resolve()): path for path in paths}
        self.reached, self.seconds, self.test = defaultdict(set), Counter(), None

    def trace(self, frame, event, _):
        if path := self.files.get(frame.f_code.co_filename):
            importing = frame.f_code.co_name == "<module>"
            self.reached[path, frame.f_lineno].add(None if importing else self.test)
            return self.trace
        return None

    def pytest_runtest_logstart(self, nodeid):
        self.test = nodeid

    def pytest_runtest_logreport(self, report):
        self.seconds[report.nodeid] += report.duration

    def tests_for(self, mutant):
        tests = set().union(*(self.reached[mutant.path, line] for line in mutant.lines))
        if None in tests or not tests:  # a constant or a default: any test of the file may use it
            tests = {t for (path, _), ts in self.reached.items() if path == mutant.path for t in ts}
        return tests - {None} or set(self.seconds)


class Selection:
    """A pytest plugin that runs the given tests in their order, and names the one that fails."""

    def __init__(self, tests, note):
        self.tests, self.note = tests, note

    def pytest_collection_modifyitems(self, items):
        known = {item.nodeid: item for item in items}
        items[:] = [known[test] for test in self.tests if test in known]

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.note.write_text(report.nodeid)
            os._exit(1)


def run(tests, seconds):
    """Run tests in a forked process. Returns the outcome, and the test that failed."""
    (note := Path("failed.txt")).write_text("")
    if not (child := os.fork()):
        try:
            os.setsid()
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            resource.setrlimit(resource.RLIMIT_CPU, (int(3 * seconds) + 5,) * 2)
            with suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_DATA, (4 << 30,) * 2)
            signal.alarm(int(30 * seconds) + 60)
            files = dict.fromkeys(test.partition("::")[0] for test in tests)
            options = ["--tb=no", "-p", "no:cacheprovider", "--basetemp=.pytest-tmp"]
            os._exit(pytest.main([*options, *files], [Selection(tests, note)]))
        finally:
            os._exit(1)
    try:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    finally:
        with suppress(OSError):
            os.killpg(child, signal.SIGKILL)
    return "survived" if status == 0 else "killed" if status > 0 else "timed out", note.read_text()


def forget(targets):
    """Drop the project's modules, so that each fork imports its mutant. The kernels stay warm."""
    warm = () if any("kernels" in path.parts for path in targets) else ("nialg.kernels",)
    for name in list(sys.modules):
        if name.split(".")[0] in ("nialg", "proofs", "tests") and not name.startswith(warm):
            del sys.modules[name]


def examine(arguments):
    paths = [f for t in arguments.targets for f in (sorted(t.rglob("*.py")) if t.is_dir() else [t])]
    shard, shards = map(int, arguments.shard.split("/"))
    chosen = [m for path in paths for m in mutants(path)][shard - 1 :: shards]
    if arguments.only:
        wanted = arguments.only.read_text()
        chosen = [mutant for mutant in chosen if f"{mutant.label}\n" in wanted]
    print(f"{len(chosen)} mutants", flush=True)
    survey = Survey(paths)
    forget(paths)
    threading.settrace(survey.trace)
    sys.settrace(survey.trace)
    failed = pytest.main(["-qx", "-p", "no:cacheprovider", *arguments.tests], [survey])
    threading.settrace(None)
    sys.settrace(None)
    forget(paths)
    # Without this control, a fault of the runner would pass for a kill of every mutant.
    control = run(list(survey.seconds), survey.seconds.total())
    if failed or not chosen or not survey.reached or control[0] != "survived":
        sys.exit(f"there must be mutants, and tests that reach them and pass unmutated: {control}")
    accounted = set(Path("tests/mutation.txt").read_text().splitlines())
    outcomes, kills = Counter(), {}
    for number, mutant in enumerate(chosen, 1):
        tests = sorted(survey.tests_for(mutant), key=survey.seconds.get)
        # Neighbouring mutants mostly fall to the same tests.
        recent = sorted(set(tests) & set(kills), key=kills.get, reverse=True)[:3]
        original, cache = mutant.path.read_text(), importlib.util.cache_from_source(mutant.path)
        mutant.path.write_text(mutant.source)
        Path(cache).unlink(missing_ok=True)
        order = list(dict.fromkeys(recent + tests))
        outcome, killer = run(order, sum(survey.seconds[test] for test in tests))
        mutant.path.write_text(original)
        Path(cache).unlink(missing_ok=True)
        kills[killer] = number
        if outcome == "survived" and mutant.label in accounted:
            outcome = "accounted for"
        elif outcome != "killed":
            print(f"# {outcome}, mutant {number}, line {mutant.lines[0]}", flush=True)
            print(mutant.label, flush=True)
        outcomes[outcome] += 1
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return int(outcomes["survived"] > 0)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description="Mutate code.")
    parser.add_argument("targets", nargs="+", type=Path, help="files or folders to mutate")
    parser.add_argument("--tests", nargs="+", required=True, help="arguments for pytest")
    parser.add_argument("--shard", default="1/1", help="i/n: the i-th of n parts of the mutants")
    parser.add_argument(
        "--only",
        type=lambda text: Path(text).resolve(),
        help="an earlier output: rerun its mutants",
    )
    arguments, start = parser.parse_args(), time.monotonic()
    # Relative paths, so that nothing can reach the checkout itself.
    arguments.targets = [path.resolve().relative_to(ROOT.resolve()) for path in arguments.targets]
    os.environ.setdefault("NIALG_SHARED", str(ROOT.parent / "shared"))
    os.environ["OMP_NUM_THREADS"] = "1"  # torch's threads do not survive a fork, which then hangs
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT, Path(folder, "copy"), ignore=shutil.ignore_patterns(".*"))
        os.chdir(copy)
        sys.path[0] = os.environ["PYTHONPATH"] = os.getcwd()
        sys.dont_write_bytecode = False
        status = examine(arguments)
        os.chdir(ROOT)
    print(f"{time.monotonic() - start:.0f} s, of which {sum(os.times()[:4]):.0f} s of CPU")
    return status


if __name__ == "__main__":
    sys.exit(main())
