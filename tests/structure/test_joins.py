import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.platypus import FrameBreak

from kbbench.model.document import Block, Document, Locator, Page, Style
from kbbench.structure.sections import Sections
from tests.support.typeset import NEW_PAGE, bold, prose, recover, sentences, text, texts, typeset

OPENING = f"{sentences()} Boats that stay for longer than a week must"
ENDING = "be moved to the outer pontoon."


def broken(first, second, at=NEW_PAGE, **layout):
    return typeset([prose(1), text(first), at, second, prose(2)], footer=lambda n: f"Page {n}", **layout)


@pytest.mark.parametrize("parser", ["layout", "pypdf"])
def test_a_sentence_is_joined_past_the_footer_and_each_half_keeps_its_page(parser):
    document = recover(broken(OPENING, text(ENDING)), parser)
    block = next(block for block in document.blocks if f"must {ENDING}" in block.text)
    cut = block.text.index(ENDING)
    assert [place.page for place in block.locate(0, cut)] == [1]
    assert [place.page for place in block.locate(cut, len(block.text))] == [2]


def test_a_sentence_is_joined_across_columns():
    story = [*map(prose, range(3)), text(OPENING), FrameBreak(), text(f"{ENDING} {sentences(1)}"), prose(4), prose(5)]
    assert f"{OPENING} {ENDING} {sentences(1)}" in texts(recover(typeset(story, columns=2)), "paragraph")


def test_a_list_item_is_joined_and_the_next_item_is_not():
    story = [
        text(f"(a) {OPENING}"),
        NEW_PAGE,
        text(f"{ENDING[:-1]}; and"),
        NEW_PAGE,
        text(f"(b) {sentences(1).lower()}"),
    ]
    found = [block.text for block in recover(typeset(story)).blocks]
    assert found == [f"(a) {OPENING} {ENDING[:-1]}; and", f"(b) {sentences(1).lower()}"]


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("They are in-", "spected yearly.", "are inspected yearly"),
        ("Ferries sail to Stow-", "Marsh daily.", "Stow-Marsh daily"),
        ("A well-kept boat is a well-", "kept asset.", "a well-kept asset"),
    ],
)
def test_a_hyphen_at_the_break_goes_unless_it_is_part_of_the_word(first, second, whole):
    document = recover(broken(f"{sentences()} {first}", text(second)))
    assert any(whole in paragraph for paragraph in texts(document, "paragraph"))


@pytest.mark.parametrize("second", [lambda: prose(3), lambda: bold("Fuel", 14)])
def test_a_finished_paragraph_takes_nothing(second):
    assert sentences() in texts(recover(broken(sentences(), second())), "paragraph")


def test_joining_can_be_switched_off():
    assert OPENING in texts(recover(broken(OPENING, text(ENDING)), join_text=False), "paragraph")


def test_no_space_is_put_into_chinese():
    halves = ["港口每年春季进行检查，检查结果在开航之前记入登记册中的", "相应栏目。"]
    blocks = [
        Block(kind="paragraph", text=half, locators=(Locator(page=n),), style=Style(size=10, lines=2))
        for n, half in enumerate(halves, 1)
    ]
    document = Sections().recover(Document(blocks=tuple(blocks), pages=(Page(number=1), Page(number=2))))
    assert texts(document, "paragraph") == ["".join(halves)]


WORDS = st.sampled_from(
    [
        "1.",
        "1.1",
        "2",
        "(a)",
        "(b)",
        "ARTICLE",
        "II",
        "Fees.",
        "Term",
        "the",
        "boat",
        "end.",
        "\n",
        "....",
        "第",
        "ß",
        " ",
    ]
)
BLOCKS = st.tuples(
    st.sampled_from(["paragraph", "paragraph", "list_item", "heading", "figure", "footnote"]),
    st.lists(WORDS, max_size=30).map(" ".join),
    st.none() | st.builds(Style, size=st.sampled_from([0, 8, 10, 14]), bold=st.booleans(), lead=st.integers(0, 12)),
    st.none() | st.integers(0, 780).map(lambda top: (50, top, 500, top + 12)),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(BLOCKS, max_size=6), min_size=1, max_size=5))
def test_every_character_survives_on_its_own_page(pages):
    def characters(document):
        return sorted(
            (block.locate(at, at + 1)[-1].page, character)
            for block in document.blocks
            for at, character in enumerate(block.text)
            if not character.isspace()
        )

    blocks = tuple(
        Block(kind=kind, text=words, style=style, locators=(Locator(page=number, box=box),))
        for number, page in enumerate(pages, 1)
        for kind, words, style, box in page
    )
    document = Document(
        blocks=blocks, pages=tuple(Page(number=n + 1, width=612, height=792) for n in range(len(pages)))
    )
    assert characters(Sections().recover(document)) == characters(document)
