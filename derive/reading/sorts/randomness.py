"""Which names are random.

A name is random if it has a law, is called independent, follows a conditioning bar, or is the only
name in an argument of a moment. So is whatever is defined from one. The rest is fixed. Where that
leaves an argument with nothing random in it, the look of the letters decides.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple, TypeVar

from derive.reading.copying import replace
from derive.terms import (
    ONE,
    Add,
    Apply,
    At,
    Binder,
    Block,
    Bound,
    Call,
    Data,
    Definition,
    Entry,
    Given,
    Independent,
    Law,
    Matrix,
    Mean,
    Range,
    Relation,
    Statement,
    Sym,
    Term,
    summands,
)
from derive.terms.chance import conditions, is_event, is_moment, is_random

S = TypeVar("S", bound=Statement)
Names = frozenset[Sym]

# The letters that are most often random come first. A hat goes with the first of these rows.
LOOKS = "εϵηξ", "ue", "Yy", "XZWUVT", "xzwv"
KIN = set("XYZUVW"), set("xyzuvw"), set("AB")
PARAMETERS = set("ckαβγμ")
CONSTANTS = PARAMETERS.union("abdmλθστ")


class Rival(NamedTuple):
    """Another way to tell random from fixed, as arguments for `marked`, and what it unsettles."""

    fixed: Names
    random: Names
    words: str
    unsettles: Literal["proved", "refuted"]


def marked(
    statements: Sequence[Relation],
    givens: Sequence[Given],
    fixed: Iterable[Sym] = (),
    random: Iterable[Sym] = (),
) -> tuple[tuple[Relation, ...], tuple[Given, ...]]:
    """The same, with each random name flagged. `fixed` and `random` are said to be so."""
    items, random = [*statements, *givens], frozenset(random)
    if not (random or _moments(items) or any(isinstance(g, Law | Independent) for g in givens)):
        return tuple(statements), tuple(givens)
    flag = _Flagging(_Sorting(items, givens, frozenset(fixed), random).random, items)
    return tuple(map(flag.statement, statements)), tuple(map(flag.statement, givens))


def rivals(
    statements: Sequence[Relation],
    givens: Sequence[Given],
    fixed: Iterable[Sym] = (),
    random: Iterable[Sym] = (),
) -> Iterator[Rival]:
    """Where the rule goes against the look of a letter: the ε of Var(X + ε), or the c of E[c]."""
    fixed, random, items = frozenset(fixed), frozenset(random), [*statements, *givens]
    if not _moments(statements):
        return
    found = _Sorting(items, givens, fixed, random)
    inside = frozenset[Sym]().union(*map(found.reach, _moments(statements)))
    outside = frozenset[Sym]().union(*(_bare(t) for s in statements for t in s.terms))
    rows = {t.name for s in statements for t in s.walk() if isinstance(t, Entry)}
    terms = {t for moment in _moments(statements) for t in summands(moment.args[0])}
    noise = frozenset(name for name in inside if _look(name) <= (name in rows | terms))
    added = {t for d in found.bodies.values() if isinstance(d.body, Add) for t in d.body.args}
    errors = {name for name in inside & added if name.base in ("u", "e", *KIN[0])}
    if more := (noise - outside | errors) - found.random - fixed - found.counts:
        words = f"{_listed(more)} is taken as fixed: say so, or say that it is a random variable"
        yield Rival(fixed, random | more, words, "proved")
    told = frozenset[Sym]().union(*(given.free for given in givens if _is_about_chance(given)))
    plain = {s for s in found.random & inside if s.base in CONSTANTS and not s.accent}
    if fewer := plain - told - random:
        words = f"{_listed(fewer)} is taken as random: if it is a constant, say so"
        yield Rival(fixed | fewer, random, words, "refuted")


def is_about(names: Names, statements: Sequence[Relation]) -> bool:
    """Whether the claim would say nothing if these were constants.

    Both its sides are then moments of just them, as in Var(b₁ − b₂) = Var(b₁) + Var(b₂), or they
    are the conditions in which its moments differ, as in E[Y | a] = E[Y | b].
    """
    sides = [[t for t in side.walk() if is_moment(t)] for s in statements for side in s.terms]
    moments = _moments(statements)
    bars = {names.intersection(conditions(moment)) for moment in moments}
    return all(sides) and (len(bars) > 1 or all(m.args[0].free <= names for m in moments))


class _Sorting:
    """Works out the `random` names."""

    def __init__(self, items: list[Given], givens: Sequence[Given], fixed: Names, random: Names):
        self.bodies = {g.name: g for g in givens if isinstance(g, Definition)}
        ends = (t for item in items for t in _counting(item))
        self.counts = frozenset[Sym]().union(*(term.free for term in ends))
        self.fixed = fixed.union(g.name for g in givens if isinstance(g, Data))
        self.random = set(random)
        arguments: list[Term] = []
        for given in givens:
            if isinstance(given, Law | Independent):
                arguments += given.terms[: 1 if isinstance(given, Law) else None]
        told = [term for g in givens if isinstance(g, Law) for term in g.conditions]
        for moment in _moments(items):
            arguments += moment.args
            told += conditions(moment)
        arguments = [part for term in (*arguments, *told) for part in _parts(term)]
        claims = (term for item in items if item not in givens for term in item.terms)
        alone = frozenset[Sym]().union(*map(_bare, claims))
        self.fixed |= _constants(items, givens, alone) - random
        # The x of E[(E[ŷ] − f(x))²] = (E[ŷ] − f(x))² is no variable for being alone there.
        settled = [
            t for t in arguments if not (self._names(t) <= alone and any(map(is_moment, t.walk())))
        ]
        self._by_the_rule(settled, told)
        self._by_kin(arguments, items)
        equations = [g for g in givens if isinstance(g, Relation) and g.op == "="]
        self._spread(equations)
        for term in sorted(arguments, key=lambda term: len(self.reach(term))):
            # Beside a variable, the x of E[βx] + E[ε] = βx + E[ε] needs no guess.
            names = self.reach(term) - self.fixed - (alone if self.random else frozenset())
            if names and not self._varies(term):
                best = min(map(_look, names))
                self._take(name for name in names if _look(name) == best)
                self._spread(equations)

    def _by_the_rule(self, arguments: list[Term], told: list[Term]) -> None:
        for term in arguments:
            if len(names := self._names(term)) == 1:
                self._take(names.difference(self.bodies))
        after_bar = (name for term in told if not is_event(term) for name in self._names(term))
        self._take(n for n in after_bar if n.base not in CONSTANTS and n not in self.bodies)
        calls = (t for term in arguments for t in term.walk() if isinstance(t, Apply))
        self._take(t.name for t in calls if self._is_random_function(t))

    def _by_kin(self, arguments: list[Term], items: list[Given]) -> None:
        """A letter such as the Y of Var(X + Y), which never stands outside a moment."""
        outside = frozenset[Sym]().union(*(_bare(term) for item in items for term in item.terms))
        letters = {t for term in arguments for t in term.walk() if isinstance(t, Sym)}
        for kin in KIN:
            own = {name for name in letters - self.counts if name.base in kin}
            if kin == KIN[0] or own & self.random:
                self._take(own.difference(outside, self.bodies))

    def _take(self, names: Iterable[Sym]) -> None:
        self.random.update(name for name in names if name not in self.fixed)

    def _is_random_function(self, term: Apply) -> bool:
        """An estimate f̂(x), or a potential outcome Y(1)."""
        return term.name not in self.bodies and (term.name.accent == "hat" or not self._names(term))

    def _names(self, term: Term) -> Names:
        """The names that could make it random: no counts, functions or what a moment has taken."""
        if isinstance(term, Call) and is_moment(term):
            return frozenset()
        if isinstance(term, Sym | Entry | Matrix):
            return frozenset({term if isinstance(term, Sym) else term.name}) - self.counts
        if isinstance(term, Apply) and term.name.accent == "hat":
            return frozenset({term.name})
        bound = term.variables if isinstance(term, Bound | At) else ()
        return frozenset[Sym]().union(*map(self._names, term.children)).difference(bound)

    def reach(self, term: Term, passed: Names = frozenset()) -> Names:
        """The names that it comes to once definitions are put in."""
        found: set[Sym] = set()
        parts = term.children if isinstance(term, Call) else (term,)
        for name in frozenset[Sym]().union(*map(self._names, parts)) - passed:
            body = self.bodies[name].body if name in self.bodies else None
            if body is None:
                found.add(name)
            elif not is_moment(body):
                found |= self.reach(body, passed | {name})
        return frozenset(found)

    def _varies(self, term: Term) -> bool:
        return not self.random.isdisjoint(_bare(term))

    def _spread(self, equations: list[Relation]) -> None:
        """To what is defined from a random name, and across a model such as y = a + b x + e."""
        size = -1
        while size != (size := len(self.random)):
            self.random.update(name for name, d in self.bodies.items() if self._varies(d.body))
            for equation in equations:
                if isinstance(equation.left, Sym | Entry | Matrix):
                    if self._varies(equation.right):
                        self._take(self._names(equation.left).difference(self.bodies))
                    elif self._varies(equation.left):
                        self._take(n for n in self.reach(equation.right) if _look(n) < 2)


class _Flagging:
    """Rebuilds statements with the flags on."""

    def __init__(self, random: Collection[Sym], items: list[Given]) -> None:
        self.random, self.term = random, cache(self._term)
        self.lengths: dict[Sym, Term] = {}
        for item in items:
            scopes = [(over, item.terms) for over in getattr(item, "rows", ())]
            scopes += [(t.over, (t.body,)) for t in item.walk() if isinstance(t, Binder)]
            for over, terms in scopes:
                for t in (part for term in terms for part in term.walk()):
                    if isinstance(t, Entry) and t.args == (over.index,) and over.lower == ONE:
                        self.lengths.setdefault(t.name, over.upper)

    def name(self, name: Sym) -> Sym:
        return replace(name, random=True) if name in self.random else name

    def whole(self, term: Term) -> Term:
        """After a bar, or called independent, a column's bare name is all of the column."""
        if isinstance(term, Sym) and term in self.lengths:
            return Matrix(self.name(term), self.lengths[term], ONE)
        return self.term(term)

    def _term(self, term: Term) -> Term:
        if isinstance(term, Sym):
            return self.name(term)
        if isinstance(term, Call) and is_moment(term):
            own = term.args[: len(term.args) - len(conditions(term))]
            return term.rebuilt([*map(self.term, own), *map(self.whole, conditions(term))])
        term = term.rebuilt(map(self.term, term.children))
        if isinstance(term, Entry | Apply):
            return replace(term, name=self.name(term.name))
        if isinstance(term, Matrix):
            return replace(term, head=self.term(term.head))  # type: ignore[arg-type]
        if isinstance(term, At | Bound):
            return replace(term, variables=tuple(map(self.name, term.variables)))
        return term

    def statement(self, item: S) -> S:
        def each(terms: Iterable[Term]) -> tuple[Term, ...]:
            return tuple(map(self.term, terms))

        changes: dict[str, object] = {}
        if isinstance(item, Relation | Law | Independent):
            changes["rows"] = tuple(Range(r.index, *each((r.lower, r.upper))) for r in item.rows)
        match item:
            case Relation(left, _, right):
                changes |= {"left": self.term(left), "right": self.term(right)}
            case Definition(head, body):
                changes |= {"head": self.term(head), "body": self.term(body)}
            case Independent(subjects):
                changes["subjects"] = tuple(map(self.whole, subjects))
            case Law(subject, _, parameters, _, given):
                # A law whose parameters are random holds given them.
                leaves = (t for p in each(parameters) for t in p.walk() if is_random(p))
                implied = (
                    t for t in leaves if isinstance(t, Sym | Entry | Matrix) and is_random(t)
                )
                known = tuple(map(self.whole, given)) or tuple(dict.fromkeys(implied))
                changes |= {"subject": self.term(subject), "parameters": each(parameters)}
                changes["conditions"] = known
        return replace(item, **changes)  # type: ignore[type-var]


def _moments(items: Iterable[Statement]) -> list[Call]:
    return [t for item in items for t in item.walk() if isinstance(t, Call) and is_moment(t)]


def _constants(items: list[Given], givens: Sequence[Given], alone: Names) -> Names:
    """The constants' letters that are all of an argument, and of whose moments no given speaks.

    They are the c of E[c] = c, the α of Cov(α, Z), and the b of Var(aX + b) = Var(aX) + Var(b).
    `alone` are the names that the claim has outside its moments.
    """
    told = frozenset[Sym]().union(*(given.free for given in givens if _is_about_chance(given)))
    arguments = [(moment, part) for moment in _moments(items) for part in moment.args]
    lone = [
        (moment, name) for moment, part in arguments for name in part.free if len(part.free) == 1
    ]
    letters = {name for _, name in lone if name.base in CONSTANTS and not name.accent}
    found = (letters & alone).difference(name for m, name in lone if m != Call("E", (name,)))
    for _, part in arguments:
        if any(_look(name) < len(LOOKS) for name in part.free):
            beside = part.free if any(name.base in KIN[0] for name in part.free) else ()
            found |= {n for n in letters if n in alone or n in beside or n.base in PARAMETERS}
    # The μ of Var(μ | x) has a posterior law.
    found -= {name for moment, name in lone if conditions(moment) and name not in alone}
    return frozenset(found).difference(told, *(conditions(moment) for moment, _ in arguments))


def _is_about_chance(given: Given) -> bool:
    return isinstance(given, Law | Independent) or bool(_moments([given]))


def _parts(term: Term) -> Iterator[Term]:
    """The events of which an event is made, or the cells of a pair. Each has something random."""
    if term.label in ("and", "or") or isinstance(term, Block):
        yield from (part for child in term.children for part in _parts(child))
    else:
        yield term


def _bare(term: Term) -> Names:
    """The names on which it depends as a function, and not only through a moment."""
    if isinstance(term, Call) and is_moment(term):
        parts = [given for given in conditions(term) if not is_event(given)]
    else:
        parts = list(term.children)
    own = (
        {term}
        if isinstance(term, Sym)
        else {term.name}
        if isinstance(term, Entry | Apply | Matrix)
        else set()
    )
    return frozenset(own).union(*map(_bare, parts)) & term.free


def _counting(item: Statement) -> Iterator[Term]:
    """Its subscripts, sizes and indices."""
    for row in getattr(item, "rows", ()):
        yield from (row.index, row.upper)
    for term in item.walk():
        if isinstance(term, Entry | Matrix):
            yield from term.children
        elif isinstance(term, Binder):
            yield term.over.index
            yield from [term.over.upper] if isinstance(term, Mean) else ()
        elif term.label in ("identity", "ones", "zeros"):
            yield from term.children


def _look(name: Sym) -> int:
    if name.accent in ("hat", "tilde"):
        return 0
    usual = next((k for k, letters in enumerate(LOOKS) if name.base in letters), len(LOOKS))
    return 3 if usual == 2 and name.base.isupper() else usual


def _listed(names: Iterable[Sym]) -> str:
    return " or ".join(sorted(map(str, names)))
