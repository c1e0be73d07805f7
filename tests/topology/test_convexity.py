import json
import pickle
import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, permutations

import pytest

import nialg
from nialg import Code, convexity
from nialg.topology import intervals, links
from nialg.topology.convexity import by_theorems

LSW = Code.from_sets("2345, 123, 134, 145, 13, 14, 23, 34, 45, 3, 4, {}")
# Eight vertices and 17 triangles: contractible, but with no free edge.
DUNCE_HAT = "124, 127, 128, 134, 135, 136, 156, 178, 235, 237, 238, 245, 348, 367, 456, 468, 678"
PROJECTIVE_PLANE = "123, 134, 145, 156, 126, 235, 245, 246, 346, 356"


def subsets(items):
    return [frozenset(s) for k in range(len(items) + 1) for s in combinations(items, k)]


@cache
def is_contractible(faces):
    """For a complex on at most four vertices: it is connected, with no hole and no cavity."""
    reached = set(max(faces, key=len))
    for _ in range(4):
        reached = reached.union(*(face for face in faces if face & reached))
    euler = sum((-1) ** len(face) for face in faces)
    return euler == 0 and reached == set().union(*faces)


def has_local_obstruction(words):
    """The first definition: U(s) is covered by the fields of t, with a nerve that has a hole."""
    faces = {face for word in words for face in subsets(word)}
    for s in faces - words - {frozenset()}:
        for t in subsets(set().union(*words) - s):
            if all(word & t for word in words if s <= word):
                nerve = frozenset(face for face in subsets(t) if face | s in faces)
                if not is_contractible(nerve):
                    return True
    return False


def test_every_code_on_four_neurons_is_decided_as_brute_force_says():
    counts = Counter()
    for code in Code.all_codes(4, up_to="permutation"):
        if set() in code:
            status = convexity(code).status
            assert status == (
                "not convex" if has_local_obstruction({*code.supports()}) else "convex"
            )
            counts[status] += 1
    assert counts.total() == 1992 and len(counts) == 2


def test_without_the_empty_word_the_fields_must_cover_a_convex_set():
    for text in "12, 13", "1, 2", "12, 23, 13, 1, 2, 3":
        assert convexity(text).status == "not convex"
    found = convexity("1, 2")
    assert found.obstructions == [] and "add the word {}" in found.reason
    assert convexity("1, 2, {}") and convexity("12, 1, 2") and convexity("12, 23, 34, 2, 3")
    assert "Local obstructions: the word {1}" in repr(convexity("12, 13"))


def test_isomorphic_codes_get_one_verdict():
    on_four = list(Code.all_codes(4, up_to="permutation"))
    for code in *Code.all_codes(3), *on_four[::7]:
        found, words = convexity(code), {*code.supports()}
        always = Code([f"{word}1" for word in code], neurons=code.neurons + 1)
        assert found.status == convexity(code.reduced()).status == convexity(always).status
        if words:
            faces = frozenset(face for word in words for face in subsets(word))
            covers = frozenset() in words or is_contractible(faces)
            assert bool(found) == (covers and not has_local_obstruction(words))


def test_intervals_of_a_smaller_code_are_not_given():
    exact = Code.from_sets("123, 134, 145, 13, 14, {}")
    assert Code.from_fields(convexity(exact).intervals) == exact
    for other in exact | Code(["01000"]), exact - Code(["00000"]):
        assert convexity(other) and convexity(other).intervals is None


def test_the_reference_codes(shared):
    cases = json.loads((shared / "cases" / "code_invariants.json").read_text())
    for case in cases["codes"].values():
        found = convexity(code := Code(case["words"]))
        assert found.mandatory == list(map(tuple, case["mandatory"]))
        assert found.obstructions == list(map(tuple, case["local_obstructions"]))
        assert found.missing_intersections == list(map(tuple, case["missing_max_intersections"]))
        assert len(code.trunks()) == case["nonempty_trunks"]
        assert (code.reduced() == code) == case["reduced"]


@pytest.mark.parametrize("neurons", [2, 3])
def test_the_reference_counts(shared, neurons):
    known = json.loads((shared / "cases" / "code_invariants.json").read_text())[
        f"{neurons} neurons"
    ]
    tests = {
        "all": lambda code: True,
        "no_local_obstruction": lambda code: not convexity(code).obstructions,
        "max_intersection_complete": lambda code: not convexity(code).missing_intersections,
        "intersection_complete": lambda code: code.intersection_completion() == code,
        "simplicial": Code.is_simplicial,
        "reduced": lambda code: code.reduced() == code,
    }
    for name, test in tests.items():
        kept = [list(filter(test, Code.all_codes(neurons, up_to=k))) for k in (None, "permutation")]
        assert list(map(len, kept)) == known["all_codes"][name], name
        with_zero = [sum(set() in code for code in codes) for codes in kept]
        assert with_zero == known["with_zero_word"][name], name
    classes = [code for code in Code.all_codes(neurons, up_to="isomorphism") if len(code)]
    assert len(classes) == known["nonempty_codes_up_to_isomorphism"]


def test_a_wheel_refutes_a_code_with_no_local_obstruction():
    found = convexity(LSW)
    assert (found.status, found.obstructions) == ("not convex", [])
    assert found.wheel == ((2, 3), ((3, 4),), (4, 5), (1,))
    assert not found and "wheel" in repr(found)
    assert pickle.loads(pickle.dumps(found)) in {found}
    assert convexity(LSW - Code(["00000"])).wheel == found.wheel
    assert convexity(LSW | Code(["10000"]))
    # With the word 234 the spokes overlap outside the hub.
    assert convexity(LSW | Code.from_sets("234, 345")).status != "not convex"


def test_polygons_settle_what_no_theorem_does(shared):
    cases = json.loads((shared / "cases" / "five_neurons.json").read_text())["codes"]
    for code in [Code.from_sets(case["code"]) for case in cases if case["planar"]][::3]:
        found = convexity(code)
        assert (by_theorems(code).status, found.status) == ("unknown", "convex")
        assert Code.from_fields(found.polygons) == code


def test_polygons_are_stored_with_the_verdict():
    found = convexity("145, 235, 345, 24, 35, 45, 2, 4, {}")
    assert pickle.loads(pickle.dumps(found)) == found
    stored = json.loads(json.dumps(found.to_dict()))["polygons"]
    fields = [[tuple(map(Fraction, vertex)) for vertex in field] for field in stored["polygons"]]
    assert Code.from_fields(fields) == found.code and stored["space"] is None


def test_a_code_too_large_for_the_search_stays_unknown():
    found = convexity("145, 235, 345, 24, 35, 45, 2, 4, 6, 7, 8, 9, {10}, {}")
    assert found.status == "unknown" and "too large to search for polygons" in found.reason


def minimal_code(seed, neurons):
    draw = random.Random(seed)
    facets = [draw.sample(range(1, neurons + 1), draw.randint(3, 4)) for _ in range(3 + seed % 3)]
    mandatory = by_theorems(Code.from_sets(facets)).mandatory
    return Code.from_sets([*mandatory, ()], neurons=neurons)


def test_every_witness_checks():
    seen = Counter()
    for code in (minimal_code(seed, 6) for seed in range(500)):
        found = by_theorems(code)
        assert found.status == "convex" or len(code.maximal_words()) > 3
        if found.intervals:
            seen["intervals"] += 1
            assert Code.from_fields(found.intervals) == code
        if found.wheel:
            seen["wheel"] += 1
            first, middle, last, rim = found.wheel
            hub = code.trunk(first + last)
            assert len(hub) and not len(hub.trunk(rim))
            assert all(code.trunk(m + end) == hub for m in middle for end in (first, last))
            free = [w for w in code.trunk(rim).supports() if not any({*m} <= w for m in middle)]
            reached = [w for w in free if {*first} <= w]
            for _ in free:
                reached = [w for w in free if any(w <= r or r <= w for r in reached)]
            assert reached and len(code.trunk(rim + last))
            assert not any({*last} <= w for w in reached)
    assert len(seen) == 2


@pytest.mark.parametrize("seed", range(120))
def test_codes_of_fields_are_never_refuted(seed):
    draw = random.Random(seed).randint
    discs = [(draw(0, 6), draw(0, 6), draw(2, 5)) for _ in range(5 + seed % 4)]
    assert by_theorems(Code.from_fields(discs)).status != "not convex"
    assert convexity(Code.from_fields([(x + y, x + y + r) for x, y, r in discs])).status == "convex"


def test_consecutive_orders_against_all_permutations():
    def is_consecutive(order):
        rows = ([0, *(facet >> vertex & 1 for facet in order)] for vertex in range(6))
        return all(sum(a < b for a, b in pairwise(row)) < 2 for row in rows)

    answers = Counter()
    for seed in range(300):
        draw = random.Random(seed).getrandbits
        facets = list({draw(6) & (draw(6) | draw(6)) for _ in range(5)})
        order = intervals.consecutive_order(facets)
        assert (order is not None) == any(map(is_consecutive, permutations(facets)))
        assert order is None or (is_consecutive(order) and sorted(order) == sorted(facets))
        answers[order is None] += 1
    assert min(answers[True], answers[False]) > 30


def cone(facets, apex=9):
    """The code with every face of a cone but its apex, whose link is the given complex."""
    faces = {f for facet in Code.from_sets(facets).supports() for f in subsets(facet | {apex})}
    return Code.from_sets(faces - {frozenset({apex})})


def test_links_that_need_more_than_deleting_vertices():
    assert convexity(cone(PROJECTIVE_PLANE)).obstructions == [(9,)]
    # A circle beside a point has a point's Euler characteristic, as has a circle on a sphere.
    for link in "12, 23, 13, 4", "123, 124, 134, 234, 45, 56, 46":
        assert convexity(cone(link)).obstructions == [(9,)]
    hat = convexity(cone(DUNCE_HAT))
    assert (hat.status, hat.undecided, hat.obstructions) == ("unknown", [(9,)], [])
    with pytest.raises(nialg.UndecidedError):
        bool(hat)


def test_collapses():
    def collapses(text):
        return links._collapses([int(word, 2) for word in Code.from_sets(text)])

    assert collapses("123, 234, 45, 5678") and collapses("1")
    assert not any(map(collapses, ["12, 23, 13", "12, 34", DUNCE_HAT, PROJECTIVE_PLANE]))


def test_the_algebraic_signature_of_a_split_field_is_a_local_obstruction():
    """x_s (1 - xi)(1 - xj) in the canonical form, and x_s xi xj in the ideal."""
    seen = 0
    for code in (Code.random(5, 7, seed=seed) for seed in range(40)):
        for f in nialg.neural_ideal(code).canonical_form():
            if f.on and len(f.off) == 2 and not len(code.trunk([*f.on, *f.off])):
                seen += 1
                assert convexity(code).obstructions
    assert seen


def test_edges_and_limits():
    assert convexity(Code([], neurons=2)) and convexity(["00"]).mandatory == []
    assert "{1, 12}" in repr(convexity(Code.from_sets([{1, 12}])))
    with pytest.raises(nialg.LimitError, match="MAX_INTERSECTIONS"):
        convexity(Code.random(80, 500, seed=0))
    with pytest.raises(nialg.UndecidedError):
        convexity(LSW, timeout=0)
