"""What names mean so far: which are defined, which are columns, and how many rows those have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from derive.reading.conventions import COUNTS, INDICES, SPARE_COUNTS
from derive.reading.copying import replace
from derive.reading.customs import ONE_READING, Choices
from derive.reading.limits import Unreadable
from derive.terms import (
    LOG_BASE,
    ONE,
    ZERO,
    Add,
    Apply,
    Binder,
    Data,
    Declaration,
    Definition,
    Entry,
    Given,
    Matrix,
    Range,
    Relation,
    Statement,
    Sym,
    Term,
    rewrite,
)
from derive.terms.caching import cached

Limits = Mapping[Sym, frozenset[tuple[Term, Term]]]

OTHER_SIZE = {True: "col", False: "tab"}  # marks the later of the column h_i and the table h_ij


@dataclass(frozen=True)
class Scope:
    """A scope never changes. `after` and `survey` return one that knows more."""

    log_base: Term = LOG_BASE
    definitions: Mapping[Sym, Definition | Data] = field(default_factory=dict)
    used: frozenset[Sym] = frozenset()  # in the givens so far
    defined: frozenset[Sym] = frozenset()  # also by givens that are yet to be read
    functions: Mapping[Sym, tuple[Sym, ...]] = field(default_factory=dict)  # with their parameters
    words: frozenset[str] = frozenset()  # names of several letters
    products: frozenset[str] = frozenset()  # upright runs of letters that are no names
    seen: frozenset[Sym] = frozenset()  # written as a value: with no row, and before no bracket
    scalars: frozenset[Sym] = frozenset()  # seen outside the sums that show no index
    indices: frozenset[str] = INDICES
    columns: Mapping[Sym, int] = field(default_factory=dict)  # with their numbers of indices
    listed: frozenset[Sym] = frozenset()  # columns that are given as data, and so have no row 0
    rowwise: frozenset[Sym] = frozenset()  # columns that are defined with no index: d = x - y
    limits: Limits = field(default_factory=dict)  # of the sums over each column and each index
    labelled: frozenset[Sym] = frozenset()  # such as K_i, where a document shows that i is no row
    totals: frozenset[Sym] = frozenset()  # sums of frequencies, which count no rows: n = Σf
    each: Mapping[Sym, Range] = field(default_factory=dict)  # the free indices of hypotheses
    italic_rows: bool = False  # whether an index is italic, so that an upright one is a label
    has_rows: bool = False  # whether anything is summed, averaged or listed
    arrays: frozenset[Sym] = frozenset()  # plainly vectors or matrices
    habits: frozenset[str] = frozenset()  # of the author, such as "'" for a prime that transposes
    unknown: frozenset[Sym] = frozenset()  # functions that nothing defines
    called: frozenset[Sym] = frozenset()  # functions in other formulas of the text
    integrated: frozenset[Sym] = frozenset()  # the variables of integrals
    loose: frozenset[str] = frozenset()  # the letters that a claim has outside its integrals
    varied: frozenset[str] = frozenset()  # the letters of the variables of derivatives
    shapes: Mapping[Sym | Entry, Declaration] = field(default_factory=dict)  # of the arrays so far
    random: frozenset[Sym] = frozenset()
    choices: Choices = ONE_READING
    extremes: bool = False  # whether `\max_i` can be read: it needs givens of its own

    def naming(self, *words: str) -> Scope:
        """Knowing these runs of letters as single names."""
        return replace(self, words=self.words | {w for w in words if len(w) > 1 and w.isalpha()})

    def with_habits(self, shown: Mapping[str, object]) -> Scope:
        """Knowing each of these habits that has some evidence."""
        return replace(self, habits=self.habits.union(filter(shown.get, shown)))

    def after(self, *items: Statement | Term) -> Scope:
        """Knowing these givens, and the names in these terms."""
        turned = (part for item in items for part in item.walk() if part.label == "transpose")
        plainly = {name for item in items for name in item.free if name.bold}
        plainly |= {part.children[0] for part in turned if isinstance(part.children[0], Sym)}
        flagged = {name for item in items for name in item.free if name.random}
        matrices = [part for item in items for part in item.walk() if isinstance(part, Matrix)]
        written = [Declaration(_as_written(m), (m.rows, m.columns)) for m in matrices]
        heads = (item.head for item in items if isinstance(item, Definition))
        written += [Declaration(_fixed(head)) for head in heads if isinstance(head, Sym)]
        shapes = {s.head: s for s in (*written, *items) if isinstance(s, Declaration)}
        arrays = plainly | {name for s in shapes.values() if s.sizes for name in s.head.free}
        cases = {f"^{name.base}*" for item in items for name in item.free if name.sup == "(0)"}
        scope = replace(
            self,
            shapes={**self.shapes, **shapes},
            arrays=self.arrays | arrays,
            random=self.random.union(map(_fixed, flagged)),
        ).with_habits({"arrays": arrays, "chance": flagged, **dict.fromkeys(cases, True)})
        return scope._after(*(map(_unsorted, items) if flagged or matrices else items))

    def _after(self, *items: Statement | Term) -> Scope:
        named = {item.name: item for item in items if isinstance(item, Definition | Data)}
        heads = [item.head for item in named.values() if isinstance(item, Definition)]
        parts = [part for item in items for part in item.walk()]
        entries = [part for part in parts if isinstance(part, Entry)]
        ranges = [part.over for part in parts if isinstance(part, Binder)]
        ranges += [row for item in items if isinstance(item, Relation) for row in item.rows]
        indices = {row.index for row in ranges}
        indices.update(
            *(head.free - {head.name, *COUNTS} for head in heads if isinstance(head, Entry))
        )
        columns = {item.name: 1 for item in items if isinstance(item, Data)}
        columns |= {entry.name: len(entry.args) for entry in entries}
        used = frozenset[Sym]().union(*(item.free for item in items))
        values = {part for part in parts if isinstance(part, Sym)} - indices
        values |= {name for name in named if name not in columns}
        return replace(
            self.naming(*(name.base for name in used)),
            definitions={**self.definitions, **named},
            used=self.used | used,
            defined=self.defined.union(named, (name for name in used if name.sup == "2")),
            functions={**self.functions}
            | {
                head.name: tuple(arg for arg in head.args if isinstance(arg, Sym))
                for head in heads
                if isinstance(head, Apply)
            },
            each={**self.each, **free_indices(items)},
            seen=self.seen | values,
            scalars=self.scalars | values,
            indices=self.indices | {index.base for index in indices},
            columns={**self.columns, **columns},
            listed=self.listed | {item.name for item in items if isinstance(item, Data)},
            has_rows=self.has_rows or bool(ranges or columns),
        ).summing(
            [
                (name, part.over.lower, part.over.upper)
                for part in parts
                if isinstance(part, Binder)
                for name in (part.over.index, *columns_at(part.over.index, part.body))
            ]
        )

    def defining(self, *givens: Given) -> Scope:
        """Knowing only the definitions and data among these givens, which have been surveyed."""
        named = {given.name: given for given in givens if isinstance(given, Definition | Data)}
        return replace(self, definitions={**self.definitions, **named})

    def reach(self, names: Iterable[Sym]) -> set[Sym]:
        """These names, and all that they are defined by."""
        reached, stack = set[Sym](), list(names)
        while stack:
            if (name := stack.pop()) not in reached:
                reached.add(name)
                stack += self.definitions[name].free if name in self.definitions else ()
        return reached

    def without(self, *names: Sym) -> Scope:
        """As if these names had never been defined or used."""
        return replace(
            self,
            definitions={k: v for k, v in self.definitions.items() if k not in names},
            functions={k: v for k, v in self.functions.items() if k not in names},
            used=self.used.difference(names),
            defined=self.defined.difference(names),
            rowwise=self.rowwise.difference(names),
        )

    def summing(self, sums: list[tuple[Sym, Term, Term]]) -> Scope:
        """Knowing that each column or index is summed from a lower limit to an upper one."""
        limits = dict(self.limits)
        for name, lower, upper in sums:
            # A sum to n − 1 shows that the count is n; a sum to an outer index shows nothing.
            is_inner = lower == ZERO and any(str(name) in self.indices for name in upper.free)
            if upper == Sym("∞") or is_inner:
                continue
            counts = [upper] if not upper.free or lower == ZERO else list(upper.free)
            if len(counts) == 1 and not (upper.free and str(counts[0]) in self.indices):
                limits[name] = limits.get(name, frozenset()) | {(lower, counts[0])}
        return replace(self, limits=limits)

    @cached
    def counts(self) -> frozenset[Term]:
        """The upper limits in use."""
        uppers = frozenset(upper for pairs in self.limits.values() for _, upper in pairs)
        return uppers.union(*(upper.free for upper in uppers))

    def column(self, name: Sym, size: int) -> Sym:
        """The name of the column that is written with this letter and this many indices."""
        if self.columns.get(name, size) == size:
            return name
        return replace(name, sup=name.sup + OTHER_SIZE[size == 1])

    def count(self) -> Term:
        """The number of rows: the upper limit in use, or else n."""
        counts = {upper for pairs in self.limits.values() for low, upper in pairs if low == ONE}
        usual = [count for count in COUNTS if count in counts]
        over_i = {upper for low, upper in self.limits.get(Sym("i"), ()) if low == ONE}
        if usual or (len(over_i) == 1 and all(count.free for count in over_i)):
            return usual[0] if usual else over_i.pop()
        small, capital = COUNTS[:2]
        taken = {*self.totals, *self.columns, *map(Sym, self.indices)}
        has_table = any(size > 1 for size in self.columns.values())  # then N counts its cells
        written = capital in self.seen - taken and small not in self.seen and not has_table
        if written or small.base in self.indices:
            return capital
        unused = (count for count in SPARE_COUNTS if count not in taken | self.seen)
        return next(unused, small) if small in taken else small

    def rows(self, index: Sym, body: Term, at: int = 0) -> Range:
        """The rows that an index runs over where no limits are written."""
        for entry in (t for t in body.walk() if isinstance(t, Entry) and index in t.args):
            sizes = self.shapes[entry.name].sizes if entry.name in self.shapes else ()
            if len(sizes) == len(entry.args) and not any(str(size)[0] == "?" for size in sizes):
                return Range(index, ONE, sizes[entry.args.index(index)])
        columns = [name for name in columns_at(index, body) if self.columns.get(name, 1) == 1]
        pairs = {pair for name in columns for pair in self.limits.get(name, ())}
        if any(isinstance(self.definitions.get(name), Data) for name in columns):
            pairs = {pair for pair in pairs if pair[1].free}
        elif not pairs and (index != Sym("i") or not columns):
            pairs = set(self.limits.get(index, ()))
        uppers = {upper for _, upper in pairs if upper.free} or {upper for _, upper in pairs}
        if len(uppers) > 1 and self.count() not in uppers:
            shown = " or ".join(sorted(map(str, uppers)))
            raise Unreadable(f"the rows could run to {shown}: write the limits", at)
        upper = uppers.pop() if len(uppers) == 1 else self.count()
        lowers = {lower for lower, end in pairs if end == upper}
        if isinstance(upper, Sym) and upper.sub in self.indices - {index.base}:
            groups = replace(upper, sub="")  # the groups of Σ_j run to n_i
            upper = Entry(groups, (Sym(upper.sub),)) if groups in self.columns else upper
        return Range(index, ZERO if lowers == {ZERO} else ONE, upper)


def _fixed(name: Sym) -> Sym:
    return replace(name, random=False)


def _as_written(term: Term) -> Any:
    """A name without the marks of its sort."""
    if isinstance(term, Matrix):
        name = replace(_fixed(term.name), bold=term.bold or term.name.bold)
        return name if isinstance(term.head, Sym) else replace(term.head, name=name)
    if isinstance(term, Entry | Apply):
        return replace(term, name=_fixed(term.name))
    return _fixed(term) if isinstance(term, Sym) else term


def _unsorted(item: Statement | Term) -> Statement | Term:
    if isinstance(item, Definition):
        return Definition(rewrite(item.head, _as_written), rewrite(item.body, _as_written))  # type: ignore[arg-type]
    if isinstance(item, Relation):
        return replace(
            item, left=rewrite(item.left, _as_written), right=rewrite(item.right, _as_written)
        )
    whole = item if isinstance(item, Term) else Add(item.terms)
    return item if isinstance(item, Data) else rewrite(whole, _as_written)


def free_indices(items: Iterable[Statement | Term]) -> dict[Sym, Range]:
    return {row.index: row for item in items if isinstance(item, Relation) for row in item.rows}


def columns_at(index: Sym, term: Term) -> list[Sym]:
    """The columns that the index picks a row of."""
    entries = (part for part in term.walk() if isinstance(part, Entry))
    return [entry.name for entry in entries if any(index in row.free for row in entry.args)]
