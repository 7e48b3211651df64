import io

import pytest
from pypdf import PdfWriter

from kbbench.errors import KbbenchError
from kbbench.hub import model_folder
from kbbench.parsers.layout.sheets import read_sheet
from kbbench.parsers.layout.tables.cells import Table
from kbbench.parsers.layout.tables.model import TableModel
from kbbench.pdf_file import open_pdf
from tests.support.table_pages import BOLD_HEADER, THREE_RULES, flowed, grid_of, table

MODEL = "microsoft/table-transformer-structure-recognition"
ROWS = [
    ["Depot", "Vans", "Staff", "Cost"],
    ["Alder Road", "4", "12", "1,250"],
    ["Birch Lane", "7", "20", "2,480"],
    ["Cedar Park", "2", "5", "930"],
    ["Total", "13", "37", "4,660"],
]


@pytest.fixture(scope="module")
def data():
    try:
        model_folder(MODEL, "model.safetensors")
    except KbbenchError as error:
        pytest.skip(str(error))
    return flowed(table(ROWS, *THREE_RULES, BOLD_HEADER, colWidths=80))


def test_the_model_finds_the_cells_by_itself_on_a_turned_page(data):
    writer, turned = PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    writer.pages[0].rotate(90)
    writer.write(turned)
    with open_pdf(turned.getvalue()) as pdf:
        sheet = read_sheet(pdf, 1)
        found = TableModel(MODEL, pdf, sheet).recognise(Table(cells=[], header_rows=0, runs=sheet.runs)).block()
    assert [list(row) for row in found.rows] == ROWS
    assert found.header_rows == 1


def test_the_parser_takes_the_model_as_an_option(data):
    assert grid_of(data, table_model=MODEL) == ROWS


def test_a_model_of_another_kind_is_refused(data, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(KbbenchError, match="does not find rows and columns"):
        grid_of(data, table_model=str(tmp_path))
