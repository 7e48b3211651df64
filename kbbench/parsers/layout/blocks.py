"""From a paragraph's lines to a block: its text, kind and style."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from kbbench.model.document import Block, BlockKind, Locator, Style
from kbbench.model.hyphens import BREAK
from kbbench.parsers.layout.characters import separator
from kbbench.parsers.layout.geometry import Face, Rule
from kbbench.parsers.layout.lines import BULLET, ENUMERATOR, Line, main_face, marker_length
from kbbench.parsers.layout.paragraphs import Paragraph

FOOTNOTE_MARK = re.compile(r"[*†‡]+ ?\w|\d{1,3} [A-Z“\"]|[⁰¹²³⁴-⁹]")
TYPED_RULE = re.compile(r"[_=—–-]{10,}")
SMALL_PRINT = 0.93
BLACK = ("#000000", "")
LONGEST_HEADING = 300
"""Characters. A longer paragraph under a heading's tag was only styled as one."""


class Underlines:
    """A page's level rules, by height."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = sorted((rule.y0, rule.x0, rule.x1) for rule in rules if rule.y0 == rule.y1)

    def reach(self, line: Line) -> int:
        """How many characters there are up to the end of an underline that opens the line or follows its number."""
        em = line.face.size
        low = bisect_left(self._rules, (line.baseline - 0.05 * em,))
        high = bisect_left(self._rules, (line.baseline + 0.33 * em,), low)
        if low == high:
            return 0
        under = sorted(rule[1:] for rule in self._rules[low:high] if rule[1] < line.x1 and rule[2] > line.x0)
        # A coloured underline is a link, and one that outruns its text is a border.
        if not under or line.face.color not in BLACK or under[0][0] < line.x0 - em or under[-1][1] > line.x1 + em:
            return 0
        start, end = under[0]
        for x0, x1 in under[1:]:
            if x0 < end + em / 2:
                end = max(end, x1)
        if _offset(line, start) > marker_length(line.text) + 1:
            return 0
        return _offset(line, end)


def _offset(line: Line, x: float) -> int:
    """How many characters there are up to the end of the last word that lies mostly before `x`."""
    offset = 0
    for run, end in zip(line.runs, line.ends, strict=True):
        if run.x1 <= x + 1:
            offset = end
            continue
        if run.x0 < x:
            position = end - len(run.text)
            for word in run.words():
                position = line.text.find(word.text, position) + len(word.text)
                if word.x0 + word.x1 < 2 * x:
                    offset = position
        break
    return offset


def block_of(paragraph: Paragraph, place: Locator, underlines: Underlines, footnote: bool) -> Block:
    lines, tag = paragraph.lines, paragraph.tag
    face = lines[0].face if len(lines) == 1 else main_face(run for line in lines for run in line.runs)
    text, starts = (_code(lines), []) if paragraph.role == "code" else _prose(lines)
    kind: BlockKind = "paragraph"
    level = tag.level if tag and len(text) <= LONGEST_HEADING else None
    if level:
        kind = "heading"
    elif paragraph.role != "text":
        kind = paragraph.role
    elif TYPED_RULE.fullmatch(text):
        kind = "furniture"
    elif footnote:
        kind = "footnote"
    elif BULLET.match(text) or ENUMERATOR.match(text):
        kind = "list_item"
    lead = (_emphasised(lines, starts) or _underlined(lines, starts, underlines)) if paragraph.role == "text" else 0
    style = _style(face, len(lines), min(lead, len(text)))
    return Block(kind=kind, text=text, locators=(place,), level=level, style=style)


@lru_cache(1024)
def _style(face: Face, lines: int, lead: int) -> Style:
    return Style(
        size=face.size, font=face.font, bold=face.bold, italic=face.italic, color=face.color, lines=lines, lead=lead
    )


def could_be_footnote(paragraph: Paragraph, body: Face) -> bool:
    first = paragraph.lines[0]
    if first.marked:
        return first.face.size <= body.size
    return first.face.size < SMALL_PRINT * body.size and bool(FOOTNOTE_MARK.match(first.text)) and not first.face.bold


def _prose(lines: list[Line]) -> tuple[str, list[int]]:
    """The lines as running text, and where each begins in it."""
    parts, starts, length = [lines[0].text], [0], len(lines[0].text)
    for line in lines[1:]:
        above, gap = parts[-1], ""
        if above[-1] in "-‐" and above[-2:-1].isalpha() and line.text[0].isalpha():
            parts[-1] = above[:-1] + BREAK
        elif not (above[-1] in "-‐–—/@" and above[-2:-1].strip()):
            gap = separator(above, line.text)
        parts += (gap, line.text)
        starts.append(length + len(gap))
        length = starts[-1] + len(line.text)
    return "".join(parts), starts


def _code(lines: list[Line]) -> str:
    """Indents and blank lines are only distances on the page, and are written out again."""
    longest = max((run for line in lines for run in line.runs), key=lambda run: len(run.text))
    advance = max((longest.x1 - longest.x0) / len(longest.text), longest.face.size / 3)
    left, written = min(line.x0 for line in lines), []
    for i, line in enumerate(lines):
        if i and line.baseline - lines[i - 1].baseline > 1.9 * line.face.size:
            written.append("")
        text = ""
        for run in line.runs:
            text = text.ljust(round((run.x0 - left) / advance)) + run.text
        written.append(text)
    return "\n".join(written)


def _emphasised(lines: list[Line], starts: list[int]) -> int:
    """The length of an opening in bold or italics, which may follow a plain number. None if there is nothing else."""
    if not any(run.face.bold or run.face.italic for line in lines[:2] for run in line.runs):
        return 0
    marker, lead, opening = marker_length(lines[0].text), 0, None
    for line, start in zip(lines, starts, strict=True):
        for run, end in zip(line.runs, line.ends, strict=True):
            face = run.face
            if not (face.bold or face.italic) and start + end <= marker:
                continue
            if opening is None or lead <= marker:
                opening = face
            if not face.math and (face.bold if opening.bold else face.italic):
                lead = start + end
            elif not lead or any(map(str.isalnum, run.text)):
                return lead
    return 0


def _underlined(lines: list[Line], starts: list[int], underlines: Underlines) -> int:
    lead = 0
    for line, start in zip(lines, starts, strict=True):
        reach = underlines.reach(line)
        if reach:
            lead = start + reach
        if reach < len(line.text):
            break
    return lead
