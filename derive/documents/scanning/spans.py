"""What a line of Markdown holds: prose, formulas, code and markup."""

import re
from collections.abc import Generator, Iterator
from html import unescape
from typing import Protocol

from derive.documents.scanning import preambles
from derive.documents.scanning.definitions import DEFINING
from derive.documents.scanning.environments import ARRAYS, DISPLAYS
from derive.documents.scanning.items import Place
from derive.documents.scanning.macros import Macros
from derive.documents.scanning.tokens import PARAGRAPH, VERBATIM, Token, lex, with_percentages

DISPLAY, INLINE, END = r"\$[", r"\$(", r"\$)"  # no formula can hold these

_COMPUTED = r"`(?:r|\{\w+\})\s[^`]{1,500}`"
_BREAK = r"\n[ \t>]*+\n"
# No body may hold its own opening, so one that is not closed costs only the text up to the next.
_SPANS = re.compile(
    rf"""\{{\$\$\}} (?P<leanpub>(?>(?!\{{/?\$\$\}}).)++) \{{/\$\$\}}
      | \$\$ (?P<dollars>(?>[^$\\]|\\.|\$(?!\$))++) \$\$ (?:[ ]*\([\w:.-]+\)(?=[ ]*$))?
      | (?P<stray>\$\$)
      | \\\\\[ (?P<escaped_display>(?>[^\\]|\\(?!\\[][]))++) \\\\\]
      | \\\\\( (?P<escaped>(?>[^\\]|\\(?!\\[()]))++) \\\\\)
      | \\\[ (?P<brackets>(?>[^\\]|\\[^][])++) \\\]
      | \\\( (?P<inline>(?>[^\\]|\\[^()])++) \\\)
      | (?P<environment> \\begin\{{(?P<name>{DISPLAYS}|{ARRAYS})\}}
            (?>(?!\\(?:begin|end)\{{(?P=name)\}}).)*+ \\end\{{(?P=name)\}} )
      | (?:\$(?!{_COMPUTED})|\{{math\}}|:math:)` (?P<quoted>[^`]++) `\$?
      | \$ (?P<dollar>(?> \\(?:text|mbox)\w*\{{[^{{}}\n]*+\}} | {_COMPUTED}
                        | [^$\\\n`] | \\. | (?!{_BREAK})\n )++) \$
      | (?P<escaped_environment> \\\\begin\{{{DISPLAYS}\}}
            (?:(?!{_BREAK}|\\\\begin).)*? \\\\end\{{{DISPLAYS}\}} )
      | (?: <script[ ]type="math/tex[^<>]*+> | \{{\{{<[ ]?katex[^<>]*+>\}}\}}
          | <div[ ]class="math">(?!\s*[$\\]) )
            (?P<script>(?>(?!</?(?:script|div)|\{{\{{<).)++) (?:</\w+>|\{{\{{<[^<>]*+>\}}\}})
      | (?P<definition>{DEFINING})
      | (?P<command> \\(?:begin|end)\{{(?!document)[\w*]+\}} | ^\\input\{{[^{{}}\n]*\}} )
      | <!-- (?P<comment>(?>(?!<!--|-->).)*+) -->
      | <(?P<tag>pre|code|script|style)\b (?P<raw>(?>(?!</?(?P=tag)\b).)*+) </(?P=tag)>
      | \{{%[ ]*highlight\b (?>(?!\{{%).)*+ \{{%[ ]*endhighlight[ ]*%\}}
      | (?:\{{[\w:]++\}}|:\w++:)? (?<!`)(?P<ticks>`++) (?P<code>(?:(?!{_BREAK}).){{1,2000}}?)
            (?<!`)(?P=ticks)(?!`)
      | <h(?P<heading>[1-6])\b[^<>]*+>
      | (?P<paragraph> </?(?:h[1-6]|p|li|tr|div|summary)\b[^<>$]*+> )
      | (?P<markup> </?[a-zA-Z][a-zA-Z0-9]*+(?:\s[^<>$]*+)?/?> | \{{[#.:][^{{}}\n$]*+\}} | \{{-\}}
                  | <?https?://[^\s<>()]++>?
                  | \{{\{{<[^<>$]*+>\}}\}} | \[\^[\w-]++\] | \\@ref\([\w:-]++\) | ^\([\w:-]++\)=$
                  | \]\((?>[^()\s]|\([^()\s]*+\))*+(?:[ ]"[^"\n]*+")?\)
                  | !?\[(?=[^][\n]{{0,300}}+\]\() | \*++ | (?<!\w)_++ | (?<!_)_++(?!\w) )
      | (?P<bar>\|) | \\(?P<literal>[^\w\n]|_) | (?P<end>\n|\Z)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_DISPLAYED = re.compile("dollars|brackets|script|escaped_display|.*environment")
_BRACKETS = {"brackets": "[", "escaped_display": "[", "inline": "(", "escaped": "("}
_GROUP = re.compile(r"\{[^{}]*\}|\\[a-zA-Z]+")
_SENTENCE = re.compile(r"(?:^|\s)[^\W\d_]{2,}[,.]? [^\W\d_]{2,},? [^\W\d_]{2,}|\$|^#|```")
_PHRASE = re.compile(r"[^\W\d_]{2,}[\w ,.:]*")
_MARKS = re.compile(r"[=<>\\_^]")


class Page(Protocol):
    source: str
    at: int
    place: Place
    macros: Macros
    tabular: bool


def verbatim(text: str, place: Place) -> Token:
    return Token(VERBATIM + text, place)


def spans(page: Page, quoted: bool) -> Generator[Token, None, int]:
    """The tokens up to the end of a line, and where the next starts.

    Prose comes in runs, each in braces so that it is never taken for a command.
    """
    source, at, place = page.source, page.at, page.place
    while True:
        found = _SPANS.search(source, at)
        assert found
        kind, (start, end) = found.lastgroup, found.span()
        text = found[kind] if kind else ""
        if kind == "dollars" and not _is_display(text):
            kind, end = "stray", start + 2
        elif kind == "dollars" and _in_a_line(source, start, end):
            kind = "inline"
        elif kind == "leanpub":
            kind = "dollars" if source[start - 1 : start] in "\n" else "inline"
        elif kind == "dollar" and not _is_inline(text, source[end : end + 1]):
            kind, text, end = "literal", "$", start + 1
        elif kind in _BRACKETS and not _is_bracketed(text, _BRACKETS[kind]):
            kind, text, end = "literal", _BRACKETS[kind], found.start(kind)
        elif kind == "definition":
            text = source[start : (end := _balanced(source, start))]
        elif kind == "stray" or not kind:
            text = ""
        if kind == "stray":
            text = re.split(rf"\$|{_BREAK}", source[end : end + 2000], maxsplit=1)[0]
        if start > at:
            yield _prose(unescape(source[at:start]), place)
        if kind == "end":
            yield from [Token(r"\\", place)] * page.tabular
            return end
        yield from _span(kind, text, place, page, quoted)
        place, at = place.after(source[at:end]), end


def _prose(text: str, place: Place) -> Token:
    return Token(f"{{{text}}}", place)


def _span(kind: str | None, text: str, place: Place, page: Page, quoted: bool) -> Iterator[Token]:
    if kind and kind.startswith("escaped"):
        text = text.replace("\\\\", "\\")
    match kind:
        case _ if kind and _DISPLAYED.fullmatch(kind):
            yield from display(text, place, quoted)
        case "dollar" | "inline" | "escaped" | "quoted":
            yield from (Token(INLINE, place), *_latex(text, place, quoted), Token(END, place))
        case "stray" if "=" in text:
            opening = Token(DISPLAY, place), Token(" ", place, "this $$ is never closed")
            yield from (*opening, *_latex(text, place, quoted), Token(END, place))
        case "definition" | "command":
            yield from lex(text, place)
        case "comment" if re.match(r"\s*derive:", text):
            yield Token("%" + " ".join(text.split()), place)
        case "raw" if "acros" in text:
            preambles.of_text(text, place, page.macros)
        case "code":
            yield verbatim(" ".join(text.split()), place)
        case "heading":
            yield Token(rf"\heading{text}", place)
        case "paragraph" if not page.tabular:
            yield Token(PARAGRAPH, place)
        case "bar" if page.tabular:
            yield Token("&", place)
        case "literal" | "bar":
            yield _prose(text, place)
        case "markup" if text[0] == "<":
            yield Token(" ", place)


def display(text: str, place: Place, quoted: bool = False) -> Iterator[Token]:
    yield Token(DISPLAY, place)
    yield from _latex(text, place, quoted)
    yield Token(END, place.after(text))


def _latex(text: str, place: Place, quoted: bool) -> Iterator[Token]:
    """A formula without the escapes that keep Markdown's hands off it."""
    if quoted:
        text = re.sub(r"\n(?>[ \t]*+>)++", "\n", text)
    text = re.sub(r"\(\\?#eq:[^()\s]*\)|(?<!\\)\\([_*])", lambda found: found[1] or "", text)
    text = re.sub(r"&(lt|gt|amp|nbsp);", lambda found: unescape(found[0]), text)
    text = re.sub(
        r"(?<!\\)\\\\([,;!{}|])" if r"\\}" in text else r"(?<!\\)\\\\([,;!])", r"\\\1", text
    )
    for k, part in enumerate(re.split(f"({_COMPUTED})", text)):
        if k % 2:
            yield Token(" ".join(part.split()), place)
        else:
            for token in lex(with_percentages(part), place):
                yield Token(" ", token.place) if token.text == PARAGRAPH else token
        place = place.after(part)


def _bare(text: str) -> str:
    """Without code, comments, commands and what stands in braces."""
    text = re.sub(rf"{_COMPUTED}|(?<!\\)%.*|\\\$", " ", text)
    for _ in range(4):
        text = _GROUP.sub("_", text)
    return text


def _is_display(text: str) -> bool:
    """Whether the text between two `$$` is a formula, and not the gap after a stray one."""
    paragraphs = [p.strip() for p in re.split(_BREAK, _bare(text)) if p.strip()]
    if re.search(_BREAK, text):
        words = (
            _SENTENCE.search(p) or re.fullmatch(r"[^\W\d_]{2,}[\w ,.:]*", p) for p in paragraphs
        )
        return bool(text.strip()) and not any(words)
    return bool(_MARKS.search(text)) or not _SENTENCE.search(text)


def _is_bracketed(text: str, bracket: str) -> bool:
    """Whether a backslash and a bracket open a formula, and are not just an escaped bracket."""
    return (
        _is_display(text)
        and "$" not in _bare(text)
        and (bracket == "(" or bool(_MARKS.search(text)))
    )


def _in_a_line(source: str, start: int, end: int) -> bool:
    """kramdown writes `$$` for formulas in the text too."""
    before, after = source[max(0, start - 3) : start], source[end : end + 4]
    return "\n" not in before + source[start:end] and bool(re.match(r"[,.;:)]? ?[^\W\d]", after))


def _is_inline(text: str, after: str) -> bool:
    """Whether the text between two dollar signs is a formula, and not the gap between prices."""
    if text == text.strip():
        return not after.isdigit() or bool(_MARKS.search(text))
    if after.isdigit() and text[0].isdigit():
        return False
    words = re.search(r"(?<![\\\w{])[^\W\d_]{2,}[.,;:]?\s+(?:[^\W\d_]{2,}|$)", text)
    return "\\" in text or (not words and bool(_MARKS.search(text) or len(text.strip()) == 1))


def _balanced(source: str, start: int) -> int:
    """The end of the line that closes a definition's braces, or else of its first line."""
    lines, depth, end = source[start : start + 2000].split("\n"), 0, start
    for line in lines:
        depth += line.count("{") - line.count(r"\{") - line.count("}") + line.count(r"\}")
        end += len(line) + 1
        if depth <= 0:
            return end - 1
    return start + len(lines[0])
