"""What the rules share: checks of their premises, and the theorems that give a term a value."""

from collections.abc import Iterable

from derive.kernel.algebra import Algebra
from derive.kernel.context import SEAL, Context, Theorem
from derive.kernel.limits import Rejected, spend
from derive.kernel.ring import Form
from derive.terms import ZERO, Bound, Call, Relation, Sym, Term
from derive.terms.analysis import exists


class Open(Rejected):
    """A rule needs the sign of a term. The search may prove it, or take each sign in turn."""

    def __init__(self, term: Term, wanted: Relation | None = None) -> None:
        super().__init__(f"the sign of {term} is not evident")
        self.term, self.wanted = term, wanted


def sign(algebra: Algebra, form: Form) -> int:
    if len(found := algebra.signs(form)) != 1:
        raise Open(form.term)
    return min(found)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Rejected(otherwise)


def require_fresh(context: Context, letters: Iterable[Sym], *terms: Term) -> None:
    """The letters are distinct, and nothing is known of them."""
    letters, taken = list(letters), context.names.union(*(term.free for term in terms))
    require(len(set(letters) - taken) == len(letters), "a letter is in use")


def require_shown(context: Context, theorem: Theorem, statement: Relation) -> None:
    same = context.use(theorem) == context.meaning.relation(statement)
    require(same, "that says something else")


def supposing(context: Context, *relations: Relation) -> Context:
    """A hypothesis is taken to be defined, so each has to be shown so from those before it."""
    for relation in relations:
        context.require_defined(relation)
        counts, context = context.counts, context.given(relation)
        require(context.counts == counts, "that would make a name a count")
    return context


def evaluated(
    context: Context,
    term: Term,
    value: Term | None,
    rule: str,
    premises: Iterable[Theorem] = (),
    certificate: Iterable[Term] = (),
) -> Theorem:
    """That the term exists and has this value or, with no value, that it does not exist.

    The rule has shown which, so only the term's other conditions are left to check.
    """
    spend(100)
    context.require_defined(Call("exists", (term,)) if isinstance(term, Bound) else term)
    if value is None:
        statement = Relation(Call("exists", (term,)), "≤", ZERO)
    else:
        context.require_defined(value)
        tidy = context.algebra.form(context.unfold(value)).term
        statement = Relation(term, "=", tidy if context.algebra.is_defined(tidy) else value)
    return Theorem(context, statement, rule, tuple(premises), tuple(certificate), SEAL)


def existence(context: Context, theorem: Theorem) -> Theorem:
    """What has a value exists."""
    core = context.use(theorem)
    require(isinstance(core.left, Bound) and not core.rows, "that gives nothing a value")
    return Theorem(context, exists(core.left), "existence", (theorem,), (), SEAL)
