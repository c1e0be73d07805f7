"""The textbook algorithms, step by step. Each returns a `Trace`, which prints as a list."""

from nialg.algebra.text.trace import Trace, buchberger, buchberger_moeller, canonical_form, division

__all__ = ["Trace", "buchberger", "buchberger_moeller", "canonical_form", "division"]
