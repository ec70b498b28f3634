"""What the printers share: expressions, names, the order of a file, and the breaking of lines."""

import ast
import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import Template
from typing import ClassVar

from derive.programs.form import USER, Type, remark, resource
from derive.programs.formulas import local, shown, unmarked
from derive.programs.linking import Function, Linked
from derive.programs.program import ROW_STATUSES, STATUSES, Program
from derive.terms import Sym

COLUMNS = 100
# What a result has beside the parameters, in every language.
MEMBERS = "standard_errors covariance rss r_squared centred rows weak curve chi_square"

CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(9)
OPERATORS: Mapping[type, tuple[str, int]] = {
    ast.Add: ("+", SUM), ast.Sub: ("-", SUM), ast.Mult: ("*", PRODUCT), ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("/", PRODUCT), ast.Eq: ("==", COMPARISON), ast.NotEq: ("!=", COMPARISON),
    ast.Lt: ("<", COMPARISON), ast.LtE: ("<=", COMPARISON), ast.Gt: (">", COMPARISON),
    ast.GtE: (">=", COMPARISON),
}  # fmt: skip

Code = tuple[str, int]  # an expression, and how tightly it binds


class Printer(ABC):
    """A language. Its template has the interface, and the functions that it does in its own way.

    In a template, `@if SWITCH` and `@end` enclose optional lines. `@native NAME` starts a piece
    that stands in for the program form's, and is kept only if it is used.
    """

    template: ClassVar[str]
    block: ClassVar[int]  # rows that are worked on together, to stay in the cache
    comment: ClassVar[str]
    keywords: ClassVar[frozenset[str]]  # and every other word that a model's name may not take
    members: ClassVar[frozenset[str]]  # the names that a parameter may not have in a result

    def __init__(self, program: Program, stem: str, command: str, streaming: bool) -> None:
        self.program, self.stem, self.command = program, stem, command
        switches = {"iterates": program.iterates, "streaming": streaming}
        switches |= {"direct": not program.iterates}
        text = re.sub(
            r"^@if (\w+)\n(.*?)^@end\n",
            lambda part: part[2] if switches[part[1]] else "",
            resource(f"templates/{self.template}"),
            flags=re.M | re.S,
        )
        self.frame, *pieces = re.split(r"^@native (\w+)\n", text, flags=re.M)
        self.native = dict(zip(pieces[::2], pieces[1::2], strict=True))
        sources = f"# Rows in a block.\nBLOCK = {self.block}", *program.sources
        self.linked = Linked(sources, self.frame, self.native)
        self.locals = self._locals()
        self.function: Function

    def _locals(self) -> dict[str, str]:
        """A free name for each of the model's symbols."""
        taken = {*self.keywords, *self.linked.used, *self.linked.built_in}
        users = {local(name) for name in self.program.model.symbols}
        for function in self.linked.functions.values():
            if function.formula:
                users |= {name for name in function.names if name.startswith(USER)}
                taken |= function.names | set(function.arguments)
        return _freed(sorted(users), taken)

    def names(self, symbols: Iterable[Sym]) -> list[str]:
        return [self.locals[local(name)] for name in symbols]

    @property
    def fields(self) -> list[str]:
        """The parameters, as a result names them."""
        return list(_freed(map(local, self.program.model.parameters), self.members).values())

    @property
    def reasons(self) -> dict[str, str]:
        """The failures that this program can report."""
        reasons = self.program.reasons
        return {s: reasons[s] for s in STATUSES if s in self.linked.constants and s != "OK"}

    def text(self) -> str:
        """The whole file."""
        model, linked = self.program.model, self.linked
        constants = []
        for name, value in linked.constants.items():
            if name not in STATUSES:
                constants += [self.comment + note[1:] for note in linked.written[name][1]]
                constants.append(self.constant(self.name(name), value))
        parts = [
            "\n".join(constants),
            *(self.record(record) for record in linked.records.values()),
        ]
        for name in linked.order:
            if name in self.native:
                parts.append(self.native[name].strip())
            else:
                self.function = linked.functions[name]
                parts.append("\n".join(self.definition(self.function)))
        words = {
            "header": "\n".join(self.header()),
            "program": self.gap.join(filter(None, parts)),
            "columns": ", ".join(self.names(model.columns)),
            "predictors": ", ".join(self.names(model.predictors)),
            "measured": self.names([model.measured])[0],
            "plain_names": ", ".join(json.dumps(name.name) for name in model.parameters),
            "row_statuses": ", ".join(f'"{s}"' for s in ROW_STATUSES),
            "result_statuses": ", ".join(f'"{s}"' for s in self.program.with_result),
            "centred": self.literal(self.program.centred),
        }
        text = Template(self.frame).substitute(words | self.interface(), command="\0")
        lines = (piece for line in text.rstrip().splitlines() for piece in self.broken(line))
        return "\n".join(lines).replace("\0", self.command) + "\n"

    def header(self) -> Iterator[str]:
        program, model = self.program, self.program.model
        known = (f"{shown(s)} = {shown(model.valued(s))}" for s in model.known)
        rows = "".join(f", {shown(condition)}" for condition in program.conditions)
        about = "about its mean" if program.centred else "about zero, as there is no intercept"
        paragraphs = [
            f"Fit {', '.join([shown(model.equation), *known])}.",
            *program.notes,
            f"Conditions: finite values{rows}, and enough different rows to determine "
            f"{', '.join(map(shown, model.parameters))}.",
            "Errors: sigma is each row's standard deviation, and gives the covariance and chi "
            "squared. With relative weights, or none, the covariance comes from the scatter.",
            f"R squared measures the response {about}. What is undefined is NaN.",
        ]
        for k, paragraph in enumerate(paragraphs):
            yield from [""] * (k > 0) + textwrap.wrap(paragraph, COLUMNS - 4)

    def broken(self, line: str, hang: str = "") -> Iterator[str]:
        """Break a long line at the loosest comma or operator that leaves a part which fits."""
        margin = line[: len(line) - len(line.lstrip())]
        found = _places(line) if len(line) > COLUMNS else ()
        places = [(rank, k) for rank, k in found if len(margin) + 12 < k < COLUMNS]
        if not places or line.lstrip().startswith((self.comment, '"""')):
            yield line
        else:
            _, k = min(places, key=lambda place: (place[0], -place[1]))
            hang = hang or margin + " " * 8
            yield line[:k].rstrip()
            yield from self.broken(hang + line[k:].lstrip(), hang)

    def statements(self, body: Sequence[ast.stmt]) -> list[str]:
        lines = []
        for statement in body:
            if (text := remark(statement)) is None:
                lines += self.statement(statement)
            elif text.startswith("#"):
                lines.append(self.comment + text[1:])
        return lines

    def nested(self, lines: Iterable[str]) -> list[str]:
        return [line and self.indent + line for line in lines]

    def code(self, node: ast.expr, tightness: int = CHOICE) -> str:
        text, own = self.expression(node)
        return text if own >= tightness else f"({text})"

    def expression(self, node: ast.expr) -> Code:
        match node:
            case ast.Name(name):
                return self.name(name), ATOM
            case ast.Constant(value):
                return self.literal(value), ATOM
            case ast.Attribute(record, field):
                return f"{self.code(record, ATOM)}.{field}", ATOM
            case ast.Subscript(array, index):
                return f"{self.code(array, ATOM)}[{self.code(index)}]", ATOM
            case ast.UnaryOp(ast.USub(), operand):
                return f"-{self.code(operand, ATOM)}", SIGN
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                sign, own = OPERATORS[type(op)]
                return f"{self.code(left, own)} {sign} {self.code(right, own + 1)}", own
            case ast.Call(ast.Name(name), args):
                return self.call(name, args)
        raise SyntaxError(f"not in the program form: {ast.unparse(node)}")

    def name(self, name: str) -> str:
        return f'"{name}"' if name in STATUSES else self.locals.get(name, name)

    def call(self, name: str, args: Sequence[ast.expr]) -> Code:
        return f"{name}({', '.join(map(self.argument, args))})", ATOM

    def argument(self, node: ast.expr) -> str:
        return self.code(node)

    def kind(self, node: ast.expr) -> Type:
        return self.linked.types[node]

    indent: ClassVar[str] = "    "
    gap: ClassVar[str] = "\n\n"

    @abstractmethod
    def literal(self, value: object) -> str: ...

    @abstractmethod
    def constant(self, name: str, value: object) -> str: ...

    @abstractmethod
    def record(self, record: ast.ClassDef) -> str: ...

    @abstractmethod
    def definition(self, function: Function) -> list[str]: ...

    @abstractmethod
    def statement(self, node: ast.stmt) -> list[str]: ...

    @abstractmethod
    def interface(self) -> dict[str, str]:
        """The other words that the template needs."""


def docstring(body: Sequence[ast.stmt]) -> list[str]:
    """The lines of a function's or a record's docstring."""
    text = remark(body[0]) or "#"
    return [] if text.startswith("#") else [line.strip() for line in text.strip().splitlines()]


def _freed(marked: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """Each of the model's names, with underscores added for as long as it is taken."""
    used, names = set(taken), {}
    for key in marked:
        name = re.sub(r"^(?=[\d_])", "v", unmarked(key))
        while name in used:
            name += "_"
        used.add(name)
        names[key] = name
    return names


def _places(line: str) -> Iterator[tuple[int, int]]:
    """Where a line may break, each with a rank that is lower for a looser place."""
    depth = 0
    for token in re.finditer(
        r'"[^"]*"|[(\[{]|[)\]}]|, | (?:[-+*/?:&|]|&&|\|\||and|or|if|else) ', line
    ):
        text = token[0]
        depth += (text in "([{") - (text in ")]}")
        if text == ", ":
            yield 3 * depth, token.end()
        elif text[0] == " ":
            yield 3 * depth + 1 + (text in (" * ", " / ")), token.start()
