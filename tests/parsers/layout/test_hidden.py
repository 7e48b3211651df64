import textwrap

import pytest

from tests.support.pdfs import HARBOUR, HEIGHT, ORCHARD, Pdf, body, read


@pytest.mark.parametrize(
    ("x", "y", "style"),
    [
        pytest.param(72, 400, {"color": "white"}, id="white"),
        pytest.param(72, 400, {"mode": 3}, id="unpainted"),
        pytest.param(72, 400, {"alpha": 0}, id="transparent"),
        pytest.param(72, 400, {"size": 0.5}, id="tiny"),
        pytest.param(72, 900, {}, id="off the page"),
        pytest.param(100, 500, {"size": 50, "angle": 45, "color": "grey"}, id="diagonal"),
        pytest.param(100, 224, {"size": 40, "color": "lightgrey"}, id="pale under the text"),
    ],
)
def test_what_a_reader_does_not_read_is_furniture(x, y, style):
    document = read(Pdf().text(x, y, "Not for release", **style).prose(72, 200, HARBOUR))
    assert body(document) == [HARBOUR]
    assert [block.text for block in document.blocks if block.kind == "furniture"] == ["Not for release"]


@pytest.mark.parametrize("ground", ["fill", "thick stroke"])
def test_white_text_on_a_dark_ground_is_read(ground):
    page = Pdf()
    if ground == "fill":
        page.canvas.rect(60, HEIGHT - 210, 300, 26, stroke=0, fill=1)
    else:
        page.canvas.setLineWidth(26)
        page.canvas.line(60, HEIGHT - 197, 360, HEIGHT - 197)
    assert body(read(page.text(72, 200, "Safety notice", color="white"))) == ["Safety notice"]


def test_a_pale_title_is_no_watermark():
    page = Pdf().text(72, 150, "Harbour guide", size=40, color="lightgrey").prose(72, 200, HARBOUR)
    assert body(read(page)) == ["Harbour guide", HARBOUR]


def test_line_numbers_stay_out_of_sentences():
    text = " ".join([HARBOUR, ORCHARD] * 4)
    lines = textwrap.wrap(text, 85)
    page = Pdf().lines(40, 100, map(str, range(1, len(lines) + 1)), pitch=24).lines(72, 100, lines, pitch=24)
    assert " ".join(body(read(page))) == text
