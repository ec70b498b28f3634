"""Have a line proved: from what its reason cites if that will do, or else by the full search."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.errors import DeriveError
from derive.kernel import Context, Exhausted, Rejected, Theorem, budget
from derive.kernel.algebra import difference
from derive.kernel.meaning import at
from derive.kernel.rules import combine, generalise, instance, restate
from derive.search import follows, prove
from derive.search.deciding import WORK
from derive.search.ideal import Ideal, Tracked
from derive.steps.arithmetic import Arithmetic, like_terms, monomials
from derive.terms import Relation, fresh


def checked(statement: Relation, context: Context, using: Sequence[Theorem] = ()) -> Theorem:
    """The statement as a theorem, wherever it is defined."""
    with suppress(Rejected, Exhausted), budget(WORK):
        return _direct(statement, context.about(statement), using)
    return prove(statement, context, using)


def require_conditions(
    statement: Relation, context: Context, using: Sequence[Theorem], more: Sequence[Relation] = ()
) -> None:
    """A proof takes for granted that its statement is defined. A lesson has to have said so."""
    if more or len(context.about(statement).conditions) > len(context.conditions):
        for condition in (*more, *context.conditions_of(statement)):
            if not follows(condition, context, using):
                raise DeriveError(f"{statement} needs {condition}: assume that first")


def _direct(statement: Relation, context: Context, using: Sequence[Theorem]) -> Theorem:
    core = context.meaning.relation(statement)
    for theorem in using:
        if context.use(theorem) == core:
            return restate(context, statement, theorem)
    if len(core.rows) == 1:
        row = replace(core.rows[0], index=fresh(context.names | core.free))
        inner = context.fixing(row)
        cited = [instance(inner, t, row.index) if t.statement.rows else t for t in using]
        return generalise(context, statement, row.index, _direct(at(core, row.index), inner, cited))
    if statement.op != "=":
        # Often the terms that one side has over the other show their sign as they are written.
        parts = [*monomials(statement.left), *(-part for part in monomials(statement.right))]
        return combine(context, statement, rest=Arithmetic(context).total(like_terms(parts)))
    ideal, form = Ideal(context), context.algebra.form
    gap = Tracked(form(difference(core)))
    for theorem in using if gap.form else ():
        if (equation := context.use(theorem)).op == "=" and not equation.rows:
            zero = form(difference(equation))
            ideal.add(Tracked(zero, {theorem: zero**0}))
    return combine(context, statement, ideal.reduce(gap).certificate())
