"""The Groebner basis of a code, from its words."""
