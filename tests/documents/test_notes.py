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
def test_a_sound_note_is_proved_and_its_twin_has_one_refuted_place(note, tmp_path):
    text = note.read_text(encoding="utf-8")
    sound, twin = (claims_in(SLIP.sub(side, text), tmp_path / note.name) for side in (r"\1", r"\2"))
    assert [claim.latex for claim in sound if claim.outcome != "proved"] == []
    assert len(twin) == len(sound) >= 5
    place = 1 + text[: text.index("⟪")].count("\n%%\n" if note.suffix == ".cells" else "\n")
    wrong = [(c.place.cell or c.place.line, c.outcome) for c in twin if c.outcome != "proved"]
    assert wrong == [(place, "refuted")]
