"""The program for a model that is linear in its parameters, or for a linear form of another."""

from collections.abc import Iterable

from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.programs import closed_form
from derive.programs.basis import Terms, combination, placeholder, split_into_terms
from derive.programs.formulas import assignments, function, local, nested, shown, spliced
from derive.programs.parts import (
    algorithms,
    common,
    constants,
    guard,
    in_row,
    labels,
    one_row,
    places,
)
from derive.programs.program import Options, Program
from derive.programs.proving import row_conditions, slope
from derive.search import follows
from derive.terms import ONE, Relation, Sym, Term, add, div, mul, sub, substitute


def linear_program(model: Model, form: LinearForm | None, options: Options) -> Program:
    line = form.line if form else model
    terms, own = split_into_terms(line, model.columns)
    back, signs = through(form, own) if form else (own, [])
    count, response = len(terms.exponents), sub(line.response, line.offset)
    features = {terms.axis(f): feature for f, feature in enumerate(terms.features)}
    axes = features | {count: response}
    conditions, factor = conditions_of(model, form), stretch(model, form)
    straight = count == 1 + terms.intercept and not (options.single or options.streaming)
    precise = not (options.single or straight)
    # Only plain powers about the origin are sure not to cancel one another.
    plain = terms.intercept and all(isinstance(feature, Sym) for feature in terms.features)
    cancels = precise and not plain and not form
    known = {
        "TERMS": count,
        "SMALL": count <= closed_form.LARGEST,
        "INTERCEPT": terms.intercept,
        "FEATURES": tuple(features),
        "AXES": tuple(axes),
        "PRODUCTS": terms.products,
        "SHIFTS": terms.shifts,
        "MOVES": (*reversed(terms.shifts), (0, count, count)),
        "COMPUTED": not all(isinstance(axis, Sym) for axis in axes.values()),
        "PRECISE": precise,
        "CANCELS": cancels,
        "ORDER": tuple(range(len(model.parameters))),
        "FORM": bool(form),
    }
    columns = labels([*map(_column_name, [terms] * count, range(count)), _name(response, "Y")])
    unknowns = labels(p for k in range(count) for p in own if placeholder("c", k) in own[p].free)
    parts = [
        constants(known),
        *common(model, model.parameters),
        *algorithms("wide", "linear", "precise", "streaming"),
        *(_line(model, terms, axes) if straight else _columns(model, terms, axes, precise)),
        spliced("closed_form()", closed_form.comment(columns, unknowns)),
        spliced(
            "stretch()", in_row(model, [("wt = wt / abs({})", factor)] * (factor != ONE), stem="v")
        ),
        _way_back(model, count, back, signs, bool(form)),
        _evaluate(model, terms, cancels, straight),
        guard(model, conditions),
    ]
    names = {"WIDTH": columns, "TERMS": unknowns, "PARAMETERS": labels(model.parameters)}
    note = _note(form, precise, options.single)
    return Program(
        model, form, options, tuple(parts), names, conditions, terms.intercept, note, straight
    )


def _note(form: LinearForm | None, precise: bool, single: bool) -> str:
    method = "by centred sums, "
    method += "refined twice." if single else "refined for rounding."
    method += " Where doubles cannot do that, the sums are taken in double-double." * precise
    if not form:
        return f"Estimator: least squares, {method}"
    title = f"the {form.title} form" if form.title else "a linear form"
    ways = ", ".join(shown(theorem.statement) for theorem in form.back_theorems)
    return (
        f"Estimator: least squares in {title}, {shown(form.line.equation)}, with {ways}, {method} "
        "The residual sum and R squared are those of that line. Errors are carried to the "
        "parameters, and sigma to the line, to first order."
    ) + " The form holds only within one rise or fall of the curve." * form.on_one_branch


def _name(axis: Term, otherwise: str) -> str:
    return labels([axis])[0] if isinstance(axis, Sym) else otherwise


def _column_name(terms: Terms, k: int) -> str:
    """Such as 1, x and x2, or X for a formula."""
    letters = "X" if len(terms.features) == 1 else [f"X{f + 1}" for f in range(len(terms.features))]
    powers = zip(map(_name, terms.features, letters), terms.exponents[k], strict=False)
    return "".join(name + str(power) * (power > 1) for name, power in powers if power) or "1"


def _origins(terms: Terms) -> dict[Sym, str]:
    """The response's origin is the constant term."""
    count = len(terms.exponents)
    found = {placeholder("origin", k): f"curve.origin[{k}]" for k in range(count)}
    return found | {placeholder("origin", count): "curve.coefficient[0]"}


def _columns(model: Model, terms: Terms, axes: dict[int, Term], precise: bool) -> list[str]:
    origins = _origins(terms)
    at = {k: origins[placeholder("origin", k)] if terms.intercept else "0.0" for k in axes}
    rounded = [(f"column[{k}][i] = ({{}}) - {at[k]}", axis) for k, axis in axes.items()]
    ones = ["column[0][i] = repeated(1.0)"] * terms.intercept
    # A formula is worth its last digits only where the terms can cancel.
    wide = precise and not all(isinstance(axis, Sym) for axis in axes.values())
    exact = []
    for k, axis in axes.items():
        value = f"exact_sum({{}}, -{at[k]})" if terms.intercept and not wide else "{}"
        exact.append((f"fine[{k}] = {value}", axis))
    lines = assignments(exact, places(model), kind="Wide" if wide else "float")
    lines += [f"fine[{k}] -= {at[k]}" for k in axes if wide and terms.intercept]
    return [
        spliced("columns()", in_row(model, rounded) + ones),
        spliced("exact_columns()", lines),
        _first_origin(model, terms, at.values(), axes),
    ]


def _line(model: Model, terms: Terms, axes: dict[int, Term]) -> list[str]:
    """What `algorithms/line.py` needs."""
    lines = in_row(model, [(f"axis[{k}] = {{}}", axis) for k, axis in axes.items()])
    first = _first_origin(model, terms, ["curve.x0", "curve.y0"], axes)
    return [*algorithms("line"), spliced("axes()", lines), first]


def _first_origin(model: Model, terms: Terms, fields: Iterable[str], axes: dict[int, Term]) -> str:
    """The middle row, which is near the mean if the rows are in order."""
    pairs = zip(fields, axes.values(), strict=True) if terms.intercept else ()
    results = [(f"fit.{field} = number({{}})", axis) for field, axis in pairs]
    return spliced("first_origin()", assignments(results, {}, one_row(model, "data.rows // 2")))


def stretch(model: Model, form: LinearForm | None) -> Term:
    """How far the line's response moves for each unit that the model's does."""
    if not form:
        return ONE
    y, axis = model.measured, form.y if model.measured in form.y.free else form.x
    return div(slope(axis, y), slope(model.response, y))


def conditions_of(model: Model, form: LinearForm | None) -> tuple[Relation, ...]:
    """What each row has to meet."""
    line = form.line if form else model
    own = row_conditions(model, line.response, line.formula)
    return tuple(dict.fromkeys((*own, *(form.data_conditions if form else ()))))


def through(form: LinearForm, line: dict[Sym, Term]) -> tuple[dict[Sym, Term], list[Term]]:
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


def _way_back(
    model: Model, count: int, back: dict[Sym, Term], signs: list[Term], form: bool
) -> str:
    letters = [placeholder("c", k) for k in range(count)]
    rows = [placeholder("root", k) for k in range(count)]
    inline = {c: f"real(values[{k}])" if form else f"values[{k}]" for k, c in enumerate(letters)}
    inline |= {row: f"float(root[{k}][m])" for k, row in enumerate(rows)}
    values, chain = [], []
    for j, name in enumerate(model.parameters):
        values.append((f"fit.parameters[{j}] = {{}}", back[name]))
        moved = (mul(slope(back[name], c), row) for c, row in zip(letters, rows, strict=True))
        chain.append((f"carried[{j}][m] = {{}}", add(*moved)))
    values += [("if {} < 0.0:\n    fit.parameters[0] = NAN", sign) for sign in signs]
    lines = assignments(values + chain, {}, inline, stem="v")
    cut = 1 + max(k for k, line in enumerate(lines) if "fit.parameters[" in line)
    return spliced("way_back()", [*lines[:cut], "for m in each(TERMS):", *nested(lines[cut:])])


def _evaluate(model: Model, terms: Terms, cancels: bool, straight: bool) -> str:
    letters = [placeholder("c", k) for k in range(len(terms.exponents))]
    place = "Wide(curve.coefficient[{0}], curve.tail[{0}])" if cancels else "curve.coefficient[{0}]"
    inline = {c: place.format(k) for k, c in enumerate(letters)} | _origins(terms)
    if straight:
        inline |= {letters[0]: "curve.y0", letters[-1]: "curve.slope"}
        inline[placeholder("origin", 1)] = "curve.x0"
    columns = terms.columns(terms.features, True)
    results = [("return {}", add(model.offset, combination(letters, columns)))]
    if cancels:  # a term at a time, since each sum of two is a call
        parts = (combination([c], [term]) for c, term in zip(letters, columns, strict=True))
        results = [("total: Wide = {}", model.offset), *(("total += {}", part) for part in parts)]
    if cancels:
        inline |= {x: f"Wide({local(x)}, 0.0)" for x in model.predictors}
    lines = assignments(results, {}, inline)
    lines += ["return float(total)"] * cancels
    point = ", ".join(f"{local(x)}: float" for x in model.predictors)
    header = f"evaluate(curve: Curve, {point}) -> float"
    return function(header, "The fitted curve at a point.", lines)
