"""The linear forms of a model: found by search, checked by the kernel, named by the catalogue."""

from collections.abc import Sequence
from functools import lru_cache

from derive.errors import DeriveError
from derive.leastsq.catalogue import slug
from derive.leastsq.linear_form import Forms, LinearForm
from derive.leastsq.model import Known, Model, read_model


def linearise(model: str | Model, x: str | Sequence[str] | None = None, known: Known = ()) -> Forms:
    """The ways to plot a model as a straight line, simplest first.

    A name from the catalogue that needs one more known constant gets it.
    """
    read = read_model(model, x, known)
    forms = _forms(read)
    if not forms and isinstance(model, str) and read.name:
        return Forms(read, forms_if_known(read))
    return Forms(read, forms)


def forms_if_known(model: Model) -> list[LinearForm]:
    """The forms that the model has once one of its parameters is known, such as a plateau.

    Nobody asked for them, so they have to hold along the whole curve.
    """
    others = map(model.knowing, () if model.is_linear else model.parameters)
    whole = ([form for form in _forms(other) if not form.on_one_branch] for other in others)
    return next(filter(None, whole), [])


def find_form(model: Model, name: str) -> LinearForm:
    """The form with this name, or the start of it, or this place in the list."""
    forms = _forms(model)
    exact = [form for k, form in enumerate(forms, 1) if slug(name) in (form.name, str(k))]
    if len(found := exact or [form for form in forms if form.name.startswith(slug(name))]) == 1:
        return found[0]
    if forms:
        names = ", ".join(form.name for form in forms)
        raise DeriveError(f"{model} has no linear form called {name!r}, only {names}")
    extra = Forms(model, forms_if_known(model)).taken_as_known
    hint = f", unless you give --known {extra.name}=VALUE" if extra else ""
    raise DeriveError(f"no linear form of {model} was found{hint}")


@lru_cache(maxsize=16)
def _forms(model: Model) -> tuple[LinearForm, ...]:
    if model.series or len(model.parameters) > 2:
        return ()  # a slope and an intercept cannot tell three parameters apart
    from derive.leastsq.forms.finding import checked_forms  # SymPy loads only if it is needed

    return checked_forms(model)
