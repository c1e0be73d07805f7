"""Counterexamples to the claims of the semiring post that are false as written. r is ReLU.

1. "The bias can be dropped." Without biases each layer maps 0 to 0, so the whole network does,
   and NOT must map 0 to 1. The bias also matters to scaling: r(x + 1) and r(2x + 1) have
   proportional weights, but at x = -3/4 only the first is active.
2. "Swapping + and concatenation gives a semiring." The new product is +, and the new sum is
   concatenation, with x.x = x. Distributivity then asks for x + (x.x) = (x + x).(x + x).
   The left is 2x and the right 4x. With max as the sum the laws hold: see semiring_laws.
3. "The union of subnetworks is their pointwise sum." In g = r(r(x1) - r(x2)), keep g with one
   first-layer neuron, or g with the other. At (1, 1) they give g = 1 and g = 0, whose sum, the
   maximum, is 1. Their union is the whole network, where g = 0. On the first layer the law is
   true, because a neuron there reads only the input and so has one value in every subnetwork.

Computation. Each example is evaluated, the second in Z[x]/(x^2 - x) by flint.
"""

from itertools import product

import flint

from nialg import Network, compile_formula
from nialg.layer_algebra import FuzzySet, Subnetwork, find_duplicates
from proofs.claim import Claim, ensure


def _bias() -> Claim:
    gate = compile_formula("~x1")
    ensure(gate([[0], [1]]).tolist() == [[1], [0]], "NOT is possible with a bias")
    for a, b, c, d in product((-1, 0, 1), repeat=4):
        unbiased = Network([([[a], [b]], None), ([[c, d]], None)])
        ensure(unbiased([0]).item() == 0, "without a bias, 0 goes to 0")
    pair = Network([([[1], [2]], [1, 1]), ([[1, 1]], None)])
    ensure(pair.pre_activations([-0.75])[0].tolist() == [0.25, -0.5], "only the first is active")
    ensure(not find_duplicates(pair), "the two are not duplicates")
    return Claim("The bias can be dropped", "false", "NOT at 0; r(x + 1) and r(2x + 1) at -3/4")


def _swap() -> Claim:
    x = flint.fmpz_poly([0, 1])
    idempotent = x * x - x
    left, right = (x + x * x) % idempotent, (x + x) * (x + x) % idempotent
    ensure((left, right) == (2 * x, 4 * x), "the two sides are 2x and 4x")
    return Claim("Swapping + and concatenation gives a semiring", "false", "2x against 4x")


def _union() -> list[Claim]:
    network = Network([([[1, 0], [0, 1]], None), ([[1, -1]], None), ([[1]], None)])
    a, b = Subnetwork(network, [[1, 0], [1]]), Subnetwork(network, [[0, 1], [1]])
    total = FuzzySet(a, layers=2) + FuzzySet(b, layers=2)
    ensure(list(total([1, 1]).terms.values()) == [1], "the sum has coefficient 1")
    ensure(not FuzzySet(a | b, layers=2)([1, 1]), "the union gives 0")
    parts = [Subnetwork(network, [mask, [1]]) for mask in product((0, 1), repeat=2)]
    for a, b, x in product(parts, parts, product((-1, 2), repeat=2)):
        total = FuzzySet(a, layers=1) + FuzzySet(b, layers=1)
        ensure(FuzzySet(a | b, layers=1)(x) == total(x), "the law holds on the first layer")
    name = "The union of subnetworks is their pointwise sum"
    return [
        Claim(name, "false", "r(r(x1) - r(x2)) at (1, 1)"),
        Claim(f"{name} on the first layer", "true", "all masks of that network, at 4 inputs"),
    ]


def check() -> list[Claim]:
    return [_bias(), _swap(), *_union()]
