"""The printer for C99: one file, with everything on the stack."""

import ast
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from typing import ClassVar

from derive.errors import DeriveError
from derive.programs.compiler.form import QUIET, Type, fields, root, target, walk
from derive.programs.compiler.specialising import Function
from derive.programs.printers.braces import NUMPY_ONLY, Braces, described
from derive.programs.printers.printing import ATOM, MEMBERS, SIGN, Code
from derive.programs.program import ROW_STATUSES, STATUSES

_RESERVED = """
    asm auto bool break case char const continue default do double else enum extern false float for
    goto if inline int linux long register restrict return short signed sizeof static struct switch
    true typedef typeof union unix unsigned void volatile while NAN INFINITY NULL HUGE HUGE_VAL
    M_E M_PI M_SQRT2 M_LN2 M_LN10 I complex imaginary and catch class compl delete explicit export
    friend mutable namespace new not operator or private protected public template this throw try
    typeid typename using virtual xor
"""
# Functions of the C library, which a constant at file scope could not share its name with.
_LIBRARY = """
    gamma lgamma tgamma erf erfc exp log pow sqrt cbrt ceil floor round trunc rint nan finite index
    remainder drem scalb logb jn yn signgam y0 y1 j0 j1
"""
_PUBLIC = "Wide", "Curve", "Sums"  # records that the caller has to make room for
_CASTS = {"int": "int", "float": "float", "index": "Size", "counted": "float"}
LANES = 16


class C(Braces):
    template = "c.txt"
    rows = "data->rows"
    keywords = frozenset(
        f"{_RESERVED} {_LIBRARY} n out row turn sigma weights absolute start sums data fit "
        "status result point finish either first count sets parameters size_t int64_t "
        "Data Estimate".split()
    )
    members = frozenset(f"{_RESERVED} {MEMBERS} row".split())
    functions: ClassVar = {"abs": "fabs", "max": "fmax", "min": "fmin"}

    def settings(self) -> str:
        # Where there is little to compute, short blocks let that overlap with reading the next.
        size = 256 if self.program.iterates else 64
        block = (
            "BLOCK = 1" if self.single else f"# rows that are worked on together\nBLOCK = {size}"
        )
        return f"NUMPY = False\n{block}\n# data sets that are fitted together\nLANES = {LANES}"

    @cached_property
    def types(self) -> dict[str, str]:
        own = ("float", "int32_t") if self.single else ("double", "int64_t")
        return {"float": own[0], "Size": own[1], "Span": "int"}

    @cached_property
    def prefix(self) -> str:
        name = re.sub(r"\W", "_", self.stem, flags=re.A)
        return name if name[:1].isalpha() else f"fit_{name}"

    def interface(self) -> dict[str, str]:
        model, records = self.program.model, self.linked.records
        codes = {self.name(s): k for k, s in enumerate(STATUSES) if s in (*self.reasons, "OK")}
        reasons = {self.name(status): reason for status, reason in self.program.reasons.items()}
        real = self.types["float"]
        public = [r for r in _PUBLIC if r in records and self.is_public(r)]
        return {
            "name": self.prefix,
            "NAME": self.prefix.upper(),
            "real": real,
            "size": self.types["Size"],
            "nan": self.name("NAN"),
            "fields": ", ".join(self.fields),
            "nans": ", ".join([self.name("NAN")] * len(self.fields)),
            "lanes": str(LANES),
            "sgn": "sgn_of" if self.single else "sgn",
            "first_field": self.fields[0],
            "found": ", ".join(f"result.{field}" for field in self.fields),
            "pointers": ", ".join(f"const {real} *{name}" for name in self.names(model.columns)),
            "numbers": ", ".join(f"{real} {name}" for name in self.names(model.predictors)),
            "statuses": ", ".join(f"{status} = {k}" for status, k in codes.items()),
            "reasons": "\n".join(f'    case {s}: return "{reasons[s]}";' for s in codes),
            "records": "\n\n".join(self.public(records[r]) for r in public),
            "names_row": self.among(ROW_STATUSES),
            "has_result": self.among(self.program.with_result),
        }

    def is_public(self, record: str) -> bool:
        return record == "Curve" or (record in _PUBLIC and self.program.options.streaming)

    def among(self, statuses: Sequence[str]) -> str:
        possible = (s for s in statuses if s in self.linked.constants)
        return " || ".join(f"status == {self.name(status)}" for status in possible)

    def tag(self, record: str) -> str:
        return f"struct {self.prefix}_{record.lower()}"

    def members_of(self, record: ast.ClassDef, spelt: Callable[[Type], Type]) -> list[str]:
        """The fields, with those of one type on one line."""
        lines = []
        for base, run in groupby(fields(record).items(), lambda field: spelt(field[1]).base):
            declared = (self.declared(name, spelt(kind)) for name, kind in run)
            own = (text.removeprefix(f"{self.counter(Type(base))} ") for text in declared)
            lines.append(f"{self.counter(Type(base))} {', '.join(own)};")
        return lines

    def braced(self, head: str, lines: list[str]) -> list[str]:
        short = len(lines) == 1 and len(lines[0]) < 60
        return [f"{head} {{ {lines[0]} }}"] if short else self.compound(head, lines)

    def public(self, record: ast.ClassDef) -> str:
        """A record for the header part, which has none of the program's constants and types."""

        def spelt(kind: Type) -> Type:
            lengths = (str(self.linked.constants.get(length, length)) for length in kind.shape)
            return Type(self.tag(kind.base) if kind.base in _PUBLIC else kind.base, tuple(lengths))

        lines = self.braced(self.tag(record.name), self.members_of(record, spelt))
        return "\n".join(described(record.body) + lines) + ";"

    def record(self, record: ast.ClassDef) -> str:
        if self.is_public(record.name):
            return ""
        lines = self.braced("typedef struct", self.members_of(record, lambda kind: kind))
        return "\n".join(described(record.body) + lines) + f" {record.name};"

    def constant(self, name: str, value: object) -> str:
        if isinstance(value, int):
            return f"enum {{ {name} = {value} }};"
        if isinstance(value, tuple):
            inner = f"[{len(value[0])}]" if isinstance(value[0], tuple) else ""
            return f"static const int {name}[]{inner} = {self.table(value, '{}')};"
        return f"static const {self.types['float']} {name} = {self.literal(value)};"

    def preamble(self) -> list[str]:
        return [*super().preamble(), *self.aliases]

    @property
    def aliases(self) -> list[str]:
        public = filter(self.is_public, self.linked.records)
        return [f"typedef {self.tag(record)} {record};" for record in public]

    def literal(self, value: object) -> str:
        if self.single and isinstance(value, float):
            if value and not 1.2e-38 < abs(value) < 3.4e38:
                raise DeriveError(f"{value} is outside the range of floats: choose other units")
            return super().literal(float(f"{value:.9}")) + "f"
        return super().literal(value)

    def name(self, name: str) -> str:
        if name in ("NAN", "INFINITY"):
            return name if self.single else f"(double){name}"  # the macros are floats
        return f"{self.prefix.upper()}_{name}" if name in STATUSES else super().name(name)

    def counter(self, kind: Type) -> str:
        return self.types.get(kind.base, kind.base)

    def declared(self, name: str, kind: Type) -> str:
        lengths = "".join(f"[{length.strip('.')}]" for length in kind.shape)
        return f"{self.counter(kind)} {self.name(name)}{lengths}"

    def declaration(self, name: str, kind: Type, value: str | None) -> str:
        declared = self.declared(name, kind)
        if value is None and kind.base != "Wide" and kind.by_value:
            return f"{declared} = {self.literal({'float': 0.0, 'bool': False}.get(kind.base, 0))};"
        if value is None:
            return (
                f"{declared};"
                if "BLOCK" in kind.shape
                else f"{declared} = {self.prefix.upper()}_ZEROS;"
            )
        varies = name in self.function.reassigned or not kind.by_value
        return f"{'const ' * (not varies)}{declared} = {value};"

    def parameter(self, name: str, kind: Type) -> str:
        if kind.by_value:
            return self.declared(name, kind)
        const = "const " * (name not in self.changed(self.function) and len(kind.shape) < 2)
        if len(kind.shape) > 1:
            return self.declared(name, Type(kind.base, ("", *kind.shape[1:])))
        return f"{const}{self.counter(kind)} *{name}"

    def changed(self, function: Function) -> set[str]:
        """The names through which the function writes, itself or by a call."""
        places = [*map(target, walk(*function.body))]
        for node in walk(*function.body):
            match node:
                case ast.Call(ast.Name(name), args) if name in self.linked.functions:
                    callee = self.linked.functions[name]
                    written = self.changed(callee)
                    pairs = zip(args, callee.arguments.items(), strict=True)
                    # C99 cannot pass a constant matrix, so a matrix counts as written.
                    places += [
                        arg for arg, (key, kind) in pairs
                        if not kind.by_value and (key in written or len(kind.shape) > 1)
                    ]  # fmt: skip
        return set(map(root, places))

    def definition(self, function: Function) -> list[str]:
        taken = ", ".join(self.parameter(*each) for each in function.arguments.items())
        head = f"static {self.counter(function.result)} {function.name}({taken})"
        unused = [f"(void){name};" for name in function.arguments if name not in function.names]
        body = self.compound(head, unused + self.statements(function.body))
        return described(function.body) + body

    def is_pointer(self, node: ast.expr) -> bool:
        named = isinstance(node, ast.Name) and node.id in self.function.arguments
        return named and not (self.kind(node).by_value or self.kind(node).shape)

    def expression(self, node: ast.expr) -> Code:
        match node:
            case ast.Attribute(ast.Name(name) as record, field) if self.is_pointer(record):
                return f"{name}->{field}", ATOM
            case ast.IfExp(test, body, orelse) if self.in_lanes:
                return super().call("either", [test, body, orelse])
            case ast.Name(name) if self.is_pointer(node):
                return f"*{name}", SIGN
        return super().expression(node)

    def call(self, name: str, args: Sequence[ast.expr]) -> Code:
        name = name.removeprefix(QUIET)
        if name in _CASTS:
            kind = self.counter(Type(_CASTS[name]))
            return f"({kind}){self.code(args[0], SIGN)}", SIGN
        if name == "Wide":
            name = "wide"
        elif self.in_lanes and f"lane_{name}" in self.native:
            name = f"lane_{name}"
        elif self.single and name in self.linked.built_in - {"isfinite", *NUMPY_ONLY}:
            name = name + "_of" if name in self.native else self.functions.get(name, name) + "f"
        return super().call(name, args)

    def argument(self, node: ast.expr) -> str:
        kind = self.kind(node)
        if self.is_pointer(node):
            return ast.unparse(node)
        return "&" * (not (kind.by_value or kind.shape)) + self.code(node)
