"""Which blocks are headings, on the evidence of their numbers, their type and their surroundings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kbbench.model.document import Block
from kbbench.structure.numbering import Number, read_number, settle, successors
from kbbench.structure.outline import TEXT_KINDS
from kbbench.structure.pieces import page_of
from kbbench.structure.typography import LARGER, PROSE_CHARACTERS, Look, Typography
from kbbench.structure.wording import ends_sentence, is_dangling, is_title_case, is_wordy, squash

LONGEST = 200
"""Characters. Anything longer is a sentence in bold."""
LONGEST_PLAIN = 90
"""Characters, for a title that only its number, its capitals or its place sets apart."""
MOST_LINES = 4
SMALLEST = 0.78
"""A bold heading may be this much smaller than the body; smaller type labels a figure."""
LOOK_AHEAD = 4
"""Blocks within which a heading's content begins."""

STANDARD_SECTION = re.compile(
    r"references?|bibliography|literaturecited|acknowledge?ments?|signatures?|appendix|appendices|glossary"
    r"|(?:tableof)?contents|index|recitals|introduction|conclusions?"
)
_NOT_A_TITLE = re.compile(
    r"(?i:abstract|keywords?|key words|index terms)\W*$|[•◦▪■●○·*†‡–—-]\s|.*(?:@|https?://|www\.)|/s/|\(.*\)$"
)
_STATEMENT = re.compile(
    r"(?i:theorem|lemma|proof|corollary|proposition|definition|remark|example|claim|conjecture|assumption|case|step"
    r"|notes?|warning|caution|tip|important|sources?|abstract|keywords?|key words|index terms|whereas|now)\b"
)
_RUN_IN_END = re.compile(r"(?<!\b[A-Z])(?<!\bNo)(?<!\bInc)\s?[.:](?=\s+[^a-z\s])")


@dataclass
class Heading:
    position: int
    text: str
    """The whole of its block, or the opening of a block that it is run into."""
    look: Look
    number: Number | None = None
    declared: dict[str, int] = field(default_factory=dict)
    """Its level by each outline that has it: `bookmarks`, `tags`, `contents`. 0 is listed, at no known level."""
    label: str = ""
    """The block before it, where that is its number set apart, as `Chapter 1` is above a chapter's title."""


class Evidence:
    """One document's blocks, read for headings."""

    def __init__(self, blocks: Sequence[Block], typography: Typography, excluded: set[int]) -> None:
        self.blocks, self.typography = blocks, typography
        self.candidates = [
            position
            for position, block in enumerate(blocks)
            if block.kind in TEXT_KINDS and block.text and position not in excluded
        ]
        read = ((position, read_number(blocks[position].text)) for position in self.candidates)
        self.numbers = settle({position: number for position, number in read if number})
        self._following = successors(self.numbers)
        self._in_series = {*self._following, *self._following.values()}

    def heading(self, position: int, end: int | None = None) -> Heading:
        block, number = self.blocks[position], self.numbers.get(position)
        if number and number.scheme in ("A", "I") and not self._is_counted(position, number):
            number = None  # "A Study of ..." and "I Spy".
        if end is not None and end < len(block.text):
            text = block.text[:end].rstrip()
            look = Look(self.typography.body.size, capitals=text.isupper(), run_in=True)
            return Heading(position, text, look, number)
        return Heading(position, block.text, self.typography.look(block, number.title_at if number else 0), number)

    def by_typography(self) -> list[Heading]:
        """Short blocks in type that stands out from the body, and that the document uses to open its content."""
        found = [self.heading(position) for position in self.candidates if self._is_title_like(position)]
        found = [heading for heading in found if self._stands_out(heading)]
        opens = {heading.position: self._opens_content(heading) for heading in found}
        votes: Counter[Look] = Counter()
        for heading in found:
            votes[heading.look] += 2 if opens[heading.position] else -1
        larger = self.typography.body.size * LARGER
        return [
            heading
            for heading in found
            if votes[heading.look] > 0 and (opens[heading.position] or heading.look.size > larger or heading.number)
        ]

    def by_numbering(self) -> list[Heading]:
        """Numbered lines that read as titles and belong to a series, whatever their type."""
        found = []
        for position, number in self.numbers.items():
            title = self.blocks[position].text[number.title_at :]
            if not self._is_counted(position, number) and number.rank is None:
                continue
            if not title and number.rank is not None:
                found.append(self.heading(position))
            elif self._is_title_like(position) and not title[:1].islower():
                heading = self.heading(position)
                if self._is_numbered_title(heading, number, title):
                    found.append(heading)
        return _without_lists(found)

    def run_in(self) -> list[Heading]:
        """Titles that open a paragraph: `4.2 Late fees. The customer ...`, or the same in bold with no number."""
        numbered, plain = [], []
        for position in self.candidates:
            block, number = self.blocks[position], self.numbers.get(position)
            lead = block.style.lead if block.style else 0
            if block.kind == "heading" or not (number or lead):
                continue
            start = number.title_at if number else 0
            stop = _RUN_IN_END.search(block.text, start, start + LONGEST_PLAIN)
            end = stop.end() if stop else 0
            set_apart = lead > start + 2 and abs(lead - end) <= 2
            title = block.text[start:end]
            if not is_wordy(title) or not title[0].isupper() or (_STATEMENT.match(block.text) and not number):
                continue
            if number and self._is_counted(position, number) and (set_apart or is_title_case(title)):
                numbered.append(self.heading(position, end))
            elif not number and set_apart and block.kind == "paragraph" and self._is_run_in_title(block, title):
                plain.append(self.heading(position, end))
        return _mostly_titled(numbered, self.numbers) + (plain if len(plain) >= 3 else [])

    def untitled(self, headings: Sequence[Heading]) -> dict[int, int]:
        """Each clause that has a number and no title, with the titled clause before it in its series."""
        titled = {heading.position for heading in headings}
        return {
            self._following[heading.position]: heading.position
            for heading in headings
            if heading.number
            and heading.look.size <= self.typography.body.size
            and (heading.look.run_in or len(heading.number.parts) > 1 or heading.number.scheme[0] == "(")
            and self._following.get(heading.position, heading.position) not in titled
        }

    def _is_run_in_title(self, block: Block, title: str) -> bool:
        is_body = block.style is not None and self.typography.size(block.style) == self.typography.body.size
        return is_body and title.endswith(".") and len(block.text) >= len(title) + PROSE_CHARACTERS

    def _is_counted(self, position: int, number: Number) -> bool:
        return position in self._in_series or len(number.parts) > 1

    def _is_title_like(self, position: int) -> bool:
        block = self.blocks[position]
        if len(block.text) > LONGEST or (block.style and block.style.lines > MOST_LINES):
            return False
        number = self.numbers.get(position)
        title = block.text[number.title_at :] if number else block.text
        return is_wordy(title or block.text) and not _NOT_A_TITLE.match(block.text) and not is_dangling(block.text)

    def _is_numbered_title(self, heading: Heading, number: Number, title: str) -> bool:
        body, look = self.typography.body, heading.look
        if look.size < body.size * SMALLEST:
            return False
        if stop := _RUN_IN_END.search(title):
            return look.bold and not body.bold and stop.end() > len(title) / 2
        if look.bold > body.bold or look.italic > body.italic or look.underlined:
            return not ends_sentence(title) or is_title_case(title) or number.rank is not None
        if len(title) > LONGEST_PLAIN and number.rank is None:
            return False
        return is_title_case(title) or (len(number.parts) > 1 and not ends_sentence(title))

    def _stands_out(self, heading: Heading) -> bool:
        body, look, text = self.typography.body, heading.look, heading.text
        words = text.count(" ") + 1
        is_sentence = text.endswith((".", "。")) and words > 4 and not is_title_case(text)
        if look.size > body.size * LARGER:
            return not is_sentence and not (text[0].islower() and words > 3)
        if look.size < body.size * SMALLEST or is_sentence or (text[0].islower() and words > 3):
            return False
        if look.bold and not body.bold:
            return True
        if heading.number or len(text) > LONGEST_PLAIN:
            return False
        if STANDARD_SECTION.fullmatch(squash(text)) and text[0].isupper() and not text.endswith("."):
            return True
        marked = look.capitals or look.underlined or look.italic > body.italic
        recoloured = look.color != body.color and look.size >= body.size
        return (marked or recoloured) and text[0].isupper() and not ends_sentence(text.removesuffix(":"))

    def _opens_content(self, heading: Heading) -> bool:
        """Whether content follows, in other type. Labels in a figure and names on a cover are followed by more such."""
        seen = 0
        for position in range(heading.position + 1, min(heading.position + 4 * LOOK_AHEAD, len(self.blocks))):
            block = self.blocks[position]
            if block.kind in ("furniture", "footnote", "figure"):
                continue
            if block.kind == "caption" and block.text[:1] in "Ff" and heading.look.size < self.typography.body.size:
                return False
            if block.kind != "paragraph" and block.kind != "heading":
                return True
            if len(block.text) >= PROSE_CHARACTERS or ends_sentence(block.text):
                plain = (
                    heading.look.capitals or heading.look.underlined or heading.look.size == self.typography.body.size
                )
                return plain or not self.typography.is_set_like(block, heading.look)
            if self.typography.is_set_like(block, self.typography.body) and not heading.look.capitals:
                return True
            if (seen := seen + 1) == LOOK_AHEAD:
                break
        return False


def with_labels(headings: Mapping[int, Heading], blocks: Sequence[Block]) -> list[Heading]:
    """The headings in order, with a bare `Chapter 1` given to the larger title that follows it."""
    ordered: list[Heading] = []
    for position, heading in sorted(headings.items()):
        label = headings.get(position - 1)
        number = label.number if label and not label.label and label.text == blocks[position - 1].text else None
        is_bare = label and number and number.rank is not None and number.title_at >= len(label.text)
        if is_bare and label and heading.number is None and heading.look.size > label.look.size:
            heading = replace(heading, number=number, label=label.text, declared=label.declared | heading.declared)
            ordered.pop()
        ordered.append(heading)
    return ordered


def without_front_matter(headings: Sequence[Heading], blocks: Sequence[Block], title: int | None) -> list[Heading]:
    """Without the authors, addresses and dates around the title, whose type no later heading has."""
    if title is None:
        return list(headings)
    page = page_of(blocks[title])
    start = title
    while start < len(blocks) and page_of(blocks[start]) in (page, None) and not _is_prose(blocks[start]):
        start += 1
    later = {heading.look._replace(centred=False) for heading in headings if heading.position > start}
    return [
        heading
        for heading in headings
        if heading.position == title
        or heading.position > start
        or heading.declared
        or page_of(blocks[heading.position]) != page
        or (heading.position > title and (heading.number or heading.look._replace(centred=False) in later))
    ]


def _is_prose(block: Block) -> bool:
    if block.kind in ("list_item", "code", "table"):
        return True
    return block.kind == "paragraph" and len(block.text) >= PROSE_CHARACTERS and not is_title_case(block.text[:400])


def _series(number: Number | None) -> tuple[str, int]:
    return (number.scheme, len(number.parts)) if number else ("", 0)


def _without_lists(headings: list[Heading]) -> list[Heading]:
    """Numbered lines with nothing between them are a list. Two may be empty sections, as in `Item 4. Reserved`."""
    runs: list[list[Heading]] = []
    for heading in headings:
        last = runs[-1][-1] if runs else None
        if last and last.position + 1 == heading.position and _series(last.number) == _series(heading.number):
            runs[-1].append(heading)
        else:
            runs.append([heading])
    return [heading for run in runs for heading in run if len(run) < (3 if heading.look.bold else 2)]


def _mostly_titled(headings: Iterable[Heading], numbers: dict[int, Number]) -> list[Heading]:
    """Run-in titles of a numbering in which they are the rule. In a list of references, a name is no title."""
    titled: dict[tuple[str, int], list[Heading]] = defaultdict(list)
    for heading in headings:
        titled[_series(heading.number)].append(heading)
    counts = Counter(map(_series, numbers.values()))
    return [
        heading for series, found in titled.items() if len(found) >= max(2, counts[series] / 5) for heading in found
    ]
