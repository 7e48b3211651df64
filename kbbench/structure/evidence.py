"""Which blocks are headings, on the evidence of their numbers, their type and their surroundings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from kbbench.model.document import Block
from kbbench.structure.headings import REFERENCES, Heading
from kbbench.structure.numbering import ATTACHMENT_RANK, Number, in_series, read_number, settle, successors
from kbbench.structure.outline import TEXT_KINDS
from kbbench.structure.pieces import page_of
from kbbench.structure.typography import LARGER, PROSE_CHARACTERS, Look, Typography
from kbbench.structure.wording import ends_sentence, is_dangling, is_title_case, is_wordy, squash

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
FEWEST_RUN_INS = {".": 3, ":": 6, "": 2}
"""How often unnumbered openings that end in each mark must recur to be a habit of the document, and not emphasis."""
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
_STATEMENT = re.compile(
    r"(?i:theorem|lemma|proof|corollary|proposition|definition|remark|example|claim|conjecture|assumption|case|step"
    r"|notes?|warning|caution|tip|important|sources?|abstract|keywords?|key words|index terms|whereas|now)\b"
)
_RUN_IN_END = re.compile(r"(?<!\b[A-Z])(?<!\bNo)(?<!\bInc)(?<!\bvs)\s?[.:](?=\s+[^a-z\s])")
_BROKEN_OFF = re.compile(r" (?:in|of|to|the|under|with|by|see|this)$")
_NEW_SENTENCE = re.compile(r" [A-Z][a-z]* [\w“\"]")


class Evidence:
    """One document's blocks, read for headings."""

    def __init__(self, blocks: Sequence[Block], typography: Typography, excluded: set[int]) -> None:
        self.blocks, self.typography, self.body = blocks, typography, typography.body
        self.candidates = [
            position
            for position, block in enumerate(blocks)
            if block.text and position not in excluded and (block.kind in TEXT_KINDS or self._is_display(block))
        ]
        read = ((position, read_number(blocks[position].text)) for position in self.candidates)
        # In a sentence, a capital that stands alone is a word or an initial.
        self.numbers = settle(
            {p: n for p, n in read if n and (n.scheme not in ("A", "I") or len(blocks[p].text) <= LONGEST)}
        )
        self._following = successors(self.numbers)
        self._in_series = in_series(self.numbers, self._following)

    def heading(self, position: int, end: int | None = None) -> Heading:
        block, number = self.blocks[position], self.numbers.get(position)
        if number and number.scheme in ("A", "I") and position not in self._in_series:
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
            return is_known or (habitual and opens[heading.position])

        return list(filter(is_heading, found))

    def by_numbering(self) -> list[Heading]:
        """Numbered lines that read as titles and belong to a series, whatever their type."""
        found = []
        for position, number in self.numbers.items():
            title = self.blocks[position].text[number.title_at :]
            if (position in self._in_series or number.rank is not None) and self._is_title_like(position):
                heading = self.heading(position)
                if self._is_numbered_title(heading, number, title):
                    found.append(heading)
                    found += [] if title else self._title_below(position)
        return _without_lists(found)

    def run_in(self) -> list[Heading]:
        """Titles that open a paragraph: `4.2 Late fees. The customer ...`, or the same in bold with no number."""
        numbered: dict[tuple[str, int], list[Heading]] = defaultdict(list)
        unnumbered: dict[str, list[Heading]] = defaultdict(list)
        for position in self.candidates:
            if self.blocks[position].kind == "heading" or _BROKEN_OFF.search(self.blocks[position - 1].text[-12:]):
                continue
            if number := self.numbers.get(position):
                if position in self._in_series and (end := self._numbered_opening(position, number)):
                    numbered[_series(number)].append(self.heading(position, end))
            elif end := self._emphasised_opening(self.blocks[position]):
                heading = self.heading(position, end)
                unnumbered[heading.text[-1] if heading.text[-1] in ".:" else ""].append(heading)
        # Titles must be the rule in their numbering. In a list of references, a name is no title.
        counts = Counter(map(_series, self.numbers.values()))
        habits = [found for series, found in numbered.items() if len(found) >= max(2, counts[series] / 8)]
        habits += [found for mark, found in unnumbered.items() if len({h.text for h in found}) >= FEWEST_RUN_INS[mark]]
        return [heading for found in habits for heading in found]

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

    def _numbered_opening(self, position: int, number: Number) -> int:
        block, start = self.blocks[position], number.title_at
        lead = block.style.lead if block.style else 0
        stop = _RUN_IN_END.search(block.text, start, start + LONGEST_PLAIN + 4)
        end = stop.end() if stop else 0
        if start + 2 < lead < start + LONGEST_PLAIN and abs(lead - end) > 2 and _NEW_SENTENCE.match(block.text, lead):
            end = lead
        title = block.text[start:end]
        set_apart = lead > start + 2 and (abs(lead - end) <= 2 or (len(number.parts) > 1 and lead < end))
        return end if is_wordy(title) and title[0].isupper() and (set_apart or is_title_case(title)) else 0

    def _emphasised_opening(self, block: Block) -> int:
        if block.kind != "paragraph" or not block.style or not 2 < block.style.lead <= LONGEST_PLAIN:
            return 0
        text, end = block.text, block.style.lead
        end += text[end : end + 1] in (".", ":")
        title = text[:end]
        if self.typography.size(block.style) != self.body.size or _STATEMENT.match(text) or not is_wordy(title):
            return 0
        if title[-1] in ".:":
            is_title = title[0].isupper() and _RUN_IN_END.match(text, end - 1) and len(text) >= end + PROSE_CHARACTERS
        else:
            is_title = not is_dangling(title) and not title[0].islower() and _NEW_SENTENCE.match(text, end)
        return end if is_title else 0

    def _title_below(self, position: int) -> list[Heading]:
        below = position + 1
        if below == len(self.blocks) or self.blocks[below].kind != "paragraph" or below in self.numbers:
            return []
        return [self.heading(below)] if self.blocks[below].text.isupper() and self._is_title_like(below) else []

    def _is_display(self, block: Block) -> bool:
        """A title with mathematics in it, which a parser may take for a formula."""
        style = block.style
        return block.kind == "formula" and style is not None and style.bold and style.size > self.body.size * LARGER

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
        if position and before.kind in TEXT_KINDS and _BROKEN_OFF.search(before.text[-12:]) and not is_bold:
            return True
        unfinished = position and before.kind in TEXT_KINDS and len(before.text) > 40 and not ends_sentence(before.text)
        return (
            bool(unfinished) and block.text.endswith(".") and len(block.text) < 30 and position not in self._in_series
        )

    def _is_numbered_title(self, heading: Heading, number: Number, title: str) -> bool:
        body, look = self.body, heading.look
        marked = look.bold > body.bold or look.italic > body.italic or look.underlined or look.size > body.size
        marked = marked or (look.centred and (look.family != body.family or look.size < body.size))
        if look.size < body.size * SMALLEST or title[:1].islower() or title[:1] in ("·", "×", "+", "−"):
            return False
        if number.rank == ATTACHMENT_RANK and not (marked or look.centred or self._opens_page(heading.position)):
            return False  # An entry in a list of attachments.
        if not title:
            return number.rank is not None
        if stop := _RUN_IN_END.search(title):
            rest = title[stop.end() :]
            return not ends_sentence(rest) and (look.bold > body.bold or is_title_case(rest))
        if number.rank is not None and not marked and heading.position not in self._in_series:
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
            return False
        if block.style and 0 < block.style.lead < len(text) - 2 and not heading.number:
            return False  # Only its opening is emphasised.
        if look.bold and not body.bold:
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
