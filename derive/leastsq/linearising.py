"""The linear forms of a model: found by search, checked by the kernel, named by the catalogue."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from derive.errors import DeriveError
from derive.kernel import Context, Exhausted, Rejected, Theorem, budget
from derive.leastsq.catalogue import entries, slug
from derive.leastsq.forms.axes import fingerprint
from derive.leastsq.forms.products import Products, size
from derive.leastsq.forms.solving import solutions
from derive.leastsq.forms.straightening import Search, Straight
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Known, Model, read_model, symbols_of
from derive.reading import read_term
from derive.search import Unproved, follows, prove
from derive.steps import Link
from derive.terms import ZERO, Definition, Relation, Sym, Term, add, mul

WORK = 3_000_000  # for the search, in the kernel's units
MAX_FORMS = 6


def linearise(
    model: str | Model, x: str | Sequence[str] | None = None, known: Known = ()
) -> list[LinearForm]:
    """The ways to plot a model as a straight line, simplest first.

    A model from the catalogue that needs one more known constant gets it.
    """
    read = read_model(model, x, known)
    forms = _forms(read)
    return list(forms) if forms or model is read or not read.name else forms_if_known(read)


def forms_if_known(model: Model) -> list[LinearForm]:
    """The forms that the model has once one of its parameters is known, such as a plateau."""
    others = map(model.knowing, () if model.is_linear else model.parameters)
    return list(next(filter(None, map(_forms, others)), ()))


def find_form(model: Model, name: str) -> LinearForm:
    """The form with this name, or with this place in the list."""
    forms = _forms(model)
    for place, form in enumerate(forms, 1):
        if slug(name) in (form.name, str(place)):
            return form
    if forms:
        names = ", ".join(form.name for form in forms)
        raise DeriveError(f"{model} has no linear form called {name!r}, only {names}")
    extra = [s.name for form in forms_if_known(model)[:1] for s in form.model.known][-1:]
    hint = "".join(f", unless you give --known {symbol}=VALUE" for symbol in extra)
    raise DeriveError(f"no linear form of {model} was found{hint}")


@lru_cache(maxsize=16)
def _forms(model: Model) -> tuple[LinearForm, ...]:
    if model.series or len(model.parameters) > 2:
        return ()  # a slope and an intercept cannot tell three parameters apart
    forms: dict[object, LinearForm] = {}
    titles = _titles(model)
    for straight in _candidates(model):
        axes = fingerprint(model, straight.y), fingerprint(model, straight.x)
        if axes not in forms and len(forms) < MAX_FORMS:
            with suppress(Unproved, Rejected, Exhausted):
                form, title = _checked(model, straight), titles.get(axes, "")
                forms[axes] = replace(form, name=slug(title) or str(len(forms) + 1), title=title)
    return tuple(forms.values())


def _candidates(model: Model) -> list[Straight]:
    found: list[Straight] = []
    with suppress(Exhausted), budget(WORK):
        found.extend(Search(model))

    def plainness(straight: Straight) -> tuple[int, ...]:
        (a, b), (c, d) = size(straight.y), size(straight.x)
        return a + c, b + d, b, len(straight.working.moves)

    return sorted(found, key=plainness)


def _titles(model: Model) -> dict[object, str]:
    """The catalogue's titles, by the fingerprints of their axes."""
    listed = entries()[model.name].forms if model.name else {}
    return {
        tuple(fingerprint(model, read_term(axis)) for axis in axes): title
        for title, axes in listed.items()
    }


def _checked(model: Model, straight: Straight) -> LinearForm:
    """The form, if the kernel proves each of its lines and its way back."""
    moves = straight.working.moves
    m = model.letter("m", "M", "s", "u")
    b = model.letter("b", "B", "q", "w", taken=[m])
    sides = {m: straight.slope, b: straight.intercept}
    fitted = {s: term for s, term in sides.items() if not term.free.isdisjoint(model.parameters)}
    slope, intercept = (s if s in fitted else sides[s] for s in (m, b))
    line = replace(
        model, response=straight.y, formula=add(mul(slope, straight.x), intercept),
        parameters=tuple(fitted), spec="", name="", title="",
    )  # fmt: skip
    needs = [need for move in moves for need in move.needs]
    lines = [model.equation, *(move.line for move in moves)]
    conditions = _fewest(
        model, [*(c for one in lines for c in Context().conditions_of(one)), *needs]
    )
    definitions = [Definition(letter, term) for letter, term in fitted.items()]
    back, signs = _way_back(model, definitions, conditions)
    conditions = _fewest(model, [*conditions, *signs])
    context = Context([*conditions, model.equation])
    theorem, steps = prove(model.equation, context), []
    for move in moves:
        assert isinstance(move.line, Relation)
        theorem = prove(move.line, context, [theorem])
        steps.append(Link(theorem, move))
    written = Relation(straight.y, "=", add(mul(straight.slope, straight.x), straight.intercept))
    if theorem.statement != written:
        prove(written, context, [theorem])
    return LinearForm(
        model, "", "", straight.x, straight.y, straight.slope, straight.intercept, m, b, line,
        {p: t.statement.right for p, t in zip(model.parameters, back, strict=True)},
        back, tuple(steps), theorem, conditions,
    )  # fmt: skip


def _way_back(
    model: Model, definitions: list[Definition], conditions: Sequence[Relation]
) -> tuple[tuple[Theorem, ...], list[Relation]]:
    """Each parameter from the slope and the intercept, and what has to be assumed for that."""
    letters = [definition.name for definition in definitions]
    products = Products([*symbols_of(model.formula), *letters], signed=letters)
    equations = [(definition.body, definition.head) for definition in definitions]
    given = [c for c in conditions if c.free.isdisjoint(model.columns)]
    with budget(WORK):
        found = next(solutions(products, equations, model.parameters), None)
    if found is None:
        raise Rejected("the slope and the intercept do not give the parameters")
    claims = [Relation(parameter, "=", found[parameter]) for parameter in model.parameters]
    named = Context(definitions)
    written = [c for claim in claims for c in named.conditions_of(claim)]
    needed = list(_fewest(model, [*given, *map(named.meaning.relation, written)]))
    for claim in claims:
        # An even root gives the positive one of two values.
        if not follows(claim, named.given(*needed)):
            needed += [Relation(p, ">", ZERO) for p in model.parameters]
    context = named.given(*needed)
    return tuple(prove(claim, context) for claim in claims), needed


def _fewest(model: Model, conditions: Iterable[Relation]) -> tuple[Relation, ...]:
    """The conditions, factor by factor, without those that the simpler ones make evident."""
    products = Products(symbols_of(*model.equation.terms))

    def factors(condition: Relation) -> Iterator[Relation]:
        if condition.op != "≠":
            yield condition
            return
        for base, _ in products.of(condition.left).powers:
            yield Relation(base, "≠", ZERO)

    def order(condition: Relation) -> object:
        return size(condition.left), ">≥≠".index(condition.op)

    kept, context = [], Context()
    for condition in sorted(dict.fromkeys(f for c in conditions for f in factors(c)), key=order):
        core = context.meaning.relation(condition)
        if not context.algebra.holds(core):
            kept.append(condition)
            context.algebra.learn(core)
    return tuple(sorted(kept, key=lambda c: c.free.isdisjoint(model.columns)))
