"""A formula without its colours, sizes and labels, and with each font and box in one spelling."""

import re
from collections.abc import Iterator

from derive.documents.scanning.items import Place
from derive.documents.scanning.tokens import BOX, PARAGRAPH, WORDS, Stream, Token, lex, spell

GAP = r"\quad"
TEXTS = {r"\text", r"\textrm", r"\textup", r"\textnormal", r"\textsf", r"\texttt", r"\textit",
         r"\textbf", r"\textsc", r"\emph", r"\mbox", r"\hbox"}  # fmt: skip

# What prints nothing, with the number of arguments that go with it.
_UNSEEN = {
    "\\" + name: count
    for count, names in enumerate(
        [
            """nonumber notag displaystyle textstyle scriptstyle qedhere qed blacksquare checkmark
            hline hdashline allowbreak nobreak tiny scriptsize footnotesize small normalsize large
            Large LARGE huge Huge MoveEqLeft centering pause mathnormal
            phantomsection leavevmode noindent normalfont itshape raggedright""",
            """label tag vspace color textcolor index require vphantom cline noalign class cssId
            style htmlClass htmlId href""",
        ]
    )
    for name in names.split()
} | {PARAGRAPH: 0}
_BOXES = {r"\fbox": 0, r"\framebox": 0, r"\makebox": 0, r"\colorbox": 1, r"\fcolorbox": 2,
          r"\raisebox": 1, r"\scalebox": 1, r"\resizebox": 2, r"\parbox": 1}  # fmt: skip
_FONTS = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\sf": r"\mathsf",
          r"\tt": r"\mathtt", r"\boldmath": r"\boldsymbol"}  # fmt: skip
_ALIASES = {r"\bold": r"\mathbf", r"\symbf": r"\mathbf", r"\Bbb": r"\mathbb", r"\qquad": GAP,
            r"\hfill": GAP, r"\eqno": GAP, r"\newline": r"\\", r"\cr": r"\\", "\u2001": GAP,
            r"\space": "\\ ", r"\ensuremath": BOX, r"\boxed": BOX, r"\Aboxed": BOX}  # fmt: skip
_PLAIN_TEX = {r"\eqalign": "aligned", r"\eqalignno": "aligned", r"\displaylines": "gathered",
              r"\cases": "cases", r"\matrix": "matrix", r"\pmatrix": "pmatrix"}  # fmt: skip
_TAKES_ONE = re.compile(r"[_^]|\\((wide)?(hat|tilde)|bar|overline|vec|dot|sqrt|math[a-z]+|bm)")
_REVEALED = {r"\uncover", r"\visible", r"\onslide", r"\alert", r"\action", r"\structure",
             r"\tcboxmath", r"\tcbhighmath"}  # fmt: skip
_OVERLAY = re.compile(r"<[^<>]*>")
_EMPTY = re.compile(r"\{\}")
_LENGTH = re.compile(r" ?(-?) ?([\d.]+) ?(pt|mm|cm|ex|em|in|mu|px)")
_EMS = {"pt": 0.1, "px": 0.07, "mm": 0.28, "cm": 2.8, "ex": 0.43, "em": 1, "in": 7.2, "mu": 1 / 18}
_ROW_SPACE = re.compile(r"\*?(\[ ?-?[\d.]* ?(pt|mm|cm|ex|em|in|px|\\[a-z]*(skip|amount|jot)) ?\])?")
_QUANTITIES = {r"\num", r"\SI", r"\qty", r"\si", r"\unit", r"\unitfrac"}
_SI = {"metre": "m", "meter": "m", "second": "s", "gram": "g", "kilogram": "kg", "kelvin": "K",
       "mole": "mol", "ampere": "A", "litre": "L", "liter": "L", "joule": "J", "newton": "N",
       "pascal": "Pa", "watt": "W", "volt": "V", "hertz": "Hz", "coulomb": "C", "minute": "min",
       "hour": "h", "bar": "bar", "electronvolt": "eV", "ohm": "Ω", "degreeCelsius": "°C",
       "celsius": "°C"}  # fmt: skip
_PREFIXES = {"pico": "p", "nano": "n", "micro": "μ", "milli": "m", "centi": "c", "deci": "d",
             "kilo": "k", "mega": "M", "giga": "G"}  # fmt: skip
_SI_UNIT = re.compile(
    rf"(\\per ?)?(?:\\({'|'.join(_PREFIXES)}) ?)?\\({'|'.join(_SI)})\b ?(?:\\(squared|cubed) ?)?"
)


def plain(tokens: list[Token]) -> Iterator[Token]:
    """Mathematics inside a box of text comes out of it, so `\\text` holds only words."""
    stream, text = Stream(tokens), ""
    for token in stream:
        script, (text, place, _) = bool(_TAKES_ONE.fullmatch(text)), token
        if text in ("_", "^") and stream.match(_EMPTY, 2):
            text = "}"
        elif text[0] != "\\" and text not in _ALIASES:
            yield token
        elif text == r"\ensuremath" and not script:  # which makes no group
            stream.put_back(stream.argument())
        elif text in _UNSEEN:
            stream.skip(_UNSEEN[text]) if _UNSEEN[text] else None
        elif text in (r"\displaybreak", r"\pagebreak", r"\allowdisplaybreaks", r"\bbox"):
            stream.option()
        elif text in (r"\phantom", r"\hphantom"):
            stream.argument()
            yield Token(r"\,", place)
        elif text in (r"\hspace", r"\mspace", r"\kern", r"\mkern", r"\hskip", r"\mskip"):
            stream.take("*")
            length = spell(stream.argument()) if stream.peek() == "{" else stream.match(_LENGTH)
            yield Token(_space(length), place)
        elif _ALIASES.get(text, text) == r"\\":
            stream.match(_ROW_SPACE)
            yield Token(r"\\", place)
        elif text in _FONTS:
            scope = _scope(text, stream)
            yield from _command(_FONTS[text], list(plain(scope)), place)
        elif text in TEXTS or text in _BOXES or text in (r"\intertext", r"\shortintertext"):
            stream.skip(_BOXES.get(text, 0)) if text in _BOXES else None
            while text in _BOXES and stream.option() is not None:
                pass
            yield from _box(token, stream.argument(), script)
        elif text == r"\#" and stream.peek() in ("(", r"\left"):  # Word's equation number
            yield Token(GAP, place)
        elif text in _REVEALED or text in (r"\only", r"\alt"):  # of which a slide shows just one
            stream.match(_OVERLAY)
            stream.option()
            if text not in _REVEALED or stream.peek() == "{":
                yield Token(BOX, place) if text in _REVEALED else token
        elif text == r"\because":
            yield from lex(r"\text{ because }", place)
        elif text == r"\footnote":
            yield from (Token(GAP, place), *_box(token, stream.argument()))
        elif text in _PLAIN_TEX and stream.peek() == "{":
            begin, end = (Token(rf"\{e}{{{_PLAIN_TEX[text]}}}", place) for e in ("begin", "end"))
            stream.put_back([begin, *stream.argument(), end])
        elif text in _QUANTITIES and stream.peek() in ("{", "["):
            yield from _quantity(token, stream)
        else:
            yield Token(_ALIASES.get(text, text), place)


def _space(length: str) -> str:
    found = _LENGTH.match(length)
    if not found or not re.fullmatch(r"\d*\.?\d+|\d+\.", found[2]):
        return GAP
    return r"\!" if found[1] else GAP if float(found[2]) * _EMS[found[3]] > 0.5 else r"\,"


def _scope(font: str, stream: Stream) -> list[Token]:
    """What a declaration such as `\\bf` applies to: the rest of its group or its cell.

    Whoever writes `\\bf{x}` or `\\cal N(0, 1)` means only the one name.
    """
    if stream.peek() == "{" or font == r"\cal":
        return stream.argument()
    tokens, depth = list[Token](), 0
    for token in stream:
        depth += (token.text == "{") - (token.text == "}")
        ends = token.text in ("&", r"\\", *_FONTS) or token.text.startswith(r"\end{")
        if depth < 0 or (not depth and ends):
            stream.put_back([token])
            break
        tokens += [token] if tokens or token.text != " " else []
    return tokens


def _command(name: str, argument: list[Token], place: Place) -> list[Token]:
    end = argument[-1].place if argument else place
    return [Token(name, place), Token("{", place), *argument, Token("}", end)] if argument else []


def _box(box: Token, inside: list[Token], script: bool = False) -> Iterator[Token]:
    stream, place = Stream(inside), box.place
    command = r"\textbf" if box.text == r"\textbf" else r"\text"
    words: list[Token] = []
    parts: list[Token] = []
    bold = False
    for token in stream:
        if token.text in ("$", r"\(", r"\ensuremath"):
            ending = "$" if token.text == "$" else r"\)"
            formula = stream.argument() if token.text == r"\ensuremath" else stream.until(ending)
            formula = list(plain(formula))
            parts += _command(command, words, place) if spell(words) or parts else []
            parts += _command(r"\boldsymbol", formula, token.place) if bold else formula
            words = []
        elif token.text in (r"\boldmath", r"\bf", r"\bfseries"):
            bold, command = (True, command) if token.text == r"\boldmath" else (bold, r"\textbf")
            stream.match(re.compile(" "), 1)
        elif token.text in _UNSEEN or token.text in (*_FONTS, r"\it", *TEXTS):
            stream.skip(_UNSEEN[token.text]) if _UNSEEN.get(token.text) else None
            command = r"\textbf" if token.text == r"\textbf" else command
        elif token.text in _BOXES:
            stream.skip(_BOXES[token.text])
        elif token.text == "{" and words and re.fullmatch(r"[_^]|\\[a-zA-Z]+", words[-1].text):
            words += [token, *stream.until("}"), Token("}", place)]
        elif token.text not in ("{", "}"):
            words.append(token)
    if "intertext" in box.text:
        yield from _command(r"\intertext", parts + _command(command, words, place), place)
    elif parts:
        closes = re.fullmatch(r"[)\]][.,;]?", spell(words)) and re.search(
            r"\\text\{[(\[]", spell(parts)
        )
        parts += (
            [Token(GAP, place)] if closes else _command(command, words * bool(spell(words)), place)
        )
        worded = any(token.text == r"\text" for token in parts)
        if worded and not script:
            yield from (Token(WORDS, place), *parts)  # so that its first formula is no factor
        else:
            yield from _command(BOX, parts, place)
    else:
        yield from _command(command, words, place) or [Token("{", place), Token("}", place)]


def _quantity(command: Token, stream: Stream) -> Iterator[Token]:
    """The numbers and units of siunitx and of the package units, as one would type them by hand."""
    name, option = command.text, spell(stream.option() or [])
    number = option if name in (r"\unit", r"\unitfrac") and "=" not in option else ""
    if name in (r"\num", r"\SI", r"\qty"):
        if name == r"\qty" and stream.peek() != "{":  # the physics package's brackets
            return lex(f"[{option}]", command.place)
        number = re.sub(r"(?<=[\d.])[eE]([-+]?\d+)", r" \\times 10^{\1}", spell(stream.argument()))
        if name == r"\num" or stream.peek() != "{":
            return lex(number if name == r"\num" else f"({number})", command.place)
    unit = "/".join(spell(stream.argument()) for _ in range(1 + (name == r"\unitfrac")))
    unit = _SI_UNIT.sub(_si_unit, re.sub(r"[.~](?=[a-zA-Z])", r"\\,", unit)).removesuffix(r"\,")
    return lex(rf"{number}\,\mathrm{{{unit}}}", command.place)


def _si_unit(found: re.Match[str]) -> str:
    per, prefix, name, power = found.groups()
    exponent = {"squared": 2, "cubed": 3}.get(power, 1) * (-1 if per else 1)
    return _PREFIXES.get(prefix, "") + _SI[name] + f"^{{{exponent}}}" * (exponent != 1) + r"\,"
