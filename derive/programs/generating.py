"""From a model to a file, or to a module that is ready to call."""

import shlex
from collections.abc import Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from derive import files
from derive.errors import DeriveError
from derive.kernel import Rejected
from derive.leastsq import LinearForm, Model, find_form, read_model
from derive.leastsq.model import Known
from derive.programs.c import C
from derive.programs.javascript import JavaScript
from derive.programs.linear import linear_program
from derive.programs.nonlinear import nonlinear_program
from derive.programs.printing import Printer
from derive.programs.program import Program
from derive.programs.proving import require_defined
from derive.programs.python import Python
from derive.search import Unproved
from derive.terms import latex

LANGUAGES: dict[str, type[Printer]] = {"py": Python, "c": C, "js": JavaScript, "mjs": JavaScript}


def codegen(
    model: str | Model,
    output: str | Path | None = None,
    *,
    language: str | None = None,
    form: str | None = None,
    streaming: bool = False,
    x: str | Sequence[str] | None = None,
    known: Known = (),
) -> str:
    """The source of a fit function, which is also written to `output` if there is one.

    The language is `py`, `c`, `js` or `mjs`: by default the output's suffix, or else `py`.
    """
    _require("output", output, "a file name", str, PathLike)
    _require("language", language, "a name such as 'c'", str)
    _require("form", form, "a name such as 'scatchard'", str)
    _require("streaming", streaming, "True or False", bool)
    path = Path(output or f"fit.{language or 'py'}")
    language = language or path.suffix[1:].lower()
    if language not in LANGUAGES:
        suffixes = ", ".join(f".{suffix}" for suffix in LANGUAGES)
        raise DeriveError(f"{path}: the name has to end in one of {suffixes}")
    model = read_model(model, x, known)
    program = _program(model, form)
    if streaming and program.iterates:
        raise DeriveError(
            f"{model} is not linear in its parameters, so its fit needs more than one pass. "
            "Stream one of its linear forms with --form"
        )
    command = _command(model, form, streaming, path.name)
    text = LANGUAGES[language](program, path.stem, command, streaming).text()
    if output:
        files.write(path, text)
    return text


def _require(name: str, value: object, wanted: str, *kinds: type) -> None:
    if not (value is None or isinstance(value, kinds)):
        raise DeriveError(f"{name} is {wanted}, not {value!r}")


def load(model: Model, form: LinearForm | None = None) -> ModuleType:
    """The generated Python program, as a module."""
    return _module(model, form.name if form else None)


@lru_cache(maxsize=32)
def _module(model: Model, form: str | None) -> ModuleType:
    text = Python(_program(model, form), "fit", "derive fit", streaming=False).text()
    module = ModuleType("generated")
    exec(compile(text, "<generated>", "exec"), vars(module))

    def reduced(value: Any) -> tuple[object, ...]:
        """No process can import this module, so a pickle says how to make it again."""
        arguments = tuple(value) if isinstance(value, tuple) else getattr(value, "args", ())
        slots = {name: getattr(value, name) for name in getattr(value, "__slots__", ())}
        state = (None, slots) if slots else getattr(value, "__dict__", None)
        return _remade, (model, form, type(value).__name__, arguments), state

    for kind in vars(module).values():
        if isinstance(kind, type) and kind.__module__ == module.__name__:
            kind.__reduce__ = reduced  # type: ignore[assignment, method-assign]
    return module


def _remade(model: Model, form: str | None, name: str, arguments: tuple[object, ...]) -> object:
    kind = getattr(_module(model, form), name)
    return kind(*arguments) if arguments else kind.__new__(kind)


def _program(model: Model, name: str | None) -> Program:
    model.require_fixed_size()
    form = find_form(model, name) if name else None
    require_defined(model)
    try:
        return linear_program(model, form) if form or model.is_linear else nonlinear_program(model)
    except (Unproved, Rejected) as error:
        raise DeriveError(f"no code for {model}, since a formula is unproved: {error}") from error


def _command(model: Model, form: str | None, streaming: bool, name: str) -> str:
    """The command that makes the same file, as one line that is safe in any comment."""
    words = ["derive", "codegen", model.spec or latex(model.equation)]
    if [s.name for s in model.predictors] != ["x"]:
        words += [word for s in model.predictors for word in ("--x", s.name)]
    for s in model.known:
        words += ["--known", f"{s.name}={latex(model.valued(s))}"]
    words += [*(["--form", form] if form else []), *["--streaming"] * streaming, "-o", name]
    line = "".join(filter(str.isprintable, " ".join(shlex.join(words).split())))
    # C would read a trigraph, and Python the file's encoding. A shell drops the empty quotes.
    return line.replace("??", "?''?").replace("coding", "cod''ing")
