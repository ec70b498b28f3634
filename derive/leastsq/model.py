"""A model: what is measured, what is set, what is known, and what is to be fitted."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from derive.errors import DeriveError
from derive.formulas import as_latex
from derive.kernel import Context, Exhausted, Rejected, budget
from derive.leastsq.catalogue import Listing, Quantity, entries, look_up
from derive.leastsq.forms.products import WORK, Products
from derive.leastsq.kinds import KINDS
from derive.leastsq.parameters import Split, confounded, split, unmet_condition
from derive.leastsq.spelling import Known as Known
from derive.leastsq.spelling import (
    named,
    read_constant,
    read_settings,
    read_sides,
    require_few,
    texts,
    without_arguments,
)
from derive.search import follows
from derive.terms import (
    LOG_BASE,
    OPERATORS,
    PI,
    Add,
    Binder,
    Call,
    Div,
    E,
    Entry,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    fresh,
    substitute,
)


@dataclass(frozen=True)
class Model:
    """`response = formula`. The response holds the measured column, and never a parameter."""

    response: Term
    formula: Term
    measured: Sym
    predictors: tuple[Sym, ...]
    parameters: tuple[Sym, ...]
    known: Mapping[Sym, Term | None] = field(default_factory=dict)
    spec: str = ""
    name: str = ""
    title: str = ""
    units: Mapping[str, str] = field(default_factory=dict)  # of the known constants
    noise: Sym | None = None  # the error term that was written last

    @property
    def quantities(self) -> Mapping[str, Quantity]:
        """What the catalogue knows about the symbols, by plain name."""
        return entries()[self.name].quantities if self.name else {}

    @property
    def equation(self) -> Relation:
        return Relation(self.response, "=", self.formula)

    @property
    def columns(self) -> tuple[Sym, ...]:
        return *self.predictors, self.measured

    @property
    def symbols(self) -> frozenset[Sym]:
        bound = (t.over.index for t in self.formula.walk() if isinstance(t, Binder))
        return self.equation.free.union(self.columns, self.known, bound)

    @property
    def written(self) -> list[Sym]:
        """The free symbols, in the order in which they are written."""
        return _symbols_of(self.response, self.formula)

    @property
    def constants(self) -> list[Sym]:
        """The parameters and the known constants, in that same order."""
        return [name for name in self.written if name not in self.columns]

    @property
    def series(self) -> Sum | None:
        """The formula, if it is a sum of symbolic length such as Σ aₖ xᵏ."""
        return self.formula if isinstance(self.formula, Sum) else None

    @cached_property
    def _split(self) -> Split:
        return split(self.formula, () if self.series else self.parameters)

    @cached_property
    def linear(self) -> tuple[Sym, ...]:
        """Parameters such that the formula is `offset + Σ parameter · basis`."""
        return tuple(self._split.basis)

    @property
    def basis(self) -> tuple[Term, ...]:
        return tuple(self._split.basis.values())

    @property
    def offset(self) -> Term:
        return self._split.offset

    @cached_property
    def nonlinear(self) -> tuple[Sym, ...]:
        return () if self.series else tuple(p for p in self.parameters if p not in self.linear)

    @property
    def is_linear(self) -> bool:
        return not self.nonlinear

    def at_row(self, term: Term, index: Term) -> Term:
        return substitute(term, {column: Entry(column, (index,)) for column in self.columns})

    def valued(self, term: Term) -> Term:
        """The term with the values of the known constants put in."""
        values = {name: value for name, value in self.known.items() if value is not None}
        for name in self.known:
            if name in term.free and name not in values:
                if name == LOG_BASE:
                    raise DeriveError(r"the base of \log is not given: write \ln or \log_{10}")
                raise DeriveError(f"{name} needs a value: add --known {name.name}=VALUE")
        return substitute(term, values)

    def knowing(self, parameter: Sym) -> "Model":
        """The same model, with one parameter taken as known."""
        rest = tuple(p for p in self.parameters if p != parameter)
        return replace(self, parameters=rest, known={**self.known, parameter: None})

    def letter(self, *wishes: str, taken: Collection[Sym] = ()) -> Sym:
        """The first of the wished plain names that the model leaves free."""
        return fresh(self.symbols.union(taken), wishes)

    def require_fixed_size(self) -> None:
        if self.series:
            limit = self.series.over.upper
            raise DeriveError(f"the number of terms is open: write a number in place of {limit}")

    def __hash__(self) -> int:
        return hash(self.formula)

    def __str__(self) -> str:
        return str(self.equation)

    def _repr_latex_(self) -> str:
        return self.equation._repr_latex_()


def read_model(
    spec: str | Model,
    x: str | Sequence[str] | None = None,
    known: Known = (),
    columns: Iterable[str] = (),
) -> Model:
    """The model for a catalogue name or an equation in LaTeX. `columns` are a table's names."""
    if isinstance(spec, Model):
        return spec
    settings = tuple(read_settings(known).items())
    return _read(as_latex(spec, "a model"), tuple(texts(x, "x")), settings, frozenset(columns))


@lru_cache(maxsize=128)
def _read(
    spec: str,
    x: tuple[str, ...],
    known: tuple[tuple[str, str | None], ...],
    headers: frozenset[str],
) -> Model:
    listing = _listing(spec)
    settings = read_settings(listing.known) | dict(known)
    chosen = x or [*filter(None, [listing.x])]
    latex, arguments = without_arguments(listing.latex)
    declared = [*settings, *chosen, *(s.name for s in arguments)]
    left, right, noise, by_row = read_sides(latex, declared, headers)
    names = {s.name: s for s in _symbols_of(left, right)}
    if idle := [s for s in arguments if s not in right.free]:
        raise DeriveError(
            f"{left}({idle[0]}) is a function of {idle[0]}, which is not on the right side. "
            "If it is a product, leave out the bracket"
        )
    constants, units = _constants(settings, names, listing)
    if LOG_BASE in names.values():
        constants[LOG_BASE] = None
    rest = [s for s in names.values() if s not in constants]
    tabled = [s for s in rest if s.name in headers or s.name.replace("_", "") in headers]
    predictors = list(dict.fromkeys(named(name, names, "--x") for name in chosen))
    if both := [s for s in predictors if s in constants]:
        raise DeriveError(f"{both[0]} cannot be both a predictor and a known constant")
    candidates = [s for s in rest if s not in predictors]
    if right in candidates and len(left.free.intersection(candidates)) > 1:
        left, right = right, left  # m x + b = y
    measured = _measured(left, right, candidates, tabled)
    rest.remove(measured)
    predictors = predictors or _predictors(rest, tabled, arguments)
    parameters = [s for s in rest if s not in predictors]
    if varying := [s for s in parameters if s in by_row]:
        raise DeriveError(
            f"{varying[0]} is written with the index of a row, so it is no parameter. If it is a "
            "column, name it with --x. For a value in each group of rows, leave out the index and "
            "use --by, with --shared for the other parameters"
        )
    model = Model(
        left, right, measured, tuple(predictors), tuple(parameters), constants,
        spec, listing.name, listing.title, units, noise,
    )  # fmt: skip
    return _checked(model)


def _listing(spec: str) -> Listing:
    return Listing("", "", spec) if "=" in spec else look_up(spec)


def symbols_written(spec: str) -> list[Sym]:
    """The symbols of a model, before their roles are settled."""
    latex, _ = without_arguments(_listing(as_latex(spec, "a model")).latex)
    return _symbols_of(*read_sides(latex, ())[:2])


def _constants(
    settings: Mapping[str, str | None], names: Mapping[str, Sym], listing: Listing
) -> tuple[dict[Sym, Term | None], dict[str, str]]:
    """The values of the known constants, and the units of those that have one."""
    values: dict[Sym, Term | None] = {}
    units = {}
    for name, written in settings.items():
        symbol = named(name, names, "--known")
        kind = KINDS.get(listing.quantities.get(symbol.name, Quantity()).kind)
        values[symbol], units[symbol.name] = (
            (None, "") if written is None else read_constant(name, written, kind)
        )
    return values, {name: unit for name, unit in units.items() if unit}


def _symbols_of(*terms: Term) -> list[Sym]:
    names = (t.name if isinstance(t, Entry) else t for term in terms for t in term.walk())
    free = frozenset().union(*(term.free for term in terms))
    return list(dict.fromkeys(s for s in names if isinstance(s, Sym) and s in free))


def _is_x(name: Sym) -> bool:
    return re.fullmatch(r"x(_\d+)?", name.name) is not None


def _measured(left: Term, right: Term, candidates: list[Sym], tabled: list[Sym]) -> Sym:
    """The likeliest symbol on the left side, or the first of several that are as likely."""
    if not (candidates := [s for s in candidates if s in left.free]):
        raise DeriveError(f"the left side, {left}, has to hold the measured quantity")
    return min(
        candidates,
        key=lambda s: (
            s.name != "y",
            _is_x(s) or s.name == "t",
            s not in tabled,
            s in right.free,
            bool(s.sub),
        ),
    )


def _predictors(names: list[Sym], tabled: list[Sym], arguments: list[Sym]) -> list[Sym]:
    """Those that name columns, the S of `v(S) = …`, x, x₁, x₂…, or t. x₀ is a parameter."""
    if {*arguments} >= {*names}:
        arguments = []  # f(x, a, b) lists the parameters too
    found = (
        [s for s in names if s in tabled]
        or [s for s in names if s in arguments]
        or [s for s in names if s.name == "x"]
        or [s for s in names if _is_x(s) and s.sub != "0"]
        or [s for s in names if s.name == "t"]
    )
    if not found and len(names) == 1:
        raise DeriveError(f"a model needs a predictor and a parameter, but has only {names[0]}")
    if not found and names:
        choices = ", ".join(s.name for s in names)
        raise DeriveError(f"which symbol is the predictor? Name one of {choices} with --x")
    return found


def _solved(model: Model) -> Term:
    """The measured quantity from an equation that does not set it apart."""
    from derive.leastsq.forms.solving import solve

    products = Products([*model.parameters, *model.known, *model.columns])
    with suppress(Exhausted, Rejected), budget(WORK):
        found = solve(products, [(model.response, model.formula)], [model.measured])
        formula = found[model.measured] if found else None
        if formula and follows(model.equation, Context([Relation(model.measured, "=", formula)])):
            return formula
    raise DeriveError(f"{model}: write it with {model.measured} alone on the left side")


def _is_of_one_row(term: Term) -> bool:
    if isinstance(term, Call):
        return term.name == "cases" or OPERATORS[term.name].topic in ("numbers", "events")
    return term in (E, PI) or isinstance(term, Sym | Num | Add | Neg | Mul | Div | Pow)


def _checked(model: Model) -> Model:
    if series := model.series:
        columns = (t.name for t in series.body.walk() if isinstance(t, Entry))
        coefficients = tuple(s for s in dict.fromkeys(columns) if s in model.parameters)
        if len(coefficients) == 1:
            return replace(model, parameters=coefficients)
    for part in (*model.response.walk(), *model.formula.walk()):
        if not _is_of_one_row(part):
            raise DeriveError(f"{part}: a model is a formula for one row of the data")
    if not model.parameters:
        raise DeriveError(f"{model} has no parameter to fit")
    require_few(len(model.parameters))
    if impossible := unmet_condition(model.equation):
        raise DeriveError(f"{model} is never defined: it needs {impossible}")
    if model.measured in model.formula.free or model.response.free & set(model.parameters):
        model = replace(model, response=model.measured, formula=_solved(model))
    if tied := confounded(model.formula, model.parameters, model.predictors):
        if len(tied) == 1:
            raise DeriveError(f"{model}: {tied[0]} has no effect, so no data can determine it")
        listed = f"{', '.join(map(str, tied[:-1]))} and {tied[-1]}"
        word = "".join(map(str, tied))
        hint = rf". If {word} is one name, write \mathrm{{{word}}}" * (word in model.spec)
        hint += r". Euler's number, unless it is raised to a power, is \exp(1)" * (Sym("e") in tied)
        raise DeriveError(
            f"{model}: the parameters {listed} cannot be told apart, because a change in one can "
            "be made up by the rest. Merge them, or fix one with --known" + hint
        )
    return model
