"""Using a basis: normal forms, standard monomials and zeros."""
