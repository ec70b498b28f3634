"""The program for a model that is linear in its parameters, or for a linear form of another."""

from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.programs.basis import Terms, combination, placeholder, split_into_terms
from derive.programs.formulas import assignments, function, nested, shown
from derive.programs.parts import column, guard, over_rows, sources
from derive.programs.program import Program
from derive.programs.proving import row_conditions, slope
from derive.search import follows
from derive.terms import (
    ONE,
    Relation,
    Sym,
    Term,
    add,
    call,
    div,
    mul,
    sub,
    substitute,
)

ALGORITHMS = "wide", "linear", "quick", "rounding", "precise", "streaming"


def linear_program(model: Model, form: LinearForm | None) -> Program:
    line = form.line if form else model
    terms, back = split_into_terms(line, model.columns)
    back, signs = _through(form, back) if form else (back, [])
    count, response = len(terms.exponents), sub(line.response, line.offset)
    axes = {terms.axis(f): feature for f, feature in enumerate(terms.features)} | {count: response}
    conditions = row_conditions(model, line.response, line.formula)
    conditions = tuple(dict.fromkeys((*conditions, *(form.data_conditions if form else ()))))
    plain = response == model.measured and set(terms.features) <= set(model.predictors)
    constants = {
        "TERMS": count,
        "INTERCEPT": terms.intercept,
        "AXES": tuple(axes),
        "PRODUCTS": terms.products,
        "SHIFTS": terms.shifts,
        "MOVES": (*reversed(terms.shifts), (0, count, count)),
        "COMPUTED_AXES": not all(isinstance(axis, Sym) for axis in axes.values()),
        "PLAIN": tuple((j, model.predictors.index(axes[j])) for j in [*axes][:-1] if plain),
        "GUARDED": bool(conditions),
        "FORM": bool(form),
    }
    parts = [
        *sources(model, ALGORITHMS, constants),
        _axes(model, form, terms, axes),
        _way_back(model, count, back, signs),
        _evaluate(model, form, terms),
        guard(model, conditions),
    ]
    notes = [
        "The sums are taken about an origin among the data, in one pass of doubles. Where the "
        "estimate of their error asks for it, a second pass refines the fit, or the sums are taken "
        "again in double-double. The extra memory does not depend on the number of rows."
    ]
    if form:
        title = f"the {form.title} form" if form.title else "a linear form"
        ways = ", ".join(shown(theorem.statement) for theorem in form.back_theorems)
        notes[:0] = [
            f"Estimator: linear least squares in {title}, {shown(line.equation)}, with {ways}. "
            "The residual sum and R squared are those of that line. Errors are carried to the "
            "parameters, and sigma to the line, to first order."
            + " The form holds only within one rise or fall of the curve."
            * form.on_one_branch
        ]
    else:
        notes[0] = "Estimator: linear least squares. " + notes[0]
    return Program(model, form, tuple(parts), conditions, terms.intercept, tuple(notes))


def _origins(terms: Terms, array: str) -> dict[Sym, str]:
    return {placeholder("origin", k): f"{array}[{k}]" for k in range(len(terms.exponents) + 1)}


def _axes(model: Model, form: LinearForm | None, terms: Terms, axes: dict[int, Term]) -> str:
    if terms.intercept:
        axes = {0: ONE} | {k: sub(axis, placeholder("origin", k)) for k, axis in axes.items()}
    filled = [column(model, k, axis) for k, axis in axes.items()]
    lines = over_rows(model, filled, inline=_origins(terms, "origin"), kind="Number")
    factor: Term = ONE
    if form:
        y, axis = model.measured, form.y if model.measured in form.y.free else form.x
        factor = div(slope(axis, y), slope(model.response, y))
    sigma = placeholder("sigma", 0)
    spread = mul(ONE if factor == ONE else call("abs", factor), sigma)
    weights = over_rows(
        model,
        [("block[WIDTH][slot] = {}", spread)],
        inline={sigma: "deviation_of(data, data.sigma[row])"},
    )
    return function(
        "axes(data: Data, span: Span, origin: float[WIDTH], block: Number[WIDTH + 1, BLOCK])",
        "Fill the columns that come straight from the data.",
        [*lines, "if data.weighted:", *nested(weights)],
    )


def _through(form: LinearForm, line: dict[Sym, Term]) -> tuple[dict[Sym, Term], list[Term]]:
    """The way back from the line's coefficients, and terms that are negative where there is none.

    A square on the way back would otherwise hide a slope whose sign the model cannot have.
    """
    ways = {name: substitute(way, line) for name, way in form.back.items()}
    signs = []
    for letter, term in ((form.m, form.slope), (form.b, form.intercept)):
        again = substitute(term, form.back)
        if again.free & line.keys() == {letter} and not follows(Relation(again, "=", letter)):
            signs.append(substitute(mul(again, letter), line))
    return ways, signs


def _way_back(model: Model, count: int, back: dict[Sym, Term], signs: list[Term]) -> str:
    letters = [placeholder("c", k) for k in range(count)]
    rows = [placeholder("root", k) for k in range(count)]
    inline = {c: f"real(coefficients[{k}])" for k, c in enumerate(letters)}
    inline |= {row: f"root[{k}][entry]" for k, row in enumerate(rows)}
    values, chain = [], []
    for j, name in enumerate(model.parameters):
        values.append((f"parameters[{j}] = {{}}", back[name]))
        moved = (mul(slope(back[name], c), row) for c, row in zip(letters, rows, strict=True))
        chain.append((f"carried[{j}][entry] = {{}}", add(*moved)))
    values += [("if {} < 0.0:\n    parameters[0] = NAN", sign) for sign in signs]
    lines = assignments(values + chain, {}, inline)
    cut = 1 + max(k for k, line in enumerate(lines) if "parameters[" in line)
    return function(
        "way_back(coefficients: float[TERMS], root: float[TERMS, TERMS], "
        "parameters: float[PARAMETERS], carried: float[PARAMETERS, TERMS])",
        "The parameters from the coefficients, and their errors' root by the chain rule.",
        [*lines[:cut], "for entry in range(TERMS):", *nested(lines[cut:])],
    )


def _evaluate(model: Model, form: LinearForm | None, terms: Terms) -> str:
    header = "evaluate(curve: Curve, point: float[PREDICTORS]) -> float"
    if form:
        return function(header, "The model at a point.", ["return model(curve.parameters, point)"])
    # Only terms that are plain powers about the origin are sure not to cancel one another.
    plain = terms.intercept and all(isinstance(feature, Sym) for feature in terms.features)
    letters = [placeholder("c", k) for k in range(len(terms.exponents))]
    part = ".hi" if plain else ""
    inline = {c: f"curve.coefficients[{k}]{part}" for k, c in enumerate(letters)}
    value = add(model.offset, combination(letters, terms.columns(terms.features, True)))
    lines = assignments(
        [("return float({})", value)],
        {x: f"point[{k}]" for k, x in enumerate(model.predictors)},
        inline | _origins(terms, "curve.origin"),
        "float" if plain else "Wide",
    )
    return function(header, "The model at a point, from the coefficients about the origin.", lines)
