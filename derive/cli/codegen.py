"""`derive codegen`."""

from pathlib import Path
from typing import Annotated

import typer

from derive.cli.options import KnownOption, ModelArgument, XOption


def codegen(
    model: ModelArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .py, .c, .js, .mjs or .xlsx file. Without one, Python is printed.",
        ),
    ] = None,
    form: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Fit this linear form, as `derive linearise` names it."),
    ] = None,
    streaming: Annotated[
        bool, typer.Option("--streaming", help="Add a one-pass accumulator to a linear fit.")
    ] = False,
    many: Annotated[
        bool, typer.Option("--many", help="Add fit_many, which fits many data sets at once.")
    ] = False,
    single: Annotated[
        bool, typer.Option("--float", help="Write C in single precision, for a microcontroller.")
    ] = False,
    x: XOption = None,
    known: KnownOption = None,
) -> None:
    """Write a fit function in Python, C or JavaScript, or a workbook.

    Example: derive codegen 'y = a e^{k x}' -o growth.c
    """
    from derive import programs

    text = programs.codegen(
        model,
        output,
        form=form,
        streaming=streaming,
        many=many,
        single=single,
        x=x,
        known=known or (),
    )
    print(f"Wrote {output}\n" if output else text, end="")
