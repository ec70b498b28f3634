"""A displayed formula without its typography: what is left is terms, signs, gaps and words."""

import re
from collections.abc import Iterator

from derive.documents.scanning.tokens import PARAGRAPH, Stream, Token, spell
from derive.reading.vocabulary import CANONICAL, RELATIONS, SKIPPED_WITH_ARGUMENT, SPACES

ROW, GAP, TAB = r"\\", r"\quad", "&"
WORDS = "\N{PILCROW SIGN}"  # starts a token of prose
IMPLIES = WORDS + "⇒"
DEFINES, DEFINED, SETS = "≔", "≕", "≐"  # `:=`, `=:`, and an = with "!" or "set" over it
SIGNS = (RELATIONS - {"∈"}) | {DEFINED, SETS}

_ARROWS = {"⇒", "⇔", "⟺", "∴", r"\iff", r"\Leftrightarrow", r"\Longleftrightarrow",
           r"\therefore", r"\leadsto", r"\rightsquigarrow", r"\longrightarrow"}  # fmt: skip
_UNSEEN = {r"\nonumber", r"\notag", r"\displaystyle", r"\textstyle", r"\qedhere", r"\qed",
           r"\square", r"\blacksquare", r"\Box", r"\checkmark", r"\hline", r"\displaybreak",
           r"\allowdisplaybreaks", r"\pagebreak", r"\small", r"\large", r"\Large", r"\MoveEqLeft",
           PARAGRAPH}  # fmt: skip
_WRAPPERS = {r"\boxed", r"\Aboxed", r"\lefteqn", r"\shoveleft", r"\shoveright", r"\ensuremath"}
_LAYOUT = re.compile(
    r"\\(begin|end)\{(equation|(fl)?align(ed)?(at)?|gather(ed)?|split|multline(d)?|(IEEE)?eqnarray"
    r"|displaymath|dmath|empheq)\*?\}"
)
_SYSTEM = re.compile(r"\\begin\{(array|[dr]?cases)\}")
_CONNECTIVE = re.compile(
    r"(?i)\W*(and|or|so|thus|hence|then|therefore|where|with|for|if|iff|when|since|because|as|by"
    r"|let|gives|i\.e|at|provided|whence|using|from|but|unless)\W*"
)


def tidy(tokens: list[Token], depth: int = 0) -> Iterator[Token]:
    """A group becomes one token, unless it only wraps a relation. Comments are passed on."""
    stream, before = Stream(tokens), ROW
    for token in stream:
        for text in _plain(token, stream, before, depth):
            made = text if isinstance(text, Token) else Token(text, token.place)
            yield made
            if made.text[0] not in " %" and made.text not in SPACES - {ROW, TAB}:
                before = made.text


def _plain(token: Token, stream: Stream, before: str, depth: int) -> Iterator[str | Token]:
    text = token.text
    sign = CANONICAL.get(text, text)
    opening = before in (ROW, GAP, TAB) or before[0] == WORDS
    if text in _UNSEEN:
        if text.endswith(("break", "breaks")):
            stream.option()
        yield " "
    elif text in SKIPPED_WITH_ARGUMENT and text != r"\hspace":
        stream.take("*")
        stream.argument()
    elif text in (ROW, r"\newline", r"\cr"):
        _skip_length(stream)
        yield ROW
    elif text in (r"\hspace", r"\eqno", r"\hfill") or sign == GAP:
        if text == r"\hspace":
            stream.take("*")
            stream.argument()
        yield GAP
    elif layout := _LAYOUT.fullmatch(text):
        _skip_length(stream)
        if layout[1] == "begin" and layout[2].endswith(("at", "IEEEeqnarray", "empheq")):
            stream.argument()  # the number or the layout of the columns
    elif text.startswith(r"\begin{"):
        end = text.replace("begin", "end", 1)
        if opening and _SYSTEM.fullmatch(text) and depth < 5:
            if "array" in text:
                stream.option()
                stream.argument()
            yield from tidy(stream.until(end), depth + 1)
            yield ROW
        else:
            yield text + _spelt(stream.until(end)) + end
    elif text == r"\left" and opening and stream.peek() in (r"\{", ".") and _is_system(stream):
        yield from tidy(stream.until(r"\right"), depth + 1) if depth < 5 else [text]
        stream.argument()
    elif text in (r"\num", r"\SI", r"\qty") and stream.peek() == "{":
        yield re.sub(r"(?<=\d)[eE]([-+]?\d+)", r" \\times 10^{\1}", _spelt(stream.argument()))
        if text != r"\num":
            stream.argument()  # the unit
    elif text in (r"\intertext", r"\shortintertext"):
        yield from (ROW, WORDS + _prose(stream.argument()), ROW)
    elif sign == r"\text" or text in (r"\textbf", r"\mathrm"):
        yield _text(text, stream, before)
    elif sign == r"\overset" or text == r"\underset":
        yield _annotated(text, stream)
    elif text in _WRAPPERS or text == "{":
        group = stream.until("}") if text == "{" else stream.argument()
        argument = text == "{" and not opening and before not in SIGNS
        inside = [] if argument or depth >= 5 else list(tidy(group, depth + 1))
        if text == r"\lefteqn" or any(t.text in SIGNS for t in inside):
            yield from inside
        elif group or argument:
            yield f"{{{_spelt(group)}}}"
    elif sign in _ARROWS or (text in (r"\to", r"\rightarrow") and before == GAP):
        yield IMPLIES
    elif (pair := text + stream.peek() if text in (*":=<>", r"\not") else "") == "=:":
        stream.take(":")
        yield DEFINED
    elif len(pair) > len(text) and CANONICAL.get(pair) in SIGNS:
        stream.argument()
        yield CANONICAL[pair]
    else:
        yield DEFINED if text == r"\eqqcolon" else sign if sign in SIGNS else text


def _spelt(tokens: list[Token]) -> str:
    return spell(token for token in tokens if token.text[0] != "%")


def _skip_length(stream: Stream) -> None:
    """Drop the `[2mm]` after a row or the `[t]` of an environment, but not a bracketed term."""
    stream.take("*")
    ahead = [token for _, token in zip(range(16), stream, strict=False)]
    size = re.match(r"\[\s*(-?[\d.]*\s*(pt|mm|cm|ex|em|in|\\\w+)|[tcb])\]", spell(ahead))
    stream.put_back(ahead)
    if size and ahead[0].text == "[":
        stream.option()


def _is_system(stream: Stream) -> bool:
    """Whether the fence ahead holds a system of equations. If it does, the fence is dropped."""
    fence = stream.argument()
    if not (system := bool(_SYSTEM.match(stream.peek()) or _LAYOUT.match(stream.peek()))):
        stream.put_back(fence)
    return system


def _prose(tokens: list[Token]) -> str:
    return re.sub(r"\$.*?\$|\\\(.*?\\\)|\\[a-zA-Z]+|\\.|[{}~]", " ", _spelt(tokens))


def _text(command: str, stream: Stream, before: str) -> str:
    """`\\text{ and }` is prose, and `\\text{SSE}` a name."""
    group = stream.argument()
    said, after = _prose(group), stream.peek()
    name = f"{command}{{{_spelt(group)}}}"
    if before in ("_", "^") or (command == r"\mathrm" and not _CONNECTIVE.fullmatch(said)):
        return name
    if not said.strip():
        return " " if not _spelt(group).strip("\\ ,;~") else WORDS
    if _CONNECTIVE.fullmatch(said) or said.rstrip()[-1] in ":.,":
        return WORDS + said
    in_use = CANONICAL.get(after, after) in SIGNS | {*"+-/_^("} or before in SIGNS | {*"+-/("}
    if in_use or before == r"\cdot" or (after == TAB and before == ROW):
        return name
    apart = before in (ROW, GAP, TAB, ",") and after in ("", ROW, TAB, GAP, r"\qquad", r"\notag")
    return WORDS + said if apart or " " in said or group[0].text == " " else name


def _annotated(command: str, stream: Stream) -> str:
    remark, base = _spelt(stream.argument()), _spelt(stream.argument())
    sign = CANONICAL.get(base, base)
    if sign in _ARROWS:
        return IMPLIES
    if sign not in SIGNS:
        return f"{command}{{{remark}}}{{{base}}}"
    said = re.sub(r"\\(text|math|rm|tiny|script)\w*|[{}. ]", "", remark).lower()
    if sign == "=" and said in ("def", "df", r"\delta", r"\triangle"):
        return DEFINES
    return SETS if sign == "=" and said in ("!", "set") else sign
