"""The models that have names, from catalogue.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from derive.errors import DeriveError
from derive.reading import read_relation


@dataclass(frozen=True)
class Quantity:
    """What a symbol of a listed model stands for. `typical` is low and high, in `unit`."""

    unit: str = ""
    typical: Sequence[float] = ()
    positive: bool = False  # whether the law has no meaning below 0
    kind: str = ""  # one of `KINDS`, if the law needs a certain scale


@dataclass(frozen=True)
class Listing:
    """A model as the catalogue gives it. `forms` maps a title to its two axes, vertical first."""

    name: str
    title: str
    latex: str
    x: str | None = None
    known: Sequence[str] = ()
    also: Sequence[str] = ()
    forms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    quantities: Mapping[str, Quantity] = field(default_factory=dict)


@cache
def entries() -> dict[str, Listing]:
    tables = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
    for table in tables.values():
        table["quantities"] = {k: Quantity(**v) for k, v in table.get("quantities", {}).items()}
    return {name: Listing(name, **table) for name, table in tables.items()}


def table() -> str:
    """The catalogue, a model a line."""
    rows = [(e.name, e.title, str(read_relation(e.latex))) for e in entries().values()]
    first, second = (max(len(row[k]) for row in rows) for k in range(2))
    return "\n".join(f"{name:{first}}  {title:{second}}  {model}" for name, title, model in rows)


def slug(title: str) -> str:
    """A title as it is typed in a command: `Van 't Hoff` is `van-t-hoff`."""
    return "-".join(re.findall(r"[^\W_]+", title.lower()))


def look_up(name: str) -> Listing:
    """The listing under any of its names, whatever the case and the hyphens."""
    listings = {
        slug(other).replace("-", ""): listing
        for listing in entries().values()
        for other in (listing.name, listing.title, *listing.also)
    }
    key = slug(name).replace("-", "")
    if key in listings:
        return listings[key]
    if re.search(r"[\\^+*/<>~(]", name):
        raise DeriveError(f"{name[:60]}: a model is an equation with =, such as 'y = a e^{{k x}}'")
    close = [k for k in listings if len(key) > 3 and k.startswith(key)]
    close += get_close_matches(key, listings, n=1)
    guess = f" Did you mean {listings[close[0]].name}?" if close else ""
    raise DeriveError(
        f"no model is called {name[:60]!r}.{guess} `derive models` lists the names; "
        "any other model is typed as an equation, such as 'y = a e^{k x}'"
    )
