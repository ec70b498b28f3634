"""What the printers for C and JavaScript have in common."""

import ast
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

from derive.programs.compiler.form import INT, QUIET, SIZE, Type, names
from derive.programs.printers.printing import (
    AND,
    ATOM,
    CHOICE,
    COLUMNS,
    OPERATORS,
    OR,
    SIGN,
    SUM,
    Code,
    Printer,
)
from derive.programs.printers.text import docstring, numeral

NUMPY_ONLY = "real", "number", "repeated", "chosen"


class Braces(Printer):
    comment = "//"
    functions: ClassVar[dict[str, str]]  # built-in functions under other names

    row = "row"  # the code for a row, in the loop that is being printed
    in_lanes = False
    rows: ClassVar[str]  # the code for their number

    @abstractmethod
    def declaration(self, name: str, kind: Type, value: str | None) -> str:
        """A local name, which starts from the value, or else from zeros."""

    def can_share(self, first: ast.stmt, other: ast.stmt) -> bool:
        """Declarations share a line if they have the same type, and copies of one name do."""
        if isinstance(first, ast.Assign) and isinstance(other, ast.Assign):
            return isinstance(first.value, ast.Name) and _same(first.value, other.value)
        declared = all(isinstance(line, ast.AnnAssign) for line in (first, other))
        return declared and len({self.parts(line)[0] for line in (first, other)}) == 1

    def kin(self, statement: ast.stmt) -> object:
        array = isinstance(statement, ast.AnnAssign) and Type.of(statement.annotation).shape
        return "array" if array else super().kin(statement)

    def parts(self, declaration: ast.stmt) -> tuple[str, str]:
        """The type, and the rest."""
        line = self.statement(declaration)[0].rstrip(";")
        kind = re.split(r" (?=\w+(?: = |\[))", line, maxsplit=1)[0]
        return kind, line[len(kind) + 1 :]

    def together(self, run: Sequence[ast.stmt]) -> str:
        if isinstance(run[0], ast.Assign):
            places = (self.statement(line)[0].split(" = ")[0] for line in run[:-1])
            return " = ".join([*places, *self.statement(run[-1])])
        return f"{self.parts(run[0])[0]} {', '.join(self.parts(line)[1] for line in run)};"

    def name(self, name: str) -> str:
        return {"row": self.row, "span": "count"}.get(name) or super().name(name)

    def literal(self, value: object) -> str:
        return numeral(value) if isinstance(value, float) else str(value).lower()

    def header(self) -> Iterator[str]:
        return (f"// {line}".rstrip() for line in super().header())

    def compound(self, head: str, body: Sequence[str]) -> list[str]:
        return [head + " {", *self.nested(body), "}"]

    def governed(self, head: str, body: Sequence[str]) -> list[str]:
        """A test or a loop, with no braces round one short statement."""
        room = COLUMNS - self.depth * len(self.indent)
        simple = len(body) == 1 and not body[0].startswith(("if ", "for ", self.comment))
        if simple and len(line := f"{head} {body[0]}") <= room:
            return [line]
        return self.compound(head, body)

    def counted(self, name: str, kind: Type, *bounds: str) -> str:
        """The head of a loop, with the bounds of a `range`."""
        name = "turn" if name == "_" else name
        start, stop, step = ("0", *bounds, "1")[:3] if len(bounds) == 1 else (*bounds, "1")[:3]
        move = {"1": "++", "-1": "--"}.get(step, f" += {step}")
        test = f"{name} {'>' if step[0] == '-' else '<'} {stop}"
        return f"for ({self.counter(kind)} {name} = {start}; {test}; {name}{move})"

    def counter(self, kind: Type) -> str:
        return "let"

    def statement(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.For(counter, over, body):
                outer = self.row, self.in_lanes
                head, declared = self.loop(names(counter), over)
                lines = [self.declaration(*each) for each in declared if each[0] in names(*body)]
                lines += self.statements(body)
                self.row, self.in_lanes = outer
                return self.governed(head, lines)
            case ast.If(test, body, orelse):
                laid = self.compound if orelse else self.governed
                lines = laid(f"if ({self.code(test)})", self.statements(body))
                rest = self.statements(orelse)
                if len(orelse) == 1 and isinstance(orelse[0], ast.If):
                    return [*lines[:-1], "} else " + rest[0], *rest[1:]]
                return [*lines[:-1], *self.compound("} else", rest)] if rest else lines
            case ast.AnnAssign(ast.Name(name), annotation, value):
                first = self.code(value) if value else None
                return [self.declaration(name, Type.of(annotation), first)]
            case ast.Assign([target], ast.BinOp(left, op, right)) if _same(target, left):
                return self.statement(ast.AugAssign(target, op, right))  # type: ignore[arg-type]
            case ast.Assign([target], value):
                return [f"{self.code(target)} = {self.code(value)};"]
            case ast.AugAssign(target, op, value):
                return [f"{self.code(target)} {OPERATORS[type(op)][0]}= {self.code(value)};"]
            case ast.Return(ast.expr() as value):
                return [f"return {self.code(value)};"]
            case ast.Expr(value):
                return [self.code(value) + ";"]
        return [ast.unparse(node) + ";"]

    def loop(self, counters: list[str], over: ast.expr) -> tuple[str, list[tuple[str, Type, str]]]:
        """The head of a loop, and the names that each turn declares."""
        match over:
            case ast.Call(ast.Name("range"), bounds):
                return self.counted(
                    counters[0], self.kind(over), *(self.code(b, SUM) for b in bounds)
                ), []
            case ast.Call(ast.Name("blocks"), [_, step]):
                stride = self.code(step)
                scaled = "" if stride == "1" else f" * {stride}"
                self.row = f"first + i{scaled}"
                head = self.counted("first", SIZE, "0", self.rows, f"BLOCK{scaled}")
                return head, [("span", INT, f"block_size(data, first, {stride})")]
            case ast.Call(ast.Name("rows")):
                return self.counted("i", INT, "count"), []
            case ast.Call(ast.Name("together" | "among" | "across" | "lanes" as kind), bounds):
                self.in_lanes = kind == "lanes"
                ends = [*map(self.code, bounds)] or ["LANES"]
                return self.counted(counters[0], self.kind(over), *ends), []
        table = self.linked.constants[name := ast.unparse(over)]
        assert isinstance(table, tuple)
        places = [f"[{k}]" for k in range(len(counters))] if len(counters) > 1 else [""]
        entries = [
            (n, INT, f"{name}[entry]{place}") for n, place in zip(counters, places, strict=True)
        ]
        return self.counted("entry", INT, str(len(table))), entries

    def expression(self, node: ast.expr) -> Code:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return f"!{self.code(operand, ATOM)}", SIGN
            case ast.BoolOp(op, values):
                sign, own = (" && ", AND) if isinstance(op, ast.And) else (" || ", OR)
                if self.in_lanes:  # with no branch
                    return f" {sign[1]} ".join(self.code(v, ATOM) for v in values), OR
                return sign.join(self.code(value, AND + (own == OR)) for value in values), own
            case ast.IfExp(test, body, orelse):
                return (
                    f"{self.code(test, OR)} ? {self.code(body, OR)} : {self.code(orelse)}",
                    CHOICE,
                )
        return super().expression(node)

    def call(self, name: str, args: Sequence[ast.expr]) -> Code:
        name = name.removeprefix(QUIET)
        if name in NUMPY_ONLY:
            return self.expression(args[0])
        return super().call(self.functions.get(name, name), args)

    def table(self, value: object, brackets: str) -> str:
        if not isinstance(value, tuple):
            return self.literal(value)
        return brackets[0] + ", ".join(self.table(entry, brackets) for entry in value) + brackets[1]


def _same(a: ast.expr, b: ast.expr) -> bool:
    return ast.unparse(a) == ast.unparse(b)


def described(body: Sequence[ast.stmt]) -> list[str]:
    return [f"// {line}" for line in docstring(body) if line]
