"""An author's LaTeX as MathML that holds nothing but mathematics."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MAX_LENGTH = 5000

# The converter takes these signs for letters, and sets a script on a matrix's last bracket.
_MENDS = [
    (r"\\sim(?![a-zA-Z])", "∼"),
    (r"[≤≥≠≈≡≔≕≐∝→←∼∈∉⊂⊥⪰≻⪯≺≪≫]", r"\\mathrel{\g<0>}"),
    (r"\\begin\{[pbBvV]matrix\}", r"{\g<0>"),
    (r"\\end\{[pbBvV]matrix\}", r"\g<0>}"),
]
_ATTRIBUTES = {"accent", "accentunder", "columnalign", "displaystyle", "fence", "form", "largeop",
               "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits",
               "rspace", "stretchy", "width"}  # fmt: skip


def mathml(latex: str, display: bool = False) -> str:
    """What cannot be drawn is shown as it was typed.

    >>> mathml(r"\\text{<b>}")
    '<math><mrow><mtext>&lt;b&gt;</mtext></mrow></math>'
    """
    try:
        if len(latex) <= MAX_LENGTH:
            drawn = latex
            for pattern, mended in _MENDS:
                drawn = re.sub(pattern, mended, drawn)
            root = convert_to_element(drawn, display="block" if display else "inline")
            style = ' displaystyle="true"' * display
            return f"<math{style}>{''.join(map(_markup, root))}</math>"
    except Exception:  # the converter's errors have no base of their own
        pass
    return f"<code>{escape(latex)}</code>" if latex else ""


def _markup(element: Element) -> str:
    """The converter's own output would let an author's text through as markup."""
    tag = element.tag if re.fullmatch("m[a-z]+", element.tag) else "mrow"
    kept = (f' {k}="{escape(v)}"' for k, v in element.attrib.items() if k in _ATTRIBUTES)
    inside = escape(unescape(element.text or "")) + "".join(map(_markup, element))
    return f"<{tag}{''.join(kept)}>{inside}</{tag}>"
