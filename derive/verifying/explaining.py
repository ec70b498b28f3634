"""A theorem's conditions and its proof, for a reader."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.errors import DeriveError
from derive.kernel import Algebra, Context, Form, Theorem, budget, difference, holds_antiderivative
from derive.search.analysing import is_assured
from derive.search.tidying import plain, readable
from derive.terms import (
    LOG_BASE,
    ONE,
    Add,
    Bound,
    Given,
    Relation,
    Term,
    Text,
    div,
    mul,
    number,
    power,
    subterms,
)
from derive.verifying.moments import moment_steps
from derive.verifying.multiplying import matrix_steps

REASONS = {
    "assumption": "given",
    "evaluate": "by working out the numbers",
    "congruence": "doing the same to both sides of {}",
    "instance": "one row of {}",
    "generalise": "in every row, since the row in {} was arbitrary",
    "row by row": "in every row, by {}",
    "add rows": "adding up {} over the rows",
    "interchange": "adding up in the other order",
    "induction": "by induction, from the first case and the step: {}",
    "cases": "in every case: {}",
    "absurd": "this case cannot arise, by {}",
    "tangent": "the logarithm lies below its tangent at 1",
    "strict tangent": "the logarithm meets its tangent only at 1",
    "Cauchy-Schwarz": "by the Cauchy-Schwarz inequality",
    "above": "an event counts only where it happens",
    "not above": "an event counts only where it happens",
    "exponents": "exponents add when powers are multiplied",
    "root": "squaring undoes a square root",
    "cosine": "the angle is at most a right angle: {}",
    "strict cosine": "the angle is acute: {}",
    "first block": "by the Schur complement of the first block",
    "last block": "by the Schur complement of the last block",
    "determinants": "the determinant of a product",
    "minors": "it is symmetric, and no principal minor is negative: {}",
    "leading minors": "it is symmetric, and its leading minors are positive: {}",
    "chord": "a chord is no longer than its arc",
    "arcsine": "the angle is at most a right angle: {}",
    "arctangent": "the angle is acute: {}",
    "fundamental": "by the fundamental theorem of calculus, with the antiderivative in {}",
    "Fubini": "integrating in the other order",
    "adjacent": "adding the integrals over adjacent intervals: {}",
    "standard integral": "by the {names} integral, with the integrand as in {}",
    "standard series": "by the {names} series, with the terms as in {}",
    "binomial theorem": "by the binomial theorem, with the terms as in {}",
    "telescope": "the series telescopes, by {}",
    "limit": "by expanding near the point, and keeping the leading terms",
    "existence": "it has a value, by {}",
    "turning": "the slope changes sign there and nowhere else: {}",
    "attained": "no other point does better, by {}",
    "feasible": "the extreme is taken within its domain",
    "stationary": "the slope is zero at an extreme inside the domain",
    "optimal": "no point does better than the extreme",
    "monotone": "a rising function leaves the extreme where it is: {}",
}
WORK = 500_000
MAX_TERMS = 40


def conditions_of(theorem: Theorem, givens: Sequence[Given]) -> list[Relation]:
    """All that the theorem's context assumes beyond the givens, less what is then evident."""
    context = theorem.context
    stated = {given.terms[:2] for given in givens}
    added = (h for h in context.hypotheses if h.terms[:2] not in stated)
    kept: dict[Relation, Relation] = {}
    for condition in sorted((*added, *context.written_conditions), key=lambda c: not c.rows):
        core = context.meaning.relation(condition)
        with suppress(DeriveError), budget(WORK):
            if condition.free == {LOG_BASE} or Algebra(kept, context.counts).holds(core):
                continue
            if core.left.label == "exists" and is_assured(core, context):
                continue
        kept.setdefault(core, condition)
    return list(kept.values())


def explain(theorem: Theorem) -> list[str]:
    """Numbered lines, each with its reason, ending in the claim."""
    numbers: dict[str, int] = {}
    lines: list[str] = []

    def visit(step: Theorem) -> int:
        if step.rule == "restate" or (step is not theorem and _only_rescales(step)):
            return visit(step.premises[0])
        cases = step.context.hypotheses[len(theorem.context.hypotheses) :]
        show = Text(bare_sums=not step.context.rows)  # in an induction, a sum may stop at the row
        line = show(step.statement if step is theorem else readable(step.statement))
        if cases:
            line = f"if {' and '.join(show(readable(case)) for case in cases)}: {line}"
        key = line + step.rule
        if key not in numbers:
            cited = [visit(premise) for premise in step.premises]
            numbers[key] = len(numbers) + 1
            lines.append(f"({numbers[key]}) {line}")
            lines.extend(f"      {reason}" for reason in _reasons(step, cited, show))
        return numbers[key]

    visit(theorem)
    return lines


def _only_rescales(step: Theorem) -> bool:
    if step.rule != "combine" or len(step.premises) != 1:
        return False
    context = step.context
    cores = context.use(step), context.use(step.premises[0])
    if cores[1].rows or cores[0].op != cores[1].op:
        return False
    mine, theirs = (context.algebra.form(difference(core)) for core in cores)
    return bool(theirs) and (mine / theirs).free <= context.counts


def _reasons(step: Theorem, cited: list[int], show: Text) -> Iterator[str]:
    if step.rule == "cancel":
        yield from matrix_steps(step)
        return
    if step.rule != "combine":
        rule, _, names = step.rule.partition(": ")
        yield REASONS[rule].format(", ".join(f"({k})" for k in cited), names=names)
        return
    context, core = step.context, step.context.use(step)
    yield from moment_steps(step, core, show)
    parts = [
        f"({k})" if multiplier == ONE else f"({k}) times {show(plain(multiplier))}"
        for k, multiplier, premise in zip(cited, step.certificate, step.premises, strict=False)
        if premise.statement.op == "="
    ]
    others = ", ".join(f"({k})" for k in cited[len(parts) :])
    parts += [show(plain(rest)) for rest in step.certificate[len(parts) :]]
    if core.left.label == "definiteness":
        matrix = (step.certificate or (core.left,))[-1].children[0]
        yield f"left − right is {show(plain(matrix))}"
        yield "each Aᵀ P A is semidefinite where P is, and so are their sums and inverses"
        return
    if parts or core.op != "=":
        gap = " plus ".join(parts) or _normal(context, difference(core), show)
        yield f"left − right is {gap}"
    else:
        side = _normal(context, core.left, show)
        split = "by linearity" if subterms(Bound, core) else "sums split"
        if holds_antiderivative(Add(step.statement.terms)):
            yield f"each side has the derivative {side}"
        else:
            yield f"with definitions put in and {split}, each side is {side}"
    if core.op != "=":
        yield f"and that is {core.op} 0" + (f", by {others}" if others else "")
    elif others:
        yield f"with the signs from {others}"


def _normal(context: Context, core: Term, show: Text) -> str:
    with suppress(DeriveError), budget(WORK):
        if len(form := context.algebra.form(core)) < MAX_TERMS:
            return show(plain(_factored(form)))
    return "one long expression"


def _factored(form: Form) -> Term:
    lead, found = form.factors
    top, bottom = ([power(p.term, k * side) for p, k in found if k * side > 0] for side in (1, -1))
    return div(mul(number(lead.numerator), *top), mul(number(lead.denominator), *bottom))
