"""What a sentence says in words about the terms in it."""

import re
from collections.abc import Iterator

from derive.documents.prose.phrases import CLOSE, OPEN, TERM, terms, words

_TERMS = rf"(?P<terms>{TERM}(?:['’]?s)?(?:(?:,| and|, and) {TERM}){{0,20}})"
_ARBITRARY = words(
    r"(any|all|every|arbitrary|data|pairs|points|observations|numbers|sample|measurements)"
    rf"( \w+){{0,3}},? {_TERMS}"
)
_QUANTIFIED = words(
    r"(for (any|all|every|arbitrary)|whatever)( (other|real|the|choices?|values?|pairs?|candidate"
    rf"|of|trial|slopes?|intercepts?|numbers?)){{0,4}} {_TERMS}"
)
_STATISTIC = (
    r"(residuals?|fitted|predict(ed|ions?)|estimat(es?|ors?)|squares|variance|deviations?"
    r"|correlation|covariance|ranks?)"
)
_DESCRIBED = [
    words(rf"{_STATISTIC}( values?)?,? {_TERMS}"),
    words(rf"{_TERMS} (be|is|are|denotes?|for) the( \S+){{0,2}} {_STATISTIC}"),
]
_REUSED = [
    words(rf"{_TERMS} (will )?(now|henceforth|instead) (stands? for|denotes?|means?|be)"),
    words(rf"(now let|re-?us(e|ing) the (letters?|symbols?)) {_TERMS}"),
]
_VARIABLES = words(rf"(with (respect|regard) to|w\.r\.t\.?) {_TERMS}")
_NUMBERS = "three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SIGNS = {"positive": "> 0", "nonnegative": r"\ge 0", "negative": "< 0", "nonzero": r"\ne 0"}
_SIGN = r"(?P<sign>non-?negative|non-?zero|positive|negative)"
_NOUN = r"(\w+ )?(constant|number|real|weight|parameter|value|penalty|factor|coefficient)s?"
_SIGNED = [
    words(rf"(?<!is )(?<!are )(?<!not ){_SIGN}( {_NOUN})? {_TERMS}"),
    words(
        rf"{_TERMS}( \w+)? (is|are|be|being)"
        rf"( (an?|all|both|strictly|known|fixed|assumed|to be|always),?){{0,3}} {_SIGN}"
    ),
]
_SPREAD = words(
    r"not (all )?(the same|equal|identical)(?! (to|as))|(are|be) distinct"
    r"|not all\b[^.;]{0,40}(same|equal|identical)|at least two\b[^.;]{0,40}(differ\w*|distinct)"
    r"|(not|neither\b[^.;]{0,40} is) constant|non-?constant"
)
_CENTRED = words(
    rf"{_TERMS}( \w+)? ((is|are|be|has been|have been) (mean-)?cent(e?r|re)e?d"
    r"|(has|have) (zero mean|mean zero))"
)
_MEMBER = re.compile(
    rf"{OPEN}(?![ijk]\b)[^{OPEN}{CLOSE}]{{1,80}}(\\in\b|∈)[^{CLOSE}]{{1,40}}{CLOSE}"
)
_DATA = (
    r"( \w+)? (points|observations|standards|measurements|readings|pairs|samples|trials|runs|cases"
    r"|rows|students|subjects|patients|examples)"
)
_ROWS = words(rf"(?P<count>{'|'.join(_NUMBERS)}|[3-9]|[1-9]\d{{1,5}}){_DATA}")
_COUNTS = re.compile(
    rf"{OPEN}(?:(?P<named>[nNmM]){CLOSE}{_DATA}"
    rf"|i=1\b[^{CLOSE}]{{0,20}}(?:dots|…)[, ]*(?P<last>[A-Za-z]){CLOSE})"
)
_CONCLUDES = words(r"so|then|hence|thus|therefore|must|that is|implies|means|unless|only if|iff")
_RESUMES = words(r"assum\w+|suppos\w+|provided|because|since|as long as|where|(?<!only )if")


def arbitrary(sentence: str) -> list[str]:
    """The terms that it introduces as data, or as standing for anything."""
    return _terms_in(sentence, _ARBITRARY)


def quantified(sentence: str) -> list[str]:
    """The terms for all of whose values it speaks."""
    return _terms_in(sentence, _QUANTIFIED)


def described(sentence: str) -> list[str]:
    """The terms that it says are computed from the data."""
    return _terms_in(sentence, *_DESCRIBED)


def reused(sentence: str) -> list[str]:
    """The terms that it gives a new meaning in words."""
    return _terms_in(sentence, *_REUSED)


def variables(sentence: str) -> list[str]:
    """The terms that it differentiates by."""
    return _terms_in(sentence, _VARIABLES)


def _terms_in(sentence: str, *patterns: re.Pattern[str]) -> list[str]:
    matches = (found for pattern in patterns for found in pattern.finditer(sentence))
    return [term for found in matches for term in terms(found["terms"])]


def rows(sentence: str) -> int:
    """The number of rows that it speaks of, as in "these five standards", or else 0."""
    counts = {found["count"].lower() for found in _ROWS.finditer(sentence)}
    said = counts.pop() if len(counts) == 1 else ""
    return _NUMBERS.index(said) + 3 if said in _NUMBERS else int(said or 0)


def counts(sentence: str) -> list[str]:
    """The letters that it gives to the number of rows, as in "m readings" and `i = 1, …, N`."""
    return [found["named"] or found["last"] for found in _COUNTS.finditer(sentence)]


def counted(sentence: str) -> list[int]:
    """The numbers that it spells out."""
    return [k for k, word in enumerate(_NUMBERS, 3) if word in sentence.lower().split()]


def ranges(sentence: str, latex: str) -> str:
    """Its ranges of this formula's indices, such as `j = 0, …, p`, as LaTeX to put after it."""
    letters = re.sub(r"\\[a-zA-Z]+", "", latex)
    listed = (term for term in terms(sentence) if re.fullmatch(r"[a-z]=\d.*(dots|…).*", term))
    found = (term for term in listed if term[0] in letters)
    return "".join(rf", \quad {term}" for term in list(dict.fromkeys(found))[:3])


def assumptions(sentence: str) -> Iterator[str]:
    """What it assumes in words alone, as LaTeX."""
    for found in _stated(sentence, *_SIGNED):
        sign = _SIGNS.get(found["sign"].lower().replace("-", ""))
        yield from (f"{term} {sign}" for term in terms(found["terms"]) if sign)
    for found in _stated(sentence, _MEMBER):
        yield from terms(found[0])
    for found in _stated(sentence, _CENTRED):
        yield from (rf"\sum {_column(term)}_i = 0" for term in terms(found["terms"]))
    for found in _stated(sentence, _SPREAD):
        near = terms(sentence[max(found.start() - 40, 0) : found.end()])
        both = re.search(r"(?i)\b(neither|both)\b", sentence[: found.end()])
        for column in map(_column, (near[-2:] or "xy") if both else (near[-1:] or "x")):
            yield rf"\sum ({column}_i - \bar{{{column}}})^2 > 0"


def _stated(sentence: str, *patterns: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The matches that are not in a conclusion."""
    for found in (found for pattern in patterns for found in pattern.finditer(sentence)):
        before = sentence[max(found.start() - 200, 0) : found.start()]
        if not _CONCLUDES.search(_RESUMES.split(before)[-1]):
            yield found


def _column(latex: str) -> str:
    return re.sub(r"_\{?\w\}?(,.*)?$", "", latex)
