"""Tokens as nested atoms, the way TeX would set them. Nothing here knows what a name means."""

import re
from functools import lru_cache

from derive.reading.copying import replace
from derive.reading.limits import Unreadable, check_depth, unknown_command
from derive.reading.syntax.atoms import Atom, Row, spelling, split
from derive.reading.syntax.cursor import ENDINGS, Cursor
from derive.reading.syntax.fences import BRACES, unfenced, without_brace
from derive.reading.syntax.guesses import guessed, is_own
from derive.reading.syntax.reaches import gathered
from derive.reading.syntax.retyping import retyped
from derive.reading.syntax.scripts import accented, emboldened, scripted, unbraced, upright
from derive.reading.syntax.tables import without_dots
from derive.reading.syntax.tokens import Token, tokenise
from derive.reading.vocabulary import (
    ACCENT_COMMANDS,
    ADVICE,
    BARS,
    CLOSERS,
    COMBINING,
    FUNCTION_NAMES,
    LABELS,
    MOMENTS,
    SETS,
    SIGNS,
    SKIPPED_WITH_ARGUMENT,
)
from derive.terms.names import GREEK

_OWN = {*FUNCTION_NAMES, "dv", "odv", "pdv"}  # read here, though LaTeX itself lacks them
_UNBRACED_LABEL = re.compile(rf"(?:{LABELS}|[xyz]{{2}}|i[ij]|jj|\d+)(?![a-z]*_)|\d+")


@lru_cache(maxsize=1024)
def layout(latex: str) -> tuple[Row, list[Token]]:
    """The atoms, and the macros whose meaning is a guess."""
    reader = Layout(retyped(latex))
    try:
        return reader.row(None), reader.guesses
    except Unreadable:
        if reader.guesses:
            raise unknown_command(*min(reader.guesses, key=lambda token: token.at)[:2]) from None
        raise


class Layout(Cursor):
    def __init__(self, latex: str) -> None:
        super().__init__(latex)
        self.depth = -1
        self.words = 0  # how many upright fonts are open, in which any alphabet is read
        self.guesses: list[Token] = []  # the macros that have no definition
        expanded = [new for token in self.tokens for new in self.expanded(token)]
        self.tokens = unfenced(expanded, latex)
        self.primed = _primed_indices(self.tokens)

    def expanded(self, token: Token) -> list[Token]:
        is_moment = token.text[2:] and token.text[1:].lower() in MOMENTS
        is_known = token.text[:1] != "\\" or token.text[1:] in _OWN or is_moment
        if is_known or not (latex := guessed(token.text)) or not is_own(token.text):
            return [token]
        self.guesses.append(token)
        is_raised = self.latex[: token.at].rstrip("{ ").endswith("^")
        return [token._replace(text=new.text) for new in tokenise(latex.lstrip("^" * is_raised))]

    def row(self, opener: Token | None) -> Row:
        """The atoms up to the opener's closer, which is left for the caller."""
        self.depth += 1
        check_depth(self.depth, self.ahead.at)
        atoms: list[Atom] = []
        while (token := self.ahead).text and token.text not in ENDINGS:
            follows = bool(atoms) and (atoms[-1].is_operand or self.ends_in_matrix(atoms, opener))
            if token.text in ("|", "‖") and follows and opener and opener.text == token.text:
                break
            if token.text == "‖" and follows and opener and self.bars_left("‖") % 2:  # KL(p ‖ q)
                atoms.append(Atom("sign", ",", token.at, self.take().end))
            elif token.text == "|" and follows and self.bars_left() % 2:  # E[Y | X]
                atoms.append(Atom("sign", "|", token.at, self.take().end))
            elif follows and self.braces_summands():
                self.tokens = without_brace(self.tokens, self.k)
            elif token.text in (r"\rm", r"\bf"):
                self.take()
                rest = self.row(opener)
                atoms += upright(rest, token.text) if token.text == r"\rm" else emboldened(rest)
            elif token.text == "'" and atoms and atoms[-1].sign in ("'", "*", "∘"):  # f^{''}
                atoms.append(self.atom())
            elif (
                token.text == "⊤"
                and follows
                and opener
                and opener.text == "{"
                and self.peek(1) == "}"
            ):
                atoms.append(self.atom())  # x^{(i)⊤}
            elif token.text in ("_", "^", "'", *COMBINING, *"⊤" * follows) and atoms:
                atoms[-1] = self.decorated(atoms[-1])
            elif (atom := self.atom()).text != "{" or atom.parts[0]:
                atoms.append(atom)
        if not opener and token.text:
            raise Unreadable("this closes a bracket that was never opened", token.at)
        self.depth -= 1
        row = unbraced(_infix(tuple(atoms)))
        return row if opener and opener.text == "{" else self.gathered(row)

    def gathered(self, row: Row) -> Row:
        return gathered(row)

    def braces_summands(self) -> bool:
        """Whether a brace starts at a sign, as in `x \\underbrace{- c + c}`, and is no bracket."""
        text, at, _, _ = self.ahead
        is_typed = text in BRACES and self.latex.startswith(text, at)  # and is no macro's guess
        return is_typed and self.peek(1) + self.peek(2) in ("{+", "{-")

    def ends_in_matrix(self, atoms: list[Atom], opener: Token | None) -> bool:
        """Whether a Σ stands last between bars, as it does in `|Σ|`."""
        is_sigma = atoms[-1].text == "Σ" and atoms[-1].upright and self.ahead.text == "|"
        return is_sigma and opener is not None and self.bars_left() % 2 == 1

    def decorated(self, atom: Atom) -> Atom:
        token = self.take()
        script: Row
        if token.text in COMBINING:
            return accented(COMBINING[token.text], (atom,), atom.at, token.end)
        if token.text in ("'", "⊤"):
            mark, script = "^", (Atom("sign", token.text, token.at, token.end),)
        else:
            if token.text == "^":
                self.check_unbraced(atom)
            mark, script = token.text, self.script(token.text, limit=_has_limits(atom))
        end = self.tokens[self.k - 1].end
        written = "".join(part.text for part in script)
        if (
            atom.is_letter
            and atom.text[0] + written in self.primed
            and (mark == "_" or written == "'")
        ):
            return replace(
                atom, text=atom.text + "′" * (int(written) if mark == "_" else 1), end=end
            )
        return scripted(atom, mark, script, end)

    def check_unbraced(self, base: Atom) -> None:
        """TeX raises one token of `e^kt`, `x^1/2` or `x^-y`, but the author may mean more."""
        first, second = self.ahead.text, self.peek(1)
        if _has_limits(base) or first in "T⊤" or not second or self.tokens[self.k + 1].spaced:
            return
        signed = first == "-" and (second.isalpha() or second == "(")
        glued = first.isalnum() and second.isalpha() and second.isascii() and second != "e"
        if signed or first + second == "1/" or (glued and base.text == "e" and base.plain):
            raise Unreadable("put braces round the power", self.ahead.at)

    def script(self, mark: str, limit: bool) -> Row:
        """A script. Without braces, `x^10`, `e^(-t)`, `10^-3` and `V_max` mean what they show."""
        token = self.ahead
        if token.text == "{":
            return self.argument()
        if token.text == "(":
            group = self.atom()
            return group.parts[0] if limit or mark == "_" else (group,)
        if mark == "^" and token.text == "-" and self.peek(1).isdecimal():
            return self.atom(), self.atom()
        if mark == "^" and token.text.isdecimal() and not limit:
            if re.fullmatch(r"[2-9]\d", (power := self.atom()).text):  # TeX sets x^23 as x²·3
                raise Unreadable("put braces round the power", token.at)
            return (power,)
        label = _UNBRACED_LABEL.match(self.latex, token.at) if mark == "_" else None
        if label and not label[0].isdecimal():
            self.k += len(label[0])
            return tuple(Atom("name", c, token.at, label.end()) for c in label[0])
        if label and not limit:
            self.k += len(label[0])
            return (Atom("number", label[0], token.at, label.end()),)
        if mark == "_" and re.compile(r"[a-hl-z][a-z]{2,}(?![a-z_^])").match(self.latex, token.at):
            raise Unreadable("put braces round the subscript, or a space after it", token.at)
        return self.argument()

    def argument(self, loose: bool = False) -> Row:
        """A braced group, or else one token with its own arguments. It is `loose` in a font."""
        token = self.ahead
        if token.text.isascii() and token.text.isdecimal():
            return (Atom("number", self.take().text, token.at, token.end),)
        self.depth += (bare := token.text != "{")
        check_depth(self.depth, token.at)
        atom = self.atom()
        self.depth -= bare
        row = atom.parts[0] if atom.text == "{" else (atom,)
        return row if loose else self.gathered(row)

    def last_argument(self) -> Row:
        """TeX takes one digit of `\\sqrt 10`, but the author may mean both."""
        digits = re.compile(r"\d\.?\d").match(self.latex, self.ahead.at)
        if digits:
            raise Unreadable("put braces round this number", self.ahead.at)
        return self.argument()

    def atom(self) -> Atom:
        token = self.take()
        atom, end = self.nucleus(token), self.tokens[self.k - 1].end
        if (atom.at, atom.end, atom.spaced) == (token.at, end, token.spaced):
            return atom
        return replace(atom, at=token.at, end=end, spaced=token.spaced or atom.spaced)

    def nucleus(self, token: Token) -> Atom:
        text, at, end, _ = token

        def braced(row: Row) -> Atom:
            return Atom("group", "{", at, end, parts=(row,))

        if text in "0123456789" or (text == "." and self.ahead.text.isdecimal()):
            return Atom("number", self.number(token), at, end)
        if text == r"\Sigma":  # a sum, unless it is seen to be a matrix
            return Atom("big", "Σ", at, end, upright=True)
        if text.startswith("is "):
            return Atom("word", text[3:], at, end)
        if text in ("Σ", "∏") or (text == "Π" and self.ahead.text + self.peek(3) == "_="):
            return Atom("big", "Σ" if text == "Σ" else "∏", at, end)
        if text in GREEK or (len(text) == 1 and text.isalpha() and (text.isascii() or self.words)):
            return Atom("name", text, at, end)
        if text == "|" and self.ahead.text in ("_", "^"):  # f|_{x=0}
            return Atom("sign", "|", at, end)
        if text in CLOSERS or text == r"\left":
            return self.group(token)
        if text == "√" and self.ahead.text == "{":
            text = r"\sqrt"
        if text in SIGNS or text in (r"\over", r"\choose"):
            return Atom("sign", text, at, end)
        if text in ACCENT_COMMANDS:
            return accented(ACCENT_COMMANDS[text], self.argument(), at, end)
        if text in SKIPPED_WITH_ARGUMENT:
            self.skip_argument()
            return braced(())
        match text:
            case r"\frac" | r"\binom":
                return Atom("command", text, at, end, parts=(self.argument(), self.last_argument()))
            case r"\sqrt":
                degree = self.atom().parts if self.ahead.text == "[" else ()
                return Atom("command", text, at, end, parts=(self.last_argument(), *degree))
            case r"\mathrm" | r"\text" | r"\mathit" | r"\operatorname":
                self.words += 1
                row, self.words = self.argument(loose=True), self.words - 1
                return _as_one(upright(row, text), token)
            case r"\mathbf":
                row = self.argument(loose=True)
                is_word = re.fullmatch(
                    "[Vv]ar|[Cc]ov|Pr|[Tt]r|log|exp|[A-Z]?[a-z]{3,}", spelling(row)
                )
                return _as_one(upright(row, r"\mathrm") if is_word else emboldened(row), token)
            case r"\begin":
                cells = self.row(token)
                if not self.skip(r"\end"):
                    raise Unreadable("this environment is not closed", at)
                return Atom("table", "table", at, end, parts=(cells,))
            case r"\norm" | r"\abs" if self.ahead.text == "{":
                bar = "‖" if text == r"\norm" else "|"
                return _barred(bar, self.argument(), token)
            case r"\dv" | r"\odv" | r"\pdv":
                return self.derivative(token)
            case r"\qty" if self.ahead.text in ("(", "[", "|"):
                return self.atom()
            case r"\mathop":
                return braced(self.argument(loose=True))
            case r"\substack":
                lines = self.argument()
                return braced(
                    tuple(replace(a, text=",") if a.sign == r"\quad" else a for a in lines)
                )
            case r"\overset" | r"\underset":
                return self.annotated("^" if text == r"\overset" else "_")
            case r"\underbrace" | r"\overbrace":
                body = self.argument()
                if self.skip(BRACES[text]):
                    body = _counted(body, self.skip_argument())
                return Atom("group", "(", at, end, parts=(body,))
            case r"\mathcal":
                return _as_one(_calligraphic(self.argument(loose=True)), token)
            case r"\mathbb":
                return _as_one(tuple(map(_blackboard, self.argument())), token)
            case _ if text[1:].lower() in MOMENTS and (text[2:] or text == r"\E"):
                return self.moment(token)
            case _ if text in SETS.values():
                return Atom("set", text, at, end)
            case _ if text[0] == "\\" and text[1:] in FUNCTION_NAMES:
                return Atom("function", FUNCTION_NAMES[text[1:]], at, end)
            case "_" | "^" | ")" | "]" | "}":
                raise Unreadable(f"something is missing before this {text}", at)
            case _ if text[0] == "\\" and is_own(text):
                return self.macro(token)
        raise unknown_command(text, at)

    def macro(self, command: Token) -> Atom:
        """One more name, or an unknown function of its arguments."""
        self.guesses.append(command)
        name = Atom("name", command.text[1:], command.at, command.end, mark="?", upright=True)
        parts = list[Row]()
        while self.ahead.text in ("{", "[") and self.ahead.at == self.tokens[self.k - 1].end:
            parts.append(self.argument() if self.ahead.text == "{" else self.atom().parts[0])
        return name.beside("group", "{", (name, *_listed(parts, name)))

    def moment(self, command: Token) -> Atom:
        """`\\Var`, whose arguments may stand in braces: `\\Cov{X}{Y}`."""
        name = Atom("name", command.text[1:], command.at, command.end, upright=True, operator=True)
        parts = list[Row]()
        while self.ahead.text == "{" and len(parts) < 1 + name.text.lower().startswith("co"):
            parts.append(self.argument())
        is_bare = len(parts) == 1 and len(parts[0]) == 1 and parts[0][0].is_bracket
        inside = parts[0] if is_bare else _listed(parts, name)
        return name.beside("group", "{", (name, *inside)) if parts else name

    def derivative(self, command: Token) -> Atom:
        """The physics package's `\\dv[2]{y}{x}`, `\\pdv{f}{x}{y}` and `\\dv{x}`, as fractions."""
        text, at, end, _ = command
        d = Atom("sign", "∂", at, end) if text == r"\pdv" else Atom("name", "d", at, end)
        self.skip("*")
        order = self.atom().parts[0] if self.ahead.text == "[" else ()
        groups = [self.argument()]
        while self.ahead.text == "{" and len(groups) < 2 + (text == r"\pdv"):
            groups.append(self.argument())
        body, variables = (groups[0], groups[1:]) if groups[1:] else ((), groups)
        if not all(variables) or (order and variables[1:]):
            raise Unreadable("write this derivative as a fraction", at)
        if order:
            variables = [(*variables[0][:-1], scripted(variables[0][-1], "^", order, end))]
        order = order or (Atom("number", "2", at, end),) * len(variables[1:])
        top = (Atom("group", "(", at, end, parts=(body,)),) if body[1:] else body
        bottom = tuple(atom for variable in variables for atom in (d, *variable))
        return Atom("command", r"\frac", at, end, parts=((replace(d, above=order), *top), bottom))

    def group(self, opener: Token) -> Atom:
        sized = opener.text == r"\left"
        left = self.take().text if sized else opener.text
        inside = self.row(opener)
        closed = self.ahead.text and (not sized or self.skip(r"\right"))
        right = self.take().text if closed else ""
        left, right = (BARS.get(fence, fence) for fence in (left, right))
        if (left, right) == (r"\{", ".") and [atom.kind for atom in inside] == ["table"]:
            return replace(inside[0], text="cases")
        if (left, right) == (".", "."):
            left, right = "()"
        if (left, right) == (".", "|"):
            return Atom("group", ".", opener.at, opener.end, parts=(inside,))
        if left + right in ("(]", "[)") and len(split(inside, ",")[0]) == 2:
            return Atom("set", left + right, opener.at, opener.end, parts=(inside,))
        if CLOSERS.get(left) != right:
            raise Unreadable(ADVICE.get(left, "this bracket is not closed by its like"), opener.at)
        if left == "⟨" and not split(inside, ",")[1]:
            return accented("bar", inside, opener.at, opener.end)
        if [atom.kind for atom in inside] == ["table"]:
            inside = (without_dots(inside[0]),)
            if left == "|":
                group = inside[0].beside("group", "[", inside)
                left, inside = "(", (group.beside("function", "det"), group)
        return _barred(left, inside, opener)

    def annotated(self, mark: str) -> Atom:
        """MathType's limits on a sum, an accent, or a remark on a relation sign."""
        start = self.k
        remark = self.skip_argument()
        base, after = self.argument(loose=True), self.k
        if [atom.sign for atom in base] == ["∼"]:
            said = re.search("iid|ind", remark)
            words = (
                [base[0].beside("word", "iid" if said[0] == "iid" else "independent")]
                if said
                else []
            )
            if not said and re.fullmatch(r"(\\[a-z]+)?(a|\.|·|ap.*|as.*)", remark):
                raise Unreadable("a law that holds only in the limit is not read", base[0].at)
            return base[0].beside("group", "{", (base[0], *words))
        if len(base) == 1 and base[0].sign:
            if remark.lower().endswith("def") and base[0].sign == "=":
                return replace(base[0], text="≔")
            return base[0]
        is_hat = remark in ("^", "ˆ") or remark.rstrip("$").endswith(r"\frown")
        if mark == "^" and (is_hat or remark in ("¯", "-", "_", "‾")):
            accent = "hat" if is_hat else "bar"
            return accented(accent, base, self.tokens[start].at, self.ahead.at)
        is_remark = re.fullmatch(r"\([\d.]+\)|\(?\w\W*×\w\)?", remark)  # a standard error, a size
        if (
            base
            and (base[-1].is_bracket or (mark == "_" and is_remark))
            and not _has_limits(base[0])
        ):
            return base[0].beside("group", "{", base)
        is_name = mark == "_" and [atom.kind for atom in base] == ["name"] and not base[0].below
        if not base or not (is_name or _has_limits(base[-1])):
            raise Unreadable("only a sum or a relation sign takes this", self.tokens[start - 1].at)
        self.k = start
        script, self.k = self.argument(), after
        return base[0].beside(
            "group", "{", (*base[:-1], scripted(base[-1], mark, script, base[-1].end))
        )


def _counted(row: Row, remark: str) -> Row:
    """The dots of `x + … + x` take the letter of `n times` as their mark."""
    if not row or spelling(row[:1]) != spelling(row[-1:]):
        return row
    letter = re.fullmatch(r"([A-Za-z])(\\(text|mathrm).*)?", remark)
    count = letter[1] if letter else "terms"
    return tuple(replace(atom, mark=count) if atom.sign == "…" else atom for atom in row)


def _listed(parts: list[Row], place: Atom) -> Row:
    """The arguments in one bracket, if there are any."""
    atoms = tuple(atom for part in parts if part for atom in (place.beside("sign", ","), *part))
    return (place.beside("group", "(", atoms[1:]),) if atoms else ()


def _barred(fence: str, inside: Row, opener: Token) -> Atom:
    """A group. Two bars on each side make a norm."""
    if fence == "|" and len(inside) == 1 and inside[0].text == "|" and inside[0].plain:
        fence, inside = "‖", inside[0].parts[0]
    return Atom("group", fence, opener.at, opener.end, parts=(inside,))


def _as_one(row: Row, token: Token) -> Atom:
    is_one = len(row) == 1 and row[0].kind != "sign" and not row[0].above
    return row[0] if is_one else Atom("group", "{", token.at, token.end, parts=(row,))


def _has_limits(atom: Atom) -> bool:
    names = ("lim", "max", "min", "argmin", "argmax")
    return (
        atom.kind == "big" or atom.sign == "∫" or (atom.kind == "function" and atom.text in names)
    )


def _calligraphic(row: Row) -> Row:
    """The font has only capitals."""
    return tuple(
        replace(atom, text=atom.text + "cal", upright=True)
        if atom.kind == "name" and (atom.text.isupper() or len(row) == 1)
        else atom
        for atom in row
    )


def _blackboard(atom: Atom) -> Atom:
    """A set, an operator, or else a bold letter."""
    if atom.text in SETS:
        return replace(atom, kind="set", text=SETS[atom.text])
    if atom.text in ("E", "V", "P"):
        return replace(atom, operator=True, upright=True)
    return emboldened((atom,))[0]


def _primed_indices(tokens: list[Token]) -> set[str]:
    """The indices such as `k'` or `k_1`: under a sum, or `i'` and `j'` in a subscript."""
    text = re.sub(r"\^'|\^\{'\}", "'", "".join(token.text[:1] for token in tokens))
    under = re.findall(r"[Σ∏]_\{([^{}]*)", text)
    below = re.findall(r"_\{([^{}=]*)\}", text)
    numbered = {a + b for found in under for a, b in re.findall("^([i-l])_([1-3])", found)}
    return {
        *re.findall("[a-z]'", " ".join(under)),
        *re.findall("[ij]'", " ".join(below)),
        *numbered,
    }


def _infix(row: Row) -> Row:
    """`a \\over b` and `n \\choose k`."""
    pieces, signs = split(row, (r"\over", r"\choose"))
    if not signs:
        return row
    if len(signs) > 1:
        raise Unreadable("use braces to show which fraction this belongs to", signs[1].at)
    command = r"\frac" if signs[0].text == r"\over" else r"\binom"
    return (Atom("command", command, row[0].at, row[-1].end, parts=tuple(map(unbraced, pieces))),)
