import pytest

from nialg import neural_ideal
from tests.oracles import random_code, shared_code


@pytest.fixture(scope="session", params=["small", "mnist_digit3"])
def certified(request):
    """A code and its lex basis, at both ends of the range of sizes."""
    small = request.param == "small"
    code = (
        random_code(1, 5, 12)
        if small
        else shared_code(request.getfixturevalue("shared"), request.param)
    )
    return code, neural_ideal(code).groebner_basis()
