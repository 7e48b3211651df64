import io

import pytest
from PIL import Image, ImageFilter
from pypdf.generic import DecodedStreamObject, NameObject

from kbbench.page_images import page_image
from tests.support.endpoint import serve
from tests.support.pdfs import HARBOUR, ORCHARD, Pdf, body, edited, read, scan, unicode_font

LETTER = Pdf().prose(72, 200, HARBOUR, 70, size=12, pitch=15).data()


def photograph():
    return Image.radial_gradient("L").convert("RGB")


def facts(document):
    return [(page.status, page.lane) for page in document.pages]


@pytest.mark.parametrize("angle", [0, 2, 90, 180, 270])
def test_a_scan_is_read_whichever_way_it_lies(angle):
    data = scan(LETTER, angle).data()
    document = read(data)
    assert body(document) == [HARBOUR]
    assert facts(document) == [("ocr", "scanned")]
    assert document.pages[0].confidence > 0.9
    ink = page_image(data, 1, dpi=72).convert("L").point(lambda shade: shade < 200).getbbox()
    assert document.blocks[0].locators[0].box == pytest.approx(ink, abs=12)


@pytest.mark.parametrize("y", [500, 770])
def test_a_stamp_does_not_hide_a_scan(y):
    assert body(read(scan(LETTER).text(72, y, "Filed 3 May"))) == [HARBOUR, "Filed 3 May"]


def test_only_pages_that_need_ocr_get_it():
    pdf = Pdf().prose(72, 100, ORCHARD).picture(photograph(), 0, 200, 612, 592).page().page()
    pdf.picture(Image.new("RGB", (60, 80), "ivory")).page()
    pdf.picture(page_image(LETTER, 1)).prose(72, 200, HARBOUR, 70, size=12, pitch=15, mode=3)
    document = read(pdf)
    assert facts(document) == [("text", "digital"), ("blank", "digital"), ("blank", "digital"), ("text", "text layer")]
    assert all(page.confidence is None for page in document.pages)
    assert body(document)[-1] == HARBOUR


def test_without_ocr_a_scan_is_flagged():
    assert facts(read(scan(LETTER).page().prose(72, 200, ORCHARD), ocr=False))[0] == ("unread", "scanned")


def test_a_picture_with_no_text_is_a_figure_on_an_unread_page():
    document = read(Pdf().picture(photograph()).page().prose(72, 200, ORCHARD))
    assert (document.pages[0].status, document.blocks[0].kind) == ("unread", "figure")


@pytest.mark.parametrize("first", [0xE000, 0x21], ids=["private characters", "punctuation"])
def test_a_font_that_maps_to_wrong_characters_is_read_by_ocr(first):
    def remap(writer):
        pairs = " ".join(f"<{code:02x}> <{first + code % 15:04x}>" for code in range(0x41, 0x7B))
        cmap = DecodedStreamObject()
        space = "1 begincodespacerange <00> <ff> endcodespacerange"
        cmap.set_data(f"begincmap {space} 58 beginbfchar {pairs} endbfchar endcmap".encode())
        writer.pages[0]["/Resources"]["/Font"]["/F1"][NameObject("/ToUnicode")] = writer._add_object(cmap)

    document = read(edited(LETTER, remap))
    assert (facts(document), body(document)) == ([("ocr", "garbled")], [HARBOUR])


def test_numbers_and_signs_are_not_taken_for_a_garbled_font():
    lines = ["$1,200 +4% -3% 12/31 #7 <5 =9 *2", "A&B +/- 5% > 3% <= $4 * 2 / 8"]
    assert facts(read(Pdf().lines(72, 200, lines), ocr=False))[0][0] == "text"


@pytest.mark.parametrize("line", ["Портовая контора открывается на рассвете", "המשרד של הנמל נפתח עם שחר בכל יום"])
def test_a_scan_in_a_script_that_ocr_does_not_know_is_flagged(line):
    letter = Pdf().lines(72, 200, [line] * 3, pitch=16, font=unicode_font(), size=12)
    assert read(scan(letter.data()).page().prose(72, 200, ORCHARD)).pages[0].status == "unread"


def smudged():
    return Pdf().picture(page_image(LETTER, 1).filter(ImageFilter.GaussianBlur(3))).page().prose(72, 200, ORCHARD)


def test_a_page_that_ocr_reads_poorly_is_flagged():
    assert read(smudged()).pages[0].status == "unread"


def test_only_a_poorly_read_page_goes_to_the_vision_model():
    with serve(chat=lambda prompt: "Dear harbour master,\n\nWe sail at dawn.") as server:
        document = read(smudged(), vision=server.options())
        assert len(server.prompts) == 1
    assert facts(document) == [("ocr", "vision"), ("text", "digital")]
    assert body(document) == ["Dear harbour master,", "We sail at dawn.", ORCHARD]


def test_a_figures_description_is_kept_apart_from_its_text():
    page = Pdf().prose(72, 200, HARBOUR).picture(photograph(), 72, 300, 200, 200)
    with serve(chat=lambda prompt: "A dark disc.") as server:
        figure = read(page, describe_figures=server.options()).blocks[-1]
    assert (figure.kind, figure.text, figure.description) == ("figure", "", "A dark disc.")


@pytest.mark.parametrize(("password", "requests"), [(None, 2), ("secret", 4)])
def test_a_vision_models_replies_are_cached_unless_the_file_is_locked(password, requests):
    def prepare(writer):
        writer.append(io.BytesIO(scan(LETTER).data()))
        if password:
            writer.encrypt(password)

    data = edited(Pdf().prose(72, 200, HARBOUR).picture(photograph(), 72, 300, 200, 200).data(), prepare)
    with serve(chat=lambda prompt: "We sail at dawn.") as server:
        for _ in range(2):
            document = read(
                data, password=password, ocr=False, vision=server.options(), describe_figures=server.options()
            )
        assert len(server.prompts) == requests
    assert [block.description or block.text for block in document.blocks[1:]] == ["We sail at dawn."] * 2
