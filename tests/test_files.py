import io

import pytest

from derive import DeriveError
from derive.files import STDIN, as_path, read_text, write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("c (µM),Γ\n1,2\n", "utf-8"),
        ("c (µM),Γ\n1,2\n", "utf-8-sig"),
        ("c (µM),Γ\n1,2\n", "utf-16"),
        ("x,y\n1,2\n3,4\n", "utf-16-le"),
        ("T (°C),y\n1,2\n", "cp1252"),
        ("c (µM);Höhe\n1,5;2\n", "cp1252"),
        ("$a × b$", "cp1252"),
        ("Edad (años);Área (m²)\n1;2\n", "cp1252"),
        ("è,µg/m³\n1,2\n", "cp1252"),
        ("t (años);A (m²)\n1;2\n", "cp1252"),
        pytest.param("1,2\n" * 100_000 + "é", "utf-8", id="late accent"),
        ("", "ascii"),
    ],
)
def test_text_is_read_as_it_was_saved(tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(path, 10**6) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [(bytes(range(256)), "not a text"), (b"1" * (10**6 + 1), "limit of 1 MB")],
    ids=["binary", "large"],
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    (path := tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(DeriveError, match=f"a.txt: .*{message}"):
        read_text(path, 10**6)


def test_an_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "a.csv").write_text("data")
    (link := tmp_path / "b.csv").symlink_to(path)
    with pytest.raises(DeriveError, match="also an input"):
        write(link, "result", inputs=[path])
    assert path.read_text() == "data"


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "a.tex").mkdir()
    with pytest.raises(DeriveError, match="cannot write"):
        write(tmp_path / "a.tex", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["a.tex"]


@pytest.mark.parametrize(
    ("text", "encoding"), [("Stężenie", "cp1250"), ("時間", "cp932"), ("\ufeffΓ", "utf-8")]
)
def test_any_encoding_can_be_named(tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(path, 100, encoding) == text.lstrip("\ufeff")
    with pytest.raises(DeriveError, match="not ascii text"):
        read_text(path, 100, "ascii")
    with pytest.raises(DeriveError, match="unknown encoding"):
        read_text(path, 100, "western")


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"x,y\n")))
    with pytest.raises(DeriveError, match="limit"):
        read_text(STDIN, 2)
    assert read_text(STDIN, 100) == read_text(STDIN, 100) == "x,y\n"


def test_overwriting_keeps_the_mode(tmp_path):
    (path := tmp_path / "key.tex").write_text("old")
    path.chmod(0o600)
    write(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("name", [3, None, b"a.tex", "a\0.tex"])
def test_what_is_no_path_is_refused(name):
    with pytest.raises(DeriveError):
        as_path(name)
