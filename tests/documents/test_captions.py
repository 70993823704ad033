import pytest
from hypothesis import given
from hypothesis import strategies as st

from outcrop.documents.captions import is_table_caption, may_open_caption, parse_label


@pytest.mark.parametrize(
    ("label", "rest"),
    [
        ("Figure 4-1", ": Location map"),
        ("Figure 14\u201112", " Block model"),
        ("FIGURE 7.2", " REGIONAL GEOLOGY"),
        ("Fig. 3", ". (a) Thin section"),
        ("Fig.3b", " | Detail"),
        ("Figure DR1", ". Concordia plots"),
        ("Figure A-2", ""),
        ("Figure 2", ". 3D view of the pit"),
        ("Figure 3", ". 2019 drilling"),
        ("Figure 1", " - 12 holes"),
        ("Figure No. 5", " Claims"),
        ("Supplementary Figure S4", ": Residuals"),
        ("Plate IV", ".\u2014Fossils"),
        ("Photograph 6", ": Core"),
        ("Figura 2. 3", ": Representações"),
        ("Figura 3", " \u2013 mapa geológico"),
        ("Fotografía 2", ". Afloramiento"),
        ("Planche 2", " : Coupe géologique"),
        ("Abb. 12", ": Bohrprofil"),
        ("Abbildung 5", " Übersicht"),
    ],
)
def test_caption_gives_its_label(label, rest):
    assert parse_label(label + rest) == label
    assert may_open_caption(label[:6])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Figure 3 shows the fault",
        "Figure 4-1 shows the fault",
        "Figure 3.2 shows the fault",
        "Figure 3 (a) shows the fault",
        "Figure 3, the fault",
        "Figure 3). The fault",
        "figure 3. The fault",
        "Figures 3 and 4",
        "Figura 3 mostra a falha",
        "Abbildung 3 zeigt die Störung",
        "Plate tectonics",
        "Map 1:50,000",
        "Table 3. Assays",
    ],
)
def test_other_text_has_no_label(text):
    assert parse_label(text) == ""


@pytest.mark.parametrize("text", ["Table 14-1: Resources", "Tabela 2 - Teores", "Tableau 3. Forages", "Cuadro 1 Leyes"])
def test_table_captions(text):
    assert is_table_caption(text)


@given(st.lists(st.integers(1, 99), min_size=1, max_size=3), st.sampled_from(".-"), st.text())
def test_any_title_after_a_colon_leaves_the_label_whole(numbers, joint, title):
    label = "Figure " + joint.join(map(str, numbers))
    assert parse_label(f"  {label}: {title}") == label
