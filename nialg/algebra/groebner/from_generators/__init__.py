"""The Groebner basis of an ideal that is given by polynomials."""
