"""Inequalities between moments.

Each comes from one that holds at every outcome: a square, a given, Markov's bound or a tangent.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, combinations, combinations_with_replacement, islice
from typing import TYPE_CHECKING

from derive.kernel import Context, Rejected, Theorem, rules
from derive.kernel.algebra import difference
from derive.kernel.calculus import differentiate
from derive.kernel.chance import expected, has_moment
from derive.kernel.ring import Form
from derive.kernel.signs import NON_NEGATIVE
from derive.kernel.variables import named, threshold
from derive.search.bounds import Bound, by_shape
from derive.search.ideal import is_open, within
from derive.search.plans import Plan
from derive.search.samples import Samples
from derive.search.squares import square_root
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Matrix,
    Mul,
    Neg,
    Pow,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    call,
    factors,
    shape,
    sub,
    substitute,
    subterms,
)
from derive.terms.chance import is_random
from derive.terms.sorts import sizes

if TYPE_CHECKING:
    from derive.search.prover import Prover

MAX_VARIABLES = 5  # whose pairs are tried
DEPTH = 3  # of the proof at one outcome
Conditions = tuple[Term, ...]
Means = Iterator[Term | tuple[Term, Callable[[], Theorem]]]  # not negative: by shape, or as shown


def written_moments(prover: Prover) -> list[Call]:
    """The expectations in the claim and the givens, other than those beneath a sum."""
    terms = [*prover.subjects, *(difference(f) for f in prover.context.facts if not f.rows)]
    names = frozenset().union(*(term.free for term in terms))
    found = (t for t in subterms(Call, *terms) if t.name == "E" and t.free <= names)
    return [moment for moment in found if prover.algebra.is_defined(moment)]


def moment_bounds(prover: Prover, goal: Form) -> Iterator[Bound]:
    moments = written_moments(prover)
    atoms = [atom.term for atom in goal.atoms if atom.kind == "moment"]
    for moment in moments:
        if prover.algebra.evident(moment) <= NON_NEGATIVE:
            yield by_shape(prover, moment)
    levels = dict.fromkeys(m.children[1:] for m in (*moments, *atoms))
    variables = list(islice(_variables(prover, [*moments, *atoms]), MAX_VARIABLES))
    for given in levels if is_random(goal.term) else [()] * bool(levels):
        squares = _of_squares(prover, variables, given, [other for other in levels if other])
        for each in chain(squares, _of_givens(prover, given), _of_events(prover, moments, given)):
            with suppress(Rejected):  # its moments may not be finite
                if isinstance(each, Term):
                    yield by_shape(prover, each)
                else:
                    yield Bound(prover.algebra.form(each[0]), each[1])


def _variables(prover: Prover, moments: list[Term]) -> Iterator[Term]:
    """What the moments are squares and products of, less any fixed part."""
    seen: set[Form] = set()
    bases = (
        f.base if isinstance(f, Pow) and f.exponent == TWO else f
        for m in moments
        for f in factors(m.children[0])
    )
    for base in filter(is_random, bases):
        form = prover.algebra.form(base)
        for part in (form, square_root(form), *(p for p, _ in form.factors[1])):
            if part and is_random(part.term) and is_open(part.free):
                varying = (c * m for c, m in part.split(is_random) if m.atoms)
                core = part.ring.total(varying)
                if core / core.lead not in seen:
                    seen.add(core / core.lead)
                    yield core.term


def _of_squares(
    prover: Prover, variables: list[Term], given: Conditions, levels: list[Conditions]
) -> Means:
    """Variances, the mean squares of what conditions leave, and Cauchy-Schwarz."""

    def centred(u: Term, at: Conditions = given) -> Term:
        return Add((u, Neg(expected(u, at))))

    for u in variables:
        for level in dict.fromkeys([given, *levels]):
            yield expected(Pow(centred(u, level), TWO), given)
            if level != given:
                yield expected(Pow(centred(expected(u, level)), TWO), given)
    for u, v in combinations(variables, 2):
        for a, b in ((centred(u), centred(v)), (u, v)):
            theorem = partial(rules.cauchy_schwarz, prover.context, a, b, given)
            square, product = (expected(Mul(pair), given) for pair in ((a, a), (a, b)))
            gram = sub(Mul((square, expected(Mul((b, b)), given))), Pow(product, TWO))
            yield gram, theorem
            for other in (b, Neg(b)):
                yield expected(Pow(Add((a, other)), TWO), given)


def _of_givens(prover: Prover, given: Conditions) -> Means:
    """The means of the bounds on random terms, and of the products of two."""
    known = (theorem.statement for theorem in prover.known("≥", ">", "≤", "<"))
    gaps = [difference(s) if s.op in "≥>" else Neg(difference(s)) for s in known]
    gaps = list(filter(is_random, gaps))[:MAX_VARIABLES]
    for body in (*gaps, *map(Mul, combinations(gaps, 2))):
        yield expected(body, given)


def _of_events(prover: Prover, moments: list[Call], given: Conditions) -> Means:
    """A probability is between 0 and 1. Markov: cᵏ P(U ≥ c) ≤ E[Uᵏ]."""
    bodies = [prover.algebra.form(moment.args[0]) for moment in moments]
    atoms = dict.fromkeys(a for body in bodies for a in body.atoms if a.kind in ("step", "delta"))
    events = [atom for atom in atoms if is_random(atom.term)][:MAX_VARIABLES]
    for a, b in combinations_with_replacement([atom.term for atom in events], 2):
        for pair in dict.fromkeys((x, y) for x in (a, sub(ONE, a)) for y in (b, sub(ONE, b))):
            yield expected(Pow(Mul(pair), TWO), given)
    for event in subterms(Call, *(moment.args[0] for moment in moments)):
        if event.name == ">" and sum(map(is_random, event.args)) == 1:
            c, u = sorted(event.args, key=is_random)
            beyond = event if u == event.args[0] else sub(ONE, event)
            for k, other in ((ONE, ONE), (TWO, Add((u, c)))):
                # Uᵏ − cᵏ is (U − c)·other, which is not negative where the event happens.
                excess = Mul((Mul((beyond, sub(u, c))), other))
                mean = expected(Add((Mul((Pow(sub(ONE, beyond), TWO), Pow(u, k))), excess)), given)
                yield mean, partial(_markov, prover, event, mean)


def _markov(prover: Prover, event: Call, mean: Term) -> Theorem:
    lemmas = [rules.fact(prover.context, n, sub(*event.args)) for n in ("above", "not above")]
    return rules.combine(prover.context, Relation(mean, "≥", ZERO), using=lemmas)


def _averaged(prover: Prover, body: Term, given: Conditions) -> Theorem | None:
    """E[body] ≥ 0, from the same at each outcome."""
    form, context = prover.algebra.form(body), prover.context
    inner = prover if has_moment(form.term) else _without_moments(prover, form.term)
    if not (each := inner.inequalities.non_negative(inner.algebra.form(form.term), DEPTH)):
        return None
    statement = Relation(expected(body, given), each.statement.op, ZERO)
    return rules.combine(context, statement, using=[each])


def _without_moments(prover: Prover, subject: Term) -> Prover:
    """The prover for one outcome, which may split cases on what is random."""
    outer, k = prover.context, Sym("□")
    context = Context([*outer.definitions, *outer.data])
    context = context.about(*(Sum(Range(k, ONE, count), ZERO) for count in outer.counts))
    for row in outer.rows:
        context = context.fixing(row)
    context = context.given(*(f for f in outer.facts if not any(map(has_moment, f.terms))))
    return type(prover)(context, (), [subject], Samples(prover.samples.points))


def moment_plans(prover: Prover, goal: Form) -> Iterator[Plan]:
    """Gather the moments into one. Then its body may never be negative, or may be convex."""
    moments = [atom for atom in goal.atoms if atom.kind == "moment"]
    given = max((atom.term.children[1:] for atom in moments), key=len, default=())
    if not moments or not goal.is_polynomial or is_random(goal.term) != bool(given):
        return
    curved = [a for a in moments if not named(a.args[0].term) and a.term.children[1:] == given]
    for chosen in (moments, curved):
        parts = goal.collect(lambda atom: atom in chosen and atom.term.children[1:] == given)  # noqa: B023
        if not chosen or any(m.atoms and not m.atom for _, m in parts):
            continue
        terms = (Mul((c.term, m.atom.args[0].term)) if m.atom else c.term for c, m in parts)
        body = Add(tuple(terms))
        bodies = [body] if chosen is moments else _above_tangent(prover, body, given)
        for each in bodies:
            rest = goal - prover.algebra.form(expected(each, given))
            whole = Add((expected(each, given), rest.term))
            yield Plan(whole, [rest], partial(_averaged, prover, each, given))


def _above_tangent(prover: Prover, body: Term, given: Conditions) -> Iterator[Term]:
    """Jensen: the body, less its tangent plane at the means of its variables."""
    form = prover.algebra.form(body)
    moments = {a.term: Sym("□", f"m{a.number}") for a in within(form) if a.kind == "moment"}
    plain = _replaced(body, moments)
    leaves = [t for t in plain.walk() if named(t)]
    slots = {leaf: Sym("□", str(k)) for k, leaf in enumerate(leaves)}
    function = _replaced(plain, slots)
    back = {slot: moment for moment, slot in moments.items()}
    means = back | {slot: expected(leaf, given) for leaf, slot in slots.items()}
    with suppress(Rejected):
        tangent = [substitute(function, means)]
        for leaf, slot in slots.items():
            slope = substitute(differentiate(function, slot), means)
            tangent.append(Mul((slope, sub(leaf, means[slot]))))
        if prover.algebra.is_defined(gap := Add((body, Neg(Add(tuple(tangent)))))):
            yield gap


def _replaced(term: Term, values: dict[Term, Sym]) -> Term:
    """With names for these parts, the outermost first."""
    if term in values:
        return values[term]
    return term.rebuilt(_replaced(child, values) for child in term.children)


def covariance_matrices(prover: Prover, inequality: bool) -> Iterator[Theorem]:
    """Var(u) is symmetric and semidefinite. So is Var(u − v), which compares two estimators."""
    context = prover.context
    # For an equation, they matter only where a given names the matrix, as in Var(u) = Σ.
    naming = [h for h in context.hypotheses if any(not is_random(m) for m in subterms(Matrix, h))]
    written = [*naming, *context.definitions, *context.subjects] if inequality else naming
    found = [t for t in subterms(Call, *written) if t.name in ("Var", "E") and _is_square(t)]
    variances = [t for t in found if t.name == "Var"]
    for a, b in combinations(variances[:MAX_VARIABLES], 2):
        if a.args[1:] == b.args[1:] and sizes(a) == sizes(b) and _is_compared(prover):
            found.append(Call("Var", (sub(a.args[0], b.args[0]), *a.args[1:])))
    for matrix in found:
        with suppress(Rejected):
            zeros = call("zeros", *sizes(matrix))
            yield rules.combine(context, Relation(call("definiteness", matrix, zeros), "≥", ZERO))


def indicators(prover: Prover) -> Iterator[Theorem]:
    """A variable that is 0 or 1 is the indicator of its own being 1."""
    bodies = (prover.algebra.form(moment.args[0]) for moment in written_moments(prover))
    for atom in dict.fromkeys(a for body in bodies for a in body.atoms if a.kind == "delta"):
        if solved := threshold(prover.algebra, atom):
            variable, _, value = solved
            if value.value in (0, 1) and any(
                variable in fact.walk() for fact in prover.context.facts
            ):
                same = Relation(atom.term, "=", variable if value else sub(ONE, variable))
                with suppress(Rejected):
                    if theorem := _without_moments(prover, difference(same)).show(same, DEPTH):
                        yield theorem


def _is_square(term: Term) -> bool:
    return bool(shape(term)) and len(set(sizes(term))) == 1


def _is_compared(prover: Prover) -> bool:
    return any(t.name == "definiteness" for t in subterms(Call, *prover.subjects))
