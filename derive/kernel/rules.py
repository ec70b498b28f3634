"""The rules that make theorems. Only the kernel has a way to get one.

>>> from derive.reading import read_relation, read_term
>>> claim = read_relation("a^2 + b^2 ≥ 2ab")
>>> print(combine(Context(), claim, rest=read_term("(a - b)^2")))
a² + b² ≥ 2 a b
>>> combine(Context(), claim, rest=read_term("(a + b)^2"))
Traceback (most recent call last):
derive.errors.Rejected: the certificate does not add up
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from derive.kernel.algebra import difference
from derive.kernel.chance import expected, has_moment
from derive.kernel.context import SEAL, Context, Theorem
from derive.kernel.evaluation import ANY, Evaluator, Undefined, exact, signs
from derive.kernel.limits import Rejected, spend
from derive.kernel.meaning import at, with_values
from derive.kernel.measures import SMALL
from derive.kernel.premises import require, require_shown, supposing
from derive.kernel.signs import ALLOWED, NULL
from derive.terms import (
    ONE,
    PI,
    TWO,
    ZERO,
    Add,
    Block,
    Call,
    Div,
    Mul,
    Neg,
    Op,
    Pow,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    at_row,
    call,
    element,
    number,
    shape,
    substitute,
    summands,
)
from derive.terms.chance import is_random
from derive.terms.sorts import sizes


def _theorem(
    context: Context,
    statement: Relation,
    rule: str,
    premises: Iterable[Theorem] = (),
    certificate: Iterable[Term] = (),
) -> Theorem:
    spend(100)
    context.require_defined(statement)
    return Theorem(context, statement, rule, tuple(premises), tuple(certificate), SEAL)


def _single(relation: Relation) -> Relation:
    require(not relation.rows, "this rule takes one row at a time")
    return relation


def assumption(context: Context, statement: Relation) -> Theorem:
    """What the context assumes."""
    require(context.meaning.relation(statement) in context.facts, "that was not assumed")
    return _theorem(context, statement, "assumption")


def restate(context: Context, statement: Relation, theorem: Theorem) -> Theorem:
    """A theorem in other words for the same core statement, or in a larger context."""
    require_shown(context, theorem, statement)
    return _theorem(context, statement, "restate", [theorem])


def evaluate(context: Context, statement: Relation) -> Theorem:
    """A statement about numbers and data alone, in exact or ball arithmetic."""
    core = _single(context.meaning.relation(statement))
    try:
        found = signs(Evaluator(context.values).value(difference(core)))
    except Undefined:
        found = ANY
    require(found <= ALLOWED[core.op], "the numbers do not show it")
    return _theorem(context, statement, "evaluate")


def combine(
    context: Context,
    statement: Relation,
    equations: Sequence[tuple[Term, Theorem]] = (),
    rest: Term | None = None,
    using: Sequence[Theorem] = (),
) -> Theorem:
    """left − right = Σ multiplier·(an equation's left − right) + rest, and rest has the right sign.

    The identity is checked on normal forms. The sign has to be evident from the shape of `rest`,
    the context, and the theorems in `using`. Without `rest`, it is whatever remains.
    """
    algebra, core = context.algebra, _single(context.meaning.relation(statement))
    for theorem in using:
        context.learn(theorem)
    certificate = [multiplier for multiplier, _ in equations] + ([] if rest is None else [rest])
    context.require_defined(statement, *certificate)
    parts = [difference(core) if core.left != core.right else ZERO]
    for multiplier, theorem in equations:
        equation = _single(context.use(theorem))
        require(equation.op == "=", "only an equation can take any multiplier")
        parts.append(Neg(Mul((context.unfold(multiplier), difference(equation)))))
    remainder = Add(tuple(parts)) if equations else parts[0]
    if rest is not None:
        rest = context.unfold(rest)
        require(not algebra.form(Add((remainder, Neg(rest)))), "the certificate does not add up")
    elif core.op == "=" and not algebra.form(remainder):
        rest = ZERO
    shown = Relation(remainder if rest is None else rest, core.op, ZERO)
    require(algebra.holds(shown), "the sign of what remains is not evident")
    premises = [theorem for _, theorem in equations] + list(using)
    return _theorem(context, statement, "combine", premises, certificate)


def congruence(context: Context, theorem: Theorem, hole: Sym, template: Term) -> Theorem:
    """Doing the same to both sides of an equation.

    >>> from derive.reading import read_relation, read_term
    >>> context = Context([given := read_relation("a = b")])
    >>> print(congruence(context, assumption(context, given), Sym("t"), read_term("t^2 + 1")))
    a² + 1 = b² + 1
    """
    equation, template = _single(context.use(theorem)), context.unfold(template)
    require(equation.op == "=", "only equals can be substituted")
    left, right = (substitute(template, {hole: side}) for side in (equation.left, equation.right))
    return _theorem(context, Relation(left, "=", right), "congruence", [theorem])


def cancel(context: Context, statement: Relation, left: Term, right: Term) -> Theorem:
    """Matrices are equal if they are once multiplied, on each side, by one that has an inverse."""
    require(statement.op == "=", "only an equation can be multiplied")
    context.require_defined(statement, call("inverse", left), call("inverse", right))
    product: Term = Mul((left, difference(statement), right))
    for row in reversed(statement.rows):
        require(row.index not in left.free | right.free, "a multiplier varies with the row")
        product = Sum(row, product)
    product, taken = context.unfold(product), frozenset[Sym]()
    for _ in statement.rows:  # each index in turn stands for any one row
        assert isinstance(product, Sum)
        index = context.algebra.index(product.over, taken := taken | product.free)
        product, taken = at_row(product, index), taken | {index}
    gaps = map(context.algebra.signs, context.algebra.matrices.form(product).values())
    require(all(gap == NULL for gap in gaps), "the products are not evidently equal")
    return _theorem(context, statement, "cancel", certificate=[left, right])


def instance(context: Context, theorem: Theorem, row: Term) -> Theorem:
    """What holds for every row holds for one of them.

    >>> from derive.reading import read_relation
    >>> context = Context([given := read_relation("w_i > 0")])
    >>> print(instance(context, assumption(context, given), ONE))
    w₁ > 0
    """
    core, algebra, row = context.use(theorem), context.algebra, context.unfold(row)
    require(core.rows, "that is not about every row")
    context.require_defined(row)
    lower, chosen, upper = map(algebra.form, (core.rows[0].lower, row, core.rows[0].upper))
    require(algebra.is_row(lower, chosen, upper), "that may not be one of the rows")
    return _theorem(context, at(core, row), "instance", [theorem])


def generalise(context: Context, statement: Relation, index: Sym, theorem: Theorem) -> Theorem:
    """What holds for an arbitrary row holds for every row."""
    core = context.meaning.relation(statement)
    require(core.rows and index not in core.free, "the row has to be arbitrary")
    inside = context.fixing(Range(index, core.rows[0].lower, core.rows[0].upper))
    require_shown(inside, theorem, at(core, index))
    return _theorem(context, statement, "generalise", [theorem])


def row_by_row(context: Context, statement: Relation, theorems: Sequence[Theorem]) -> Theorem:
    """What holds for each row of a range of numbers."""
    core = context.meaning.relation(statement)
    require(core.rows, "that is not about every row")
    lower, upper = (
        context.algebra.form(end).value for end in (core.rows[0].lower, core.rows[0].upper)
    )
    if lower is None or upper is None or len(theorems) != upper - lower + 1:
        raise Rejected("each row needs its theorem")
    for k, theorem in enumerate(theorems):
        require_shown(context, theorem, at(core, number(lower + k)))
    return _theorem(context, statement, "row by row", theorems)


def add_rows(context: Context, theorem: Theorem) -> Theorem:
    """Adding up an equation or inequality over its rows.

    >>> from derive.reading import read_relation
    >>> context = Context([given := read_relation("x_i < y_i")])
    >>> print(add_rows(context, assumption(context, given)))
    Σ xᵢ < Σ yᵢ
    """
    core = context.use(theorem)
    require(len(core.rows) == 1 and core.op != "≠", "that cannot be added up")
    (over,), op = core.rows, core.op
    if not context.algebra.holds(Relation(over.upper, "≥", over.lower)):
        op = "≤" if op == "<" else "≥" if op == ">" else op
    statement = Relation(Sum(over, core.left), op, Sum(over, core.right))
    return _theorem(context, statement, "add rows", [theorem])


def interchange(context: Context, total: Term) -> Theorem:
    """A double sum in the other order, where neither range depends on the other's index."""
    match core := context.unfold(total):
        case Sum(outer, Sum(inner, body)):
            require(outer.index != inner.index, "the two sums have one index")
            for over, other in ((outer, inner), (inner, outer)):
                require(over.index not in other.lower.free | other.upper.free, "a limit varies")
            swapped = Sum(inner, Sum(outer, body))
            return _theorem(context, Relation(core, "=", swapped), "interchange")
    raise Rejected("that is not a double sum")


def induction(
    context: Context, over: Range, claim: Relation, first: Theorem, step: Theorem
) -> Theorem:
    """What holds at the first row, and passes from each row to the next, holds at the last.

    The step is about any row before the last, and may assume the claim at that row.
    """
    core = _single(context.meaning.relation(claim))
    earlier = Range(over.index, over.lower, Add((over.upper, Neg(ONE))))
    context.require_defined(Sum(earlier, ZERO))  # the last row is not before the first

    def at_row(row: Term) -> Relation:
        return with_values(core, {over.index: row})

    inside = supposing(context.fixing(earlier), core)
    require_shown(context, first, at_row(over.lower))
    require_shown(inside, step, at_row(Add((over.index, ONE))))
    return _theorem(context, at_row(over.upper), "induction", [first, step])


def cases(
    context: Context, statement: Relation, term: Term, branches: Sequence[tuple[Op, Theorem]]
) -> Theorem:
    """What holds whatever the sign of a term. Each branch may assume `term op 0`."""
    context.require_defined(term)
    core = context.unfold(term)  # as written, it could make a branch take a name for a count
    if is_random(core):  # each branch takes its case to be certain, which only a moment can tell
        said = (context.meaning.relation(statement), *context.facts)
        terms = (core, *(part for relation in said for part in relation.terms))
        require(not context.laws and not any(map(has_moment, terms)), "the cases are random")
    left = context.algebra.evident(core)
    for op, theorem in branches:
        branch = supposing(context, Relation(core, op, ZERO))
        require(op != "≈", "that is no sign")
        require_shown(branch, theorem, statement)
        left -= ALLOWED[op]
    require(not left, "a case is missing")
    return _theorem(context, statement, "cases", [theorem for _, theorem in branches], [term])


def absurd(context: Context, statement: Relation, theorem: Theorem) -> Theorem:
    """Anything follows in a case that cannot arise: one with an evidently false theorem."""
    core = _single(context.use(theorem))
    found = context.algebra.evident(difference(core))
    require(not found & ALLOWED[core.op], "that is no contradiction")
    return Theorem(context, statement, "absurd", (theorem,), (), SEAL)


def _half_pi(t: Term, op: Op) -> Relation:
    return Relation(call("abs", t), op, Div(PI, TWO))


def _schur(block: Term, order: slice) -> tuple[list[Relation], Relation]:
    """The determinant of four blocks, by the first one on the diagonal or by the last."""
    require(isinstance(block, Block) and block.label == (2, 2), "that is not four blocks")
    a, b, c, d = block.children[order]
    complement = Add((d, Neg(Mul((c, Mul((Pow(a, Neg(ONE)), b)))))))
    return [], Relation(call("det", block), "=", Mul((call("det", a), call("det", complement))))


def _multiplicative(product: Term) -> tuple[list[Relation], Relation]:
    require(isinstance(product, Call) and product.name == "matmul", "that is no product")
    factors = tuple(call("det", factor) for factor in product.children)
    return [], Relation(call("det", product), "=", Mul(factors))


def _minors(matrix: Term, op: Op) -> tuple[list[Relation], Relation]:
    """Sylvester's test, by the leading minors. For a semidefinite matrix it takes all of them."""
    size = exact(sizes(matrix)[0])
    require(size and 1 < size <= SMALL, "the minors are written out for a small matrix only")
    places = [number(k + 1) for k in range(int(size or 0))]
    chosen = [c for k in range(len(places)) for c in combinations(places, k + 1)]
    chosen = [c for c in chosen if op == "≥" or list(c) == places[: len(c)]]
    minors = (Block(tuple(tuple(element(matrix, i, j) for j in c) for i in c)) for c in chosen)
    premises = [Relation(call("det", minor), op, ZERO) for minor in minors]
    for i, j in combinations(places, 2):
        premises.append(Relation(element(matrix, i, j), "=", element(matrix, j, i)))
    return premises, Relation(call("definiteness", matrix, call("zeros", *sizes(matrix))), op, ZERO)


# Each gives the premises and the conclusion for a term t.
FACTS: dict[str, Callable[[Term], tuple[list[Relation], Relation]]] = {
    "tangent": lambda t: ([], Relation(call("ln", t), "≤", Add((t, Neg(ONE))))),
    "strict tangent": lambda t: (
        [Relation(t, "≠", ONE)], Relation(call("ln", t), "<", Add((t, Neg(ONE))))
    ),
    "exponents": lambda t: (
        [], Relation(call("exp", t), "=", Mul(tuple(call("exp", part) for part in summands(t))))
    ),
    "root": lambda t: ([], Relation(Pow(call("sqrt", t), TWO), "=", t)),
    "above": lambda t: ([], Relation(Mul((call(">", t, ZERO), t)), "≥", ZERO)),
    "not above": lambda t: ([], Relation(Mul((call("≤", t, ZERO), t)), "≤", ZERO)),
    "cosine": lambda t: ([_half_pi(t, "≤")], Relation(call("cos", t), "≥", ZERO)),
    "strict cosine": lambda t: ([_half_pi(t, "<")], Relation(call("cos", t), ">", ZERO)),
    "first block": lambda t: _schur(t, slice(None)),
    "last block": lambda t: _schur(t, slice(None, None, -1)),
    "determinants": _multiplicative,
    "minors": lambda t: _minors(t, "≥"),
    "leading minors": lambda t: _minors(t, ">"),
    "chord": lambda t: ([], Relation(call("abs", call("sin", t)), "≤", call("abs", t))),
    "arcsine": lambda t: ([_half_pi(t, "≤")], Relation(call("arcsin", call("sin", t)), "=", t)),
    "arctangent": lambda t: ([_half_pi(t, "<")], Relation(call("arctan", call("tan", t)), "=", t)),
}  # fmt: skip


def fact(context: Context, name: str, term: Term, theorems: Sequence[Theorem] = ()) -> Theorem:
    """One of the `FACTS` about functions, given a theorem for each of its premises."""
    premises, conclusion = FACTS[name](term)
    require(len(theorems) == len(premises), "each premise needs its theorem")
    for theorem, premise in zip(theorems, premises, strict=True):
        require_shown(context, theorem, premise)
    return _theorem(context, conclusion, name, theorems)


def cauchy_schwarz(context: Context, u: Term, v: Term, given: Sequence[Term] = ()) -> Theorem:
    """E[uv]² ≤ E[u²] E[v²], under any one set of conditions."""
    require(not shape(u) and not shape(v), "that is not a number")
    uv, uu, vv = (expected(Mul(pair), given) for pair in ((u, v), (u, u), (v, v)))
    return _theorem(context, Relation(Pow(uv, TWO), "≤", Mul((uu, vv))), "Cauchy-Schwarz")
