"""A theorem's conditions and its proof, for a reader."""

from collections.abc import Iterator
from contextlib import suppress

from derive.errors import DeriveError
from derive.kernel import Context, Theorem, budget
from derive.kernel.algebra import INDEX, Algebra
from derive.terms import (
    LOG_BASE,
    ONE,
    TWO,
    Binder,
    Call,
    Div,
    Pow,
    Relation,
    Term,
    fresh,
    rewrite,
    sub,
    with_index,
)

REASONS = {
    "assumption": "given",
    "evaluate": "by working out the numbers",
    "congruence": "doing the same to both sides of {}",
    "instance": "one row of {}",
    "generalise": "the row in {} was arbitrary",
    "row by row": "each row, by {}",
    "add rows": "adding up {} over the rows",
    "induction": "by induction, since no row changes it: {}",
    "cases": "in every case: {}",
    "absurd": "this case cannot arise, by {}",
    "tangent": "the logarithm lies below its tangent at 1",
    "strict tangent": "the logarithm meets its tangent only at 1",
    "cosine": "the angle is at most a right angle: {}",
    "strict cosine": "the angle is acute: {}",
    "chord": "a chord is no longer than its arc",
}
EXPLAINING_WORK = 500_000


def conditions_of(theorem: Theorem) -> list[Relation]:
    """The conditions of the claim and its givens, in their own names, less the evident ones."""
    context = theorem.context
    items: list[Term | Relation] = [theorem.statement, *context.hypotheses]
    items += [d.head for d in context.definitions if not d.head.children]
    written = dict.fromkeys(c for item in items for c in context.conditions_of(item))
    kept: dict[Relation, Relation] = {}
    for condition in written:
        core = context.meaning.relation(condition)
        with suppress(DeriveError), budget(EXPLAINING_WORK):
            if condition.free == {LOG_BASE} or Algebra(kept, context.counts).holds(core):
                continue
        kept.setdefault(core, condition)
    return list(kept.values())


def explain(theorem: Theorem) -> list[str]:
    """Numbered lines, each with its reason, ending in the claim."""
    numbers: dict[tuple[str, Relation], int] = {}
    lines: list[str] = []

    def visit(step: Theorem) -> int:
        if step.rule == "restate":
            return visit(step.premises[0])
        cases = step.context.hypotheses[len(theorem.context.hypotheses) :]
        key = "".join(f"if {_tidy(case)}: " for case in cases), step.statement
        if key not in numbers:
            cited = [visit(premise) for premise in step.premises]
            numbers[key] = len(numbers) + 1
            lines.append(f"({numbers[key]}) {key[0]}{_tidy(step.statement)}")
            lines.extend(f"      {line}" for line in _reasons(step, cited))
        return numbers[key]

    visit(theorem)
    return lines


def _reasons(step: Theorem, cited: list[int]) -> Iterator[str]:
    references = ", ".join(f"({k})" for k in cited)
    if step.rule != "combine":
        yield REASONS[step.rule].format(references)
        return
    multiples = [
        f"({k}) times {_plain(multiplier)}"
        for k, multiplier, premise in zip(cited, step.certificate, step.premises, strict=False)
        if premise.statement.op == "="
    ]
    rest = step.certificate[len(multiples) :]
    if multiples or rest:
        parts = " plus ".join(multiples + [str(_plain(term)) for term in rest])
        yield f"left − right is {parts}"
    elif step.statement.op == "=":
        normal = _normal(step.context, step.statement.left)
        yield f"with definitions put in and sums split, both sides are {normal}"
    else:
        gap = sub(step.statement.left, step.statement.right)
        yield f"left − right is {_normal(step.context, gap)}"
    if step.statement.op != "=":
        others = ", ".join(f"({k})" for k in cited[len(multiples) :])
        yield "and that has the sign claimed" + (f", by {others}" if others else "")


def _normal(context: Context, term: Term) -> str:
    with suppress(DeriveError), budget(EXPLAINING_WORK):
        if len(form := context.algebra.form(context.unfold(term))) < 40:
            return str(_plain(form.term))
    return "one long expression"


def _plain(term: Term) -> Term:
    """With ordinary letters for the indices of normal forms, and √ for a power of ½."""

    def change(t: Term) -> Term:
        if isinstance(t, Binder) and t.over.index.base == INDEX:
            return with_index(t, fresh(term.free.union(*(inner.free for inner in t.walk()))))
        if isinstance(t, Pow) and t.exponent == Div(ONE, TWO):
            return Call("sqrt", (t.base,))
        return t

    return rewrite(term, change)


def _tidy(relation: Relation) -> Relation:
    return Relation(_plain(relation.left), relation.op, _plain(relation.right), relation.rows)
