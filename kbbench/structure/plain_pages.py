"""Blocks for a page that a parser gave as one run of lines, with no boxes or type."""

import re
from collections.abc import Iterator, Sequence

from kbbench.model.document import Block
from kbbench.structure.numbering import heading_number
from kbbench.structure.pieces import cut, page_of
from kbbench.structure.wording import ends_sentence, is_dangling, is_title_case, is_wordy

FULL = 0.75
"""A line with this share of the length of a page's long lines ran to the margin."""
EDGE_LINES = 2
"""Lines at the top and the foot that are kept apart if short, since they may be furniture."""

_LINE = re.compile(r"\S[^\n]*")


def split_plain_pages(blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with each whole page cut where its lines show a paragraph's end or a title."""
    return [piece for block in blocks for piece in (_split(block) if _is_plain_page(block) else [block])]


def _is_plain_page(block: Block) -> bool:
    whole = block.kind == "paragraph" and block.style is None and len(block.locators) == 1
    return whole and page_of(block) is not None and block.locators[0].box is None and "\n" in block.text.strip()


def _split(block: Block) -> Iterator[Block]:
    matches = list(_LINE.finditer(block.text))
    lines = [match[0].rstrip() for match in matches]
    full = FULL * sorted(map(len, lines))[len(lines) * 9 // 10]
    start = 0
    for index in range(1, len(lines)):
        before, line = lines[index - 1], lines[index]
        at_edge = index <= EDGE_LINES or index >= len(lines) - EDGE_LINES
        outer = before if index <= EDGE_LINES else line
        if _breaks(before, line, full) or (at_edge and len(outer) < full and not _runs_on(before, line, full)):
            yield cut(block, start, matches[index].start())
            start = matches[index].start()
    yield cut(block, start, len(block.text))


def _runs_on(before: str, line: str, full: float) -> bool:
    return len(before) >= full and " " in line and (line[0].islower() or ends_sentence(line))


def _breaks(before: str, line: str, full: float) -> bool:
    if line[0].islower() or (is_dangling(before) and not before.endswith(";")):
        return False
    ended, short = ends_sentence(before), len(before) < full
    if short and (ended or _is_title(before)):
        return True
    if heading_number(line):
        return ended or short
    return len(line) < full and _is_title(line) and (ended or short)


def _is_title(line: str) -> bool:
    number = heading_number(line)
    title = line[number.title_at :] if number else line
    if number and (not title or len(number.parts) > 1 or number.rank is not None):
        return True
    return is_wordy(title) and not title[-1].isdigit() and is_title_case(title)
