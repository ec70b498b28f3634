"""In a text, the subscript of `E_D` or `E_{z ∼ q}` says what is random."""

from collections.abc import Sequence

from derive.reading.grammar.laws import Sort
from derive.reading.grammar.moments import averaged_over
from derive.reading.names.operators import moment_at
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import with_next
from derive.reading.syntax.clauses import Formula
from derive.terms import Apply, Relation, Statement, Sym, Term
from derive.terms.chance import is_moment


def sorts_below(
    formula: Formula, claims: Sequence[Relation], givens: Sequence[Statement], scope: Scope
) -> list[Sort]:
    """If each moment has one, then an argument such as the x of `E_D[f(x; D)]` is fixed."""
    pairs = (pair for row in formula.rows for pair in with_next(row))
    over = [averaged_over(atom) for atom, after in pairs if moment_at(atom, after, scope)]
    letters = {atom.text for names in over for atom in names}
    names = frozenset[Sym]().union(*(claim.free for claim in claims))
    random = {n for n in names if n.base in letters or {n.sub, n.sup.strip("()")} & letters}
    if not (random and all(over)):
        return []
    sides = [side for claim in claims for side in (claim.left, claim.right)]
    calls = (part for side in sides for part in side.walk() if isinstance(part, Apply))
    fixed = {arg for call in calls for arg in call.args if isinstance(arg, Sym)}
    fixed = fixed.union(*map(_outside, sides)).difference(random, *(g.free for g in givens))
    random = {name for name in random if name.base not in letters or not name.accent}
    return [Sort(name, name in random) for name in sorted(random | fixed, key=str)]


def _outside(term: Term) -> set[Sym]:
    """The names that stand outside its moments."""
    if is_moment(term):
        return set()
    return {term} if isinstance(term, Sym) else set[Sym]().union(*map(_outside, term.children))
