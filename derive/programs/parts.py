"""The pieces of the program form that linear and nonlinear programs both make from a model."""

import math
from collections.abc import Iterator, Mapping, Sequence

from derive.kernel import Context
from derive.kernel.evaluation import Evaluator
from derive.leastsq.model import Model
from derive.programs.form import resource
from derive.programs.formulas import assignments, function, local, nested, violations
from derive.programs.program import STATUSES
from derive.programs.proving import data_factors, denominators, slope
from derive.terms import Relation, Sym, Term


def sources(model: Model, algorithms: Sequence[str], constants: Mapping[str, object]) -> list[str]:
    """The algorithms, with the constants that they need and the model's own function."""
    zeros, (x, *others) = denominators(model), model.predictors
    constants = {
        "PARAMETERS": len(model.parameters),
        "PREDICTORS": len(model.predictors),
        "DENOMINATORS": len(zeros),
        "CURVED_DENOMINATOR": not others and any(x in slope(zero, x).free for zero in zeros),
        "PI": math.pi,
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


def parameter_loads(model: Model) -> dict[Sym, str]:
    return {name: f"real(parameters[{k}])" for k, name in enumerate(model.parameters)}


def over_rows(
    model: Model,
    results: Sequence[tuple[str, Term]],
    inline: Mapping[Sym, str] | None = None,
    kind: str = "float",
) -> list[str]:
    """A loop over a block, which loads the columns and then runs `assignments`."""
    places = [*(f"data.x[{k}][row]" for k in range(len(model.predictors))), "data.y[row]"]
    loads = dict(zip(model.columns, places, strict=True))
    lines = assignments(results, loads, inline, kind)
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


def guard(model: Model, always: Sequence[Relation], strictly: Sequence[Relation] = ()) -> str:
    """The check of each row. Where a `strictly` fails, the model may still have a limit."""
    tests = violations(always, "return row")
    if strictly:
        tests += [("if not isfinite({}):\n    return row", part) for part in data_factors(model)]
    lines = over_rows(model, tests) if tests else []
    if strictly:
        lines += ["if strict:", *nested(over_rows(model, violations(strictly, "return row")))]
    header = "outside_domain(data: Data, span: Span, strict: bool) -> Size"
    return function(header, "A row at which a formula has no value, or -1.", [*lines, "return -1"])
