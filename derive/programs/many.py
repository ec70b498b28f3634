"""What a program needs to fit many data sets at once."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import reduce

from derive.errors import DeriveError
from derive.programs import symmetries
from derive.programs.basis import placeholder
from derive.programs.formulas import assignments, local, nested, spliced
from derive.programs.parts import algorithms, constants, filled, labels
from derive.programs.program import Program
from derive.programs.proving import denominators, is_rugged, needs_limits, residual, slope
from derive.terms import (
    ONE,
    TWO,
    Call,
    Div,
    E,
    Mul,
    Neg,
    Pow,
    Sym,
    Term,
    call,
    div,
    mul,
    neg,
    rewrite,
    sub,
)

MAX_PARAMETERS = 12


def with_lanes(program: Program) -> Program:
    model = program.model
    if len(model.parameters) > MAX_PARAMETERS:
        raise DeriveError(f"--many is for models of at most {MAX_PARAMETERS} parameters")
    bases = dict(zip(model.linear, model.basis, strict=True))
    slopes = [bases.get(name) or slope(model.formula, name) for name in model.parameters]
    mirrored = {name for name, phase in symmetries.mirrors(model) if name == phase}
    sized = set(model.nonlinear) - symmetries.locations(model)
    signed = symmetries.signed(model)
    scanned = 0 < len(model.nonlinear) <= 2 and not symmetries.angles(model)
    known = {
        "ITERATES": program.iterates,
        "SEARCHED": tuple(int(name in model.nonlinear) for name in model.parameters),
        "MIRRORED": tuple(int(name in mirrored) for name in model.parameters),
        "SIZED": tuple(j for j, name in enumerate(model.parameters) if name in sized),
        "TURNS": tuple(signed.index(p) if p in signed else -1 for p in model.parameters),
        "OFFSET": not model.offset.free.isdisjoint(model.nonlinear),
        "SCANS": scanned * (2 if is_rugged(model) else 1),
    }
    # A predictor of all but zero gives such derivatives as x^b ln x their limit.
    nudge = " + 1e-200" * needs_limits(model)
    row = {x: f"sets.x[{k}][row]{nudge}" for k, x in enumerate(model.predictors)}
    row[model.measured] = "sets.y[row][lane]"
    trial = {name: f"group.trial[{j}][lane]" for j, name in enumerate(model.parameters)}
    signs = [
        (f"signs[{k}][lane] += copysign(1.0, {{}})", z) for k, z in enumerate(denominators(model))
    ]
    places = dict(enumerate(model.nonlinear, len(model.linear)))
    guess = {name: f"table[{j}][tried]" for j, name in places.items()}
    basis = filled(model, [*model.basis, sub(model.response, model.offset)], "")
    results = filled(model, [*slopes, residual(model)], "") + signs
    parts = [
        constants(known),
        *algorithms("many"),
        *_staged(results, row, trial),
        spliced("lane_basis()", assignments(basis, row | guess)),
        spliced(
            "tabulate()", (f"table[{j}][seed % GUESSES] = {local(p)}" for j, p in places.items())
        ),
    ]
    sides = labels([*model.parameters, "r"])
    names = {**program.labels, "SIDES": sides, "PARAMETERS": sides[:-1]}
    return replace(program, sources=(*program.sources, *parts), labels=names)


def _split(term: Term, columns: Collection[Sym]) -> tuple[Term, Term]:
    """A product as its factors without the data, and those with."""
    if term.free.isdisjoint(columns):
        return term, ONE
    if not isinstance(term, Mul | Div | Neg):
        return ONE, term
    fixed, rest = zip(*(_split(part, columns) for part in term.children), strict=True)
    if isinstance(term, Neg):
        return neg(*fixed), rest[0]
    return (mul(*fixed), mul(*rest)) if isinstance(term, Mul) else (div(*fixed), div(*rest))


def _reciprocal(term: Term) -> Term:
    """A factor at a time, so that the columns share their divisions, which are slow."""
    match term:
        case Mul(factors):
            return mul(*map(_reciprocal, factors))
        case Pow(base, exponent) if not exponent.free:
            return Pow(_reciprocal(base), exponent)
    return Div(ONE, term)


def _factors(term: Term) -> list[Term]:
    """With a square as two factors."""
    match term:
        case Mul(factors):
            return [each for factor in factors for each in _factors(factor)]
        case Pow(base, exponent) if exponent == TWO:
            return 2 * _factors(base)
    return [] if term == ONE else [term]


def _chained(products: list[Term]) -> list[Term]:
    """The commonest factors first, so that a product builds on another: a b, then (a b) b."""
    lists = [[(f, fs[:k].count(f)) for k, f in enumerate(fs)] for fs in map(_factors, products)]
    ranks = [factor for factor, _ in Counter(f for fs in lists for f in fs).most_common()]
    ordered = ([f for f, _ in sorted(fs, key=ranks.index)] or [ONE] for fs in lists)
    return [reduce(lambda a, b: Mul((a, b)), fs) for fs in ordered]


def _staged(
    results: list[tuple[str, Term]], row: Mapping[Sym, str], trial: Mapping[Sym, str]
) -> list[str]:
    """The lines for a row and a lane, with each part in the outermost loop that it can be."""
    hoisted: dict[Term, Sym] = {}

    def opened(term: Term) -> Term:
        if isinstance(term, Pow) and term.children[1].free and term.children[0] != E:
            return call("exp", mul(term.children[1], call("ln", term.children[0])))
        return mul(term.top, _reciprocal(term.bottom)) if isinstance(term, Div) else term

    def hoist(term: Term) -> Term:
        own = term.free & {*row, *trial}
        outer = own and (own <= trial.keys() or own <= {*[*row][:-1]})
        if outer and isinstance(term, Call) and term.name in ("exp", "ln"):
            return hoisted.setdefault(term, placeholder("hoisted", len(hoisted)))
        if isinstance(term, Mul | Div | Neg) and not own <= trial.keys():
            fixed, rest = _split(term, row)
            if fixed.free & trial.keys() and fixed.children:
                factor = hoisted.setdefault(fixed, placeholder("hoisted", len(hoisted)))
                return Mul((factor, hoist(rest)))
        return term.rebuilt(map(hoist, term.children)) if term.children else term

    lines, terms = [line for line, _ in results], [rewrite(term, opened) for _, term in results]
    # A column's factor that is the same in every row goes onto its sums instead.
    factors = {}
    for j, (factor, rest) in enumerate(_split(term, row) for term in terms[: len(trial)]):
        if factor.free & trial.keys() and rest != ONE:
            factors[j], terms[j] = factor, rest
            hoisted.setdefault(factor, placeholder("hoisted", len(hoisted)))
    terms = [*map(hoist, terms)]
    terms[: len(trial)] = _chained(terms[: len(trial)])
    fixed = {term: f"fixed_{s.sub}" for term, s in hoisted.items() if term.free & trial.keys()}
    of_rows = (term for term in hoisted if term not in fixed)
    shared = {term: f"group.shared[{k}][row]" for k, term in enumerate(of_rows)}
    inline = {s: shared.get(term) or f"{fixed[term]}[lane]" for term, s in hoisted.items()}
    scaled = (f"scale_sums({j}, {fixed[factor]}[lane])" for j, factor in factors.items())
    inner = [*zip(lines, terms, strict=True)]
    each = assignments([(f"{name}[lane] = {{}}", term) for term, name in fixed.items()], trial)
    loop = ["for lane in lanes():", *nested(each)] * bool(each)
    once = [(f"{place} = {{}}", term) for term, place in shared.items()]
    at_row = assignments(once, {}, {x: f"({at})" for x, at in row.items()}, stem="v")
    declared = [f"{name}: float[LANES]" for name in fixed.values()]
    return [
        constants({"SHARED": len(shared)}),
        spliced("hoist_from_rows()", declared + loop),
        spliced("hoist_from_lanes()", at_row),
        spliced("restore_factors()", scaled),
        spliced("lane_slopes()", assignments(inner, {**row, **trial}, inline)),
    ]
