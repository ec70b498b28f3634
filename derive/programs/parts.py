"""The pieces of the program form that linear and nonlinear programs both make from a model."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from derive.kernel import Context, Evaluator
from derive.leastsq.model import Model
from derive.programs.compiler.form import resource
from derive.programs.formulas import (
    assignments,
    function,
    local,
    nested,
    spliced,
    unmarked,
    violations,
)
from derive.programs.program import STATUSES
from derive.programs.proving import data_factors, denominators, is_rational, slope
from derive.terms import ZERO, Relation, Sym, Term, call


def constants(values: Mapping[str, object]) -> str:
    return "\n".join(f"{name} = {value!r}" for name, value in values.items())


def algorithms(*names: str) -> list[str]:
    return [resource(f"algorithms/{name}.py") for name in names]


def common(model: Model, order: Sequence[Sym]) -> list[str]:
    """What every program has. Arrays of `values` hold the parameters in this order."""
    zeros, (x, *others) = denominators(model), model.predictors
    known = {
        "PARAMETERS": len(model.parameters),
        "PREDICTORS": len(model.predictors),
        "DENOMINATORS": len(zeros),
        "CURVED": not others and any(x in slope(zero, x).free for zero in zeros),
        "REMOVABLE": not is_rational(model.formula, model.predictors),
        "PI": math.pi,
        **{local(name): value for name, value in _known(model)},
    }
    loads = {name: f"real(values[{k}])" for k, name in enumerate(order)}
    point = loads | {x: f"point[{k}]" for k, x in enumerate(model.predictors)}
    signature = "values: float[PARAMETERS], point: float[PREDICTORS]) -> float"
    signs = [(f"sign[{k}] = {{}}", call("sgn", zero)) for k, zero in enumerate(zeros)]
    changes = [(f"if sign[{k}] * ({{}}) < 0.0:\n    return True", z) for k, z in enumerate(zeros)]
    return [
        constants(known),
        "\n".join(f"# A status.\n{status} = {k}" for k, status in enumerate(STATUSES)),
        *algorithms("common", "poles", "special"),
        function(
            f"model({signature}",
            "The right side of the model.",
            assignments([("return {}", model.formula)], point),
        ),
        function(
            f"denominator(which: int, {signature}",
            "What the model divides by.",
            _cases("which", [assignments([("return {}", zero)], point) for zero in zeros]),
        ),
        spliced("load(values)", (f"{local(name)} = {place}" for name, place in loads.items())),
        spliced("first_signs()", assignments(signs, {}, places(model, "0"), stem="v")),
        spliced("check_signs()", in_row(model, changes)),
    ]


def _known(model: Model) -> Iterator[tuple[Sym, float]]:
    for name in model.known:
        yield name, float(Evaluator({}).value(Context().unfold(model.valued(name))))


def labels(words: Iterable[Sym | str]) -> tuple[str, ...]:
    """For the entries of arrays: the words, or else numbers if two of them are alike."""
    short = [w if isinstance(w, str) else unmarked(local(w)).replace("_", "") for w in words]
    return tuple(short if len(set(short)) == len(short) else map(str, range(len(short))))


def places(model: Model, row: str = "row") -> dict[Sym, str]:
    """Where each column's value is."""
    found = [*(f"data.x[{k}][{row}]" for k in range(len(model.predictors))), f"data.y[{row}]"]
    return dict(zip(model.columns, found, strict=True))


def one_row(model: Model, row: str) -> dict[Sym, str]:
    return {name: f"real({place})" for name, place in places(model, row).items()}


def in_row(
    model: Model,
    results: Sequence[tuple[str, Term]],
    inline: Mapping[Sym, str] | None = None,
    stem: str = "u",
) -> list[str]:
    """`assignments` that first load a row of the data."""
    return assignments(results, places(model), inline, stem=stem)


def filled(model: Model, terms: Iterable[Term], place: str = "[i]") -> list[tuple[str, Term]]:
    """For `assignments`: fill the columns, even with a term that holds no data."""
    values = (("repeated({})" if t.free.isdisjoint(model.columns) else "{}", t) for t in terms)
    return [(f"column[{k}]{place} = {value}", term) for k, (value, term) in enumerate(values)]


def _cases(selector: str, bodies: Sequence[list[str]]) -> list[str]:
    """Run the body that the selector numbers."""
    if len(bodies) < 2:
        return [line for body in bodies for line in body]
    heads = [f"{'elif' if k else 'if'} {selector} == {k}:" for k in range(len(bodies) - 1)]
    branches = zip([*heads, "else:"], bodies, strict=True)
    return [line for head, body in branches for line in (head, *nested(body))]


def guard(model: Model, always: Sequence[Relation], strictly: Sequence[Relation] = ()) -> str:
    """The check of a row. Where a `strictly` fails, the model may still have a limit."""
    refusal = "fit.row = row\n    return OUTSIDE_DOMAIN"
    tests = violations(always, refusal)
    if strictly:
        tests += [(f"if not isfinite({{}}):\n    {refusal}", part) for part in data_factors(model)]
    for line, side in violations(strictly, refusal):
        tests.append((line.replace("if ", "if strict and ", 1), side))
    return spliced("check_row()", in_row(model, [test for test in tests if test[1] != ZERO]))
