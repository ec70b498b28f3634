"""`derive models`."""

import json
from dataclasses import asdict

from derive.cli.options import JsonOption


def models(as_json: JsonOption = False) -> None:
    """List the models that have names. Any other model is typed in LaTeX.

    Example: derive models
    """
    from derive.leastsq.catalogue import entries, table

    listings = [asdict(listing) for listing in entries().values()]
    print(json.dumps({"models": listings}, indent=2) if as_json else table())
