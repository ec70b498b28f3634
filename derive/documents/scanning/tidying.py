"""A formula at its top level: terms, signs, rows, gaps and words. A group is one token."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from derive.documents.scanning.environments import ARRAYS, DISPLAYS
from derive.documents.scanning.items import DEFINES, SETS, Place
from derive.documents.scanning.signs import ALIKE, IMPLIES, LESSER, OPERATORS, SIGNS, SPELT
from derive.documents.scanning.tokens import BOX, REMARK, WORDS, Stream, Token, spell
from derive.documents.scanning.typography import GAP

ROW, TAB = r"\\", "&"
ASIDE = WORDS + " "  # starts a line of text between two rows
SPACES = {"\\ ", "~", r"\;", r"\enspace", r"\thickspace"}
BLANKS = SPACES | {" ", r"\,", r"\:", r"\!", r"\>", GAP, TAB, ROW}
MAX_DEPTH = 6  # of wrappers that are looked into

_LAYOUT = re.compile(rf"\\(begin|end)\{{({DISPLAYS})\}}")
_ARRAY = re.compile(rf"\\begin\{{(?![pbBvV]){ARRAYS}\}}")
_FENCES = re.compile(r"\\(left|right|middle|[bB]igg?[lrm]?)")
_FONTS = {r"\mathbf", r"\boldsymbol", r"\bm", r"\pmb", r"\mathrm", r"\mathit", r"\mathsf"}
_WRAPPERS = {BOX, r"\lefteqn", r"\shoveleft", r"\shoveright", r"\mathrel", r"\mathbin", r"\mathop",
             r"\underline", r"\smash", r"\mathclap", r"\mathrlap", r"\mathllap"}  # fmt: skip
_EDGE = Token("|", Place(Path()))  # which keeps the spaces at either end of a text
_BINDING = SPELT.keys() | LESSER.keys() | OPERATORS
_UNEQUAL = re.compile("!= ")
_OVER = (r"\overset", r"\stackrel", r"\underset")
_LONGER_SIGN = re.compile(r"<=>|==>|::=|[:=<>]=|=[:>]|->|< ?<|> ?>|\\(?:not|colon|vcentcolon) ?=")
_CONNECTIVES = (
    r"and|or|so|thus|hence|then|therefore|where|with|for|if|iff|when|since|because|as|by|let|gives"
    r"|i\.e|at|provided|whence|using|from|but|unless|otherwise|else|vs|versus|s\.t|subject|such"
)
CONNECTIVE = re.compile(rf"(?i)\W*({_CONNECTIVES})\b")
NUMBER_AT_END = re.compile(r"(\d|\\circ)\}?$")
_BARE_WORD = re.compile(
    r"(and|where|for|with|when|since|then|thus|hence|otherwise)(?=[ ~,:]|\\[ ;,q]|$)"
    r"|(if|or)(?= ?(~|\\[ ;,q]))|s\.t\.|i\.e\.|e\.g\."
)
_OPERATOR_NAME = re.compile(
    r"(?i)log|ln|exp|(arc)?(sin|cos|tan)h?|tr|trace|det|rank|diag|var|cov|corr?|s[de]|sgn|sign|mod"
    r"|(arg ?)?(max|min)|p?lim|logit|bias|[a-z]|.* of"
)


def tidy(tokens: list[Token], depth: int = 0) -> Iterator[Token]:
    """A wrapper round a relation is taken off, and a system of equations becomes rows."""
    stream, before, made = Stream(tokens), ROW, None
    for token in stream:
        if token.text in "aefhiostw" and not (made and (made.text.isalpha() or made.text in "_^")):
            stream.put_back([token])  # it may start a word that is typed with no \text
            word = stream.match(_BARE_WORD, 11)
            token = Token(WORDS + word, token.place) if word else next(stream)
        for text in _top_level(token, stream, before, depth):
            made = text if isinstance(text, Token) else Token(text, token.place)
            yield made
            if made.text[0] not in ("%", REMARK) and made.text not in BLANKS - {ROW, TAB, GAP}:
                before = before * (before in "_^") + made.text  # a script with its sign


def _top_level(token: Token, stream: Stream, before: str, depth: int) -> Iterator[str | Token]:
    text = token.text
    if text.isalnum():
        yield token
    elif before in ("_", "^") and text not in ("{", BOX, " "):
        yield f"{{{text}}}" if text in _BINDING else text  # the star of `x^*` multiplies nothing
    elif text == " " and stream.match(_UNEQUAL, 3):
        yield "≠"
    elif text == WORDS:
        yield from [WORDS] * _opens(before)
    elif layout := _LAYOUT.fullmatch(text):
        yield from _layout(layout, stream)
    elif text.startswith(r"\begin{"):
        yield from _environment(token, stream, before, depth)
    elif _FENCES.fullmatch(text):
        yield from _fence(token, stream, before, depth)
    elif text == r"\intertext":
        yield from (ROW, ASIDE)
        yield from _spoken(stream.argument(), depth)
        yield ROW
    elif text in (r"\text", r"\textbf"):
        words = Stream(stream.argument())
        if words.take(",") and before[0] != WORDS:
            yield (before := ",")
        yield _text(text, list(words), before, stream)
    elif text in _OVER:
        yield from _annotated(text, stream, depth)
    elif text == "{" or text in _WRAPPERS or (text in _FONTS and stream.peek() == "{"):
        group = stream.until("}") if text == "{" else stream.argument()
        yield from _group(text, group, _is_argument(text, before), depth)
    else:
        if text in (*":=<>-", r"\not", r"\colon", r"\vcentcolon"):
            stream.put_back([token])
            text = stream.match(_LONGER_SIGN, 4).replace(" ", "") or next(stream).text
        if text.startswith(r"\x") and text in SPELT:
            stream.skip(1)
        yield text if before == r"\not" else SPELT.get(text, text)


def spelt(tokens: list[Token]) -> str:
    return spell(token for token in tokens if token.text not in (BOX, WORDS))


def _relates(tokens: list[Token]) -> bool:
    return any(token.text in SIGNS or token.text == IMPLIES for token in tokens)


def _inside(tokens: list[Token], depth: int) -> list[Token]:
    return list(tidy(tokens, depth + 1)) if depth < MAX_DEPTH else []


def _is_argument(opening: str, before: str) -> bool:
    """Whether a group may belong to the script or the command before it."""
    command = (
        len(before) > 1
        and before[0] not in "_^"
        and not _opens(before)
        and not _FENCES.match(before)
    )
    return before in ("_", "^") or (opening == "{" and command)


def _group(command: str, group: list[Token], argument: bool, depth: int) -> Iterator[str | Token]:
    """A command's `argument` is left whole, unless it is only a sign, as in `\\pi{=}3`."""
    name = "" if command in ("{", BOX) else command
    inside = _inside(group, depth) if not argument or len(group) < 4 else []
    if argument and [token for token in inside if token.text not in BLANKS | SIGNS]:
        inside = []
    if command == r"\mathrm" and re.fullmatch(rf"({_CONNECTIVES})( .*)?", _prose(group).strip()):
        yield WORDS + _prose(group)
    elif command in _FONTS and _relates(inside):
        for apart, run in groupby(inside, lambda t: t.text in SIGNS | {TAB, ROW, GAP}):
            tokens = list(run)
            bold = Token(f"{name}{{{spelt(tokens)}}}", tokens[0].place)
            yield from tokens if apart or not spelt(tokens) else [bold]
    elif inside and not name and all(t.text[0] in (WORDS, " ") for t in inside):
        yield from inside
    elif _relates(inside) or command == r"\lefteqn" or spelt(inside) in {":", *OPERATORS}:
        yield from inside if not argument or _relates(inside) else [f"{{{spelt(group)}}}"]
    elif argument or any(token.text not in BLANKS for token in group):
        yield f"{name}{{{spelt(group)}}}"


def _layout(layout: re.Match[str], stream: Stream) -> Iterator[str | Token]:
    edge, name = layout[1], layout[2].rstrip("*")
    if edge == "begin":
        stream.match(re.compile(r"\[[tcb]\]"), 3)
        if name.endswith(("at", "IEEEeqnarray", "empheq")):
            stream.skip(1)  # the number or the layout of the columns
        elif name.startswith("multline"):  # whose rows are one formula, however they start
            stream.put_back(list(_in_one_row(Stream(stream.environment()))))
        elif name.endswith("numcases") and (left := stream.argument()):
            begin, end = (Token(rf"\{e}{{cases}}", left[-1].place) for e in ("begin", "end"))
            cases = [token for token in stream.environment() if token.text != "$"]
            stream.put_back([*left, begin, *cases, end])
    elif stream.peek().startswith(r"\begin{"):
        yield ROW


def _in_one_row(rows: Stream) -> Iterator[Token]:
    """A matrix inside keeps its own rows."""
    depth = 0
    for token in rows:
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if token.text != ROW or depth > 0 or rows.peek() in _BINDING:
            yield token


def _body(begin: Token, body: list[Token]) -> list[Token]:
    """An environment's rows, without the layout of its columns."""
    rows = Stream(body)
    if begin.text.rstrip("*}").endswith(("array", "at")):
        rows.skip(1)
    return list(rows)


def _environment(begin: Token, stream: Stream, before: str, depth: int) -> Iterator[str | Token]:
    body = stream.environment()
    alone = _opens(before) and SPELT.get(stream.peek()) not in SIGNS
    rows = _inside(_body(begin, body), depth) if alone and _ARRAY.fullmatch(begin.text) else []
    if _relates(rows):
        yield from [Token(ROW, begin.place), *rows, Token(ROW, begin.place)]
    else:
        yield begin.text + spelt(body) + begin.text.replace("begin", "end", 1)


def _opens(before: str) -> bool:
    """Whether a statement can start here."""
    return before in (ROW, GAP, TAB, IMPLIES, ":", ",") or before[0] == WORDS


def _fence(size: Token, stream: Stream, before: str, depth: int) -> Iterator[str | Token]:
    """A brace on one side of some rows holds a system of equations, or else cases."""
    fence = spell(stream.argument())
    fence = {"<": r"\langle", ">": r"\rangle", r"\lbrace": r"\{"}.get(fence, fence)
    rowed = _LAYOUT.match(stream.peek()) or _ARRAY.match(stream.peek())
    if size.text == r"\left" and fence in (r"\{", ".") and rowed:
        begin = stream.argument()[0]
        body = stream.environment()
        closed = stream.match(re.compile(r" ?\\right ?(\.|\\\}|\\rbrace)"), 4)
        if closed and not (fence == r"\{" and closed[-1] != "." and before in SIGNS):
            begin, body = Token(r"\begin{cases}", size.place), _body(begin, body)
        else:
            stream.put_back([Token(closed.replace(" ", ""), size.place)] if closed else [])
            yield size.text + fence
        stream.put_back([begin, *body, Token(begin.text.replace("begin", "end", 1), size.place)])
    else:
        yield size.text + " " * fence[:1].isalpha() + fence


def _prose(tokens: list[Token]) -> str:
    said = re.sub(r"\\(eq)?ref\{[^{}]*\}", "(…)", spelt(tokens))
    return re.sub(r"\\[a-zA-Z]+|\\.|[{}~]", " ", said)


def _spoken(line: list[Token], depth: int) -> Iterator[Token]:
    """A line of text, in which every `\\text` is words."""
    stream = Stream(line)
    while stream.peek():
        yield from _inside(stream.until(r"\text"), depth)
        if words := stream.argument():
            yield Token(WORDS + _prose(words), words[0].place)


def _text(command: str, group: list[Token], before: str, stream: Stream) -> str:
    """`\\text{ and }` is prose. `\\text{SSE}` is a name, and `\\text{ kJ}` a unit.

    In doubt it stays in its formula, which is then unreadable and not misread.
    """
    said, name = _prose(group), f"{command}{{{spelt([_EDGE, *group, _EDGE])[1:-1]}}}"
    word, next_to, after = said.strip(), stream.peek(), stream.peek(BLANKS - {ROW} | {":"})
    if not word:
        return name if re.search(r"\\[a-zA-Z%]", spelt(group)) else "\\ "
    if word in SPELT or word in OPERATORS:
        return SPELT.get(word, word)
    linked = CONNECTIVE.match(word) and not word.isupper()
    aside = word[0] in "([" or word[-1] in ":,;"
    bound = (before in _BINDING and before != IMPLIES) or (before in ("(", "[") and not linked)
    if bound or next_to in ("_", "^"):
        return name
    if _opens(before) and SPELT.get(after) in SIGNS - {"→"}:  # it may be a left side
        return WORDS + said if aside or (linked and word[0].islower()) else name
    if linked or aside or (before == GAP and next_to == GAP):  # "and", in any language
        return WORDS + said
    if _OPERATOR_NAME.fullmatch(word) or next_to in _BINDING or next_to in ("(", r"\left"):
        return name
    last = next_to in ("", ROW, TAB, GAP, ",", ".", ";") or next_to.startswith(r"\end{")
    if re.search(r"[\u0530-\U0001ffff]", word) and word.isalpha():  # a script with no spaces
        return WORDS + said
    if _opens(before):
        return WORDS + said if last or group[-1].text in " ." else name
    if NUMBER_AT_END.search(before) and last and (len(word.split()) < 3 or said[0] != " "):
        return name
    phrase = re.search(r"[ .，。]", word) or (group[0].text == " " and len(word) > 3)
    return WORDS + said if phrase or group[0].text == group[-1].text == " " else name


def _annotated(command: str, stream: Stream, depth: int) -> Iterator[str | Token]:
    remark, base = stream.argument(), stream.argument()
    signs = [token.text for token in _inside(base[:12], depth) if token.text not in BLANKS]
    said = re.sub(r"\\(?:eq)?ref\{([^{}]*)\}", r"(\1)", spelt(remark))
    said = re.sub(r"\\(text|math|operator)[a-z]*|[{}]", "", said).strip()
    word = re.sub(r"[. ]", "", said).lower()
    if signs == [r"\sim"]:
        yield from (r"\sim", REMARK + spelt(remark))
    elif len(signs) != 1 or not (signs[0] in SIGNS or signs[0] == IMPLIES):
        yield f"{command}{{{spelt(remark)}}}{{{spelt(base)}}}"
    elif signs != ["="]:
        yield from (signs[0], REMARK + said) if signs != [IMPLIES] else signs
    elif word in ("def", "df", "defn", r"\delta", r"\triangle", r"\vartriangle"):
        yield DEFINES
    elif word in ("!", "set"):
        yield SETS
    else:  # equal in distribution, or up to a constant, is not equal
        yield from (ALIKE if word in ("d", "l", "+", "c", "+c") else "=", REMARK + said)
