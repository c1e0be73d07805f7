"""The layer semilattice, its ideals, and the idempotent semiring.

Statement. (1) Sets of neurons under union form a semilattice with identity {}. The set generated
by K + {j}, for j outside K, is A_K = the proper supersets of K, and is an ideal. S -> S minus K
is a homomorphism. (2) The maps p from sets to numbers >= 0, with (p + q)(U) = max(p(U), q(U))
and (pq)(U) = the maximum of p(S)q(T) over S union T = U, form a commutative semiring in which
p + p = p. Setting variables to 0, or to 1, is a homomorphism.

Proof. (1) Union is associative, commutative and idempotent. A proper superset S of K is the union
of K + {j} over j in S minus K; a union with anything keeps it a proper superset; and
(S union T) minus K = (S minus K) union (T minus K).
(2) Multiplying by c >= 0 keeps the order, so c max(a, b) = max(ca, cb): this is distributivity.
It also makes both (pq)r and p(qr) at U the maximum of p(S)q(T)r(V) over S union T union V = U.
The zero map and the map that is 1 at {} alone are the identities. A union avoids K iff both its
parts do, so dropping the terms that meet K respects products. Deleting K from each term
respects them by (1).

Computation. nialg's classes are run on every case at a small size, and on seeded polynomials
whose coefficients are floats, with exact comparison.
"""

import random
from itertools import product

from nialg.layer_algebra import Semilattice, SemiringPolynomial
from proofs.claim import Claim, ensure


def _semilattice(neurons: int) -> None:
    lattice = Semilattice(range(1, neurons + 1))
    elements, join = list(lattice), lattice.join
    ensure(len(set(elements)) == 2**neurons, "every set of neurons is an element")
    for a, b, c in product(elements, repeat=3):
        ensure(join(join(a, b), c) == join(a, join(c, b)), "union is associative and commutative")
    for base in elements:
        ensure(join(base, base) == join(base, ()) == base, "union is idempotent, with identity {}")
        ideal, quotient = lattice.ideal(base), lattice.quotient(base)
        generated = set(ideal.generators)
        for _ in range(neurons):
            generated |= {join(a, b) for a, b in product(generated, repeat=2)}
        ensure(generated == set(ideal) == {s for s in elements if s > base}, "A_K is as stated")
        for a, b in product(elements, repeat=2):
            ensure(a not in ideal or join(a, b) in ideal, "A_K absorbs every element")
            ensure(quotient(join(a, b)) == join(quotient(a), quotient(b)), "a homomorphism")


def _semiring(p: SemiringPolynomial, q: SemiringPolynomial, r: SemiringPolynomial) -> None:
    ensure((p + q) + r == p + (r + q), "the sum is associative and commutative")
    ensure((p * q) * r == p * (r * q), "the product is associative and commutative")
    ensure(p * (q + r) == p * q + p * r, "the product distributes over the sum")
    ensure(p + p == p + 0 == p * 1 == p and not p * 0, "idempotence and the identities")
    for image in SemiringPolynomial.restrict, SemiringPolynomial.mod_out:
        a, b = image(p, {1}), image(q, {1})
        ensure((image(p + q, {1}), image(p * q, {1})) == (a + b, a * b), "a homomorphism")


def check() -> list[Claim]:
    _semilattice(4)
    small = [SemiringPolynomial({(): a, (1,): b}) for a, b in product((0, 0.5, 3), repeat=2)]
    for p, q, r in product(small, repeat=3):
        _semiring(p, q, r)
    rng, sets = random.Random(0), list(Semilattice(range(1, 5)))
    for _ in range(100):
        drawn = ({s: 9 * rng.random() for s in rng.sample(sets, 4)} for _ in range(3))
        _semiring(*map(SemiringPolynomial, drawn))
    return [
        Claim("Neurons under concatenation form a semilattice", "true", "all sets of 4 neurons"),
        Claim("A_K is an ideal, and S -> S minus K a homomorphism", "true", "all K on 4 neurons"),
        Claim(
            "Squarefree polynomials under max and product form an idempotent semiring",
            "true",
            "all triples in one variable with coefficients 0, 1/2, 3; 100 seeded triples in four",
        ),
    ]
