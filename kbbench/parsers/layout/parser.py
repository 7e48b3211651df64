"""The default PDF parser."""

from kbbench.model.document import Block, Bookmark, Document, Locator, Page, Style
from kbbench.model.formats import File
from kbbench.page_images import open_pdf
from kbbench.parsers.base import Parser


class LayoutParser(Parser):
    """Blocks, tables and boxes in reading order."""

    name = "layout"
    libraries = ("liteparse", "pypdfium2")

    def parse(self, file: File) -> Document:
        from liteparse import LiteParse

        with open_pdf(file.data, file.password) as pdf:
            marks = [
                Bookmark(
                    title=m.get_title(),
                    level=m.level + 1,
                    page=(d.get_index() or 0) + 1 if (d := m.get_dest()) else None,
                )
                for m in pdf.get_toc()
            ]
        reader = LiteParse(
            ocr_enabled=False,
            quiet=True,
            extract_blocks=True,
            extract_text_metadata=True,
            keep_headers_footers=True,
            max_pages=100_000,
            password=file.password,
            extract_links=False,
        )
        blocks, pages = [], []
        for page in reader.parse(file.data).pages:
            pages.append(
                Page(
                    number=page.page_num,
                    label=page.page_label,
                    width=page.width,
                    height=page.height,
                    status="text" if page.text_items else "unread",
                )
            )
            for found in page.blocks or ():
                items = [page.text_items[i] for i in found.text_item_indices]
                if not items or not (box := found.bbox):
                    continue
                place = (Locator(page=page.page_num, box=(box.x, box.y, box.x + box.width, box.y + box.height)),)
                if found.rows:
                    rows = [
                        [cell.text for cell in row] for row in [*([found.header] if found.header else []), *found.rows]
                    ]
                    blocks.append(Block.table(rows, locators=place))
                    continue
                main = max(items, key=lambda item: len(item.text))
                font = main.font_name or ""
                style = Style(
                    size=round(main.font_height or main.height, 1),
                    font=font,
                    bold="bold" in font.lower(),
                    italic="italic" in font.lower(),
                    lines=max(1, round(box.height / max(main.height, 1) / 1.1)),
                )
                text = " ".join(filter(None, [found.marker, found.text or "\n".join(found.lines or ())])).replace(
                    "*", ""
                )
                blocks.append(
                    Block(kind="list_item" if found.marker else "paragraph", text=text, locators=place, style=style)
                )
        return Document(blocks=tuple(blocks), pages=tuple(pages), bookmarks=tuple(marks))
