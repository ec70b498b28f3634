"""Rules that put one thing in place of another, and steps in the author's own words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive import terms
from derive.formulas import as_latex
from derive.kernel import Theorem
from derive.steps.arithmetic import shape
from derive.steps.chains import Line, Move, Rule, Setting
from derive.steps.lines import Source, each_side, everywhere, name_of
from derive.steps.matrices import in_words, is_zeros
from derive.terms import (
    ZERO,
    At,
    Definition,
    Op,
    Relation,
    Sum,
    Sym,
    Term,
    call,
)
from derive.terms.sorts import shape as dimensions

_LEADING = re.compile(r"\s*([=<>≤≥≠≈]|\\(?:leq?|geq?|neq?|approx)(?![a-zA-Z]))")


def to(
    result: str | Line, reason: str, *items: object, using: Theorem | Sequence[Theorem] = ()
) -> Rule:
    r"""A step of your own. In a chain, `result` may start with its relation, as in `\le n`.

    It may use the theorems that its reason cites, and those in `using`.
    """
    cited = [part for item in items for part in (item if isinstance(item, list) else [item])]
    others = [using] if isinstance(using, Theorem) else using
    theorems = [*(item for item in cited if isinstance(item, Theorem)), *others]

    def rule(line: Line, setting: Setting) -> Move:
        move = Move(line, reason, items, theorems, key=True)
        if isinstance(result, Term | Relation):
            return replace(move, line=result)
        if isinstance(line, Relation):
            return replace(move, line=setting.relation(result))
        typed = as_latex(result)
        before = terms.latex(line) if dimensions(line) else "0"  # 0 and I take their sizes from it
        link = setting.relation(f"{before} {'' if _LEADING.match(typed) else '= '}{typed}")
        return replace(move, line=link.right, op=link.op)

    return rule


def bound(op: Op, result: Term, reason: str, *items: object) -> Rule:
    """A step of a chain that is an inequality, for a ready term."""
    return lambda line, setting: replace(to(result, reason, *items)(line, setting), op=op)


def unfold(*names: Source) -> Rule:
    """Write out what these names stand for. With none, write out every defined name."""

    def rule(line: Line, setting: Setting) -> Move:
        meaning, used = setting.context.meaning, dict[Definition, None]()
        chosen = {name_of(setting.term(name)) for name in names} or meaning.definitions.keys()

        def body(term: Term) -> Term | None:
            name = name_of(term)
            if not isinstance(name, Sym) or name not in chosen or name not in meaning.definitions:
                return None
            used[meaning.definitions[name]] = None
            match longer := meaning.expansion(term):
                case At(inner, variables, values):
                    return terms.substitute(inner, dict(zip(variables, values, strict=True)))
            return longer

        return Move(everywhere(line, body), "by {}", [list(used)])

    return rule


def fold(*names: Source) -> Rule:
    """Write these names in place of what they stand for."""

    def rule(line: Line, setting: Setting) -> Move:
        chosen = {name_of(setting.term(name)) for name in names}
        return _folded(line, [d for d in setting.context.definitions if d.name in chosen])

    return rule


def name_sums(line: Line, setting: Setting) -> Move:
    """Write each sum that has a name by that name."""
    return _folded(line, [d for d in setting.context.definitions if isinstance(d.body, Sum)])


def _folded(line: Line, definitions: Sequence[Definition]) -> Move:
    return _swapped(line, [(d.body, d.head, d) for d in definitions])


def substitute(*equations: Theorem, backwards: bool = False) -> Rule:
    """Put the right side of each equation in place of its left side, or the other way round."""
    swaps = [(e.statement.left, e.statement.right, e) for e in equations]
    swaps = [(new, old, e) for old, new, e in swaps] if backwards else swaps
    return lambda line, setting: _swapped(line, swaps)


def _swapped(line: Line, swaps: Sequence[tuple[Term, Term, Definition | Theorem]]) -> Move:
    """Each swap is an old term, a new one, and the source to cite if it is used."""
    by_shape = {shape(old): (new, source) for old, new, source in swaps}
    used: dict[Definition | Theorem, None] = {}

    def change(term: Term) -> Term | None:
        new, source = by_shape.get(shape(term), (None, None))
        if source:
            used[source] = None
        return ZERO if new and is_zeros(new) else new  # so that its whole product goes

    def swapped(side: Term) -> Term:
        new = in_words(side, change)
        return call("zeros", *size) if new == ZERO and (size := dimensions(side)) else new

    line = each_side(line, swapped)
    return Move(line, "by {}", [list(used)], [s for s in used if isinstance(s, Theorem)])
