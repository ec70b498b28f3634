"""A changed copy of a frozen dataclass. The reader makes thousands for each formula."""

from dataclasses import fields
from functools import cache
from typing import TYPE_CHECKING, Any

__all__ = ["replace"]


@cache
def _fields(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


if TYPE_CHECKING:
    from dataclasses import replace
else:

    def replace(item, /, **changes):
        """As `dataclasses.replace`, but four times as fast, since `__init__` is not run."""
        copy, state = object.__new__(type(item)), item.__dict__
        copy.__dict__.update({name: state[name] for name in _fields(type(item))}, **changes)
        return copy
