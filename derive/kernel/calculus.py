"""The rules of differentiation, on core terms."""

from collections.abc import Callable
from functools import cache, partial

from derive.kernel import sorts
from derive.kernel.limits import Rejected, spend
from derive.kernel.piecewise import JUMPS, is_continuous
from derive.kernel.unknowns import by_one_more, is_entire, places, slots
from derive.terms import (
    ONE,
    PI,
    TWO,
    ZERO,
    Add,
    Apply,
    Binder,
    Block,
    Bound,
    Call,
    Div,
    Entry,
    Integral,
    Limit,
    Matrix,
    Mul,
    Neg,
    Partial,
    Pow,
    Product,
    Sum,
    Sym,
    Term,
    add,
    call,
    constant,
    div,
    fresh,
    mul,
    neg,
    number,
    shape,
    sub,
    substitute,
    with_index,
)
from derive.terms.analysis import infinite, renamed, with_body
from derive.terms.sorts import sizes

Slope = Callable[[Term], Term]
Rule = Callable[[Term, Slope], Term | None]


def differentiate(term: Term, variable: Sym | Entry, first: Rule = lambda term, d: None) -> Term:
    """The derivative, which is right wherever both it and the term are defined.

    `first` is a rule to try before these.
    """
    name = variable.name if isinstance(variable, Entry) else variable

    @cache
    def d(term: Term) -> Term:
        spend(10)
        if name not in term.free:
            return ZERO
        if (found := first(term, d)) is not None:
            return found
        _require_fixed(name, *sizes(term))
        match term:
            case Sym():
                return ONE if term == variable else ZERO
            case Entry(column, rows):
                _require_fixed(name, *rows)
                if not isinstance(variable, Entry) or len(rows) != len(variable.args):
                    raise Rejected(f"{column} is a column: say which row to differentiate by")
                return mul(
                    *(call("delta", *pair) for pair in zip(rows, variable.args, strict=True))
                )
            case Matrix() as matrix:
                return sorts.table(
                    sizes(term), lambda i, j: d(sorts.named_entry(matrix, i, j)), term, variable
                )
            case Call("matmul", args):
                products = ((*args[:k], d(arg), *args[k + 1 :]) for k, arg in enumerate(args))
                return add(
                    *(call("matmul", *product) for product in products if ZERO not in product)
                )
            case Call("transpose" | "trace" | "diag" | "element", (body, *rows)):
                _require_fixed(name, *rows)
                return ZERO if d(body) == ZERO else term.rebuilt((d(body), *rows))
            case Call("inverse", (body,)):
                return ZERO if d(body) == ZERO else Neg(call("matmul", term, d(body), term))
            case Call("det", (body,)):
                ratio = call("matmul", call("inverse", body), d(body))
                return ZERO if d(body) == ZERO else Mul((term, call("trace", ratio)))
            case Block():
                return term.rebuilt(whole(cell) for cell in term.children)
            case Add(args):
                return add(*map(d, args))
            case Neg(arg):
                return neg(d(arg))
            case Mul(args):
                spend(len(args) ** 2)
                return add(*(mul(*args[:k], d(arg), *args[k + 1 :]) for k, arg in enumerate(args)))
            case Div(top, bottom):
                return sub(div(d(top), bottom), div(mul(top, d(bottom)), Pow(bottom, TWO)))
            case Pow(base, exponent):
                value = constant(exponent)
                if value == 0:
                    return ZERO
                lowered = sub(exponent, ONE) if value is None else number(value - 1)
                by_base = mul(exponent, Pow(base, lowered), d(base))
                return add(by_base, mul(term, call("ln", base), d(exponent)))
            case Apply(function, args) if function != name:
                _require_fixed(name, *args[len(term.own) :])
                return add(*(_through(term, k, d(arg)) for k, arg in enumerate(term.own)))
            case Call("E", (body, *given)) if _passes_inside(term, name):
                return call("E", d(body), *given)
            case Call("cases", (value, event, otherwise)):
                return add(call("cases", d(value), event, d(otherwise)), d(event))
            case Call("delta" | ">", (a, b)):
                # Zero, written so that it is defined only where the gap is smooth and not zero.
                return Div(Mul((ZERO, d(sub(a, b)))), sub(a, b))
            case Call(function, (arg,)) if slope := _slope(function, arg):
                return mul(slope, d(arg))
            case Binder(over) if name not in over.lower.free | over.upper.free:
                if over.index in variable.free:
                    term = with_index(term, fresh(term.free | variable.free | {over.index}))
                if isinstance(term, Product):
                    return mul(term, Sum(term.over, div(d(term.body), term.body)))
                return type(term)(term.over, whole(term.body))
            case Integral() if (found := _leibniz(term, variable, d)) is not None:
                return found
            case Bound() if isinstance(variable, Sym):
                h = fresh(term.free, "h")
                moved = substitute(term, {variable: Add((variable, h))})
                return Limit((h,), (Div(sub(moved, term), h),), (ZERO, ZERO))
        raise Rejected(f"{term} has no derivative in {variable}")

    def whole(term: Term) -> Term:
        """The derivative with the term's shape, also where it is zero."""
        return call("zeros", *sizes(term)) if d(term) == ZERO and shape(term) else d(term)

    return d(term)


def _through(term: Apply, k: int, change: Term) -> Term:
    """The chain rule's term for one argument of an unknown function."""
    if change == ZERO or not (size := shape(term.args[k])):
        return mul(by_one_more(term, k), change)
    return sorts.inner(sorts.table(size, partial(by_one_more, term, k), term), change)


def _require_fixed(name: Sym, *rows: Term) -> None:
    if any(name in row.free for row in rows):
        raise Rejected(f"{name} counts rows, so nothing has a derivative in it")


def _passes_inside(moment: Call, name: Sym) -> bool:
    """P(X > t) varies with t, though the event's derivative is almost surely zero."""
    jumps = [part for part in moment.walk() if isinstance(part, Call) and part.name in JUMPS]
    return not name.random and all(name not in part.free for part in (*jumps, *moment.args[1:]))


def _leibniz(term: Integral, variable: Sym | Entry, d: Slope) -> Term | None:
    """Beneath the sign and at the ends, if the body is smooth, or a polynomial in the variable."""
    name = variable.name if isinstance(variable, Entry) else variable
    if term.variables[0] in variable.free:
        term = renamed(term, (fresh(term.free | variable.free | term.body.free),))
    (x,), body, ends = term.variables, term.body, term.outer
    smooth = is_entire(body, (x, name)) and not any(map(infinite, ends))
    moving = [(end, side) for end, side in zip(ends, (-1, 1), strict=True) if name in end.free]
    if not (smooth or _is_polynomial(body, name)) or (moving and not is_continuous(body, x)):
        return None
    edges = (Mul((number(side), substitute(body, {x: end}), d(end))) for end, side in moving)
    return add(*edges, with_body(term, d(body)) if name in body.free else ZERO)


def _is_polynomial(term: Term, name: Sym) -> bool:
    parts = (part for part in term.walk() if name in part.free)
    return is_entire(term, [name]) and not any(isinstance(p, Call | Apply | Bound) for p in parts)


def _slope(function: str, arg: Term) -> Term | None:
    square = Pow(arg, TWO)
    return {
        "ln": Div(ONE, arg),
        "exp": call("exp", arg),
        "abs": Div(arg, call("abs", arg)),
        "sin": call("cos", arg),
        "cos": Neg(call("sin", arg)),
        "arctan": Div(ONE, add(ONE, square)),
        "arcsin": Div(ONE, Pow(sub(ONE, square), Div(ONE, TWO))),
        "erf": Div(Mul((TWO, call("exp", Neg(square)))), Pow(PI, Div(ONE, TWO))),
    }.get(function)


def applied(term: Apply, formula: Term) -> Term:
    """The value of an unknown function, or of a derivative of it, once it is given a formula."""
    letters, weights = slots(len(term.own)), []
    for k, entry in places(term) if isinstance(term, Partial) else ():
        formula = differentiate(formula, letters[k])
        weights += [_weight(*entry)] if entry else []
    values = dict(zip(letters, map(_as_number, term.own), strict=True))
    return mul(*weights, substitute(formula, values))


def _weight(row: Term, column: Term) -> Term:
    return add(mul(row, row), column)


def _as_number(arg: Term) -> Term:
    """A formula reads a matrix as one number, in which its entries have unequal weights."""
    return sorts.inner(sorts.table(size, _weight, arg), arg) if (size := shape(arg)) else arg
