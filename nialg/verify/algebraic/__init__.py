"""Claims in the algebra: about every zero of an ideal, or every word that meets a formula."""
