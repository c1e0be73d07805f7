"""Conditions and signs that contradict each other whatever the open neurons do.

"Each rival's score is at most mine" and "a rival's is above mine" meet in a tie all along the
boundary between two classes, so no bound and no split would end the search. But their sum is 0 > 0.
Floats look for such a sum, with the inputs and the open activations as unknowns, and rationals
confirm it.
"""

from collections.abc import Callable, Iterator
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.kernels.regions import layout as at
from nialg.kernels.regions.layout import SIGN, TINY
from nialg.regions.conditions import Case, as_arrays
from nialg.regions.degenerate import MAX_BASIS, Rationals, rationals
from nialg.regions.space import Space

_NULL = 1e-13  # an eigenvalue below this, for rows of length 1, counts as 0
_NEGLIGIBLE = 1e-7  # and so does a multiplier below this


class _Rows(NamedTuple):
    """Quantities that must be at least 0: each is a condition, or a neuron's z times its sign."""

    outputs: NDArray[Any]  # the coefficients of (1, outputs)
    neurons: NDArray[np.intp]  # and those of the hidden neurons' z


def cancel(space: Space, branch: Floats) -> list[tuple[int, int, int]]:
    """Rule out the cases that cancel on a branch. Return the steps, with whole multipliers."""
    signs = space.signs(branch)
    (cuts,) = np.nonzero(np.abs(branch[SIGN, space.neurons]) >= at.CUT)
    outputs = space.problem.network.sizes[-1]
    if signs.all() or len(cuts) > MAX_BASIS:  # with no open neuron, `ties` needs no split
        return []
    neurons = np.zeros((len(cuts) + 1 + outputs, len(signs)), np.intp)
    neurons[np.arange(len(cuts)), cuts] = signs[cuts]
    basis = _Rows(np.eye(len(neurons), 1 + outputs, -len(cuts)), neurons)
    *_, forms = _pulled_back(space, signs, basis, np.asarray)
    products = forms @ forms.T
    steps = []
    for number, case in limits.timed(enumerate(space.cases)):
        if len(case) > MAX_BASIS:
            continue
        weights, bias = as_arrays(case, outputs)
        mixing = np.eye(len(cuts) + len(case), len(neurons))
        mixing[len(cuts) :, len(cuts) :] = np.column_stack([bias, weights])
        lengths = np.abs(mixing) @ np.sqrt(products.diagonal()) + TINY**0.5
        mixing /= lengths[:, None]
        guess = _vanishing_sum(mixing @ products @ mixing.T) / lengths
        if guess.any() and (proof := _confirm(space, signs, cuts, case, guess)):
            steps += [*proof, (at.EXACT, number, 0)]
            branch[SIGN, space.model.cases[number]] = 0
    return steps


def _pulled_back(
    space: Space, signs: NDArray[np.int8], rows: _Rows, convert: Callable[[Floats], NDArray[Any]]
) -> Iterator[NDArray[Any]]:
    """Yield the rows over 1, the open activations and a layer's values, for ever earlier layers."""
    network = space.problem.network
    constants = rows.outputs[:, :1]
    m = rows.outputs[:, 1:]
    opened = []
    for layer in limits.timed(reversed(range(len(network.layers)))):
        weights, bias = network.layers[layer]
        used = (m != 0).any(axis=0)
        constants = constants + m[:, used] @ convert(bias[used, None])
        m = m[:, used] @ convert(weights[used])
        span = space.problem.spans[layer - 1] if layer else slice(0, 0)
        if layer:
            opened.append(m[:, signs[span] == 0])
            slopes = (signs[span] > 0) + (signs[span] < 0) * network.activations[layer - 1].slope
            m = m * convert(slopes) + rows.neurons[:, span].astype(m.dtype)
        if not rows.neurons[:, : span.start].any():
            yield np.hstack([constants, *opened, m])


def _vanishing_sum(products: Floats) -> Floats:
    """Given the inner products of some rows, guess multipliers y >= 0 that sum them to 0."""
    y = np.zeros(len(products))
    kept = np.arange(len(y))
    while len(kept) and np.isfinite(products).all():
        values, vectors = np.linalg.eigh(products[np.ix_(kept, kept)])
        null = vectors[:, values < _NULL]
        nearest = null @ null.sum(axis=0)  # to equal multipliers
        if nearest.max() < _NEGLIGIBLE:
            break
        if nearest.min() > -_NEGLIGIBLE:
            y[kept] = nearest * (nearest > _NEGLIGIBLE)
            break
        kept = np.delete(kept, nearest.argmin())
    return y


def _confirm(
    space: Space, signs: NDArray[np.int8], cuts: NDArray[np.intp], case: Case, guess: Floats
) -> list[tuple[int, int, int]]:
    """Return steps with exact multipliers near the guess, if those show a contradiction."""
    outputs = np.full((len(guess), 1 + space.problem.network.sizes[-1]), fmpq(0))
    neurons = np.zeros((len(guess), len(signs)), np.intp)
    neurons[np.arange(len(cuts)), cuts] = signs[cuts]
    for row, (terms, bias, _) in zip(outputs[len(cuts) :], case, strict=True):
        row[[0, *(1 + k for k, _ in terms)]] = rationals([bias, *(weight for _, weight in terms)])
    strict = np.append((signs[cuts] > 0) == space.problem.strict, [each.strict for each in case])
    labels = [(at.NEURON, space.inputs + int(j), int(signs[j])) for j in cuts]
    labels += [(at.CONDITION, number, 1) for number in range(len(case))]
    (used,) = np.nonzero(guess)
    for forms in _pulled_back(space, signs, _Rows(outputs[used], neurons[used]), _exactly):
        y = _null_vector(forms[:, 1:].T, rationals(guess[used].tolist()))
        total = y @ forms[:, 0]
        if (y >= 0).all() and (total < 0 or (total == 0 and strict[used][y > 0].any())):
            common = lcm(*(int(each.q) for each in y))
            chosen = ((labels[k], int((each * common).p)) for k, each in zip(used, y, strict=True))
            return [(kind, index, sign * whole) for (kind, index, sign), whole in chosen if whole]
    return []


def _null_vector(matrix: Rationals, near: Rationals) -> Rationals:
    """Solve matrix y = 0 for some entries of y, and keep the others."""
    echelon, rank = fmpq_mat(*matrix.shape, matrix.ravel().tolist()).rref()
    solved = np.array(echelon.entries(), object).reshape(matrix.shape)[:rank]
    y = near.copy()
    y[(solved != 0).argmax(axis=1)] -= solved @ near
    return y


def _exactly(array: Floats) -> Rationals:
    return rationals(array.ravel().tolist()).reshape(array.shape)
