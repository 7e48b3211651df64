"""Plain text by pypdf: the baseline that most pipelines start from."""

import io
from typing import TYPE_CHECKING

from kbbench.errors import ParseError
from kbbench.model.document import Block, Document, Locator
from kbbench.model.formats import File
from kbbench.parsers.adapters.pages import account_for_pages, page_sizes
from kbbench.parsers.base import Parser

if TYPE_CHECKING:
    from pypdf import PageObject, PdfReader


class PypdfParser(Parser):
    """Each page's text exactly as pypdf extracts it, in one block. No layout, tables or OCR."""

    name = "pypdf"
    libraries = ("pypdf",)

    def parse(self, file: File) -> Document:
        count = len(page_sizes(file))
        try:
            sheets = list(open_reader(file).pages)
        except Exception as error:  # On damaged input pypdf raises built-in errors as well as its own.
            raise ParseError(f"pypdf cannot open it ({error}); try the parser 'layout'") from error
        if len(sheets) != count:
            raise ParseError(
                f"it is damaged, and pypdf finds {len(sheets)} of its {count} pages; try the parser 'layout'"
            )
        blocks = tuple(
            Block(kind="paragraph", text=text, locators=(Locator(page=number),))
            for number, sheet in enumerate(sheets, 1)
            if (text := _text(sheet)).strip()
        )
        return Document(blocks=blocks, pages=account_for_pages(file, blocks, "plain"))


def open_reader(file: File) -> "PdfReader":
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(file.data))
    if reader.is_encrypted and file.password:
        reader.decrypt(file.password)
    return reader


def _text(sheet: "PageObject") -> str:
    try:
        # A broken font map can give lone surrogates, which no encoding can store.
        return sheet.extract_text().encode(errors="replace").decode()
    except Exception:  # One damaged page must not lose the rest; it is then marked as unread.
        return ""
