"""A model: what is measured, what is set, what is known, and what is to be fitted."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cached_property

from derive.errors import DeriveError
from derive.kernel import Context, Exhausted, budget
from derive.leastsq.catalogue import Listing, look_up
from derive.leastsq.forms.products import WORK, Products
from derive.leastsq.forms.solving import solve
from derive.leastsq.parameters import Split, confounded, split
from derive.reading import read_relation, read_term
from derive.search import follows
from derive.terms import (
    LOG_BASE,
    ONE,
    Binder,
    Derivative,
    E,
    Entry,
    Mul,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    at_row,
    constant,
    fresh,
    neg,
    number,
    power,
    rewrite,
    substitute,
    text,
)

MAX_PARAMETERS = 200

Known = Iterable[str] | Mapping[str, object]


@dataclass(frozen=True)
class Model:
    """`response = formula`. The response holds the measured column, and never a parameter."""

    response: Term
    formula: Term
    measured: Sym
    predictors: tuple[Sym, ...]
    parameters: tuple[Sym, ...]
    known: Mapping[Sym, Term | None] = field(default_factory=dict, hash=False)
    spec: str = ""
    name: str = ""
    title: str = ""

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
    def series(self) -> Sum | None:
        """The formula, if it is a sum of symbolic length such as Σ aₖ xᵏ."""
        return self.formula if isinstance(self.formula, Sum) else None

    @cached_property
    def _split(self) -> Split:
        return split(self.formula, () if self.series else self.parameters)

    @property
    def linear(self) -> tuple[Sym, ...]:
        """Parameters such that the formula is `offset + Σ parameter · basis`."""
        return tuple(self._split.basis)

    @property
    def basis(self) -> tuple[Term, ...]:
        return tuple(self._split.basis.values())

    @property
    def offset(self) -> Term:
        return self._split.offset

    @property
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
    listing = Listing("", "", spec) if "=" in spec else look_up(spec)
    settings = _settings(listing.known) | _settings(known)
    left, right = _sides(listing.latex, charge="e" in settings)
    names = {s.name: s for s in symbols_of(left, right)}
    constants = {_named(name, names, "--known"): value for name, value in settings.items()}
    if LOG_BASE in names.values():
        constants[LOG_BASE] = None
    rest = [s for s in names.values() if s not in constants]
    tabled = [s for s in rest if s.name in set(columns)]
    chosen = [x] if isinstance(x, str) else list(x or filter(None, [listing.x]))
    predictors = list(dict.fromkeys(_named(name, names, "--x") for name in chosen))
    if both := [s for s in predictors if s in constants]:
        raise DeriveError(f"{both[0]} cannot be both a predictor and a known constant")
    candidates = [s for s in rest if s not in predictors]
    if right in candidates and len(left.free.intersection(candidates)) > 1:
        left, right = right, left  # m x + b = y
    measured = _measured(left, right, candidates, tabled)
    rest.remove(measured)
    predictors = predictors or _predictors(rest, tabled)
    parameters = [s for s in rest if s not in predictors]
    model = Model(
        left, right, measured, tuple(predictors), tuple(parameters), constants,
        spec, listing.name, listing.title,
    )  # fmt: skip
    return _checked(model)


def symbols_of(*terms: Term) -> list[Sym]:
    """The free symbols, in the order in which they are written."""
    names = (t.name if isinstance(t, Entry) else t for term in terms for t in term.walk())
    free = frozenset().union(*(term.free for term in terms))
    return list(dict.fromkeys(s for s in names if isinstance(s, Sym) and s in free))


def _sides(latex: str, charge: bool) -> tuple[Term, Term]:
    """Both sides with bare columns, and with sums of a fixed length written out."""
    # In `f(x) = …` the bracket only lists the predictors.
    argument = r"\s*(?:\\left)?\((?:[\w\s,{}]|\\[a-zA-Z]+)+?(?:\\right)?\)\s*="
    relation = read_relation(re.sub(rf"^\s*([a-zA-Z](?:_\w|_{{\w+}})?){argument}", r"\1 =", latex))
    if relation.op != "=":
        raise DeriveError(f"{relation}: a model is an equation")
    # `y_i = …` is about row i, but elsewhere a subscript i is part of a name, as in K_i.
    free = [row.index for row in relation.rows]
    rows = [i for i in free if i in relation.left.free and i in relation.right.free]

    def plain(term: Term) -> Term:
        match term:
            case Entry(name, (row,)) if row in rows:
                return name
            case Entry(name, args) if all(isinstance(a, Num) or a in free for a in args):
                return replace(name, sub=name.sub + "".join(map(text, args)))
            case Pow(base, Num(value, 0)) if value < 2:
                return power(base, int(value))
            case Pow(Sym("e", ""), exponent) if charge:
                return Pow(E, exponent)
            case Mul(args) if ONE in args[1:]:
                return args[0] if len(args) == 2 else term
            case Sum(over) if not over.lower.free | over.upper.free:
                lower, upper = (int(constant(end) or 0) for end in (over.lower, over.upper))
                _require_few(upper - lower + 1)
                return add(
                    *(rewrite(at_row(term, number(k)), plain) for k in range(lower, upper + 1))
                )
            case Derivative():
                raise DeriveError(f"{term}: give the measured rate a letter of its own")
        return Sym("e") if charge and term == E else term

    return rewrite(relation.left, plain), rewrite(relation.right, plain)


def _settings(known: Known) -> dict[str, Term | None]:
    if isinstance(known, Mapping):
        pairs = [(name, None if value is None else str(value)) for name, value in known.items()]
    else:
        parts = (item.partition("=") for item in ([known] if isinstance(known, str) else known))
        pairs = [(name, value if sign else None) for name, sign, value in parts]
    return {name.strip(): value if value is None else _value(name, value) for name, value in pairs}


def _value(name: str, written: str) -> Term:
    """A number as a program or as LaTeX writes it."""
    try:
        value = Decimal(written)
    except InvalidOperation:
        if written.strip() and not (term := read_term(written)).free:
            return term
        value = Decimal("NaN")
    if not value.is_finite() or abs(value.adjusted()) > 300:
        raise DeriveError(f"--known {name}: {written!r} is not a finite number")
    shift = value.adjusted() if value and abs(value.adjusted()) > 5 else 0
    places = max(0, shift - int(value.as_tuple().exponent))
    digits: Term = Num(abs(Fraction(value)) / Fraction(10) ** shift, places)
    size = Mul((digits, Pow(number(10), number(shift)))) if shift else digits
    return neg(size) if value < 0 else size


def _named(name: str, names: Mapping[str, Sym], option: str) -> Sym:
    """The symbol with this plain name, or written so in LaTeX."""
    found = names.get(name) or (read_term(name) if not re.fullmatch(r"\w*", name, re.A) else None)
    if not (isinstance(found, Sym) and found in names.values()):
        raise DeriveError(f"{option} {name}: the model has no such symbol, only {', '.join(names)}")
    return found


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


def _predictors(names: list[Sym], tabled: list[Sym]) -> list[Sym]:
    """The symbols that name columns, or else x, x₁, x₂…, or else t. Beside x, x₀ is a parameter."""
    found = (
        [s for s in names if s in tabled]
        or [s for s in names if s.name == "x"]
        or [s for s in names if _is_x(s) and s.sub != "0"]
        or [s for s in names if s.name == "t"]
    )
    if not found and names:
        choices = ", ".join(s.name for s in names)
        raise DeriveError(f"which symbol is the predictor? Name one of {choices} with --x")
    return found


def _require_few(count: int) -> None:
    if count > MAX_PARAMETERS:
        raise DeriveError(f"the model has more than the limit of {MAX_PARAMETERS} parameters")


def _solved(model: Model) -> Term:
    """The measured quantity from an equation that does not set it apart."""
    products = Products([*model.parameters, *model.known, *model.columns])
    with suppress(Exhausted), budget(WORK):
        formula = solve(products, model.response, model.formula, model.measured)
        if formula and follows(model.equation, Context([Relation(model.measured, "=", formula)])):
            return formula
    raise DeriveError(f"{model}: write it with {model.measured} alone on the left side")


def _checked(model: Model) -> Model:
    if series := model.series:
        columns = (t.name for t in series.body.walk() if isinstance(t, Entry))
        coefficients = tuple(s for s in dict.fromkeys(columns) if s in model.parameters)
        if len(coefficients) == 1:
            return replace(model, parameters=coefficients)
    for part in (*model.response.walk(), *model.formula.walk()):
        if isinstance(part, Binder | Entry):
            raise DeriveError(f"{part}: a model is a formula for one row of the data")
    if not model.parameters:
        raise DeriveError(f"{model} has no parameter to fit")
    _require_few(len(model.parameters))
    if model.measured in model.formula.free or model.response.free & set(model.parameters):
        model = replace(model, response=model.measured, formula=_solved(model))
    if tied := confounded(model.formula, model.parameters, model.predictors):
        if len(tied) == 1:
            raise DeriveError(f"{model}: {tied[0]} has no effect, so no data can determine it")
        listed = f"{', '.join(map(str, tied[:-1]))} and {tied[-1]}"
        raise DeriveError(
            f"{model}: the parameters {listed} cannot be told apart, because a change in one can "
            "be made up by the rest. Merge them, or fix one with --known"
        )
    return model
