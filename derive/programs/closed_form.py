"""The textbook's solution of a small system, and the proof that the elimination computes it."""

import ast
import textwrap
from functools import cache, lru_cache
from itertools import combinations, combinations_with_replacement, permutations

from derive.programs.compiler.folding import Folder
from derive.programs.compiler.form import Type, definitions, parse, resource, target
from derive.programs.compiler.tidying import Entries, Labels
from derive.programs.formulas import shown
from derive.programs.proving import proved
from derive.terms import Add, Div, Mul, Neg, Sym, Term, add, mul, substitute

LARGEST = 3  # with more unknowns, the formula is longer than the code


def letter(j: int, k: int) -> Sym:
    """The sum of products of two columns. The last column is the response."""
    return Sym("#S", f"{min(j, k)},{max(j, k)}")


def determinant(columns: list[int]) -> Term:
    terms = []
    for order in permutations(range(len(columns))):
        product = mul(*(letter(j, columns[k]) for j, k in enumerate(order)))
        odd = sum(a > b for a, b in combinations(order, 2)) % 2
        terms.append(Neg(product) if odd else product)
    return add(*terms)


def numerator(size: int, unknown: int) -> Term:
    """Cramer's rule."""
    return determinant([size if k == unknown else k for k in range(size)])


def eliminated(size: int) -> list[Term]:
    """Run the algorithm's own statements on letters."""
    folder = Folder(definitions(resource("algorithms/common.py")), small=True)
    every = range(size + 1)
    memory: dict[str, Term] = {f"S[{j}][{k}]": letter(j, k) for j in every for k in every}

    def value(node: ast.expr) -> Term:
        match node:
            case ast.IfExp(_, pivot, _):  # a theorem holds only where no divisor is zero
                return value(pivot)
            case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
                a, b = value(left), value(right)
                return Mul((a, b)) if isinstance(op, ast.Mult) else Div(a, b)
        return memory[ast.unparse(node)]

    for line in folder.block(parse(f"eliminate({size}, 0.0, 0)"), {}):
        assert isinstance(line, ast.Assign | ast.AugAssign)
        place, found = ast.unparse(target(line) or line), value(line.value)
        if isinstance(line, ast.AugAssign):
            found = Add((memory[place], Neg(found) if isinstance(line.op, ast.Sub) else found))
        memory[place] = found
    return [memory[f"change[{j}]"] for j in range(size)]


@cache
def prove_elimination(size: int) -> None:
    for unknown, computed in enumerate(eliminated(size)):
        proved(computed, Div(numerator(size, unknown), determinant([*range(size)])))


@lru_cache(maxsize=64)
def comment(columns: tuple[str, ...], unknowns: tuple[str, ...]) -> list[str]:
    """The formula in the code's own names for the sums, once it is proved."""
    if (size := len(unknowns)) > LARGEST:
        return []
    prove_elimination(size)
    labels: Labels = {"WIDTH": columns}
    entries = Entries({"S": Type("float", ("WIDTH", "WIDTH"))}, [], labels).of("S")
    pairs = combinations_with_replacement(range(size + 1), 2)
    sums = {letter(j, k): Sym(entries[j, k][0]) for j, k in pairs}

    def written(term: Term) -> str:
        return shown(substitute(term, sums)).replace(" * ", "*")

    formulas = [f"{u} = ({written(numerator(size, j))}) / D" for j, u in enumerate(unknowns)]
    divisor = f"D = {written(determinant([*range(size)]))}".replace(" ", "~", 4)
    text = f"Least squares gives {', '.join(reversed(formulas))}, with {divisor}."
    text += " This elimination is proved equal, and loses fewer digits."
    return [f"# {line.replace('~', ' ')}" for line in textwrap.wrap(text, 92)]
