"""A fit program for one model, and the parts that linear and nonlinear programs both need."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from derive.errors import DeriveError
from derive.kernel import Context
from derive.kernel.evaluation import Evaluator
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.programs.form import resource
from derive.programs.formulas import assignments, function, local, nested, shown, violations
from derive.search import follows, prove
from derive.steps.arithmetic import Arithmetic, Monomial, like_terms, monomials
from derive.steps.calculus import derivative
from derive.terms import Derivative, Relation, Sym, Term, constant, number

# In the order of their numbers in C.
STATUSES = {
    "OK": "the fit succeeded",
    "TOO_FEW_ROWS": "there are fewer rows than parameters",
    "NOT_FINITE": "a value is NaN or infinite",
    "BAD_SIGMA": "sigma has to be positive and finite",
    "OUTSIDE_DOMAIN": "the fit needs {conditions}",
    "UNDETERMINED": "{undetermined}",
    "OUT_OF_RANGE": "the fit leaves the range of doubles: choose other units",
    "NO_WAY_BACK": "no values of the parameters give the fitted straight line",
    "NO_START": "give starting values for {nonlinear}",
    "BAD_START": "the model or a derivative is not finite at the starting values",
    "NO_CONVERGENCE": "the fit did not converge: try other starting values",
    "POLE": "the fitted curve has a pole inside the data",
    "WEAK": "the data barely fix the parameters",
}
ROW_STATUSES = "NOT_FINITE", "BAD_SIGMA", "OUTSIDE_DOMAIN"


@dataclass(frozen=True)
class Program:
    """The sources in the program form, and what its header and interface have to say."""

    model: Model
    form: LinearForm | None
    sources: tuple[str, ...]
    conditions: tuple[Relation, ...]  # on each row
    centred: bool
    notes: tuple[str, ...]  # paragraphs on the estimator

    @property
    def iterates(self) -> bool:
        return not (self.form or self.model.is_linear)

    @property
    def with_result(self) -> tuple[str, ...]:
        """The statuses that come with an estimate."""
        return "OK", "POLE", *("UNDETERMINED", "NO_CONVERGENCE", "WEAK") * self.iterates

    @property
    def reasons(self) -> dict[str, str]:
        """What each status means for this model."""
        model = self.model
        undetermined = "the data do not determine the parameters"
        if not self.iterates:
            line = len(model.predictors) == 1 and len(model.parameters) == 2 and self.centred
            lack = (
                f"{shown(self.form.x if self.form else model.predictors[0])} does not vary enough"
            )
            cause = lack if len(model.predictors) == 1 else "the terms depend on one another"
            undetermined = f"{'the slope is not determined' if line else undetermined}: {cause}"
        words = {
            "conditions": " and ".join(map(shown, self.conditions)),
            "nonlinear": ", ".join(map(shown, model.nonlinear)),
            "undetermined": undetermined,
        }
        return {status: reason.format(**words) for status, reason in STATUSES.items()}


def sources(model: Model, algorithms: Sequence[str], constants: Mapping[str, object]) -> list[str]:
    """The algorithms, with the constants that they need and the model's own function."""
    zeros, (x, *others) = denominators(model), model.predictors
    constants = {
        "PARAMETERS": len(model.parameters),
        "PREDICTORS": len(model.predictors),
        "DENOMINATORS": len(zeros),
        "CURVED_DENOMINATOR": not others and any(x in slope(zero, x).free for zero in zeros),
        "PI": 3.141592653589793,
        **{local(name): value for name, value in _known(model)},
        **constants,
        **{status: k for k, status in enumerate(STATUSES)},
    }
    point = parameter_loads(model) | {x: f"point[{k}]" for k, x in enumerate(model.predictors)}
    signature = "parameters: float[PARAMETERS], point: float[PREDICTORS]) -> float"
    functions = [
        function(
            f"model({signature}",
            "The right side of the model.",
            assignments([("return {}", model.formula)], point),
        ),
        function(
            f"denominator(which: int, {signature}",
            "What the model divides by.",
            cases("which", [assignments([("return {}", zero)], point) for zero in zeros]),
        ),
    ]
    written = (resource(f"algorithms/{name}.py") for name in ("common", "poles", *algorithms))
    lines = (f"{name} = {value!r}" for name, value in constants.items())
    return ["\n".join(lines), *written, *functions]


def _known(model: Model) -> Iterator[tuple[Sym, float]]:
    for name in model.known:
        yield name, float(Evaluator({}).value(Context().unfold(model.valued(name))))


def require_defined(model: Model) -> None:
    """Refuse a model that the values of its constants leave undefined for any data."""
    for condition in Context().conditions_of(model.equation):
        if condition.free <= model.known.keys():
            left, right = map(model.valued, (condition.left, condition.right))
            if not follows(Relation(left, condition.op, right)):
                raise DeriveError(f"{model} is defined only if {condition}")


def parameter_loads(model: Model) -> dict[Sym, str]:
    return {name: f"real(parameters[{k}])" for k, name in enumerate(model.parameters)}


def over_rows(model: Model, results: Sequence[tuple[str, Term]], **options: object) -> list[str]:
    """A loop over a block, which loads the columns and then runs `assignments`."""
    sources = [*(f"data.x[{k}][row]" for k in range(len(model.predictors))), "data.y[row]"]
    loads = dict(zip(model.columns, sources, strict=True))
    lines = assignments(results, loads, **options)  # type: ignore[arg-type]
    return ["for slot, row in rows(span):", *nested(lines)]


def column(model: Model, index: int, term: Term) -> tuple[str, Term]:
    """For `over_rows`: fill a column of the block, even with a term that holds no data."""
    same = term.free.isdisjoint(model.columns)
    return f"block[{index}][slot] = " + ("repeated({}, span)" if same else "{}"), term


def cases(selector: str, bodies: Sequence[list[str]]) -> list[str]:
    """Run the body that the selector numbers."""
    if len(bodies) < 2:
        return [line for body in bodies for line in body]
    heads = [f"{'elif' if k else 'if'} {selector} == {k}:" for k in range(len(bodies) - 1)]
    branches = zip([*heads, "else:"], bodies, strict=True)
    return [line for head, body in branches for line in (head, *nested(body))]


def row_conditions(model: Model, *terms: Term) -> tuple[Relation, ...]:
    """The conditions on each row under which the terms are defined, less those always met."""
    found = dict.fromkeys(c for term in terms for c in Context().conditions_of(term))
    own = (c for c in found if not c.free.isdisjoint(model.columns))
    fixed = (c for c in own if c.free.isdisjoint(model.parameters))
    # The kernel defines sgn u as u / (|u| + δ), with a δ that keeps the denominator from zero.
    plain = (c for c in fixed if not any(part.label == "delta" for part in c.left.walk()))
    return tuple(c for c in plain if not follows(c))


def guard(model: Model, always: Sequence[Relation], strictly: Sequence[Relation] = ()) -> str:
    tests = violations(always, "return row")
    if strictly:
        tests += [("if not isfinite({}):\n    return row", part) for part in _data_factors(model)]
    lines = over_rows(model, tests) if tests else []
    if strictly:
        lines += ["if strict:", *nested(over_rows(model, violations(strictly, "return row")))]
    header = "outside_domain(data: Data, span: Span, strict: bool) -> Size"
    return function(header, "A row at which a formula has no value, or -1.", [*lines, "return -1"])


def _data_factors(model: Model) -> list[Term]:
    """Factors such as the ln x of a ln x, which no parameters can make up for where they fail."""
    parts = (
        summand.split(lambda part: part.free.isdisjoint(model.parameters))[1]
        for summand in monomials(model.formula)
    )
    factors = dict.fromkeys(map(Arithmetic(Context()).written, parts))
    return [factor for factor in factors if row_conditions(model, factor)]


def denominators(model: Model) -> list[Term]:
    """The factors that may not vanish, and whose zeros move with the parameters."""
    conditions = Context().conditions_of(model.formula)
    # What has to be positive, like the base of a power, can touch zero inside |u| or u².
    strict = (c for c in conditions if c.op in "≠>")
    bases = (base for c in strict for base in _bases(c.left) if c.op == "≠" or base != c.left)
    moving = (base for base in bases if not base.free.isdisjoint(model.parameters))
    return list(dict.fromkeys(b for b in moving if not b.free.isdisjoint(model.predictors)))


def _bases(term: Term) -> Iterator[Term]:
    """Terms that change sign, as a rule, where this one is zero."""
    for base, _ in Monomial.of(term).powers:
        yield from _bases(base.children[0]) if base.label in ("abs", "sqrt") else [base]


def proved(left: Term, right: Term) -> Term:
    """The right side of the theorem that the two are equal."""
    return prove(Relation(left, "=", right)).statement.right


def slope(term: Term, variable: Sym) -> Term:
    """The derivative, over one denominator where that cancels something."""
    if variable not in term.free:
        return number(0)
    found = derivative(term, variable, Context())
    tidy = min(found, _factored(found), key=lambda t: sum(len(part.children) for part in t.walk()))
    return proved(Derivative(term, (variable,)), tidy)


def _factored(term: Term) -> Term:
    """The sum with the lowest whole power of each base taken out, and the rest multiplied out."""
    arithmetic, parts = Arithmetic(Context()), monomials(term)
    powers = [{base: constant(exponent) or 0 for base, exponent in part.powers} for part in parts]
    bases: Iterable[Term] = dict.fromkeys(base for each in powers for base in each)
    lowest = ((base, min(each.get(base, 0) for each in powers)) for base in bases)
    common = Monomial(powers=tuple((base, number(k)) for base, k in lowest if k))
    opened = (arithmetic.multiply_out(arithmetic.written(part / common)) for part in parts)
    rest = like_terms(summand for part in opened for summand in monomials(part))
    return (
        arithmetic.written(common * Monomial.of(arithmetic.total(rest))) if len(rest) < 2 else term
    )
