import pytest

from derive import DeriveError, Lesson, verify_files, worksheet
from derive.handouts import form_part
from derive.leastsq import find_form, linearise, read_model
from derive.leastsq.catalogue import entries
from derive.leastsq.distortion import distortion, predicted_name
from tests.oracle import check_theorem

OUTSIDE = [
    r"y = a \sin(k x) + c",
    r"n = \frac{m r}{b + r}",
    r"\ln y = a e^{-k x}",
    r"y = \frac{x}{y_k + x}",
    r"y = a \sqrt{x - b}",
]


def model_of(spec):
    return read_model(spec, "r" if spec.startswith("n =") else None)


@pytest.mark.parametrize("name", [name for name in entries() if not read_model(name).is_linear])
def test_each_curve_of_the_catalogue_has_a_worksheet(name):
    assert "Gauss-Newton" in str(worksheet(name))


@pytest.mark.parametrize(
    "spec", ["langmuir", "arrhenius", "weibull", "logistic", "gaussian", *OUTSIDE]
)
def test_the_worksheet_passes_verify(spec, tmp_path):
    worksheet(model_of(spec), output=tmp_path / "sheet.tex")
    report = verify_files([tmp_path / "sheet.tex"])
    assert report.exit_status == 0, str(report)


def test_every_theorem_holds_on_independent_evaluation():
    for theorem in worksheet("thin-lens", weighted=True).document.theorems():
        check_theorem(theorem)


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("michaelis-menten", ["1/(v² v̂²)", "(K_M + S)²/S²", "S²/(v² v̂²)", "(K_M + S)²/(K_M² S²)"]),
        ("exponential", ["1/ŷ²"]),
        ("elovich", ["1"]),
    ],
)
def test_what_each_form_minimises(name, weights):
    found = [distortion(form, predicted_name(form.model)).weight for form in linearise(name)]
    assert sorted(map(str, found)) == sorted(weights)


def test_a_wrong_expectation_stops_the_lesson():
    form = find_form(read_model("langmuir"), "scatchard")
    with pytest.raises(DeriveError, match="was expected"):
        form_part(Lesson(""), form, expect=r"\frac{\Gamma}{c} = K \Gamma_{\max} + K \Gamma")
