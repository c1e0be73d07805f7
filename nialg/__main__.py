"""`python -m nialg` is the `nialg` command."""

from nialg.cli import main

if __name__ == "__main__":
    main()
