"""How matrices and their operators print."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.terms.building import at_row
from derive.terms.nodes import ONE, Block, Call, Matrix, Printed, Stack, Sym, Term
from derive.terms.sorts import sizes
from derive.terms.statements import Declaration

if TYPE_CHECKING:
    from derive.terms.printing import Notation


def letter(matrix: Matrix) -> Term:
    name = replace(matrix.name, bold=matrix.bold or matrix.name.bold)
    return name if isinstance(matrix.head, Sym) else replace(matrix.head, name=name)


def drawn(draw: Notation, item: Printed) -> str:
    match item:
        case Matrix():
            return draw(letter(item))
        case Declaration(head, dimensions):
            size = [p for side in dimensions for p in (draw.operator("×"), draw(side))][1:]
            space = draw.scripts(draw.letters("ℝ"), above=draw.row(size) if size else "")
            return draw.row([draw(head), draw.operator("∈"), space])
        case Block(rows):
            return draw.fenced(draw.array([list(map(draw, row)) for row in rows]), "[]", True)
        case Stack(over):
            first, last = (_cells(draw, at_row(item, end)) for end in (over.lower, over.upper))
            dots = [draw.operator("⋮")] * len(first)
            return draw.fenced(draw.array([first, dots, last]), "[]", True)
        case Call("transpose", (body,)):
            return draw.raised(body, draw.operator("⊤"))
        case Call("inverse", (body,)):
            return draw.raised(body, draw.row([draw.operator("−"), draw(ONE)]))
        case Call("matmul", factors):
            return draw.product(factors)
        case Call("norm", (body,)):
            fenced = draw.fenced(draw(body), "‖‖")
            return fenced if ONE in sizes(body) else draw.scripts(fenced, draw.letters("F"))
        case Call("inner", pair):
            return draw.fenced(draw.listed(pair), "⟨⟩")
        case Call("identity", (size,)):
            return draw.scripts(draw.letters("I"), draw(size))
        case Call("ones" | "zeros" as name):
            return draw.bold(draw.numeral("1" if name == "ones" else "0"))
        case Call("element", (body, row, column)):
            places = [p for p, size in zip((row, column), sizes(body), strict=True) if size != ONE]
            return draw.scripts(draw.bracketed(body), draw.listed(places or [ONE]))
        case Call("diag", (Stack(over) as column,)):
            top, end = (draw(at_row(column, row)) for row in (over.lower, over.upper))
            comma = draw.operator(",")
            cells = draw.row([top, comma, draw.operator("…"), comma, end])
            return draw.row([draw.function("diag"), draw.fenced(cells)])
        case Call(name, args):
            word = draw.function("tr" if name == "trace" else name)
            return draw.row([word, draw.fenced(draw.listed(args))])
    raise TypeError(f"cannot print {type(item).__name__}")


def _cells(draw: Notation, row: Term) -> list[str]:
    return list(map(draw, row.children if isinstance(row, Block) else [row]))
