from pathlib import Path
from shutil import which

import matplotlib
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from tests.support.pdfs import HARBOUR, HEIGHT, ORCHARD, Pdf, body, read

BOLD, PLAIN = "Helvetica-Bold", "Helvetica"


def kinds(document):
    return [block.kind for block in document.blocks]


def test_a_change_of_type_starts_a_block_with_its_own_style():
    document = read(Pdf().text(72, 188, "Opening hours", BOLD, color="red").prose(72, 200, HARBOUR))
    heading, text = (block.style for block in document.blocks)
    assert body(document) == ["Opening hours", HARBOUR]
    assert (heading.bold, heading.color, heading.font, heading.size) == (True, "#ff0000", BOLD, 10)
    assert (text.bold, text.lines) == (False, 3)


@pytest.mark.parametrize("pitch", [12, 24])
def test_paragraphs_part_at_a_wider_gap_whatever_the_leading(pitch):
    page = Pdf().prose(72, 200, HARBOUR, pitch=pitch).prose(72, 200 + 3.7 * pitch, ORCHARD, pitch=pitch)
    assert body(read(page)) == [HARBOUR, ORCHARD]


def test_a_run_in_heading_is_measured():
    spans = ("4.3 ", PLAIN, 10, 0), ("Late fees.", BOLD, 10, 0), (" They are due within ten days.", PLAIN, 10, 0)
    (block,) = read(Pdf().spans(72, 200, *spans)).blocks
    assert block.text[: block.style.lead] == "4.3 Late fees."


def test_an_underlined_opening_is_measured():
    page = Pdf().text(72, 200, "Late fees. They are due within ten days.")
    page.canvas.line(72, HEIGHT - 201.5, 113, HEIGHT - 201.5)
    (block,) = read(page).blocks
    assert block.text[: block.style.lead] == "Late fees."


def test_list_items_keep_their_markers_and_wrapped_lines():
    page = Pdf().text(72, 200, "•").prose(90, 200, HARBOUR, 80).text(72, 236, "(b)").prose(90, 236, ORCHARD, 80)
    document = read(page)
    assert body(document) == [f"• {HARBOUR}", f"(b) {ORCHARD}"]
    assert kinds(document) == ["list_item", "list_item"]


def test_a_number_that_wraps_to_the_start_of_a_line_opens_no_item():
    lines = ["The buyer shall pay each invoice in full within thirty", "(30) days of the date on which it is received."]
    assert body(read(Pdf().lines(72, 200, lines))) == [" ".join(lines)]


def test_contents_lines_stay_apart():
    page = Pdf()
    for i, title in enumerate(["Opening hours of the office", "Berths and pilots"]):
        page.text(72, 200 + 12 * i, title).text(500, 200 + 12 * i, str(i + 4))
    assert body(read(page)) == ["Opening hours of the office 4", "Berths and pilots 5"]


def test_code_keeps_its_lines_and_indents():
    code = ["def berth(ship):", "    size = ship.length", "", "    return size // 10"]
    document = read(Pdf().prose(72, 200, HARBOUR).lines(72, 260, code, font="Courier"))
    assert (document.blocks[1].kind, document.blocks[1].text) == ("code", "\n".join(code))


def test_a_typewritten_page_is_not_code():
    document = read(Pdf().prose(72, 200, HARBOUR, 70, font="Courier"))
    assert (kinds(document), body(document)) == (["paragraph"], [HARBOUR])


def test_a_footnote_is_a_block_of_its_own():
    page = Pdf().prose(72, 200, HARBOUR).spans(72, 680, ("1", PLAIN, 5, 3), ("Except on holidays.", PLAIN, 8, 0))
    note = read(page).blocks[-1]
    assert (note.kind, note.text) == ("footnote", "1 Except on holidays.")


def test_a_picture_is_a_figure_in_its_place():
    page = (
        Pdf()
        .prose(72, 200, HARBOUR)
        .prose(72, 420, ORCHARD)
        .picture(Image.new("RGB", (8, 8), "teal"), 72, 260, 200, 120)
    )
    document = read(page)
    assert kinds(document) == ["paragraph", "figure", "paragraph"]
    assert document.blocks[1].locators[0].box == (72, 260, 272, 380)


def test_a_chart_is_a_figure_with_its_labels():
    page = Pdf().prose(72, 200, HARBOUR).text(150, 300, "Tides", size=7)
    for i in range(12):
        page.canvas.circle(100 + 12 * i, HEIGHT - 280 - 6 * i, 8)
    figure = read(page).blocks[-1]
    assert (figure.kind, figure.text) == ("figure", "Tides")


def test_a_filled_form_gives_values_with_their_labels():
    page = Pdf().text(72, 200, "Vessel name:").text(92, 240, "Pilot needed").text(92, 260, "Tug needed")
    form = page.canvas.acroForm
    form.textfield(name="f1", value="Sea Wren", x=140, y=HEIGHT - 204, width=150, height=16)
    form.checkbox(name="f2", checked=True, x=72, y=HEIGHT - 242, size=12)
    form.checkbox(name="f3", checked=False, x=72, y=HEIGHT - 262, size=12)
    form.choice(name="f4", tooltip="Berth", value="East", options=["West", "East"], x=72, y=400, width=90, height=16)
    form.textfield(name="f5", value="hunter2", fieldFlags="password", x=72, y=300, width=150, height=16)
    document = read(page)
    assert body(document) == ["Vessel name: Sea Wren", "[x] Pilot needed", "[ ] Tug needed", "Berth: East"]
    assert set(kinds(document)) == {"form_field"}


def test_a_browsers_tagged_pdf_gives_declared_headings():
    if not which("chromium"):
        pytest.skip("needs chromium to print a tagged PDF")
    html = (
        f"""<style>h1, h3 {{font: inherit}}</style><h1>Harbour</h1><p>{HARBOUR}</p><h3>Orchard</h3><p>{ORCHARD}</p>"""
    )
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=which("chromium")).new_page()
        tab.set_content(html)
        data = tab.pdf(tagged=True)
    found = [(block.text, block.level) for block in read(data).blocks]
    assert found == [("Harbour", 1), (HARBOUR, None), ("Orchard", 3), (ORCHARD, None)]


def test_a_displayed_formula_is_a_block_and_a_symbol_in_a_sentence_is_not():
    pdfmetrics.registerFont(TTFont("cmmi10", Path(matplotlib.get_data_path(), "fonts/ttf/cmmi10.ttf")))
    page = Pdf().prose(72, 200, HARBOUR)
    page.spans(250, 260, ("F", "cmmi10", 10, 0), (" = ", PLAIN, 10, 0), ("ma", "cmmi10", 10, 0)).text(520, 260, "(1)")
    page.spans(72, 300, ("The mass ", PLAIN, 10, 0), ("m", "cmmi10", 10, 0), (" is that of the hull.", PLAIN, 10, 0))
    document = read(page)
    assert body(document) == [HARBOUR, "F = ma (1)", "The mass m is that of the hull."]
    assert kinds(document) == ["paragraph", "formula", "paragraph"]


def test_each_of_many_fields_finds_its_own_label():
    page, places = Pdf(), [(40 + 135 * (i // 60), 60 + 11 * (i % 60)) for i in range(240)]
    for i, (x, y) in enumerate(places):
        page.text(x, y, f"Berth {i}:", size=6)
        page.canvas.acroForm.textfield(name=f"f{i}", value=f"v{i}", x=x + 35, y=HEIGHT - y - 2, width=30, height=8)
    assert sorted(body(read(page, tables=False))) == sorted(f"Berth {i}: v{i}" for i in range(240))
