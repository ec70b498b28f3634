"""The commands that define a macro, and what a macro stands for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from derive.documents.scanning.environments import block_of
from derive.documents.scanning.items import Place
from derive.documents.scanning.tokens import Stream, Token, lex, spell

MAX_CALL = 50_000  # tokens from one use of a macro

NO_VALUE = "-NoValue-"
TESTS = re.compile(r"\\If(?:(?P<no>No)?Value|Boolean)(?P<branches>TF|T|F)")
DEFINING = (
    r"\\(?:(?:re)?new(?:command|environment|theorem|if)|providecommand|[gex]?def|let"
    r"|Declare(?:RobustCommand|MathOperator|PairedDelimiter)"
    r"|(?:New|Renew|Provide|Declare)DocumentCommand)(?![a-zA-Z])"
)


class Parameter(NamedTuple):
    """One that is optional has a `mark` that starts it: [ or { or *."""

    mark: str = ""
    default: Sequence[str] = (NO_VALUE,)
    end: str = ""  # the token that ends it, if it is no group

    def taken(self, stream: Stream, place: Place) -> list[Token]:
        if self.mark and stream.peek() != self.mark:
            return [Token(text, place) for text in self.default]
        if self.mark == "[":
            return stream.option() or []
        return stream.until(self.end) if self.end else stream.argument()


_KINDS = {"m": Parameter(), "o": Parameter("["), "g": Parameter("{"), "s": Parameter("*")}


@dataclass(frozen=True)
class Macro:
    body: Sequence[Token]
    parameters: Sequence[Parameter] = ()
    opening: str = ""  # as in `\def\f(#1){…}`
    alias: bool = False  # made by `\let`, so the body is not expanded again

    def expansion(self, stream: Stream, place: Place) -> list[Token]:
        """The body, at the place of the call. Arguments keep their own places."""
        if self.opening:
            stream.take(self.opening)
        arguments = {str(k): p.taken(stream, place) for k, p in enumerate(self.parameters, 1)}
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
            sized = [_KINDS[kind] for kind in "som"]
            return {name: Macro(typed(rf"\left{left} #3 \right{right}"), sized)}
        case "newenvironment" | "renewenvironment":
            begin = _command(stream)
            return {rf"\begin{{{name}}}": begin, rf"\end{{{name}}}": Macro(stream.argument())}
        case "newtheorem":
            stream.option()
            kind = block_of(spell(stream.argument())) or "theorem"
            stream.option()
            return {rf"\{e}{{{name}}}": Macro(typed(rf"\{e}{{{kind}}}")) for e in ("begin", "end")}
        case other if other.endswith("DocumentCommand"):
            signature, body = Stream(stream.argument()), stream.argument()
            with suppress(KeyError):  # of a kind that is not known
                return {name: Macro(body, list(_parameters(signature)))}
            return {}
    return {name: _command(stream)}


def _command(stream: Stream) -> Macro:
    count, default = spell(stream.option() or []), stream.option()
    arguments = int(count) if re.fullmatch("[0-9]", count) else 0
    optional = [] if default is None else [Parameter("[", [token.text for token in default])]
    return Macro(stream.argument(), [*optional, *[Parameter()] * arguments][:arguments])


def _parameters(signature: Stream) -> Iterator[Parameter]:
    """Those of a document command. A capital has its default after it."""
    for kind in (token.text for token in signature if token.text not in " +!"):
        parameter = _KINDS[kind.lower()]
        if kind.isupper():
            parameter = parameter._replace(default=[token.text for token in signature.argument()])
        yield parameter


def chosen(test: re.Match[str], stream: Stream) -> list[Token]:
    """The branch of one of the `TESTS`, on whether an optional argument was given."""
    is_given = spell(stream.argument()).strip() != NO_VALUE
    branches = {letter: stream.argument() for letter in test["branches"]}
    return branches.get("T" if is_given != bool(test["no"]) else "F", [])


def _def(stream: Stream) -> Macro:
    pattern = [token for token in stream.until("{") if token.text != " "]
    opening, *parameters = spell(pattern).split("#")
    ends = [Parameter(end=parameter[1:].strip()) for parameter in parameters[:9]]
    return Macro(stream.until("}"), ends, opening=opening)
