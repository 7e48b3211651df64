import pytest

from tests.support.typeset import bold, prose, recover, text, typeset


@pytest.mark.parametrize("declared", ["", "untitled", "Microsoft Word - fees.doc", "fees_v3", "Canteen Menu Template"])
def test_the_printed_title_replaces_one_that_is_junk_or_of_another_document(declared):
    assert recover(typeset([bold("Harbour Fees", 20), prose(), prose(1)], title=declared)).title == "Harbour Fees"


def test_a_declared_title_stands_where_the_pages_bear_it_out():
    pdf = typeset(
        [bold("Harbour Fees", 20), text("For visiting boats"), prose()], title="Harbour fees for visiting boats"
    )
    assert recover(pdf).title == "Harbour fees for visiting boats"


def test_no_title_is_better_than_the_first_section_s():
    story = [bold("1 Scope", 14), prose(), bold("2 Fees", 14), prose(1)]
    assert recover(typeset(story, title="Microsoft Word - fees.doc")).title == ""


def test_author_and_date_are_read_from_lines_of_their_own():
    story = [bold("Harbour Fees", 20), text("Prepared by Example Harbour Office"), text("3 March 2021"), prose()]
    document = recover(typeset(story, author="Administrator"))
    assert (document.author, document.date) == ("Example Harbour Office", "2021-03-03")


def test_an_account_name_is_no_author():
    assert recover(typeset([prose()], author="Administrator")).author == ""


def test_the_language_is_that_of_the_text():
    german = (
        "Der Hafen wird jedes Frühjahr geprüft, und die Ergebnisse werden vor der Saison in das Register eingetragen."
    )
    assert [recover(typeset([paragraph])).language for paragraph in (prose(), text(german))] == ["en", "de"]
    assert recover(typeset([text("12 345")])).language == ""


@pytest.mark.parametrize("above", ["EXECUTION COPY", "Exhibit 10.2", "EXAMPLE MARINE LTD."])
def test_a_stamp_a_filing_label_or_a_party_above_the_title_is_not_it(above):
    story = [bold(above, centred=True), bold("MOORING AGREEMENT", centred=True), prose(), prose(1)]
    assert recover(typeset(story)).title == "MOORING AGREEMENT"


def test_a_title_in_the_body_type_is_known_by_the_sentence_that_repeats_it():
    story = [
        text("Mooring Agreement"),
        text("This Mooring Agreement is made between the harbour and the owner."),
        prose(),
    ]
    assert recover(typeset(story)).title == "Mooring Agreement"


def test_the_day_on_which_the_file_was_saved_is_not_its_date():
    assert recover(typeset([bold("Harbour Fees for 1998", 20), prose()])).date == ""


def test_an_english_abstract_does_not_make_a_dutch_text_english():
    dutch = "De haven wordt elk voorjaar gekeurd of hersteld, en de uitkomsten worden in het register gezet. "
    assert recover(typeset([prose(), *(text(f"{dutch * 2}Deel {i}.") for i in range(5))])).language == "nl"
