"""Theorems that give integrals, series, limits and extremes their values, innermost first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

from derive.kernel import Context, Rejected, Theorem, integrals, nearing, rules, series
from derive.kernel.analysis import at
from derive.kernel.premises import Open, existence, supposing
from derive.kernel.ring import Form
from derive.kernel.signs import NEGATIVE, POSITIVE
from derive.kernel.standard import INTEGRALS, SERIES, combination
from derive.search import extremes
from derive.search.antiderivatives import by_coefficients, by_sympy
from derive.search.cases import OPS
from derive.search.equations import HOLE
from derive.search.ideal import within
from derive.search.obligations import (
    MAX_DOUBTS,
    inside,
    make_defined,
    new_letters,
    persisting,
    settled,
    shown,
)
from derive.search.prover import Prover
from derive.search.recognising import integral_parts, series_parts
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Apply,
    Binder,
    Bound,
    Extremum,
    Integral,
    Limit,
    Partial,
    Product,
    Relation,
    Series,
    Sum,
    Sym,
    Term,
    add,
    at_row,
    number,
    sub,
    substitute,
    subterms,
    symbol,
)
from derive.terms.analysis import infinite


class Diverges(Exception):
    """A term has no value in this context, as the theorem shows."""

    def __init__(self, theorem: Theorem) -> None:
        self.theorem = theorem


def targets(term: Term, bound: frozenset[Sym] = frozenset()) -> Iterator[Term]:
    """The outermost parts that these rules may give a value."""
    if isinstance(term, Bound) or is_binomial(term) or _has_varying(term):
        if bound.isdisjoint(term.free):
            yield term
    elif not (term.label == "exists" and term.children):
        inner = bound | {term.over.index} if isinstance(term, Binder) else bound
        for child in term.children:
            yield from targets(child, inner) if child.children else ()


def is_binomial(term: Term) -> bool:
    if not isinstance(term, Sum):
        return False
    ways = (p for p in subterms(Product, term.body) if term.over.index in p.over.upper.free)
    return any(not term.over.upper.free.isdisjoint(p.free) for p in ways)


def _has_varying(term: Term) -> bool:
    parts = subterms(Bound, term.body) if isinstance(term, Sum) else ()
    return any(term.over.index in part.free for part in parts)  # type: ignore[attr-defined]


def _with(term: Term, old: Term, new: Term) -> Term:
    if isinstance(term, Bound) and term != old:
        return term
    hidden = isinstance(term, Binder) and term.over.index in old.free and term != old
    return (
        new
        if term == old
        else term
        if hidden
        else term.rebuilt(_with(t, old, new) for t in term.children)
    )


def _marks(prover: Prover, term: Integral) -> list[Term]:
    """Where the body may cease to be defined. The prover learns which side the ends are on."""
    (x,), algebra = new_letters(prover, term.variables, term), prover.algebra
    conditions = map(prover.context.meaning.relation, prover.context.conditions_of(at(term, x)))
    gaps = (prover.gap(core) for core in conditions if x in core.free and not core.rows)
    found = (root.term for gap in gaps for root in extremes.roots(algebra, gap, x))
    marks = [mark for mark in dict.fromkeys(found) if algebra.is_defined(mark)]
    for mark, end in product(marks, term.outer):
        if len(algebra.analysis.direction(mark, end)) > 1:
            settled(prover, Open(sub(end, mark)))
    return marks


@dataclass
class Evaluating:
    """`others` are integrals in terms of which a value may be given. SymPy is asked if `dear`."""

    dear: bool = False
    points: list[Term] = field(default_factory=list)  # vectors that may be minimisers
    others: list[Integral] = field(default_factory=list)
    doubts: list[Term] = field(default_factory=list)  # the signs that stood in the way
    _known: dict[tuple[Context, Term], Theorem | None] = field(default_factory=dict)

    def simplified(self, prover: Prover, term: Term) -> Theorem | None:
        """That a core term equals itself with values in place of its parts, if any has one."""
        context, steps, now = prover.context, [], term
        values = [self.value(prover, part) for part in dict.fromkeys(targets(term))]
        for theorem in filter(None, values):
            equation = context.use(theorem)
            template = _with(now, equation.left, HOLE)
            with suppress(Rejected):
                for side in (equation.left, equation.right):
                    make_defined(prover, substitute(template, {HOLE: side}))
                plain = template == HOLE
                steps.append(
                    theorem if plain else rules.congruence(context, theorem, HOLE, template)
                )
                now = context.use(steps[-1]).right
        if len(steps) < 2:
            return steps[0] if steps else None
        return rules.combine(context, Relation(term, "=", now), [(ONE, step) for step in steps])

    def value(self, prover: Prover, term: Term) -> Theorem | None:
        """The context learns that the term exists."""
        key, stuck = (prover.context, term), False
        ways = () if key in self._known else self._ways(term)
        self._known.setdefault(key, None)
        for way in ways:
            if stuck and way in (self._by_sympy, self._telescope):
                break  # a sign is wanting, and not an idea
            try:
                found = persisting(prover, partial(way, prover, term), term)
            except Open as doubt:
                self.doubts.append(doubt.term)
                stuck = True
            except Rejected:
                continue
            else:
                if found and found.statement.op != "=":
                    raise Diverges(found)
                if found:
                    self._known[key] = found
                    if isinstance(term, Bound):
                        prover.context.learn(existence(prover.context, found))
                    break
        return self._known.get(key)

    def has_value(self, prover: Prover, term: Term) -> bool:
        return bool(self._known.get((prover.context, term)))

    def _ways(self, term: Term) -> list[Callable[..., Theorem | None]]:
        dear = self.dear
        if isinstance(term, Integral):
            ways = [self._by_antiderivative, self._standard_integral, self._in_pieces]
            return [*ways, *[self._by_sympy] * dear]
        if isinstance(term, Limit):
            return [self._limit]
        if isinstance(term, Extremum):
            return [partial(extremes.by_slopes, self), partial(extremes.by_comparing, self)]
        if isinstance(term, Series):
            return [self._standard_series, *[self._telescope] * dear]
        return [self._standard_series, self._row_by_row]

    def body(self, prover: Prover, term: Term) -> Term:
        """The term in values, which the prover knows from now on to be the same."""
        theorem = self.simplified(prover, term)
        prover.assume(theorem)
        return prover.context.use(theorem).right if theorem else term

    # Integrals

    def _between(
        self, prover: Prover, term: Integral, marks: Sequence[Term] = ()
    ) -> tuple[Prover, Sym, Form]:
        (x,), (start, end) = new_letters(prover, term.variables, term), term.outer
        if prover.algebra.analysis.direction(start, end) not in (POSITIVE, NEGATIVE):
            self.doubts += [sub(t, mark) for mark in marks for t in term.outer] + [sub(start, end)]
        inner = inside(prover, integrals.between(prover.context, x, start, end, marks))
        body = self.body(inner, at(term, x))
        make_defined(inner, body)
        for atom in list(within(inner.algebra.form(body))):
            if atom.kind == "abs" and x in atom.term.free:
                inner.inequalities.signed(atom.args[0], 2)
        return inner, x, inner.algebra.form(body)

    def _by_antiderivative(
        self, prover: Prover, term: Integral, ask: bool = False
    ) -> Theorem | None:
        marks = _marks(prover, term)
        inner, x, body = self._between(prover, term, marks)
        if ask:
            found = by_sympy(inner.algebra, self.body(inner, at(term, x)), x)
        else:
            found = by_coefficients(inner.algebra, body, x, list(self._hints(term, x)))
        if found is None:
            return None
        slope = shown(inner, Relation(at(term, x), "=", integrals.derivative(found, x)))
        return integrals.fundamental(prover.context, term, x, found, slope, marks)

    def _by_sympy(self, prover: Prover, term: Integral) -> Theorem | None:
        return self._by_antiderivative(prover, term, ask=True)

    def _hints(self, term: Integral, x: Sym) -> Iterator[Term]:
        """A substitution is the chain rule, for another integral with a moving end."""
        insides = (arg for part in subterms(Apply, at(term, x)) for arg in part.args)
        for end in dict.fromkeys(arg for arg in insides if arg != x and x in arg.free):
            for other in self.others:
                if other != term and not any(map(infinite, other.outer)):
                    yield replace(other, outer=(other.outer[0], end))

    def _standard_integral(self, prover: Prover, term: Integral) -> Theorem | None:
        if term.outer[0] != ZERO:
            return None
        inner, x, body = self._between(prover, term)
        if not (parts := integral_parts(inner.algebra, body, x, term.outer[1])):
            return None
        same = shown(inner, Relation(at(term, x), "=", combination(INTEGRALS, parts, x)))
        return integrals.standard(prover.context, term, x, parts, same)

    def _in_pieces(self, prover: Prover, term: Integral) -> Theorem | None:
        """Cut the interval at a corner, a jump or a gap in the body."""
        (x,) = new_letters(prover, term.variables, term)
        direction, (start, end) = prover.algebra.analysis.direction, term.outer
        for cut in (*extremes.corners(prover, at(term, x), x), *_marks(prover, term)):
            before, after = direction(start, cut), direction(cut, end)
            if before == after and before in (POSITIVE, NEGATIVE):
                pieces = (replace(term, outer=ends) for ends in ((start, cut), (cut, end)))
                first, second = (self.value(prover, piece) for piece in pieces)
                return first and second and integrals.adjacent(prover.context, first, second)
            gaps = ((before, start), (after, end))
            self.doubts += [sub(cut, edge) for signs, edge in gaps if len(signs) > 1]
        return None

    # Limits

    def _limit(self, prover: Prover, term: Limit) -> Theorem | None:
        context = prover.context
        (x,) = new_letters(prover, term.variables, term)
        smooth = {f.name for f in subterms(Partial, *prover.subjects, *context.facts)}
        if any(x in f.free and f.name not in smooth for f in subterms(Apply, at(term, x))):
            return None  # nobody takes a function for continuous just because it is unknown
        parts = list(targets(at(term, x)))
        for part in (part for part in parts if x not in part.free):
            self.value(prover, part)
        if not parts:
            return nearing.limit(context, term, x)
        target, nearby = term.outer[0], list[Relation]()
        if not infinite(target):
            nearby.append(Relation(x, "≠", target))
        for _ in range(MAX_DOUBTS):
            inner, attempt = inside(prover, supposing(context, *nearby)), replace(self, doubts=[])
            simpler = attempt.simplified(inner, at(term, x))
            plain = inner.context.use(simpler).right if simpler else at(term, x)
            if not any(
                x in part.free for part in subterms(Bound, plain) if part.free <= plain.free
            ):
                return nearing.limit(context, term, x, simpler, nearby)
            moving = [doubt for doubt in attempt.doubts if doubt.free <= term.free | {x}]
            self.doubts += moving
            if (doubt := next((d for d in moving if x in d.free), None)) is None:
                return None
            signs = {nearing.sign_near(context, doubt, x, target, k) for k in nearing.sides(term)}
            nearby.append(Relation(doubt, OPS[frozenset(signs)], ZERO))
        return None

    # Series

    def _any_row(self, prover: Prover, term: Series | Sum) -> tuple[Prover, tuple[Sym, Sym], Term]:
        wish = term.variables[0] if isinstance(term, Series) else term.over.index
        k, last = new_letters(prover, (wish, symbol("N")), term)
        context, body = series.any_row(prover.context, term, k, last)
        return inside(prover, context), (k, last), body

    def _standard_series(self, prover: Prover, term: Series | Sum) -> Theorem | None:
        inner, letters, body = self._any_row(prover, term)
        size = sub(term.over.upper, term.over.lower) if isinstance(term, Sum) else None
        if not (found := series_parts(inner.algebra, self.body(inner, body), letters[0], size)):
            return None
        parts, skipped = found
        tabled = combination(SERIES, parts, add(letters[0], number(skipped)))
        same = shown(inner, Relation(body, "=", tabled))
        return series.standard(prover.context, term, letters, parts, skipped, same)

    def _telescope(self, prover: Prover, term: Series) -> Theorem | None:
        inner, letters, body = self._any_row(prover, term)
        k = letters[0]
        if (found := by_sympy(inner.algebra, self.body(inner, body), k, summing=True)) is None:
            return None
        found = inner.context.unfold(found)
        step = sub(substitute(found, {k: Add((k, ONE))}), found)
        same = shown(inner, Relation(body, "=", step))
        return series.telescope(prover.context, term, letters, found, same)

    def _row_by_row(self, prover: Prover, term: Sum) -> Theorem | None:
        inner, row = prover.fixing(term.over, term)
        if not (one := self.simplified(inner, at_row(term, row.index))):
            return None
        each = prover.generalise(replace(inner.context.use(one), rows=(row,)), row, one)
        total = rules.add_rows(prover.context, each)
        return rules.combine(prover.context, replace(total.statement, left=term), [(ONE, total)])
