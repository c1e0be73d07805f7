"""Checks of the theorems, symbolic against bitmask. Each returns a `Report`."""

from nialg.analysis.tradeoff import Tradeoff, TradeoffRow, tradeoff
from nialg.verify.algebraic.claim import ClaimReport, claim
from nialg.verify.algebraic.in_ideal import InIdealReport, in_ideal
from nialg.verify.algebraic.report import WordCounterexample
from nialg.verify.box.coverage import CoverageReport, coverage
from nialg.verify.box.purity import PurityReport, purity
from nialg.verify.box.relation import RelationReport, RelationsReport, relation, relations
from nialg.verify.box.report import InputCounterexample
from nialg.verify.box.robust import RobustReport, robust
from nialg.verify.box.rule import RuleReport, RulesReport, rule
from nialg.verify.box.specification import SpecificationReport, specification
from nialg.verify.certificate import CertificateReport
from nialg.verify.decision import DecisionReport, decision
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
    "ClaimReport",
    "ClassificationReport",
    "Counterexample",
    "CoverageReport",
    "DecisionReport",
    "InIdealReport",
    "InputCounterexample",
    "MembershipReport",
    "NetworkReport",
    "PurityReport",
    "RelationReport",
    "RelationsReport",
    "Report",
    "RobustReport",
    "Route",
    "RuleIdealsReport",
    "RuleReport",
    "RulesReport",
    "SpecificationReport",
    "StabilizationReport",
    "Tradeoff",
    "TradeoffRow",
    "WordCounterexample",
    "claim",
    "classification",
    "coverage",
    "decision",
    "descending_chain",
    "in_ideal",
    "membership_criterion",
    "network",
    "purity",
    "relation",
    "relations",
    "robust",
    "rule",
    "rule_ideals",
    "specification",
    "stabilization",
    "tradeoff",
]
