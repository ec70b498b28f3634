"""Which clauses of a claim are claimed, and which are its conditions."""

from derive.reading.conventions import ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.grammar.events import either
from derive.reading.grammar.relations import Link, statements
from derive.reading.grammar.rows import as_claimed
from derive.reading.limits import Unreadable
from derive.reading.meaning.givens import apart, row_pair
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import Row, label
from derive.reading.syntax.clauses import Clause, Formula
from derive.terms import Declaration, Law, Relation, Sym


def conditions_and_conclusion(claim: Formula, in_text: bool) -> tuple[list[Formula], Formula]:
    """Split `A ⇒ B`, or `B if A`, into A and B."""
    *clauses, last = claim.clauses
    if clauses and _is_about_rows(last):
        conditions, rest = conditions_and_conclusion(
            replace(claim, clauses=tuple(clauses)), in_text
        )
        return conditions, replace(rest, clauses=(*rest.clauses, last))
    if in_text and clauses and last.joint == "," and all(map(_is_index, last.sides)):
        return conditions_and_conclusion(replace(claim, clauses=tuple(clauses), is_cut=True), True)
    describes = last.joint == "," and (
        label(last.signs) in ("∼", "∈") or (in_text and not last.is_equation)
    )
    clauses.append(replace(last, joint="if") if describes else last)
    joints = [k for k, clause in enumerate(clauses) if clause.joint in ("if", "⇒")]
    if joints[1 + describes :]:
        raise Unreadable("claim one implication at a time", _start(clauses[joints[1]]), claim.latex)
    k = joints[0] if joints else len(clauses)
    before = tuple(clauses[:k])
    after = (*(replace(clause, joint="") for clause in clauses[k : k + 1]), *clauses[k + 1 :])
    given, claimed = (before, after) if joints and clauses[k].joint == "⇒" else (after, before)
    for clause in claimed[1:]:
        if clause.joint != "or" and any(sign.text not in "=≈" for sign in clause.signs):
            advice = "write \\text{for} before a condition"
            cause = f"this could be a condition or a further claim: {advice}"
            raise Unreadable(cause, _start(clause), claim.latex)
    return [replace(claim, clauses=given)] if given else [], replace(claim, clauses=claimed)


def concluded(
    formula: Formula, scope: Scope
) -> tuple[list[Relation], list[Law], list[Declaration]]:
    """The relations and laws that it claims, and the shapes that it declares on the way."""
    claims, laws, shapes = list[Relation](), list[Law](), list[Declaration]()
    for clause in formula.clauses:
        said, at = list[Relation](), _start(clause)
        for found in statements(formula, clause, scope):
            match found:
                case Link(Relation(Sym() as name, _, body), defines=True) if name in body.walk():
                    raise Unreadable("an update is no equation: give its result a new name", at)
                case Link():
                    said.append(found.relation)
                case Law():
                    laws.append(found)
                case Declaration():
                    shapes.append(found)
                case _:
                    raise Unreadable("this can be given, but not claimed", at)
        if clause.joint == "or" and claims:
            claims[-1] = either(claims[-1], said, at)
        elif clause.joint and (pair := row_pair(said, scope)):
            claims = [apart(claim, pair, at) for claim in claims]
        elif clause.joint == "or":
            raise Unreadable("write one relation on each side of an or", at)
        else:
            claims += said
    if not claims and not laws:
        raise Unreadable("this claims nothing: it only says what a name is")
    if not any(big.above for big in formula.quantifiers):
        claims = [as_claimed(claim, scope) for claim in claims]
    return claims, laws, shapes


def _is_about_rows(clause: Clause) -> bool:
    """Whether it is `i ≠ j`."""
    letters = {label(side) for side in clause.sides}
    return label(clause.signs) == "≠" and letters <= ROW_LETTERS | {"s"}


def _is_index(side: Row) -> bool:
    return len(side) == 1 and side[0].is_letter and side[0].text[0] in ROW_LETTERS | {*"hmns"}


def _start(clause: Clause) -> int:
    return next((atom.at for row in (*clause.sides, clause.signs) for atom in row), 0)
