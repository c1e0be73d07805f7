"""Ways to make a search fall short, with no clock involved."""

import itertools

from nialg import UndecidedError, limits
from nialg.regions import degenerate


def run_out_after(monkeypatch, checkpoints):
    """The time is up from this checkpoint on."""
    count = itertools.count()

    def checkpoint():
        if next(count) >= checkpoints:
            raise UndecidedError("the time limit was reached")

    monkeypatch.setattr(limits, "checkpoint", checkpoint)


def without_exact_decisions(monkeypatch):
    """Regions with no interior can be neither confirmed nor ruled out."""
    monkeypatch.setattr(degenerate, "MAX_BASIS", -1)
