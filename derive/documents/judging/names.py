"""What one side of a relation mentions, from its spelling alone, so that it need not be readable."""

import re
from functools import lru_cache
from typing import NamedTuple

Names = frozenset[str]

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_SCRIPT = rf"(?:{_GROUP}|\\[a-zA-Z]+(?:{_GROUP})?|[^\s\\])"
_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|rho|sigma|tau|upsilon"
    "|phi|chi|psi|omega|Gamma|Theta|Lambda|Xi|Sigma|Phi|Psi|Omega|ell|varepsilon|vartheta|varphi"
)
_LETTER = rf"\\(?:{_GREEK})(?![a-zA-Z])|[^\W\d_]"
_NOISE = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|limits|displaystyle|quad|bf|rm)(?![a-zA-Z])|\\[,;:! ]|~"
    r"|\\(?:text)?color\{\w+\}|\\(?:begin|end)\{\w+\*?\}(?:\{[lcr|]+\})?"
)
_FONT = re.compile(
    rf"\\(?:math(?:bf|it|sf|rm|cal|bb|scr)|text(?:bf|it)?|boldsymbol|bm|pmb|vec|operatorname) ?"
    rf"(?:\{{ ?((?:\\(?:hat|tilde) )?(?:{_LETTER}|\d)(?:_{_SCRIPT})?) ?\}}|({_LETTER}))"
)
_ACCENT = re.compile(rf"\\(?:wide)?(hat|tilde) ?\{{ *({_LETTER}) ?(_{_SCRIPT})? *\}}")
_NAME = re.compile(
    rf"""(?P<accent>\\(?:hat|tilde)[ ])?(?P<delta>\\Delta[ ]?)?
         (?P<base> \\(?:text\w*|mathrm|operatorname|mathit)\{{[^{{}}]*\}} | (?<![A-Za-z])(?<!E )\[[A-Z]+\]
                 | (?:[A-Z]{{3,}}|[A-Z][a-z]{{2,}})(?![a-zA-Z]) | {_LETTER} )
         (?P<scripts>(?:[ ]?(?:_[ ]?{_SCRIPT}|\^(?:\{{\([ij]\)\}}|\{{?(?:\*|\\ast|\\star)\}}?)))*)
       | \\(?:sum|prod)(?:_{_SCRIPT})? | \^\{{?[ ]?T[ ]?\}}? | \\[a-zA-Z]+""",
    re.VERBOSE,
)
_OPERATORS = re.compile(r"(?i:var|cov|corr?|tr|trace|rank|diag|det|exp|log|ln|pr)|[ijd]")
_BY = re.compile(
    rf"(?:\}} ?\{{|/) ?(?:\\partial|d)(?![a-z]{{2}})((?:[^{{}}=]|{_GROUP})+)|\\(?:nabla|partial)_({_SCRIPT})"
)
_CALL = re.compile(r" ?(?:\^\{?2\}?)? ?(?:\((?P<arguments>[^()+*/|-]*)\))?")


class Outline(NamedTuple):
    names: Names
    columns: Names  # those of them that have a row's index
    head: str | None  # the name, if the side is nothing more: `y_i`, `s^2`, `Q(a, b)`
    arguments: tuple[str, ...]
    variables: Names  # what it differentiates by
    differentiates: bool
    key: str  # the same for sides that differ only in layout


@lru_cache(maxsize=4096)
def outline(latex: str) -> Outline:
    r"""
    >>> sorted(outline(r"\sum_{i=1}^n (y_i - \hat{\beta}_1 \bar x)^2").names)
    ['\\hat \\beta_1', 'n', 'x', 'y']
    """
    plain = _plain(latex)
    found = [(match, _name(match)) for match in _NAME.finditer(plain)]
    named = [(match, name) for match, name in found if name]
    head, arguments = None, ()
    if named and not named[0][0].start() and (call := _CALL.fullmatch(plain, named[0][0].end())):
        listed = [outline(part).head for part in re.split("[,;]", call["arguments"] or "") if part]
        if all(listed):
            head, arguments = named[0][1], tuple(filter(None, listed))
    by = [a or b for a, b in _BY.findall(plain)]
    return Outline(
        frozenset(name for _, name in named),
        frozenset(name for match, name in named if _index(match["scripts"])),
        head,
        arguments,
        frozenset(name for part in by for name in outline(part).names),
        bool(by or re.search(r"\\nabla|\\partial|[a-zA-Z]'+\(", plain)),
        re.sub(r"[ {}]|\\cdot\b", "", plain),
    )


def spellings(latex: str) -> dict[str, str]:
    """A way to write each name of the formula, with its bold."""
    bold = re.findall(
        rf"\\(?:mathbf|boldsymbol|bm|vec|textbf) ?\{{?(?:\\hat ?\{{?)?({_LETTER})", latex
    )
    return {
        name: re.sub(
            rf"({_LETTER})(?=_|$)",
            lambda m: rf"\boldsymbol{{{m[1]}}}" if m[1] in bold else m[1],
            re.sub("_(.+)", r"_{\1}", name),
            count=1,
        )
        for name in outline(latex).names
    }


def _plain(latex: str) -> str:
    plain = _NOISE.sub(" ", latex)
    plain = re.sub(
        r"\\(?:wide)?(hat|tilde)(?=\\| [^{])", r"\\\1 ", re.sub(r"\{\{([^{}]*)\}\}", r"{\1}", plain)
    )
    for _ in range(2):
        plain = _ACCENT.sub(lambda m: rf"\{m[1]} {m[2]}{m[3] or ''} ", plain)
        plain = _FONT.sub(lambda m: f" {m[1] or m[2]} ", plain)
    return re.sub(r" +", " ", re.sub(r"(?<=\\hat ) +| +(?=[_^])", "", plain)).strip()


def _index(scripts: str) -> bool:
    return bool(re.search(r"(?<![a-zA-Z\\])[ij]{1,2}(?![a-zA-Z])", scripts))


def _name(match: re.Match[str]) -> str | None:
    if not match["base"]:
        return None
    base = re.sub(r"\\\w+\{(.*)\}", r"\1", match["base"])
    applied = base in "EP" and match.string[match.end() :].lstrip()[:1] in ("[", "(")
    constant = base == "e" and not match["scripts"] and match.string[match.end() :][:1] == "^"
    if (
        (applied and base == "E")
        or constant
        or (_OPERATORS.fullmatch(base) and not match["scripts"])
    ):
        return None
    scripts = re.sub(r"\\(text\w*|math\w+)|[{} ]", "", match["scripts"])
    scripts = re.sub(r"\^\([ij]\)|,?(?<![a-zA-Z\\])[ij]{1,2}([-+]\d)?(?![a-zA-Z]),?", "", scripts)
    return f"{match['accent'] or ''}{match['delta'] or ''}{base}{scripts.rstrip('_')}"
