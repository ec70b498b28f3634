"""What the words just before a relation, and just after it, say about its role."""

import re
from enum import Enum, auto

from derive.documents.prose.phrases import NEXT, OPTIMUM, TERM, ZERO, words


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


LOCAL = Cue.IF, Cue.AT, Cue.SET

# Of two phrases that end at the same word, the later in this table wins.
_CUES = {
    Cue.CONCLUDE: words(
        r"then|so|hence|thus|therefore|whence|consequently|⇒|→|impl(y|ies)|gives?|giving|yield\w*"
        r"|gets?|obtain\w*|finds?|becomes?|leads? to|leav(es?|ing)(( us| you)? with)?|it follows"
        r"|reduces?|(we|you) have(?! \w+ed\b)|shows?|prove|see"
        r"|(note|notice|observe|check|verify) that"
        r"|since|because|recall\w*|i\.e|that is|equivalent\w*|or(?=[ ,:]*$)|rewrit\w*|using|forces"
        rf"|indeed|in fact|clearly|obviously|evidently|from{NEXT}"
        r"|(can|may) (\w+ )?(be )?writ\w*"
        r"|(expand|simplif|solv|plug|rearrang|differentiat|divid|multipl|substitut|invert|integrat"
        r"|collect|factor|subtract|cancel|eliminat|combin|recover|linearis|lineariz)\w{1,5}"
        r"|(tak\w+|by) (the )?(natural )?(log\w*|reciprocals?)|means|identity|follows from"
        r"|(account\w*|call\w*) for"
        r"|(this|that|which|it) (says|states)|in which case|we( have)? used"
        r"|arriv\w+( at)?|(end\w* up|left|agree\w*|consistent|compar\w+) (at|with)"
    ),
    Cue.MODEL: words(
        r"models?|law|obey\w*|follows? (an?|the)|satisf(y|ies)|governed|described by|the form"
        r"|consider|isotherm|at equilibrium|balance|relation(ship)?|start\w* (from|with)"
        r"|postulat\w*|propos(e|es|ed)|empirical|(is|are) (given by|now)|says|states"
        r"|according to|related (to|by)|for an? [\w -]{1,30} (reaction|process|gas)"
        r"|(falls|rises|varies|depends|decays|grows|increases|decreases)\b[^,]{0,60} as"
        r"|starting point"
        rf"|(minimi[sz]\w+|equation|line|curve|fit|fitting|follow|the definition){NEXT}"
    ),
    Cue.WHERE: words(
        r"(?<!is )where|here(?! (is|are))(?!['’])"
        rf"|(with|writ(e|ing)|in terms of|in which){NEXT}"
        rf"|(this time|in this (section|chapter|part)),?{NEXT}"
    ),
    Cue.DEFINE: words(
        r"let(?!['’]s| us| me)|letting|(re)?defin(e|es|ing)|(is|are|be) (re)?defined"
        r"|defined (as|by)(?! (above|before|in))|denot(e|es|ed|ing)|introduc(e|ing)|abbreviat\w+"
        r"|(new|chang\w+ the) definition|switch\w* to|now (use the (symbol|letter)|mean)"
        r"|(?<!in our )(?<!in this )shorthand|call|from (now|here) on|henceforth|stands? for"
        r"|re-?us(e|ing)|((?<!data )(?<!the )set|put|take|choose|pick|fix|replace(d| it) by)"
        rf"{NEXT}|choice (is|would be)( [\w ]{{1,40}},)?{NEXT}"
    ),
    Cue.ASSUME: words(
        r"(?<!without )(assum(e|es|ed|ing)|suppos(e|ing))"
        r"|(assumption|condition|constraint) (that|is)"
        rf"|((assumption|constraint|restriction)s?|we (require|demand|insist)( that)?){NEXT}"
        r"|impos(e|ing)|subject to|(given|such|say) that(?!,)|take (as given|for granted)"
        r"|as (our|a) (\w+ )?(hypothesis|premise)"
        r"|^\W*(let['’]s |now )?(say|pretend|imagine|granting)|stipulate|we insist on"
        rf"|^\W*(by )?(hypothesis|assumption),?{NEXT}|(take it|told) that"
        r"|(only (treat|consider)|consider only) the case"
        rf"|^\W*(throughout|in what follows|in the rest of|for simplicity)( \w+){{0,2}},?{NEXT}"
        r"|^\W*(cent(er|re)|standardi[sz]e|normali[sz]e) [^.;]{0,60}so"
        r"|without loss of generality|w\.?l\.?o\.?g"
        r"|(normali[sz]|cent(e?r|re)|standardi[sz]|(re)?scal|shift|cho?os)\w* [^.;]{0,60}so that"
        r"|^\W*(at|in) (the )?(equilibrium|steady[- ]state)|chosen to satisfy"
        rf"|let\b.*\b(solutions? (of|to)|solve|satisfy){NEXT}"
        r"|rates\b[^.;]{0,40}\b(equal|balance|match)|equating the (two )?rates"
        r"|(defined|determined|characteri[sz]ed) by the (\w+ )?(condition|equation|requirement)s?"
    ),
    Cue.IF: words(
        r"iff?|provided|whenever|(as|so) long as|in the (special |limiting )?case"
        rf"|^\W*(given|under|once){NEXT}|^\W*should"
    ),
    Cue.AT: words(
        rf"when|(at|^\W*there|(?<=\w )(at|for) which|(?<!any )(?<!either )(?<!this )(?<!that )"
        r"(?<!which )case"
        rf"|for( all| any| every| each)?){NEXT}"
    ),
    Cue.SET: words(
        rf"(setting|putting|taking|choosing|(start|rang|var)\w* from){NEXT}"
        r"|(substitut\w+|plug\w*( in)?|insert\w*)$"
    ),
    Cue.MENTION: words(
        r"unless|equality\b.*|whether|(null|alternative) hypothesis|to test"
        r"|(rul(e|ing) out|exclud\w+|except|apart from|set aside)\b[^,:]*"
    ),
}
_EXPLAINS = words(r"so|i\.e|that is|means|or")  # "assume that it is centred, so x̄ = 0"
_CONNECTS = words(r"so|then|or|where|here|if")  # says nothing of how what follows was found
_JOINS = re.compile(r"\W*(and|or|and also|as well as)?\W*", re.IGNORECASE)
_FURTHER = re.compile(r",? ?and ((also )?that\b[^,]*,?|also \w+( \w+)?,)")  # a further assumption
_CHOOSES = words(r"pick|choose|fix|take")
_DOES = re.compile(r" (we|you) (?!(now )?(let|set|take|put|pick|choose|fix|assume|have))")
_GOES_TO = re.compile(r"\b(way|up|down|go|move|back) to$")  # "if you go all the way to"
_ENDS_CLAUSE = re.compile(r"\w.*(,(?! (i\.e|that is|so that))(?<!i\.e\.,)(?<!that is,)|:|\bthen\b)")
_ASIDE = re.compile(r"(?i)\b(if|when|suppose|assume|let|define), \w+( \w+){0,3},")  # if, however,
_INSISTS = words(r"redefin\w+|from (now|here) on|henceforth|re-?us\w+|now|instead")


def cue(lead: str, before: Cue, listed: bool) -> tuple[Cue, bool]:
    """The cue in the words that lead to a relation, and whether they make a condition in words.

    `before` is the cue of the relation before it in the sentence, and both are `listed` if they
    are displayed. The last cue counts, unless it only explains the one before.
    """
    text = _ASIDE.sub(r"\1", re.sub(TERM, "X", lead)[-600:])
    if before is not Cue.NONE and _JOINS.fullmatch(text) and "⇒" not in text:
        apart = text.startswith("),") or ("and" not in text and not listed)
        ended = "or" in text or (before in LOCAL and apart)
        return Cue.CONCLUDE if ended else before, False
    if before is Cue.ASSUME and _FURTHER.fullmatch(text):
        return before, False
    found = sorted(
        (match.end(), rank, kind, match[0].lower())
        for rank, (kind, pattern) in enumerate(_CUES.items())
        for match in pattern.finditer(text)
    )
    current, conditional, last = Cue.NONE, False, ""
    for end, _, kind, said in found:
        clause = kind in (Cue.IF, Cue.AT) or said in ("assuming", "supposing", "unless", "whether")
        over = _ENDS_CLAUSE.search(text, end)
        does = clause and _DOES.match(text, end) and (over or not _GOES_TO.search(text))
        if does or (said == "for" and re.search(r"(?i)\bsolv", text)):  # "if we expand the square"
            current = Cue.CONCLUDE
        elif _is_part_of(current, last, kind, said):
            continue
        elif clause and over:
            current, conditional = Cue.CONCLUDE, True
        elif kind is Cue.DEFINE and (over or said == "call") and not _INSISTS.search(text):
            current = Cue.WHERE  # "denoting the mean by m, the sum is": the word was about m
        elif current is Cue.DEFINE and text.startswith(" that", end):  # "let d be 0 or 1, so that"
            current = Cue.WHERE if said == "so" else kind
        elif not (current in (Cue.ASSUME, Cue.IF) and _EXPLAINS.fullmatch(said)):
            current = kind
        last = said
    return Cue.CONCLUDE if before in LOCAL and current is Cue.NONE else current, conditional


def _is_part_of(current: Cue, last: str, kind: Cue, said: str) -> bool:
    """Whether a word only goes on with the `last` one, and is no cue of its own."""
    if said in (
        "at",
        "for",
        "with",
        "write",
    ):  # "we arrive at", "we end up with", "we may now write"
        return last.endswith(f" {said}") and current is Cue.CONCLUDE
    if kind is Cue.MODEL and current is not Cue.NONE and not said.startswith("minimi"):
        return not _CONNECTS.fullmatch(last) or (last == "so" and said.startswith("related"))
    if said == "case":  # "we treat only the case"
        return current is Cue.ASSUME
    chooses = current is Cue.IF and _CHOOSES.fullmatch(said)  # "if you pick"
    describes = current is Cue.ASSUME and kind is Cue.CONCLUDE and said.endswith("ed")
    return bool(chooses or describes)  # "assume that the mean has been subtracted"


def follows_on(lead: str, kind: Cue) -> bool:
    """Whether these words make a relation a rider on the one before: "…, where S = …"."""
    if OPTIMUM.search(lead) or ZERO.search(lead):
        return False
    riders = Cue.WHERE, Cue.IF, Cue.AT, Cue.ASSUME, Cue.DEFINE
    return kind in riders and not re.search(r"\b(and|but|while|whereas|so|then|now)\b|⇒", lead)


# "With equal weights, ⧈, we get": the relation restates the opening, and the main clause follows.
_OPENING = re.compile(
    r"(\W*(\w+[:.] )?(with|for|at|in|under)|.*(?<!\w)(if|when))\b[^,]*"
    r"([,(] ?(i\.e\.|that is|where)?| where)\W*",
    re.I,
)
_MAIN = re.compile(r"[ ,)]*(then|we|you|one|the|this|these|it|all|every\w*|both)\b", re.I)
_ONLY_IF = re.compile(
    r"\W*((holds )?only (if|when)|implies|forces|means|would|corresponds|(since|for) then"
    r"|in which case|(at|for) which)\b",
    re.I,
)
_PARTICIPLE = re.compile(r"\W*(with|in terms of|\w+ing)\b[^,]*", re.I)


def restates(lead: str, trail: str) -> bool:
    """Whether a relation between these words is a condition that the opening put in words.

    The opening may be a label, as in "No noise (s = 0): …".
    """
    labels = re.fullmatch(r"[\W_]*[\w -]{1,40}[,(] ?", lead) and re.match(r"\)? ?:", trail)
    return bool(labels or (_OPENING.fullmatch(lead) and _MAIN.match(trail)))


def is_condition_of(kind: Cue, trail: str) -> bool:
    """Whether these words make the relation before them the condition of the one after."""
    found = _ONLY_IF.match(trail)
    plainly = found and kind in (Cue.WHERE, Cue.CONCLUDE) and "then" in found[0]
    return bool(plainly or (found and kind is Cue.NONE))


def awaits_main_clause(lead: str) -> bool:
    """After "Writing T = …,", the sentence has yet to say anything."""
    return bool(_PARTICIPLE.fullmatch(lead))


_A_KIND = re.compile(
    r"\W*an?\b(?!.*\bthat\b).*|.*\b(near|to|with|having|beyond|between|otherwise)\W*"
    r"|.*\b(want|seek|solve|solving|(roots?|solutions?) of|the equation|unless [^,]*,)",
    re.I,
)
_A_RESULT = words(rf"(inequality|bound|identity|fact|result|equality|relation|formula){NEXT}")
_STANDS_FOR = re.compile(
    r"\W*(means|indicates?|signals?|suggests?|represents?|describes?|corresponds?|would)\b", re.I
)
_ONLY_WHEN = re.compile(
    r"\W*(which )?(holds |happens |occurs |is true )?(exactly |only |precisely |just )?"
    r"(iff?|when(ever)?|provided|for(?! (all|any|each|every|example|instance)))"
    r"\b(?! (we|you|one)\b)[^⟦]*[a-z]{2}",
    re.I,
)
_CIRCUMSTANCE = re.compile(
    r"\W*(for|with(out)?|at|in|under|near)\b(?! (example|instance|particular|general|arbitrary"
    r"|fact|short|summary|terms|other|turn|all|any|each|every|real|th(is|at|ese|ose)|the same)\b"
    r"|.*\b(above|before|defined|definitions?|notation)\b)",
    re.I,
)


def names_a_case(lead: str, trail: str, is_equation: bool) -> bool:
    """Whether a relation is a thing that may happen, as in "r = 0 means no trend"."""
    kind = _A_KIND.fullmatch(lead) or (is_equation and _CIRCUMSTANCE.match(lead))
    return not _A_RESULT.search(lead) and bool(
        kind or _STANDS_FOR.match(trail) or _ONLY_WHEN.match(trail)
    )


def is_qualified(lead: str, trail: str) -> bool:
    """Whether words may limit where a relation holds, as "for centred data" does."""
    return bool(_CIRCUMSTANCE.match(lead) or _ONLY_WHEN.match(trail))
