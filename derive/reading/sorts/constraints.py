"""The constraints that statements put on sizes, and the statements again once those are solved."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import count
from typing import Any, Literal

from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.names.scope import OTHER_SIZE
from derive.reading.sorts.sizes import NUMBER, Choice, Misfit, Pair, Size, Sizes, Step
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
    constant,
    element,
    fresh,
    number,
    shape,
    subterms,
    symbol,
)
from derive.terms.sorts import total

Key = tuple[Sym, int]  # a name, and how many subscripts it has
Built = Callable[[], Term]  # a term, once the sizes are solved
Layout = Literal["gradient", "turned"] | None
HALVES = Fraction(1, 2), Fraction(-1, 2)
TWO_LAYOUTS = "may be laid out in two ways: transpose the variable"
SEVERAL_NORMS = "has several norms: write \\|A\\|_F"
ENTRYWISE = "between matrices could be about entries: write \\succeq, or entries"
OPEN = "?"  # the letter of a declared size that has no name


def key_of(term: Sym | Entry | Apply) -> Key:
    if isinstance(term, Entry):
        return term.name, len(term.args)
    return (term if isinstance(term, Sym) else term.name), 0


def _plain(name: Sym) -> Sym:
    return replace(name, bold=False)


def _unmarked(name: Sym) -> Sym:
    """The vector xᵢ and the table xᵢⱼ are one name, though the column xᵢ would be another."""
    return replace(
        name, bold=False, sup=re.sub(f"({'|'.join(OTHER_SIZE.values())})$", "", name.sup)
    )


def _traces_in(term: Term) -> int:
    return (term.label == "trace") + sum(map(_traces_in, term.children))


class Constraints:
    """`settled` names have a shape of their own. The others are left to custom.

    `layout` is that of a column's derivative by a column: its rows stay rows, or it is turned.
    """

    def __init__(self, statements: Sequence[Statement], layout: Layout = None) -> None:
        self.layout, self.has_jacobian, self.has_order = layout, False, False
        self.norms: list[tuple[Term, Pair]] = []  # the operands of those that name no kind
        self.slices: dict[Key, tuple[Key, int]] = {}  # xᵢ as a row (0) or a column (1) of X
        self.sizes, self._open = Sizes(), count()
        self.names: dict[Key, Pair] = defaultdict(self._pair)
        self.steps: list[Step] = []
        self.vectors: list[Pair] = []  # transposed, or in a norm
        self.compared: list[Pair] = []  # in an event
        self.traces: list[Size] = []  # the size of what each is taken of
        self.opposite: list[Pair] = []  # the same, of two in like places in an equation's sides
        self.choices: list[Choice] = []
        self.entries: list[tuple[Entry, list[Range]]] = []
        self.elements: list[tuple[Call, Pair, list[Range]]] = []
        self._unnamed: dict[Term, int] = {}
        self._ranges: list[Range] = []
        self._free = frozenset[Sym]().union(*(t.free for s in statements for t in s.terms))
        self._functions = {
            s.name: s.head
            for s in statements
            if isinstance(s, Definition) and type(s.head) is Apply
        }
        heads = (s.head for s in statements if isinstance(s, Definition | Declaration))
        self.settled = {key_of(head) for head in heads if isinstance(head, Sym | Entry | Apply)}
        self.defined = {key_of(s.head) for s in statements if isinstance(s, Definition)}  # type: ignore[arg-type]
        calls = (t for s in statements for t in s.walk() if isinstance(t, Call))
        self.arrays = {  # the names that are written as no number is
            *(call.args[0] for call in calls if call.name in ("transpose", "definiteness")),
            *(t for s in statements for t in s.walk() if isinstance(t, Sym) and t.bold),
        }
        self.filled: list[Pair] = []  # of each identity, and each matrix of ones or zeros
        self.bare = {t for s in statements for t in s.walk() if isinstance(t, Sym)}
        self._builders = []
        for statement in sorted(statements, key=lambda s: not isinstance(s, Declaration)):
            try:
                if built := self._statement(statement):
                    self._builders.append(built)
            except Misfit as failure:
                raise misfit(failure.term or statement) from None

    def _pair(self) -> Pair:
        return next(self._open), next(self._open)

    def owner(self, entry: Entry) -> Key | None:
        """The name whose entry it may be: x for xᵢ, and A for Aᵢⱼ or aᵢⱼ."""
        name = entry.name
        bases = [name.base, name.base.upper()] if entry.args[1:] else [name.base]
        keys = ((replace(name, base=b, bold=bold), 0) for b in bases for bold in (True, False))
        found = next((key for key in keys if key in self.names), None)
        is_own = found and found[0].base != name.base and key_of(entry) in self.settled
        return None if is_own or name.bold else found

    def family(self, sizes: Sizes, entry: Entry) -> Key | None:
        """The vectors xᵢ, if this is an xᵢⱼ."""
        alike = (key for key in self.names if key[1] == 1 == len(entry.args) - 1)
        own = (key for key in alike if _unmarked(key[0]) == _unmarked(entry.name))
        return next((key for key in own if sizes.is_array(self.names[key])), None)

    def whole(self, sizes: Sizes, entry: Entry) -> list[Size] | None:
        """The sizes that its subscripts run over, if it is an entry of a named matrix."""
        if (key := self.owner(entry)) is None or not sizes.is_array(self.names[key]):
            return None
        sides = [size for size in self.names[key] if sizes.find(size) != ONE]
        return sides if len(sides) == len(entry.args) else None

    # Constraints, each with the way to rebuild its term

    def _statement(self, statement: Statement) -> Callable[[], Statement] | None:
        self._ranges = list(getattr(statement, "rows", ()))
        for over in self._ranges:
            self._number(over.upper)
        match statement:
            case Relation(Sym() as name, "=", Entry(_, (_, _)) as entry, (_, _)) | Definition(
                Sym() as name, Entry(_, (_, _)) as entry
            ) if _plain(name).base == entry.name.base.upper():  # A = (aᵢⱼ) says only what is custom
                self.sizes.make(self.names[name, 0], "matrix")
                return self._statement(Relation(name, "=", name))
            case Declaration(head, written):
                found = [self._declared(size) for size in (*written, ONE, ONE)[:2]]
                self.sizes.fit(self.names[key_of(head)], (found[0], found[1]))
                if written and found[0] != ONE:
                    self.sizes.make((found[0], found[1]), "matrix")
                return None
            case Relation(left, op, right) if op in "=≠≈" or left.label == "definiteness":
                start = len(self.traces)
                _, (a, b) = self._alike(left, right)
                middle = start + _traces_in(left)
                self.opposite += zip(self.traces[start:middle], self.traces[middle:], strict=False)
                return lambda: replace(statement, left=a(), right=b())
            case Relation(left, _, right):
                (first, a), (second, b) = self._term(left), self._term(right)
                if ZERO not in (left, right):
                    self.sizes.fit(first, second)
                return lambda: self._ordered(replace(statement, left=a(), right=b()))
            case Definition(head, body):
                _, (a, b) = self._alike(head, body)
                if _spells_itself(statement):
                    return lambda: Relation(a(), "=", b())
                return lambda: Definition(_as_head(a()), b())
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

    def _ordered(self, relation: Relation) -> Relation:
        """In a text, ≥ between square matrices is ⪰."""
        left, op, right = relation.left, relation.op, relation.right
        if not (size := shape(left) or shape(right)):
            return relation
        if not self.layout or size[0] != size[1]:
            raise Unreadable(f"{op} {ENTRYWISE}", 0)
        self.has_order = True
        pair = [call("zeros", *size) if side == ZERO else side for side in (left, right)]
        gap = call("definiteness", *(pair if op in ">≥" else pair[::-1]))
        return Relation(gap, ">" if op in "<>" else "≥", ZERO, relation.rows)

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
        self.filled.append(pair)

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
            case Mul(args) if ZERO in args and self.layout:  # a text's 0 may be a vector
                pair, _ = self._alike(ZERO)
                return pair, self._filled("zeros", pair)
            case Mul(args):
                pairs, built = zip(*map(self._term, args), strict=True)
                self.steps.append(Step("product", pair := self._pair(), pairs, term))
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
                if constant(exponent) in HALVES:
                    return pair, lambda: self._root(first(), exponent)
                parts = [first, self._number(exponent)]
                if self.layout and constant(exponent) is None:
                    return pair, lambda: _power(parts[0](), parts[1]())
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
                if term.is_point and variables[1:]:
                    pair = number(len(variables)), ONE
                parts = [self._number(child) for child in term.children]
            case Call():
                return self._call(term)
            case _:
                return NUMBER, lambda: term
        return pair, lambda: self._bound(term.rebuilt(part() for part in parts))

    def _bound(self, term: Term) -> Term:
        """With its variables under the names that they have as matrices."""
        if not isinstance(term, Bound | At):
            return term
        sizes = (
            self._size(self.names[v, 0]) if (v, 0) in self.names else None for v in term.variables
        )
        pairs = zip(term.variables, sizes, strict=True)
        return replace(term, variables=tuple(self._matrix(v, s).name if s else v for v, s in pairs))

    def _root(self, base: Term, exponent: Term) -> Term:
        """Σ^½ is a new name, for the semidefinite matrix whose square is Σ."""
        if not (isinstance(base, Matrix) and isinstance(base.head, Sym) and not base.name.sup):
            return _power(base, exponent) if self.layout else Pow(base, exponent)
        root = replace(base, head=replace(base.name, sup="1/2"))
        positive = call("definiteness", root, call("zeros", base.rows, base.columns))
        self.roots |= dict.fromkeys(
            [Relation(positive, "≥", ZERO), Relation(base, "=", Mul((root, root)))]
        )
        return root if (constant(exponent) or 0) > 0 else Pow(root, Neg(ONE))

    def _name(self, term: Sym | Entry | Apply) -> tuple[Pair, Built]:
        key = name, _ = key_of(term)
        if filled := self._constant(term):
            return filled
        args: list[Built] = []
        if isinstance(term, Entry):
            self.entries.append((term, self._ranges.copy()))
            args = [self._number(arg) for arg in term.args]
        elif isinstance(term, Apply):
            head = self._functions.get(name)
            own = head.args if head and len(head.args) == len(term.args) else term.args
            args = [self._alike(a, b)[1][1] for a, b in zip(own, term.args, strict=True)]
        pair = self.names[key]

        def built() -> Term:
            head = term if isinstance(term, Sym) else replace(term, args=tuple(a() for a in args))
            if isinstance(head, Entry) and key in self.slices:
                return self._slice(head, self._size(pair), *self.slices[key])
            if size := self._size(pair):
                return self._matrix(head, size)
            if isinstance(head, Entry) and (sides := self.whole(self._solution, head)):
                owner = self.owner(head)
                size = owner and self._size(self.names[owner])
                assert owner and size
                whole = self._matrix(owner[0], size)
                return (
                    call("element", whole, *head.args)
                    if sides[1:]
                    else replace(head, name=whole.name)
                )
            if isinstance(head, Entry) and (family := self.family(self._solution, head)):
                (matrix, _), side = self.slices.get(family, (family, 0))
                return Entry(_unmarked(matrix), head.args[:: 1 - 2 * side])
            return head

        return pair, built

    def _slice(self, entry: Entry, size: tuple[Term, Term] | None, owner: Key, side: int) -> Term:
        """The vector xᵢ has the entries xᵢⱼ, so a row of X is that vector under the name of X."""
        whole = self._matrix(owner[0], self._size(self.names[owner]) or (ONE, ONE))
        if not size:
            return replace(entry, name=whole.name)
        if not side:
            return Matrix(replace(entry, name=whole.name), *size)
        index = fresh({*entry.free, *whole.free})
        column = Stack(Range(index, ONE, whole.rows), element(whole, index, *entry.args))
        return column if size[1] == ONE else call("transpose", column)

    def _matrix(self, head: Sym | Entry | Apply, size: tuple[Term, Term]) -> Matrix:
        name, subscripts = key_of(head)
        twin = _plain(name), subscripts
        if name.bold and twin in self.names and twin[0] in self.bare and not subscripts:
            if self._solution.is_array(self.names[twin]):
                raise Unreadable(f"{twin[0]} is written both bold and plain: are they one?", 0)
            return Matrix(head, *size)
        plain = twin[0] if isinstance(head, Sym) else replace(head, name=_unmarked(name))
        return Matrix(plain, *size, bold=name.bold)

    def _constant(self, term: Term) -> tuple[Pair, Built] | None:
        """The identity, and the vectors of ones and of zeros."""
        if not isinstance(term, Sym) or term.accent or term.sup or term.base not in ("I", "1", "0"):
            return None
        declared = key_of(term) in self.settled
        if (declared and term.base == "I") or (term.sub[1:] and not term.sub.isdigit()):
            return None
        pair = self.names[key_of(term)] if declared else self._pair()
        if term.sub:
            self.sizes.unify(
                pair[0], number(int(term.sub)) if term.sub.isdigit() else symbol(term.sub)
            )
        if term.base == "I":
            self.sizes.make(pair, "square")
        elif term.base == "1":
            self.choices.append(Choice(pair, ("column", "matrix", "row", "number")))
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
        self.steps.append(Step("blocks", pair := self._pair(), edge, term))
        return pair, lambda: term.rebuilt(part() for part in parts)

    def _derivative(self, term: Derivative) -> tuple[Pair, Built]:
        pairs, parts = zip(*map(self._term, term.children), strict=True)
        self.steps.append(Step(self.layout or "gradient", pair := self._pair(), pairs, term))

        def built() -> Term:
            found = term.rebuilt(part() for part in parts)
            varying = {name for name, _ in self.defined}.union(*(v.free for v in term.variables))
            rooted = {m.name.base.lower() for m in subterms(Matrix, *self.roots)}
            if any(name.base.lower() in rooted for name in varying):
                raise Unreadable("the root of a matrix has no derivative here", 0)
            body, *variables = map(shape, found.children)
            turned = any(variable.label == "transpose" for variable in term.variables)
            is_column = body and body[0] != ONE and not isinstance(term.body, Derivative)
            if is_column and any(variables) and not turned:
                self.has_jacobian = True
                if not self.layout:
                    raise Unreadable(f"{term} {TWO_LAYOUTS}", 0)
                return found if self.layout == "gradient" else call("transpose", found)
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
                self.traces += pair[:1] if name == "trace" else ()
            case "abs":
                self.steps.append(Step("bars", NUMBER, (pair,), term))
            case "diag" | "Var":
                sizes.unify(pair[1], ONE)
                result = pair[0], pair[0]
            case "E":
                result = pair
            case "Cov":
                other, built = self._term(term.args[1])
                sizes.fit((pair[1], other[1]), NUMBER)
                result, parts = (pair[0], other[0]), [*parts, built]
        if name in ("=", "≠"):
            self.compared.append(pair)
        if name == "element":
            self.elements.append((term, pair, self._ranges.copy()))
        if name in ("transpose", "norm", "inner", "element", "diag"):
            self.vectors.append(pair)
        if name == "norm":
            self.norms += [] if term.args[1:] else [(first, pair)]
            return NUMBER, lambda: self._norm(parts[0](), term)
        rest = term.args[len(parts) :]
        parts += [self._number(arg) if name == "element" else self._term(arg)[1] for arg in rest]
        return result, self._rebuilt(term, parts)

    def _norm(self, body: Term, written: Call) -> Term:
        """In a text, nothing is known of a matrix's bare norm."""
        if ONE in (shape(body) or NUMBER) or written.args[1:]:
            return call("norm", body)
        if not self.layout:
            raise Unreadable(f"the matrix {body} {SEVERAL_NORMS}", 0)
        return Apply(Sym("norm"), (body,))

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
        """The statements, less the declarations, and then what any root of a matrix satisfies."""
        self._solution, self._letters = sizes.widest(), dict[int, Sym]()
        self.roots: dict[Statement, None] = {}
        return [*[build() for build in self._builders], *self.roots]

    def _size(self, pair: Pair) -> tuple[Term, Term] | None:
        """An open size gets a letter of its own."""
        if not self._solution.is_array(pair):
            return None

        def named(size: Size) -> Term:
            if not isinstance(found := self._solution.find(size), int):
                return found
            for whole, parts in self._solution.sums:
                if self._solution.find(whole) == found and found not in map(
                    self._solution.find, parts
                ):
                    return total(map(named, parts))
            if found not in self._letters:
                taken = {*self._free, *self.bare, *self._letters.values()}
                self._letters[found] = fresh(taken, "npmqdrs")
            return self._letters[found]

        return named(pair[0]), named(pair[1])


def _power(base: Term, exponent: Term) -> Term:
    """Of a matrix, a text's power that is no small whole number is one more unknown function."""
    size, name = shape(base), Sym("power", upright=True)
    return Matrix(Apply(name, (base, exponent)), *size) if size else Pow(base, exponent)


def _as_head(term: Term) -> Any:
    """A matrix may be defined entry by entry."""
    match term:
        case Call("element", (Matrix() as matrix, *places)):
            return Entry(matrix.name, tuple(places))
    return term


def _spells_itself(statement: Statement) -> bool:
    """As x = (x₁, …, xₙ)ᵀ and 1 = (1, …, 1)ᵀ do: it gives a size, and defines nothing."""
    match statement:
        case Definition(
            Sym() as name, Stack() | Block() | Call("transpose", (Stack() | Block(),)) as body
        ):
            names = (t.name for t in body.walk() if isinstance(t, Entry))
            return name.base == "1" or _plain(name) in names
    return False


def misfit(term: object) -> Unreadable:
    return Unreadable(f"the sizes in {term or 'this'} do not fit", 0)
