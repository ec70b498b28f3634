"""Tables as people save them give the numbers that were meant, or a message."""

import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from derive import DeriveError
from derive.fitting import Choices, load

X, Y = [1, 2.5, 4], [1200.5, -3, 0.25]
BODY = "1,1200.5\n2.5,-3\n4,0.25\n"


@pytest.fixture
def read(tmp_path):
    def read(content, model="line", x=None, **choices):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(model, path, x, choices=Choices(**choices))[1]

    return read


def columns(sample):
    return [values.tolist() for values in sample.columns.values()]


SAME = {
    "plain": "x,y\n" + BODY,
    "no header": BODY,
    "no final newline": "x,y\n" + BODY.strip(),
    "y first": "y,x\n1200.5,1\n-3,2.5\n0.25,4\n",
    "capitals": "Y,X\n1200.5,1\n-3,2.5\n0.25,4\n",
    "only y named": "y,dose\n1200.5,1\n-3,2.5\n0.25,4\n",
    "symbol last": "Force y (N),Length x (m)\n1200.5,1\n-3,2.5\n0.25,4\n",
    "symbol in brackets": "Force (y),Length (x)\n1200.5,1\n-3,2.5\n0.25,4\n",
    "excel utf-8": ("x,y\n" + BODY).replace("\n", "\r\n").encode("utf-8-sig"),
    "excel unicode text": ("x,y\n" + BODY).replace(",", "\t").encode("utf-16"),
    "windows-1252": ("Température (°C),Durée (µs)\n" + BODY).encode("cp1252"),
    "old mac": ("x,y\n" + BODY).replace("\n", "\r"),
    "doubled line ends": ("x,y\n" + BODY).replace("\n", "\r\r\n"),
    "title": "Run 4 of 12, second try\n\nx,y\n" + BODY,
    "padded title": "Spring,\n,\nx,y\n" + BODY + ",\n,\n",
    "title and no header": "Spring\n" + BODY,
    "metadata": "user,AB\ntemperature,303\nrange,0,100\ndate,2021-05-03\nx,y\n" + BODY,
    "comments": "# logger 2, 1 Hz\n# x,y\n1,1200.5\n# paused 5 s\n#2,9\n2.5,-3\n4,0.25\n",
    "savetxt": "# y x\n1.2005e+03 1.0e+00\n-3.0e+00 2.5e+00\n2.5e-01 4.0e+00\n",
    "units row": "y,x\nm,s\n1200.5,1\n-3,2.5\n0.25,4\n",
    "groups": "Set,Read\ny,x\n1200.5,1\n-3,2.5\n0.25,4\n",
    "numeric header": "Plate 2\nconc,595\n" + BODY,
    "unnamed x": ",signal\n" + BODY,
    "two-line header": '"Length\n(m)","Force\n(N)"\n' + BODY,
    "inch mark": 'Pipe of 5" bore\nx,y\n' + BODY,
    "semicolons": "sep=;\nx;y\n1;1200,5\n2,5;-3\n4;0,25\n",
    "thousands points": "x;y\n1;1.200,5\n2,5;-3\n4;0,25\n",
    "thousands spaces": "x;y\n1;1\u202f200,5\n2,5;−3\n4;0,25\n",
    "thousands commas": 'x,y\n1,"1,200.5"\n2.5,-3\n4,.25\n',
    "swiss": "x;y\n1;1'200.5\n2.5;-3\n4;0.25\n",
    "quoted decimal commas": 'x,y\n1,"1200,5"\n"2,5",-3\n4,"0,25"\n',
    "tabs and decimal commas": "1\t1200,5\n2,5\t-3\n4\t2,5E-1\n",
    "spaces and decimal commas": "1 1200,5\n2,5 -3\n4 0,25\n",
    "aligned": "y (m)   x (s)\n1200.5  1\n    -3  2.5\n  0.25  4\n",
    "aligned phrases": "Net force y   Free length x\n1200.5  1\n-3  2.5\n0.25  4\n",
    "fortran": "1.0D+00 1.2005D+03\n2.5D+00 -3.0D+00\n4.0D+00 2.5D-01\n",
    "markdown": "| x | y |\n|---|--:|\n| 1 | 1200.5 |\n| 2.5 | -3 |\n| 4 | 0.25 |\n",
    "spaces after commas": 'x, "y"\n1, 1200.5\n2.5, -3\n4, 0.25\n',
    "r": '"","x","y"\n"1",1,1200.5\n"2",2.5,-3\n"3",4,0.25\n',
    "r table": '"y" "x"\n"1" 1200.5 1\n"2" -3 2.5\n"3" 0.25 4\n',
    "labels": "well,dose,signal\n#1,1,1200.5\n#2,2.5,-3\n#3,4,0.25\n",
    "remarks": 'dose,signal,note\n1,1200.5\n2.5,-3,"redone; 2 drops"\n4,0.25,\n',
    "notes beside": "dose,signal,,slope,3.1\n1,1200.5,,r,0.9\n2.5,-3,,,\n4,0.25,,,\n",
    "total": "name,x,y\na,1,1200.5\nb,2.5,-3\nc,4,0.25\nTotal,7.5,1197.75\n",
    "subtotal": "name,x,y\na,1,1200.5\nb,2.5,-3\nSubtotal,3.5,1197.5\nc,4,0.25\n",
    "statistics": "x,y\n" + BODY + "Mean:,399.25\nStd dev,693\n",
    "source": "x,y\n" + BODY + "\nSource: lab book 3, page 12\n",
    "results below": "x,y\n" + BODY + "\nslope,intercept\n-400,1400\n",
    "settings with numbers": "Gain 2: 25 to 30 V\n" * 8 + "x,y\n" + BODY,
    "settings with commas": "limit,0,100\n" * 8 + "x,y\n" + BODY,
    "prose with commas": "On 3 May, at 25 C\n" * 8 + "1;1200,5\n2,5;-3\n4;0,25\n",
    "remark under the header": "y,x\nRun A\n# cold, 2 days\n1200.5,1\n-3,2.5\n0.25,4\n",
    "rare units": "y,x\nstone,furlong\n1200.5,1\n-3,2.5\n0.25,4\n",
    "equal units": "y,x\nm,m\n1200.5,1\n-3,2.5\n0.25,4\n",
    "mean and count": "id,x,y\na,1,1200.5\nb,2.5,-3\nc,4,0.25\nAverage value,2.5,399\nn,3,3\n",
    "numbered standards": "id,x,y\nBlank,1,1200.5\nStd 1,2.5,-3\nStd 2,4,0.25\n",
    "all means": "id,x,y\nmean,1,1200.5\nmean,2.5,-3\nmean,4,0.25\n",
    "empty cells": "x,y\n0,\n1,1200.5\n,7\n\n2.5,-3\n4,0.25\n5,\n",
}


@pytest.mark.parametrize("kind", SAME)
def test_the_same_numbers_however_they_are_saved(read, kind):
    assert columns(read(SAME[kind])) == [X, Y]


@pytest.mark.parametrize(
    ("kind", "note"),
    [
        ("no header", "the left one is taken as x"),
        ("total", "row 5"),
        ("subtotal", "total: row 4"),
        ("statistics", "rows 5-6"),
        ("empty cells", "empty cell: rows 2, 4, 8."),
        ("numeric header", "Row 2 is taken as the header"),
    ],
)
def test_what_is_left_out_or_assumed_is_reported(read, kind, note):
    assert note in " ".join(read(SAME[kind]).notes)


def test_a_total_without_a_label_is_pointed_out(read):
    assert "Row 5 is the sum" in read("x,y\n" + BODY + "7.5,1197.75\n").notes[0]


def test_a_clean_table_has_no_notes(read):
    assert read("x,y\n1,2\n\n3,4\n,\n").notes == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n2,about 3\n3,4\n", "cell B3 .*'about 3'"),
        ("x,y\n<1,2\n2,3\n3,4\n", "cell A2"),
        ("x,y\n1,2\n2,3\n3,n/a\n", "cell B4"),
        ("x,y\n1,2\n2,3\n3o,4\n", "cell A4"),
        ("x,y\n1,2\n#DIV/0!,3\n3,4\n", "cell A3"),
        ("x,y\n1,2\nn/a,n/a\n3,4\n4,5\n", "cell A3"),
        ("x,y\n1,2\n2,NaN\n3,4\n", "cell B3"),
        ("x,y\n1,2\n2,1e999\n3,4\n", "cell B3"),
        ("x,y\n1,2\n2,1_0\n3,4\n", "cell B3"),
        ("x,y\n1,2 mg\n2,3 mg\n3,4 g\n", "cell B2"),
        ("dose,mass\n1,2 mg\n2,3 mg\n3,4 g\n", "such as '2 mg'"),
        ("day,mass\n03.05.2024,2\n04.05.2024,3\n", "too few columns of numbers.*dates"),
        ("1,2,3,4\n2,4,6,9\n", "transpose"),
        ("x;y\n1;2,5\n2;3.5\n3;4,5\n", "cell B3"),
        ("x;y\n1;1,250\n2;2,500\n", "cell B2.*--decimal"),
        ("x;y\n1;750\n2;1.500\n", "cell B3.*--decimal"),
        ("x,y\n1,900\n2,1,200\n3,950\n", "row 3 has 3 cells"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", "row 2 has 4 cells"),
        ("x z y\n1 2 3\n2 4\n3 4 5\n", "row 3 has 2 cells"),
        ('x,y\n1,2\n2,"3\n3,4\n', "line 3 is never closed"),
        ("p,q,r\n1,2,3\n2,3,5\n", '--column x=COLUMN.*A "p", B "q", C "r"'),
        ("x,y,y\n1,2,3\n2,3,5\n", "which column is y"),
        ("x,y\n1,2\n2,3\n\nx,y\n5,6\n6,7\n7,9\n", "--rows from 2-3, 6-8"),
        ("x,y\n1,2\nlost,spilt\n5,6\n6,7\n", "text in row 3"),
        ("x\ty\n1\t750\n2\t1.500\n", "cell B3.*--decimal"),
        ("1," * 2001, "limit of 2000 columns"),
        ("x,y\n", "no rows of numbers"),
        ("", "no rows of numbers"),
    ],
)
def test_what_cannot_be_read_for_certain_gets_a_message(read, content, message):
    with pytest.raises(DeriveError, match=message):
        read(content)


RUNS = "run,T,p (bar),q\nA,300,1,2\nA,300,2,3\nB,310.0,3,5\nB,310.0,4,7\n"
PQ = {"x": "p", "y": "q"}


@pytest.mark.parametrize(
    ("content", "choices", "expected"),
    [
        (RUNS, {"columns": PQ, "where": {"run": "b"}}, [[3, 4], [5, 7]]),
        (RUNS, {"columns": {"x": "C", "y": 4}, "where": {"T": 310}}, [[3, 4], [5, 7]]),
        (RUNS, {"columns": {"x": "p (bar)", "y": "Q"}, "rows": "2,4-"}, [[1, 3, 4], [2, 5, 7]]),
        ("x,y\n1,2\n2,3\n\ny,x\n5,6\n6,7\n", {"rows": "6-7"}, [[6, 7], [5, 6]]),
        ("x,y\n1,2\n2,lost\n3,4\n", {"rows": "2,4"}, [[1, 3], [2, 4]]),
        ("x;y\n1;1,250\n2;2,500\n", {"decimal": "comma"}, [[1, 2], [1.25, 2.5]]),
        ("x;y\n1;1,250\n2;2,500\n", {"decimal": "point"}, [[1, 2], [1250, 2500]]),
        ("x;y\n0,5;1,250\n2;2,500\n", {}, [[0.5, 2], [1.25, 2.5]]),
        ("x;y\n0,5;750\n2;2.500\n", {}, [[0.5, 2], [750, 2500]]),
        ("x,w,y\n1,1,2\n2,0,3\n3,,4\n4,2,5\n", {"weights": "w"}, [[1, 4], [2, 5]]),
    ],
)
def test_choices(read, content, choices, expected):
    assert columns(read(content, **choices)) == expected


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"columns": {"x": "z"}}, "no column 'z'"),
        ({"columns": {"x": "p", "y": "C"}}, "chosen for both x and y"),
        ({"columns": {"z": "p"}}, "are x, y, and not z"),
        ({"columns": PQ, "where": {"run": "C"}}, "'A', 'B'"),
        ({"rows": "5-2"}, "3-10"),
        ({"rows": "50-"}, "rows 2-5"),
        ({"sheet": 2}, "only a workbook"),
        ({"columns": PQ, "sigma": [1, 0, 1, 1]}, "row 2.*positive"),
        ({"columns": PQ, "sigma": [1, 1]}, "2 values for 4 rows"),
        ({"columns": PQ, "sigma": "T", "weights": "T"}, "not both"),
    ],
)
def test_bad_choices(read, choices, message):
    with pytest.raises(DeriveError, match=message):
        read(RUNS, **choices)


@pytest.mark.parametrize(
    ("header", "symbol", "unit"),
    [
        ("[S] (mM)", "[S]", "mM"),
        ("λ/nm", r"\lambda", "nm"),
        ("C₀ [mg/L]", "C_0", "mg/L"),
        ("$C_{e}$, mg/L", "C_e", "mg/L"),
        ("t in s", "t", "s"),
    ],
)
def test_headers_name_predictors_and_give_units(read, header, symbol, unit):
    sample = read(f"v;z;{header}\n1;0;2\n3;0;4\n", model=f"v = a {symbol} + b")
    assert (columns(sample), sample.predictors[0].unit) == ([[2, 4], [1, 3]], unit)


def test_a_unit_is_not_taken_for_a_parameter(read):
    sample = read("time,height\ns,m\n1,2\n3,4\n", model="y = m x + b")
    assert [(s.symbol, s.unit) for s in sample.predictors] == [("x", "s")]


@pytest.mark.parametrize(("delimiter", "mark"), [",.", ";,", " ."])
def test_a_long_table_is_read_exactly_and_its_middle_is_checked(read, delimiter, mark):
    values = np.random.default_rng(1).normal(size=(20000, 2))
    lines = [f"{x!r}{delimiter}{y!r}".replace(".", mark) for x, y in values.tolist()]
    assert columns(read("\n".join([*lines[:9000], "", *lines[9000:]]))) == values.T.tolist()
    lines[12345] += "?"
    with pytest.raises(DeriveError, match="cell B12346"):
        read("\n".join(lines))


def test_the_end_of_a_long_table_is_found(read):
    table = "id,x,y\n" + "a,1,2\n" * 3000
    assert len(read(table + "Total,3000,6000\n" + ",,\n" * 3000).rows) == 3000
    with pytest.raises(DeriveError, match="limit of 1000 rows below"):
        read(table + "a remark\n" * 3000)


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_with_notes_and_an_offset_table(tmp_path):
    table = [["Assay"], ["volume", None, 5], [], [None, "t", 0.5, 0.25]]
    table += [[None, x, 9, y] for x, y in zip([1, "2.5", 4], Y, strict=True)]
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=table)
    sample = load("line", path, choices=Choices({"x": "B", "y": "0.25"}))[1]
    assert (columns(sample), sample.rows.tolist()) == ([X, Y], [5, 6, 7])


def test_a_choice_of_sheets_is_not_guessed(tmp_path):
    path = workbook(tmp_path / "a.xlsx", one=[[1, 2], [3, 4]], two=[[5, 6], [7, 8]])
    with pytest.raises(DeriveError, match="--sheet: one, two"):
        load("line", path)
    for sheet in ("Two", 2):
        assert columns(load("line", path, choices=Choices(sheet=sheet))[1]) == [[5, 7], [6, 8]]


def test_a_number_that_a_spreadsheet_turned_into_a_date_is_named(tmp_path):
    rows = [["x", "y"], [1, 2], [2, datetime.date(2024, 5, 1)], [3, 4]]
    with pytest.raises(DeriveError, match="cell B3"):
        load("line", workbook(tmp_path / "a.xlsx", data=rows))


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_missing_and_broken_files(tmp_path, name):
    with pytest.raises(DeriveError, match="No such file"):
        load("line", tmp_path / name)
    (tmp_path / name).write_bytes(bytes(range(256)) * 9)
    with pytest.raises(DeriveError, match=name):
        load("line", tmp_path / name)


@pytest.mark.parametrize(
    "data",
    [
        {"y": Y, "x": X},
        {"dose": np.float32(X), "signal": tuple(Y)},
        {"x": ["1", "2.5", "4"], "y": iter(Y)},
        pd.DataFrame({"name": list("abc"), "x (s)": X, "y": Y}, index=[7, 8, 9]),
        pd.DataFrame({"x": X, "y": Y}).convert_dtypes(),
        np.rec.fromarrays([Y, X], names="y,x"),
    ],
)
def test_columns_in_memory(data):
    assert columns(load("line", data)[1]) == [X, Y]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": X, "y": [1, np.nan, 3]}, r"y, row 2 \(index 1\): nan"),
        ({"p": X, "q": [np.nan, np.nan, 3]}, "q, row 1"),
        ({"x": [1, 2, None], "y": Y}, "x, row 3"),
        ({"x": np.ma.masked_equal(X, 4), "y": Y}, "x, row 3"),
        ({"x": X, "y": [1j, 2, 3]}, "y, row 1"),
        ({"x": X, "y": [1, 2]}, "x has 3, y has 2"),
        ({"x": 1, "y": Y}, "x is not a column"),
        ({"x": [], "y": []}, "no rows"),
        ([X, Y], "data is a path"),
    ],
)
def test_bad_columns_in_memory(data, message):
    with pytest.raises(DeriveError, match=message):
        load("line", data)
