"""The names of laws, the readings of their parameters, and their densities."""

from derive.kernel.laws import LAWS, T, table
from derive.reading.conventions import COUNTS
from derive.reading.limits import Unreadable
from derive.terms import (
    ONE,
    PI,
    TWO,
    Div,
    Law,
    Matrix,
    Mul,
    Neg,
    Pow,
    Relation,
    Sym,
    Term,
    call,
    div,
    fresh,
    mul,
    shape,
    sub,
    substitute,
)

Parameters = tuple[Term, ...]

SPELLINGS = {
    "N": "n normal norm gaussian gauss mvn",
    "Bernoulli": "bernoulli bern ber",
    "Binomial": "binomial binom bin b",
    "Poisson": "poisson pois poiss poi po",
    "Uniform": "uniform unif u",
    "Exponential": "exponential expo exp",
    "ChiSquared": "chisquared chisq chi χ χ² χ2",
    "Gamma": "gamma gam ga γ",
    "Beta": "beta bet",
    "Geometric": "geometric geom geo",
}
_NAMES = {word: name for name, words in SPELLINGS.items() for word in words.split()}


def law_readings(written: str, parameters: Parameters) -> list[tuple[str, Parameters, str]]:
    """The law and its parameters as the kernel takes them, the likeliest first.

    Each but the first comes with what to say if the readings disagree.
    """
    name = _NAMES.get(written.lower(), written)
    if name in LAWS and LAWS[name][0] != len(parameters):
        name = "Bernoulli" if (written, len(parameters)) == ("B", 1) else f"{written} law"
    found = [(name, parameters, "")]
    match name, parameters:
        case "N", (mean, Sym("σ" | "s" | "τ", sup="") as spread) if not shape(mean):
            words = f"{spread} may be the variance or the standard deviation: write N(…, {spread}²)"
            found.append((name, (mean, Pow(spread, TWO)), words))
        case "Exponential" | "Gamma", (*first, last) if last != ONE:
            words = f"{last} may be the law's rate or its scale: give its moments or its density"
            found.append((name, (*first, div(ONE, last)), words))
        case "Binomial", (trials, _) if written == "B" and trials.free - set(COUNTS):
            found.append(("Beta", parameters, "B may be the binomial or the beta law: name it"))
        case "Geometric", _:
            words = "a geometric law may count the trials or the failures: give its moments"
            found.append(("Failures", parameters, words))
    return found


def density(name: str, parameters: Parameters, x: Term) -> Term:
    """The density at x, or the probability of x, inside the law's support."""
    if name == "N":
        mean, variance = parameters
        gap, two_pi = sub(x, mean), Mul((TWO, PI))
        square: Term
        scale: Term
        if shape(x):
            square = Mul((call("transpose", gap), Pow(variance, Neg(ONE)), gap))
            scale = Mul((Pow(two_pi, (shape(x) or (ONE,))[0]), call("det", variance)))
        else:
            square, scale = Div(Pow(gap, TWO), variance), mul(two_pi, variance)
        return Div(call("exp", Neg(Div(square, TWO))), call("sqrt", scale))
    if name == "Bernoulli":
        return Mul((Pow(parameters[0], x), Pow(sub(ONE, parameters[0]), sub(ONE, x))))
    if (facts := table(name, parameters)) and facts.mass:
        return facts.mass(x)
    raise Unreadable(f"write out the density of the law {name}", 0)


def as_relation(law: Law) -> Relation:
    """A claim that something has a law: its moment generating function is that law's."""
    t: Term = fresh(law.free.union(row.index for row in law.rows), "tsuvw")
    if (size := shape(law.subject)) and law.name == "N" and isinstance(t, Sym):
        row, (mean, variance) = call("transpose", t := Matrix(t, *size)), law.parameters
        exponent: Term = Mul((row, law.subject))
        value = call("exp", sub(Mul((row, mean)), Neg(Div(Mul((row, variance, t)), TWO))))
    elif not size and (facts := table(law.name, law.parameters)) and facts.generating:
        exponent, value = mul(t, law.subject), substitute(facts.generating, {T: t})
    else:
        raise Unreadable(f"a claim of the law {law.name} cannot be checked", 0)
    return Relation(call("E", call("exp", exponent), *law.conditions), "=", value, law.rows)
