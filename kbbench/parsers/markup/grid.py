"""An HTML table as a grid."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from kbbench.errors import ParseError
from kbbench.model.document import Block
from kbbench.parsers.markup.tree import Element

MAX_COLSPAN = 1000
"""As in the HTML standard."""
MAX_GRID_SIZE = 20_000_000
"""Cells and their characters, with spans filled in: a few bytes of markup can ask for any number of either."""


def holds_data(table: Element) -> bool:
    """False for a table that only arranges the page."""
    if table.get("role") in ("presentation", "none"):
        return False
    if table.xpath("./caption | ./thead | ./tr/th | ./tbody/tr/th"):
        return not table.xpath(".//h1")
    rows = _rows(table)
    if len(rows) < 2 or all(len(_cells(row)) < 2 for row in rows):
        return False
    return not table.xpath(".//table | .//h1 | .//h2 | .//h3")


def table_block(table: Element, text_of: Callable[[Element], str], **fields: Any) -> Block | None:
    """The table without its empty rows, a spanning cell repeated in each place that it covers. None if it is empty."""
    rows = _rows(table)
    grid: list[dict[int, str]] = [{} for _ in rows]
    group_ends = {row.getparent(): position + 1 for position, row in enumerate(rows)}
    spans = []
    size = width = 0
    for position, row in enumerate(rows):
        column, left = 0, group_ends[row.getparent()] - position
        for cell in _cells(row):
            while column in grid[position]:
                column += 1
            text = text_of(cell)
            across = min(_span(cell, "colspan") or 1, MAX_COLSPAN)
            down = min(_span(cell, "rowspan") or left, left)
            size, width = size + across * down * (len(text) + 1), max(width, column + across)
            if size + width * len(rows) > MAX_GRID_SIZE:
                raise ParseError(f"one of its tables spreads to more than {MAX_GRID_SIZE:,} cells and characters")
            for covered in grid[position : position + down]:
                covered.update(dict.fromkeys(range(column, column + across), text))
            if text and across * down > 1:
                spans.append((position, column, down, across))
            column += across
    filled = [position for position, cells in enumerate(grid) if any(cells.values())]
    if not filled:
        return None
    return Block.table(
        [[grid[position].get(column, "") for column in range(width)] for position in filled],
        header_rows=next((count for count, position in enumerate(filled) if not _is_header(rows[position])), 1),
        merged=tuple((bisect_left(filled, position), *rest) for position, *rest in spans),
        **fields,
    )


def _rows(table: Element) -> list[Element]:
    rows = [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]
    return sorted(rows, key=lambda row: {"thead": 0, "tfoot": 2}.get(row.getparent().tag, 1))


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.iter("td", "th") if next(cell.iterancestors("tr")) is row]


def _span(cell: Element, attribute: str) -> int:
    digits = re.match(r"\s*(\d{1,9})", cell.get(attribute, ""))
    return int(digits[1]) if digits else 1


def _is_header(row: Element) -> bool:
    if row.getparent().tag == "thead":
        return True
    cells = [cell for cell in _cells(row) if "".join(cell.itertext()).strip()]
    if all(cell.tag == "th" and cell.get("scope") not in ("row", "rowgroup") for cell in cells):
        return True
    # Editors with no header cells set the first row in bold.
    return row.getprevious() is None and not any(
        cell.xpath(".//text()[normalize-space()][not(ancestor::b or ancestor::strong)]") for cell in cells
    )
