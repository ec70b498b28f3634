"""The printer for Python, where a loop over rows, guesses or sets becomes NumPy on whole arrays."""

import ast
import keyword
import re
import textwrap
from collections.abc import Iterator, Sequence

from derive.programs.compiler.form import FLOAT, QUIET, Type, called, fields, names, root, target
from derive.programs.compiler.specialising import Function
from derive.programs.printers.printing import (
    AND,
    ATOM,
    CHOICE,
    COLUMNS,
    MEMBERS,
    NOT,
    OPERATORS,
    OR,
    PRODUCT,
    SIGN,
    Code,
    Printer,
)
from derive.programs.printers.text import docstring, numeral
from derive.programs.program import STATUSES

_NUMPY = {
    "pow": "power", "asin": "arcsin", "acos": "arccos", "atan": "arctan", "sgn": "sign",
    "max": "maximum", "min": "minimum", "real": "float64",
}  # fmt: skip
_IDIOMS = {
    "dot": "float({}.dot({}))",
    "dots": "np.vecdot({}, {})[..., None]",
    "counted": "np.arange({0}.start, {0}.stop)[:, None]",
    "size_of": "{}.size",
    "total_of": "np.sum({})",
    "index": "{}.astype(int)",
}
_ZEROS = {"float": "0.0", "bool": "False", "int": "0", "Size": "0", "Wide": "Wide(0.0, 0.0)"}
_AT_ONCE = "rows", "together", "across", "lanes"
_WHOLE = {"BLOCK", "LANES", "GUESSES"}  # arrays of these lengths are replaced, never filled in


class Python(Printer):
    template = "python.txt"
    comment = "#"
    gap = "\n\n\n"
    margin = "  "
    keywords = frozenset(
        f"{' '.join(keyword.kwlist)} np math sigma weights warn start iterations self result sums "
        "fit data out weak errors rest bad pick some first rows status finish predict doubles "
        "float int len abs max min range slice sets shape columns Data Estimate Fit".split()
    )
    members = frozenset([*keyword.kwlist, *MEMBERS.split(), "predict"])

    loops: tuple[str, ...] = ()  # the kinds of those that are being done at once
    varying: set[str]  # the names that are arrays in them

    def settings(self) -> str:
        # Past this size, OpenBLAS spends more on starting threads than a dot product takes.
        block = "# rows that are worked on together\nBLOCK = 10000"
        return (
            f"NUMPY = True\n{block}\n# numbers in the arrays that stay in the cache\nAREA = 28000"
        )

    def interface(self) -> dict[str, str]:
        words = {*self.fields, *self.locals.values()}
        return {
            "fields": " ".join(self.fields),
            "reasons": "\n".join(f'    "{s}": "{reason}",' for s, reason in self.reasons.items()),
            "doubled": ", ".join(
                f"doubles({x})" for x in self.names(self.program.model.predictors)
            ),
            "weak": "weak" if self.program.iterates else "()",
            "statuses": ", ".join(f'"{status}"' for status in STATUSES),
            "noqa": "# ruff: noqa: E741, RUF100\n" * (not words.isdisjoint("IlO")),
        }

    def literal(self, value: object) -> str:
        return numeral(value) if isinstance(value, float) else repr(value)

    def constant(self, name: str, value: object) -> str:
        return f"{name} = {self.literal(value)}"

    def name(self, name: str) -> str:
        own = {"NAN": "math.nan", "INFINITY": "math.inf", "row": "first + int(bad.argmax())"}
        return own.get(name) or super().name(name)

    def zero(self, kind: Type) -> str:
        if len(kind.shape) > 1 and kind.shape[1] not in _WHOLE:
            return f"[{self.zero(Type(kind.base, kind.shape[1:]))} for _ in range({kind.shape[0]})]"
        one = _ZEROS.get(kind.base, f"{kind.base}()")
        return f"[{one}] * {kind.shape[0]}" if kind.shape else one

    def record(self, record: ast.ClassDef) -> str:
        kinds, remarks = fields(record), [f"# {line}" for line in docstring(record.body) if line]
        if record.name == "Group":  # the template has its own, which can drop lanes
            return ""
        if Type(record.name).by_value:
            made = f'{record.name} = namedtuple("{record.name}", "{" ".join(kinds)}")'
            return "\n".join([*remarks, made])
        plain = [name for name, kind in kinds.items() if kind == FLOAT]
        own = [(f"self.{n}", self.zero(kind)) for n, kind in kinds.items() if n not in plain]
        own.sort(key=lambda field: len(field[1]))
        targets = " ".join(f"{'self.' * bool(own)}{name}~=" for name in plain)
        lines = [f"{line.replace('~', ' ')} 0.0" for line in textwrap.wrap(targets, COLUMNS - 12)]
        lines += _packed(own)
        lines = ["def __init__(self):", *self.nested(lines)] if own else lines
        return "\n".join([*remarks, f"class {record.name}:", *self.nested(lines)])

    def preamble(self) -> list[str]:
        functions = self.linked.functions.values()
        ones = any({"repeated", "blocks"} <= function.names for function in functions)
        return super().preamble() + ["ONES = np.ones(BLOCK)"] * ones

    def definition(self, function: Function) -> list[str]:
        self.varying = set()
        taken = (
            self.name(name) for name, kind in function.arguments.items() if kind.base != "Span"
        )
        body = [*_quoted(docstring(function.body)), *self.statements(function.body)]
        marks = names(*getattr(self.linked.written[function.name][0], "decorator_list", ()))
        kept = ["@lru_cache(1024)"] * ("remembered" in marks)
        return [*kept, f"def {function.name}({', '.join(taken)}):", *self.nested(body)]

    def kin(self, statement: ast.stmt) -> object:
        self.note(statement)
        if isinstance(statement, ast.AnnAssign) and not statement.value:
            shape = Type.of(statement.annotation).shape
            if shape and _WHOLE.isdisjoint(shape):
                return "array"
        return None if "lanes" in self.loops else super().kin(statement)

    def together(self, run: Sequence[ast.stmt]) -> str:
        places, values = zip(
            *(self.statement(line)[0].split(" = ", 1) for line in run), strict=True
        )
        if len(set(values)) == 1 and re.fullmatch(r"[\w.]+", values[0]):
            return " = ".join([*places, values[0]])
        return f"{', '.join(places)} = {', '.join(values)}"

    def varies(self, *nodes: ast.expr) -> bool:
        return bool(self.loops) and not self.varying.isdisjoint(names(*nodes))

    def note(self, statement: ast.stmt) -> None:
        """Keep track of which names are arrays."""
        if (
            (value := getattr(statement, "value", None))
            and target(statement)
            and self.varies(value)
        ):
            self.varying.add(root(target(statement)))

    def statement(self, node: ast.stmt) -> list[str]:
        self.note(node)
        match node:
            case ast.For(counter, ast.Call(ast.Name(kind), args), body) if kind in _AT_ONCE:
                self.loops, self.varying = (*self.loops, kind), {*self.varying, *names(counter)}
                lines, self.loops = self.statements(body), self.loops[:-1]
                if kind == "across":
                    lines = ["rows = slice(first, first + sets.depth)", *lines]
                    return ["for first in range(0, sets.rows, sets.depth):", *self.nested(lines)]
                seeds = f"seed = range({', '.join(map(self.code, args))})"
                return [seeds] * (kind == "together") + lines
            case ast.For(_, ast.Call(ast.Name("blocks"), [_, step]), body):
                size, stride = "BLOCK * step", ", step"
                size, stride = ("BLOCK", "") if self.code(step) == "1" else (size, stride)
                lines = [f"rows = slice(first, first + {size}{stride})", *self.statements(body)]
                return [f"for first in range(0, data.rows, {size}):", *self.nested(lines)]
            case ast.For(_, ast.Call(ast.Name("among"), [count]), body):
                lines = ["tried = slice(some, some + sets.tries)", *self.statements(body)]
                return [
                    f"for some in range(0, {self.code(count)}, sets.tries):",
                    *self.nested(lines),
                ]
            case ast.For(counter, over, body):
                head = f"for {', '.join(names(counter))} in {self.code(over)}:"
                return [head, *self.nested(self.statements(body))]
            case ast.If(test, body) if self.loops[-1:] == ("rows",):
                return [f"if {self.any_row(test, body)}:", *self.nested(self.statements(body))]
            case ast.If(ast.Compare(misfit, _, [least]), body) if self.loops == ("together",):
                pick = f"pick = np.fmin({self.code(misfit)}, math.inf).argmin()"
                head = f"if {self.code(misfit)}.item(pick) < {self.code(least)}:"
                return [pick, head, *self.nested(self.statements(body))]
            case ast.If(test, body, orelse):
                lines = [f"if {self.code(test)}:", *self.nested(self.statements(body))]
                rest = self.statements(orelse)
                if len(orelse) == 1 and isinstance(orelse[0], ast.If):
                    return [*lines, "el" + rest[0], *rest[1:]]
                return [*lines, "else:", *self.nested(rest)] if rest else lines
            case ast.AnnAssign(place, annotation, None):
                own = Type.of(annotation)
                zero = "0.0" if own.shape == ("LANES",) else self.zero(own)
                return [f"{self.code(place)} = {zero}"] * (
                    own.shape[:1] not in [("BLOCK",), ("GUESSES",)]
                )
            case ast.AnnAssign(place, _, ast.expr() as value) | ast.Assign([place], value):
                return [f"{self.code(place)} = {self.code(value)}"]
            case ast.AugAssign(place, op, value):
                return [self.update(place, op, value)]
            case ast.Return(ast.expr() as value):
                return [f"return {self.code(value)}"]
            case ast.Expr(ast.Call(ast.Name("copy"), [place, value])):
                return [f"{self.code(place)}[:] = {self.code(value)}"]
            case ast.Expr(value):
                return [self.code(value)]
        return [ast.unparse(node)]

    def any_row(self, test: ast.expr, body: Sequence[ast.stmt]) -> str:
        if isinstance(test, ast.BoolOp) and not self.varies(test.values[0]):
            return f"{self.code(test.values[0])} and {self.any_row(test.values[1], body)}"
        named = "row" in names(*body)
        return f"np.count_nonzero({'bad := ' * named}{self.code(test)})"

    def update(self, place: ast.expr, op: ast.operator, value: ast.expr) -> str:
        own = self.code(place)
        if "across" in self.loops:
            if isinstance(value, ast.BinOp):
                factors = f"{self.code(value.left)}, {self.code(value.right)}"
                return f"{own} += lane_dot({factors})"
            return f"{own} += {self.code(value, ATOM)}.sum(axis=0)"
        if set(self.loops) - {"rows"}:  # the shape may grow
            return f"{own} = {self.code(ast.BinOp(place, op, value))}"
        return f"{own} {OPERATORS[type(op)][0]}= {self.code(value)}"

    def broken(self, line: str, hang: str = "") -> Iterator[str]:
        """A line can break only inside brackets, so put a pair round a long expression."""
        pattern = r"( *)(return |(?:el)?if |[^=(]+ [-+*/]?= )(.*?)(:?)"
        if len(line) > COLUMNS and not hang and (parts := re.fullmatch(pattern, line)):
            margin, head, value, colon = parts.groups()
            value = value[1:-1] if value[0] == "(" and "," in value and head.isupper() else value
            inner = margin + self.indent
            yield from (f"{margin}{head}(", *super().broken(inner + value, inner))
            yield f"{margin}){colon}"
        else:
            yield from super().broken(line, hang)

    def expression(self, node: ast.expr) -> Code:
        match node:
            case ast.Subscript(array, ast.Name("row")) if self.loops:
                return f"{self.code(array, ATOM)}[rows]", ATOM
            case ast.Subscript(array, ast.Name("i" | "lane") | ast.BinOp(ast.Name("seed"))) if (
                self.loops
            ):
                return self.expression(array)
            case ast.BinOp(left, ast.FloorDiv(), right):
                return f"{self.code(left, PRODUCT)} // {self.code(right, SIGN)}", PRODUCT
            case ast.UnaryOp(ast.Not(), operand):
                if self.varies(operand):
                    return f"~{self.code(operand, ATOM)}", SIGN
                return f"not {self.code(operand, NOT)}", NOT
            case ast.BoolOp(op, values):
                word, sign, own = ("and", "&", AND) if isinstance(op, ast.And) else ("or", "|", OR)
                codes = [
                    self.code(v, SIGN if self.is_array(node) else AND + (own == OR)) for v in values
                ]
                return f" {sign if self.is_array(node) else word} ".join(codes), own
            case ast.IfExp(test, body, orelse):
                if self.is_array(test):
                    return super().call("np.where", [test, body, orelse])
                chosen = f"{self.code(body, OR)} if {self.code(test, OR)}"
                return f"{chosen} else {self.code(orelse)}", CHOICE
        return super().expression(node)

    def is_array(self, test: ast.expr) -> bool:
        """A formula of the model takes arrays wherever it stands."""
        return self.varies(test) or not self.locals.keys().isdisjoint(names(test))

    def call(self, name: str, args: Sequence[ast.expr]) -> Code:
        args = [arg for arg in args if self.kind(arg).base != "Span"]
        codes = (self.code(arg, ATOM) for arg in args)
        match bare := name.removeprefix(QUIET):
            case "float":
                return self.expression(args[0])
            case "number":
                inner = (
                    args[0].args[0]
                    if isinstance(args[0], ast.Call) and called(args[0]) == "real"
                    else args[0]
                )
                return f"float({self.code(inner)})", ATOM
            case _ if bare in _IDIOMS:
                return _IDIOMS[bare].format(*codes), ATOM
            case "chosen":  # a parameter that is kept has one value for all the guesses
                kept = ast.unparse(args[0]) in self.locals and self.program.model.nonlinear[1:]
                return ("{0}.item(pick" + " % {0}.size" * bool(kept) + ")").format(*codes), ATOM
            case "repeated":
                ones = "sets.ones[rows]" if "across" in self.loops else "ONES[: data.y[rows].size]"
                return (
                    (ones, ATOM)
                    if (size := next(codes)) == "1.0"
                    else (f"{size} * {ones}", PRODUCT)
                )
            case "hypot" if isinstance(args[0], ast.Call) and called(args[0]) == "hypot":
                return self.call(name, [*args[0].args, *args[1:]])
        if bare in self.linked.built_in and bare not in ("range", "int", "abs", *self.native):
            if name != bare or bare == "real" or self.varies(*args):
                name = f"np.{_NUMPY.get(bare, bare)}"
            elif name not in ("max", "min"):
                name = f"math.{name}"
        return super().call(name, args)


def _packed(fields: list[tuple[str, str]]) -> Iterator[str]:
    """Assignments in a method, with as many on a line as fit."""
    for count in range(len(fields), 0, -1):
        line = " = ".join(map(", ".join, zip(*fields[:count], strict=True)))
        if len(line) <= COLUMNS - 8 or count == 1:
            yield from (line, *_packed(fields[count:]))
            break


def _quoted(lines: list[str]) -> list[str]:
    if len(lines) == 1:
        return [f'"""{lines[0]}"""']
    return lines and ['"""' + lines[0], *lines[1:], '"""']
