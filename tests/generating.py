"""Random claims, true by construction or mutated, and a check of each verdict by the oracle."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random

from derive.kernel import budget
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Binder,
    Call,
    Definition,
    Derivative,
    Div,
    Entry,
    Mean,
    Mul,
    Neg,
    Pow,
    Product,
    Range,
    Relation,
    Sum,
    Sym,
    at_row,
    call,
    fresh,
    number,
    substitute,
    with_index,
)
from derive.verifying.claims import judge
from tests.oracle import OutOfRange, Undefined, World, check_theorem

a, b, k, n, x, y, S, U = map(Sym, "abknxySU")
WORK = 40_000  # a small budget, since an undecided claim tests nothing
HALF = Div(ONE, TWO)
KINDS = {"identity": 8, "given": 2, "defined": 1, "order": 2, "slope": 1, "steps": 1}
KINDS |= {"powers": 3, "counts": 2, "chained": 2}


def minus(u, v):
    return Add((u, Neg(v)))


def term(rng, depth, indices=()):
    def inner():
        return term(rng, depth - 1, indices)

    if depth <= 0 or rng.random() < 0.1:
        entries = [Entry(column, (i,)) for i in indices for column in (x, y, x)]
        return rng.choice([a, b, a, n, number(rng.randint(0, 3)), *entries, *entries, *indices])
    kind = rng.choices("+-*/^fΣ", [3, 3, 4, 1, 2, 2, 4 if len(indices) < 2 else 0])[0]
    if kind == "Σ":
        index = fresh(indices)
        body = term(rng, depth - 1, (*indices, index))
        if rng.random() < 0.15:
            return Sum(
                Range(index, number(rng.randint(0, 2)), rng.choice([n, minus(n, ONE), *indices])),
                body,
            )
        return rng.choices([Sum, Mean, Product], [8, 2, 1])[0](Range(index, ONE, n), body)
    if kind == "f":
        return call(rng.choice(["abs", "sqrt", "ln", "exp", "abs", "sqrt", "sin", "cos"]), inner())
    if kind == "^":
        return Pow(inner(), rng.choice([TWO, TWO, TWO, number(3), number(-1), HALF, n, a]))
    u, v = inner(), inner()
    return {"+": Add((u, v)), "-": minus(u, v), "*": Mul((u, v)), "/": Div(u, v)}[kind]


def rewritings(t):
    """The laws that an author might use on the term, some of which need a sign."""
    match t:
        case Add((u, v)) | Mul((u, v)):
            yield t.rebuilt((v, u))
    match t:
        case Mul((u, Add((v, w)))) | Mul((Add((v, w)), u)):
            yield Add((Mul((u, v)), Mul((u, w))))
        case Mul((u, Sum(over, body))) if over.index not in u.free:
            yield Sum(over, Mul((u, body)))
        case Div(Add((u, v)), w):
            yield Add((Div(u, w), Div(v, w)))
        case Pow(Add((u, v)), exponent) if exponent == TWO:
            yield Add((Pow(u, TWO), Mul((TWO, u, v)), Pow(v, TWO)))
        case Pow(Mul((u, v)), exponent):
            yield Mul((Pow(u, exponent), Pow(v, exponent)))
        case Pow(Pow(u, p), q):
            yield Pow(u, Mul((p, q)))
        case Call("ln", (Mul((u, v)),)):
            yield Add((call("ln", u), call("ln", v)))
        case Call("ln", (Pow(u, exponent),)):
            yield Mul((exponent, call("ln", u)))
        case Call("exp", (Add((u, v)),)):
            yield Mul((call("exp", u), call("exp", v)))
        case Call("sqrt" | "abs" as name, (Mul((u, v)) | Div(u, v) as whole,)):
            yield whole.rebuilt((call(name, u), call(name, v)))
        case Call("sqrt", (Pow(u, exponent),)):
            yield Pow(u, Div(exponent, TWO))
        case Call("abs", (u,)):
            yield call("sqrt", Pow(u, TWO))
        case Sum(over, Add((u, v))):
            yield Add((Sum(over, u), Sum(over, v)))
        case Mean(over, body):
            yield Div(Sum(over, body), n)
    if isinstance(t, Sum):
        over = t.over
        yield with_index(t, fresh(t.body.free | t.free | {over.index}, "pqr"))
        yield Add((Sum(replace(over, upper=minus(over.upper, ONE)), t.body), at_row(t, over.upper)))
        shifted = Range(over.index, minus(over.lower, ONE), minus(over.upper, ONE))
        yield Sum(shifted, substitute(t.body, {over.index: Add((over.index, ONE))}))


def slips(t):
    yield from (Neg(t), Mul((TWO, t)), Add((t, ONE)), call("abs", t))
    if isinstance(t, Pow | Call | Neg | Div):
        yield t.children[0]
    if isinstance(t, Entry):
        yield Entry(y if t.name == x else x, t.args)
    if isinstance(t, Sum):
        yield Sum(replace(t.over, upper=minus(t.over.upper, ONE)), t.body)


def everywhere(t, change):
    yield from change(t)
    for k, child in enumerate(() if isinstance(t, Entry) else t.children):
        if not isinstance(t, Binder) or k == 2:
            for new in everywhere(child, change):
                yield t.rebuilt((*t.children[:k], new, *t.children[k + 1 :]))


def changed(rng, t, change, times=1):
    for _ in range(times):
        t = rng.choice([*everywhere(t, change)] or [t])
    return t


def claim(seed):
    """A statement and its givens."""
    rng = Random(seed)
    u, v, w = term(rng, 3), term(rng, 2), term(rng, 1)
    over = Range(i := Sym("i"), ONE, n)
    f, g = term(rng, 1, (i,)), term(rng, 1, (i,))
    givens = [
        rng.choice([Relation(a, op, ZERO), Relation(Entry(x, (i,)), op, ZERO, (over,))])
        for op in rng.choices([">", "≥", "<", "≠"], k=rng.choice([0, 0, 1]))
    ]
    kind, op = rng.choices(list(KINDS), list(KINDS.values()))[0], "="
    left, right = u, changed(rng, u, rewritings, 3)
    if kind == "given":
        givens.append(Relation(Sum(over, f), "=", w))
        left, right = Add((v, Mul((a, Sum(over, f))))), Add((Mul((w, a)), v))
    elif kind == "defined":
        givens.append(Definition(S, v))
        left, right = Mul((S, w)), changed(rng, Mul((v, w)), rewritings, 2)
    elif kind == "order":
        op = rng.choice("≤≤≤<≥")
        left, right = rng.choice([
            (Pow(Sum(over, Mul((f, g))), TWO), Mul(tuple(Sum(over, Pow(h, TWO)) for h in (f, g)))),
            (Mul((TWO, v, w)), Add((Pow(v, TWO), Pow(w, TWO)))),
            (Pow(Mean(over, f), TWO), Mean(over, Pow(f, TWO))),
            (v, call("abs", v)),
            (ZERO, v),
        ])  # fmt: skip
    elif kind == "steps":
        op, h = rng.choice("==≤≥"), term(rng, 2, (i,))
        before, first, last = (substitute(h, {i: row}) for row in (minus(i, ONE), ZERO, n))
        left, right = rng.choice([
            (Sum(over, minus(h, before)), minus(last, first)),
            (Product(over, Div(h, before)), Div(last, first)),
        ])  # fmt: skip
    elif kind == "powers":
        exponent, op = rng.choice([n, n, k, b, Mul((TWO, n)), Add((k, ONE))]), rng.choice("=>≥≠")
        givens.append(Relation(Pow(a, exponent), rng.choice("=>≠<"), number(rng.randint(0, 1))))
        givens += [Relation(call("whole", k), "=", ONE)] * rng.randint(0, 1)
        left, right = rng.choice([
            (Sum(over, Pow(a, i)), n), (Sum(over, a), ZERO), (Pow(a, Mul((TWO, exponent))), ZERO),
            (Mul((a, Pow(a, exponent))), Pow(a, Add((exponent, ONE)))),
        ])  # fmt: skip
    elif kind == "counts":
        size, op = rng.choice([k, k, n, Add((k, ONE)), Add((k, n))]), rng.choice("=>≥")
        whole = call("factorial", size)
        givens += [Definition(S, Mul((size, whole)))] * rng.randint(0, 1)
        left, right = rng.choice([
            (S, ZERO), (whole, ONE),
            (Mul((Add((size, ONE)), whole)), call("factorial", Add((size, ONE)))),
            (Sum(Range(i, k, n), ONE), Add((n, Neg(k), ONE))), (Sum(Range(i, k, n), i), ZERO),
        ])  # fmt: skip
    elif kind == "chained":
        givens += [
            Definition(S, Mul((U, w))),
            Definition(U, v),
            Relation(w, rng.choice(">≠"), ZERO),
        ]
        rng.shuffle(givens)
        left, right = Div(S, w), changed(rng, v, rewritings, 2)
    elif kind == "slope":
        dv, dw = (Derivative(Add((t, a)), (a,)) for t in (v, w))
        left = Derivative(Mul((Add((v, a)), Add((w, a)))), (a,))
        right = Add((Mul((dv, Add((w, a)))), Mul((Add((v, a)), dw))))
    if kind != "slope" and rng.random() < 0.4:
        right = changed(rng, right, slips)
    return Relation(left, op, right), givens


def check(seed):
    """The status of one claim, after asserting that the oracle does not contradict it."""
    statement, givens = claim(seed)
    with budget(WORK):
        verdict = judge([statement], givens)
    if len(givens) > 1:
        with budget(WORK):
            statuses = {verdict.status, judge([statement], givens[::-1]).status}
        assert statuses != {"proved", "refuted"}, "the order of the givens decides"
    hypotheses = [given for given in givens if isinstance(given, Relation)]
    if verdict.status == "refuted":
        world = World(verdict.failure.point, givens, draw=lambda cell: 1)
        with suppress(OutOfRange):
            assert all(map(world.holds, hypotheses)), "a given fails"
            assert not world.holds(statement) or _close(world, statement), "it holds"
            for definition in (given for given in givens if isinstance(given, Definition)):
                world.value(definition.head)
    elif verdict.status == "proved":
        met = check_theorem(verdict.theorems[0], wanted=2, seed=seed, vacuous=True)
        met += _under_its_conditions(Random(seed), verdict, hypotheses)
        return "proved" if met else "proved, with no point met"
    return verdict.status


def _close(world, statement):
    """The sides differ, though by less than the oracle's tolerance."""
    gap = world.value(statement.left) - world.value(statement.right)
    return gap != 0 and abs(gap) < Fraction(1, 10**20) * (1 + abs(world.value(statement.left)))


def _under_its_conditions(rng, verdict, hypotheses):
    """Wherever the givens and the conditions that are shown hold, it is defined and true."""
    met, counts = 0, verdict.context.counts
    for size in (1, 2, 3, 3, 2, 4):
        point = dict.fromkeys(counts, size)
        world = World(point, verdict.givens, draw=lambda cell: rng.randint(-2, 3))
        try:
            if not all(map(world.holds, (*verdict.conditions, *hypotheses))):
                continue
        except Undefined:
            continue
        with suppress(OutOfRange):
            assert all(map(world.holds, verdict.statements)), world.point
            met += 1
    return met
