"""The command line: options in, one library call, result out.

Each command imports its library when it runs, so that `--help` does not wait for SymPy.
"""

import gc
import io
import sys
from typing import Annotated

import typer

from derive.cli.build import build
from derive.cli.codegen import codegen
from derive.cli.fit import fit
from derive.cli.linearise import linearise
from derive.cli.models import models
from derive.cli.verify import verify
from derive.cli.worksheet import worksheet
from derive.errors import DeriveError

app = typer.Typer(
    help="Derive, verify and generate least-squares fits from a model typed in LaTeX.",
    epilog="Example: derive worksheet line -o line.pdf",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("derive", version("derive-least-squares"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """The options that come before a command."""


app.command()(worksheet)
app.command()(verify)
app.command()(linearise)
app.command("linearize", hidden=True)(linearise)
app.command()(fit)
app.command()(codegen)
app.command()(models)
app.command()(build)


def main() -> None:
    """Run the command. Bad input ends in one message and exit status 2."""
    gc.set_threshold(200_000)  # or else a third of the start-up goes on collecting SymPy's import
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # a Windows pipe has no Σ
    try:
        app(prog_name="derive")
    except DeriveError as error:
        print(f"derive: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # nothing is left to collect at exit
