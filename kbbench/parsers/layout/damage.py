"""Telling a blank page from one whose content is damaged, which PDFium opens as blank."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from pypdfium2 import PdfDocument, raw

from kbbench.model.formats import File

if TYPE_CHECKING:
    from pypdf import PdfReader

EMPTY_STREAM_BYTES = 24
"""Nothing, once compressed and encoded, takes no more than this."""


def lost_pages(file: File, pdf: PdfDocument, blank: Sequence[int]) -> set[int]:
    """Those of some blank pages whose content is missing from the file or cannot be decoded."""
    empty = []
    for number in blank:
        with closing(pdf[number - 1]) as page:
            if not raw.FPDFPage_CountObjects(page):
                empty.append(number)
    if not empty:
        return set()
    from kbbench.parsers.pypdf import open_reader

    try:
        reader = open_reader(file)
    except Exception:  # On damaged input pypdf raises built-in errors as well as its own.
        return set(empty)
    return {number for number in empty if _is_lost(reader, number)}


def _is_lost(reader: "PdfReader", number: int) -> bool:
    from pypdf.generic import ArrayObject

    try:
        page = reader.pages[number - 1]
        contents = page.get("/Contents", ArrayObject()).get_object()
        for stream in [part.get_object() for part in contents] if isinstance(contents, list) else [contents]:
            decoded = stream.get_data()
            if not decoded.isascii() or (not decoded and len(stream._data) > EMPTY_STREAM_BYTES):
                return True
    except Exception:
        return True
    return False
