"""The same result wherever the search runs, and time limits that hold while it waits."""

import os
import subprocess
import sys
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context

import numpy as np
import pytest

import nialg
from nialg import Box, InputError, Network, UndecidedError, limits, reachable_code, verify
from nialg.regions import search, space
from nialg.regions.problem import Problem

RANDOM = np.random.default_rng(0)
NET = Network(
    [(RANDOM.normal(size=(b, a)), RANDOM.normal(size=b)) for a, b in pairwise([3, 14, 14, 2])]
)
BOX = Box([-1, -1, -1], 1)


@pytest.fixture(autouse=True)
def short_turns(monkeypatch):
    monkeypatch.setattr(search, "_SHARED", 1 << 10)
    monkeypatch.setattr(search, "_LONGEST", 1 << 17)


def test_threads_and_processes_give_the_same_witnesses_and_proofs(tmp_path):
    alone = reachable_code(NET, BOX, jobs=1)
    assert alone >= nialg.Code(nialg.capture(NET, BOX.sample(5000, seed=0)).words)
    ideal = nialg.neural_ideal(reachable_code(NET, BOX, predicted=0, layers=2))
    true = [*ideal.canonical_form(max_degree=3)][-5:]
    results = set()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for where in {"jobs": 1}, {"jobs": 3}, {"executor": pool}:
            assert reachable_code(NET, BOX, **where).witnesses == alone.witnesses
            where |= {"predicted": 0, "layers": 2, "certificate": tmp_path / "c.zip"}
            report = verify.relations(NET, BOX, true, **where)
            results.add((report.holds, report.routes, where["certificate"].read_bytes()))
    assert len(results) == 1 and len(alone) > 200 and nialg.check_certificate(tmp_path / "c.zip")


def test_dask_runs_the_search():
    distributed = pytest.importorskip("distributed")
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        code = reachable_code(NET, BOX, executor=client.get_executor())
    assert code.witnesses == reachable_code(NET, BOX, jobs=1).witnesses


def test_a_busy_executor_does_not_hold_up_the_time_limit():
    class Stuck(Executor):
        def submit(self, *_):
            futures.append(Future())
            return futures[-1]

    futures = []
    reachable_code(NET, BOX)  # so that the time does not go on compiling
    with pytest.raises(UndecidedError, match="time limit") as caught:
        reachable_code(NET, BOX, executor=Stuck(), timeout=0.5)
    assert caught.value.partial.undecided and futures and all(f.cancelled() for f in futures)


def test_the_compiler_does_not_hold_up_the_time_limit(monkeypatch):
    monkeypatch.setattr(space, "_is_small", lambda _: False)
    monkeypatch.setattr(space.compiling, "imported", lambda _: limits.finished(Future()))
    assert verify.relation(NET, BOX, "x1*x2", timeout=0.1).status == "undecided"


def test_a_time_limit_stops_the_kernels_in_mid_visit():
    sizes = pairwise([300, 700, 700, 700, 2])
    network = Network([(RANDOM.normal(size=(b, a)), None) for a, b in sizes])
    reachable_code(NET, BOX)  # so that the time does not go on compiling
    before = set(threading.enumerate())
    with pytest.raises(UndecidedError):
        reachable_code(network, Box(-np.ones(300), 1), predicted=0, timeout=0.3)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


def test_a_turn_that_was_stopped_gives_no_result():
    made = space.Space(Problem(NET, BOX, about="words"), [()])
    with pytest.raises(UndecidedError, match="stopped"):
        space.advance(made.model._replace(stop=np.ones(1, np.int64)), made.root[0][None], 9)


def test_a_small_search_does_not_wait_for_numba():
    script = """
import sys, nialg
net = nialg.Network([([[1, 2], [-1, 1]], [0.5, 0]), ([[1, 1]], None)])
assert len(nialg.reachable_code(net, nialg.Box([-1, -1], 1))) == 4
sys.exit("numba" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("options", [{"jobs": 0}, {"jobs": 1.5}, {"executor": 2}])
def test_bad_workers(options):
    with pytest.raises(InputError, match=next(iter(options))):
        reachable_code(NET, BOX, **options)


def test_a_search_past_the_memory_limit_is_refused(monkeypatch):
    monkeypatch.setattr(nialg.limits, "MAX_MEMORY_BYTES", 10_000)
    with pytest.raises(nialg.LimitError, match="bytes for the search"):
        reachable_code(NET, BOX)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_child_forked_while_the_search_compiles_does_not_wait_for_ever():
    script = """
import os, signal, sys, threading, time, types, nialg
from nialg.kernels import compiling
from nialg.kernels.regions import branching
from nialg.regions import space

def slow_import(_):
    with compiler:  # as numba's own lock is held
        started.set()
        time.sleep(0.3)
    return types.SimpleNamespace(run=branching.run)

compiler, started = threading.Lock(), threading.Event()
compiling.import_module, space._is_small = slow_import, lambda _: False
threading.Thread(target=compiling.imported, args=['other']).start()
started.wait()
if os.fork() == 0:
    signal.alarm(20)
    net = nialg.Network([([[1], [-1]], None), ([[1, 1]], None)])
    os._exit(len(nialg.reachable_code(net, nialg.Box([-1], [1]))))
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.run([sys.executable, "-W", "ignore", "-c", script]).returncode == 3
