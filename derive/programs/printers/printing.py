"""What the printers share: expressions, names, the order of a file, and the breaking of lines."""

import ast
import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import Template
from typing import ClassVar

from derive.programs.compiler.form import (
    FLOAT,
    QUIET,
    USER,
    Type,
    names,
    remark,
    resource,
    target,
    walk,
)
from derive.programs.compiler.linking import Linked
from derive.programs.compiler.specialising import Function
from derive.programs.formulas import local, shown
from derive.programs.printers.text import breaks, chosen_lines, free_names
from derive.programs.program import ROW_STATUSES, STATUSES, Program
from derive.terms import Sym

COLUMNS = 100
# What a result has beside the parameters, in every language.
MEMBERS = "standard_errors covariance rss r_squared centred rows weak curve chi_square"

CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(9)
OPERATORS: Mapping[type, tuple[str, int]] = {
    ast.Add: ("+", SUM), ast.Sub: ("-", SUM), ast.Mult: ("*", PRODUCT), ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("/", PRODUCT), ast.Mod: ("%", PRODUCT),
    ast.Eq: ("==", COMPARISON), ast.NotEq: ("!=", COMPARISON),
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
    comment: ClassVar[str]
    keywords: ClassVar[frozenset[str]]  # and every other word that a model's name may not take
    members: ClassVar[frozenset[str]]  # the names that a parameter may not have in a result

    def __init__(self, program: Program, stem: str, command: str, read: bool = True) -> None:
        self.program, self.stem, self.command = program, stem, command
        self.read = read  # whether anyone will, so that the layout is worth its time
        self.single = program.options.single
        text = chosen_lines(resource(f"printers/{self.template}"), self.switches())
        self.frame, *pieces = re.split(r"^@native (\w+)\n", text, flags=re.M)
        self.native = dict(zip(pieces[::2], pieces[1::2], strict=True))
        sources = f"SINGLE = {self.single}\n{self.settings()}", *program.sources
        # What `predict` needs: a linear model's curve about its origin, or else the parameters.
        reordered = (*program.model.linear, *program.model.nonlinear) != program.model.parameters
        curve = "parameters" if program.iterates or program.form else "curve"
        curve = "ordered" if program.iterates and reordered else curve
        self.frame = self.frame.replace("$curve", curve)
        self.linked = Linked(sources, program.labels, self.frame, self.native)
        self.locals = self._locals()
        self.function: Function
        self.depth = 0  # of the block that is being printed

    def switches(self) -> dict[str, bool]:
        program = self.program
        plain = not (program.iterates or program.form)
        own = {"iterates": program.iterates, "linear": plain, "refuses": not plain}
        return own | vars(program.options)

    def _locals(self) -> dict[str, str]:
        """A free name for each of the model's symbols."""
        taken = {*self.keywords, *self.linked.used, *self.linked.built_in}
        users = {local(name) for name in self.program.model.symbols}
        for function in self.linked.functions.values():
            if own := {name for name in function.names if name.startswith(USER)}:
                users |= own
                taken |= function.names | set(function.arguments)
        return free_names(sorted(users), taken)

    def names(self, symbols: Iterable[Sym]) -> list[str]:
        return [self.locals[local(name)] for name in symbols]

    @property
    def fields(self) -> list[str]:
        """The parameters, as a result names them."""
        return list(free_names(map(local, self.program.model.parameters), self.members).values())

    @property
    def reasons(self) -> dict[str, str]:
        """The failures that this program can report."""
        reasons = self.program.reasons
        return {s: reasons[s] for s in STATUSES if s in self.linked.constants and s != "OK"}

    def preamble(self) -> list[str]:
        """The constants, each with its comment."""
        lines = []
        for name, value in self.linked.constants.items():
            if name not in STATUSES:
                note = "".join(self.comment + line[1:] for line in self.linked.written[name][1])
                lines.append(f"{self.constant(self.name(name), value)}{self.margin}{note}".strip())
        return lines

    def text(self) -> str:
        """The whole file."""
        model, linked = self.program.model, self.linked
        parts = [*map(self.record, linked.records.values())]
        plain = [part for part in parts if part.count("\n") == 1]
        parts = ["\n".join(self.preamble() + plain), *(part for part in parts if part not in plain)]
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
            "row_statuses": ", ".join(f'"{s}"' for s in ROW_STATUSES if s in linked.constants),
            "result_statuses": ", ".join(
                f'"{s}"' for s in self.program.with_result if s in linked.constants
            ),
            "width": str(len(model.predictors)),
            "count": str(len(model.parameters)),
            "centred": self.literal(self.program.centred),
        }
        words |= self.interface()
        words["program"] = Template(words["program"]).substitute(words)
        text = Template(self.frame).substitute(words, command="\0")
        lines = (piece for line in text.rstrip().splitlines() for piece in self.broken(line))
        return "\n".join(lines).replace("\0", self.command) + "\n"

    def header(self) -> Iterator[str]:
        program, model = self.program, self.program.model
        known = (f"{shown(s)} = {shown(model.valued(s))}" for s in model.known)
        rows = "".join(f", {shown(condition)}" for condition in program.conditions)
        about = "about the mean" if program.centred else "about zero, as there is no intercept"
        paragraphs = [
            f"Fit {', '.join([shown(model.equation), *known])}.",
            f"{program.note} It needs finite values{rows}, and rows enough to determine "
            f"{', '.join(map(shown, model.parameters))}. The covariance comes from sigma, each "
            f"row's standard deviation, or else from the scatter. Weights go as 1/sigma^2. "
            f"R squared is {about}.",
        ]
        for k, paragraph in enumerate(paragraphs):
            yield from [""] * (k > 0) + textwrap.wrap(paragraph, COLUMNS - 4)

    def broken(self, line: str, hang: str = "") -> Iterator[str]:
        """Break a long line at the loosest comma or operator that leaves a part which fits."""
        margin = line[: len(line) - len(line.lstrip())]
        found = breaks(line) if len(line) > COLUMNS else ()
        places = [(rank, k) for rank, k in found if len(margin) + 12 < k < COLUMNS]
        if not places or line.lstrip().startswith((self.comment, '"""')):
            yield line
        else:
            _, k = min(places, key=lambda place: (place[0], -place[1]))
            hang = hang or margin + self.indent * 2
            yield line[:k].rstrip()
            yield from self.broken(hang + line[k:].lstrip(), hang)

    def statements(self, body: Sequence[ast.stmt]) -> list[str]:
        lines = []
        self.depth += 1
        for run in self.runs(body):
            if run[1:]:
                lines.append(self.together(run))
            elif (text := remark(run[0])) is None:
                lines += self.statement(run[0])
            elif text.startswith("#"):
                lines.append(self.comment + text[1:])
        self.depth -= 1
        return lines

    def runs(self, body: Sequence[ast.stmt]) -> Iterator[list[ast.stmt]]:
        """Statements that do the same to like names, independently, and so can share a line."""
        run: list[ast.stmt] = []
        for statement in body:
            if run and not (self.read and self.joins(run, statement)):
                yield run
                run = []
            run.append(statement)
        yield from [run] * bool(run)

    def joins(self, run: list[ast.stmt], statement: ast.stmt) -> bool:
        kin = self.kin(statement)
        if not (kin and kin == self.kin(run[0]) and self.can_share(run[0], statement)):
            return False
        value = getattr(statement, "value", None)
        earlier = [ast.unparse(place) for place in map(target, run) if place]
        if value:
            # A call, or an index that is not constant, may reach any part of a name.
            loose = not self.linked.small or not self.linked.functions.keys().isdisjoint(
                names(value)
            )
            reads = {ast.unparse(part) for part in walk(value)}
            if any((re.split(r"\W", place)[0] if loose else place) in reads for place in earlier):
                return False
        return len(self.together([*run, statement])) <= COLUMNS - self.depth * len(self.indent)

    def can_share(self, first: ast.stmt, other: ast.stmt) -> bool:
        return True

    def kin(self, statement: ast.stmt) -> object:
        """What is the same for statements that do the same. None is for one that stands alone."""
        place = target(statement)
        if isinstance(statement, ast.AnnAssign) and Type.of(statement.annotation).shape:
            return None
        if not place or isinstance(statement, ast.AugAssign):
            return None
        if isinstance(statement, ast.AnnAssign) and not statement.value:
            return "zero" if Type.of(statement.annotation) == FLOAT else None
        if isinstance(statement, ast.AnnAssign) and isinstance(statement.value, ast.Constant):
            return "constant"
        written = ast.unparse(place)
        if written.startswith(USER):  # the model's own names, as they are loaded
            return USER
        if re.fullmatch(r"S\w+", written):
            return "sums"
        # The entries of an array, or else the fields of a record, or names with one stem.
        return re.split(r"[_\[]" if "[" in written else r"(?<=\.)|_", written)[0]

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
        return f"{name.removeprefix(QUIET)}({', '.join(map(self.argument, args))})", ATOM

    def argument(self, node: ast.expr) -> str:
        return self.code(node)

    def kind(self, node: ast.expr) -> Type:
        return self.linked.types[node]

    indent: ClassVar[str] = "    "
    gap: ClassVar[str] = "\n\n"
    margin: ClassVar[str] = " "  # before a comment at the end of a line

    @abstractmethod
    def settings(self) -> str:
        """The constants that depend on the language."""

    @abstractmethod
    def together(self, run: Sequence[ast.stmt]) -> str: ...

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
