import pytest
from pypdfium2 import PdfDocument
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth

from tests.support.pdfs import HARBOUR, Pdf, body, chinese_font, read, unicode_font

PLAIN = "Helvetica"


def test_ligatures_are_expanded_and_quotes_and_dashes_stay():
    page = Pdf().text(72, 200, "The “ﬁnal” oﬃce ﬂoor—1990–95", unicode_font())
    assert body(read(page)) == ["The “final” office floor—1990–95"]


def test_words_placed_with_no_space_character_are_not_glued():
    page = Pdf().text(72, 200, "State").text(98.5, 200, "the").text(115.5, 200, "steps")
    assert body(read(page)) == ["State the steps"]


def test_letters_drawn_one_by_one_are_one_word():
    assert body(read(Pdf().spans(72, 200, *((c, PLAIN, 10, 0) for c in "Annual report")))) == ["Annual report"]


@pytest.mark.parametrize(
    ("base", "mark", "rise", "expected"),
    [
        ("It rose to 24.91", "2", 4, "It rose to 24.91 ²"),
        ("24.91", "2", 4, "24.91"),
        ("About 5 x 10", "3", 4, "About 5 x 10^3"),
        ("An area in km", "2", 4, "An area in km²"),
        ("On the 21", "st", 4, "On the 21st"),
        ("1,250", "(a)", 4, "1,250 (a)"),
        ("Emissions of CO", "2", -2, "Emissions of CO2"),
    ],
)
def test_a_raised_mark_never_changes_a_number(base, mark, rise, expected):
    assert body(read(Pdf().spans(72, 200, (base, PLAIN, 10, 0), (mark, PLAIN, 6.5, rise)))) == [expected]


@pytest.mark.parametrize("text", ["The effect of the offer", "Our staff are off duty"])
def test_two_overlapping_fs_are_not_taken_for_overprint(text):
    page, x = Pdf(), 72
    page.canvas.scale(0.6, 0.6)
    for letter in text:
        page.text(x, 200, letter, "Times-Italic")
        x += stringWidth(letter, "Times-Italic", 10)
    data = page.data()
    assert "ff" not in PdfDocument(data)[0].get_textpage().get_text_range()
    assert body(read(data)) == [text]


def test_vertical_writing_is_read_down_from_the_right():
    registerFont(UnicodeCIDFont("HeiseiMin-W3", isVertical=True))
    lines = ["港の事務所は夜明けに開き、外側のブイを通る", "すべての船を記録します。それから係留場所を", "決めます。"]
    page = Pdf()
    for i, line in enumerate(lines):
        page.text(400 - 16 * i, 200, line, "HeiseiMin-W3", 12)
    assert body(read(page)) == ["".join(lines)]


def test_overprint_is_read_once():
    page = Pdf().text(72, 200, "Stock code 300218", size=18).prose(72, 300, HARBOUR)
    assert body(read(page.text(73.6, 200.5, "Stock code 300218", size=18))) == ["Stock code 300218", HARBOUR]


def test_small_capitals_are_one_word_in_the_size_of_the_capital():
    (block,) = read(Pdf().spans(72, 200, ("I", PLAIN, 12, 0), ("NTRODUCTION", PLAIN, 9.6, 0))).blocks
    assert (block.text, block.style.size) == ("INTRODUCTION", 12)


def test_a_drop_capital_opens_its_word():
    page = Pdf().text(72, 224, "T", size=40).prose(98, 200, HARBOUR[1:], columns=80)
    assert body(read(page)) == [HARBOUR]


def test_no_space_is_put_between_lines_of_chinese():
    lines = ["港口办公室在黎明时分开门并记录每一艘经过外部浮标的船", "只然后分配泊位。"]
    assert body(read(Pdf().lines(72, 200, lines, pitch=16, font=chinese_font()))) == ["".join(lines)]


def test_right_to_left_text_is_in_logical_order_with_its_numbers_unreversed():
    drawn = "שקלים"[::-1] + " 1,250 " + "המחיר הוא"[::-1]
    assert body(read(Pdf().text(300, 200, drawn, unicode_font()))) == ["המחיר הוא 1,250 שקלים"]


def test_shaped_arabic_becomes_plain_letters():
    drawn = "\ufeb3\ufefc\ufee1 \ufecb\ufee0\ufef4\ufedc\ufee2"[::-1]
    assert body(read(Pdf().text(300, 200, drawn, unicode_font()))) == ["سلام عليكم"]


def test_a_line_end_hyphen_goes_unless_it_belongs_to_the_word():
    lines = [
        "The engines are to be designed and carefully con-",
        "structed at the yard near the port of Saint-",
        "Malo by a builder who is widely and also well-",
        "respected for every kind of coastal fishing boat.",
    ]
    (text,) = body(read(Pdf().lines(72, 200, lines)))
    assert "carefully constructed" in text
    assert "Saint-Malo" in text
    assert "well-respected" in text
