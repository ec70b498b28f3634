"""The C under real compilers: any flags, C++, and microcontrollers."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from derive import codegen

VERSIONS = sorted(Path("/usr/bin").glob("clang-[0-9][0-9]"))
NEWEST = os.environ.get("CLANG") or str(VERSIONS[-1] if VERSIONS else "clang")
WARNINGS = "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Wdouble-promotion"
X, Y = np.array([[0.5, 1, 2, 4, 9, 15], [3.2, 5.1, 6.5, 8.1, 8.9, 9.5]])
LANGMUIR = curve_fit(lambda x, q, k: q * k * x / (1 + k * x), X, Y, xtol=1e-14, ftol=1e-14)[0]

CALLER = r"""
#define LINE_HEADER_ONLY
#define CURVE_HEADER_ONLY
#define POWER_HEADER_ONLY
#include <stdio.h>
#include <stdlib.h>
#include "line.c"
#include "line.c"
#include "curve.c"
#include "power.c"
int main(void) {
    const double x[] = {0.5, 1, 2, 4, 9, 15}, u[] = {0, 1, 4, 9}, v[] = {0, 3, 6, 9};
    double y[] = {3.2, 5.1, 6.5, 8.1, 8.9, 9.5}, t[6], w[6];
    line_result line; curve_result curve; power_result power;
    for (int i = 0; i < 6; i++) t[i] = 1.7e9 + i, w[i] = 3 * t[i] + 0.25 + (i % 5 ? -1 : 2);
    printf("%d ", line_fit(6, t, w, &line) + curve_fit(6, x, y, &curve));
    printf("%d ", power_fit(4, u, v, &power));
    printf("%.17g %.17g %.17g %.17g ", line.b, curve.Gamma_max, curve.K, power.b);
    y[2] = strtod("nan", NULL);
    printf("%d %d ", line_fit(6, x, y, &line), curve_fit(6, x, y, &curve));
    y[2] = strtod("inf", NULL);
    printf("%d %d", line_fit(6, x, y, &line), curve_fit(6, x, y, &curve));
}
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("flags")
    models = {"line": "line", "curve": "langmuir", "power": "y = a x^b"}
    for name, model in models.items():
        codegen(model, folder / f"{name}.c")
    (folder / "main.c").write_text(CALLER)
    run("gcc", "-c", folder / "main.c", "-o", folder / "main.o")
    return [folder / f"{name}.c" for name in models]


@pytest.mark.parametrize(
    ("compiler", "flags", "compiles"),
    [
        ("gcc", "-O3 -march=native -ffast-math", True),
        ("gcc", "-O1 -ffinite-math-only", True),
        ("gcc", "-O1 -fsingle-precision-constant", False),
        ("clang", "-O2 -march=native -ffast-math -fno-finite-math-only", True),
        (NEWEST, "-O2 -march=native -ffast-math -fno-finite-math-only", True),
        (NEWEST, "-O0 -w -ffast-math", True),
        (NEWEST, "-O2 -ffast-math", False),
        (NEWEST, "-O1 -w -fno-honor-nans", False),
        (NEWEST, "-O1 -w -fno-honor-infinities", False),
    ],
)
def test_right_under_any_flags_or_not_compiled(sources, run, compiler, flags, compiles):
    folder = sources[0].parent
    done = subprocess.run(
        [compiler, *flags.split(), "-c", *sources], cwd=folder, capture_output=True
    )
    assert (done.returncode == 0) == compiles, done.stderr
    if compiles:
        run("gcc", *folder.glob("*.o"), "-o", folder / "main", "-lm")
        printed = [*map(float, run(str(folder / "main")).split())]
        assert_allclose(printed, [0, 0, 0.25, *LANGMUIR, 0.5, 2, 2, 2, 2], rtol=1e-7)
        assert printed[2] == pytest.approx(0.25, rel=1e-12)


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        (r"y = I x^2 + \mathrm{class} \cdot x + b", {"streaming": True}),
        (r"I = I_0 e^{-x/t_{1/2}} + \mathrm{complex}", {"many": True}),
        (r"y = I \sin(k x + p) + \frac{b}{1 + c x + x^2}", {}),
        (r"y = a \Phi(\frac{x - m}{s})", {"single": True}),
    ],
)
def test_no_warnings_as_cpp_or_beside_complex_h(tmp_path, run, spec, options):
    codegen(spec, source := tmp_path / "made.c", **options)
    run("gcc", "-std=c99", "-include", "complex.h", *WARNINGS, "-fsyntax-only", source)
    for compiler in "g++", NEWEST:
        run(compiler, "-x", "c++", "-std=c++11", *WARNINGS, "-fsyntax-only", source)


CORTEX = "-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard", "-Os"


@pytest.mark.parametrize(
    ("model", "code", "stack"), [("line", 1500, 256), ("langmuir", 6000, 1000)]
)
def test_floats_are_small_on_a_cortex(tmp_path, run, model, code, stack):
    codegen(model, source := tmp_path / "made.c", single=True)
    made = source.with_suffix(".o")
    run("arm-none-eabi-gcc", *CORTEX, *WARNINGS, "-fcallgraph-info=su", "-c", source, "-o", made)
    assert int(run("arm-none-eabi-size", made).split()[6]) < code
    assert "__aeabi_d" not in run("arm-none-eabi-nm", made)
    graph = source.with_suffix(".ci").read_text()
    frames = dict(re.findall(r'title: "([^"]+)" label: "[^"]*\\n(\d+) bytes', graph))
    calls = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    def deepest(name):
        below = (deepest(callee) for caller, callee in calls if caller == name)
        return int(frames.get(name, 0)) + max(below, default=0)

    assert 100 < max(map(deepest, frames)) < stack


SKETCH = r"""
#define LINE_HEADER_ONLY
#define CURVE_HEADER_ONLY
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <stdlib.h>
#include "line.c"
#include "curve.c"
static void say(float value) {
    char text[20];
    dtostre(value, text, 7, 0);
    for (const char *c = text;; c++) {
        while (!(UCSR0A & 1 << UDRE0)) {}
        UDR0 = *c ? *c : '\n';
        if (!*c) break;
    }
}
int main(void) {
    static const float x[] = {0.5, 1, 2, 4, 9, 15}, y[] = {3.2, 5.1, 6.5, 8.1, 8.9, 9.5};
    static float millis[50], reading[50];
    line_result line; curve_result curve;
    UCSR0B = 1 << TXEN0;
    for (int i = 0; i < 50; i++) millis[i] = 86400000L + 1000L * i, reading[i] = i * 7 % 5 + 2 * i;
    say(line_fit(50, millis, reading, &line));
    say(line.m); say(line.b); say(line.standard_errors.m); say(line_predict(&line, 86420000L));
    say(curve_fit(6, x, y, &curve)); say(curve.Gamma_max); say(curve.K);
    while (!(UCSR0A & 1 << TXC0)) {}
    cli(); sleep_enable(); sleep_cpu();
}
"""


def test_floats_run_on_an_avr(tmp_path, run):
    codegen("line", tmp_path / "line.c", single=True)
    codegen("langmuir", tmp_path / "curve.c", single=True)
    (tmp_path / "main.c").write_text(SKETCH)
    avr, made = ("avr-gcc", "-std=gnu99", "-mmcu=atmega328p", "-Os"), tmp_path / "main.elf"
    run(*avr, *tmp_path.glob("*.c"), "-o", made, "-lm")
    simulator = ["simavr", "-m", "atmega328p", "-f", "16000000", made]
    done = subprocess.run(simulator, capture_output=True, text=True, timeout=120)
    printed = [*map(float, re.findall(r"-?\d\.\d{7}e[-+]\d\d", done.stdout + done.stderr))]
    i = np.arange(50)
    (m, b), covariance = np.polyfit(1000 * i, i * 7 % 5 + 2 * i, 1, cov=True)
    line = m, b - m * 86_400_000, covariance[0, 0] ** 0.5, b + m * 20_000
    assert_allclose(printed, [0, *line, 0, *LANGMUIR], rtol=2e-5)

    codegen("line", tmp_path / "line.c")
    refusal = subprocess.run([*avr, "-c", tmp_path / "line.c"], capture_output=True, text=True)
    assert refusal.returncode and "--float" in refusal.stderr
