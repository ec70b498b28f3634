"""Settings, macros that a project declares, included files, and folders."""

# ruff: noqa: E501

from pathlib import Path

import pytest

from derive import DeriveError, verify_files
from derive.documents import checking
from derive.documents.scanning import scan
from derive.documents.scanning.items import Chain

USE = r"$\half{x} = 1$"
DEFINITION = r"\newcommand{\half}[1]{#1/2}"
TRUTH = "For any $a$, $a + a = 2 a$.\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    def made(texts):
        for name, text in texts.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    (tmp_path / "book").mkdir()
    monkeypatch.chdir(tmp_path / "book")
    return made


@pytest.mark.parametrize(
    "texts",
    [
        {"derive.toml": "macros = ['m.tex']", "m.tex": DEFINITION},
        {"_quarto.yml": "format: {pdf: {include-in-header: [m.tex]}}", "m.tex": DEFINITION},
        {"_quarto.yml": f"include-before-body:\n  - text: |\n      $${DEFINITION}$$"},
        {"_output.yml": "pdf: {includes: {in_header: m.tex}}", "m.tex": DEFINITION},
        {"index.Rmd": f"# Preface\n\n{DEFINITION}"},
        {"_config.yml": "mathjax3_config: {tex: {macros: {half: ['#1/2', 1]}}}"},
        {"myst.yml": "project:\n  math:\n    '\\half':\n      macro: '#1/2'"},
        {"mkdocs.yml": "extra_javascript: [m.js]\nx: !!python/name:a.b", "docs/m.js": 'macros: {half: ["#1/2", 1]}'},
        {"conf.py": "mathjax3_config = {'tex': {'macros': {'half': [r'#1/2', 1]}}}"},
        {"one/a.md": f"---\nheader-includes:\n  - {DEFINITION}\n---\n{USE}"},
        {"one/a.md": f"---\nmath:\n  '\\half': '#1/2'\n---\n{USE}"},
        {"one/a.md": f"<script>Macros: {{half: ['#1/2', 1]}}</script>\n{USE}"},
        {"one/a.md": f"{{{{< include /_m.qmd >}}}}\n{USE}", "_m.qmd": f"${DEFINITION}$"},
        {"one/a.tex": USE, "m.tex": DEFINITION, "main.tex": r"\documentclass{book}\input{m}\include{one/a}\def\half{}"},
    ],
    ids=lambda texts: next(iter(texts)),
)  # fmt: skip
def test_macros_are_found_where_a_project_keeps_them(texts, project):
    project({"one/a.md": USE} | texts)
    items = scan(Path("one/a.tex" if "one/a.tex" in texts else "one/a.md")).items
    assert [item.sides[0].latex for item in items if isinstance(item, Chain)][-1] == "x/2"


def test_settings_give_givens_and_a_base(project):
    project({"derive.toml": "given = ['u = 100']\nlog-base = 10", "one/a.md": r"So $\log u = 2$."})
    assert verify_files("one/a.md").exit_status == 0
    assert verify_files("one/a.md", log_base="2").exit_status != 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("macro = []", "unknown key 'macro'"),
        ("given = [1]", "list of strings"),
        ('given = ["\\sum x = 0"]', "single quotes"),
        ('given = ["\\beta = 0"]', "single quotes"),
        ("macros = ['gone.tex']", "has no file gone.tex"),
        ("macros = ['../secret.tex']", "has no file ../secret.tex"),
        ("log-base = '+'", "base of the logarithm"),
        ("given = ['x = (']", "cannot read the given"),
    ],
)
def test_bad_settings_are_named(text, message, project):
    project({"derive.toml": text, "a.md": TRUTH, "../secret.tex": ""})
    with pytest.raises(DeriveError, match=message):
        verify_files("a.md")


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.tex", r"\input{../secret}", "outside the project"),
        ("a.tex", r"\import{../}{secret}", "outside the project"),
        ("a.tex", r"\input{link.tex}", "outside the project"),
        ("a.tex", r"\input{.git/secret}", "outside the project"),
        ("a.qmd", "{{< include ../secret.tex >}}", "outside the project"),
        ("a.md", "```{include} link.tex\n```", "outside the project"),
        ("a.Rmd", "```{r, child = c('gone.Rmd')}\n```", "cannot be found"),
        ("a.tex", r"\input{gone}", "cannot be found"),
    ],
)
def test_an_include_that_cannot_be_had_is_not_checked(name, text, reason, project):
    secret = "$hidden = 1$"
    project({name: f"{text}\n\n{TRUTH}", "../secret.tex": secret, ".git/secret.tex": secret})
    Path("link.tex").symlink_to("../secret.tex")
    report = verify_files(name)
    assert (report.exit_status, [f.outcome for f in report.findings]) == (
        3,
        ["proved", "unreadable"],
    )
    assert reason in report.text() and "hidden" not in report.text(everything=True)


def test_tex_s_own_files_are_no_fault(project):
    project({"a.tex": r"\input{glyphtounicode}" + TRUTH})
    assert verify_files("a.tex").exit_status == 0


def checked(path, **options):
    return [finding.place.file.as_posix() for finding in verify_files(path, **options).findings]


def test_a_folder_s_documents_are_checked_once_each(project):
    names = "b.md", "parts/c.tex", "a.tex", "old/d.md", "x.draft.md", ".cache/e.md", "_book/f.md"
    project(dict.fromkeys(names, TRUTH) | {"derive.toml": "exclude = ['old', '*.draft.md']"})
    project({"main.tex": r"\input{a}\input{parts/c}", "empty.md": "", "bad.ipynb": "{"})
    assert checked(".") == ["b.md", "bad.ipynb", "a.tex", "parts/c.tex"]
    project({"derive.toml": "files = ['parts/**/*.tex', 'b.md']"})
    assert checked(".") == ["b.md", "parts/c.tex"]
    with pytest.raises(DeriveError, match="no document"):
        verify_files("old")


def test_one_file_s_failure_costs_no_other_its_report(project):
    project({"a.md": "<!-- derive: given x = ( -->", "b.md": TRUTH})
    report = verify_files(".")
    assert (report.exit_status, report.findings[-1].outcome) == (2, "proved")


def test_a_book_s_chapters_are_judged_apart_on_several_cores(project, monkeypatch):
    main = "% derive: given k = 2\n" + r"\input{one}\input{two}"
    chapter = r"\chapter{A} Let $u = %d$. So $k u = %d$."
    project({"main.tex": main, "one.tex": chapter % (1, 2), "two.tex": chapter % (3, 6)})
    monkeypatch.setattr(checking, "FEW_LINKS", 0)
    ticks = []
    report = verify_files(".", progress=lambda *both: ticks.append(both), jobs=2)
    assert report.as_json() == verify_files(".").as_json()
    assert (report.exit_status, ticks) == (0, [(2, 4), (4, 4)])


@pytest.mark.parametrize(
    "arguments",
    [
        {"paths": 3},
        {"paths": [None]},
        {"paths": b"a.md"},
        {"given": [3.5j]},
        {"given": None},
        {"log_base": []},
        {"progress": 1},
        {"jobs": 0},
        {"encoding": 8},
    ],
    ids=str,
)
def test_a_wrong_type_is_a_derive_error(arguments, project):
    project({"a.md": TRUTH})
    with pytest.raises(DeriveError):
        verify_files(**{"paths": "a.md"} | arguments)
