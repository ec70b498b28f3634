"""`derive fit`: its options, its output and its exit status."""

import io
import json

import pytest

from derive.cli import main

RUNS = """Uptake at 25 °C
run;p (50% & $bar$);q (mmol/g);error
A;1;5;0,1
A;3;7,5;0,1
A;4;8;0,2
A;9;9;0,2
B;1;1,1;0,1
B;2;2,5;0,1
B;3;4,3;0,1
B;4;6,7;0,1
"""
PICK = "runs.csv --column x=p --column y=q"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(words):
        monkeypatch.setattr("sys.argv", ["derive", "fit", *words.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs.csv").write_text(RUNS, encoding="utf-8")
    return run


def test_json(run):
    status, output = run(f"langmuir {PICK} --where run=A --sigma error --start K=2 --json")
    report = json.loads(output)
    assert (status, report["rows"], report["weighted"]) == (0, 4, True)
    assert report["columns"]["Gamma"]["unit"] == "mmol/g"
    for each in (report, *report["forms"]):
        assert each["parameters"] == pytest.approx({"Gamma_max": 10, "K": 1})


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (f"line {PICK} --rows 3-4", 0, "1.25        undefined"),
        (f"langmuir {PICK} --where run=B", 3, "Warning: the best fit has negative"),
        ("line runs.csv", 0, 'Column D "error" looks like errors'),
        (f"line {PICK} --invert 0,44", 2, "write a decimal point"),
        (f"line {PICK} --rows 3-6 --invert 7.1,7.3 --predict 20", 0, "extrapolated"),
        (f"line {PICK} --by run --shared m --confidence 0.9", 0, "90% interval"),
        (f"line {PICK} --rows 3-6 --weights 4", 0, 'taken from column D "error"'),
        (f"line {PICK} --rows 3-6 --sigma 2.0", 0, "χ² 0.5"),
        ("runs.csv line", 2, "the model comes first"),
        ("line runs.csv --x p", 2, "chosen with --column x=COLUMN"),
        (f"langmuir {PICK} --start K", 2, "NAME=VALUE"),
        (f"line {PICK} --column x=q", 2, "twice"),
        (f"line {PICK} --plot a.doc", 2, ".png"),
        ("--help", 0, "derive fit langmuir"),
    ],
)
def test_status_and_message(run, words, status, text):
    code, output = run(words)
    assert code == status and text in output


def test_standard_input(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"x,y\n1,2\n2,4\n3,6\n")))
    status, output = run("origin - --json")
    assert (status, json.loads(output)["parameters"]) == (0, {"m": 2})


def test_the_plot_has_each_curve_and_the_headers_as_text(run, tmp_path):
    assert run(f"langmuir {PICK} --rows 3-6 --sigma error --plot a.svg")[0] == 0
    picture = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert all(words in picture for words in ("Lineweaver-Burk", "residual", "$bar$"))
