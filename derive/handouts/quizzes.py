"""Variants for a course's quiz system: Moodle XML, QTI for Canvas, and the key as a table."""

import csv
import io
import re
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from derive.handouts.document import Block, Detail, Document, Paragraph, Prose, plain, prose
from derive.handouts.example.answers import Answer
from derive.handouts.example.numerals import as_typed, numeral
from derive.handouts.formats.embedded import Embedded


class Question(NamedTuple):
    """One student's data and task, with its worked solution."""

    task: Sequence[Block]
    solution: Sequence[Block]
    answers: Sequence[Answer]


class Quiz:
    def __init__(self, title: Prose, questions: Sequence[Question], commas: bool) -> None:
        self.title, self.questions, self.commas = _printable(plain(title)), questions, commas

    def _html(self, question: Question) -> tuple[str, str, list[str]]:
        """The task, the feedback, and the name of each answer."""
        slips = [
            Paragraph(
                prose(
                    "With {}, the answer for {} is {}.", slip, a.heading, numeral(as_typed(value))
                )
            )
            for a in question.answers
            for slip, value in a.mistakes.items()
        ]
        feedback = [*question.solution, *[Paragraph("The usual mistakes:")] * bool(slips), *slips]
        document = Document("", [*question.task, *feedback], decimal_comma=self.commas)
        page = Embedded(document, Detail.FULL, "a4", "")
        names = [page.words(answer.words) for answer in question.answers]
        return page.blocks(question.task), page.blocks(feedback), names

    def moodle(self) -> bytes:
        """A category with an "embedded answers" question for each variant, to draw from."""
        root = Element("quiz")
        category = _add(_add(root, "question", type="category"), "category")
        _add(category, "text", "$course$/top/" + self.title.replace("/", "//"))
        for k, question in enumerate(self.questions, 1):
            task, feedback, names = self._html(question)
            gaps = (
                f"<p>{name}: {_gap(a)}</p>" for name, a in zip(names, question.answers, strict=True)
            )
            element = _add(root, "question", type="cloze")
            _add(_add(element, "name"), "text", f"{self.title} (variant {k})")
            _add(_add(element, "questiontext", format="html"), "text", task + "".join(gaps))
            _add(_add(element, "generalfeedback", format="html"), "text", feedback)
        return _xml(root)

    def qti(self) -> bytes:
        """QTI 1.2. A numerical item has one answer, so each quantity is a group of variants."""
        pages = list(map(self._html, self.questions))
        name = "q" + sha256(repr((self.title, pages)).encode()).hexdigest()[:16]
        root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
        assessment = _add(root, "assessment", ident=name, title=self.title)
        whole = _add(assessment, "section", ident="root_section")
        for j, first in enumerate(self.questions[0].answers):
            group = _add(
                whole, "section", ident=f"{name}-{j}", title=_printable(plain(first.words))
            )
            selection = _add(_add(group, "selection_ordering"), "selection")
            _add(selection, "selection_number", "1")
            for k, (question, (task, feedback, names)) in enumerate(
                zip(self.questions, pages, strict=True), 1
            ):
                if j < len(names):
                    item = _add(group, "item", ident=f"{name}-{j}-{k}", title=f"Variant {k}")
                    _fill(item, f"{task}<p>{names[j]}:</p>", question.answers[j], feedback)
        space = "http://www.imsglobal.org/xsd/imscp_v1p1"
        manifest = Element("manifest", identifier=f"{name}-manifest", xmlns=space)
        _add(manifest, "organizations")
        resources = _add(manifest, "resources")
        resource = _add(resources, "resource", identifier=name, type="imsqti_xmlv1p2")
        _add(resource, "file", href=f"{name}/{name}.xml")
        with ZipFile(file := io.BytesIO(), "w") as package:
            package.writestr(ZipInfo("imsmanifest.xml"), _xml(manifest), ZIP_DEFLATED)
            package.writestr(ZipInfo(f"{name}/{name}.xml"), _xml(root), ZIP_DEFLATED)
        return file.getvalue()

    def table(self) -> bytes:
        """A row for each variant. The byte order mark tells a spreadsheet that it is UTF-8."""
        rows = []
        for k, question in enumerate(self.questions, 1):
            row = {"variant": str(k)}
            for answer in question.answers:
                name = "error of " * answer.is_error + answer.name.name
                numbers = {
                    _printable(f"{name} ({answer.unit})" if answer.unit else name): answer.value
                }
                numbers[f"{name}: tolerance"] = answer.tolerance
                numbers |= {
                    f"{name}: {plain(slip)}": value for slip, value in answer.mistakes.items()
                }
                row |= {
                    key: _plain(v).replace(".", "," if self.commas else ".")
                    for key, v in numbers.items()
                }
            rows.append(row)
        header = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda k: ": " in k)
        writer = csv.DictWriter(
            file := io.StringIO(), header, delimiter=";" if self.commas else ","
        )
        writer.writeheader()
        writer.writerows(rows)
        return file.getvalue().encode("utf-8-sig")


def _gap(answer: Answer) -> str:
    """Moodle takes the first alternative that fits, so a mistake gets no marks, and its name."""
    share = answer.tolerance / abs(answer.value) if answer.value else 0.01
    wrong = "".join(
        f"~%0%{_plain(value)}:{_plain(float(f'{abs(value) * share:.2g}'))}#{_remark(slip)}"
        for slip, value in answer.mistakes.items()
    )
    return f"{{1:NUMERICAL:={_plain(answer.value)}:{_plain(answer.tolerance)}{wrong}}}"


def _remark(slip: Prose) -> str:
    """As text within a gap, which its own signs would end."""
    return re.sub(r"[}~#]", r"\\\g<0>", escape(f"A slip: {plain(slip)}.", quote=False))


def _fill(item: Element, task: str, answer: Answer, feedback: str) -> None:
    fields = _add(_add(item, "itemmetadata"), "qtimetadata")
    for label, entry in (("question_type", "numerical_question"), ("points_possible", "1")):
        _add(field := _add(fields, "qtimetadatafield"), "fieldlabel", label)
        _add(field, "fieldentry", entry)
    _material(shown := _add(item, "presentation"), task)
    response = _add(shown, "response_str", ident="response1", rcardinality="Single")
    _add(_add(response, "render_fib", fibtype="Decimal"), "response_label", ident="answer1")
    marking = _add(item, "resprocessing")
    limits = {"minvalue": "0", "maxvalue": "100"}
    _add(_add(marking, "outcomes"), "decvar", varname="SCORE", vartype="Decimal", **limits)
    always = _add(marking, "respcondition", **{"continue": "Yes"})
    _add(_add(always, "conditionvar"), "other")
    _add(always, "displayfeedback", feedbacktype="Response", linkrefid="general_fb")
    right = _add(marking, "respcondition", **{"continue": "No"})
    either = _add(_add(right, "conditionvar"), "or")
    _add(either, "varequal", _plain(answer.value), respident="response1")
    between = _add(either, "and")
    _add(between, "vargte", _plain(answer.value - answer.tolerance), respident="response1")
    _add(between, "varlte", _plain(answer.value + answer.tolerance), respident="response1")
    _add(right, "setvar", "100", action="Set", varname="SCORE")
    _material(_add(_add(item, "itemfeedback", ident="general_fb"), "flow_mat"), feedback)


def _material(parent: Element, html: str) -> None:
    _add(_add(parent, "material"), "mattext", html, texttype="text/html")


def _add(parent: Element, tag: str, text: str | None = None, /, **attributes: str) -> Element:
    (element := SubElement(parent, tag, attributes)).text = text
    return element


def _xml(root: Element) -> bytes:
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _plain(value: float) -> str:
    return f"{value:.6g}"


def _printable(text: str) -> str:
    return re.sub(r"\s+", " ", "".join(c if c.isprintable() else " " for c in text))
