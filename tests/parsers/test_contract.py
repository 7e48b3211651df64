"""What every registered parser must do, in each format that it reads."""

import random
from dataclasses import replace

import pytest

from kbbench import stages
from kbbench.errors import ParseError
from kbbench.model.document import Document
from kbbench.model.formats import File
from tests.support.samples import FIRST, HEADING, LAST, SCANNED, installed, pdf, sample

WITHOUT_MODELS = {"docling": {"pipeline": "native"}}
PARSERS = {name: cls for name, cls in stages("parser").items() if not cls.__module__.startswith("test")}
every_format = pytest.mark.parametrize(
    ("parser", "file_type"),
    [(name, each) for name, cls in PARSERS.items() for each in cls.formats],
    indirect=["parser"],
)
every_pdf_parser = pytest.mark.parametrize(
    "parser", [name for name, cls in PARSERS.items() if "pdf" in cls.formats], indirect=True
)


@pytest.fixture
def parser(request):
    return installed(PARSERS[request.param](**WITHOUT_MODELS.get(request.param, {})))


def body(document, page=None):
    blocks = (block for block in document.blocks if block.kind != "furniture" and page in (None, *block.pages))
    return " ".join(" ".join(block.text for block in blocks).split())


@every_format
def test_all_text_comes_once_and_in_order(parser, file_type):
    document = parser.read(sample(file_type))
    assert body(document) == f"{HEADING} {FIRST} {LAST}"
    assert document.parser.startswith(parser.name)


@every_format
def test_equal_bytes_give_an_equal_document_that_can_be_stored(parser, file_type):
    file = sample(file_type)
    stored = parser.read(replace(file, name="another name")).model_dump_json()
    assert Document.model_validate_json(stored) == parser.read(file)


@every_format
@pytest.mark.parametrize("data", [b"", b" \n", b"\x89PNG\0\0" + random.Random(0).randbytes(3000)], ids=len)
def test_a_file_with_nothing_to_read_is_an_error_that_names_it(parser, file_type, data):
    with pytest.raises(ParseError, match=r"^report: \w"):
        parser.read(File("report", file_type, data))


@every_pdf_parser
def test_text_is_placed_on_its_physical_page(parser):
    document = parser.read(sample("pdf"))
    assert [(page.number, page.status) for page in document.pages] == [(1, "text"), (2, "blank"), (3, "text")]
    assert body(document, page=3) == LAST
    for left, top, right, bottom in (place.box for place in document.blocks[-1].locators if place.box):
        assert (left, right) == pytest.approx((40, 255), abs=8)
        assert 105 < top < bottom < 128


@every_pdf_parser
def test_a_scanned_page_is_read_or_flagged(parser):
    document = parser.read(File("mixed.pdf", "pdf", pdf(("first", "scan"))))
    assert (document.pages[1].status, body(document, page=2)) in [("unread", ""), ("ocr", SCANNED)]


@every_pdf_parser
def test_a_locked_file_needs_its_password(parser):
    file = File("locked.pdf", "pdf", pdf(password="sesame"))
    for wrong in (None, "wrong"):
        with pytest.raises(ParseError, match=r"locked\.pdf.*password"):
            parser.read(replace(file, password=wrong))
    assert FIRST in body(parser.read(replace(file, password="sesame")))


@every_pdf_parser
@pytest.mark.parametrize(
    "data", [pdf()[:300], pdf(("blank",)), b"<html>Not found</html>"], ids=["cut", "blank", "html"]
)
def test_a_broken_or_empty_pdf_is_not_a_success(parser, data):
    with pytest.raises(ParseError, match=r"bad\.pdf"):
        parser.read(File("bad.pdf", "pdf", data))


@every_pdf_parser
def test_other_formats_go_to_their_own_reader(parser):
    assert parser.read(sample("markdown")).blocks[0].level == 1
