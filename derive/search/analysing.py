"""Proving a statement about integrals, series, limits and extremes.

Each is replaced by its value, and the rest is left to the prover. Where a value depends on a sign
that is not given, each sign is taken in turn.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from derive.kernel import Context, Rejected, Theorem, integrals, rules
from derive.kernel.algebra import difference
from derive.kernel.analysis import at
from derive.kernel.premises import Open, existence
from derive.kernel.ring import Form
from derive.search import extremes
from derive.search.cases import OPS, impossible, solved
from derive.search.evaluating import Diverges, Evaluating, is_binomial, targets
from derive.search.ideal import is_open, within
from derive.search.obligations import inside, new_letters, settled
from derive.search.prover import Prover
from derive.search.tidying import plain
from derive.terms import (
    ONE,
    ZERO,
    Add,
    ArgMax,
    ArgMin,
    Bound,
    Call,
    Extremum,
    Integral,
    Mul,
    Neg,
    Relation,
    Sym,
    Term,
    call,
    factors,
    neg,
    subterms,
    symbol,
)
from derive.terms.analysis import renamed, with_body

MAX_SPLITS = 3


def is_analytic(context: Context, statement: Relation) -> bool:
    cores = context.meaning.relation(statement), *context.facts
    return any(isinstance(t, Bound) or is_binomial(t) for core in cores for t in core.walk())


def by_interchanging(prover: Prover, statement: Relation) -> Theorem | None:
    """With each double integral of the left side in the other order."""
    core, swaps = prover.context.meaning.relation(statement), []
    for outer in (term for term in subterms(Integral, core.left) if term.free <= core.free):
        parts = factors(outer.body)
        for inner in (part for part in parts if isinstance(part, Integral)):
            others = [part for part in parts if part is not inner]
            inner = renamed(inner, new_letters(prover, inner.variables, inner.body, *others))
            nested = with_body(outer, with_body(inner, Mul((*others, inner.body, ONE))))
            with suppress(Rejected):
                swaps.append(integrals.interchange(prover.context, nested))
    return Prover(prover.context, swaps, lemmas_only=True).show(statement, 0) if swaps else None


def by_values(
    prover: Prover, statement: Relation, depth: int, splits: int = MAX_SPLITS
) -> Theorem | None:
    """At depth 0, it neither asks SymPy nor takes cases."""
    core = prover.context.meaning.relation(statement)
    if core.rows:
        return prover.every_row(
            statement, lambda inner, one, _: by_values(inner, one, depth, splits)
        )
    prover = inside(prover, prover.context)  # what it takes up is of no use to later stages
    prover.instantiate([])
    gaps = [
        difference(r)
        for r in (core, *(theorem.statement for theorem in prover.known(*OPS.values())))
    ]
    written = list(dict.fromkeys(part for gap in gaps for part in targets(gap)))
    for fact in prover.context.facts if depth else ():  # a > b > 0 gives a its sign
        if fact.op in "<>≤≥" and isinstance(fact.left, Sym) and isinstance(fact.right, Sym):
            for name in (fact.left, fact.right):
                settled(prover, Open(name))
    written += _entries(prover, Add(tuple(gaps)), written)
    others = [term for term in written if isinstance(term, Integral)]
    evaluating = Evaluating(depth > 0, list(dict.fromkeys(_vectors(*gaps))), others)
    try:
        with suppress(Rejected):
            if theorem := _replaced(evaluating, prover, statement, written, depth):
                return theorem
    except Diverges as error:
        with suppress(Rejected):
            return rules.absurd(prover.context, statement, error.theorem)
    names = core.free.union(prover.context.names)
    doubts = (d for doubt in evaluating.doubts for d in _signs_behind(prover, doubt, names))
    if depth and splits and (doubt := next(doubts, None)):
        return _in_cases(prover, statement, doubt, depth, splits - 1)
    return impossible(prover, statement, 2) if splits < MAX_SPLITS else None


def _entries(prover: Prover, gap: Term, written: list[Term]) -> list[Term]:
    """The entries of a vector's arg min, which appear as the normal form takes the vector apart."""
    if not any(term.outer and not term.variables[1:] for term in subterms(Extremum, gap)):
        return []
    terms = (atom.term for atom in within(prover.algebra.form(gap)))
    found = [
        prover.context.unfold(plain(t))
        for t in terms
        if isinstance(t, Extremum) and is_open(t.free)
    ]
    firsts = [replace(t, outer=(ONE,)) for t in subterms(Extremum, gap) if t.outer]
    return [term for term in found or firsts if term not in written]


def _vectors(*terms: Term) -> Iterator[Term]:
    """The vectors that the problem offers as minimisers: each that starts with an inverse first."""
    for part in subterms(Call, *terms):
        starts = [k for k, arg in enumerate(part.args) if arg.label == "inverse"]
        for k in starts if part.name == "matmul" and not subterms(Bound, part) else ():
            yield call("matmul", *part.args[k:])
    for part in subterms(Call, *terms):
        if part.name == "element" and not subterms(Bound, part):
            yield part.args[0]


def _replaced(
    evaluating: Evaluating, prover: Prover, statement: Relation, written: list[Term], depth: int
) -> Theorem | None:
    context = prover.context
    core, gap = context.meaning.relation(statement), difference(context.meaning.relation(statement))
    places = [term for term in written if isinstance(term, ArgMin | ArgMax)]
    for one, two in permutations(places, 2):
        if theorem := extremes.alike(prover, one, two):
            prover.assume(theorem)
            if found := prover.show(statement, 0):
                return found
    if core.left.label == "exists" and (found := evaluating.value(prover, *core.left.children)):
        return rules.restate(context, statement, existence(context, found))
    parts = list(dict.fromkeys(targets(gap)))
    values = [theorem for part in parts if (theorem := evaluating.value(prover, part))]
    with suppress(Rejected):  # most often the values are all that the claim says
        direct = Prover(context, values, lemmas_only=True)
        if values and (found := direct.show(statement, 0)):
            return found
    for known in prover.known(*OPS.values()):
        if same := evaluating.simplified(prover, difference(known.statement)):
            _take(
                prover,
                _carried(
                    context,
                    same,
                    known,
                    Relation(same.statement.right, known.statement.op, ZERO),
                    True,
                ),
            )
    same = evaluating.simplified(prover, gap)
    simple = Relation(context.use(same).right, core.op, ZERO) if same else core
    for term in (term for term in written if isinstance(term, Extremum) and term.outer):
        prover.assume(evaluating.value(prover, term))
    left = [term for term in written if not evaluating.has_value(prover, term)]
    for theorem in _relations(evaluating, prover, simple, left):
        _take(prover, theorem)
    if not (found := prover.show(simple, depth)):
        return None
    return (
        _carried(context, same, found, statement, False)
        if same
        else rules.restate(context, statement, found)
    )


def _take(prover: Prover, theorem: Theorem) -> None:
    prover.context.learn(theorem)
    prover.assume(theorem)


def _carried(
    context: Context, same: Theorem, known: Theorem, statement: Relation, forward: bool
) -> Theorem:
    """The statement from a relation of the same kind, whose gap is on the other side of `same`."""
    step = [(Neg(ONE) if forward else ONE, same)]
    if statement.op == "=":
        return rules.combine(context, statement, [*step, (ONE, known)])
    return rules.combine(context, statement, step, difference(context.use(known)), [known])


def _relations(
    evaluating: Evaluating, prover: Prover, goal: Relation, terms: list[Term]
) -> Iterator[Theorem]:
    """What ties together the terms that have no value of their own."""
    context = prover.context
    yield from extremes.consequences(prover, [t for t in terms if isinstance(t, Extremum)], goal)
    left = [term for term in terms if isinstance(term, Integral)]
    for pair in permutations(left, 2):
        if pair[0].outer[1] == pair[1].outer[0]:
            with suppress(Rejected):
                parts = (renamed(t, new_letters(prover, pair[0].variables, *pair)) for t in pair)
                first, second = (rules.combine(context, Relation(t, "=", t)) for t in parts)
                whole = integrals.adjacent(context, first, second)
                context.learn(existence(context, whole))
                yield whole
    gaps = [prover.gap(r) for r in (goal, *(t.statement for t in prover.known("=")))]
    for gap in gaps if left else ():
        for part in dict.fromkeys(_gathered(prover, gap)):
            with suppress(Diverges):
                if part not in terms and (theorem := evaluating.value(prover, part)):
                    yield theorem


def _gathered(prover: Prover, gap: Form) -> Iterator[Term]:
    """The integrals over each interval as one, as those by parts have to be; then each alone."""
    groups: dict[tuple[Term, ...], list[tuple[Form, Integral]]] = {}
    for c, monomial in gap.collect(lambda atom: isinstance(atom.term, Integral)):
        if monomial.atom and isinstance(term := monomial.atom.term, Integral):
            groups.setdefault(term.outer, []).append((c, term))
    for ends, parts in groups.items():
        (x,) = new_letters(prover, (symbol("x"),), gap.term)
        if len(parts) > 1:
            yield Integral((x,), (Add(tuple(Mul((c.term, at(t, x))) for c, t in parts)),), ends)
        yield from (renamed(term, (x,)) for _, term in parts)


def _signs_behind(prover: Prover, doubt: Term, names: frozenset[Sym]) -> Iterator[Term]:
    """The factors of a term whose signs are open or, if it varies, its own names."""
    algebra = prover.algebra
    with suppress(Rejected):
        if not is_open(doubt.free) or subterms(Bound, doubt):
            return
        factors = [p.term for p, _ in algebra.form(doubt).factors[1]]
        is_bound = isinstance(doubt, Add) and ONE in (*doubt.args, *map(neg, doubt.args))
        for factor in [doubt] * (is_bound and doubt.free <= names) + factors:  # 1 − t² as a whole
            own = [factor] if factor.free <= names else subterms(Sym, factor)
            for term in (t for t in own if t.free <= names):
                if len(algebra.evident(term)) > 1 and algebra.is_defined(term):
                    yield term


def _in_cases(
    prover: Prover, statement: Relation, term: Term, depth: int, splits: int
) -> Theorem | None:
    branches = []
    for sign in sorted(prover.algebra.evident(term), reverse=True):
        op = OPS[frozenset({sign})]
        context = prover.context.given(hypothesis := Relation(term, op, ZERO))
        case = inside(prover, solved(context, hypothesis) if op == "=" else context)
        if not (theorem := by_values(case, statement, depth, splits)):
            return None
        branches.append((op, theorem))
    return rules.cases(prover.context, statement, term, branches)


def is_assured(condition: Relation, context: Context) -> bool:
    """Whether the rest of the context proves that an integral or the like exists."""
    (term,) = condition.left.children
    rest = Context([*context.data, *(fact for fact in context.facts if not subterms(Bound, fact))])
    with suppress(Diverges):
        found = (
            None if condition.rows else Evaluating().value(Prover(rest.about(condition.left)), term)
        )
        return bool(found)
    return False
