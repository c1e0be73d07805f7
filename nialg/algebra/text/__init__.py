"""Reading and printing: the parser, LaTeX, scripts for other systems, and traces."""
