"""Whole notes, in different authors' habits. They are model-written and model-labelled.

Each has one `⟪right¦wrong⟫`. A `.cells` file is a notebook, with `%%` between its cells.
"""

import json
import re
from pathlib import Path

import pytest

import derive

NOTES = sorted((Path(__file__).parent / "notes").iterdir())
SLIP = re.compile("⟪(.*?)¦(.*?)⟫")
# These have a true line that rests on words alone, or gives a name a second formula.
PARTLY_PROVED = """
    adsorption_balance anova anova1 antoine arrhenius bestline centre dilution dummy_regressor
    econometrics_omitted expfit first_order forum_answer hessian lb lec10 lec12 leverage_wiki
    logistic mean_ratio mm online photoelectric plane powerlaw pso quad ratio_estimator recip
    rsq second_order trans two two_fits two_models two_notations two_objectives twogroup
    variance worked_numbers
""".split()  # noqa: SIM905
# The slip in these is one that an unstated given could explain, or is in a definition.
NOT_LOCATED = """
    adsorption_balance anova anova1 beer bestline centre dilution dummy_regressor
    econometrics_omitted kinetics_pso lec10 leverage_wiki online plane powerlaw quadratic_slides
    recip second_order stat_lecture stern theorem_first two_models two_notations two_objectives
    variance_notes worked_numbers
""".split()  # noqa: SIM905


def claims_in(text, path):
    if path.suffix == ".cells":
        cells = [
            {"cell_type": "code" if cell.startswith("#code") else "markdown", "source": cell}
            for cell in text.split("\n%%\n")
        ]
        text, path = json.dumps({"cells": cells}), path.with_suffix(".ipynb")
    path.write_text(text, encoding="utf-8")
    return [finding for finding in derive.verify_files(path).findings if finding.verdict]


@pytest.mark.parametrize("note", NOTES, ids=lambda note: note.name)
def test_a_sound_note_is_not_refuted_and_its_twin_does_not_pass(note, tmp_path):
    text = note.read_text(encoding="utf-8")
    sound, twin = (claims_in(SLIP.sub(side, text), tmp_path / note.name) for side in (r"\1", r"\2"))
    unproved = [[c for c in claims if c.outcome != "proved"] for claims in (sound, twin)]
    assert [claim.latex for claim in sound if claim.outcome == "refuted"] == []
    assert note.stem in PARTLY_PROVED or unproved[0] == []
    assert unproved[1]
    place = 1 + text[: text.index("⟪")].count("\n%%\n" if note.suffix == ".cells" else "\n")
    refuted = [c.place.cell or c.place.line for c in twin if c.outcome == "refuted"]
    assert note.stem in NOT_LOCATED or refuted == [place]
