"""The program for a model with parameters that do not enter linearly."""

from derive.leastsq import LinearForm, Model, linearise
from derive.programs.formulas import assignments, function, local, shown
from derive.programs.parts import cases, column, guard, over_rows, parameter_loads, sources
from derive.programs.program import Program
from derive.programs.proving import proved, row_conditions, slope
from derive.terms import ONE, Add, Call, Mul, Neg, Term, add, call, rewrite, sub

STARTING_FORMS = 4
BLOCK = "block: float[WIDTH, BLOCK]"


def nonlinear_program(model: Model) -> Program:
    # A form that holds on one branch only, as arcsin does, can start the fit in a wrong valley.
    whole = (form for form in linearise(model) if not form.on_one_branch)
    matching = (form for form in whole if len(form.line.parameters) == len(model.parameters))
    forms = list(matching)[:STARTING_FORMS]
    always = row_conditions(model, model.response)
    strictly = [c for c in row_conditions(model, model.formula) if c not in always]
    constants = {
        "TERMS": len(model.parameters),
        "LINEAR": len(model.linear),
        "ORDER": tuple(map(model.parameters.index, (*model.linear, *model.nonlinear))),
        "FORMS": len(forms),
        "GUARDED": bool(always or strictly),
    }
    parts = [
        *sources(model, ("triangles", "nonlinear", "starting", "judging"), constants),
        _slopes(model),
        function(
            f"response(data: Data, span: Span, {BLOCK})",
            "A column of ones, and the left side of the model.",
            over_rows(model, [column(model, 0, ONE), column(model, 1, model.response)]),
        ),
        function(
            f"form_axes(form: int, data: Data, span: Span, {BLOCK})",
            "The terms of a linear form, and its response. A start can do without their signs.",
            cases("form", [_form_axes(form) for form in forms]),
        ),
        function(
            "form_start(form: int, coefficients: float[PARAMETERS], parameters: float[PARAMETERS])",
            "The parameters from the coefficients of a linear form.",
            cases("form", [_form_start(form) for form in forms]),
        ),
        guard(model, always, strictly),
    ]
    searched, solved = (", ".join(map(shown, names)) for names in (model.nonlinear, model.linear))
    note = (
        f"Estimator: least squares, by Levenberg-Marquardt in {searched} with the exact Jacobian."
    )
    if solved:
        note += f" Each step solves for {solved} in closed form, so no start is needed there."
    if forms:
        note += " Without a start from the caller, one is taken from a linear form of the model."
    else:
        note += f" No linear form gives a start, so the caller has to give one for {searched}."
    note += " The minimum that is found is a local one."
    return Program(model, None, tuple(parts), (*always, *strictly), True, (note,))


def _slopes(model: Model) -> str:
    pairs = zip(model.linear, model.basis, strict=True)
    scaled = (name if basis == ONE else Mul((name, basis)) for name, basis in pairs)
    residual = Add((model.response, Neg(proved(model.formula, add(model.offset, *scaled)))))
    terms = [*model.basis, *(slope(model.formula, name) for name in model.nonlinear), residual]
    loads = [f"{local(name)} = {place}" for name, place in parameter_loads(model).items()]
    return function(
        f"slopes(data: Data, span: Span, parameters: float[PARAMETERS], {BLOCK})",
        f"The derivatives by {', '.join(map(shown, (*model.linear, *model.nonlinear)))}, "
        "and the residual.",
        [*loads, *over_rows(model, [column(model, k, term) for k, term in enumerate(terms)])],
    )


def _form_axes(form: LinearForm) -> list[str]:
    def unsigned(term: Term) -> Term:
        logarithm = isinstance(term, Call) and term.name == "ln"
        return call("ln", call("abs", *term.children)) if logarithm else term

    line = form.line
    terms = (rewrite(term, unsigned) for term in (*line.basis, sub(line.response, line.offset)))
    filled = [column(form.model, k, term) for k, term in enumerate(terms)]
    return [f"# {shown(line.equation)}", *over_rows(form.model, filled)]


def _form_start(form: LinearForm) -> list[str]:
    loads = {name: f"real(coefficients[{k}])" for k, name in enumerate(form.line.linear)}
    ways = enumerate(form.back[name] for name in form.model.parameters)
    return assignments([(f"parameters[{k}] = {{}}", way) for k, way in ways], loads)
