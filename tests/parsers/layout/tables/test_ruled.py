from tests.support.table_pages import GRID, Drawing, flowed, grid_of, paragraph, parsed, table, tables_of


def test_empty_cells_keep_each_value_under_its_own_name():
    rows = [["Parameter", "Min", "Typ", "Max"], ["Low level", "", "", "0.8"], ["High level", "2.0", "", ""]]
    assert grid_of(flowed(table(rows, GRID))) == rows


def test_a_spanning_cell_is_repeated_and_recorded():
    rows = [
        ["Region", "Depot", "Tonnes", ""],
        ["", "", "2025", "2026"],
        ["North", "Alder", "120", "140"],
        ["", "Birch", "80", "95"],
    ]
    spans = [((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (3, 0)), ((0, 2), (0, 3))]
    (found,) = tables_of(flowed(table(rows, GRID, *(("SPAN", *span) for span in spans))))
    assert found.column_names == ["Region", "Depot", "Tonnes 2025", "Tonnes 2026"]
    assert found.rows[2:] == (("North", "Alder", "120", "140"), ("North", "Birch", "80", "95"))
    assert set(found.merged) == {(0, 0, 2, 1), (0, 1, 2, 1), (0, 2, 1, 2), (2, 0, 2, 1)}


def test_wrapped_and_justified_text_stays_in_its_cell():
    long = "Number of sites where one or more pumps failed the quarterly inspection"
    rows = [["Measure", "Count"], [paragraph(long, alignment=4), "11"], ["Sites", "21"]]
    assert grid_of(flowed(table(rows, GRID, colWidths=[110, 60]))) == [rows[0], [long, "11"], rows[2]]


def test_a_word_cut_at_the_end_of_a_line_is_whole_again():
    rows = [["Task", "Owner"], ["Yearly main-\ntenance", "Site-\nbased staff"], ["Other maintenance", "Supplier"]]
    assert grid_of(flowed(table(rows, GRID)))[1] == ["Yearly maintenance", "Site-based staff"]


def test_rows_with_no_rules_between_them_are_still_rows():
    rows = [["Depot", "Vans", "Staff"], ["Alder", "4", "12"], ["Birch", "7", "20"], ["Cedar", "2", "5"]]
    style = [("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEAFTER", (0, 0), (-1, -1), 1, "black")]
    assert grid_of(flowed(table(rows, *style, ("LINEBELOW", (0, 0), (-1, 0), 1, "black")))) == rows


def test_columns_with_no_rule_between_them_are_still_columns():
    rows = [
        ["Part", "Min", "Max", "Unit"],
        ["Inlet", "4.7", "5.3", "V"],
        ["Fan", "8", "15", "mA"],
        ["Bus", "1", "2", "A"],
    ]
    walls = [("LINEAFTER", (column, 0), (column, -1), 1, "black") for column in (0, 2)]
    assert grid_of(flowed(table(rows, *walls, ("LINEBELOW", (0, 0), (-1, -1), 1, "black"), colWidths=50))) == rows


def test_a_title_and_notes_inside_the_frame_are_text():
    rows = [["Table 2: Fleet", ""], ["Depot", "Vans"], ["Alder", "4"], ["Birch", "7"], ["Source: site log", ""]]
    data = flowed(table(rows, GRID, ("SPAN", (0, 0), (1, 0)), ("SPAN", (0, 4), (1, 4)), colWidths=90))
    first, middle, last = parsed(data).blocks
    assert (first.text, last.text) == ("Table 2: Fleet", "Source: site log")
    assert [list(row) for row in middle.rows] == rows[1:4]


def test_vertical_names_are_read_in_order():
    page = Drawing()
    page.flow(
        60,
        100,
        300,
        table(
            [["Depot", "", ""], ["Alder", "4", "12"], ["Birch", "7", "20"]], GRID, colWidths=60, rowHeights=[70, 18, 18]
        ),
    )
    page.upwards(140, 165, "Vans in")
    page.upwards(152, 165, "service")
    page.upwards(205, 165, "Drivers")
    assert grid_of(page.pdf())[0] == ["Depot", "Vans in service", "Drivers"]


def test_a_grid_that_opens_with_amounts_has_no_header():
    (found,) = tables_of(flowed(table([["Alder", "Leeds", "4"], ["Birch", "York", "7"]], GRID)))
    assert found.header_rows == 0
