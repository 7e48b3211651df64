"""A heading, and the parts of a document in which lines only look like headings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from kbbench.model.document import Block
from kbbench.structure.numbering import ATTACHMENT_RANK, Number
from kbbench.structure.pieces import page_of
from kbbench.structure.typography import LARGER, Look, is_prose
from kbbench.text.squashing import squash

REFERENCES = re.compile(r"references?|bibliography|literaturecited|workscited|referencesandnotes")
LONGEST_FRONT_MATTER = 80
"""Blocks between a paper's title and its abstract."""

_CITED = re.compile(r"\[\d{1,3}\] [A-Z]")
_ABSTRACT = re.compile(r"(?i:abstract|a b s t r a c t)(?:\s*[.:—–-]|$|\s+[A-Z])")


@dataclass
class Heading:
    position: int
    text: str
    """The whole of its block, or the opening of a block that it is run into."""
    look: Look
    number: Number | None = None
    page: int | None = None
    declared: dict[str, int] = field(default_factory=dict)
    """Its level by each outline that has it: `bookmarks`, `tags`, `contents`. 0 is listed, at no known level."""
    label: str = ""
    """The block before it, where that is its number set apart, as `Chapter 1` is above a chapter's title."""
    fresh_start: bool = False
    """It opens a page and stands over a table, as the title of a financial statement does."""

    @property
    def words(self) -> str:
        """Its title without its number, squashed."""
        return squash(self.text[self.number.title_at :] if self.number and not self.label else self.text)


def with_labels(headings: Mapping[int, Heading], blocks: Sequence[Block]) -> list[Heading]:
    """The headings in order, with a bare `Chapter 1` given to the title that follows it."""
    ordered: list[Heading] = []
    for position, heading in sorted(headings.items()):
        label = headings.get(position - 1)
        if label and label.number and label.text == blocks[position - 1].text and _is_label(label, heading):
            declared = label.declared | heading.declared
            heading = replace(heading, number=label.number, label=label.text, declared=declared)
            ordered.pop()
        ordered.append(heading)
    return ordered


def _is_label(label: Heading, title: Heading) -> bool:
    rank = label.number.rank if label.number else None
    if rank is None or label.words or title.number or title.look.run_in:
        return False
    # What follows a bare "Part I" in the same type is as often its first section as its title.
    return title.look.size > label.look.size or (title.look.size == label.look.size and rank > ATTACHMENT_RANK)


def without_front_matter(
    headings: Sequence[Heading], blocks: Sequence[Block], title: int | None, contents_at: int | None
) -> list[Heading]:
    """Without the authors, addresses, dates and filing labels that stand around the title."""
    opening = range(min(len(blocks), LONGEST_FRONT_MATTER))
    prose = next((position for position in opening if is_prose(blocks[position])), 0)
    abstract = next((position for position in opening if _ABSTRACT.match(blocks[position].text)), None)
    if abstract is not None and sum(is_prose(block) for block in blocks[:abstract]) > 2:
        abstract = None  # The abstract of something that the text quotes.
    page = None if title is None else page_of(blocks[title])
    is_cover = page is not None and contents_at is not None and 0 < (page_of(blocks[contents_at]) or 0) - page <= 3
    later = {heading.look for heading in headings if heading.position > prose}

    def is_front(heading: Heading) -> bool:
        position, number = heading.position, heading.number
        if position == title or heading.declared.keys() - {"contents"}:
            return False
        if abstract is not None:
            return position <= abstract
        if position < prose and number and number.rank == ATTACHMENT_RANK and number.parts != (1,):
            return True
        if title is None or page_of(blocks[position]) != page:
            return False
        if position < title or (is_cover and not number):
            return True
        return position < prose and not number and heading.look not in later and _is_byline(blocks[position + 1])

    return [heading for heading in headings if not is_front(heading)]


def _is_byline(following: Block) -> bool:
    return following.kind not in ("list_item", "table") and (following.kind != "code" or "@" in following.text)


def without_lookalikes(
    headings: Sequence[Heading], blocks: Sequence[Block], body: Look, listed: set[int]
) -> list[Heading]:
    """Without list items and cited works, which a typeset document tells from its headings by their type.

    `listed` are the positions of numbered blocks that follow one another closely, as a contract's clauses do too.
    """
    has_references = any(REFERENCES.fullmatch(heading.words) for heading in headings) or (
        sum(_CITED.match(block.text) is not None for block in blocks) >= 3
    )
    is_paper = has_references and sum(heading.number is not None for heading in headings) >= 3
    # Where no numbered heading stands out, as in plain text, the plain ones are the sections.
    is_marked = sum(heading.number is not None and not _is_plain(heading.look, body) for heading in headings) >= 2
    is_typeset = sum(heading.look.size > body.size * LARGER for heading in headings) >= 3
    kept: list[Heading] = []
    in_references = False
    for heading in headings:
        look, number = heading.look, heading.number
        is_vouched_for = heading.declared.keys() - {"contents"} or (number and number.rank is not None)
        if _is_plain(look, body) and not is_vouched_for:
            if in_references and (is_marked or look.run_in or not number):
                continue
            if is_paper and look.run_in and not number:
                continue  # It labels one paragraph, and papers leave it out of their own outlines.
            is_item = number is not None and len(number.parts) == 1 and number.scheme not in ("I.", "A.", "I", "A")
            is_subsection = look.italic or (number and number.scheme == "1)" and heading.text.endswith(":"))
            is_in_list = (is_paper and is_marked) or (is_typeset and heading.position in listed)
            if is_item and is_in_list and not is_subsection:
                continue
        in_references = REFERENCES.fullmatch(heading.words) is not None
        kept.append(heading)
    return kept


def _is_plain(look: Look, body: Look) -> bool:
    return look.run_in or (look.size <= body.size * LARGER and not (look.bold or look.capitals or look.centred))
