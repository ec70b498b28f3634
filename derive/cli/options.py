"""The arguments and options that the commands share."""

from typing import Annotated

import typer

ModelArgument = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A name from `derive models`, or a LaTeX equation in single quotes: 'y = a x^b'.",
        show_default=False,
    ),
]
XOption = Annotated[
    list[str] | None,
    typer.Option("--x", "-x", metavar="NAME", help="A predictor, if it is not x or t. Repeatable."),
]
KnownOption = Annotated[
    list[str] | None,
    typer.Option(
        "--known",
        metavar="NAME[=VALUE]",
        help="A constant that is not fitted, such as R=8.314. Repeatable.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
