"""Rules that do the same to both sides of a relation."""

from collections.abc import Callable
from dataclasses import replace

from derive import terms
from derive.errors import DeriveError
from derive.search import follows
from derive.steps.arithmetic import Monomial, divides, like_terms, monomials
from derive.steps.chains import Line, Move, Rule, Setting
from derive.steps.lines import Source, each_side, name_of
from derive.terms import (
    ZERO,
    Add,
    Neg,
    Op,
    Relation,
    Term,
    call,
    constant,
    neg,
)

_FLIPPED: dict[Op, Op] = {"<": ">", ">": "<", "≤": "≥", "≥": "≤"}


def add(amount: Source) -> Rule:
    """Add the same to both sides."""
    return _shift(amount, lambda term: term, "add {} to both sides")


def subtract(amount: Source) -> Rule:
    """Subtract the same from both sides."""
    return _shift(amount, neg, "subtract {} from both sides")


def _shift(amount: Source, signed: Callable[[Term], Term], reason: str) -> Rule:
    def rule(line: Line, setting: Setting) -> Move:
        term = setting.term(amount)
        more = [Monomial.of(signed(part)) for part in terms.summands(term)]

        def change(side: Term) -> Term:
            return setting.arithmetic.total(like_terms(monomials(side) + more))

        return Move(each_side(_relation(line), change), reason, [term])

    return rule


def multiply_by(factor: Source) -> Rule:
    """Multiply both sides. An inequality needs the factor's sign to be known."""
    return _scale(factor, 1, "multiply both sides by {}")


def divide_by(factor: Source) -> Rule:
    """Divide both sides by something that is known not to be zero."""
    return _scale(factor, -1, "divide both sides by {}")


def _scale(factor: Source, exponent: int, reason: str) -> Rule:
    def rule(line: Line, setting: Setting) -> Move:
        term, relation = setting.term(factor), _relation(line)
        if constant(term) == 0:
            raise DeriveError("both sides cannot be multiplied or divided by 0")
        scale = Monomial.of(term) ** exponent
        needs = [Relation(term, "≠", ZERO, relation.rows)] if exponent < 0 and term.free else []
        if relation.op in _FLIPPED and follows(Relation(term, "<", ZERO), setting.context):
            relation = replace(relation, op=_FLIPPED[relation.op])

        def change(side: Term) -> Term:
            parts = [scale * part for part in monomials(side)]
            even = all(divides(scale**-1, part) for part in monomials(side))
            whole = all(part.coefficient.denominator == 1 for part in parts)
            return setting.arithmetic.total(
                parts if even and whole else [scale * Monomial.of(side)]
            )

        factor_used = setting.arithmetic.written(scale)
        return Move(each_side(relation, change), reason, [term], needs=needs, factor=factor_used)

    return rule


def swap_sides(line: Line, setting: Setting) -> Move:
    old = _relation(line)
    return Move(Relation(old.right, _FLIPPED.get(old.op, old.op), old.left, old.rows), "swap sides")


def isolate(*unknowns: Source) -> Rule:
    """Move the terms with these letters to the left, and the other terms to the right."""

    def rule(line: Line, setting: Setting) -> Move:
        old, letters = _relation(line), [setting.term(unknown) for unknown in unknowns]
        names = {name_of(letter) for letter in letters}

        def terms_of(side: Term, wanted: bool) -> list[Term]:
            return [t for t in terms.summands(side) if names.isdisjoint(t.free) != wanted]

        def moved(near: Term, far: Term, wanted: bool) -> Term:
            parts = [*terms_of(near, wanted), *map(neg, terms_of(far, wanted))]
            return terms.add(*sorted(parts, key=lambda part: isinstance(part, Neg)))

        left, right, op = old.left, old.right, old.op
        # The sides change places if that puts a plus sign in front.
        signs = [isinstance(t, Neg) for t in terms.summands(moved(left, right, True))]
        rest = [*terms_of(right, False), *map(neg, terms_of(left, False))]
        if all(signs) or (
            any(signs) and isinstance(next((t for t in rest if t != ZERO), None), Neg)
        ):
            left, right, op = right, left, _FLIPPED.get(op, op)
        new = Relation(moved(left, right, True), op, moved(right, left, False), old.rows)
        if len(letters) > 3 or old.rows:
            return Move(new, "put the unknowns on one side")
        several = "s" * isinstance(new.left, Add)
        return Move(new, f"put the term{several} in {{}} on one side", [letters])

    return rule


def take_logs(line: Line, setting: Setting) -> Move:
    """Take the natural logarithm of both sides, which are known to be positive."""
    return Move(each_side(_relation(line), lambda side: call("ln", side)), "take logarithms")


def _relation(line: Line) -> Relation:
    if not isinstance(line, Relation):
        raise DeriveError("this rule needs two sides, so it belongs in `deduce`")
    return line
