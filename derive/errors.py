"""The base of every error that a user can cause."""


class DeriveError(Exception):
    """Bad input. The message names the place and the cause, and is shown without a traceback."""


class Rejected(DeriveError):
    """A step does not follow, or a term has no meaning."""
