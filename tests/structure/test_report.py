import pytest

from kbbench.model.document import Block, Document, Locator, Page
from kbbench.structure.report import extraction_report
from tests.support.typeset import NEW_PAGE, bold, prose, recover, sentences, typeset


def on(page, text, kind="paragraph"):
    return Block(kind=kind, text=text, locators=(Locator(page=page),))


def test_a_clean_document_has_nothing_to_review():
    story = [bold("Berths", 16), prose(0), NEW_PAGE, bold("Visitors", 13), prose(1)]
    report = extraction_report(recover(typeset(story, footer=str)))
    assert (report.page_coverage, report.heading_depth, report.review) == (1, 2, ())
    assert report.characters == len("BerthsVisitors" + sentences(0) + sentences(1))
    assert (report.table_integrity, report.ocr_confidence) == (None, None)


def test_lost_unsure_and_garbled_pages_are_named():
    statuses = ["text", "blank", "unread", "text", "ocr", "ocr", "text", "text"]
    confidences = {5: 0.6, 6: 1.0}
    pages = tuple(Page(number=n, status=status, confidence=confidences.get(n)) for n, status in enumerate(statuses, 1))
    blocks = (on(1, "Fees"), on(5, "Fces"), on(6, "Fees"), on(7, "(cid:4)(cid:9) a"), on(8, "8", "furniture"))
    report = extraction_report(Document(blocks=blocks, pages=pages))
    assert [concern.pages for concern in report.review] == [(3, 4), (5,), (7,)]
    assert report.page_coverage == pytest.approx(4 / 6)
    assert report.ocr_confidence == pytest.approx(0.8)
    assert "could not be read (pages 3–4)" in str(report)


def test_table_integrity_is_the_share_with_no_sign_of_damage():
    grids = [[["Boat", "Fee"], ["Dinghy", "1,200"]], [["Boat", "Fee"], ["Dinghy", "1,200 1,300 1,450"]]]
    blocks = tuple(Block.table(rows, locators=(Locator(page=n),)) for n, rows in enumerate(grids, 1))
    report = extraction_report(Document(blocks=blocks, pages=(Page(number=1), Page(number=2))))
    assert report.table_integrity == 0.5
    assert [str(concern) for concern in report.review] == ["A table has several amounts in one cell (page 2)"]


def test_one_lost_page_in_a_thousand_does_not_read_as_all():
    document = Document(
        blocks=tuple(on(n, "Fees") for n in range(1, 1000)), pages=tuple(Page(number=n) for n in range(1, 1001))
    )
    assert "99% read" in extraction_report(document)._repr_html_()
