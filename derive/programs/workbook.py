"""A workbook that fits a linear model or a linear form to whatever data are pasted into it.

The first sheet has the data and every step from the sums to the parameters. The second has what
is worked out for each row.
"""

import re
from collections.abc import Sequence
from io import BytesIO
from itertools import combinations_with_replacement, product
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from derive.errors import DeriveError
from derive.leastsq import LinearForm, Model
from derive.programs import closed_form
from derive.programs.basis import placeholder
from derive.programs.cells import formula
from derive.programs.linear import conditions_of, stretch, through
from derive.programs.proving import slope
from derive.terms import ONE, ZERO, Call, Sym, Term, div, mul, sub

FIRST, LAST = 5, 1004  # the rows for data
MAX_PARAMETERS = 10


def workbook(model: Model, form: LinearForm | None, command: str) -> bytes:
    if not (form or model.is_linear):
        raise DeriveError(
            f"{model} is not linear in its parameters, so a workbook can fit only one of its "
            "linear forms: choose it with --form"
        )
    if len(model.parameters) > MAX_PARAMETERS:
        raise DeriveError(f"a workbook fits at most {MAX_PARAMETERS} parameters")
    sheets = _Sheets(model, form)
    title = (form and form.title) or model.title or "Least squares"
    _text(sheets.fit.cell(1, 1), f"{title}: {model}", bold=True)
    _text(sheets.fit.cell(2, 1), f"Paste up to {LAST - FIRST + 1:,} rows into the shaded cells.")
    sheets.heading(f"Made by: {command}", bold=False)
    sheets.book.save(saved := BytesIO())
    return saved.getvalue()


def _text(cell: Any, words: object, bold: bool = False) -> None:
    """Words that stay words, even if they start with an equals sign."""
    cell.value, cell.font = (
        "".join(filter(str.isprintable, str(words))),
        Font(name="Calibri", size=11, bold=bold),
    )
    cell.data_type = "s"


def _title(cell: Any, words: object, side: str = "right") -> None:
    _text(cell, words, bold=True)
    cell.alignment = Alignment(horizontal=side)


class _Sheets:
    """Lays the fit out. `cells` has the place of each symbol that has been given one."""

    def __init__(self, model: Model, form: LinearForm | None) -> None:
        self.model, self.form, self.line = model, form, form.line if form else model
        self.book = Workbook()
        self.fit, self.rows = self.book.worksheets[0], self.book.create_sheet("Rows")
        self.fit.title = "Fit"
        self.cells: dict[Sym, str] = {}
        self.left, self.width = len(model.columns) + 3, 0
        # The results come first on the sheet, and are written last.
        self.next = FIRST + len(model.parameters) + 5
        bases = dict(zip(self.line.linear, self.line.basis, strict=True))
        self.varying = {p: b for p, b in bases.items() if not b.free.isdisjoint(model.columns)}
        self.constant = next(((p, b) for p, b in bases.items() if p not in self.varying), None)
        self._data()
        self._columns()
        self._solve()
        self._results()

    def heading(self, words: str, bold: bool = True) -> None:
        _text(self.fit.cell(self.next + 1, self.left), words, bold)
        self.next += 2

    def step(self, label: object, code: str) -> str:
        """A labelled formula in the next free row. Return its place."""
        _text(self.fit.cell(self.next, self.left), label)
        # Until there are data, arithmetic shows nothing in place of an error.
        whole = code.startswith(("COUNT", "IF(")) or (code.startswith("SUM") and "/" not in code)
        self.fit.cell(self.next, self.left + 1, _local(code if whole else f'IFERROR({code},"")'))
        self.next += 1
        return f"Fit!${get_column_letter(self.left + 1)}${self.next - 1}"

    def column(self, label: object, code: str, always: bool = False) -> str:
        """A formula for each row, whose number is `#`. Return its place in that row."""
        self.width += 1
        _title(self.rows.cell(FIRST - 1, self.width), label)
        code = code if always else f'IF(A#="yes",{code},"")'
        for row in range(FIRST, LAST + 1):
            self.rows.cell(row, self.width, "=" + code.replace("#", str(row)))
        self.rows.column_dimensions[get_column_letter(self.width)].width = 16
        return f"{get_column_letter(self.width)}#"

    def written(self, term: Term, tight: bool = False) -> str:
        return formula(self.model.valued(term), self.cells, 2 * tight)

    def _data(self) -> None:
        shade = PatternFill("solid", fgColor="FFF8DC")
        for k, name in enumerate([*self.model.columns, "sigma (optional)"], 1):
            _title(self.fit.cell(FIRST - 1, k), name)
            self.fit.column_dimensions[get_column_letter(k)].width = 16
            for row in range(FIRST, LAST + 1):
                self.fit.cell(row, k).fill = shade
        # Through INDEX, a formula survives the cutting and pasting of cells.
        letters = map(get_column_letter, range(1, len(self.model.columns) + 2))
        *places, self.sigma = (f"INDEX(Fit!${c}:${c},ROW())" for c in letters)
        self.cells |= dict(zip(self.model.columns, places, strict=True))
        for k, width in enumerate((34, 18, 18)):
            self.fit.column_dimensions[get_column_letter(self.left + k)].width = width

    def _columns(self) -> None:
        """Each row's weight, terms and response, less their means if there is a constant term."""
        self.heading("Sums")
        given = ",".join(self.cells.values())
        sigmas = get_column_letter(len(self.cells) + 1)
        self.absolute = self.step("Sigma is given", f"COUNTA({sigmas}{FIRST}:{sigmas}{LAST})>0")
        self.conditions = conditions_of(self.model, self.form)
        tests = [self.written(Call(c.op, (c.left, c.right))) for c in self.conditions]
        tests.append(f"OR(NOT({self.absolute}),N({self.sigma})>0)")
        sound = f"IFERROR(AND(COUNT({given})={len(self.model.columns)},{','.join(tests)}),FALSE)"
        self.column("Used", f'IF(COUNTA({given})=0,"",IF({sound},"yes","no"))', always=True)
        self.cells |= {s: self.column(s, self.cells[s]) for s in self.model.columns}
        self.count = self.step("n", f'COUNTIF({_whole("A#")},"yes")')
        self.cells[sigma := placeholder("sigma", 0)] = self.sigma
        spread = self.written(mul(sigma, stretch(self.model, self.form)), True)
        self.weight = self.column("w", f"IF({self.absolute},1/{spread}^2,1)")
        self.total = self.step("Σ w", f"SUM({_whole(self.weight)})")
        terms = [*self.varying.values(), sub(self.line.response, self.line.offset)]
        self.names = ["X"] if len(terms) == 2 else [f"X{k + 1}" for k in range(len(terms) - 1)]
        self.names.append("Y")
        pairs = [*zip(self.names, terms, strict=True)]
        self.axes = [self.column(f"{name} = {term}", self.written(term)) for name, term in pairs]
        _text(self.fit.cell(self.next, self.left), ", ".join(f"{n} = {term}" for n, term in pairs))
        self.next += 1
        self.means = []
        for k, name in enumerate(self.names if self.constant else ()):
            mean = self.step(f"mean of {name}", f"{self._sum(self.axes[k])}/{self.total}")
            self.axes[k] = self.column(f"{name} − mean", f"{self.axes[k]}-{mean}")
            self.means.append(mean)
            self.cells[placeholder("mean", k)] = mean

    def _sum(self, *columns: str) -> str:
        return f"SUMPRODUCT({','.join(map(_whole, (self.weight, *columns)))})"

    def _solve(self) -> None:
        size, names = len(self.varying), self.names
        moved = [f"({name} − mean)" if self.constant else name for name in names]
        for j, k in combinations_with_replacement(range(size + 1), 2):
            label = f"S({names[j]},{names[k]}) = Σ w {moved[j]} {moved[k]}"
            self.cells[closed_form.letter(j, k)] = self.step(
                label, self._sum(self.axes[j], self.axes[k])
            )
        self.heading("Solution")
        self.inverse = self._inverse(size)
        for j, name in enumerate(self.varying):
            right = (self.cells[closed_form.letter(k, size)] for k in range(size))
            code = "+".join(f"{self.inverse[j, k]}*{s}" for k, s in enumerate(right))
            if size <= closed_form.LARGEST:
                parts = closed_form.numerator(size, j), closed_form.determinant([*range(size)])
                code = "/".join(self.written(part, True) for part in parts)
            self.cells[name] = self.step(f"{name}, the slope in {names[j]}", code)
        slopes = [self.cells[name] for name in self.varying]
        if self.constant:
            name, factor = self.constant
            level = "-".join([self.means[-1], *map("{}*{}".format, slopes, self.means)])
            code = level if factor == ONE else f"({level})/{self.written(factor, True)}"
            self.cells[name] = self.step(f"{name}, from the means", code)
        fitted = map("{}*{}".format, slopes, self.axes)
        residual = self.column("residual", "-".join([self.axes[-1], *fitted]))
        self.rss = self.step("Σ w residual²", self._sum(residual, residual))
        freedom = f"({self.count}-{len(self.line.linear)})"
        self.variance = self.step(
            "variance of a row", f'IF({self.absolute},1,IFERROR({self.rss}/{freedom},""))'
        )

    def _inverse(self, size: int) -> dict[tuple[int, int], str]:
        """The places of the inverse of the matrix of sums."""
        if size == 1:
            return {(0, 0): self.step("1 / S(X,X)", f"1/{self.cells[closed_form.letter(0, 0)]}")}
        if size == 0:
            return {}
        top, pairs = self.next, [*product(range(size), repeat=2)]
        _text(self.fit.cell(top, self.left), "The matrix S")
        _text(self.fit.cell(top + size, self.left), "Its inverse")
        first, last = (get_column_letter(self.left + k) for k in (1, size))
        matrix, places = f"{first}{top}:{last}{top + size - 1}", {}
        for j, k in pairs:
            self.fit.cell(top + j, self.left + 1 + k, f"={self.cells[closed_form.letter(j, k)]}")
            code = f"=INDEX(MINVERSE({matrix}),{j + 1},{k + 1})"
            places[j, k] = self.fit.cell(top + size + j, self.left + 1 + k, code).coordinate
        self.next += 2 * size
        return places

    def _variance(self, value: Term) -> str:
        """To first order. About the means, the constant term is independent of the slopes."""
        own, parts = [slope(value, name) for name in self.varying], []
        if self.constant and self.constant[0] in value.free:
            level = div(slope(value, self.constant[0]), self.constant[1])
            means = (placeholder("mean", k) for k in range(len(own)))
            own = [sub(s, mul(level, mean)) for s, mean in zip(own, means, strict=True)]
            parts.append(f"{self.written(level, True)}^2/{self.total}")
        for (j, k), place in self.inverse.items():
            if ZERO not in (own[j], own[k]):
                factors = (self.written(s, True) for s in (own[j], own[k]) if s != ONE)
                parts.append("*".join([*factors, place]))
        return f"{self.variance}*({'+'.join(parts)})"

    def _results(self) -> None:
        same: dict[Sym, Term] = {name: name for name in self.line.linear}
        back, signs = through(self.form, same) if self.form else (same, [])
        place, end = self.fit.cell, self.next
        status = f"{get_column_letter(self.left + 1)}{FIRST + len(back) + 3}"
        for k, words in enumerate(("Parameter", "Estimate", "Standard error")):
            _title(place(FIRST - 1, self.left + k), words, "right" if k else "left")
        for row, name in enumerate(self.model.parameters, FIRST):
            _text(place(row, self.left), f"{name} = {back[name]}" if self.form else name)
            error = f'IFERROR(SQRT({self._variance(back[name])}),"undefined")'
            for k, code in enumerate((self.written(back[name]), error), 1):
                place(row, self.left + k, _local(f'IF({status}="fitted",{code},"")'))
        self.next = FIRST + len(back) + 1
        spread = self.cells[closed_form.letter(len(self.varying), len(self.varying))]
        self.step("R²", f'IF({status}="fitted",IFERROR(1-{self.rss}/{spread},"undefined"),"")')
        self.step("χ²", f'IF(AND({status}="fitted",{self.absolute}),{self.rss},"")')
        self.step("Status", self._status([*back.values()], signs))
        self.next = end

    def _status(self, values: Sequence[Term], signs: Sequence[Term]) -> str:
        """The first thing that is wrong. No row is ever left out in silence."""
        needs = "".join(f", {condition}" for condition in self.conditions).replace('"', "")[:180]
        row = f'(MATCH("no",{_whole("A#")},0)+{FIRST - 1})'
        beyond = f"A{LAST + 1}:{get_column_letter(len(self.model.columns))}1048576"
        own = [self.cells[closed_form.letter(j, j)] for j in range(len(self.varying))]
        tests = [f"{s}*{self.inverse[j, j]}<1E+11" for j, s in enumerate(own)]
        tests += [f"{s}>1E-26*{self.total}*{m}^2" for s, m in zip(own, self.means, strict=False)]
        found = [f"ISNUMBER({self.written(value)})" for value in values]
        found += [f"{self.written(sign)}>=0" for sign in signs]
        needs = f'"row "&{row}&" needs numbers{needs}, and sigma > 0 if any row has one"'
        faults = {
            f'COUNTIF({_whole("A#")},"no")>0': needs,
            f"COUNTA({beyond})>0": f'"there are data below row {LAST}"',
            f"{self.count}<{len(self.line.linear)}": '"there are fewer rows than parameters"',
            _unless(tests): '"the data do not determine the parameters"',
            _unless(found): '"no values of the parameters give this line"',
        }
        chain = "".join(f"IF({test},{words}," for test, words in faults.items())
        return chain + '"fitted"' + ")" * len(faults)


def _unless(tests: Sequence[str]) -> str:
    return f"NOT(IFERROR(AND({','.join(tests) or 'TRUE'}),FALSE))"


def _local(code: str) -> str:
    """A formula for the first sheet, which need not name that sheet."""
    return "=" + re.sub(r"Fit!\$(\w+)\$", r"\1", code)


def _whole(column: str) -> str:
    letter = column.removesuffix("#")
    return f"Rows!${letter}${FIRST}:${letter}${LAST}"
