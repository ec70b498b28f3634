"""The printer for JavaScript: an ES module that keeps its numbers in typed arrays."""

import ast
from collections.abc import Sequence
from typing import ClassVar

from derive.programs.compiler.form import LOOPS, QUIET, Type, fields
from derive.programs.compiler.specialising import Function
from derive.programs.printers.braces import NUMPY_ONLY, Braces, described
from derive.programs.printers.printing import ATOM, COMPARISON, MEMBERS, PRODUCT, SIGN, Code

_RESERVED = """
    await break case catch class const continue debugger default delete do else enum eval export
    extends false finally for function if implements import in instanceof interface let new null
    package private protected public return static super switch this throw true try typeof var void
    while with yield arguments undefined NaN Infinity Math Number Array Object
"""
_CASTS = "int", "float", "counted"


class JavaScript(Braces):
    template = "javascript.txt"
    rows = "data.rows"
    indent = "  "
    keywords = frozenset(
        f"{_RESERVED} sigma weights start iterations result data estimate status fit predict "
        "finish zeros blocks first count evaluate doubles Data Estimate".split()
    )
    members = frozenset(f"{MEMBERS} predict".split())
    functions: ClassVar = {"isfinite": "Number.isFinite", "sgn": "Math.sign", "index": "Math.floor"}

    def settings(self) -> str:
        # A line has too little to do in a block to be worth the arrays.
        block = "# rows that are worked on together\nBLOCK = 256"
        return f"NUMPY = False\n{'BLOCK = 1' if self.program.straight else block}"

    def interface(self) -> dict[str, str]:
        return {
            "fields": ", ".join(f'"{field}"' for field in self.fields),
            "weak": "weak" if self.program.iterates else "weak: []",
            "reasons": "\n".join(f'  {s}: "{reason}",' for s, reason in self.reasons.items()),
        }

    def constant(self, name: str, value: object) -> str:
        return f"const {name} = {self.table(value, '[]')};"

    def name(self, name: str) -> str:
        return {"NAN": "NaN", "INFINITY": "Infinity"}.get(name) or super().name(name)

    def zero(self, kind: Type) -> str:
        if not kind.shape:
            scalars = {"Wide": "Wide(0.0, 0.0)", "bool": "false"}
            return scalars.get(kind.base, "0") if kind.by_value else f"{kind.base}()"
        length, inner = kind.shape[0], Type(kind.base, kind.shape[1:])
        if inner == Type("float"):
            return f"zeros({length})"
        if inner.shape:
            return f"Array.from({{ length: {length} }}, () => {self.zero(inner)})"
        return f"new Array({length}).fill({self.zero(inner)})"

    def record(self, record: ast.ClassDef) -> str:
        kinds = fields(record)
        if Type(record.name).by_value:
            taken = made = ", ".join(kinds)
        else:
            taken, made = "", ", ".join(f"{n}: {self.zero(kind)}" for n, kind in kinds.items())
        line = f"const {record.name} = ({taken}) => ({{ {made} }});"
        return "\n".join([*described(record.body), line])

    def preamble(self) -> list[str]:
        own = {*self.functions, *self.native, *NUMPY_ONLY, *LOOPS, *_CASTS}
        return [
            f"const {{ {', '.join(sorted(self.linked.built_in - own))} }} = Math;",
            *super().preamble(),
        ]

    def definition(self, function: Function) -> list[str]:
        taken, body = ", ".join(map(self.name, function.arguments)), self.statements(function.body)
        if len(body) == 1 and body[0].startswith("return "):
            lines = [f"const {function.name} = ({taken}) => {body[0].removeprefix('return ')}"]
        else:
            lines = self.compound(f"function {function.name}({taken})", body)
        return described(function.body) + lines

    def loop(self, counters: list[str], over: ast.expr) -> tuple[str, list[tuple[str, Type, str]]]:
        head, declared = super().loop(counters, over)
        if isinstance(over, ast.Call) and counters == ["span"]:
            return f"for (const [first, count] of blocks(data, {self.code(over.args[1])}))", []
        return head, declared

    def declaration(self, name: str, kind: Type, value: str | None) -> str:
        word = "let" if name in self.function.reassigned else "const"
        return f"{word} {self.name(name)} = {value or self.zero(kind)};"

    def expression(self, node: ast.expr) -> Code:
        match node:
            case ast.BinOp(left, ast.FloorDiv(), right):
                return f"Math.floor({self.code(left, PRODUCT)} / {self.code(right, SIGN)})", ATOM
            case ast.Compare(_, [ast.Eq() | ast.NotEq()]):
                return super().expression(node)[0].replace("= ", "== "), COMPARISON
        return super().expression(node)

    def call(self, name: str, args: Sequence[ast.expr]) -> Code:
        name = name.removeprefix(QUIET)
        if name == "copy":
            return "{}.set({})".format(*map(self.code, args)), ATOM
        if name in _CASTS:
            return self.expression(args[0])
        return super().call(name, args)
