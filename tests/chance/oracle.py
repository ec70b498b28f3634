"""Finite probability spaces in fractions. It shares no code with the kernel, nor its terms.

A formula is a nested tuple, and its value is a list with one number for each outcome.
"""

import operator
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, ">": operator.gt}
SIGNS = {"=": operator.eq, r"\le": operator.le, r"\ge": operator.ge}


@dataclass
class World:
    """`random` has a list for each name such as X or u_2, and `fixed` a number."""

    chances: list
    random: dict = field(default_factory=dict)
    fixed: dict = field(default_factory=dict)

    def times(self, other):
        """The two worlds side by side, independent of each other."""
        pairs = [(i, j) for i in range(len(self.chances)) for j in range(len(other.chances))]
        random = {name: [own[i] for i, _ in pairs] for name, own in self.random.items()}
        random |= {name: [own[j] for _, j in pairs] for name, own in other.random.items()}
        chances = [self.chances[i] * other.chances[j] for i, j in pairs]
        return World(chances, random, self.fixed | other.fixed)

    def cells(self, *names):
        """What the variables are at each outcome. One that has no values is 0."""
        columns = [self.random.get(name, [0] * len(self.chances)) for name in names]
        return [tuple(column[k] for column in columns) for k in range(len(self.chances))]

    def law(self, *names):
        masses = Counter()
        for cell, chance in zip(self.cells(*names), self.chances, strict=True):
            masses[cell] += chance
        return masses

    def independent(self, *names):
        laws = [self.law(name) for name in names]
        return all(
            mass == prod(law[(v,)] for law, v in zip(laws, cell, strict=True))
            for cell, mass in self.law(*names).items()
        )

    def mean(self, values, given=()):
        totals, masses, cells = Counter(), self.law(*given), self.cells(*given)
        for cell, chance, value in zip(cells, self.chances, values, strict=True):
            totals[cell] += chance * value
        return [totals[cell] / masses[cell] for cell in cells]

    def value(self, formula, rows=()):
        rows = dict(rows)
        match formula:
            case int():
                return [Fraction(formula)] * len(self.chances)
            case str() if formula in self.random:
                return self.random[formula]
            case str():
                return [self.fixed.get(formula, Fraction(0))] * len(self.chances)
            case ("at", name, index):
                return self.value(f"{name}_{rows.get(index, index)}")
            case ("sum", index, body):
                each = (self.value(body, rows | {index: k + 1}) for k in range(self.size))
                return list(map(sum, zip(*each, strict=True)))
            case ("bar", name):
                return [v / self.size for v in self.value(("sum", "k", ("at", name, "k")))]
            case ("abs", body):
                return list(map(abs, self.value(body, rows)))
            case ("E" | "P", body, given):
                return self.mean(self.value(body, rows), given)
            case ("Var", body, given):
                return self.value(("Cov", body, body, given), rows)
            case ("Cov", a, b, given):
                product = ("E", ("*", a, b), given)
                return self.value(("-", product, ("*", ("E", a, given), ("E", b, given))), rows)
        sign, left, right = formula
        return list(map(ARITHMETIC[sign], self.value(left, rows), self.value(right, rows)))

    @property
    def size(self):
        return int(self.fixed.get("n", 1))

    def holds(self, left, sign, right):
        return all(map(SIGNS[sign], self.value(left), self.value(right)))


def latex(formula):
    match formula:
        case int() | str():
            return str(formula)
        case ("at", name, index):
            return f"{name}_{index}"
        case ("sum", index, body):
            return rf"\left(\sum_{{{index}=1}}^n \left({latex(body)}\right)\right)"
        case ("bar", name):
            return rf"\bar{{{name}}}"
        case ("abs", body):
            return rf"\left|({latex(body)})\right|"  # two bars would be a norm
        case (">", left, right):
            return f"{latex(left)} > {latex(right)}"
        case ("E" | "P" | "Var" | "Cov" as name, *bodies, given):
            bar = rf" \mid {', '.join(given)}" if given else ""
            return rf"\operatorname{{{name}}}[{', '.join(map(latex, bodies))}{bar}]"
        case ("*", left, right):
            return rf"{latex(left)} \cdot {latex(right)}"
    sign, left, right = formula
    return f"({latex(left)} {sign} {latex(right)})"
