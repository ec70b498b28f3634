"""A place among the tokens, and what can be read from there with no nesting."""

import re

from derive.reading.limits import MAX_DIGITS, Unreadable
from derive.reading.syntax.tokens import Token, tokenise
from derive.reading.vocabulary import CLOSERS

_POINTED = r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+|\.\d{3})"  # 1.000,5 and 1.000.000
_NUMBER = re.compile(
    _POINTED + r"|[1-9]\d{0,2}(?:[ ,]\d{3}(?!\d))+(?:\.\d+)?|\d*\.\d+|\d+(?:,\d+)?"
)
ENDINGS = {*CLOSERS.values(), r"\right", r"\end"} - {"|", "‖"}
_OPENINGS = {*CLOSERS, r"\begin"} - {"|", "‖"}


class Cursor:
    def __init__(self, latex: str) -> None:
        self.latex = latex
        self.tokens = [*tokenise(latex), Token("", len(latex), len(latex))]
        self.k = 0

    @property
    def ahead(self) -> Token:
        return self.tokens[self.k]

    def peek(self, further: int) -> str:
        return self.tokens[min(self.k + further, len(self.tokens) - 1)].text

    def take(self) -> Token:
        token = self.ahead
        if not token.text:
            raise Unreadable("the formula stops short", token.at)
        self.k += 1
        return token

    def skip(self, text: str) -> bool:
        found = self.ahead.text == text
        self.k += found
        return found

    def bars_left(self, bar: str = "|") -> int:
        """How many bars there are from here to the end of this bracket."""
        count = level = 0
        for k in range(self.k, min(self.k + 1000, len(self.tokens))):
            text, sized = self.tokens[k].text, self.tokens[k - 1].text in (r"\left", r"\right")
            if not sized:
                level += (text in _OPENINGS or text == r"\left") - (text in ENDINGS)
                count += text == bar and not level
            if level < 0:
                break
        return count

    def number(self, first: Token) -> str:
        """Digits, with a point, a `{,}` for a point, or thousands set off by `{,}` or `\\,`."""
        start = self.k - 1
        shown, ends = first.text, [self.k]
        while len(shown) <= MAX_DIGITS:
            token = self.ahead
            if token.text + self.peek(1) + self.peek(2) == "{,}":
                shown, self.k = shown + ",", self.k + 3
            elif token.text and token.text in "0123456789." and not token.spaced:
                shown += self.take().text
            elif token.text.isdecimal() and self.latex[: token.at].endswith("\\,"):
                shown, ends = shown + " " + self.take().text, [*ends, self.k - 1]
            else:
                break
            ends.append(self.k)
        else:
            raise Unreadable(f"the number has more than {MAX_DIGITS:,} digits", first.at)
        if not (found := _NUMBER.match(shown)):
            raise Unreadable("this is not a number", first.at)
        digits, self.k = found[0], ends[found.end() - 1]
        if re.compile(r"[eE][-+]?\d").match(self.latex, self.tokens[self.k - 1].end):
            raise Unreadable("write 2 \\times 10^{-3} for 2e-3, or 2 e - 3", self.tokens[start].at)
        if re.fullmatch(r"[1-9]\d{0,2}([ ,]\d{3})+(\.\d+)?", digits):
            return re.sub("[ ,]", "", digits)
        is_pointed = re.fullmatch(_POINTED, digits)
        return (digits.replace(".", "") if is_pointed else digits).replace(",", ".")

    def skip_argument(self) -> str:
        """Pass over an argument without reading it, and give its tokens but the braces."""
        length = argument_end(self.tokens, self.k) - self.k
        return "".join(self.take().text.strip("{}") for _ in range(length))


def argument_end(tokens: list[Token], start: int) -> int:
    """Past a group, or a command with its own group. One that is left open takes the end mark."""
    level = 0
    for k in range(start, len(tokens) - 1):
        text = tokens[k].text
        level += (text == "{") - (text == "}")
        if level <= 0 and not (
            text[0] == "\\" and text[1:].isalpha() and tokens[k + 1].text == "{"
        ):
            return k + 1
    return len(tokens)
