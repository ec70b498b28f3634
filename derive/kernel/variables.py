"""Which random variables a term reads, and whether they are among those that a given speaks of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from derive.kernel.ring import Atom, Form
from derive.terms import (
    ONE,
    Apply,
    Binder,
    Block,
    Bound,
    Call,
    Entry,
    Matrix,
    Range,
    Sym,
    Term,
    at_row,
    rewrite,
    substitute,
)
from derive.terms.chance import is_random

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra

ROW = "§"  # the letter of the indices of laws, which no claim can use
Rows = dict[Sym, Term]


class Variables(NamedTuple):
    """A name at these subscripts, for each value of the indices in `rows`."""

    name: Sym
    args: tuple[Term, ...] = ()
    rows: tuple[Range, ...] = ()
    kind: type[Entry | Apply] = Entry

    @property
    def term(self) -> Term:
        return self.kind(self.name, self.args) if self.args else self.name

    def varies(self, subscript: Term) -> bool:
        return any(row.index in subscript.free for row in self.rows)

    def forms(
        self, algebra: Algebra, ranges: tuple[Range, ...], rows: Rows
    ) -> tuple[Form | None, ...]:
        """The row in each range at which it belongs to a family, or None where it has several."""
        own = (rows[over.index] for over in ranges)
        return tuple(None if self.varies(row) else algebra.inner(row) for row in own)


def named(term: Term, rows: tuple[Range, ...] = ()) -> list[Variables]:
    """The variables that a name, an entry or a matrix consists of. Other terms have none."""
    match term:
        case Sym(random=True):
            return [Variables(term, (), rows)]
        case Entry() | Apply() | Matrix() if any(map(is_random, term.children)):
            return []
        case Entry(name, args) if name.random:
            return [Variables(name, args, rows)]
        case Apply(name, args) if name.random and type(term) is Apply:
            return [Variables(name, args, rows, Apply)]
        case Matrix(Sym(random=True) | Entry(Sym(random=True)) as head):
            sides = zip("rc", (term.rows, term.columns), strict=True)
            own = tuple(Range(Sym(ROW, letter), ONE, size) for letter, size in sides if size != ONE)
            return [Variables(term.name, (*head.children, *(r.index for r in own)), rows + own)]
        case Block() | Call("transpose"):
            parts = [named(part, rows) for part in term.children]
            return [found for part in parts for found in part] if all(parts) else []
    return []


def read(algebra: Algebra, term: Term, taken: frozenset[Sym]) -> Iterator[Variables | None]:
    """The variables that the term is a function of. None is for some that cannot be told.

    Their subscripts are in standard indices, other than those `taken`.
    """

    def visit(term: Term, rows: tuple[Range, ...]) -> Iterator[Variables | None]:
        if not is_random(term):
            return
        used = taken.union(term.free, (row.index for row in rows))
        if isinstance(term, Sym) or (isinstance(term, Entry | Apply) and term.name.random):
            found = named(term, rows)
            yield found[0] if found else None
        elif isinstance(term, Binder):
            yield from (one for end in term.children[:2] for one in visit(end, rows))
            index = algebra.index(term.over, used)
            inner = (*rows, Range(index, term.over.lower, term.over.upper))
            yield from visit(at_row(term, index), inner)
        elif isinstance(term, Matrix) and term.name.random:
            if not (found := named(term)):
                yield None
                return
            one = found[0].term
            for row in found[0].rows:
                index = algebra.index(row, used)
                one, used = substitute(one, {row.index: index}), used | {index}
                rows += (Range(index, row.lower, row.upper),)
            yield from named(one, rows)
        else:  # a conditional expectation is a function of its conditions
            for child in term.children[term.label == "E" and isinstance(term, Call) :]:
                yield from visit(child, rows)

    return visit(term, ())


def place(algebra: Algebra, family: Variables, one: Variables | None) -> Rows | None:
    """The rows at which it belongs to the family, or None if it does not evidently do so."""
    if one is None or (one.name, one.kind) != (family.name, family.kind):
        return None
    if len(one.args) != len(family.args):
        return None
    indices, rows = {row.index for row in family.rows}, Rows()
    for mine, theirs in zip(family.args, one.args, strict=True):
        if isinstance(mine, Sym) and mine in indices:
            rows.setdefault(mine, theirs)
    if rows.keys() != indices or not in_range(algebra, family.rows, rows):
        return None
    pairs = zip(family.args, one.args, strict=True)
    alike = all(algebra.inner(substitute(a, rows)) == algebra.inner(b) for a, b in pairs)
    return rows if alike else None


def in_range(algebra: Algebra, ranges: tuple[Range, ...], rows: Rows) -> bool:
    for over in ranges:
        ends = (algebra.inner(substitute(t, rows)) for t in (over.lower, over.index, over.upper))
        if not algebra.is_row(*ends):
            return False
    return True


def replaced(algebra: Algebra, term: Term, values: Mapping[Term, Term]) -> Form | None:
    """A plain function of variables at other values of them, if it is evidently defined there."""
    if any(isinstance(part, Binder | Bound | Matrix) or part.label == "E" for part in term.walk()):
        return None
    found = rewrite(term, lambda part: values.get(part, part))
    return algebra.inner(found) if algebra.is_defined(found) else None


def threshold(algebra: Algebra, event: Atom) -> tuple[Term, bool, Form] | None:
    """For an event whose gap is s·(X − c): X, whether s is positive, and c."""
    gap = event.args[0]
    match [atom for atom in gap.atoms if is_random(atom.term)]:
        case [atom] if named(atom.term) and gap.degree(atom) == 1:
            low, slope = gap.coefficients(atom)
            signs = algebra.signs(slope / gap.denominator)
            if signs in ({1}, {-1}) and atom not in gap.denominator.atoms:
                return atom.term, 1 in signs, -low / slope
    return None
