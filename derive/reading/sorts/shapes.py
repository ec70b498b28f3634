"""Which names are vectors and matrices, and of which sizes.

Beside a declared shape, a bold letter, a transpose, a trace or a determinant, a capital is a
matrix. A small letter is a column if it is bold or transposed, follows a matrix, or has to be for
the sizes to fit. The sizes are the most general that fit.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, islice, permutations, product

from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.sorts.constraints import (
    ENTRYWISE,
    SEVERAL_NORMS,
    TWO_LAYOUTS,
    Constraints,
    Key,
    Layout,
    key_of,
    misfit,
)
from derive.reading.sorts.sizes import Choice, Kind, Misfit, Pair, Size, Sizes, solve
from derive.reading.syntax.pieces import UNREAD
from derive.terms import (
    ONE,
    OPERATORS,
    Apply,
    Block,
    Call,
    Declaration,
    Derivative,
    Entry,
    Mul,
    Neg,
    Pow,
    Relation,
    Stack,
    Statement,
    Sym,
    Term,
    factors,
    summands,
)
from derive.terms.sorts import total

SIZE_LETTERS = frozenset("nNmMpPkKdDTqr")
MAX_RIVALS = 6
_VECTOR: tuple[Kind, ...] = "column", "row", "number", "matrix"


def shaped(statements: Sequence[Statement]) -> list[Statement]:
    """The statements with their matrices marked, and without the declarations."""
    found, _ = next(shapings(statements))
    if len(found) > sum(not isinstance(s, Declaration) for s in statements):
        raise Unreadable("name the root of the matrix, and give its square", 0)
    return found


def shapings(
    statements: Sequence[Statement], usual: dict[Key, Kind] | None = None
) -> Iterator[tuple[list[Statement], str]]:
    """The most general shapes. Then narrower ones, in which a failure has to stand as well.

    In a text, `usual` is what the names are in its other formulas.
    """
    layouts: list[Layout] = [None] if usual is None else ["gradient", "turned"]
    usual = usual or {}
    names = (key_of(t) for s in statements for t in s.walk() if isinstance(t, Sym | Entry))
    plain = [s for s in statements if not isinstance(s, Declaration)]
    is_marked = any(map(_has_matrices, statements)) or not usual.keys().isdisjoint(names)
    if not is_marked and not _inverts_a_product(statements):
        yield plain, ""
        return
    has_slopes = any(isinstance(t, Derivative) for s in statements for t in s.walk())
    solutions = _solutions(statements, usual, layouts[: 1 + has_slopes])
    problem, sizes, found = next(solutions)
    yield found, ""
    if problem.has_jacobian:
        with suppress(Unreadable):
            yield next(solutions, (problem, sizes, []))[2], f"a derivative {TWO_LAYOUTS}"
    if any(ONE not in map(sizes.widest().find, pair) for _, pair in problem.norms):
        yield [], f"a matrix {SEVERAL_NORMS}"
    if any(name.base == "power" for statement in found for name in statement.free):
        yield [], "a matrix has only small whole powers: give this one a name"
    if any(_is_loose(problem, sizes, size) for size in problem.traces):
        yield [], "nothing says what size I has: write it as a subscript"
    if problem.has_order:
        yield [], f"an inequality {ENTRYWISE}"
    for narrower, words in _narrower(problem, sizes):
        with suppress(Unreadable):
            yield problem.built(narrower), words
    for keys in _could_be_numbers(statements, problem, sizes, usual):
        with suppress(Unreadable):
            numbers = _solved(problem, usual | dict.fromkeys(keys, "number"))
            yield problem.built(numbers), f"{keys[0][0]} could be a number: declare its shape"
    for key in [key for key in problem.names if key not in {*problem.settled, *usual}]:
        (name, subscripts), width = key, sizes.find(problem.names[key][1])
        if name.base.islower() and name in problem.bare and not subscripts and sizes.is_many(width):
            yield [], f"the sizes fit only if {name} is no column: declare its shape"
    if not is_marked:
        yield plain, "its capitals could be numbers or matrices: declare their shapes"
    for words in _rows_of_a_matrix(problem, sizes.widest()):
        yield [], words


def _solutions(
    statements: Sequence[Statement], usual: dict[Key, Kind], layouts: list[Layout]
) -> Iterator[tuple[Constraints, Sizes, list[Statement]]]:
    """One for each layout that fits. If none does, the first misfit is raised."""
    # Where the letter might be any real number, an inequality could rest on its being whole.
    orders = (s for s in statements if isinstance(s, Relation) and s.op != "=")
    compared = frozenset[Sym]().union(*(order.free for order in orders))
    misfits = []
    for layout in layouts:
        try:
            sizes = _solved(problem := Constraints(statements, layout), usual)
            found = problem.built(_as_usual(problem, _as_opposite(problem, sizes), compared))
        except Unreadable as error:
            misfits.append(error)
        else:
            yield problem, sizes, found
    if len(misfits) == len(layouts):
        raise misfits[0]


def _could_be_numbers(
    statements: Sequence[Statement], problem: Constraints, sizes: Sizes, usual: dict[Key, Kind]
) -> Iterator[list[Key]]:
    """The cells of a matrix that is written out, and each capital that custom alone made one."""
    guessed = [
        key
        for key, pair in problem.names.items()
        if sizes.is_array(pair) and key not in problem.settled and not key[0].bold
    ]
    blocks = (t for statement in statements for t in statement.walk() if isinstance(t, Block))
    cells = {cell for block in blocks for cell in block.children}
    if among := [key for key in guessed if key[0] in cells]:
        yield among
    operands = _operands(statements)
    for key in guessed:
        if key[0].base.isupper() and key[0] not in operands and key not in usual:
            yield [key]


def _operands(statements: Sequence[Statement]) -> set[Term]:
    """The terms, and their factors and summands, that are transposed, inverted and the like."""
    found: list[Term] = []
    for term in (term for statement in statements for term in statement.walk()):
        if isinstance(term, Call) and OPERATORS[term.name].topic == "matrices":
            found += term.args
        elif isinstance(term, Pow) and term.exponent == Neg(ONE):
            found.append(term.base)
        elif isinstance(term, Mul):  # the A of xᵀAy
            inner = zip(term.args, term.args[1:-1], strict=False)
            found += (factor for before, factor in inner if before.label == "transpose")
    return {factor for term in found for part in summands(term) for factor in factors(part)}


def _inverts_a_product(statements: Sequence[Statement]) -> bool:
    """Whether it has (AB)⁻¹ beside A⁻¹ and B⁻¹, which few would write of numbers."""
    powers = (t for statement in statements for t in statement.walk() if isinstance(t, Pow))
    inverted = {power.base for power in powers if power.exponent == Neg(ONE)}
    capitals = {term for term in inverted if isinstance(term, Sym) and term.base.isupper()}
    return any(isinstance(term, Mul) and capitals.issuperset(term.args) for term in inverted)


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
def kinds_in(statement: Statement) -> list[tuple[Key, Kind]]:
    if _has_matrices(statement):
        with suppress(Unreadable):
            problem = Constraints([statement])
            sizes = _solved(problem, {})
            guesses = _could_be_numbers([statement], problem, sizes, {})
            guessed = {key for keys in guesses for key in keys}
            return [
                (key, "column" if sizes.find(pair[1]) == ONE else "matrix")
                for key, pair in problem.names.items()
                if sizes.is_many(pair[0]) and key not in guessed
                if sizes.find(pair[1]) == ONE or key[0].base.isupper() or key in problem.settled
            ]
    return []


def _solved(problem: Constraints, usual: dict[Key, Kind]) -> Sizes:
    keys = sorted(problem.names, key=lambda key: key[0].base.isupper() and not key[0].bold)
    customs = (_custom(problem, key, usual.get(key)) for key in keys)
    choices = [Choice(pair, ("number", "column", "matrix", "row")) for pair in problem.compared]
    choices += [*filter(None, customs), *problem.choices]
    choices += [Choice(pair, _VECTOR) for term, pair in problem.norms if _looks_like_a_vector(term)]
    choices += [Choice(pair, ("matrix", "row", "number")) for pair in problem.vectors]
    try:
        sizes = solve(problem.sizes.copy(), choices, problem.steps)
    except Misfit as failure:
        raise misfit(failure.term) from None
    for (name, subscripts), pair in problem.names.items():
        unbold = name in problem.arrays and not (name.bold or subscripts)
        if unbold and sizes.is_number(pair) and (name, 0) not in problem.settled:
            raise Unreadable(f"the sizes fit only if {name} is a number", 0)
    _match_rows(problem, sizes)
    return _with_slices(problem, sizes)


def _looks_like_a_vector(term: Term) -> bool:
    """Whether a summand ends in a small letter, a Y, or one of a family such as Xᵢ."""
    lasts = (factors(part.arg if isinstance(part, Neg) else part)[-1] for part in summands(term))
    return any(
        isinstance(last, Entry) or (isinstance(last, Sym) and last.base in (last.base.lower(), "Y"))
        for last in lasts
    )


def _with_slices(problem: Constraints, sizes: Sizes) -> Sizes:
    """The vector xᵢ is a row of X, or a column if the sizes say so, and yᵢ is an entry of Y."""
    problem.slices = {}
    for key in {key_of(entry): None for entry, _ in problem.entries if not entry.args[1:]}:
        own = [(entry, ranges) for entry, ranges in problem.entries if key_of(entry) == key]
        capitals = (replace(key[0], base=key[0].base.upper(), bold=bold) for bold in (True, False))
        owner = next(((name, 0) for name in capitals if (name, 0) in problem.names), None)
        if not owner or {key, owner} & problem.defined or problem.whole(sizes, own[0][0]):
            continue
        rows, columns = map(sizes.find, problem.names[owner])
        length = [size for size in map(sizes.find, problem.names[key]) if sizes.is_many(size)]
        if length[1:] or not sizes.is_many(rows) or bool(length) == (columns == ONE):
            continue
        side, linked = int(length == [rows] != [columns]), sizes.copy()
        with suppress(Misfit):
            linked.unify((columns, rows)[side], [*length, ONE][0])
            for entry, ranges in own:
                for over in (over for over in ranges if (over.index,) == entry.args):
                    linked.unify((rows, columns)[side], total([over.upper]))
                    linked.unify(over.lower, ONE)
            if (linked.find(rows) == linked.find(columns)) == (rows == columns):
                problem.slices[key], sizes = (owner, side), linked
    return sizes


def _custom(problem: Constraints, key: Key, usual: Kind | None) -> Choice | None:
    (name, subscripts), pair, find = key, problem.names[key], problem.sizes.find
    if key in problem.settled or problem.sizes.is_number(pair):
        return None
    is_macro = name.sup[:1] == "?" or (name.base == UNREAD and name.bold)
    capital = name.base.isupper() if len(name.base) == 1 else is_macro
    if name not in problem.bare and not subscripts:  # a function: a number, unless it shows more
        usual = None
    number: tuple[Kind, ...] = () if name in problem.arrays and not subscripts else ("number",)
    if (
        capital
        and subscripts == 1
        and name.bold
        and (name.base in "XZ" or (name, 0) in problem.names)
    ):
        return Choice(pair, ("column", "row", "matrix", "number"))  # one row of the data
    if usual:
        return Choice(pair, (usual, "matrix", *number))
    if capital and (name.bold or (not subscripts and name in problem.bare)):
        return Choice(pair, ("matrix", *number, "row"))
    if name.bold or any(find(vector[0]) == find(pair[0]) for vector in problem.vectors):
        return Choice(pair, ("column", "matrix", "row", *number))
    if any(key_of(entry) == key and problem.owner(entry) for entry, _ in problem.entries):
        return Choice(pair, ("number", "row", "column") if capital else ("number", "column"))
    return None


def _match_rows(problem: Constraints, sizes: Sizes) -> None:
    """The xᵢ of a vector x run over all of it, as do the xᵢⱼ of a vector xᵢ and the (Ax)ᵢ."""

    def sides(pair: Pair) -> list[Size]:
        return [size for size in pair if sizes.find(size) != ONE]

    places = [(t.args[0], t.args[1:], sides(pair), over) for t, pair, over in problem.elements]
    for entry, ranges in problem.entries:
        if whole := problem.whole(sizes, entry):
            places.append((entry.name, entry.args, whole, ranges))
        elif (family := problem.family(sizes, entry)) and family[0].base.islower():
            places.append((entry.name, entry.args[1:], sides(problem.names[family]), ranges))
    for name, args, lengths, ranges in places:
        indices = [over.index for over in ranges]
        for (place, size), over in product(zip(args, lengths, strict=False), ranges):
            if over.index == place and over.lower == ONE and over.upper.free.isdisjoint(indices):
                try:
                    sizes.unify(size, total([over.upper]))
                except Misfit:
                    cause = f"{place} runs to {over.upper}, but {name} has the size "
                    raise Unreadable(f"{cause}{sizes.find(size)}: write the limits", 0) from None


def _as_opposite(problem: Constraints, sizes: Sizes) -> Sizes:
    """The lone I of tr(I − H) = tr(I) − tr(H) has the size of what it stands opposite to."""
    paired = sizes.copy()
    for pair in problem.opposite:
        if any(_is_loose(problem, paired, size) for size in pair):
            with suppress(Misfit):
                paired.unify(*pair)
    return paired


def _is_loose(problem: Constraints, sizes: Sizes, size: Size) -> bool:
    """Whether it is open, and no name has it."""
    taken = {sizes.find(side) for pair in problem.names.values() for side in pair}
    return isinstance(found := sizes.find(size), int) and found not in taken


def _as_usual(problem: Constraints, sizes: Sizes, compared: frozenset[Sym]) -> Sizes:
    """With the n of det(cA) = cⁿ det A as the only open size, or X as n by p."""
    unnamed, letters = _open_sizes(problem, sizes)
    letters = [n for n in letters if n.base in "nNpkKdD" and not n.sub and n not in compared]
    data = [pair for (name, k), pair in problem.names.items() if name.base == "X" and not k]
    sides = [sizes.find(size) for pair in data[:1] for size in pair]
    named = sizes.copy()
    for letter in letters:
        if len(unnamed) == len(letters) == 1:
            named.equal[unnamed[0]] = letter
        elif (
            sides and (size := sides[letter.base not in "nN"]) in unnamed and isinstance(size, int)
        ):
            named.equal.setdefault(size, letter)
    return named


def _open_sizes(problem: Constraints, sizes: Sizes) -> tuple[list[int], list[Sym]]:
    """The sizes that have no name, and the letters that could be their names."""
    arrays = {key: pair for key, pair in problem.names.items() if sizes.is_array(pair)}
    found = [sizes.find(size) for pair in (*arrays.values(), *problem.filled) for size in pair]
    unnamed = [size for size in dict.fromkeys(found) if isinstance(size, int)]
    used = {name for size in found if isinstance(size, Term) for name in size.free}
    letters = [
        name
        for (name, subscripts), pair in problem.names.items()
        if name.base in SIZE_LETTERS and not (subscripts or name.accent or name.bold)
        if not sizes.is_array(pair) and name not in used and (name, 0) not in problem.settled
    ]
    return unnamed, letters


def _narrower(problem: Constraints, sizes: Sizes) -> Iterator[tuple[Sizes, str]]:
    """A capital could be a column, and a letter such as n one of the sizes that are open."""
    arrays = {key: pair for key, pair in problem.names.items() if sizes.is_array(pair)}
    columns, heights = sizes.copy(), {sizes.find(pair[0]) for pair in arrays.values()}
    declared = {
        sizes.find(arrays[key][1]) for key in problem.settled - problem.defined if key in arrays
    }
    for _, width in arrays.values():
        if isinstance(width := sizes.find(width), int) and width not in heights | declared:
            columns.equal[width] = ONE
    if columns != sizes:
        yield columns, "a capital could be a column: declare its shape"
    unnamed, letters = _open_sizes(problem, sizes)
    few = min(len(letters), len(unnamed))
    matches = (
        dict(zip(chosen, order, strict=True))
        for chosen in permutations(unnamed, few)
        for order in combinations(letters, few)
    )
    for match in islice(matches, MAX_RIVALS if few else 0):
        named = sizes.copy()
        named.equal |= match
        words = " or ".join(map(str, match.values()))
        yield named, f"{words} could be the size of a matrix: declare its shape"


def _rows_of_a_matrix(problem: Constraints, sizes: Sizes) -> Iterator[str]:
    """xᵢ or Xᵢ beside X is usually one of its rows or columns, and yᵢ an entry of Y."""
    arrays = {name for (name, k), pair in problem.names.items() if not k and sizes.is_array(pair)}
    for entry, _ in problem.entries:
        own = problem.owner(entry)
        linked = (
            own and problem.whole(sizes, entry) and not sizes.is_array(problem.names[key_of(entry)])
        )
        for name in () if linked else arrays:
            alike = (name.base.lower(), name.accent) == (entry.name.base.lower(), entry.name.accent)
            if alike and not {(name, 0), key_of(entry)} & problem.defined:
                yield f"{entry} could be a part of {name}: define one by the other"
