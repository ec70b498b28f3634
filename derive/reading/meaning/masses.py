"""In a text, a density adds up to 1 or to its marginal, and weights the values of a mean."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from derive.reading.conventions import DENSITIES
from derive.reading.copying import replace
from derive.reading.customs import Choices
from derive.reading.grammar.rows import rewritten
from derive.terms import (
    INFINITY,
    ONE,
    TWO,
    Apply,
    Call,
    Entry,
    Integral,
    Mul,
    Pow,
    Range,
    Relation,
    Statement,
    Sum,
    Sym,
    Term,
    factors,
    rewrite,
    sub,
    summands,
)

_WEIGHT = Sym("weight", sup="arg")


class _Total(NamedTuple):
    """A sum or an integral over all the values of a variable."""

    term: Sum | Integral
    value: Sym | Entry
    rows: tuple[Range, ...]  # of the sums round it

    @property
    def letter(self) -> str:
        return _letter(self.value)

    def of(self, body: Term) -> Term:
        if isinstance(self.term, Sum):
            return Sum(self.term.over, body)
        return Integral(self.term.variables, (body,), self.term.outer)


def with_weighted_means(claims: list[Relation], choices: Choices) -> list[Relation]:
    """`E[g(X)]` is `∫ g(x) f(x) dx`, where a claim has both, and one density only."""
    parts = [part for claim in claims for part in claim.walk()]
    if not any(part.label in ("E", "Var") for part in parts):
        return claims
    weights = {
        factor: total
        for total in _totals(claims)
        for factor in factors(total.term.body)
        if _is_weight(factor, total.value) and not total.rows
    }
    if weights:
        choices.doubt("known function", min(weights, key=str))
    if len(weights) != 1:
        return claims
    ((weight, total),) = weights.items()
    means = [rewritten(claim, partial(_weighted, total, weight)) for claim in claims]
    if means == claims or choices.second("usual"):
        return claims
    return [rewritten(claim, lambda t: weight if t == _WEIGHT else t) for claim in means]


def masses(claims: list[Relation], givens: Sequence[Statement], choices: Choices) -> list[Relation]:
    """What each density adds up to, where some summand of a claim has lost its sum."""
    known = frozenset[Sym]().union(*(given.free for given in givens))
    terms = [term for claim in claims for side in claim.terms[:2] for term in summands(side)]
    written = {(t.name, len(t.args)) for c in claims for t in c.walk() if isinstance(t, Apply)}
    found = list[Relation]()
    for total in _totals(claims):
        if all(total.letter in {t.letter for t in _totals_in(term, ())} for term in terms):
            continue
        free = frozenset[Sym]().union(*(claim.free for claim in claims), total.value.free)
        for density in total.term.body.walk():
            rows = tuple(row for row in total.rows if row.index in density.free)
            is_own = density.free <= free.union(row.index for row in rows)
            is_new = not (isinstance(density, Apply) and density.name in known)
            if is_own and is_new and (mass := _mass(density, total.value, written)):
                found.append(Relation(total.of(density), "=", mass, rows))
    return [] if not found or choices.second("usual") else list(dict.fromkeys(found))


def _totals(claims: Sequence[Relation]) -> list[_Total]:
    return [total for claim in claims for side in claim.terms[:2] for total in _totals_in(side, ())]


def _totals_in(term: Term, rows: tuple[Range, ...]) -> Iterator[_Total]:
    match term:
        case Integral((variable,), _, (lower, upper)):
            is_endless = INFINITY in lower.children and upper == INFINITY
            if is_endless or (isinstance(upper, Sym) and upper.sup == "max"):
                yield _Total(term, variable, rows)
        case Sum(Range(index, _, count) as over, body):
            entries = (t for t in body.walk() if isinstance(t, Entry) and t.args == (index,))
            values = (t for t in entries if count == Sym("n", t.name.base))
            if value := next(values, None):
                yield _Total(term, value, rows)
            rows = (*rows, over)
    for child in term.children:
        yield from _totals_in(child, rows)


def _letter(value: Sym | Entry) -> str:
    return (value.name if isinstance(value, Entry) else value).base


def _is_weight(term: Term, value: Sym | Entry) -> bool:
    """Whether it is the density of this value alone, perhaps with conditions or parameters."""
    if isinstance(term, Call) and term.name == "P":
        return term.args[0].label == "=" and term.args[0].children[1] == value
    if not (isinstance(term, Apply) and term.name.base in DENSITIES and term.args[0] == value):
        return False
    own, bar, _ = term.name.sub.partition("|")
    is_alone = own.endswith(_letter(value)) if bar else all(map(_is_parameter, term.args[1:]))
    return is_alone and term.name.sup[:1] != "'"


def _is_parameter(term: Term) -> bool:
    return isinstance(term, Sym) and not term.base.isascii()


def _mass(density: Term, value: Sym | Entry, written: set[tuple[Sym, int]]) -> Term | None:
    """The marginal, if the claim has that, or else 1."""
    if (
        isinstance(density, Apply)
        and density.name.base in DENSITIES
        and density.args.count(value) == 1
    ):
        k, name = density.args.index(value), density.name
        rest = density.args[:k] + density.args[k + 1 :]
        if len(letters := name.sub.split(",")) == len(density.args):
            name = replace(name, sub=",".join(letters[:k] + letters[k + 1 :]))
        if "|" not in name.sub and (name, len(rest)) in written:
            return Apply(name, rest)
    return ONE if _is_weight(density, value) else None


def _weighted(total: _Total, weight: Term, term: Term) -> Term:
    if not (isinstance(term, Call) and term.name in ("E", "Var")):
        return term
    body, *conditions = term.args
    own = {name for name in body.free if name.base.lower() == total.letter and not name.sub}
    own -= {part.name for part in body.walk() if isinstance(part, Entry | Apply)}
    functions = {part.name for part in body.walk() if isinstance(part, Apply)}
    others = (name for name in body.free - own - functions if name.base.isupper())
    is_given = "|" in str(weight.label) or (weight.label == "P" and bool(weight.children[1:]))
    if len(own) != 1 or any(others) or (conditions and not is_given):
        return term
    body = rewrite(body, lambda part: total.value if part in own else part)
    if term.name == "Var":
        body = Pow(sub(body, total.of(Mul((body, _WEIGHT)))), TWO)
    return total.of(Mul((body, _WEIGHT)))
