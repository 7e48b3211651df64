"""Whether a figure was read from the right cell. Word overlap and entailment both pass one from the wrong year."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kbbench.answerers.reading import TableRow
from kbbench.answerers.wording import DECLARED_UNITS, Figure, figures, terms

_YEAR = re.compile(r"(?<![\d$€£])(?<!\d[.,])((?:19|20)\d\d)(?![.,]?\d)|\bFY ?'?(\d\d)\b", re.IGNORECASE)
_DATED = re.compile(r"(\d[\d,.]*%?(?: ?[a-z]+)?) (?:in|for) (?:fiscal (?:year )?)?((?:FY ?)?\d{2,4})\b", re.IGNORECASE)
_ANOTHER_YEAR = re.compile(r"\b(?:before|earlier|prior|previous|later|next|from)\b", re.IGNORECASE)


class _Cell(NamedTuple):
    row: TableRow
    column: int

    @property
    def years(self) -> list[int]:
        return years(self.row.columns[self.column]) or years(self.row.cells[0])

    def describe(self) -> str:
        return ", ".join(filter(None, (self.row.cells[0], self.row.columns[self.column])))


def years(text: str) -> list[int]:
    return [int(full or f"20{short}") for full, short in _YEAR.findall(text)]


def misplaced_figures(claim: str, question: str, parts: Sequence[str | TableRow]) -> list[str]:
    """A note for each figure that the tables hold only under another year, column or row than the claim names.

    What the claim leaves unsaid is taken from the question, as with the answer "4,390".
    """
    rows = [part for part in parts if isinstance(part, TableRow)]
    named = years(claim) or ([] if _ANOTHER_YEAR.search(claim) else years(question))
    places = {}
    for figure in figures(_YEAR.sub("", claim)):
        cells = [_Cell(row, at) for row in rows for at, cell in enumerate(row.cells) if _holds(cell, figure)]
        if cells and all(cell.column for cell in cells) and not _in_prose(figure, named, parts):
            places[figure] = cells
    by_row = defaultdict(list)
    for figure, cells in places.items():
        by_row[cells[0].row.columns if years(cells[0].row.cells[0]) else cells[0].row].append(figure)
    wrong = [figure for group in by_row.values() for figure in _wrong_year(group, places, named)]
    for amount, year in _DATED.findall(claim):
        dated = [figure for figure in figures(amount) if figure in places and years(year)]
        wrong += _wrong_year(dated, places, years(year))
    if len(places) == 1:
        words = set(terms(f"{claim} {question}"))
        wrong += [figure for figure, cells in places.items() if all(_other_named(c, words, rows) for c in cells)]
    return [
        f"{figure.text} is the table's figure for {places[figure][0].describe()}" for figure in dict.fromkeys(wrong)
    ]


def _holds(text: str, figure: Figure) -> bool:
    """In any unit, since a table declares its own outside the cell."""
    scales = (None, *DECLARED_UNITS)
    return any(
        figure.agrees_with(held._replace(scale=held.scale or scale)) for held in figures(text) for scale in scales
    )


def _in_prose(figure: Figure, named: list[int], parts: Sequence[str | TableRow]) -> bool:
    said = (part for part in parts if isinstance(part, str) and _holds(part, figure))
    return any(not named or not years(part) or set(named) & set(years(part)) for part in said)


def _wrong_year(group: list[Figure], places: dict[Figure, list[_Cell]], named: list[int]) -> list[Figure]:
    def fits(figure: Figure, wanted: Sequence[int]) -> bool:
        return any(not cell.years or set(cell.years) & set(wanted) for cell in places[figure])

    if len(group) == len(named):
        # "A in 2023 and B in 2022" and "in 2023 and 2022, A and B" both pair up in order.
        return [figure for figure, year in zip(group, named, strict=True) if not fits(figure, [year])]
    # "It rose from A to B in 2023" names the year of only one.
    return group if named and not any(fits(figure, named) for figure in group) else []


def _other_named(cell: _Cell, words: set[str], rows: Sequence[TableRow]) -> bool:
    """Whether the words spell out another row or column of the cell's table, and say nothing that picks this one."""
    row_labels = [row.cells[0] for row in rows if row.columns == cell.row.columns]
    for own, labels in ((cell.row.cells[0], row_labels), (cell.row.columns[cell.column], cell.row.columns[1:])):
        mine = set(terms(own))
        for theirs in (set(terms(label)) for label in labels):
            if mine - theirs and theirs - mine and theirs <= words and not (mine - theirs) & words:
                return True
    return False
