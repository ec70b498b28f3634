"""What a text minimises, and which of its derivatives it has set to zero."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from derive.terms import (
    ZERO,
    Add,
    Apply,
    At,
    Definition,
    Derivative,
    Entry,
    Neg,
    Relation,
    Sum,
    Sym,
    Term,
)
from derive.verifying.premises import Name, Names, Premises, name_of, names_in

_ROMAN = {"α": "a", "β": "b"}


def estimates(variable: Term) -> list[Sym]:
    """The names that authors give a variable's best value: β̂, β*, β̃, and b for β."""
    if not isinstance(variable, Sym) or variable.accent:
        return []
    names = [replace(variable, accent=accent) for accent in ("hat", "tilde")]
    names.append(replace(variable, sup="*" + variable.sup))
    if variable.base in _ROMAN:
        names.append(replace(variable, base=_ROMAN[variable.base]))
    return names


class Optimum:
    """`objective` is the latest thing to be minimised or differentiated, in its `variables`."""

    def __init__(self, premises: Premises) -> None:
        self.premises = premises
        self.objective: Term | None = None
        self.variables: list[Term] = []
        self.shown: list[Term] = []  # those differentiated for since the last were set to zero
        self.zeroed: dict[Term, tuple[Term, list[Term]]] = {}  # with their objectives' variables

    def defined(self, definition: Definition, minimised: bool) -> None:
        """Forget what was found for an earlier meaning, and see whether this is an objective."""
        name = name_of(definition)
        self.zeroed = {v: f for v, f in self.zeroed.items() if name not in (v, f[0])}
        is_function = isinstance(definition.head, Apply)
        if isinstance(name, Sym) and (is_function or minimised or name == self.objective):
            parts = self._parts(name)
            if any(isinstance(part, Sum) for part in parts) and (found := self._variables(name)):
                # A statistic of the fit, such as s², is not a new objective.
                if is_function or name == self.objective or not self.zeroed.keys() >= set(found):
                    self.objective, self.variables, self.shown = name, found, []

    def slope(self, term: Term) -> tuple[Term, Term] | None:
        """The body and the variable, if this is a first derivative that depends on its variable."""
        term = term.body if isinstance(term, At) else term
        if not isinstance(term, Derivative) or len(term.variables) != 1:
            return None
        body = term.body.name if isinstance(term.body, Apply) else term.body
        reach = self.premises.reach(names_in(body))
        return (body, term.variables[0]) if names_in(term.variables[0]) & reach else None

    def show(self, term: Term) -> None:
        if not (found := self.slope(term)):
            return
        body, variable = found
        if body != self.objective:
            unfolded = self.premises.definitions.get(self.objective)  # type: ignore[arg-type]
            if not (isinstance(unfolded, Definition) and unfolded.body == body):
                self.objective, self.variables, self.shown = body, self._variables(body), []
        self.variables += [variable] * (variable not in self.variables)
        self.shown += [variable] * (variable not in self.shown)

    def zero(self, variables: Iterable[Term]) -> None:
        """From here on these stand for their best values, whatever they meant before."""
        assert self.objective
        for variable in list(variables):
            old = self.zeroed.get(variable)
            if old and old[0] != self.objective:
                self.zeroed = {v: f for v, f in self.zeroed.items() if f[0] != old[0]}
            if isinstance(variable, Sym) and variable in self.premises.definitions:
                self.premises.undefine(variable)
            self.zeroed[variable] = self.objective, self.variables
            self.shown = [other for other in self.shown if other != variable]

    def variable_for(self, name: Term) -> Term | None:
        """The objective's variable that this name is, or is the best value of."""
        if name in self.variables:
            return name
        return next((v for v in self.variables if name in estimates(v)), None)

    def is_zeroed(self, variable: Term) -> bool:
        return variable in self.zeroed and self.zeroed[variable][0] == self.objective

    @property
    def names(self) -> set[Name]:
        """The variables that are at their best values, under each of their names."""
        return {n for v in self.zeroed for n in (*names_in(v), *estimates(v))}

    def hypotheses(self, names: Names, but: Term | None) -> Iterator[Relation]:
        """The vanishing derivatives that say something of these names, in the same spelling.

        A formula for a derivative has to hold off the optimum too, so that one is left out.
        """
        for variable, (objective, variables) in self.zeroed.items():
            best = {
                v: estimate
                for v in variables
                for estimate in estimates(v)
                if estimate in names and estimate not in variables
                if estimate not in self.premises.definitions
            }
            if variable == but or not (best or any(names_in(v) & names for v in variables)):
                continue
            slope: Term = Derivative(objective, (variable,))
            if best:
                for v in variables:  # so that an unnamed b does not tie down the b of the claim
                    if v not in names and v not in best:
                        best.update((v, hat) for hat in estimates(v)[:1])
                slope = At(slope, tuple(best), tuple(best.values()))  # type: ignore[arg-type]
            rows = self.premises.scope.rows
            indices = variable.args if isinstance(variable, Entry) else ()
            over = tuple(rows(k, variable) for k in indices if isinstance(k, Sym))
            yield Relation(slope, "=", ZERO, over)

    def _parts(self, term: Term) -> list[Term]:
        meanings = self.premises.givens(self.premises.reach(names_in(term)))
        return [part for t in (term, *(t for m in meanings for t in m.terms)) for part in t.walk()]

    def _variables(self, objective: Term) -> list[Term]:
        """A function's parameters, or else the unknowns in the residuals."""
        definition = self.premises.definitions.get(objective)  # type: ignore[arg-type]
        if isinstance(definition, Definition) and isinstance(definition.head, Apply):
            return list(definition.head.args)
        residuals = (
            part
            for part in self._parts(objective)
            if isinstance(part, Add)
            if any(isinstance(t.arg if isinstance(t, Neg) else t, Entry) for t in part.args)
        )
        rows = self.premises.scope.indices
        unknowns = self.premises.leaves(n for residual in residuals for n in names_in(residual))
        return sorted((n for n in unknowns if isinstance(n, Sym) and n.base not in rows), key=str)
