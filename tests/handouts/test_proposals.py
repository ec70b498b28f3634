"""SymPy does five jobs. Each is made to lie, and the kernel lets no lie reach a page."""

import pytest
import sympy

import derive
from derive import DeriveError
from derive.leastsq import linearising
from derive.leastsq.forms import groupings


def lying(monkeypatch, home, name, distort):
    honest, calls = getattr(home, name), []

    def liar(*args, **options):
        calls.append(args)
        return distort(honest(*args, **options))

    monkeypatch.setattr(home, name, liar)
    return calls


@pytest.fixture(autouse=True)
def forgetting():
    linearising._forms.cache_clear()
    yield
    linearising._forms.cache_clear()


class Cubing(type):
    """Stands in for `sympy.Pow`, as a class and as a maker."""

    def __call__(cls, base, exponent):
        return base ** (exponent + 1)

    def __instancecheck__(cls, expr):
        return expr.is_Pow


def test_a_wrong_error_function(monkeypatch):
    monkeypatch.setattr(sympy, "Pow", Cubing("Pow", (), {}))
    with pytest.raises(DeriveError, match=r"³ = .*² is false"):
        derive.worksheet("line")


@pytest.mark.parametrize(
    ("job", "name", "distort"),
    [
        ("derivative", "diff", lambda slope: 2 * slope),
        ("solution", "linsolve", lambda found: {(-m, b) for m, b in found}),
        ("sum of squares", "solve", lambda roots: [root * 0 for root in roots]),
    ],
)
def test_a_lie_stops_the_lines_worksheet(monkeypatch, job, name, distort):
    calls = lying(monkeypatch, sympy, name, distort)
    if job == "sum of squares":  # and the factor that goes with the wrong centre
        honest = sympy.cancel
        monkeypatch.setattr(
            sympy, "cancel", lambda ratio: honest(ratio) if not calls else sympy.S(2)
        )
    with pytest.raises(DeriveError, match="is false"):
        derive.worksheet("line")
    assert calls


def test_a_wrong_derivative_stops_a_lesson(monkeypatch):
    lying(monkeypatch, sympy, "diff", lambda slope: slope + 1)
    with pytest.raises(DeriveError, match="is false"):
        derive.Lesson("").chain(r"\frac{d}{dt} e^{k t}", derive.rules.differentiate)


def test_a_wrong_rearrangement_gives_no_form(monkeypatch):
    assert len(derive.linearise("langmuir")) == 4
    linearising._forms.cache_clear()
    matrix = type(groupings.sympy.Matrix([[1]]).to_DM())
    calls = lying(monkeypatch, matrix, "lu_solve", lambda shares: shares * sympy.diag(
        *range(1, shares.shape[1] + 1)).to_DM(sympy.QQ).to_dense())  # fmt: skip
    assert derive.linearise("langmuir") == [] and calls


def test_a_wrong_way_back_gives_no_form(monkeypatch):
    calls = lying(monkeypatch, sympy, "solve_linear", lambda found: (found[0], 2 * found[1]))
    assert derive.linearise("langmuir") == [] and calls
