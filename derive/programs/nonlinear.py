"""The program for a model with parameters that do not enter linearly."""

from collections.abc import Iterator
from itertools import combinations, pairwise, permutations

from derive.leastsq import Model
from derive.programs import symmetries
from derive.programs.basis import placeholder
from derive.programs.formulas import assignments, local, shown, spliced
from derive.programs.guessing import Guesser
from derive.programs.parts import (
    algorithms,
    common,
    constants,
    filled,
    guard,
    in_row,
    labels,
    one_row,
)
from derive.programs.program import Options, Program
from derive.programs.proving import (
    denominators,
    is_rugged,
    needs_limits,
    residual,
    row_conditions,
    slope,
)
from derive.terms import ONE, Sym, mul, sub, substitute, summands

UNROLLED = 4  # parameters


def nonlinear_program(model: Model, options: Options) -> Program:
    order = (*model.linear, *model.nonlinear)
    always = row_conditions(model, model.response)
    strictly = [c for c in row_conditions(model, model.formula) if c not in always]
    slopes = [*model.basis, *(slope(model.formula, name) for name in model.nonlinear)]
    level = placeholder("level", 0)
    known = {
        "TERMS": len(order),
        "LINEAR": len(model.linear),
        "SMALL": len(order) <= UNROLLED,
        "ORDER": tuple(map(model.parameters.index, order)),
        "REORDERED": order != model.parameters,
        "LIMITS": needs_limits(model),
        "STRICT": bool(strictly),
    }
    parts = [
        constants(known),
        *common(model, order),
        *algorithms("nonlinear", "starting", "judging"),
        spliced("slopes()", in_row(model, filled(model, [*slopes, residual(model)]))),
        spliced(
            "response()",
            in_row(model, filled(model, [ONE, sub(model.response, level)]), {level: "level"}),
        ),
        spliced(
            "first_response()",
            assignments(
                [("level = number({})", model.response)], {}, one_row(model, "0"), stem="v"
            ),
        ),
        spliced("stretch()", []),
        guard(model, always, strictly),
        *_search(model, order),
    ]
    searched, solved = (", ".join(map(shown, names)) for names in (model.nonlinear, model.linear))
    note = (
        f"Estimator: least squares, by Levenberg-Marquardt in {searched} with the exact Jacobian."
    )
    note += f" Each step solves for {solved} in closed form." * bool(solved)
    note += " Without a start, it searches for one."
    initials = [word[0] for word in labels([*order, "r"])]
    short = labels(initials if len(set(initials)) == len(initials) else [*order, "r"])
    names = {
        "TERMS": short[:-1],
        "WIDTH": short,
        "SIFTED": (*short[: len(model.linear)], short[-1]),
        "DENOMINATORS": tuple(map(str, range(1, 1 + len(denominators(model))))),
        "PAIR": ("1", "y"),
    }
    return Program(model, None, options, tuple(parts), names, (*always, *strictly), True, note)


def _search(model: Model, order: tuple[Sym, ...]) -> Iterator[str]:
    """What `algorithms/starting.py` needs."""
    mirrors, angles = dict(symmetries.mirrors(model)), symmetries.angles(model)
    twins = {
        "SIGNS": mirrors.items(),
        "SWAPS": symmetries.swaps(model),
        "PHASES": symmetries.phases(model).items(),
    }
    tables = {key: tuple(tuple(map(order.index, p)) for p in pairs) for key, pairs in twins.items()}
    guesser, plans, rugged = Guesser(model, mirrors), _plans(model, order), is_rugged(model)
    waves = any("fastest" in line for line in guesser.lines)
    yield constants({**tables, "TWINS": any(tables.values()), "WAVES": waves, "RUGGED": rugged})
    yield constants({"PLANS": len(plans), "SOURCES": sum(plans, ())})
    splits = max(map(max, plans)) >= len(order)
    scaling = [
        j for j, basis in enumerate(model.basis) if splits and basis.free & {*model.nonlinear}
    ]
    yield constants({"SPLITS": splits, "ALIKE": (*pairwise(scaling),)})
    count = len(model.nonlinear)
    patience = min(min(count, 4) * len(plans) + 4 * count * (1 + 2 * waves), 200)
    yield (
        f"# rows that the search sees\n"
        f"SAMPLE = {1024 if rugged else 256}\n# in a batch\nGUESSES = {128 if rugged else 48}\n"
        f"# batches that find nothing lower end the search\nPATIENCE = {patience}"
    )
    yield spliced("guess()", guesser.lines)
    chosen = (f"values[{order.index(p)}] = chosen({local(p)})" for p in model.nonlinear)
    yield spliced("choose()", chosen)
    unit = placeholder("unit", 0)
    columns = filled(model, [*model.basis, mul(unit, sub(model.response, model.offset))])
    yield spliced("basis()", in_row(model, columns, {unit: "unit"}))
    ends = [
        {x: placeholder(end, k) for k, x in enumerate(model.predictors)} for end in ("low", "high")
    ]
    inline = {s: f"real({s.base[1:]}[{s.sub}])" for end in ends for s in end.values()}
    turns = (sub(*(substitute(angle, end) for end in ends)) for angle in angles)
    tests = [("trial.norm = INFINITY if abs({}) > fastest else trial.norm", turn) for turn in turns]
    yield spliced("aliased()", assignments(tests, {}, inline))


def _plans(model: Model, order: tuple[Sym, ...]) -> list[tuple[int, ...]]:
    """For each round, the parameter whose best value each one takes, or -1 for a fresh guess.

    A round guesses all, or those of one or two terms, or a single one; or two terms change places;
    or a term is split, as when one peak has covered two: it and another are guessed near its
    values. A place that is counted on from the last stands for such a guess.
    """
    every = frozenset(model.nonlinear)
    parts = (part.free & every for part in (*model.basis, *summands(model.offset)))
    terms = [*dict.fromkeys(filter(None, parts))][:8]
    singles = [frozenset([name]) for name in model.nonlinear]
    fresh = dict.fromkeys([every, *terms, *(a | b for a, b in combinations(terms, 2)), *singles])
    plans = [tuple(-1 if p in group else j for j, p in enumerate(order)) for group in fresh]
    places = [p for p in model.nonlinear if p in symmetries.locations(model)][:4]
    for a, b in combinations(places, 2):
        moved = {p: -1 for term in terms if term & {a, b} for p in term}
        moved |= {a: order.index(b), b: order.index(a)}
        plans.append(tuple(moved.get(p, j) for j, p in enumerate(order)))
    for wide, idle in permutations(terms[:5], 2):
        ours, theirs = ([p for p in order if p in term] for term in (wide, idle))
        if len(ours) == len(theirs) > 1 and not wide & idle:
            sources = dict(zip(ours + theirs, ours * 2, strict=True))
            moved = {p: len(order) + order.index(source) for p, source in sources.items()}
            plans.append(tuple(moved.get(p, j) for j, p in enumerate(order)))
    return plans
