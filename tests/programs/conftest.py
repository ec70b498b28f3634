"""Generate a program, build it and call it, with one interface for the three languages."""

import ctypes
import json
import runpy
import shutil
import subprocess
import warnings
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from derive.leastsq import read_model
from derive.programs import codegen
from derive.programs.program import STATUSES

WARNINGS = "all", "extra", "pedantic", "shadow", "conversion", "double-promotion", "error"
STRICT = ["-std=c99", *(f"-W{warning}" for warning in WARNINGS)]


def run(*command, stdin=None):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def outcome(status, row=None, **found):
    found = {key: np.array(value, float) for key, value in found.items()}
    return SimpleNamespace(status=status, row=row, **found)


def python(path, names):
    module = SimpleNamespace(**runpy.run_path(str(path)))

    def fit(columns, sigma, start, at, pieces, key):
        status = "OK"
        try:
            if pieces:
                total = module.Accumulator()
                for piece in pieces:
                    rows = (column[piece] for column in columns)
                    own = None if sigma is None else sigma[piece]
                    total.merge(module.Accumulator().update(*rows, **{key: own}))
                result = total.result()
            else:
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    options = {"start": start} if start else {}
                    result = module.fit(*columns, **{key: sigma}, **options)
        except module.FitError as error:
            status, result = error.status, error.result
            if result is None:
                return outcome(status, error.row)
        return outcome(
            status, parameters=result[: len(names)], errors=result.standard_errors,
            covariance=result.covariance, rss=result.rss, r_squared=result.r_squared,
            chi_square=result.chi_square,
            centred=result.centred, weak=[name in result.weak for name in names],
            predicted=[result.predict(*point) for point in at],
        )  # fmt: skip

    return fit


def c(path, names, compiler=("gcc", "-O0")):
    run(*compiler, *STRICT, "-fPIC", "-c", path, "-o", path.with_suffix(".o"))
    run(compiler[0], "-shared", path.with_suffix(".o"), "-o", path.with_suffix(".so"), "-lm")
    library, count, double = ctypes.CDLL(str(path.with_suffix(".so"))), len(names), ctypes.c_double
    library.made_predict.restype = double
    layout = {
        "parameters": double * count, "errors": double * count,
        "covariance": double * count * count, "rss": double, "r_squared": double,
        "chi_square": double,
        "centred": ctypes.c_bool, "weak": ctypes.c_bool * count, "rows": ctypes.c_int64,
        "row": ctypes.c_int64, "curve": double * (4 * count + 1),
    }  # fmt: skip
    result = type("Result", (ctypes.Structure,), {"_fields_": list(layout.items())})

    def arrays(*columns):
        columns = [c if c is None else np.ascontiguousarray(c, float) for c in columns]
        return [c if c is None else c.ctypes.data_as(ctypes.c_void_p) for c in columns]

    def fit(columns, sigma, start, at, pieces, key):
        relative = "_relative" * (key == "weights")
        out, rows = result(), ctypes.c_size_t(len(columns[0]))
        place = ctypes.byref(out)
        if pieces:
            total = (double * 4000)()
            for piece in pieces:
                part, row = (double * 4000)(), ctypes.c_int64()
                own = arrays(*(c if c is None else c[piece] for c in (*columns, sigma)))
                rows = ctypes.c_size_t(len(columns[0][piece]))
                if status := library[f"made_update{relative}"](part, rows, *own, ctypes.byref(row)):
                    return outcome(list(STATUSES)[status], row.value)
                library.made_merge(total, part)
            status = library.made_result_of(total, place)
        elif start:
            values = [start.get(name, np.nan) for name in names]
            status = library[f"made_fit{relative}_from"](
                rows, *arrays(*columns, sigma, values), place
            )
        elif sigma is not None:
            weighted = library[f"made_fit{relative or '_weighted'}"]
            status = weighted(rows, *arrays(*columns, sigma), place)
        else:
            status = library.made_fit(rows, *arrays(*columns), place)
        found = {key: getattr(out, key) for key in list(layout)[:-3]}
        predicted = [library.made_predict(place, *map(double, point)) for point in at]
        row = out.row if out.row >= 0 else None
        return outcome(list(STATUSES)[status], row, predicted=predicted, **found)

    return fit


NODE = """
import { readFileSync } from "node:fs";
const made = await import(process.argv[1]);
const { columns, sigma, start, at, pieces, names, key } = eval(`(${readFileSync(0, "utf8")})`);
let status = "OK", row = null, result;
try {
  const total = pieces && new made.Accumulator();
  for (const piece of pieces ?? []) {
    const part = new made.Accumulator();
    part.update(...columns.map((c) => c.slice(...piece)), { [key]: sigma?.slice(...piece) });
    total.merge(structuredClone(part));
  }
  const options = { [key]: sigma, start: start ?? undefined };
  result = pieces ? total.result() : made.fit(...columns, options);
} catch (error) {
  if (!(error instanceof made.FitError)) throw error;
  ({ status, row, result } = error);
}
const found = result && {
  parameters: Object.values(result).slice(0, names.length),
  errors: Object.values(result.standard_errors),
  chi_square: result.chi_square,
  weak: names.map((name) => result.weak.includes(name)),
  predicted: at.map((point) => made.predict(result, ...point)),
  ...Object.fromEntries(["covariance", "rss", "r_squared", "centred"].map((k) => [k, result[k]])),
};
console.log(JSON.stringify({ status, row, ...found }));
"""


def javascript(path, names):
    def fit(columns, sigma, start, at, pieces, key):
        pieces = pieces and [(piece.start, piece.stop) for piece in pieces]
        job = {"columns": columns, "sigma": sigma, "start": start, "at": at, "pieces": pieces}
        stdin = json.dumps(job | {"names": names, "key": key}, default=np.ndarray.tolist)
        printed = run("node", "--input-type=module", "-e", NODE, path.as_uri(), stdin=stdin)
        return outcome(**json.loads(printed))

    return fit


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """`build(language, model, ...)(*columns, ...)`. `pieces` are slices to stream and merge."""

    @cache
    def built(language, spec, *compiler, form=None, streaming=False, x=None, known=()):
        path, model = (
            tmp_path_factory.mktemp("made") / f"made.{language}",
            read_model(spec, x, known),
        )
        codegen(model, path, form=form, streaming=streaming)
        names = [name.name for name in model.parameters]
        loader = {"py": python, "c": c, "mjs": javascript}[language]
        fit = loader(path, names, *[compiler] * bool(compiler))

        def call(*columns, sigma=None, weights=None, start=None, at=(), pieces=None):
            key, sigma = ("sigma", sigma) if weights is None else ("weights", weights)
            sigma = None if sigma is None else np.asarray(sigma)
            points = [np.atleast_1d(point) for point in at]
            return fit(
                [np.asarray(column) for column in columns], sigma, start, points, pieces, key
            )

        return call

    return built


@pytest.fixture(params=["py", "c", "mjs"])
def program(request, build):
    """`build`, in each language in turn."""
    return lambda spec, **options: build(request.param, spec, **options)


@pytest.fixture(name="run", scope="session")
def run_fixture():
    return run
