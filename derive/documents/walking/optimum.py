"""What a text minimises, and which of its derivatives it has set to zero."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from derive.documents.prose import descriptions, phrases
from derive.documents.prose.flow import Break
from derive.documents.report import Role
from derive.documents.walking.lookups import as_term, listed_terms
from derive.documents.walking.names import Name, Names, name_of, names_in
from derive.documents.walking.objectives import (
    Objective,
    definition_of,
    estimates,
    is_a_loss,
    is_summed,
    variables_of,
)
from derive.documents.walking.premises import Premises
from derive.reading import relate
from derive.terms import (
    ZERO,
    Apply,
    At,
    Definition,
    Derivative,
    Entry,
    Given,
    Relation,
    Sym,
    Term,
    latex,
)

EVERY_VARIABLE = Sym("*")  # what a claim varies, if it is about every point and not the best one


class Optimum:
    """`objective` is the latest thing to be minimised or differentiated."""

    def __init__(self, premises: Premises) -> None:
        self.premises = premises
        self.objective: Objective | None = None
        self.zeroed: dict[Term, Objective] = {}  # by variable
        self._latest: Sym | None = None  # a formula with no sum, defined since the objective was
        self._spelt: dict[tuple[Term, Term], Sym] = {}  # the best value, by objective and variable
        self._shown: list[Term] = []  # the variables of derivatives that are not yet set to zero
        self._fitting = False  # the text has spoken of a best fit, or of derivatives
        self._order = ""  # a sentence that sets derivatives to zero, until that has been done
        self._just_zeroed = False  # by the sentence before
        self._before_theorem: dict[Term, Objective] = {}
        self._in_theorem: dict[Term, Objective] = {}

    @property
    def variables(self) -> list[Term]:
        return self.objective.variables if self.objective else []

    @property
    def names(self) -> set[Name]:
        """The variables that are at their best values, under each of their names."""
        return {n for v, f in self.zeroed.items() for n in (*names_in(v), *self._best(f.term, v))}

    def variable_for(self, name: Term) -> Term | None:
        """The objective's variable that this name is, or is the best value of."""
        if name in self.variables:
            return name
        term = self.objective.term if self.objective else ZERO
        return next((v for v in self.variables if name in self._best(term, v)), None)

    def behind(self, item: Term | Given) -> Names:
        """The names that it rests on. A best value rests on all that the objective does."""
        reach = self.premises.reach(names_in(item))
        if self.objective and any(map(self.variable_for, reach)):
            reach |= self.premises.reach(names_in(self.objective.term))
        return reach

    def is_a_fit(self) -> bool:
        return bool(self.objective and is_summed(self.premises, self.objective.term))

    def is_sought(self, text: str) -> bool:
        """A law is differentiated for many reasons, but a sum of squares only to minimise it."""
        started = self.objective in self.zeroed.values()
        return bool(
            self.is_a_fit() or started or phrases.BEST.search(text) or self.is_spoken_of(text)
        )

    def _best(self, objective: Term, variable: Term) -> list[Sym]:
        """Once the best β has been called β̂, a β̃ or a b is something else."""
        spelt = self._spelt.get((objective, variable))
        return [spelt] if spelt else estimates(variable)

    def slope(self, term: Term) -> tuple[Term, Term] | None:
        """The body and the variable, if this is a first derivative that depends on its variable."""
        term = term.body if isinstance(term, At) else term
        if not isinstance(term, Derivative) or len(term.variables) != 1:
            return None
        body = term.body.name if isinstance(term.body, Apply) else term.body
        reach = self.premises.reach(names_in(body))
        return (body, term.variables[0]) if names_in(term.variables[0]) & reach else None

    def is_left(self, claim: Relation, text: str) -> bool:
        """Whether a claim is about any point: it says so, or it compares β with β̂."""
        if self.variable_for(claim.left) or self.variable_for(claim.right):
            return False
        names, scope = names_in(claim), self.premises.scope
        used = (v for v in self.variables if isinstance(v, Sym) and v in names)
        marked = (best for v in used for best in estimates(v) if best.base == v.base)
        arbitrary = listed_terms(descriptions.quantified(text), scope)
        return not (names.isdisjoint(marked) and set(arbitrary).isdisjoint(self.variables))

    def is_spoken_of(self, text: str) -> bool:
        zeroes = phrases.ZERO.search(text) and (phrases.SLOPE.search(text) or self._shown)
        resumes = self._just_zeroed and phrases.THAT_IS_WHEN.match(text)
        return bool(zeroes or resumes or phrases.OPTIMUM.search(text))

    def defined(self, definition: Definition, minimised: bool) -> None:
        """Forget what was found for an earlier meaning, and see whether this is an objective."""
        name = name_of(definition)
        self.zeroed = {v: f for v, f in self.zeroed.items() if name not in (v, f.term)}
        self._spelt = {key: best for key, best in self._spelt.items() if name not in key}
        self._latest = None
        if not isinstance(name, Sym):
            return
        again = bool(self.objective and name == self.objective.term)
        plainly = again or isinstance(definition.head, Apply)
        if not is_summed(self.premises, name):
            self._latest = name
        elif plainly or ((minimised or not self.is_a_fit()) and is_a_loss(self.premises, name)):
            variables = variables_of(self.premises, name)
            # A statistic of the fit, such as s², is not a new objective.
            if variables and (plainly or not self.zeroed.keys() >= set(variables)):
                self.objective, self._shown = Objective(name, variables), []

    def show(self, term: Term) -> None:
        """Note a derivative, which "this" may next refer to."""
        if found := self.slope(term):
            body, variable = found
            current = self.objective and self.objective.term
            definition = definition_of(self.premises, current)
            if body not in (current, definition and definition.body):
                self.objective, self._shown = Objective(body, variables_of(self.premises, body)), []
            for known in (self.variables, self._shown):
                known += [variable] * (variable not in known)

    def vanishes(self, sides: Iterable[Term], text: str) -> None:
        """Set the derivatives among these terms to zero."""
        for side in sides:
            self.show(side)
            self._zero([slope[1]] if (slope := self.slope(side)) else [], written=True)
        if self._order == text and not phrases.EVERY.search(text):
            self._order = ""

    @contextmanager
    def hearing(self, text: str) -> Iterator[None]:
        """Round a sentence's statements. "Set its derivative to zero" waits to see that."""
        before = dict(self.zeroed)
        self._fitting |= any(p.search(text) for p in (phrases.LEAST, phrases.BEST, phrases.SLOPE))
        if phrases.ZERO.search(text) or (phrases.LIKEWISE.search(text) and self.zeroed):
            self._order = text
        yield
        self._obey()
        self._just_zeroed = self.zeroed != before
        if not phrases.SLOPE.search(self._order):
            self._order = ""

    def enter(self, part: Break, after: Break) -> None:
        """A theorem may be about the optimum while its proof is about every point."""
        if part is Break.THEOREM:
            self._before_theorem = dict(self.zeroed)
        elif part is Break.PROOF and after is Break.THEOREM:
            self._in_theorem, self.zeroed = self.zeroed, dict(self._before_theorem)
        else:
            self.zeroed, self._in_theorem = self._in_theorem | self.zeroed, {}
        self._order = ""

    def reach(self, claim: Relation, text: str) -> None:
        """A text is at the optimum once it solves for a variable, puts a hat on one, or says so."""
        self._solve_latest(claim.left, text)
        self._obey()
        meaning = self.premises.meaning
        variable = self.variable_for(claim.left)
        solves = variable and self.zeroed.get(variable) != self.objective
        solves = solves and claim.op in "=≈" and not any(map(meaning, names_in(claim.left)))
        hats = False
        for name in sorted(names_in(claim).difference(self.variables), key=str):
            marked = (
                isinstance(name, Sym) and (name.accent or "*" in name.sup) and not meaning(name)
            )
            if (
                self.objective
                and isinstance(name, Sym)
                and marked
                and (best_of := self.variable_for(name))
            ):
                self._spelt[self.objective.term, best_of] = name
                hats = self.objective not in self.zeroed.values()
        if ((solves or hats) and self.is_sought(text)) or phrases.OPTIMUM.search(text):
            self.settle()

    def _solve_latest(self, name: Term, text: str) -> None:
        """ "Setting its derivatives to zero gives c = …" shows that c is one of its variables."""
        ordered = phrases.ZERO.search(text) and phrases.SLOPE.search(text) and not self._shown
        latest = self._latest if ordered and not self.variable_for(name) else None
        if latest and name in self.premises.leaves([latest]):
            self.show(Derivative(latest, (name,)))
            self._zero([name])

    def settle(self) -> None:
        """Set every derivative to zero, unless a variable has been given a formula."""
        if self._are_unknown():
            self._zero(self.variables)

    def _are_unknown(self) -> bool:
        names = (n for v in self.variables if not self._renames(v) for n in names_in(v))
        return not any(map(self.premises.meaning, names))

    def _obey(self) -> None:
        text = self._order
        terms = [
            term for said in phrases.terms(text) if (term := as_term(said, self.premises.scope))
        ]
        for term in terms:
            self.show(term)
        for said in descriptions.variables(text):
            if self.objective and isinstance(term := as_term(said, self.premises.scope), Sym):
                self.show(Derivative(self.objective.term, (term,)))
        about = phrases.SLOPE.search(text) or phrases.LIKEWISE.search(text)
        if text and self.objective and (self._shown or about):
            named = [term for term in terms if term in self.variables and about]
            every = not named and (phrases.EVERY.search(text) or not self._shown)
            self._zero(self.variables if every else [*self._shown, *named])
            self._order = ""

    def _zero(self, variables: Iterable[Term], written: bool = False) -> None:
        """From here on these stand for their best values, whatever they meant before."""
        for variable in list(variables) if self.objective else ():
            assert self.objective
            if (old := self.zeroed.get(variable, self.objective)) != self.objective:
                self.zeroed = {v: f for v, f in self.zeroed.items() if f != old}
            if earlier := definition_of(self.premises, variable):
                kept = [Relation(variable, "=", earlier.body)] * self._renames(variable)
                self.premises.undefine(name_of(earlier))
                self.premises.take(kept)
            flat = self._is_zero(Derivative(self.objective.term, (variable,)))
            if isinstance(variable, Entry):  # its index now runs over the coefficients
                self.premises.scope = self.premises.scope.after(flat)
            if not written and self.zeroed.get(variable) != self.objective:
                self.premises.unsaid[latex(flat)] = Role.ASSUMPTION
            self.zeroed[variable] = self.objective
            self._shown = [other for other in self._shown if other != variable]

    def left_open(self) -> list[Relation]:
        """The vanishing of those derivatives of a sum that have not been set to zero."""
        objective = self.objective
        if not (objective and self._fitting and self.is_a_fit() and self._are_unknown()):
            return []
        waiting = (v for v in objective.variables if self.zeroed.get(v) != objective)
        return [self._is_zero(Derivative(objective.term, (v,))) for v in waiting]

    def hypotheses(self, names: Names, but: Term | None) -> Iterator[Relation]:
        """The vanishing derivatives that say something of these names, in the same spelling.

        A formula for a derivative has to hold off the optimum too, so that one is left out.
        With `EVERY_VARIABLE`, they say something only of names such as β̂.
        """
        undefined = names - self.premises.definitions.keys()
        for variable, (objective, variables) in self.zeroed.items():
            best = {
                v: estimate
                for v in variables
                for estimate in self._best(objective, v)
                if isinstance(v, Sym) and estimate in undefined and estimate not in variables
            }
            plain = but != EVERY_VARIABLE and any(names_in(v) & names for v in variables)
            if variable == but or not (best or plain):
                continue
            slope: Term = Derivative(objective, (variable,))
            if best:
                unnamed = (v for v in variables if isinstance(v, Sym) and v not in names)
                best = {v: hat for v in unnamed for hat in self._best(objective, v)[:1]} | best
                slope = At(slope, tuple(best), tuple(best.values()))
            yield self._is_zero(slope)

    def _renames(self, variable: Term) -> bool:
        """Whether it is defined by other parameters alone, as in `c = ln a`, and so is free."""
        definition = definition_of(self.premises, variable)
        leaves = self.premises.leaves(names_in(definition)) if definition else ()
        return bool(leaves) and all(isinstance(name, Sym) for name in leaves)

    def _is_zero(self, slope: Term) -> Relation:
        return relate(slope, "=", ZERO, self.premises.scope)
