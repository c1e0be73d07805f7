"""The link between the two papers: Stanley-Reisner generators and the canonical form.

Statement. Let Delta be the complex spanned by the words of a code C. The minimal generators of
its Stanley-Reisner ideal are the pure monomials in the canonical form of J_C.

Proof. The monomial x_S vanishes on C iff no word fires all of S, that is iff S is not a face.
Every pseudo-monomial that divides x_S is some x_T with T inside S. So x_S is minimal among the
pseudo-monomials of J_C iff S is a minimal non-face.

Computation. nialg finds both sides with one search, so the minimal non-faces are also listed
from the definition, and both sides are compared with that list.
"""

from itertools import combinations

from nialg import Code, SimplicialComplex, neural_ideal
from proofs.claim import Claim, ensure


def _compare(code: Code) -> set[tuple[int, ...]]:
    numbers, words = range(1, code.neurons + 1), code.supports()
    subsets = [s for size in range(code.neurons + 1) for s in combinations(numbers, size)]
    faces = {s for s in subsets if any(word.issuperset(s) for word in words)}
    minimal = {
        s
        for s in subsets
        if s not in faces and all(s[:k] + s[k + 1 :] in faces for k in range(len(s)))
    }
    generators = {g.on for g in SimplicialComplex(code).stanley_reisner()}
    pure = {p.on for p in neural_ideal(code).canonical_form() if not p.off}
    ensure(generators == minimal == pure, f"the three lists agree for {code}")
    return minimal


def check() -> list[Claim]:
    for code in Code.all_codes(3):
        _compare(code)
    for seed in range(40):
        _compare(Code.random(6, 1 + seed // 2, seed=seed))
    horn = _compare(Code.from_sets([{1, 2, 3}, {1, 4}, {5}]))
    ensure(horn == {(2, 4), (3, 4), (1, 5), (2, 5), (3, 5), (4, 5)}, "the horned triangle's ideal")
    return [
        Claim(
            "Stanley-Reisner generators are the canonical form's pure monomials",
            "true",
            "all 256 codes on 3 neurons, 40 seeded codes on 6, and the complex {123, 14, 5}",
        )
    ]
