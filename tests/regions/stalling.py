"""Ways to make a search fall short, with no clock involved."""

import itertools

import numpy as np

from nialg import UndecidedError, limits
from nialg.kernels.regions import branching
from nialg.regions import cancelling, degenerate, space


def run_out_after(monkeypatch, checkpoints):
    """The time is up from this checkpoint on."""
    interpret(monkeypatch)  # waiting for the compiler would pass checkpoints too
    count = itertools.count()

    def checkpoint():
        if next(count) >= checkpoints:
            raise UndecidedError("the time limit was reached")

    monkeypatch.setattr(limits, "checkpoint", checkpoint)


def without_exact_decisions(monkeypatch):
    """Regions with no interior can be neither confirmed nor ruled out."""
    monkeypatch.setattr(degenerate, "MAX_BASIS", -1)
    monkeypatch.setattr(cancelling, "MAX_BASIS", -1)


def interpret(monkeypatch):
    """The kernels run as plain Python, so that their functions can be replaced."""
    monkeypatch.setattr(space, "_is_small", lambda _: True)


def lie(monkeypatch, seed):
    """The simplex method often gives a wrong margin, point or multipliers."""
    random, honest = np.random.default_rng(seed), branching.widest

    def widest(*arguments):
        margin, pivots = honest(*arguments)
        for array in arguments[-2:]:
            array += (random.random() < 0.4) * random.normal(size=len(array))
        return random.choice([margin, margin, -1, 0, 1]), pivots

    interpret(monkeypatch)
    monkeypatch.setattr(branching, "widest", widest)
