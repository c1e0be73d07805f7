"""The algebra of ReLU layers: the semilattice, the semiring, complexes and logic."""

from nialg.layer_algebra.duplicates import Duplicate, find_duplicates, merge_duplicates
from nialg.layer_algebra.fuzzy import FuzzySet
from nialg.layer_algebra.logic import compile_formula
from nialg.layer_algebra.numbering import variables
from nialg.layer_algebra.semilattice import Semilattice
from nialg.layer_algebra.semiring import SemiringPolynomial
from nialg.layer_algebra.subnetworks import Subnetwork
from nialg.layer_algebra.truth_tables import (
    class_polynomials,
    distinguishing_input,
    equivalent,
    neuron_polynomials,
)
from nialg.layer_algebra.valuations import input_complex, valuation

__all__ = [
    "Duplicate",
    "FuzzySet",
    "Semilattice",
    "SemiringPolynomial",
    "Subnetwork",
    "class_polynomials",
    "compile_formula",
    "distinguishing_input",
    "equivalent",
    "find_duplicates",
    "input_complex",
    "merge_duplicates",
    "neuron_polynomials",
    "valuation",
    "variables",
]
