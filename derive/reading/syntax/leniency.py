"""The atoms of a formula that has faults. Each fault stays in as an atom that no grammar reads."""

from contextlib import suppress
from functools import lru_cache

from derive.reading.copying import replace
from derive.reading.limits import MAX_DEPTH, Unreadable
from derive.reading.syntax.atoms import Atom, Kind, Row, is_binary, names_in
from derive.reading.syntax.layout import Layout
from derive.reading.syntax.retyping import retyped
from derive.reading.syntax.tokens import Token
from derive.reading.vocabulary import COMPARISONS, RELATIONS

_CLOSERS = {"(": ")", "[": "]", r"\{": r"\}"}
_NESTS = {"{": "}", r"\left": r"\right", r"\begin": r"\end"}  # which TeX itself has to pair


@lru_cache(maxsize=1024)
def leniently(latex: str) -> tuple[Row, list[Token], Token | None]:
    """The atoms, the macros whose meaning is a guess, and the first bracket with no partner."""
    reader = _Lenient(retyped(latex))
    return reader.row(None), reader.guesses, reader.unpaired


class _Lenient(Layout):
    def __init__(self, latex: str) -> None:
        super().__init__(latex)
        self.tokens, self.unpaired = _paired(self.tokens)
        self.made: list[Atom] = []

    def atom(self) -> Atom:
        start, count = self.k, len(self.made)
        try:
            atom = super().atom()
        except Unreadable:
            atom = self._unknown(start, self.made[count:])
        self.made[count:] = [atom]
        return atom

    def decorated(self, atom: Atom) -> Atom:
        start, count = self.k, len(self.made)
        try:
            atom = super().decorated(atom)
        except Unreadable:
            if self.k == start + 1 and self.tokens[start].text in "_^":
                self.argument()
            script = self._unknown(start, self.made[count:])
            kind: Kind = "sign" if atom.sign else "unknown"
            text, parts = atom.text + script.text, ((atom, script),)
            atom = Atom(kind, text, atom.at, script.end, atom.spaced, parts)
        self.made[count:] = [atom]
        return atom

    def gathered(self, row: Row) -> Row:
        for attempt in (row, _with_differentials(row)):
            with suppress(Unreadable):
                return super().gathered(attempt)
        return row

    def _unknown(self, start: int, inside: list[Atom]) -> Atom:
        """What has been passed since this token. One that takes nothing may be any kind of sign."""
        tokens = self.tokens[start : self.k]
        if not tokens or self.depth > MAX_DEPTH:
            raise Unreadable("the formula stops short", self.ahead.at)
        text, at, _, spaced = tokens[0]
        if not tokens[1:]:
            atom = Atom("name", text, at, tokens[0].end, spaced)
            return atom if text.isalpha() else replace(atom, kind="sign", text="?" + text)
        text = " ".join(token.text for token in tokens)
        return Atom("unknown", text, at, tokens[-1].end, spaced, parts=(tuple(inside),))


def _with_differentials(row: Row) -> Row:
    """With the dx that an integral lacks, where x is below it or is its only letter."""
    for k in reversed([k for k, atom in enumerate(row) if atom.sign == "∫"]):
        ends = (j for j in range(k, len(row)) if row[j].sign in RELATIONS or is_binary(row, j))
        body = row[k + 1 : (end := next(ends, len(row)))]
        letters = {
            atom.text: atom for atom in names_in(body) if atom.text in "txyzθ" and atom.plain
        }
        below = [atom for atom in row[k].below[:1] if atom.kind == "name" and not row[k].above]
        variables = below or list(letters.values())
        if len(variables) == 1 and body and all(atom.text != "d" for atom in names_in(body)):
            row = (*row[:end], body[-1].beside("name", "d"), variables[0], *row[end:])
    return row


def _paired(tokens: list[Token]) -> tuple[list[Token], Token | None]:
    """Without a bracket that closes nothing. One that is left open is closed as late as can be."""
    paired, waiting, unpaired = list[Token](), list[tuple[int, Token]](), list[Token]()

    def close() -> None:
        start, opener = waiting.pop()
        unpaired.append(opener)
        closer, level = paired[-1]._replace(text=_CLOSERS[opener.text]), 0
        for k in range(start + 1, len(paired)):
            text = paired[k].text
            level += (text in _CLOSERS or text in _NESTS) - (text in endings)
            if text in COMPARISONS and not (level or waiting):  # it ends with its side
                return paired.insert(k, closer)
        return paired.append(closer)

    endings = {*_CLOSERS.values(), *_NESTS.values()}
    for k, token in enumerate(tokens):
        text, is_fence = token.text, k and tokens[k - 1].text in (r"\left", r"\right")
        if is_fence:
            pass
        elif text in _CLOSERS or text in _NESTS:
            waiting.append((len(paired), token))
        elif text in _NESTS.values() or not text:
            while waiting and waiting[-1][1].text in _CLOSERS:
                close()
            del waiting[-1:]
        elif text in endings:
            own = [opener.text for _, opener in waiting]
            own = own[max((j + 1 for j, t in enumerate(own) if t in _NESTS), default=0) :]
            if (
                own
                and text in ")]"
                and own[-1] in "(["
                and "," in (t.text for t in paired[waiting[-1][0] :])
            ):
                pass  # an interval
            elif text not in map(_CLOSERS.get, own):
                unpaired.append(token)
                continue
            else:
                while _CLOSERS[waiting[-1][1].text] != text:
                    close()
            waiting.pop()
        paired.append(token)
    return paired, next(iter(unpaired), None)
