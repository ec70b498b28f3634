"""What a program needs to fit many data sets at once."""

from dataclasses import replace

from derive.errors import DeriveError
from derive.programs import symmetries
from derive.programs.formulas import assignments, local, spliced
from derive.programs.parts import algorithms, constants, filled, labels
from derive.programs.program import Program
from derive.programs.proving import denominators, is_rugged, needs_limits, residual, slope
from derive.terms import sub

MAX_PARAMETERS = 12


def with_lanes(program: Program) -> Program:
    model = program.model
    if len(model.parameters) > MAX_PARAMETERS:
        raise DeriveError(f"--many is for models of at most {MAX_PARAMETERS} parameters")
    bases = dict(zip(model.linear, model.basis, strict=True))
    slopes = [bases.get(name) or slope(model.formula, name) for name in model.parameters]
    mirrored = {name for name, phase in symmetries.mirrors(model) if name == phase}
    sized = set(model.nonlinear) - symmetries.locations(model)
    scanned = 0 < len(model.nonlinear) <= 2 and not symmetries.angles(model)
    known = {
        "ITERATES": program.iterates,
        "SEARCHED": tuple(int(name in model.nonlinear) for name in model.parameters),
        "MIRRORED": tuple(int(name in mirrored) for name in model.parameters),
        "SIZED": tuple(j for j, name in enumerate(model.parameters) if name in sized),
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
    parts = [
        constants(known),
        *algorithms("many"),
        spliced(
            "lane_slopes()",
            assignments(filled(model, [*slopes, residual(model)], "") + signs, row | trial),
        ),
        spliced("lane_basis()", assignments(basis, row | guess)),
        spliced("tabulate()", (f"table[{j}][t] = {local(name)}" for j, name in places.items())),
    ]
    sides = labels([*model.parameters, "r"])
    names = {**program.labels, "SIDES": sides, "PARAMETERS": sides[:-1]}
    return replace(program, sources=(*program.sources, *parts), labels=names)
