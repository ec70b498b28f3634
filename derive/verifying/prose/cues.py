"""What the words round a formula say about its role."""

import re
from enum import Enum, auto

# In prose, a formula with no relation in it stands between these, and a relation is RELATION.
OPEN, CLOSE, RELATION = "⟦", "⟧", "⧈"
TERM = rf"{OPEN}[^{OPEN}{CLOSE}]*{CLOSE}"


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


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


_NEXT = r"(?=[ :]*$)"  # directly before the formula
_CUES = {
    Cue.CONCLUDE: words(
        r"then|so|hence|thus|therefore|whence|consequently|⇒|→|impl(y|ies)|gives?|giving|yield\w*"
        r"|gets?|obtain\w*|finds?|becomes?|leads? to|leav(es?|ing)|it follows|reduces?|arrive"
        r"|(we|you) have|shows?|prove|see|(note|notice|observe|check|verify) that|since|because"
        r"|recall\w*|i\.e|that is|equivalent\w*|or(?=[ ,:]*$)|rewrit\w*|using"
        r"|(can|may) (also )?(be )?writ\w*"
        r"|(expand|simplif|solv|rearrang|differentiat|divid|multipl|substitut|invert|integrat"
        r"|collect|factor|subtract|cancel|eliminat|combin|recover|linearis|lineariz)\w{1,5}"
        r"|(tak\w+|by) (the )?(natural )?(log\w*|reciprocals?)|means|identity|follows from"
    ),
    Cue.MODEL: words(
        r"models?|law|obey\w*|follows? (an?|the)|satisf(y|ies)|governed|described by|the form"
        r"|consider|isotherm|at equilibrium|balance|relation(ship)?|start\w* (from|with)"
        r"|postulat\w*|propos(e|es|ed)|empirical|(is|are) (given by|now)|says|states"
        r"|according to|related (to|by)|for an? [\w -]{1,30} (reaction|process|gas)"
        r"|(falls|rises|varies|depends|decays|grows|increases|decreases)\b[^,]{0,60} as"
        r"|starting point"
        rf"|(minimi[sz]\w+|equation|line|curve|fit|fitting){_NEXT}"
    ),
    Cue.WHERE: words(rf"where|here|(with|writ(e|ing)|in terms of|in which){_NEXT}"),
    Cue.DEFINE: words(
        r"let(?!['’]s| us| me)|letting|(re)?defin(e|es|ing)|(is|are|be) (re)?defined"
        r"|defined (as|by)|denot(e|es|ed|ing)|introduc(e|ing)|abbreviat\w+|shorthand|call"
        rf"|from now on|stands? for|(set|put|take|choose|pick|fix|choice (is|would be)){_NEXT}"
    ),
    Cue.ASSUME: words(
        r"assum(e|es|ed|ing)|suppos(e|ing)|(assumption|condition|constraint) (that|is)"
        rf"|(assumption|constraint|restriction)s?{_NEXT}|impos(e|ing)|subject to|(given|such) that"
        r"|(normali[sz]|cent(e?r|re)|standardi[sz]|(re)?scal|shift|cho?os)\w* [^.;]{0,60}so that"
        r"|^\W*(at|in) (the )?(equilibrium|steady[- ]state)|chosen to satisfy"
        rf"|let\b.*\b(solutions? (of|to)|solve|satisfy){_NEXT}"
        r"|rates\b[^.;]{0,40}\b(equal|balance|match)|equating the (two )?rates"
        r"|(defined|determined|characteri[sz]ed) by the (\w+ )?(condition|equation|requirement)s?"
    ),
    Cue.IF: words(r"iff?|provided|whenever|(as|so) long as|in the (special |limiting )?case"),
    Cue.AT: words(
        rf"when|(at|there|case|(?<!solving )(?<!solve )for( all| any| every| each)?){_NEXT}"
    ),
    Cue.SET: words(
        rf"(setting|putting|taking|choosing|substitut\w+|plug\w*( in)?|insert\w*|from){_NEXT}"
    ),
    Cue.MENTION: words(
        r"unless|equality\b.*|whether|(null|alternative) hypothesis|to test"
        r"|(rul(e|ing) out|exclud\w+|except|apart from|set aside)\b[^,:]*"
    ),
}
_EXPLAINS = words(r"so|i\.e|that is|means|or")  # "assume that it is centred, so x̄ = 0"
_CONNECTS = words(r"so|then|or|where|here|if")  # says nothing of how what follows was found
_JOINS = re.compile(r"\W*(and|or|and also|as well as)?\W*", re.IGNORECASE)
_DOES = re.compile(r" (we|you|one) (?!(now )?(let|set|take|put|assume|have))")
_ENDS_CLAUSE = re.compile(r"\w.*(,(?! (i\.e|that is|so that))(?<!i\.e\.,)(?<!that is,)|\bthen\b)")

_NOUGHT = rf"(zero|{OPEN}0{CLOSE}|0(?![.,]\d))"
ZERO = words(
    r"(set|setting|equat(e|ing)|put|putting|requir\w+|forc\w+|mak(e|ing))\b[^.;]{0,200}?"
    rf"(?<![\w.^_{{]){_NOUGHT}|vanish\w*|zeroing|zero (gradient|derivative|slope)s?"
    rf"|(is|are|be|equals?|equal to) (both |all )?{_NOUGHT}|(stationary|critical) point"
    r"|(surface|bowl|tangent|loss|cost) is (flat|level|horizontal)"
    r"|has (a|one|its)( \w+)? (root|zero)(?! mean)|(changes|crosses) (sign|zero)"
)
SLOPE = words(r"derivatives?|differentiat\w+|gradient|partials?|with respect to|w\.r\.t")
EVERY = words(
    r"both|these|them|they|each|all|two|three|derivatives|partials|gradient|similarly|likewise|same"
)
LIKEWISE = words(r"similarly|likewise|the same (way|for|with)|doing the same|repeating")
OPTIMUM = words(
    r"normal equations?|first[- ]order conditions?|FOCs?|(at|for) (the|a) (\w+ )?(min|max|opt)imum"
    r"|(minimum|minimi[sz]ers?|optimum|estimat(es|ors)|solution) (\w+ )?(satisf\w+|solves?)"
    r"|(minimi[sz]ed|smallest|least|minimum) (when|at|by|for|if|where|requires)"
    r"|(minimum|optimum|minimi[sz]er) (\w+ )?(is|lies|occurs|sits)( \w+)? (at|when|where|for)"
    r"|minimi[sz]ing [^.;]{0,80}(gives|yields|leads)"
)
THAT_IS_WHEN = words(r"(this|that|which|they|it) \w+( \w+){0,2} (when|if|at|where)")
LEAST = words(
    r"m(in|ax)imi[sz]\w+|minimum|smallest|least[- ]squares?|best|optim\w+|OLS|loss|cost|objective"
    r"|criterion|sum of (the )?squar\w+|squared (errors?|residuals?)|regression"
)
INFERS = words(r"so|then|hence|thus|therefore|whence|consequently|⇒|impl(y|ies)|follows")
DEDUCES = words(r"so(?! that)|then|hence|thus|therefore|gives?|⇒|impl(y|ies)|follows")
RESUMES = words(r"then|there(fore)?|thus|hence|(that|this) (case|point)")
INSTEAD = words(
    r"now|instead|rather|this time|another|second|third|next|alternative\w*|different|origin"
)
MODEL = words(r"models?|law|isotherm|kinetics|curve|consider|minimi[sz]\w+|obeys?")
REFORM = words(r"linear\w*|forms?|rearrang\w+|version|plots?|writ\w+|fitted|equivalent\w*")
NOW = words(rf"(is|are) now|(is|are|use|take|have|try) instead{_NEXT}")
ALTERS = words(r"chang\w+|replac\w+|modif\w+|generali[sz]\w+|extend\w*|add(s|ed|ing)?|instead")
DROPS = words(r"dropping|without|omit\w*|origin|no (intercept|constant)")
# "With equal weights, ⧈, we get": the main clause is still to come.
OPENING = re.compile(
    r"\W*(\w+[:.] )?(with|for|at|when|if|in|under)\b[^,]*[,(] ?(i\.e\.|that is)?\W*", re.I
)
MAIN = re.compile(r"[ ,)]*(then|we|you|one|the|this|these|it|all|every\w*|both)\b", re.I)
REMINDS = words(r"substitut\w+|plug\w*|insert\w*|from")
ADJACENT = words(rf"(let|set|put|take|choose|fix){_NEXT}|^\W*(and)?\W*$")
PROMISE = words(r"(show|prove|verify) that|(will|shall|to) (show|prove|derive|see)|we claim")
VALUES = words(
    r"data(set)?|example|measure\w+|observ(ed|ations)|summary|given|sample|table|record\w+"
)
ALSO = re.compile(r"\W*and\W*$|.*\balso\b(?! be| writ| equal)")
CONDITION = words(r"if|when")
GOES_ON = re.compile(r"\W*(then|so|hence|thus|therefore|in (that|this) case|there|this)\b", re.I)
ONLY_IF = re.compile(
    r"\W*((holds )?only (if|when)|implies|forces|means|would|(since|for) then|in which case)\b",
    re.I,
)
A_CASE = re.compile(r"\W*(an?|for|with|in|at|under)\b", re.I)
THEOREM = re.compile(r"[\W_]*(theorem|lemma|proposition|corollary|claim|problem|exercise)\b", re.I)
PROOF = re.compile(r"[\W_]*(proof|solution)[*_]*[.:]", re.I)


def cue(lead: str, before: Cue, listed: bool) -> tuple[Cue, bool]:
    """The cue in the words that lead to a relation, and whether they make a condition in words.

    `before` is the cue of the relation before it in the sentence, and both are `listed` if they
    are displayed. The last cue counts.
    """
    text = re.sub(TERM, "X", lead)[-600:]
    local = before in (Cue.IF, Cue.AT, Cue.SET)
    if before is not Cue.NONE and _JOINS.fullmatch(text) and "⇒" not in text:
        ended = "or" in text or (local and "and" not in text and not listed)
        return Cue.CONCLUDE if ended else before, False
    found = sorted(
        (match.end(), rank, kind, match[0].lower())
        for rank, (kind, pattern) in enumerate(_CUES.items())
        for match in pattern.finditer(text)
    )
    current, conditional, last = Cue.NONE, False, ""
    for end, _, kind, said in found:
        clause = kind in (Cue.IF, Cue.AT) or said in ("assuming", "supposing")
        if clause and _DOES.match(text, end):  # "if we expand the square"
            current = Cue.CONCLUDE
        elif clause and _ENDS_CLAUSE.search(text, end):
            current, conditional = Cue.CONCLUDE, True
        elif said.startswith("minimi"):
            current = kind
        elif kind is Cue.MODEL and current is not Cue.NONE and not _CONNECTS.fullmatch(last):
            continue
        elif current is Cue.DEFINE and text.startswith(" that", end):  # "let d be 0 or 1, so that"
            current = Cue.WHERE if said == "so" else kind
        elif not (current in (Cue.ASSUME, Cue.IF) and _EXPLAINS.fullmatch(said)):
            current = kind
        last = said
    return Cue.CONCLUDE if local and current is Cue.NONE else current, conditional


def follows_on(lead: str, kind: Cue) -> bool:
    """Whether these words make a relation a rider on the one before: "…, where S = …"."""
    if OPTIMUM.search(lead) or ZERO.search(lead):
        return False
    riders = Cue.WHERE, Cue.IF, Cue.AT, Cue.ASSUME, Cue.DEFINE
    return kind in riders and not re.search(r"\b(and|but|while|whereas|so|then|now)\b|⇒", lead)


def terms(text: str) -> list[str]:
    """The formulas in the text that have no relation in them."""
    return [term[1:-1] for term in re.findall(TERM, text)]
