"""The generated files as files: names, warnings, the header, and what is refused."""

import pickle
import runpy
import shlex
import sys
import tracemalloc
from functools import reduce
from importlib import import_module

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from derive import DeriveError, codegen, linearise
from derive.cli import app
from derive.leastsq import read_model
from derive.programs import basis, load, proving
from derive.terms import neg

X = np.linspace(0.5, 3, 12)
# Keywords, library names, and names that the generated code uses for itself.
NAMED = [
    (
        r"y = \lambda + \gamma x + I x^2 + y_0 x^3 + n x^4",
        None,
        None,
        lambda x: 2 * (x**5 - 1) / (x - 1),
    ),
    (
        r"\sigma = \mathrm{int} \cdot n + \mathrm{rss} + \mathrm{new} \cdot n^2",
        "n",
        None,
        lambda n: 2 * (n + 1 + n * n),
    ),
    (
        r"i = \mathrm{row} \cdot e^{\mathrm{data} \cdot l} + \mathrm{BLOCK}",
        "l",
        {"data": 1},
        lambda u: 2 * np.exp(2 * u) + 2,
    ),
    (
        r"\mathrm{np} = \frac{\mathrm{span}}{\mathrm{out} + \mathrm{NAN}}",
        "out",
        None,
        lambda u: 2 / (u + 2),
    ),
    (
        r"y = a \operatorname{sgn}(x - 1) + b \sqrt[3]{x - 2} + c \log_{2} x",
        None,
        None,
        lambda x: 2 * (np.sign(x - 1) + np.cbrt(x - 2) + np.log2(x)),
    ),
]


@pytest.mark.parametrize(("spec", "x", "start", "curve"), NAMED)
def test_any_name_works(program, spec, x, start, curve):
    found = program(spec, x=x)(X, curve(X), start=start, at=[1.5])
    assert_allclose(found.parameters, 2, rtol=1e-10)
    assert_allclose(found.predicted, curve(1.5), rtol=1e-10)


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        (NAMED[0][0], {"streaming": True}),
        (r"y = a \gamma x", {"known": ["gamma=1.4"]}),
        ("y = x + b", {"streaming": True}),
        ("langmuir", {"form": "scatchard"}),
        ("y = e^{-k x}", {"many": True}),
        (r"y = a \sin(k x + p) + \frac{b}{1 + c x + x^2}", {}),
        (r"y = \frac{a x^h}{K^h + x^h} + c", {}),
    ],
)
def test_no_warnings(tmp_path, run, spec, options):
    for name in ("a.py", "2 fits.c"):
        codegen(spec, tmp_path / name, **options)
    ruff = sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", tmp_path / "a.py"
    pytest.importorskip("ruff")
    run(*ruff)
    run(*ruff, "--select", "E,F,W,B,UP", "--ignore", "E501")
    flags = "-std=c99", "-Wall", "-Wextra", "-pedantic", "-c", "-o", tmp_path / "a.o"
    run("gcc", "-O2", "-D_GNU_SOURCE", *flags, tmp_path / "2 fits.c")
    run("clang", *flags, tmp_path / "2 fits.c")


def test_two_c_fits_serve_as_their_own_headers(tmp_path, run):
    codegen("line", tmp_path / "line.c")
    codegen(r"y = a e^{k x}", tmp_path / "growth.c")
    (tmp_path / "main.c").write_text(r"""
        #define LINE_HEADER_ONLY
        #define GROWTH_HEADER_ONLY
        #include <stdio.h>
        #include "line.c"
        #include "growth.c"
        int main(void) {
            const double x[] = {0, 1, 2}, y[] = {3, 6, 12};
            line_result line;
            growth_result growth;
            if (line_fit(3, x, y, &line) || growth_fit(3, x, y, &growth)) return 1;
            printf("%g %g %g ", line.m, growth.a, growth_predict(&growth, 3));
            printf("%s", line_message(line_fit(1, x, y, &line)));
        }
    """)
    run("gcc", "-std=c99", *tmp_path.glob("*.c"), "-o", tmp_path / "main", "-lm")
    assert run(str(tmp_path / "main")) == "4.5 3 24 there are fewer rows than parameters"


@pytest.mark.parametrize(
    "words",
    [
        ["line", "--streaming", "-o", 'a\'b """.py'],
        ["langmuir", "--form", "eadie-hofstee", "-o", "fit.js"],
        ["k = A e^{-E_a/(R T)}\n", "--x", "T", "--known", "R=8.314e-7", "-o", "??.c"],
    ],
)
def test_the_header_has_the_command_that_makes_the_same_file(tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["codegen", *words]).exit_code == 0
    text = (path := tmp_path / words[-1]).read_text()
    path.unlink()
    command = shlex.split(text.splitlines()[0].partition("by: ")[2])
    assert CliRunner().invoke(app, command[1:]).exit_code == 0
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("line", {"output": "fit.rs"}, "has to end in one of .py, .c"),
        ("langmuir", {"streaming": True}, "more than one pass"),
        ("langmuir", {"form": "straight"}, "scatchard"),
        ("y = a x / R", {"known": ["R"]}, "R needs a value"),
        ("y = a x / R", {"known": ["R=0"]}, "defined only if R ≠ 0"),
        (r"y = \sum_{k=0}^{p} a_k x^k", {}, "number of terms is open"),
        (r"y = \sum_{k=0}^{41} a_k x^k", {}, "limit of 40"),
        ("y = a x!", {}, "cannot go into generated code"),
    ],
)
def test_refusals(spec, options, message):
    with pytest.raises(DeriveError, match=message):
        codegen(spec, **options)


def test_a_wrong_derivative_makes_no_code(monkeypatch):
    right = proving.derivative
    monkeypatch.setattr(proving, "derivative", lambda *args: neg(right(*args)))
    with pytest.raises(DeriveError, match="unproved"):
        codegen(r"y = a \sin(w x)")


def test_a_wrong_change_of_origin_makes_no_code(monkeypatch):
    monkeypatch.setattr(basis.Terms, "shifts", ((1, 2, 1), (0, 1, 1)))
    with pytest.raises(DeriveError, match="unproved"):
        codegen("y = a + b x + c x^2")


def test_every_form_of_a_model_with_one_parameter():
    model, u = read_model(r"v = \frac{f u}{u - f}", "u"), np.array([3.0, 4, 6, 9])
    for form in [None, *linearise(model)]:
        assert_allclose(load(model, form).fit(u, 2 * u / (u - 2)).f, 2, rtol=1e-13)


@pytest.mark.parametrize("origin", [0, 1e9])
def test_a_linear_fit_needs_constant_memory_and_leaves_its_input_alone(origin):
    fit, x = load(read_model("y = a x^2 + b x + c")).fit, origin + np.linspace(0, 9, 600_000)
    y = (x - origin) ** 2
    x.flags.writeable = y.flags.writeable = False
    tracemalloc.start()
    result = fit(x, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.a == pytest.approx(1, rel=1e-12)
    assert peak < x.nbytes / 2


def test_python_errors_and_warnings_say_what_is_wrong(tmp_path):
    codegen("langmuir", tmp_path / "a.py")
    made = runpy.run_path(str(tmp_path / "a.py"))
    for columns, options, message in [
        (([1, 2, 3], np.ma.masked_equal([1, 2, 3], 3)), {}, "row 2 .*NaN"),
        (([1, 2, 3], [1, 2]), {}, "one length"),
        (([1, 2, 3], [1, 2, 3j]), {}, "real numbers"),
        (([1, 2, 3], [1, 2, 2.5]), {"start": {"k": 1}}, "no parameter is called k"),
        (([1, 2, 3], [1, 2, 2.5]), {"start": [1]}, "a value for each"),
    ]:
        with pytest.raises(ValueError, match=message):
            made["fit"](*columns, **options)
    with pytest.warns(made["FitWarning"], match="barely fix K"):
        assert made["fit"]([4, 5, 7, 9, 12], [8, 9.4, 8.6, 9.7, 9.3]).weak == ("K",)


def test_accumulators_run_over_dask_partitions(tmp_path, monkeypatch):
    codegen("line", tmp_path / "streamed_line.py", streaming=True)
    monkeypatch.syspath_prepend(tmp_path)
    made = import_module("streamed_line")
    x = 1.7e9 + da.arange(60_000, chunks=7000, dtype=float)
    y = 2 * (x - 1.7e9) + da.sin(x)
    pieces = zip(x.to_delayed(), y.to_delayed(), strict=True)
    start = dask.delayed(lambda x, y: pickle.dumps(made.Accumulator().update(x, y)))
    sent = dask.compute(*(start(*piece) for piece in pieces))
    result = reduce(made.Accumulator.merge, map(pickle.loads, sent)).result()
    slope, level = np.polyfit(x.compute() - 1.7e9, y.compute(), 1)
    assert result.rows == 60_000
    assert_allclose(result[:2], [slope, level - slope * 1.7e9], rtol=1e-13)
