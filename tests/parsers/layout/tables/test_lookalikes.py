import pytest

from tests.support.table_pages import PROSE, Drawing, paragraph, parsed


def prose_columns(page):
    for x in (60, 230, 400):
        page.flow(x, 80, 150, paragraph(PROSE * 2, alignment=4))


def clauses(page):
    for i in range(5):
        page.text(60, 100 + 40 * i, f"4.{i + 1}")
        page.flow(130, 91 + 40 * i, 400, paragraph(PROSE))


def bullets(page):
    for i, item in enumerate(["Seals", "Bearings", "Filters", "Belts", "Hoses", "Clamps"]):
        page.text(60, 100 + 14 * i, "•")
        page.text(90, 100 + 14 * i, item)


def contents(page):
    for i, title in enumerate(["Scope", "Terms", "Fees", "Warranty", "Notices"]):
        page.row(100 + 14 * i, f"{i + 1}. {title} " + "." * 120, [str(3 * i + 2)], [500])


def signatures(page):
    for x, party in ((60, "Example Pumps Ltd"), (320, "Sample Water Co")):
        page.text(x, 100, party, font="Helvetica-Bold")
        for i, line in enumerate(["By: /s/ Signatory", "Name: Signatory", "Title: Director"], 1):
            page.text(x, 100 + 14 * i, line)


def equations(page):
    for i, formula in enumerate(["q = a + b", "p = q / h", "w = p * t"], 1):
        page.row(100 + 20 * i, formula, [f"({i})"], [540], x=250)


def chart(page):
    for i, tick in enumerate([80, 60, 40, 20, 0]):
        page.text(95, 103 + 25 * i, str(tick), "right")
        page.rule(100, 100 + 25 * i, 400, 100 + 25 * i)
    page.rule(100, 100, 100, 200)
    for i, (name, value) in enumerate([("North", 58), ("South", 38), ("East", 57), ("West", 18)]):
        page.canvas.rect(120 + 70 * i, 592, 30, value * 1.25)
        page.text(135 + 70 * i, 196 - value * 1.25, str(value), "centre")
        page.text(135 + 70 * i, 214, name, "centre")


def framed_note(page):
    page.canvas.rect(55, 600, 490, 100)
    page.rule(55, 115, 545, 115)
    page.text(60, 108, "Warning", font="Helvetica-Bold")
    page.flow(60, 120, 480, paragraph(PROSE))


@pytest.mark.parametrize("draw", [prose_columns, clauses, bullets, contents, signatures, equations, chart, framed_note])
def test_it_is_read_but_not_as_a_table(draw):
    page = Drawing()
    draw(page)
    kinds = {block.kind for block in parsed(page.pdf()).blocks}
    assert kinds
    assert "table" not in kinds
