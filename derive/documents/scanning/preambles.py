"""The macros that a document takes from its project, and never names itself."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from derive.documents.scanning.definitions import DEFINING
from derive.documents.scanning.items import Place
from derive.documents.scanning.macros import Macros
from derive.documents.scanning.sources import MAX_BYTES, Sources
from derive.documents.scanning.tokens import lex
from derive.documents.settings import FILE
from derive.errors import DeriveError
from derive.files import read_text

# Where Quarto, Jupyter Book, MyST, bookdown, MkDocs, Sphinx, Jekyll and Hugo keep their settings.
_SITES = ("_quarto.y*ml", "_metadata.yml", "_config.yml", "myst.yml", "_output.yml", "index.Rmd",
          "mkdocs.yml", "conf.py", "_includes/*.html", "_layouts/*.html",
          "layouts/partials/*.html")  # fmt: skip
_HEADERS = re.compile(
    r"header-includes|include-(in-header|before(-body)?)|in_header|before_body|preamble"
    r"|extra_javascript|metadata-files"
)
_STRING = r"""r?(?:"(?>[^"\\\n]|\\.)*+"|'(?>[^'\\\n]|\\.)*+')"""
_TABLE = re.compile(rf"""[mM]acros["']?\s*[:=]\s*\{{((?>{_STRING}|//[^\n]*|[^{{}}])*+)\}}""")
_ENTRY = re.compile(
    rf"""(?<!\w)(\w++)["']?\s*:\s*\[?\s*({_STRING})(?:\s*,\s*\d\s*,\s*({_STRING}))?"""
)
_FRONT = re.compile(r"---[ \t]*\n(?=[ \t]*\S)(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_MAIN = re.compile(r"^[^%\n]*\\documentclass(?!\[[^]\n]*\]\{subfiles\})", re.MULTILINE)


def front_matter(source: str) -> re.Match[str] | None:
    """The YAML that opens a page. A rule with text under it is none."""
    found = _FRONT.match(source)
    return found if found and re.match(r"(\s*#.*\n)*\s*[\w\"'-]+:(\s|$)", found[1]) else None


def of_project(path: Path, macros: Macros, is_latex: bool) -> None:
    """Learn what the site's settings or the main .tex file declare, and then `derive.toml`."""
    settings = macros.sources.settings
    if is_latex:
        _of_main_file(path, macros)
    else:
        folders = reversed(settings.folders(path))
        for site in (site for f in folders for name in _SITES for site in sorted(f.glob(name))):
            if site.is_file() and settings.holds(site) and site.resolve() != path.resolve():
                with suppress(DeriveError):
                    _of_file(site, macros)
    for name in settings.macros:
        file = settings.root / name
        if not (settings.holds(file) and file.is_file()):
            raise DeriveError(f"{settings.root / FILE}: the project has no file {name}")
        _of_file(file, macros)


def _of_main_file(path: Path, macros: Macros) -> None:
    """The main file is the one that includes this one. Its macros count up to that point."""
    settings = macros.sources.settings
    if not path.is_file() or _MAIN.search(read_text(path, MAX_BYTES, settings.encoding)):
        return
    for main in (
        file for folder in settings.folders(path) for file in sorted(folder.glob("*.tex"))
    ):
        trial = Macros(Sources(main, settings))
        trial.sought = path
        with suppress(DeriveError):
            if settings.holds(main) and _MAIN.search(text := trial.sources.text(main)):
                trial.learn(lex(text, Place(main)))
        if trial.found:
            macros.known |= trial.known
            macros.sources.folders.insert(0, main.parent)
            return


def _of_file(path: Path, macros: Macros) -> None:
    if path not in macros.sources.read:
        text = macros.sources.text(path)
        if path.suffix in (".yml", ".yaml"):
            of_yaml(text, Place(path), macros)
        else:
            if front := front_matter(text):
                of_yaml(front[1], Place(path), macros)
            of_text(text, Place(path), macros)


def of_text(text: str, place: Place, macros: Macros) -> None:
    """Learn the definitions in LaTeX, and those in a script that sets up MathJax or KaTeX."""
    for table in _TABLE.findall(text):
        for name, body, default in _ENTRY.findall(table):
            _define(name, _unquoted(body), _unquoted(default) if default else None, place, macros)
    if re.search(rf"{DEFINING}|\\(input|usepackage)\b", text):
        omitted = len(macros.sources.omissions)
        macros.learn(lex(text, place))
        del macros.sources.omissions[omitted:]  # a header prints nothing


def of_yaml(text: str, place: Place, macros: Macros) -> None:
    """Learn the tables of macros in it, and the headers that it holds or names."""
    if not re.search(rf"[mM]acros|math:|{_HEADERS.pattern}", text):
        return
    import yaml

    try:
        tree = yaml.load(text, yaml.BaseLoader)  # which builds only strings, lists and dicts
        entries = list(_entries(tree, (), set()))
    except (yaml.YAMLError, RecursionError):
        return
    for keys, value in entries:
        if len(keys) > 1 and keys[-2].lower() in ("macros", "math"):
            body, _, default = [*value, None, None][:3]
            _define(keys[-1], body or "", default, place, macros)
        elif len(keys) > 2 and keys[-1] == "macro":
            _define(keys[-2], value[0], None, place, macros)
        elif any(map(_HEADERS.fullmatch, keys)):
            for header in value:
                names = (prefix + header for prefix in ("", "docs/", "src/"))  # MkDocs' own folder
                files = (macros.sources.find(name, "", place) for name in names)
                if file := next(filter(None, files), None):
                    _of_file(file, macros)
                else:
                    of_text(header, place, macros)


def _entries(
    tree: object, keys: tuple[str, ...], seen: set[int]
) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Each string or list of strings, with the keys that lead to it. An alias is not followed."""
    if isinstance(tree, str):
        yield keys, [tree]
    elif id(tree) not in seen:
        seen.add(id(tree))
        if isinstance(tree, dict):
            for key, branch in tree.items():
                yield from _entries(branch, (*keys, key), seen)
        elif isinstance(tree, list):
            if strings := [item for item in tree if isinstance(item, str)]:
                yield keys, strings
            for branch in tree:
                yield from () if isinstance(branch, str) else _entries(branch, keys, seen)


def _define(name: str, body: str, default: str | None, place: Place, macros: Macros) -> None:
    count = max(re.findall(r"#([1-9])", body), default="0")
    option = "" if default is None else f"[{default}]"
    name = name.lstrip("\\")
    macros.learn(lex(rf"\newcommand{{\{name}}}[{count}]{option}{{{body}}}", place))


def _unquoted(string: str) -> str:
    return string[2:-1] if string[0] == "r" else re.sub(r"\\([\\\"'])", r"\1", string[1:-1])
