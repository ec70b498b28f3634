"""`derive fit`, and the options that pick data from a table."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from derive.cli.options import JsonOption, KnownOption, ModelArgument, XOption
from derive.cli.waiting import spinner
from derive.errors import DeriveError

if TYPE_CHECKING:
    from derive.fitting import Choices


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text)


Columns = Annotated[
    list[str] | None,
    _option("--column", "SYMBOL=COLUMN", "The column for x, y or a symbol, by header or letter."),
]
Where = Annotated[
    list[str] | None, _option("--where", "COLUMN=VALUE", "Use only the rows with this value.")
]
Rows = Annotated[str | None, _option("--rows", "3-10,12", "Use only these rows of the file.")]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "A workbook's sheet, by name or number.")]
Decimal = Annotated[
    str | None, _option("--decimal", "point|comma", "The decimal mark, if the file leaves doubt.")
]
Sigma = Annotated[
    str | None, _option("--sigma", "COLUMN", "Standard deviations, for weights of 1/sigma².")
]
Weights = Annotated[str | None, _option("--weights", "COLUMN", "Weights of the squared residuals.")]


def fit(
    model: ModelArgument,
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Delimited text or a workbook.", show_default=False),
    ],
    start: Annotated[
        list[str] | None, _option("--start", "NAME=VALUE", "A starting value. None is needed.")
    ] = None,
    x: XOption = None,
    known: KnownOption = None,
    columns: Columns = None,
    where: Where = None,
    rows: Rows = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    sigma: Sigma = None,
    weights: Weights = None,
    form: Annotated[
        str | None, _option("--form", "NAME", "Fit this linear form instead of the model itself.")
    ] = None,
    plot: Annotated[
        Path | None, _option("--plot", "FILE", "Draw the fit as .png, .svg or .pdf.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Fit a model to a table by least squares.

    The exit status is 3 if the fit comes with a warning.

    \b
    Examples:
      derive fit langmuir uptake.csv --plot uptake.png
      derive fit 'y = a e^{-k t} + c' runs.xlsx --column t=time --column y=D --where run=2
    """
    from derive.fitting import fit_sample, load

    if os.path.isfile(model) and not os.path.exists(file):
        raise DeriveError(f"the model comes first, and then the file: derive fit MODEL {model}")
    picked = choices(columns, where, rows, sheet, decimal, sigma, weights)
    values = _pairs("--start", start)
    with spinner("Fitting"):
        result = fit_sample(*load(model, file, x, known or (), picked), values, form)
    print(json.dumps(result.as_json(), indent=2) if as_json else result)
    if plot:
        from derive.fitting.plot import save_plot

        save_plot(result, plot, inputs=[file])
    raise typer.Exit(3 if result.warnings else 0)


def choices(
    columns: Columns,
    where: Where,
    rows: Rows,
    sheet: Sheet,
    decimal: Decimal,
    sigma: Sigma,
    weights: Weights,
) -> "Choices":
    from derive.fitting import Choices

    pairs = _pairs("--column", columns), _pairs("--where", where)
    return Choices(*pairs, rows, sheet, decimal, sigma, weights)


def _pairs(option: str, items: list[str] | None) -> dict[str, str]:
    pairs = {}
    for item in items or ():
        name, sign, value = (part.strip() for part in item.partition("="))
        if not (name and sign):
            raise DeriveError(f"{option} {item}: write it as NAME=VALUE")
        if name in pairs:
            raise DeriveError(f"{option} is given twice for {name}")
        pairs[name] = value
    return pairs
