"""What a formula mentions."""

from dataclasses import replace
from functools import lru_cache

from derive.terms import ONE, ZERO, Apply, Data, Definition, Entry, Given, Neg, Relation, Sym, Term

# The x of `y = m x + b` is not the column x, so a column goes by an entry with no row.
Name = Sym | Entry
Names = frozenset[Name]
PLAIN = ZERO, ONE, Neg(ONE)  # what an identity or a special case comes to


def is_a_value(relation: Relation) -> bool:
    """Whether it gives a number such as comes from data."""
    return relation.op == "=" and not relation.right.free and relation.right not in PLAIN


def column(name: Sym) -> Entry:
    return Entry(name, ())


def name_of(given: Definition | Data) -> Name:
    is_column = isinstance(given, Data) or isinstance(given.head, Entry)
    return column(given.name) if is_column else given.name


@lru_cache(maxsize=4096)
def names_in(item: Term | Given) -> Names:
    """The scalars, functions and columns in it. For a definition, those in its body."""
    if isinstance(item, Definition):
        return names_in(item.body).difference(
            item.head.args if isinstance(item.head, Entry) else ()
        )
    terms = (item,) if isinstance(item, Term) else item.terms
    parts = [part for term in terms for part in term.walk()]
    scalars = {p.name if isinstance(p, Apply) else p for p in parts if isinstance(p, Sym | Apply)}
    columns = {column(part.name) for part in parts if isinstance(part, Entry)}
    return frozenset((scalars & item.free) | columns)


def spelt(name: Name) -> str:
    return str(replace(name, args=(Sym("i"),)) if isinstance(name, Entry) else name)
