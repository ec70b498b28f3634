"""TeX's tokens, each with the place where it was typed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from derive.documents.scanning.items import Place

PARAGRAPH = r"\par"

_WORD = re.compile(r"[\w.,]+")
_SPACE = re.compile(r"\s+")
# What TeX takes letter by letter, or not at all.
_VERBATIM = re.compile(
    r"""\\begin\s*\{(?P<name>[Vv]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?
                           |tikzpicture|algorithmic|Sinput|Soutput|pycode)\}
        .*?(?:\\end\s*\{(?P=name)\}|\Z)
      | \\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)
      | \\(?:url|href|path|lstinline|mintinline\{\w+\})\{[^{}\n]*\}
      | \\(?:verb\*?|lstinline)(?P<fence>[^\w\s])[^\n]*?(?:(?P=fence)|(?=\n)|\Z)""",
    re.DOTALL | re.VERBOSE,
)


class Token(NamedTuple):
    """A command, a comment, a space or a character. `fault` says why a macro was not expanded."""

    text: str
    place: Place
    fault: str = ""


def lex(source: str, place: Place) -> Iterator[Token]:
    """The tokens of LaTeX that starts at `place`. A blank line is a `PARAGRAPH`."""
    walker = LatexWalker(source, LatexContextDb())
    state, at = walker.make_parsing_state(), 0
    while at < len(source):
        if word := _WORD.match(source, at):  # most of a text, and too plain to need the library
            yield from (Token(letter, place) for letter in word[0])
            at = word.end()
            continue
        if skipped := _VERBATIM.match(source, at):
            text, end = " ", skipped.end()
        elif skipped := _SPACE.match(source, at):
            text, end = PARAGRAPH if skipped[0].count("\n") > 1 else " ", skipped.end()
        else:
            try:
                token = walker.get_token(at, environments=False, parsing_state=state)
            except LatexWalkerEndOfStream:
                return
            end = at + token.len - len(getattr(token, "post_space", ""))
            text = source[at:end].replace("\n", " ")
        yield Token(text, place)
        place, at = place.after(source[at:end]), end


def spell(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX on one line."""
    parts = [" "]
    for token in tokens:
        if token.text[0].isalpha() and parts[-1][0] == "\\" and parts[-1][-1].isalpha():
            parts.append(" ")
        if token.text != " " or parts[-1] != " ":
            parts.append(token.text)
    return "".join(parts[1:-1] if parts[-1] == " " else parts[1:])


class Stream:
    """Tokens to take one by one, with a way to put some back."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.source = iter(tokens)
        self.waiting: list[Token] = []
        self.taken = 0  # from the source

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Token:
        if self.waiting:
            return self.waiting.pop()
        self.taken += 1
        return next(self.source)

    def put_back(self, tokens: Sequence[Token]) -> None:
        self.waiting += reversed(tokens)

    def peek(self) -> str:
        """The next token that is not a space, or nothing at the end."""
        ahead = []
        for token in self:
            ahead.append(token)
            if token.text != " ":
                break
        self.put_back(ahead[:1] + ahead[1:][-1:])
        return ahead[-1].text.strip() if ahead else ""

    def take(self, text: str) -> bool:
        """Drop the next token, if it is this one."""
        return self.peek() == text and any(token.text == text for token in self)

    def until(self, *ends: str) -> list[Token]:
        """The tokens before the first of `ends` that is outside braces. The end is dropped."""
        tokens, depth = [], 0
        for token in self:
            if depth <= 0 and token.text in ends:
                break
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        """A group without its braces, or a single token."""
        if self.take("{"):
            return self.until("}")
        return [next(token for token in self if token.text != " ")] if self.peek() else []

    def option(self) -> list[Token] | None:
        """What stands in square brackets, if they come next."""
        return self.until("]", PARAGRAPH) if self.take("[") else None
