"""Networks, their threshold maps, and the capture of words from models."""
