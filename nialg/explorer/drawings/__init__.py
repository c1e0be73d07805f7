"""The matplotlib drawings, which need the `plot` extra."""
