"""A `DoclingDocument` as flat blocks."""

from collections.abc import Iterator
from typing import Any

from kbbench.model.document import Block, BlockKind, Locator

KINDS: dict[str, BlockKind] = {
    "title": "heading",
    "section_header": "heading",
    "list_item": "list_item",
    "caption": "caption",
    "code": "code",
    "formula": "formula",
    "footnote": "footnote",
    "page_header": "furniture",
    "page_footer": "furniture",
    "checkbox_selected": "form_field",
    "checkbox_unselected": "form_field",
}
MARKS = {"checkbox_selected": "[x]", "checkbox_unselected": "[ ]"}
ASIDES = ("caption", "footnote")
"""Children of a table or picture that are blocks of their own, not its content."""


def docling_blocks(document: Any) -> list[Block]:
    """Every item in reading order, those that Docling sets aside as furniture included."""
    return list(_Items(document).blocks())


class _Items:
    def __init__(self, document: Any) -> None:
        self.document = document
        self.title_levels = int(any(item.label == "title" for item in document.texts))

    def blocks(self) -> Iterator[Block]:
        pending = self._children(self.document.body)[::-1]
        while pending:
            item = pending.pop()
            children = self._children(item)
            if hasattr(item, "captions") and item.label != "code":
                content = [child for child in children if child.label not in ASIDES]
                children = [child for child in children if child.label in ASIDES]
                block = self._floating(item, content)
            elif item.label == "inline":
                block, children = self._text(item, self._words([item])), []
            elif hasattr(item, "text"):
                # Text in several styles is an empty item over a group of runs.
                runs = children[:1] if not item.text and children and children[0].label == "inline" else []
                text = self._words(runs) or item.text or (item.orig if item.label == "formula" else "")
                block, children = self._text(item, text), children[len(runs) :]
            else:
                block = None
            if block and item.content_layer in ("body", "furniture", "notes"):
                yield block
            pending += children[::-1]

    def _children(self, item: Any) -> list[Any]:
        return [child.resolve(self.document) for child in item.children]

    def _words(self, items: list[Any]) -> str:
        parts = []
        for item in items:
            # The runs of one line hold their own spaces.
            between = "" if item.label == "inline" else " "
            parts += [getattr(item, "text", ""), between.join(self._words([child]) for child in self._children(item))]
        return " ".join(filter(None, parts))

    def _text(self, item: Any, text: str) -> Block | None:
        if not text.strip():
            return None
        kind = "furniture" if item.content_layer == "furniture" else KINDS.get(item.label, "paragraph")
        level = None
        if kind == "heading":
            level = 1 if item.label == "title" else item.level + self.title_levels
        mark = MARKS.get(item.label) or getattr(item, "marker", "")
        text = f"{mark} {text}" if mark and not text.startswith(mark) else text
        return Block(kind=kind, text=text, level=level, locators=self._places(item, len(text)))

    def _floating(self, item: Any, content: list[Any]) -> Block | None:
        fields = {"caption": item.caption_text(self.document), "locators": self._places(item, 0)}
        if hasattr(item, "graph"):
            return Block(kind="form_field", text=" ".join(cell.text for cell in item.graph.cells), **fields)
        grid = item.data.grid if item.label in ("table", "document_index") else []
        if not any(cell.text for row in grid for cell in row):
            return Block(kind="figure", text=self._words(content), **fields)
        headers = next((n for n, row in enumerate(grid) if not any(cell.column_header for cell in row)), 1)
        merged = tuple(
            (cell.start_row_offset_idx, cell.start_col_offset_idx, cell.row_span, cell.col_span)
            for cell in item.data.table_cells
            if cell.row_span * cell.col_span > 1
        )
        return Block.table([[cell.text for cell in row] for row in grid], headers, merged=merged, **fields)

    def _places(self, item: Any, length: int) -> tuple[Locator, ...]:
        places: list[Locator] = []
        for place in getattr(item, "prov", ()):
            box = place.bbox.to_top_left_origin(self.document.pages[place.page_no].size.height)
            offset = min(place.charspan[0], max(length - 1, 0)) if places else 0
            places.append(Locator(page=place.page_no, box=(box.l, box.t, box.r, box.b), offset=offset))
        return tuple(places)
