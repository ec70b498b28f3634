"""Worked examples, redone as a student would from the numbers on the page."""

import re
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import curve_fit

from derive import DeriveError
from derive.fitting import Choices, load
from derive.handouts import Handout
from derive.handouts.document import Chain, Document, Estimates, Figure, Part, Result, Table, walk
from derive.handouts.example import Example, worked_example
from derive.handouts.example.numerals import exactly, numeral
from derive.handouts.figures import curves, error_surface
from tests.oracle import holds, value

X = np.array([1.2, 2.0, 3.7, 5.1, 7.3, 9.9])
Y = np.array([2.31, 3.17, 7.72, 10.96, 20.41, 33.38])
DATA = {"x": X, "y": Y}
ONE = np.ones(6)


def of_kind(kind, blocks):
    return [block for block in walk(blocks) if isinstance(block, kind)]


def answers(blocks):
    """The value at the end of each parameter's working, in the model's order."""
    working = of_kind(Part, blocks)[0].solution
    found = {c.steps[0].statement.left: c.steps[-1].statement for c in of_kind(Chain, working)}
    found |= {t.statement.left: t.statement for r in of_kind(Result, working) for t in r.theorems}
    names = [estimate.name for estimate in of_kind(Estimates, working)[0].estimates]
    return {name.name: float(value(found[name].right, {})) for name in names}


def cell(words):
    return value(words[0], {})


def four_digits(values):
    return [float(f"{v:.4g}") for v in values]


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize(
    "model, design, target",
    [
        ("y = m x + b", [X, ONE], Y),
        ("y = a + b x + c x^2", [ONE, X, X**2], Y),
        ("y = a + b x + c x^2 + d x^3 + q x^4", [X**k for k in range(5)], Y),
        (r"\ln y = p + q/x", [ONE, 1 / X], np.log(Y)),
        (r"y = c - \frac{1}{2} g x^2 + 3 x", [ONE, -(X**2) / 2], Y - 3 * X),
        (r"y = a \sin x + b \sqrt{x} + c", [np.sin(X), np.sqrt(X), ONE], Y),
    ],
)
def test_the_answers_are_the_least_squares_fit(model, design, target, centred):
    blocks = worked_example(model, DATA, centred)
    best = np.linalg.lstsq(np.transpose(design), target)[0]
    assert list(answers(blocks).values()) == four_digits(best)
    for theorem in Document("", blocks).theorems():
        assert holds(theorem.statement, {}, theorem.context.definitions)
    sums = of_kind(Table, blocks)[1]
    for k, total in enumerate(sums.totals[1:], 1):
        assert not total or cell(total) == sum(cell(row[k]) for row in sums.rows)


def test_the_printed_totals_give_the_printed_answers_far_from_the_origin():
    x = [293.15, 298.15, 303.15, 308.15, 313.15]
    blocks = worked_example(
        r"\ln y = a + b/x", {"x": x, "y": [1.1, 1.6, 2.2, 3.1, 4.2]}, centred=False
    )
    totals = map(cell, of_kind(Table, blocks)[1].totals[-4:])
    u, v, uu, uv = (total / 10**k for total, k in zip(totals, (3, 0, 5, 3), strict=True))
    slope = (5 * uv - u * v) / (5 * uu - u**2)
    assert list(answers(blocks).values()) == four_digits([float((v - slope * u) / 5), float(slope)])


@pytest.mark.parametrize("model", ["k = A e^{-B/T}", r"\ln k = a - B/T"])
def test_sums_that_would_cancel_are_taken_about_the_means(model):
    t, k = np.array([273, 298, 318, 338]), np.array([7.87e-7, 3.46e-5, 4.98e-4, 4.87e-3])
    blocks = worked_example(model, {"T": t, "k": k})
    sums = of_kind(Table, blocks)[1]
    assert answers(blocks)["B"] == round(-np.polyfit(1 / t, np.log(k), 1)[0])
    assert max(len(re.sub(r"\D", "", str(c[0]))) for row in sums.rows for c in row[3:]) <= 6
    assert str(sums.header[3][0]) == "10³ uᵢ"
    assert [cell(row[3]) for row in sums.rows] == pytest.approx(1000 / t, 1e-3)


def test_a_header_that_holds_a_function_is_one_name():
    data = {"income": X, "foodexp": Y}
    found = answers(worked_example(r"\ln(foodexp) = a + b \ln(income)", data))
    assert [found["b"], found["a"]] == four_digits(np.polyfit(np.log(X), np.log(Y), 1))


def test_weights_and_a_penalty():
    data = {"x": [0, 1, 2, 3], "y": [1, 3, 4, 10]}
    weighted = Example(*load("line", data, choices=Choices(sigma=[1, 1, 1, 2])))
    assert list(answers([*weighted.blocks()]).values()) == four_digits([83 / 38, 27 / 38])
    slope = 14 / (5 + 2)  # the centred sums, with the penalty added to Sxx
    ridge = Example(*load("line", data), penalty=2)
    assert answers([*ridge.blocks()]) == {"m": slope, "b": 4.5 - 1.5 * slope}


def test_each_linear_form_stands_beside_the_true_fit():
    x, y = np.array([0.5, 1, 2, 4, 8, 16]), np.array([1.9, 3.4, 4.9, 6.8, 7.9, 9.0])
    blocks = worked_example(r"y = \frac{V x}{K + x}", {"x": x, "y": y})
    slope, intercept = np.polyfit(1 / x, 1 / y, 1)
    assert list(answers(blocks).values()) == four_digits([1 / intercept, slope / intercept])
    *forms, best = of_kind(Table, blocks)[-1].rows
    truth = curve_fit(lambda x, top, half: top * x / (half + x), x, y)[0]
    assert [float(cell(c)) for c in best[3:5]] == four_digits(truth)
    assert all(cell(form[-1]) > cell(best[-1]) for form in forms)
    assert len(of_kind(Figure, blocks)[0].plots) == len(forms) == 4


@pytest.mark.parametrize(
    "model, across, back",
    [
        ("y = a e^{b x}", X, lambda m, c: [np.exp(c), m]),
        ("y = a x^b", np.log(X), lambda m, c: [np.exp(c), m]),
        ("y = a 2^{x/T}", X, lambda m, c: [np.exp(c), np.log(2) / m]),
    ],
)
def test_a_way_back_through_logarithms_is_never_called_exact(model, across, back):
    blocks = worked_example(model, DATA)
    assert list(answers(blocks).values()) == four_digits(back(*np.polyfit(across, np.log(Y), 1)))
    assert all(estimate.error for estimate in of_kind(Estimates, blocks)[0].estimates)


def test_a_row_that_no_line_can_plot_is_left_out_of_the_lines_alone():
    x, y = np.array([0, 1, 3, 4, 9]), np.array([0.2, 5, 7.5, 8, 9])
    blocks = worked_example(r"y = \frac{V x}{K + x}", {"x": x, "y": y})
    slope, intercept = np.polyfit(1 / x[1:], 1 / y[1:], 1)
    assert list(answers(blocks).values()) == four_digits([1 / intercept, slope / intercept])
    assert "use the 4 rows" in str(Handout(Document("", blocks)))
    rss = np.sum((y - x / (slope + intercept * x)) ** 2)
    assert [float(cell(of_kind(Table, blocks)[-1].rows[0][-1]))] == four_digits([rss])


def test_a_form_that_the_data_rule_out_is_named():
    blocks = worked_example("y = a e^{k x}", {"x": [0, 1, 2, 3], "y": [-1, -2.1, -3.9, -8.2]})
    assert re.search(r"ln y against x cannot be used.*row 1", str(Handout(Document("", blocks))))


@pytest.mark.parametrize(
    "model, across, up, stretch, back",
    [
        (r"y = \frac{V x}{K + x}", 1 / X, 1 / Y, 1 / Y**2, lambda m, c: [1 / c, m / c]),
        ("y = a e^{b x}", X, np.log(Y), 1 / Y, lambda m, c: [np.exp(c), m]),
    ],
)
def test_weights_are_carried_to_a_forms_axis(model, across, up, stretch, back):
    sigma = np.array([0.1, 0.3, 0.2, 0.5, 0.4, 0.9])
    blocks = worked_example(model, DATA, sigma=sigma)
    wanted = four_digits(back(*np.polyfit(across, up, 1, w=1 / (sigma * stretch))))
    assert list(answers(blocks).values()) == wanted
    assert [float(cell(c)) for c in of_kind(Table, blocks)[-1].rows[0][3:5]] == wanted


def test_a_sine_over_several_periods_is_not_straightened():
    blocks = worked_example(r"y = \sin(k x + p)", {"x": X, "y": np.sin(X + 0.3).round(2)})
    assert not of_kind(Chain, blocks) and len(of_kind(Estimates, blocks)) == 1


@pytest.mark.parametrize("model", ["langmuir", "y = a x^b", r"y = a + b \ln x + c/x"])
def test_no_number_is_longer_than_a_calculator_shows(model):
    page = str(Handout(Document("", worked_example(model, {"x": X, "y": np.sqrt(Y).round(2)}))))
    assert max(len(n.replace(".", "").lstrip("0")) for n in re.findall(r"[0-9.]+", page)) <= 10


def test_a_long_table_is_shortened_and_totals_every_row():
    x = np.arange(500)
    data, sums = of_kind(Table, worked_example("line", {"x": x, "y": x % 7}))
    assert len(data.header) < 12 and len(sums.rows) < 12
    assert cell(sums.totals[-1]) == x @ (x % 7)


def test_data_that_fix_no_slope_are_refused():
    with pytest.raises(DeriveError, match="determine"):
        worked_example("line", {"x": [0.1] * 3, "y": [1, 2, 3]})


@pytest.mark.parametrize(
    "number, rounded, exact",
    [
        ("2.5", "2.5", "2.5"),
        ("2.50004", "2.500", "2.50004"),
        ("-1.2345", "−1.235", "−1.2345"),
        ("2/3", "0.6667", "2/3"),
        ("123456.7", "1.235 · 10⁵", "123456.7"),
        ("0.000000123456", "1.235 · 10⁻⁷", "1.23456 · 10⁻⁷"),
        ("0.999998", "1.000", "0.999998"),
        ("0", "0", "0"),
    ],
)
def test_numerals(number, rounded, exact):
    assert (str(numeral(Fraction(number))), str(exactly(Fraction(number)))) == (rounded, exact)


def test_each_contour_keeps_to_one_error():
    *contours, minimum = error_surface("line", DATA).plots[0].series
    assert minimum.points[0] == pytest.approx(np.polyfit(X, Y, 1))
    assert len(contours) >= 5
    for contour in contours:
        errors = [((Y - m * X - b) ** 2).sum() for m, b in contour.points]
        assert np.ptp(errors) < 0.02 * errors[0]


def test_curves_leave_out_what_is_undefined():
    (graph,) = curves({"root": r"\sqrt{x}"}, "x", (-1, 4)).plots[0].series
    assert all(y**2 == pytest.approx(x) for x, y in graph.points) and graph.points[-1] == (4, 2)
