"""The ways to prove what the normal form of a matrix does not show at once."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from math import isqrt
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.matrices import Matrices
from derive.kernel.ring import Form
from derive.kernel.sorts import transposed
from derive.kernel.words import Poly
from derive.search.cases import solved
from derive.search.samples import Samples
from derive.search.ways import Goal, by_simplifying
from derive.terms import (
    ZERO,
    Add,
    Call,
    Entry,
    Matrix,
    Mul,
    Neg,
    Op,
    Relation,
    Term,
    call,
    shape,
    subterms,
)
from derive.terms.chance import is_random
from derive.terms.sorts import sizes

if TYPE_CHECKING:
    from derive.search.prover import Prover

MAX_HALVES = 4
MAX_ZEROS = 2  # names that are set to zero in one case


def by_cancelling(prover: Prover, statement: Relation, depth: int) -> Theorem | None:
    """By normal forms, if need be after multiplying through by matrices that have inverses."""
    context = prover.context
    if statement.op != "=" or not shape(statement.left):
        return None
    height, width = sizes(context.unfold(statement.left))
    known = [t.args[0] for t in subterms(Call, *context.facts) if t.name == "det"]
    known += [t.args[0] for t in subterms(Call, *context.facts) if t.name == "definiteness"]
    lefts, rights = (
        [call("identity", size), *(m for m in known if sizes(m)[0] == size)]
        for size in (height, width)
    )
    for left, right in islice(product(lefts, rights), None if depth else 1):
        with suppress(Rejected):
            return rules.cancel(context, statement, left, right)
    return _zero_or_not(prover, statement, depth) if len(context.rewrites) < MAX_ZEROS else None


def _zero_or_not(prover: Prover, statement: Relation, depth: int) -> Theorem | None:
    """The inverse of I − cA cancels by one rule if c is not zero, and by another if it is."""
    context, algebra = prover.context, prover.algebra
    doubts = algebra.matrices.words.doubts if algebra.has_matrices else []
    names = context.names | statement.free
    factors = (p.term for c in doubts for p, _ in c.factors[1] if p.free <= names)
    if not (c := next((c for c in factors if {0} < algebra.evident(c) and not is_random(c)), None)):
        return None
    with suppress(Rejected):
        branches: list[tuple[Op, Theorem]] = []
        for op in ("≠", "="):
            case = context.given(sign := Relation(c, op, ZERO))
            inner = prover.within(solved(case, sign) if op == "=" else case, Samples())
            if not (theorem := by_cancelling(inner, statement, depth)):
                return None
            branches.append((op, theorem))
        return rules.cases(context, statement, c, branches)
    return None


def by_determinants(goal: Goal) -> Theorem | None:
    """Open a determinant by its blocks, or multiply it by one that is not zero."""
    prover = goal.prover
    if not prover.algebra.has_matrices:
        return None
    with suppress(Rejected):
        return rules.combine(prover.context, goal.statement)  # the equations may leave it no sign
    calls = subterms(Call, goal.core, *prover.context.facts)
    squares = [t.args[0] for t in subterms(Call, goal.core) if t.name == "det"]
    facts = [(name, m) for m in squares for name in ("first block", "last block")]
    facts += [("determinants", t) for t in calls if squares and t.name == "matmul"]
    for square, inverse in product(squares, (t for t in calls if t.name == "inverse")):
        facts.append(("determinants", call("matmul", inverse, square)))
        facts.append(("determinants", call("matmul", inverse.args[0], square, inverse)))
    for name, term in facts:
        with suppress(Rejected):
            prover.assume(prover.fact(name, term))
    return by_simplifying(goal) if facts else None


def by_minors(goal: Goal) -> Theorem | None:
    if goal.core.left.label != "definiteness":
        return None
    left, right = goal.core.left.children
    name = "leading minors" if goal.core.op == ">" else "minors"
    theorem = goal.prover.fact(name, Add((left, Neg(right))), goal.depth)
    return theorem and rules.combine(goal.prover.context, goal.statement, using=[theorem])


def by_squaring(goal: Goal) -> Theorem | None:
    """Write the gap as cMᵀPM, with c ≥ 0 and P semidefinite."""
    algebra, core = goal.prover.algebra, goal.core
    if core.op not in "<≤>≥" or not algebra.has_matrices:
        return None
    matrices, words = algebra.matrices, algebra.matrices.words
    if isinstance(core.left, Call) and core.left.name == "definiteness":
        left, right = core.left.args
        poly, size = matrices.of(Add((left, Neg(right)))), matrices.sizes(left)[0]
        zero = call("zeros", size.term, size.term)
        for square in _squares(matrices, poly, size):
            with suppress(Rejected):
                rest = call("definiteness", square, zero)
                return rules.combine(goal.prover.context, goal.statement, rest=rest)
        return None
    side = 1 if core.op in ">≥" else -1
    closed = {atom.term: word for atom, word in matrices.tables.closed.items()}
    closed |= _diagonals(matrices, goal)
    parts = (goal.gap * side).split(closed.__contains__)
    poly = {closed[m.term]: c for c, m in parts if m.term in closed}
    for square in _squares(matrices, poly, words.one):
        with suppress(Rejected):
            rest = Add((square, (goal.gap * side - algebra.form(square)).term))
            signed = rest if side > 0 else Neg(rest)
            return rules.combine(goal.prover.context, goal.statement, rest=signed)
    return None


def _diagonals(matrices: Matrices, goal: Goal) -> dict[Term, str]:
    """Each Aᵢᵢ in the gap as the word eᵢᵀAeᵢ."""
    found: dict[Term, str] = {}
    named = {m.name: m for m in subterms(Matrix, *goal.prover.context.hypotheses)}
    for cell in subterms(Entry, goal.gap.term):
        if (matrix := named.get(cell.name)) and cell.args[1:] == cell.args[:1]:
            units = matrices.tables.unit(cell.args[0], matrices.sizes(matrix)[0])
            for unit, word in product(units, matrices.of(matrix)):
                found[cell] = matrices.words.flipped(unit) + word + unit
    return found


def _squares(matrices: Matrices, poly: Poly, size: Form) -> Iterator[Term]:
    """The candidates: the matrix times itself, and sums of the halves of its words."""
    words = matrices.words
    if poly and size.value != 1:
        word, whole = max(poly, key=len), words.term(poly, size)
        if c := words.times(poly, poly).get(word):  # it may be a multiple of a projection
            yield Mul(((poly[word] / c).term, call("matmul", transposed(whole), whole)))
    found = [(c, *split) for word, c in poly.items() for split in _halves(matrices, word)]
    for word, c in poly.items():  # as for uᵀu − uᵀHu, whose first term is no word
        if size.value == 1 and words.flipped(word[-1]) == word[0]:
            found.append((c * (1 if c.lead > 0 else -1), "", word[-1]))
    for scale, middle, first in found:
        options = [
            [{half: root}, {half: -root}, {}]
            for c, inner, half in found
            if inner == middle and half != first and (root := _root(c / scale))
        ]
        for others in islice(product(*options[:MAX_HALVES]), 3**MAX_HALVES):
            with suppress(Rejected):
                half = words.plus(*((words.one, p) for p in ({first: words.one}, *others)))
                factor = words.term(half, size)
                inner_ = [words.letters[char].term for char in middle]
                if half:
                    yield Mul((scale.term, call("matmul", transposed(factor), *inner_, factor)))


def _halves(matrices: Matrices, word: str) -> Iterator[tuple[str, str]]:
    """P and h, where the word is hᵀPh.

    A projection H is HᵀH, and an inverse N of wᵀPw is N wᵀPw N.
    """
    words, k = matrices.words, len(word) // 2
    middle, half = word[k : len(word) - k], word[len(word) - k :]
    if words.normal(words.flipped(half)) != words.normal(word[:k]):
        return
    yield middle, half
    if middle and words.normal(words.flipped(middle) + middle) == words.normal(middle):
        yield "", middle + half
    inverted = words.letters[middle].of if middle else None
    if inverted and len(inverted) == 1:
        for inner, right in _halves(matrices, *inverted):
            yield inner, right + middle + half
            if inner and (matrix := words.letters[inner].of) and len(matrix) == 1:
                yield next(iter(matrix)), inner + right + middle + half


def _root(ratio: Form) -> Form | None:
    """The square root of its size, if that is a fraction."""
    size = abs(ratio.value or Fraction(0))
    root = Fraction(isqrt(size.numerator), isqrt(size.denominator))
    return ratio.ring.constant(root) if size and root**2 == size else None
