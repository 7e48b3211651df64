"""Titles that are run into the paragraph that they open."""

import re
from collections import Counter, defaultdict

from kbbench.model.document import Block
from kbbench.structure.clues import BROKEN_OFF, LONGEST_PLAIN, RUN_IN_END, Clues
from kbbench.structure.headings import Heading
from kbbench.structure.numbering import Number, series_of
from kbbench.structure.typography import PROSE_CHARACTERS
from kbbench.structure.wording import is_dangling, is_title_case, is_wordy

FEWEST_RUN_INS = {".": 3, ":": 6, "": 2}
"""How often unnumbered openings that end in each mark must recur to be a habit of the document, and not emphasis."""

_STATEMENT = re.compile(
    r"(?i:theorem|lemma|proof|corollary|proposition|definition|remark|example|claim|conjecture|assumption|case|step"
    r"|notes?|warning|caution|tip|important|sources?|abstract|keywords?|key words|index terms|whereas|now)\b"
)
_NEW_SENTENCE = re.compile(r" [A-Z][a-z]* [\w“\"]")


def find_run_in(clues: Clues) -> list[Heading]:
    """Titles that open a paragraph: `4.2 Late fees. The customer ...`, or the same in bold with no number."""
    numbered: dict[tuple[str, int], list[Heading]] = defaultdict(list)
    unnumbered: dict[str, list[Heading]] = defaultdict(list)
    for position in clues.candidates:
        if clues.blocks[position].kind == "heading" or BROKEN_OFF.search(clues.blocks[position - 1].text[-12:]):
            continue
        if number := clues.numbers.get(position):
            if position in clues.in_series and (end := _numbered_opening(clues, position, number)):
                numbered[series_of(number)].append(clues.heading(position, end))
        elif end := _emphasised_opening(clues, clues.blocks[position]):
            heading = clues.heading(position, end)
            unnumbered[heading.text[-1] if heading.text[-1] in ".:" else ""].append(heading)
    # Titles must be the rule in their numbering. In a list of references, a name is no title.
    counts = Counter(map(series_of, clues.numbers.values()))
    habits = [found for series, found in numbered.items() if len(found) >= max(2, counts[series] / 8)]
    habits += [found for mark, found in unnumbered.items() if len({h.text for h in found}) >= FEWEST_RUN_INS[mark]]
    habits.append([heading for heading in unnumbered[""] if clues.is_spaced(heading.position)])
    return [heading for found in habits for heading in found]


def _numbered_opening(clues: Clues, position: int, number: Number) -> int:
    block, start = clues.blocks[position], number.title_at
    lead = block.style.lead if block.style else 0
    stop = RUN_IN_END.search(block.text, start, start + LONGEST_PLAIN + 4)
    end = stop.end() if stop else 0
    if start + 2 < lead < start + LONGEST_PLAIN and abs(lead - end) > 2 and _NEW_SENTENCE.match(block.text, lead):
        end = lead
    title = block.text[start:end]
    set_apart = lead > start + 2 and (abs(lead - end) <= 2 or (len(number.parts) > 1 and lead < end))
    return end if is_wordy(title) and title[0].isupper() and (set_apart or is_title_case(title)) else 0


def _emphasised_opening(clues: Clues, block: Block) -> int:
    if block.kind != "paragraph" or not block.style or not 2 < block.style.lead <= LONGEST_PLAIN:
        return 0
    text, end = block.text, block.style.lead
    end += text[end : end + 1] in (".", ":")
    title = text[:end]
    if clues.typography.size(block.style) != clues.body.size or _STATEMENT.match(text) or not is_wordy(title):
        return 0
    if title[-1] in ".:":
        is_title = title[0].isupper() and len(text) >= end + PROSE_CHARACTERS
        return end if is_title and RUN_IN_END.match(text, end - 1) else 0
    return end if not is_dangling(title) and not title[0].islower() and _NEW_SENTENCE.match(text, end) else 0
