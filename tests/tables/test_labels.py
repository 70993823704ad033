import os
from pathlib import Path

import pytest

from outcrop.errors import InvalidArgument
from outcrop.tables import Example, Labelled, read_dataset, read_labels
from outcrop.tables.files import walk


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [folder / name for name in names]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
        table = read_labels(tmp_path / "labels.csv", make(tmp_path, "a.jpg", "b.pdf"))
        return {path.name: entries for path, entries in table.rows.items()}, table.warnings

    return read


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na.jpg,map\na.jpg,01\na.jpg,map\n",
        "file,label\na.jpg,map; 01\n",
        'FILE;Labels\na.jpg;"map, 01"\n',
        "image,label 1,label 2,label 3\na.jpg,map,01,\n",
        "filename,class\na.jpg,map|01\n",
    ],
)
def test_several_labels_to_a_file(read, text):
    assert read(text) == ({"a.jpg": [Labelled(("map", "01"))]}, [])


def test_pages_groups_and_splits(read):
    rows, _ = read('file,label,page,group,split\nb.pdf,"sand, fine",3.0,007,Train\nb.pdf,map,12,,val\n')
    assert rows == {"b.pdf": [Labelled(("sand, fine",), 3, "007", "train"), Labelled(("map",), 12, None, "validation")]}


def test_letter_case_makes_no_new_class_and_rows_without_a_label_are_reported(read):
    rows, warnings = read("file,label\na.jpg,Shale\nc.jpg,shale\nd.jpg,shale\nb.pdf,\n")
    assert rows == {"a.jpg": [Labelled(("shale",))]}
    assert '"Shale" is read as "shale"' in warnings[0] and "line 5" in warnings[1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("file,rock\na.jpg,shale\n", 'no column "label"; beside the file, it has rock'),
        ("file,label,page\nb.pdf,map,0\n", 'line 2: "0" is not a page'),
        ("file,label,split\na.jpg,map,train\na.jpg,log,test\n", 'line 3: a.jpg is in the split "test"'),
    ],
)
def test_bad_labels_are_refused_with_their_cause(read, text, words):
    with pytest.raises(InvalidArgument, match=words):
        read(text)


def test_a_dataset_from_its_table(tmp_path):
    a, b = make(tmp_path, "x/a.jpg", "y/a.jpg")
    (tmp_path / "Labels.CSV").write_text("file;label;group\ny\\a.jpg;sand;g\nx\\a.jpg;shale;\nz.jpg;sand;\n")
    problems = []
    assert read_dataset(tmp_path, problems.append) == [Example(a, "shale"), Example(b, "sand", "g")]
    assert len(problems) == 1 and 'line 4: "z.jpg" matches no file' in problems[0]


def test_a_dataset_from_class_folders(tmp_path):
    a, b, loose, *_ = make(tmp_path, "sand/well 1/a.jpg", "shale/b", "c.jpg", "README.md", "sand/Thumbs.db")
    problems = []
    assert read_dataset(tmp_path, problems.append) == [Example(a, "sand"), Example(b, "shale")]
    assert len(problems) == 1 and str(loose) in problems[0]


def test_class_folders_inside_splits(tmp_path):
    a, b = make(tmp_path, "test/sand/a.jpg", "train/sand/b.jpg")
    assert read_dataset(tmp_path) == [Example(a, "sand", None, "test"), Example(b, "sand", None, "train")]


def test_a_folder_without_labels_is_explained(tmp_path):
    make(tmp_path, "a.jpg")
    with pytest.raises(InvalidArgument, match=r"no labels\.csv or class folders"):
        read_dataset(tmp_path)


def test_walking_is_sorted_absolute_and_free_of_litter_and_repeats(tmp_path, monkeypatch):
    wanted = make(tmp_path, "a/z.jpg", "b é.JPG", "c/d/e")
    make(tmp_path, "Thumbs.db", "a/._z.jpg", ".DS_Store", "~$x.docx", "__MACOSX/a.jpg", ".git/config")
    os.mkfifo(tmp_path / "pipe")
    monkeypatch.chdir(tmp_path)
    assert list(walk([Path("c/.."), "a/z.jpg", "Thumbs.db", "missing.pdf"])) == [*wanted, tmp_path / "missing.pdf"]


def test_walking_follows_links_without_looping(tmp_path):
    make(tmp_path, "root/z/a.jpg", "elsewhere/b.jpg", "private.jpg")
    links = {"root/alias": "root/z", "root/up": ".", "root/out": "elsewhere", "elsewhere/again": "elsewhere"}
    for link, target in (links | {"elsewhere/back": "root", "root/broken": "nothing"}).items():
        (tmp_path / link).symlink_to(tmp_path / target)
    found = [str(path.relative_to(tmp_path / "root")) for path in walk([tmp_path / "root"])]
    assert found == ["broken", "out/b.jpg", "z/a.jpg"]
