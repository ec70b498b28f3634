"""A probability space in words."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from derive.kernel import Counterexample
from derive.kernel.evaluation import Cell, Point, exact, name_of
from derive.kernel.outcomes import CHANCE, MARK, OUTCOMES
from derive.kernel.spaces import TIED, space
from derive.terms import ONE, ZERO, Entry, Sym, Term, add, constant, number

Column = tuple[Term, ...]
CHANCES = Sym("chances")


def split(point: Point) -> tuple[Point, dict[Term, Column]]:
    """The fixed cells, and each random variable's value at each outcome, with their chances."""
    columns: dict[Term, dict[int, Term]] = {}
    for cell, value in point.items():
        if isinstance(cell, tuple) and (cell[0] == CHANCE or cell[0].sup.endswith(MARK)):
            name = CHANCES if cell[0] == CHANCE else replace(cell[0], sup=cell[0].sup[:-1])
            outcome, *rows = cell[1]
            head = Entry(name, tuple(map(number, rows))) if rows else name
            columns.setdefault(head, {})[outcome] = value
    heads = sorted(columns, key=lambda head: (head == CHANCES, str(head)))
    table = {head: tuple(v for _, v in sorted(columns[head].items())) for head in heads}
    fixed = {c: v for c, v in point.items() if MARK not in name_of(c).base + name_of(c).sup}
    return fixed, table if len(table) > 1 else {}


def merged(point: dict[Cell, Term]) -> dict[Cell, Term]:
    """The same space, with one outcome for those at which every variable has the same value."""
    tabled = [c for c in point if isinstance(c, tuple) and _is_tabled(c)]
    rest = {c: v for c, v in point.items() if not _is_tabled(c) and name_of(c) != CHANCE}
    heads = list(dict.fromkeys((name, rows[1:]) for name, rows in tabled))
    chances: dict[Column, list[Term]] = {}
    for k in range(1, int(constant(point[OUTCOMES]) or 0) + 1):
        values = tuple(point.get((name, (k, *rows)), ZERO) for name, rows in heads)
        chances.setdefault(values, []).append(point[CHANCE, (k,)])
    for k, (values, parts) in enumerate(chances.items(), 1):
        total = exact(add(*parts))
        rest[CHANCE, (k,)] = add(*parts) if total is None else number(total)
        rest |= {(name, (k, *rows)): v for (name, rows), v in zip(heads, values, strict=True)}
    return rest | {OUTCOMES: number(len(chances))}


def phrases(
    found: Counterexample,
    assignments: Callable[[Point], str],
    written: Callable[[Term | Column], str],
) -> Iterator[str]:
    """Such as: a = 2, and X = (0, 1), Y = (1, 0) on 2 equally likely outcomes."""
    fixed, table = split(found.point)
    if fixed:
        yield assignments(fixed)
    if chances := table.pop(CHANCES, None):
        sure = found.point[OUTCOMES] == ONE
        values = ", ".join(f"{h} = {written(c[0] if sure else c)}" for h, c in table.items())
        if sure:
            yield f"{values} for certain"
        elif len(set(map(constant, chances))) == 1:
            yield f"{values} on {len(chances)} equally likely outcomes"
        else:
            yield f"{values} with the probabilities {written(chances)}"
    own = space(found.context, TIED in found.point)
    if tied := list(dict.fromkeys(str(law.subject) for law in own.tied)):
        yield f"{' and '.join(_plain(tied))} perfectly correlated"
    elif own.copies:
        yield ", ".join(f"{law.subject} = {first.subject}" for law, first in own.copies.items())
    elif len(own.laws) + bool(own.laws and table) > 1 and not own.independences:
        yield "the variables that have a law independent of the rest"


def _is_tabled(cell: Cell) -> bool:
    return name_of(cell).sup.endswith(MARK)


def _plain(subjects: list[str]) -> Iterator[str]:
    return (f"all {s.partition('§')[0].rstrip('_({')}" if "§" in s else s for s in subjects)
