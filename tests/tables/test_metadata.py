import csv
import subprocess
import sys
import unicodedata
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outcrop.errors import InvalidArgument
from outcrop.tables import read_metadata
from outcrop.values import Location

A, B = Path("/archive/cores/a.jpg"), Path("/archive/seção/b.jpg")
CLEAN = "file,well,depth\ncores/a.jpg,7-BR-12,1250.5\nseção/b.jpg,007,980\n"


@pytest.fixture
def read(tmp_path):
    def read(text, files=(A, B), **options):
        (tmp_path / "m.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_metadata(tmp_path / "m.csv", files, **options)

    return read


def column(*cells, heading="x"):
    return f"file;{heading}\n" + "".join(
        f"{name};{cell}\n" for name, cell in zip(("a.jpg", "b.jpg"), cells, strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("1250.5", "1.250,5"),
        "Core photos,,\nSource,Survey,\n\n" + CLEAN.replace("\n", "\n,,\n"),
        CLEAN.replace("file,well,depth", " File Name , WELL,Depth,,").replace("/", "\\"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("007", '"=""007"""'),
        CLEAN.replace("cores/a.jpg", "D:\\Backup\\Cores\\A.JPG").replace("seção/b.jpg", str(B)),
        CLEAN.replace("cores/a.jpg", "a.jpg").replace("seção/b.jpg", "B"),
        ",file,well,depth\n0,./cores/a.jpg,7-BR-12,1250.5\n1,archive/seção/b.jpg,007,980\n",
        CLEAN + CLEAN,
    ],
)
def test_a_table_as_people_save_it_is_the_same_as_a_clean_one(read, text):
    table = read(text)
    assert table.rows == {A: {"well": "7-BR-12", "depth": 1250.5}, B: {"well": "007", "depth": 980.0}}
    assert not table.unmatched and not table.warnings


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("12", "\u22123"), (12, -3)),
        (("1", "2,5"), (1.0, 2.5)),
        (("1,234", "1,234,567"), (1234, 1234567)),
        (("1\u00a0234,5", "1,5E-03"), (1234.5, 0.0015)),
        (("0.125", "1.250"), (0.125, 1.25)),
        (("007", "12"), ("007", "12")),
        (("12E3", "7-11-12"), ("12E3", "7-11-12")),
        (("12345678901234567890", "1"), ("12345678901234567890", "1")),
        (("NA", "BR"), ("NA", "BR")),
        (("3", "#DIV/0!"), (3, None)),
        (("n/a", "3"), (None, 3)),
        (("TRUE", "não"), (True, False)),
        (("01/02/2024", "13/02/2024"), (date(2024, 2, 1), date(2024, 2, 13))),
        (("1/2/2024", "2/13/2024"), (date(2024, 1, 2), date(2024, 2, 13))),
        (("01.02.2024", "2024/3/4"), (date(2024, 2, 1), date(2024, 3, 4))),
        (("3 de março de 1987", "Sept. 4th, 2001"), (date(1987, 3, 3), date(2001, 9, 4))),
        (("2024-01-02", "2024-01-02 1:05 PM"), (datetime(2024, 1, 2), datetime(2024, 1, 2, 13, 5))),
        (("2024-01-02T03:04:05Z", ""), (datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC), None)),
    ],
)
def test_a_column_has_one_type(read, cells, values):
    found = tuple(fields.get("x") for fields in read(column(*cells)).rows.values())
    assert found == values and list(map(type, found)) == list(map(type, values))


@pytest.mark.parametrize(
    ("cell", "hint", "value"),
    [
        ("1.234", "point", 1.234),
        ("1.234", "comma", 1234),
        ("01/02/2024", "mdy", date(2024, 1, 2)),
        ("1,234", "text", "1,234"),
    ],
)
def test_what_is_ambiguous_is_refused_until_the_heading_settles_it(read, cell, hint, value):
    with pytest.raises(InvalidArgument, match=f'line 2: "{cell}" in column "x" may be .* head the column'):
        read(column(cell, ""))
    assert read(column(cell, "", heading=f"X:{hint}")).rows[A] == {"x": value}


def test_the_rest_of_the_file_settles_a_number(read):
    assert read("file,x\na.jpg,1.234\n").rows[A]["x"] == 1.234
    assert read("file;x;y\na.jpg;1.234;0,5\n").rows[A]["x"] == 1234
    assert read("file;x;lat;lon\na.jpg;1,234;-22,912;-43,175\n").rows[A]["x"] == 1.234


def test_types_do_not_depend_on_the_files_added_or_on_a_total(read):
    table = read(column("1", "2,5") + "Total;about 3\n", files=[A])
    assert repr(table.rows[A]["x"]) == "1.0"


@pytest.mark.parametrize(
    ("cells", "heading", "words"),
    [
        (("3,5", "<0,5"), "x", "not a number"),
        (("1/2/65", "3/4/24"), "x", "four digits"),
        (("31973", "44259"), "date", "dates"),
    ],
)
def test_a_surprising_type_is_pointed_out(read, cells, heading, words):
    [warning] = read(column(*cells, heading=heading)).warnings
    assert words in warning


def test_coordinates_become_a_location(read):
    table = read("file;Location;Lat;Long\na.jpg;Rio;-22,5;-43.25\nb.jpg;Rio;22°30'S;43° 15' 0\" W\n")
    assert table.rows[A] == table.rows[B] == {"location": Location(-22.5, -43.25), "location_name": "Rio"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("file,x\n", "no rows"),
        ("a.jpg,1\n", 'no header with a column "file"'),
        (CLEAN.encode("cp1252"), "line 3: this is not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("file,x,X\na.jpg,1,2\n", 'two columns are named "x"'),
        ("file,x\na.jpg,sand, fine\n", 'line 2: "fine" is in column 3'),
        ('file,x\na.jpg,"5 inch\nb.jpg,3\n', "line 2: a quote is left open"),
        ("file,x\na.jpg,1\ncores/a.jpg,2\n", 'line 3: a.jpg has another "x" on line 2'),
        (column("13/01/2024", "01/13/2024"), "line 3: .* two ways"),
        ("file,lat,lon\na.jpg,7465000,680000\n", "line 2: .* not a latitude"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(read, text, words):
    with pytest.raises(InvalidArgument, match=words):
        read(text)


def test_rows_without_a_file_are_reported_by_line(read):
    table = read(
        'file,x\nb.jpg,"two\nlines"\n\nmissing.jpg,t\na.jpg,t\n,t\nother/b.jpg,t\n', [A, B, B.with_name("a.jpg")]
    )
    assert list(table.rows) == [B]
    assert [(row.line, row.name) for row in table.unmatched] == [
        (5, "missing.jpg"),
        (6, "a.jpg"),
        (7, ""),
        (8, "other/b.jpg"),
    ]
    assert "matches 2 files" in str(table.unmatched[1])


def test_a_path_beside_the_table_wins_and_is_not_given_to_a_namesake(read, tmp_path):
    beside, below = tmp_path / "a.jpg", tmp_path / "old/a.jpg"
    beside.touch()
    assert list(read("file,x\na.jpg,1\n", [below, beside]).rows) == [beside]
    assert not read("file,x\na.jpg,1\n", [below, B]).rows


def test_a_path_may_be_relative_to_an_added_folder(read):
    files = [A, Path("/archive/old/cores/a.jpg"), Path("/maps/m.png")]
    assert list(read("file,x\ncores/a.jpg,1\n", files, roots=[Path("/archive"), Path("/maps")]).rows) == [A]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.sampled_from(",;\t"),
    st.integers(-(10**14), 10**14),
    st.dates(date(1000, 1, 1)),
    st.floats(-1e6, 1e6),
    st.text('ab ,;"\nç', max_size=12),
)
def test_what_a_program_writes_comes_back(tmp_path_factory, delimiter, count, day, real, text):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    fields = {"count": count, "day": day, "real": real, "note": f"x{text}x"}
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [["file", *fields], ["a.jpg", *fields.values()], ["b.jpg", "", "", 0.5, ""]]
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert read_metadata(path, [A]).rows[A] == fields


def test_it_needs_nothing_beyond_the_light_client():
    code = (
        "import sys, outcrop.values; before = set(sys.modules); import outcrop.tables;"
        "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'outcrop'}"
