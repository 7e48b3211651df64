"""Running headers, footers and page numbers: what repeats in place at the edge of a page."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from kbbench.model.document import Block, Page
from kbbench.structure.numbering import DIVISIONS, heading_number
from kbbench.structure.page_labels import is_page_number, page_numbers
from kbbench.structure.pieces import page_of
from kbbench.structure.typography import LARGER
from kbbench.structure.wording import ends_sentence, is_title_case
from kbbench.text.squashing import squash

EDGE_ROWS = 3
"""How many rows deep a header or footer may be."""
LONGEST = 300
"""Characters. A longer block is content wherever it stands."""
MARGIN = 0.12
"""The share of a page's height, at its top and at its foot, that is laid out as margin."""
SAME_PLACE = 4.0
"""Points by which a running line may drift between pages."""
RUN_GAP = 2
"""Pages between repeats: a book's left and right pages have different headers."""
SHORTEST_RUN = 3
"""Fewer repeats may be chance, unless the document is that short or the line is in the margin."""
TITLE_SIZE = 1.4
"""Against the body. In the margin, smaller type is a running head, and larger may be a title."""
SLIDE_SIZE = 1.6
"""Against the body. Type this large is a title each time that it recurs, on an upright page too."""
WATERMARK_SHARE = 0.8
"""A line in the very same spot on this share of the pages is furniture wherever it stands."""


@dataclass
class _Line:
    """A short block near the top or foot of its page."""

    position: int
    block: Block
    page: int
    top: bool
    row: int
    """How many rows lie between it and the edge."""
    y: float | None
    in_margin: bool
    size: float


def find_furniture(blocks: Sequence[Block], pages: Sequence[Page], body_size: float) -> set[int]:
    """The positions of the blocks that are furniture."""
    heights = {page.number: page.height for page in pages}
    by_page: dict[int, list[int]] = defaultdict(list)
    for position, block in enumerate(blocks):
        if block.kind != "furniture" and block.text.strip() and (page := page_of(block)) is not None:
            by_page[page].append(position)
    lines: list[_Line] = []
    for top in (True, False):
        margin = _margin(blocks, by_page, heights, top)
        for page, positions in by_page.items():
            lines += _edge(blocks, positions, page, heights.get(page, 0), top, margin)
    # On a nearly empty page, a line belongs to the edge that has fewer rows beyond it.
    rows = {(line.position, line.top): line.row for line in lines}
    lines = [line for line in lines if line.row <= rows.get((line.position, not line.top), EDGE_ROWS)]
    is_slides = 2 * sum(page.width > page.height for page in pages) > len(pages)
    found = _repeated(_without_phrases(lines, blocks), len(by_page), body_size, is_slides) | {
        line.position for line in lines if _is_folio(line, body_size)
    }
    found = _outermost(lines, found | _in_running_places(lines, found, body_size))
    found |= _stamps(blocks, by_page, body_size)
    # A document of identical pages repeats everything, and that is still its content.
    return found if len(found) < sum(map(len, by_page.values())) else set()


def _margin(blocks: Sequence[Block], by_page: dict[int, list[int]], heights: dict[int, float], top: bool) -> float:
    """How near to the edge the text itself comes. Pages printed from the web have hardly any margin."""
    nearest = []
    for page, positions in by_page.items():
        boxes = (blocks[position].locators[0].box for position in positions if len(blocks[position].text) > LONGEST)
        if distances := [box[1] if top else heights.get(page, 0) - box[3] for box in boxes if box]:
            nearest.append(min(distances))
    return sorted(nearest)[len(nearest) // 10] + SAME_PLACE if nearest else float("inf")


def _edge(
    blocks: Sequence[Block], positions: list[int], page: int, height: float, top: bool, margin: float
) -> Iterator[_Line]:
    boxes = {position: box for position in positions if (box := blocks[position].locators[0].box)}
    if len(boxes) == len(positions) and height:
        spans = {p: (box[1], box[3]) if top else (height - box[3], height - box[1]) for p, box in boxes.items()}
    else:
        boxes = {}
        spans = {p: (n, n + 1) for n, p in enumerate(positions if top else reversed(positions))}
    row, reach = -1, float("-inf")
    for position in sorted(spans, key=spans.__getitem__):
        near, far = spans[position]
        if (near + far) / 2 > reach:
            row, reach = row + 1, far
        block = blocks[position]
        # A page that was printed from the web has its footer wherever its text ends, but its header at the top.
        if row == EDGE_ROWS or (boxes and top and near > height / 3):
            return
        if len(block.text) <= LONGEST and (block.rows is None or len(block.rows) <= EDGE_ROWS):
            in_margin = bool(boxes) and far <= min(margin, MARGIN * height)
            size = block.style.size if block.style else 0
            yield _Line(position, block, page, top, row, near if boxes else None, in_margin, size)
        else:
            return


def _keys(line: _Line) -> Iterator[Hashable]:
    """What stays the same from page to page: the words, and a number's distance from the physical page."""
    text = line.block.text
    yield squash(text) or text
    # "Step 3" and "Table 3" may open consecutive pages, and so count like pages.
    counted = heading_number(text) if line.top else None
    counted = counted if counted and (counted.rank is not None or not line.in_margin) else None
    for number in page_numbers(text):
        if not (counted and number.start < counted.title_at and not is_page_number(text)):
            yield squash(text[: number.start]), number.value - line.page, squash(text[number.end :])
            # Left and right pages have different heads, and in a short paper neither recurs.
            is_outermost = number.start == 0 or number.end == len(text)
            if is_outermost and line.in_margin and line.block.style and not line.block.style.bold:
                yield number.value - line.page


def _without_phrases(lines: list[_Line], blocks: Sequence[Block]) -> list[_Line]:
    """A label that is all over the text, such as `Example`, lands at the top of some pages by chance."""
    anywhere = Counter(block.text for block in blocks if len(block.text) <= LONGEST)
    at_edge = Counter(line.block.text for line in lines)
    return [
        line
        for line in lines
        if line.in_margin
        or (anywhere[line.block.text] <= 2 * at_edge[line.block.text] and line.block.text.lower() not in DIVISIONS)
    ]


def _repeated(lines: list[_Line], page_count: int, body_size: float, is_slides: bool) -> set[int]:
    groups: dict[Hashable, list[_Line]] = defaultdict(list)
    for line in lines:
        for key in _keys(line):
            groups[line.top, round(line.size), key].append(line)
    found: set[int] = set()
    for group in groups.values():
        if len(group) < 2:
            continue
        for run in _runs(group):
            pages = len({line.page for line in run})
            first, style = run[0], run[0].block.style
            everywhere = pages >= max(2, WATERMARK_SHARE * page_count - 1)
            larger = first.size > body_size * (TITLE_SIZE if first.in_margin else LARGER)
            in_margin = all(line.in_margin for line in run) and not larger
            if pages < SHORTEST_RUN and not everywhere and not (pages == 2 and in_margin):
                continue
            is_title = first.block.kind == "heading" or (larger and (is_slides or first.size > SLIDE_SIZE * body_size))
            if first.top and is_title and not (everywhere and pages > 4):
                continue  # A title that several slides share.
            if first.top and (larger or (style and style.bold)) and not (everywhere and (pages > 4 or not larger)):
                # A section's title, repeated above its later pages, is a heading the first time.
                run = run[1:]
            found.update(line.position for line in run if _could_run(line, everywhere))
    return found


def _could_run(line: _Line, everywhere: bool) -> bool:
    """Tables and sentences that recur inside the text area, such as a statement's footnote, are content."""
    if line.block.rows is not None:
        return everywhere and line.in_margin
    return line.in_margin or everywhere or not _is_sentence(line.block.text)


def _is_sentence(text: str) -> bool:
    return ends_sentence(text) and not is_title_case(text)


def _runs(group: list[_Line]) -> Iterator[list[_Line]]:
    """Stretches of nearby pages on which the line keeps its place, or stays at the very edge."""
    run = [group[0]]
    for line in group[1:]:
        last = run[-1]
        drift = abs(line.y - last.y) if line.y is not None and last.y is not None else 0
        near = line.page - last.page <= RUN_GAP or (line.in_margin and drift <= SAME_PLACE)
        if not near or (drift > SAME_PLACE and line.top and line.row != last.row):
            yield run
            run = []
        run.append(line)
    yield run


def _is_folio(line: _Line, body_size: float) -> bool:
    """A page number, or a small running head that carries one. Either is known without a second page."""
    text = line.block.text.strip()
    if line.row or line.block.kind in ("table", "code", "formula"):
        return False
    if is_page_number(text):
        return line.in_margin or not line.top or not text.isalnum()
    small = 0 < line.size < body_size / LARGER and line.block.style is not None and not line.block.style.bold
    return line.top and small and re.fullmatch(r"\d{1,4} \D{1,80}|\D{1,80} \d{1,4}", text) is not None


def _in_running_places(lines: list[_Line], found: set[int], body_size: float) -> set[int]:
    """Lines that stand where furniture mostly does: a header that names each section, or one misread by OCR."""
    places: dict[Hashable, list[_Line]] = defaultdict(list)
    for line in lines:
        if line.y is not None and line.row == 0 and line.block.rows is None:
            places[line.top, round(line.y / SAME_PLACE / 2)].append(line)
    more: set[int] = set()
    for place in places.values():
        known = [line for line in place if line.position in found]
        if not known or 2 * len({line.page for line in known}) < len({line.page for line in place}):
            continue
        pages = {line.page for line in known}
        largest = max(body_size, *(line.size for line in known)) * LARGER
        more.update(
            line.position
            for line in place
            if line.size <= largest
            and line.block.kind != "heading"
            and not _is_sentence(line.block.text)
            and (line.block.style is None or line.block.style.lines == 1)
            and (
                line.page in pages
                or (line.in_margin and len(pages) >= SHORTEST_RUN and not _is_strong(line, body_size))
            )
        )
    return more


def _is_strong(line: _Line, body_size: float) -> bool:
    """Set as a title is. A statement's title may stand just where other pages have their running head."""
    return line.size > body_size * LARGER or (line.block.style is not None and line.block.style.bold)


def _outermost(lines: list[_Line], found: set[int]) -> set[int]:
    """Only what no content separates from the edge: a label that recurs under a title belongs to that title."""
    cleared = {(line.page, line.top, line.row) for line in lines if line.position in found}
    return {
        line.position
        for line in lines
        if line.position in found
        and (line.in_margin or all((line.page, line.top, row) in cleared for row in range(line.row)))
    }


def _stamps(blocks: Sequence[Block], by_page: dict[int, list[int]], body_size: float) -> set[int]:
    """Watermarks and side tabs: short text outside the body's type, in the same spot on nearly every page."""
    if len(by_page) < SHORTEST_RUN:
        return set()
    spots: dict[Hashable, list[int]] = defaultdict(list)
    for positions in by_page.values():
        for position in positions:
            block = blocks[position]
            box = block.locators[0].box
            if box and block.kind == "paragraph" and block.style and block.style.size > 2 * body_size:
                spots[block.text, round(box[0]), round(box[1])].append(position)
    enough = max(5, WATERMARK_SHARE * len(by_page))
    return {position for spot in spots.values() if len(spot) >= enough for position in spot}
