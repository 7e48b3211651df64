"""liteparse's own blocks, cells and boxes."""

import re
from typing import TYPE_CHECKING

from kbbench.errors import ParseError
from kbbench.model.document import Block, BlockKind, Document, Locator, Style
from kbbench.model.formats import MAX_PAGES, File
from kbbench.parsers.base import Parser
from kbbench.parsers.declared import declared
from kbbench.pdf_file import is_locked, open_pdf

if TYPE_CHECKING:
    from liteparse.types import LayoutBlock, ParsedPage

KINDS: dict[str, BlockKind] = {"heading": "heading", "list_item": "list_item", "code": "code", "figure": "figure"}
EMPHASIS = re.compile(r"(?<!\\)(?:\*{1,3}|~~|`)")
ESCAPE = re.compile(r"\\([\\*_`\[\]~|#<>])")


class LiteparseParser(Parser):
    """Headings, lists, tables and boxes as liteparse finds them. No OCR."""

    name = "liteparse"
    libraries = ("liteparse",)

    def parse(self, file: File) -> Document:
        import liteparse

        from kbbench.parsers.adapters.pages import account_for_pages

        # liteparse would hand a file that is not a PDF to an office suite, so it is checked first.
        with open_pdf(file.data, file.password) as pdf:
            document = declared(pdf)
        reader = liteparse.LiteParse(
            ocr_enabled=False,
            quiet=True,
            password=file.password if is_locked(file.data) else None,
            max_pages=MAX_PAGES,
            continue_on_page_error=True,
            extract_blocks=True,
            extract_links=False,
            extract_text_metadata=True,
            keep_headers_footers=True,
        )
        try:
            pages = (page for batch in reader.parse_batches(file.data) for page in batch.result.pages)
            blocks = tuple(block for page in pages for found in page.blocks or () if (block := _block(found, page)))
        except liteparse.ParseError as error:
            raise ParseError(f"liteparse cannot read it: {error}") from error
        return document.model_copy(update={"blocks": blocks, "pages": account_for_pages(file, blocks, "liteparse")})


def _block(found: "LayoutBlock", page: "ParsedPage") -> Block | None:
    edges = found.bbox
    box = (edges.x, edges.y, edges.x + edges.width, edges.y + edges.height) if edges else None
    locators = (Locator(page=page.page_num, box=box),)
    if rows := [[cell.text for cell in row] for row in (found.header, *(found.rows or ())) if row]:
        return Block.table(rows, header_rows=int(bool(found.header)), locators=locators)
    text = "\n".join(found.lines) if found.lines else ESCAPE.sub(r"\1", EMPHASIS.sub("", found.text or ""))
    if not text.strip() and found.kind != "figure":
        return None
    style = None
    if items := [page.text_items[i] for i in found.text_item_indices]:
        main = max(items, key=lambda item: len(item.text))
        style = Style(
            size=round(main.font_height or main.height, 1),
            font=main.font_name or "",
            bold=found.bold,
            italic=found.italic,
            lines=len({round(item.y / max(main.height, 1)) for item in items}),
        )
    text = f"{found.marker} {text}" if found.marker else text
    return Block(kind=KINDS.get(found.kind, "paragraph"), text=text, locators=locators, style=style)
