import textwrap
from itertools import zip_longest

import pytest

from kbbench.page_images import page_image
from tests.support.pdfs import HARBOUR, ORCHARD, Pdf, body, edited, read

LEFT, RIGHT = textwrap.wrap(HARBOUR, 42), textwrap.wrap(ORCHARD, 42)


@pytest.mark.parametrize("drawn", ["left first", "right first", "across"])
def test_columns_are_read_down_however_they_are_drawn(drawn):
    left = [(72, 200 + 12 * i, line) for i, line in enumerate(LEFT)]
    right = [(300, 200 + 12 * i, line) for i, line in enumerate(RIGHT)]
    across = [line for pair in zip_longest(left, right) for line in pair if line]
    page = Pdf().text(150, 400, "A closing remark that runs across both of the columns.")
    for line in {"left first": left + right, "right first": right + left, "across": across}[drawn]:
        page.text(*line)
    document = read(page.text(200, 160, "News from the coast", size=18))
    assert body(document)[:3] == ["News from the coast", HARBOUR, ORCHARD]
    assert document.pages[0].lane == "columns"


def test_a_short_heading_parts_two_sets_of_columns():
    page = Pdf().lines(72, 200, LEFT).lines(300, 200, RIGHT).text(72, 310, "Inland", size=14)
    page.lines(72, 340, RIGHT).lines(300, 340, LEFT)
    assert body(read(page)) == [HARBOUR, ORCHARD, "Inland", ORCHARD, HARBOUR]


def test_terms_stay_beside_their_definitions():
    page = Pdf().text(72, 200, "Harbour office").prose(200, 200, HARBOUR, 60)
    page.text(72, 270, "Northern orchard").prose(200, 270, ORCHARD, 60)
    assert " ".join(body(read(page, tables=False))) == f"Harbour office {HARBOUR} Northern orchard {ORCHARD}"


def test_a_centred_line_above_a_short_one_is_not_a_second_column():
    page = (
        Pdf().text(72, 150, "Back to the contents").text(72, 200, "Item 1. Business").text(280, 175, "PART ONE OF TWO")
    )
    assert body(read(page.prose(72, 230, HARBOUR)))[1:3] == ["PART ONE OF TWO", "Item 1. Business"]


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("angle", [0, 90])
def test_turned_pages_and_text_read_the_same_and_boxes_cover_the_ink(rotate, angle):
    page = Pdf()
    for i, line in enumerate(LEFT):
        page.text(200 + 12 * i * bool(angle), 400 + 12 * i * (not angle), line, angle=angle)
    data = edited(page.data(), lambda writer: writer.pages[0].rotate(rotate))
    document = read(data)
    assert body(document) == [HARBOUR]
    picture = page_image(data, 1, dpi=72)
    ink = picture.convert("L").point(lambda shade: shade < 200).getbbox()
    assert document.blocks[0].locators[0].box == pytest.approx(ink, abs=4)
    assert (document.pages[0].width, document.pages[0].height) == picture.size


def test_boxes_follow_a_crop_box():
    def crop(writer):
        writer.pages[0].cropbox.lower_left, writer.pages[0].cropbox.upper_right = (50, 100), (500, 700)

    (block,) = read(edited(Pdf().text(72, 200, "Berth").data(), crop)).blocks
    assert block.locators[0].box[:2] == pytest.approx((22, 99), abs=2)


def test_a_sideways_stamp_in_the_margin_is_furniture():
    assert body(read(Pdf().prose(72, 200, HARBOUR).text(30, 500, "Received 3 May", angle=90))) == [HARBOUR]


def test_a_header_and_its_page_number_are_blocks_of_their_own():
    page = Pdf().text(72, 50, "Harbour guide for visitors").text(500, 50, "17").prose(72, 80, HARBOUR)
    assert body(read(page)) == ["Harbour guide for visitors", "17", HARBOUR]
