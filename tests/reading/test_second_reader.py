"""latex2sympy2 reads the project's plain formulas too, and the two values have to agree."""

import ast
import random
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import sympy
from latex2sympy2 import LatexCalculator

from derive.bridge import to_sympy
from derive.reading import Unreadable, read_term
from derive.terms import FUNCTIONS, Add, Call, Const, Div, Mul, Neg, Num, Pow, Sym

ROOT = Path(__file__).parents[2]
SIGNS = re.compile(r";;|⊢|:?=|[<>$]|\\(?:[lg]eq?|neq?|approx)(?![a-z])")

# Where the two are known to differ, by what is written, with the reason.
DIFFERENCES = {
    r"\\[Dd]elta": "ΔH, δx and Kronecker's δ are one thing each, and it multiplies their letters",
    r"SS|SYY|Vmax|wage|educ|\{app\}": "it takes a word for a product",
    r"(?<![A-Za-z])I(?![a-z])|AIC|VIF|IV": "it takes I, and I₀, for the imaginary unit",
    "'": "it drops primes",
    r"\\log(?!_)": "it gives a bare log the base 10",
    r"(?<!\\)(?:exp|Ln)|\\(?:mathrm|text)\{(?:e|ln|log|Log|RT)\b": "it reads these as names",
    r"\\ln ?[2u] ?/": "it takes a whole quotient into a logarithm, where we stop at the slash",
    r"\\ln [A-Za-z]e": "it ends a logarithm before an e",
    r"(?<![A-Za-z])d[xy]": "it makes a differential one name, though there is no other",
    r"\d\\,\d|\\qquad": "it multiplies by groups of digits, and by an equation's number",
    r"\\coth": "it reads cot h",
    r"Y \\cdot X": "it keeps the command in the name, so that the two points differ",
    r"\^\\infty": "it has no label at infinite dilution, and nobody has a value for that power",
}


def sources():
    catalogue = tomllib.loads((ROOT / "derive/leastsq/catalogue.toml").read_text("utf-8"))
    yield from (model["latex"] for model in catalogue.values())
    for lesson in sorted((ROOT / "proofs").glob("*.py")):
        nodes = ast.walk(ast.parse(lesson.read_text("utf-8")))
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
        for text in texts:
            yield from re.findall(r"\$([^$]+)\$", text) or [text] * bool(re.search(r"[\\^_]", text))
    for table in ("reading/habits.txt", "search/true.txt", "search/false.txt"):
        lines = (ROOT / "tests" / table).read_text("utf-8").splitlines()
        yield from (re.sub("^[TFNG] ", "", line) for line in lines if not line.startswith("#"))


def is_plain(term):
    """Arithmetic and the usual functions, with no rows, sums or derivatives."""
    kinds = (Num, Sym, Const, Add, Mul, Neg, Div, Pow)
    parts = list(term.walk())
    usual = all(
        isinstance(p, kinds) or (isinstance(p, Call) and p.name in FUNCTIONS) for p in parts
    )
    return usual and len(parts) > 2


def plain_formulas():
    for side in dict.fromkeys(s.strip() for text in sources() for s in SIGNS.split(text)):
        with suppress(Unreadable):
            if side.isascii() and is_plain(term := read_term(side)):
                yield side, term


def value(expression):
    """At a point that depends only on the letters of each name."""
    names = {
        s: re.sub(r"\\(math..|text)|[^A-Za-z0-9]", "", s.name) for s in expression.free_symbols
    }
    point = {s: sympy.Float(random.Random(name).uniform(0.2, 0.9)) for s, name in names.items()}
    return complex(expression.xreplace(point).evalf())


def test_a_second_reader_gives_plain_formulas_the_same_values():
    agreed, explained, unexplained = 0, set(), []
    for latex, term in plain_formulas():
        try:
            theirs = value(LatexCalculator().parse(latex))
        except Exception:  # it refuses in many ways
            continue
        ours = value(to_sympy(term))
        if abs(ours - theirs) <= 1e-9 * abs(ours) + 1e-12:
            agreed += 1
        elif reasons := {pattern for pattern in DIFFERENCES if re.search(pattern, latex)}:
            explained |= reasons
        else:
            unexplained.append(latex)
    assert not unexplained
    assert explained == DIFFERENCES.keys()
    assert agreed > 400
