"""Which names are vectors and matrices, and of which sizes.

Beside a declared shape, a bold letter, a transpose, a trace or a determinant, a capital is a
matrix. A small letter is a column if it is bold or transposed, follows a matrix, or has to be for
the sizes to fit. The sizes are the most general that fit.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice, permutations

from derive.reading.limits import Unreadable
from derive.reading.sizes import NUMBER, Choice, Kind, Misfit, Pair, Size, Sizes, Step, solve
from derive.terms import (
    ONE,
    OPERATORS,
    ZERO,
    Add,
    Apply,
    ArgMax,
    ArgMin,
    At,
    Binder,
    Block,
    Bound,
    Call,
    Data,
    Declaration,
    Definition,
    Derivative,
    Div,
    Entry,
    Independent,
    Law,
    Matrix,
    Mul,
    Neg,
    Pow,
    Product,
    Range,
    Relation,
    Stack,
    Statement,
    Sym,
    Term,
    call,
    element,
    fresh,
    number,
    shape,
    symbol,
)
from derive.terms.sorts import total

Key = tuple[Sym, int]  # a name, and how many subscripts it has
Built = Callable[[], Term]  # a term, once the sizes are solved
OPEN = "?"  # the letter of a declared size that has no name
SIZE_LETTERS = frozenset("nNmMpPkKdDTqr")
MAX_RIVALS = 6


def shaped(statements: Sequence[Statement], hints: Iterable[Statement] = ()) -> list[Statement]:
    """The statements with their matrices marked, and without the declarations."""
    return next(shapings(statements, hints))[0]


def shapings(
    statements: Sequence[Statement], hints: Iterable[Statement] = ()
) -> Iterator[tuple[list[Statement], str]]:
    """The most general shapes. Then narrower ones, in which a failure has to stand as well.

    `hints` are other formulas of the same text. They show what a name usually is.
    """
    usual = {key: kind for hint in hints for key, kind in _kinds_in(hint)}
    names = {_key(t) for s in statements for t in s.walk() if isinstance(t, Sym | Entry)}
    if not any(map(_has_matrices, statements)) and {usual.get(k) for k in names} <= {
        None,
        "number",
    }:
        yield [s for s in statements if not isinstance(s, Declaration)], ""
        return
    problem = Problem(statements, usual)
    sizes = problem.solved()
    yield problem.built(sizes), ""
    for narrower, words in problem.narrower(sizes):
        with suppress(Unreadable):
            yield problem.built(narrower), words


def _has_matrices(statement: Statement) -> bool:
    if isinstance(statement, Declaration):
        return bool(statement.sizes)
    for term in statement.walk():
        name = term.name if isinstance(term, Entry | Apply) else term
        if isinstance(term, Block | Stack) or (isinstance(name, Sym) and name.bold):
            return True
        if isinstance(term, Call) and OPERATORS[term.name].topic == "matrices":
            written_out = term.name == "det" and isinstance(term.args[0], Block)
            if not written_out:
                return True
    return False


@lru_cache(maxsize=4096)
def _kinds_in(statement: Statement) -> list[tuple[Key, Kind]]:
    if _has_matrices(statement):
        with suppress(Unreadable):
            problem = Problem([statement], {})
            sizes = problem.solved()
            return [
                (key, "column" if sizes.find(pair[1]) == ONE else "matrix")
                for key, pair in problem.names.items()
                if sizes.is_many(pair[0])
            ]
    return []


def _key(term: Sym | Entry | Apply) -> Key:
    if isinstance(term, Entry):
        return term.name, len(term.args)
    return (term if isinstance(term, Sym) else term.name), 0


def _plain(name: Sym) -> Sym:
    return replace(name, bold=False)


class Problem:
    """The constraints on the sizes in some statements, and a way to rebuild those."""

    def __init__(self, statements: Sequence[Statement], usual: dict[Key, Kind]) -> None:
        self.sizes, self._open, self._usual = Sizes(), count(), usual
        self.names: dict[Key, Pair] = defaultdict(self._pair)
        self._steps: list[Step] = []
        self._vectors: list[Pair] = []  # transposed, or in a norm
        self._choices: list[Choice] = []
        self._entries: list[tuple[Entry, list[Range]]] = []
        self._unnamed: dict[Term, int] = {}
        self._ranges: list[Range] = []
        self._free = frozenset[Sym]().union(*(t.free for s in statements for t in s.terms))
        self._functions = {
            s.name: s.head
            for s in statements
            if isinstance(s, Definition) and type(s.head) is Apply
        }
        heads = (s.head for s in statements if isinstance(s, Definition | Declaration))
        self._settled = {_key(head) for head in heads if isinstance(head, Sym | Entry | Apply)}
        self._settled -= {_key(s.head) for s in statements if _spells_itself(s)}  # type: ignore[attr-defined]
        self._bare = {t for s in statements for t in s.walk() if isinstance(t, Sym)}
        self._builders = []
        for statement in sorted(statements, key=lambda s: not isinstance(s, Declaration)):
            try:
                if built := self._statement(statement):
                    self._builders.append(built)
            except Misfit as failure:
                raise _misfit(failure.term or statement) from None

    def _pair(self) -> Pair:
        return next(self._open), next(self._open)

    def solved(self) -> Sizes:
        choices = [*filter(None, map(self._custom, list(self.names))), *self._choices]
        choices += [Choice(pair, ("matrix", "row", "number")) for pair in self._vectors]
        try:
            sizes = solve(self.sizes, choices, self._steps)
        except Misfit as failure:
            raise _misfit(failure.term) from None
        for entry, ranges in self._entries:
            self._match_rows(sizes, entry, ranges)
        return sizes

    def _custom(self, key: Key) -> Choice | None:
        (name, subscripts), pair = key, self.names[key]
        if key in self._settled or self.sizes.is_number(pair):
            return None
        capital = len(name.base) == 1 and name.base.isupper()
        turned = any(self.sizes.find(v[0]) == self.sizes.find(pair[0]) for v in self._vectors)
        if kind := self._usual.get(key):
            return Choice(pair, (kind, "matrix", "number"))
        if capital and (name.bold or not subscripts) and (name.bold or name in self._bare):
            return Choice(pair, ("matrix", "number", "row"))
        if name.bold or turned:
            return Choice(pair, ("column", "matrix", "row", "number"))
        return None

    def _match_rows(self, sizes: Sizes, entry: Entry, ranges: list[Range]) -> None:
        """The xᵢ of a vector x run over all of it."""
        pair = self._whole(sizes, entry)
        for place, size in zip(entry.args, pair or (), strict=False):
            for over in (r for r in ranges if r.index == place and r.lower == ONE):
                try:
                    if over.upper.free.isdisjoint(r.index for r in ranges):
                        sizes.unify(size, total([over.upper]))
                except Misfit:
                    cause = f"{place} runs to {over.upper}, but {entry.name} has the size "
                    raise Unreadable(f"{cause}{sizes.find(size)}: write the limits", 0) from None

    def _owner(self, entry: Entry) -> Key | None:
        keys = ((replace(entry.name, bold=bold), 0) for bold in (True, False))
        return next((key for key in keys if key in self.names), None)

    def _whole(self, sizes: Sizes, entry: Entry) -> list[Size] | None:
        """The sizes that its subscripts run over, if it is an entry of a named matrix."""
        if (key := self._owner(entry)) is None or not sizes.is_array(self.names[key]):
            return None
        sides = [size for size in self.names[key] if sizes.find(size) != ONE]
        return sides if len(sides) == len(entry.args) else None

    def narrower(self, sizes: Sizes) -> Iterator[tuple[Sizes, str]]:
        """A capital could be a column, and a letter such as n one of the sizes that are open."""
        arrays = {key: pair for key, pair in self.names.items() if sizes.is_array(pair)}
        columns = sizes.copy()
        for key, pair in arrays.items():
            with suppress(Misfit):
                if key not in self._settled:
                    columns.unify(pair[1], ONE)
        if columns != sizes:
            yield columns, "a capital could be a column: declare its shape"
        found = (sizes.find(size) for pair in arrays.values() for size in pair)
        unnamed = [size for size in dict.fromkeys(found) if isinstance(size, int)]
        used = {s for size in sizes.equal.values() if isinstance(size, Term) for s in size.free}
        letters = [
            name
            for (name, subscripts), pair in self.names.items()
            if name.base in SIZE_LETTERS and not (subscripts or name.accent or name.bold)
            if not sizes.is_array(pair) and name not in used and (name, 0) not in self._settled
        ]
        few = min(len(letters), len(unnamed))
        matches = (
            dict(zip(chosen, order, strict=True))
            for chosen in islice(permutations(unnamed, few), MAX_RIVALS)
            for order in islice(
                permutations(letters, few), 1 if few == len(letters) else MAX_RIVALS
            )
        )
        for match in islice(matches, MAX_RIVALS if few else 0):
            words = " or ".join(map(str, match.values()))
            named = Sizes(sizes.equal | match, sizes.many)
            yield named, f"{words} could be the size of a matrix: declare its shape"

    # Constraints, each with the way to rebuild its term

    def _statement(self, statement: Statement) -> Callable[[], Statement] | None:
        self._ranges = list(getattr(statement, "rows", ()))
        for over in self._ranges:
            self._number(over.upper)
        match statement:
            case Declaration(head, written):
                found = [self._declared(size) for size in (*written, ONE, ONE)[:2]]
                self.sizes.fit(self.names[_key(head)], (found[0], found[1]))
                if written and found[0] != ONE:
                    self.sizes.make((found[0], found[1]), "matrix")
                return None
            case Relation(left, op, right) if op in "=≠" or left.label == "definiteness":
                _, (a, b) = self._alike(left, right)
                return lambda: replace(statement, left=a(), right=b())
            case Relation(left, _, right):
                (_, a), (_, b) = self._term(left), self._term(right)
                return lambda: _ordered(replace(statement, left=a(), right=b()))
            case Definition(head, body):
                _, (a, b) = self._alike(head, body)
                if _spells_itself(statement):
                    return lambda: Relation(a(), "=", b())
                return lambda: Definition(a(), b())  # type: ignore[arg-type]
            case Law(subject, name, (mean, spread), _, given) if name == "N":
                (rows, columns), (a, b) = self._alike(subject, mean)
                square, c = self._term(spread)
                self.sizes.fit((*square, columns), (rows, rows, ONE))  # type: ignore[arg-type]
                others = self._all(given)
                return lambda: replace(
                    statement, subject=a(), parameters=(b(), c()), conditions=others()
                )
            case Independent(subjects):
                others = self._all(subjects)
                return lambda: replace(statement, subjects=others())
            case Data(name, values):
                return lambda: Data(_plain(name), values)
        for term in statement.terms:
            self._number(term)
        return lambda: statement

    def _declared(self, size: Term) -> Size:
        if isinstance(size, Sym) and size.base == OPEN:
            return (
                self._unnamed.setdefault(size, next(self._open)) if size.sub else next(self._open)
            )
        self._number(size)
        return total([size])

    def _all(self, terms: Iterable[Term]) -> Callable[[], tuple[Term, ...]]:
        parts = [self._term(term)[1] for term in terms]
        return lambda: tuple(part() for part in parts)

    def _alike(self, *terms: Term) -> tuple[Pair, list[Built]]:
        """Terms of one shape, which a zero among them takes too."""
        pair, parts = self._pair(), []
        for term in terms:
            own, built = (pair, self._filled("zeros", pair)) if term == ZERO else self._term(term)
            self.sizes.fit(pair, own)
            parts.append(built)
        return pair, parts

    def _filled(self, name: str, pair: Pair) -> Built:
        def built() -> Term:
            if not (size := self._size(pair)):
                return ZERO if name == "zeros" else ONE
            return call(name, *size[: 1 if name == "identity" else 2])

        return built

    def _number(self, term: Term) -> Built:
        pair, built = self._term(term)
        self.sizes.fit(pair, NUMBER)
        return built

    def _term(self, term: Term) -> tuple[Pair, Built]:
        try:
            return self._inferred(term)
        except Misfit as failure:
            raise Misfit(failure.term or term) from None

    def _inferred(self, term: Term) -> tuple[Pair, Built]:
        sizes = self.sizes
        match term:
            case Sym() | Entry() | Apply():
                return self._name(term)
            case Add(args):
                pair, parts = self._alike(*args)
            case Mul(args):
                pairs, built = zip(*map(self._term, args), strict=True)
                self._steps.append(Step("product", pair := self._pair(), pairs, term))
                parts = list(built)
            case Neg(body):
                pair, parts = self._alike(body)
            case Div(top, bottom):
                pair, first = self._term(top)
                parts = [first, self._number(bottom)]
            case Pow(base, exponent):
                pair, first = self._term(base)
                sizes.unify(*pair)
                if isinstance(base, Sym) and not (base.base.isupper() or base.bold):
                    sizes.fit(pair, NUMBER)
                parts = [first, self._number(exponent)]
            case Binder():
                return self._binder(term)
            case Block(rows):
                return self._block(term, rows)
            case Derivative():
                return self._derivative(term)
            case At(body, variables, values):
                pair, first = self._term(body)
                parts = [
                    first,
                    *(self._alike(v, x)[1][1] for v, x in zip(variables, values, strict=True)),
                ]
            case Bound(variables):
                is_point = isinstance(term, ArgMin | ArgMax) and len(variables) == 1
                pair = self.names[variables[0], 0] if is_point else NUMBER
                parts = [self._number(child) for child in term.children]
            case Call():
                return self._call(term)
            case _:
                return NUMBER, lambda: term
        return pair, lambda: term.rebuilt(part() for part in parts)

    def _name(self, term: Sym | Entry | Apply) -> tuple[Pair, Built]:
        key = name, _ = _key(term)
        if filled := self._constant(term):
            return filled
        args: list[Built] = []
        if isinstance(term, Entry):
            self._entries.append((term, self._ranges.copy()))
            args = [self._number(arg) for arg in term.args]
        elif isinstance(term, Apply):
            self._settled.add(key)
            head = self._functions.get(name)
            own = head.args if head and len(head.args) == len(term.args) else term.args
            args = [self._alike(a, b)[1][1] for a, b in zip(own, term.args, strict=True)]
        pair = self.names[key]

        def built() -> Term:
            head = term if isinstance(term, Sym) else replace(term, args=tuple(a() for a in args))
            if size := self._size(pair):
                return self._matrix(head, size)
            if isinstance(head, Entry) and (sides := self._whole(self._solution, head)):
                owner = self._owner(head)
                size = owner and self._size(self.names[owner])
                assert owner and size
                whole = self._matrix(owner[0], size)
                return (
                    call("element", whole, *head.args)
                    if sides[1:]
                    else replace(head, name=whole.name)
                )
            return head

        return pair, built

    def _matrix(self, head: Sym | Entry | Apply, size: tuple[Term, Term]) -> Matrix:
        name, subscripts = _key(head)
        twin = _plain(name), subscripts
        if name.bold and twin in self.names and twin[0] in self._bare and not subscripts:
            if self._solution.is_array(self.names[twin]):
                raise Unreadable(f"{twin[0]} is written both bold and plain: are they one?", 0)
            return Matrix(head, *size)
        plain = twin[0] if isinstance(head, Sym) else replace(head, name=twin[0])
        return Matrix(plain, *size, bold=name.bold)

    def _constant(self, term: Term) -> tuple[Pair, Built] | None:
        """The identity, and the vectors of ones and of zeros."""
        if not isinstance(term, Sym) or term.accent or term.sup or term.base not in ("I", "1", "0"):
            return None
        if _key(term) in self._settled or (
            len(term.sub.split("_")[0]) > 1 and not term.sub.isdigit()
        ):
            return None
        pair = self._pair()
        if term.sub:
            self.sizes.unify(
                pair[0], number(int(term.sub)) if term.sub.isdigit() else symbol(term.sub)
            )
        if term.base == "I":
            self.sizes.make(pair, "square")
        elif term.base == "1":
            self._choices.append(Choice(pair, ("column", "matrix", "row")))
        return pair, self._filled({"I": "identity", "1": "ones", "0": "zeros"}[term.base], pair)

    def _binder(self, term: Binder) -> tuple[Pair, Built]:
        over = term.over
        for end in (over.index, over.lower, over.upper):
            self._number(end)
        self._ranges.append(over)
        pair, body = self._term(term.body)
        self._ranges.pop()
        if isinstance(term, Product):
            self.sizes.fit(pair, NUMBER)
        if isinstance(term, Stack):
            if isinstance(term.body, Entry) and not term.body.name.bold:
                self.sizes.fit(pair, NUMBER)
            self.sizes.unify(pair[0], ONE)
            pair = total([over.upper]), pair[1]
        return pair, lambda: type(term)(over, body())

    def _block(self, term: Block, rows: tuple[tuple[Term, ...], ...]) -> tuple[Pair, Built]:
        heights, widths = [next(self._open) for _ in rows], [next(self._open) for _ in rows[0]]
        parts = []
        for height, row in zip(heights, rows, strict=True):
            if len(row) != len(widths):
                raise Misfit(term)
            for width, cell in zip(widths, row, strict=True):
                pair, (built,) = self._alike(cell)
                self.sizes.fit(pair, (height, width))
                parts.append(built)
        edge = (*((h, widths[0]) for h in heights), *((heights[0], w) for w in widths))
        self._steps.append(Step("blocks", pair := self._pair(), edge, term))
        return pair, lambda: term.rebuilt(part() for part in parts)

    def _derivative(self, term: Derivative) -> tuple[Pair, Built]:
        pairs, parts = zip(*map(self._term, term.children), strict=True)
        self._steps.append(Step("gradient", pair := self._pair(), pairs, term))

        def built() -> Term:
            found = term.rebuilt(part() for part in parts)
            body, *variables = map(shape, found.children)
            turned = any(variable.label == "transpose" for variable in term.variables)
            if body and any(variables) and not turned and not isinstance(term.body, Derivative):
                raise Unreadable(f"{term} may be laid out in two ways: transpose the variable", 0)
            return found if shape(found) == self._size(pair) else call("transpose", found)

        return pair, built

    def _call(self, term: Call) -> tuple[Pair, Built]:
        sizes, name, first = self.sizes, term.name, term.args[0]
        result = NUMBER
        if name == "transpose" and first == ONE:
            first = Sym("1", bold=True)
        if name in ("inner", "definiteness", "=", "≠"):
            pair, parts = self._alike(*term.args)
        elif OPERATORS[name].topic in ("matrices", "chance") or name == "abs":
            pair, built = self._term(first)
            parts = [built]
        else:
            return NUMBER, self._rebuilt(term, [self._number(arg) for arg in term.args])
        match name:
            case "transpose":
                result = pair[::-1]
            case "trace" | "det" | "definiteness":
                sizes.unify(*pair)
            case "abs":
                self._steps.append(Step("bars", NUMBER, (pair,), term))
            case "diag" | "Var":
                sizes.unify(pair[1], ONE)
                result = pair[0], pair[0]
            case "E":
                result = pair
            case "Cov":
                other, built = self._term(term.args[1])
                sizes.fit((pair[1], other[1]), NUMBER)
                result, parts = (pair[0], other[0]), [*parts, built]
        if name in ("transpose", "norm", "inner", "element"):
            self._vectors.append(pair)
        if name == "norm":
            return NUMBER, lambda: _norm(parts[0](), term)
        rest = term.args[len(parts) :]
        parts += [self._number(arg) if name == "element" else self._term(arg)[1] for arg in rest]
        return result, self._rebuilt(term, parts)

    def _rebuilt(self, term: Call, parts: Sequence[Built]) -> Built:
        def built() -> Term:
            first, *rest = (part() for part in parts)
            if term.name == "abs" and (size := shape(first)):
                return call("norm" if ONE in size else "det", first)
            if term.name == "element" and len(rest) == 1:
                if ONE not in (shape(first) or NUMBER):
                    raise Unreadable(f"{term} could be a row or a column", 0)
                return element(first, *rest)
            return call(term.name, first, *rest)

        return built

    # The solution

    def built(self, sizes: Sizes) -> list[Statement]:
        self._solution, self._letters = sizes, dict[int, Sym]()
        return [build() for build in self._builders]

    def _size(self, pair: Pair) -> tuple[Term, Term] | None:
        """An open size gets a letter of its own."""
        if not self._solution.is_array(pair):
            return None

        def named(size: Size) -> Term:
            if not isinstance(found := self._solution.find(size), int):
                return found
            if found not in self._letters:
                taken = {*self._free, *self._bare, *self._letters.values()}
                self._letters[found] = fresh(taken, "npmqdrs")
            return self._letters[found]

        return named(pair[0]), named(pair[1])


def _spells_itself(statement: Statement) -> bool:
    """As x = (x₁, …, xₙ)ᵀ and 1 = (1, …, 1)ᵀ do: it gives a size, and defines nothing."""
    match statement:
        case Definition(Sym() as name, Stack() | Call("transpose", (Stack(),)) as body):
            names = (t.name for t in body.walk() if isinstance(t, Entry))
            return name.base == "1" or _plain(name) in names
    return False


def _ordered(relation: Relation) -> Relation:
    if shape(relation.left) or shape(relation.right):
        cause = f"{relation.op} between matrices could be about entries: write \\succeq, or entries"
        raise Unreadable(cause, 0)
    return relation


def _norm(body: Term, written: Call) -> Term:
    if ONE not in (shape(body) or NUMBER) and not written.args[1:]:
        raise Unreadable(f"the matrix {body} has several norms: write \\|A\\|_F", 0)
    return call("norm", body)


def _misfit(term: object) -> Unreadable:
    return Unreadable(f"the sizes in {term or 'this'} do not fit", 0)
