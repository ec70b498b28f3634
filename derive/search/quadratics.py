"""A quadratic's rise from its lowest point, written so that its sign is evident."""

from collections.abc import Sequence

from derive.kernel import Rejected
from derive.kernel.algebra import Algebra
from derive.kernel.ring import Form
from derive.kernel.signs import NON_NEGATIVE
from derive.terms import TWO, ZERO, Add, Call, Mul, Pow, Sym, Term, add, call, sub, substitute

HALVINGS = 12


def squares(
    algebra: Algebra, rise: Form, letters: Sequence[Sym], point: Sequence[Term], strict: bool
) -> Term:
    """A sum of squares. If `strict`, one of its parts is a multiple of the distance squared."""
    distance = Add(tuple(Pow(sub(x, c), TWO) for x, c in zip(letters, point, strict=True)))
    for k in range(HALVINGS if strict else 1):
        margin = rise**0 / 8**k if strict else rise * 0
        left, parts = rise - algebra.form(distance) * margin, [Mul((margin.term, distance))]
        for atom in (algebra.form(x).atoms[0] for x in letters):
            if left.degree(atom) == 2:
                _, middle, lead = (c / left.denominator for c in left.coefficients(atom))
                base = rise.ring.of(atom) + middle / (lead * 2)
                parts.append(Mul((lead.term, Pow(base.term, TWO))))
                left -= lead * base**2
        if not left and algebra.evident(add(*parts)) <= NON_NEGATIVE:
            return add(*parts)
    raise Rejected("that is no sum of squares")


def excess(body: Term, x: Sym, point: Term) -> Term:
    """The products that are quadratic in a vector, with each factor measured from the point."""

    def moved(factor: Term) -> Term:
        if isinstance(factor, Call) and factor.name == "transpose":
            return call("transpose", moved(*factor.args))
        return sub(factor, substitute(factor, {x: point})) if x in factor.free else factor

    varying = [part for part in body.children if x in part.free]
    if isinstance(body, Call) and body.name == "matmul":
        return body.rebuilt(map(moved, body.args)) if len(varying) == 2 else ZERO
    if isinstance(body, Add):
        return add(*(excess(part, x, point) for part in varying))
    return body.rebuilt(excess(t, x, point) if t in varying else t for t in body.children)
