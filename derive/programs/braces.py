"""What the printers for C and JavaScript have in common."""

import ast
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

from derive.programs.form import INT, SIZE, Type
from derive.programs.printing import (
    AND,
    ATOM,
    CHOICE,
    NOT,
    OPERATORS,
    OR,
    SIGN,
    Code,
    Printer,
    docstring,
)


class Braces(Printer):
    comment = "//"
    functions: ClassVar[dict[str, str]]  # built-in functions under other names

    @abstractmethod
    def declaration(self, name: str, kind: Type, value: str | None) -> str:
        """A local name, which starts from the value, or else from zeros."""

    def literal(self, value: object) -> str:
        return str(value).lower()

    def header(self) -> Iterator[str]:
        return (f"// {line}".rstrip() for line in super().header())

    def compound(self, head: str, body: Sequence[str]) -> list[str]:
        return [head + " {", *self.nested(body), "}"]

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
            case ast.For(target, over, body):
                names = ast.unparse(target).strip("()").split(", ")
                head, declared = self.loop(names, over)
                used = {n.id for line in body for n in ast.walk(line) if isinstance(n, ast.Name)}
                lines = [self.declaration(*each) for each in declared if each[0] in used]
                return self.compound(head, lines + self.statements(body))
            case ast.If(test, body, orelse):
                lines = self.compound(f"if ({self.code(test)})", self.statements(body))
                rest = self.statements(orelse)
                if len(orelse) == 1 and isinstance(orelse[0], ast.If):
                    return [*lines[:-1], "} else " + rest[0], *rest[1:]]
                return [*lines[:-1], *self.compound("} else", rest)] if rest else lines
            case ast.AnnAssign(ast.Name(name), annotation, value):
                first = self.code(value) if value else None
                return [self.declaration(name, Type.of(annotation), first)]
            case ast.Assign([target], value):
                return [f"{self.code(target)} = {self.code(value)};"]
            case ast.AugAssign(target, op, value):
                return [f"{self.code(target)} {OPERATORS[type(op)][0]}= {self.code(value)};"]
            case ast.Return(ast.expr() as value):
                return [f"return {self.code(value)};"]
            case ast.Expr(value):
                return [self.code(value) + ";"]
        return [ast.unparse(node) + ";"]

    def loop(self, names: list[str], over: ast.expr) -> tuple[str, list[tuple[str, Type, str]]]:
        """The head of a loop, and the names that each turn declares."""
        match over:
            case ast.Call(ast.Name("range"), bounds):
                return self.counted(names[0], self.kind(over), *map(self.code, bounds)), []
            case ast.Call(ast.Name("rows")):
                slot = "i" if names[0] == "_" else names[0]
                row = f"span.first + {slot} * span.step"
                return self.counted(slot, INT, "span.count"), [(n, SIZE, row) for n in names[1:]]
        table = self.linked.constants[name := ast.unparse(over)]
        assert isinstance(table, tuple)
        places = [f"[{k}]" for k in range(len(names))] if len(names) > 1 else [""]
        entries = [
            (n, INT, f"{name}[entry]{place}") for n, place in zip(names, places, strict=True)
        ]
        return self.counted("entry", INT, str(len(table))), entries

    def expression(self, node: ast.expr) -> Code:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return f"!{self.code(operand, ATOM)}", SIGN
            case ast.BoolOp(op, values):
                sign, own = (" && ", AND) if isinstance(op, ast.And) else (" || ", OR)
                return sign.join(self.code(value, NOT) for value in values), own
            case ast.IfExp(test, body, orelse):
                return (
                    f"{self.code(test, OR)} ? {self.code(body, OR)} : {self.code(orelse)}",
                    CHOICE,
                )
        return super().expression(node)

    def call(self, name: str, args: Sequence[ast.expr]) -> Code:
        if name in ("real", "repeated"):  # these matter only to NumPy
            return self.expression(args[0])
        return super().call(self.functions.get(name, name), args)

    def table(self, value: object, brackets: str) -> str:
        if not isinstance(value, tuple):
            return self.literal(value)
        return brackets[0] + ", ".join(self.table(entry, brackets) for entry in value) + brackets[1]


def described(body: Sequence[ast.stmt]) -> list[str]:
    return [f"// {line}".rstrip() for line in docstring(body)]
