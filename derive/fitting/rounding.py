"""Estimates rounded to their errors."""

from decimal import Decimal
from math import isfinite

_DIGITS = 2  # of an error


def with_error(value: float, error: float) -> tuple[str, str, int]:
    """Both numbers down to the error's last significant digit, and a power of ten that they share.

    >>> with_error(9.99434, 0.1200), with_error(1.9906e-7, 1.34e-8)
    (('9.99', '0.12', 0), ('1.99', '0.13', -7))
    """
    place = last_place(value, error)
    exponent = power_of_ten(max(abs(value), error), place)
    return at_place(value, place, exponent), at_place(error, place, exponent), exponent


def last_place(value: float, error: float) -> int:
    """The power of ten of the last digit worth showing. Doubles hold no more than 15."""
    size = _leading(value, 15)
    if not (isfinite(error) and error > 0):
        return size - 5
    return max(_leading(error, _DIGITS) - _DIGITS + 1, size - 14 if value else -400)


def power_of_ten(size: float, place: int) -> int:
    """What to take out of a number, so that it needs few zeros before or after its digits."""
    leading = max(_leading(size, 15), place)
    return leading if leading < -4 or place > 3 or (leading > 6 and place > 0) else 0


def at_place(value: float, place: int, exponent: int = 0) -> str:
    """The digits of value / 10^exponent, down to those of 10^place."""
    if not isfinite(value):
        return "undefined" if value != value else "∞" if value > 0 else "-∞"
    if not exponent and place <= 0:
        return f"{value:z.{-place}f}"
    steps = round(Decimal(value).scaleb(-place))
    return f"{Decimal(f'{steps}e{place - exponent}'):f}" if steps or place <= exponent else "0"


def _leading(value: float, digits: int) -> int:
    """The power of ten of the first digit, after rounding to so many."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2] or 0)
