"""Whether a number is given, measured, or claimed to follow from other numbers."""

from derive.documents.prose import phrases
from derive.documents.prose.cues import Cue
from derive.documents.walking.names import PLAIN, name_of, names_in
from derive.documents.walking.roles.scene import Act, Scene
from derive.search.subterms import subterms
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Definition,
    Derivative,
    Div,
    Entry,
    Mul,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    constant,
)

LARGEST_IDENTITY = 100  # a formula that comes to more than this has had numbers put into it


def of_name(scene: Scene, definition: Definition) -> Act:
    """`name = number`, for a name that is not new."""
    name, cue, statement = name_of(definition), scene.cue, scene.statement
    old = scene.premises.meaning(name)
    had_number = isinstance(old, Definition) and not old.body.free
    if cue is Cue.SET:
        return Act.SUPPOSE
    if cue in (Cue.ASSUME, Cue.WHERE) and (had_number or not old):
        return Act.DEFINE
    if cue is Cue.ASSUME or (cue is Cue.WHERE and not scene.has_numbers(definition.head)):
        return Act.REPORT
    if not old and (statement.conditional or statement.premise):
        return Act.SUPPOSE
    if not old and name in scene.premises.counts:
        return Act.DEFINE
    if had_number:
        listed = cue is not Cue.CONCLUDE and phrases.VALUES.search(scene.text)
        return Act.DEFINE if listed and isinstance(definition.body, Num) else Act.CLAIM
    if old or scene.is_tied(name):
        reported = is_reported(scene, Relation(definition.head, "=", definition.body))
        return Act.REPORT if reported else Act.CLAIM
    follows = phrases.INFERS.search(scene.lead)
    return Act.CLAIM if follows and not is_measurement(definition.body) else Act.DEFINE


def of_approximation(scene: Scene, relation: Relation) -> Act:
    """A rounded number can be checked only where there are numbers to work it out from."""
    if relation.free and scene.cue in (Cue.IF, Cue.AT, Cue.ASSUME, Cue.DEFINE):
        return Act.MENTION
    reported = not relation.right.free and scene.premises.leaves(names_in(relation))
    unknown = isinstance(relation.left, Sym | Entry) and scene.is_free(relation.left)
    return Act.MENTION if (unknown or reported) and not scene.has_numbers(relation) else Act.CLAIM


def is_measurement(term: Term) -> bool:
    numerals = (part for part in term.walk() if isinstance(part, Num))
    return not term.free and any(n.places or n.value > LARGEST_IDENTITY for n in numerals)


def may_be_measured(scene: Scene, relation: Relation) -> bool:
    """Whether a number among worked numbers is to be taken as given, if they leave it open."""
    stated = is_measurement(relation.right) or not phrases.INFERS.search(scene.lead)
    plausible = stated and relation.right not in PLAIN and _is_measurable(scene, relation)
    return plausible and scene.has_some_numbers(relation)


def _is_measurable(scene: Scene, relation: Relation) -> bool:
    """Whether it has the form of a measured value: a quantity, and a number or numbers."""
    value = relation.right
    scientific = isinstance(value, Mul) and [*map(type, value.args)] == [Num, Pow]
    substituted = isinstance(relation.left, Sym) and is_measurement(value)
    return (
        relation.op == "="
        and (constant(value) is not None or (scientific and not value.free) or substituted)
        and not subterms(Derivative, relation.left)
        and bool(scene.premises.leaves(names_in(relation)))
    )


def is_a_datum(scene: Scene, relation: Relation) -> bool:
    """`t_2 = 1` for a raw column, where no word says that it follows."""
    left, stated = relation.left, not phrases.INFERS.search(scene.lead)
    is_cell = isinstance(left, Entry) and not any(row.free for row in left.args)
    lasts = scene.cue is not Cue.IF and constant(relation.right) is not None
    return is_cell and stated and lasts and scene.is_free(left) and not scene.is_about_optimum()


def is_reported(scene: Scene, relation: Relation) -> bool:
    """Whether it gives a measured value, which the text cannot have worked out."""
    if not _is_measurable(scene, relation) or phrases.PROMISE.search(scene.lead):
        return False
    left, value, stated = relation.left, relation.right, not phrases.INFERS.search(scene.lead)
    if value == ZERO:
        return stated and isinstance(left, Sym) and scene.premises.reporting == scene.text
    total = (
        isinstance(left, Sum) and not subterms(Add, left) and scene.is_free(left) and value != ONE
    )
    lists = phrases.ADJACENT.search(scene.lead) and not phrases.INFERS.search(scene.text)
    joined = scene.cue is not Cue.CONCLUDE or lists
    if stated and (total or (joined and scene.premises.reporting == scene.text)):
        return True
    whole = value not in PLAIN and not subterms(Div, value)
    named = isinstance(left, Sym) and whole and scene.cue is not Cue.CONCLUDE
    listed = stated and phrases.VALUES.search(scene.text)
    worked = scene.has_numbers(relation) or (
        scene.cue is Cue.CONCLUDE and scene.has_some_numbers(relation)
    )
    return bool(is_measurement(value) or named or listed) and not worked
