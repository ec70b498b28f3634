"""Bounds on parameters, as users write them."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.fitting.arrays import evaluate
from derive.fitting.choices import finite, parameter_named
from derive.leastsq import Model
from derive.leastsq.spelling import read_constant, texts
from derive.tables import Floats

_SIGN = re.compile(r"(<=?|>=?|≤|≥|\\[lg](?:eq?|t)(?![a-z]))")


def read_bounds(model: Model, bounds: Any) -> Floats | None:
    """A row of lows and a row of highs, from `B >= 0`, `0 < h < 5` or `{"B": (0, None)}`."""
    if not (written := _written(bounds)):
        return None
    limits = np.repeat([[-np.inf], [np.inf]], len(model.parameters), axis=1)
    for bound in written:
        parts = [part.strip() for part in _SIGN.split(bound)]
        sides = [_number(side) for side in parts[::2]]
        if (
            len(sides) not in (2, 3)
            or sides.count(None) != 1
            or (sides[2:] and sides[1] is not None)
        ):
            raise DeriveError(f"--bound {bound}: write it as 'B >= 0' or '0 <= B <= 1'")
        j = model.parameters.index(parameter_named(model, parts[2 * sides.index(None)], "bound"))
        for (left, right), sign in zip(pairwise(sides), parts[1::2], strict=True):
            less = sign[0] in "<≤" or sign.startswith(r"\l")
            if (limit := right if left is None else left) is not None:
                upper = less == (left is None)
                limits[int(upper), j] = (min if upper else max)(limits[int(upper), j], limit)
    if (crossed := limits[0] >= limits[1]).any():
        name = model.parameters[crossed.argmax()].name
        raise DeriveError(f"the bounds leave {name} no room. To fix it, give --known {name}=VALUE")
    return limits


def _written(bounds: Any) -> list[str]:
    if not isinstance(bounds, Mapping):
        return texts(bounds, "a bound")
    written = []
    for name, pair in bounds.items():
        if np.shape(pair) != (2,):
            raise DeriveError(f"the bounds of {name} are a pair, as in (0, None)")
        for sign, limit in zip((">=", "<="), pair, strict=True):
            if limit not in (None, np.inf, -np.inf):
                written.append(f"{name} {sign} {finite(limit, f'bound {name} by')}")
    return written


def _number(side: str) -> float | None:
    try:
        term, unit = read_constant("", side, None)
    except DeriveError:
        return None
    return None if unit or side == "e" else float(evaluate(term, {}))
