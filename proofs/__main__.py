"""`python -m proofs [NAME ...]` runs the proofs and prints their table."""

import argparse

import proofs
from proofs.claim import Claim, ProofError, show


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m proofs", description="Run the proofs.")
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(proofs.names())}")
    names = parser.parse_args().names or proofs.names()
    if unknown := set(names) - set(proofs.names()):
        parser.error(f"no proof is named {min(unknown)}: choose from {', '.join(proofs.names())}")
    claims, status = [], 0
    for name in names:
        try:
            claims += proofs.check(name)
        except ProofError as error:
            claims.append(Claim(name, "COMPUTATION FAILED", str(error)))
            status = 1
    show(claims)
    return status


if __name__ == "__main__":
    raise SystemExit(main())
