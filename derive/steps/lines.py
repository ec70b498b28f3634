"""What the rules share: a line is a term or a relation, and a rule acts on each of its sides."""

from collections.abc import Callable
from dataclasses import replace

from derive.steps.arithmetic import replaced
from derive.steps.chains import Line
from derive.terms import Apply, Entry, Matrix, Term

Source = str | Term | int


def sides(line: Line) -> tuple[Term, ...]:
    return (line,) if isinstance(line, Term) else (line.left, line.right)


def each_side(line: Line, change: Callable[[Term], Term]) -> Line:
    if isinstance(line, Term):
        return change(line)
    return replace(line, left=change(line.left), right=change(line.right))


def everywhere(line: Line, change: Callable[[Term], Term | None]) -> Line:
    return each_side(line, lambda side: replaced(side, change))


def name_of(term: Term) -> Term:
    return term.name if isinstance(term, Entry | Apply | Matrix) else term
