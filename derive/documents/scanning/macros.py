"""The author's own macros and conditionals, run as TeX would, and the files that they bring in."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from derive.documents.scanning.definitions import DEFINING, MAX_CALL, TESTS, Macro, chosen, defined
from derive.documents.scanning.environments import ARRAYS, DISPLAYS, TABLES, block_of
from derive.documents.scanning.items import Place
from derive.documents.scanning.sources import Omission, Sources
from derive.documents.scanning.tokens import PARAGRAPH, Stream, Token, lex, spell
from derive.errors import DeriveError

MAX_TOKENS = 5 * 10**6  # from all uses of macros

_DEFINING = re.compile(DEFINING)
_INCLUDING = re.compile(r"\\(input|include|subfile|InputIfFileExists)")
_IMPORTING = re.compile(r"\\(sub)?(import|inputfrom|includefrom)")
_LOADING = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_MAY_DEFINE = re.compile("|".join([DEFINING, _INCLUDING.pattern, _IMPORTING.pattern]))
# These keep their meaning however the author redraws them.
_REDRAWN = re.compile(
    r"\\(bar|hat|tilde|overline|vec|sum|prod|int|sqrt|frac|left|right|boxed|label|(eq)?ref|item|par"
    r"|caption|footnote|chapter|(sub)*(section|paragraph)|input|include|begin|end"
    r"|[][(){}\\$%&#_,;!]"
    rf"|(begin|end)\{{({DISPLAYS}|{ARRAYS}|{TABLES}|document|itemize|enumerate)\}})"
)
_TRUTHS = {r"\iftrue": True, r"\ifmmode": True, r"\iffalse": False}
_CONDITIONAL = re.compile(
    r"\\if(true|false|x|num|dim|odd|case|cat|[mhv]mode|inner|defined|csname|eof|void|[hv]box"
    r"|pdf(tex)?|xetex|luatex|@\w+)?"
)
_ARGUMENTS = dict.fromkeys([r"\frac", r"\dfrac", r"\tfrac", r"\binom"], 2)
_ARGUMENTS |= dict.fromkeys([r"\sqrt", r"\bar", r"\overline", r"\hat", r"\widehat", r"\tilde"], 1)
_SILENT = {r"\expandafter", r"\global", r"\long", r"\protect", r"\relax", r"\xspace"}


class Macros:
    """The macros of one document, as they stand at the point reached."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.known: dict[str, Macro] = {}
        self.endless: set[str] = set()
        self.branches: list[bool] = []  # for each open conditional, whether its truth is known
        self.tokens = 0
        self.sought: Path | None = None  # in a main file, the part where `learn` stops
        self.found = False

    def learn(self, tokens: Iterable[Token]) -> None:
        """Take in the definitions, and print nothing."""
        for _ in self.expand(tokens):
            pass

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
            macro = self.known.get(name)
            if name in self.endless:
                yield Token(name, place, f"the macro {name} calls itself, or grows without end")
            elif macro and not macro.alias:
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
            elif name == r"\endinput" or (name == r"\end{document}" and self._outermost):
                return
            else:
                yield from self._run(Token(macro.body[0].text if macro else name, place), stream)
                if self.found:
                    return

    @property
    def _outermost(self) -> bool:
        return len(self.sources.open) == 1

    def _run(self, command: Token, stream: Stream) -> Iterator[Token]:
        name, place, _ = command
        if _DEFINING.fullmatch(name):
            self._define(defined(command, stream, self.known))
        elif _CONDITIONAL.fullmatch(name) or name in (r"\else", r"\fi"):
            yield from self._branch(command, stream)
        elif test := TESTS.fullmatch(name):
            stream.put_back(chosen(test, stream))
        elif _INCLUDING.fullmatch(name):
            braced = stream.peek() == "{"
            file = stream.argument() + ([] if braced else stream.until(" ", PARAGRAPH))
            if "IfFileExists" not in name or self.sources.find(spell(file), ".tex", place):
                yield from self._included(self._spelt(file), ".tex", place)
        elif _IMPORTING.fullmatch(name):
            stream.take("*")
            folder, part = self._spelt(stream.argument()), self._spelt(stream.argument())
            self.sources.folders.append(self.sources.folders[-1 if "sub" in name else 0] / folder)
            yield from self._included(part, ".tex", place)
            self.sources.folders.pop()
        elif suffix := _LOADING.get(name):
            stream.option()
            for package in map(str.strip, spell(stream.argument()).split(",")):
                path = self.sources.find(package + suffix, "", place)
                if path and path not in self.sources.read:
                    list(self._included(package + suffix, "", place))
                    self.branches.clear()
        elif name in _ARGUMENTS:
            self._brace(stream, _ARGUMENTS[name])
            yield command
        elif name == r"\csname":
            stream.put_back([Token("\\" + self._spelt(stream.until(r"\endcsname")), place)])
        elif name not in _SILENT and (name != r"\begin{document}" or self._outermost):
            yield command

    def _brace(self, stream: Stream, arguments: int) -> None:
        """In `\\sqrt\\D` the argument is all that the macro stands for, and not its first token."""
        ahead, depth = list[Token](), 0
        for token in islice(stream, 200):
            whole = not depth and (macro := self.known.get(token.text)) and not macro.parameters
            ahead += [Token("{", token.place), token, Token("}", token.place)] if whole else [token]
            depth += (token.text == "{") - (token.text == "}")
            if not (arguments := arguments - (depth <= 0 and token.text != " ")):
                break
        stream.put_back(ahead)

    def _spelt(self, tokens: list[Token]) -> str:
        """A name, in which a macro may stand for a folder."""
        parts = (spell(m.body) if (m := self.known.get(t.text)) else t.text for t in tokens)
        return "".join(parts).strip(' "')

    def _included(self, name: str, suffix: str, place: Place) -> Iterator[Token]:
        with self.sources.included(name, suffix, place) as path:
            if path and self.sought and path.samefile(self.sought):
                self.found = True
            elif path:
                text = self.sources.text(path)
                if not self.sought or _MAY_DEFINE.search(text):
                    yield from self.expand(lex(text, Place(path)))

    def _define(self, macros: dict[str, Macro]) -> None:
        """A macro that uses TeX's internals only draws something, and is left as it is typed."""
        if any("@" in token.text[1:-1] for macro in macros.values() for token in macro.body):
            return
        for name, macro in macros.items():
            environment = re.fullmatch(r"\\(?:begin|end)\{(.*)\}", name)
            if not (_REDRAWN.fullmatch(name) or (environment and block_of(environment[1]))):
                self.known[name] = macro
                self.endless.discard(name)

    def _branch(self, command: Token, stream: Stream) -> Iterator[Token]:
        """Where the truth of a conditional is not known, both of its branches are read."""
        name = command.text
        truth = False if name == r"\if" and stream.take("0") else _TRUTHS.get(name)
        if name in (r"\else", r"\fi") and self.branches and self.branches[-1]:
            self.branches.pop()
            if name == r"\else":
                self._pass_over(command, stream)
        elif truth is None:
            if name == r"\fi":
                del self.branches[-1:]
            elif name != r"\else":
                self.branches.append(False)
            yield command
        elif truth or self._pass_over(command, stream) == r"\else":
            self.branches.append(True)

    def _pass_over(self, command: Token, stream: Stream) -> str:
        """Drop a branch, and return the command that ends it."""
        depth = 0
        for text, _, _ in stream:
            if not depth and text in (r"\else", r"\fi"):
                return text
            if (macro := self.known.get(text)) and macro.alias:
                text = macro.body[0].text
            depth += bool(_CONDITIONAL.fullmatch(text)) - (text == r"\fi")
        if command.place.file.suffix not in (".sty", ".cls"):
            reason = r"it has no \fi, so the rest of the file was passed over"
            self.sources.omissions.append(Omission(command.place, command.text, reason))
        return ""
