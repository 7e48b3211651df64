"""Which blocks are headings, to judge by their numbers, their type and their surroundings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise

from kbbench.model.document import Block
from kbbench.structure.headings import REFERENCES, Heading
from kbbench.structure.numbering import (
    ATTACHMENT_RANK,
    Number,
    heading_number,
    in_series,
    series_of,
    settle,
    successors,
)
from kbbench.structure.outline import TEXT_KINDS
from kbbench.structure.pieces import page_of
from kbbench.structure.typography import LARGER, PROSE_CHARACTERS, Look, Typography, is_prose
from kbbench.structure.wording import ends_sentence, is_dangling, is_title_case, is_wordy
from kbbench.text.squashing import squash

LONGEST = 200
"""Characters. Anything longer is a sentence in bold."""
LONGEST_PLAIN = 90
"""Characters, for a title that only its number, its capitals or its place sets apart."""
LONGEST_LIST = 4000
"""Characters from the first item to the last, above which numbered items are a document's clauses."""
MOST_LINES = 4
SMALLEST = 0.78
"""A bold heading may be this much smaller than the body; smaller type labels a figure."""
LOOK_AHEAD = 4
"""Blocks within which a heading's content begins."""
FEWEST_BY_PLACE = 3
MOST_REPEATS = 3
"""A line of plain capitals that recurs more often is a party's name or a stamp."""
FEWEST_WITH_COLON = 6
"""Fewer bold lines that end in a colon only lead in to a list or an example."""

_STANDARD_SECTION = re.compile(
    rf"{REFERENCES.pattern}|acknowledge?ments?|signatures?|appendix|appendices|glossary|recitals|introduction|conclusions?"
)
_CALLOUT = re.compile(
    r"note|notice|warning|caution|danger|tip|hint|page(?:\d+(?:of\d+)?)?|abstract|keywords?|indexterms|continued"
)
_NOT_A_TITLE = re.compile(
    r"(?i:key ?words|index terms)\s*[:.—–-]|[•◦▪■●○·*†‡–—-]\s|/s/|[(\[].*[)\]]$|\d+: |©|(?i:copyright ©)"
    r"|(?i:(?:[$€£]|(?:dollars|amounts|shares|figures)\b)?.{0,15}\bin (?:thousands|millions|billions))"
    r"|.*(?:\w@\w|https?://|www\.)"
)
RUN_IN_END = re.compile(r"(?<!\b[A-Z])(?<!\bNo)(?<!\bInc)(?<!\bvs)\s?[.:](?=\s+[^a-z\s])")
BROKEN_OFF = re.compile(r" (?:in|of|to|the|under|with|by|see|this)$")


class Clues:
    """One document's blocks, read for headings."""

    def __init__(self, blocks: Sequence[Block], typography: Typography, excluded: set[int]) -> None:
        self.blocks, self.typography, self.body = blocks, typography, typography.body
        self._excluded = excluded
        self.candidates = [
            position
            for position, block in enumerate(blocks)
            if block.text and position not in excluded and (block.kind in TEXT_KINDS or self._is_display(block))
        ]
        read = ((position, heading_number(blocks[position].text)) for position in self.candidates)
        # In a sentence, a capital that stands alone is a word or an initial.
        self.numbers = settle(
            {p: n for p, n in read if n and (n.scheme not in ("A", "I") or len(blocks[p].text) <= LONGEST)}
        )
        self._following = successors(self.numbers)
        self.in_series = in_series(self.numbers, self._following)

    def heading(self, position: int, end: int | None = None) -> Heading:
        block, number = self.blocks[position], self.numbers.get(position)
        if number and number.scheme in ("A", "I") and position not in self.in_series:
            number = None  # "A Study of ..." and "I Spy".
        if end is not None and end < len(block.text):
            return Heading(
                position, block.text[:end].rstrip(), Look(self.body.size, run_in=True), number, page_of(block)
            )
        look = self.typography.look(block, number.title_at if number else 0)
        over_table = any(other.kind == "table" for other in islice(self._after(position), LOOK_AHEAD - 1))
        return Heading(
            position, block.text, look, number, page_of(block), fresh_start=over_table and self._opens_page(position)
        )

    def by_typography(self) -> list[Heading]:
        """Short blocks in type that stands out from the body, and that the document uses to open its content."""
        found = [self.heading(p) for p in self.candidates if self._is_title_like(p)]
        found = [heading for heading in found if self._stands_out(heading)]
        opens = {heading.position: self._opens_content(heading) for heading in found}
        repeats = Counter(heading.text for heading in found if heading.look.capitals)
        votes: Counter[Look] = Counter()
        with_colon: dict[Look, set[str]] = defaultdict(set)
        for heading in found:
            votes[heading.look] += 2 if opens[heading.position] else -1
            if heading.text.endswith(":"):
                with_colon[heading.look].add(heading.text)

        def is_heading(heading: Heading) -> bool:
            look = heading.look
            if look.size > self.body.size * LARGER:
                return votes[look] > 0
            if heading.text.endswith(":") and not look.capitals and len(with_colon[look]) < FEWEST_WITH_COLON:
                return False
            if not look.bold and repeats[heading.text] > MOST_REPEATS:
                return False
            is_known = _STANDARD_SECTION.fullmatch(heading.words) is not None
            # One line in italics or a colour is emphasis; several are a style.
            habitual = votes[look] > (0 if look.bold or look.capitals else 2)
            return is_known or ((habitual or (heading.fresh_start and look.bold)) and opens[heading.position])

        return self._by_spacing(list(filter(is_heading, found)))

    def _by_spacing(self, found: list[Heading]) -> list[Heading]:
        """Where headings of one look have space above them, the space tells them from lines that are merely bold.

        It outweighs the wording, which in a manual may be a sentence, a command or the name of a function.
        """
        if sum(heading.look.size > self.body.size * LARGER for heading in found) < 2:
            return found
        spaced = {heading.position: self.is_spaced(heading.position) for heading in found}
        counts = Counter((heading.look.face, spaced[heading.position]) for heading in found if heading.look.bold)
        styled = {face for face, _ in counts if counts[face, True] >= max(2, counts[face, False])}
        kept = [
            heading
            for heading in found
            if heading.look.face not in styled
            or heading.look.size > self.body.size
            or heading.number
            or spaced[heading.position] is not False
            or heading.position - 1 in spaced
        ]
        for position in self.candidates:
            block = self.blocks[position]
            if position in spaced or not block.style or not block.style.bold or block.style.lines > 1:
                continue
            if is_wordy(block.text) and self.typography.look(block).face in styled and self.is_spaced(position):
                kept += [] if 0 < block.style.lead < len(block.text) - 2 else [self.heading(position)]
        return kept

    def is_spaced(self, position: int) -> bool | None:
        return self.typography.is_spaced(self.blocks[position - 1], self.blocks[position]) if position else None

    def by_place(self, scanned: set[int]) -> list[Heading]:
        """Short lines in title case over running text, where the type is unknown: in plain text and scans."""
        found = []
        for position, (block, below) in enumerate(pairwise(self.blocks)):
            is_plain = block.style is None and not any(place.box for place in block.locators)
            if block.kind != "paragraph" or len(block.text) > LONGEST_PLAIN or position in self._excluded:
                continue
            if (is_plain or page_of(block) in scanned) and _is_running_text(below):
                is_title = is_title_case(block.text) and block.text[-1].isalpha() and "\n" not in block.text
                found += [self.heading(position)] if is_title and self._is_title_like(position) else []
        return found if len(found) >= FEWEST_BY_PLACE else []

    def by_numbering(self) -> list[Heading]:
        """Numbered lines that read as titles and belong to a series, whatever their type."""
        found = []
        for position, number in self.numbers.items():
            title = self.blocks[position].text[number.title_at :]
            if (position in self.in_series or number.rank is not None) and self._is_title_like(position):
                heading = self.heading(position)
                if self._is_numbered_title(heading, number, title):
                    found.append(heading)
                    found += [] if title else self._title_below(position)
        return _without_lists(found)

    def untitled(self, headings: Sequence[Heading]) -> dict[int, int]:
        """Each clause that has a number and no title, with the titled clause before it in its series."""
        titled = {heading.position for heading in headings}
        return {
            self._following[heading.position]: heading.position
            for heading in headings
            if heading.number
            and heading.look.size <= self.body.size
            and (heading.look.run_in or len(heading.number.parts) > 1 or heading.number.scheme[0] == "(")
            and self._following.get(heading.position, heading.position) not in titled
        }

    def listed(self) -> set[int]:
        """The numbered blocks whose whole series is no longer than a list."""
        offsets = list(accumulate((len(block.text) for block in self.blocks), initial=0))
        short: set[int] = set()
        for first in self.numbers.keys() - set(self._following.values()):
            series = [first]
            while series[-1] in self._following:
                series.append(self._following[series[-1]])
            if offsets[series[-1]] - offsets[first] < LONGEST_LIST:
                short.update(series)
        return short

    def _title_below(self, position: int) -> list[Heading]:
        below = position + 1
        if below == len(self.blocks) or self.blocks[below].kind != "paragraph" or below in self.numbers:
            return []
        return [self.heading(below)] if self.blocks[below].text.isupper() and self._is_title_like(below) else []

    def _is_display(self, block: Block) -> bool:
        """A title with mathematics or a function's name in it, which a parser may take for a formula or code."""
        style = block.style
        if block.kind not in ("formula", "code") or style is None or not style.bold or "\n" in block.text:
            return False
        return style.size > self.body.size * LARGER

    def _is_title_like(self, position: int) -> bool:
        block = self.blocks[position]
        text, style = block.text, block.style
        if len(text) > LONGEST or (style and style.lines > MOST_LINES):
            return False
        number = self.numbers.get(position)
        is_larger = style is not None and style.size > self.body.size * LARGER
        if not (
            is_larger or number or not style or style.lead or text.isupper() or len(text) <= LONGEST_PLAIN or style.bold
        ):
            return False
        title = text[number.title_at :] if number else text
        if not is_wordy(title or text) or _NOT_A_TITLE.match(text) or is_dangling(text):
            return False
        return is_larger or not ("=" in text or _CALLOUT.fullmatch(squash(text)) or self._is_in_sentence(position))

    def _is_in_sentence(self, position: int) -> bool:
        """Whether it is only the last words of the block before, or the first of the block after."""
        block = self.blocks[position]
        is_bold = block.style is not None and block.style.bold
        after = next(self._after(position), None)
        if after and after.kind == "paragraph" and after.text[:3].islower() and not is_bold:
            return " " in after.text and after.text.partition(" ")[0].isalpha() and not block.text.isupper()
        before = self.blocks[position - 1]
        if position and before.kind in TEXT_KINDS and BROKEN_OFF.search(before.text[-12:]) and not is_bold:
            return True
        unfinished = position and before.kind in TEXT_KINDS and len(before.text) > 40 and not ends_sentence(before.text)
        return (
            bool(unfinished)
            and block.text.endswith(".")
            and len(block.text) < 30
            and position not in self.in_series
            and not (is_bold and position in self.numbers)
        )

    def _is_numbered_title(self, heading: Heading, number: Number, title: str) -> bool:
        body, look = self.body, heading.look
        marked = look.bold or look.italic > body.italic or look.underlined or look.size > body.size
        marked = marked or (look.centred and (look.family != body.family or look.size < body.size))
        if look.size < body.size * SMALLEST or title[:1].islower() or title[:1] in ("·", "×", "+", "−"):
            return False
        if number.rank == ATTACHMENT_RANK and not (marked or look.centred or self._opens_page(heading.position)):
            return False  # An entry in a list of attachments.
        if not title:
            return number.rank is not None
        if stop := RUN_IN_END.search(title):
            rest = title[stop.end() :]
            return not ends_sentence(rest) and (look.bold or is_title_case(rest))
        if number.rank is not None and not marked and heading.position not in self.in_series:
            return number.rank == ATTACHMENT_RANK  # Otherwise a reference to it, which happens to open a line.
        if marked:
            return not ends_sentence(title) or is_title_case(title) or number.rank is not None
        if len(title) > LONGEST_PLAIN and number.rank is None:
            return False
        return is_title_case(title) or (len(number.parts) > 1 and title[0].isupper() and not ends_sentence(title))

    def _stands_out(self, heading: Heading) -> bool:
        body, look, text = self.body, heading.look, heading.text
        block = self.blocks[heading.position]
        words = text.count(" ") + 1
        if (text.endswith((".", "。")) and (words > 4 or not text.isascii()) and not is_title_case(text)) or (
            text[0].islower() and (words > 3 or look.size < body.size or text.endswith("."))
        ):
            return False
        if look.size > body.size * LARGER:
            return True
        if look.size < body.size * SMALLEST:
            return heading.fresh_start and look.bold
        if block.style and 0 < block.style.lead < len(text) - 2 and not heading.number:
            return False  # Only its opening is emphasised.
        if look.bold:
            return not (block.kind == "list_item" and self.typography.is_indented(block) and not look.centred)
        if heading.number or len(text) > LONGEST_PLAIN or not text[0].isupper():
            return False
        if _STANDARD_SECTION.fullmatch(heading.words) and not text.endswith("."):
            return True
        in_small_capitals = look.centred and look.family != body.family and not look.italic
        marked = look.capitals or look.underlined or look.italic > body.italic or in_small_capitals
        recoloured = look.color != body.color and look.size >= body.size
        return (marked or recoloured) and not ends_sentence(text.removesuffix(":"))

    def _opens_content(self, heading: Heading) -> bool:
        """Whether content follows, in other type. Labels in a figure and names on a cover are followed by more such."""
        look, body = heading.look, self.body
        for block in islice(self._after(heading.position), LOOK_AHEAD):
            is_small = block.style is not None and block.style.size * LARGER < body.size
            if block.kind == "caption" and block.text[:1] in "Ff" and look.size < body.size:
                return False
            if block.kind == "table":
                return look.size >= body.size or heading.fresh_start
            if block.kind in ("code", "formula", "form_field", "caption"):
                return look.size >= body.size
            if block.kind == "list_item" or len(block.text) >= PROSE_CHARACTERS or ends_sentence(block.text):
                if is_small and look.size < body.size:
                    return look.capitals or heading.fresh_start or self._opens_page(heading.position)
                return look.size == body.size or look.capitals or not self.typography.is_set_like(block, look)
            if self.typography.is_set_like(block, body) and not look.capitals:
                return True
        return False

    def _after(self, position: int) -> Iterator[Block]:
        following = self.blocks[position + 1 : position + 1 + 4 * LOOK_AHEAD]
        return (block for block in following if block.kind not in ("furniture", "footnote", "figure"))

    def _opens_page(self, position: int) -> bool:
        """Whether no more than a line or two, such as the company's name, is above it."""
        page = page_of(self.blocks[position])
        above = self.blocks[max(0, position - 2 * LOOK_AHEAD) : position]
        above = [block for block in above if block.kind != "furniture" and page in block.pages]
        return len(above) <= 2 and all(len(block.text) <= LONGEST_PLAIN and block.rows is None for block in above)


def _is_running_text(block: Block) -> bool:
    """In plain text, a table's rows are one long block too."""
    opening = block.text[:LONGEST]
    return is_prose(block) and 10 * sum(map(str.isdigit, opening)) < len(opening) and opening.count("\n") <= 4


def _without_lists(headings: list[Heading]) -> list[Heading]:
    """Numbered lines with nothing between them are a list. Two may be empty sections, as in `Item 4. Reserved`."""
    runs: list[list[Heading]] = []
    for heading in headings:
        last = runs[-1][-1] if runs else None
        if last and last.position + 1 == heading.position and series_of(last.number) == series_of(heading.number):
            runs[-1].append(heading)
        else:
            runs.append([heading])
    return [heading for run in runs for heading in run if len(run) < (3 if heading.look.bold else 2)]
