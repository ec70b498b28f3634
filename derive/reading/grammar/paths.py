"""A sum, an integral or an extreme over what is no number: vectors, functions, many names at once.

Each of them is taken as an unknown function of one variable. What holds along every such path, as
linearity does, holds over the whole.
"""

from derive.reading.copying import replace
from derive.reading.grammar.reader import Reader
from derive.reading.syntax.atoms import Atom, Row, label, names_in
from derive.terms import ZERO, Apply, Entry, Sym, Term, call, rewrite


def along_a_path(reader: Reader, step: Sym, names: Row, body: Term, where: Row = ()) -> Term:
    """The body, with these names as functions of the step. `where` is what the path keeps to."""
    scope, letters = reader.scope, {name.text for name in names}
    note_values(reader, names, body)
    outer = _outer(reader, where, letters)

    def moved(term: Term) -> Term:
        name = term.name if isinstance(term, Entry | Apply) else term
        if not isinstance(name, Sym):
            return term
        if any(_is_named(name, atom) for atom in names) or _is_labelled(term, name, letters):
            is_matrix = name.base.isupper() and "arrays" in scope.habits and term is name
            path = replace(name, sup=name.sup + (label(where) or "val"))
            return Apply(replace(path, bold=name.bold or is_matrix), (step, *outer, *term.children))
        if isinstance(term, Entry) and step in term.free:  # its row is now no whole number
            return Apply(replace(name, sup=name.sup + "at"), term.args)
        return term

    return rewrite(body, moved)


def note_values(reader: Reader, names: Row, body: Term) -> None:
    """Nothing is known of their values, and a defined name may vary with them unseen."""
    scope = reader.scope
    scope.choices.doubt("values", label(names))
    defined = body.free.intersection(scope.definitions).difference(scope.functions)
    if any(_is_named(name, atom) for name in scope.reach(defined) for atom in names):
        scope.choices.doubt("listed", label(names))


def within_reach(reader: Reader, step: Sym, names: Row, where: Row) -> Term:
    """The event that the step meets a condition of which nothing is known."""
    outer = _outer(reader, where, {name.text for name in names})
    reader.scope.choices.doubt("set", label(where))
    return call("≠", Apply(Sym("set", label(where), upright=True), (step, *outer)), ZERO)


def _outer(reader: Reader, where: Row, own: set[str]) -> list[Sym]:
    """The other letters of a range, with which it may vary."""
    scope = reader.scope
    varying = {*reader.bound, *reader.free, *scope.varied, *(v.base for v in scope.integrated)}
    return list(map(Sym, sorted({atom.text for atom in names_in(where)} & varying - own)))


def _is_named(name: Sym, atom: Atom) -> bool:
    """The θ of `max_θ` is not the θ⁽ᵗ⁾ or θ̂ beside it, but each of its entries is."""
    mark = name.sup.removesuffix("col").removesuffix("tab")
    marks = (atom.mark, atom.mark + label(atom.above))
    return (name.base, name.accent) == (atom.text, atom.accent) and mark in marks


def _is_labelled(term: Term, name: Sym, letters: set[str]) -> bool:
    """Whether it is like the `π_z` of a sum over z. The label of `p_z(z)` says no more."""
    shown = {other.base for arg in term.children for other in arg.free}
    return any(letter in name.sub + name.sup.strip("val") for letter in letters - shown)
