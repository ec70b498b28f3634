from pathlib import Path

import nbclient
import nbformat

NOTEBOOK = Path(__file__).parents[2] / "docs" / "example.ipynb"


def test_each_result_in_the_example_notebook_displays_as_mathematics(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [o.data.get("text/markdown") or o.data["text/latex"] for o in outputs if "data" in o]
    assert len(shown) == 5 and all("$" in display for display in shown)
    assert "data:image/svg+xml" in shown[-1]
