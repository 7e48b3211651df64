import pytest

from kbbench.model.hyphens import BREAK, Spelling


@pytest.mark.parametrize(
    ("elsewhere", "broken", "expected"),
    [
        ("", "con|structed", "constructed"),
        ("they co-operate", "co|operate", "co-operate"),
        ("they cooperate", "co|operate", "cooperate"),
        ("", "Anglo|Saxon", "Anglo-Saxon"),
        ("", "pre|and post-war", "pre- and post-war"),
        ("", "risk|based", "risk-based"),
        ("its cash and its flow", "cash|flow", "cash-flow"),
        ("a set-off, or set|off", "write|down", "write-down"),
    ],
)
def test_the_document_shows_how_a_broken_word_is_spelt(elsewhere, broken, expected):
    texts = [text.replace("|", BREAK) for text in (elsewhere, broken)]
    assert Spelling(texts).mend(texts[1]) == expected
