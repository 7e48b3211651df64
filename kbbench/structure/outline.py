"""The outline that a document gives of itself, in bookmarks or on a contents page, matched to its blocks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product, takewhile
from typing import NamedTuple

from kbbench.model.document import Block, Bookmark
from kbbench.structure.numbering import DIVISIONS, heading_number
from kbbench.structure.pieces import page_of
from kbbench.structure.typography import is_prose
from kbbench.structure.wording import is_wordy
from kbbench.text.squashing import squash

TEXT_KINDS = ("heading", "paragraph", "list_item")
LONGEST_TITLE = 250
FEWEST_ENTRIES = 4
"""Fewer lines that end in a number are no table of contents."""
ASCENDING = 0.8
"""The share of steps between entries that must not go back: numbering restarts after a preface."""
WIDEST_INDENT = 72
INDENT = 6.0
"""Points. Entries further apart are at different levels."""

_PAGE = r"(?:[A-Z]-|\d{1,2}-)?\d{1,4}|[ivx]{1,6}"
_LEADER = re.compile(rf"(?<![.·…_])(?<![.·…_] )(?:[.·…_] ?){{4,}}+\s*(?:{_PAGE})(?:\s+|$)")
_PAGE_CELL = re.compile(_PAGE)
CONTENTS_TITLE = re.compile(
    r"tableofcontents?\w*|contents?|index|inhalt(?:sverzeichnis)?|sommaire|tabledesmatières|índice|目录|目次"
)


class Match(NamedTuple):
    level: int
    end: int
    """Where the title ends in its block: before the block does, if it is run in."""


class _Entry(NamedTuple):
    position: int
    title: str
    page: str
    """Empty after leader dots, which are proof enough."""


class Contents(NamedTuple):
    positions: set[int]
    """The blocks that the table of contents is made of."""
    entries: list[Bookmark]


def match_bookmarks(blocks: Sequence[Block], bookmarks: Sequence[Bookmark]) -> dict[int, Match]:
    """The block that each bookmark names, on its page. One that names no block, such as `Page 3`, is ignored."""
    wanted = {bookmark.page for bookmark in bookmarks}
    named: dict[tuple[int | None, str], list[tuple[int, int]]] = defaultdict(list)
    for position, block in enumerate(blocks):
        page = page_of(block)
        if block.kind not in (*TEXT_KINDS, "formula") or not wanted & {page, page and page - 1, None}:
            continue
        if len(block.text) <= LONGEST_TITLE:
            for place in product({page, None}, {squash(block.text), unnumbered(block.text)}):
                named[place].append((position, len(block.text)))
        if block.style and 0 < block.style.lead < len(block.text):
            named[page, unnumbered(block.text[: block.style.lead])].append((position, block.style.lead))
    for found in named.values():
        # They are taken from the end: the most prominent first, and of equals the earliest.
        found.sort(key=lambda entry: (_prominence(blocks[entry[0]]), -entry[0]))
    matches: dict[int, Match] = {}
    for bookmark in bookmarks:
        keys = [key for key in (squash(bookmark.title), unnumbered(bookmark.title)) if key]
        # A link's target is often the foot of the page before.
        pages: list[int | None] = [bookmark.page, bookmark.page + 1] if bookmark.page else [None]
        for found in (named[place] for place in product(pages, keys)):
            while found and found[-1][0] in matches:
                found.pop()
            if found:
                position, end = found.pop()
                matches[position] = Match(bookmark.level, end)
                break
    return matches


def find_contents(blocks: Sequence[Block]) -> Contents:
    """The lines that end in page numbers, on pages where leader dots, a title or their order shows what they are."""
    contents = Contents(set(), [])
    continued = False
    for _, group in groupby(enumerate(blocks), lambda entry: page_of(entry[1])):
        page = [(position, block) for position, block in group if block.kind != "furniture"]
        title = next(
            (p for p, block in page if len(block.text) < 40 and CONTENTS_TITLE.fullmatch(squash(block.text))), None
        )
        expected = continued or title is not None
        entries = [entry for p, block in page if title is None or p > title for entry in _entries(p, block, expected)]
        if continued and not _is_contents(entries, len(page), expected):
            # Its last few entries, with the text beginning under them.
            contents.positions.update(p for (p, _), _ in takewhile(_is_entry, zip(page, entries, strict=False)))
        if continued := _is_contents(entries, len(page), expected):
            first, last = entries[0].position, entries[-1].position
            # Its column heads and the names of its parts go with it, on a page that has nothing else.
            if not any(is_prose(block) for p, block in page if p > last):
                last = page[-1][0]
            if title is not None or not any(is_prose(block) for p, block in page if p < first):
                # A section's own title may stand over the list of what is in it.
                titled = [p for p, block in page if p < first and not expected and _has_number_and_title(block.text)]
                first = (max(titled, default=page[0][0] - 1) if title is None else title) + 1
            contents.positions.update(range(first, last + 1))
            contents.entries.extend(_with_levels(entries, blocks))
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


def _entries(position: int, block: Block, expected: bool) -> Iterator[_Entry]:
    if block.rows is not None:
        rows = [list(dict.fromkeys(cell for cell in row if cell)) for row in block.rows] if expected else []
        paged = [row for row in rows if 1 < len(row) <= 3 and _PAGE_CELL.fullmatch(row[-1])]
        if 2 * len(paged) >= len(rows):
            yield from (_Entry(position, " ".join(row[:-1]).rstrip(". "), row[-1]) for row in paged)
    elif ("...." in block.text or ". . ." in block.text or "…" in block.text) and _LEADER.search(block.text):
        yield from (_Entry(position, title.strip(), "") for title in _LEADER.split(block.text)[:-1])
    elif block.kind in TEXT_KINDS:
        for line in block.text.split("\n"):
            title, _, page = line.rstrip().rpartition(" ")
            if not _PAGE_CELL.fullmatch(page) and expected:
                page, _, title = line.partition(" ")
            if _PAGE_CELL.fullmatch(page) and title.lower() not in DIVISIONS and is_wordy(title):
                yield _Entry(position, title, page)


def _has_number_and_title(text: str) -> bool:
    number = heading_number(text)
    return number is not None and number.rank is not None and len(text) > number.title_at + len("Page")


def _is_entry(pair: tuple[tuple[int, Block], _Entry]) -> bool:
    (position, block), entry = pair
    return position == entry.position and block.text.endswith(entry.page)


def _is_contents(entries: Sequence[_Entry], block_count: int, expected: bool) -> bool:
    if sum(not entry.page for entry in entries) >= FEWEST_ENTRIES:
        return True
    numbers = [int(entry.page) for entry in entries if entry.page.isdigit()]
    ascending = sum(first <= second for first, second in pairwise(numbers)) >= ASCENDING * (len(numbers) - 1)
    if expected:
        return len(entries) >= FEWEST_ENTRIES and ascending and 3 * len(entries) >= block_count
    return len(set(numbers)) >= 2 * FEWEST_ENTRIES and ascending and 2 * len(entries) >= block_count


def _with_levels(entries: Sequence[_Entry], blocks: Sequence[Block]) -> Iterator[Bookmark]:
    places = {entry.position: blocks[entry.position].locators[:1] for entry in entries}
    lefts = {position: place[0].box[0] for position, place in places.items() if place and place[0].box}
    stops: list[float] = []
    for left in sorted(lefts.values()):
        if not stops or left - stops[-1] > INDENT:
            stops.append(left)
    # Indents say nothing where the table is set in columns, or where one block holds many entries.
    indented = len(stops) > 1 and stops[-1] - stops[0] < WIDEST_INDENT and len(lefts) == len(entries)
    for entry in entries:
        yield Bookmark(title=entry.title, level=sum(stop <= lefts[entry.position] for stop in stops) if indented else 0)


def unnumbered(title: str) -> str:
    number = heading_number(title)
    return squash(title[number.title_at :] if number else title) or squash(title)


def _prominence(block: Block) -> tuple[bool, float, bool]:
    style = block.style
    return block.kind == "heading", round(style.size) if style else 0, bool(style and style.bold)
