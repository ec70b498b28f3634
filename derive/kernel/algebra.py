"""The normal form of a core term under known facts, and the signs that it may have.

Wherever the facts hold and a term is defined, the atoms of its form are defined, the form's
denominator is not zero, and its value is the term's. So terms with the same form are equal. The
converse does not hold.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, reduce
from itertools import count
from math import prod
from typing import cast

from derive.kernel import definite, sorts, unknowns
from derive.kernel.analysis import Analysis
from derive.kernel.calculus import applied
from derive.kernel.domain import Domain, integrality
from derive.kernel.evaluation import ANY, Cell, Point, Signs
from derive.kernel.functions import Functions
from derive.kernel.integrable import Integrable
from derive.kernel.limits import Rejected, spend
from derive.kernel.matrices import Matrices
from derive.kernel.meaning import Meaning, at
from derive.kernel.moments import Moments
from derive.kernel.ring import Atom, Form, Ring
from derive.kernel.signs import (
    ALLOWED,
    NEGATIVE,
    NON_NEGATIVE,
    NON_POSITIVE,
    NON_ZERO,
    NULL,
    POSITIVE,
    SignTable,
    added,
    plus,
    raised,
    times,
)
from derive.kernel.sums import Sums
from derive.terms import (
    ZERO,
    Add,
    Apply,
    Binder,
    Block,
    Bound,
    Call,
    Const,
    Div,
    Entry,
    Independent,
    Law,
    Matrix,
    Mul,
    Neg,
    Num,
    Pow,
    Range,
    Relation,
    Stack,
    Sum,
    Sym,
    Term,
    at_row,
    constant,
    shape,
)

INDEX = "#"  # the letter of the standard indices

# The signs of its first argument under which an atom has a better form.
_OPENED_BY = {
    "abs": (NON_NEGATIVE, NON_POSITIVE),
    "delta": (NULL, NON_ZERO),
    "power": (POSITIVE,),
    "step": (NON_NEGATIVE, NON_POSITIVE),
}


class Algebra:
    """`counts` are positive integers, `rows` are fixed rows, and `values` replace cells.

    >>> from derive.reading import read_term
    >>> print(Algebra().form(read_term("(a^2 - b^2)/(a - b)")).term)
    a + b
    """

    def __init__(
        self,
        facts: Iterable[Relation] = (),
        counts: frozenset[Sym] = frozenset(),
        rows: Iterable[Range] = (),
        values: Point | None = None,
        laws: Iterable[Law | Independent] = (),
        averaged: frozenset[Term] | None = None,
    ) -> None:
        self.ring, facts = Ring(), list(facts)
        self.moments, self.integrable = Moments(self, facts, laws), Integrable(self, averaged)
        self.table, self.functions, self.sums = SignTable(self), Functions(self), Sums(self)
        self.analysis = Analysis(self)
        self.counts, self.values = counts, values or {}
        self.version = 0
        self._domain = Domain(Meaning())
        self._forms: dict[Term, Form] = {}
        self._indices: dict[Sym, Form] = {}
        self._canonical: dict[tuple[int, str, str], Sym] = {}
        self._subscripts: dict[str, Form] = {}
        self._row_facts: list[tuple[Relation, list[Atom]]] = []
        self._pending: list[tuple[Relation, list[Atom]]] = []
        self._noted: list[tuple[Relation, list[Atom]]] = []
        self._tried: set[tuple[Relation, str]] = set()
        self._resolved: set[Atom] = set()
        self._integers: set[Atom] = set()  # names and entries that a fact makes whole
        self._tables: list[Relation] = []  # the facts that may be about a whole matrix
        self.has_matrices = False
        self._settling = self._news = False
        self._fixed = {self._bind(row.index, row) for row in rows}
        # Only now, as they may mention the rows. A determinant's form turns on what is not zero.
        for fact in sorted(facts, key=lambda fact: fact.left.label == "det"):
            self.learn(fact)

    @cached_property
    def matrices(self) -> Matrices:
        self.has_matrices = True
        return Matrices(self, self._tables)

    def form(self, term: Term) -> Form:
        """The normal form, made afresh if making it taught something that changes its parts."""
        while True:
            if self._pending and self.ring.ruled:
                self.settle()
            version, form = self.version, self.inner(term)
            if version == self.version:
                return form
            self._forms.clear()

    def refresh(self) -> None:
        """Forget the forms made so far. They are still right, but better ones exist."""
        self.version += 1
        self._forms.clear()
        self._pending, self._noted = self._pending + self._noted, []

    def forget(self, atom: Atom) -> None:
        """Forget the forms that have this atom, for which a better one has been found."""
        for term in [term for term, form in self._forms.items() if atom in form.atoms]:
            del self._forms[term]

    def inner(self, term: Term) -> Form:
        if (form := self._forms.get(term)) is None:
            spend(8)
            if term in self.integrable.written:
                with self.integrable.trusting():
                    form = self._compute(term)
            else:
                form = self._compute(term)
            form = self._forms[term] = self._rational(form.reduced())
        return form

    def _compute(self, term: Term) -> Form:
        ring, inner, functions = self.ring, self.inner, self.functions
        match term:
            case Sym():
                if term in self._indices:
                    return self._indices[term]
                if term.base == INDEX:
                    raise Rejected(f"the index {term} belongs to no range here")
                if term in self.values:
                    return inner(self.values[term])
                return ring.atom("count" if term in self.counts else "name", (), lambda: term, term)
            case Num(value):
                return ring.constant(value)
            case Entry(name, args):
                return self._entry(name, tuple(map(inner, args)))
            case Add(args):
                return ring.total(map(inner, args))
            case Mul(args):
                return prod(map(inner, args[1:]), start=inner(args[0]))
            case Neg(arg):
                return -inner(arg)
            case Div(top, bottom):
                return inner(top) / inner(bottom)
            case Pow(base, exponent):
                return self._power(base, inner(exponent))
            case Call(name) if name in sorts.MEASURES and not shape(term):
                return self.matrices.measure(term)
            case Matrix() | Block() | Stack() | Call() if shape(term):
                raise Rejected(f"the matrix {term} is no number")
            case Binder():
                return self.sums.form(term)
            case Bound():
                return inner(self.values[term]) if term in self.values else self.analysis.form(term)
            case Call("exists", (part,)):
                return self.analysis.existence(part)
            case Const("pi"):
                return ring.atom("pi", (), lambda: term)
            case Call("E"):
                return self.moments.form(term)
            case Call("abs", (arg,)):
                return functions.size(inner(arg))
            case Call("ln", (arg,)):
                return functions.ln(inner(arg))
            case Call("exp", (arg,)):
                return functions.exp(inner(arg))
            case Call("cos" | "sin" as name, (arg,)):
                return functions.circular(inner(arg))[name == "sin"]
            case Call("arctan" | "arcsin" | "erf" as name, (arg,)):
                return functions.odd(name, inner(arg))
            case Call("delta", (a, b)):
                return functions.delta(inner(a) - inner(b))
            case Call(">", (a, b)):
                return functions.step(inner(a) - inner(b))
            case Call("cases", (value, event, otherwise)):
                return functions.choice(value, event, otherwise)
            case Call("Gamma", (arg,)):
                return functions.gamma(inner(arg))
            case Apply() if (formula := self.values.get(unknowns.cell(term))) is not None:
                return inner(applied(term, formula))
            case Apply(_, args) if any(map(shape, args)):
                return self.matrices.applied(term)
            case Apply(_, args):
                forms = tuple(map(inner, args))
                tidy = term.rebuilt(form.term for form in forms)
                return ring.atom("function", forms, lambda: tidy, term.label)
            case Call("whole", (arg,)):
                if self.is_integer(form := inner(arg)) or form.value is not None:
                    return ring.constant(int(self.is_integer(form)))
                return ring.atom("whole", (form,), lambda: Call("whole", (form.term,)))
        raise TypeError(f"not a core term: {term!r}")

    def _rational(self, form: Form) -> Form:
        """Clear roots and absolute values that are factors of the denominator: 1/√x is √x/x."""
        if self.ring.ruled and not form.is_polynomial:
            for atom in form.denominator.atoms:
                if (
                    atom.rule
                    and atom.kind in ("abs", "root")
                    and not form.denominator.coefficients(atom)[0]
                ):
                    extra = self.ring.of(atom) ** (atom.rule[0] - 1)
                    top, bottom = form.numerator * extra, form.denominator * extra
                    return self._rational(top.reduced() / bottom.reduced())
        return form

    def _power(self, term: Term, exponent: Form) -> Form:
        """An exponent may be whole without showing it, so only a positive base has a logarithm."""
        base = self.inner(term)
        if (value := exponent.value) is not None:
            return (
                base ** int(value) if value.denominator == 1 else self.functions.size(base, value)
            )
        if self.is_integer(exponent):
            return self.functions.whole_power(base, exponent)
        if self.evident(term) == POSITIVE:
            return self.functions.exp(exponent * self.functions.ln(base))
        return self.functions.power(base, exponent)

    def _entry(self, name: Sym, rows: tuple[Form, ...]) -> Form:
        if all(row.value is not None for row in rows):
            cell: Cell = name, tuple(int(row.offset) for row in rows)
            if cell in self.values:
                return self.inner(self.values[cell])
        for row in rows:
            self._meet(row)
        return self.ring.atom("entry", rows, lambda: Entry(name, tuple(r.term for r in rows)), name)

    # Indices

    def is_whole(self, atom: Atom) -> bool:
        return atom.kind in ("count", "index")

    def is_integer(self, form: Form) -> bool:
        if not form.is_polynomial or any(c.denominator > 1 for c, _ in form.monomials):
            return False
        if others := {atom for atom in form.atoms if not self.is_whole(atom)}:
            self.settle()
        return others <= self._integers

    def _bind(self, index: Sym, over: Range) -> Atom:
        limits = self.inner(over.lower), self.inner(over.upper)
        form = self._indices[index] = self.ring.atom("index", limits, lambda: index, index)
        self._meet(form)
        return form.atoms[0]

    def _meet(self, row: Form) -> None:
        """Facts about every row apply to this one, unless it comes of applying them."""
        if not self._settling and row.key not in self._subscripts:
            self._subscripts[row.key], self._news = row, True

    def _reach(self, names: Iterable[Sym]) -> list[Atom]:
        """The indices among these names, and those that their limits mention."""
        atoms = [self._indices[name].atoms[0] for name in names if name in self._indices]
        return atoms + [a for atom in atoms for end in atom.args for a in self._reach(end.free)]

    def letter(self, kind: str, level: int) -> Sym:
        """A standard letter that nothing is known of, but that it is real, positive or a count."""
        if (name := Sym(INDEX, f"{kind}{level}")) not in self._indices:
            self._indices[name] = self.ring.atom(kind, (), lambda: name, name)
        return name

    def in_use(self, free: Iterable[Sym]) -> set[Term]:
        """The standard letters that a term in these names depends on."""
        return {atom.term for atom in self._reach(free)}

    def ranges(self, free: Iterable[Sym]) -> tuple[Range, ...]:
        """Those of the standard indices that a term in these names depends on."""
        atoms = (a for a in dict.fromkeys(self._reach(free)) if a.args and a not in self._fixed)
        return tuple(Range(cast(Sym, a.term), *(end.term for end in a.args)) for a in atoms)

    def index(self, over: Range, free: frozenset[Sym]) -> Sym:
        """The standard index for a range: the first of its own that is not in use in `free`."""
        taken = self.in_use(free | over.lower.free | over.upper.free)
        limits = self.inner(over.lower).key, self.inner(over.upper).key
        for level in count():
            if (key := (level, *limits)) not in self._canonical:
                name = Sym(INDEX, str(len(self._canonical)))
                self._bind(name, over)  # first, as the budget may run out here
                self._canonical[key] = name
            if self._canonical[key] not in taken:
                break
        self._meet(self._indices[self._canonical[key]])
        return self._canonical[key]

    def at_any_row(
        self, relation: Relation, taken: frozenset[Sym] = frozenset()
    ) -> tuple[Relation, tuple[Range, ...]]:
        """The relation in standard indices that are not taken, and the ranges of those."""
        rows: list[Range] = []
        while relation.rows:
            index = self.index(relation.rows[0], taken := taken | relation.free)
            rows.append(replace(relation.rows[0], index=index))
            relation, taken = at(relation, index), taken | {index}
        return relation, tuple(rows)

    def is_row(self, lower: Form, row: Form, upper: Form) -> bool:
        """Whether it is evidently one of the whole numbers from lower to upper."""
        inside = self.signs(row - lower) <= NON_NEGATIVE and self.signs(upper - row) <= NON_NEGATIVE
        return inside and self.is_integer(row)

    # Facts

    def learn(self, fact: Relation) -> None:
        """Take a core relation as true, and as defined."""
        self._pending.append((fact, []))

    def settle(self) -> None:
        """Note the waiting facts, and apply those about every row to each row that has been met."""
        if self._settling or not (self._pending or self._news):
            return
        self._settling = True
        try:
            while self._pending or self._news:
                self._news = False
                while self._pending:
                    with self.integrable.trusting():  # a fact is defined
                        self._note(*self._pending.pop(0))
                for fact, unsure in list(self._row_facts):
                    for row in list(self._subscripts.values()):
                        self._apply(fact, unsure, row)
        finally:
            self._settling = False
        for atom in self.ring.atoms:
            for enough in () if atom in self._resolved else _OPENED_BY.get(atom.kind, ()):
                if self.table.of(atom.args[0]) <= enough:
                    self._resolved.add(atom)
                    self.refresh()

    def _note(self, fact: Relation, unsure: list[Atom]) -> None:
        is_table = fact.op == "=" if fact.rows else fact.left.label == "definiteness"
        # Each row of a triangle would be a table with a new index, and so with another row.
        is_ragged = any(name.base == INDEX for row in fact.rows for name in row.upper.free)
        if is_table and not (unsure or is_ragged) and fact not in self._tables:
            self._tables.append(fact)
        if fact.rows:
            self._row_facts.append((fact, unsure))
        else:
            self._noted.append((fact, unsure))
            if isinstance(fact.left, Call) and fact == integrality(fact.left.args[0]):
                atom = self.inner(fact.left.args[0]).atom
                plain = atom and atom.kind in ("name", "entry") and atom not in self._integers
                if atom and plain and all(index.term in atom.term.free for index in unsure):
                    self._integers.add(atom)
                    self.refresh()
            self.table.learn(
                self.inner(fact.left) - self.inner(fact.right), ALLOWED[fact.op], unsure
            )

    def _apply(self, fact: Relation, unsure: list[Atom], row: Form) -> None:
        if (fact, row.key) in self._tried:
            return
        self._tried.add((fact, row.key))
        if self.is_row(self.inner(fact.rows[0].lower), row, self.inner(fact.rows[0].upper)):
            doubtful = [index for index in self._reach(row.free) if not self._has_rows(index)]
            self._pending.append((at(fact, row.term), unsure + doubtful))

    def _has_rows(self, index: Atom) -> bool:
        """Only visibly whole limits are sure to be defined, so that their signs can be trusted."""
        if not index.args:
            return True
        lower, upper = index.args
        return index in self._fixed or (self.is_integer(upper) and self.is_row(lower, lower, upper))

    def is_sure(self, names: Iterable[Sym]) -> bool:
        """Whether each index among these names evidently has a row to stand for."""
        return all(map(self._has_rows, self._reach(names)))

    # Signs

    def measured(self, term: Term) -> Signs:
        """The signs of a number that is made of matrices, from how those are written."""
        return definite.signs(self.matrices, term)

    def signs(self, form: Form) -> Signs:
        if form.value is None:
            self.settle()
        return self.table.of(form)

    def evident(self, term: Term, wanted: Signs = frozenset()) -> Signs:
        """The signs of a defined term, from its shape and then, if need be, from its form."""
        found = ANY
        match term:
            case Neg(arg):
                found = times(NEGATIVE, self.evident(arg))
            case Mul(args):
                found = reduce(times, map(self.evident, args))
            case Div(top, bottom):
                found = times(self.evident(top), raised(self.evident(bottom), -1))
            case Add((Call("abs", (a,)), Call("delta", (b, c)))) if a == b and c == ZERO:
                found = POSITIVE  # the denominator of sgn
            case Add(args):
                found = NULL
                for arg in args:
                    if (found := plus(found, self.evident(arg))) == ANY:
                        break
            case Pow(base, exponent) if (k := constant(exponent)) is not None:
                found = raised(self.evident(base), int(k) if k.denominator == 1 else 2)
            case Call(name) if name in sorts.MEASURES:
                found = self.measured(term)
            case Call("E", (body, *_)):
                found = added(self.evident(body), never_empty=True)
            case Sum(over):
                filled = self.signs(self.form(over.upper) - self.form(over.lower)) <= NON_NEGATIVE
                found = added(self.evident(at_row(term, self.index(over, term.free))), filled)
            case Bound():
                found = self.analysis.signs(term)
        if found <= wanted or len(found) < 2:
            return found
        return found & self.signs(self.form(term))

    def holds(self, relation: Relation) -> bool:
        """Whether a defined core relation is evident."""
        relation = self.at_any_row(relation)[0] if relation.rows else relation
        wanted = ALLOWED[relation.op]
        gap = relation.left if constant(relation.right) == 0 else difference(relation)
        return self.evident(gap, wanted) <= wanted

    def conditions(self, term: Term) -> tuple[Relation, ...]:
        whole = (name for name in term.free if name in self._indices)
        rows = (name for name in whole if self.is_whole(self._indices[name].atoms[0]))
        return self._domain.conditions(term, self.counts.union(rows))

    def is_defined(self, term: Term) -> bool:
        return all(map(self.holds, self.conditions(term)))


def difference(relation: Relation) -> Term:
    return Add((relation.left, Neg(relation.right)))
