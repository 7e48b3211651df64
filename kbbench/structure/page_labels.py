"""Page numbers as they are printed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbbench.model.document import Block, Page
from kbbench.structure.numbering import roman_value
from kbbench.structure.pieces import page_of

NEIGHBOURS = (-2, -1, 1, 2)

_LABEL = r"(?P<prefix>[A-Z]{1,2}-|\d{1,2}-)?(?P<value>\d{1,5}|[ivxl]{1,7}|[IVXL]{1,7})"
_ANYWHERE = re.compile(rf"(?<![\w.,]){_LABEL}(?![\w]|[.,]\d)")
_ALONE = re.compile(
    rf"[-–—\[(|\s]*(?:(?i:page|p\.|seite|página|pagina)\s*|第\s*)?{_LABEL}"
    r"(?:\s*(?:(?i:of|von|de|sur|di)|/)\s*\d{1,4}|\s*页)?[-–—\])|.\s]*"
)
_YEARS = range(1900, 2100)


class PageNumber(NamedTuple):
    label: str
    value: int
    start: int
    """Where the value lies in its line."""
    end: int


def page_numbers(text: str) -> Iterator[PageNumber]:
    """Everything in a header or footer that could be the page's number."""
    for match in _ANYWHERE.finditer(text):
        value = int(match["value"]) if match["value"].isdigit() else roman_value(match["value"])
        if value is not None:
            yield PageNumber(match[0], value, *match.span("value"))


def is_page_number(text: str) -> bool:
    """Whether a line is nothing but a page number: `7`, `- vii -`, `F-3`, `Page 7 of 20`."""
    number = next(page_numbers(text), None) if _ALONE.fullmatch(text) else None
    return number is not None and number.value not in _YEARS


def label_pages(blocks: Sequence[Block], pages: Sequence[Page]) -> tuple[Page, ...]:
    """Each page with the number in its furniture that counts along with its neighbours', or that stands alone.

    Where nothing is printed, a label that the file declares is kept.
    """
    printed: dict[int | None, list[tuple[PageNumber, bool]]] = defaultdict(list)
    for block in blocks:
        if block.kind == "furniture":
            alone = is_page_number(block.text)
            numbers = list(page_numbers(block.text))
            printed[page_of(block)] += [(number, alone) for number in numbers[: 1 if alone else None]]
    values = {(page, number.value) for page, numbers in printed.items() for number, _ in numbers}

    def label(page: Page) -> str | None:
        scored = [
            (sum((page.number + step, number.value + step) in values for step in NEIGHBOURS) + alone, number.label)
            for number, alone in printed.get(page.number, ())
            # The days in "May 5-6" count along with two pages, but are the same on all.
            if alone
            or not any((page.number + step, number.value) in values for step in NEIGHBOURS)
            or number.value == page.number
        ]
        support, best = max(scored, key=lambda entry: entry[0], default=(0, ""))
        return best if support else page.label

    return tuple(page.model_copy(update={"label": label(page)}) for page in pages)
