import io
import json
import os
from pathlib import Path

import pytest

from kbbench.errors import ParseError
from kbbench.model.formats import File
from kbbench.parsers.docling import Docling
from tests.support.samples import FIRST, HEADING, installed, sample

LAYOUT_OUTPUT = Path(__file__).parents[3] / "shared" / "data" / "docling"


@pytest.fixture(autouse=True)
def _docling():
    installed(Docling())


def test_docx_keeps_levels_lists_and_tables():
    from docx import Document

    source = Document()
    source.add_heading("Handbook", 0)
    source.add_heading("Meals", 1)
    paragraph = source.add_paragraph("Claims are ")
    paragraph.add_run("never").bold = True
    paragraph.add_run(" paid in cash.")
    source.add_paragraph("Keep receipts", "List Number")
    table = source.add_table(3, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Limits"
    table.cell(1, 0).text, table.cell(1, 1).text, table.cell(2, 1).text = "Lunch", "12", "30"
    table.cell(2, 0).paragraphs[0].add_run("Dinner").bold = True
    source.save(buffer := io.BytesIO())
    document = Docling().read(File("handbook.docx", "docx", buffer.getvalue()))
    *text, table = document.blocks
    assert [(block.kind, block.level, block.text) for block in text] == [
        ("heading", 1, "Handbook"),
        ("heading", 2, "Meals"),
        ("paragraph", None, "Claims are never paid in cash."),
        ("list_item", None, "1. Keep receipts"),
    ]
    assert table.rows == (("Limits", "Limits"), ("Lunch", "12"), ("Dinner", "30"))
    assert (document.title, json.loads(document.native)["schema_name"]) == ("Handbook", "DoclingDocument")


def test_styled_runs_of_html_are_one_block():
    page = (
        "<h1>Café <i>rules</i></h1><p>Ask <b>first</b>, then <a href='/x'>claim</a>.</p><ul><li>A <b>big</b> bill</ul>"
    )
    blocks = Docling().read(File("page.html", "html", page.encode())).blocks
    assert [(block.kind, block.text) for block in blocks] == [
        ("heading", "Café rules"),
        ("paragraph", "Ask first, then claim."),
        ("list_item", "A big bill"),
    ]


def test_absurd_nesting_never_reaches_docling():
    with pytest.raises(ParseError, match="nested"):
        Docling().read(File("deep.html", "html", b"<div>" * 50_000))


def test_missing_layout_models_are_named_as_the_cause(tmp_path):
    with pytest.raises(ParseError, match=r"layout models could not be loaded.*native"):
        Docling(models=str(tmp_path)).read(sample("pdf"))


@pytest.mark.skipif(
    "DOCLING_ARTIFACTS_PATH" not in os.environ, reason="needs Docling's models at DOCLING_ARTIFACTS_PATH"
)
def test_the_layout_pipeline():
    heading, first, _ = Docling().read(sample("pdf")).blocks
    assert (heading.kind, heading.text, first.text) == ("heading", HEADING, FIRST)


@pytest.mark.skipif(not LAYOUT_OUTPUT.is_dir(), reason="needs saved output of Docling's layout pipeline")
@pytest.mark.parametrize("name", ["2305.03393v1-pg9", "multi_page", "redp5110_sampled"])
def test_real_layout_output_loses_nothing(name):
    from docling_core.types.doc import DoclingDocument

    converted = DoclingDocument.load_from_json(LAYOUT_OUTPUT / f"{name}.json")
    document = Docling().adapt(converted, File(name, "pdf", (LAYOUT_OUTPUT / f"{name}.pdf").read_bytes()))
    for item in converted.texts:
        assert any(item.text in block.text for block in document.blocks if item.prov[0].page_no in block.pages)
    kinds = [block.kind for block in document.blocks]
    assert kinds.count("table") == len(converted.tables)
    assert kinds.count("heading") == sum(item.label == "section_header" for item in converted.texts)
    assert all(place.box[1] < place.box[3] for block in document.blocks for place in block.locators)
