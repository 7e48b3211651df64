"""Paragraphs and list items that a column or page break cut in two."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from kbbench.model.document import Block
from kbbench.model.hyphens import Spelling
from kbbench.structure.numbering import DIVISIONS, heading_number
from kbbench.structure.outline import LONGEST_TITLE, TEXT_KINDS
from kbbench.structure.pieces import join
from kbbench.structure.typography import LARGER
from kbbench.structure.wording import ends_sentence, is_dangling, is_unspaced

FLOATING = ("furniture", "footnote", "figure", "caption", "table")
"""What can stand between the two halves of a sentence."""
FULL_LINE = 60
"""Characters. A shorter block is a label or a line of an address, unless the next one plainly continues it."""
TITLE_LEADING = 0.45
"""The widest gap between two lines of one title, in ems. A heading and its subheading are further apart."""
LONGEST_JOINED = 20_000
"""Characters past which a block takes no more, so that unpunctuated text costs linear time."""

_HYPHENATED = re.compile(r"([^\W\d_]+)[-\u00ad\u2010]$")
_WORD = re.compile(r"[^\W\d_]+")


def join_text(blocks: Sequence[Block]) -> list[Block]:
    """The blocks with each broken one made whole, in the place of its first part."""
    spelling = cache(lambda: Spelling(block.text for block in blocks))
    joined: list[Block] = []
    opened: int | None = None
    past_table = False
    for block in blocks:
        first = None if opened is None else joined[opened]
        if opened is not None and first and _continues(first, block, past_table):
            joined[opened] = _joined(first, block, spelling)
            past_table = False
            continue
        joined.append(block)
        if block.kind in FLOATING or (first and _is_small_print(block, first)):
            past_table |= block.kind == "table"
        else:
            opened = len(joined) - 1 if block.kind in ("paragraph", "list_item") and block.text else None
            past_table = False
    return joined


def join_titles(blocks: Sequence[Block], body_size: float) -> list[Block]:
    """The blocks with the lines of one title as one, where the parser gave them apart."""
    joined: list[Block] = []
    last: int | None = None
    for block in blocks:
        if last is not None and _completes_title(joined[last], block, body_size):
            joined[last] = join(joined[last], block)
        else:
            last = last if block.kind == "furniture" else len(joined)
            joined.append(block)
    return joined


def _completes_title(first: Block, second: Block, body_size: float) -> bool:
    if len(first.text) + len(second.text) > LONGEST_TITLE or not (first.style and second.style and second.text):
        return False
    if first.kind not in TEXT_KINDS or second.kind != "paragraph" or not first.pages or first.pages != second.pages:
        return False
    if first.text.lower() in DIVISIONS:
        number = heading_number(f"{first.text} {second.text}")
        return number is not None and number.title_at > len(first.text) + len(second.text)
    upper, lower = first.locators[-1].box, second.locators[0].box
    size = first.style.size
    is_display = size > body_size * LARGER
    if not (upper and lower and (is_display or first.style.bold)) or ends_sentence(first.text.removesuffix(":")):
        return False
    if (size, first.style.font, first.style.color) != (second.style.size, second.style.font, second.style.color):
        return False
    is_next_line = (
        -size / 2 < lower[1] - upper[3] < TITLE_LEADING * size and lower[0] < upper[2] and upper[0] < lower[2]
    )
    return is_next_line and (is_dangling(first.text) or (is_display and heading_number(second.text) is None))


def _is_small_print(block: Block, beside: Block) -> bool:
    """A footnote, or a label in a figure, that the parser gave as a paragraph."""
    return bool(
        block.kind == "paragraph" and block.style and beside.style and block.style.size * LARGER < beside.style.size
    )


def _continues(first: Block, second: Block, past_table: bool) -> bool:
    if second.kind != "paragraph" or not second.text or len(first.text) > LONGEST_JOINED:
        return False
    if not _is_across_break(first, second) or ends_sentence(first.text):
        return False
    if first.style and second.style:
        sizes = sorted((first.style.size, second.style.size))
        if sizes[1] > sizes[0] * LARGER:
            return False
    if (number := heading_number(second.text)) and (number.rank is None or not is_dangling(first.text)):
        return False
    if second.text[0].islower():
        return " " in first.text
    if past_table or len(first.text) < (FULL_LINE / 3 if is_unspaced(first.text[-1]) else FULL_LINE):
        return False
    if is_dangling(first.text):
        return True
    return first.style is not None and second.style is not None and first.style.lines > 1 and not second.style.bold


def _is_across_break(first: Block, second: Block) -> bool:
    if not first.locators or not second.locators:
        return False
    end, start = first.locators[-1], second.locators[0]
    if end.page is None or start.page is None:
        return False
    if end.page != start.page:
        return start.page == end.page + 1
    if end.box is None or start.box is None:
        return False
    beside = start.box[0] >= end.box[2] or start.box[2] <= end.box[0]
    return beside and start.box[1] < end.box[3]


def _joined(first: Block, second: Block, spelling: Callable[[], Spelling]) -> Block:
    stem, rest = _HYPHENATED.search(first.text[-40:]), _WORD.match(second.text)
    if stem and rest:
        return join(first, second, spelling().joint(stem[1], rest[0]), drop=1)
    return join(first, second, "" if is_unspaced(first.text[-1]) and is_unspaced(second.text[0]) else " ")
