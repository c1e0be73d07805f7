"""Readers and writers of users' files: data, codes, boxes and certificates."""
