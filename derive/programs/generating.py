"""From a model to a file, or to a module that is ready to call."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from derive import files
from derive.errors import DeriveError
from derive.kernel import Rejected
from derive.leastsq import LinearForm, Model, find_form, read_model
from derive.leastsq.arguments import Kinds, require_kinds
from derive.leastsq.model import Known
from derive.programs.linear import linear_program
from derive.programs.many import with_lanes
from derive.programs.nonlinear import nonlinear_program
from derive.programs.printers.c import C
from derive.programs.printers.javascript import JavaScript
from derive.programs.printers.printing import Printer
from derive.programs.printers.python import Python
from derive.programs.program import Options, Program
from derive.programs.proving import require_defined
from derive.search import Unproved
from derive.terms import latex

LANGUAGES: dict[str, type[Printer]] = {"py": Python, "c": C, "js": JavaScript, "mjs": JavaScript}
FLAGS = {"streaming": "--streaming", "many": "--many", "single": "--float"}

_KINDS: Kinds = {
    "output": (str | PathLike | None, "a file name"),
    "language": (str | None, "a name such as 'c'"),
    "form": (str | None, "a name such as 'scatchard'"),
    "streaming many single": (bool | None, "True or False"),
}


def codegen(
    model: str | Model,
    output: str | Path | None = None,
    *,
    language: str | None = None,
    form: str | None = None,
    streaming: bool = False,
    many: bool = False,
    single: bool = False,
    x: str | Sequence[str] | None = None,
    known: Known = (),
) -> str:
    """The source of a fit function, which is also written to `output` if there is one.

    The language is `py`, `c`, `js` or `mjs`: by default the output's suffix, or else `py`.
    `single` is `--float`. An output that ends in `.xlsx` is a workbook, which has no source.

    >>> "change_m = Sxy / Sxx" in codegen("y = m x + b", language="c")
    True
    """
    require_kinds(locals(), _KINDS)
    options = Options(streaming, many, single)
    path = Path(output or f"fit.{language or ('c' if single else 'py')}")
    language = language or path.suffix[1:].lower()
    if language not in LANGUAGES and not (language == "xlsx" and output):
        suffixes = ", ".join(f".{suffix}" for suffix in (*LANGUAGES, "xlsx"))
        raise DeriveError(f"{path}: the name has to end in one of {suffixes}")
    model = read_model(model, x, known)
    _require_possible(model, form, options, language)
    command = _command(model, form, options, path.name)
    if language == "xlsx":
        from derive.programs.workbook import workbook

        with _proving(model):
            files.write(path, workbook(model, _form(model, form), command))
        return ""
    text = LANGUAGES[language](_program(model, form, options), path.stem, command).text()
    if output:
        files.write(path, text)
    return text


def _require_possible(model: Model, form: str | None, options: Options, language: str) -> None:
    if options.streaming and not (form or model.is_linear):
        raise DeriveError(
            f"{model} is not linear in its parameters, so its fit needs more than one pass. "
            "Stream one of its linear forms with --form"
        )
    if language == "xlsx" and options.streaming:
        raise DeriveError("--streaming is not for a workbook")
    if options.single and (language != "c" or options.streaming or options.many):
        raise DeriveError("--float is for a .c file, and goes with neither --streaming nor --many")
    if options.many and (language not in ("c", "py") or form):
        raise DeriveError("--many is for a .py or .c file, and for the model itself without --form")


def load(
    model: Model, form: LinearForm | None = None, many: bool = False, thorough: bool = False
) -> ModuleType:
    """The generated Python program, as a module."""
    return _module(model, form.name if form else None, Options(many=many, thorough=thorough))


@lru_cache(maxsize=32)
def _module(model: Model, form: str | None, options: Options) -> ModuleType:
    text = Python(_program(model, form, options), "fit", "derive fit", read=False).text()
    module = ModuleType("generated")
    exec(compile(text, "<generated>", "exec"), vars(module))

    def reduced(value: Any) -> tuple[object, ...]:
        """No process can import this module, so a pickle says how to make it again."""
        arguments = tuple(value) if isinstance(value, tuple) else getattr(value, "args", ())
        recipe = model, form, options, type(value).__name__, arguments
        return _remade, recipe, getattr(value, "__dict__", None)

    for kind in vars(module).values():
        if isinstance(kind, type) and kind.__module__ == module.__name__:
            kind.__reduce__ = reduced  # type: ignore[assignment, method-assign]
    return module


def _remade(
    model: Model, form: str | None, options: Options, name: str, arguments: tuple[object, ...]
) -> object:
    return getattr(_module(model, form, options), name)(*arguments)


def _form(model: Model, name: str | None) -> LinearForm | None:
    model.require_fixed_size()
    require_defined(model)
    return find_form(model, name) if name else None


@contextmanager
def _proving(model: Model) -> Iterator[None]:
    try:
        yield
    except (Unproved, Rejected) as error:
        raise DeriveError(f"no code for {model}, since a formula is unproved: {error}") from error


def _program(model: Model, name: str | None, options: Options) -> Program:
    form = _form(model, name)
    with _proving(model):
        direct = form or model.is_linear
        made = linear_program(model, form, options) if direct else nonlinear_program(model, options)
        return with_lanes(made) if options.many else made


def _command(model: Model, form: str | None, options: Options, name: str) -> str:
    """The command that makes the same file, as one line that is safe in any comment."""
    words = ["derive", "codegen", model.spec or latex(model.equation)]
    if [s.name for s in model.predictors] != ["x"]:
        words += [word for s in model.predictors for word in ("--x", s.name)]
    for s in model.known:
        words += ["--known", f"{s.name}={latex(model.valued(s))}"]
    words += ["--form", form] if form else []
    words += [*(flag for key, flag in FLAGS.items() if getattr(options, key)), "-o", name]
    line = "".join(filter(str.isprintable, " ".join(shlex.join(words).split())))
    # C would read a trigraph, and Python the file's encoding. A shell drops the empty quotes.
    return line.replace("??", "?''?").replace("coding", "cod''ing")
