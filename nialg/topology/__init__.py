"""Simplicial complexes, their homology, and the convexity of codes."""
