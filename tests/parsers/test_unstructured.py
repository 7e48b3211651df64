import shutil

import pytest

from kbbench.errors import MissingExtraError, ParseError
from kbbench.model.formats import File
from kbbench.parsers import unstructured as adapter
from kbbench.parsers.unstructured import Unstructured
from tests.support.samples import SCANNED, installed, pdf, sample

SCAN = File("scan.pdf", "pdf", pdf(("scan",)))
needs_ocr = pytest.mark.skipif(
    not (shutil.which("tesseract") and shutil.which("pdftoppm")), reason="needs Tesseract and Poppler"
)


@pytest.fixture(autouse=True)
def _unstructured():
    installed(Unstructured())


def test_an_empty_result_is_an_error():
    with pytest.raises(ParseError, match=r"scan\.pdf.*found no text.*auto"):
        Unstructured().read(SCAN)


@needs_ocr
@pytest.mark.parametrize("strategy", ["ocr_only", "auto"])
def test_a_scan_is_read_by_ocr(strategy):
    document = Unstructured(strategy=strategy).read(SCAN)
    (block,), (page,) = document.blocks, document.pages
    assert (block.text, page.status, page.lane) == (SCANNED, "ocr", "ocr_only")
    assert block.locators[0].box[:2] == pytest.approx((40, 136), abs=5)


def test_auto_reads_a_text_layer_without_ocr():
    assert Unstructured(strategy="auto").read(sample("pdf")).pages[0].lane == "fast"


def test_the_language_model_is_never_downloaded_unasked(monkeypatch):
    monkeypatch.setattr(adapter, "SPACY_MODEL", "a_model_that_is_not_installed")
    with pytest.raises(MissingExtraError, match="spacy download"):
        Unstructured().read(sample("pdf"))


@needs_ocr
def test_a_missing_layout_model_is_named_as_the_cause(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ParseError, match="layout model could not be loaded"):
        Unstructured(strategy="hi_res").read(sample("pdf"))


def test_a_table_element_becomes_a_grid():
    from unstructured.documents.elements import ElementMetadata, Table

    html = '<table><thead><tr><th colspan="2">Meals</th></tr></thead><tr><td>Lunch</td><td>12</td></tr></table>'
    element = Table("Meals Lunch 12", metadata=ElementMetadata(page_number=1, text_as_html=html))
    (table,) = Unstructured().adapt([element], sample("pdf"), "hi_res").blocks
    assert (table.rows, table.pages) == ((("Meals", "Meals"), ("Lunch", "12")), [1])
