"""Runs as a reader sees them: overprint once, raised marks in their place, right-to-left text in logical order."""

import re
import unicodedata
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median_low

from kbbench.parsers.layout.characters import UNSPACED
from kbbench.parsers.layout.geometry import Run, Word, bounds, rows

SCRIPT_SIZE = 0.86
"""Raised and lowered text is smaller than this, against the text that it follows."""
RAISED = 0.18
LOWERED = 0.08
WORD_GAP = 0.14
"""In ems: wider than the room between two letters of a word."""
ESTIMATE_ERROR = 1.35
DROP_CAP = 2.0
CELL_GAP = 1.0
MAX_SCRIPT_CHARACTERS = 12
SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
BARE_NUMBER = re.compile(r"[-−($€£ ]*\d[\d,.]*")
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066a-\u06ef\u06fa-\u08ff]")
ALEFS = "اأإآ"


def mend(runs: list[Run]) -> list[Run]:
    """The runs of one page, still in the order in which they are drawn."""
    _turn_vertical_writing(runs)
    kept = [run for run in runs if run.rotation]
    level = _attach_scripts([run for run in runs if not run.rotation])
    leftwards = {run for run in level if not run.text.isascii() and RIGHT_TO_LEFT.search(run.text)}
    for row in rows(level):
        if leftwards and not leftwards.isdisjoint(row):
            kept += _logical(row)
        else:
            kept += _once(row) if len(row) > 1 else row
    return sorted(kept, key=lambda run: run.order)


def _turn_vertical_writing(runs: list[Run]) -> None:
    """Its glyphs stand upright one under another, and are read like a line that runs down the page."""
    above = None
    for run in runs:
        if run.text.isascii() or run.rotation or not UNSPACED.match(run.text):
            continue
        em = run.face.size
        if len(run.text) > 1 and run.y1 - run.y0 > 1.8 * (run.x1 - run.x0):
            run.rotation, above = 270, run
        elif above and len(run.text) == 1 and run.x0 < above.x1 and run.x1 > above.x0 and abs(run.y0 - above.y1) < em:
            run.rotation, run.x0, run.x1, above = 270, above.x0, above.x1, run


def level_sizes(runs: list[Run]) -> list[Run]:
    """Gives one size to all the text that OCR, which only estimates sizes, found to be near the commonest."""
    if runs:
        usual = median_low(run.face.size for run in runs for _ in range(1 + len(run.text) // 10))
        for run in runs:
            if usual / ESTIMATE_ERROR < run.face.size < usual * ESTIMATE_ERROR:
                run.face = run.face._replace(size=usual)
    return runs


def _attach_scripts(runs: list[Run]) -> list[Run]:
    """Joins to its neighbour what is set in another size within a word."""
    kept = runs[:1]
    for run in runs[1:]:
        base = kept[-1]
        em, size = base.face.size, run.face.size
        gap, rise = (run.x0 - base.x1) / em, (base.baseline - run.baseline) / em
        script = size < SCRIPT_SIZE * em and len(run.text) <= MAX_SCRIPT_CHARACTERS and gap < 0.35
        if not -0.3 < gap < 0.5 or abs(rise) > 0.9:
            kept.append(run)
        elif (
            em > DROP_CAP * size
            and rise > RAISED
            and len(base.text) == 1
            and base.text.isupper()
            and run.text[0].isalpha()
        ):
            run.text, run.split = base.text + run.text, None
            kept[-1] = run
        elif script and RAISED < rise < 0.7:
            _extend(base, run, _raised(base.text, run.text))
        elif script and -0.5 < rise < -LOWERED:
            _extend(base, run, run.text)
        elif abs(rise) < LOWERED and _is_small_capital(base, run):
            _extend(base, run, " " * (base.spaced or gap > WORD_GAP) + run.text)
        else:
            kept.append(run)
    return kept


def _is_small_capital(base: Run, run: Run) -> bool:
    """Small capitals are drawn as capitals in two sizes."""
    if not 0.65 * base.face.size < run.face.size <= base.face.size or base.face[1:] != run.face[1:]:
        return False
    return run.text.isupper() and base.text == base.text.upper()


def _raised(base: str, mark: str) -> str:
    """A raised mark, written so that it cannot be read as more digits of a number."""
    numeric = re.fullmatch(r"[-−+]?\d[\d, ]*", mark)
    if not base[-1].isdigit():
        return mark.translate(SUPERSCRIPTS) if numeric else " " * (mark[0] == "(") + mark
    if numeric and re.search(r"(?<![\d.,])(?:10|2)$", base):
        return f"^{mark}"
    if numeric:
        # A number on its own is a table's value, which must stay a number.
        return "" if BARE_NUMBER.fullmatch(base) and len(base) > 2 else " " + mark.translate(SUPERSCRIPTS)
    return " " * (mark[0] == "(" or mark[0].isdigit()) + mark


def _extend(base: Run, run: Run, text: str) -> None:
    before = replace(base)

    def split() -> list[Word]:
        *words, last = before.words()
        return [*words, last._replace(text=last.text + text, x1=run.x1)]

    base.text, base.x1, base.spaced, base.split = base.text + text, max(base.x1, run.x1), run.spaced, split


def _once(row: list[Run]) -> list[Run]:
    """Drops text that is printed again over itself, to look bold or cast a shadow."""
    kept = row[:1]
    for run in row[1:]:
        last = kept[-1]
        overlap = min(last.x1, run.x1) - run.x0 if last.x1 > run.x0 else 0
        if overlap > 0 and overlap > 0.7 * (run.x1 - run.x0) and run.text in last.text:
            continue
        if overlap > 0 and overlap > 0.7 * (last.x1 - last.x0) and last.text in run.text:
            kept.pop()
        kept.append(run)
    return kept


def _logical(row: list[Run]) -> list[Run]:
    """A row with right-to-left letters, each a run of its own, as runs in the order in which they are read."""
    vowels = [run for run in row if unicodedata.combining(run.text[0]) and len(run.text) == 1]
    letters = sorted((run for run in row if run not in vowels), key=lambda run: (-run.x0 - run.x1, -run.order))
    if not letters:
        return row
    for vowel in vowels:
        min(letters, key=lambda run: abs(run.x0 + run.x1 - vowel.x0 - vowel.x1)).text += vowel.text
    stretches = [letters[:1]]
    for right, left in pairwise(letters):
        if right.x0 - left.x1 > CELL_GAP * left.face.size:
            stretches.append([])
        stretches[-1].append(left)
    found = []
    for stretch in stretches:
        x0, y0, x1, y1 = bounds(stretch)
        main, order = stretch[len(stretch) // 2], min(run.order for run in stretch)
        found.append(
            Run(_read_leftwards(stretch), x0, y0, x1, y1, main.face, tag=main.tag, baseline=main.baseline, order=order)
        )
    return found


def _read_leftwards(stretch: list[Run]) -> str:
    parts = [stretch[0].text]
    for right, left in pairwise(stretch):
        if left.x0 == right.x0 and left.text[0] == "ل" and right.text[0] in ALEFS:
            parts.insert(-1, left.text)  # Both letters of this ligature have one box, and come in either order.
            continue
        if left.order == right.order + 1 and RIGHT_TO_LEFT.match(left.text) and RIGHT_TO_LEFT.match(right.text):
            spaced = right.spaced
        else:
            # A word is all in one script, however close the next one stands.
            changes = (
                left.text[-1].isalpha() and right.text[0].isalpha() and left.text.isascii() != right.text.isascii()
            )
            spaced = changes or right.x0 - left.x1 > WORD_GAP * left.face.size
        parts += [" ", left.text] if spaced else [left.text]
    text = []
    for leftwards, group in groupby(parts, key=lambda part: bool(RIGHT_TO_LEFT.match(part))):
        own = list(group)
        # Latin words and numbers inside the line still read from the left.
        if not leftwards and (strong := [i for i, part in enumerate(own) if any(map(str.isalnum, part))]):
            own[strong[0] : strong[-1] + 1] = own[strong[0] : strong[-1] + 1][::-1]
        text += own
    return "".join(text)
