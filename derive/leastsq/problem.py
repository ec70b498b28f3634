"""A model with its rows of data: the residual, and the error that least squares makes least."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from string import ascii_letters

from derive.errors import DeriveError
from derive.kernel import Context
from derive.leastsq.model import Model
from derive.search import prove
from derive.steps.arithmetic import Arithmetic, Monomial, less, monomials
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Definition,
    Derivative,
    Entry,
    Pow,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    at_row,
    mul,
    neg,
    number,
    power,
    rewrite,
)
from derive.terms.names import GREEK


class Letters:
    """Hands out letters that neither the model nor an earlier request has used."""

    def __init__(self, model: Model) -> None:
        names = [*model.symbols, *filter(None, [model.noise])]
        self._taken = {part.strip("[]") for name in names for part in (name.base, name.sub)}

    def take(self, wishes: str) -> Sym:
        spare = (c for c in chain(wishes, ascii_letters, GREEK) if c not in "eEfgPπΔΣΠδ∞")
        if not (letter := next((c for c in spare if c not in self._taken), None)):
            raise DeriveError("the model leaves too few letters free for a worksheet")
        self._taken.add(letter)
        return Sym(letter)


@dataclass(frozen=True)
class Share:
    """One parameter's share of the prediction in a row: `scale · parameter · column`."""

    parameter: Sym | Entry
    scale: Term
    column: Term


class LeastSquares:
    """The problem of fitting a model, in letters of its own that avoid the model's.

    Weights are a column of positive numbers. A ridge penalty spares the constant term.
    """

    def __init__(self, model: Model, weighted: bool = False, ridge: bool = False) -> None:
        self.model, self.letters = model, Letters(model)
        self.rows = Range(self.letters.take("ijkl"), ONE, self.letters.take("nNM"))
        self.weight = self.column(self.letters.take("wWω")) if weighted else ONE
        self.strength = self.letters.take("λακ") if ridge else ZERO
        # Beside an error term, ε² would be taken for its square.
        letter = self.letters.take("QLG" if model.noise else "εχρ")
        self.error_name = letter if model.noise else replace(letter, sup="2")
        # A statement about one coefficient of a series holds for each of them.
        over = model.series and replace(model.series.over, index=self.letters.take("jlq"))
        self.each: tuple[Range, ...] = (over,) if over else ()
        self.arithmetic = Arithmetic(Context().about(Sum(self.rows, ONE)))

    def noise(self) -> Sym:
        """The letter for a row's random error: the model's own, if it has one."""
        return Sym(self.model.noise.base) if self.model.noise else self.letters.take("uηνξ")

    def column(self, name: Sym) -> Entry:
        return Entry(name, (self.rows.index,))

    def at_row(self, term: Term) -> Term:
        """In a series, the predictor x_j is one of many, and becomes x_ij."""

        def entry(part: Term) -> Term:
            many = isinstance(part, Entry) and part.name in self.model.columns
            return part.rebuilt((self.rows.index, *part.children)) if many else part

        return self.model.at_row(rewrite(term, entry), self.rows.index)

    def total(self, *factors: Term) -> Term:
        """The weighted sum of a product over the rows, with its constant factors in front."""
        return self.arithmetic.summed(self.rows, mul(self.weight, *factors))

    def squares(self, term: Term) -> Sum:
        return Sum(self.rows, mul(self.weight, Pow(term, TWO)))

    @cached_property
    def shares(self) -> tuple[Share, ...]:
        """For a series, the one share that stands for each of its terms."""
        model, written = self.model, self.arithmetic.written
        pairs: Iterable[tuple[Sym | Entry, Term]] = zip(model.linear, model.basis, strict=True)
        if model.series:
            (name,), index = model.parameters, self.each[0].index
            coefficient = Entry(name, (index,))
            basis = written(Monomial.of(at_row(model.series, index)) / Monomial.of(coefficient))
            if name in basis.free:
                raise DeriveError(f"{model}: each term has to be {coefficient} times a function")
            pairs = [(coefficient, basis)]
        shares = []
        for parameter, basis in pairs:
            scale, column = Monomial.of(self.at_row(basis)).split(self.is_data)
            shares.append(Share(parameter, written(scale), written(column)))
        return tuple(shares)

    @property
    def polynomial(self) -> tuple[Term, Term] | None:
        """The variable and the degree, if the columns are its powers from 0 with none left out."""
        columns = {share.column for share in self.shares}
        for x in map(self.column, self.model.predictors):
            if any(columns == {Pow(x, k.index)} and k.lower == ZERO for k in self.each):
                return x, self.each[0].upper
            if columns == {power(x, k) for k in range(len(columns))}:
                return x, number(len(columns) - 1)
        return None

    def is_data(self, term: Term) -> bool:
        return not term.free.isdisjoint(row.index for row in (self.rows, *self.each))

    @cached_property
    def formula(self) -> Term:
        """The model's right side, as written unless a parameter has to be brought out of it."""
        model = self.model
        if model.series or not model.is_linear:
            return model.formula
        parameters = set(model.parameters)
        held = [
            power
            for part in monomials(model.formula)
            for power in part.powers
            if power[0].free & parameters
        ]
        if len(held) == len(parameters) and all(base in parameters for base, _ in held):
            return model.formula
        return add(model.offset, *map(self.arithmetic.times, model.linear, model.basis))

    @cached_property
    def target(self) -> Term:
        """What the parameters' terms have to match in a row."""
        return self.at_row(less(self.model.response, self.model.offset))

    @cached_property
    def residual(self) -> Term:
        return self.at_row(less(self.model.response, self.formula))

    @cached_property
    def penalised(self) -> tuple[Share, ...]:
        varying = tuple(share for share in self.shares if share.column != ONE)
        return () if self.strength == ZERO else varying or self.shares

    def over_terms(self, terms: Iterable[Term]) -> Term:
        """The total of one term for each share, which for a series is a sum of symbolic length."""
        total = add(*terms)
        if self.model.series and total != ZERO:
            over = self.model.series.over
            return Sum(over, at_row(Sum(self.each[0], total), over.index))
        return total

    def penalty(self, values: Iterable[Term]) -> Term:
        return mul(self.strength, self.over_terms(Pow(value, TWO) for value in values))

    @cached_property
    def error(self) -> Definition:
        penalty = self.penalty(share.parameter for share in self.penalised if self.model.is_linear)
        return Definition(self.error_name, add(self.squares(self.residual), penalty))

    def built_error(self) -> Definition:
        """The error as SymPy builds it from the model. The kernel checks that it is `error`."""
        import sympy

        from derive.bridge import Glossary

        glossary = Glossary(closed=lambda term: not isinstance(term, Add))
        weight, measured, predicted = (
            glossary.expr(self.at_row(term))
            for term in (self.weight, self.model.response, self.formula)
        )
        square = glossary.term(weight * sympy.Pow(measured - predicted, 2))
        penalty = self.penalty(share.parameter for share in self.penalised)
        built = add(Sum(self.rows, square), penalty)
        prove(Relation(built, "=", self.error.body))
        return Definition(self.error_name, built)

    @cached_property
    def signs(self) -> tuple[Relation, ...]:
        """What is assumed of the weights and the penalty."""
        weights = [Relation(self.weight, ">", ZERO, (self.rows,))] * (self.weight != ONE)
        return *weights, *[Relation(self.strength, ">", ZERO)] * (self.strength != ZERO)

    @cached_property
    def context(self) -> Context:
        return Context([self.error, *self.signs]).about(self.error_name)

    def slope(self, parameter: Sym | Entry) -> Derivative:
        return Derivative(self.error_name, (parameter,))

    @cached_property
    def stationary(self) -> tuple[Relation, ...]:
        """That each derivative of the error is zero."""
        slopes = (self.slope(share.parameter) for share in self.shares)
        return tuple(Relation(slope, "=", ZERO, self.each) for slope in slopes)

    def vanishing(self, share: Share) -> Term:
        """The factor that the share's derivative has beyond its normal equation."""
        return self.arithmetic.times(neg(TWO), share.scale)

    def pull(self, share: Share) -> Term:
        """What the penalty adds to this share's normal equation."""
        pull = Monomial.of(mul(self.strength, share.parameter)) / Monomial.of(share.scale)
        return self.arithmetic.written(pull) if share in self.penalised else ZERO
