import pytest

from kbbench.bench.quotes import share_found

QUOTE = "The supplier shall notify the buyer within thirty days of any change of control."


def test_spacing_case_punctuation_and_ligatures_are_ignored():
    assert share_found("The final fee is well-defined here.", ["THE ﬁnal fee|is well de-\nfined here"]) == 1


def test_a_part_counts_once_however_often_it_is_delivered():
    half = share_found(QUOTE, [QUOTE[:48]])
    assert 0.4 < half < 0.6
    assert share_found(QUOTE, [QUOTE[:48]] * 3) == half


def test_overlapping_pieces_add_up_to_the_whole():
    assert share_found(QUOTE, [QUOTE[:55], QUOTE[25:]]) == 1


@pytest.mark.parametrize(
    ("quote", "text", "share"),
    [
        ("1.5 %", "|A|1.5%|", 1),
        ("15", "In 2015 it rose", 0),
        ("15", "In 2015, 15 left", 1),
        ("营业收入", "本年营业收入增长", 1),
        ("--", "a -- b", 0),
    ],
)
def test_a_short_quote_is_found_whole_or_not_at_all(quote, text, share):
    assert share_found(quote, [text]) == share
