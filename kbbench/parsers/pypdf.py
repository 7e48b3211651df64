"""Plain text by pypdf: the baseline that most pipelines start from."""

import io
from typing import TYPE_CHECKING

from kbbench.errors import ParseError
from kbbench.model.document import Block, Document, Locator, Page, PageStatus
from kbbench.model.formats import File
from kbbench.page_images import open_pdf
from kbbench.parsers.base import Parser

if TYPE_CHECKING:
    from pypdf import PageObject


class PypdfParser(Parser):
    """Each page's text exactly as pypdf extracts it, in one block. No layout, tables or OCR."""

    name = "pypdf"
    libraries = ("pypdf",)

    def parse(self, file: File) -> Document:
        from pypdf import PdfReader

        try:
            reader = PdfReader(io.BytesIO(file.data))
            if reader.is_encrypted:
                reader.decrypt(file.password or "")
            sheets = list(reader.pages)
        except Exception as error:  # On damaged input pypdf raises built-in errors as well as its own.
            with open_pdf(file.data, file.password):  # It names the usual causes, in the same words for every parser.
                raise ParseError(f"pypdf cannot open it ({error}); try the parser 'layout'") from error
        blocks, pages = [], []
        for number, sheet in enumerate(sheets, 1):
            text, status = _read(sheet)
            pages.append(Page(number=number, status=status, lane="plain"))
            if status == "text":
                blocks.append(Block(kind="paragraph", text=text, locators=(Locator(page=number),)))
        return Document(blocks=tuple(blocks), pages=tuple(pages))


def _read(sheet: "PageObject") -> tuple[str, PageStatus]:
    try:
        # A broken font map can give lone surrogates, which no encoding can store.
        text = sheet.extract_text().encode(errors="replace").decode()
        if text.strip():
            return text, "text"
        contents = sheet.get_contents()
        painted = contents and {b"Do", b"INLINE IMAGE", b"f", b"f*", b"B", b"S"} & {op for _, op in contents.operations}
    except Exception:  # One damaged page must not lose the rest.
        return "", "unread"
    return "", "unread" if painted else "blank"
