"""Unknown codes, about which one formula states a theorem for every code at once."""
