from importlib import import_module

import pytest

import proofs


@pytest.mark.parametrize("name", proofs.names())
def test_proof(name):
    claims = proofs.check(name)
    assert claims and all(claim.name and claim.verdict and claim.scope for claim in claims)
    assert import_module(f"proofs.{name}").__doc__
