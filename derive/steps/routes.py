"""The routine steps between the two ends of a chain: both are worked on until they meet."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.errors import DeriveError
from derive.kernel import budget
from derive.kernel.rules import assumption
from derive.steps import rules
from derive.steps.arithmetic import shape
from derive.steps.chains import Move, Rule, Setting
from derive.terms import Definition, Term

_MOST_LINES = 250  # from each end
_LONGEST = 10
_WORK = 3_000_000

# Each routine rule, with the reason for taking it backwards. No reason means that its own will do.
ROUTINE: list[tuple[Rule, str]] = [
    (rules.unfold(), ""),
    (rules.differentiate, "check by differentiating"),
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

Path = tuple[tuple[Term, Move, str], ...]  # each line, the move from it, and its reason backwards


def route(start: Term, end: Term, setting: Setting) -> list[Rule] | None:
    """Rules that lead from one term to the other, as it is written. Nothing is checked yet."""
    context = setting.context
    equations = [assumption(context, h) for h in context.hypotheses if h.op == "="]
    routine = [*ROUTINE, *((rules.substitute(equation), "") for equation in equations)]
    ahead, behind = (_reached(term, routine, setting) for term in (start, end))
    met = (key for key in ahead if key in behind)
    key = min(met, key=lambda key: 2 * len(ahead[key]) + 3 * len(behind[key]), default=None)
    if key is None:
        return None
    moves = [move for _, move, _ in ahead[key]]
    for line, move, backwards in reversed(behind[key]):
        turned = replace(move, reason=backwards, items=()) if backwards else move
        moves.append(replace(turned, line=line))
    moves[-1:] = [replace(move, line=end) for move in moves[-1:]]
    return [_making(_by_name(move)) for move in moves]


def _reached(
    start: Term, routine: Sequence[tuple[Rule, str]], setting: Setting
) -> dict[Hashable, Path]:
    """The shortest way to each line that the rules can write."""
    found: dict[Hashable, Path] = {shape(start): ()}
    waiting: list[tuple[Term, Path]] = [(start, ())]
    with suppress(DeriveError), budget(_WORK):
        for line, path in waiting:
            for move, backwards in _moves(line, routine, setting) if len(path) < _LONGEST else ():
                if isinstance(move.line, Term) and shape(move.line) not in found:
                    found[shape(move.line)] = longer = (*path, (line, move, backwards))
                    waiting += [(move.line, longer)] * (len(found) < _MOST_LINES)
    return found


def _moves(
    line: Term, routine: Sequence[tuple[Rule, str]], setting: Setting
) -> Iterator[tuple[Move, str]]:
    for rule, backwards in routine:
        with suppress(DeriveError):
            yield rule(line, setting), backwards


def _by_name(move: Move) -> Move:
    """The definitions may stand far off, or have no number, so they are cited by their names."""
    match move.items:
        case [[Definition(), *more] as used]:
            heads = [definition.head for definition in used]
            return replace(
                move, reason=f"by the definition{'s' * bool(more)} of {{}}", items=[heads]
            )
    return move


def _making(move: Move) -> Rule:
    return lambda line, setting: move
