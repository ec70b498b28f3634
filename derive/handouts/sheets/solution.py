"""The part of a worksheet that solves the normal equations."""

from collections.abc import Sequence

from derive.handouts.lesson import Lesson
from derive.handouts.narrative import Words
from derive.kernel import Context, Theorem
from derive.kernel.rules import combine
from derive.leastsq.normal import CLOSED_FORM, System
from derive.leastsq.solution import Elimination
from derive.steps import Rule, Setting, rules
from derive.steps.arithmetic import Arithmetic
from derive.steps.chains import combined
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Div,
    Neg,
    Relation,
    Term,
    add,
    mul,
    neg,
)


def solution_parts(lesson: Lesson, system: System, equations: Sequence[Theorem]) -> None:
    size = len(equations)
    if size == 1:
        _divide(lesson, system, equations[0])
    elif size <= CLOSED_FORM:
        _eliminate(lesson, Elimination(system), equations)
    else:
        lesson.say(
            f"The normal equations are {size} linear equations in {size} unknowns. A formula for "
            "their solution would fill pages, so in practice one works out the sums from the data "
            "and solves the system by elimination."
        )


def cancel(factor: Term) -> Rule:
    """Divide both sides by the factor, which for ½ is to multiply by 2."""
    inverse = Arithmetic(Context()).times(Div(ONE, factor))
    upside_down = isinstance(factor.arg if isinstance(factor, Neg) else factor, Div)
    return rules.multiply_by(inverse) if upside_down else rules.divide_by(factor)


def _divide(lesson: Lesson, system: System, equation: Theorem) -> None:
    (share,), ((entry,),) = system.shares, system.matrix
    with lesson.part(
        "Solve for {}, and say what you have to assume.", share.parameter,
        hint="You may divide only by a number that is not zero.",
    ), lesson.aside():  # fmt: skip
        _require(lesson, system, entry)
        lesson.deduce(equation, rules.divide_by(entry), cancel(share.scale), box=True)


def _eliminate(lesson: Lesson, elimination: Elimination, equations: Sequence[Theorem]) -> None:
    system, name = elimination.system, elimination.determinant.head
    if elimination.cofactors:
        lesson.say("To solve the equations we use the cofactors of their coefficients. Let")
        lesson.let(*elimination.cofactors)
    lesson.say("Let {} be the determinant of the normal equations:", name)
    lesson.let(elimination.determinant)
    _spread(lesson, elimination)
    with lesson.part(
        "Solve the normal equations for {}, where {} is not zero.",
        [share.parameter for share in system.shares], name,
        hint="Multiply each equation by a cofactor, and add them." if elimination.cofactors
        else "Multiply each equation by a coefficient of the other, and subtract.",
    ), lesson.aside():  # fmt: skip
        _require(lesson, system, name)
        for k in range(len(equations)):
            _solve(lesson, elimination, equations, k)
        plain = Setting(lesson.context).without_equations()
        converse = [combined(equation, plain) for equation in elimination.converse]
        text = "So no other values can solve the equations. Putting these back shows that they do"
        lesson.say(text + ("." if elimination.cofactors else ":"))
        if not elimination.cofactors:
            lesson.show(*converse, box=False)


def _solve(lesson: Lesson, elimination: Elimination, equations: Sequence[Theorem], k: int) -> None:
    system, determinant = elimination.system, elimination.determinant
    share, unknown, right = system.shares[k], system.unknowns[k], elimination.numerators[k]
    pairs = elimination.in_turn(k, list(zip(elimination.multipliers[k], equations, strict=True)))
    left = add(*(mul(multiplier, equation.statement.left) for multiplier, equation in pairs))
    names = [determinant.head if other == unknown else ZERO for other in system.unknowns]
    shares = zip(map(mul, system.unknowns, elimination.brackets(k)), names, strict=True)
    # A line that starts with a minus sign looks like the rest of the line above.
    in_order = sorted(elimination.in_turn(k, list(shares)), key=lambda s: isinstance(s[0], Neg))
    brackets, values = zip(*in_order, strict=True)
    lesson.say("To find {}, combine the equations so that the rest drops out:", share.parameter)
    lesson.deduce(
        combined(Relation(left, "=", right), lesson.context, *pairs),
        rules.to(Relation(add(*brackets), "=", right), "collect by unknown"),
        rules.to(Relation(mul(unknown, determinant.head), "=", right),
                 "the brackets come to {}", list(values)),
        rules.divide_by(determinant.head),
        cancel(share.scale),
        *[rules.unfold(determinant.head)] * (not elimination.cofactors),
        because=_combination(lesson, pairs),
        brief=k > 0 and bool(elimination.cofactors),
        box=True,
    )  # fmt: skip


def _combination(lesson: Lesson, pairs: Sequence[tuple[Term, Theorem]]) -> Words:
    """`n × (3) − Sₓ × (4)`."""
    text, items = "", list[object]()
    for multiplier, equation in pairs:
        negative = isinstance(multiplier, Neg)
        size = neg(multiplier) if negative else multiplier
        text += (
            (" − " if negative else " + ") + ("({})" if isinstance(size, Add) else "{}") + " × {}"
        )
        items += [size, equation]
    return lesson.words(text.removeprefix(" + "), *items)


def _require(lesson: Lesson, system: System, divisor: Term) -> None:
    if system.problem.penalised and len(system.shares) == 1:
        lesson.say("We may divide by {}, since the penalty keeps it from zero.", divisor)
    else:
        lesson.say("To divide by {}, we assume that", divisor)
        lesson.assume(Relation(divisor, "≠", ZERO))


def _spread(lesson: Lesson, elimination: Elimination) -> None:
    """The determinant of two normal equations is a sum of squares, which shows when it is zero."""
    problem, name = elimination.system.problem, elimination.determinant.head
    columns = [share.column for share in elimination.system.shares if share.column != ONE]
    if len(columns) > 1 or problem.weight != ONE or problem.penalised:
        return
    spread = rules.sum_of_squares(name, Setting(lesson.context)).line
    assert isinstance(spread, Term)
    if spread == name:
        return
    with lesson.part(
        "Show that {}, where the bar marks the mean. When is {} zero?",
        Relation(spread, "=", name), name,
        hint="Multiply out the square, and split the sum.",
    ), lesson.aside(afresh=True):  # fmt: skip
        found = lesson.chain(
            spread,
            rules.expand_powers, rules.split_sums,
            rules.write_out_means, rules.name_sums, rules.multiply_out, rules.collect,
            rules.fold(name),
            expect=name,
        )  # fmt: skip
        sign = combine(lesson.context, Relation(name, "≥", ZERO), [(neg(ONE), found)], spread)
        lesson.say(
            "No square is negative, so {}. A sum of squares is zero only if each square is. So {} "
            "vanishes exactly when every {} equals the mean, that is, when they are all alike.",
            sign, name, *columns,
        )  # fmt: skip
