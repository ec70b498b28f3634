"""Where a term is defined."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from derive.kernel.chance import has_moment, require_fixed
from derive.kernel.evaluation import exact
from derive.kernel.limits import Rejected, spend
from derive.kernel.meaning import Meaning, pack, parameters, with_values
from derive.kernel.piecewise import guarded
from derive.kernel.unknowns import is_entire
from derive.terms import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    At,
    Binder,
    Bound,
    Call,
    Definition,
    Derivative,
    Div,
    Entry,
    Extremum,
    Integral,
    Limit,
    Matrix,
    Mul,
    Neg,
    Num,
    Op,
    Pow,
    Range,
    Relation,
    Series,
    Sym,
    Term,
    number,
    shape,
    sub,
)
from derive.terms.analysis import exists, infinite
from derive.terms.sorts import sizes

Conditions = tuple[Relation, ...]
Sign = tuple[Term, Op]  # that a term stands so to zero


def is_whole(term: Term, whole: frozenset[Term]) -> bool:
    """Whether a core term is visibly an integer, given the symbols and entries that are."""
    if isinstance(term, Add | Mul | Neg) and term.free:
        return all(is_whole(child, whole) for child in term.children)
    if isinstance(term, Pow) and isinstance(k := term.exponent, Num) and k.value.denominator == 1:
        return is_whole(term.base, whole)
    return term in whole or ((value := exact(term)) is not None and value.denominator == 1)


def integrality(term: Term) -> Relation:
    """The condition that it is a whole number, as a group's size or the k of k! is."""
    return Relation(Call("whole", (term,)), "=", ONE)


def _scalars(*terms: Term) -> frozenset[Sym]:
    """The free symbols, less the names of columns."""
    return frozenset(s for t in terms for s in t.walk() if isinstance(s, Sym) and s in t.free)


def _is_applied(term: Term) -> bool:
    return isinstance(term, Matrix) and isinstance(term.head, Apply)


def counts(meaning: Meaning, items: Iterable[Term | Relation | Definition]) -> frozenset[Sym]:
    """The fixed scalars in upper limits, sizes and subscripts: they stand for positive integers."""

    @cache
    def found(term: Term) -> frozenset[Sym]:
        if isinstance(term, Binder):
            return _scalars(term.over.upper) | (found(term.body) - {term.over.index})
        if isinstance(term, Entry | Matrix) or term.label in ("identity", "ones", "zeros"):
            return _scalars(*sizes(term), *(() if _is_applied(term) else term.children))
        if isinstance(term, Bound):
            inside = frozenset().union(*map(found, term.inner)).difference(term.variables)
            return inside.union(*map(found, term.outer))
        return frozenset().union(*map(found, term.children))

    names: set[Sym] = set()
    for item in items:
        if isinstance(item, Definition):
            names |= found(item.body).difference(parameters(item.head))
        else:
            names |= found(pack(item) if isinstance(item, Relation) else item)
    return frozenset(name for name in _scalars(*map(meaning.unfold, names)) if not name.random)


def _is_sure(core: Term) -> bool:
    """Whether it is the integral of a smooth body over a finite interval."""
    finite = isinstance(core, Integral) and not any(map(infinite, core.outer))
    return finite and isinstance(core, Integral) and is_entire(core.body, core.variables)


class Domain:
    """The conditions under which terms are defined, innermost first, in the names as written."""

    def __init__(self, meaning: Meaning, counts: frozenset[Sym] = frozenset()) -> None:
        self.meaning, self.counts = meaning, counts
        self._known: dict[tuple[Term, frozenset[Sym]], Conditions] = {}

    def conditions(self, term: Term, whole: frozenset[Sym]) -> Conditions:
        key = term, whole
        if key not in self._known:
            spend(10)
            self._known[key] = tuple(dict.fromkeys(self._find(term, whole)))
        return self._known[key]

    def _under(self, meaning: Meaning) -> "Domain":
        return self if meaning is self.meaning else type(self)(meaning, self.counts)

    def _find(self, term: Term, whole: frozenset[Sym]) -> Iterator[Relation]:
        term = self.meaning.apart(term)
        if isinstance(term, Derivative) and term.body.label != "antiderivative" and not shape(term):
            yield from self._on_the_way(term, whole)
        elif isinstance(term, At):
            yield from self._at_point(term, whole)
        elif isinstance(term, Entry):
            yield from self.integral(term.args, whole)
        elif term.label == "element":
            yield from self.integral(term.children[1:], whole)
        elif isinstance(term, Matrix) and isinstance(term.head, Entry):
            yield from self.integral(term.head.args, whole)
        for size in shape(term) or ():
            yield from self.integral([size], whole)
            yield Relation(size, "≥", ONE)
        if (longer := self.meaning.expansion(term)) is not None:
            yield from self.conditions(longer, whole)
        elif isinstance(term, Call) and term.name == "cases":
            value, event, otherwise = term.args
            yield from self.conditions(event, whole)
            yield from (guarded(c, event, True) for c in self.conditions(value, whole))
            yield from (guarded(c, event, False) for c in self.conditions(otherwise, whole))
        elif isinstance(term, Call) and term.name == "exists":
            yield from self._outright(term.args[0], whole)
        elif isinstance(term, Bound):
            yield from self._outright(term, whole)
            if not _is_sure(self.meaning.unfold(term)):
                yield exists(term)
        elif isinstance(term, Binder):
            yield from self._over_rows(term, whole)
        else:
            for child in term.children:
                yield from self.conditions(child, whole)
            if isinstance(term, Pow) and (exact(term.base) or 0) < 0 and term.exponent.free:
                yield from self.integral([term.exponent], whole)  # as in (−1)ⁿ
                return
            for part, op in self._own(term, whole):
                if not (isinstance(part, Num) and part.value > 0):
                    yield Relation(part, op, ZERO)

    def _own(self, term: Term, whole: frozenset[Sym]) -> Iterator[Sign]:
        match term:
            case Div(_, bottom):
                yield bottom, "≠"
            case Call("ln" | "Gamma", (arg,)):
                yield arg, ">"
            case Call("inverse", (body,)):
                yield Call("det", (body,)), "≠"
            case Call("element", (body, *places)):
                for place, size in zip(places, sizes(body), strict=True):
                    yield from (
                        (part, "≥") for part in (sub(place, ONE), sub(size, place)) if place != size
                    )
            case Call("arcsin", (arg,)):
                yield sub(ONE, Pow(arg, TWO)), "≥"
            case Pow(base, exponent):
                yield from self.of_power(base, self.meaning.unfold(exponent), whole)

    def of_power(self, base: Term, exponent: Term, whole: frozenset[Sym]) -> Iterator[Sign]:
        """0⁰ is 1, so a whole power is undefined only at base 0 and an exponent below 0."""
        value = exact(exponent)
        if not is_whole(exponent, whole):
            yield base, "≥" if (value or 0) > 0 else ">"
        elif value is None:
            size = Call("abs", (exponent,))
            yield Add((Call("abs", (base,)), Call("delta", (exponent, size)))), "≠"
        elif value < 0:
            yield base, "≠"

    def of_range(self, over: Range, whole: frozenset[Sym]) -> Iterator[Relation]:
        """It may be empty, but not backwards."""
        first = exact(over.lower)
        yield Relation(
            over.upper, "≥", sub(over.lower, ONE) if first is None else number(first - 1)
        )

    def _on_the_way(self, term: Derivative, whole: frozenset[Sym]) -> Iterator[Relation]:
        """The body and each lower derivative are defined, from whichever end ∂a ∂b is read."""
        for child in term.children:
            yield from self.conditions(child, whole)
        for order in (term.variables[:-1], term.variables[:0:-1]):
            for lower in self.meaning.derivatives(term, order):
                yield from self.conditions(lower, whole)

    def _at_point(self, term: At, whole: frozenset[Sym]) -> Iterator[Relation]:
        """The values are defined, and the body is defined at them."""
        inner = self.meaning.without(term.variables)
        values = dict(zip(term.variables, term.values, strict=True))
        for value in term.values:
            yield from self.conditions(value, whole)
        integers = {name for name in values if is_whole(self.meaning.unfold(values[name]), whole)}
        for condition in self._under(inner).conditions(
            term.body, whole.difference(values) | integers
        ):
            yield with_values(inner.relation(condition), values)

    def _outright(self, term: Term, whole: frozenset[Sym]) -> Iterator[Relation]:
        """The conditions of the ends, and those of the body that do not vary.

        The others are a part of what it means to exist.
        """
        if not isinstance(term, Bound):
            raise Rejected(f"{term} is no integral, series, limit or extreme")
        for end in term.outer:
            yield from () if infinite(end) else self.conditions(end, whole)
        if isinstance(term, Series):
            yield from self.integral(term.outer, whole)
        counted = isinstance(term, Series) or (
            isinstance(term, Limit) and term.outer[0] == INFINITY
        )
        whole = whole.union(term.variables) if counted else whole.difference(term.variables)
        inner = self.meaning.without(term.variables)
        domain = self._under(inner)
        for part in term.inner:
            for condition in domain.conditions(part, whole):
                core = inner.relation(condition)
                if (condition.free | core.free).isdisjoint(term.variables):
                    yield condition
                elif isinstance(term, Extremum) and not core.free.isdisjoint(term.variables):
                    kept = domain.conditions(inner.unfold(part), whole)
                    if core not in kept:
                        raise Rejected(f"write {part} out, so that its domain is plain")

    def _over_rows(self, term: Binder, whole: frozenset[Sym]) -> Iterator[Relation]:
        """A condition without the index holds outright."""
        over = term.over
        require_fixed(over.index, "count rows")
        for end in (over.lower, over.upper) if has_moment(self.meaning.unfold(term.body)) else ():
            require_fixed(end, "limit a sum of moments")
        yield from self.integral((over.lower, over.upper), whole)
        yield from self.of_range(over, whole)
        for condition in self.conditions(term.body, whole | {over.index}):
            bound = over.index in condition.free
            yield replace(condition, rows=(over, *condition.rows)) if bound else condition

    def integral(self, terms: Iterable[Term], whole: frozenset[Sym]) -> Iterator[Relation]:
        """A limit or subscript is made of counts, and of names that have to be whole."""
        for term in terms:
            core = self.meaning.unfold(term)
            entries: list[Term] = [part for part in core.walk() if isinstance(part, Entry)]
            entries = [*entries, *sorted(_scalars(core) - whole, key=str)]
            if not is_whole(core, whole.union(entries)):
                raise Rejected(f"{term} counts rows, but is not a whole number")
            for entry in entries:
                yield from self.conditions(term, whole)
                yield integrality(entry)
