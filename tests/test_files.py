import pytest

from derive import DeriveError
from derive.files import read_text, write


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
        ("Stężenie;Prędkość\n1;2", "cp1250"),
        ("Время (с);Скорость\n1;2\n", "cp1251"),
        ("時間,濃度\n1,2\n", "cp932"),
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
