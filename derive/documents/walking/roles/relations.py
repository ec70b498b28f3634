"""The role of a statement's first relation, by its shape."""

from derive.documents.prose import phrases
from derive.documents.prose.cues import LOCAL, Cue
from derive.documents.walking.names import column, names_in
from derive.documents.walking.roles import cases, formulas, values
from derive.documents.walking.roles.scene import Act, Scene
from derive.search.subterms import subterms
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Binder,
    Call,
    Definition,
    Derivative,
    Div,
    Entry,
    Num,
    Pow,
    Relation,
    Sym,
    Term,
    power,
)


def role(scene: Scene, relation: Relation, definition: Definition | None) -> Act:
    """`definition` is the same relation, if it has the shape of one."""
    statement = scene.statement
    if scene.cue is Cue.MENTION or _is_beyond_use(scene, relation):
        return Act.MENTION
    if relation.op == "≈":
        return values.of_approximation(scene, relation)
    if scene.lead.lower() == "there" and subterms(Binder, *relation.terms):
        return Act.CLAIM  # no sum picks out a point
    kinds = cases.is_a_case, cases.is_one_row, cases.is_a_restriction
    if any(is_kind(scene, relation) for is_kind in kinds):
        return Act.SUPPOSE
    if relation.op != "=":
        return _of_inequality(scene, relation)
    if _is_two_valued(scene, relation):
        return Act.ASSUME
    if _is_normalisation(scene, relation):
        local = scene.cue in LOCAL or statement.conditional or statement.premise
        return Act.SUPPOSE if local else Act.ASSUME
    return formulas.of_name(scene, definition) if definition else _of_equation(scene, relation)


def vanishes(scene: Scene, relation: Relation) -> bool:
    """Whether it sets a derivative to zero, at a point that is still to be found."""
    term = relation.right if relation.left == ZERO else relation.left
    slope = scene.optimum.slope(term) if ZERO in (relation.left, relation.right) else None
    if not slope or relation.op != "=":
        return False
    if isinstance(term, Derivative):
        said = phrases.ZERO.search(scene.text) or phrases.CONDITIONS.search(scene.lead)
        cued = said or scene.cue in (Cue.SET, Cue.DEFINE, Cue.ASSUME)
        follows = scene.cue is Cue.CONCLUDE and any(r.op == "=" for r in scene.premises.supposed)
        return bool(cued) or (scene.is_free(slope[1]) and not follows)
    return all(isinstance(value, Sym) and scene.is_free(value) for value in term.children[1:])


def _is_beyond_use(scene: Scene, relation: Relation) -> bool:
    """An algorithm's step, the rate law of an undefined name, or "these differ in general"."""
    left, right = relation.left, relation.right
    if relation.op == "≠":
        return bool(phrases.IN_GENERAL.search(scene.text))
    if isinstance(left, Derivative):
        return isinstance(left.body, Sym) and scene.is_free(left.body)
    steps = isinstance(right, Add) and len(right.args) == 2 and right.args[0] == left
    return steps and relation.op == "=" and isinstance(left, Sym | Entry)


def _of_inequality(scene: Scene, relation: Relation) -> Act:
    statement, cue = scene.statement, scene.cue
    sides = [side for side in (relation.left, relation.right) if side.free]
    bare = bool(sides) and all(isinstance(cases.unsigned(side), Sym | Entry) for side in sides)
    free = bare and scene.is_free(relation)
    if cue in (Cue.IF, Cue.AT) or (statement.premise and free):
        return Act.ASSUME if statement.rider and len(sides) == 1 else Act.SUPPOSE
    if cue in (Cue.ASSUME, Cue.DEFINE, Cue.SET) or (bare and phrases.NEEDS.search(scene.lead)):
        return Act.ASSUME
    if cue is Cue.WHERE and (bare or not statement.rider):
        return Act.ASSUME if free or statement.rider else Act.SUPPOSE
    names = names_in(relation)
    if not free or not names.isdisjoint(scene.optimum.names):
        return Act.CLAIM
    # Nothing could prove the sign of a name that nothing has tied down.
    clues = [len(sides) == 1, cue is not Cue.CONCLUDE, not any(map(scene.is_tied, names))]
    return Act.ASSUME if sum(clues) >= 2 else Act.CLAIM


def _is_normalisation(scene: Scene, relation: Relation) -> bool:
    """`Σ x = 0`, `x̄ = 0` or `Σ w = 1` for raw data, where nothing could have shown it."""
    premises, left = scene.premises, relation.left
    if (
        isinstance(left, Sym)
        and left.accent
        and isinstance(old := premises.meaning(left), Definition)
    ):
        left = old.body
    names = names_in(left) - premises.counts
    return (
        relation.right in (ZERO, ONE)
        and bool(subterms(Binder, left))
        and not subterms(Add, left)
        and [type(name) for name in names] == [Entry]
        and not any(premises.meaning(name) or scene.is_tied(name) for name in names)
        and not (phrases.DEDUCES.search(scene.lead) or "residual" in scene.text)
        and (
            scene.cue not in (Cue.NONE, Cue.CONCLUDE) or bool(phrases.NORMALISED.search(scene.text))
        )
    )


def _is_two_valued(scene: Scene, relation: Relation) -> bool:
    """`dᵢ² = dᵢ` is how a text says that a column of raw data has only 0 and 1 in it."""
    entry = relation.right
    raw = isinstance(entry, Entry) and scene.is_free(entry) and relation.left == power(entry, 2)
    return raw and scene.cue not in LOCAL and not any(map(scene.is_tied, names_in(entry)))


def _of_equation(scene: Scene, relation: Relation) -> Act:
    """An equation that could define nothing."""
    statement, cue, brings_names = scene.statement, scene.cue, scene.brings_names(relation)
    if not relation.free or (scene.optimum.slope(relation.left) and relation.right != ZERO):
        return Act.CLAIM
    if values.is_a_datum(scene, relation):
        return Act.REPORT
    if scene.is_about_optimum():
        return Act.CLAIM if scene.optimum.objective and not brings_names else Act.ASSUME
    locates = scene.lead.endswith(" at") and statement.ends and not statement.rider
    if locates and not (brings_names or scene.is_free(relation)):  # "the new point sits at"
        return Act.CLAIM
    if cue in LOCAL and not phrases.REMINDS.search(scene.lead):
        alone = scene.text.count(phrases.RELATION) == 1 and not statement.trail
        lasts = alone and cue is Cue.AT and statement.chain.display  # "it is in balance when …"
        return Act.ASSUME if lasts else Act.SUPPOSE
    if cue is Cue.ASSUME or (cue is Cue.DEFINE and phrases.ADJACENT.search(scene.lead)):
        replaces = phrases.MODEL.search(scene.text) or phrases.INSTEAD.search(scene.text)
        return Act.REMODEL if replaces or statement.anew else Act.ASSUME
    if formulas.remodels(scene, relation):
        return Act.REMODEL
    if values.is_reported(scene, relation):
        return Act.REPORT
    if _is_start(scene, relation.left) or _is_total_count(scene, relation):
        return Act.ASSUME
    if _is_a_transformed_law(scene, relation):
        return Act.ASSUME
    simple = not (relation.right.free or subterms(Add, relation.left)) and scene.is_free(relation)
    if (cue is Cue.WHERE and simple) or (cue in (Cue.WHERE, Cue.DEFINE) and brings_names):
        return Act.ASSUME
    supposed = (simple and statement.conditional) or (
        statement.premise and (simple or brings_names)
    )
    return Act.SUPPOSE if supposed else Act.CLAIM


def _is_a_transformed_law(scene: Scene, relation: Relation) -> bool:
    """`ln P = A − B/T` gives a new P its meaning, as `P = …` would. So does `s² = Σ …`."""
    match relation.left:
        case Call("ln" | "log", (Sym() as name, *_)) | Div(Num(), Sym() as name):
            return scene.is_new(name) and name not in relation.right.free
        case Pow(Sym() as name, Num(2)) if subterms(Binder, relation.right):
            loose = scene.is_free(name) and not scene.is_tied(name)
            return loose and name not in scene.premises.reach(names_in(relation.right))
        case Pow(Entry(name), Num(2)):
            return scene.is_new(column(name)) and name not in relation.right.free
    return False


def _is_start(scene: Scene, left: Term) -> bool:
    """`s_0` is no row of data that are summed from 1, so its first equation is a given."""
    if not (isinstance(left, Entry) and left.args == (ZERO,) and scene.is_free(left)):
        return False
    firsts = {lower for lower, _ in scene.premises.scope.limits.get(left.name, ())}
    return firsts == {ONE} and all(h.left != left for h in scene.premises.hypotheses)


def _is_total_count(scene: Scene, relation: Relation) -> bool:
    """`N = n + m` is no definition, so that N stays a count."""
    size, names = relation.left, names_in(relation) - scene.premises.counts
    is_first = isinstance(size, Sym) and size not in scene.premises.known | relation.right.free
    return is_first and all(map(scene.is_new, names))
