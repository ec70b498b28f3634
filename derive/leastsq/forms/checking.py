"""A proposed form becomes a linear form when the kernel has checked every line, there and back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from derive.kernel import ALLOWED, Algebra, Context, Rejected, Theorem, rules
from derive.leastsq.forms.products import Products, size
from derive.leastsq.forms.solving import solve, tidied
from derive.leastsq.forms.straightening import Straight
from derive.leastsq.forms.working import SIDE, Line
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.steps import Link, Move
from derive.steps.arithmetic import shape, whole
from derive.terms import (
    ONE,
    ZERO,
    Call,
    Definition,
    Neg,
    Pow,
    Relation,
    Term,
    add,
    call,
    mul,
    neg,
    power,
    sub,
    substitute,
)


class Checker:
    """Checks the forms of one model, which have most of their terms and some lines in common."""

    def __init__(self, model: Model) -> None:
        self.model, self.m = model, model.letter("m", "s", "M", "u")
        self.b = model.letter("b", "c", "B", "q", taken=[self.m])
        self.products = Products(model.written)
        self.solver = Products([*model.written, self.m, self.b], signed=(self.m, self.b))
        self.bare = Context()
        self._given = cache(self.bare.given)

    def checked(self, straight: Straight) -> LinearForm:
        model, (lines, y, x, slope, intercept) = self.model, straight
        named = [Definition(self.m, slope), Definition(self.b, intercept)]
        fitted = [d for d in named if not d.body.free.isdisjoint(model.parameters)]
        gradient, offset = (d.head if d in fitted else d.body for d in named)
        line = replace(
            model, response=y, formula=add(mul(gradient, x), offset),
            parameters=tuple(d.name for d in fitted), spec="", name="", title="",
        )  # fmt: skip

        claims, needed = self._way_back(fitted)
        needed += self._under_roots() if len(lines) > 1 else ()
        for one in lines:
            needed += (*self.bare.conditions_of(one.equation), *one.needs)
        branches = [c for one in lines if one.fact for c in _premises(*one.fact)]
        conditions = [*self._fewest(needed), *branches]
        context = self._given(*conditions, model.equation)
        theorems = [rules.assumption(context, model.equation)]
        for one in lines[1:]:
            theorems.append(_following(context, theorems[-1], one))
        # The slope and the intercept that are reported have to be those of the last line.
        if (reported := Relation(y, "=", add(mul(slope, x), intercept))) != lines[-1].equation:
            _following(context, theorems[-1], Line(reported, ""))
        constants = Context([*fitted, *(c for c in conditions if c.free.isdisjoint(model.columns))])
        constants = constants.about(*claims)
        moves = (Move(one.equation, one.reason, one.items) for one in lines[1:])
        return LinearForm(
            model, "", "", x, y, slope, intercept, self.m, self.b, line,
            back_theorems=tuple(rules.combine(constants, claim) for claim in claims),
            steps=tuple(map(Link, theorems[1:], moves)),
            theorem=theorems[-1],
            on_one_branch=bool(branches),
            conditions=tuple(sorted(conditions, key=lambda c: c.free.isdisjoint(model.columns))),
        )  # fmt: skip

    def _way_back(self, fitted: Sequence[Definition]) -> tuple[list[Relation], list[Relation]]:
        """Each parameter from the slope and the intercept, and the conditions for that."""
        parameters, products = self.model.parameters, self.solver
        letters = {definition.name: definition.body for definition in fitted}
        # Solve with a falling slope as a positive size, so that a root of its square is that size.
        falling = {name: Neg(name) for name, body in letters.items() if isinstance(body, Neg)}
        equations = [(neg(b) if name in falling else b, name) for name, b in letters.items()]
        if (found := solve(products, equations, parameters)) is None:
            raise Rejected("the slope and the intercept do not give the parameters")
        values = (tidied(products, substitute(found[p], falling)) for p in parameters)
        claims = [Relation(p, "=", value) for p, value in zip(parameters, values, strict=True)]
        needed = []
        for condition in (c for claim in claims for c in self.bare.conditions_of(claim)):
            left = products.lowest(products.of(substitute(condition.left, letters)))
            needed.append(replace(condition, left=products.written(left)))
        if any(_is_root(term) for claim in claims for term in claim.right.walk()):
            # Of two roots, the way back takes the positive one.
            needed += [Relation(parameter, ">", ZERO) for parameter in parameters]
        return claims, needed

    def _under_roots(self) -> Iterator[Relation]:
        """The search takes the root of a product factor by factor."""
        for root in filter(_is_root, (*self.model.response.walk(), *self.model.formula.walk())):
            if (radicand := self.products.of(root.children[0])).coefficient > 0:
                yield from (Relation(base, "≥", ZERO) for base, _ in radicand.powers)

    def _fewest(self, conditions: Iterable[Relation]) -> list[Relation]:
        """The conditions, factor by factor, without those that simpler ones make evident."""
        algebra, kept = Algebra(), dict[object, Relation]()
        split = dict.fromkeys(f for c in dict.fromkeys(conditions) for f in self._factors(c))
        for condition in sorted(split, key=lambda c: (size(c.left), ">≥≠".index(c.op))):
            core = self.bare.meaning.relation(condition)
            if not (signs := algebra.evident(core.left, ALLOWED[core.op])) & ALLOWED[core.op]:
                raise Rejected(f"the form needs {condition}, which cannot be met")
            if not signs <= ALLOWED[core.op]:
                algebra.learn(core)
                # Met again, it was not negative and is now not zero.
                again = (key := shape(condition.left)) in kept and kept[key].op != condition.op
                kept[key] = replace(condition, op=">") if again else condition
        return list(kept.values())

    def _factors(self, condition: Relation) -> Iterator[Relation]:
        """Constants are taken to be positive one by one. Of a row, no more is asked than needed."""
        model, product, names = self.model, self.products.of(condition.left), condition.free
        rows_only = names.isdisjoint(model.parameters) and not names.isdisjoint(model.columns)
        if condition.op != "≠" and (rows_only or condition.op == "≥" or product.coefficient < 0):
            yield condition
            return
        for base, exponent in product.powers:
            even = whole(exponent) and whole(exponent) % 2 == 0
            yield Relation(base, "≠" if even else condition.op, ZERO)


def _following(context: Context, before: Theorem, line: Line) -> Theorem:
    """The line as a theorem. Its operation is its certificate, so no search is needed."""
    facts = [(ONE, _fact(context, *line.fact))] if line.fact else []
    if line.operation != SIDE:
        before = rules.congruence(context, before, SIDE, line.operation)
    return rules.combine(context, line.equation, [(line.multiplier, before), *facts])


def _fact(context: Context, name: str, angle: Term) -> Theorem:
    """That an inverse gives the angle back. An arcsine first has to be shown to be defined."""
    in_range = Relation(sub(ONE, power(call("sin", angle), 2)), "≥", ZERO)
    context.learn(rules.combine(context, in_range, rest=power(call("cos", angle), 2)))
    branch = [rules.assumption(context, premise) for premise in _premises(name, angle)]
    return rules.fact(context, name, angle, branch)


def _premises(name: str, angle: Term) -> list[Relation]:
    """That the angle lies on the principal branch."""
    premises, _ = rules.FACTS[name](angle)
    return premises


def _is_root(term: Term) -> bool:
    if isinstance(term, Pow) and term.base.free:
        return not whole(term.exponent)
    return isinstance(term, Call) and term.name in ("sqrt", "root")
