"""Whether a relation only names a case in passing, though no "if" or "when" leads to it."""

from derive.documents.prose import cues
from derive.documents.prose.cues import Cue
from derive.documents.walking.names import PLAIN
from derive.documents.walking.roles.scene import Scene
from derive.search.subterms import subterms
from derive.terms import (
    Apply,
    Binder,
    Call,
    Entry,
    Pow,
    Relation,
    Sym,
    Term,
    summands,
)


def is_a_case(scene: Scene, relation: Relation) -> bool:
    """In "a perfect fit has r² = 1", where r has a formula and no data, a case is chosen."""
    statement, name, is_equation = scene.statement, _subject(relation.left), relation.op == "="
    is_value = relation.right in PLAIN or (isinstance(name, Apply) and not relation.right.free)
    simple = is_value if is_equation else not subterms(Binder, relation.right)
    inline = not statement.chain.display and len(statement.chain.sides) == 2
    if not (name and simple and inline) or scene.is_free(name) or scene.has_numbers(name):
        return False
    if is_equation and any(r.op == "=" and r.left == name for r in scene.premises.supposed):
        return True  # "from r = −1 to r = 1"
    if is_equation and _restates_its_if(scene):
        return True
    heeded = scene.cue is Cue.NONE or statement.conditional or isinstance(name, Apply)
    lead = scene.lead if heeded else ""
    stated = scene.cue in (Cue.NONE, Cue.CONCLUDE)
    return stated and cues.names_a_case(lead, statement.trail, is_equation)


def is_one_row(scene: Scene, relation: Relation) -> bool:
    """In "a point at the mean, xᵢ = x̄, has …", an aside picks out a row of the raw data."""
    statement, (left, right) = scene.statement, relation.terms[:2]
    aside = scene.lead.endswith((",", "(")) and statement.trail.startswith((",", ")"))
    raw = isinstance(left, Entry) and relation.rows and scene.is_free(left)
    picks = aside and scene.cue is Cue.NONE and right.free.isdisjoint(left.children)
    return bool(raw and (picks or _restates_its_if(scene)))


def is_a_restriction(scene: Scene, relation: Relation) -> bool:
    """In "under constant returns, α + β = 1", nothing else ties the parameters."""
    terms = summands(relation.left)
    names = [term for term in terms if isinstance(term, Sym) and scene.is_free(term)]
    loose = len(names) == len(terms) > 1 and not any(map(scene.is_tied, names))
    return loose and not relation.right.free and cues.is_qualified(scene.lead, "")


def _restates_its_if(scene: Scene) -> bool:
    """In "if they are unrelated, k = 0 and so …", only this relation can be the condition."""
    statement = scene.statement
    leads = statement.conditional and statement.starts and bool(statement.trail)
    return leads and not scene.premises.unsaid


def unsigned(term: Term) -> Term:
    return term.args[0] if isinstance(term, Call) and term.name == "abs" else term


def _subject(term: Term) -> Term | None:
    """The name in r, r², |r| or f(x)."""
    term = term.base if isinstance(term, Pow) else unsigned(term)
    varies = isinstance(term, Apply) and all(arg.free for arg in term.args)
    return term if varies or isinstance(term, Sym | Entry) else None
