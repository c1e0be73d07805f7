"""Certificates written from docs/reference/certificates.md alone, with bases found by brute force.

Words and monomials are strings of 0 and 1, and a generator is a list of monomials, leader first.
"""

import io
import json
import zipfile
from itertools import product

import numpy as np

KEYS = {
    "lex": lambda t: t,
    "deglex": lambda t: (t.count("1"), t),
    "degrevlex": lambda t: (t.count("1"), [-int(c) for c in reversed(t)]),
}


def cube(neurons):
    return ["".join(bits) for bits in product("01", repeat=neurons)]


def divides(s, t):
    return int("0" + s, 2) & ~int("0" + t, 2) == 0


def reduced_basis(code, neurons, order):
    """Eliminate over all 2^neurons monomials. Returns the standard ones and the generators."""
    pivots, standard, generators = [], [], []
    for t in sorted(cube(neurons), key=KEYS[order]):
        ones, terms = {w for w in code if divides(t, w)}, {t}
        for pivot, their_ones, their_terms in pivots:
            if pivot in ones:
                ones, terms = ones ^ their_ones, terms ^ their_terms
        if ones:
            pivots.append((min(ones), ones, terms))
            standard.append(t)
        elif not any(divides(g[0], t) for g in generators):
            generators.append([t, *sorted(terms - {t})])
    return standard, generators


def packed(rows, columns):
    bits = np.array([[int(c) for c in row] for row in rows], np.uint8)
    return np.packbits(bits.reshape(len(rows), columns), axis=1)


def parts(code, neurons, standard, generators):
    return {
        "words": packed(code, neurons),
        "standard": packed(standard, neurons),
        "leaders": packed([g[0] for g in generators], neurons),
        "tails": packed([[s in g[1:] for s in standard] for g in generators], len(standard)),
    }


def contents(codes, neurons, order="lex", queries=None, chains=()):
    """The members of a true certificate, apart from `chains`, which are taken as given."""
    members = {
        "manifest.json": {
            "format": 1,
            "neurons": neurons,
            "codes": [{"name": "", "order": order} for _ in codes],
            "membership": [] if queries is None else list(range(len(codes))),
            "chains": list(chains),
        }
    }
    for k, code in enumerate(codes):
        arrays = parts(code, neurons, *reduced_basis(code, neurons, order))
        members |= {f"{k}/{part}.npy": array for part, array in arrays.items()}
    if queries is not None:
        members["queries.npy"] = packed(queries, neurons)
        members["answers.npy"] = packed([[w in c for w in queries] for c in codes], len(queries))
    return members


def as_bytes(value):
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value)
        return buffer.getvalue()
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def save(path, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, value in members.items():
            archive.writestr(name, as_bytes(value))
    return path


def load(path):
    with np.load(path) as archive:
        members = {name: archive[name] for name in archive.zip.namelist()}
    return members | {"manifest.json": json.loads(members["manifest.json"])}
