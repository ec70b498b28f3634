"""The types of a specialised program, with the operators on a `Wide` turned into calls."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from derive.programs.compiler.form import (
    BOOL,
    DATA,
    FLOAT,
    INT,
    QUIET,
    SIZE,
    WIDE,
    Type,
    fields,
    names,
)
from derive.programs.compiler.specialising import Function, Specialised
from derive.programs.compiler.tidying import Labels

# Any other built-in function gives a float.
_RESULTS = {
    "isfinite": BOOL, "int": INT, "index": SIZE, "rows": SIZE, "blocks": Type("Span"),
    "together": INT, "among": INT, "lanes": INT, "across": INT,
}  # fmt: skip
_WIDE = {ast.Add: "wide_add", ast.Sub: "wide_sub", ast.Mult: "wide_mul", ast.Div: "wide_div"}

Scope = dict[str, Type]


class Linked(Specialised):
    """In its functions each name is declared once, and each expression is in `types`."""

    def __init__(
        self, sources: Iterable[str], labels: Labels, interface: str, native: Mapping[str, str]
    ) -> None:
        super().__init__(sources, labels, interface, native)
        self.types: dict[ast.AST, Type] = {}
        self.built_in: set[str] = set()  # the functions that every language has
        self.in_lanes = False  # where a language may have functions of its own
        reached, self.order = self.order, []
        self.waiting = set(reached)
        for name in reached:
            self.link(name)
        for record in self.records.values():
            for line in record.body:
                if isinstance(line, ast.AnnAssign):
                    line.annotation = self.declared(line.annotation).annotation
        self.constants = {n: self.constants[n] for n in self.written if n in self.constants}

    def link(self, name: str) -> None:
        """Type a function, after any that only its operators call."""
        done = len(self.order)
        self.require(name)
        fresh, self.order = self.order[done:], self.order[:done]
        self.waiting.update(fresh)
        for each in (*fresh, name):
            if each in self.waiting:
                self.waiting.remove(each)
                if function := self.functions.get(each):
                    self.functions[each] = self.function(function)
                self.order.append(each)

    def function(self, function: Function) -> Function:
        scope = {name: self.declared(kind.annotation) for name, kind in function.arguments.items()}
        return replace(function, arguments=scope, body=self.block(function.body, scope))

    def declared(self, annotation: ast.expr) -> Type:
        """The type, with a number for each length that is not to keep its name."""
        kind = Type.of(annotation)
        folded = (self.folder.expression(ast.Name(length), {}) for length in kind.shape)
        shape = tuple(map(ast.unparse, folded))
        for length in shape:
            self.require(length)
        return Type(kind.base, shape)

    def block(self, statements: list[ast.stmt], outer: Scope) -> list[ast.stmt]:
        scope = dict(outer)
        return [made for statement in statements for made in self.statement(statement, scope)]

    def statement(self, node: ast.stmt, scope: Scope) -> Iterator[ast.stmt]:
        match node:
            case ast.If(test, body, orelse):
                yield ast.If(
                    self.typed(test, scope), *(self.block(b, scope) for b in (body, orelse))
                )
            case ast.For(counter, over, body):
                over = self.typed(over, scope)
                inner = dict.fromkeys(names(counter), Type(self.types[over].base))
                outer, self.in_lanes = self.in_lanes, self.in_lanes or "lanes" in names(over)
                yield ast.For(counter, over, self.block(body, scope | inner), [])
                self.in_lanes = outer
            case ast.Assign([ast.Name(name) as place], value) if name not in scope:
                value = self.typed(value, scope)
                scope[name] = self.types[value]
                yield ast.AnnAssign(place, scope[name].annotation, value, 1)
            case ast.AnnAssign(ast.Name(name) as place, annotation, value) if name not in scope:
                scope[name] = self.declared(annotation)
                value = value and self.converted(self.typed(value, scope), scope[name])
                yield ast.AnnAssign(place, scope[name].annotation, value, 1)
            case ast.Assign([place], value) | ast.AnnAssign(place, _, value):
                place = self.typed(place, scope)
                value = self.typed(value or ast.Constant(0.0), scope)
                yield ast.Assign([place], self.converted(value, self.types[place]))
            case ast.AugAssign(written, op, value):
                place = self.typed(written, scope)
                if self.types[place] == WIDE:
                    yield ast.Assign([place], self.typed(ast.BinOp(written, op, value), scope))
                else:
                    yield ast.AugAssign(place, op, self.typed(value, scope))  # type: ignore[arg-type]
            case ast.Return(ast.expr() as value):
                yield ast.Return(self.typed(value, scope))
            case ast.Expr(ast.Call() as value):
                yield ast.Expr(self.typed(value, scope))
            case _:
                yield node

    def typed(self, node: ast.expr, scope: Scope) -> ast.expr:
        """A copy of the expression, with its type on record."""
        match node:
            case ast.Call(ast.Name(name), args):
                return self.called(name, [self.typed(arg, scope) for arg in args])
            case ast.Name(name):
                return self.noted(ast.Name(name), scope.get(name) or self.constant(name))
            case ast.Constant(value):
                return self.noted(ast.Constant(value), Type(type(value).__name__))
            case ast.Attribute(record, field):
                record = self.typed(record, scope)
                base = self.types[record].base
                kind = (DATA if base in ("Data", "Sets") else fields(self.records[base]))[field]
                return self.noted(ast.Attribute(record, field), kind)
            case ast.Subscript(array, index):
                array = self.typed(array, scope)
                kind = replace(self.types[array], shape=self.types[array].shape[1:])
                return self.noted(ast.Subscript(array, self.typed(index, scope)), kind)
            case ast.UnaryOp(op, operand):
                operand = self.typed(operand, scope)
                if self.types[operand] == WIDE:
                    return self.called("wide_neg", [operand])
                return self.noted(ast.UnaryOp(op, operand), self.types[operand])
            case ast.BinOp(left, op, right):
                left, right = self.typed(left, scope), self.typed(right, scope)
                if (kind := self.widest(left, right)) == WIDE:
                    return self.called(_WIDE[type(op)], [left, right])
                return self.noted(ast.BinOp(left, op, right), kind)
            case ast.IfExp(test, body, orelse):
                test, body, orelse = (self.typed(part, scope) for part in (test, body, orelse))
                kind = self.widest(body, orelse)
                choices = (self.converted(part, kind) for part in (body, orelse))
                return self.noted(ast.IfExp(test, *choices), kind)
            case ast.Compare(left, ops, [right]):
                left, right = self.typed(left, scope), self.typed(right, scope)
                return self.noted(ast.Compare(left, ops, [right]), BOOL)
            case ast.BoolOp(op, values):
                return self.noted(ast.BoolOp(op, [self.typed(v, scope) for v in values]), BOOL)
        raise SyntaxError(f"not in the program form: {ast.unparse(node)}")

    def noted(self, node: ast.expr, kind: Type) -> ast.expr:
        self.types[node] = kind
        return node

    def widest(self, *nodes: ast.expr) -> Type:
        order = [BOOL, INT, SIZE, FLOAT, WIDE]
        return max((self.types[n] for n in nodes), key=lambda kind: [*order, kind].index(kind))

    def constant(self, name: str) -> Type:
        if name in ("NAN", "INFINITY"):
            return FLOAT
        value = self.constants[name]
        return Type("int", ("...",)) if isinstance(value, tuple) else Type(type(value).__name__)

    def converted(self, node: ast.expr, kind: Type) -> ast.expr:
        if kind == WIDE != self.types[node]:
            return self.called("Wide", [node, self.noted(ast.Constant(0.0), FLOAT)])
        return node

    def called(self, name: str, args: list[ast.expr]) -> ast.expr:
        if name == "float" and self.types[args[0]] in (FLOAT, WIDE):
            wide = self.types[args[0]] == WIDE
            return self.noted(ast.Attribute(args[0], "hi"), FLOAT) if wide else args[0]
        bare = name.removeprefix(QUIET)
        self.link("wide" if bare == "Wide" else f"lane_{bare}" if self.in_lanes else bare)
        self.link(bare)
        written, _ = self.written.get(bare, (None, None))
        if function := self.functions.get(bare):
            pairs = zip(args, function.arguments.values(), strict=True)
            name, kind, args = bare, function.result, [self.converted(*pair) for pair in pairs]
        elif isinstance(written, ast.FunctionDef):
            name, kind = bare, Type.of(written.returns)
        elif written:
            kind = Type(name)
        else:
            kind = self.widest(*args) if name == "range" else _RESULTS.get(bare, FLOAT)
            self.built_in.add(bare)
        return self.noted(ast.Call(ast.Name(name), args, []), kind)
