"""The program form: a small, typed part of Python that is parsed and printed, and never run.

A program has constants, records (classes with only fields) and functions. Its types are `bool`,
`int`, `Size` (a row count), `float`, `Wide`, records, and arrays such as `float[WIDTH, WIDTH]`.

- A name takes the type of its first value, and lives to the end of its block. `name: Type`
  declares an array or a record full of zeros.
- A function that mentions `Number` exists twice, for `float` and for `Wide`.
- A constant in `if CONSTANT:` or `if CONSTANT and test:` is decided when the program is linked.
- `for i, row in rows(span):` visits a block of rows: `i` indexes arrays of length `BLOCK`, and
  `row` the data. NumPy does all the rows at once, so a row may not depend on another, and an
  `if` in such a loop has to return. `+=` there works in place, which is faster, but is not for a
  column that the model has filled: that may be a view of the caller's data.
- In a function marked `@formula`, no arithmetic raises an exception: it gives NaN or infinity.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

# Marks a name that comes from the model, until a printer finds it a free one.
USER = "user_"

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
    def by_value(self) -> bool:
        return not self.shape and self.base in ("bool", "int", "Size", "float", "Wide", "Span")


BOOL, INT, SIZE, FLOAT, WIDE = map(Type, ("bool", "int", "Size", "float", "Wide"))

# Each language lays the caller's columns out in its own way.
DATA = {
    "rows": SIZE,
    "x": Type("float", ("PREDICTORS", "...")),
    "y": Type("float", ("...",)),
    "sigma": Type("float", ("...",)),
    "weighted": BOOL,
    "absolute": BOOL,  # whether `sigma` holds standard deviations, or else relative weights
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


def arguments(function: ast.FunctionDef) -> dict[str, Type]:
    return {argument.arg: Type.of(argument.annotation) for argument in function.args.args}
