"""Integrals, limits and extremes, each gathered into one atom with all that it reaches over.

Unlike a sum, they can reach past a plus sign: `∫ x + 1 dx`, or `arg min_b f(b) + λb²`.
"""

from itertools import pairwise

from derive.reading.conventions import ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.limits import Unreadable, check_depth
from derive.reading.syntax.atoms import Atom, Row, is_binary, label, names_in, split, walk
from derive.reading.syntax.tables import with_dotted_sums
from derive.reading.vocabulary import RELATIONS, SEPARATORS

EXTREMES = ("min", "max", "argmin", "argmax")
_STOPS = (RELATIONS | SEPARATORS | {"."}) - {r"\quad"}


def gathered(row: Row) -> Row:
    depth = 0
    row = with_dotted_sums(row) if any(atom.sign == "…" for atom in row) else row
    for k in reversed(range(len(row))):
        atom = row[k]
        if atom.sign == "∫":
            row = (*row[:k], *_integral(atom, row[k + 1 :]))
        elif atom.kind == "big" and (nested := _nested(atom)):
            row = (*row[:k], *nested, *row[k + 1 :])
        elif atom.kind != "function":
            continue
        elif atom.text in ("min", "max") and k and row[k - 1].text == "arg":
            first = replace(atom, text="arg" + atom.text, at=row[k - 1].at)
            row = (*row[: k - 1], first, *row[k + 1 :])
        elif atom.text in ("min", "max") and _is_over_rows(atom, row[k + 1 :]):
            row = (*row[:k], replace(atom, kind="big"), *row[k + 1 :])
        elif atom.text in ("lim", "argmin", "argmax") or (atom.text in EXTREMES and atom.below):
            row = (*row[:k], *_over_variables(atom, row[k + 1 :]))
        else:
            continue
        check_depth(depth := depth + (len(row) == k + 1), atom.at)
    return row


def _nested(big: Atom) -> Row:
    """`Σ_{i ∈ A, j ∈ B}` as two sums."""
    pieces = split(big.below, ",")[0]
    is_nested = pieces[1:] and all([a.sign for a in piece[1:2]] == ["∈"] for piece in pieces)
    return tuple(replace(big, below=piece) for piece in pieces if is_nested and not big.above)


def _is_over_rows(atom: Atom, rest: Row) -> bool:
    """Whether it is like `max_i x_i`."""
    subscripts = {part.text for name in names_in(rest) for part in walk(name.below)}
    return any(part.text in subscripts & ROW_LETTERS for part in atom.below)


def _end(row: Row) -> int:
    return next((k for k, atom in enumerate(row) if atom.sign in _STOPS), len(row))


def _summand_ends(row: Row) -> list[int]:
    end = _end(row)
    return [*(k for k in range(end) if is_binary(row, k)), end]


def _over_variables(head: Atom, rest: Row) -> Row:
    """It takes each summand up to the last that has its variable, or up to the next of its kind."""
    first = split(head.below, RELATIONS | {"→", "↓", "↑"})[0][0]
    variables = {atom.text for atom in names_in(first)}
    end, *later = _summand_ends(rest)
    for start, stop in zip([end, *later], later, strict=False):
        if any(atom.text == head.text for atom in rest[start:stop]):
            break
        if head.text.startswith("arg") or variables & {a.text for a in walk(rest[start:stop])}:
            end = stop
    # `lim f · lim g` is a product of two limits.
    end = next((k for k in range(1, end) if rest[k].text == head.text == "lim"), end)
    end -= end > 0 and rest[end - 1].sign in ("·", "×", "/")
    return replace(head, kind="command", parts=(rest[:end],)), *rest[end:]


def _integral(sign: Atom, rest: Row) -> Row:
    """Its parts are the integrand and the variable. The differential may come first, or on top."""
    rest = unjoined(rest)
    one = (sign.beside("number", "1"),)
    for k in range(_end(rest)):
        atom = rest[k]
        if variable := _differential(rest, k):
            body, after = rest[:k], rest[k + 2 :]
            if (
                variable[0].text in "FGP"
                and after
                and after[0].text == "("
                and len(after[0].parts[0]) == 1
            ):
                slope = replace(variable[0], mark=variable[0].mark + "'")  # dF(x) is F'(x) dx
                body = (
                    sign.beside("group", "(", body or one),
                    sign.beside("sign", "·"),
                    slope,
                    after[0],
                )
                variable, after = after[0].parts[0], after[1:]
            if not body and after and not after[0].sign and not _differential(after, 0):
                end = _summand_ends(after)[0]
                body, after = after[:end], after[end:]
            if end := _overhang(after, variable[0], sign):
                if body and after[0].sign == "/" and not sign.above:
                    cause = "this could divide the integrand or the integral: use \\frac"
                    raise Unreadable(cause, after[0].at)
                body, after = (sign.beside("group", "(", body or one), *after[:end]), after[end:]
            while body and body[-1].sign in ("·", r"\quad"):
                body = body[:-1]
            return replace(sign, kind="command", parts=(body or one, variable)), *after
        top = unjoined(atom.parts[0]) if atom.text == r"\frac" else ()
        is_slope = not top[1:] or _differential(unjoined(atom.parts[1]), 0)
        if not is_slope and (variable := _differential(top, len(top) - 2)):
            fraction = replace(atom, parts=(top[:-2] or one, atom.parts[1]))
            end = k + _summand_ends(rest[k:])[0]
            body = (*rest[:k], fraction, *rest[k + 1 : end])
            return replace(sign, kind="command", parts=(body, variable)), *rest[end:]
    raise Unreadable("this integral needs its differential, as in dx", sign.at)


def _overhang(after: Row, variable: Atom, sign: Atom) -> int:
    """Where the integrand ends, if it goes on past its dx, as in `∫ dx/x` and `∫ x dx ∫₀ˣ dy`."""
    end = _summand_ends(after)[0] if after and after[0].text in ("/", "∫") else 0
    inside = [*walk(after[:end])]
    others = (sign.below, sign.above, *(a.parts[1] for a in inside if a.text == "∫" and a.parts))
    is_own = variable.label not in map(label, others)  # and no end, nor a later integral's variable
    return end if is_own and any(atom.text == variable.text for atom in inside) else 0


def _differential(row: Row, k: int) -> Row:
    """The variable, if `dx` stands here, and is no part of `∂f/∂x`."""
    is_d = k + 1 < len(row) and row[k].text in ("d", "∂") and row[k].plain
    slopes = (b.text for a, b in pairwise(row[max(k - 1, 0) : k + 5]) if a.sign == "/")
    is_d = is_d and row[k].text not in slopes
    return (
        row[k + 1 : k + 2] if is_d and (row[k + 1].kind == "name" or row[k + 1].text == "[") else ()
    )


def unjoined(row: Row) -> Row:
    """With `\\mathrm{dx}` as d and x."""
    atoms: list[Atom] = []
    for atom in row:
        if atom.upright and len(atom.text) == 2 and atom.text[0] == "d":
            atoms.append(Atom("name", "d", atom.at, atom.at, upright=True))
            atom = replace(atom, text=atom.text[1])
        atoms.append(atom)
    return tuple(atoms)
