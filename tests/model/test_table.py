import csv
import io

import lxml.html
import pytest

from kbbench.model.document import Block
from kbbench.model.table import column_keys, to_csv, to_html, typed_table


def column_of(cells, name="Value", language=""):
    typed = typed_table(Block.table([["Item", name], *(["x", cell] for cell in cells)]), language)
    return typed.columns[1], [row[name] for row in typed.rows]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["$ (1,577)", "2.5", "$ —"], [-1577, 2.5, None], "$"),
        (["($1,577.25)", "-$3"], [-1577.25, -3], "$"),
        (["12.5%", "(0.7)%", "−3 %"], [12.5, -0.7, -3], "%"),
        (["1.234,5 €", "2.000 €"], [1234.5, 2000], "€"),
        (["15 455", "1'200"], [15455, 1200], ""),
        (["12,34,567", "1,000"], [1234567, 1000], ""),
        (["24.91²", "3.5*", "", "n/a", ".5"], [24.91, 3.5, None, "n/a", 0.5], ""),
        (["12.5%", "40"], [{"value": 12.5, "unit": "%"}, 40], ""),
        (["$5", "€6"], [{"value": 5, "unit": "$"}, {"value": 6, "unit": "€"}], ""),
    ],
)
def test_numbers_are_read_as_printed(cells, values, unit):
    column, found = column_of(cells)
    assert (column.type, column.unit, found) == ("number", unit, values)


@pytest.mark.parametrize("cells", [["007", "120", "340"], ["1.2.3", "4.5.6"], ["06/22/2015"], ["10-20"], ["(5", "6)"]])
def test_codes_dates_and_ranges_stay_text(cells):
    column, found = column_of(cells)
    assert (column.type, found) == ("text", cells)


def test_the_decimal_mark_is_never_guessed():
    column, found = column_of(["1,577", "2,000"])
    assert (column.type, found) == ("ambiguous", ["1,577", "2,000"])
    assert column_of(["1,577", "2.5", "3,5"], language="en")[0].type == "ambiguous"
    for language, value in (("en", 1577), ("de", 1.577)):
        column, found = column_of(["1,577"], language=language)
        assert (column.decided_by, found) == ("language", [value])


def test_other_columns_outrank_the_language():
    typed = typed_table(Block.table([["Count", "Share"], ["1.577", "0,5"]]), "en")
    assert (typed.columns[0].decided_by, typed.rows) == ("table", ({"Count": 1577, "Share": 0.5},))


def test_units_and_scale_come_from_the_header_or_caption():
    rows = [["Item", "Weight (kg)", "Sales", "Growth"], ["Pumps", "12", "$ 40", "5%"]]
    columns = typed_table(Block.table(rows, caption="Results (dollars in millions)")).columns
    assert [(c.unit, c.scale) for c in columns] == [("", ""), ("kg", ""), ("$", "millions"), ("%", "")]


def test_equal_or_missing_names_lose_no_value():
    assert column_keys(Block.table([["", "Rate", "Rate"], ["a", "1", "2"]])) == ["column 1", "Rate", "Rate (3)"]


def test_html_has_spans_and_keeps_text_as_text():
    rows = [["Depot", "Vans", "Vans"], ["Depot", "2025", "2026"], ["<b>Alder</b>", "4", "4"]]
    table = lxml.html.fromstring(to_html(Block.table(rows, 2, caption="R&D <fleet>")))
    assert table.findtext("caption") == "R&D <fleet>"
    assert [[(cell.tag, cell.text, dict(cell.attrib)) for cell in row] for row in table.iter("tr")] == [
        [("th", "Depot", {"rowspan": "2"}), ("th", "Vans", {"colspan": "2"})],
        [("th", "2025", {}), ("th", "2026", {})],
        [("td", "<b>Alder</b>", {}), ("td", "4", {}), ("td", "4", {})],
    ]


def test_html_merges_body_cells_that_the_parser_saw_merged():
    table = Block.table([["Region", "Vans"], ["North", "4"], ["North", "4"]], merged=((1, 0, 2, 1),))
    assert '<tr><td rowspan="2">North</td><td>4</td></tr>\n<tr><td>4</td></tr>' in to_html(table)


def test_csv_runs_no_formula_and_keeps_negative_numbers():
    table = Block.table([["=A1", "Note"], ["-1,577", "@SUM(A1)"], ["-2+3", 'say "hi", twice']])
    assert list(csv.reader(io.StringIO(to_csv(table)))) == [
        ["'=A1", "Note"],
        ["-1,577", "'@SUM(A1)"],
        ["'-2+3", 'say "hi", twice'],
    ]
