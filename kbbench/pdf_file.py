"""Opening a PDF with PDFium."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from kbbench.errors import ParseError
from kbbench.model.formats import MAX_PAGES

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument

HEADER_BYTES = 1024
"""How far into a file PDFium looks for the `%PDF` mark."""
_pdfium = threading.RLock()


@contextmanager
def open_pdf(data: bytes, password: str | None = None) -> Iterator["PdfDocument"]:
    """The open document, or a `ParseError` with the cause. PDFium is not thread-safe, so threads take turns."""
    import pypdfium2

    with _pdfium:
        try:
            pdf = pypdfium2.PdfDocument(data, password=password if password and is_locked(data) else None)
        except pypdfium2.PdfiumError as error:
            raise ParseError(_cause(error.err_code, data, password)) from None
        try:
            if len(pdf) > MAX_PAGES:
                raise ParseError(f"it has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}; split it")
            yield pdf
        finally:
            pdf.close()


def is_locked(data: bytes) -> bool:
    """Whether a PDF needs a password. One with only an owner's password does not, and would refuse a wrong one."""
    import pypdfium2

    with _pdfium:
        try:
            pypdfium2.PdfDocument(data).close()
        except pypdfium2.PdfiumError as error:
            return bool(error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD)
    return False


def page_label(pdf: "PdfDocument", number: int) -> str | None:
    with suppress(UnicodeDecodeError):
        return pdf.get_page_label(number - 1).strip() or None
    return None


def _cause(code: int | None, data: bytes, password: str | None) -> str:
    from pypdfium2 import raw

    if code == raw.FPDF_ERR_PASSWORD:
        return "the password is wrong" if password else "it is locked with a password; give one, or save a copy without"
    if code == raw.FPDF_ERR_SECURITY:
        return "it is locked by a certificate or rights management; save an unprotected copy"
    if b"%PDF" not in data[:HEADER_BYTES]:
        return f"it is not a PDF (it begins {data[:16]!r}); give it the extension of its real format"
    if b"%%EOF" not in data[-HEADER_BYTES:]:
        return "the PDF is truncated; copy or download it again"
    return "the PDF is corrupt or has no pages; export it again from its source"
