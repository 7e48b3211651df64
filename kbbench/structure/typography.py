"""How a block looks, measured against the document's body text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from kbbench.model.document import Block, Style
from kbbench.structure.wording import is_title_case

LARGER = 1.06
"""Sizes in a greater ratio are different sizes; below it they are one size, rounded differently."""
PROSE_CHARACTERS = 120
"""A block this long is running text, whatever its type."""
HEADING_SPACE = 0.8
"""Ems of extra space above, which a style for headings adds and a paragraph made bold does not."""
SPACING_SAMPLE = 600
"""Blocks that are enough to measure the space between paragraphs."""
INDENT = 5
"""Points from the margin, past which a line is indented."""
CENTRED = 0.02
"""The share of the text's width by which a centred line may miss the middle."""

_FONT_VARIANT = re.compile(r"[-,+_ ].*|(?i:bold|italic|oblique|regular|psmt|ps|mt)|\d+")


class Look(NamedTuple):
    """What headings of one level have in common."""

    size: float = 0
    bold: bool = False
    italic: bool = False
    capitals: bool = False
    centred: bool = False
    underlined: bool = False
    family: str = ""
    color: str = ""
    run_in: bool = False

    @property
    def face(self) -> "Look":
        """The look without what the words of one title can change."""
        return self._replace(centred=False, capitals=False)

    @property
    def weight(self) -> int:
        """Orders looks of one size as typesetters do: capitals, then centring, bold, underlining and italics."""
        marks = 4 * self.capitals + 3 * self.centred + 4 * self.bold + self.underlined - self.italic
        return marks - 20 * self.run_in


class Typography:
    """The type of one document."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        text = [(b, b.style) for b in blocks if b.style and b.kind in ("paragraph", "list_item")]
        used: Counter[tuple[float, bool, bool, str, str]] = Counter()
        for block, style in text:
            # Labels in figures can outweigh the body in bulk, but never in running text.
            weight = len(block.text) * (4 if len(block.text) >= PROSE_CHARACTERS else 1)
            used[round(style.size, 1), style.bold, style.italic, _family(style.font), style.color] += weight
        size, bold, italic, family, color = max(used, key=used.__getitem__, default=(0.0, False, False, "", ""))
        self.body = Look(size, italic=italic, family=family, color=color)
        # Where the body counts as bold, as nameless fonts often do, only another bold font stands out.
        fonts = Counter(
            style.font for block, style in text if bold and style.bold and len(block.text) >= PROSE_CHARACTERS
        )
        self._bold_body_font = max(fonts, key=fonts.__getitem__, default=None)
        self._sizes = _clustered(Counter(round(b.style.size, 1) for b in blocks if b.style), size)
        self._columns: dict[int | None, set[tuple[int, int]]] = {}
        for block, _ in text:
            if len(block.text) >= PROSE_CHARACTERS and block.locators and (box := block.locators[0].box):
                self._columns.setdefault(block.locators[0].page, set()).add((round(box[0]), round(box[2])))
        everywhere = Counter(column for columns in self._columns.values() for column in columns)
        self._usual_columns = [column for column, _ in everywhere.most_common(4)]
        lefts = Counter(left for left, _ in everywhere.elements())
        self._margins = [left for left, count in lefts.items() if 3 * count >= max(lefts.values())]

        gaps = [
            _gap(*pair)
            for pair in pairwise(blocks[:SPACING_SAMPLE])
            if all(b.kind == "paragraph" and self.is_set_like(b, self.body) for b in pair)
        ]
        known = [gap for gap in gaps if gap is not None]
        self._heading_gap = median(known) + HEADING_SPACE * size if len(known) >= 2 else None

    def is_spaced(self, above: Block, block: Block) -> bool | None:
        """Whether there is more space over a block than between paragraphs; None at the top of a page or column."""
        gap = _gap(above, block)
        if gap is None or self._heading_gap is None or above.kind not in ("paragraph", "list_item", "code"):
            return None
        return gap > self._heading_gap

    def look(self, block: Block, title_at: int = 0) -> Look:
        title = block.text[title_at:] or block.text
        capitals = title.isupper() and sum(map(str.isalpha, title)) > 3
        if (style := block.style) is None:
            return Look(capitals=capitals)
        underlined = style.lead >= len(block.text) - 1 and not style.bold and not style.italic
        return Look(
            self.size(style),
            self._is_bold(style),
            style.italic,
            capitals,
            self._is_centred(block),
            underlined,
            _family(style.font),
            style.color,
        )

    def size(self, style: Style) -> float:
        return self._sizes.get(round(style.size, 1), style.size)

    def is_set_like(self, block: Block, look: Look) -> bool:
        """Whether a block has the size, weight and face of a look."""
        style = block.style
        return style is not None and (
            self.size(style),
            self._is_bold(style),
            style.italic,
            _family(style.font),
            style.color,
        ) == (
            look.size,
            look.bold,
            look.italic,
            look.family,
            look.color,
        )

    def is_indented(self, block: Block) -> bool:
        box = block.locators[0].box if block.locators else None
        return (
            box is not None and bool(self._usual_columns) and all(abs(box[0] - left) > INDENT for left in self._margins)
        )

    def _is_bold(self, style: Style) -> bool:
        return style.bold and style.font != self._bold_body_font

    def _is_centred(self, block: Block) -> bool:
        if not block.locators or (box := block.locators[0].box) is None:
            return False
        for left, right in (*self._usual_columns, *self._columns.get(block.locators[0].page, ())):
            before, after, slack = box[0] - left, right - box[2], CENTRED * (right - left)
            if abs(before - after) <= 2 * slack and before > 4 * slack:
                return True
        return False


def is_prose(block: Block) -> bool:
    """Whether a block is running text, and no list of names or address."""
    is_long = block.kind in ("paragraph", "list_item") and len(block.text) >= PROSE_CHARACTERS
    return is_long and not is_title_case(block.text[:400])


def _gap(above: Block, below: Block) -> float | None:
    if not above.locators or not below.locators or above.locators[-1].page != below.locators[0].page:
        return None
    upper, lower = above.locators[-1].box, below.locators[0].box
    return lower[1] - upper[3] if upper and lower and lower[1] > upper[1] else None


def _clustered(counts: Counter[float], body: float) -> dict[float, float]:
    """Each size mapped to the commonest one that cannot be told from it, the body's first."""
    centres: list[float] = []
    clustered = {}
    for size in (body, *(size for size, _ in counts.most_common())):
        clustered[size] = next((centre for centre in centres if abs(centre - size) <= 0.03 * centre), size)
        if clustered[size] not in centres:
            centres.append(size)
    return clustered


@cache
def _family(font: str) -> str:
    return _FONT_VARIANT.sub("", font)
