"""What stands in columns and is no table: lists, contents, prose, formulas, signatures and the labels of charts."""

import re
from collections.abc import Sequence
from itertools import pairwise

from kbbench.parsers.layout.tables.columns import Columns
from kbbench.parsers.layout.tables.lines import Line, Phrase, is_number
from kbbench.parsers.layout.tables.regions import MARKER
from kbbench.parsers.layout.tables.ruling import Ruling

ALIGNED_SHARE = 0.7
"""The share of cells that line up with another in their column."""
FILLED_SHARE = 0.4
"""Below this share of filled cells, text is scattered over a drawing."""
_PAGE_NUMBER = re.compile(r"(?:[A-Z]-)?(\d{1,3})")
_CLAUSE = re.compile(r"(?:section|article|item|chapter|part)\s+[\dIVX]", re.IGNORECASE)


def is_table(header: Sequence[Line], body: Sequence[Sequence[Line]], columns: Columns, ruling: Ruling) -> bool:
    rows = [{phrase.first: phrase for line in reversed(row) for phrase in line.phrases} for row in body]
    full = [row for row in rows if len(row) > 1]
    if len(full) + bool(header) < 2 or not full:
        return False
    stacks = [stack for i in range(len(columns)) if (stack := [row[i] for row in full if i in row])]
    if len(stacks) < 2 or sum(map(len, stacks)) < FILLED_SHARE * len(full) * len(stacks) and not header:
        return False
    lines = [*header, *(line for row in body for line in row)]
    is_ruled = _is_ruled(lines, columns, ruling)
    if _is_formula(lines) and not is_ruled or is_axis([p.text for p in stacks[0]]) and not (header and is_ruled):
        return False
    if len(full) > 1 and _aligned_share(stacks) < ALIGNED_SHARE or _is_contents(stacks, lines):
        return False
    numeric = [stack for stack in stacks[1:] if 2 * sum(is_number(p.text) for p in stack) > len(stack)]
    has_words = any(character.isalpha() for line in lines for phrase in line.phrases for character in phrase.text)
    if any(2 * len(stack) >= len(full) for stack in numeric):
        has_sign = any(p.text[0] in "$€£" or p.text[-1] == "%" for stack in numeric for p in stack)
        is_numbered = len(stacks) == 2 and all(re.fullmatch(r"\(\d+(?:\.\d+)?\w?\)", p.text) for p in stacks[1])
        is_enough = (
            len(full) >= 3
            or is_ruled
            or (len(full) == 2 and (has_sign or bool(header)))
            or (has_sign and len(numeric) > 1)
        )
        return has_words and is_enough and not is_numbered and (len(full) > 1 or len(numeric) > 1 or is_ruled)
    if len(full) < 2 or _is_list(stacks, bool(header) and is_ruled) or _is_prose(body):
        return False
    if is_ruled:
        return sum(p.text.endswith(":") or ": " in p.text[:8] for stack in stacks for p in stack) < len(full) / 2
    if header:
        return len(full) >= 3 and len(header[-1].phrases) > 1
    return len(stacks) >= 3 and sum(len(row) == len(stacks) for row in full) >= max(4, 0.7 * len(rows))


def is_axis(texts: Sequence[str]) -> bool:
    """Numbers that fall by equal steps, as they do down the side of a chart."""
    try:
        values = [float(re.sub(r"[,%$€£ ]", "", text.replace("−", "-"))) for text in texts if is_number(text)]
    except ValueError:
        return False
    steps = [round(above - below, 6) for above, below in pairwise(values)]
    is_years = all(1900 < value < 2100 for value in values)
    return (
        len(steps) >= 2
        and not is_years
        and min(steps) > 0
        and all(step % min(steps) < 1e-6 for step in steps)
        and (min(steps) != 1 or len(set(steps)) == 1)
    )


def _is_ruled(lines: Sequence[Line], columns: Columns, ruling: Ruling) -> bool:
    """Two rules or edges of shading run under both the first column and the last."""
    top, bottom = lines[0].y0 - lines[0].height, lines[-1].y1 + lines[-1].height
    left, right = columns.middle(0, 0), columns.middle(-1, -1)
    found = [*ruling.across.between(top, bottom), *ruling.shading.between(top, bottom)]
    return len({round(rule.at / 4) for rule in found if rule.start < left and right < rule.end}) >= 2


def _is_formula(lines: Sequence[Line]) -> bool:
    runs = [run for line in lines for run in line.runs]
    signs = sum(run.face.math or "=" in run.text or (run.face.mono and run.text[-1] in "{};,") for run in runs)
    return signs > 0.25 * len(runs)


def _aligned_share(stacks: Sequence[Sequence[Phrase]]) -> float:
    aligned = sum(
        min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.middle - b.middle)) < (0.8 if is_number(a.text) else 0.2) * a.size
        or (i == 0 and abs(a.x0 - b.x0) < 4 * a.size)
        for i, stack in enumerate(stacks)
        for a, b in pairwise(stack)
    )
    return aligned / max(1, sum(len(stack) - 1 for stack in stacks))


def _is_contents(stacks: Sequence[Sequence[Phrase]], lines: Sequence[Line]) -> bool:
    """Titles and rising page numbers. A contents page is evidence for headings, and so stays text."""
    pages = [int(match[1]) for phrase in stacks[-1] if (match := _PAGE_NUMBER.fullmatch(phrase.text))]
    if len(stacks) > 3 or len(pages) < 0.7 * len(stacks[-1]) or len(pages) < 2:
        return False
    if sum(a > b for a, b in pairwise(pages)) > len(pages) / 10 or all(is_number(p.text) for p in stacks[-2]):
        return False
    is_numbered = any(_CLAUSE.match(p.text) or MARKER.fullmatch(p.text.split()[0]) for p in stacks[0])
    is_named = any(phrase.text.lower().startswith("page") for line in lines[:2] for phrase in line.phrases)
    return is_numbered or is_named or len(pages) >= 8 or any(line.has_leader for line in lines)


def _is_list(stacks: Sequence[Sequence[Phrase]], has_ruled_header: bool) -> bool:
    markers = [
        s for s in stacks if sum(bool(MARKER.fullmatch(p.text) or _CLAUSE.match(p.text)) for p in s) > 0.6 * len(s)
    ]
    return not has_ruled_header and bool(markers) and len(stacks) - len(markers) <= len(markers)


def _is_prose(body: Sequence[Sequence[Line]]) -> bool:
    """Even the first column is running text."""
    firsts = [phrase.text for row in body for line in row for phrase in line.phrases if phrase.first == 0]
    return sum(text.count(" ") >= 4 and text[0].islower() for text in firsts) > 0.35 * len(firsts)
