"""Markdown, Quarto and notebooks, turned into the tokens of the LaTeX that says the same."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from derive.documents.scanning.macros import MAX_BYTES, Sources
from derive.documents.scanning.tokens import PARAGRAPH, Place, Token, lex
from derive.errors import DeriveError
from derive.files import read_text

MAX_NOTEBOOK_BYTES = 100 * 10**6  # most of a notebook is its pictures

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_BLOCKS.use(front_matter_plugin)

# Mathematics is found in the source, because Markdown would take a line of it that starts with
# `+` for a list, and one with only `=` for a heading. No body may hold its own opening, so an
# unclosed one costs no more than the text up to the next.
_SPANS = re.compile(
    r"""(?P<display> \$\$ (?:[^$\\`]|\\.|\$(?!\$))++ \$\$
                   | \\\[ (?:[^\\]|\\[^][])++ \\\]
                   | \\begin\{(?P<name>(?:equation|align|alignat|aligned|flalign|gather|multline
                                         |eqnarray|split|array)\*?)\}
                     (?:(?!\\(?:begin|end)\{(?P=name)\}).)*+ \\end\{(?P=name)\} )
        (?:[ ]*\{\#[^{}\n]*\})?
      | \\\( (?P<bracketed>(?:[^\\]|\\[^()])++) \\\)
      | \$`(?P<quoted>[^`\n]++)`\$
      | \$(?P<inline>(?:[^$\\\n`]|\\.|\n(?![ \t]*\n))++)\$(?!\d)
      | ^(?P<macro>\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^\n]*)
      | <!--(?P<comment>(?:(?!<!--|-->).)*+)-->
      | \{\{<[ ]*include[ ]+"?(?P<include>[^\s"<>]+)"?[ ]*>\}\}
      | ^[ ]*:::++[ ]*(?P<division>[^\n]*)
      | (?P<paragraph>\n(?:[ \t>]*\n)++|\n(?=[ ]*(?:[-*+]|\d+[.)])[ ]))
      | (?P<bar>\|)
      | (?<!`)(?P<ticks>`++)(?:(?!\n[ \t]*\n).){1,2000}?(?<!`)(?P=ticks)(?!`)
      | <(?P<tag>pre|code|script|style)\b.*?(?:</(?P=tag)>|\Z)
      | \\[^\n] | \n""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


def notebook_tokens(path: Path, sources: Sources) -> Iterator[Token]:
    """The tokens of the Markdown cells."""
    try:
        cells = json.loads(read_text(path, MAX_NOTEBOOK_BYTES))["cells"]
        texts = [(cell["cell_type"], "".join(cell["source"])) for cell in cells]
    except json.JSONDecodeError as error:
        raise DeriveError(f"{path}:{error.lineno}: not a notebook: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise DeriveError(f"{path}: not a notebook in Jupyter's format 4") from None
    if sum(len(text) for kind, text in texts if kind == "markdown") > MAX_BYTES:
        raise DeriveError(f"{path}: its text is past the limit of {MAX_BYTES // 10**6} MB")
    for number, (kind, text) in enumerate(texts, 1):
        place = Place(path, cell=number)
        if kind not in ("markdown", "code", "raw"):
            raise DeriveError(f"{path}: cell {number} is {kind!r:.40}, not markdown, code or raw")
        if kind == "markdown":
            text = re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode())
            yield from markdown_tokens(text, place, sources)
            yield Token(PARAGRAPH, place)


def markdown_tokens(source: str, place: Place, sources: Sources) -> Iterator[Token]:
    """Prose comes in runs, each of which starts with a space so that it is never a command."""
    starts = [0, *(end.end() for end in re.finditer("\n", source)), len(source)]
    blocks = {
        starts[block.map[0]]: (block, starts[min(block.map[1], len(starts) - 1)])
        for block in _BLOCKS.parse(source)
        if block.map
        and block.type in ("fence", "code_block", "front_matter", "heading_open", "table_open")
    }
    at, table_end = 0, 0
    while at < len(source):
        if at in blocks:
            block, end = blocks.pop(at)
            if block.type == "table_open":
                table_end = end
                yield Token(r"\begin{tabular}", place)
            elif block.type == "heading_open":
                yield Token(r"\heading", place)
            else:
                if block.info.strip() in ("math", "{math}"):
                    yield from _math(r"\[", block.content, place.after("\n"), r"\]")
                place, at = place.after(source[at:end]), end
            continue
        found = _SPANS.search(source, at)
        start, end = found.span() if found else (len(source), len(source))
        if found and found["inline"] and not _is_mathematics(found["inline"]):
            found, end = None, start + 1
        if start > at:
            yield Token(" " + source[at:start], place)
        if found and found["bar"] and at < table_end:
            yield Token("&", place)
        elif found and found[0][0] == "\n" and at < table_end:
            yield Token(r"\\", place)
        elif found:
            quoted = source[starts[place.line - 1] : start][:80].lstrip().startswith(">")
            yield from _span(found, quoted, place, sources)
        if at < table_end <= end:
            yield Token(r"\end{tabular}", place)
        place, at = place.after(source[at:end]), end


def _span(found: re.Match[str], quoted: bool, place: Place, sources: Sources) -> Iterator[Token]:
    kind = found.lastgroup
    text = found[kind] if kind else ""
    if quoted:
        text = re.sub(r"\n[ >]*>", "\n", text)
    match kind:
        case "display":
            yield from _math(r"\[", text if found["name"] else text[2:-2], place, r"\]")
        case "inline" | "bracketed" | "quoted":
            yield from _math(r"\(", text, place, r"\)")
        case "macro":
            yield from lex(text, place)
        case "comment":
            yield Token("%" + " ".join(text.split()), place)
        case "include":
            path = sources.enter(text, "", place)
            yield from markdown_tokens(sources.text(path), Place(path), sources)
            sources.open.pop()
        case "division":
            name = re.search(r"\b(thm|lem|cor|prp|theorem|lemma|proof|solution|def)\b", text)
            yield Token(rf"\begin{{{name[1]}}}" if name else PARAGRAPH, place)
        case "paragraph":
            yield Token(PARAGRAPH, place)
        case _:
            yield Token(" ", place)


def _math(opening: str, latex: str, place: Place, closing: str) -> Iterator[Token]:
    yield Token(opening, place)
    # Authors escape these two to keep them from becoming emphasis.
    for token in lex(re.sub(r"(?<!\\)\\([_*])", r"\1", latex), place):
        yield Token(" ", token.place) if token.text == PARAGRAPH else token
    yield Token(closing, place.after(latex))


def _is_mathematics(text: str) -> bool:
    """Whether the text between two dollar signs is a formula, and not the gap between prices."""
    if text == text.strip():
        return True
    words = re.search(r"(?<![\\\w{])[A-Za-z]{2,}[.,;:]?\s+(?:[A-Za-z]{2,}|$)", text)
    return bool(re.search(r"[=<>\\_^]", text)) and ("\\" in text or not words)
