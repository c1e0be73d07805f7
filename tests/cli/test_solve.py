import json
from decimal import Decimal
from pathlib import Path

import pytest

NONE = "p cnf 2 3\nx1 2 0\n1 -2 0\n-1 2 0\n"


def test_a_solution_by_its_names_and_the_count(nialg):
    Path("s").write_text("b,a,free\nb + 1\na*b\n")
    status, out, _ = nialg("solve", "s", "--count")
    assert status == 0 and "Solution: b=1 a=0 free=" in out and out.endswith("Solutions: 2\n")
    found = json.loads(nialg("solve", "s", "--json")[1])
    assert (found["solvable"], found["word"][:2], found["count"]) == (True, "10", None)
    assert (found["solution"]["b"], found["solution"]["a"]) == (1, 0)


def test_no_solution_is_an_answer_too(nialg):
    Path("s").write_text(NONE)
    assert nialg("solve", "s") == (0, "System: 2 variables\nThere is no solution\n", "")
    found = json.loads(nialg("solve", "s", "--count", "--json")[1])
    assert (found["solvable"], found["solution"], found["count"]) == (False, None, "0")


def test_a_certificate_claims_that_there_is_no_solution(nialg):
    Path("s").write_text(NONE)
    assert nialg("solve", "s", "--certificate", "proof")[0] == 0
    assert nialg("check", "proof")[0] == 0
    assert nialg("solve", "s", "--certificate", "s")[0] == 2
    Path("s").write_text("x1*x2 + 1\n")
    status, out, _ = nialg("solve", "s", "--certificate", "other")
    assert status == 1 and "x1=1 x2=1" in out and not Path("other").exists()


def test_a_count_of_any_length_is_printed(nialg):
    Path("s").write_text("p cnf 15000 0\n")
    count = json.loads(nialg("solve", "s", "--count", "--json")[1])["count"]
    assert Decimal(count) == 2**15000


@pytest.mark.parametrize(("text", "timeout", "status"), [("x1 +", 9, 2), (NONE, 0, 3)])
def test_other_statuses_print_no_answer(nialg, text, timeout, status):
    Path("s").write_text(text)
    assert nialg("solve", "s", "--timeout", timeout)[:2] == (status, "")
