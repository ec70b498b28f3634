"""What the text makes of each relation, and what later claims may then rest on."""

import derive


def test_one_slip_is_one_refuted_link(tmp_path):
    (tmp_path / "note.tex").write_text("$(a+b)^2 = a^2 - 2ab + b^2 = (a-b)^2$")
    found = derive.verify_files(tmp_path / "note.tex").findings
    assert [finding.outcome for finding in found] == ["refuted", "proved"]
