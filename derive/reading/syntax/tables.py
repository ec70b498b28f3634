"""The cells of a matrix, and the general row or column that its dots stand for.

`x_1 \\\\ ⋮ \\\\ x_n` becomes `⋮_{i=1}^n x_i`, which is then read as a sum is.
"""

from collections.abc import Sequence
from itertools import pairwise

from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.syntax.atoms import Atom, Row, spelling, split, walk
from derive.reading.vocabulary import CELL, LINE, RELATIONS

_UNCLEAR = "the entries round these dots do not count up by one"


def cells(table: Atom) -> list[list[Row]]:
    """Line by line, without the gaps and stops at the ends of a cell."""
    lines = [
        list(map(_trimmed, split(line, (CELL,))[0])) for line in split(table.parts[0], (LINE,))[0]
    ]
    return [line for line in lines if any(line)]


def _trimmed(cell: Row) -> Row:
    kept = [k for k, atom in enumerate(cell) if atom.sign not in (",", ".", r"\quad")]
    return cell[kept[0] : kept[-1] + 1] if kept else ()


def table_of(lines: Sequence[Sequence[Row]], place: Atom) -> Atom:
    atoms: list[Atom] = []
    for line in lines:
        for k, cell in enumerate(line):
            atoms += [place.beside("sign", CELL if k else LINE), *cell]
    return place.beside("table", "table", tuple(atoms[1:]))


def _is_dots(cell: Row) -> bool:
    return bool(cell) and all(atom.sign in ("…", "·") for atom in cell)


def without_dots(table: Atom) -> Atom:
    lines = cells(table)
    if not any(_is_dots(cell) for line in lines for cell in line):
        return table
    taken = {atom.text for atom in walk((table,))}
    down, across, *_ = (letter for letter in "ijklrsuvwabc" if letter not in taken)
    off = (cell for k, line in enumerate(lines) for j, cell in enumerate(line) if j != k)
    if lines[1:] and all(len(line) == len(lines) for line in lines) and all(map(_is_blank, off)):
        column = _series([line[k] for k, line in enumerate(lines)], down, table, upright=True)
        diagonal = table.beside("group", "(", (table_of([[cell] for cell in column], table),))
        return table.beside("group", "(", (table.beside("function", "diag"), diagonal))
    rows: list[Row] = []
    for line in lines:
        if all(_is_dots(cell) or not cell for cell in line):
            rows.append((table.beside("sign", "…"),))
        else:
            line = _series(line, across, table, upright=False)
            rows.append((table_of([line], table),) if line[1:] else line[0])
    return table_of([[row] for row in _series(rows, down, table, upright=True)], table)


def _is_blank(cell: Row) -> bool:
    return spelling(cell) in ("", "0") or _is_dots(cell)


def _series(items: list[Row], letter: str, place: Atom, upright: bool) -> list[Row]:
    """The items, with those round the dots as one: a column if `upright`, and otherwise a row."""
    dots = [k for k, item in enumerate(items) if _is_dots(item)]
    if not dots:
        return items
    before, after = items[: dots[0]], items[dots[-1] + 1 :]
    if not before or not after or dots[-1] - dots[0] >= len(dots):
        raise Unreadable(_UNCLEAR, items[dots[0]][0].at)
    index = place.beside("name", letter)
    body: Row
    if spelling(before[-1]) == spelling(after[0]):
        same = spelling(after[0])
        while before and spelling(before[-1]) == same:
            before.pop()
        ones = replace(place.beside("name", "0" if same == "0" else "1"), bold=True)
        factor = () if same in ("0", "1") else (place.beside("group", "(", after[0]),)
        body = (*factor, ones) if not factor or not upright else (ones, *factor)
        after = after[next((k for k, a in enumerate(after) if spelling(a) != same), len(after)) :]
    else:
        start, upper, general = _pattern(before[-1], after[0], index)
        shown = [
            _pattern(item, after[0], index, quiet=True) for item in before[len(before) - start :]
        ]
        if [(k, spelling(row)) for k, _, row in shown] != [
            (k + 1, spelling(general)) for k in range(start)
        ]:
            raise Unreadable(_UNCLEAR, items[dots[0]][0].at)
        before, after = before[: len(before) - start], after[1:]
        big = _big("⋮", index, upper)
        element = place.beside("group", "(", general)
        is_column = not upright and any(atom.bold for atom in general)
        body = (big, _transposed(element) if is_column else element)
    whole = place.beside("group", "(", body)
    return [*before, (whole if upright else _transposed(whole),), *after]


def with_dotted_sums(row: Row) -> Row:
    """`x_{11} b_1 + … + x_{1k} b_k` as a Σ, where the count is one part of a longer subscript."""
    ends = [
        -1,
        *(k for k, atom in enumerate(row) if atom.sign in ("+", "-", ",", *RELATIONS)),
        len(row),
    ]
    items = [row[a + 1 : b] for a, b in pairwise(ends)]
    letters = [letter for letter in "ji" if all(atom.text != letter for atom in walk(row))]
    for k in range(1, len(items) - 1) if letters else ():
        if not (_is_dots(items[k]) and row[ends[k]].sign == row[ends[k + 1]].sign == "+"):
            continue
        index = row[0].beside("name", letters[0])
        start, upper, general = _pattern(items[k - 1], items[k + 1], index, quiet=True)
        found = [
            _pattern(item, items[k + 1], index, quiet=True) for item in items[max(0, k - start) : k]
        ]
        is_longer = any(a.below[1:] and index in a.below for a in walk(general))
        is_added = all(row[end].sign != "-" for end in ends[max(0, k - start) : k] if end >= 0)
        if (
            is_longer
            and is_added
            and [(n, spelling(g)) for n, _, g in found]
            == [(n + 1, spelling(general)) for n in range(start)]
        ):
            return (
                *row[: ends[k - start] + 1],
                _big("Σ", index, upper),
                index.beside("group", "(", general),
                *row[ends[k + 2] :],
            )
    return row


def _big(sign: str, index: Atom, upper: Row) -> Atom:
    lower = (index, index.beside("sign", "="), index.beside("number", "1"))
    return replace(index.beside("big", sign), below=lower, above=upper)


def _transposed(atom: Atom) -> Atom:
    return replace(atom, above=(atom.beside("sign", "⊤"),))


def _pattern(first: Row, last: Row, index: Atom, quiet: bool = False) -> tuple[int, Row, Row]:
    """The one number of `first` that is something else in `last`, that, and the general item."""
    changes: dict[tuple[str, str], Row] = {}

    def general(a: Row, b: Row) -> Row:
        if spelling(a) == spelling(b):
            return b
        if len(_digits(a)) == len(_digits(b)):
            a, b = _digits(a), _digits(b)
        alike = len(a) == len(b) == 1 and a[0].text == b[0].text
        if alike and len(a[0].parts) == len(b[0].parts):
            (x,), (y,) = a, b
            power = x.above or (x.beside("number", "1"),) * bool(y.above)
            parts = tuple(map(general, x.parts, y.parts))
            return (
                replace(
                    y, parts=parts, below=general(x.below, y.below), above=general(power, y.above)
                ),
            )
        if len(a) == len(b) > 1:
            return tuple(atom for x, y in zip(a, b, strict=True) for atom in general((x,), (y,)))
        b = b[0].parts[0] if len(b) == 1 and b[0].text == "(" and b[0].plain else b
        changes[spelling(a), spelling(b)] = b
        return (index,)

    body = general(first, last)
    (start, _), upper = next(iter(changes.items()), (("", ""), ()))
    is_past = spelling(upper).isdecimal() and spelling(upper).zfill(9) <= start.zfill(9)
    if len(changes) == 1 and start.isdecimal() and len(start) == 1 and upper and not is_past:
        return int(start), upper, body
    if quiet:
        return 0, (), ()
    raise Unreadable(_UNCLEAR, first[0].at if first else index.at)


def _digits(row: Row) -> Row:
    """With `12` as `1` and `2`."""
    return tuple(
        replace(atom, text=text)
        for atom in row
        for text in (atom.text if atom.text.isdecimal() and atom.plain else [atom.text])
    )
