"""The exceptions that nialg raises, and its one kind of warning."""

from nialg.public import public


@public("nialg")
class NialgError(Exception):
    """The base of every error that nialg raises on purpose."""


@public("nialg")
class InputError(NialgError, ValueError):
    """An argument or a file is malformed."""


@public("nialg")
class RingMismatchError(InputError):
    """Values of different rings, or on different numbers of neurons, were combined or compared."""


@public("nialg")
class LimitError(InputError):
    """The work asked for is past a stated limit; the message says what to change."""


@public("nialg")
class MissingExtraError(NialgError, ImportError):
    """An optional dependency is not installed."""


@public("nialg")
class UndecidedError(NialgError):
    """The question was left open. `partial` holds what was established, if anything."""

    def __init__(self, message: str, partial: object = None) -> None:
        super().__init__(message)
        self.partial = partial


@public("nialg")
class DisagreementError(NialgError):
    """Two of nialg's own routes gave different answers, which is a bug in nialg."""

    def __init__(self, message: str, witness: object = None) -> None:
        super().__init__(message)
        self.witness = witness


@public("nialg")
class AssumptionWarning(UserWarning):
    """A file, a model or some data could be understood in more than one way.

    The message says which reading nialg chose, and which option settles the matter.
    """
