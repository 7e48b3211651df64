"""What has been filled in or typed on a page, which a PDF keeps apart from the page's own text."""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import PdfPage, raw

from kbbench.parsers.layout.geometry import Area, Run, edges
from kbbench.parsers.layout.pdfium import Floats, address, gather, string, transform

BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
WRITTEN = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
LABEL_BESIDE = 8
"""In ems, the furthest that a label stands from its field on the same line."""
LABEL_ABOVE = 1.5


class Field(NamedTuple):
    box: Area
    name: str
    """Its tooltip, or else its name in the file. Empty for text typed freely on the page."""
    value: str
    tick: bool = False


def read_fields(page: PdfPage, matrix: Floats) -> list[Field]:
    """Tick boxes, fields that have a value, and typed notes."""
    fields = []
    for position in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, position)
        try:
            if (found := _content(page, annotation)) and not raw.FPDFAnnot_GetFlags(annotation) & UNSEEN:
                rectangle = gather("FPDFAnnot_GetRect", np.float32, 4, [address(annotation)])
                fields.append(Field(Area(*transform(rectangle, matrix)[0].tolist()), *found))
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return [field for field in fields if field.value]


def _content(page: PdfPage, annotation: Any) -> tuple[str, str, bool] | None:
    subtype, own = raw.FPDFAnnot_GetSubtype(annotation), address(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        key = ctypes.create_string_buffer(b"Contents")
        return "", " ".join(string("FPDFAnnot_GetStringValue", own, ctypes.addressof(key)).split()), False
    if subtype != raw.FPDF_ANNOT_WIDGET or not page.formenv:
        return None
    form = page.formenv.raw
    kind, handles = raw.FPDFAnnot_GetFormFieldType(form, annotation), (address(form), own)
    name = string("FPDFAnnot_GetFormFieldAlternateName", *handles) or string("FPDFAnnot_GetFormFieldName", *handles)
    if kind in BOXES:
        return name, "[x]" if raw.FPDFAnnot_IsChecked(form, annotation) else "[ ]", True
    if kind not in WRITTEN or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return None
    # A list stores a code for its choice, and shows a label.
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = [
        string("FPDFAnnot_GetOptionLabel", *handles, i)
        for i in options
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, i)
    ]
    return name, " ".join((", ".join(chosen) or string("FPDFAnnot_GetFormFieldValue", *handles)).split()), False


def labelled(fields: list[Field], runs: list[Run]) -> Iterator[tuple[str, Run | None]]:
    """Each field's value with its label, and the run that the label was printed in if that says nothing else."""
    words = [run for run in runs if any(map(str.isalpha, run.text))]
    (x0, y0, x1, y1), em = edges(words), np.array([run.face.size for run in words])
    left, right, bottom = x0 - LABEL_BESIDE * em, x1 + LABEL_BESIDE * em, y1 + LABEL_ABOVE * em
    for field in fields:
        box = field.box
        near = (left <= box.x1) & (right >= box.x0) & (y0 <= box.y1) & (bottom >= box.y0)
        yield _with_label(field, [words[i] for i in near.nonzero()[0].tolist()])


def _with_label(field: Field, words: list[Run]) -> tuple[str, Run | None]:
    if not field.name:
        return field.value, None
    box = field.box
    level = [run for run in words if run.y0 < box.y1 and run.y1 > box.y0 and box.y0 - run.y0 < 0.7 * (run.y1 - run.y0)]
    before = [
        (box.x0 - run.x1, run) for run in level if run.x0 < box.x0 and box.x0 - run.x1 < LABEL_BESIDE * run.face.size
    ]
    after = [(run.x0 - box.x1, run) for run in level if run.x0 > box.x0 and run.x0 - box.x1 < 2 * run.face.size]
    above = [
        (box.y0 - run.y1, run)
        for run in words
        if run.x0 < box.x1 and run.x1 > box.x0 and run.y0 < box.y0 and box.y0 - run.y1 < LABEL_ABOVE * run.face.size
    ]
    candidates = (after or before) if field.tick else (before or above)
    label = min(candidates, key=lambda pair: pair[0])[1] if candidates else None
    name = label.text.rstrip(":._ ") if label else field.name
    return f"{field.value} {name}" if field.tick else f"{name}: {field.value}", label
