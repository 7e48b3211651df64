"""A table's children: each is searched as a description or as Markdown, and delivers exact rows under the header."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kbbench.chunkers.breaks import LINE_BREAKS, divide
from kbbench.chunkers.packing import Item, pack
from kbbench.model.chunk import Span, merge
from kbbench.model.document import Block
from kbbench.model.numbers import read_number
from kbbench.model.table import typed_table
from kbbench.tokens import Tokens

LEAD_SHARE = 0.45
"""The most of a child that goes to the caption and column names, which every child of the table repeats."""
RANGES_FROM_ROWS = 12
"""A column's range tells something of a long list, and is only noise for a few rows."""


@dataclass(frozen=True)
class TableChild:
    spans: tuple[Span, ...]
    text: str
    keywords: str
    size: int
    """The tokens that it delivers."""


def table_children(
    block: Block, position: int, described: bool, room: int, most_delivered: int, tokens: Tokens
) -> Iterator[TableChild]:
    """Rows in groups whose text fits `room`. No row is ever cut: a very long one is delivered by several children."""
    offsets = [*block.row_offsets(), len(block.text) + 1]
    head = Span(position, 0, offsets[0] - 1)
    rows = (block.rows or ())[block.header_rows :]
    lines = [block.text[start : end - 1] for start, end in pairwise(offsets)]
    full_lead = _lead(block) if described else block.text[: head.end] + "\n"
    lead = tokens.cut(full_lead, int(LEAD_SHARE * room)).rstrip() + "\n"
    row_room = room - tokens.count(lead)
    labels = [_label(row) for row in rows] if described else lines
    head_size, *sizes = tokens.counts([block.text[: head.end], *lines])
    # Figures are not embedded but are delivered, so a row weighs the greater of its two shares.
    scale = row_room / max(1, most_delivered - head_size)
    items = [
        Item(max(indexed, round(delivered * scale)), 1.0 if not any(row[1:]) else 0.0, line)
        for indexed, delivered, row, line in zip(tokens.counts(labels), sizes, rows, lines, strict=True)
    ]
    for number, group in enumerate(pack(items, row_room) or [range(0)]):
        # The first rows follow the header directly, line break included.
        spans = merge([head, Span(position, offsets[group.start] if number else 0, offsets[group.stop] - 1)])
        size = head_size + sum(sizes[i] for i in group)
        figures = " ".join(cell for i in group for cell in rows[i] if _is_figure(cell)) if described else ""
        texts = [lead + part for part in _fitted("\n".join(labels[i] for i in group if labels[i]), row_room, tokens)]
        if number == 0 and len(lead) < len(full_lead):
            texts += _fitted(full_lead[len(lead) - 1 :], room, tokens)
        if described and number == 0 and len(rows) >= RANGES_FROM_ROWS:
            texts[0] += tokens.cut(_ranges(block), room - tokens.count(texts[0]))
        for text in texts:
            yield TableChild(spans, text.strip(), figures, size)
            figures = ""


def _lead(block: Block) -> str:
    names = "; ".join(dict.fromkeys(name for name in block.column_names if name))
    return "".join(f"{line}\n" for line in (block.caption, f"Table: {names}" if names else "Table") if line)


def _is_figure(cell: str) -> bool:
    return not any(map(str.isalpha, cell))


def _label(row: Sequence[str]) -> str:
    """The cells that hold words, and the first, which names the row even if it is a year or a code."""
    return ", ".join(dict.fromkeys(cell for i, cell in enumerate(row) if cell and (i == 0 or not _is_figure(cell))))


def _ranges(block: Block) -> str:
    """The least and greatest figure of each column that has a unit, as they are printed."""
    ranges = []
    for i, column in enumerate(typed_table(block).columns):
        if column.type != "text" and column.unit and not column.scale:
            cells = (row[i] for row in (block.rows or ())[block.header_rows :])
            numbers = [(next(iter(number.readings.values())), cell) for cell in cells if (number := read_number(cell))]
            ranges.append(f"{column.name} from {min(numbers)[1]} to {max(numbers)[1]}")
    return "\n" + "; ".join(ranges) if ranges else ""


def _fitted(text: str, room: int, tokens: Tokens) -> list[str]:
    if tokens.count(text) <= room:
        return [text]
    parts = list(divide(text, 0, len(text), room, tokens, LINE_BREAKS))
    groups = pack([Item(size, 0, text[start:end]) for start, end, size in parts], room)
    return [text[parts[group[0]][0] : parts[group[-1]][1]] for group in groups]
