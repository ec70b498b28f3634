"""Notebooks and Word files, which hold their text inside a format of their own."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import error as BadStream

from derive.documents.scanning.items import Place
from derive.documents.scanning.macros import Macros
from derive.documents.scanning.markdown import Markdown
from derive.documents.scanning.sources import MAX_BYTES, Omission
from derive.documents.scanning.spans import verbatim
from derive.documents.scanning.tokens import Token
from derive.errors import DeriveError
from derive.files import read_text

MAX_PACKED_BYTES = 100 * 10**6  # most of such a file is its pictures

_RENDERED = re.compile(r"%%(latex|markdown)\b")


def notebook_tokens(path: Path, macros: Macros) -> Iterator[Token]:
    """The tokens of the cells that Jupyter renders as text."""
    try:
        cells = json.loads(read_text(path, MAX_PACKED_BYTES))["cells"]
        texts = [(cell["cell_type"], "".join(cell["source"])) for cell in cells]
    except json.JSONDecodeError as error:
        raise DeriveError(f"{path}:{error.lineno}: not a notebook: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise DeriveError(f"{path}: not a notebook in Jupyter's format 4") from None
    _within_limit(path, sum(len(text) for _, text in texts))
    for number, (kind, text) in enumerate(texts, 1):
        place = Place(path, cell=number)
        if kind not in ("markdown", "code", "raw"):
            raise DeriveError(f"{path}: cell {number} is {kind!r:.40}, not markdown, code or raw")
        text = re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode())
        if kind == "markdown" or _RENDERED.match(text):
            yield from Markdown(_RENDERED.sub("", text, count=1), place, macros).tokens()
        elif kind == "code":
            yield verbatim(text + "\n", place)


def word_tokens(path: Path, macros: Macros) -> Iterator[Token]:
    """The tokens of a .docx file, by way of pandoc. A place's line counts its paragraphs."""
    try:
        import pypandoc
    except ImportError:
        raise DeriveError("Word files need an extra: pip install pypandoc-binary") from None
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_PACKED_BYTES:
                raise DeriveError(f"{path}: past the limit of {MAX_PACKED_BYTES // 10**6} MB")
            objects = archive.read("word/document.xml").count(b'ProgID="Equation.')
        dialect = "markdown-simple_tables-multiline_tables-raw_html-smart"
        text = pypandoc.convert_text(
            path.read_bytes(), dialect, "docx", ["--wrap=none"], sandbox=True
        ).replace("\r", "")
    except OSError as error:
        raise DeriveError(f"{path}: {error.strerror or error}") from None
    except (BadZipFile, BadStream, KeyError, RuntimeError):
        raise DeriveError(f"{path}: not a Word file that can be opened") from None
    _within_limit(path, len(text))
    if objects:
        reason = "these are pictures to derive; in Word, convert them to Office Math"
        name = f"MathType or Equation Editor 3 objects: {objects}"
        macros.sources.omissions.append(Omission(Place(path), name, reason))
    lines = pairwise(["", *text.split("\n"), ""])
    paragraphs = list(accumulate(int(bool(line) and not before) for before, line in lines))
    for token in Markdown(text, Place(path), macros).tokens():
        yield token._replace(place=Place(path, paragraphs[token.place.line - 1]))


def _within_limit(path: Path, characters: int) -> None:
    if characters > MAX_BYTES:
        raise DeriveError(f"{path}: its text is past the limit of {MAX_BYTES // 10**6} MB")
