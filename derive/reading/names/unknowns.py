"""Functions that nothing defines. A bracket that nobody writes for a product makes one."""

import re
from collections.abc import Sequence

from derive.reading.conventions import COEFFICIENTS, FACTORS, FUNCTIONAL, RANDOM, ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.distributions import SPELLINGS
from derive.reading.limits import Unreadable, undefined_function, within
from derive.reading.names.heads import arguments, fitted, name_of, underived
from derive.reading.names.operators import is_indicator, moment_at
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import dissect, raised_row, stem, whole_name, whole_names
from derive.reading.syntax.atoms import Atom, label, products, rows_in, split, with_next
from derive.reading.syntax.clauses import Formula
from derive.reading.vocabulary import STATISTICS
from derive.terms import Sym

SPECIAL = {Sym("Φ"): "Phi", Sym("Γ"): "Gamma"}
_PARAMETERS = {"N": 2, "Bernoulli": 1, "Binomial": 2, "Poisson": 1}
DENSITIES = {
    (word, size): law for law, size in _PARAMETERS.items() for word in SPELLINGS[law].split()
}
Written = tuple[Atom, Atom]  # a name, and the bracket after it


def with_unknown_functions(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """A bare name stands for the function at its arguments, if plain ones are always the same."""
    calls: dict[Sym, list[Written]] = {}
    for latex, row in ((f.latex, r) for f in formulas for side in f.sides for r in rows_in(side)):
        for atom, group in with_next(row):
            if (
                atom.kind == "name"
                and group
                and group.is_bracket
                and not _is_known(atom, group, scope)
            ):
                try:
                    name = underived(dissect(atom, scope)[0])[0]
                except Unreadable:
                    continue
                is_value = _is_lone(group) and group.parts[0][0].text in ("0", "1")
                if (
                    is_value
                    and group.text == "("
                    and name in scope.defined - scope.functions.keys()
                ):
                    with within(latex):  # nobody multiplies by (0) or (1)
                        raise undefined_function(name, atom.at)
                calls.setdefault(name, []).append((atom, group))
    unknown, functions = set(scope.unknown), dict(scope.functions)
    for name, written in calls.items():
        is_defined = name in scope.defined or name in scope.functions or fitted(name) in functions
        if not is_defined and (name in unknown or _is_function(name, written, scope)):
            unknown.add(name)
            usual = {
                tuple(map(whole_name, names))
                for _, g in written
                if (names := arguments(replace(g, above=()))) and not any(a.above for a in names)
            }
            usual = {
                names for names in usual if not any(n.sub or n.accent or n.sup for n in names)
            } or usual
            if len(usual) == 1 and not any(dissect(atom, scope)[1] for atom, _ in written):
                functions[name] = usual.pop()
    return replace(scope, unknown=frozenset(unknown), functions=functions)


def law_of_density(atom: Atom, group: Atom, scope: Scope) -> str:
    """The law of `N(x | μ, σ²)`, `𝒩(x; μ, σ²)` or `Bin(y; n, p)`."""
    (_, *parameters), signs = split(group.parts[0], ",|")
    is_named = len(atom.text) > 2 or (atom.text == "N" and bool(signs) and signs[0].text == "|")
    law = DENSITIES.get((atom.text.removesuffix("cal").lower(), len(parameters)), "")
    return law * (is_named and not atom.accent and whole_name(atom) not in scope.functions)


def _is_known(atom: Atom, group: Atom, scope: Scope) -> bool:
    name = whole_name(atom)
    if (
        (name in SPECIAL or name.base in ("O", "o", "Ocal")) and name not in scope.seen
    ) or name.base.lower() in STATISTICS:
        return True
    if atom.text == "d" and "d" in scope.habits:
        return True
    if name_of(atom) in scope.functions and name_of(atom) not in scope.unknown:
        return True
    parameters = () if stem(atom) in scope.unknown else scope.functions.get(stem(atom), ())
    is_slope = bool(parameters) and whole_names(atom.below) <= {*parameters}  # f_x(x, y)
    is_other = moment_at(atom, group, scope) or is_indicator(atom, group)
    return is_slope or bool(is_other) or bool(law_of_density(atom, group, scope))


def _is_function(name: Sym, written: list[Written], scope: Scope) -> bool:
    is_bare = any(whole_name(atom) in scope.seen for atom, _ in written)
    is_word = len(name.base) > 1 and name.base.isascii() and name.base.isalpha()
    round_ones = [(atom, group) for atom, group in written if group.text == "("]
    has_row = any(dissect(atom, scope)[1] for atom, _ in written)
    is_text = ("text" in scope.habits and "arrays" not in scope.habits) or name.base in "LHℓ"
    listed = (
        g
        for a, g in (written if is_text and not is_bare else round_ones)
        if (not a.above or raised_row(a, scope)) and not g.transposed
    )
    if any(map(_is_list, listed)):
        return True
    is_signal = any(g.text == "[" and _is_sample(label(g.parts[0]), scope) for _, g in written)
    if is_signal and not (is_bare or has_row):
        return True
    is_weight = any(_is_lone(g) and _is_variable(g, scope) for _, g in round_ones)
    if (name in scope.called or is_weight) and round_ones and not is_bare:
        return True
    is_primed = any("'" in atom.mark for atom, _ in round_ones) and name.base not in "kK"
    is_usual = name.base in "fg" and not has_row and not (name.sub and is_bare)
    is_usual |= name.base in "Γψ" and not is_bare  # the multivariate gamma function, and digamma
    is_usual |= name.base in "FMpG" and name.sub in RANDOM and not is_bare  # of that variable
    if (is_word or is_primed or (is_usual and round_ones)) and not is_bare:
        return True
    plain = [(atom, group) for atom, group in round_ones if not atom.above or not group.above]
    lone = [
        (g.parts[0][0], g)
        for a, g in plain
        if _is_lone(g) and (not a.above or name.base in FUNCTIONAL)
    ]
    by_variable = any(stem(a).base in "xt" and a.plain for a, _ in lone)
    lone = [(a, g) for a, g in lone if by_variable or not g.above]
    at = written[0][0].at
    of_names = all(g.text == "(" and _is_one_name(g) for _, g in written)
    if "text" in scope.habits and of_names and not is_bare:  # no factor needs that bracket
        if name.base in COEFFICIENTS and all(label(a.below).isdecimal() for a, _ in written):
            return scope.choices.second("coefficient", name, at=at)
        return not scope.choices.second("function", name, at=at)
    if (name.bold or name in scope.arrays) and not is_usual:
        by_name = any(a.kind == "name" for a, _ in lone) and len(lone) == len(written)
        return by_name and not is_bare and not scope.choices.second("function", name, at=at)
    if has_row:
        lone = [
            (a, g)
            for a, g in lone
            if a.text in ("0", "1")
            or (
                a.kind == "name"
                and not (a.accent or dissect(a, scope)[1])
                and (a.plain or not is_bare)
            )
        ]
    if lone and name.base not in FACTORS:
        is_number = all(a.kind == "number" and a.text not in "01" for a, _ in lone)
        if is_bare and is_number and not is_usual:
            return scope.choices.second("coefficient", name, at=at)
        is_outcome = has_row and any(a.text == "0" for a, _ in lone)  # nobody multiplies by (0)
        return is_outcome or not (is_bare and scope.choices.second("function", name, at=at))
    if lone and by_variable and name.base not in COEFFICIENTS and not is_bare:
        return True
    if is_bare or has_row:
        return False
    if lone:
        is_coefficient = name.base in COEFFICIENTS and bool(name.sub or name.accent)
        return scope.choices.second("coefficient" if is_coefficient else "factor", name, at=at)
    whole = [group for atom, group in round_ones if not (atom.above or group.above or name.sub)]
    if name.base in FUNCTIONAL and whole and scope.choices.met is not None:
        is_product = all(len(list(products(group.parts[0]))) == 1 for group in whole)
        is_factor = any(label(group.parts[0][:2]) in ("1+", "1-") for group in whole)
        if is_product or (name.base in "FGφϕψ" and not is_factor):
            return not scope.choices.second("function", name, at=at)
        return scope.choices.second("coefficient", name, at=at)
    return False


def _is_sample(text: str, scope: Scope) -> bool:
    """Whether it is like that of h[0] or x[n − k]."""
    steps = re.split("[-+]", text.removeprefix("-"))
    return (
        steps[0].isdecimal()
        if steps[0][:1].isdecimal() and not steps[1:]
        else (
            steps[0] in {*"nkm", *scope.indices}
            and all(s.isdecimal() or len(s) == 1 for s in steps)
        )
    )


def _is_variable(group: Atom, scope: Scope) -> bool:
    """Whether its one name is integrated or summed over, or is a vector and is not raised."""
    (atom,) = group.parts[0]
    is_summed = atom.is_letter and atom.text in scope.indices - ROW_LETTERS
    is_vector = atom.bold and atom.text.isalpha() and (group.plain or group.transposed)
    return stem(atom) in scope.integrated or is_summed or is_vector


def _is_list(group: Atom) -> bool:
    return any(atom.sign == "," for atom in group.parts[0])


def _is_one_name(group: Atom) -> bool:
    """Whether it holds just one, with no power that would need the bracket."""
    kinds = [atom.kind for atom in group.parts[0]]
    return kinds == ["name"] and label(group.parts[0][0].above)[:1] in "(" and not group.below


def _is_lone(group: Atom) -> bool:
    (first, *rest) = group.parts[0] or (group,)
    return not rest and first.kind in ("name", "number") and not first.above
