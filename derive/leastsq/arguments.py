"""The kinds of the arguments that a caller gives in Python."""

from collections.abc import Mapping
from typing import Any

from derive.errors import DeriveError

Kinds = Mapping[str, tuple[Any, str]]  # for some names, a type and the words for it


def require_kinds(arguments: Mapping[str, Any], kinds: Kinds) -> None:
    """Refuse the first that is of another kind.

    >>> require_kinds({"a": "", "b": []}, {"a b": (str, "text")})
    Traceback (most recent call last):
    derive.errors.DeriveError: b is text, not a list
    """
    for names, (kind, words) in kinds.items():
        for name in names.split():
            if not isinstance(arguments[name], kind):
                found = type(arguments[name]).__name__
                raise DeriveError(f"{name} is {words}, not a{'n' * (found[0] in 'aeio')} {found}")
