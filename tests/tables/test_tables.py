"""Tables as people save them give the numbers that were meant, or a message."""

import datetime
import zipfile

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
    "r row names": '"y"\t"x"\n"4"\t1200.5\t1\n"7"\t-3\t2.5\n"9"\t0.25\t4\n',
    "r row names, commas": '"y","x"\n"1",1200.5,1\n"2",-3,2.5\n"3",0.25,4\n',
    "r row names, unquoted": "y;x\n1;1200,5;1\n2;-3;2,5\n3;0,25;4\n",
    "r row names of text": "y\tx\nFiat\t1200.5\t1\nVolvo\t-3\t2.5\nSaab\t0.25\t4\n",
    "r, filtered": '"","dose","signal"\n"4",1,1200.5\n"7",2.5,-3\n"9",4,0.25\n',
    "a last column with no name": "y\tx\n1200.5\t1\t7\n-3\t2.5\t8\n0.25\t4\t9\n",
    "labels, and no last name": "name\tx\ty\na\t1\t1200.5\t7\nb\t2.5\t-3\t8\nc\t4\t0.25\t9\n",
    "unnamed remarks": "x\ty\n1\t1200.5\tok\n2.5\t-3\tok\n4\t0.25\tlate\n",
    "a hash in its own cell": "#\ty\tx\n1200.5\t1\n-3\t2.5\n0.25\t4\n",
    "a hash and spaces above tabs": "# y x\n1200.5\t1\n-3\t2.5\n0.25\t4\n",
    "a column called hash": "#,dose,signal\n1,1,1200.5\n2,2.5,-3\n3,4,0.25\n",
    "tabs and spaces": "y\tx  z\n1200.5\t1  7\n-3\t2.5  8\n0.25\t4  9\n",
    "a logger's three rows": ",y,x\n,W/m2,Deg C\n,Avg,Avg\na,1200.5,1\nb,-3,2.5\nc,0.25,4\n",
    "names and units behind hashes": "# y\tx\n# [m]\t[s]\n#\n1200.5\t1\n-3\t2.5\n0.25\t4\n",
    "origin": "y\tx\nmV\ts\nrun 2\tsample B\n1200.5\t1\n--\t2\n-3\t2.5\n0.25\t4\n",
    "origin, row labels": "Long Name\ty\tx\nUnits\tmV\ts\nComments\tfirst\t\n"
    "1\t1200.5\t1\n2\t-3\t2.5\n3\t0.25\t4\n",
    "origin, designations": "A(Y)\tB(X)\n1200.5\t1\n-3\t2.5\n0.25\t4\n",
    "pandas, saved twice": ",Unnamed: 0,dose,signal\n0,3,1,1200.5\n1,5,2.5,-3\n2,6,4,0.25\n",
    "pandas, two levels": ",y,x\n,mean,mean\nlot,,\na,1200.5,1\nb,-3,2.5\nc,0.25,4\n",
    "r, printed": "       y   x\n1 1200.5 1.0\n2   -3.0 2.5\n3   0.25 4.0\n",
    "pandas, printed": "       y   x\n0 1200.5 1.0\n1   -3.0 2.5\n2   0.25 4.0\n",
    "a date above and below": "2024-03-01\n" + BODY + "2024-03-02\n",
    "dates as names": "id,2024-03-01,2024-04-01\na,1,1200.5\nb,2.5,-3\nc,4,0.25\n",
    "joined files": 'x,y\n1,1200.5\n\ufeff"2.5",-3\n4,0.25\n',
    "pandas": ",dose,signal\n0,1,1200.5\n1,2.5,-3\n2,4,0.25\n",
    "errors beside": "dose,signal,SD\n1,1200.5,1\n2.5,-3,1\n4,0.25,2\n",
    "lettered standards": "id,x,y\nBlank,1,1200.5\nStd A,2.5,-3\nStd B,4,0.25\n",
    "a pupil called Max": "who,x,y\nAnn,1,1200.5\nBo,2.5,-3\nMax,4,0.25\n",
    "a maximum": "id,x,y\na,1,1200.5\nb,2.5,-3\nc,4,0.25\nMax,4,1200.5\nSD,1.5,694\n95% CI,3,9\n",
    "missing": "x,y\nNA,7\n1,1200.5\nNaN,NaN\n2.5,-3\n3,#N/A\n#DIV/0!,1\n4,0.25\n5,--\n",
    "mostly missing": "p,q\n" + "3,NA\n" * 5 + BODY,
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
        ("subtotal", "of the other rows: row 4"),
        ("statistics", "rows 5-6"),
        ("empty cells", "empty cell: rows 2, 4, 8."),
        ("missing", "(NA, NaN, #N/A, #DIV/0!, --): rows 2, 4, 6-7, 9."),
        ("a pupil called Max", "Kept as data"),
        ("r row names", "taken as row names"),
        ("errors beside", "--sigma C"),
        ("numeric header", "Row 2 is taken as the header"),
    ],
)
def test_what_is_left_out_or_assumed_is_reported(read, kind, note):
    assert note in " ".join(read(SAME[kind]).notes)


def test_a_total_without_a_label_is_pointed_out(read):
    assert "Row 5 is the sum" in read("x,y\n" + BODY + "7.5,1197.75\n").notes[0]


def test_columns_that_look_swapped_are_pointed_out(read):
    assert "x may be the right one" in read("c,time\n9,0\n7,5\n8,10\n4,15\n3,20\n").warnings[0]


def test_a_standard_that_one_number_makes_look_like_a_deviation_is_kept(read):
    assert len(read("id,x,y\nBlank,0,0.1\nStd A,2.5,9\nStd B,4,15\nQC,6,23\nQC,8,31\n").rows) == 5


def test_numbers_keep_the_digits_given(read):
    assert read("x;y\n1;1,50e-3\n2;1.200,0\n").response.typed == {0.0015: "1.50e-3", 1200: "1200.0"}


def test_x_and_y_come_before_a_name_in_the_wrong_case(read):
    assert columns(read("x,y,s\n1,2,9\n3,4,9\n", "michaelis-menten")) == [[1, 3], [2, 4]]


def test_a_clean_table_has_no_notes(read):
    assert read("x,y\n1,2\n\n3,4\n,\n").notes == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n2,about 3\n3,4\n", "cell B3 .*'about 3'"),
        ("x,y\n<1,2\n2,3\n3,4\n", "cell A2"),
        ("x,y\n1,2\n2,3\n3,n.d.\n", "cell B4"),
        ("x,y\n1,2\n2,①\n3,4\n", "cell B3"),
        ("x,y\n1,2\n2,½\n3,4\n", "cell B3"),
        ("x,y\n1,2\n2,inf\n3,4\n", "cell B3"),
        ("a\tb\n10\t1\t2\n20\t2\t3\n", "cannot tell which column"),
        (",a,b\n0,1,2\n10,2,3\n20,4,4\n", "cannot tell which column"),
        ("day,mass\n03/05/2024,2\n04/05/2024,3\n", "cell A2.*--dates dmy or mdy"),
        ("day,mass\n2024-02-28,2\n2024-02-30,3\n", "cell A3.*no date"),
        ("x,y\n1,2\n2,3\n3o,4\n", "cell A4"),
        ("x,y\n1,2\n2,1e999\n3,4\n", "cell B3"),
        ("x,y\n1,2\n2,1_0\n3,4\n", "cell B3"),
        ("x,y\n1,2 mg\n2,3 mg\n3,4 g\n", "cell B2"),
        ("dose,mass\n1,2 mg\n2,3 mg\n3,4 g\n", "such as '2 mg'"),
        ("1,2,3,4\n2,4,6,9\n", "transpose"),
        ("x;y\n1;2,5\n2;3.5\n3;4,5\n", "cell B3"),
        ("x;y\n1;1,250\n2;2,500\n", "cell B2.*--decimal"),
        ("x;y\n1;750\n2;1.500\n", "cell B3.*--decimal"),
        ("x,y\n1,900\n2,1,200\n3,950\n", "row 3 has 3 cells"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", "row 2 has 4 cells"),
        ("z\tx\ty\tw\n" + "1\t2\t3\t4\n" * 3 + "1 2\t3\t4\n", "row 5 has 3 cells"),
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
        ("id,x,y\na,1,2\nb,2,3\nSum,3,5\n", {"rows": "2-4"}, [[1, 2, 3], [2, 3, 5]]),
        ("id,x,y\na,1,2\nb,2,3\nSum,3,5\n", {"rows": "2-"}, [[1, 2], [2, 3]]),
        ("x,a,b\n1,2,3\n2,,5\n", {"columns": {"y": "a,b"}}, [[1, 1, 2], [2, 3, 5]]),
        ("x,a,b\n1,2,3\n2,4,5\n", {"columns": {"y": "B:C"}}, [[1, 1, 2, 2], [2, 3, 4, 5]]),
        ("t,y\n03/05/24,2\n04/05/24,3\n", {"dates": "mdy"}, [[0, 31], [2, 3]]),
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
        ({"rows": 5}, "rows is text"),
        ({"columns": ["p", "q"]}, "columns is a dict"),
        ({"encoding": "klingon"}, "unknown encoding"),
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
        ("Q smL/min", "Q", "smL/min"),
        ("V/mL", "V", "mL"),
    ],
)
def test_headers_name_predictors_and_give_units(read, header, symbol, unit):
    sample = read(f"v;z;{header}\n1;0;2\n3;0;4\n", model=f"v = a {symbol} + b")
    assert (columns(sample), sample.predictors[0].unit) == ([[2, 4], [1, 3]], unit)


def test_an_encoding_can_be_named(read):
    sample = read(("čas (s);výška (m)\n1;2\n3;4\n").encode("cp1250"), encoding="cp1250")
    assert sample.predictors[0].name == "čas"


@pytest.mark.parametrize(
    ("header", "cells", "expected", "unit"),
    [
        ("date", ["2024-02-28", "2024-03-01", "2025-03-01"], [0, 2, 367], "d"),
        ("date", ["28.02.2024", "01.03.2024", "02.03.2024"], [0, 2, 3], "d"),
        ("date", ["2/28/2024", "3/1/2024", "3/2/2024"], [0, 2, 3], "d"),
        ("date", ["28-Feb-24", "01-Mar-24", "02-Mar-24"], [0, 2, 3], "d"),
        ("month", ["2023-01", "2023-02", "2023-03"], [0, 31, 59], "d"),
        ("when", ["2024-03-01 23:59", "2024-03-02 00:01", "2024-03-02 1:00"], [0, 120, 3660], "s"),
        ("when", ["2024-03-31T01:00+01:00", "2024-03-31T03:00+02:00"], [0, 3600], "s"),
        ("date;time", ["01.03.2024;23:59:30", "02.03.2024;00:00:00,5"], [0, 30.5], "s"),
        ("time", ["23:58:00", "23:59:00", "00:01:00"], [0, 60, 180], "s"),
        ("time", ["11:30 AM", "12:30 PM", "1:30 PM"], [0, 3600, 7200], "s"),
        ("time (mm:ss)", ["0:30", "1:15", "61:00"], [0, 45, 3630], "s"),
        ("t", ["0 days 00:05:00", "1 days 00:00:00"], [300, 86400], "s"),
        ("elapsed", ["0:05:00", "25:00:00"], [300, 90000], "s"),
    ],
)
def test_dates_and_times_as_the_predictor(read, header, cells, expected, unit):
    sample = read(f"{header};mass\n" + "".join(f"{c};{k}\n" for k, c in enumerate(cells)))
    assert (sample.x[0].tolist(), sample.predictors[0].unit) == (expected, unit)
    assert f"x is in {'days' if unit == 'd' else 'seconds'}" in " ".join(sample.notes)


def test_dates_and_durations_in_a_data_frame():
    days = pd.Series(pd.to_datetime(["2024-02-28", None, "2024-03-01"]))
    assert columns(load("line", pd.DataFrame({"day": days, "y": X}))[1]) == [[0, 2], [1, 4]]
    spans = pd.to_timedelta([90, 150.5, 86401], "s")
    assert load("line", {"t": spans, "y": X})[1].x[0].tolist() == [90, 150.5, 86401]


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


def test_error_cells_are_named(tmp_path):
    rows = [["x", "y"], [1, 2], ["#N/A", "#N/A"], [2, "#DIV/0!"], [3, 4]]
    sample = load("line", workbook(tmp_path / "a.xlsx", data=rows))[1]
    assert sample.notes == ["Left out for a missing value (#N/A, #DIV/0!): rows 3-4."]


@pytest.mark.parametrize("names", [["x", "raw", "y"], ["time", "raw", "net"]])
def test_formulas_with_no_saved_value_are_named(tmp_path, names):
    rows = [names, *([k, k, f"=2*B{k}"] for k in range(2, 6))]
    with pytest.raises(DeriveError, match=r"=2\*B2 has no saved value"):
        load("line", workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=rows))


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_built(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, "note"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DeriveError, match="row 1048576 and column XFD"):
        load("line", tmp_path / "a.xlsx")


def test_so_is_one_in_an_open_document(tmp_path):
    gap = '<table:table-row table:number-rows-repeated="999999"/><table:table-row>'
    cells = '<table:table-cell table:number-columns-repeated="25"/>'
    cells += '<table:table-cell office:value-type="float" office:value="1"/>'
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as package:
        package.writestr("content.xml", f'<table:table table:name="S">{gap}{cells}')
    with pytest.raises(DeriveError, match="row 1000000 and column Z"):
        load("line", tmp_path / "a.ods")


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
        {"x": [*X, 5, None], "y": [*Y, np.nan, 6]},
        {"x": np.ma.masked_equal([*X, 9], 9), "y": [*Y, 1]},
        pd.DataFrame({"x": [*X, 5], "y": [*Y, None]}).convert_dtypes(),
        np.rec.fromarrays([Y, X], names="y,x"),
    ],
)
def test_columns_in_memory(data):
    assert columns(load("line", data)[1]) == [X, Y]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": X, "y": [1, np.inf, 3]}, r"y, row 2 \(index 1\): inf"),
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
