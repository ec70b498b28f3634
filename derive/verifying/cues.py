"""What the words round a formula say about it. All the English that we know is here."""

import re
from collections.abc import Iterator
from enum import Enum, auto

# In prose, a formula with no relation in it stands between these, and a relation is RELATION.
OPEN, CLOSE, RELATION = "⟦", "⟧", "⧈"
_TERM = rf"{OPEN}[^{CLOSE}]*{CLOSE}"
_TERMS = rf"{_TERM}(?:['’]?s)?(?:(?:,| and|, and) {_TERM})*"


class Cue(Enum):
    NONE = auto()
    CONCLUDE = auto()  # hence, gives, expanding
    DEFINE = auto()  # let, define
    WHERE = auto()  # where, writing: a meaning, or a reminder of one
    MODEL = auto()  # the model is, obeys
    ASSUME = auto()  # lasts
    IF = auto()  # lasts for the paragraph
    AT = auto()  # lasts for the sentence
    SET = auto()  # setting, substituting: a new name, a known result or a point
    MENTION = auto()  # unless, with equality when


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


_NEXT = r"(?=[ :]*$)"  # directly before the formula
_CUES = {
    Cue.CONCLUDE: _words(
        r"then|so|hence|thus|therefore|whence|consequently|⇒|impl(y|ies)|gives?|giving|yield\w*"
        r"|gets?|obtain\w*|finds?|becomes?|leads? to|leav(es?|ing)|it follows|reduces?|arrive"
        r"|(we|you) have|shows?|prove|see|(note|notice|observe|check|verify) that|since|because"
        r"|recall\w*|i\.e|that is|equivalent\w*|or|rewrit\w*|(can|may) (also )?(be )?writ\w*|using"
        r"|(expand|simplif|solv|rearrang|differentiat|divid|multipl|substitut|invert|integrat"
        r"|collect|factor|subtract|cancel|eliminat|combin|recover|linearis|lineariz)\w{1,5}"
        r"|(tak\w+|by) (the )?(natural )?(log\w*|reciprocals?)|means|identity|follows from"
    ),
    Cue.MODEL: _words(
        r"models?|law|obey\w*|follows? (an?|the)|satisf(y|ies)|governed|described by|of the form"
        r"|consider|isotherm|at equilibrium|balance|relation(ship)?|start\w* (from|with)|postulat\w*"
        rf"|(minimi[sz]\w+|equation|line|curve|fit|fitting){_NEXT}|(is|are) now|instead|this time"
    ),
    Cue.WHERE: _words(rf"where|here|(with|writ(e|ing)|in terms of|in which){_NEXT}"),
    Cue.DEFINE: _words(
        r"let(?!['’]s| us| me)|letting|(re)?defin(e|es|ing)|(is|are|be) (re)?defined|defined (as|by)"
        r"|denot(e|es|ed|ing)|introduc(e|ing)|abbreviat\w+|shorthand|call|from now on|stands? for"
        rf"|(set|put|take|choose|pick|fix){_NEXT}"
    ),
    Cue.ASSUME: _words(
        r"assum(e|es|ed|ing)|suppos(e|ing)|(assumption|condition|constraint|hypothesis) (that|is)"
        rf"|(assumption|constraint|restriction)s?{_NEXT}|impos(e|ing)|subject to|given that|such that"
        r"|(normali[sz]|cent(e?r|re)|standardi[sz]|(re)?scal|shift|cho?os)\w* [^.;]{0,60}so that"
    ),
    Cue.IF: _words(r"iff?|provided|whenever|(as|so) long as|in the (special |limiting )?case"),
    Cue.AT: _words(rf"when|(at|(?<!solving )(?<!solve )for( all| any| every| each)?){_NEXT}"),
    Cue.SET: _words(
        rf"(setting|putting|taking|choosing|substitut\w+|plug\w*( in)?|insert\w*){_NEXT}"
    ),
    Cue.MENTION: _words(r"unless|equality\b.*|whether|(null )?hypothesis( of)?"),
}
_EXPLAINS = _words(r"so|i\.e|that is|means|or")  # "assume that it is centred, so x̄ = 0"
_JOINS = re.compile(r"\W*(and|or|and also|as well as)?\W*", re.IGNORECASE)

ZERO = _words(
    rf"(set|setting|equat(e|ing)|put|putting|requir\w+|forc\w+|mak(e|ing))\b[^.;]{{0,200}}?"
    rf"(?<![\w.^_{{])(zero|{OPEN}0{CLOSE}|0(?![.,]\d))|vanish\w*|zeroing"
    rf"|(is|are|be|equals?|equal to) (both |all )?(zero|0|{OPEN}0{CLOSE})|(stationary|critical) point"
)
SLOPE = _words(r"derivatives?|differentiat\w+|gradient|partials?|with respect to|w\.r\.t")
EVERY = _words(
    r"both|these|them|they|each|all|two|three|derivatives|partials|gradient|similarly|likewise|same"
)
LIKEWISE = _words(r"similarly|likewise|the same (way|for|with)|doing the same|repeating")
OPTIMUM = _words(
    r"normal equations?|first[- ]order conditions?|FOCs?|(at|for) (the|a) (\w+ )?(minimum|optimum)"
    r"|(minimum|minimi[sz]ers?|optimum|estimat(es|ors)|solution) (\w+ )?(satisf\w+|solves?|requires)"
    r"|(minimi[sz]ed|smallest|least|minimum) (when|at|by|for|if|where)|minimi[sz]ing [^.;]{0,80}gives"
)
LEAST = _words(
    r"minimi[sz]\w+|minimum|least[- ]squares?|best|optim\w+|OLS|loss|cost|objective|criterion"
    r"|sum of (the )?squar\w+|squared (errors?|residuals?)|regression"
)
INFERS = _words(r"so|then|hence|thus|therefore|whence|consequently|⇒|impl(y|ies)|follows")
INSTEAD = _words(r"now|instead|this time|another|second[- ]order|alternative\w*|different")
REMODEL = _words(rf"{INSTEAD.pattern}|model|law|consider|origin")
REMINDS = _words(r"substitut\w+|plug\w*|insert\w*")
ADJACENT = _words(rf"(let|set|put|take|choose|fix){_NEXT}|^\W*(and)?\W*$")
PROMISE = _words(r"(show|prove|verify) that|(will|shall|to) (show|prove|derive|see)|we claim")
GOES_ON = re.compile(r"\W*(then|so|hence|thus|therefore|in (that|this) case|there|this)\b", re.I)
ONLY_IF = re.compile(r"\W*(holds )?(only (if|when)|implies|forces|means|would)\b", re.IGNORECASE)
VALUES = _words(
    r"data( ?set)?|example|measure\w+|observ(ed|ations)|summary|totals?|given|sample|table|record\w+"
)
THEOREM = re.compile(r"[\W_]*(theorem|lemma|proposition|corollary|claim|problem|exercise)\b", re.I)
PROOF = re.compile(r"[\W_]*(proof|solution)[*_]*[.:]", re.IGNORECASE)

_ARBITRARY = _words(
    rf"(any|all|every|arbitrary|data|pairs|points|observations|numbers|sample|measurements)"
    rf"( \w+){{0,3}},? (?P<terms>{_TERMS})"
)
_STATISTIC = (
    r"residuals?|fitted|predict\w+|estimat\w+|sums? of|variance|deviations?|correlation|covariance"
)
_DESCRIBED = [
    _words(rf"({_STATISTIC})( \w+)?,? (?P<terms>{_TERMS})"),
    _words(rf"(?P<terms>{_TERMS}) (be|is|are|denotes?|for) the( \S+){{0,2}} ({_STATISTIC})"),
]
_SIGNS = {"positive": "> 0", "nonnegative": r"\ge 0", "negative": "< 0", "nonzero": r"\ne 0"}
_SIGN = r"(?P<sign>non-?negative|non-?zero|positive|(?<!not )(?<!never )negative)"
_SIGNED = [
    _words(
        rf"{_SIGN}( (?!and|or|if|when|for|so|is|because|since|root)\w+){{0,2}},? (?P<terms>{_TERMS})"
    ),
    _words(
        rf"(?P<terms>{_TERMS})( \w+)? (is|are|be|being)"
        rf"( (an?|all|both|strictly|known|fixed|assumed|to be|always),?){{0,3}} {_SIGN}"
    ),
]
_SPREAD = _words(
    r"not (all )?(the same|equal|identical|constant)|(are|be) distinct|not all\b[^.;]{0,40}"
    r"(same|equal|identical)|at least two\b[^.;]{0,40}(differ\w*|distinct)|non-?constant"
)
_CENTRED = _words(
    rf"(?P<terms>{_TERMS})( \w+)? ((is|are|been|be|has been|have been) (mean-)?cent(e?r|re)e?d"
    r"|(has|have) (zero mean|mean zero))"
)


def cue(lead: str, before: Cue | None) -> tuple[Cue, bool]:
    """The cue in the words that lead to a relation, and whether they make a condition in words.

    `before` is the cue of the relation before it in the sentence.
    """
    words = re.sub(_TERM, "X", lead[-600:])
    if before and _JOINS.fullmatch(words):
        ended = before in (Cue.IF, Cue.AT, Cue.SET) and "and" not in words
        return Cue.CONCLUDE if ended or "or" in words else before, False
    found = sorted(
        (match.end(), rank, kind, match)
        for rank, (kind, pattern) in enumerate(_CUES.items())
        for match in pattern.finditer(words)
    )
    current, conditional = Cue.NONE, False
    for end, _, kind, match in found:
        clause = kind in (Cue.IF, Cue.AT) or match[0].lower() in ("assuming", "supposing")
        if clause and re.match(
            r" (we|you|one) (?!(now )?(let|set|take|put|assume|have))", words[end:]
        ):
            current = Cue.CONCLUDE  # "if we expand the square"
        elif clause and re.search(r"\w.*(,|\bthen\b)", words[end:]):
            current, conditional = Cue.CONCLUDE, True
        elif kind is Cue.MODEL and current is not Cue.NONE:
            continue
        elif not (current in (Cue.ASSUME, Cue.IF) and _EXPLAINS.fullmatch(match[0])):
            current = kind
    if current is Cue.NONE and before in (Cue.IF, Cue.AT, Cue.SET):
        current = Cue.CONCLUDE
    return current, conditional


def follows_on(lead: str, kind: Cue) -> bool:
    """Whether these words make a relation a rider on the one before: "…, where S = …"."""
    riders = Cue.WHERE, Cue.IF, Cue.AT, Cue.ASSUME, Cue.DEFINE
    return kind in riders and not re.search(r"\b(and|but|while|whereas|so|then|now)\b|⇒", lead)


def terms(words: str) -> list[str]:
    """The formulas in the words that have no relation in them."""
    return re.findall(rf"{OPEN}([^{CLOSE}]*){CLOSE}", words)


def arbitrary(sentence: str) -> list[str]:
    """The terms that it introduces as data, or as standing for anything."""
    return [term for found in _ARBITRARY.finditer(sentence) for term in terms(found["terms"])]


def described(sentence: str) -> list[str]:
    """The terms that it says in words are computed from the data."""
    matches = (found for pattern in _DESCRIBED for found in pattern.finditer(sentence))
    return [term for found in matches for term in terms(found["terms"])]


def assumptions(sentence: str) -> Iterator[str]:
    """What it assumes in words alone, as LaTeX."""
    for pattern in _SIGNED:
        for found in pattern.finditer(sentence):
            sign = _SIGNS[found["sign"].lower().replace("-", "")]
            yield from (f"{term} {sign}" for term in terms(found["terms"]))
    for found in _CENTRED.finditer(sentence):
        yield from (rf"\sum {_column(term)} = 0" for term in terms(found["terms"]))
    if found := _SPREAD.search(sentence):
        near = terms(sentence[max(found.start() - 40, 0) : found.end()])
        column = _column(near[-1] if near else "x")
        yield rf"\sum ({column} - \bar{{{column[:-2]}}})^2 > 0"


def _column(latex: str) -> str:
    return re.sub(r"_\{?\w\}?(,.*)?$", "", latex) + "_i"
