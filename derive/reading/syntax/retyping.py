"""What editors export and authors improvise, as it could have been typed."""

import re
from collections.abc import Callable
from functools import partial
from zlib import crc32

from derive.reading.limits import MAX_LENGTH, Unreadable

_FONT = r"\\(?:mathrm|text)\{"
_LINES = r"(?:array\}\{[lcr]+|aligned|matrix)\}"
_SCRIPT = r"(\w|\{{[^{{}}]*\}})"
_CHOSEN = rf"(?:\{{{{\}}}}|^|(?<=[=(])|(?<== ))[_^]{_SCRIPT} ?{{}}_{_SCRIPT}"
# What Word and MathType export, or an author lays out, and what could have been typed for it.
_EXPORTED: dict[str, str | Callable[[re.Match[str]], str]] = {
    # Each bracket in a font of its own, across the nesting: `\mathrm{(}x\mathrm{)}`.
    _FONT + r"((?=[^}]*[()\[\]=])[-+=()\[\]\d]+)\}": r"\1",
    # Each letter in a font of its own: `\text{l}\text{n}`.
    rf"(?<![_^])(?:{_FONT}[A-Za-z]\}}){{2,}}": lambda run: "".join(re.findall(r"(.)\}", run[0])),
    # A function in one font with its neighbours: `\mathrm{RTlnK}`. But `\text{logL}` is a name.
    _FONT + r"( ?[A-Z]{0,3} ?(?:ln|log) ?[A-KM-Za-z]|[A-Z]{1,3} ?(?:ln|log|exp))\}": r"\1",
    r"\^\{\^(\\circ)\s*\}": r"^{\1}",
    # A script with nothing of its own to stand on: `x{^T}`.
    r"(?<=[\w})])(?<!\\[a-z]{2})\{(\^(?:\w|\\top))\}": r"\1",
    r"\{\{(\d+)\}\}\{\{(\.\d+)\}\}": r"{\1\2}",
    # Summands that are struck out, which are no group.
    r"\\[bx]?cancel\{( ?[-+](?:[^{}]|\{[^{}]*\})*)\}": r"\1",
    # Slanted fractions.
    r"\\raisebox\{[\d.]+ex\}\{\$([^$]*)\$\}[\\!\s]*\\left/[\\!\s]*"
    r"\\raisebox\{-[\d.]+ex\}\{\$([^$]*)\$\}\s*\\right\.": r"\\frac{\1}{\2}",
    r"\\(?:raise|lower)[\d.]+ex\\hbox\{\$([^$]*)\$\}": r"{\1}",
    r"\\mathord\{\\left/\s*\{\\vphantom.{0,500}?\\right\.\s*"
    r"\\kern-(?:\\nulldelimiterspace|0pt)\}": r"\\over",
    # Words with stops or joints in them, and capitals that a scanner has set apart.
    r"(?<=\{) ?s\. ?e\. ?(?=\})": "se",
    r"([_^]\{?" + _FONT + r"[A-Za-z]{2,})\.(?=\})": r"\1",
    r"\\(?:text(?:rm|tt|it)?|mathtt)\{([A-Za-z]{2,}(?:(?:\\?_|-)[A-Za-z]+)+)\}": lambda word: (
        r"\text{" + re.sub(r"\\?_|-", " ", word[1]) + "}"
    ),
    r"(?<![A-Za-z\\] )(?<![A-Za-z\\])(?:[A-Z] S S|S S [A-Z]|M S E)(?! ?[A-Za-z_^])": lambda run: (
        run[0].replace(" ", "")
    ),
    r"(?<![A-Za-z\\_^])([A-Z]{2})([59]0)(?![\d.])": r"\1_\2",
    # Operators that were typed as letters.
    r"\\mathop(?=\{ ?[A-Za-z]{2,} ?\})": r"\\mathrm",
    r"(?<![A-Za-z\\])\\?arg(?:\s|\\[ ,;:!]|~)*\\?(max|min)(?![a-z])": r"\\arg\1",
    r"(?<![A-Za-z\\_^{])(max|min|lim)(?=(?:\\limits)?_)": r"\\\1",
    r"(?<![A-Za-z\\{])[Tt]r"
    r"(?=\s*(?:(?:\\left)?(?:[(\[]|\\\{)[^)]*[A-Z\\]|\\(?:vec|mathbf)|(?<= )[A-Z]))": r"\\tr",
    r"\\math(?:bb|bf)\{([VC])\}\\(?:mathrm|text|operatorname)\{(ar|ov|orr)\}": r"\\\1\2",
    r"\\dot(?=\s*(?:\\left)?\()": "·",
    r"\\big(cup|cap)(?![a-z]|\s*(?:[_^]|\\limits))": r"\\\1",
    r"(?<==)\s*\\limits\s*[_^]\{[^{}]*\}": "",
    # What is said in words, and has a sign.
    r"(?:is |are )?independent of": r"\\perp",
    r"(?:with|has|have) mean\s*\}(.+?)\\text\{\s*and (?:co)?variance\s*\}(.+)": r"\\sim}(\1,\2)",
    r"independently(?= ?\})": "independent",
    r"(\\in ?)\\mathbf ?\{R\}": r"\1\\mathbb{R}",
    r"\\text\{ ?not ?\}": r"\\neg ",
    # The two results of a test, as events.
    r"(?<=P\() ?[-+] ?(?=[)|]|\\mid)|(?:(?<=\|)|(?<=\\mid)) ?[-+] ?(?=\))": lambda sign: (
        r"\text{plus}" if "+" in sign[0] else r"\text{minus}"
    ),
    # Combinations and permutations, as schools write them.
    _CHOSEN.format("C"): r"\\binom{\1}{\2}",
    _CHOSEN.format("P"): r"\\frac{(\1)!}{(\1-(\2))!}",
    # What R Markdown works out as it prints: the same code gives the same number.
    r"`r ([^`]*)`": lambda code: rf"\text{{R{crc32(code[1].encode())}}}",
    # Money, and commas that can only set off thousands.
    r"(?:\\\$|[€£¥]|\\pounds|\\euro) ?(\d+(?:,\d{3}(?!\d)|\{,\}\d+|\.\d+)*)"
    r"|(?<![\w.,])([1-9]\d{0,2}(?=,000)(?:,\d{3})+(?:\.\d+)?)(?!\d)": lambda amount: re.sub(
        r"\{?,\}?(?=\d{3})", "", amount[1] or amount[2]
    ),
    r"(\\in ?)\\(N|NN)(?![A-Za-z])": r"\1\\mathbb{N}",
    # Limits that have lost their mark, or that a macro takes as its argument.
    r"(\\(?:sum|prod)) ?(?=\{\w ?=[^{}]*\}\^)": r"\1_",
    r"(\\arg(?:min|max)) ?(?=\{(?:[^{}]|\{[^{}]*\}){1,40}\} ?[^ =])": r"\1_",
    r"\\sum_\{(\w ?= ?\d)\^(\w)\}": r"\\sum_{\1}^\2",
    r"(?<=,)\.\.(?=,)": "…",
    r"(?<=\w)\{\}(?=')": "",
    r"(?<=\\text\{)\\?# ?": "number ",
    # A bar that is braced for its spacing.
    r"(?<![_^])\{ ?(\||\\mid|\\vert) ?\}": r"\1",
    # One sign that is drawn with several.
    r"\\(?:left|right)(?=\\[lr](?:floor|ceil))": "",
    r"(KL[^|=()]{0,9}[(\[][^|=]*)\|\|": r"\1‖",
    r"\\not ?\\in(?![a-z])": r"\\notin",
    r"\\discretionary\{\}\{(?:[^{}]|\{[^{}]*\})*\}\{\}": "",
    r"\\perp(?:\s|\\!|\\mkern-[\d.]+mu)*\\perp": r"\\perp",
    r"\\sim\s*[_^]\{((?:[^{}]|\{[^{}]*\})*)\}": r"\\sim \1",
    # A system of equations behind a brace.
    rf"(?s)^([\s$]*)(?:\\begin\{{cases\}}|\\left\\\{{\s*\\begin\{{{_LINES})"
    r"((?:(?!\\end\{cases).)*)\\end\{\w+\}(?:\s*\\right\.)?(?=[\s$.]*$)": lambda system: (
        system[1] + system[2].replace("\\\\", " ,")
    ),
}
# What is left of a command in a shell without quotes, or in a Python string without its r.
_EATEN = re.compile(
    r"""(?<![\\A-Za-z{]) (?: (?:[dt]?frac|bar|hat|overline|mathrm|text)\{ | (?:sum|prod)_\{?\w= )
      | [\a\b\f\v][a-z] | \t(?:heta|imes|ext|ilde) | \r(?:ight|ho\b) | \nabla
    """,
    re.VERBOSE,
)


def retyped(latex: str) -> str:
    """The text as an author would have typed it, and no shorter."""
    if len(latex) > MAX_LENGTH:
        raise Unreadable(f"the formula is longer than {MAX_LENGTH:,} characters", MAX_LENGTH)
    if eaten := _EATEN.search(latex):
        advice = "in a shell use single quotes, and in Python a raw string"
        raise Unreadable(f"a backslash has been lost here: {advice}", eaten.start())
    for exported, typed in _EXPORTED.items():
        latex = re.sub(exported, partial(_in_place, typed), latex)
    return latex


def _in_place(typed: str | Callable[[re.Match[str]], str], found: re.Match[str]) -> str:
    """The replacement, padded so that later places keep their offsets."""
    text = typed(found) if callable(typed) else found.expand(typed)
    return text.center(len(found[0]), "\u200b")
