import pytest

from outcrop.cli.learning import read_taxonomy
from outcrop.errors import InvalidArgument


def read(tmp_path, text):
    (path := tmp_path / "tree.txt").write_bytes(text.encode())
    return read_taxonomy(path)


def test_lines_may_come_in_any_order_and_as_any_editor_saves_them(tmp_path):
    text = "\ufeffclastic>gre\u0300s \r\n\r\n# a comment\r\n\trock > clastic > oil shale\r\nother"
    assert read(tmp_path, text) == {
        "rock": "",
        "clastic": "rock",
        "grès": "clastic",
        "oil shale": "clastic",
        "other": "",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [("a > c\nb > c", "line 2: 'c' is under both"), ("a > > c", "line 1"), ("label,parent\nc,a", "people > protest")],
)
def test_what_is_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(InvalidArgument, match=message):
        read(tmp_path, text)
