"""The manual's `python` and `sh` blocks run, page by page, in an empty folder.

A block under `<!-- file: NAME -->` is saved as that file instead. In a block under
`<!-- exit: N -->`, the last command has to end with that status.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (file|exit): (\S+) -->\n+)?```(\w*)\n(.*?)^```$", re.M | re.S)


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([\w./-]+)(?:#[\w-]+)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
