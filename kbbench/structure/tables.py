"""Joins the fragments of a table, on a page and across pages, and gives each table its caption."""

import re
from collections.abc import Sequence

from kbbench.model.document import Block, Box, Document, Locator, Rows
from kbbench.model.numbers import read_number

FRAGMENT_GAP = 24
"""Points between two fragments on a page; further apart, they are two tables."""
SHARED_WIDTH = 0.8
"""How much of the wider fragment the narrower must lie under."""
LEAD_IN_CHARACTERS = 300
TITLE_CHARACTERS = 120
TITLE_BLOCKS = 3
"""A statement's title, period and unit may each be a block."""

_CONTINUED = re.compile(r"\(\s*cont(?:inued|['’]?d)?\.?\s*\)|[-–—,] ?continued\b|^continued\b", re.IGNORECASE)
_TABLE_LABEL = re.compile(r"(?:table|tab\.|tableau|tabelle|tabla|exhibit|schedule|表)\s*[\dA-Z]", re.IGNORECASE)
_FIGURE_LABEL = re.compile(r"fig|chart|abb|图", re.IGNORECASE)
_POINTS_AT_TABLE = re.compile(r"\b(?:tables?|following|follows?|below)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{2}[.!?])\s+(?=[A-Z])")


def join_tables(document: Document) -> Document:
    """What lay between two fragments (furniture, footnotes, "continued") follows the joined table."""
    runs: list[list[Block]] = []
    open_table: list[Block] = []
    for block in document.blocks:
        if block.rows and open_table and _continues(open_table[0], open_table[-1], block):
            open_table.append(block)
            continue
        runs.append([block])
        if block.rows:
            open_table = runs[-1]
        elif not _may_interrupt(block):
            open_table = []
    blocks = [_joined(run) if len(run) > 1 else run[0] for run in runs]
    return document.model_copy(update={"blocks": tuple(_captioned(blocks))})


def _may_interrupt(block: Block) -> bool:
    is_short = len(block.text) <= LEAD_IN_CHARACTERS
    return block.kind in ("furniture", "footnote") or (is_short and bool(_CONTINUED.search(block.text)))


def _continues(first: Block, last: Block, block: Block) -> bool:
    """Whether `block` carries on the table that begins with `first` and so far ends with `last`."""
    assert first.rows and block.rows
    if len(first.rows[0]) != len(block.rows[0]) or not last.pages or not block.pages:
        return False
    if block.caption and block.caption != first.caption and not _CONTINUED.search(block.caption):
        return False
    above, below = last.locators[-1].box, block.locators[0].box
    repeats = _repeated_rows(first, block) > 0
    turned = block.pages[0] - last.pages[-1]
    if turned == 0:
        if not above or not below:
            return False
        if below[0] >= above[2]:
            return repeats
        is_next = 0 <= below[1] - above[3] <= FRAGMENT_GAP and _lined_up(above, below)
        return is_next and not repeats and _is_headless(first, block)
    return turned == 1 and (
        repeats or ((not above or not below or _lined_up(above, below)) and _is_headless(first, block))
    )


def _lined_up(above: Box, below: Box) -> bool:
    shared = min(above[2], below[2]) - max(above[0], below[0])
    return shared >= SHARED_WIDTH * max(above[2] - above[0], below[2] - below[0])


def _repeated_rows(first: Block, block: Block) -> int:
    """How many of a fragment's opening rows say again what the table's header says."""
    assert first.rows and block.rows
    count = max(first.header_rows, 1)
    if _letters(first.rows[:count]) == _letters(block.rows[:count]):
        return count
    same_names = block.header_rows and _letters((tuple(first.column_names),)) == _letters((tuple(block.column_names),))
    return block.header_rows if same_names else 0


def _letters(rows: Rows) -> list[str]:
    return ["".join(_CONTINUED.sub("", cell).casefold().split()) for row in rows for cell in row]


def _is_headless(first: Block, block: Block) -> bool:
    """Some parsers call every first row a header; one with amounts where the table has amounts is data."""
    assert first.rows and block.rows
    if not block.header_rows:
        return True
    pairs = zip(first.rows[-1], block.rows[0], strict=True)
    under_numbers = [cell for above, cell in pairs if cell and read_number(above)]
    return bool(under_numbers) and all(read_number(c) and not re.fullmatch(r"(19|20)\d\d", c) for c in under_numbers)


def _joined(fragments: Sequence[Block]) -> Block:
    first = fragments[0]
    rows = list(first.rows or ())
    merged = list(first.merged)
    header_rows = first.header_rows
    starts: list[tuple[int, Locator]] = []
    for fragment in fragments[1:]:
        assert fragment.rows
        dropped = _repeated_rows(first, fragment)
        header_rows = header_rows or dropped
        shift = len(rows) - dropped
        merged += [(r + shift, c, height, width) for r, c, height, width in fragment.merged if r >= dropped]
        starts += [(max(row, dropped) + shift, place) for row, place in _first_rows(fragment)]
        rows += fragment.rows[dropped:]
    kept = {name: getattr(first, name) for name in ("section_path", "caption", "description", "style")}
    table = Block.table(rows, header_rows, merged=tuple(merged), **kept)
    offsets = [0] * header_rows + table.row_offsets()
    places = [
        place.model_copy(update={"offset": offsets[row] if row else 0})
        for row, place in _first_rows(first) + starts
        if row < len(rows)
    ]
    return table.model_copy(update={"locators": tuple(places)})


def _first_rows(table: Block) -> list[tuple[int, Locator]]:
    """Each place of a table, with the row of its grid that begins there."""
    rows = {offset: row for row, offset in enumerate(table.row_offsets(), table.header_rows)}
    return [(rows.get(place.offset, 0), place) for place in table.locators]


def _captioned(blocks: list[Block]) -> list[Block]:
    body = [i for i, block in enumerate(blocks) if block.kind != "furniture"]
    claimed: set[int] = set()
    for position, i in enumerate(body):
        if not blocks[i].rows or blocks[i].caption:
            continue
        before = [blocks[j] for j in body[max(0, position - TITLE_BLOCKS) : position] if j not in claimed]
        caption = _title(before)
        after = body[position + 1 : position + 3]
        if not _TABLE_LABEL.match(caption) and after and _is_caption_below(blocks[i], [blocks[j] for j in after]):
            caption = blocks[after[0]].text
            claimed.add(after[0])
        blocks[i] = blocks[i].model_copy(update={"caption": caption})
    return blocks


def _title(before: Sequence[Block]) -> str:
    """The caption or lead-in sentence above a table, with the short lines (period, unit) that follow it."""
    parts: list[str] = []
    for block in reversed(before):
        if block.kind not in ("caption", "heading", "paragraph", "list_item") or _FIGURE_LABEL.match(block.text):
            break
        if block.kind == "caption":
            return " ".join([block.text, *parts])
        if len(block.text) > TITLE_CHARACTERS or block.text.endswith((".", ":")):
            return " ".join([_lead_in(block.text), *parts]).strip()
        parts.insert(0, block.text)
        if block.kind == "heading" and not block.text.startswith("("):
            break
    return " ".join(parts)


def _lead_in(text: str) -> str:
    for sentence in reversed(_SENTENCE_END.split(text[-3 * LEAD_IN_CHARACTERS :])):
        if len(sentence) <= LEAD_IN_CHARACTERS and (sentence.endswith(":") or _POINTS_AT_TABLE.search(sentence)):
            return sentence
    return ""


def _is_caption_below(table: Block, after: Sequence[Block]) -> bool:
    """A caption between two tables belongs to the nearer one."""
    caption = after[0]
    if caption.kind != "caption" or not _TABLE_LABEL.match(caption.text) or caption.pages[:1] != table.pages[-1:]:
        return False
    if len(after) == 1 or not after[1].rows:
        return True
    boxes = [place.box for place in (*table.locators[-1:], *caption.locators[:1], *after[1].locators[:1]) if place.box]
    return len(boxes) == 3 and boxes[1][1] - boxes[0][3] < abs(boxes[2][1] - boxes[1][3])
