"""A changed copy of a frozen dataclass. The reader makes thousands for each formula."""

from dataclasses import fields
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any

__all__ = ["replace"]


@cache
def _fields(kind: Any) -> tuple[list[str], Any]:
    names = [field.name for field in fields(kind)]
    return names, attrgetter(*names, names[0])  # of one name, it would give no tuple


if TYPE_CHECKING:
    from dataclasses import replace
else:

    def replace(item, /, **changes):
        """As `dataclasses.replace`, but four times as fast, since `__init__` is not run."""
        copy, (names, values) = object.__new__(type(item)), _fields(type(item))
        copy.__dict__.update(zip(names, values(item), strict=False), **changes)
        return copy
