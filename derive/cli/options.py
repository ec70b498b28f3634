"""The arguments and options that the commands share."""

from typing import Annotated

import typer

ModelArgument = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A name from `derive models`, or an equation in LaTeX such as 'y = a e^{k x}'.",
        show_default=False,
    ),
]
XOption = Annotated[
    list[str] | None,
    typer.Option("--x", metavar="NAME", help="A predictor, if it is not x or t. Repeatable."),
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
