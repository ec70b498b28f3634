"""The commands that define a macro, and what a macro stands for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from derive.documents.scanning.environments import block_of
from derive.documents.scanning.items import Place
from derive.documents.scanning.tokens import Stream, Token, lex, spell

MAX_CALL = 50_000  # tokens from one use of a macro

DEFINING = (
    r"\\(?:(?:re)?new(?:command|environment|theorem|if)|providecommand|[gex]?def|let"
    r"|Declare(?:RobustCommand|MathOperator|PairedDelimiter)"
    r"|(?:New|Renew|Provide|Declare)DocumentCommand)(?![a-zA-Z])"
)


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


def defined(command: Token, stream: Stream, known: Mapping[str, Macro]) -> dict[str, Macro]:
    """The macros that a command in `DEFINING` defines, by name."""

    def typed(latex: str) -> list[Token]:
        return list(lex(latex, command.place))

    stream.take("*")
    name = spell(stream.argument())
    if name == r"\csname":
        name = "\\" + spell(stream.until(r"\endcsname"))
    match command.text[1:]:
        case "providecommand":
            return {name: known.get(name, _command(stream))}
        case "def" | "gdef" | "edef" | "xdef":
            return {name: _def(stream)}
        case "let":
            stream.take("=")
            other = stream.argument()
            if spell(other) == r"\relax":  # which frees a name, to define it anew
                other = typed(name)
            return {name: known.get(spell(other), Macro(other, alias=len(other) == 1))}
        case "newif":
            switches = {f"\\{name[3:]}{v}": rf"\let{name}\if{v}" for v in ("true", "false")}
            macros = {switch: Macro(typed(body)) for switch, body in switches.items()}
            return macros | {name: Macro(typed(r"\iffalse"), alias=True)}
        case "DeclareMathOperator":
            return {name: Macro(typed(rf"\operatorname{{{spell(stream.argument())}}}"))}
        case "DeclarePairedDelimiter":
            left, right = spell(stream.argument()), spell(stream.argument())
            return {name: Macro(typed(rf"\left{left} #1 \right{right}"), [""], starred=True)}
        case "newenvironment" | "renewenvironment":
            begin = _command(stream)
            return {rf"\begin{{{name}}}": begin, rf"\end{{{name}}}": Macro(stream.argument())}
        case "newtheorem":
            stream.option()
            kind = block_of(spell(stream.argument())) or "theorem"
            stream.option()
            return {rf"\{e}{{{name}}}": Macro(typed(rf"\{e}{{{kind}}}")) for e in ("begin", "end")}
        case other if other.endswith("DocumentCommand"):
            kinds = spell(stream.argument()).replace(" ", "")
            plain = re.fullmatch(r"(?:O\{([^{}]*)\})?m*", kinds)
            default = typed(plain[1]) if plain and plain[1] is not None else None
            count, body = len(re.sub(r"\{.*?\}", "", kinds)), stream.argument()
            return {name: Macro(body, [""] * count, default)} if plain else {}
    return {name: _command(stream)}


def _command(stream: Stream) -> Macro:
    count, default = spell(stream.option() or []), stream.option()
    arguments = int(count) if re.fullmatch("[0-9]", count) else 0
    return Macro(stream.argument(), [""] * arguments, default)


def _def(stream: Stream) -> Macro:
    pattern = [token for token in stream.until("{") if token.text != " "]
    opening, *parameters = spell(pattern).split("#")
    ends = [parameter[1:].strip() for parameter in parameters[:9]]
    return Macro(stream.until("}"), ends, opening=opening)
