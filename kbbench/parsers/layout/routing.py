"""Which pages cannot be read from their own text, and reading those from their pictures."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pypdfium2 import PdfDocument

from kbbench.page_images import render
from kbbench.parsers.layout import ocr
from kbbench.parsers.layout.drawings import Drawings
from kbbench.parsers.layout.geometry import Area, Placed, area, holds, turn
from kbbench.parsers.layout.sheets import Sheet

STAMP_CHARACTERS = 300
"""No more text than a header, a footer and a page number put on a scan."""
STAMP_MARGIN = 0.12
SCAN_SHARE = 0.5
"""Pictures that cover this share of a page with no body text may be its text. Smaller ones are illustrations."""
WHOLE_PAGE = 0.85
PAPER = 200
PRINTED = (0.003, 0.25)
"""The shares of a sheet that a paragraph and that dense print cover with ink."""
OUTLINED_LETTERS = 150
"""This many small curved shapes on a page with no body text are letters."""
LETTER_HEIGHT = 30
THUMBNAIL_DPI = 50
CONTRAST = 60
"""How far, out of 255, a mark differs from the paper; show-through differs less."""
SPECKS = 0.0002
"""The share of a blank scan that dust covers, which is less than one word does."""

Trouble = Literal["scanned", "garbled"]


def trouble(pdf: PdfDocument, sheet: Sheet) -> Trouble | None:
    """Why a page needs OCR, if it does. A photograph beside text is no reason."""
    drawn = sheet.drawings
    if sheet.garbled:
        return "garbled"
    if not sheet.runs:
        return "scanned" if (drawn.images or drawn.curves or sheet.hidden) and _ink(pdf, sheet)[0] > SPECKS else None
    if not (drawn.images or drawn.curves) or sheet.recognised:
        return None
    if sum(len(run.text) for run in sheet.runs) > STAMP_CHARACTERS:
        return None
    pictured = sum(map(area, drawn.images)) / (sheet.width * sheet.height)
    middle = Area(*(side * share for share in (STAMP_MARGIN, 1 - STAMP_MARGIN) for side in (sheet.width, sheet.height)))
    outlined = sum(shape.y1 - shape.y0 < LETTER_HEIGHT for shape in drawn.curves) >= OUTLINED_LETTERS
    if not any(holds(middle, run) for run in sheet.runs):
        return "scanned" if pictured > SCAN_SHARE or outlined else None
    # A few words over a whole-page picture are a slide or a cover, unless the picture looks like a printed sheet.
    if pictured > WHOLE_PAGE and sheet.height > sheet.width:
        ink, paper = _ink(pdf, sheet)
        return "scanned" if paper > PAPER and PRINTED[0] < ink < PRINTED[1] else None
    return None


def _ink(pdf: PdfDocument, sheet: Sheet) -> tuple[float, float]:
    """The share of a page that is marked outside its own text, and the shade of the rest."""
    image = render(pdf, sheet.number, THUMBNAIL_DPI).rotate(sheet.rotation, expand=True)
    shades = np.asarray(image.convert("L"), int)
    paper = float(np.median(shades))
    marked = np.abs(shades - paper) > CONTRAST
    for run in sheet.runs:
        x0, y0, x1, y1 = (max(round(edge * image.info["scale"]), 0) for edge in (run.x0, run.y0, run.x1, run.y1))
        marked[y0 : y1 + 1, x0 : x1 + 1] = False
    return float(marked.mean()), paper


def with_recognised_text(pdf: PdfDocument, sheet: Sheet) -> tuple[Sheet, float | None]:
    """The sheet with what OCR reads where it has no sound text of its own, and OCR's confidence if it read any."""
    image = render(pdf, sheet.number, ocr.DPI)
    found = ocr.recognise(image.rotate(sheet.rotation, expand=True), image.info["scale"])
    if found.rotation and found.runs:
        sheet = _turned(sheet, found.rotation)
    known: list[Placed] = [*sheet.runs, *(field.box for field in sheet.fields)]
    new = [run for run in found.runs if not any(holds(other, run) and 4 * area(other) > area(run) for other in known)]
    if not new:
        return sheet, None if found.runs else found.confidence
    own = [run for run in sheet.runs if not any(holds(line, run) for line in new)]
    return replace(sheet, runs=[*new, *own], recognised=True, tags={}), found.confidence


def _turned(sheet: Sheet, degrees: int) -> Sheet:
    """The sheet of a scan that lies on its side. Text stamped on it now lies on its side instead."""
    fields = [field._replace(box=Area(*turn(field.box, degrees, sheet.width, sheet.height))) for field in sheet.fields]
    width, height = (sheet.height, sheet.width) if degrees % 180 else (sheet.width, sheet.height)
    rotation = (sheet.rotation - degrees) % 360
    stamps = [replace(run, rotation=(run.rotation - degrees) % 360, split=None) for run in sheet.runs]
    for run in stamps:
        run.x0, run.y0, run.x1, run.y1 = turn((run.x0, run.y0, run.x1, run.y1), degrees, sheet.width, sheet.height)
    return Sheet(sheet.number, width, height, rotation, stamps, [], [], Drawings(), {}, fields)
