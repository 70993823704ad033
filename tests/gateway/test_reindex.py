import pytest
from skimage import data

from outcrop.errors import AlreadyExists, InvalidArgument, NotFound
from outcrop.sample import rasters
from tests.support import as_file, picture


def test_search_answers_from_the_old_space_until_the_new_one_is_whole(quick, server):
    for seed in range(4):
        quick.add(as_file(picture(seed)), id=str(seed), labels=[f"label {seed}"], wait=False)
    quick.settle()
    before = list(quick.figures())
    packs = set(server.home.glob("store/collections/*/documents/*/*/*/*"))

    quick.reindex(spaces=["clip@2"])
    answered = 0
    while quick.status().next_spaces:
        assert len(quick.search(figure=before[0].id)) == 3
        answered += 1
    assert answered and quick.settle().spaces == ["clip@2"]
    assert [(f.id, f.labels) for f in quick.figures()] == [(f.id, f.labels) for f in before]
    assert quick.search(image=picture(2), limit=1)[0].figure.id == before[2].id
    assert len(packs - set(server.home.glob("store/collections/*/documents/*/*/*/*"))) == 4
    with pytest.raises(NotFound, match="no space"):
        quick.search("rock", spaces=["clip@1"])


def test_spaces_are_fused(quick):
    quick.reindex(spaces=["clip@1", "clip@centre"])
    for name, pixels in {"cat": data.chelsea(), "map": rasters.geological_map(0), "cup": data.coffee()}.items():
        quick.add(as_file(pixels, "JPEG"), id=name, wait=False)
    quick.settle()
    alone, fused = (quick.search(image=rasters.geological_map(1), spaces=s) for s in ([], ["clip@1", "clip@centre"]))
    assert fused[0].figure.document_id == "map"
    assert [hit.score for hit in fused] != [hit.score for hit in alone]


def test_another_taxonomy_gives_every_figure_another_kind(quick):
    quick.add(as_file(data.coffee(), "JPEG"), id="1")
    quick.reindex(taxonomy='[animal]\n[drink]\n[drink.espresso]\nlooks = ["a cup of espresso"]')
    quick.settle()
    assert [(figure.kind, figure.subkind) for figure in quick.figures({"kind": "drink"})] == [("drink", "espresso")]
    assert quick.classify(data.chelsea())[0].label == "animal"


@pytest.mark.parametrize(
    ("taxonomy", "cause"),
    [
        ("[map", "not valid TOML"),
        ("[map]", "two kinds"),
        ('[a]\nlooks = "x"\n[b]', "a.looks"),
        ("[a]\nlook = []\n[b]", "a.look "),
    ],
)
def test_a_wrong_taxonomy_names_its_fault(quick, taxonomy, cause):
    with pytest.raises(InvalidArgument, match=cause):
        quick.reindex(taxonomy=taxonomy)


def test_creating_a_collection_again_succeeds_only_with_the_same_settings(quick):
    quick.create_collection(spaces=["clip@1.0"])
    with pytest.raises(AlreadyExists):
        quick.create_collection(ocr=True)
