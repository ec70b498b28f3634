"""Finding the parts of one kind in terms and statements."""

from typing import TypeVar

from derive.terms import Statement, Term

T = TypeVar("T", bound=Term)


def subterms(kind: type[T], *items: Term | Statement) -> list[T]:
    """Each distinct subterm of this kind, outermost and leftmost first."""
    return list(dict.fromkeys(t for item in items for t in item.walk() if isinstance(t, kind)))
