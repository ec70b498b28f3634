"""The printer for C99: one file, with everything on the stack."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from derive.programs.braces import Braces, described
from derive.programs.form import Type, fields
from derive.programs.linking import Function
from derive.programs.printing import ATOM, MEMBERS, SIGN, Code
from derive.programs.program import ROW_STATUSES, STATUSES

_RESERVED = """
    asm auto bool break case char const continue default do double else enum extern false float for
    goto if inline int linux long register restrict return short signed sizeof static struct switch
    true typedef typeof union unix unsigned void volatile while NAN INFINITY NULL HUGE HUGE_VAL
    M_E M_PI M_SQRT2 M_LN2 M_LN10 class new delete this I complex imaginary
"""
# Functions of the C library, which a constant at file scope could not share its name with.
_LIBRARY = """
    gamma lgamma tgamma erf erfc exp log pow sqrt cbrt ceil floor round trunc rint nan finite index
    remainder drem scalb logb jn yn signgam
"""
_TYPES = {"float": "double", "Size": "int64_t"}
_PUBLIC = "Wide", "Curve", "Sums"  # records that the caller has to make room for


class C(Braces):
    template = "c.txt"
    block = 256
    keywords = frozenset(
        f"{_RESERVED} {_LIBRARY} n out row turn no_start sigma weights start sums data estimate status "
        "result point finish size_t int64_t Data Estimate".split()
    )
    members = frozenset(f"{_RESERVED} {MEMBERS} row".split())
    functions: ClassVar = {"abs": "fabs", "max": "fmax", "min": "fmin", "isfinite": "is_finite"}

    @cached_property
    def prefix(self) -> str:
        name = re.sub(r"\W", "_", self.stem, flags=re.A)
        return name if name[:1].isalpha() else f"fit_{name}"

    def interface(self) -> dict[str, str]:
        model, records = self.program.model, self.linked.records
        codes = {self.name(s): k for k, s in enumerate(STATUSES) if s in (*self.reasons, "OK")}
        reasons = {self.name(status): reason for status, reason in self.program.reasons.items()}
        copies = (
            f"    out->{field} = estimate->curve.parameters[{k}];\n"
            f"    out->standard_errors.{field} = estimate->errors[{k}];"
            for k, field in enumerate(self.fields)
        )
        return {
            "name": self.prefix,
            "NAME": self.prefix.upper(),
            "width": str(len(model.predictors)),
            "count": str(len(self.fields)),
            "fields": ", ".join(self.fields),
            "copies": "\n".join(copies),
            "pointers": ", ".join(f"const double *{name}" for name in self.names(model.columns)),
            "numbers": ", ".join(f"double {name}" for name in self.names(model.predictors)),
            "statuses": ",\n".join(f"    {status} = {k}" for status, k in codes.items()),
            "reasons": "\n".join(f'    case {s}:\n        return "{reasons[s]}";' for s in codes),
            "records": "\n\n".join(self.public(records[r]) for r in _PUBLIC if r in records),
            "names_row": self.among(ROW_STATUSES),
            "has_result": self.among(self.program.with_result),
        }

    def among(self, statuses: Sequence[str]) -> str:
        possible = (s for s in statuses if s in self.linked.constants)
        return " || ".join(f"status == {self.name(status)}" for status in possible)

    def tag(self, record: str) -> str:
        return f"struct {self.prefix}_{record.lower()}"

    def public(self, record: ast.ClassDef) -> str:
        """A record for the header part, which has none of the program's constants and types."""
        lines = []
        for name, kind in fields(record).items():
            lengths = (str(self.linked.value(ast.parse(n, mode="eval").body)) for n in kind.shape)
            base = self.tag(kind.base) if kind.base in _PUBLIC else kind.base
            lines.append(self.declared(name, Type(base, tuple(lengths))) + ";")
        return "\n".join(described(record.body) + self.compound(self.tag(record.name), lines)) + ";"

    def record(self, record: ast.ClassDef) -> str:
        if record.name in _PUBLIC:
            return f"typedef {self.tag(record.name)} {record.name};"
        lines = [self.declared(name, kind) + ";" for name, kind in fields(record).items()]
        text = "\n".join(described(record.body) + self.compound("typedef struct", lines))
        return f"{text} {record.name};"

    def constant(self, name: str, value: object) -> str:
        if isinstance(value, int):
            return f"enum {{ {name} = {value} }};"
        if isinstance(value, tuple):
            inner = f"[{len(value[0])}]" if isinstance(value[0], tuple) else ""
            return f"static const int {name}[]{inner} = {self.table(value, '{}')};"
        return f"static const double {name} = {value!r};"

    def name(self, name: str) -> str:
        if name in ("NAN", "INFINITY"):
            return f"(double){name}"  # the macros are floats
        return f"{self.prefix.upper()}_{name}" if name in STATUSES else super().name(name)

    def counter(self, kind: Type) -> str:
        return _TYPES.get(kind.base, kind.base)

    def declared(self, name: str, kind: Type) -> str:
        lengths = "".join(f"[{length.strip('.')}]" for length in kind.shape)
        return f"{self.counter(kind)} {name}{lengths}"

    def declaration(self, name: str, kind: Type, value: str | None) -> str:
        declared = self.declared(self.name(name), kind)
        if value is None:
            return f"{declared};" if "BLOCK" in kind.shape else f"{declared} = {{0}};"
        return f"{'const ' * (name not in self.function.reassigned)}{declared} = {value};"

    def parameter(self, name: str, kind: Type) -> str:
        if kind.by_value:
            return self.declared(name, kind)
        const = "const " * (name not in self.changed(self.function) and len(kind.shape) < 2)
        if len(kind.shape) > 1:  # `restrict` lets the loops over a block be vectorised
            first = "restrict" if "BLOCK" in kind.shape else ""
            return self.declared(name, Type(kind.base, (first, *kind.shape[1:])))
        return f"{const}{self.counter(kind)} *{name}"

    def changed(self, function: Function) -> set[str]:
        """The names through which the function writes, itself or by a call."""
        places = list(function.targets)
        for node in function.nodes():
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
        return {re.split(r"\W", ast.unparse(place))[0] for place in places}

    def definition(self, function: Function) -> list[str]:
        taken = ", ".join(self.parameter(*each) for each in function.arguments.items())
        head = f"static {self.counter(function.result)} {function.name}({taken})"
        unused = [f"(void){name};" for name in function.arguments if name not in function.names]
        body = unused + self.statements(function.body)
        return [*described(function.body), head, "{", *self.nested(body), "}"]

    def is_pointer(self, node: ast.expr) -> bool:
        named = isinstance(node, ast.Name) and node.id in self.function.arguments
        return named and not self.kind(node).by_value

    def expression(self, node: ast.expr) -> Code:
        if isinstance(node, ast.Attribute) and self.is_pointer(node.value):
            return f"{self.code(node.value)}->{node.attr}", ATOM
        return super().expression(node)

    def call(self, name: str, args: Sequence[ast.expr]) -> Code:
        if name in ("int", "float"):
            return f"({_TYPES.get(name, name)}){self.code(args[0], SIGN)}", SIGN
        if name in self.linked.records:
            return f"({name}){{{', '.join(map(self.code, args))}}}", ATOM
        return super().call(name, args)

    def argument(self, node: ast.expr) -> str:
        kind = self.kind(node)
        return "&" * (not (kind.by_value or kind.shape or self.is_pointer(node))) + self.code(node)
