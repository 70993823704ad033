"""Search on the sample archive, and on a few pictures made for the case."""

import csv
import io

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

from outcrop.client import Between, Client, Near
from outcrop.errors import InvalidArgument, NotFound, UnreadableFile
from outcrop.sample import rasters
from tests.support import as_file, cosine, picture

KINDS = "map cross_section seismic well_log stratigraphic_column micrograph ternary_diagram stereonet chart".split()


@pytest.fixture(scope="module")
def archive(server, sample):
    with Client(server.address, collection="sample") as client:
        for number, file in enumerate(sorted(sample.iterdir())):
            client.add(file, metadata={"year": 2000 + number, "owner": "=A1" if number else "Survey"}, wait=False)
        client.settle()
        yield client


def by_kind(archive, kind):
    return next(archive.figures({"kind": kind, "year": 2000}))


def test_each_figure_of_the_report_has_its_place_caption_and_kind(archive):
    figures = list(archive.figures({"year": 2000}))
    assert [(f.page, f.caption_label, f.kind) for f in figures] == [
        (n // 2 + 1, f"Figure {n + 1}", kind) for n, kind in enumerate(KINDS)
    ]
    assert figures[0].subkind == "geological_map"


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("geological map", "Figure 1"),
        ("seismic section with faults", "Figure 3"),
        ("BR-204", "Figure 3"),
        ("a triangle with dots", "Figure 7"),
        ("an espresso", "coffee-break"),
        ("xícara de café", "coffee-break"),
        ("lançamento de foguete", "launch-pad"),
        ("mapa geológico", "Figure 1"),
    ],
)
def test_words_find_the_picture_or_its_caption(archive, words, found):
    [hit] = archive.search(words, limit=1)
    assert found in hit.figure.caption_label + hit.figure.source


def test_a_well_name_is_found_in_captions_and_inside_figures(archive):
    assert {hit.figure.caption_label for hit in archive.search("7-BR-12", limit=2)} == {"Figure 1", "Figure 4"}


def test_an_example_may_be_bytes_an_array_or_a_pil_image(archive):
    other = rasters.seismic_section(seed=5)
    for image in (as_file(other), other, Image.fromarray(other)):
        assert archive.search(image=image, limit=1)[0].figure.kind == "seismic"


def test_a_region_finds_its_figure_and_says_where(archive):
    source, region = by_kind(archive, "micrograph"), (0.5, 0.1, 0.9, 0.5)
    whole = Image.open(io.BytesIO(archive.image(source.id)))
    fragment = whole.crop(np.multiply(region, whole.size * 2).round().astype(int).tolist())
    for query in (
        {"figure": source.id, "region": region},
        {"image": whole, "region": region},
        {"image": fragment, "region": (0, 0, 1, 1)},
        {"image": fragment},
    ):
        best, second = archive.search(**query, limit=2)
        assert (best.figure.id, best.match) == (source.id, pytest.approx(region, abs=0.02))
        assert (second.match is not None) == ("region" in query)


def test_pages_filters_and_groups_agree_with_the_whole_ranking(archive):
    def ids(**options):
        return [hit.figure.id for hit in archive.search("layers of rock", **options)]

    everything = archive.search("layers of rock", limit=100)
    assert len(everything) == 13
    assert [hit.score for hit in everything] == sorted((hit.score for hit in everything), reverse=True)
    assert [found for start in range(0, 15, 3) for found in ids(limit=3, offset=start)] == ids(limit=100)
    assert ids(where={"year": Between(2001, 2002)}) == [
        h.figure.id for h in everything if h.figure.metadata["year"] in (2001, 2002)
    ]
    grouped = [hit.figure.document_id for hit in archive.search("layers of rock", per_document=2)]
    assert len(grouped) == 6 and grouped[0] == grouped[1]


def test_feedback_moves_the_ranking(archive):
    start = by_kind(archive, "chart").id
    before = [hit.figure.id for hit in archive.search(figure=start, limit=20)]
    after = [hit.figure.id for hit in archive.search(figure=start, good=[before[-1]], bad=[before[0]], limit=20)]
    assert start not in before and before[0] not in after
    assert after.index(before[-1]) < 3


def test_a_search_can_keep_to_the_examples_kind(archive):
    assert {hit.figure.kind for hit in archive.search(image=data.chelsea(), within="kind")} == {"photo"}


@pytest.mark.parametrize(
    ("query", "error", "cause"),
    [
        ({"text": "  "}, InvalidArgument, "empty"),
        ({"text": "x" * 2001}, InvalidArgument, "limit is 2,000"),
        ({"image": picture(0), "region": (0, 0, 1.2, 1)}, InvalidArgument, "outside the image"),
        ({"image": picture(0), "region": (0.5, 0, 0.5, 1)}, InvalidArgument, "empty"),
        ({"text": "map", "region": (0, 0, 1, 1)}, InvalidArgument, "needs an example"),
        ({"image": b""}, UnreadableFile, "empty"),
        ({"figure": "nothing"}, NotFound, "no figure"),
        ({"text": "map", "spaces": ["dinov2"]}, NotFound, "reindex --add"),
        ({"text": "map", "where": {"yaer": 1}}, NotFound, "no field 'yaer'.*year"),
        ({"text": "map", "where": {"year": "recent"}}, InvalidArgument, "holds numbers"),
        ({"text": "map", "where": {"owner": Between(1, 2)}}, InvalidArgument, "holds text"),
        ({"text": "map", "where": {"year": Near(0, 0, 1)}}, InvalidArgument, "area on the map"),
        ({"image": picture(0), "within": "lithology"}, NotFound, "no active classifier"),
    ],
)
def test_a_wrong_query_names_its_cause(archive, query, error, cause):
    with pytest.raises(error, match=cause):
        archive.search(**query)


def test_figures_are_counted_by_several_fields(archive):
    assert dict(archive.count("owner", "label")) == {("=A1", None): 4, ("Survey", None): 9}
    assert dict(archive.count("year", "kind", where={"kind": "map"})) == {(2000, "map"): 1}


def test_an_export_holds_full_pictures_and_metadata_that_stays_text(archive, tmp_path):
    hits = archive.search("geological map", limit=13)
    assert archive.export(tmp_path, hits) == 13
    rows = list(csv.DictReader(io.StringIO((tmp_path / "figures.csv").read_text("utf-8-sig"))))
    assert {row["owner"] for row in rows} == {"Survey", "'=A1"}
    for row, hit in zip(rows, hits, strict=True):
        assert (row["id"], row["caption"]) == (hit.figure.id, hit.figure.caption)
        assert Image.open(tmp_path / row["file"]).size == (hit.figure.width, hit.figure.height)


def test_copies_are_listed_and_collapsed(quick):
    large = rasters.geological_map(seed=1)
    quick.add(as_file(large), id="large")
    quick.add(as_file(np.array(Image.fromarray(large).reduce(2)), "JPEG", quality=60), id="small")
    quick.add(as_file(rasters.geological_map(seed=2)), id="other")
    assert [[figure.document_id for figure in group] for group in quick.duplicates()] == [["large", "small"]]
    assert sorted(len(hit.duplicate_ids) for hit in quick.search("map")) == [0, 1]
    assert len(quick.search("map", keep_duplicates=True)) == 3


def test_every_exif_orientation_and_a_transparent_background_give_one_vector(client):
    upright = Image.fromarray(picture(3, 224, 260))
    [expected] = client.embed(upright, space="clip@1")
    for orientation in range(1, 9):
        # Turning by the inverse stores the picture so that its tag turns it upright again.
        upright.getexif()[274] = {6: 8, 8: 6}.get(orientation, orientation)
        (exif := Image.Exif())[274] = orientation
        file = as_file(np.array(ImageOps.exif_transpose(upright)), exif=exif)
        assert cosine(client.embed(file, space="clip@1"), expected) > 0.9999
    lines = np.zeros((224, 224, 4), np.uint8)
    lines[::20, :, 3] = 255
    assert (
        cosine(client.embed(as_file(lines), space="clip@1"), client.embed(255 - lines[..., 3], space="clip@1")) > 0.9999
    )


def test_the_edge_of_a_long_section_counts(quick):
    plain = np.full((224, 896, 3), 255, np.uint8)
    telling = plain.copy()
    telling[:, -224:] = np.array(Image.fromarray(data.coffee()).resize((224, 224)))
    quick.add(as_file(plain), id="1")
    quick.add(as_file(telling), id="2")
    best, other = quick.search("a cup of coffee")
    assert best.figure.document_id == "2" and best.score > other.score + 0.01


@pytest.mark.slow
def test_a_well_log_strip_is_indexed_to_its_end(quick):
    strip = np.full((36_861, 790, 3), 255, np.uint8)
    strip[-790:] = end = np.array(Image.fromarray(data.astronaut()).resize((790, 790)))
    quick.add(as_file(strip, compress_level=1), id="log")
    [hit] = quick.search(image=end, region=(0, 0, 1, 1))
    assert hit.match[1] > 0.97 and hit.score > 0.95
