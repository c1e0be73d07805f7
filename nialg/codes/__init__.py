"""Words and codes: the bitmask side, which knows no polynomial."""
