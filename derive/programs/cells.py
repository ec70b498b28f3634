"""Terms as the formulas of a spreadsheet."""

from collections.abc import Mapping

from derive.errors import DeriveError
from derive.terms import PI, Add, Call, Div, E, Mul, Neg, Num, Pow, Sym, Term

_SIGNS = {"=": "=", "≠": "<>", "<": "<", "≤": "<=", ">": ">", "≥": ">="}
_PLAIN = "ln exp sqrt abs sin cos tan sinh cosh tanh erf log max min and or"
_FUNCTIONS = {name: name.upper() + "({})" for name in _PLAIN.split()} | {
    "arcsin": "ASIN({})", "arccos": "ACOS({})", "arctan": "ATAN({})", "sgn": "SIGN({})",
    "cot": "(1/TAN({}))", "sec": "(1/COS({}))", "csc": "(1/SIN({}))", "Phi": "NORMSDIST({})",
}  # fmt: skip
_SUM, _PRODUCT, _ATOM = range(3)


def formula(item: Term, cells: Mapping[Sym, str], tightness: int = _SUM) -> str:
    """
    >>> from derive.reading import read_term
    >>> formula(read_term("-x^2 + 1/(2 x)"), {Sym("x"): "A1"})
    '-(A1^2)+1/(2*A1)'
    """
    text, own = _spelt(item, cells)
    return text if own >= tightness else f"({text})"


def _spelt(term: Term, cells: Mapping[Sym, str]) -> tuple[str, int]:
    def part(item: Term, tightness: int = _SUM) -> str:
        return formula(item, cells, tightness)

    match term:
        case Sym():
            return cells[term], _ATOM
        case Num(value):
            return repr(float(value)).removesuffix(".0").upper(), _ATOM
        case Add((first, *rest)):
            signed = (
                "-" + part(t.children[0], _PRODUCT) if isinstance(t, Neg) else "+" + part(t)
                for t in rest
            )
            return part(first) + "".join(signed), _SUM
        case Mul(factors):
            return "*".join(part(factor, _PRODUCT) for factor in factors), _PRODUCT
        case Div(top, bottom):
            return f"{part(top, _PRODUCT)}/{part(bottom, _ATOM)}", _PRODUCT
        case Neg(arg):  # a spreadsheet takes the sign before a power
            return "-" + part(arg, _ATOM), _SUM
        case Pow(base, exponent) if base == E:
            return f"EXP({part(exponent)})", _ATOM
        case Pow(base, exponent):
            return f"{part(base, _ATOM)}^{part(exponent, _ATOM)}", _PRODUCT
        case Call("root", (arg, degree)):
            return f"SIGN({part(arg)})*ABS({part(arg)})^(1/{part(degree, _ATOM)})", _PRODUCT
        case Call("cases", (value, *rest)) if rest:
            otherwise = part(Call("cases", tuple(rest[1:]))) if rest[1:] else "NA()"
            return f"IF({part(rest[0])},{part(value)},{otherwise})", _ATOM
        case Call("cases", (value,)):
            return _spelt(value, cells)
        case Call(name, (left, right)) if name in _SIGNS:
            return f"({part(left)}{_SIGNS[name]}{part(right)})", _ATOM
        case Call(name, args) if name in _FUNCTIONS:
            return _FUNCTIONS[name].format(",".join(map(part, args))), _ATOM
    if term in (PI, E):
        return "PI()" if term == PI else "EXP(1)", _ATOM
    raise DeriveError(f"{term} cannot go into a workbook")
