import json
import subprocess
import sys

import pytest

NOTE = "Let $u = a + b$. Then\n\\[ u^2 = (a + b)(a + b)\n = a^2 - 2 a b + b^2 = u u \\]\n"


def run(*words, folder=None, text=None):
    command = [sys.executable, "-m", "derive", "verify", *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=folder, input=text)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["--claim", "u^2 = 4", "--given", "u = 2", "--steps"], 0, "(1) "),
        (["--claim", r"\log 100 = 3", "--log-base", "10"], 1, "refuted"),
        (["--claim", "x = ("], 3, "unreadable"),
        (["gone.tex"], 2, "gone.tex: No such file"),
        (["a.tex", "-o", "a.pdf"], 2, "has to end in one of .html"),
        (["a.tex", "--baseline", "gone.json"], 2, "gone.json: No such file"),
        (["--claim", "x = (", "--fail-on", "refuted"], 0, "unreadable"),
        ([], 2, "either files or --claim"),
    ],
)
def test_exit_status(words, status, said):
    done = run(*words)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True)


def test_the_report_names_the_place_the_values_and_the_repair(tmp_path):
    (tmp_path / "a.tex").write_text(NOTE)
    done = run("a.tex", folder=tmp_path)
    assert (done.returncode, done.stderr) == (1, "")
    assert "a.tex:3: refuted\n    … = a^2 - 2 a b + b^2\n" in done.stdout
    assert "the left side is" in done.stdout and "it holds with +" in done.stdout
    assert done.stdout.endswith(
        "3 claims: 2 proved, 1 refuted; 1 definition, 0 assumptions; 100% checked\n"
    )


def test_a_definition_that_is_not_read_fails_the_run(tmp_path):
    (tmp_path / "a.tex").write_text(r"Let $u = \mystery f$ and $w = 2$. Then $w^2 = 4$.")
    assert run("a.tex", folder=tmp_path).returncode == 3


def test_json_has_a_finding_for_each_link_of_each_file(tmp_path):
    (tmp_path / "a.tex").write_text(NOTE)
    (tmp_path / "b.md").write_text("$u = 1$")
    findings = json.loads(run("a.tex", "b.md", "--json", folder=tmp_path).stdout)["findings"]
    assert [(f["file"], f["line"], f["role"], f.get("status")) for f in findings] == [
        ("a.tex", 1, "definition", None),
        ("a.tex", 2, "claim", "proved"),
        ("a.tex", 3, "claim", "refuted"),
        ("a.tex", 3, "claim", "proved"),
        ("b.md", 1, "definition", None),
    ]


def test_standard_input_is_a_document():
    done = run("-", text=NOTE)
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "-:3: refuted")
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": NOTE}]})
    assert run("-", text=notebook).stdout.startswith("-:cell 1:3: refuted")


def test_a_project_fails_only_on_what_got_worse(tmp_path):
    (tmp_path / "derive.toml").write_text("")
    (tmp_path / "a.tex").write_text(NOTE)
    assert run("--write-baseline", "known.json", folder=tmp_path).returncode == 0
    (tmp_path / "b.md").write_text("Expanding gives $(p + q)^2 = p^2 + q^2$.")
    done = run("--baseline", "known.json", "--github", "-o", "r.sarif", folder=tmp_path)
    assert (done.returncode, "a.tex" in done.stdout) == (1, False)
    assert done.stdout.startswith("::error file=b.md,line=1,title=Refuted::")
    assert len(json.loads((tmp_path / "r.sarif").read_text())["runs"][0]["results"]) == 1
