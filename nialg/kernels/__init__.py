"""Compiled loops over packed uint64 arrays: arrays in, arrays out."""
