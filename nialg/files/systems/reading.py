"""Telling the formats of systems apart."""

from pathlib import Path

from nialg import limits
from nialg.algebra.ideal import Ideal
from nialg.files.systems.bnet import is_bnet, read_bnet
from nialg.files.systems.dimacs import is_dimacs, read_dimacs
from nialg.files.systems.polynomials import read_polynomials
from nialg.storage.reading import FilePath, as_text, numbered_lines, opened


def read_ideal(path: FilePath) -> Ideal:
    """Read a system of Boolean equations, as the ideal whose zeros are its solutions.

    The file holds polynomials, one to a line; or DIMACS clauses, with or without XOR lines; or a
    .bnet network, whose solutions are its fixed points. Its content tells which.

    Args:
        path: The file, which may be gzipped.

    Returns:
        The ideal, with its generators in the file's order. Its ring has the file's names for the
        variables. Nothing is expanded or solved until it is asked for.

    Raises:
        InputError: If the file is malformed. The message names the line and the cause.
        LimitError: If the file is past a limit in `nialg.limits`.

    Examples:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "system.anf")
        ...     _ = file.write_text("x0*x1 + 1\\nx1 + x2 + 1\\n")
        ...     J = read_ideal(file)
        >>> J.ring.names, J.variety()
        (('x0', 'x1', 'x2'), Code(['110']))
    """
    with opened(path) as data:
        lines = {}
        for number, line in limits.timed(numbered_lines(as_text(data)).items()):
            content = line.partition("#")[0].rstrip()
            if content:
                lines[number] = content
        if is_dimacs(lines):
            return read_dimacs(lines)
        if is_bnet(lines) or ".bnet" in Path(path).suffixes:
            return read_bnet(lines)
        return read_polynomials(lines)
