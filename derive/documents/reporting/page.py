"""The documents as one web page, with each formula marked. It needs no network and no script."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from importlib.resources import files

from derive.documents.findings import Finding
from derive.documents.reporting.groups import Level, grouped, kind_of, level_of
from derive.documents.reporting.mathml import mathml
from derive.documents.reporting.text import details, outcome, printable, quoted
from derive.documents.scanning.document import Document, relates
from derive.documents.scanning.items import Begin, Block, Chain, End, Heading, Place, Side
from derive.documents.scanning.passages import CELL, Formula, Verbatim

_MARKS = {"wrong": "✗", "doubtful": "?", "unchecked": "○", "proved": "✓", "given": "•"}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”"}
_LIGATURE = re.compile("|".join(_LIGATURES))
_LEGEND = {"wrong": "refuted", "doubtful": "doubtful", "unchecked": "not checked",
           "proved": "proved", "given": "given or mentioned"}  # fmt: skip


def page(
    documents: list[Document], findings: list[Finding], new: list[Finding], summary: str
) -> str:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    writer = _Writer(findings)
    body = "".join(part for document in documents for part in writer.document(document))
    legend = " ".join(
        f'<span class="{k}"><b>{_MARKS[k]}</b> {v}</span>' for k, v in _LEGEND.items()
    )
    title = str(documents[0].path) if len(documents) == 1 else f"{len(documents)} documents"
    return printable(f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>derive verify: {escape(title)}</title>
<style>
{style}</style>
</head>
<body>
<header>
<h1>{escape(title)}</h1>
<p>{escape(summary)}</p>
<p class="legend">{legend}</p>
{"".join(writer.contents(new))}
</header>
<main>
{body}
</main>
</body>
</html>""")


class _Writer:
    def __init__(self, findings: list[Finding]) -> None:
        self.numbers = {id(finding): k for k, finding in enumerate(findings)}
        self.waiting: dict[Place, list[Finding]] = defaultdict(list)  # those not yet on the page
        for finding in findings:
            self.waiting[finding.place] += [] if finding.in_words else [finding]
        self.notes: list[str] = []  # which wait for the end of their paragraph

    def contents(self, findings: list[Finding]) -> Iterator[str]:
        for group in grouped(findings):
            kind, members = group
            unfolded = " open" * (kind.level is Level.WRONG)
            yield f'<details class="{kind.level.name.lower()}"{unfolded}>'
            yield f"<summary>{escape(kind.title)} ({len(members)})</summary>"
            yield re.sub("`(.*?)`", r"<code>\1</code>", f"<p>{escape(group.remedy)}</p><ul>")
            for finding in members:
                link = f'<a href="#f{self.numbers[id(finding)]}">{escape(str(finding.place))}</a>'
                yield f"<li>{link} <code>{escape(quoted(finding))}</code></li>"
            yield "</ul></details>\n"

    def document(self, document: Document) -> Iterator[str]:
        yield f'<article><p class="file">{escape(str(document.path))}</p>\n'
        tag, run = "p", list[str]()
        for passage in (*document.passages, None):
            if isinstance(passage, str):
                run.append(escape(_LIGATURE.sub(lambda found: _LIGATURES[found[0]], passage)))
            elif isinstance(passage, Verbatim) and not (passage == CELL or "\n" in passage.text):
                run.append(f"<code>{escape(passage.text)}</code>")
            elif isinstance(passage, Formula) and not passage.display:
                run += self._inline(passage)
            elif isinstance(passage, Begin | End) and passage.kind is Block.ASIDE and run:
                run.append(" [" if isinstance(passage, Begin) else "] ")
            else:
                text = "".join(run).strip()
                yield f"<{tag}>{text}</{tag}>\n" * bool(text or passage == CELL) + "".join(
                    self.notes
                )
                run, self.notes = [], []
                tag = f"h{min(passage.level + 1, 6)}" if isinstance(passage, Heading) else "p"
                yield self._block(passage)
        for place in [place for place in self.waiting if place.file in document.files]:
            yield from map(self._note, self.waiting.pop(place))
        yield "</article>\n"

    def _block(self, passage: object) -> str:
        match passage:
            case Formula():
                return f'<div class="display">{"".join(self._rows(passage))}</div>\n'
            case Verbatim() if passage == CELL:
                return "<hr>"
            case Verbatim(text) if text.strip():
                return f"<pre>{escape(text)}</pre>\n"
            case Begin(kind) if kind is not Block.ASIDE:
                return f'<section class="{kind}">'
            case End(kind) if kind is not Block.ASIDE:
                return "</section>\n"
        return ""

    def _take(self, chain: Chain, side: Side) -> list[Finding]:
        """The finding for the link that ends in this side. Several may share its line."""
        here, wanted = self.waiting[side.place], "".join(side.latex.split())
        if not relates(chain) or (side is chain.sides[0] and chain.sides[1:]):
            return []
        found = [f for f in here if wanted in "".join(f.latex.split()) or chain.fault][:1]
        here[:] = [finding for finding in here if not found or finding is not found[0]]
        return found

    def _inline(self, formula: Formula) -> Iterator[str]:
        for part in formula.parts:
            if isinstance(part, str):
                yield escape(part)
                continue
            for side in part.sides[bool(part.fault) :]:
                drawn = mathml(_latex(side, part))
                for finding in self._take(part, side):
                    drawn = self._mark(finding, drawn)
                yield drawn

    def _rows(self, formula: Formula) -> Iterator[str]:
        """A row for each link: its left side, its sign and right side, and its mark."""
        for part in formula.parts:
            if isinstance(part, str):
                words = part.strip(" ,.;")
                yield f'<div class="words">{escape(words)}</div>' * bool(words)
                continue
            first, *rest = part.sides
            left = r"\Rightarrow " * (part.joint == "implies") + first.latex
            left = "" if part.fault or not rest else mathml(left, display=True)
            for side in rest or [first]:
                found = self._take(part, side)
                look = _look(found[0]) if found else "plain"
                remark = f"<small>{escape(side.remark)}</small>" * bool(side.remark)
                right = mathml(_latex(side, part), display=True) + remark
                yield f'<div class="left">{left}</div><div class="right {look}">{right}</div>'
                yield f'<div class="mark">{"".join(map(self._mark, found))}</div>'
                yield from self.notes
                left, self.notes = "", []

    def _mark(self, finding: Finding, drawn: str = "") -> str:
        """What is wrong or doubtful gets a note that always shows, and the rest a tip."""
        look = _look(finding)
        marked = f"{drawn}<b>{_MARKS[look]}</b>"
        if level_of(finding) > Level.UNCHECKED:
            self.notes.append(self._note(finding))
            return f'<span class="link {look}">{marked}</span>'
        opening = f'<span class="link {look}" tabindex="0" id="f{self.numbers[id(finding)]}">'
        return f'{opening}{marked}<span class="tip">{_told(finding)}</span></span>'

    def _note(self, finding: Finding) -> str:
        quote = f"<code>{escape(quoted(finding))}</code>"
        anchor = f"f{self.numbers[id(finding)]}"
        return f'<div class="note {_look(finding)}" id="{anchor}">{_told(finding, quote)}</div>\n'


def _latex(side: Side, chain: Chain) -> str:
    return side.latex if chain.fault or not side.sign else f"{{}} {side.sign} {side.latex}"


def _look(finding: Finding) -> str:
    if level := level_of(finding):
        return level.name.lower()
    return "proved" if finding.verdict else "given"


def _told(finding: Finding, *more: str) -> str:
    kind = kind_of(finding)
    title = kind.title if kind else outcome(finding).capitalize()
    lines = [f"<strong>{escape(title)}</strong> {escape(str(finding.place))}", *more]
    return "<br>".join(lines + [escape(line) for line in details(finding)])
