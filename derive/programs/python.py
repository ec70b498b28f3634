"""The printer for Python, where a loop over a block's rows becomes NumPy on whole columns."""

import ast
import keyword
import re
from collections.abc import Iterator, Sequence

from derive.programs.form import Type, fields
from derive.programs.linking import Function
from derive.programs.printing import (
    AND,
    ATOM,
    CHOICE,
    COLUMNS,
    MEMBERS,
    NOT,
    OPERATORS,
    OR,
    PRODUCT,
    SIGN,
    Code,
    Printer,
    docstring,
)

_NUMPY = {
    "pow": "power", "asin": "arcsin", "acos": "arccos", "atan": "arctan", "sgn": "sign",
    "max": "maximum", "min": "minimum", "real": "float64",
}  # fmt: skip
_ZEROS = {"float": "0.0", "bool": "False", "int": "0", "Size": "0", "Wide": "Wide(0.0, 0.0)"}


class Python(Printer):
    template = "python.txt"
    block = 10_000  # past this, OpenBLAS spends more on starting threads than a dot product takes
    comment = "#"
    gap = "\n\n\n"
    keywords = frozenset(
        f"{' '.join(keyword.kwlist)} np math sigma weights warn start iterations self result sums fit data "
        "hits status finish predict columns_of doubles float len Data Estimate Fit".split()
    )
    members = frozenset([*keyword.kwlist, *MEMBERS.split(), "predict"])

    slot: str | None = None  # the index of the loop over rows that is being printed

    def interface(self) -> dict[str, str]:
        words = {*self.fields, *self.locals.values()}
        return {
            "fields": "\n".join(f"    {field}: float" for field in self.fields),
            "reasons": "\n".join(f'    "{s}": "{reason}",' for s, reason in self.reasons.items()),
            "noqa": "# ruff: noqa: E741, RUF100\n" * (not words.isdisjoint("IlO")),
        }

    def literal(self, value: object) -> str:
        return repr(value)

    def constant(self, name: str, value: object) -> str:
        return f"{name} = {value!r}"

    def name(self, name: str) -> str:
        return {"NAN": "math.nan", "INFINITY": "math.inf"}.get(name) or super().name(name)

    def zero(self, kind: Type) -> str:
        if kind.shape[-1:] == ("BLOCK",):
            return f"[None] * {_grouped(kind.shape[0])}"  # columns are replaced, never filled in
        if len(kind.shape) > 1:
            return f"[{self.zero(Type(kind.base, kind.shape[1:]))} for _ in range({kind.shape[0]})]"
        one = _ZEROS.get(kind.base, f"{kind.base}()")
        return f"[{one}] * {_grouped(kind.shape[0])}" if kind.shape else one

    def record(self, record: ast.ClassDef) -> str:
        kinds = fields(record)
        if Type(record.name).by_value:
            start = f"def __init__(self, {', '.join(kinds)}):"
            lines = [f"self.{name} = {name}" for name in kinds]
        else:
            start = "def __init__(self):"
            lines = [f"self.{name} = {self.zero(kind)}" for name, kind in kinds.items()]
        slots = f"__slots__ = {tuple(sorted(kinds))!r}".replace("'", '"')
        body = [*_quoted(docstring(record.body)), "", slots, "", start, *self.nested(lines)]
        return "\n".join([f"class {record.name}:", *self.nested(body)])

    def definition(self, function: Function) -> list[str]:
        body = [*_quoted(docstring(function.body)), *self.statements(function.body)]
        return [f"def {function.name}({', '.join(function.arguments)}):", *self.nested(body)]

    def statement(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.For(target, ast.Call(ast.Name("rows")), body):
                slot, *row = ast.unparse(target).strip("()").split(", ")
                self.slot = slot
                lines, self.slot = self.statements(body), None
                reads = any("[row]" in line for line in lines)
                return ["row = rows_of(span)"] * (bool(row) and reads) + lines
            case ast.For(target, over, body):
                head = f"for {ast.unparse(target).strip('()')} in {self.code(over)}:"
                return [head, *self.nested(self.statements(body))]
            case ast.If(test, body) if self.slot:
                found = ["row = span.first + span.step * int(hits[0])", *self.statements(body)]
                head = f"hits = {self.code(test, ATOM)}.nonzero()[0]"
                return [head, "if hits.size:", *self.nested(found)]
            case ast.If(test, body, orelse):
                lines = [f"if {self.code(test)}:", *self.nested(self.statements(body))]
                rest = self.statements(orelse)
                if len(orelse) == 1 and isinstance(orelse[0], ast.If):
                    return [*lines, "el" + rest[0], *rest[1:]]
                return [*lines, "else:", *self.nested(rest)] if rest else lines
            case ast.AnnAssign(target, annotation, None):
                return [f"{self.code(target)} = {self.zero(Type.of(annotation))}"]
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.Assign([target], value):
                return [f"{self.code(target)} = {self.code(value)}"]
            case ast.AugAssign(target, op, value):
                return [f"{self.code(target)} {OPERATORS[type(op)][0]}= {self.code(value)}"]
            case ast.Return(ast.expr() as value):
                return [f"return {self.code(value)}"]
            case ast.Expr(value):
                return [self.code(value)]
        return [ast.unparse(node)]

    def broken(self, line: str, hang: str = "") -> Iterator[str]:
        """A line can break only inside brackets, so put a pair round a long expression."""
        pattern = r"( *)(return |(?:el)?if |[^=(]+ [-+*/]?= )(.*?)(:?)"
        if len(line) > COLUMNS and not hang and (parts := re.fullmatch(pattern, line)):
            margin, head, value, colon = parts.groups()
            value = value[1:-1] if value[0] == "(" and "," in value and head.isupper() else value
            inner = margin + self.indent
            yield from (f"{margin}{head}(", *super().broken(inner + value, inner))
            yield f"{margin}){colon}"
        else:
            yield from super().broken(line, hang)

    def expression(self, node: ast.expr) -> Code:
        match node:
            case ast.Subscript(array, ast.Name(index)) if index == self.slot:
                return self.expression(array)
            case ast.BinOp(left, ast.FloorDiv(), right):
                return f"{self.code(left, PRODUCT)} // {self.code(right, SIGN)}", PRODUCT
            case ast.UnaryOp(ast.Not(), operand):
                if self.slot:
                    return f"~{self.code(operand, ATOM)}", SIGN
                return f"not {self.code(operand, NOT)}", NOT
            case ast.BoolOp(op, values):
                word, sign, own = ("and", "&", AND) if isinstance(op, ast.And) else ("or", "|", OR)
                codes = [self.code(value, SIGN if self.slot else NOT) for value in values]
                return f" {sign if self.slot else word} ".join(codes), own
            case ast.IfExp(test, body, orelse):
                if self.slot:
                    return super().call("np.where", [test, body, orelse])
                chosen = f"{self.code(body, OR)} if {self.code(test, OR)}"
                return f"{chosen} else {self.code(orelse)}", CHOICE
        return super().expression(node)

    def call(self, name: str, args: Sequence[ast.expr]) -> Code:
        if name == "repeated":
            ones = "ONES[: span.count]"
            value = self.code(args[0], PRODUCT)
            return (ones, ATOM) if value == "1.0" else (f"{value} * {ones}", PRODUCT)
        if name in self.linked.built_in and name not in ("range", "int", "float"):
            if self.slot or self.function.formula:
                name = f"np.{_NUMPY.get(name, name)}"
            elif name not in ("abs", "max", "min"):
                name = f"math.{name}"
        return super().call(name, args)


def _grouped(length: str) -> str:
    return f"({length})" if " " in length else length


def _quoted(lines: list[str]) -> list[str]:
    if len(lines) == 1:
        return [f'"""{lines[0]}"""']
    return lines and ['"""' + lines[0], *lines[1:], '"""']
