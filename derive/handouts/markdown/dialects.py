"""What authors bring from pandoc, LaTeX and HTML, as the Markdown that the parser reads."""

import re
from collections.abc import Mapping

BAR = "\N{BROKEN BAR}"  # stands for | in a formula in a table
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
QUANTITY = rf"\\(?:SI|qty|si|unit|num)(?:\[[^]]*\])?(?:{_GROUP}){{1,2}}"
REACTION = rf"\\ce({_GROUP})"
NOTE = re.compile(r"(?m)^\[\^([^]\s]+)\]: *(.*(?:\n +\S.*)*)")

_DIALECTS = {
    r"\\\[(?P<it>.*?)\\\]": r"$$\g<it>$$",
    r"\\\( *(?P<it>.*?) *\\\)": r"$\g<it>$",
    r"^(?P<it>\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^\n]*)": r"$$\g<it>$$",
    rf"(?P<it>{QUANTITY}|{REACTION}|\\(?:eq)?ref{_GROUP})": r"$\g<it>$",
    r"\\(?:newpage|clearpage|pagebreak|noindent|(?:small|med|big)skip)\b": "",
    r"\\textbf\{(?P<it>[^{}]*)\}": r"**\g<it>**",
    r"\\(?:emph|textit)\{(?P<it>[^{}]*)\}": r"*\g<it>*",
    r"</?(?:b|strong)>": "**",
    r"</?(?:i|em)>": "*",
    r"(?P<it>\)\{[^{}\n]*width=)(?P<share>\d+%)": r'\g<it>"\g<share>"',
    r"~~": r"\\~\\~",
    r"</?sub>": "~",
    r"</?sup>": "^",
    r"^(?P<it> *(?:#+|[-*+>]|\d+\.))\xa0": r"\g<it> ",
}
_VERBATIM = (
    r"(?P<ticks>`+|~{3,}).*?(?P=ticks)|<!--.*?-->|\$\$.*?\$\$|\$(?=\S)(?:[^$\n]|\n(?!\n))*\$"
    r"|\\begin\{(?P<name>\w+\*?)\}.*?\\end\{(?P=name)\}"
)


def in_common(source: str, notes: Mapping[str, str]) -> str:
    """Each line keeps its number.

    A footnote stands in brackets where it is called, so that a solution's reaches no student.
    """

    def note(call: re.Match[str]) -> str:
        return f" ({' '.join(notes[call[1]].split())})" if call[1] in notes else call[0]

    source = NOTE.sub(lambda found: "\n" * found[0].count("\n"), source)
    source = re.sub(r" ?\[\^([^]\s]+)\]", note, source)
    for pattern, same in _DIALECTS.items():
        source = _outside_formulas(pattern, same, source)
    return re.sub(r"(?m)^ *\|.*", _without_bars, source)


def _outside_formulas(pattern: str, replacement: str, source: str) -> str:
    """Code, comments and mathematics stay as they are."""

    def changed(found: re.Match[str]) -> str:
        return found[0] if found["wanted"] is None else found.expand(replacement)

    return re.sub(rf"(?ms){_VERBATIM}|(?P<wanted>{pattern})|\\.", changed, source)


def _without_bars(row: re.Match[str]) -> str:
    """In a table, a formula's bar would end its cell."""
    formula = r"(?<!\\)\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)"
    return re.sub(formula, lambda found: found[0].replace("|", BAR), row[0])
