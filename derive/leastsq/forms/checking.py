"""A proposed form becomes a linear form when the kernel has checked every line, there and back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive.kernel import Context, Rejected, Theorem, rules
from derive.kernel.algebra import Algebra
from derive.leastsq.forms.products import Products, size
from derive.leastsq.forms.solving import put, solutions
from derive.leastsq.forms.straightening import Straight
from derive.leastsq.forms.working import SIDE, Line
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model, symbols_of
from derive.search import prove
from derive.steps import Link, Move
from derive.steps.arithmetic import shape
from derive.terms import (
    ZERO,
    Call,
    Definition,
    Neg,
    Pow,
    Relation,
    Term,
    add,
    constant,
    mul,
    neg,
    substitute,
)


def checked(model: Model, straight: Straight) -> LinearForm:
    lines, y, x, slope, intercept = straight
    m = model.letter("m", "s", "M", "u")
    b = model.letter("b", "c", "B", "q", taken=[m])
    named = [Definition(m, slope), Definition(b, intercept)]
    fitted = [d for d in named if not d.body.free.isdisjoint(model.parameters)]
    gradient, offset = (d.head if d in fitted else d.body for d in named)
    line = replace(
        model, response=y, formula=add(mul(gradient, x), offset),
        parameters=tuple(d.name for d in fitted), spec="", name="", title="",
    )  # fmt: skip

    products = Products(symbols_of(*model.equation.terms))
    claims, needed = _way_back(model, fitted)
    needed += _under_roots(products, model.equation) if len(lines) > 1 else ()
    for one in lines:
        needed += (*Context().conditions_of(one.equation), *one.needs)
    conditions = _fewest(model, products, needed)
    context = Context([*conditions, model.equation])
    theorems = [prove(model.equation, context)]
    for one in lines[1:]:
        theorems.append(_following(context, theorems[-1], one))
    # The slope and the intercept that are reported have to be those of the last line.
    _following(context, theorems[-1], Line(Relation(y, "=", add(mul(slope, x), intercept)), ""))
    constants = Context([*fitted, *(c for c in conditions if c.free.isdisjoint(model.columns))])
    moves = (Move(one.equation, one.reason, one.items) for one in lines[1:])
    return LinearForm(
        model, "", "", x, y, slope, intercept, m, b, line,
        back_theorems=tuple(prove(claim, constants) for claim in claims),
        steps=tuple(map(Link, theorems[1:], moves)),
        theorem=theorems[-1],
        conditions=tuple(sorted(conditions, key=lambda c: c.free.isdisjoint(model.columns))),
    )  # fmt: skip


def _following(context: Context, before: Theorem, line: Line) -> Theorem:
    """The line as a theorem. Its operation is its certificate, so no search is needed."""
    if line.operation != SIDE:
        before = rules.congruence(context, before, SIDE, line.operation)
    return rules.combine(context, line.equation, [(line.multiplier, before)])


def _way_back(model: Model, fitted: Sequence[Definition]) -> tuple[list[Relation], list[Relation]]:
    """Each parameter from the slope and the intercept, and the conditions for that."""
    letters = {definition.name: definition.body for definition in fitted}
    products = Products([*symbols_of(model.formula), *letters], signed=letters)
    # Solve with a falling slope as a positive size, so that a root of its square is that size.
    falling = {name: Neg(name) for name, body in letters.items() if isinstance(body, Neg)}
    equations = [(neg(body) if name in falling else body, name) for name, body in letters.items()]
    if (found := next(solutions(products, equations, model.parameters), None)) is None:
        raise Rejected("the slope and the intercept do not give the parameters")
    claims = [Relation(p, "=", put(products, found[p], falling)) for p in model.parameters]
    needed = [
        replace(c, left=products.written(products.lowest(products.of(substitute(c.left, letters)))))
        for claim in claims
        for c in Context().conditions_of(claim)
    ]
    if any(_is_root(term) for claim in claims for term in claim.right.walk()):
        # Of two roots, the way back takes the positive one.
        needed += [Relation(parameter, ">", ZERO) for parameter in model.parameters]
    return claims, needed


def _is_root(term: Term) -> bool:
    if isinstance(term, Pow) and term.base.free:
        return (value := constant(term.exponent)) is None or value.denominator > 1
    return isinstance(term, Call) and term.name in ("sqrt", "root")


def _under_roots(products: Products, equation: Relation) -> Iterator[Relation]:
    """The search takes the root of a product factor by factor."""
    for root in filter(_is_root, (*equation.left.walk(), *equation.right.walk())):
        if (radicand := products.of(root.children[0])).coefficient > 0:
            yield from (Relation(base, "≥", ZERO) for base, _ in radicand.powers)


def _fewest(model: Model, products: Products, conditions: Iterable[Relation]) -> list[Relation]:
    """The conditions, factor by factor, without those that simpler ones make evident."""

    def factors(condition: Relation) -> Iterator[Relation]:
        whole, names = products.of(condition.left), condition.free
        # Constants are taken to be positive one by one. Of a row, no more is asked than is needed.
        rows_only = names.isdisjoint(model.parameters) and not names.isdisjoint(model.columns)
        if condition.op == "≠" or not (rows_only or condition.op == "≥" or whole.coefficient < 0):
            for base, exponent in whole.powers:
                even = (constant(exponent) or 1) % 2 == 0
                yield Relation(base, "≠" if even else condition.op, ZERO)
        else:
            yield condition

    algebra, meaning, kept = Algebra(), Context().meaning, dict[object, Relation]()
    split = dict.fromkeys(factor for condition in conditions for factor in factors(condition))
    for condition in sorted(split, key=lambda c: (size(c.left), ">≥≠".index(c.op))):
        if not algebra.holds(core := meaning.relation(condition)):
            algebra.learn(core)
            # Met again, it was not negative and is now not zero.
            again = (key := shape(condition.left)) in kept and kept[key].op != condition.op
            kept[key] = replace(condition, op=">") if again else condition
    return list(kept.values())
