import pytest
from reportlab.platypus import Spacer

from kbbench.model.document import Block, Document, Locator, Page, Style
from kbbench.model.formats import File
from kbbench.parsers.base import Parser
from kbbench.structure.sections import Sections
from tests.support.typeset import NEW_PAGE, bold, prose, recover, sentences, text, texts, tree, typeset


def sections(*headings):
    """Each heading over a paragraph of its own."""
    return [part for n, heading in enumerate(headings) for part in (heading, prose(n))]


def test_size_then_weight_decide_levels():
    story = sections(
        bold("Harbour Handbook", 20),
        bold("Berths", 14),
        bold("Visiting boats"),
        text("<i>Overnight Stays</i>"),
        text("<i>Longer Stays</i>"),
        bold("Resident boats"),
        bold("Fuel", 14),
    )
    assert tree(recover(typeset(story))) == [
        "Harbour Handbook",
        "  Berths",
        "    Visiting boats",
        "      Overnight Stays",
        "      Longer Stays",
        "    Resident boats",
        "  Fuel",
    ]


def test_a_block_lies_under_its_headings_and_a_heading_is_not_in_its_own_path():
    document = recover(typeset(sections(bold("Berths", 14), bold("Visitors", 12), bold("Fuel", 14))))
    assert [block.section_path for block in document.blocks] == [
        (),
        ("Berths",),
        ("Berths",),
        ("Berths", "Visitors"),
        (),
        ("Fuel",),
    ]


@pytest.mark.parametrize("parser", ["layout", "pypdf"])
def test_numbers_nest_headings_that_are_all_in_the_body_type(parser):
    titles = ["1 General", "1.1 Scope", "1.2 Terms", "1.2.1 Tides", "1.2.2 Berths", "2 Fees", "2.1 Late Fees"]
    found = tree(recover(typeset(sections(*map(text, titles))), parser))
    assert found == ["  " * title.count(".") + title for title in titles]


def test_what_lies_between_two_items_belongs_to_the_first_however_it_is_set():
    story = sections(
        bold("PART I"),
        bold("Item 1. Business"),
        bold("Customers"),
        bold("Item 1A. Risk Factors"),
        bold("PART II"),
        bold("Item 2. Financial Statements"),
        bold("Balance Sheet", 13),
        bold("Item 3. Controls"),
    )
    assert tree(recover(typeset(story))) == [
        "PART I",
        "  Item 1. Business",
        "    Customers",
        "  Item 1A. Risk Factors",
        "PART II",
        "  Item 2. Financial Statements",
        "    Balance Sheet",
        "  Item 3. Controls",
    ]


def contract():
    return typeset(
        [
            bold("ARTICLE I PAYMENT", centred=True),
            text(f"1.1 <u>Invoices</u>. {sentences(0)}"),
            text(f"1.2 Late Fees. {sentences(1)}"),
            text(f"(a) <b>Interest on arrears.</b> {sentences(2)}"),
            text(f"(b) <b>Costs of recovery.</b> {sentences(3)}"),
            bold("ARTICLE II TERM", centred=True),
            text(f"2.1 Renewal. {sentences(4)}"),
        ]
    )


def test_a_contract_has_articles_over_run_in_clauses():
    document = recover(contract())
    assert tree(document) == [
        "ARTICLE I PAYMENT",
        "  1.1 Invoices.",
        "  1.2 Late Fees.",
        "    (a) Interest on arrears.",
        "    (b) Costs of recovery.",
        "ARTICLE II TERM",
        "  2.1 Renewal.",
    ]
    assert texts(document, "paragraph") == [sentences(n) for n in range(5)]


def test_a_number_on_a_line_of_its_own_stands_over_its_title():
    story = [bold("Chapter 1", 18), *sections(bold("Tides", 24), bold("1.1 Springs", 14))]
    story += [bold("Chapter 2", 18), *sections(bold("Silt", 24))]
    assert tree(recover(typeset(story))) == ["Chapter 1", "  Tides", "    1.1 Springs", "Chapter 2", "  Silt"]


def test_run_in_headings_can_be_switched_off():
    assert tree(recover(contract(), run_in=False)) == ["ARTICLE I PAYMENT", "ARTICLE II TERM"]


def test_a_clause_with_no_title_does_not_fall_under_the_title_before_it():
    story = [text(f"1.1 Invoices. {sentences(0)}"), text(f"1.2 Late Fees. {sentences(1)}"), text(f"1.3 {sentences(2)}")]
    assert [block.section_path for block in recover(typeset(story)).blocks][-2:] == [("1.2 Late Fees.",), ()]


def test_lists_and_emphasised_sentences_are_not_headings():
    story = [
        *sections(bold("Mooring", 14)),
        *map(text, ["1. Slow Down", "2. Call The Office", "3. Pay The Fee"]),
        prose(1),
        bold("Never leave a boat with its engine running in the harbour."),
        text(f"<b>Note:</b> {sentences(2)}"),
        *sections(bold("Fuel", 14)),
    ]
    assert tree(recover(typeset(story))) == ["Mooring", "Fuel"]


def test_authors_and_the_abstract_are_front_matter_and_references_close_the_last_section():
    story = [
        text("Silt in Small Harbours", 18, centred=True),
        text("Survey Office and Works Office", 12, centred=True),
        *sections(bold("Abstract", centred=True), bold("1 Method", 12), bold("2 Results", 12), bold("References")),
    ]
    assert tree(recover(typeset(story))) == ["Silt in Small Harbours", "  1 Method", "  2 Results", "  References"]


def test_bookmarks_find_and_nest_headings_that_nothing_else_shows():
    marks = [("Boats in port", 0), ("Boats at anchor", 1), ("Fuel on the quay", 0)]
    story = sections(*(text(title, bookmark=(title, level)) for title, level in marks))
    pdf = typeset([*story, text(sentences(), bookmark=("Page 1", 0))])
    assert tree(recover(pdf)) == ["Boats in port", "  Boats at anchor", "Fuel on the quay"]
    assert tree(recover(pdf, bookmarks=False)) == []


def test_the_contents_page_names_headings_and_holds_none():
    entries = [("Boats in port", 0), ("Boats at anchor", 15), ("Boats laid up", 15), ("Fuel on the quay", 0)]
    listed = [text(f"{title} {'.' * 60} 2", indent=indent) for title, indent in entries]
    pdf = typeset([*listed, NEW_PAGE, *sections(*(text(title) for title, _ in entries))])
    assert tree(recover(pdf)) == ["Boats in port", "  Boats at anchor", "  Boats laid up", "Fuel on the quay"]
    assert tree(recover(pdf, contents=False)) == []


def test_typography_and_numbering_are_switched_separately():
    pdf = typeset(sections(bold("Berths", 14), text("1.1 Scope"), text("1.2 Terms"), bold("Fuel", 14)))
    assert tree(recover(pdf, numbering=False)) == ["Berths", "Fuel"]
    assert tree(recover(pdf, typography=False)) == ["1.1 Scope", "1.2 Terms"]


def test_markup_keeps_its_declared_levels_and_gains_no_headings():
    markdown = (
        "# Guide\n\n### 2 Berths\n\nText.\n\nFUEL DOCK\n\n1.1 Not A Heading\n\n## References\n\n#### Books\n\nText."
    )
    document = Sections().recover(Parser.build("markdown").read(File("a.md", "markdown", markdown.encode())))
    assert tree(document) == ["Guide", "  2 Berths", "  References", "    Books"]


def test_numbers_nest_the_headings_of_a_parser_that_puts_all_at_one_level():
    place = (Locator(page=1),)
    blocks = [
        block
        for title in ("1 Fees", "1.1 Late fees", "2 Term")
        for block in (
            Block(kind="heading", text=title, level=1, locators=place),
            Block(kind="paragraph", text=sentences(), locators=place),
        )
    ]
    document = Sections().recover(Document(blocks=tuple(blocks), pages=(Page(number=1),)))
    assert tree(document) == ["1 Fees", "  1.1 Late fees", "2 Term"]


def test_a_statement_that_opens_its_page_closes_the_report_before_it_and_holds_no_notes():
    style, body = Style(size=10, bold=True), Style(size=10, lines=3)
    parts = [(1, "AUDITOR'S REPORT"), (1, "OPINION OF THE AUDITOR"), (2, "Balance Sheet"), (3, "Accounting Policies")]
    blocks = []
    for page, title in parts:
        place = (Locator(page=page),)
        blocks.append(Block(kind="paragraph", text=title, style=style, locators=place))
        if page == 2:
            blocks.append(Block(kind="paragraph", text="$ in millions", style=style, locators=place))
            blocks.append(Block.table([["", "2021"], ["Cash", "12"]], locators=place))
        else:
            blocks.append(Block(kind="paragraph", text=sentences(len(blocks)), style=body, locators=place))
    document = Sections().recover(Document(blocks=tuple(blocks), pages=tuple(Page(number=n) for n in (1, 2, 3))))
    assert [block.section_path for block in document.blocks if block.rows] == [("Balance Sheet",)]
    assert document.blocks[-1].section_path == ("Accounting Policies",)


def test_initials_in_a_list_of_references_are_not_lettered_headings():
    cited = [text(f"{initial}. Example and Z. Sample. Silt and tides, {n}.") for n, initial in enumerate("ABCD", 2001)]
    story = [*sections(bold("1 Method", 12), bold("2 Results", 12)), bold("References", 12), *cited]
    assert tree(recover(typeset(story))) == ["1 Method", "2 Results", "References"]


def test_a_list_inside_a_section_neither_joins_nor_breaks_the_series_of_sections():
    steps = [text(f"{n}. <b>Step Taken.</b> {sentences(n)}", indent=20) for n in (1, 2, 3)]
    story = [text("<i>1. Slack water</i>"), prose(), *steps, *sections(text("<i>2. Spring tides</i>"))]
    story = [*sections(bold("I. TIDES")), *story, *sections(bold("II. SILT"), bold("References"))]
    assert tree(recover(typeset(story))) == [
        "I. TIDES",
        "  1. Slack water",
        "  2. Spring tides",
        "II. SILT",
        "References",
    ]


def test_unnumbered_run_in_headings_are_siblings():
    titles = ["Silting.", "Storm damage.", "Fuel prices."]
    story = [*sections(bold("Risks", 14)), *(text(f"<b>{title}</b> {sentences(n)}") for n, title in enumerate(titles))]
    assert tree(recover(typeset(story))) == ["Risks", *(f"  {title}" for title in titles)]


def test_recitals_and_a_filing_label_hold_no_clauses():
    clauses = [text(f"{n}. {title}. {sentences(n)}") for n, title in enumerate(["Term", "Fees", "Notices"], 1)]
    story = [bold("Exhibit 10.2"), *sections(bold("RECITALS", centred=True)), *clauses]
    assert tree(recover(typeset(story))) == ["RECITALS", "1. Term.", "2. Fees.", "3. Notices."]


def test_where_headings_have_space_above_it_outweighs_their_wording():
    titles = [
        ("Setup", 14),
        ("Linux", 10),
        ("Windows", 10),
        ("Usage", 14),
        ("Options:", 10),
        ("moor a boat by name", 10),
    ]
    story = [part for n, title in enumerate(titles) for part in (Spacer(1, 16), bold(*title), prose(n), prose(n + 1))]
    story += [bold("Mind The Tide"), prose()]
    assert tree(recover(typeset(story))) == [" " * (2 if size == 10 else 0) + title for title, size in titles]


def test_without_type_a_short_line_in_title_case_over_text_is_a_heading():
    titles = ["Visiting Boats", "Fuel and Water", "Winter Storage"]
    assert tree(recover(typeset(sections(*map(bold, titles))), "pypdf")) == titles


def test_a_title_that_begins_with_a_lone_capital_is_not_numbered():
    story = sections(bold("Tides", 14), bold("A Note on Springs", 14), bold("Silt", 14))
    assert tree(recover(typeset(story))) == ["Tides", "A Note on Springs", "Silt"]


def test_a_schedule_named_inside_an_item_does_not_end_the_items():
    titles = ["PART IV", "Item 15. Exhibits", "Schedule II Reserves", "Item 16. Summary"]
    found = tree(recover(typeset(sections(*map(bold, titles)))))
    assert found == ["PART IV", "  Item 15. Exhibits", "    Schedule II Reserves", "  Item 16. Summary"]
