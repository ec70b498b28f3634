"""Every command and sign that the reader knows. Whatever is not here is unreadable."""

from derive.terms import FUNCTIONS
from derive.terms.names import ACCENT_NAMES, ACCENTS, GREEK

# Each sign under its one canonical spelling, with its other spellings.
_SPELLINGS = {
    "-": "− – ‐ ‑ ﹣",
    "·": r"\cdot \centerdot \bullet \cdotp ⋅ ∙ •",
    "×": r"\times",
    "±": r"\pm",
    "∓": r"\mp",
    "*": r"\ast \star ∗ ⋆",
    "/": r"\div \slash ÷ ∕ ⁄",
    "=": "==",
    "≔": r":= \coloneqq \coloneq \equiv \triangleq ≡ ≜ ≝",
    "≠": r"\ne \neq \not= != /=",
    "<": r"\lt",
    ">": r"\gt",
    "≤": r"\le \leq \leqslant \leqq <= ⩽ ≦",
    "≥": r"\ge \geq \geqslant \geqq >= ⩾ ≧",
    "≈": r"\approx \simeq \doteq \cong \thickapprox ≃ ≅ ≐",
    "∈": r"\in",
    "∼": r"\sim \thicksim \backsim",
    "⊥": r"\perp \bot \indep \independent \Perp \upmodels ⫫ ⟂",
    "⪰": r"\succeq \succcurlyeq ≽",
    "≻": r"\succ",
    "⪯": r"\preceq \preccurlyeq ≼",
    "≺": r"\prec",
    "→": r"\to \rightarrow \longrightarrow ⟶",
    "↓": r"\downarrow \searrow",
    "↑": r"\uparrow \nearrow",
    "⊤": r"\top \intercal \T \transpose ⊺",
    "or": r"\lor \vee \cup ∨ ∪",
    "∩": r"\cap \Cap",
    "∖": r"\setminus \smallsetminus",
    "¬": r"\neg \lnot",
    "∫": r"\int \intop",
    "⇒": r"\implies \Rightarrow \Longrightarrow ⟹",
    "∀": r"\forall",
    ",": r"; \land \wedge ∧",
    ":": r"\colon",
    "…": r"\dots \ldots \cdots \dotsb \dotsc \dotsm \vdots \ddots \hdots ⋯ ⋮ ⋱",
    "Σ": r"\sum ∑",
    r"\Sigma": r"\varSigma",
    "∏": r"\prod",
    "∂": r"\partial",
    "d": r"\dd \d",
    "∇": r"\nabla \triangledown \bigtriangledown \grad",
    "√": r"\surd",
    "'": r"\prime ′ ’",
    "∘": r"\circ \ominus \degree ° ⊖",
    "‡": r"\ddagger \ddag",
    "†": r"\dagger \dag",
    "%": r"\%",
    "(": r"\lparen \lgroup 〖",
    ")": r"\rparen \rgroup 〗",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "|": r"\vert \mid ∣",
    "‖": r"\| \Vert \parallel ∥",
    "⟨": r"\langle 〈",
    "⟩": r"\rangle 〉",
    "μ": r"\textmu µ",
    "Δ": "∆",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\bar": r"\overline \widebar",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\quad": r"\qquad",
    r"\overset": r"\stackrel",
    r"\mathbf": r"\boldsymbol \bm \vec \Vec \textbf \pmb \underline \overrightarrow \bold"
    r" \mathbfit \symbf \vb \mb \bs \Mat \mat \matr \vect",
    r"\mathbb": r"\mathbbm \mathds \Bbb",
    r"\rm": r"\sf \tt",
    r"\mathrm": r"\mathsf \mathtt \mathup \ce",
    r"\operatorname": r"\operatorname* \operatornamewithlimits",
    r"\text": r"\textrm \textmd \textup \textnormal \textsf \texttt \textit \mbox \hbox",
    r"\mathop": r"\boxed \ensuremath \mathrel \mathbin \mathord \mathnormal \smash \cancel"
    r" \bcancel \xcancel \mathinner \mathclap",
    r"\mathcal": r"\mathscr \mathfrak",
}
CANONICAL = (
    {other: sign for sign, others in _SPELLINGS.items() for other in others.split()}
    | {rf"\{up}{name}": c for c, name in GREEK.items() for up in ("", "up") if c != "Σ"}
    | {rf"\var{name}": c for c, name in GREEK.items() if c.isupper() and c != "Σ"}
)  # fmt: skip

DEFINITE = {"⪰": "≥", "≻": ">", "⪯": "≤", "≺": "<"}
COMPARISONS = {"=", "≠", "<", "≤", ">", "≥"}
RELATIONS = {*COMPARISONS, *DEFINITE, "≔", "≈", "∈", "∼", "⊥"}
CELL, LINE = "&", "\\\\"
SEPARATORS = {",", ":", "⇒", "∀", "if", "or", "else", CELL, LINE, r"\quad"}
TIMES = ("·", "*", "×")
SIGNS = RELATIONS | SEPARATORS | {*TIMES, *"+-±∓/…∂∇√!%∘‡†'.⊤→↓↑∩∖¬∫"}
SETS = {"R": "ℝ", "N": "ℕ", "Z": "ℤ", "S": "𝕊"}
BARS = {r"\lvert": "|", r"\rvert": "|", r"\lVert": "‖", r"\rVert": "‖"}
CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", "⟨": "⟩", "|": "|", "‖": "‖", "{": "}"}
CLOSERS |= {r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
# The fences that each environment draws round its cells.
TABLES = {"p": "()", "b": "[]", "B": (r"\{", r"\}"), "v": "||", "V": "‖‖"}

# Commands that nearly every author defines, and defines alike.
MACROS = {
    **{rf"\{c * k}": rf"\mathbb{{{c}}}" for c in "RZ" for k in (1, 2)},
    r"\EE": r"\E",
    r"\P": r"\mathbb{P}",
    r"\PP": r"\mathbb{P}",
    r"\1": r"\mathbb{1}",
    r"\notin": r"\in\neg",
    "∉": r"\in\neg",
    r"\eps": r"\varepsilon",
    **{
        sign: rf"\mathbb{{{name}}}"
        for sign, name in {"𝔼": "E", "𝕍": "V", "ℙ": "P", "𝟙": "1"}.items()
    },
    r"\lfloor": r"\operatorname{floor}(",
    r"\lceil": r"\operatorname{ceil}(",
    r"\rfloor": ")",
    r"\rceil": ")",
    r"\Pr": r"\mathbb{P}",
    r"\Re": r"\mathbb{R}",
    "𝒩": r"\mathcal{N}",
    r"\iint": r"\int\int",
    r"\iiint": r"\int\int\int",
}

# The words that may stand between relations.
KEYWORDS = {
    r"for(?:\s|\\[ ,;:]|~)+(?:all|every|each|any)": "∀",
    "for|[Ii]f|whenever|when|where|with|given|provided": "if",
    "and": ",",
    "or": "or",
    r"[Oo]therwise|elsewhere|else|o\.w\.": "else",
}

# What can be said of a name in words, as in `A is symmetric`, with each word's other spellings.
PROPERTIES = {
    "iid": r"i\.? ?i\.? ?d\.?|IID|independent,? (?:and )?identically distributed",
    "pairwise": "pairwise independent",
    "independent": r"(?:mutually )?independent|indep\.",
    "uncorrelated": "uncorrelated",
    "random": "random(?: variables?)?",
    "fixed": "constants?|fixed|non-?random|deterministic",
    "number": "scalars?|real numbers?",
    "vector": "(?:column )?vectors?",
    "matrix": "matri(?:x|ces)",
    "square": "square",
    "symmetric": "symmetric",
    "orthogonal": "orthogonal",
    "idempotent": "idempotent",
    "invertible": "invertible|non-?singular",
    "semidefinite": "positive[- ]semi-?definite",
    "definite": "positive[- ]definite",
    "injective": "(?:of )?full column rank",
}

# Other words of a sentence. They would otherwise be taken for names, or for products.
PROSE = """(?i:or|so|is|iff|mod|but|not|are|the|all|some|then|thus|hence|since|because|therefore
    |let|only|unless|otherwise|implies|gives|holds|using|such|that|always|exists|define|assume)"""
SHORT_PROSE = "at|as|by|in|of|on|to"  # products, unless they are set as text

FUNCTION_NAMES = {name: name for name in FUNCTIONS}
for _spelt_otherwise in ("root", "binom", "delta", "factorial", "Phi"):
    del FUNCTION_NAMES[_spelt_otherwise]
FUNCTION_NAMES |= {name: name for name in ("det", "diag", "trace", "erfc", "lim", "arg")}
FUNCTION_NAMES |= {"tr": "trace", "Tr": "trace", "Trace": "trace", "Det": "det", "Diag": "diag"}
FUNCTION_NAMES |= {"inf": "min", "sup": "max"}  # a proof shows that it takes them to be attained
FUNCTION_NAMES |= {"argmin": "argmin", "argmax": "argmax", "expit": "sigmoid"}
FUNCTION_NAMES |= {name: name for name in ("sigmoid", "logit")}
FUNCTION_NAMES |= {"lg": "lg", "sign": "sgn", "atan": "arctan", "asin": "arcsin", "acos": "arccos"}
FUNCTION_NAMES |= {"sen": "sin", "tg": "tan", "ctg": "cot", "cosec": "csc"}
FUNCTION_NAMES |= {name: name for name in ("coth", "sech", "csch")}
FUNCTION_NAMES |= {a + f: "arc" + f for a in ("a", "ar", "arc") for f in ("sinh", "cosh", "tanh")}
FUNCTION_NAMES |= {name.capitalize(): name for name in ("ln", "log", "exp")}
ACCENT_COMMANDS = {rf"\{name}": name for name in ACCENTS}
COMBINING = ACCENT_NAMES | {"\u0305": "bar"}

# What only changes how a formula is laid out.
_SPACES = r"""\! \negthinspace \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber
    \notag \strut \mathstrut \middle \mathopen \mathclose \allowbreak \qedhere \it ▒ \hline
    \space \scriptsize \small \footnotesize \large \Large \normalsize \relax"""
_SKIPPED = r"\label \tag \tag* \hspace \hspace* \phantom \vphantom \hphantom \color \textcolor"
_SKIPPED += r" \cancelto"
# A blank does not print, a thin gap does, and a wide one parts two formulas as \quad does.
BLANK, THIN, WIDE = 1, 2, 10
SPACE_WIDTHS = (
    dict.fromkeys([r"\,", r"\:", r"\>", r"\thinspace", r"\medspace"], THIN)
    | dict.fromkeys([r"\;", "~", r"\thickspace", r"\enspace", *("\\" + c for c in " \t\r\n")], 5)
    | dict.fromkeys(["&", "\\\\", r"\hfill"], WIDE)
)
SPACES = {*_SPACES.split(), *SPACE_WIDTHS}
SIZES = {rf"\{big}{side}" for big in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm")}
SKIPPED_WITH_ARGUMENT = set(_SKIPPED.split())
ENVIRONMENTS = "equation|displaymath|math|align|aligned|split|gather|gathered|multline|eqnarray"

# Subscripts that people leave without braces, and superscripts that are never a power.
LABELS = (
    "max|min|obs|pred|fit|calc|exp|res|reg|tot|err|eff|sat|cat|app|adj|old|new|true|int|OLS|WLS"
)
UNITS = (
    "[GMkcdmμnp]?(?:[mgsKJLlMNVAWΩ]|mol|Pa|Hz|eV|cal|bar)|h|hr|min|days?|atm|Torr|mmHg|psi|ppm|rad"
    "|C|°C|[kMG]?Wh|hPa|k?Da|[kM]?Bq|cP|[mμ][ST]|[μnp]F"
)
# The operators on random variables, by their names in small letters.
MOMENTS = {"e": "E", "p": "P", "pr": "P", "prob": "P", "v": "Var", "var": "Var", "cov": "Cov"}
MOMENTS |= {"corr": "Corr", "cor": "Corr", "sd": "SD", "std": "SD"}
# With their bracket, these name one number. They are no functions of the argument's value.
STATISTICS = {"var", "cov", "corr", "cor", "sd", "se", "std", "mean", "bias", "pr", "median"}

ADVICE = {
    other: advice
    for others, advice in {
        r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺": "write each direction with \\implies",
        r"\propto ∝": "a proportion is not read: write = with a constant",
        r"\leftarrow \gets ←": "an update is no equation: give its result a new name",
        r"\otimes \odot ⊗ ⊙": "Kronecker and entrywise products are not read",
        "**": "write ^ for a power",
        "%": "% starts a comment in LaTeX: write \\% for a percentage",
    }.items()
    for other in others.split()
}
