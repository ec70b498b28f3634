"""Atoms as a term: what a sum, a function, a derivative and a slash each reach over."""

import re
from fractions import Fraction
from itertools import takewhile

from derive.reading.conventions import VARIABLES
from derive.reading.copying import replace
from derive.reading.grammar.analysis import OPERATIONS, between, read_operation
from derive.reading.grammar.builtins import read_function
from derive.reading.grammar.derivatives import (
    check_held,
    is_held,
    read_derivative,
    read_differential,
)
from derive.reading.grammar.dots import LEADING, endless, in_any_order
from derive.reading.grammar.events import event
from derive.reading.grammar.functions import read_name
from derive.reading.grammar.matrices import (
    as_table,
    ends_in_column,
    is_column,
    is_tuple,
    read_element,
    read_inner,
    read_norm,
    read_table,
    transposed,
)
from derive.reading.grammar.moments import read_moment
from derive.reading.grammar.reader import Reader, grouped, product
from derive.reading.grammar.sets import size_of
from derive.reading.grammar.sums import read_mean, read_sum, with_summand
from derive.reading.limits import Unreadable, check_depth
from derive.reading.names.differentials import differential
from derive.reading.names.operators import is_indicator, moment_at
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import whole_name
from derive.reading.names.units import GAP
from derive.reading.syntax.atoms import Atom, Row, is_binary, label, names_in, split, walk
from derive.reading.syntax.pieces import UNREAD
from derive.reading.vocabulary import COMPARISONS, THIN, TIMES, UNITS
from derive.terms import (
    PI,
    Add,
    Apply,
    At,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Num,
    Pow,
    Product,
    Sum,
    Sym,
    Term,
    number,
)


class Expressions(Reader):
    """Sums of products of factors. Each kind of factor has a module of its own."""

    def term(self, row: Row, at: int = 0) -> Term:
        row = tuple(atom for atom in row if atom.sign != r"\quad")
        if not row:
            raise Unreadable("an expression is missing here", at)
        if len(row) == 1 and row[0].kind == "number" and row[0].plain:
            return _numeral(row[0])
        inner = self.deeper(row[0].at)
        cuts = [k for k in range(len(row)) if is_binary(row, k) and not _is_operator(row, k - 1)]
        if cuts and (longer := with_summand(self, row, cuts) or _with_sign_at_dots(row)):
            return inner.term(longer, at)
        pieces = [row[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(row)], strict=True)]
        signs, terms = ["+", *(row[k].text for k in cuts)], list[tuple[str, Term]]()
        k = 0
        while k < len(pieces):
            piece, sign = pieces[k], signs[k]
            if [atom.sign for atom in piece] == ["…"] and signs[k + 1 : k + 2] == [sign]:
                k += 1
                before = _last_with_sign(terms, sign)
                last = inner.signed(pieces[k], at)
                taken, over, body = in_any_order(before, last, piece[0], self.scope)
                terms[-taken:] = [(sign, Sum(over, body))]
            elif [atom.sign for atom in piece] == ["…"] and k + 1 == len(pieces) > 1:
                taken, series = endless(_last_with_sign(terms, sign), piece[0].at)
                self.scope.choices.doubt("guess", series)
                terms[-taken:] = [(sign, series)]
            else:
                terms.append((sign, inner.signed(piece, row[cuts[k - 1]].end if k else at)))
            k += 1
        summands = tuple(Neg(term) if sign == "-" else term for sign, term in terms)
        return Add(summands) if summands[1:] else summands[0]

    def signed(self, row: Row, at: int) -> Term:
        if not row:
            raise Unreadable("an expression is missing here", at)
        if row[0].sign in ("+", "-"):
            value = self.deeper(row[0].at).signed(row[1:], row[0].end)
            return Neg(value) if row[0].sign == "-" else value
        operands, operators, k = list[Term](), "", 0
        while k < len(row):
            sign = row[k].sign if operands and row[k].sign in (*TIMES, "/") else ""
            if sign and k + 1 == len(row):
                raise Unreadable("a factor is missing after this sign", row[k].at)
            k += bool(sign)
            if row[k].sign == "…" and sign != "/" and "/" not in operators and k + 1 < len(row):
                last, after = self.factor(row, k + 1 + (row[k + 1].sign in TIMES))
                taken, over, body = in_any_order(operands[-LEADING:], last, row[k], self.scope)
                operands[-taken:], k = [Product(over, body)], after
                operators = operators[: len(operands) - 1]
                continue
            if operands and not sign:
                self.check_side_by_side(row[k - 1], row[k])
                _check_not_times(row, k)
            is_inner = (
                sign in TIMES and is_column(self, row[k]) and ends_in_column(self, row[: k - 1])
            )
            if is_inner and not all(any(a.bold for a in walk(row[j : j + 1])) for j in (k - 2, k)):
                is_inner = not self.scope.choices.second("dot", "a factor beside this dot")
            if is_inner:
                if sign != "·":
                    raise Unreadable("write a product of vectors as x^\\top y", row[k - 1].at)
                value, k = self.factor(row, k)
                operands[-1] = Call("inner", (operands[-1], value))
                continue
            value, k = self.denominator(row, k) if sign == "/" else self.factor(row, k)
            operators += ("/" if sign == "/" else "·") * bool(operands)
            operands.append(value)
            if sign == "/":
                check_depth(self.depth + operators.count("/"), row[k - 1].at)
            if k < len(row) and row[k].sign == "|":
                operands, operators = [self.at(grouped(operands, operators), row[k])], ""
                k += 1
                if k < len(row) and row[k].sign == "|":
                    raise Unreadable("write the whole point below one bar", row[k].at)
        return grouped(operands, operators)

    def denominator(self, row: Row, k: int) -> tuple[Term, int]:
        """Letters after a slash are all below it: `E_a/RT`. After anything else, it is unclear.

        The exception is a power over a number and letters with no gap, as in `x²/2σ²`.
        In a text, so is `b/2a`, though not `1/2a`.
        """
        start, factors = k, list[Term]()
        top, after = row[k - 2], row[k + 1 : k + 2]
        is_power = bool(top.above) and top.kind != "number"
        glued = row[k].kind == "number" and not any(atom.spaced for atom in after)
        opens = row[k].kind == "name" or (is_power and glued)
        is_custom = glued and not opens and top.kind != "number" and "text" in self.scope.habits
        while not factors or self.continues(row, k):
            letters = opens and (row[k].kind == "name" or row[k].text == r"\bar")
            is_exponential = row[k].text == "e" and row[k].above and not row[k].below
            unclear = factors and (not letters or row[k].spaced >= THIN or is_exponential)
            if (
                unclear
                and is_custom
                and row[k].kind == "name"
                and not (factors[1:] or is_exponential)
            ):
                if self.scope.choices.second("below", row[k].text):
                    break
            elif unclear and not self.scope.choices.second("slash", "what follows", at=row[k].at):
                break
            value, k = self.factor(row, k, tight=True)
            factors.append(value)
        if k < len(row) and row[start].kind in ("big", "function") and not row[k].sign:
            raise Unreadable("this could be above or below the slash: use brackets", row[k].at)
        return product(factors), k

    def factor(self, row: Row, k: int, tight: bool = False) -> tuple[Term, int]:
        if k == len(row):
            raise Unreadable("something is missing after this", row[-1].at)
        atom, after = row[k], row[k + 1] if k + 1 < len(row) else None
        if found := differential(row, k):
            return read_derivative(self, found, row, k)
        if atom.text == "d" and "d" in self.scope.habits:
            return read_differential(self.deeper(atom.at), row, k)
        if atom.kind == "big":
            return read_sum(self.deeper(atom.at), row, k, tight)
        if atom.sign in ("+", "-"):
            value, k = self.deeper(atom.at).factor(row, k + 1, tight)
            return Neg(value) if atom.sign == "-" else value, k
        if atom.sign == "√":
            value, end = self.deeper(atom.at).factor(row, k + 1, tight=True)
            if not row[k + 1].is_bracket and (self.continues(row, end) or row[k + 1].kind == "big"):
                raise Unreadable("put brackets round what is under the root", atom.at)
            return Call("sqrt", (value,)), end
        if atom.kind == "function":
            value, k = read_function(self, row, k)
        elif moment := moment_at(atom, after, self.scope):
            value, k = read_moment(self, moment, row, k)
        elif condition := is_indicator(atom, after):
            value, k = event(self, condition, atom.at), k + 1 + (not atom.below)
        elif atom.kind == "name":
            value, k = read_name(self, row, k)
        else:
            value, k = self.enclosed(atom), k + 1
        if k < len(row) and row[k].sign in ("!", "%"):
            if row[k].sign == "!":
                value = Call("factorial", (value,))
            elif "% labels" not in self.scope.habits:
                value = _percent(value)
            value, k = self.raised(value, row[k]), k + 1
        return value, k

    def enclosed(self, atom: Atom) -> Term:
        value: Term
        if atom.kind == "number":
            value = _numeral(atom)
            if self.angle and atom.mark == "∘" and not (atom.above or atom.below):
                return Div(Mul((value, PI)), number(180))
        elif atom.text == UNREAD:
            name = Sym(UNREAD, atom.mark, upright=True, bold=atom.bold)
            parts = tuple([replace(self, row=None).term(part, atom.at) for part in atom.parts])
            return Apply(name, parts) if parts else name
        elif atom.text == r"\bar":
            value = read_mean(self, atom)
        elif atom.text in OPERATIONS and atom.parts:
            return read_operation(self.deeper(atom.at), atom)
        elif atom.text == "‖" or (atom.text == "|" and label(atom.below) in ("1", "2")):
            return read_norm(self, atom)
        elif atom.text == "|" and atom.parts and (size := size_of(self, atom.parts[0])):
            value = size
        elif atom.kind == "table":
            value = read_table(self, atom)
        elif is_tuple(atom):
            value = read_table(self, as_table(atom))
        elif atom.text == "⟨":
            return read_inner(self, atom)
        elif atom.text == "[" and any(part.sign in COMPARISONS for part in atom.parts[0]):
            value = event(self, atom.parts[0], atom.at)  # Iverson's bracket
        elif atom.is_bracket and "+" in (label(atom.below), label(atom.above)):
            value = Call("max", (self.term(atom.parts[0], atom.at), number(0)))
            return self.power(value, atom.above * bool(atom.below))
        elif atom.kind in ("group", "command"):
            parts = tuple([self.term(part, atom.at) for part in atom.parts])
            names = {"|": "abs", r"\binom": "binom", r"\sqrt": "root" if parts[1:] else "sqrt"}
            value = Call(names[atom.text], parts) if atom.text in names else parts[0]
            value = Div(*parts) if atom.text == r"\frac" else value
        else:
            raise Unreadable(_misplaced(atom), atom.at)
        if atom.text == "." or (atom.below and atom.is_bracket):
            is_entry = "arrays" in self.scope.habits and "=" not in label(atom.below)
            is_entry &= atom.text == "(" or (atom.is_bracket and not atom.above)
            if is_entry and not isinstance(value, Derivative):
                return read_element(self, value, atom)
            return self.at(value, atom)
        return self.raised(value, atom)

    def raised(self, value: Term, atom: Atom) -> Term:
        if set(atom.mark) == {"'"} and not atom.below and _has_one_variable(value, self.scope):
            value = Derivative(value, tuple(value.free) * len(atom.mark), partial=False)
        elif atom.below or atom.mark:
            unclear = "this could be a transpose or a derivative: write \\top or d/dx"
            cause = unclear if "'" in atom.mark else "only a name can have this script"
            raise Unreadable(cause, atom.at)
        return self.power(value, atom.above)

    def power(self, value: Term, above: Row) -> Term:
        for atom in above:
            value = transposed(value) if atom.sign == "⊤" else value
        if any(atom.sign == "⊤" for atom in above):
            above = tuple(atom for atom in above if atom.sign != "⊤")
            above += (above[0].beside("number", "1"),) if label(above) == "-" else ()
        return Pow(value, self.term(above)) if above else value

    def at(self, body: Term, atom: Atom) -> Term:
        """`…|_{x = a}`, or a derivative with the names that it holds constant."""
        if isinstance(body, Derivative) and body.partial and is_held(atom):
            check_held(self.scope, body, atom)
            return self.power(body, atom.above)
        if atom.below and atom.above:
            return between(self, body, atom)
        by = set(body.variables) if isinstance(body, Derivative) else set()
        if len(by) == 1 and "=" not in label(atom.below) and isinstance(name := by.pop(), Sym):
            return At(body, (name,), (self.term(atom.below, atom.at),))
        variables, values = list[Sym](), list[Term]()
        for equation in split(atom.below, (",",))[0]:
            sides = [self.term(side, atom.at) for side in split(equation, ("=",))[0]]
            if len(sides) != 2 or not isinstance(sides[0], Sym) or atom.above or atom.mark:
                raise Unreadable("write the point below the bar, as in |_{x=a}", atom.at)
            variables.append(sides[0])
            values.append(sides[1])
        return At(body, tuple(variables), tuple(values))

    def check_side_by_side(self, before: Atom, atom: Atom) -> None:
        digits = before.kind == "number" and before.plain
        if digits and atom.text == r"\frac" and all(label(p).isdecimal() for p in atom.parts):
            raise Unreadable("this could be a mixed number: write + or \\cdot between", before.at)
        touches = before.kind == "name" and before.plain and not atom.spaced
        if atom.kind == "number" and (digits or touches):
            raise Unreadable("write \\cdot, _ or ^ before this number", atom.at)
        unit = next(names_in((atom,)), atom)
        if before.kind == "number" and _could_be_unit(unit, bool(atom.spaced), self.scope):
            self.scope.choices.doubt("unit", unit.text)
        called = before.kind == "name" and atom.is_bracket and label(atom.parts[0]) in self.bound
        glued = touches and before.text in "xyXY" and atom.text + label(atom.below) in self.bound
        if called or glued:  # y(t), x[n] or xi
            raise Unreadable("this could be a row or a factor: write x_i or x \\cdot i", before.at)
        name = whole_name(atom)
        is_change = atom.kind == "name" and name in self.scope.defined and before.text == "d"
        is_value = Sym("d") in self.scope.defined | self.scope.used
        if is_change and before.plain and not (atom.above or is_value):
            raise Unreadable("differentials are not read: write dy/dx, or d \\cdot y", before.at)


def _has_one_variable(term: Term, scope: Scope) -> bool:
    is_plain = "text" in scope.habits and "arrays" not in scope.habits
    return len(term.free) == 1 and (
        term.free < VARIABLES or (is_plain and term.free < {*term.walk()})
    )


def _could_be_unit(atom: Atom, is_spaced: bool, scope: Scope) -> bool:
    if not atom.upright or atom.operator or atom.text.startswith(GAP):
        return False
    is_word = not atom.text.isupper() if atom.text[1:] else is_spaced and atom.text not in "dei"
    is_strange = is_word and whole_name(atom) not in scope.defined
    return is_strange or bool(re.fullmatch(UNITS, atom.text))


def _check_not_times(row: Row, k: int) -> None:
    """The x of `2 x 3` or `a x 10^3`."""
    letter, after = row[k - 1], row[k]
    between = k > 1 and row[k - 2].kind == after.kind == "number"
    is_times = between or (after.text == "10" and after.above)
    if letter.text in ("x", "X") and letter.plain and is_times:
        raise Unreadable("write \\times for times, or \\cdot after the letter x", letter.at)


def _is_operator(row: Row, k: int) -> bool:
    """Whether it is like d/dx, after which a sign is not binary."""
    return (
        row[k].text == r"\frac"
        and bool(found := differential(row, k))
        and not (found and found.body)
    )


def _with_sign_at_dots(row: Row) -> Row:
    """With the + that is left out of `a_1 + a_2 … + a_n`."""
    for k in range(1, len(row) - 1):
        if row[k].sign == "…" and not row[k - 1].sign and row[k + 1].sign in ("+", "-"):
            return (*row[:k], row[k + 1], *row[k:])
        if row[k].sign == "…" and row[k - 1].sign in ("+", "-") and not row[k + 1].sign:
            return (*row[: k + 1], row[k - 1], *row[k + 1 :])
    return ()


def _last_with_sign(terms: list[tuple[str, Term]], sign: str) -> list[Term]:
    alike = takewhile(lambda signed: signed[0] == sign, terms[:-LEADING:-1])
    return [term for _, term in alike][::-1]


def _percent(value: Term) -> Term:
    if isinstance(value, Num):
        return Num(value.value / 100, value.places + 2)
    return Div(value, number(100))


def _numeral(atom: Atom) -> Term:
    return Num(Fraction(atom.text), len(atom.text.partition(".")[2]))


def _misplaced(atom: Atom) -> str:
    if atom.kind == "set":
        return "a set can stand only after ∈"
    if atom.sign in ("±", "∓"):
        return "± is read only in an equation: write each case on its own"
    if atom.kind == "word" or atom.sign in ("if", "or", "else"):
        return "words are not read here: leave them out"
    if atom.sign in ("∂", "∇"):
        return "write a derivative as \\frac{\\partial S}{\\partial a}"
    if atom.sign == ",":
        return "a list can stand only in data, or as the arguments of a defined function"
    return f"{atom.text} cannot stand here"
