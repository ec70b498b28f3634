"""The program for a model with parameters that do not enter linearly."""

from collections.abc import Iterable, Iterator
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
)
from derive.programs.program import Options, Program
from derive.programs.proving import (
    breaks,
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
    known = {
        "TERMS": len(order),
        "LINEAR": len(model.linear),
        "SMALL": len(order) <= UNROLLED,
        "ORDER": tuple(map(model.parameters.index, order)),
        "REORDERED": order != model.parameters,
        "LIMITS": needs_limits(model),
        "KINKED": not model.nonlinear[1:] and breaks(model) == {"corner"},
        "SMOOTH": not breaks(model),
        "THOROUGH": options.thorough,
        "STRICT": bool(strictly),
    }
    parts = [
        constants(known),
        *common(model, order),
        *algorithms("nonlinear", "starting", "judging"),
        spliced("slopes()", in_row(model, filled(model, [*slopes, residual(model)]))),
        spliced("response()", in_row(model, filled(model, [ONE, model.response]))),
        spliced("stretch()", []),
        guard(model, always, strictly),
        *_search(model, order, options.thorough or is_rugged(model)),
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


def _search(model: Model, order: tuple[Sym, ...], rugged: bool) -> Iterator[str]:
    """What `algorithms/starting.py` needs."""
    mirrors, angles = dict(symmetries.mirrors(model)), symmetries.angles(model)
    twins = {
        "SIGNS": mirrors.items(),
        "SWAPS": symmetries.swaps(model),
        "PHASES": symmetries.phases(model).items(),
    }
    tables = {key: tuple(tuple(map(order.index, p)) for p in pairs) for key, pairs in twins.items()}
    flipped = symmetries.signed(model) if 1 < len(model.nonlinear) <= 4 else []
    guesser, plans = Guesser(model, mirrors), _plans(model, order, flipped)
    waves = any("fastest" in line for line in guesser.lines)
    yield constants({**tables, "TWINS": any(tables.values()), "WAVES": waves, "RUGGED": rugged})
    yield constants({"PLANS": len(plans), "FLIPS": len(flipped), "SOURCES": sum(plans, ())})
    splits = any(source // len(order) == 1 for plan in plans for source in plan)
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


def _plans(model: Model, order: tuple[Sym, ...], flipped: Iterable[Sym]) -> list[tuple[int, ...]]:
    """For each round of the search, where each parameter's value comes from, as in `SOURCES`."""
    every, count = frozenset(model.nonlinear), len(order)
    place = {name: j for j, name in enumerate(order)}
    parts = (part.free & every for part in (*model.basis, *summands(model.offset)))
    terms = [*dict.fromkeys(filter(None, parts))][:8]
    singles = [frozenset([name]) for name in model.nonlinear]
    groups = dict.fromkeys([every, *terms, *(a | b for a, b in combinations(terms, 2)), *singles])
    # All are guessed afresh, or those of one or two terms, or a single one.
    plans = [dict.fromkeys(group, -1) for group in groups]
    # A lopsided step, such as Weibull's, has a second valley with its exponent's sign turned.
    plans[1:1] = [plans[0] | {name: 2 * count + place[name]} for name in flipped]
    # Two terms change places.
    for a, b in combinations([p for p in order if p in symmetries.locations(model) & every][:4], 2):
        fresh = {p: -1 for term in terms if term & {a, b} for p in term}
        plans.append(fresh | {a: place[b], b: place[a]})
    # A term is split, as where one peak has covered two.
    for wide, idle in permutations(terms[:5], 2):
        ours, theirs = ([p for p in order if p in term] for term in (wide, idle))
        if len(ours) == len(theirs) > 1 and not wide & idle:
            pairs = zip(ours + theirs, ours * 2, strict=True)
            plans.append({name: count + place[source] for name, source in pairs})
    return [tuple((place | plan).values()) for plan in plans]
