from hypothesis import given, settings
from hypothesis import strategies as st

from kbbench.answerers.reading import statements, windows
from kbbench.inference import load_generator
from tests.support.answers import RESULTS


def test_a_table_row_becomes_a_sentence_with_its_column_names():
    assert statements(RESULTS)[:2] == ["Results, in millions of dollars", "Item: Revenue; 2023: 4,812; 2022: 4,390."]


def test_a_line_break_inside_a_sentence_does_not_end_it():
    assert statements("Claims must be\nfiled in June. Then wait.") == ["Claims must be filed in June.", "Then wait."]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text("ab1 .é中", min_size=1, max_size=200), max_size=8), st.integers(8, 64))
def test_windows_lose_no_text(pieces, limit):
    packed = windows(pieces, load_generator("google/flan-t5-base").tokenizer, limit)
    assert "".join(packed).replace(" ", "") == "".join(pieces).replace(" ", "")
