"""The trusted kernel. All of it is `check.py`, which imports nothing from nialg."""
