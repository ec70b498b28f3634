"""Terms as lines of the program form, with each common part computed once."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from textwrap import indent

from derive.errors import DeriveError
from derive.kernel import exact
from derive.programs.compiler.form import QUIET, USER
from derive.terms import (
    ONE,
    PI,
    TWO,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Sym,
    Term,
    call,
    constant,
    number,
    rewrite,
)

_SPELLINGS = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin"}
_SIGNS = {"-": "minus", "+": "plus", "%": "percent"}
_OPS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}
MULTIPLIED = 64  # the highest power that is formed by multiplication
_EVENTS = {*_OPS, "<", ">", "and", "or"}
_CHOICE, _SUM, _PRODUCT, _SIGN, _ATOM = range(5)


def local(name: Sym) -> str:
    """A model's symbol in the program form."""
    words = re.sub(r"[-+%]", lambda sign: f"_{_SIGNS[sign[0]]}_", name.name)
    word = "_".join(re.findall(r"[A-Za-z0-9]+", words))
    # The suffix keeps t_{1/2} apart from t_{1,2}.
    return USER + (word if word == name.name else f"{word or 'v'}__{name.name.encode().hex()}")


def unmarked(code: str) -> str:
    """The code with each of the model's names as an identifier: `t_1_2`, `k_minus_1`."""
    return re.sub(rf"\b{USER}(\w+?)(__[0-9a-f]+)?\b", r"\1", code)


def function(header: str, docstring: str, body: Iterable[str]) -> str:
    return "\n".join([f"def {header}:", *nested([f'"""{docstring}"""', *body])])


def spliced(header: str, body: Iterable[str]) -> str:
    return "@spliced\n" + function(header, "From the model.", body)


def nested(lines: Iterable[str]) -> list[str]:
    return [indent(line, "    ") for line in lines]


def shown(item: Term | Relation) -> str:
    """Plain ASCII, for a comment or a message."""
    if isinstance(item, Relation):
        op = item.op if item.op == "=" else _OPS.get(item.op, item.op)
        return f"{shown(item.left)} {op} {shown(item.right)}"
    code = unmarked(_Writer({}, ()).code(item))
    return re.sub(r"\.0\b", "", code)


def assignments(
    results: Sequence[tuple[str, Term]],
    loads: Mapping[Sym, str],
    inline: Mapping[Sym, str] | None = None,
    kind: str = "float",
    stem: str = "u",
) -> list[str]:
    """Lines that load the symbols, as `kind`, and then put each term into its line's `{}`."""
    terms = [rewrite(term, _computable) for _, term in results]
    parts = dict.fromkeys(part for term in terms for part in term.walk())
    uses = Counter([*terms, *(child for part in parts for child in part.children)])
    writer = _Writer(inline or {}, {part for part in parts if uses[part] > 1 and part.free}, True)
    writer.stem = stem
    writer.lines = [f"{local(s)}: {kind} = {source}" for s, source in loads.items() if s in parts]
    for (line, _), term in zip(results, terms, strict=True):
        writer.lines.append(line.format(writer.code(term)))
    return writer.lines


def violations(conditions: Iterable[Relation], then: str) -> list[tuple[str, Term]]:
    """For `assignments`: run a line wherever a condition fails."""
    sides = ((c.op, c.left if c.right == ZERO else Add((c.left, Neg(c.right)))) for c in conditions)
    tests = {"≠": "{} == 0.0", "=": "{} != 0.0"}
    return [
        (f"if {tests.get(op) or f'not {{}} {_OPS.get(op, op)} 0.0'}:\n    {then}", side)
        for op, side in sides
    ]


def _computable(term: Term) -> Term:
    """The term in the functions that every language has, chosen to lose the fewest digits."""
    match term:
        case Pow() | Mul() if not term.free and (value := exact(term)) is not None:
            return _decimal(value) or term
        case Pow(base, exponent) if base == E:
            return call("exp", exponent)
        case Pow(base, exponent) if (k := constant(exponent)) is not None and k.denominator <= 2:
            return _raised(base, k) if abs(k) <= MULTIPLIED else term
        case Add((Call("exp", args), Neg(one)) | (Neg(one), Call("exp", args))) if one == ONE:
            return call("expm1", *args)
        case Add((one, Neg(Call("exp", args))) | (Neg(Call("exp", args)), one)) if one == ONE:
            return Neg(call("expm1", *args))
        case Call("ln", (Add((a, b)),)) if ONE in (a, b):
            return call("log1p", b if a == ONE else a)
        case Call("log", (arg, base)):
            if constant(base) in (2, 10):
                return call(f"log{constant(base)}", arg)
            return Div(call("ln", arg), call("ln", base))
        case Call("root", (arg, degree)):
            if (k := constant(degree)) is not None and k % 2 == 1:
                return Mul((call("sgn", arg), Pow(call("abs", arg), Div(ONE, degree))))
            return Pow(arg, Div(ONE, degree))
        case Call("Phi", (arg,)):
            return Div(call("erfc", Neg(Div(arg, call("sqrt", TWO)))), TWO)
        case Call(name, args) if name in _RECIPROCALS:
            return Div(ONE, call(_RECIPROCALS[name], *args))
        case Call("factorial" | "binom" | "delta"):
            if term.free or (value := exact(term)) is None:
                raise DeriveError(f"{term} cannot go into generated code")
            return number(value)
    return term


def _decimal(value: Fraction) -> Term | None:
    """One numeral for a value such as 1.6 · 10⁻¹⁹."""
    places = value.denominator.bit_length()
    if 10**places % value.denominator:
        return None
    return Neg(Num(-value, places)) if value < 0 else Num(value, places)


def _raised(base: Term, k: Fraction) -> Term:
    """A whole or half power, by multiplication."""
    if k < 0:
        return Div(ONE, _raised(base, -k))
    if k.denominator == 2:
        return _raised(call("sqrt", base), 2 * k)
    if k < 2:
        return base if k else ONE
    half = Fraction(k // 2)
    return Mul((_raised(base, k - half), _raised(base, half)))


class _Writer:
    def __init__(self, inline: Mapping[Sym, str], common: Iterable[Term], run: bool = False):
        self.names: dict[Term, str] = dict(inline.items())
        self.common = {term for term in common if term.children}
        self.run = run  # code to run, rather than to read
        self.lines: list[str] = []
        self.count = 0
        self.stem = "u"  # of the names for common parts

    def code(self, term: Term, tightness: int = _CHOICE) -> str:
        if term not in self.names:
            text, own = self.spelt(term)
            if term not in self.common:
                return text if own >= tightness else f"({text})"
            self.count += 1
            self.names[term] = f"{self.stem}{self.count}"
            self.lines.append(f"{self.names[term]} = {text}")
        return self.names[term]

    def spelt(self, term: Term) -> tuple[str, int]:
        match term:
            case Sym():
                return local(term), _ATOM
            case Num(value):
                if value and not Fraction("1e-307") < value < Fraction("1e308"):
                    raise DeriveError("a number in the model is outside the range of doubles")
                return repr(float(value)), _ATOM
            case Add((first, *rest)):
                text = self.code(first, _SUM)
                for part in rest:
                    minus = isinstance(part, Neg) and part not in self.common
                    text += f" {'-' if minus else '+'} "
                    text += self.code(part.children[0] if minus else part, _PRODUCT)
                return text, _SUM
            case Mul((first, *rest)):
                pieces = [self.code(first, _PRODUCT), *(self.code(part, _SIGN) for part in rest)]
                return " * ".join(pieces), _PRODUCT
            case Div(top, bottom):
                return f"{self.code(top, _PRODUCT)} / {self.code(bottom, _SIGN)}", _PRODUCT
            case Neg(arg):
                return f"-{self.code(arg, _PRODUCT)}", _PRODUCT
            case Pow(base, exponent) if not self.run:
                return f"{self.code(base, _ATOM)}^{self.code(exponent, _ATOM)}", _SIGN
            case Pow():
                return self.called("pow", term.children), _ATOM
            case Call("cases", args):
                return self.cases(args), _CHOICE
            case Call(name) if name in _EVENTS:
                return f"1.0 if {self.test(term)} else 0.0", _CHOICE
            case Call(name, args):
                return self.called(_SPELLINGS.get(name, name) if self.run else name, args), _ATOM
        if not self.run:
            return "pi" if term == PI else "e", _ATOM
        return "PI" if term == PI else "exp(1.0)", _ATOM

    def cases(self, args: Sequence[Term]) -> str:
        if len(args) < 2:
            return self.code(args[0]) if args else "NAN"
        return f"{self.code(args[0], _SUM)} if {self.test(args[1])} else {self.cases(args[2:])}"

    def test(self, event: Term) -> str:
        match event:
            case Call("and" | "or" as word, args):
                return "(" + f" {word} ".join(map(self.test, args)) + ")"
            case Call(op, (left, right)) if op in _EVENTS:
                sides = (self.code(side, _SUM) for side in (left, right))
                return f" {_OPS.get(op, op)} ".join(f"float({s})" if self.run else s for s in sides)
        return f"{self.code(event, _SUM)} != 0"

    def called(self, name: str, args: Sequence[Term]) -> str:
        """Functions work in doubles, even in a formula whose arithmetic is wide."""
        codes = (f"float({self.code(arg)})" if self.run else self.code(arg) for arg in args)
        return f"{QUIET * self.run}{name}({', '.join(codes)})"
