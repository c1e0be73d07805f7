"""The ring, its polynomials, ideals and bases: the symbolic side."""
