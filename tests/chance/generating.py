"""Claims about moments, true and mutated, with each verdict held against the oracle.

The right side comes from the left by the rules that students use, some of which need an assumption
that the givens may or may not make. A proof has to hold in every sampled world that meets the
givens, and a counterexample has to meet them and fail.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import comb
from random import Random
from typing import NamedTuple

import derive
from tests.chance.oracle import World, latex

SCALARS = "X", "Y", "Z"
WORK = 200_000


def table(random, *names, least=-2):
    """Any joint law on a few outcomes."""
    weights = [random.randint(1, 3) for _ in range(random.randint(2, 4 if names[1:] else 3))]
    values = {name: [Fraction(random.randint(least, 3)) for _ in weights] for name in names}
    return World([Fraction(w, sum(weights)) for w in weights], values)


def apart(worlds):
    return reduce(World.times, worlds)


def column(world):
    return [f"u_{k + 1}" for k in range(world.size)]


def sized(random):
    n = random.randint(1, 3)
    weights = {f"c_{k + 1}": Fraction(random.randint(-2, 3)) for k in range(n)}
    return World([Fraction(1)], {}, {"n": n} | weights)


def with_any(world, random, name):
    world.random[name] = [Fraction(random.randint(-2, 3)) for _ in world.chances]
    return world


def parity(random):
    """Three variables, any two of which are independent."""
    signs = {"X": (1, 1, -1, -1), "Y": (1, -1, 1, -1), "Z": (1, -1, -1, 1)}
    shifts = {name: random.randint(-1, 1) for name in signs}
    values = {name: [Fraction(s + shifts[name]) for s in own] for name, own in signs.items()}
    return World([Fraction(1, 4)] * 4, values)


def replacing(world, name, formula):
    world.random[name] = world.value(formula)
    return world


def uncorrelated(world, name, others):
    for other in others:
        if spread := world.value(("Var", other, ()))[0]:
            world.fixed["t"] = world.value(("Cov", name, other, ()))[0] / spread
            replacing(world, name, ("-", name, ("*", "t", other)))
    return world


def uncorrelated_rows(random):
    base = sized(random)
    world = base.times(table(random, *column(base), "other"))
    for k, name in enumerate(names := column(world)):
        uncorrelated(world, name, names[:k])
        replacing(world, name, ("-", name, ("E", name, ())))
    return world


def rows_of(base, law):
    own = (World(law.chances, {name: law.random["X"]}) for name in column(base))
    return apart([base, *own])


def normal(fixed):
    """Five points with the first five moments of N(a, b²)."""
    chances = [Fraction(k, 12) for k in (1, 2, 6, 2, 1)]
    values = [fixed.get("a", 0) + fixed.get("b", 0) * Fraction(z) for z in range(-2, 3)]
    return World(chances, {"X": values}, fixed)


def normal_rows(random):
    law = normal(parameters(random))
    return rows_of(sized(random).times(World([Fraction(1)], {}, law.fixed)), law)


def binomial(fixed, n=3):
    p = Fraction(fixed.get("p", 0))
    masses = {k: comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)}
    values = [k for k, mass in masses.items() if mass]
    return World([masses[k] for k in values], {"X": list(map(Fraction, values))}, fixed)


def parameters(random):
    a, b, p = random.randint(-2, 2), random.randint(1, 3), Fraction(random.randint(1, 4), 5)
    return {"a": Fraction(a), "b": Fraction(b), "p": p}


def is_zero(world, formula):
    return world.holds(formula, "=", 0)


class Setting(NamedTuple):
    """Givens, worlds that meet them, and the test of that. `law` supplies what has a named law."""

    givens: list
    draw: Callable
    meets: Callable = lambda world: True
    law: Callable | None = None
    rows: bool = False


SETTINGS = [
    Setting([], lambda r: table(r, *SCALARS)),
    Setting(
        ["X > 0"], lambda r: with_any(with_any(table(r, "X", least=1), r, "Y"), r, "Z"),
        lambda w: min(w.value("X")) > 0,
    ),
    Setting(
        [r"X \perp Y"], lambda r: with_any(table(r, "X").times(table(r, "Y")), r, "Z"),
        lambda w: w.independent("X", "Y"),
    ),
    Setting(
        [r"X, Y, Z \text{ are independent}"], lambda r: apart(table(r, s) for s in SCALARS),
        lambda w: w.independent(*SCALARS),
    ),
    Setting(
        [r"X \perp Y", r"Y \perp Z", r"X \perp Z"], parity,
        lambda w: all(w.independent(*pair) for pair in combinations(SCALARS, 2)),
    ),
    Setting(
        [r"\operatorname{Cov}(X, Y) = 0"], lambda r: uncorrelated(table(r, *SCALARS), "Y", "X"),
        lambda w: is_zero(w, ("Cov", "X", "Y", ())),
    ),
    Setting(
        [r"E[Y \mid X] = 0"],
        lambda r: replacing(table(r, *SCALARS), "Y", ("-", "Y", ("E", "Y", ("X",)))),
        lambda w: is_zero(w, ("E", "Y", ("X",))),
    ),
    Setting(
        [r"X \sim N(a, b^2)", r"X \perp Y"],
        lambda r: with_any(normal(parameters(r)).times(table(r, "Y")), r, "Z"),
        lambda w: w.independent("X", "Y"), lambda w: normal(w.fixed),
    ),
    Setting(
        [r"X \sim \operatorname{Bin}(3, p)"],
        lambda r: with_any(with_any(binomial(parameters(r)), r, "Y"), r, "Z"),
        law=lambda w: binomial(w.fixed),
    ),
    Setting([], lambda r: (s := sized(r)).times(table(r, *column(s), "other")), rows=True),
    Setting(
        [r"u_i \text{ are independent}"],
        lambda r: apart([s := sized(r), *(table(r, name) for name in column(s))]),
        lambda w: w.independent(*column(w)), rows=True,
    ),
    Setting(
        [r"u_1, \ldots, u_n \text{ i.i.d.}"], lambda r: rows_of(sized(r), table(r, "X")),
        lambda w: w.independent(*column(w)) and all(w.law(u) == w.law("u_1") for u in column(w)),
        rows=True,
    ),
    Setting(
        ["E[u_i] = 0", r"\operatorname{Cov}(u_i, u_j) = 0 \text{ for } i \ne j"], uncorrelated_rows,
        lambda w: all(is_zero(w, ("E", u, ())) for u in column(w))
        and all(is_zero(w, ("Cov", *pair, ())) for pair in combinations(column(w), 2)),
        rows=True,
    ),
    Setting(
        [r"u_i \overset{iid}{\sim} N(a, b^2)"], normal_rows,
        law=lambda w: rows_of(World([Fraction(1)], {}, w.fixed), normal(w.fixed)), rows=True,
    ),
]  # fmt: skip


class Writer:
    """Draws formulas, and rewrites them by rules that are right, or are right only sometimes."""

    def __init__(self, random, setting):
        self.random, self.rows = random, setting.rows
        self.smooth = any("N(" in given for given in setting.givens)

    def variable(self):
        if not self.rows:
            return self.random.choice(SCALARS[:2] * 2 + SCALARS)
        each = ("at", "u", "i")
        body = self.random.choice([each, ("*", ("at", "c", "i"), each), ("*", each, each)])
        return self.random.choice(
            [("sum", "i", body), ("sum", "i", body), ("bar", "u"), ("at", "u", 1)]
        )

    def body(self, depth):
        pick = self.random.random()
        if not depth or pick < 0.2:
            return self.variable()
        if pick < 0.27 and not self.smooth:
            return "abs", self.body(depth - 1)
        if pick < 0.37:
            return "-", self.body(depth - 1), self.moment(0)
        other = self.random.choice([self.body(depth - 1), self.variable(), "a", "b", 2])
        return self.random.choice("+-**"), self.body(depth - 1), other

    def given(self):
        options = [()] if self.rows else [()] * 5 + [("X",), ("X",), ("Y",), ("Z",), ("X", "Z")]
        return self.random.choice(options)

    def moment(self, depth):
        match self.random.choice(["E", "E", "E", "Var", "Var", "Cov", "Cov", "P"]):
            case "P" if not self.smooth:
                return "P", (">", self.variable(), self.random.choice([0, 1, "a"])), self.given()
            case "Var":
                return "Var", self.body(max(0, depth - 1)), self.given()
            case "Cov":
                return "Cov", self.body(max(0, depth - 1)), self.body(0), self.given()
        return "E", self.body(depth), self.given()

    def rewrites(self, formula):
        match formula:
            case ("E", body, given):
                yield "E", ("E", body, self.given()), given
                match body:
                    case ("+" | "-" | "*" as sign, a, b):
                        yield from [(sign, ("E", a, given), ("E", b, given))] * 3
                        yield sign, ("E", a, given), b
                        yield "+", ("Cov", a, b, given), ("*", ("E", a, given), ("E", b, given))
                    case ("sum", index, each):
                        yield from [("sum", index, ("E", each, given))] * 2
                        yield "*", "n", ("E", at_row(each, 1), given)
                    case ("abs", inner):
                        yield "abs", ("E", inner, given)
                yield "E", body, self.given()
            case ("Var", body, given):
                yield "Cov", body, body, given
                other = self.given()
                yield "+", ("E", ("Var", body, other), given), ("Var", ("E", body, other), given)
                match body:
                    case ("+" | "-" as sign, a, b):
                        both = "+", ("Var", a, given), ("Var", b, given)
                        yield from [both, (sign, both, ("*", 2, ("Cov", a, b, given)))] * 2
                    case ("*", a, b):
                        yield "*", ("*", b, b), ("Var", a, given)
                    case ("sum", index, each):
                        yield from [("sum", index, ("Var", each, given))] * 3
            case ("Cov", a, b, given):
                yield "-", ("E", ("*", a, b), given), ("*", ("E", a, given), ("E", b, given))
                yield from [("Cov", b, a, given), 0]
                match a:
                    case ("+" | "-" as sign, x, y):
                        yield sign, ("Cov", x, b, given), ("Cov", y, b, given)
                    case ("sum", index, each) if "i" not in str(b):
                        yield "sum", index, ("Cov", each, b, given)
            case ("P", (">", x, bound), given):
                yield "-", 1, ("P", (">", bound, x), given)
                yield "E", ("*", x, x), given
                yield "E", formula, self.given()

    def rewritten(self, formula):
        """With one rule used somewhere."""
        options = list(self.rewrites(formula))
        places = [k for k, part in enumerate(parts(formula), 1) if "('" in str(part)]
        if options and (not places or self.random.random() < 0.7):
            return self.random.choice(options)
        if not places:
            return formula
        k = self.random.choice(places)
        return *formula[:k], self.rewritten(formula[k]), *formula[k + 1 :]

    def claim(self):
        left = right = self.moment(2)
        for _ in range(self.random.randint(1, 3)):
            right = self.rewritten(right)
        if self.random.random() < 0.12:
            right = self.random.choice("+*"), right, self.random.choice([2, "a", self.moment(0)])
        return left, self.random.choice(["="] * 6 + [r"\le", r"\ge"]), right


def parts(formula):
    if not isinstance(formula, tuple) or formula[0] in ("at", "bar"):
        return ()
    return formula[1:-1] if formula[0] in ("E", "P", "Var", "Cov") else formula[1:]


def at_row(formula, row):
    if isinstance(formula, tuple) and formula[0] in ("at", "*"):
        return formula[0], *(at_row(part, row) for part in formula[1:])
    return row if formula == "i" else formula


def degree(formula):
    """At least the highest power of a variable that the oracle has to average."""
    if isinstance(formula, str) or (isinstance(formula, tuple) and formula[0] in ("at", "bar")):
        return int(formula in SCALARS or formula[1:2] == ("u",))
    found = list(map(degree, parts(formula))) or [0]
    kind = formula[0] if isinstance(formula, tuple) else ""
    return 2 * found[0] if kind == "Var" else sum(found) if kind in ("*", "Cov") else max(found)


def world_of(counterexample, setting):
    """The counterexample as the verdict shows it. None if a value is irrational."""
    shown = dict(counterexample)
    cells = (
        v for value in shown.values() for v in (value if isinstance(value, tuple) else [value])
    )
    if not all(isinstance(cell, Fraction) for cell in cells):
        return None
    chances, weights = shown.pop("chances", [Fraction(1)]), shown.pop("c", ())
    if isinstance(shown.get("n"), tuple):  # listed for each outcome, on which it has to agree
        [shown["n"]] = set(shown["n"])
    random = {name: list(value) for name, value in shown.items() if isinstance(value, tuple)}
    fixed = {name: value for name, value in shown.items() if name not in random}
    world = World(list(chances), random, fixed | {f"c_{k}": c for k, c in enumerate(weights, 1)})
    assert sum(chances) == 1 and min(chances) > 0
    return world.times(setting.law(world)) if setting.law else world


def check(seed):
    """The status of one claim. It raises if the oracle contradicts the verdict."""
    random = Random(seed)
    setting = SETTINGS[seed % len(SETTINGS)]
    writer = Writer(random, setting)
    while True:
        left, sign, right = claim = writer.claim()
        if left != right and max(degree(left), degree(right)) <= 5:
            break
    sorts = [r"u_i \text{ is random}" if setting.rows else r"X, Y, Z \text{ are random}"]
    givens = [*setting.givens, *sorts, r"a, b \text{ are constants}"]
    text = f"{latex(left)} {sign} {latex(right)}"
    verdict = derive.verify(text, givens, work=WORK)
    report = f"seed {seed}: {text} given {givens}: {verdict.status} {verdict.reason}"
    if verdict.status == "proved":
        for _ in range(5):
            world = setting.draw(random)
            world.fixed = parameters(random) | world.fixed
            assert setting.meets(world) and world.holds(*claim), report
    elif verdict.status == "refuted":
        if not (world := world_of(verdict.counterexample, setting)):
            return "refuted by irrational values"
        assert setting.meets(world) and not world.holds(*claim), report
    return str(verdict.status)
