"""The routine steps between the two ends of a chain: both are worked on until they meet."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, cast

from derive.errors import DeriveError
from derive.kernel import budget
from derive.kernel.rules import assumption
from derive.steps import rules
from derive.steps.arithmetic import shape
from derive.steps.chains import Line, Move, Rule, Setting
from derive.steps.lines import sides
from derive.steps.matrices import is_zeros
from derive.terms import ZERO, Definition, Derivative, Term

_MOST_LINES = 120  # that are worked on, from each end
_WIDEST = 120  # characters: a longer line explains nothing
_STEP = 25  # what a line costs a reader, beyond its characters
_WORK = 200_000  # for one rule

Routine = Sequence[tuple[Rule, str]]


def _differentiate(line: Line, setting: Setting) -> Move:
    """Only once names are written out and logarithms taken apart, or the step would be a leap."""
    if rules.log_laws(line, setting).line != line:
        return Move(line)
    for term in (t for side in sides(line) for t in side.walk() if isinstance(t, Derivative)):
        names = (d.head for d in setting.context.definitions if d.name in term.body.free)
        if any(setting.context.unfold(name).free >= term.variables[0].free for name in names):
            return Move(line)
    return rules.differentiate(line, setting)


# Each routine rule, with the reason for taking it backwards. No reason means that its own will do.
ROUTINE: Routine = [
    (rules.unfold(), ""),
    (_differentiate, "check by differentiating"),
    (rules.linearity, ""),
    (rules.variance_of_sum, ""),
    (rules.bilinearity, ""),
    (rules.transposes, ""),
    (rules.cancel_inverses, ""),
    (rules.turn_numbers, ""),
    (partial(rules.turn_numbers, keep=-1), ""),
    (rules.cycle_trace, "a trace is unchanged if its first factor goes last"),
    (rules.expand_powers, "complete the square"),
    (rules.multiply_out, "take out the common factor"),
    (rules.expand, "factorise"),
    (rules.pull_constants, "take the constant factors inside"),
    (rules.split_sums, "write it as one sum"),
    (rules.log_laws, ""),
    (rules.use_means, "the count times the mean is the total"),
    (rules.write_out_means, "the total over the count is the mean"),
    (rules.collect, "split up the terms"),
    (rules.common_denominator, "split the fraction"),
]


class Path(NamedTuple):
    """`steps` has each line, the move from it, and that move's reason backwards."""

    cost: int
    steps: tuple[tuple[Term, Move, str], ...]


def route(start: Term, end: Term, setting: Setting) -> list[Rule] | None:
    """Rules that lead from one term to the other, as it is written. Nothing is checked yet."""
    context = setting.context
    routine = [*ROUTINE, *((rules.unfold(d.head), "") for d in context.definitions)]
    for equation in (assumption(context, h) for h in context.hypotheses if h.op == "="):
        ways = [False, True] if equation.statement.right.free else [False]
        routine += [(rules.substitute(equation, backwards=way), "") for way in ways]
    ahead, behind = (_reached(term, routine, setting) for term in (start, end))
    met = (key for key in ahead if key in behind)
    key = min(met, key=lambda key: 2 * ahead[key].cost + 3 * behind[key].cost, default=None)
    if key is None:
        return None
    moves = [move for _, move, _ in ahead[key].steps]
    for line, move, backwards in reversed(behind[key].steps):
        turned = replace(move, reason=backwards, items=()) if backwards else move
        moves.append(replace(turned, line=line))
    moves[-1:] = [replace(move, line=end) for move in moves[-1:]]
    return [_making(_by_name(move)) for move in moves]


def _key(line: Term) -> Hashable:
    """When every term has cancelled, the 0 that is left stands for a matrix of any size."""
    return shape(ZERO if is_zeros(line) else line)


def _reached(start: Term, routine: Routine, setting: Setting) -> dict[Hashable, Path]:
    """The shortest way, in print, to each line that the rules can write."""
    found, order = {_key(start): Path(0, ())}, count()
    waiting = [(0, next(order), start)]
    for _ in range(_MOST_LINES):
        if not waiting:
            break
        *_, line = heappop(waiting)
        path = found[_key(line)]
        for new, move, backwards in _moves(line, routine, setting):
            cost, known = path.cost + _STEP + len(str(new)), found.get(_key(new))
            if not known or cost < known.cost:
                found[_key(new)] = Path(cost, (*path.steps, (line, move, backwards)))
                heappush(waiting, (cost, next(order), new))
    return found


def _moves(line: Term, routine: Routine, setting: Setting) -> Iterator[tuple[Term, Move, str]]:
    for rule, backwards in routine:
        move = Move(line)
        with suppress(DeriveError), budget(_WORK):
            move = rule(line, setting)
        if isinstance(move.line, Term) and move.line != line and len(str(move.line)) <= _WIDEST:
            yield move.line, move, backwards


def _by_name(move: Move) -> Move:
    """The definitions may stand far off, or have no number, so they are cited by their names."""
    match move.items:
        case [[Definition(), *more] as used]:
            reason = f"by the definition{'s' * bool(more)} of {{}}"
            return replace(move, reason=reason, items=[[cast(Definition, d).head for d in used]])
    return move


def _making(move: Move) -> Rule:
    return lambda line, setting: move
