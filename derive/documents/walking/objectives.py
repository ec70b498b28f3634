"""What a thing to be minimised looks like, and which of its names are the unknowns."""

from dataclasses import replace
from typing import NamedTuple

from derive.documents.walking.names import Name, names_in
from derive.documents.walking.premises import Premises
from derive.terms import Add, Apply, Definition, Div, Entry, Neg, Pow, Sum, Sym, Term

_ROMAN = {"α": "a", "β": "b"}


def estimates(variable: Term) -> list[Sym]:
    """The names that authors give a variable's best value: β̂, β̃, β*, b for β, and β̂ for b."""
    if not isinstance(variable, Sym) or variable.accent:
        return []
    names = [replace(variable, accent=accent) for accent in ("hat", "tilde")]
    names.append(replace(variable, sup="*" + variable.sup))
    if variable.base in _ROMAN:
        names.append(replace(variable, base=_ROMAN[variable.base]))
    names += (
        replace(variable, base=g, accent="hat") for g, r in _ROMAN.items() if r == variable.base
    )
    return names


class Objective(NamedTuple):
    term: Term
    variables: list[Term]


def definition_of(premises: Premises, name: Term | None) -> Definition | None:
    found = premises.definitions.get(name) if isinstance(name, Sym) else None
    return found if isinstance(found, Definition) else None


def is_summed(premises: Premises, term: Term) -> bool:
    return any(isinstance(part, Sum) for part in _parts(premises, term))


def is_a_loss(premises: Premises, name: Name) -> bool:
    """A slope or a correlation has squares too, but it divides by them."""
    bottoms = (part.bottom for part in _parts(premises, name) if isinstance(part, Div))
    sums = (p for bottom in bottoms for p in _parts(premises, bottom) if isinstance(p, Sum))
    return not any(isinstance(total.body, Pow) for total in sums)


def _parts(premises: Premises, term: Term) -> list[Term]:
    meanings = premises.givens(premises.reach(names_in(term)))
    return [part for t in (term, *(t for m in meanings for t in m.terms)) for part in t.walk()]


def variables_of(premises: Premises, objective: Term) -> list[Term]:
    """A function's parameters, or else the unknowns in the residuals."""
    if (definition := definition_of(premises, objective)) and isinstance(definition.head, Apply):
        return list(definition.head.args)
    parts, scope = _parts(premises, objective), premises.scope
    residuals = (
        part
        for part in parts
        if isinstance(part, Add)
        if any(isinstance(t.arg if isinstance(t, Neg) else t, Entry) for t in part.args)
    )
    unknowns = premises.leaves(n for residual in residuals for n in names_in(residual))
    scalars = (n for n in unknowns if isinstance(n, Sym) and n not in scope.columns)
    return sorted((n for n in scalars if n.base not in scope.indices or n.sub), key=str)
