"""Changes of the nonlinear parameters that the linear ones can make up for."""

from collections.abc import Collection, Iterator
from itertools import combinations
from math import prod

from derive.leastsq import Model
from derive.terms import Add, Call, Div, Mul, Neg, Pow, Sym, Term, constant, substitute, summands

PERIODIC = {"sin", "cos", "tan", "cot", "sec", "csc"}
EVEN = {"abs", "cos", "sec", "cosh"}
ODD = {"sgn", "sin", "tan", "cot", "csc", "sinh", "tanh", "arcsin", "arctan", "erf"}


def parity(term: Term, flipped: Collection[Sym]) -> int:
    """1 if the term stays as it is when these symbols change sign, -1 if it changes too, or 0."""
    if term.free.isdisjoint(flipped):
        return 1
    parts = [parity(child, flipped) for child in term.children]
    match term:
        case Sym():
            return -1
        case Mul() | Div() | Neg():
            return prod(parts)
        case Add():
            return parts[0] if len(set(parts)) == 1 else 0
        case Pow(_, exponent) if (k := constant(exponent)) and k.denominator == 1:
            return parts[0] if k % 2 else abs(parts[0])
        case Call(name) if name in EVEN | ODD:
            return parts[0] if name in ODD else abs(parts[0])
    return int(set(parts) == {1})


def is_periodic(model: Model) -> bool:
    """Whether the formula has a wave in it."""
    return any(part.label in PERIODIC for part in model.formula.walk())


def angles(model: Model) -> list[Term]:
    """The arguments of the waves whose frequency is to be fitted."""
    waves = (t.args[0] for t in model.formula.walk() if isinstance(t, Call) and t.name in PERIODIC)
    parts = ((angle, part.free) for angle in waves for part in summands(angle))
    own, data = set(model.nonlinear), set(model.predictors)
    return list(dict.fromkeys(angle for angle, free in parts if free & own and free & data))


def phases(model: Model) -> dict[Sym, Sym]:
    """Each parameter that is a wave's phase, with the wave's amplitude, or else with itself."""
    found = {}
    for wave in model.formula.walk():
        if isinstance(wave, Call) and wave.name in PERIODIC:
            for part in summands(wave.args[0]):
                name = part.children[0] if isinstance(part, Neg) else part
                if isinstance(name, Sym) and name in model.nonlinear:
                    pairs = zip(model.linear, model.basis, strict=True)
                    found[name] = next((p for p, basis in pairs if name in basis.free), name)
    return found


def mirrors(model: Model) -> Iterator[tuple[Sym, Sym]]:
    """Parameters whose sign is free, as a width's is, each with a phase that has to follow."""
    turning = phases(model)
    for name in (p for p in model.nonlinear if p not in turning):
        for other in (name, *turning):
            flipped = {name, other}
            if parity(model.offset, flipped) == 1 and all(parity(b, flipped) for b in model.basis):
                yield name, other
                break


def swaps(model: Model) -> Iterator[tuple[Sym, Sym]]:
    """Pairs that the formula may treat alike, as it does the rates of two decays."""
    for a, b in combinations(model.nonlinear, 2):
        parts = [*model.formula.walk()]
        own = {part for part in parts if a in part.free and b not in part.free and part.children}
        if any(substitute(p, {a: b}) in parts for p in own if p.free & {*model.predictors}):
            yield a, b


def locations(model: Model) -> set[Sym]:
    """Parameters that are only ever taken from a predictor, for which zero is like any value."""
    shifts = [
        part
        for part in model.formula.walk()
        if isinstance(part, Add) and any(summand in model.predictors for summand in part.args)
    ]
    taken = (s.children[0] for shift in shifts for s in shift.args if isinstance(s, Neg))
    return {name for name in taken if isinstance(name, Sym)} | phases(model).keys()


def signed(model: Model) -> list[Sym]:
    """Nonlinear parameters that may have either sign, and draw another kind of curve with each."""
    powers = (part.children for part in model.formula.walk() if isinstance(part, Pow))
    scales = (base.free for base, k in powers if k.free and not isinstance(base, Add))
    settled = locations(model).union(dict(mirrors(model)), *scales)
    return [name for name in model.nonlinear if name not in settled]
