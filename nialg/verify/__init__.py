"""Checks of the theorems, symbolic against bitmask. Each returns a `Report`."""

from nialg.analysis.tradeoff import Tradeoff, TradeoffRow, tradeoff
from nialg.verify.box.coverage import CoverageReport, coverage
from nialg.verify.box.purity import PurityReport, purity
from nialg.verify.box.relation import RelationReport, RelationsReport, relation, relations
from nialg.verify.box.report import InputCounterexample
from nialg.verify.box.rule import RuleReport, RulesReport, rule
from nialg.verify.box.specification import SpecificationReport, specification
from nialg.verify.certificate import CertificateReport
from nialg.verify.report import Counterexample, Report, Route
from nialg.verify.sample.classification import ClassificationReport, classification
from nialg.verify.sample.descending_chain import ChainReport, descending_chain
from nialg.verify.sample.membership_criterion import MembershipReport, membership_criterion
from nialg.verify.sample.network import NetworkReport, network
from nialg.verify.sample.rule_ideals import RuleIdealsReport, rule_ideals
from nialg.verify.sample.stabilization import StabilizationReport, stabilization

__all__ = [
    "CertificateReport",
    "ChainReport",
    "ClassificationReport",
    "Counterexample",
    "CoverageReport",
    "InputCounterexample",
    "MembershipReport",
    "NetworkReport",
    "PurityReport",
    "RelationReport",
    "RelationsReport",
    "Report",
    "Route",
    "RuleIdealsReport",
    "RuleReport",
    "RulesReport",
    "SpecificationReport",
    "StabilizationReport",
    "Tradeoff",
    "TradeoffRow",
    "classification",
    "coverage",
    "descending_chain",
    "membership_criterion",
    "network",
    "purity",
    "relation",
    "relations",
    "rule",
    "rule_ideals",
    "specification",
    "stabilization",
    "tradeoff",
]
