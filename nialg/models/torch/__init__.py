"""Reading torch modules and their state dicts."""
