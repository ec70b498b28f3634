"""Rules about matrices, whose products keep their order."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from derive.kernel import spend
from derive.steps.arithmetic import Monomial, around, like_terms, monomials, replaced, shape, whole
from derive.steps.chains import Line, Move, Setting
from derive.steps.lines import each_side, everywhere, sides
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Derivative,
    Div,
    Matrix,
    Mul,
    Neg,
    Pow,
    Term,
    add,
    call,
    factors,
    mul,
    neg,
    rewrite,
    summands,
)
from derive.terms.sorts import shape as dimensions
from derive.terms.sorts import sizes

Word = tuple[Term, ...]  # matrices, in their order


def has_matrices(line: Line) -> bool:
    return any(isinstance(part, Matrix) for side in sides(line) for part in side.walk())


def is_zeros(term: Term) -> bool:
    return isinstance(term, Call) and term.name == "zeros"


def split(term: Term) -> tuple[Term, Word]:
    """A product's sign and numbers, and its matrices."""
    if isinstance(term, Neg):
        size, word = split(term.arg)
        return neg(size), word
    parts = factors(term)
    return mul(*(p for p in parts if not dimensions(p))), tuple(filter(dimensions, parts))


def transposed(term: Term) -> Term:
    """With the transposes on the letters."""
    match term:
        case _ if not dimensions(term) and not isinstance(term, Mul):
            return term
        case Call("transpose", (body,)):
            return body
        case Call("identity"):
            return term
        case Add() | Neg():
            return around(term, map(transposed, term.children))
        case Mul():
            size, word = split(term)
            return mul(size, *map(transposed, reversed(word)))
        case Pow(base, exponent):
            return Pow(transposed(base), exponent)
        case Div(top, bottom):
            return Div(transposed(top), bottom)
    return call("transpose", term)


def transposes(line: Line, setting: Setting) -> Move:
    """(A + B)ᵀ → Aᵀ + Bᵀ, (A B)ᵀ → Bᵀ Aᵀ, and ‖v‖² → vᵀ v."""
    reasons: dict[str, None] = {}

    def change(term: Term) -> Term | None:
        match term:
            case Pow(Call("norm", (body,)), exponent) if exponent == TWO and sizes(body)[1] == ONE:
                reasons["a squared length is a row times its column"] = None
                return Mul((call("transpose", body), body))
            case Call("transpose", (body,)) if not isinstance(body, Matrix):
                reverses = any(isinstance(t, Mul) and split(t)[1][1:] for t in body.walk())
                reasons["a transpose reverses a product" if reverses else "transpose each term"] = (
                    None
                )
                return transposed(body)
        return None

    return Move(everywhere(line, change), "; ".join(reasons))


def multiplied_out(term: Term) -> Term:
    """Every bracket of a product opened, and every whole power of one. Inverses stay closed."""
    match term:
        case Add():
            return add(*map(multiplied_out, term.args))
        case Neg(body):
            return add(*map(neg, summands(multiplied_out(body))))
        case Pow(base, exponent) if dimensions(base) and 1 < whole(exponent) < 9:
            return multiplied_out(Mul((base,) * whole(exponent)))
        case Mul(args):
            choices = [summands(multiplied_out(arg)) for arg in args]
            return add(*map(_tidy_product, product(*choices)))
        case Call("trace" | "E" as name, (body, *rest)):
            return call(name, multiplied_out(body), *rest)
    return term


def _tidy_product(parts: Sequence[Term]) -> Term:
    spend(100)
    size, word = split(mul(*parts))
    kept = [factor for factor in word if factor.label != "identity" or not isinstance(factor, Call)]
    return mul(size, *(kept or word[:1]))


def cancel_inverses(line: Line, setting: Setting) -> Move:
    """A⁻¹ A → I, where A may be a product."""

    def change(term: Term) -> Term:
        size, word = split(term)
        for k, factor in enumerate(word if isinstance(term, Mul) else ()):
            if isinstance(factor, Pow) and factor.exponent == Neg(ONE):
                undone = factors(factor.base)
                for start, run in ((k, (factor, *undone)), (k - len(undone), (*undone, factor))):
                    if start >= 0 and word[start : start + len(run)] == run:
                        rest = word[:start] + word[start + len(run) :]
                        return change(mul(size, *(rest or [call("identity", sizes(factor)[0])])))
        return term

    new = each_side(line, lambda side: rewrite(side, change))
    return Move(new, "a matrix times its inverse is the identity")


def turn_numbers(line: Line, setting: Setting, keep: int = 1) -> Move:
    """yᵀ X b + bᵀ Xᵀ y → 2 yᵀ X b, or the other way round if `keep` is −1."""

    def change(term: Term) -> Term | None:
        if not isinstance(term, Add) or dimensions(term):
            return None
        seen: dict[object, Word] = {}
        parts = []
        for size, word in map(split, term.args[::keep]):
            turned = shape(mul(*map(transposed, reversed(word))))
            parts.append(mul(size, *seen.get(turned, seen.setdefault(shape(mul(*word)), word))))
        parts = parts[::keep]
        changed = parts != list(term.args)
        return setting.arithmetic.total(like_terms(map(Monomial.of, parts))) if changed else None

    return Move(everywhere(line, change), "a number is its own transpose")


def cycle_trace(line: Line, setting: Setting) -> Move:
    """tr(A B C) → tr(C A B)."""

    def change(term: Term) -> Term | None:
        if not (isinstance(term, Call) and term.name == "trace"):
            return None
        size, word = split(term.args[0])
        return call("trace", mul(size, *word[-1:], *word[:-1])) if word[1:] else None

    return Move(everywhere(line, change), "a trace is unchanged if its last factor goes first")


def gradient(line: Line, setting: Setting) -> Move:
    """By a column x: of aᵀx it is a, and of xᵀA x it is (A + Aᵀ) x, or 2 A x if A is symmetric."""
    kinds: dict[str, None] = {}

    def of_word(word: Word, x: Term) -> Iterator[Term]:
        row = call("transpose", x)
        if word[0] == row and word[-1] == x:
            kinds["quadratic"] = None
        else:
            kinds["linear"] = None
        if word[0] == row:
            yield mul(*word[1:])
        if word[-1] == x:
            yield transposed(mul(*word[:-1]))

    def change(term: Term) -> Term | None:
        if not (isinstance(term, Derivative) and isinstance(x := term.variables[0], Matrix)):
            return None
        words = [split(part) for part in summands(term.body) if x.name in part.free]
        if term.variables[1:] or not all(_only_at_the_ends(size, word, x) for size, word in words):
            return None
        parts = (mul(size, part) for size, word in words for part in of_word(word, x))
        return setting.arithmetic.total(like_terms(monomials(add(*parts)))) if words else ZERO

    new = everywhere(line, change)
    return Move(new, f"the gradient of a {' and of a '.join(kinds)} form", key=True)


def _only_at_the_ends(size: Term, word: Word, x: Matrix) -> bool:
    inner = word[word[:1] == (call("transpose", x),) : len(word) - (word[-1:] == (x,))]
    return bool(word) and all(x.name not in part.free for part in (size, *inner))


def in_words(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """As `replaced`, but `change` is also offered each run of neighbours in a product."""

    def widened(part: Term) -> Term | None:
        if (found := change(part)) is not None or not isinstance(part, Mul):
            return found
        size, word = split(part)
        for length, start in product(range(len(word), 1, -1), range(len(word))):
            run = word[start : start + length]
            if len(run) == length and (found := change(Mul(run))) is not None:
                after = [in_words(mul(*word[start + length :]), change)] * bool(
                    word[start + length :]
                )
                return (
                    _tidy_product([size, *word[:start], found, *after]) if found != ZERO else ZERO
                )
        return None

    return replaced(term, widened)
