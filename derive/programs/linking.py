"""From the program form to what a printer needs: typed, specialised, and with nothing unused."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from derive.programs.form import (
    BOOL,
    DATA,
    FLOAT,
    INT,
    SIZE,
    WIDE,
    Definition,
    Type,
    arguments,
    definitions,
    fields,
)

_RESULTS = {"isfinite": BOOL, "int": INT, "rows": SIZE}  # any other built-in function gives a float
_WIDE = {ast.Add: "wide_add", ast.Sub: "wide_sub", ast.Mult: "wide_mul", ast.Div: "wide_div"}

Scope = dict[str, Type]


@dataclass
class Function:
    name: str
    arguments: Scope
    result: Type
    body: list[ast.stmt]
    formula: bool

    def nodes(self) -> Iterator[ast.AST]:
        return (node for statement in self.body for node in ast.walk(statement))

    @property
    def targets(self) -> Iterator[ast.expr]:
        """What the body assigns to, after its declaration."""
        for node in self.nodes():
            if isinstance(node, ast.Assign | ast.AugAssign):
                yield node.targets[0] if isinstance(node, ast.Assign) else node.target

    @cached_property
    def reassigned(self) -> set[str]:
        return {target.id for target in self.targets if isinstance(target, ast.Name)}

    @cached_property
    def names(self) -> set[str]:
        """Those that the body mentions."""
        return {node.id for node in self.nodes() if isinstance(node, ast.Name)}


class Linked:
    """The constants, records and functions that the entry points need, each after those it uses.

    The entry points are the names that the `interface` mentions. A function in `native` is left
    to the language, which has its own.
    """

    def __init__(self, sources: Iterable[str], interface: str, native: Mapping[str, str]) -> None:
        self.written = {
            name: found for text in sources for name, found in definitions(text).items()
        }
        self.native = native
        self.used: set[str] = set()
        self.built_in: set[str] = set()  # the functions that every language has
        self.constants: dict[str, object] = {}
        self.records: dict[str, ast.ClassDef] = {}
        self.functions: dict[str, Function] = {}
        self.order: list[str] = []  # of the functions, native or not
        self.types: dict[ast.AST, Type] = {}
        self.require_mentioned(interface)
        self.constants = {n: self.constants[n] for n in self.written if n in self.constants}

    def require(self, name: str, number: Type = FLOAT) -> str:
        """Take a definition in, for one kind of `Number`. Return the name that it has then."""
        definition: Definition = self.written[name][0]
        name = name if number == FLOAT else f"wide_{name}"
        if name in self.used:
            return name
        self.used.add(name)
        if isinstance(definition, ast.Assign):
            self.constants[name] = self.value(definition.value)
        elif isinstance(definition, ast.ClassDef):
            for field in fields(definition).values():
                self.require_type(field)
            self.records[name] = definition
        elif name in self.native:
            self.require_mentioned(self.native[name])
            self.order.append(name)
        else:
            self.functions[name] = _Body(self, number).function(definition, name)
            self.order.append(name)
        return name

    def require_mentioned(self, code: str) -> None:
        """Take in what a language's own code calls, and the records and constants that it names."""
        for name in re.findall(r"(?<![\w.\"])(?:[a-z]\w*(?=\()|[A-Z]\w+)", code):
            if name in self.written:
                self.require(name)

    def require_type(self, kind: Type) -> None:
        for name in (kind.base, *(length.split()[0] for length in kind.shape)):
            if name in self.written:
                self.require(name)

    def value(self, node: ast.expr) -> Any:
        """The value of a constant expression."""
        match node:
            case ast.Name(name):
                constant = self.written[name][0]
                assert isinstance(constant, ast.Assign)
                return self.value(constant.value)
            case ast.BinOp(left, ast.Add(), right):
                return self.value(left) + self.value(right)
            case ast.IfExp(test, body, orelse):
                return self.value(body if self.value(test) else orelse)
        return ast.literal_eval(node)

    def fields(self, record: str) -> dict[str, Type]:
        return DATA if record == "Data" else fields(self.records[self.require(record)])


class _Body:
    """Rewrites one function: declares its names, and turns operators on a `Wide` into calls."""

    def __init__(self, linked: Linked, number: Type) -> None:
        self.linked, self.number = linked, number

    def declared(self, annotation: ast.expr | None) -> Type:
        kind = Type.of(annotation)
        kind = replace(kind, base=self.number.base) if kind.base == "Number" else kind
        self.linked.require_type(kind)
        return kind

    def function(self, written: ast.FunctionDef, name: str) -> Function:
        scope = {a.arg: self.declared(a.annotation) for a in written.args.args}
        body = list(self.block(written.body, scope))
        formula = bool(written.decorator_list)
        return Function(name, scope, self.declared(written.returns), body, formula)

    def block(self, statements: list[ast.stmt], outer: Scope) -> Iterator[ast.stmt]:
        scope = dict(outer)
        for statement in statements:
            yield from self.statement(statement, scope)

    def statement(self, node: ast.stmt, scope: Scope) -> Iterator[ast.stmt]:
        match node:
            case ast.If(ast.Name(name) as test, body, orelse) if name.isupper():
                for chosen in body if self.linked.value(test) else orelse:
                    yield from self.statement(chosen, scope)
            case ast.If(ast.BoolOp(ast.And(), [ast.Name(name), test]), body, orelse) if (
                name.isupper()
            ):
                kept = [ast.If(test, body, orelse)] if self.linked.value(ast.Name(name)) else orelse
                for chosen in kept:
                    yield from self.statement(chosen, scope)
            case ast.If(test, body, orelse):
                branches = (list(self.block(branch, scope)) for branch in (body, orelse))
                yield ast.If(self.typed(test, scope), *branches)
            case ast.For(target, over, body):
                over = self.typed(over, scope)
                counter = self.kind(over).base
                inner = {n.id: Type(counter) for n in ast.walk(target) if isinstance(n, ast.Name)}
                yield ast.For(target, over, list(self.block(body, scope | inner)), [])
            case ast.Assign([ast.Name(name) as target], value) if name not in scope:
                value = self.typed(value, scope)
                scope[name] = self.kind(value)
                yield ast.AnnAssign(target, _annotation(scope[name]), value, 1)
            case ast.AnnAssign(ast.Name(name) as target, annotation, value):
                scope[name] = self.declared(annotation)
                value = value and self.converted(self.typed(value, scope), scope[name])
                yield ast.AnnAssign(target, _annotation(scope[name]), value, 1)
            case ast.Assign([target], value):
                target = self.typed(target, scope)
                value = self.converted(self.typed(value, scope), self.kind(target))
                yield ast.Assign([target], value)
            case ast.AugAssign(target, op, value):
                place = self.typed(target, scope)
                if self.kind(place) == WIDE:
                    yield ast.Assign([place], self.typed(ast.BinOp(target, op, value), scope))
                else:
                    yield ast.AugAssign(place, op, self.typed(value, scope))  # type: ignore[arg-type]
            case ast.Return(ast.expr() as value):
                yield ast.Return(self.typed(value, scope))
            case ast.Expr(ast.Call() as value):
                yield ast.Expr(self.typed(value, scope))
            case _:
                yield node

    def kind(self, node: ast.expr) -> Type:
        return self.linked.types[node]

    def typed(self, node: ast.expr, scope: Scope) -> ast.expr:
        """A copy of the expression, with its type on record."""
        match node:
            case ast.IfExp(ast.Name(name) as test, body, orelse) if name.isupper():
                return self.typed(body if self.linked.value(test) else orelse, scope)
            case ast.Call(ast.Name(name), args):
                return self.called(name, [self.typed(arg, scope) for arg in args])
            case ast.Name(name):
                return self.noted(ast.Name(name), scope.get(name) or self.constant(name))
            case ast.Constant(value):
                return self.noted(ast.Constant(value), Type(type(value).__name__))
            case ast.Attribute(record, field):
                record = self.typed(record, scope)
                kind = self.linked.fields(self.kind(record).base)[field]
                return self.noted(ast.Attribute(record, field), kind)
            case ast.Subscript(array, index):
                array = self.typed(array, scope)
                kind = replace(self.kind(array), shape=self.kind(array).shape[1:])
                return self.noted(ast.Subscript(array, self.typed(index, scope)), kind)
            case ast.UnaryOp(op, operand):
                operand = self.typed(operand, scope)
                if self.kind(operand) == WIDE:
                    return self.called("wide_neg", [operand])
                return self.noted(ast.UnaryOp(op, operand), self.kind(operand))
            case ast.BinOp(left, op, right):
                left, right = self.typed(left, scope), self.typed(right, scope)
                if (kind := self.widest(left, right)) == WIDE:
                    return self.called(_WIDE[type(op)], [left, right])
                return self.noted(ast.BinOp(left, op, right), kind)
            case ast.IfExp(test, body, orelse):
                test, body, orelse = (self.typed(part, scope) for part in (test, body, orelse))
                return self.noted(ast.IfExp(test, body, orelse), self.widest(body, orelse))
            case ast.Compare(left, ops, [right]):
                left, right = self.typed(left, scope), self.typed(right, scope)
                return self.noted(ast.Compare(left, ops, [right]), BOOL)
            case ast.BoolOp(op, values):
                return self.noted(ast.BoolOp(op, [self.typed(v, scope) for v in values]), BOOL)
        raise SyntaxError(f"not in the program form: {ast.unparse(node)}")

    def noted(self, node: ast.expr, kind: Type) -> ast.expr:
        self.linked.types[node] = kind
        return node

    def widest(self, *nodes: ast.expr) -> Type:
        return max(map(self.kind, nodes), key=[BOOL, INT, SIZE, FLOAT, WIDE].index)

    def constant(self, name: str) -> Type:
        if name in ("NAN", "INFINITY"):
            return FLOAT
        value = self.linked.constants[self.linked.require(name)]
        return Type("int", ("...",)) if isinstance(value, tuple) else Type(type(value).__name__)

    def converted(self, node: ast.expr, kind: Type) -> ast.expr:
        return self.called("widen", [node]) if kind == WIDE != self.kind(node) else node

    def called(self, name: str, args: list[ast.expr]) -> ast.expr:
        written, _ = self.linked.written.get(name, (None, None))
        if name == "float" and self.kind(args[0]) in (FLOAT, WIDE):
            wide = self.kind(args[0]) == WIDE
            return self.noted(ast.Attribute(args[0], "hi"), FLOAT) if wide else args[0]
        if isinstance(written, ast.FunctionDef):
            pairs = list(zip(args, arguments(written).values(), strict=True))
            numbers = (self.kind(arg).base for arg, kind in pairs if kind.base == "Number")
            number = Type(next(numbers, "float"))
            name = self.linked.require(name, number)
            args = [self.converted(arg, kind) for arg, kind in pairs]
            kind = _Body(self.linked, number).declared(written.returns)
        elif written:
            kind = Type(self.linked.require(name))
        else:
            kind = self.widest(*args) if name == "range" else _RESULTS.get(name, FLOAT)
            self.linked.built_in.add(name)
            if name in self.linked.native and name not in self.linked.order:
                self.linked.order.append(name)
        return self.noted(ast.Call(ast.Name(name), args, []), kind)


def _annotation(kind: Type) -> ast.expr:
    shape = f"[{', '.join(kind.shape)}]" if kind.shape else ""
    return ast.parse(kind.base + shape, mode="eval").body
