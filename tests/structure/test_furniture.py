import pytest

from kbbench.model.document import Block, Document, Locator, Page, Style
from kbbench.structure.sections import Sections
from tests.support.typeset import NEW_PAGE, SUBJECTS, bold, prose, recover, sentences, text, texts, tree, typeset


def pages(*openings):
    story = [part for n, opening in enumerate(openings) for part in (*opening, prose(n), prose(n + 1), NEW_PAGE)]
    return story[:-1]


def handbook():
    return typeset(pages(*[()] * 5), header=lambda _: "Harbour Handbook", footer=lambda n: f"Issue 3, page {n + 40}")


@pytest.mark.parametrize("parser", ["layout", "pypdf"])
def test_running_lines_are_labelled_and_the_printed_number_is_kept_beside_the_physical(parser):
    document = recover(handbook(), parser)
    body = " ".join(block.text for block in document.blocks if block.kind != "furniture")
    assert "Handbook" not in body
    assert "Issue" not in body
    assert body.count("inspected every spring") == 10
    assert [(page.number, page.label) for page in document.pages] == [(n, str(n + 40)) for n in range(1, 6)]


def test_furniture_and_labels_can_be_switched_off():
    assert texts(recover(handbook(), furniture=False), "furniture") == []
    assert {page.label for page in recover(handbook(), page_labels=False).pages} == {None}


def test_labels_keep_their_form():
    labels = ["ii", "iii", "1", "2", "F-1", "F-2"]
    document = recover(typeset(pages(*[()] * 6), footer=lambda n: f"- {labels[n - 1]} -"))
    assert [page.label for page in document.pages] == labels


def test_a_header_that_names_its_section_is_furniture_even_where_it_appears_once():
    names = ["Berths"] * 4 + ["Fuel"] + ["Tides"] * 3
    document = recover(typeset(pages(*[()] * 8), header=lambda n: names[n - 1]))
    assert texts(document, "furniture") == names


def test_a_title_shared_by_several_slides_stays_a_heading():
    titles = ["Tides", "Fees", "Fees", "Fees", "Fees", "Plans"]
    assert tree(recover(typeset(pages(*([bold(title, 24)] for title in titles))))) == titles


def test_a_title_repeated_above_its_later_pages_is_a_heading_once():
    titles = ["Balance Sheet", "Cash Flows", *["Notes to the Accounts"] * 4, "Outlook", "Officers", "Offices"]
    document = recover(typeset(pages(*([bold(title)] for title in titles))))
    assert tree(document) == list(dict.fromkeys(titles))


def test_headings_that_count_along_with_the_pages_are_not_page_numbers():
    titles = [f"Step {n}" for n in range(1, 5)]
    assert tree(recover(typeset(pages(*([bold(title)] for title in titles))))) == titles


def test_a_sentence_that_ends_several_pages_is_content():
    closing = "See the notes that accompany this statement."
    story = [
        part
        for n in range(8)
        for part in (prose(n), text(closing if n < 3 else f"The {SUBJECTS[n]} is shut."), NEW_PAGE)
    ]
    assert texts(recover(typeset(story[:-1])), "furniture") == []


def test_identical_pages_keep_their_text():
    document = recover(typeset([text("Admit one to the ferry"), NEW_PAGE] * 3))
    assert texts(document, "furniture") == []


def test_a_title_in_the_place_of_a_running_title_is_kept():
    titles = ["Balance Sheet", "Cash Flows", *["Notes to the Accounts"] * 6, "Outlook"]
    blocks = [
        Block(kind="paragraph", text=words, style=style, locators=(Locator(page=page, box=(50, top, 500, top + 10)),))
        for page, title in enumerate(titles, 1)
        for words, style, top in ((title, Style(size=10, bold=True), 30), (2 * sentences(page), Style(size=10), 60))
    ]
    sheets = tuple(Page(number=n, width=612, height=792) for n in range(1, 10))
    assert tree(Sections().recover(Document(blocks=tuple(blocks), pages=sheets))) == list(dict.fromkeys(titles))
