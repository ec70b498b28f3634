"""TeX's tokens, each with the place where it was typed."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from derive.documents.scanning.items import Place

PARAGRAPH = r"\par"
# Unicode keeps these for a program's own use, and `lex` lets none of them in.
VERBATIM = "\ufdd0"  # starts code, which is shown as it is and says nothing
WORDS = "\ufdd1"  # starts prose in a formula
REMARK = "\ufdd2"  # starts what is written over a sign or beside a row
BOX = "\ufdd3"  # stands before a group that is no command's argument

_TOKEN = re.compile(
    r"""(?P<word> [\w.,]+ )
      | (?P<space> \s+ )
      | (?P<verbatim>
            \\begin\s*\{(?P<name>[BL]?[Vv]erbatim\*?|lstlisting|minted|comment|filecontents\*?
                               |alltt|Highlighting|Sinput|Soutput|pycode|python|sagesilent|asy)\}
            .*?(?:\\end\s*\{(?P=name)\}|\Z)
          | ^<<[^\n]*>>=.*?(?:^@|\Z)
          | \\(?:url|href|path|lstinline(?:\[[^][\n]*\])?|mintinline\{\w+\})\{[^{}\n]*\}
          | \\(?:verb\*?|lstinline(?:\[[^][\n]*\])?)(?P<fence>[^\w\s])[^\n]*?(?:(?P=fence)|$) )
      | (?P<directive> %++[ \t]*derive:[^\n]* )
      | (?P<comment> %[^\n]* | [\ufdd0-\ufdef] )
      | \\[a-zA-Z@]+ | \\. | \$\$ | .""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


class Token(NamedTuple):
    """A command, a `derive:` comment, a space or a character. A `fault` spoils its formula."""

    text: str
    place: Place
    fault: str = ""


def lex(source: str, place: Place) -> Iterator[Token]:
    """The tokens of LaTeX that starts at `place`. A blank line is a `PARAGRAPH`."""
    for found in _TOKEN.finditer(source):
        kind, text = found.lastgroup, found[0]
        if kind == "word":
            yield from [Token(letter, place) for letter in text]
        elif kind == "space":
            yield Token(PARAGRAPH if text.count("\n") > 1 else " ", place)
        elif kind == "verbatim":
            yield Token(" ", place)
        elif kind != "comment":
            yield Token("\\ " if text[-1].isspace() and not kind else text, place)
        if "\n" in text:
            place = place.after(text)


def with_percentages(source: str) -> str:
    """Outside a .tex file, whoever types `95%` means a percentage and not a comment."""
    return re.sub(r"(?<=\d)%(?![ \t]*derive:)", r"\\%", source)


def spell(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX on one line, without comments."""
    parts = [" "]
    for text, _, _ in tokens:
        if text[0].isalpha() and _COMMAND_AT_END.search(parts[-1]):
            parts.append(" ")
        if text[0] != "%" and (text != " " or parts[-1] != " "):
            parts.append(text)
    return "".join(parts[1:-1] if parts[-1] == " " else parts[1:])


_COMMAND_AT_END = re.compile(r"\\[a-zA-Z]+$")


def nesting(text: str) -> int:
    """1 if the token opens a group or an environment, and -1 if it closes one."""
    if text[0] == "\\":
        return text.startswith(r"\begin{") - text.startswith(r"\end{")
    return (text == "{") - (text == "}")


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

    def peek(self, blanks: Container[str] = (" ",)) -> str:
        """The next token that is not a blank, or nothing at the end."""
        ahead: list[Token] = []
        for token in self:
            if token.text != " " or not ahead or ahead[-1].text != " ":
                ahead.append(token)
            if token.text not in blanks:
                break
        self.put_back(ahead)
        return ahead[-1].text if ahead and ahead[-1].text not in blanks else ""

    def take(self, text: str) -> bool:
        """Drop the next token, if it is this one."""
        return self.peek() == text and any(token.text == text for token in self)

    def match(self, pattern: re.Pattern[str], reach: int = 24) -> str:
        """Drop and return the next few tokens, if they spell out the pattern."""
        ahead = [token for _, token in zip(range(reach), self, strict=False)]
        found = pattern.match("".join(token.text for token in ahead))
        self.put_back(ahead)
        taken = ""
        while found and len(taken) < found.end():
            taken += next(self).text
        return taken

    def until(self, *ends: str) -> list[Token]:
        """The tokens before the first of `ends` that is outside braces. The end is dropped."""
        tokens, depth = [], 0
        for token in self:
            if depth <= 0 and token.text in ends:
                break
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        return tokens

    def environment(self) -> list[Token]:
        """The body of the environment that has just begun. Its end is dropped."""
        tokens, depth = [], 1
        for token in self:
            if len(token.text) > 1 and not (depth := depth + nesting(token.text)):
                break
            tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        """A group without its braces, or a single token."""
        if self.take("{"):
            return self.until("}")
        if self.peek() in ("", "}"):
            return []
        return [next(token for token in self if token.text != " ")]

    def option(self) -> list[Token] | None:
        """What stands in square brackets, if they come next."""
        return self.until("]", PARAGRAPH) if self.take("[") else None

    def skip(self, arguments: int) -> None:
        """Drop a command's star, its options and so many arguments."""
        self.take("*")
        for _ in range(arguments):
            while self.option() is not None:
                pass
            self.argument()
