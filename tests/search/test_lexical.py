import pytest
from hypothesis import given
from hypothesis import strategies as st

from outcrop.search.lexical import figure_words, query_words
from outcrop.v1.resources_pb2 import Figure


def overlap(query, caption):
    words = figure_words(Figure(caption=caption, page=1), "")
    return len(query_words(query).keys() & words.keys()) / len(query_words(query))


@pytest.mark.parametrize(
    ("query", "caption"),
    [
        ("secao sismica", "Seção Sísmica"),
        ("seções", "uma seção"),
        ("the faults", "A fault"),
        ("anomalies", "ANOMALY"),
        ("flow", "\ufb02ow"),
        ("7-BR-12", "well 7\u2013BR\u201312-RJS"),
        ("7br12", "well 7-BR-12"),
        ("inversão", "inversa\u0303o"),
    ],
)
def test_a_word_matches_however_it_is_typed(query, caption):
    assert overlap(query, caption) == 1


def test_a_name_matches_better_than_its_parts_in_another_order():
    assert overlap("7-BR-12", "well 12-BR-7") <= 0.5


@given(st.text(max_size=200))
def test_any_caption_holds_all_of_its_own_words(text):
    assert query_words(text).keys() <= figure_words(Figure(caption=text), "").keys()


@pytest.mark.parametrize(
    ("query", "caption"),
    [
        ("sísmica", "Seismic section"),
        ("stratigraphic", "Coluna estratigráfica"),
        ("hidráulica", "Hydraulic conductivity"),
        ("Photomicrographie", "Fotomicrografia"),
        ("geology", "Geological map"),
    ],
)
def test_a_term_meets_its_cognate_and_counts_for_less_than_itself(query, caption):
    def score(text):
        own = figure_words(Figure(caption=text, page=1), "")
        return sum(weight * own.get(word, 0) for word, weight in query_words(query).items())

    assert score(query) > 2 * score(caption) > 0 == score("Garnet and granite in thin section")
