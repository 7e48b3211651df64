import pytest

from kbbench.structure.numbering import heading_number, settle


@pytest.mark.parametrize(
    ("line", "scheme", "parts", "title"),
    [
        ("4.3 Late fees", "1", (4, 3), "Late fees"),
        ("2. Fees", "1", (2,), "Fees"),
        ("2.0 Fees", "1", (2,), "Fees"),
        ("A.1 Proofs", "A.1", (1, 1), "Proofs"),
        ("PART IV", "part", (4,), ""),
        ("Item 7A. Market Risk", "item", (7,), "Market Risk"),
        ("ARTICLE TWO – TERM", "article", (2,), "TERM"),
        ("Chapter Twenty-Two", "chapter", (22,), ""),
        ("Section 10.02 Notices", "section", (10, 2), "Notices"),
        ("Appendix C: Tides", "appendix", (3,), "Tides"),
        ("(b) Costs", "(a)", (2,), "Costs"),
        ("(iv) Costs", "(i)", (4,), "Costs"),
        ("XIV. Results", "I.", (14,), "Results"),
        ("第十二章 总则", "章", (12,), "总则"),
        ("第二十条 总则", "条", (20,), "总则"),
    ],
)
def test_numbers_are_read(line, scheme, parts, title):
    number = heading_number(line)
    assert (number.scheme, number.parts, line[number.title_at :]) == (scheme, parts, title)


@pytest.mark.parametrize(
    "line", ["2019 was wet", "Parties agree", "Notes to the accounts", "3M Company", "part 2 of it"]
)
def test_other_openings_are_not_numbers(line):
    assert heading_number(line) is None


@pytest.mark.parametrize(("before", "scheme"), [("(h)", "(a)"), ("(b)", "(i)")])
def test_i_is_a_letter_only_after_h(before, scheme):
    assert settle({0: heading_number(f"{before} Text"), 1: heading_number("(i) Text")})[1].scheme == scheme
