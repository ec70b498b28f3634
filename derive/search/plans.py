"""The ways to write a form in parts whose signs are simpler to show."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain, combinations
from typing import TYPE_CHECKING

from derive.kernel import Theorem
from derive.kernel.ring import Atom, Form
from derive.kernel.signs import NON_NEGATIVE, NON_POSITIVE, POSITIVE
from derive.search.bounds import above_log, bounds, tangent
from derive.search.squares import weighted_mean
from derive.terms import ONE, TWO, Add, Mul, Neg, Pow, Sum, Term, call

if TYPE_CHECKING:
    from derive.search.prover import Prover

MAX_PAIRED = 60  # terms among which pairs are sought


@dataclass(frozen=True)
class Plan:
    """Given the equations, the goal is `rest`, whose sign is evident once no need is negative."""

    rest: Term
    needs: Sequence[Form]
    lemma: Callable[[], Theorem | None] | None = None


def plans(prover: Prover, form: Form) -> Iterator[Plan]:
    """Every plan, those that leave the least to show first."""
    ways = _paired_squares, _tangents, _eliminations, _completed_squares
    yield from sorted((plan for way in ways for plan in way(prover, form)), key=_cost)
    yield from _monotonic(prover, form)
    yield from _tangent_plane(prover, form)


def simple_plans(prover: Prover, form: Form) -> list[Plan]:
    return [*_eliminations(prover, form), *_completed_squares(prover, form)]


def one_sided(prover: Prover, form: Form) -> bool:
    signs = prover.algebra.signs(form)
    return signs <= NON_NEGATIVE or signs <= NON_POSITIVE


def _cost(plan: Plan) -> tuple[int, int]:
    atoms: set[Atom] = {atom for need in plan.needs for atom in need.atoms}
    return len(atoms), sum(map(len, plan.needs))


def _eliminations(prover: Prover, form: Form) -> Iterator[Plan]:
    """Push one atom to the edge of a bound, as in Fourier-Motzkin elimination."""
    seen = set()
    for bound in chain(bounds(prover, form), prover.moment_bounds(form)):
        if not (value := prover.equations.reduce(bound.form).form):
            continue
        edge = value.numerator
        for p, k in edge.factors[1]:
            edge = edge / p**k if len(edge.factors[1]) > 1 and one_sided(prover, p) else edge
        rests = [form * 0] if not form.top % edge.top else []
        for atom in edge.atoms:
            if edge.degree(atom) == 1 and form.degree(atom):
                low, slope = edge.coefficients(atom)
                rests.append(form.replaced(atom, -low / slope))
        for rest in rests:
            scale = (form - rest) / value
            if (key := (rest, bound)) not in seen:
                seen.add(key)
                whole = Add((Mul((scale.term, bound.form.term)), rest.term))
                yield Plan(whole, [scale, rest], bound.theorem)


def _completed_squares(prover: Prover, form: Form) -> Iterator[Plan]:
    for atom in form.atoms:
        degree, parts = form.degree(atom), form.coefficients(atom)
        if degree % 2 == 0 and (half := degree // 2):
            # The square takes the top term and the middle one, and leaves the others.
            lead = parts[degree]
            base = form.ring.of(atom) ** half + parts[half] / (lead * 2)
            rest = form - lead * base**2
            whole = Add((Mul((lead.term, Pow(base.term, TWO))), rest.term))
            yield Plan(whole, [lead, rest, base.denominator**-2])


def _paired_squares(prover: Prover, form: Form) -> Iterator[Plan]:
    """Take up the terms of doubtful sign in squares w(u ± v)².

    This finds Lagrange's identity, and each use of u² + v² ≥ 2uv, among separate names.
    """
    if not form.is_polynomial or len(form) > MAX_PAIRED:
        return
    left = {form.ring.monomial(powers): c for c, powers in form.monomials}
    safe = [m for m, c in left.items() if c > 0 and prover.algebra.signs(m) <= NON_NEGATIVE]
    between = {m * m: m for m in left if m not in safe}
    squares: list[Term] = []
    for p, q in combinations(safe, 2):
        if (m := between.get(p * q)) and (c := min(left[p], left[q], abs(left[m]) / 2)):
            sign, ratio = (1 if left[m] > 0 else -1), p / m
            u, v = ratio.numerator, ratio.denominator
            if prover.algebra.signs(weight := p / u**2) <= NON_NEGATIVE:
                squares.append(Mul(((weight * c).term, Pow((u + v * sign).term, TWO))))
                left |= {p: left[p] - c, q: left[q] - c, m: left[m] - 2 * sign * c}
    if squares:
        rest = form.ring.total(m * c for m, c in left.items())
        yield Plan(Add((*squares, rest.term)), [rest])


def _tangents(prover: Prover, form: Form) -> Iterator[Plan]:
    """Logarithms with one weight w add up to −w ln t, which is w(t − 1 − ln t) + w(1 − t)."""
    logs = [pair for pair in form.collect(lambda a: a.kind == "ln") if pair[1].atom]
    for weight in dict.fromkeys(c * sign for c, _ in logs for sign in (1, -1)):
        if form.is_polynomial and prover.algebra.signs(weight) <= NON_NEGATIVE:
            alike = (log * (c / weight) for c, log in logs if not (c / weight).atoms)
            t = prover.algebra.form(call("exp", Neg(form.ring.total(alike).term))).term
            gap = Mul((weight.term, above_log(t)))
            rest = form - prover.algebra.form(gap)
            yield Plan(Add((gap, rest.term)), [rest], partial(tangent, prover, t))


def _monotonic(prover: Prover, form: Form) -> Iterator[Plan]:
    """Take exponentials of a sum of logarithms, or logarithms of two terms to be compared."""
    kinds = {atom.kind for atom in form.atoms}
    if "ln" in kinds:  # g = (t − 1 − ln t) + (1 − t), at t = exp(−g)
        t = call("exp", Neg(form.term))
        rest = -prover.algebra.form(t) + 1
        yield Plan(Add((above_log(t), rest.term)), [rest], partial(tangent, prover, t))
    below = form.ring.total(form.ring.monomial(m) * -c for c, m in form.monomials if c < 0)
    if (
        "exp" in kinds
        and prover.algebra.signs(below) == prover.algebra.signs(form + below) == POSITIVE
    ):
        t = (form / below + 1).term  # g = below·((t − 1 − ln t) + ln t)
        log = prover.algebra.form(call("ln", t))
        whole = Mul((below.term, Add((above_log(t), log.term))))
        yield Plan(whole, [log], partial(tangent, prover, t))


def _tangent_plane(prover: Prover, goal: Form) -> Iterator[Plan]:
    """Jensen: a convex function of a row lies above its tangent plane at the columns' means."""
    curved = [
        atom for atom in goal.atoms
        if isinstance(atom.term, Sum) and atom.args[0].top.total_degree() > 1
    ]  # fmt: skip
    if not curved or not goal.is_polynomial or not isinstance(first := curved[0].term, Sum):
        return
    over, body = first.over, goal * 0
    for c, monomial in goal.collect(curved.__contains__):
        if (atom := monomial.atom) and isinstance(atom.term, Sum) and atom.term.over == over:
            body += c * atom.args[0]
        elif monomial.atoms:
            return
    columns = [atom for atom in body.atoms if over.index in atom.term.free]
    if not body.is_polynomial or any(atom.kind != "entry" for atom in columns):
        return
    means = {atom: prover.algebra.form(weighted_mean(over, ONE, atom.term)) for atom in columns}

    def at_means(form: Form) -> Form:
        return reduce(lambda form, pair: form.replaced(*pair), means.items(), form)

    gap = body - at_means(body)
    for atom, mean in means.items():
        slope = Form(body.ring, body.top.derivative(atom.number))
        gap -= at_means(slope) * (body.ring.of(atom) - mean)
    gaps = Sum(over, gap.term)
    rest = goal - prover.algebra.form(gaps)
    convex = partial(prover.add_up, gaps, lambda inner, one, _: inner.show(one, 2))
    yield Plan(Add((gaps, rest.term)), [rest], convex)
