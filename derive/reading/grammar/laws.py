"""What is said of names with `∼`, with `⊥`, or in words: `A is symmetric`."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from derive.reading.copying import replace
from derive.reading.distributions import law_readings
from derive.reading.grammar.reader import Reader
from derive.reading.limits import Unreadable
from derive.reading.syntax.atoms import Row, split
from derive.terms import (
    ONE,
    ZERO,
    Declaration,
    Entry,
    Independent,
    Law,
    Mul,
    Range,
    Relation,
    Statement,
    Sym,
    Term,
    call,
    fresh,
    sub,
    substitute,
)

_OF_THE_ROWS = ("iid", "pairwise", "independent", "uncorrelated")
_INDEPENDENT_LAWS = {"NID": "N", "IN": "N", "IIN": "N", "NIID": "N"}


@dataclass(frozen=True)
class Sort(Statement):
    """That a name is random, or that it is not. It never leaves the reader."""

    name: Term
    random: bool

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.name,)

    def __str__(self) -> str:
        return f"{self.name} is {'random' if self.random else 'fixed'}"


def said_to_be(statements: Iterable[Statement]) -> tuple[set[Sym], set[Sym]]:
    """The names that are said to be fixed, and those that are said to be random."""
    names = set[Sym](), set[Sym]()
    for said in (s for s in statements if isinstance(s, Sort)):
        names[said.random].update([said.name.name] if isinstance(said.name, Entry) else said.free)
    return names


Subject = tuple[Term, tuple[Range, ...]]  # with the rows that it is for


def described(
    reader: Reader, subjects: list[Subject], given: tuple[Term, ...], side: Row, at: int
) -> list[Statement]:
    """`side` has words, a law, or both."""
    words = [atom.text for atom in side if atom.kind == "word"]
    law = tuple(atom for atom in side if atom.kind != "word")
    if law and law[0].kind == "law" and law[0].text in _INDEPENDENT_LAWS:
        words, law = [*words, "iid"], (replace(law[0], text="N"), *law[1:])
    if not side or (given and words):
        raise Unreadable("write a law, as in X \\sim N(0, 1)", at)
    said = (
        [s for term, rows in subjects for s in _law(reader, term, rows, given, law)] if law else []
    )
    for word in words:
        if word in _OF_THE_ROWS:
            said += _apart(word, subjects, at)
        else:
            said += [s for term, rows in subjects for s in _property(word, term, rows)]
    return said


def _law(
    reader: Reader, term: Term, rows: tuple[Range, ...], given: tuple[Term, ...], law: Row
) -> list[Statement]:
    name, *rest = law if law[0].kind == "law" else (law[0].beside("law", ""), *law)
    if rest[1:] or not all(atom.is_bracket and atom.plain for atom in rest):
        raise Unreadable("write a law, as in X \\sim N(0, 1)", law[0].at)
    below = [reader.term(piece, name.at) for piece in split(name.below, ",")[0] if piece]
    parameters = reader.listed(rest[0]) if rest else tuple(below)
    if not name.text and len(parameters) == 2:  # u ∼ (0, σ²) gives two moments and no more
        moments = (call(operator, term, *given) for operator in ("E", "Var"))
        return [Relation(m, "=", p, rows) for m, p in zip(moments, parameters, strict=True)]
    if not name.text:
        raise Unreadable("write a law, as in X \\sim N(0, 1)", name.at)
    if not parameters:
        raise Unreadable("write the parameters of this law in brackets", name.at)
    first, *others = law_readings(name.text, parameters)
    for other in others:
        first = other if reader.scope.choices.second("law", other[2], at=name.at) else first
    said: list[Statement] = [Law(term, first[0], tuple(first[1]), rows, given)]
    if rest and len(below) == 1 and first[0] == "N" and isinstance(term, Sym | Entry):
        said.append(Declaration(term, tuple(below)))  # N_k
    return said


def _apart(word: str, subjects: list[Subject], at: int) -> list[Statement]:
    terms = tuple(term for term, _ in subjects)
    rows = tuple({row.index: row for _, own in subjects for row in own}.values())
    if not rows and not terms[1:]:
        raise Unreadable(f"name what is {word}, as in X_i, or X and Y", at)
    if word == "pairwise":
        if rows:
            raise Unreadable("of rows, say that they are independent, or uncorrelated", at)
        return [Independent(pair) for pair in combinations(terms, 2)]
    if word == "independent" and rows and terms[1:] and all(isinstance(t, Entry) for t in terms):
        return [Independent(tuple(t.name for t in terms if isinstance(t, Entry)))]  # of each other
    if word != "uncorrelated":
        return [Independent(terms, rows, word == "iid")]
    if terms[1:] or rows[1:]:
        return [Relation(call("Cov", a, b), "=", ZERO, rows) for a, b in combinations(terms, 2)]
    index, other = rows[0].index, fresh(terms[0].free)
    pair = call("Cov", terms[0], substitute(terms[0], {index: other}))
    apart = Mul((sub(ONE, call("delta", index, other)), pair))
    return [Relation(apart, "=", ZERO, (*rows, replace(rows[0], index=other)))]


def _property(word: str, term: Term, rows: tuple[Range, ...]) -> list[Statement]:
    if word in ("random", "fixed"):
        return [Sort(term, word == "random")]
    any_size, side = Sym("?"), Sym("?", str(term))
    sizes = {"number": (), "vector": (any_size,)}.get(word, (side, side))
    sizes = (any_size, any_size) if word in ("matrix", "injective") else sizes
    flipped = call("transpose", term)
    relations = {
        "symmetric": Relation(flipped, "=", term),
        "orthogonal": Relation(Mul((flipped, term)), "=", Sym("I")),
        "idempotent": Relation(Mul((term, term)), "=", term),
        "invertible": Relation(call("det", term), "≠", ZERO),
        "injective": Relation(call("det", Mul((flipped, term))), "≠", ZERO),
        "semidefinite": Relation(call("definiteness", term, ZERO), "≥", ZERO),
        "definite": Relation(call("definiteness", term, ZERO), ">", ZERO),
    }
    said: list[Statement] = [Declaration(term, sizes)] if isinstance(term, Sym | Entry) else []
    return said + ([replace(relations[word], rows=rows)] if word in relations else [])
