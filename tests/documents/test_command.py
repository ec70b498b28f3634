import json
import subprocess
import sys

import pytest

NOTE = "Let $u = a + b$. Then\n\\[ u^2 = (a + b)(a + b)\n = a^2 - 2 a b + b^2 = u u \\]\n"


def run(*words, folder=None):
    command = [sys.executable, "-m", "derive", "verify", *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=folder)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["--claim", "u^2 = 4", "--given", "u = 2", "--steps"], 0, "(1) "),
        (["--claim", r"\log 100 = 3", "--log-base", "10"], 1, "refuted"),
        (["--claim", "1/2x = 1"], 3, "unreadable"),
        (["gone.tex"], 2, "gone.tex: No such file"),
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
    assert done.stdout.endswith("3 claims: 2 proved, 1 refuted; 1 definition, 0 assumptions\n")


def test_a_definition_that_is_not_read_fails_the_run(tmp_path):
    (tmp_path / "a.tex").write_text(r"Let $u = \int f$ and $w = 2$. Then $w^2 = 4$.")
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
