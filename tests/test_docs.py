"""The manual's `python` and `sh` blocks run, page by page, in an empty folder.

A block under `<!-- file: NAME -->` is saved as that file instead. In a block under
`<!-- exit: N -->`, the last command has to end with that status. In a table headed
"This is proved" or "This is unreadable", each formula of the first column gets that verdict, under
those of the column "Given".
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import derive

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (file|exit): (\S+) -->\n+)?```(\w*)\n(.*?)^```$", re.M | re.S)
TABLE = re.compile(r"^\| This is (\w+) \|( Given \|)?.*\n.*\n((?:\|.*\n)+)", re.M)
CODE = re.compile("`(.+?)`")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    script = ""
    for kind, value, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "file":
            (tmp_path / value).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / value).write_text(text, encoding="utf-8")
        elif language in ("python", "sh"):
            script += text * (language == "python")
            command = (
                [sys.executable, "-c", script] if language == "python" else ["sh", "-ec", text]
            )
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == int(value or 0), text + done.stdout + done.stderr


def tabled_claims():
    for page in PAGES:
        for status, has_givens, rows in TABLE.findall(page.read_text(encoding="utf-8")):
            for row in rows.splitlines():
                claims, givens = map(CODE.findall, row.split("|")[1:3])
                yield from ((claim, givens if has_givens else [], status) for claim in claims)


@pytest.mark.parametrize(("claim", "givens", "status"), list(tabled_claims()))
def test_tabled_claims_get_their_verdict(claim, givens, status):
    assert derive.verify(claim, givens).status == status


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, heading in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if heading:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert heading in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]
