"""A sample on the scales that its law needs: kelvin for Arrhenius, a fraction for BET."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from derive.errors import DeriveError
from derive.fitting.sample import Sample, Series
from derive.leastsq import Model
from derive.leastsq.kinds import KINDS, Kind, is_relative_temperature
from derive.leastsq.units import units_of
from derive.tables import is_unit
from derive.terms import Add, Call, Div, Neg, Pow, Sym, Term, constant

_WORD_ENDS = re.compile(r"[\s_.]+|(?<=[a-zT])(?=[CF]$|°)")


def on_scale(model: Model, sample: Sample) -> Sample:
    """The sample converted where it has to be, and with warnings where it may have to be."""
    if not model.name:
        if any(re.search(r"\bK\b", unit) for unit in model.units.values()):
            # A constant such as R in J/(mol K) says which scale the law is on.
            for series in sample.predictors:
                if _lacks_a_zero(model, series.symbol, _unit(series)):
                    sample = _converted(model, sample, series, KINDS["temperature"])
        doubts = [*_relative_temperatures(model, sample)]
        return replace(sample, warnings=[*sample.warnings, *doubts]) if doubts else sample
    for series in (*sample.predictors, sample.response):
        quantity = model.quantities.get(series.symbol)
        if quantity and quantity.kind:
            sample = _converted(model, sample, series, KINDS[quantity.kind])
        elif quantity and quantity.positive and series.values.min() < -0.05 * series.values.max():
            row = sample.rows[series.values.argmin()]
            doubt = f"{series.symbol} is negative in row {row}, outside the range of the model."
            sample = replace(sample, warnings=[*sample.warnings, doubt])
    return sample


def parameter_units(model: Model, sample: Sample) -> dict[str, str]:
    """Each parameter's unit, or nothing where the headers do not imply one."""
    found = _units(model, *((s.symbol, s.unit) for s in (*sample.predictors, sample.response)))
    return {symbol.name: found.get(symbol, "") for symbol in model.parameters}


@lru_cache(maxsize=16)
def _units(model: Model, *columns: tuple[str, str]) -> dict[Term, str]:
    return units_of(model, dict(columns))


def _unit(series: Series) -> str:
    """The header's unit, or a temperature scale at the end of its name, as in `temp_C`."""
    if series.unit:
        return series.unit
    *words, last = _WORD_ENDS.split(series.name.rstrip(". "))
    scale = last.upper() if words and len(last) == 1 else last
    warm = bool(words) and words[0].lower().startswith("t") and scale in ("C", "F")
    return f"°{scale}" if warm else scale if is_relative_temperature(scale) else ""


def _converted(model: Model, sample: Sample, series: Series, kind: Kind) -> Sample:
    unit, notes, doubts = _unit(series), [], []
    needs = f"{sample.source}: in the {model.title or 'model'}, {series.symbol} is {kind.title}"
    if (way := kind.conversion(unit)) is None:
        if is_unit(unit):
            raise DeriveError(f'{needs}, but "{series.header}" is in {unit}')
        unit, way = "", kind.conversion("")
    factor, shift = map(float, way or (1, 0))
    new = replace(series, unit=kind.unit or series.unit)
    if (factor, shift) != (1, 0):
        new = replace(series, unit=kind.unit, values=series.values * factor + shift)
        notes.append(f"{series.symbol} is converted from {unit} to {kind.unit or 'a fraction'}.")
    if series is sample.response:
        weights = None if sample.weights is None else sample.weights / factor**2
        return replace(sample, response=new, weights=weights, notes=sample.notes + notes)
    low, high = kind.limits
    if (outside := (new.values < low) | (new.values > high)).any():
        advice = f". If it is in °C, write {series.symbol} (°C) above it" * (kind.unit == "K")
        row, value = sample.rows[outside][0], series.values[outside][0]
        raise DeriveError(f"{needs}, but row {row} has {value:g}{advice * (not unit)}")
    if not unit and new.values.max() < kind.least_likely:
        doubts.append(
            f"{series.symbol} is taken to be in {kind.unit}, but stays below {kind.least_likely}. "
            f"Give its unit in the header, as in {series.symbol} (°C) or {series.symbol} (K)."
        )
    return replace(
        sample,
        predictors=[new if each is series else each for each in sample.predictors],
        sigma_x=None if sample.sigma_x is None else sample.sigma_x * factor,
        notes=sample.notes + notes,
        warnings=[*sample.warnings, *doubts],
    )


def _relative_temperatures(model: Model, sample: Sample) -> Iterator[str]:
    units = {**model.units, **{series.symbol: _unit(series) for series in sample.predictors}}
    for name, unit in units.items():
        if _lacks_a_zero(model, name, unit):
            yield (
                f"{name} is in {unit}, but the model divides by it or has it in an exponent. "
                f"If it needs kelvin, convert it: ({name} + 273.15) does that for °C."
            )


def _lacks_a_zero(model: Model, name: str, unit: str) -> bool:
    return is_relative_temperature(unit) and _needs_a_zero(model.formula, name)


def _needs_a_zero(term: Term, name: str, inside: bool = False) -> bool:
    """Whether the symbol stands in a denominator or an exponent, with nothing added to it."""
    match term:
        case Sym():
            return inside and term.name == name
        case Add(parts):
            bare = [part.arg if isinstance(part, Neg) else part for part in parts]
            return any(_needs_a_zero(t, name, inside) for t in bare if not isinstance(t, Sym))
        case Div(top, bottom):
            return _needs_a_zero(top, name, inside) or _needs_a_zero(bottom, name, True)
        case Pow(base, exponent):
            divides = inside or (constant(exponent) or 0) < 0
            return _needs_a_zero(base, name, divides) or _needs_a_zero(exponent, name, True)
    deeper = inside or (isinstance(term, Call) and term.name == "exp")
    return any(_needs_a_zero(child, name, deeper) for child in term.children)
