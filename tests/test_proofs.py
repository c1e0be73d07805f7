import ast
import inspect
import sys
from importlib import import_module

import pytest

import proofs
from nialg import PseudoMonomial
from nialg.layer_algebra import SemiringPolynomial
from proofs import every_code, lemma_3_5, theorem_3_2, xor
from proofs.__main__ import main
from proofs._generic import GenericRing
from proofs.claim import ProofError


@pytest.mark.parametrize("name", proofs.names())
def test_proof(name, monkeypatch):
    monkeypatch.setattr(every_code, "NEURONS", 4)  # 5 take ten seconds
    claims = proofs.check(name)
    assert claims and all(claim.name and claim.verdict and claim.scope for claim in claims)
    refuted = {claim.name for claim in claims if claim.verdict.startswith("false")}
    assert refuted <= {
        "Theorem 3.2, converse: vanishing implies class y",
        "The union of subnetworks is their pointwise sum",
    }
    assert import_module(f"proofs.{name}").__doc__


def test_the_table(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "250")
    monkeypatch.setattr(sys, "argv", ["proofs", "xor"])
    assert main() == 0
    printed = capsys.readouterr().out
    assert all(c.name in printed and c.scope in printed for c in proofs.check("xor"))


def test_a_failed_computation_fails_the_run(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "250")
    monkeypatch.setattr(sys, "argv", ["proofs", "xor"])
    monkeypatch.setattr(xor, "XOR", xor.XOR.replace(activation="relu"))
    assert main() == 1
    assert "COMPUTATION FAILED" in capsys.readouterr().out


@pytest.mark.parametrize("module", [theorem_3_2, lemma_3_5])
def test_the_identities_fail_for_a_wrong_generator(module, monkeypatch):
    monkeypatch.setattr(GenericRing, "generator", GenericRing.function)
    with pytest.raises(ProofError):
        module.identities(2)


@pytest.mark.parametrize("state", ["theorem_3_2", "lemma_3_5", "lemma_by_product"])
def test_the_claims_on_every_code_fail_for_a_wrong_expansion(state, monkeypatch):
    expanded = PseudoMonomial.terms.fget
    monkeypatch.setattr(PseudoMonomial, "terms", property(lambda rho: expanded(rho)[-3:]))
    with pytest.raises(ProofError, match="it holds for m = 2"):
        every_code.prove(getattr(every_code, state), 2)


@pytest.mark.parametrize("wrong", [SemiringPolynomial.__add__, SemiringPolynomial.__mul__])
def test_the_posts_laws_fail_for_another_product(wrong, monkeypatch):
    monkeypatch.setattr(SemiringPolynomial, "tropical_product", wrong)
    with pytest.raises(ProofError, match="max and"):
        proofs.check("semiring_laws")


@pytest.mark.parametrize("name", proofs.names())
def test_no_proof_rests_on_assert(name):
    tree = ast.parse(inspect.getsource(import_module(f"proofs.{name}")))
    assert not any(isinstance(node, ast.Assert) for node in ast.walk(tree))
