import random
from collections import Counter

import pytest

from tests.support.table_pages import (
    BOLD_HEADER,
    PROSE,
    THREE_RULES,
    Drawing,
    flowed,
    grid_of,
    paragraph,
    parsed,
    table,
    tables_of,
)

RIGHTS = (400, 470, 540)


def statement():
    page = Drawing()
    page.text(60, 80, "Cash flows of Example Pumps Ltd were as follows:")
    page.text(445, 100, "Year ended December 31,", "centre", "Helvetica-Bold")
    page.row(112, "(Millions)", ["2026", "2025", "2024"], RIGHTS, font="Helvetica-Bold")
    page.rule(60, 115, 540, 115)
    page.text(60, 126, "Operating activities", font="Helvetica-Bold")
    page.row(137, "Net income", ["5,363", "4,869", "5,058"], RIGHTS)
    for right in RIGHTS:
        page.text(right - 55, 137, "$")
    page.text(60, 148, "Purchases of property, plant and")
    page.row(159, "equipment", ["(1,577)", "—", "(1,420)"], RIGHTS, x=68)
    page.row(170, "Margin " + "." * 80, ["12.5", "9.0"], RIGHTS)
    page.text(402, 170, "%")
    page.flow(60, 190, 480, paragraph(PROSE))
    return page.pdf()


def test_a_statement_keeps_signs_wrapped_labels_and_sections():
    (found,) = tables_of(statement())
    assert found.column_names == ["(Millions)", *(f"Year ended December 31, {year}" for year in (2026, 2025, 2024))]
    assert found.rows[found.header_rows :] == (
        ("Operating activities", "", "", ""),
        ("Net income", "$ 5,363", "$ 4,869", "$ 5,058"),
        ("Purchases of property, plant and equipment", "(1,577)", "—", "(1,420)"),
        ("Margin", "12.5%", "9.0", ""),
    )


def test_the_prose_around_a_table_stays_prose():
    before, _, after = parsed(statement()).blocks
    assert before.text.endswith("as follows:")
    assert after.text == PROSE.strip()


@pytest.mark.parametrize("ruled", [True, False])
def test_names_stand_over_the_columns_that_they_group(ruled):
    page = Drawing()
    for middle, name in ((275, "Domestic"), (415, "Export")):
        page.text(middle, 100, name, "centre")
        if ruled:
            page.rule(middle - 55, 103, middle + 55, 103)
    rights = (250, 320, 390, 460)
    page.row(114, "Product", ["Units", "Value"] * 2, rights)
    page.row(128, "Pumps", ["1,200", "84.5", "310", "22.1"], rights)
    page.row(140, "Valves", ["9,850", "41.0", "2,040", "8.7"], rights)
    (found,) = tables_of(page.pdf())
    assert found.column_names == ["Product", "Domestic Units", "Domestic Value", "Export Units", "Export Value"]


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
def test_wrapped_cells_are_one_row_however_they_are_aligned(alignment):
    texts = [
        "Replace the seals and bearings of every pump that has run for a year",
        "Check the pressure of each line against the figure on its plate",
        "Drain the tank and clear away whatever has settled at the bottom",
    ]
    rows = [["Code", "Task", "Hours"], *([f"T{i}", text, f"{i}.5"] for i, text in enumerate(texts, 1))]
    cells = [[code, paragraph(text), hours] for code, text, hours in rows]
    data = flowed(
        table(cells, *THREE_RULES, BOLD_HEADER, ("VALIGN", (0, 0), (-1, -1), alignment), colWidths=[60, 170, 60])
    )
    assert grid_of(data) == rows


def test_words_alone_are_a_table_under_a_header():
    rows = [["Role", "Signs off"], ["Operator", "Daily log"], ["Supervisor", "Permits"], ["Engineer", "Repairs"]]
    assert grid_of(flowed(table(rows, BOLD_HEADER, colWidths=120))) == rows


def test_a_footnote_mark_does_not_change_a_number():
    rows = [
        ["Depot", "Debt", "Loans"],
        ["Alder", paragraph("24.91<super size=6>2</super>"), "4.11"],
        ["Birch", "30.47", "4.39"],
    ]
    row = grid_of(flowed(table(rows, *THREE_RULES, colWidths=80)))[1]
    assert [cell.rstrip("²") for cell in row] == ["Alder", "24.91", "4.11"]


def test_vertical_names_head_their_columns():
    page = Drawing()
    page.upwards(200, 140, "Vans")
    page.upwards(250, 140, "Drivers")
    for y, row in enumerate([["Alder", "4", "12"], ["Birch", "7", "20"], ["Cedar", "2", "15"]]):
        page.row(155 + 12 * y, row[0], row[1:], (200, 250))
    assert grid_of(page.pdf())[:2] == [["", "Vans", "Drivers"], ["Alder", "4", "12"]]


def test_a_table_in_one_column_of_the_page_takes_nothing_from_the_other():
    rows = [["Depot", "Vans", "Staff"], ["Alder", "4", "12"], ["Birch", "7", "20"], ["Cedar", "2", "5"]]
    page = Drawing()
    page.flow(60, 80, 235, paragraph(PROSE * 4, alignment=4))
    page.flow(315, 80, 235, paragraph(PROSE, alignment=4))
    page.flow(315, 150, 235, table(rows, *THREE_RULES, colWidths=75))
    assert grid_of(page.pdf()) == rows


def test_a_new_header_begins_a_new_table():
    page = Drawing()
    for top, names in ((100, ["Vans", "Staff"]), (160, ["Fuel", "Rent"])):
        page.row(top, "", names, (300, 380))
        page.row(top + 12, "Alder", ["1,400", "1,200"], (300, 380))
        page.row(top + 24, "Birch", ["1,700", "2,000"], (300, 380))
    assert [found.column_names[1:] for found in tables_of(page.pdf())] == [["Vans", "Staff"], ["Fuel", "Rent"]]


@pytest.mark.parametrize("seed", range(12))
def test_scattered_text_is_neither_lost_nor_repeated(seed):
    rng, page, words = random.Random(seed), Drawing(), []
    for y in range(100, 400, 14):
        for x in range(60, 540, 80):
            if rng.random() < 0.4 + seed / 20:
                words.append(rng.choice([f"Item{len(words)}", f"{len(words)}.5"]))
                page.text(x + rng.choice([0, 0, 0, 9]), y, words[-1])
        if rng.random() < 0.3:
            page.rule(rng.choice([50, 200]), y + 4, rng.choice([300, 550]), y + 4)
    found = Counter()
    for block in parsed(page.pdf()).blocks:
        covered = {(r + i, c + j) for r, c, h, w in block.merged for i in range(h) for j in range(w) if i or j}
        cells = [cell for r, row in enumerate(block.rows or ()) for c, cell in enumerate(row) if (r, c) not in covered]
        found.update(" ".join(cells or [block.text]).split())
    assert found == Counter(words)
