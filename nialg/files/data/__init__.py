"""Reading a model's inputs and labels from files."""

from nialg.files.data.reading import Data

__all__ = ["Data"]  # released pickles look for it here
