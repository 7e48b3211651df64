"""One page's raw material: its visible text, what it hides, and what it draws."""

from contextlib import closing
from dataclasses import dataclass

from PIL.Image import Image
from pypdfium2 import PdfDocument, PdfPage

from kbbench.model.document import Box, Locator
from kbbench.page_images import render
from kbbench.parsers.layout.drawings import Drawings, page_objects, read_drawings
from kbbench.parsers.layout.forms import Field, read_fields
from kbbench.parsers.layout.geometry import Area, Fill, Rule, Run, turn
from kbbench.parsers.layout.glyphs import Glyphs, read_glyphs, upright
from kbbench.parsers.layout.hidden import hidden_runs
from kbbench.parsers.layout.mending import level_sizes, mend
from kbbench.parsers.layout.pdfium import address
from kbbench.parsers.layout.tags import Tags, read_tags

PROOF_DPI = 36
GARBLED_SHARE = 0.2
"""With less of a page's text in unreadable fonts than this, they are taken for symbols."""


@dataclass
class Sheet:
    number: int
    width: float
    height: float
    rotation: int
    """How far it must be turned clockwise to be as it is displayed."""
    runs: list[Run]
    hidden: list[Run]
    """Watermarks, and text that no reader sees."""
    garbled: list[Run]
    drawings: Drawings
    tags: Tags
    fields: list[Field]
    recognised: bool = False
    """Its text is an invisible layer that an earlier OCR laid over a scan."""

    @property
    def rules(self) -> list[Rule]:
        return self.drawings.rules

    @property
    def fills(self) -> list[Fill]:
        return self.drawings.fills

    def locator(self, box: Box) -> Locator:
        x0, y0, x1, y1 = turn(box, self.rotation, self.width, self.height) if self.rotation else box
        return Locator(page=self.number, box=(round(x0, 1), round(y0, 1), round(x1, 1), round(y1, 1)))


def read_sheet(pdf: PdfDocument, number: int, tagged: bool = True) -> Sheet:
    page: PdfPage
    with closing(pdf[number - 1]) as page:
        crop, displayed = page.get_bbox(), page.get_rotation()
        objects = page_objects(address(page.raw))
        tags = read_tags(address(page.raw)) if tagged else {}
        # PDFium orders and spaces text by how the page is displayed, so it is read again if that is not upright.
        glyphs = _glyphs(page, objects, crop, bool(tags))
        rotation = glyphs.rotation if glyphs.runs else displayed
        if rotation != displayed:
            page.set_rotation(rotation)
            glyphs = _glyphs(page, objects, crop, bool(tags))
            page.set_rotation(displayed)
            rotation = glyphs.rotation
        matrix = upright(crop, rotation)
        drawings, fields = read_drawings(objects, matrix), read_fields(page, matrix)
    width, height = crop[2] - crop[0], crop[3] - crop[1]
    if rotation % 180:
        width, height = height, width
    recognised = 2 * len(glyphs.invisible) > len(glyphs.runs) and bool(drawings.images or drawings.curves)

    def picture() -> Image:
        return render(pdf, number, PROOF_DPI).rotate(displayed - rotation, expand=True)

    hidden = hidden_runs(glyphs, drawings, Area(0, 0, width, height), recognised, picture)
    garbled = [run for run in glyphs.runs if run in glyphs.garbled and run not in hidden] if glyphs.garbled else []
    if garbled and _extent(garbled) < GARBLED_SHARE * _extent(glyphs.runs):
        garbled = []
    left_out = hidden.union(garbled)
    runs = [run for run in glyphs.runs if run.text and run not in left_out]
    runs = mend(level_sizes(runs) if recognised else runs)
    aside = [run for run in glyphs.runs if run.text and run in hidden] if hidden else []
    return Sheet(
        number, width, height, (displayed - rotation) % 360, runs, aside, garbled, drawings, tags, fields, recognised
    )


def _glyphs(page: PdfPage, objects: list[int], crop: Box, tagged: bool) -> Glyphs:
    with closing(page.get_textpage()) as text:
        return read_glyphs(address(text.raw), objects, crop, tagged)


def _extent(runs: list[Run]) -> float:
    return sum(run.x1 - run.x0 for run in runs)
