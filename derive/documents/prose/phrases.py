"""The phrases that bear on a formula from anywhere in its sentence."""

import re

# In prose, a formula with no relation in it stands between these, and a relation is RELATION.
OPEN, CLOSE, RELATION = "⟦", "⟧", "⧈"
TERM = rf"{OPEN}[^{OPEN}{CLOSE}]*{CLOSE}"
NEXT = r"(?=[ :]*$)"  # directly before the formula


def words(pattern: str) -> re.Pattern[str]:
    """A pattern that matches whole words, in either case."""
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


def terms(text: str) -> list[str]:
    """The formulas in the text that have no relation in them."""
    return [term[1:-1] for term in re.findall(TERM, text)]


# The optimum.

_NOUGHT = rf"(zero|nought|{OPEN}0{CLOSE}|0(?![.,]\d))"
ZERO = words(
    r"(set|setting|equat(e|ing)|put|putting|requir\w+|forc\w+|mak(e|ing))\b[^.;]{0,200}?"
    rf"(?<![\w.^_{{]){_NOUGHT}|vanish\w*|zeroing|zero (gradient|derivative|slope)s?"
    rf"|(is|are|be|equals?|equal to) (both |all )?{_NOUGHT}|(stationary|critical) point"
    r"|turning point|roots? of (this|it)"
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
    r"|minimi[sz]ing [^.;]{0,80}(gives|yields|leads)|stationarity|optimality"
    r"|(least[- ]squares|extremum|minimum) conditions?|at (convergence|the bottom)"
)
CONDITIONS = words(rf"(conditions?|equations|requirements?){NEXT}")
THAT_IS_WHEN = words(r"(this|that|which|they|it) \w+( \w+){0,2} (when|if|at|where)")
LEAST = words(
    r"m(in|ax)imi[sz]\w+|minimum|smallest|least[- ]squares?|best|optim\w+|OLS|loss|cost|objective"
    r"|criterion|sum of (the )?squar\w+|squared (errors?|residuals?)|regression"
)
BEST = words(
    r"best|optim\w+|m(in|ax)im(um|al|i[sz]\w+)|extrem(um|a|al)|stationary|least|greatest|OLS"
    r"|fitted|smallest|largest|regression line|estimat(es?|ors?)|solution"
)

# How a sentence goes on from the one before.

INFERS = words(r"so|then|hence|thus|therefore|whence|consequently|⇒|impl(y|ies)|follows|forces")
DEDUCES = words(r"so(?! that)|then|hence|thus|therefore|consequently|gives?|⇒|impl(y|ies)|follows")
RESUMES = words(r"then|there(fore)?|thus|hence|th(at|is|ese|ose) (case|point|choice|value)s?")
GOES_ON = re.compile(r"\W*(then|so|hence|thus|therefore|in (that|this) case|there|this)\b", re.I)
ALSO = re.compile(r"\W*and\W*$|.*\balso\b(?! be| writ| equal)")
IN_GENERAL = words(r"(in|for) general|arbitrary|generally|usually|as a rule")
SINCE = words(rf"(since|because|as){NEXT}")
NEEDS = words(rf"(needs?|must (have|be))( that)?{NEXT}")
CONDITION = words(r"if|when")
REMINDS = words(r"substitut\w+|plug\w*|insert\w*")
ADJACENT = words(rf"(let|set|put|take|choose|fix){NEXT}|^\W*(and)?\W*$")

# A new model, or the old one in another form.

_SUBJECT = r"model|criterion|law|objective|loss|cost|experiment|reaction|mechanism|isotherm|problem"
ANEW = words(
    r"(suppose|assume|consider|take|use|try|fit|let|if|minimi[sz]e)( \w+){0,2} instead"
    rf"|(new|different|another|second|modified|alternative|rival) (\w+ )?({_SUBJECT})"
)
INSTEAD = words(
    r"now|instead|rather|this time|another|second|third|next|alternative\w*|different|origin"
)
MODEL = words(r"models?|law|isotherm|kinetics|curve|minimi[sz]\w+|obeys?")
REFORM = words(r"linear\w*|forms?|rearrang\w+|version|plots?|writ\w+|fitted|equivalent\w*")
RESTATES = re.compile(r"\W*in terms of [^,]*,", re.I)
NOW = words(
    rf"(is|are|where|here) now|(now|next) consider{NEXT}|this time|in this (section|chapter|part)"
    rf"|(is|are|use|take|have|try) instead{NEXT}"
)
ALTERS = words(r"chang\w+|replac\w+|modif\w+|generali[sz]\w+|extend\w*|add(s|ed|ing)?|instead")
DROPS = words(r"dropping|without|omit\w*|origin|no (intercept|constant)")
OTHERWISE = words(r"without\b.*\bwould")  # "without the penalty you would get"
RELEASES = words(
    r"no longer (assum|suppos|requir)\w+|(to|in) the general case|arbitrary data"
    r"|(drop|relax|lift|remov|abandon)\w* (the|this|that) (\w+ )?"
    r"(assumption|restriction|constraint)"
)

# What is yet to be shown, and what is only asked or tested.

ASKS = re.compile(r"\W*(\w+ )?(what|which|when|where|how (much|many|long|far|large|big))\b", re.I)
HYPOTHESIS = re.compile(r"H ?_(\w|\{[^=]{1,12}\}) ?(:|\\colon)")

PROMISE = words(r"(show|prove|verify) that|(will|shall|to) (show|prove|derive|see)|we claim")
THEOREM = re.compile(r"[\W_]*(theorem|lemma|proposition|corollary|claim|problem|exercise)\b", re.I)
ASSUMPTION = re.compile(r"[\W_]*(assumption|hypothesis)( \w{1,3})?( \(.*\))?[\W_]*", re.I)
PROOF = re.compile(r"[\W_]*(proof|solution)[*_]*[.:]", re.I)

# Numbers.

_SPREADS = r"(weights?|uncertaint(y|ies)|error bars?|errors|variances|standard deviations)"
EQUAL_WEIGHTS = words(
    rf"(?<!not )(equal|uniform|identical|the same) {_SPREADS}|equally weighted"
    rf"|{_SPREADS}( {TERM})?( (are|be|all|were|is)){{1,3}} (equal|the same|identical)(?! (to|as))"
)
NORMALISED = words(
    r"cent(e?r|re)\w*|standardi[sz]\w+|normali[sz]\w+|scal\w+|cod(ed|ing)|deviations?|demeaned"
    r"|zero|(sums?|adds?|adding|summing)( up)? to|origin|symmetric\w*|balanced|weights|proportions"
    r"|probabilities|fractions|convention|construction|design\w*|so that"
)
VALUES = words(
    r"data(set)?|example|measure\w+|observ(ed|ations)|summary|given|sample|table|record\w+"
)
