"""Where the vertices of a complex stand in its drawing."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats
from nialg.extras import require

Points = NDArray[np.complexfloating[Any, Any]]

_MOST_POINTS_BY_DISTANCE = 400  # past it, the Kamada-Kawai layout takes seconds
_CLEARANCE = 0.25  # between a vertex and a face that it is not in, where edges are about 1 long
_RUNS = 24  # of the annealing, side by side
_COOLING = np.geomspace(1, 0.02, 700)  # the length of each step's move


def by_distance(points: int, links: list[tuple[int, int]]) -> Floats:
    """Place the points in the plane, so that their distances follow those in the graph."""
    if points < 2:
        return np.zeros((points, 2))
    networkx = require("networkx", "plot")
    graph = networkx.empty_graph(points)
    graph.add_edges_from(links)
    if points > _MOST_POINTS_BY_DISTANCE:
        return np.array(list(networkx.spring_layout(graph, seed=0).values()))
    steps = networkx.floyd_warshall_numpy(graph)
    # Separate components lie one step further apart than any two connected points.
    steps = steps.clip(max=steps[np.isfinite(steps)].max() + 1)
    distances = {point: dict(enumerate(row)) for point, row in enumerate(steps)}
    return np.array(list(networkx.kamada_kawai_layout(graph, distances, scale=points).values()))


def free_direction(places: Floats, links: list[tuple[int, int]], point: int) -> tuple[float, float]:
    """Return the unit vector that halves the widest angle between the links at a point."""
    neighbours = [sum(link) - point for link in links if point in link]
    x, y = (places[neighbours] - places[point]).T
    angles = np.sort(np.arctan2(y, x)) if neighbours else np.array([np.pi])
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    middle = (angles + gaps / 2)[gaps.argmax()]
    return np.cos(middle), np.sin(middle)


def untangled(places: Floats, facets: list[list[int]]) -> Floats:
    """Move a few vertices by simulated annealing, so that faces overlap as little as they can."""
    flaws = _Flaws(facets, len(places))
    if len(places) < 4 or not len(flaws.edges):
        return places
    unit = flaws.lengths(places @ (1, 1j)).mean()
    runs = np.tile(places @ (1, 1j) / unit, (_RUNS, 1))  # points are complex numbers
    if not flaws.overlaps(runs[:1]).any():
        return places
    random = np.random.default_rng(0)
    costs = flaws.cost(runs)
    for step, reach in enumerate(_COOLING):
        moved = runs.copy()
        moved[:, step % len(places)] += random.normal(0, reach, (_RUNS, 2)) @ (1, 1j)
        new = flaws.cost(moved)
        is_kept = new < costs + random.exponential(reach**2, _RUNS)
        runs[is_kept] = moved[is_kept]
        costs[is_kept] = new[is_kept]
    best = unit * runs[costs.argmin()]
    return np.column_stack([best.real, best.imag])


class _Flaws:
    """What can mislead in the drawing of a complex, measured for many drawings at once."""

    def __init__(self, facets: list[list[int]], vertices: int) -> None:
        edges = sorted({edge for facet in facets for edge in combinations(facet, 2)})
        triangles = sorted({face for facet in facets for face in combinations(facet, 3)})
        self.edges = np.array(edges, int).reshape(-1, 2)
        self.triangles = np.array(triangles, int).reshape(-1, 3)
        self.strangers = np.array(
            [
                (*one, *other)
                for one, other in combinations(edges, 2)
                # Edges of one solid have to cross.
                if not {*one} & {*other} and not any({*one, *other} <= {*f} for f in facets)
            ],
            int,
        ).reshape(-1, 4)
        self.is_off_edge = (self.edges[:, :, None] != np.arange(vertices)).all(axis=1)

    def lengths(self, runs: Points) -> Floats:
        lengths: Floats = np.abs(runs[..., self.edges[:, 0]] - runs[..., self.edges[:, 1]])
        return lengths

    def overlaps(self, runs: Points) -> Floats:
        """Count the crossings, the vertices inside triangles, and those too near to an edge."""
        offsets = runs[:, None, :] - runs[:, :, None]
        # Whether going from a to b, one has c on the left, at [run, a, b, c].
        turns = np.sign((offsets[:, :, :, None].conj() * offsets[:, :, None, :]).imag.round(9))
        a, b, c, d = self.strangers.T
        crosses = (turns[:, a, b, c] != turns[:, a, b, d]) & (
            turns[:, c, d, a] != turns[:, c, d, b]
        )
        a, b, c = self.triangles.T
        is_inside = abs(turns[:, a, b] + turns[:, b, c] + turns[:, c, a]) == 3
        a, b = self.edges.T
        along = offsets[:, a, b, None] + 1e-9  # two vertices may start in one place
        nearest = (offsets[:, a] / along).real.clip(0, 1) * along
        nearness = (1 - abs(offsets[:, a] - nearest) / _CLEARANCE).clip(0) * self.is_off_edge
        total: Floats = crosses.sum(axis=1) + is_inside.sum(axis=(1, 2)) + nearness.sum(axis=(1, 2))
        return total

    def cost(self, runs: Points) -> Floats:
        """Add to the overlaps a little for uneven edges, and for crowded or far-flung vertices."""
        unevenness = (np.log(self.lengths(runs) + 1e-9) ** 2).sum(axis=1)
        gaps = abs(runs[:, None, :] - runs[:, :, None])
        spacing = ((1 - gaps).clip(0) ** 2 + (gaps / len(runs[0])) ** 2 / 10).sum(axis=(1, 2))
        total: Floats = 4 * self.overlaps(runs) + unevenness / 2 + spacing / 2
        return total
