"""The outline that a document gives of itself, in bookmarks or on a contents page, matched to its blocks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbbench.model.document import Block, Bookmark
from kbbench.structure.numbering import read_number
from kbbench.structure.pieces import page_of
from kbbench.structure.wording import squash

TEXT_KINDS = ("heading", "paragraph", "list_item")
LONGEST_TITLE = 250
FEWEST_ENTRIES = 4
"""Fewer lines that end in a number are no table of contents."""
WIDEST_GAP = 4
"""Blocks between two entries of one table of contents: a wrapped title, a part's name, a page's furniture."""
INDENT = 6.0
"""Points. Entries further apart are at different levels."""

_PAGE = r"(?:[A-Z]-|\d{1,2}-)?\d{1,4}|[ivx]{1,6}"
_LEADER = re.compile(rf"(?:[.·…_] ?){{4,}}\s*(?:{_PAGE})(?:\s+|$)")
_ENDS_IN_PAGE = re.compile(rf"\s(?:{_PAGE})$")
_PAGE_CELL = re.compile(_PAGE)
CONTENTS_TITLE = re.compile(
    r"(?:tableof)?contents?|index|inhalt(?:sverzeichnis)?|sommaire|tabledesmatières|índice|目录|目次"
)


class Match(NamedTuple):
    level: int
    end: int
    """Where the title ends in its block: before the block does, if it is run in."""


class Contents(NamedTuple):
    positions: set[int]
    """The blocks that the table of contents is made of."""
    entries: list[Bookmark]


def match_bookmarks(blocks: Sequence[Block], bookmarks: Sequence[Bookmark]) -> dict[int, Match]:
    """The block that each bookmark names, on its page. One that names no block, such as `Page 3`, is ignored."""
    wanted = {bookmark.page for bookmark in bookmarks}
    whole: dict[tuple[int | None, str], list[int]] = defaultdict(list)
    openings: dict[tuple[int | None, str], list[tuple[int, int]]] = defaultdict(list)
    for position, block in enumerate(blocks):
        page = page_of(block)
        if block.kind not in TEXT_KINDS or not wanted & {page, page and page - 1, None}:
            continue
        if len(block.text) <= LONGEST_TITLE:
            for key in {squash(block.text), unnumbered(block.text)}:
                whole[page, key].append(position)
                whole[None, key].append(position)
        if block.style and 0 < block.style.lead < len(block.text):
            openings[page, unnumbered(block.text[: block.style.lead])].append((position, block.style.lead))
    matches: dict[int, Match] = {}
    for bookmark in bookmarks:
        keys = [key for key in (squash(bookmark.title), unnumbered(bookmark.title)) if key]
        # A link's target is often the foot of the page before.
        pages = [bookmark.page, bookmark.page + 1] if bookmark.page else [None]
        for place in ((page, key) for page in pages for key in keys):
            found = [(position, len(blocks[position].text)) for position in whole.get(place, ())]
            free = [entry for entry in found + openings.get(place, []) if entry[0] not in matches]
            if free:
                position, end = max(free, key=lambda entry: _prominence(blocks[entry[0]]))
                matches[position] = Match(bookmark.level, end)
                break
    return matches


def find_contents(blocks: Sequence[Block]) -> Contents:
    """Every run of lines that end in page numbers, after leader dots or under a title such as `Contents`."""
    contents = Contents(set(), [])
    run: list[tuple[int, list[str]]] = []
    titled_at = -WIDEST_GAP - 1
    for position, block in enumerate(blocks):
        if block.kind == "furniture":
            continue
        if len(block.text) < 30 and CONTENTS_TITLE.fullmatch(squash(block.text)):
            titled_at = position
        if run and position - run[-1][0] > WIDEST_GAP:
            _close(contents, run, blocks)
            run = []
        if titles := list(_entries(block, expected=bool(run) or position - titled_at <= WIDEST_GAP)):
            run.append((position, titles))
    _close(contents, run, blocks)
    return contents


def match_contents(blocks: Sequence[Block], contents: Contents) -> dict[int, Match]:
    """For each entry, the most prominent block after the table of contents that has its words and nothing else."""
    if not contents.entries:
        return {}
    levels = {unnumbered(entry.title): entry.level for entry in contents.entries}
    first = min(contents.positions)
    found: dict[str, list[int]] = defaultdict(list)
    for position in range(first, len(blocks)):
        block = blocks[position]
        eligible = block.kind in TEXT_KINDS and len(block.text) <= LONGEST_TITLE and position not in contents.positions
        if eligible and (key := unnumbered(block.text)) and key in levels:
            found[key].append(position)
    best = {key: max(places, key=lambda place: _prominence(blocks[place])) for key, places in found.items()}
    return {position: Match(levels[key], len(blocks[position].text)) for key, position in best.items()}


def _entries(block: Block, expected: bool) -> Iterator[str]:
    if block.rows is not None:
        rows = [list(dict.fromkeys(cell for cell in row if cell)) for row in block.rows] if expected else []
        paged = [row for row in rows if 1 < len(row) <= 3 and _PAGE_CELL.fullmatch(row[-1])]
        if 2 * len(paged) >= len(rows):
            yield from (" ".join(row[:-1]).rstrip(". ") for row in paged)
    elif (".." in block.text or ". . ." in block.text or "…" in block.text) and _LEADER.search(block.text):
        yield from (title.strip() for title in _LEADER.split(block.text)[:-1])
    elif expected and block.kind in TEXT_KINDS:
        for line in block.text.split("\n"):
            page = _ENDS_IN_PAGE.search(line) if len(line) <= LONGEST_TITLE else None
            number = read_number(line) if page else None
            if page and not (number and number.title_at == len(line)):
                yield line[: page.start()]


def _close(contents: Contents, run: list[tuple[int, list[str]]], blocks: Sequence[Block]) -> None:
    if sum(len(titles) for _, titles in run) < FEWEST_ENTRIES:
        return
    contents.positions.update(range(run[0][0], run[-1][0] + 1))
    lefts = {
        p: box[0]
        for p, _ in run
        if blocks[p].rows is None and (box := blocks[p].locators[0].box if blocks[p].locators else None)
    }
    stops: list[float] = []
    for left in sorted(lefts.values()):
        if not stops or left - stops[-1] > INDENT:
            stops.append(left)
    # Indents say nothing where the table is set in columns, or where one block holds many entries.
    indented = len(stops) > 1 and stops[-1] - stops[0] < 12 * INDENT and all(len(titles) == 1 for _, titles in run)
    for position, titles in run:
        level = sum(stop <= lefts[position] for stop in stops) if indented and position in lefts else 0
        contents.entries.extend(Bookmark(title=title, level=level) for title in titles)


def unnumbered(title: str) -> str:
    number = read_number(title)
    return squash(title[number.title_at :] if number else title) or squash(title)


def _prominence(block: Block) -> tuple[bool, float, bool]:
    style = block.style
    return block.kind == "heading", round(style.size) if style else 0, bool(style and style.bold)
