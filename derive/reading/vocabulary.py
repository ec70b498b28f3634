"""Every command and sign that the reader knows. Whatever is not here is unreadable."""

from derive.terms import FUNCTIONS
from derive.terms.names import ACCENT_NAMES, ACCENTS, GREEK

# Each sign under its one canonical spelling, with its other spellings.
_SPELLINGS = {
    "+": "＋",
    "-": "− – ‐ ‑ ﹣",
    "·": r"\cdot \times \centerdot \bullet ⋅ × ∙ •",
    "*": r"\ast \star ∗ ⋆",
    "/": r"\div \slash ÷ ∕ ⁄",
    "=": r"＝ ==",
    "≔": r":= \coloneqq \coloneq \equiv \triangleq ≡ ≜ ≝",
    "≠": r"\ne \neq \not= != /=",
    "<": r"\lt",
    ">": r"\gt",
    "≤": r"\le \leq \leqslant \leqq <= ⩽ ≦",
    "≥": r"\ge \geq \geqslant \geqq >= ⩾ ≧",
    "≈": r"\approx \simeq \doteq \cong \thickapprox ≃ ≅ ≐",
    "∈": r"\in",
    "⇒": r"\implies \Rightarrow \Longrightarrow ⟹",
    "∀": r"\forall",
    ",": r"; \land \wedge ∧",
    ":": r"\colon",
    "…": r"\dots \ldots \cdots \dotsb \dotsc \dotsm ⋯",
    "Σ": r"\sum \Sigma ∑",
    "∏": r"\prod",
    "∂": r"\partial",
    "d": r"\dd",
    "∇": r"\nabla",
    "√": r"\surd",
    "'": r"\prime ′ ’",
    "∘": r"\circ \ominus \degree ° ⊖",
    "‡": r"\ddagger \ddag",
    "%": r"\%",
    "(": r"\lparen 〖",
    ")": r"\rparen 〗",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "|": r"\vert \mid ∣",
    "⟨": r"\langle 〈",
    "⟩": r"\rangle 〉",
    "μ": r"\textmu µ",
    "Δ": r"\varDelta ∆",
    "Γ": r"\varGamma",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\bar": r"\overline \widebar",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\quad": r"\qquad",
    r"\overset": r"\stackrel",
    r"\mathrm": r"\mathsf \mathtt \mathup \ce",
    r"\operatorname": r"\operatorname*",
    r"\text": r"\textrm \textup \textnormal \textsf \texttt \textit \mbox \hbox",
    r"\mathop": r"\boxed \ensuremath \mathrel \mathbin \mathord \mathnormal \smash \cancel"
    r" \mathinner \mathclap",
    r"\mathcal": r"\mathscr",
}
CANONICAL = (
    {other: sign for sign, others in _SPELLINGS.items() for other in others.split()}
    | {rf"\{up}{name}": c for c, name in GREEK.items() for up in ("", "up") if c != "Σ"}
)  # fmt: skip

RELATIONS = {"=", "≔", "≠", "<", "≤", ">", "≥", "≈", "∈"}
SEPARATORS = {",", ":", "⇒", "∀", "if", r"\quad"}
TIMES = ("·", "*")
SIGNS = RELATIONS | SEPARATORS | {*TIMES, *"+-/…∂∇√!%∘‡'."}
SETS = {"R": "ℝ", "N": "ℕ", "Z": "ℤ"}
CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", "⟨": "⟩", r"\lvert": r"\rvert", "|": "|", "{": "}"}

# The words that may stand between relations.
KEYWORDS = {
    r"for(?:\s|\\[ ,;:]|~)+(?:all|every|each|any)": "∀",
    "for|if|whenever|when|where|with|given|provided": "if",
    "and": ",",
}

# Other words of a sentence. They would otherwise be taken for names, or for products.
PROSE = """(?i:or|so|is|iff|mod|but|not|are|the|all|some|then|thus|hence|since|because|therefore
    |let|only|unless|otherwise|implies|gives|holds|using|such|that|always|exists|define|assume)"""
SHORT_PROSE = "at|as|by|in|of|on|to"  # products, unless they are set as text

FUNCTION_NAMES = {name: name for name in FUNCTIONS.keys() - {"root", "binom", "delta", "factorial"}}
FUNCTION_NAMES |= {"lg": "lg", "sign": "sgn", "atan": "arctan", "asin": "arcsin", "acos": "arccos"}
FUNCTION_NAMES |= {"tg": "tan", "ctg": "cot", "cosec": "csc"}
FUNCTION_NAMES |= {name: name for name in ("coth", "sech", "csch")}
FUNCTION_NAMES |= {a + f: "arc" + f for a in ("a", "ar", "arc") for f in ("sinh", "cosh", "tanh")}
FUNCTION_NAMES |= {name.capitalize(): name for name in ("ln", "log", "exp")}
ACCENT_COMMANDS = {rf"\{name}": name for name in ACCENTS}
COMBINING = ACCENT_NAMES | {"\u0305": "bar"}

# What only changes how a formula is laid out.
_SPACES = r"""\! \negthinspace \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber
    \notag \strut \mathstrut \middle \mathopen \mathclose \allowbreak \qedhere \it ▒"""
_SKIPPED = r"\label \tag \tag* \hspace \hspace* \phantom \vphantom \hphantom \color \textcolor"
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
LABELS = "max|min|obs|pred|fit|calc|exp|res|reg|tot|err|eff|sat|cat|app|adj|old|new|true|OLS|WLS"
UNITS = "[kMcdmn]?(?:[mgsKJLlMNVAWΩ]|mol|Pa|Hz|eV|cal|bar)|h|hr|atm|ppm|rad|C|°C|μ"
# Before a bracket, these are operators on random variables or matrices unless they are defined.
_STATISTICS = "var cov corr cor sd se std mean bias tr det pr plim"
STATISTICS = {*_STATISTICS.split()}

_MATRICES = "vectors and matrices are not read: write the entries, as in \\sum_j x_{ij} b_j"
_RANDOM = "expectations and probabilities are not read: write an average as a sum or a bar"
ADVICE = {
    other: advice
    for others, advice in {
        r"\mathbf \boldsymbol \bm \vec \textbf \bf \pmb \top \intercal \dagger \det": _MATRICES,
        r"\| \Vert \lVert ‖ ⊤ \begin \otimes \underline": _MATRICES,
        r"\mathbb \Pr \sim 𝔼 ∼": _RANDOM,
        r"\pm \mp ± ∓": "± stands for two formulas: write each on its own",
        r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺": "write each direction with \\implies",
        r"\int \lim \to \rightarrow ∫ →": "integrals and limits are not read",
        "**": "write ^ for a power",
        "%": "% starts a comment in LaTeX: write \\% for a percentage",
    }.items()
    for other in others.split()
}
TRANSPOSE = "this looks like a transpose, and " + _MATRICES
