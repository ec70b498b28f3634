"""`derive linearise`."""

import json

from derive.cli.options import JsonOption, KnownOption, ModelArgument, XOption


def linearise(
    model: ModelArgument, x: XOption = None, known: KnownOption = None, as_json: JsonOption = False
) -> None:
    """Find the ways to plot a model as a straight line.

    Example: derive linearise 'k = A e^{-E_a/(R T)}' --x T --known R
    """
    from derive import leastsq

    forms = leastsq.linearise(model, x, known or ())
    if as_json:
        print(json.dumps(forms.as_json(), indent=2))
    elif forms or forms.model.is_linear:
        print(forms)
    else:
        from derive.handouts import worksheet

        print(forms, worksheet(forms.model), sep="\n\n")
