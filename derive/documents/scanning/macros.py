"""The author's own macros, expanded as TeX would, and the files that a document brings in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from derive.documents.scanning.tokens import Place, Stream, Token, lex, spell
from derive.errors import DeriveError
from derive.files import read_text

MAX_BYTES = 5 * 10**6  # of a document's text, with what it brings in
MAX_FILES = 1000
MAX_CALL = 50_000  # tokens from one use of a macro
MAX_TOKENS = 5 * 10**6  # tokens from all uses

# These keep their meaning however the author redraws them.
_REDRAWN = {r"\bar", r"\hat", r"\tilde", r"\sum", r"\sqrt", r"\frac", r"\left", r"\right",
            r"\vec", r"\section", r"\subsection", r"\item", r"\boxed", r"\eqref"}  # fmt: skip


class Sources:
    """Reads the files of one document, within the limits and without going round in circles."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.open: list[Path] = []
        self.files = self.size = 0

    def text(self, path: Path) -> str:
        text = re.sub(r"\r\n?", "\n", read_text(path, MAX_BYTES))
        self.files, self.size = self.files + 1, self.size + len(text)
        if self.size > MAX_BYTES or self.files > MAX_FILES:
            limit = f"{MAX_BYTES // 10**6} MB or {MAX_FILES} files"
            raise DeriveError(f"{self.root}: with what it includes, past the limit of {limit}")
        return text

    def find(self, name: str, suffix: str, place: Place) -> Path | None:
        """The file that a name means, beside the main file or beside the one that names it."""
        folders = self.root.parent, place.file.parent
        paths = (folder / (name + end) for folder in folders for end in (suffix, ""))
        try:
            return next((path for path in paths if path.is_file()), None)
        except OSError:
            return None

    def enter(self, name: str, suffix: str, place: Place) -> Path:
        """Start on an included file. Whoever finishes it pops `open`."""
        path = self.find(name, suffix, place)
        if path is None:
            raise DeriveError(f"{place}: cannot find the included file {name}")
        if any(path.samefile(outer) for outer in (self.root, *self.open)):
            raise DeriveError(f"{place}: {name} includes itself")
        if len(self.open) >= 15:  # TeX's own limit
            raise DeriveError(f"{place}: files are included more than 15 deep")
        self.open.append(path)
        return path


@dataclass(frozen=True)
class Macro:
    """`ends` has an item for each argument: the token that ends it, or nothing for a group."""

    body: Sequence[Token]
    ends: Sequence[str] = ()
    default: Sequence[Token] | None = None  # of an optional first argument
    opening: str = ""  # as in `\def\f(#1){…}`
    alias: bool = False  # made by `\let`, so the body is not expanded again
    starred: bool = False

    def expansion(self, stream: Stream, place: Place) -> list[Token]:
        """The body, at the place of the call. Arguments keep their own places."""
        if self.opening:
            stream.take(self.opening)
        if self.starred:
            stream.take("*")
            stream.option()
        arguments: dict[str, Sequence[Token]] = {}
        for k, end in enumerate(self.ends, 1):
            if k == 1 and self.default is not None:
                arguments["1"] = stream.option() or [Token(t.text, place) for t in self.default]
            else:
                arguments[str(k)] = stream.until(end) if end else stream.argument()
        tokens: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#" and (token := next(body, token)).text in arguments:
                tokens += arguments[token.text]
            else:
                tokens.append(Token(token.text, place))
            if len(tokens) > MAX_CALL:
                break
        return tokens


class Macros:
    """The macros of one document, as they stand at the point reached."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.known: dict[str, Macro] = {}
        self.endless: set[str] = set()
        self.tokens = 0

    def expand(self, tokens: Iterable[Token]) -> Iterator[Token]:
        """The tokens with macros expanded, definitions taken out and included files put in.

        `\\begin{name}` and `\\end{name}` become one token each.
        """
        stream, start, taken = Stream(tokens), 0, 0
        for token in stream:
            name, place, _ = token
            if name[0] != "\\":
                yield token
                continue
            if name in (r"\begin", r"\end"):
                name += f"{{{spell(stream.argument())}}}"
            if name in self.endless:
                yield Token(name, place, f"the macro {name} calls itself, or grows without end")
            elif (macro := self.known.get(name)) and macro.alias:
                yield Token(macro.body[0].text, place)
            elif macro:
                if stream.taken > taken:  # this use was typed, or has moved on through the text
                    start, taken = self.tokens, stream.taken
                expansion = macro.expansion(stream, place)
                self.tokens += len(expansion) + 1
                if self.tokens > MAX_TOKENS:
                    raise DeriveError(f"{place}: macros expand past {MAX_TOKENS:,} tokens")
                if self.tokens - start > MAX_CALL:
                    self.endless.add(name)
                    stream.waiting.clear()
                    expansion = [Token(name, place)]
                stream.put_back(expansion)
            elif name in (r"\input", r"\include", r"\subfile"):
                file = stream.argument() if stream.peek() == "{" else _bare_name(stream)
                yield from self._included(spell(file).strip('"'), ".tex", place)
            elif name in (r"\usepackage", r"\RequirePackage"):
                stream.option()
                for package in map(str.strip, spell(stream.argument()).split(",")):
                    if self.sources.find(f"{package}.sty", "", place):
                        list(self._included(package, ".sty", place))
            elif name == r"\endinput" or (name == r"\end{document}" and not self.sources.open):
                return
            elif not self._define(name, stream, place):
                yield Token(name, place)

    def _included(self, name: str, suffix: str, place: Place) -> Iterator[Token]:
        path = self.sources.enter(name, suffix, place)
        yield from self.expand(lex(self.sources.text(path), Place(path)))
        self.sources.open.pop()

    def _define(self, command: str, stream: Stream, place: Place) -> bool:
        """Take in a definition, if the command starts one."""
        match command[1:]:
            case "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand":
                name, macro = _name(stream), _command(stream)
                if command == r"\providecommand":
                    macro = self.known.get(name, macro)
            case "def" | "gdef" | "edef":
                name, macro = _name(stream), _def(stream)
            case "let":
                name, _, other = _name(stream), stream.take("="), stream.argument()
                macro = self.known.get(spell(other), Macro(other, alias=len(other) == 1))
            case "DeclareMathOperator":
                name = _name(stream)
                macro = Macro(list(lex(rf"\operatorname{{{spell(stream.argument())}}}", place)))
            case "DeclarePairedDelimiter":
                name, left, right = _name(stream), stream.argument(), stream.argument()
                body = rf"\left{spell(left)} #1 \right{spell(right)}"
                macro = Macro(list(lex(body, place)), [""], starred=True)
            case "NewDocumentCommand" | "RenewDocumentCommand":
                name, kinds = _name(stream), spell(stream.argument())
                default = re.match(r"O\{(.*?)\}", kinds)
                count = len(re.sub(r"\{.*?\}|\s", "", kinds))
                given = list(lex(default[1], place)) if default else None
                macro = Macro(_body(stream), [""] * count, given)
            case "newenvironment" | "renewenvironment":
                environment, macro, end = _name(stream), _command(stream), Macro(_body(stream))
                if environment in ("proof", "solution", "theorem"):
                    return True
                name, self.known[rf"\end{{{environment}}}"] = rf"\begin{{{environment}}}", end
            case _:
                return False
        if name not in _REDRAWN:
            self.known[name] = macro
            self.endless.discard(name)
        return True


def _name(stream: Stream) -> str:
    stream.take("*")
    return spell(stream.argument())


def _body(stream: Stream) -> list[Token]:
    return [token for token in stream.argument() if token.text[0] != "%"]


def _command(stream: Stream) -> Macro:
    count, default = spell(stream.option() or []), stream.option()
    return Macro(_body(stream), [""] * (int(count) if re.fullmatch("[0-9]", count) else 0), default)


def _def(stream: Stream) -> Macro:
    pattern = [token for token in stream.until("{") if token.text != " "]
    opening, *parameters = spell(pattern).split("#")
    body = [token for token in stream.until("}") if token.text[0] != "%"]
    return Macro(body, [parameter[1:].strip() for parameter in parameters[:9]], opening=opening)


def _bare_name(stream: Stream) -> list[Token]:
    return stream.argument() + stream.until(" ", r"\par")
