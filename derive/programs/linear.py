"""The program for a model that is linear in its parameters, or for a linear form of another."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from derive.errors import DeriveError
from derive.kernel import Context
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.programs.formulas import assignments, function, nested, shown
from derive.programs.program import (
    Program,
    column,
    guard,
    over_rows,
    proved,
    row_conditions,
    slope,
    sources,
)
from derive.search import follows
from derive.steps.arithmetic import Arithmetic, Monomial
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Div,
    Mul,
    Neg,
    Pow,
    Relation,
    Sym,
    Term,
    add,
    call,
    constant,
    div,
    mul,
    sub,
    substitute,
)

# Past this, even double-double cannot tell a power from the lower ones on any data.
MAX_DEGREE = 40

Exponents = tuple[int, ...]


def _letter(stem: str, k: int) -> Sym:
    """A symbol that no model can contain."""
    return Sym(f"#{stem}", str(k))


@dataclass(frozen=True)
class Terms:
    """The basis as products of powers of features, such as 1, x, x² or 1, ln x.

    With an intercept, every lower power is among the terms too. So a feature can be measured
    from any origin, and the terms still span the same curves.
    """

    features: tuple[Term, ...]
    exponents: tuple[Exponents, ...]  # of each term, by degree

    @property
    def intercept(self) -> bool:
        return not any(self.exponents[0])

    def axis(self, feature: int) -> int:
        """The column of the term that is the feature itself."""
        return self.exponents.index(tuple(int(k == feature) for k in range(len(self.features))))

    def lowered(self, term: int, feature: int) -> int:
        return self.exponents.index(_lowered(self.exponents[term], feature))

    @cached_property
    def products(self) -> tuple[tuple[int, int, int], ...]:
        last = {k: f for k, row in enumerate(self.exponents) if sum(row) > 1 for f in _used(row)}
        return tuple((k, self.lowered(k, f), self.axis(f)) for k, f in last.items())

    @cached_property
    def shifts(self) -> tuple[tuple[int, int, int], ...]:
        """Horner's steps for a change of origin, a feature at a time."""
        return tuple(
            (self.lowered(k, f), k, self.axis(f))
            for f in range(len(self.features) if self.intercept else 0)
            for level in range(max(row[f] for row in self.exponents))
            for k in reversed(range(len(self.exponents)))
            if self.exponents[k][f] > level
        )

    def columns(self, features: Sequence[Term], shifted: bool) -> list[Term]:
        """Each term, formed as the program forms it."""
        columns: list[Term] = [ONE] * len(self.exponents)
        for f, feature in enumerate(features):
            origin = _letter("origin", self.axis(f)) if shifted and self.intercept else ZERO
            columns[self.axis(f)] = sub(feature, origin)
        for k, a, b in self.products:
            columns[k] = Mul((columns[a], columns[b]))
        return columns

    def prove_shifts(self) -> None:
        """The steps turn coefficients about any origin into those of the same curve about zero."""
        features = [_letter("u", f) for f in range(len(self.features))]
        about = [_letter("c", k) for k in range(len(self.exponents))]
        moved: list[Term] = list(about)
        for j, k, a in self.shifts:
            moved[j] = Add((moved[j], Neg(Mul((moved[k], _letter("origin", a))))))
        proved(
            _sum(moved, self.columns(features, False)), _sum(about, self.columns(features, True))
        )


def _used(exponents: Exponents) -> list[int]:
    return [f for f, exponent in enumerate(exponents) if exponent]


def _lowered(exponents: Exponents, feature: int) -> Exponents:
    return tuple(exponent - (f == feature) for f, exponent in enumerate(exponents))


def _sum(coefficients: Sequence[Term], columns: Sequence[Term]) -> Term:
    return add(
        *(c if t == ONE else Mul((c, t)) for c, t in zip(coefficients, columns, strict=True))
    )


def _whole_powers(product: Monomial) -> dict[Term, int]:
    powers: dict[Term, int] = {}
    for base, exponent in product.powers:
        k = constant(exponent) or Fraction(1, 2)
        if k.denominator > 1:
            powers[Pow(base, exponent)] = 1
        else:
            powers[base if k > 0 else Div(ONE, base)] = int(abs(k))
    return powers


def _terms(line: Model, data: Sequence[Sym]) -> tuple[Terms, dict[Sym, Term]]:
    """The terms of a linear model, and each parameter from the terms' coefficients."""
    written = Arithmetic(Context()).written
    parts = [Monomial.of(b).split(lambda part: not part.free.isdisjoint(data)) for b in line.basis]
    for powers in (
        [_whole_powers(varying) for _, varying in parts],
        [{written(varying): 1} if varying.powers else {} for _, varying in parts],
    ):
        features = tuple(dict.fromkeys(feature for each in powers for feature in each))
        rows = [tuple(each.get(feature, 0) for feature in features) for each in powers]
        present = set(rows)
        if all(_lowered(row, f) in present for row in rows for f in _used(row)):
            break
    if max(map(sum, rows)) > MAX_DEGREE:
        raise DeriveError(f"the polynomial's degree is above the limit of {MAX_DEGREE}")
    terms = Terms(features, tuple(sorted(rows, key=sum)))
    coefficients = (_letter("c", terms.exponents.index(row)) for row in rows)
    scaled = zip(line.linear, coefficients, parts, strict=True)
    back = {name: written(Monomial.of(c) / fixed) for name, c, (fixed, _) in scaled}
    about = [_letter("c", k) for k in range(len(rows))]
    proved(
        substitute(line.formula, back),
        add(line.offset, _sum(about, terms.columns(features, False))),
    )
    terms.prove_shifts()
    return terms, back


def linear_program(model: Model, form: LinearForm | None) -> Program:
    line = form.line if form else model
    terms, back = _terms(line, model.columns)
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
        *sources(model, ("wide", "linear", "quick", "precise", "streaming"), constants),
        _axes(model, form, terms, axes),
        _way_back(model, count, back, signs),
        _evaluate(model, form, terms),
        guard(model, conditions),
    ]
    notes = [
        "The sums are taken about an origin among the data, in one pass of doubles. Where the "
        "estimate of their error asks for it, they are taken again in double-double. The extra "
        "memory does not depend on the number of rows."
    ]
    if form:
        title = f"the {form.title} form" if form.title else "a linear form"
        ways = ", ".join(shown(theorem.statement) for theorem in form.back_theorems)
        notes[:0] = [
            f"Estimator: linear least squares in {title}, {shown(line.equation)}, with {ways}. "
            "The residual sum and R squared are those of that line. Errors are carried to the "
            "parameters, and sigma to the line, to first order."
        ]
    else:
        notes[0] = "Estimator: linear least squares. " + notes[0]
    return Program(model, form, tuple(parts), conditions, terms.intercept, tuple(notes))


def _origins(terms: Terms, array: str) -> dict[Sym, str]:
    return {_letter("origin", k): f"{array}[{k}]" for k in range(len(terms.exponents) + 1)}


def _axes(model: Model, form: LinearForm | None, terms: Terms, axes: dict[int, Term]) -> str:
    if terms.intercept:
        axes = {0: ONE} | {k: sub(axis, _letter("origin", k)) for k, axis in axes.items()}
    filled = [column(model, k, axis) for k, axis in axes.items()]
    lines = over_rows(model, filled, inline=_origins(terms, "origin"), kind="Number")
    factor: Term = ONE
    if form:
        y, axis = model.measured, form.y if model.measured in form.y.free else form.x
        factor = div(slope(axis, y), slope(model.response, y))
    sigma = _letter("sigma", 0)
    spread = mul(ONE if factor == ONE else call("abs", factor), sigma)
    weights = over_rows(
        model, [("block[WIDTH][slot] = {}", spread)], inline={sigma: "data.sigma[row]"}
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
    letters = [_letter("c", k) for k in range(count)]
    rows = [_letter("root", k) for k in range(count)]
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
    letters = [_letter("c", k) for k in range(len(terms.exponents))]
    part = ".hi" if plain else ""
    inline = {c: f"curve.coefficients[{k}]{part}" for k, c in enumerate(letters)}
    value = add(model.offset, _sum(letters, terms.columns(terms.features, True)))
    lines = assignments(
        [("return float({})", value)],
        {x: f"point[{k}]" for k, x in enumerate(model.predictors)},
        inline | _origins(terms, "curve.origin"),
        "float" if plain else "Wide",
    )
    return function(header, "The model at a point, from the coefficients about the origin.", lines)
