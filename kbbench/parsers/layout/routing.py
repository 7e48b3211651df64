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
OUTLINED_LETTERS = 150
"""This many small curved shapes on a page with no body text are letters."""
LETTER_HEIGHT = 30
THUMBNAIL_DPI = 50
CONTRAST = 60
"""How far, out of 255, a mark differs from the paper; show-through differs less."""
SPECKS = 0.0002
"""The share of a blank scan that dust covers, which is less than one word does."""

Trouble = Literal["scanned", "garbled"]


def trouble(sheet: Sheet) -> Trouble | None:
    """Why a page needs OCR, if it does. A photograph beside text is no reason."""
    drawn = sheet.drawings
    if sheet.garbled:
        return "garbled"
    if not sheet.runs:
        return "scanned" if drawn.images or drawn.curves or sheet.hidden else None
    if not (drawn.images or drawn.curves) or sheet.recognised:
        return None
    middle = Area(*(side * share for share in (STAMP_MARGIN, 1 - STAMP_MARGIN) for side in (sheet.width, sheet.height)))
    if sum(len(run.text) for run in sheet.runs) > STAMP_CHARACTERS or any(holds(middle, run) for run in sheet.runs):
        return None
    pictured = sum(map(area, drawn.images)) > SCAN_SHARE * sheet.width * sheet.height
    outlined = sum(shape.y1 - shape.y0 < LETTER_HEIGHT for shape in drawn.curves) >= OUTLINED_LETTERS
    return "scanned" if pictured or outlined else None


def is_blank(pdf: PdfDocument, number: int) -> bool:
    shades = np.asarray(render(pdf, number, THUMBNAIL_DPI).convert("L"), int)
    return bool((np.abs(shades - np.median(shades)) > CONTRAST).mean() < SPECKS)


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
