"""The program form: a small, typed part of Python that is parsed and printed, and never run.

A program has constants, records (classes with only fields) and functions. Its types are `bool`,
`int`, `Size` (a row count), `float`, `Wide`, records, and arrays such as `float[WIDTH, WIDTH]`.
A name takes the type of its first value, and lives to the end of its block. `name: Type` declares
zeros. A record that has been assigned to a second name may be changed through neither.

`specialising` works these out for one model:

- A test of constants is decided. A constant keeps its name only if it has a comment.
- A call of a `@spliced` function stands for its body, which shares the caller's names.
- `for j in each(…)` is a `range` that is unrolled in a small model, or an `@unrolled` function.
- A `@rowwise` function has a `BLOCK` of one row, except in NumPy.
- `sum`, `length`, `all` and `any` take `(term for j in each(…))`. With a star, that is a
  call's further arguments.

NumPy does all the turns of these loops at once, so no turn may depend on another:

- `for i, row in rows(span)`, inside `for span in blocks(data, step)`: `i` indexes arrays of length
  `BLOCK`, and `row` the data. An `if` there has to return. `+=` works in place, so it is not for a
  column that may be a view of the caller's data.
- `for seed in together(first, stop)` tries guesses. It ends in `if misfit < least:`, which picks
  the `chosen` values. `seed` is a number only once it is `counted`, so that NumPy can keep the
  results of a `@remembered` function of it.
- `for lane in lanes()` visits data sets. In `for row in across(n)`, `+= a * b` adds up the rows.
  Of a `for tried in among(n)` round those, NumPy takes several turns, and one is `picked`.

There, and with the prefix `quiet_`, a built-in function gives NaN in place of an exception. So does
arithmetic on a `real`.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

# Marks a name that comes from the model, until a printer finds it a free one.
USER = "user_"
QUIET = "quiet_"
LOOPS = "range", "blocks", "rows", "together", "among", "across", "lanes"

# Where each kind of node keeps its expressions and statements.
PARTS: Mapping[type, tuple[str, ...]] = {
    ast.BinOp: ("left", "right"), ast.UnaryOp: ("operand",), ast.BoolOp: ("values",),
    ast.Compare: ("left", "comparators"), ast.IfExp: ("test", "body", "orelse"),
    ast.Call: ("func", "args"), ast.Attribute: ("value",), ast.Subscript: ("value", "slice"),
    ast.Tuple: ("elts",), ast.Expr: ("value",), ast.Return: ("value",),
    ast.Assign: ("targets", "value"), ast.AugAssign: ("target", "value"),
    ast.AnnAssign: ("target", "value"), ast.If: ("test", "body", "orelse"),
    ast.For: ("target", "iter", "body"),
}  # fmt: skip

Definition = ast.FunctionDef | ast.ClassDef | ast.Assign


@dataclass(frozen=True)
class Type:
    """A scalar or a record, or an array of them. `...` is a length that the caller knows."""

    base: str
    shape: tuple[str, ...] = ()

    @classmethod
    def of(cls, annotation: ast.expr | None) -> "Type":
        match annotation:
            case ast.Subscript(ast.Name(base), ast.Tuple(lengths)):
                return cls(base, tuple(map(ast.unparse, lengths)))
            case ast.Subscript(ast.Name(base), length):
                return cls(base, (ast.unparse(length),))
            case ast.Name(base):
                return cls(base)
        return cls("void")

    @property
    def annotation(self) -> ast.expr:
        if not self.shape:
            return ast.Name(self.base)
        return ast.Subscript(ast.Name(self.base), ast.Tuple([*map(ast.Name, self.shape)]))

    @property
    def by_value(self) -> bool:
        return not self.shape and self.base in ("bool", "int", "Size", "float", "Wide", "Span")


BOOL, INT, SIZE, FLOAT, WIDE = map(Type, ("bool", "int", "Size", "float", "Wide"))

# Each language lays the caller's columns out in its own way.
DATA = {
    "rows": SIZE,
    "x": Type("float", ("...", "...")),
    "y": Type("float", ("...",)),
    "weights": Type("float", ("...",)),
    "weighted": BOOL,
    "absolute": BOOL,  # whether `weights` holds standard deviations
}


def parse(source: str) -> list[ast.stmt]:
    """Parse the program form. A comment becomes a string that starts with `#`."""
    kept = re.sub(r"^( *)(# .*)$", lambda line: line[1] + repr(line[2]), source, flags=re.M)
    return ast.parse(kept).body


@cache
def resource(path: str) -> str:
    return files("derive.programs").joinpath(path).read_text(encoding="utf-8")


def remark(statement: ast.stmt) -> str | None:
    """The text of a docstring or a comment."""
    match statement:
        case ast.Expr(ast.Constant(str(text))):
            return text
    return None


@lru_cache(maxsize=64)
def definitions(source: str) -> Mapping[str, tuple[Definition, list[str]]]:
    """Each definition by name, with the comments above it."""
    found, comments = {}, list[str]()
    for statement in parse(source):
        if isinstance(statement, Definition):
            name = getattr(statement, "name", "") or ast.unparse(statement).split()[0]
            found[name], comments = (statement, comments), []
        elif (text := remark(statement)) and text.startswith("#"):
            comments.append(text)
    return found


def fields(record: ast.ClassDef) -> dict[str, Type]:
    declared = (line for line in record.body if isinstance(line, ast.AnnAssign))
    return {ast.unparse(line.target): Type.of(line.annotation) for line in declared}


def walk(*nodes: ast.AST) -> list[ast.AST]:
    """The nodes and all their parts, less annotations."""
    found = [*nodes]
    for node in found:
        for field in PARTS.get(type(node), ()):
            if type(part := getattr(node, field)) is list:
                found += part
            elif part:
                found.append(part)
    return found


def statements(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of the block, and of the blocks inside it."""
    for statement in body:
        yield statement
        if isinstance(statement, ast.If | ast.For):
            yield from statements(statement.body + statement.orelse)


def names(*nodes: ast.AST) -> list[str]:
    return [node.id for node in walk(*nodes) if type(node) is ast.Name]


def target(statement: ast.AST) -> ast.expr | None:
    """What a statement declares or assigns to."""
    if isinstance(statement, ast.Assign):
        return statement.targets[0]
    return statement.target if isinstance(statement, ast.AnnAssign | ast.AugAssign) else None


def called(node: ast.AST) -> str:
    """The name of the function, if the node is a call."""
    return root(node.func) if isinstance(node, ast.Call) else ""


def root(place: ast.expr | None) -> str:
    """The name that a place such as `curve.origin[1]` starts with."""
    while isinstance(place, ast.Subscript | ast.Attribute):
        place = place.value
    return place.id if isinstance(place, ast.Name) else ""


def mentioned(code: str, known: Iterable[str]) -> list[str]:
    """The functions, records and constants that a language's own code uses."""
    found = re.findall(r"(?<![\w.\"])(?:[a-z]\w*(?=\()|[A-Z]\w+)", code)
    return [name for name in dict.fromkeys(found) if name in known]
