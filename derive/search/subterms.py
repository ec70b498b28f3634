"""Finding the parts of one kind in terms and statements."""

from typing import TypeVar

from derive.terms import Given, Term

T = TypeVar("T", bound=Term)


def subterms(kind: type[T], *items: Term | Given) -> list[T]:
    """Each distinct subterm of this kind, outermost and leftmost first."""
    terms = (term for item in items for term in ((item,) if isinstance(item, Term) else item.terms))
    return list(dict.fromkeys(t for term in terms for t in term.walk() if isinstance(t, kind)))
