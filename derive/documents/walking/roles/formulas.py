"""Whether `name = formula` gives the name a meaning, or claims something of the one it has."""

from derive.documents.prose import cues, phrases
from derive.documents.prose.cues import Cue
from derive.documents.walking.names import Name, name_of, names_in
from derive.documents.walking.roles import values
from derive.documents.walking.roles.scene import Act, Scene
from derive.terms import LOG_BASE, Add, Apply, Data, Definition, Div, Entry, Mul, Relation, Sym


def of_name(scene: Scene, definition: Definition) -> Act:
    name, body, cue = name_of(definition), definition.body, scene.cue
    old = scene.premises.meaning(name)
    if cue is Cue.DEFINE:
        is_point = isinstance(name, Sym) and not body.free  # "set y = 0" keeps the formula for y
        return Act.REPORT if is_point and old and names_in(old) else Act.DEFINE
    if _is_solution(scene, definition):
        return Act.CLAIM
    if cue in (Cue.IF, Cue.AT):
        lasts = cue is Cue.IF or definition.head.children or scene.statement.premise
        lasts = lasts or (scene.statement.chain.display and not scene.statement.trail)
        lasts = lasts or (isinstance(body, Div | Mul | Add) and not scene.brings_names(definition))
        return Act.DEFINE if lasts and scene.is_new(name) and body.free else Act.SUPPOSE
    if _is_at_a_point(scene, definition):
        return Act.SUPPOSE
    if scene.is_new(name):
        return Act.DEFINE
    if not body.free:
        return values.of_name(scene, definition)
    if cue is Cue.SET:
        return Act.SUPPOSE if scene.is_related(definition) else Act.DEFINE
    return _of_defined(scene, definition, old) if old else _of_mentioned(scene, definition)


def remodels(scene: Scene, item: Definition | Relation) -> bool:
    """Whether it is a new model, and not the old one rearranged."""
    turns = phrases.INSTEAD.search(scene.text) or scene.statement.opens
    named = (turns and phrases.MODEL.search(scene.text)) or phrases.NOW.search(scene.lead)
    is_other = named and not phrases.REFORM.search(scene.text)
    return scene.cue is Cue.MODEL and bool(is_other or scene.brings_names(item))


def _is_solution(scene: Scene, definition: Definition) -> bool:
    """Whether it gives the best value of one of the objective's variables."""
    name, cue, objective = definition.head, scene.cue, scene.optimum.objective
    variable = scene.optimum.variable_for(name)
    if not (variable and objective and scene.is_free(name)) or cue is Cue.ASSUME:
        return False
    if not scene.optimum.is_sought(scene.text) or phrases.OTHERWISE.search(scene.lead):
        return False
    chosen = (
        cue in (Cue.IF, Cue.AT)
        or (cue is Cue.SET and not phrases.REMINDS.search(scene.lead))
        or (cue is Cue.WHERE and not scene.statement.rider)
    )
    if chosen and name == variable and not scene.is_about_optimum():
        return False
    if not definition.body.free:
        stated = cue in (Cue.NONE, Cue.CONCLUDE, Cue.MODEL) and not scene.premises.supposed
        best = scene.is_about_optimum() or (stated and scene.optimum.is_a_fit())
        return best and scene.has_numbers(objective.term)
    return not scene.brings_names(definition) or cue is Cue.CONCLUDE


def _is_at_a_point(scene: Scene, definition: Definition) -> bool:
    """The first relation of "C = C_0 at t = 0"."""
    return (
        any(r.op == "=" and not r.right.free for r in scene.premises.supposed)
        and not definition.body.children
        and scene.is_free(definition.head)
        and not scene.is_tied(name_of(definition))
    )


def _of_defined(scene: Scene, definition: Definition, old: Definition | Data) -> Act:
    """A second equation for a name is a claim, unless something shows a new meaning."""
    name, cue, statement = name_of(definition), scene.cue, scene.statement
    brings_names = scene.brings_names(definition)
    if cue is Cue.ASSUME:
        model = phrases.MODEL.search(scene.text) or isinstance(definition.head, Apply)
        anew = brings_names or statement.anew or phrases.INSTEAD.search(scene.text)
        return Act.DEFINE if model or anew else Act.ASSUME
    measured = isinstance(old, Definition) and values.is_measurement(old.body)
    if measured and not (scene.has_numbers(definition) or brings_names):
        return Act.ASSUME  # what the measured value stands for
    also = cue is not Cue.CONCLUDE and phrases.ALSO.match(scene.lead)
    if brings_names and (also or (cue is Cue.MODEL and not scene.lead.strip(" ,"))):
        return Act.ASSUME  # a second law for the same quantity
    narrows = scene.premises.leaves(names_in(definition)) < scene.premises.leaves([name])
    if narrows and cue is Cue.WHERE and not statement.rider:
        return Act.SUPPOSE  # "halfway up, where v = V/2"
    return Act.DEFINE if _has_new_meaning(scene, definition, old) else Act.CLAIM


def _has_new_meaning(scene: Scene, definition: Definition, old: Definition | Data) -> bool:
    name, cue, statement = name_of(definition), scene.cue, scene.statement
    had, has = scene.premises.leaves([name]), scene.premises.leaves(names_in(definition))
    head = definition.head
    if isinstance(head, Apply) and len(head.args) != len(old.terms[0].children):
        return True
    if cue is Cue.WHERE and (has != had or name not in scene.premises.in_section):
        return True
    if isinstance(head, Entry) and scene.lead == "With":  # other weights
        return True
    restated = cue is Cue.CONCLUDE or phrases.RESTATES.match(scene.lead)
    if not (restated or scene.is_related(definition)):
        return True
    if phrases.REFORM.search(scene.lead):
        return remodels(scene, definition)
    rival = statement.opens and cue is Cue.NONE and not had <= has
    rival = rival or (cues.is_qualified(scene.text, "") and not phrases.terms(scene.lead))
    altered = rival or cue is Cue.MODEL or phrases.ALTERS.search(scene.lead)
    reasons = (
        statement.anew,
        remodels(scene, definition),
        altered and _has_own_parameter(scene, has - had),
        statement.opens and any(isinstance(n, Entry) and scene.premises.is_idle(n) for n in has),
        statement.opens and has < had and phrases.DROPS.search(scene.lead),
        phrases.NOW.search(scene.lead) and (statement.conditional or cue is Cue.WHERE),
    )
    return any(reasons)


def _has_own_parameter(scene: Scene, extra: frozenset[Name]) -> bool:
    """No rearrangement could bring in a free parameter, unless it is added and subtracted."""
    scalars = (name for name in extra - {LOG_BASE} if isinstance(name, Sym))
    free = any(not (scene.is_tied(name) or scene.optimum.variable_for(name)) for name in scalars)
    return free and "subtract" not in scene.text


def _of_mentioned(scene: Scene, definition: Definition) -> Act:
    """The first equation for a name that has been used is a claim if anything bears on it."""
    name = name_of(definition)
    if scene.cue is Cue.ASSUME or remodels(scene, definition):
        return Act.DEFINE
    infers = phrases.INFERS.search(scene.lead)
    some = any if isinstance(name, Entry) else all
    if not infers and some(map(scene.is_new, names_in(definition))):
        return Act.DEFINE
    if name in scene.premises.counts or scene.is_tied(name) or _is_solved_for(scene, definition):
        return Act.CLAIM
    follows = infers and not phrases.LEAST.search(scene.text)
    return Act.CLAIM if follows and scene.is_related(definition) else Act.DEFINE


def _is_solved_for(scene: Scene, definition: Definition) -> bool:
    """`K = 1/m` after `m = 1/q` turns a definition round, even where it has the wrong one."""
    name, reach = name_of(definition), scene.premises.reach(names_in(definition))
    over_rows = any(isinstance(other, Entry) for other in reach)
    return name in reach or (
        not (over_rows or scene.is_free(definition)) and scene.is_related(definition)
    )
