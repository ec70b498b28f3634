"""Which rows of the kernel's tables an integral or a series is made of."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise, product
from math import factorial

from derive.kernel import Rejected
from derive.kernel.algebra import Algebra
from derive.kernel.calculus import differentiate
from derive.kernel.meaning import Meaning
from derive.kernel.ring import Atom, Form
from derive.kernel.standard import INTEGRALS, SERIES, Part
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Mul,
    Neg,
    Pow,
    Product,
    Sym,
    Term,
    add,
    call,
    mul,
    number,
    sub,
    substitute,
    subterms,
)

MAX_SKIPPED = 2
Guess = tuple[str, tuple[Term, ...]]


def integral_parts(algebra: Algebra, body: Form, x: Sym, end: Term) -> list[Part] | None:
    """The body as one row of the table, or else each of its terms as one."""
    terms = [c * m / body.denominator for c, m in body.collect(lambda atom: x in atom.term.free)]
    for forms in ([body], terms):
        parts = [_integral_part(algebra, form, x, end) for form in forms]
        if all(parts):
            return list(filter(None, parts))
    return None


def _integral_part(algebra: Algebra, body: Form, x: Sym, end: Term) -> Part | None:
    with suppress(Rejected):
        for name, parameters in _integrals(algebra, body, x):
            if all(x not in parameter.free for parameter in parameters):
                row = INTEGRALS[name](x, *parameters)
                c = body / algebra.form(Meaning().unfold(row.body)) if row.end == end else None
                if c is not None and x not in c.reduced().free:
                    return Part(c.reduced().term, name, parameters)
    return None


def _integrals(algebra: Algebra, body: Form, x: Sym) -> Iterator[Guess]:
    """Parameters that are read off the slope of the logarithm."""
    variable = algebra.form(x)

    def stretch(form: Form) -> Form:
        return (algebra.form(differentiate(form.term, x)) * variable).reduced()

    growth = (stretch(body) / body).reduced()  # s − 1 − a p xᵖ, for a gamma integral
    if change := stretch(growth):
        p = (stretch(change) / change).reduced()
        if p and x not in p.free:
            a = -change / p**2 / algebra.form(Pow(x, p.term))
            yield "gamma", ((growth - change / p + 1).term, a.reduced().term, p.term)
    line = growth * (-variable + 1)  # (a − 1)(1 − x) − (b − 1) x, for a beta integral
    if variable.atoms[0] not in line.denominator.atoms:
        first, last = (line.replaced(variable.atoms[0], variable**0 * k) for k in (0, 1))
        yield "beta", ((first + 1).term, (-last + 1).term)
    for atom in body.atoms:
        if atom.kind in ("exp", "sin"):
            rate = atom.args[0] / variable
            yield "Dirichlet", (rate.term,)
            rate *= max(1, body.denominator.degree(atom))
            yield from (("Planck", (rate.term, number(s))) for s in (2, 4))


def series_parts(
    algebra: Algebra, body: Term, k: Sym, size: Term | None
) -> tuple[list[Part], int] | None:
    """The parts, and how many of their rows to skip. `size` is the last row of a finite sum."""
    for terms in ([body], _summands(body, k)):
        for skipped in range(MAX_SKIPPED + 1):
            found = [_series_parts(algebra, term, k, size, skipped) for term in terms]
            if all(found):
                return [part for parts in found for part in parts], skipped
    return None


def _summands(term: Term, k: Sym) -> list[Term]:
    """The term multiplied out, but for its polynomials in k."""
    match term:
        case Add(parts) if any(k in p.exponent.free for p in subterms(Pow, term)):
            return [summand for part in parts for summand in _summands(part, k)]
        case Mul(parts):
            return [Mul(choice) for choice in product(*(_summands(part, k) for part in parts))]
        case Neg(top) | Div(top):
            return [term.rebuilt((part, *term.children[1:])) for part in _summands(top, k)]
    return [term]


def _series_parts(
    algebra: Algebra, body: Term, k: Sym, size: Term | None, skipped: int
) -> list[Part]:
    row, (index,) = add(k, number(skipped)), algebra.form(k).atoms
    for name, parameters in _series(algebra, body, k, size and add(size, number(skipped))):
        graded = name in ("geometric", "exponential", "binomial")
        with suppress(Rejected):
            plain = SERIES[name](row, *parameters, *[ZERO] * graded).body
            weight = (algebra.form(body) / algebra.form(Meaning().unfold(plain))).reduced()
            others = [atom for atom in weight.atoms if atom is not index]
            if k in weight.denominator.free or any(k in atom.term.free for atom in others):
                continue
            if k not in weight.free and not graded:
                return [Part(weight.term, name, parameters)]
            if graded:
                return _falling(weight, index, skipped, name, parameters)
    return []


def _falling(
    weight: Form, index: Atom, skipped: int, name: str, parameters: tuple[Term, ...]
) -> list[Part]:
    """A polynomial in the row as a combination of k (k − 1) …, by Newton's differences."""
    rows = range(weight.degree(index) + 1)
    values, parts = [weight.replaced(index, weight**0 * (m - skipped)) for m in rows], []
    for j in rows:
        if values[0]:
            parts.append(Part((values[0] / factorial(j)).term, name, (*parameters, number(j))))
        values = [after - before for before, after in pairwise(values)]
    return parts


def _series(algebra: Algebra, body: Term, k: Sym, size: Term | None) -> Iterator[Guess]:
    """Parameters that are read off the bases of the powers."""
    bases = list(_bases(algebra, body, k))

    def joined(parts: Iterable[tuple[Term, Form]]) -> Term:
        return mul(*(base if rate.value == 1 else Pow(base, rate.term) for base, rate in parts))

    if size is not None:
        falls = [(base, -rate) for base, rate, exponent in bases if exponent.free & size.free]
        rises = [(base, rate) for base, rate, exponent in bases if not exponent.free & size.free]
        yield "binomial", (joined(rises), joined(falls), size)
        return
    ratio = joined((base, rate) for base, rate, _ in bases)
    yield from ((name, (ratio,)) for name in ("geometric", "exponential", "logarithmic"))
    yield "Basel", ()
    root = joined((base, rate / 2) for base, rate, _ in bases if base != Neg(ONE))
    for name in ("arctangent", "sine", "cosine", "hyperbolic sine", "hyperbolic cosine"):
        yield name, (root,)
    for ways in subterms(Product, body):  # the top of a binomial coefficient is its first factor
        top = algebra.form(substitute(ways.body, {ways.over.index: ONE}))
        if k in top.free:  # C(a + k − 1, k) is ±C(−a, k)
            yield "Newton", (Neg(ratio), (algebra.form(k) - top - 1).term)
        else:
            yield "Newton", (ratio, top.term)


def _bases(
    algebra: Algebra, term: Term, k: Sym, side: int = 1
) -> Iterator[tuple[Term, Form, Term]]:
    """Each factor that is a power with k in its exponent: the base, the step, and the exponent."""
    match term:
        case _ if k not in term.free:
            return
        case Mul() | Neg():
            yield from (found for part in term.children for found in _bases(algebra, part, k, side))
        case Div(top, bottom):
            yield from _bases(algebra, top, k, side)
            yield from _bases(algebra, bottom, k, -side)
        case Pow(base, exponent) if k not in exponent.free:
            for inner, rate, written in _bases(algebra, base, k, side):
                yield inner, rate * algebra.form(exponent), written
        case Pow(base, exponent) if k not in base.free:
            yield base, _step(algebra, exponent, k) * side, exponent
        case Call("exp", (exponent,)):
            step = _step(algebra, exponent, k) * side
            yield call("exp", step.term), step**0, exponent


def _step(algebra: Algebra, term: Term, k: Sym) -> Form:
    return algebra.form(sub(substitute(term, {k: add(k, ONE)}), term))
