"""The parts of names: Greek letters, accents and marks, and their plain spellings."""

GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ϵ": "epsilon", "ε": "varepsilon",
    "ζ": "zeta", "η": "eta", "θ": "theta", "ϑ": "vartheta", "ι": "iota", "κ": "kappa",
    "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ϖ": "varpi", "ρ": "rho",
    "ϱ": "varrho", "σ": "sigma", "ς": "varsigma", "τ": "tau", "υ": "upsilon", "ϕ": "phi",
    "φ": "varphi", "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta",
    "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma", "Υ": "Upsilon", "Φ": "Phi",
    "Ψ": "Psi", "Ω": "Omega", "ℓ": "ell", "∞": "infty", "ℏ": "hbar",
}  # fmt: skip
LETTERS = {name: letter for letter, name in GREEK.items()}

# Each accent with the combining character that draws it.
ACCENTS = {
    "hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "breve": "\u0306", "dot": "\u0307",
    "ddot": "\u0308", "check": "\u030c",
}  # fmt: skip
ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items()}

# Before a bracket these look like functions, so a product with one needs its dot.
FUNCTION_LETTERS = frozenset("fgEP")

_WORDS = (
    GREEK
    | ACCENT_NAMES
    | {"*": "star", "'": "prime", "′": "prime", "∘": "circ", "^": "pow", "‡": "ddagger"}
    | {"†": "dagger"}
)


def plain(text: str) -> str:
    """A part of a name as it stands in keys and options: `ΔH` is `Delta_H`, `[S]` is `S`."""
    words = "".join(f"_{_WORDS[c]}_" if c in _WORDS else c for c in text if c not in "[]")
    return "_".join(word for word in words.split("_") if word)
