"""A table block in other forms: HTML, typed rows and CSV. Its Markdown is the block's own text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Literal

from pydantic import JsonValue

from kbbench.model.document import Block, Rows
from kbbench.model.numbers import MARKS, DecimalMark, Number, read_number
from kbbench.model.value import Value

NUMERIC_SHARE = 0.6
"""The share of a column's filled cells that must be numbers for it to be a column of numbers."""
# Spanish is left out: its speakers use both marks.
LANGUAGE_MARKS: dict[str, DecimalMark] = {
    **dict.fromkeys(["en", "zh", "ja", "ko", "hi", "he", "th"], MARKS[0]),
    **dict.fromkeys(["de", "fr", "it", "pt", "nl", "pl", "ru", "uk", "sv", "da", "no", "fi", "cs", "tr"], MARKS[1]),
}
_BLANK = re.compile(r"[$€£¥]? ?[-–—−]* ?%?")
_BRACKETED = re.compile(r"[(\[]([^\d()\[\]][^()\[\]]{0,11})[)\]]$")
_SCALE = re.compile(r"(?:\bin |\()(thousand|million|billion)s?\b", re.IGNORECASE)


class Column(Value):
    name: str
    """Unique in its table."""
    type: Literal["number", "text", "ambiguous"] = "text"
    """`ambiguous` where nothing says whether `1,577` is thousands or a decimal; those cells stay text."""
    unit: str = ""
    scale: str = ""
    """`thousands`, `millions` or `billions`, as the header or caption says. Values are never multiplied by it."""
    decimal_mark: DecimalMark | None = None
    decided_by: Literal["column", "table", "language"] | None = None
    """What settled the decimal mark, where the values depend on it."""


class TypedTable(Value):
    caption: str
    columns: tuple[Column, ...]
    rows: tuple[dict[str, JsonValue], ...]
    """In a column of numbers, a dash is null and a number in a unit of its own is `{"value", "unit"}`."""


def column_keys(block: Block) -> list[str]:
    """The column names, made non-empty and unique so that no value of a row overwrites another."""
    keys: dict[str, None] = {}
    for position, name in enumerate(block.column_names, 1):
        key = name or f"column {position}"
        while key in keys:
            key += f" ({position})"
        keys[key] = None
    return list(keys)


def typed_table(block: Block, language: str = "") -> TypedTable:
    """Row JSON with column types and units. `language` is the document's, the last resort for the decimal mark."""
    body = (block.rows or ())[block.header_rows :]
    keys = column_keys(block)
    cells = [[row[i] for row in body] for i in range(len(keys))]
    numbers = [_numbers_of(column) for column in cells]
    table_marks = _proven_marks(number for column in numbers for number in column)
    columns, values = [], []
    for key, texts, found in zip(keys, cells, numbers, strict=True):
        column = Column(name=key)
        if any(found):
            column = _number_column(key, found, table_marks, language, f"{keys[0]} {block.caption}")
        columns.append(column)
        values.append([_value(text, number, column) for text, number in zip(texts, found, strict=True)])
    rows = tuple(dict(zip(keys, row, strict=True)) for row in zip(*values, strict=True))
    return TypedTable(caption=block.caption, columns=tuple(columns), rows=rows)


def to_html(block: Block) -> str:
    rows = block.rows or ()
    spans = {
        (r, c): (height, width) for r, c, height, width in block.merged or _header_spans(rows[: block.header_rows])
    }
    covered = {(r + i, c + j) for (r, c), (h, w) in spans.items() for i in range(h) for j in range(w) if i or j}
    lines = []
    for r, row in enumerate(rows):
        tag = "th" if r < block.header_rows else "td"
        line = ""
        for c, text in enumerate(row):
            if (r, c) not in covered:
                sizes = zip(("rowspan", "colspan"), spans.get((r, c), (1, 1)), strict=True)
                attributes = "".join(f' {name}="{size}"' for name, size in sizes if size > 1)
                line += f"<{tag}{attributes}>{escape(text)}</{tag}>"
        lines.append(f"<tr>{line}</tr>")
    caption = f"<caption>{escape(block.caption)}</caption>" if block.caption else ""
    # No thead: a browser would cut short a cell that spans from the header into the body.
    return "\n".join([f"<table>{caption}", *lines, "</table>"])


def to_csv(block: Block) -> str:
    """One line of column names, then the body as printed."""
    output = io.StringIO()
    rows = [column_keys(block), *(block.rows or ())[block.header_rows :]]
    csv.writer(output).writerows(map(spreadsheet_text, row) for row in rows)
    return output.getvalue()


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula, behind an apostrophe. A signed number stays a number."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) and not re.fullmatch(r"[-+][\d.,]*%?", text)
    return "'" + text if is_formula else text


def _numbers_of(cells: Sequence[str]) -> list[Number | None]:
    numbers = [read_number(text) for text in cells]
    filled = [text for text in cells if not _BLANK.fullmatch(text)]
    has_codes = any(re.fullmatch(r"0\d+", text) for text in filled)
    is_numeric = sum(map(bool, numbers)) >= NUMERIC_SHARE * len(filled) and not has_codes
    return numbers if is_numeric else [None] * len(cells)


def _proven_marks(numbers: Iterable[Number | None]) -> set[DecimalMark]:
    return {mark for number in numbers if number and len(number.readings) == 1 for mark in number.readings}


def _number_column(
    name: str, found: Sequence[Number | None], table_marks: set[DecimalMark], language: str, context: str
) -> Column:
    numbers = [number for number in found if number]
    units = {number.unit for number in numbers}
    first = numbers[0].unit
    # Statements print the currency only on their first row and on totals; a percentage never carries down.
    if first and (len(units) == 1 or (first not in "%‰" and units <= {first, "", "%"})):
        unit = first
    else:
        bracketed = _BRACKETED.search(name)
        unit = bracketed[1] if bracketed and not _SCALE.search(name) else ""
    # A caption's "in millions" is about amounts, not about a column that has a unit of another kind.
    is_amount = not unit or (unit == first and unit not in "%‰")
    scale = _SCALE.search(name) or _SCALE.search(context) if is_amount else None
    column = Column(name=name, type="number", unit=unit, scale=scale[1].lower() + "s" if scale else "")
    if not any(number.ambiguous for number in numbers):
        return column
    spoken = {LANGUAGE_MARKS[language]} if language in LANGUAGE_MARKS else set()
    evidence = {"column": _proven_marks(numbers), "table": table_marks, "language": spoken}
    source, marks = next(((source, marks) for source, marks in evidence.items() if marks), ("", set()))
    update = {"decimal_mark": min(marks), "decided_by": source} if len(marks) == 1 else {"type": "ambiguous"}
    return column.model_copy(update=update)


def _value(text: str, number: Number | None, column: Column) -> JsonValue:
    if column.type != "text" and _BLANK.fullmatch(text):
        return None
    if number is None or column.type != "number":
        return text
    value = number.readings[column.decimal_mark] if column.decimal_mark else next(iter(number.readings.values()))
    return {"value": value, "unit": number.unit} if number.unit not in ("", column.unit) else value


def _header_spans(header: Rows) -> Iterator[tuple[int, int, int, int]]:
    """Equal neighbours in a header are one cell. In a body they may be equal values, so it is left alone."""
    taken: set[tuple[int, int]] = set()
    for r, row in enumerate(header):
        for c, text in enumerate(row):
            if not text or (r, c) in taken:
                continue
            width = height = 1
            while c + width < len(row) and row[c + width] == text and (r, c + width) not in taken:
                width += 1
            while r + height < len(header) and header[r + height][c : c + width] == row[c : c + width]:
                height += 1
            taken.update((r + i, c + j) for i in range(height) for j in range(width))
            yield r, c, height, width
