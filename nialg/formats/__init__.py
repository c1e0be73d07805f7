"""Readers and writers: models, data, codes, boxes and certificates."""
