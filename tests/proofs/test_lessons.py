"""Every lesson in proofs/ is true by an independent evaluator, and would not survive a slip."""

import random
import runpy
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from derive import DeriveError, verify_files
from derive.handouts import Handout
from derive.handouts.markdown import read_lesson
from derive.search import prove
from derive.terms import ONE, TWO, Add, Entry, Mul, Neg, rewrite
from tests.lessons import check_document, experiment, is_plain
from tests.oracle import check_theorem

SCRIPTS = sorted((Path(__file__).parents[2] / "proofs").glob("*.[pm][yd]"))

pytestmark = pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)


@cache
def document(script):
    is_script = script.suffix == ".py"
    lesson = runpy.run_path(str(script))["lesson"] if is_script else read_lesson(script)[0]
    built = lesson.document()
    assert not lesson.unchecked
    return built


def test_the_oracle_agrees_with_every_theorem(script):
    check_document(document(script))


def test_the_latex_verifies(script, tmp_path):
    Handout(document(script)).save(tmp_path / "lesson.tex")
    report = verify_files([tmp_path / "lesson.tex"])
    assert report.exit_status == 0, str(report)


def slips(term):
    """The term with one sign, factor or index changed."""
    for part in term.walk():
        changed = []
        if isinstance(part, Add):
            changed = [Add((*part.args[:-1], Neg(part.args[-1])))]
        elif isinstance(part, Mul):
            changed = [Mul((TWO, part))]
        elif isinstance(part, Entry):
            changed = [part.rebuilt([ONE])]
        for new in changed:
            yield rewrite(term, lambda t, old=part, new=new: new if t == old else t)


def is_false(statement, theorem):
    if not is_plain(theorem):
        with suppress(ValueError, TypeError, KeyError):  # the slip's sizes do not fit
            return not experiment(theorem.context).holds(statement)
        return False
    try:
        check_theorem(SimpleNamespace(statement=statement, context=theorem.context), wanted=1)
    except AssertionError as error:
        return "fails at" in str(error)
    return False


def test_a_changed_sign_factor_or_index_is_rejected(script):
    theorems = document(script).theorems()
    wrong = [
        (replace(t.statement, right=right), t)
        for t in theorems
        if not is_plain(t) or all(h.op != "=" for h in t.context.hypotheses)
        for right in slips(t.statement.right)
    ]
    random.Random(0).shuffle(wrong)
    false = list(islice((pair for pair in wrong if is_false(*pair)), 5))
    assert len(false) == 5
    for statement, theorem in false:
        with pytest.raises(DeriveError):
            prove(statement, theorem.context)
