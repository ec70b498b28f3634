"""What unrolling leaves to do: name the entries of small arrays, and drop what nothing reads."""

import ast
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product

from derive.programs.compiler.folding import rebuilt, simplified
from derive.programs.compiler.form import (
    FLOAT,
    Type,
    called,
    names,
    remark,
    root,
    statements,
    target,
    walk,
)

Body = list[ast.stmt]
Labels = Mapping[str, Sequence[str]]  # for a length such as WIDTH, what each index stands for


def changed(body: Body, change: Callable[[ast.expr], ast.expr]) -> Body:
    """The statements, with each expression changed from its leaves up."""

    def deep(node: ast.expr) -> ast.expr:
        leaf = isinstance(node, ast.Name | ast.Constant)
        return change(node if leaf else rebuilt(node, deep))

    return within([rebuilt(statement, deep) for statement in body], lambda b: changed(b, change))


def within(body: Body, change: Callable[[Body], Body]) -> Body:
    """The statements, with the blocks right inside them changed."""
    for statement in body:
        if isinstance(statement, ast.If | ast.For):
            statement.body, statement.orelse = change(statement.body), change(statement.orelse)
    return body


def _key(node: ast.AST) -> str:
    """A local name, or a dot and a field's name."""
    if isinstance(node, ast.Attribute):
        return f".{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _indexed(node: ast.AST) -> tuple[ast.AST, tuple[object, ...]]:
    """An array, and the constant indices that follow it."""
    indices: tuple[object, ...] = ()
    while isinstance(node, ast.Subscript) and isinstance(index := node.slice, ast.Constant):
        node, indices = node.value, (index.value, *indices)
    return node, indices


class Entries:
    """A name for each entry of the arrays that are only ever indexed by constants: `Sxy`."""

    def __init__(self, arrays: Mapping[str, Type], body: Body, labels: Labels) -> None:
        self.labels = labels
        depths = {key: sum(n in labels for n in kind.shape) for key, kind in arrays.items()}
        loose = Counter[str]()
        for node in walk(*body):
            array, indices = _indexed(node.target if isinstance(node, ast.AnnAssign) else node)
            if depth := depths.get(key := _key(array)):
                settled = isinstance(node, ast.AnnAssign) or len(indices) == depth
                loose[key] += -1 if settled else not indices
        self.arrays = {key: arrays[key] for key in arrays if depths[key] and loose[key] <= 0}

    def of(self, key: str) -> dict[tuple[object, ...], tuple[str, Type]]:
        kind, stem = self.arrays[key], key.lstrip(".")
        axes = [self.labels[n] for n in kind.shape if n in self.labels]
        rest, found = Type(kind.base, kind.shape[len(axes) :]), {}
        gap = "_" * any(len(label) > 1 for axis in axes for label in axis)
        for entry in product(*map(enumerate, axes)):
            indices, words = zip(*entry, strict=True)
            found[indices] = stem + (gap if stem == "S" else "_") + gap.join(words), rest
        return found

    def declared(self, key: str, kind: Type) -> Iterator[ast.stmt]:
        entries = self.of(key).values() if key in self.arrays else [(key.lstrip("."), kind)]
        return (ast.AnnAssign(ast.Name(name), own.annotation, None, 1) for name, own in entries)

    def named(self, body: Body) -> Body:
        tables = {key: self.of(key) for key in self.arrays}

        def entry(node: ast.expr) -> ast.expr:
            array, indices = _indexed(node)
            if not (found := tables.get(_key(array), {}).get(indices)):
                return node
            field = isinstance(array, ast.Attribute)
            return ast.Attribute(array.value, found[0]) if field else ast.Name(found[0])  # type: ignore[attr-defined]

        def declare(block: Body) -> Body:
            made: Body = []
            for line in within(block, declare):
                key = root(target(line)) if isinstance(line, ast.AnnAssign) else ""
                made += self.declared(key, FLOAT) if key in self.arrays else [line]
            return made

        return declare(changed(body, entry)) if tables else body


def _writes(body: Iterable[ast.stmt]) -> list[str]:
    return [root(place) for line in statements(body) if (place := target(line))]


def _declared_late(body: Body) -> Body:
    """Declare each number where it gets its first value, if that is in the same block."""
    waiting: dict[str, ast.AnnAssign] = {}
    made: Body = []
    for line in within(body, _declared_late):
        if isinstance(line, ast.AnnAssign) and not line.value and Type.of(line.annotation).by_value:
            waiting[root(line.target)] = line
        elif waiting:
            place, value = target(line), getattr(line, "value", None)
            for name in names(*[value] if value and isinstance(place, ast.Name) else [line]):
                waiting.pop(name, None)
            if isinstance(place, ast.Name) and value and (zero := waiting.pop(place.id, None)):
                made.remove(zero)
                if isinstance(line, ast.AugAssign):
                    value = simplified(ast.BinOp(ast.Constant(0.0), line.op, value))
                line = ast.AnnAssign(place, zero.annotation, value, 1)
        made.append(line)
    return made


def _propagated(body: Body, entries: Collection[str], steady: Callable[[ast.expr], bool]) -> Body:
    """Put the value itself for an entry that is only a zero or a copy."""

    def block(lines: Body, outer: Mapping[str, ast.expr]) -> Body:
        values, made = dict(outer), Body()
        last = {name: k for k, line in enumerate(lines) for name in _writes([line])}

        def deep(node: ast.expr) -> ast.expr:
            if isinstance(node, ast.Name):
                return values.get(node.id, node)
            return node if isinstance(node, ast.Constant) else simplified(rebuilt(node, deep))

        for k, written in enumerate(lines):
            match line := rebuilt(written, deep):
                case ast.AnnAssign(ast.Name(name), ast.Name("float"), value) if name in entries:
                    value = value or ast.Constant(0.0)
                    if steady(value) and all(last.get(n, k) <= k for n in (name, *names(value))):
                        values[name] = value
                        continue
                case ast.AugAssign(_, ast.Add() | ast.Sub(), ast.Constant(0)):
                    continue
            made += within([line], lambda inner: block(inner, values))
        return made

    return block(body, {})


def _live(body: Body, outputs: Collection[str]) -> Body:
    """Without the names that are never read, and the blocks that this leaves empty."""
    reads = Counter(names(*body))
    reads.subtract(_writes(body))

    def block(lines: Body) -> Body:
        made: Body = []
        for line in within(lines, block):
            name = root(target(line))
            inner = line.body + line.orelse if isinstance(line, ast.If | ast.For) else None
            empty = inner is not None and all(map(remark, inner))
            if not (empty or (name and name not in outputs and reads[name] <= 0)):
                made.append(line)
        return made

    return block(body)


def tidied(body: Body, arguments: Collection[str], labels: Labels) -> Body:
    declarations = (node for node in statements(body) if isinstance(node, ast.AnnAssign))
    arrays = Entries({root(d.target): Type.of(d.annotation) for d in declarations}, body, labels)
    entries = {name for key in arrays.arrays for name, _ in arrays.of(key).values()}

    def steady(value: ast.expr) -> bool:
        if isinstance(value, ast.Call) and called(value) == "float":
            return steady(value.args[0])
        return isinstance(_indexed(value)[0], ast.Constant | ast.Name | ast.Attribute)

    body, size = arrays.named(body), 0
    while size != (size := len(names(*body))):
        body = _live(_propagated(_declared_late(body), entries, steady), arguments)
    match body[-2:]:
        case [ast.If(test, [ast.Return(ast.Constant(True))], []), ast.Return(ast.Constant(False))]:
            return [*body[:-2], ast.Return(test)]
    return body
