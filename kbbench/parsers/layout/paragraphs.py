"""Where one paragraph of a column ends and the next begins."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Literal

from kbbench.parsers.layout.characters import UNSPACED
from kbbench.parsers.layout.geometry import Face
from kbbench.parsers.layout.lines import BULLET, CLAUSE_NUMBER, ENUMERATOR, Line, marker_length
from kbbench.parsers.layout.tags import Tag, Tags

SAME_SIZE = 1.06
SAME_ESTIMATED_SIZE = 1.35
"""Sizes from OCR vary with the letters in a line."""
USUAL_PITCH = 1.3
"""Baseline to baseline, in ems, where a page has no running text to measure."""
WIDEST_PITCH = 2.6
PARAGRAPH_GAP = 1.18
"""Against the usual pitch, a step that is more than uneven leading."""
MID_SENTENCE_GAP = 1.35
"""How much further still a tall formula or picture may push the rest of a sentence."""
DISPLAY_SIZE = 1.15
"""Against the body, type so large that its lines are broken by hand."""
INDENT = 0.7
FULL_WIDTH = 0.55
"""A line narrower than this share of its column did not end for want of room."""
SENTENCE_END = re.compile(r"[.!?:;。！？：；…][\"'”’)\]」』）⁰¹²³⁴-⁹]*$")
ITEM_END = re.compile(r"[;,] (?:and|or)$")
LEADERS = re.compile(r"(?:\. ?){4}\s*\w{1,5}$")
EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d+(?:\.\d+)?[a-z]?\)")
PROSE_WORD = re.compile(r"\b[^\W\d_]{4,}\b")
CODE_SIGNS = re.compile(r"[{}=<>\[\]\\|#]|\w_\w|\w\(|;$")
CODE_SIGN_SHARE = 0.01
"""A typewritten page has fewer of them for its length than any program."""

_right_edge = attrgetter("x1")

Role = Literal["text", "code", "formula"]


@dataclass(slots=True)
class Paragraph:
    lines: list[Line]
    role: Role
    tag: Tag | None


class Setting:
    """How one page is set, which its lines are judged against."""

    def __init__(self, columns: list[list[Line]], body: Face, tags: Tags, estimated: bool) -> None:
        self.body, self.tags, self.estimated = body, tags, estimated
        self.same_size = SAME_ESTIMATED_SIZE if estimated else SAME_SIZE
        pitches: dict[float, Counter[float]] = {}
        for lines in columns:
            for upper, lower in pairwise(lines):
                size = body.size if estimated else upper.face.size
                pitch = (lower.baseline - upper.baseline) / size
                running = lower.text[0].islower() or (
                    len(upper.text) > 25 and not upper.text[-1].isascii() and upper.text[-1].isalpha()
                )
                if running and 0.8 < pitch < WIDEST_PITCH and not SENTENCE_END.search(upper.text[-4:]):
                    pitches.setdefault(size, Counter())[round(pitch, 1)] += 1
        self._pitches = {size: max(counts, key=lambda p: (counts[p], -p)) for size, counts in pitches.items()}
        self._typewritten = False
        if body.mono:
            text = [line.text for lines in columns for line in lines]
            signs = sum(len(CODE_SIGNS.findall(each)) for each in text)
            self._typewritten = signs < CODE_SIGN_SHARE * sum(map(len, text))

    def widest_step(self, size: float) -> float:
        """The greatest distance between two baselines of one paragraph."""
        if self.estimated and size < self.same_size * self.body.size:
            size = self.body.size
        return size * PARAGRAPH_GAP * self._pitches.get(size, USUAL_PITCH)

    def role(self, line: Line) -> Role:
        if line.face.mono and not self._typewritten and all(run.face.mono or len(run.text) < 4 for run in line.runs):
            return "code"
        if len(line.runs) > 1 or line.face.math:
            math = sum(len(run.text) for run in line.runs if run.face.math and not BULLET.match(run.text))
            numbered = len(line.runs) > 1 and EQUATION_NUMBER.fullmatch(line.runs[-1].text)
            if math and numbered and line.runs[-1].x0 - line.runs[-2].x1 > line.face.size:
                return "formula"
            if math and 6 * math > len(line.text) and len(PROSE_WORD.findall(line.text)) <= 1:
                return "formula"
        return "text"

    def tag(self, line: Line) -> Tag | None:
        if not self.tags:
            return None
        tags = [self.tags.get(run.tag) for run in line.runs if run.tag is not None]
        # A heading that runs into its paragraph does not make the whole line a heading.
        return tags[-1] if tags else None


def paragraphs(lines: list[Line], setting: Setting) -> list[Paragraph]:
    """The lines of one column, grouped."""
    found: list[Paragraph] = []
    left, right = min(line.x0 for line in lines), max(line.x1 for line in lines)
    for i, line in enumerate(lines):
        role, tag = setting.role(line), setting.tag(line)
        if found:
            last = found[-1]
            full = _is_full(lines[i - 1], line, lines[max(0, i - 3) : i + 2], right - left)
            if _continues(last, line, role, tag, full, setting):
                last.lines.append(line)
                continue
        found.append(Paragraph([line], role, tag))
    return found


def _is_full(upper: Line, lower: Line, nearby: list[Line], width: float) -> bool:
    """Whether the upper line ended because the next word did not fit."""
    if upper.x1 - upper.x0 < FULL_WIDTH * width:
        return False
    if upper.right_to_left:
        room = upper.x0 - min(line.x0 for line in nearby)
    else:
        room = max(map(_right_edge, nearby)) - upper.x1
    word = 2 if UNSPACED.match(lower.text) else len(lower.text.split(" ", 1)[0])
    return room < 1.2 * (word + 2) * (lower.x1 - lower.x0) / len(lower.text) + upper.face.size / 2


def _continues(paragraph: Paragraph, line: Line, role: Role, tag: Tag | None, full: bool, setting: Setting) -> bool:
    upper = paragraph.lines[-1]
    small, large = upper.face.size, line.face.size
    if small > large:
        small, large = large, small
    step = line.baseline - upper.baseline
    if paragraph.role == "formula":
        return step < 2 * large and (role == "formula" or (step < large and len(PROSE_WORD.findall(line.text)) < 2))
    if paragraph.role == "code":
        return role == "code" and step < 3.2 * large
    if tag != paragraph.tag and ((tag and tag.level) or (paragraph.tag and paragraph.tag.level)):
        return False
    if tag and tag.level:
        return step < WIDEST_PITCH * large
    ended = bool(SENTENCE_END.search(upper.text[-6:]))
    flows = not ended and (line.text[0].islower() or upper.text[-1] in ",-")
    widest = setting.widest_step(large) * (MID_SENTENCE_GAP if full and flows and role == "text" else 1)
    if len(paragraph.lines) > 1 and full and not ended:
        widest = max(widest, 1.05 * (upper.baseline - paragraph.lines[-2].baseline))
    if step > widest or line.x0 > upper.x1 or line.x1 < upper.x0 or line.marked:
        return False
    if role != "text":
        return full and not ended and line.x0 < upper.x0 + large
    runs_on = (
        full
        and not ended
        and (upper.runs[-1].face == line.runs[0].face or (flows and large < small * SAME_ESTIMATED_SIZE))
    )
    if large > small * setting.same_size and not runs_on:
        return False
    if _opens_item(upper, line, full, ended) or _is_entry(upper):
        return False
    if _changes_type(paragraph, line) and not (full and not ended and (flows or len(paragraph.lines) > 1)):
        return False
    if ended and (tag != paragraph.tag or _changes_indent(paragraph, line)):
        return False
    if full or flows:
        return True
    centred = abs(upper.x0 + upper.x1 - line.x0 - line.x1) < large and abs(upper.x0 - line.x0) > large / 2
    hangs = (
        len(paragraph.lines) == 1 and marker_length(upper.text) > 0 and INDENT * large < line.x0 - upper.x0 < 6 * large
    )
    return not ended and (centred or large > DISPLAY_SIZE * setting.body.size or (hangs and upper.face == line.face))


def _opens_item(upper: Line, line: Line, full: bool, ended: bool) -> bool:
    if BULLET.match(line.text):
        return (
            line.text[0] not in "-–—*o" or ended or not full or bool(BULLET.match(upper.text)) or line.x0 < upper.x0 - 1
        )
    if not (match := ENUMERATOR.match(line.text) or CLAUSE_NUMBER.match(line.text)):
        return False
    # A number at the start of a line may be only the next word of a sentence; a tab after it shows that it is not.
    tabbed = (
        len(line.runs) > 1 and line.ends[0] <= match.end() and line.runs[1].x0 - line.runs[0].x1 > 0.6 * line.face.size
    )
    if line.text[match.end() : match.end() + 1].islower() and match.re is CLAUSE_NUMBER:
        return False
    outdented = line.x0 < upper.x0 - INDENT * line.face.size and match.re is ENUMERATOR
    listed = match.re is ENUMERATOR and bool(ENUMERATOR.match(upper.text)) and abs(line.x0 - upper.x0) < 1
    return (
        not full
        or ended
        or tabbed
        or listed
        or (outdented and line.text[0] != "(")
        or bool(ITEM_END.search(upper.text[-6:]))
    )


def _is_entry(line: Line) -> bool:
    """Whether it ends as a line of a contents page does, with a number set off by dots or a wide gap."""
    last = line.runs[-1]
    if len(line.runs) > 1 and last.text.isdigit() and last.x0 - line.runs[-2].x1 > 2 * last.face.size:
        return True
    return bool(LEADERS.search(line.text[-16:]))


def _looks(face: Face) -> tuple[bool, bool, str, str]:
    return face.bold, face.italic, face.font, face.color


def _changes_type(paragraph: Paragraph, line: Line) -> bool:
    """Whether a line is set differently from the one above, and not merely by a phrase that runs on into it."""
    upper = paragraph.lines[-1]
    end, start = upper.runs[-1].face, line.runs[0].face
    if _looks(end) == _looks(start):
        return False
    return _looks(upper.face) != _looks(line.face) or (start.bold and not end.bold)


def _changes_indent(paragraph: Paragraph, line: Line) -> bool:
    upper = paragraph.lines[-1]
    shift = (upper.x1 - line.x1 if line.right_to_left else line.x0 - upper.x0) / line.face.size
    if len(paragraph.lines) > 1:
        return abs(shift) > INDENT
    return shift > INDENT and not marker_length(upper.text)
