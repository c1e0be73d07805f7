"""Checks of the theorems, symbolic against bitmask. Each returns a `Report`."""

from nialg.verify.box_coverage import coverage
from nialg.verify.box_purity import purity
from nialg.verify.box_relation import relation
from nialg.verify.box_sorting import relations
from nialg.verify.chain import descending_chain
from nialg.verify.growth import stabilization
from nialg.verify.membership import membership_criterion
from nialg.verify.pipeline import network
from nialg.verify.prediction import classification
from nialg.verify.report import Counterexample, Report, Route
from nialg.verify.tradeoff import tradeoff

__all__ = [
    "Counterexample",
    "Report",
    "Route",
    "classification",
    "coverage",
    "descending_chain",
    "membership_criterion",
    "network",
    "purity",
    "relation",
    "relations",
    "stabilization",
    "tradeoff",
]
