"""The small edits that turn a slip back into what the author meant."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from derive.kernel import (
    ALLOWED,
    OUTCOMES,
    TIED,
    Context,
    Counterexample,
    Evaluator,
    Exhausted,
    Rejected,
    budget,
    difference,
    space,
)
from derive.reading import units_in
from derive.search import Proof, decide
from derive.search.layout import Check
from derive.search.pinned import Valuer
from derive.search.points import Points
from derive.search.spaces import Spaces
from derive.terms import (
    ONE,
    OPERATORS,
    TWO,
    Add,
    Binder,
    Bound,
    Call,
    Derivative,
    Div,
    Entry,
    Given,
    Matrix,
    Mean,
    Mul,
    Neg,
    Num,
    Op,
    Pow,
    Range,
    Relation,
    Sym,
    Term,
    add,
    at_row,
    call,
    constant,
    div,
    mul,
    neg,
    number,
    power,
    shape,
    sub,
    substitute,
    subterms,
)
from derive.terms.chance import is_random
from derive.verifying.cases import other_cases

WORK = 1_500_000
SIGNS: dict[Op, tuple[Op, ...]] = {
    "<": ("≤", ">"), ">": ("≥", "<"), "≤": ("≥",), "≥": ("≤",), "=": (), "≠": (), "≈": (),
}  # fmt: skip
MAX_NAMES = 12  # that are tried in place of one another
TELLING = ("sign", "number", "square", "multiple")  # no unstated given has the effect of these
KINDS = ("value", "relation", *TELLING, "swap", "exchange", "matrix", "factor", "term", "name")
Change = tuple[Term, str]
Kind = Callable[[Term], Iterator[Change]]


class Edit(NamedTuple):
    """One of the `KINDS` of edit, the claim after it, and the words for it."""

    kind: str
    statement: Relation
    words: str


def suggest(
    context: Context,
    failure: Counterexample,
    kinds: Iterable[str],
    is_wanted: Callable[[Relation], bool],
) -> Edit | None:
    """The first edit that passes at the counterexample and a few more points, and can be proved."""
    with suppress(Exhausted), budget(WORK, 10):
        whole, lower = context.about(failure.statement), None
        if OUTCOMES in failure.point:
            lower = space(whole, TIED in failure.point).relation
        search = Spaces(whole, failure.statement, {}) if lower else Points(whole, failure.statement)
        failing = Evaluator(failure.point, Valuer(whole))
        others = cache(lambda: [] if TIED in failure.point else search.ordinary())
        for kind in kinds:
            for edited, words in _candidates(context, failure, kind):
                if not is_wanted(edited) or units_in(edited) != units_in(failure.statement):
                    continue
                with suppress(Rejected):
                    core = context.meaning.relation(edited)
                    plausible = (
                        edited.left != edited.right
                        and (core.left != core.right or kind in TELLING)
                        and all(_passes(core := lower(core) if lower else core, failing))
                        and not any(False in _passes(core, t.evaluator) for t in others())
                    )
                    if plausible and _holds(edited, context):
                        return Edit(kind, edited, f"it holds {words}")
    return None


def _holds(statement: Relation, context: Context) -> bool:
    proved = isinstance(decide(statement, context), Proof)
    return proved and isinstance(other_cases([statement], context.about(statement)), list)


def _passes(core: Relation, point: Evaluator) -> Iterator[bool | None]:
    """Whether it holds at each of its rows, if that can be told."""
    for rows in point.each(core.rows, {}):
        yield Check(difference(core), rows, ALLOWED[core.op], []).passes(point)


def _candidates(
    context: Context, failure: Counterexample, kind: str
) -> Iterator[tuple[Relation, str]]:
    statement = failure.statement
    if kind == "value":
        yield from _rounded(failure)
    for op in SIGNS[statement.op] if kind == "relation" else ():
        yield replace(statement, op=op), f"with {op} in place of {statement.op}"
    counts = sorted(context.counts, key=str)
    mentioned: list[Given] = [statement, *context.hypotheses, *context.definitions]
    scalars = [s for s in subterms(Sym, *mentioned) if s in context.names | statement.free]
    columns = [*dict.fromkeys(e.name for e in subterms(Entry, *mentioned))]
    changes: dict[str, list[Kind]] = {
        "sign": [_signs],
        "number": [partial(_numbers, counts)],
        "square": [_squares],
        "multiple": [partial(_multiples, counts)],
        "swap": [_swaps],
        "exchange": [_exchanges],
        "matrix": [_matrices],
        "factor": [_factors],
        "term": [_extra_terms],
        "name": [partial(_names, scalars[:MAX_NAMES], columns[:MAX_NAMES])],
    }
    # Where one side works out the other's integral or limit, the slip is in the working.
    left, right = (bool(subterms(Bound, side)) for side in (statement.left, statement.right))
    for change in changes.get(kind, ()):
        for term, words in _everywhere(statement.right, change) if left or not right else ():
            yield replace(statement, right=term), words
        for term, words in _everywhere(statement.left, change) if right or not left else ():
            yield replace(statement, left=term), words


def numeral(term: Term) -> Num | None:
    """The digits of a number as it was written, without its sign."""
    size = term.arg if isinstance(term, Neg) else term
    return size if isinstance(size, Num) else None


def _rounded(failure: Counterexample) -> Iterator[tuple[Relation, str]]:
    """The left side's value, to as many places as the numeral on the right."""
    statement = failure.statement
    if (shown := numeral(statement.right)) and abs(failure.left) < 10**15:
        value = round(Fraction(float(failure.left)), shown.places)
        size = Num(abs(value), shown.places)
        right = Neg(size) if value < 0 else size
        yield replace(statement, right=right), f"with {right} in place of {statement.right}"
        if statement.op == "=" and right == statement.right and value:
            yield replace(statement, op="≈"), "with ≈ in place of ="


def _everywhere(term: Term, kind: Kind) -> Iterator[Change]:
    is_statement = isinstance(term, Call) and (
        term.name == "definiteness" or OPERATORS[term.name].topic == "events"
    )
    yield from () if is_statement else kind(term)
    sized = isinstance(term, Call) and term.name in ("identity", "ones", "zeros")
    children = () if sized or isinstance(term, Entry | Matrix) else term.children
    for k, child in enumerate(children):
        if not isinstance(term, Binder | Bound | Derivative) or child is term.body:
            for edited, words in _everywhere(child, kind):
                if not (isinstance(term, Pow) and edited == ONE):  # that drops the power
                    yield term.rebuilt((*children[:k], edited, *children[k + 1 :])), words


def _instead(old: Term, *news: Term) -> Iterator[Change]:
    return ((new, f"with {new} in place of {old}") for new in news)


def _signs(term: Term) -> Iterator[Change]:
    if isinstance(term, Add):
        for k, part in enumerate(term.args):
            old, new, size = ("−", "+", part.arg) if isinstance(part, Neg) else ("+", "−", part)
            edited = Add((*term.args[:k], neg(part), *term.args[k + 1 :]))
            yield edited, f"with {new} in place of {old} before {size}"
            if isinstance(part, Neg) and len(rest := term.args[k + 1 :]) > 1:
                whole = Add((part.arg, *rest))
                yield Add((*term.args[:k], Neg(whole))), f"with brackets round {whole}"
        match term.args:
            case first, Neg(second):
                yield from _instead(term, sub(second, first))
    if isinstance(term, Neg):
        yield from _instead(term, term.arg)
    elif term.free and not isinstance(term, Add):
        yield from _instead(term, Neg(term))


def _numbers(counts: list[Sym], term: Term) -> Iterator[Change]:
    if term in counts:
        yield from _instead(term, sub(term, ONE), add(term, ONE), sub(term, TWO))
    elif isinstance(term, Add) and len(term.args) == 2 and term.args[0] in counts:
        yield from _instead(term, term.args[0])
    elif isinstance(term, Num) and not term.places:
        near = (term.value + 1, term.value - 1, term.value * 2)
        yield from _instead(term, *(number(value) for value in near if value > 0))


def _squares(term: Term) -> Iterator[Change]:
    """A power or a root that is lost, or is one too many."""
    if isinstance(term, Pow) and constant(term.exponent) is not None and not _is_idempotent(term):
        yield from _instead(term, term.base)
    elif isinstance(term, Call) and term.name == "sqrt":
        yield from _instead(term, term.args[0])
    if isinstance(term, Sym | Entry | Binder | Add | Call) and not shape(term):
        yield from _instead(term, power(term, 2))


def _is_idempotent(square: Pow) -> bool:
    """Whether it may equal its base, as the square of a projection or an indicator does."""
    is_variable = isinstance(square.base, Sym) and square.base.random
    return square.exponent == TWO and bool(is_variable or shape(square.base))


def _swaps(term: Term) -> Iterator[Change]:
    if isinstance(term, Div):
        yield from _instead(term, div(term.bottom, term.top), mul(term.top, term.bottom))
    match term:
        case Pow(Binder(over, body) as total, exponent):
            yield from _instead(term, type(total)(over, Pow(body, exponent)))
        case Binder(over, Pow(base, exponent)) if over.index not in exponent.free:
            yield from _instead(term, Pow(type(term)(over, base), exponent))


def _exchanges(term: Term) -> Iterator[Change]:
    if isinstance(term, Add | Mul | Div):
        names = [name for name in subterms(Sym, term) if name in term.free]
        for a, b in ((a, b) for a, b in combinations(names[:5], 2) if a.random == b.random):
            with suppress(Rejected):  # they may be of different sorts
                yield substitute(term, {a: b, b: a}), f"with {a} and {b} swapped in {term}"


def _factors(term: Term) -> Iterator[Change]:
    if isinstance(term, Pow) and _is_idempotent(term):
        yield from _instead(term, term.base)
    if isinstance(term, Mul):
        for k, factor in enumerate(term.args):
            rest = mul(*term.args[:k], *term.args[k + 1 :])
            yield rest, f"without the factor {factor} in {term}"
            yield from _instead(term, Div(rest, factor))
    if isinstance(term, Div):
        yield from _instead(term, term.top, call("sqrt", term))


def _multiples(counts: list[Sym], term: Term) -> Iterator[Change]:
    """A factor of 2, or of a count, that is lost or is one too many."""
    for k, factor in enumerate(term.args if isinstance(term, Mul) else ()):
        if not factor.free or factor in counts:
            rest = mul(*term.children[:k], *term.children[k + 1 :])
            yield rest, f"without the factor {factor} in {term}"
    if not isinstance(term, Neg) and term.free:
        for factor in (TWO, *counts):
            yield from _instead(term, mul(factor, term), *[Div(term, factor)] * (term != factor))


def _matrices(term: Term) -> Iterator[Change]:
    """A transpose or an inverse that is lost or is one too many, or two factors swapped."""
    match term:
        case Call("transpose", (body,)) | Pow(body, Neg()) if shape(body):
            yield from _instead(term, body)
        case _ if shape(term):
            yield from _instead(term, call("transpose", term), Pow(term, Neg(ONE)))
    for k in range(len(term.children) - 1 if isinstance(term, Mul) else 0):
        before, (a, b, *after) = term.children[:k], term.children[k:]
        if shape(a) and shape(b):
            yield Mul((*before, b, a, *after)), f"with {a} and {b} swapped in {term}"


def _extra_terms(term: Term) -> Iterator[Change]:
    """A missing term is never supplied: a special case would then pass for a slip."""
    for k, part in enumerate(term.args if isinstance(term, Add) else ()):
        others = term.children[:k] + term.children[k + 1 :]
        yield add(*others), f"without the term {part} in {term}"


def _names(scalars: list[Sym], columns: list[Sym], term: Term) -> Iterator[Change]:
    """One name written for another, or a row for the mean."""
    if term in scalars:
        alike = (name for name in scalars if is_random(name) == is_random(term))
        yield from _instead(term, *(name for name in alike if name != term))
    elif isinstance(term, Entry):
        yield from _instead(term, *(Entry(c, term.args) for c in columns if c != term.name))
    elif isinstance(term, Binder):
        for body, words in _everywhere(term.body, partial(_bars, term.over)):
            yield type(term)(term.over, body), words


def _bars(over: Range, term: Term) -> Iterator[Change]:
    if isinstance(term, Mean):
        yield from _instead(term, at_row(term, over.index))
    elif isinstance(term, Entry) and term.args == (over.index,):
        yield from _instead(term, Mean(over, term))
