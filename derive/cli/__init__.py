"""The command line: options in, one library call, result out.

Each command imports its library when it runs, so that `--help` does not wait for SymPy.
"""

import gc
import io
import os
import sys
import traceback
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
    """Run the command. Every failure ends in exit status 2, so that 1 only ever means refuted."""
    gc.set_threshold(200_000)  # or else a third of the start-up goes on collecting SymPy's import
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # a Windows pipe has no Σ
    try:
        status = _run()
    except BrokenPipeError:
        status = _failed("")
    except DeriveError as error:
        status = _failed(f"derive: {error}\n")
    except OSError as error:
        status = _failed(f"derive: {error.filename or 'output'}: {error.strerror or error}\n")
    except MemoryError:
        status = _failed("derive: out of memory\n")
    except BaseException:  # a panic in an extension is no Exception
        status = _failed(f"{traceback.format_exc()}derive: this is a fault in derive itself\n")
    gc.freeze()  # nothing is left to collect at exit
    sys.exit(status)


def _run() -> int | str | None:
    """The command's own status, once its output has been delivered."""
    status: int | str | None = 0
    try:
        app(prog_name="derive")
    except SystemExit as ending:
        # Typer and Rich end with status 1 on a closed pipe, and Typer does on an aborted prompt.
        cause = ending.__context__
        if isinstance(cause, OSError):
            raise cause from None
        status = 2 if isinstance(cause, typer.Abort) else ending.code
    if sys.stdout:
        sys.stdout.flush()
    return status


def _failed(message: str) -> int:
    for stream, text in ((sys.stdout, ""), (sys.stderr, message)):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:  # Python would try the stream again at exit, and end with status 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return 2
