"""The questions and solutions that a model's fit gives, written on a `Lesson`.

`plan` says which parts there are.
`linear` leads from the error to the normal equations, and goes on to `solution` and `minimum`.
`nonlinear` has the model's straight-line `forms`, and then the fit of the `curve` itself.
Either may go on to the `uncertainty` of the estimates, and the first to the `matrix` form.
"""
