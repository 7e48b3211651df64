"""What stands in columns and is no table: lists, contents, prose, formulas, signatures and the labels of drawings."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from kbbench.model.document import Box
from kbbench.parsers.layout.geometry import Placed
from kbbench.parsers.layout.tables.columns import Columns
from kbbench.parsers.layout.tables.header import NAMED_SHARE
from kbbench.parsers.layout.tables.lines import Line, Phrase, is_number
from kbbench.parsers.layout.tables.regions import MARKER
from kbbench.parsers.layout.tables.ruling import Ruling

ALIGNED_SHARE = 0.7
"""The share of a table's cells that line up with the cell above."""
SPARSE = 0.45
DENSE = 0.85
"""Shares of filled cells: a drawing's labels are sparse, and what is dense is no chart."""
SMALLEST_SHAPE = 14
"""Points: smaller curves are ticks, bullets and icons, which tables hold too."""

Stacks = Sequence[Sequence[Phrase]]
"""For each column, the first phrase of each of its cells in the rows that have more than one."""

_PAGE_NUMBER = re.compile(r"(?:[A-Z]{1,2}-)?(\d{1,3})")
_CLAUSE = re.compile(r"(?:section|article|item|chapter|part|schedule|appendix|exhibit)\s+[\dA-Z]", re.IGNORECASE)
_SIGNATURE = re.compile(r"/s/|\bBy ?:")
_INDEX_ENTRY = re.compile(r"[a-z)], \d{1,3}$")
_EQUATION_NUMBER = re.compile(r"\(\d+(?:\.\d+)?\w?\)")
_FIELD_NAME = re.compile(r"\([A-Z][^()]{6,}\)?|[\w ]{1,12}:(?: .*)?")


def is_table(
    header: Sequence[Line], body: Sequence[Sequence[Line]], columns: Columns, ruling: Ruling, curves: Sequence[Placed]
) -> bool:
    """Amounts in columns are enough. Words alone need rules, a header, or many full rows."""
    rows = [{phrase.first: phrase for line in reversed(row) for phrase in line.phrases} for row in body]
    full = [row for row in rows if len(row) > 1]
    stacks = [stack for i in range(len(columns)) if (stack := [row[i] for row in full if i in row])]
    if len(full) + bool(header) < 2 or len(stacks) < 2:
        return False
    lines = [*header, *(line for row in body for line in row)]
    texts = [phrase.text for line in lines for phrase in line.phrases]
    is_ruled = _is_ruled(lines, columns, ruling)
    box = columns.lefts[0], lines[0].y0, columns.rights[-1], lines[-1].y1
    named = {phrase.first for line in header for phrase in line.phrases}
    is_named = len(named - {0}) >= NAMED_SHARE * (len(columns) - 1)
    if _is_scattered(stacks, len(full), is_named, is_ruled) or is_drawn_over(box, curves):
        return False
    if (
        is_signature(texts)
        or _is_index(texts)
        or _is_contents(stacks, lines)
        or (_is_formula(lines, stacks) and not is_ruled)
    ):
        return False
    numeric = [stack for stack in stacks[1:] if 2 * sum(is_number(p.text) for p in stack) > len(stack)]
    has_sign = any(p.text[0] in "$€£" or p.text[-1] == "%" for stack in numeric for p in stack)
    if not has_sign and not (is_named and is_ruled) and _is_form(stacks, texts):
        return False
    if any(2 * len(stack) >= len(full) for stack in numeric):
        evidence = len(full) + is_ruled + has_sign + (len(numeric) > 1) + (is_named and len(full) + len(numeric) > 2)
        return evidence >= 3 and has_words(texts)
    labels = [phrase.text for row in body for line in row for phrase in line.phrases if phrase.first == 0]
    if len(full) < 2 or is_running_text(labels) or (_is_list(stacks) and not (header and is_ruled)):
        return False
    if is_ruled or header:
        return is_ruled or (len(full) >= 3 and len(header[-1].phrases) > 1)
    return len(stacks) >= 3 and sum(len(row) == len(stacks) for row in full) >= max(4, 0.7 * len(rows))


def has_words(texts: Iterable[str]) -> bool:
    return any(character.isalpha() for text in texts for character in text)


def is_running_text(lines: Sequence[str]) -> bool:
    return sum(text.count(" ") >= 4 and text[0].islower() for text in lines) > 0.35 * len(lines)


def is_signature(texts: Sequence[str]) -> bool:
    return len(texts) < 40 and any(_SIGNATURE.search(text) for text in texts if len(text) < 80)


def is_drawn_over(box: Box, curves: Sequence[Placed]) -> bool:
    """Whether curved or sloping shapes lie among the text, other than a rounded frame or band around it."""
    x0, y0, x1, y1 = box
    return any(
        x0 < (c.x0 + c.x1) / 2 < x1 and y0 < (c.y0 + c.y1) / 2 < y1 and (c.x0 > x0 or c.x1 < x1)
        for c in curves
        if min(c.x1 - c.x0, c.y1 - c.y0) > SMALLEST_SHAPE
    )


def _is_scattered(stacks: Stacks, rows: int, is_named: bool, is_ruled: bool) -> bool:
    filled = sum(map(len, stacks)) / (rows * len(stacks))
    if is_named and filled >= DENSE:
        return _aligned_share(stacks) < ALIGNED_SHARE / 2
    if _is_axis(stacks[0]) or (filled < DENSE and _is_axis(stacks[-1])):
        return True
    if is_named and is_ruled:
        return _aligned_share(stacks) < ALIGNED_SHARE
    is_labelled = filled >= DENSE or any(2 * len(s) >= rows and has_words(p.text for p in s[1:]) for s in stacks[:2])
    return filled < SPARSE or not is_labelled or _aligned_share(stacks) < ALIGNED_SHARE


def _is_axis(stack: Sequence[Phrase]) -> bool:
    """Numbers that fall by equal steps over equal distances, as on the side of a chart, and are no countdown."""
    points = [(phrase.y0, number) for phrase in stack if (number := _tick(phrase.text)) is not None]
    steps = [(a - b, y1 - y0) for (y0, a), (y1, b) in pairwise(points) if y1 > y0]
    slopes = sorted(fall / distance for fall, distance in steps if fall > 0)
    if len(slopes) < max(2, 0.8 * len(steps), len(stack) / 3) or all(1900 < value < 2100 for _, value in points):
        return False
    even = sum(abs(slope / slopes[len(slopes) // 2] - 1) < 0.05 for slope in slopes)
    return even >= max(2, 0.6 * len(slopes)) and (points[-1][1] <= 0 or any(fall != 1 for fall, _ in steps))


def _tick(text: str) -> float | None:
    digits = re.sub(r"[,%$€£ ]", "", text.replace("−", "-"))
    return float(digits) if re.fullmatch(r"-?\d+(?:\.\d+)?", digits) else None


def _aligned_share(stacks: Stacks) -> float:
    def lines_up(a: Phrase, b: Phrase, is_label: bool) -> bool:
        # Labels are indented, and a number's bracket, sign or footnote mark hangs past its digits.
        slack = 4 if is_label else 1.6 if is_number(a.text) and is_number(b.text) else 0.2
        return min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.middle - b.middle)) < slack * a.size

    pairs = [lines_up(a, b, i == 0) for i, stack in enumerate(stacks) for a, b in pairwise(stack)]
    return sum(pairs) / len(pairs) if pairs else 1


def _is_ruled(lines: Sequence[Line], columns: Columns, ruling: Ruling) -> bool:
    """Two rules or edges of shading run under both the first column and the last."""
    top, bottom = lines[0].y0 - lines[0].height, lines[-1].y1 + lines[-1].height
    left, right = columns.middle(0, 0), columns.middle(-1, -1)
    found = [*ruling.across.between(top, bottom), *ruling.shading.between(top, bottom)]
    return len({round(rule.at / 4) for rule in found if rule.start < left and right < rule.end}) >= 2


def _is_formula(lines: Sequence[Line], stacks: Stacks) -> bool:
    runs = [run for line in lines for run in line.runs]
    signs = sum(run.face.math or "=" in run.text or (run.face.mono and run.text[-1] in "{};,") for run in runs)
    return signs > 0.25 * len(runs) or (len(stacks) == 2 and all(_EQUATION_NUMBER.fullmatch(p.text) for p in stacks[1]))


def _is_form(stacks: Stacks, texts: Sequence[str]) -> bool:
    """Fields side by side: each with a box to tick, or its name before it or in brackets beneath it."""
    names = sum(bool(_FIELD_NAME.fullmatch(p.text)) for stack in stacks[1:] for p in stack)
    boxes = sum("[ ]" in text for text in texts)
    return (names > 0.3 * len(stacks[-1]) and len(texts) < 40) or boxes > 0.3 * len(stacks[0])


def _is_index(texts: Sequence[str]) -> bool:
    return sum(bool(_INDEX_ENTRY.search(text)) for text in texts) > 0.2 * len(texts)


def _is_contents(stacks: Stacks, lines: Sequence[Line]) -> bool:
    """Titles and rising page numbers. A contents page is evidence for headings, and so stays text."""
    pages = [int(match[1]) for phrase in stacks[-1] if (match := _PAGE_NUMBER.fullmatch(phrase.text))]
    if len(stacks) > 3 or len(pages) < 0.7 * len(stacks[-1]) or not pages:
        return False
    if sum(a > b for a, b in pairwise(pages)) > len(pages) / 10 or any(is_number(p.text) for p in stacks[-2][1:]):
        return False
    is_numbered = any(_CLAUSE.match(p.text) or MARKER.fullmatch(p.text.split()[0]) for p in stacks[0])
    is_named = any(phrase.text.lower().startswith("page") for line in lines[:2] for phrase in line.phrases)
    return is_numbered or is_named or len(pages) >= 8 or any(line.has_leader for line in lines)


def _is_list(stacks: Stacks) -> bool:
    """Each column of text has a column of markers before it."""
    marked = [sum(bool(MARKER.fullmatch(p.text) or _CLAUSE.match(p.text)) for p in stack) for stack in stacks]
    return 2 * sum(count > 0.6 * len(stack) for count, stack in zip(marked, stacks, strict=True)) >= len(stacks)
