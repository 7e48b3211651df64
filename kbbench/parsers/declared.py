"""What a PDF says of itself, apart from its pages."""

import re
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from kbbench.model.document import Bookmark, Document

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument


def declared(pdf: "PdfDocument") -> Document:
    """A document with no blocks or pages as yet: the title, author, date and bookmarks, unchecked."""
    return Document(
        blocks=(),
        title=_entry(pdf, "Title"),
        author=_entry(pdf, "Author"),
        date=_date(_entry(pdf, "CreationDate")),
        bookmarks=_bookmarks(pdf),
    )


def _entry(pdf: "PdfDocument", key: str) -> str:
    with suppress(UnicodeDecodeError):
        return " ".join(pdf.get_metadata_value(key).replace("\0", "").split())
    return ""


def _date(written: str) -> str:
    if match := re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", written):
        with suppress(ValueError):
            return date(*map(int, match.groups())).isoformat()
    return ""


def _bookmarks(pdf: "PdfDocument") -> tuple[Bookmark, ...]:
    found = []
    for mark in pdf.get_toc():
        with suppress(UnicodeDecodeError):
            title, target = " ".join(mark.get_title().replace("\0", "").split()), mark.get_dest()
            index = target.get_index() if target else None
            if title:
                found.append(Bookmark(title=title, level=mark.level + 1, page=None if index is None else index + 1))
    return tuple(found)
