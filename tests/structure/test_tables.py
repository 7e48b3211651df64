from reportlab.platypus import Table

from kbbench.model.document import Block, Document, Locator
from kbbench.structure.base import Structure
from kbbench.structure.tables import join_tables
from tests.support.table_pages import GRID, flowed, paragraph, parsed

HEADER = ["Depot", "Vans"]


def at(page, top=100, bottom=200, left=60, right=500):
    return (Locator(page=page, box=(left, top, right, bottom)),)


def fragment(rows, page, header=HEADER, **box):
    return Block.table([header, *rows] if header else rows, 1 if header else 0, locators=at(page, **box))


def text(words, page=1, kind="paragraph", **box):
    return Block(kind=kind, text=words, locators=at(page, **box))


def joined(*blocks):
    return join_tables(Document(blocks=blocks)).blocks


def rows_by_page(table):
    ends = [place.offset for place in table.locators[1:]] + [None]
    return {p.page: table.text[p.offset : end].strip() for p, end in zip(table.locators, ends, strict=True)}


def test_a_repeated_header_is_dropped_and_each_row_keeps_its_page():
    footer = text("Page 1", kind="furniture")
    table, after = joined(
        fragment([["Alder", "4"]], 1), footer, fragment([["Birch", "7"]], 2), fragment([["Cedar", "2"]], 3, None)
    )
    assert rows_by_page(table) == {1: "|Depot|Vans|\n|-|-|\n|Alder|4|", 2: "|Birch|7|", 3: "|Cedar|2|"}
    assert after == footer


def test_joining_twice_changes_nothing():
    once = joined(text("Fleet by depot:"), fragment([["Alder", "4"]], 1), fragment([["Birch", "7"]], 2))
    assert joined(*once) == once


def test_a_first_row_of_amounts_is_data_whatever_the_parser_called_it():
    (table,) = joined(fragment([["Alder", "4"]], 1), fragment([["Cedar", "2"]], 2, header=["Birch", "7"]))
    assert [row[0] for row in table.rows] == ["Depot", "Alder", "Birch", "Cedar"]


def test_fragments_on_one_page_are_joined_when_they_touch():
    first = fragment([["Alder", "4"]], 1)
    assert len(joined(first, fragment([["Birch", "7"]], 1, None, top=210, bottom=230))) == 1
    assert len(joined(first, fragment([["Birch", "7"]], 1, None, top=400, bottom=430))) == 2


def test_a_continued_caption_does_not_part_a_table():
    table, _ = joined(
        fragment([["Alder", "4"]], 1), text("Table 2 (continued)", 2, "caption"), fragment([["Birch", "7"]], 2)
    )
    assert table.pages == [1, 2]


def test_different_tables_stay_apart():
    first = fragment([["Alder", "4"]], 1)
    for rest in (
        [fragment([["Birch", "7"]], 2, header=["Depot", "Staff"])],
        [fragment([["Birch", "7"]], 2, header=["Depot", "2026"])],
        [fragment([["Birch", "7", "9"]], 2, None)],
        [fragment([["Birch", "7"]], 3)],
        [text("Table 3: Last year", 2, "caption"), fragment([["Birch", "7"]], 2)],
    ):
        assert len(joined(first, *rest)) == 1 + len(rest)


def test_spans_move_with_their_rows():
    second = fragment([["North", "7"], ["North", "2"]], 2).model_copy(update={"merged": ((1, 0, 2, 1),)})
    (table,) = joined(fragment([["Alder", "4"]], 1), second)
    assert table.merged == ((2, 0, 2, 1),)


def test_five_thousand_rows_are_written_out_once(monkeypatch):
    fragments = [fragment([[f"Depot {page}-{i}", str(i)] for i in range(10)], page) for page in range(1, 501)]
    built, build = [], Block.table
    monkeypatch.setattr(
        Block, "table", lambda rows, *args, **fields: built.append(len(rows)) or build(rows, *args, **fields)
    )
    (table,) = joined(*fragments)
    assert built == [5001]
    assert rows_by_page(table)[500].startswith("|Depot 500-0|")


def caption_of(*before, after=()):
    blocks = joined(*before, fragment([["Alder", "4"]], 1), *after)
    return blocks[len(before)].caption


def test_the_caption_or_lead_in_is_attached():
    assert caption_of(text("Table 2: Fleet", kind="caption"), text("(thousands)")) == "Table 2: Fleet (thousands)"
    assert caption_of(text("The fleet grew. Vans were as follows:")) == "Vans were as follows:"
    assert caption_of(text("Balance sheet", kind="heading"), text("(In millions)")) == "Balance sheet (In millions)"
    assert caption_of(text("The fleet grew this year.")) == ""
    assert caption_of(text("Figure 1: Routes", kind="caption")) == ""
    assert caption_of(after=[text("Table 2: Fleet", kind="caption")]) == "Table 2: Fleet"


def test_captions_below_go_to_the_table_above_them():
    blocks = joined(
        fragment([["Alder", "4"]], 1),
        text("Table 1: Vans", kind="caption", top=205, bottom=215),
        fragment([["Alder", "9"]], 1, top=250, bottom=300),
        text("Table 2: Staff", kind="caption", top=305, bottom=315),
    )
    assert [block.caption for block in blocks if block.rows] == ["Table 1: Vans", "Table 2: Staff"]


def test_a_pdf_table_over_three_pages_is_one_table():
    rows = [["Depot", "Town", "Vans"], *([f"Depot {i}", "Leeds" if i % 2 else "", str(i * 7)] for i in range(90))]
    for repeats in (0, 1):
        data = flowed(paragraph("The fleet is as follows:"), Table(rows, style=[GRID], repeatRows=repeats))
        (table,) = (block for block in Structure.build("sections").recover(parsed(data)).blocks if block.rows)
        assert [list(row) for row in table.rows] == rows
        assert (table.pages, table.caption) == ([1, 2, 3], "The fleet is as follows:")
