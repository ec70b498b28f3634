"""Normal forms of integrals, series, limits and extremes.

An integral, a series and a one-sided limit are linear wherever they exist. A linear map on a
subspace extends to the whole space, so each is split into atoms whether or not the parts converge.
An atom stands for that extension: nothing is known of it until a rule shows that it exists.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import count
from typing import TYPE_CHECKING

from derive.kernel.evaluation import ANY, Signs
from derive.kernel.limits import Rejected
from derive.kernel.ring import Form
from derive.kernel.signs import NON_NEGATIVE, NULL, POSITIVE, added, times
from derive.kernel.unknowns import is_entire
from derive.terms import (
    ZERO,
    Add,
    Binder,
    Bound,
    Call,
    Extremum,
    Integral,
    Limit,
    Neg,
    Range,
    Series,
    Sym,
    Term,
    shape,
    substitute,
)
from derive.terms.analysis import infinite, renamed, shaped, with_body

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra


class Analysis:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.ring = algebra, algebra.ring

    def form(self, term: Bound) -> Form:
        inner = self.algebra.inner
        if isinstance(term, Integral) and len(ends := self._ends(term)) == 2 and ends[0] == ends[1]:
            return self.ring.constant(0)
        if not _is_linear(term):
            term = self._standard(term)
            label = self._contest(term) if isinstance(term, Extremum) else term
            return self.ring.atom(
                "bound", (inner(term.body), *self._ends(term)), lambda: term, label
            )
        match term.body:
            case Add(parts):
                return self.ring.total(inner(with_body(term, part)) for part in parts)
            case Neg(part):
                return -inner(with_body(term, part))
        term = self._standard(term)
        parts_ = inner(term.body).split(lambda part: term.variables[0] in part.free)
        return self.ring.total(c * self._piece(term, m) for c, m in parts_)

    def _contest(self, term: Extremum) -> Hashable:
        """All that an extreme depends on, besides its body's normal form: which values compete."""
        algebra, conditions = self.algebra, set()
        for condition in algebra.conditions(term.body):
            if not condition.free.isdisjoint(term.variables):
                one, rows = algebra.at_any_row(condition, term.free.union(term.variables))
                conditions.add((algebra.inner(Add((one.left, Neg(one.right)))), one.op, rows))
        return type(term), *shaped(term, term.variables), term.inner[1:], frozenset(conditions)

    def _piece(self, term: Bound, body: Form) -> Form:
        """The integral, series or limit of a body that cannot be split further."""
        outer = (end if infinite(end) else self.algebra.inner(end).term for end in term.outer)
        (x,), piece = term.variables, type(term)(term.variables, (body.term,), tuple(outer))
        if self._standard(piece).variables != (x,):
            return self.algebra.inner(piece)  # it has left an outer variable behind
        ends = self._ends(term)
        if isinstance(term, Limit) and body.value is not None:
            return body
        plain = body.is_polynomial and all(atom.term == x for atom in body.atoms)
        if isinstance(term, Integral) and plain and len(ends) == 2:
            k = 1 + sum(map(body.degree, body.atoms))
            return (ends[1] ** k - ends[0] ** k) / k
        label = type(term).__name__, x, tuple(map(infinite, term.outer))
        return self.ring.atom("bound", (body, *ends), lambda: piece, label)

    def _ends(self, term: Bound) -> list[Form]:
        return [self.algebra.inner(end) for end in term.outer if not infinite(end)]

    def _standard(self, term: Bound) -> Bound:
        """The same in the first standard letters that are not in use."""
        algebra = self.algebra
        if isinstance(term, Series):
            over = Range(term.variables[0], term.outer[0], algebra.letter("count", 0))
            return renamed(term, (algebra.index(over, term.free),))
        is_positive = isinstance(term, Integral) and all(
            infinite(end) > 0 if infinite(end) else algebra.evident(end) <= NON_NEGATIVE
            for end in term.outer
        )
        letters = (algebra.letter("positive" if is_positive else "real", k) for k in count())
        unused = (letter for letter in letters if letter not in algebra.in_use(term.free))
        return renamed(term, tuple(next(unused) for _ in term.variables))

    def existence(self, term: Term) -> Form:
        """1 if it converges or is attained, and 0 if not."""
        assert isinstance(term, Bound)
        letters = (Sym("□", str(k)) for k in count() if Sym("□", str(k)) not in term.free)
        key = renamed(term, tuple(next(letters) for _ in term.variables))
        return self.ring.atom("exists", (), lambda: Call("exists", (term,)), key)

    def signs(self, term: Bound) -> Signs:
        """For an integral or a series that exists, from the shape of its body."""
        if not isinstance(term, Integral | Series):
            return ANY
        found = added(self.algebra.evident(self._standard(term).body), never_empty=False)
        return times(found, self.direction(*term.outer)) if isinstance(term, Integral) else found

    def direction(self, start: Term, end: Term) -> Signs:
        """The signs of end − start, where either may be infinite."""
        if gap := infinite(end) - infinite(start):
            return POSITIVE if gap > 0 else times(POSITIVE, frozenset({-1}))
        return NULL if infinite(end) else self.algebra.evident(Add((end, Neg(start))))


def _is_linear(term: Bound) -> bool:
    """A two-sided limit keeps to where its body is defined, which a part may not share."""
    if isinstance(term, Extremum):
        return False
    (x,) = term.variables
    sizes = (end for t in term.body.walk() if isinstance(t, Binder) for end in t.children[:2])
    if isinstance(term, Limit | Integral) and any(x in end.free for end in sizes):
        return False
    two_sided = isinstance(term, Limit) and term.outer[1] == ZERO and not infinite(term.outer[0])
    return not two_sided or is_entire(term.body, (x,))


def at(term: Bound, *values: Term) -> Term:
    """The body at these values of its variables."""
    if list(map(shape, values)) != list(map(shape, shaped(term, term.variables))):
        raise Rejected("a value does not have the shape of its variable")
    return substitute(term.body, dict(zip(term.variables, values, strict=True)))
