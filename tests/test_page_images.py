from concurrent.futures import ThreadPoolExecutor

import pytest

from kbbench.errors import NotFoundError
from kbbench.page_images import MAX_PIXELS, Mark, page_image
from tests.support.pdfs import HARBOUR, Pdf

PAGE = Pdf().prose(72, 200, HARBOUR).data()


def test_a_mark_is_drawn_where_its_box_lies_in_a_crop():
    image = page_image(PAGE, 1, [Mark((120, 420, 160, 460), "blue", "1")], box=(100, 400, 200, 500), dpi=144)
    red, _, blue = image.getpixel((80, 80))
    assert image.size == (200, 200)
    assert blue > red
    assert image.getpixel((160, 160)) == (255, 255, 255)


def test_a_huge_picture_is_scaled_down():
    image = page_image(PAGE, 1, dpi=5000)
    assert image.width * image.height < 1.01 * MAX_PIXELS


def test_a_page_that_is_not_there_is_named():
    with pytest.raises(NotFoundError, match="no page 2"):
        page_image(PAGE, 2)


def test_threads_get_the_same_picture():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: page_image(PAGE, 1, dpi=30).tobytes(), range(24)))) == 1
