"""A model's linear forms: the plainest of those proposed that the kernel accepts."""

from contextlib import suppress
from dataclasses import replace

from derive.kernel import Exhausted, Rejected, budget
from derive.leastsq.catalogue import entries, slug
from derive.leastsq.forms.axes import fingerprint
from derive.leastsq.forms.checking import Checker
from derive.leastsq.forms.products import WORK, size
from derive.leastsq.forms.straightening import Straight, straightened
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.reading import read_term
from derive.search import Unproved

MAX_FORMS = 6


def checked_forms(model: Model) -> tuple[LinearForm, ...]:
    forms: dict[object, LinearForm] = {}
    titles, checker = _titles(model), Checker(model)
    for straight in (candidates := _candidates(model)):
        compared = titles or candidates[1:]
        axes = tuple(fingerprint(model, axis) for axis in (straight.y, straight.x) if compared)
        if axes not in forms and len(forms) < MAX_FORMS:
            with suppress(Unproved, Rejected, Exhausted), budget(WORK):
                form, title = checker.checked(straight), titles.get(axes, "")
                forms[axes] = replace(form, name=slug(title) or str(len(forms) + 1), title=title)
    return tuple(forms.values())


def _candidates(model: Model) -> list[Straight]:
    found: list[Straight] = []
    with suppress(Exhausted, Rejected), budget(WORK):
        found.extend(straightened(model))

    def plainness(straight: Straight) -> tuple[int, ...]:
        (a, b), (c, d) = size(straight.y), size(straight.x)
        return a + c, b + d, b, len(straight.lines)

    return sorted(found, key=plainness)


def _titles(model: Model) -> dict[object, str]:
    """The catalogue's titles, by the fingerprints of their axes."""
    listed = entries()[model.name].forms if model.name else {}
    return {
        tuple(fingerprint(model, read_term(axis)) for axis in axes): title
        for title, axes in listed.items()
    }
