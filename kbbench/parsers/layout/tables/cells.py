"""Cells placed on a grid, and the table block that they make."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from kbbench.model.document import Block, Locator
from kbbench.model.hyphens import BREAK, Spelling
from kbbench.parsers.layout.characters import separator
from kbbench.parsers.layout.geometry import Run, bounds

_SPACE_BEFORE_SUFFIX = re.compile(r"(?<=[\d)]) (?=\)?%?$)")


class Cell(NamedTuple):
    text: str
    rows: range
    columns: range


class Table(NamedTuple):
    cells: Sequence[Cell]
    header_rows: int
    runs: Sequence[Run]

    def block(self) -> Block:
        """Rows and columns in which no text begins are left out."""
        filled = [cell for cell in self.cells if cell.text]
        rows = {row: i for i, row in enumerate(sorted({cell.rows[0] for cell in filled}))}
        columns = {column: i for i, column in enumerate(sorted({cell.columns[0] for cell in filled}))}
        grid = [[""] * len(columns) for _ in rows]
        spans = []
        for cell in filled:
            down = [rows[row] for row in cell.rows if row in rows]
            across = [columns[column] for column in cell.columns if column in columns]
            if len(down) * len(across) > 1:
                spans.append((cell.text, down, across))
            for row, column in product(down, across):
                grid[row][column] = f"{grid[row][column]} {cell.text}" if grid[row][column] else cell.text
        # A span that shares a place with other text is not recorded, since HTML would hide that text.
        merged = [
            (down[0], across[0], len(down), len(across))
            for text, down, across in spans
            if all(grid[row][column] == text for row, column in product(down, across))
        ]
        header_rows = sum(row < self.header_rows for row in rows)
        return Block.table(grid, header_rows, merged=tuple(merged), locators=(Locator(box=bounds(self.runs)),))


def unwrap(lines: Iterable[str]) -> str:
    """The lines of one cell as one text."""
    text = ""
    for line in lines:
        if text[-1:] == "-" and text[-2:-1].isalpha() and line[0].isalpha():
            text = text[:-1] + BREAK + line
            continue
        is_broken = len(text) > 1 and text[-1] in "-–/" and text[-2] != " "
        text += line if not text or is_broken else separator(text, line) + line
    return _SPACE_BEFORE_SUFFIX.sub("", text) if text[-1:] in ")%" else text


def mended(table: Block, spelling: Spelling) -> Block:
    """The table with words made whole that a line break had cut."""
    rows = [[spelling.mend(cell) for cell in row] for row in table.rows or ()]
    return Block.table(rows, table.header_rows, merged=table.merged, locators=table.locators)
