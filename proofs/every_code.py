"""Theorem 3.2's algebra and Lemma 3.5 for every code at once, each with a checked certificate.

The proofs are in theorem_3_2.py and lemma_3_5.py. Here they are stated as claims about unknown
codes. The paper generates J_K by the rho_v for v outside K. Their sum f_K generates it alone, as
_generic.py shows.

`K.satisfies` would make the claims true by definition, so it is not used. Instead, each rho_v is
multiplied out into monomials, and f_K is held by its coefficients, each a formula about K. Values
and products are then computed from coefficients, as for any polynomial. The claims are:

Theorem 3.2.  f_K(w) = 0 iff w is in K, for each word w.
Lemma 3.5.    f_L is 0 at each word of K iff K is within L. The left side says that f_L, and so all
              of J_L, lies in J_K.
The same, by a product.  f_L f_K = f_L iff K is within L. As f_K is idempotent, the left side says
              that f_L is a multiple of it. This form does not mention the words of J_K.

Nothing in the encoding ties coefficients to words. As a control, each claim is also made with the
sum over the words *inside* K, which is the slip in the paper's proof of the lemma. A code must
then refute it.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from itertools import product
from operator import and_
from pathlib import Path
from tempfile import TemporaryDirectory

from nialg import BooleanRing, Code, Formula, GenericCode, check_certificate, generic_code, verify
from proofs.claim import Claim, ensure, show

NEURONS = 5  # on 6, the sums modulo 2 are too long for clause learning
PRODUCT_NEURONS = 3

Coefficients = dict[int, Formula]  # by monomial, as in `Polynomial.terms`
Generator = Callable[[GenericCode], Coefficients]


def total(summands: list[Formula]) -> Formula:
    """A sum modulo 2. It is taken by halves, so that different sums share their parts."""
    if len(summands) == 1:
        return summands[0]
    half = len(summands) // 2
    return total(summands[:half]) ^ total(summands[half:])


def generator(code: GenericCode) -> Coefficients:
    """The sum of rho_v over the words v outside the code."""
    ring = BooleanRing(code.neurons)
    summands = defaultdict(list)
    for word in Code.full(code.neurons):
        for monomial in ring.characteristic_polynomial(word).terms:
            summands[monomial].append(~code.has(word))
    return {monomial: total(each) for monomial, each in summands.items()}


def value(f: Coefficients, word: str) -> Formula:
    """The sum of the coefficients of the monomials whose variables all fire."""
    return total([f[monomial] for monomial in sorted(f) if not monomial & ~int(word, 2)])


def times(f: Coefficients, g: Coefficients) -> Coefficients:
    """The product, in which xi^2 is xi."""
    summands = defaultdict(list)
    for s, t in product(f, g):
        summands[s | t].append(f[s] & g[t])
    return {monomial: total(each) for monomial, each in summands.items()}


def theorem_3_2(neurons: int, generator: Generator) -> Formula:
    code = generic_code(neurons)
    f = generator(code)
    return reduce(and_, (value(f, word) ^ code.has(word) for word in Code.full(neurons)))


def lemma_by_product(neurons: int, generator: Generator) -> Formula:
    first = generic_code(neurons)
    second = generic_code(neurons)
    f = generator(second)
    multiple = times(f, generator(first))
    descends = reduce(and_, (~(multiple[monomial] ^ f[monomial]) for monomial in f))
    return ~(descends ^ (first <= second))


def lemma_3_5(neurons: int, generator: Generator) -> Formula:
    first = generic_code(neurons)
    second = generic_code(neurons)
    f = generator(second)
    descends = reduce(and_, (~(first.has(word) & value(f, word)) for word in Code.full(neurons)))
    return ~(descends ^ (first <= second))


def prove(state: Callable[[int, Generator], Formula], most: int) -> str:
    """Prove a claim on up to `most` neurons, try its control, and say what that covered."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "proof.zip")
        for m in range(1, most + 1):
            ensure(verify.claim(state(m, generator), certificate=path), f"it holds for m = {m}")
            ensure(check_certificate(path), f"its certificate for m = {m} is accepted")
    control = verify.claim(state(2, lambda code: generator(code.complement())))
    ensure(control.status == "refuted", "a code refutes it for the sum over the allowed words")
    return f"every code for m = 1 to {most}, by certificates that the standalone checker accepts"


def check() -> list[Claim]:
    scopes = {
        "Theorem 3.2, algebra: f_K(w) = 0 iff w is in K": prove(theorem_3_2, NEURONS),
        "Lemma 3.5: f_L vanishes on K iff K is within L": prove(lemma_3_5, NEURONS),
        "Lemma 3.5: f_L f_K = f_L iff K is within L": prove(lemma_by_product, PRODUCT_NEURONS),
    }
    return [Claim(name, "true", scope) for name, scope in scopes.items()]


if __name__ == "__main__":
    show(check())
