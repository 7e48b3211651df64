import pytest

from kbbench.answerers.wording import figures, missing_figures, sentences, terms


@pytest.mark.parametrize(
    ("claimed", "source", "agrees"),
    [
        ("$1577.00", "(1,577)", True),
        ("$1.6 billion", "1,577", True),
        ("$1.6bn", "$1,577 million", True),
        ("$2 million", "$2,000,000", True),
        ("forty-five days", "45", True),
        ("12,5 %", "12.5%", True),
        ("12.3%", "12.34%", True),
        ("07", "7", True),
        ("$1.6 million", "$1.6 billion", False),
        ("$1.7 billion", "1,577", False),
        ("577", "1,577", False),
        ("3", "2.7", False),
        ("12 m", "12,000", False),
        ("3.1.4", "3.1.5", False),
    ],
)
def test_a_figure_agrees_with_its_source_however_it_is_written(claimed, source, agrees):
    assert figures(claimed)
    assert (not missing_figures(figures(claimed), figures(source))) is agrees


def test_a_citation_stays_with_its_sentence():
    text = "It costs $7.50 at Alder Inc. in June. [1] It is due.[2] Pay it [3].\n1. Sign"
    assert sentences(text) == ["It costs $7.50 at Alder Inc. in June. [1]", "It is due.[2]", "Pay it [3].", "1. Sign"]


def test_terms_keep_negation_and_drop_the_rest_of_grammar():
    assert terms("The 30 claims aren't covered") == terms("claim not covering") != terms("claim covered")
