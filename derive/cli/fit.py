"""`derive fit`, and the options that pick data from a table."""

import json
import os
import re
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
    str | None, _option("--sigma", "COLUMN", "Standard deviations of y, or one such as 0.5.")
]
Weights = Annotated[str | None, _option("--weights", "COLUMN", "Relative weights, as 1/sigma².")]
Encoding = Annotated[
    str | None, _option("--encoding", "NAME", "A text file's encoding, such as cp1250.")
]
Dates = Annotated[
    str | None, _option("--dates", "dmy|mdy|ymd", "The order of dates, if the file leaves doubt.")
]


def fit(
    model: ModelArgument,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="Delimited text or a workbook, or -.", show_default=False
        ),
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
    encoding: Encoding = None,
    dates: Dates = None,
    sigma_x: Annotated[
        str | None, _option("--sigma-x", "COLUMN", "Standard deviations of x.")
    ] = None,
    deming: Annotated[
        float | None,
        _option("--deming", "RATIO", "Errors in y and x whose variances have this ratio."),
    ] = None,
    bounds: Annotated[
        list[str] | None, _option("--bound", "'B >= 0'", "A bound on a parameter.")
    ] = None,
    by: Annotated[str | None, _option("--by", "COLUMN", "Fit each group of rows.")] = None,
    shared: Annotated[
        list[str] | None, _option("--shared", "NAME", "A parameter that the groups share.")
    ] = None,
    confidence: Annotated[float, _option("--confidence", "0.95", "That of the intervals.")] = 0.95,
    predict: Annotated[
        list[str] | None, _option("--predict", "X", "The curve and its bands at this x.")
    ] = None,
    invert: Annotated[
        list[str] | None,
        _option("--invert", "Y", "The x of an unknown. Replicates are '0.44 0.46'."),
    ] = None,
    derived: Annotated[
        list[str] | None, _option("--derived", "LATEX", "A function of the parameters.")
    ] = None,
    against: Annotated[
        list[str] | None, _option("--against", "MODEL", "Another model to compare with.")
    ] = None,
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
      derive fit line standards.csv --invert 0.44
      derive fit michaelis-menten rates.csv --by enzyme --shared K_M
    """
    from derive import fitting

    if os.path.isfile(model) and not os.path.exists(file):
        raise DeriveError(f"the model comes first, and then the file: derive fit MODEL {model}")
    picked = choices(columns, where, rows, sheet, decimal, sigma, weights, encoding, dates)
    with spinner("Fitting"):
        result = fitting.fit(
            model, file, _pairs("--start", start), x=x, known=known or (), form=form,
            bounds=bounds or (), sigma_x=sigma_x, deming=deming, by=by, shared=shared or (),
            confidence=confidence, predict=_lists("--predict", predict),
            invert=_lists("--invert", invert), derived=derived or (), against=against or (),
            quiet=True, **vars(picked),
        )  # fmt: skip
        report = json.dumps(result.as_json(), indent=2) if as_json else str(result)
    print(report)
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
    encoding: Encoding = None,
    dates: Dates = None,
) -> "Choices":
    from derive.fitting import Choices

    pairs = _pairs("--column", columns), _pairs("--where", where)
    return Choices(*pairs, rows, sheet, decimal, sigma, weights, encoding, dates)


def _lists(option: str, items: list[str] | None) -> list[list[str]]:
    """Each item's numbers. `0,44` might be one number or two, so it is neither."""
    lists = [re.split(r"[,;]?\s+|;", item.strip()) for item in items or ()]
    for word in (
        word for words in lists for word in words if word.count(",") >= max(word.count("."), 1)
    ):
        raise DeriveError(f"{option} {word}: write a decimal point, or a space between numbers")
    return [[number for word in words for number in word.split(",")] for words in lists]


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
