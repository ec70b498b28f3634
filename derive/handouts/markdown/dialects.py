"""What authors bring from pandoc, LaTeX and HTML, as the Markdown that the parser reads."""

import re
from collections.abc import Mapping

BAR = "\N{BROKEN BAR}"  # stands for | in a formula in a table
NEWLINE = "\x1e"  # stands for the end of a line in a display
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
    rf"\\vspace\*?{_GROUP}|</?center>|^ *<br ?/?> *$": "",
    r"""<img(?=[^<>]* src=["'](?P<it>[^"'<>]+))(?:[^<>]* alt=["'](?P<alt>[^"'<>]*))?[^<>]*>""": (
        r"![\g<alt>](<\g<it>>)"
    ),
    r"\B@(?P<it>eq-[\w-]+)": r"$\\eqref{\g<it>}$",
    r"\$ +(?P<it>[^$\n]*[\\^_=][^$\n]*?) *\$": r"$\g<it>$",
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
_AFTER_A_DISPLAY = {
    r"\$\$ *\{#(eq-[\w-]+)\}": r"\\label{\1}$$",
    r"(?m)\$\$ +\((\d+)\) *$": r"\\tag{\1}$$",
    r"(?m)\$\$ +\(([\w:-]+)\) *$": r"\\label{\1}$$",
    r"(?m)(\$\$ *\n)---+$": r"\1***",  # a rule, which makes no heading of it
}
_ENVIRONMENT = re.compile(
    r"\\begin\{(equation|(fl)?align(at|ed)?|gather|multline|eqnarray|.?matrix)\b"
)
_VERBATIM = (
    r"(?P<ticks>`+|~{3,}).*?(?P=ticks)|<!--.*?-->|\$\$.*?\$\$|\$(?=\S)(?:[^$\n]|\n(?!\n))*\$"
    r"|\\begin\{(?P<name>\w+\*?)\}.*?\\end\{(?P=name)\}"
)


def in_common(source: str, notes: Mapping[str, str]) -> str:
    """No line is lost or gained, if each `NEWLINE` is counted.

    A footnote stands in brackets where it is called, so that a solution's reaches no student.
    """

    def note(call: re.Match[str]) -> str:
        return f" ({' '.join(notes[call[1]].split())})" if call[1] in notes else call[0]

    source = NOTE.sub(lambda found: "\n" * found[0].count("\n"), source)
    source = re.sub(r" ?\[\^([^]\s]+)\]", note, source)
    for pattern, same in _AFTER_A_DISPLAY.items():
        source = re.sub(pattern, same, source)
    for pattern, same in _DIALECTS.items():
        source = _outside_formulas(pattern, same, source)
    source = re.sub(rf"(?s){_VERBATIM}|\\.", _closed_up, source)
    return re.sub(r"(?m)^ *\|.*", _without_bars, source)


def _closed_up(found: re.Match[str]) -> str:
    """A display goes on one line, so that no row of it is taken for a list or a paragraph.

    A formula in a sentence may end in a space, as in Jupyter, unless it starts like a price.
    """
    if _ENVIRONMENT.match(found[0]) or found[0].startswith("$$"):
        quoted = re.search(
            r"(?m)^ *>.*\Z", found.string[max(0, found.start() - 500) : found.start()]
        )
        rows = re.sub(r"\n *>?" if quoted else r"\n", NEWLINE, found[0].strip("$"))
        return f"$${rows}$$"
    return re.sub(r"(?s)^(\$[^\d$].*?(?<!\\)) +\$$", r"\1$", found[0])


def _outside_formulas(pattern: str, replacement: str, source: str) -> str:
    """Code, comments and mathematics stay as they are."""

    def changed(found: re.Match[str]) -> str:
        return found[0] if found["wanted"] is None else found.expand(replacement)

    return re.sub(rf"(?ms){_VERBATIM}|(?P<wanted>{pattern})|\\.", changed, source)


def _without_bars(row: re.Match[str]) -> str:
    """In a table, a formula's bar would end its cell."""
    formula = r"(?<!\\)\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)"
    return re.sub(formula, lambda found: found[0].replace("|", BAR), row[0])
