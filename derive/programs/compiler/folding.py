"""Working out what the constants decide: tests, splices, unrolled loops, and plain arithmetic."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from derive.programs.compiler.form import PARTS, Definition, Type, names, remark

Bound = Mapping[str, ast.expr]

_OPERATIONS: Mapping[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv, ast.Eq: operator.eq, ast.NotEq: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip


def call(name: str, *args: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), [*args], [])


# What each reduction starts from, and how it takes in one more term.
_REDUCTIONS: Mapping[str, tuple[float, Callable[[ast.expr, ast.expr], ast.expr]]] = {
    "sum": (0.0, lambda a, b: ast.BinOp(a, ast.Add(), b)),
    "length": (0.0, lambda a, b: call("hypot", a, b)),
    "all": (True, lambda a, b: ast.BoolOp(ast.And(), [a, b])),
    "any": (False, lambda a, b: ast.BoolOp(ast.Or(), [a, b])),
}


def rebuilt(node: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of a node, with each of the expressions right beneath it changed."""
    copy = ast.AST.__new__(type(node))
    parts = vars(copy)
    parts.update(vars(node))
    for field in PARTS.get(type(node), ()):
        if type(part := parts[field]) is list:
            parts[field] = [change(p) if isinstance(p, ast.expr) else p for p in part]
        elif part:
            parts[field] = change(part)
    return copy


def simplified(node: ast.expr) -> ast.expr:
    """Without the zeros, ones and decided tests that unrolling leaves at its top."""
    if isinstance(node, ast.Subscript | ast.Attribute):
        return node
    match node:
        case ast.BinOp(ast.Constant(int(a)), op, ast.Constant(int(b))) | ast.Compare(
            ast.Constant(int(a)), [op], [ast.Constant(int(b))]
        ):
            return ast.Constant(_OPERATIONS[type(op)](a, b))
        case ast.UnaryOp(ast.Not(), ast.Constant(value)):
            return ast.Constant(not value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value) | (0.0 as value))):
            return ast.Constant(0 - value)
        case (
            ast.BinOp(kept, ast.Add() | ast.Sub(), ast.Constant(0))
            | ast.BinOp(ast.Constant(0), ast.Add(), kept)
            | ast.BinOp(kept, ast.Mult() | ast.Div(), ast.Constant(1))
            | ast.BinOp(ast.Constant(1), ast.Mult(), kept)
            | ast.BinOp(ast.Constant(0) as kept, ast.Mult(), _)
            | ast.BinOp(_, ast.Mult(), ast.Constant(0) as kept)
        ):
            return kept
        case ast.BinOp(ast.Constant(0), ast.Sub(), right):
            return ast.UnaryOp(ast.USub(), right)
        case ast.Call(ast.Name("hypot"), [ast.Constant(0), other] | [other, ast.Constant(0)]):
            return other if isinstance(other, ast.Constant) else call("abs", other)
        case ast.Call(ast.Name("hypot"), [ast.Call(ast.Name("abs"), [first]), second]):
            return simplified(call("hypot", first, second))
        case ast.Call(ast.Name("float"), [ast.Constant(int(value) | float(value))]):
            return ast.Constant(float(value))
        case ast.Call(ast.Name("isfinite"), [ast.Name("NAN")]):
            return ast.Constant(False)
        case ast.IfExp(ast.Constant(test), body, orelse):
            return body if test else orelse
        case ast.BoolOp(op, values):
            decisive = isinstance(op, ast.Or)
            if any(isinstance(v, ast.Constant) and bool(v.value) == decisive for v in values):
                return ast.Constant(decisive)
            alike = (
                v.values if isinstance(v, ast.BoolOp) and type(v.op) is type(op) else [v]
                for v in values
            )
            rest = [v for part in alike for v in part if not isinstance(v, ast.Constant)]
            return (
                ast.BoolOp(op, rest) if rest[1:] else next(iter(rest), ast.Constant(not decisive))
            )
    return node


class Folder:
    """Folds one function. With a `BLOCK` of one row, a column is a plain number."""

    def __init__(
        self,
        written: Mapping[str, tuple[Definition, list[str]]],
        small: bool,
        rowwise: bool = False,
    ) -> None:
        self.written, self.small = written, small
        looped = rowwise and not self.value(ast.Name("NUMPY"))
        self.rowwise = looped or self.value(ast.Name("BLOCK")) == 1
        self.hoisted: list[ast.stmt] = []  # the loops that the present statement needs first
        self.count = 0

    def value(self, node: ast.expr) -> Any:
        """The value of a constant expression, or else None."""
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name in self.written:
                constant = self.written[name][0]
                return self.value(constant.value) if isinstance(constant, ast.Assign) else None
            case ast.Tuple(parts):
                return tuple(map(self.value, parts))
            case ast.BinOp() | ast.UnaryOp() | ast.IfExp() | ast.Compare() | ast.BoolOp():
                known = simplified(rebuilt(node, self.decided))
                return known.value if isinstance(known, ast.Constant) else None
        return None

    def decided(self, node: ast.expr) -> ast.expr:
        return node if (value := self.value(node)) is None else ast.Constant(value)

    def kind(self, annotation: ast.expr | None) -> ast.expr:
        kind = Type.of(annotation)
        if "BLOCK" in kind.shape and self.rowwise:
            kind = Type(kind.base, kind.shape[:-1])
        return Type(self.value(ast.Name(kind.base)) or kind.base, kind.shape).annotation

    def expression(self, node: ast.expr, bound: Bound) -> ast.expr:
        match node:
            case ast.Constant():
                return node
            case ast.Name(name) if name in bound:
                return bound[name]
            case ast.Name(name):
                value = self.value(node)
                plain = isinstance(value, int) and not self.written[name][1]
                return self.decided(node) if plain and (self.small or value < 2) else node
            case ast.Call(ast.Name(name), [ast.GeneratorExp(term, [over])]):
                return self.reduced(name, term, over, bound)
            case ast.Call(function, [first, ast.Starred(ast.GeneratorExp(term, [over]))]):
                turns = Folder(self.written, small=True).turns(over.target, over.iter, bound)
                rest = (self.expression(term, turn) for turn in turns or ())
                return ast.Call(function, [self.expression(first, bound), *rest], [])
            case ast.Call(ast.Name("picked"), [value, _]) if not self.value(ast.Name("NUMPY")):
                return self.expression(value, bound)
            case ast.Call(ast.Name("dot"), [a, b, _]) if self.rowwise:
                return self.expression(ast.BinOp(a, ast.Mult(), b), bound)
            case ast.Subscript(array, ast.Name("i")) if self.rowwise:
                return self.expression(array, bound)
            case ast.IfExp(test, body, orelse):
                if isinstance(test := self.test(test, bound), ast.Constant):
                    return self.expression(body if test.value else orelse, bound)
                return ast.IfExp(test, *(self.expression(part, bound) for part in (body, orelse)))
        node = rebuilt(node, lambda part: self.expression(part, bound))
        match node:
            case ast.Subscript(table, ast.Constant(int(k))) if entries := self.value(table):
                return ast.Constant(entries[k])
        return simplified(node)

    def test(self, node: ast.expr, bound: Bound) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            return simplified(rebuilt(node, lambda part: self.test(part, bound)))
        return self.decided(self.expression(node, bound))

    def turns(self, counter: ast.expr, over: ast.expr, bound: Bound) -> list[Bound] | None:
        """What the counters are in each turn, if the loop is to be unrolled."""
        table, unrolled = self.value(over), self.small
        match over:
            case ast.Call(ast.Name("each" | "range" as name), args):
                limits = [self.value(self.expression(arg, bound)) for arg in args]
                table = None if None in limits else range(*limits)
                unrolled = unrolled and name == "each"
        if table is None or not (unrolled or len(table) < 2):
            return None
        rows = (row if isinstance(row, tuple) else (row,) for row in table)
        pairs = (zip(names(counter), map(ast.Constant, row), strict=True) for row in rows)
        return [{**bound, **dict(pair)} for pair in pairs]

    def reduced(self, name: str, term: ast.expr, over: ast.comprehension, bound: Bound) -> ast.expr:
        start, combined = _REDUCTIONS[name]
        if (turns := self.turns(over.target, over.iter, bound)) is not None:
            terms = (self.expression(term, turn) for turn in turns)
            first: ast.expr = ast.Constant(start)
            return reduce(lambda a, b: simplified(combined(a, b)), terms, first)
        self.count += 1
        total = ast.Name(f"{name}_{self.count}")
        loop = ast.For(over.target, over.iter, [ast.Assign([total], combined(total, term))], [])
        self.hoisted += [ast.Assign([total], ast.Constant(start)), *self.block([loop], bound)]
        return total

    def block(self, statements: Sequence[ast.stmt], bound: Bound) -> list[ast.stmt]:
        outer, folded = self.hoisted, []
        for statement in statements:
            self.hoisted = []
            made = list(self.statement(statement, bound))
            folded += [*self.hoisted, *made]
            if made and isinstance(made[-1], ast.Return):
                break
        self.hoisted = outer
        return folded

    def statement(self, node: ast.stmt, bound: Bound) -> Iterator[ast.stmt]:
        match node:
            case ast.If(test, body, orelse):
                if isinstance(test := self.test(test, bound), ast.Constant):
                    yield from self.block(body if test.value else orelse, bound)
                else:
                    yield ast.If(test, self.block(body, bound), self.block(orelse, bound))
            case ast.For(counter, over, body):
                yield from self.loop(counter, over, body, bound)
            case ast.Expr(ast.Call(ast.Name(name), args)) if snippet := self.spliced(name):
                values = (self.expression(arg, bound) for arg in args)
                taken = dict(zip((a.arg for a in snippet.args.args), values, strict=True))
                body = [s for s in snippet.body if (remark(s) or "#").startswith("#")]
                yield from self.block(body, taken)
            case ast.Pass():
                pass
            case ast.AnnAssign(place, annotation, value):
                first = value and self.expression(value, bound)
                yield ast.AnnAssign(place, self.kind(annotation), first, 1)
            case _:
                yield rebuilt(node, lambda part: self.expression(part, bound))

    def loop(
        self, counter: ast.expr, over: ast.expr, body: list[ast.stmt], bound: Bound
    ) -> Iterator[ast.stmt]:
        turns = self.turns(counter, over, bound)
        inner = {name: value for name, value in bound.items() if name not in names(counter)}
        match over:
            case ast.Call(ast.Name("rows")) if self.rowwise:
                turns = [inner]
            case ast.Call(ast.Name("blocks"), [data, step]) if self.rowwise:
                counter = ast.Name("row")
                over = call("range", ast.Constant(0), ast.Attribute(data, "rows"), step)
            case ast.Call(ast.Name("each"), args):
                over = call("range", *args)
        if turns is None:
            yield ast.For(counter, self.expression(over, bound), self.block(body, inner), [])
        for turn in turns or ():
            yield from self.block(body, turn)

    def spliced(self, name: str) -> ast.FunctionDef | None:
        found, _ = self.written.get(name, (None, None))
        is_function = isinstance(found, ast.FunctionDef)
        return found if is_function and "spliced" in names(*found.decorator_list) else None  # type: ignore[return-value, union-attr]
