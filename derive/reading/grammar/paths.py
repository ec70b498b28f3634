"""An integral or an extreme over what is no number: a vector, a function, or many names at once.

Each of them is taken as an unknown function of one real variable. What holds along every such path,
as linearity does, holds over the whole.
"""

from derive.reading.copying import replace
from derive.reading.grammar.reader import Reader
from derive.reading.syntax.atoms import Atom, Row, label, names_in
from derive.terms import Apply, Entry, Sym, Term, rewrite


def along_a_path(reader: Reader, names: Row, body: Term, where: Row) -> tuple[Sym, Term]:
    """The variable, and the body in terms of it. `where` is what the path keeps to."""
    scope, letters = reader.scope, {name.text for name in names}
    rows = [Sym(a.text) for a in names_in(where) if a.text in reader.bound | reader.free]
    step = Sym("t", "".join(sorted(letters)))
    scope.choices.doubt("values", label(names))
    defined = body.free.intersection(scope.definitions).difference(scope.functions)
    if any(name.base in letters for name in scope.reach(defined)):
        scope.choices.doubt("listed", label(names))

    def moved(term: Term) -> Term:
        name = term.name if isinstance(term, Entry | Apply) else term
        if not (isinstance(name, Sym) and any(_is_named(name, atom) for atom in names)):
            return term
        is_matrix = name.base.isupper() and "arrays" in scope.habits and term is name
        path = replace(name, sup=name.sup + (label(where) or "val"), bold=name.bold or is_matrix)
        return Apply(path, (step, *rows, *term.children))

    return step, rewrite(body, moved)


def _is_named(name: Sym, atom: Atom) -> bool:
    """The θ of `max_θ` is not the θ⁽ᵗ⁾ or θ̂ beside it, but each of its entries is."""
    mark = name.sup.removesuffix("col").removesuffix("tab")
    return (name.base, name.accent, mark) == (atom.text, atom.accent, atom.mark + label(atom.above))
