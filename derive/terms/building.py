"""Making terms: tidy constructors, and substitution that is safe from capture."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import chain, count

from derive.terms.chance import is_moment, is_random
from derive.terms.names import LETTERS
from derive.terms.nodes import (
    ONE,
    ZERO,
    Add,
    At,
    Binder,
    Bound,
    Call,
    Div,
    Entry,
    Matrix,
    Mul,
    Neg,
    Num,
    Pow,
    Range,
    Sym,
    Term,
)
from derive.terms.sorts import SortError, element, shape


@lru_cache(maxsize=1024)
def number(value: int | Fraction) -> Term:
    """A whole number or a fraction, with its sign in front."""
    value = Fraction(value)
    if value < 0:
        return Neg(number(-value))
    top = Num(Fraction(value.numerator))
    return top if value.denominator == 1 else Div(top, Num(Fraction(value.denominator)))


def constant(term: Term) -> Fraction | None:
    """The value of a numeral, or of a signed quotient of numerals."""
    match term:
        case Num(value):
            return value
        case Neg(arg) if (inner := constant(arg)) is not None:
            return -inner
        case Div(top, bottom) if (a := constant(top)) is not None and (b := constant(bottom)):
            return a / b
    return None


def symbol(name: str) -> Sym:
    """The symbol for a plain name such as `m`, `S_xx` or `Gamma_max`."""
    base, _, sub = name.partition("_")
    return Sym(LETTERS.get(base, base), LETTERS.get(sub, sub))


def call(name: str, *args: Term) -> Term:
    return Call(name, args)


def neg(term: Term) -> Term:
    return term if term == ZERO else term.arg if isinstance(term, Neg) else Neg(term)


def add(*terms: Term) -> Term:
    """A flat sum without zeros."""
    parts = [p for term in terms for p in summands(term) if p != ZERO]
    return Add(tuple(parts)) if len(parts) > 1 else parts[0] if parts else ZERO


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def mul(*terms: Term) -> Term:
    """A flat product without ones, with its sign in front. A zero factor makes it zero."""
    for k, term in enumerate(terms):
        if isinstance(term, Neg):
            return neg(mul(*terms[:k], term.arg, *terms[k + 1 :]))
    parts = [p for term in terms for p in factors(term) if p != ONE]
    if ZERO in parts:
        return ZERO
    return Mul(tuple(parts)) if len(parts) > 1 else parts[0] if parts else ONE


def div(top: Term, bottom: Term) -> Term:
    if isinstance(top, Neg):
        return neg(div(top.arg, bottom))
    return top if bottom == ONE or top == ZERO else Div(top, bottom)


def power(base: Term, exponent: int) -> Term:
    return ONE if exponent == 0 else base if exponent == 1 else Pow(base, number(exponent))


def summands(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, Add) else (term,)


def factors(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, Mul) else (term,)


def fresh(taken: Collection[Sym], wishes: Iterable[str] = "ijklpqrs") -> Sym:
    """The first of the wished plain names that is not taken, or else a numbered one."""
    names = chain(wishes, (f"i_{k}" for k in count(1)))
    return next(s for s in map(symbol, names) if s not in taken)


def rewrite(term: Term, change: Callable[[Term], Term]) -> Term:
    """Apply `change` to every subterm, innermost first. It sees bound indices as they are."""

    @cache
    def visit(term: Term) -> Term:
        return change(term.mapped(visit))

    return visit(term)


def substitute(term: Term, values: Mapping[Sym, Term]) -> Term:
    """Put the values in place of free scalars and indices, all at once, renaming bound ones."""
    return _substituted(values, {}, term)


def _substituted(values: Mapping[Sym, Term], done: dict[Term, Term], term: Term) -> Term:
    if term.free.isdisjoint(values):
        return term
    if isinstance(term, Sym):
        if shape(value := values[term]):
            raise SortError(f"the matrix {value} cannot stand for the number {term}")
        return value
    if (found := done.get(term)) is None:
        found = done[term] = _around(term, values, partial(_substituted, values, done))
    return found


def _around(term: Term, values: Mapping[Sym, Term], visit: Callable[[Term], Term]) -> Term:
    if is_moment(term):  # with g(a) = E[aX], g(Y) is Y·E[X], and not E[YX]
        for name in term.free.intersection(values):
            if is_random(values[name]) and not name.random:
                raise SortError(f"{values[name]} is random, and {name} in {term} is fixed")
    if isinstance(term, Binder):
        (index,), body = _beneath((term.over.index,), term.body, values)
        return type(term)(Range(index, visit(term.over.lower), visit(term.over.upper)), body)
    if isinstance(term, At):
        variables, body = _beneath(term.variables, term.body, values)
        return At(body, variables, tuple(map(visit, term.values)))
    if isinstance(term, Bound):
        variables, inner = _beneath(term.variables, Add(term.inner), values)
        return type(term)(variables, inner.children, tuple(map(visit, term.outer)))
    if isinstance(term, Matrix | Entry) and term.name in values:
        return _with_name(term.mapped(visit), values[term.name])
    return term.mapped(visit)


def _with_name(term: Term, value: Term) -> Term:
    """A matrix in place of a name stands for its entries too. A number leaves them alone."""
    if (size := shape(value)) is None:
        return term
    if isinstance(term, Matrix) and isinstance(term.head, Sym) and size == shape(term):
        return value
    if isinstance(term, Entry) and len(term.args) == 2 - size.count(ONE):
        return element(value, *term.args)
    raise SortError(f"{value} does not have the shape of {term}")


def _beneath(
    bound: tuple[Sym, ...], body: Term, values: Mapping[Sym, Term]
) -> tuple[tuple[Sym, ...], Term]:
    """Substitute in a body, giving a new name to each bound symbol that would capture a value."""
    inner = {name: values[name] for name in body.free.difference(bound) if name in values}
    incoming = set[Sym]().union(*(value.free for value in inner.values()))
    renamed: dict[Sym, Sym] = {}
    for name in bound:
        if name in incoming:
            if any(isinstance(t, Matrix) and t.name == name for t in body.walk()):
                raise SortError(f"the matrix {name} stands for two things")
            renamed[name] = fresh({*incoming, *body.free, *bound, *renamed.values()})
    moved = {name: standing(body, name, new) for name, new in renamed.items()}
    return tuple(renamed.get(name, name) for name in bound), substitute(body, inner | moved)


def standing(body: Term, name: Sym, letter: Sym) -> Term:
    """The letter, or a matrix of that name if the body has one under this name."""
    matrices = (part for part in body.walk() if isinstance(part, Matrix) and part.head == name)
    return next((replace(matrix, head=letter) for matrix in matrices), letter)


def at_row(binder: Binder, row: Term) -> Term:
    """The body of a sum, product or mean at one row."""
    return substitute(binder.body, {binder.over.index: row})


def with_index(binder: Binder, index: Sym) -> Binder:
    """The same sum, product or mean in another index letter, which must not be free in it."""
    return type(binder)(replace(binder.over, index=index), at_row(binder, index))
