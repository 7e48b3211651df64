"""Finds the tables on one page: first those drawn as a grid, then those held together by white space."""

from collections.abc import Callable, Sequence
from math import inf

from kbbench.model.document import Block
from kbbench.parsers.layout.geometry import Fill, Placed, Rule, Run
from kbbench.parsers.layout.tables.cells import Table
from kbbench.parsers.layout.tables.lookalikes import has_words
from kbbench.parsers.layout.tables.ruled import ruled_tables
from kbbench.parsers.layout.tables.ruling import Ruling
from kbbench.parsers.layout.tables.unruled import unruled_tables

__all__ = ["find_tables"]

MOST_BOXED_ROWS = 3
"""A grid with no more rows may be only the header or the totals of a table."""


def find_tables(
    runs: Sequence[Run],
    rules: Sequence[Rule],
    fills: Sequence[Fill],
    curves: Sequence[Placed] = (),
    recognise: Callable[[Table], Table] | None = None,
) -> list[tuple[Block, frozenset[int]]]:
    """Each table, with the positions of the runs that it is made of. `recognise` reads each table's cells anew."""
    ruling = Ruling.of(rules, fills)

    def outside(grids: Sequence[Table]) -> list[Table]:
        taken = {run for grid in grids for run in grid.runs}
        return list(unruled_tables([run for run in runs if run not in taken], ruling, curves))

    grids = list(ruled_tables(runs, ruling, curves))
    if parts := [grid for grid in grids if _may_be_part(grid)]:
        wholes = outside([grid for grid in grids if grid not in parts])
        grids = [grid for grid in grids if grid not in parts or not any(_is_part(grid, whole) for whole in wholes)]
    tables = grids + outside(grids)
    if recognise:
        tables = list(map(recognise, tables))
    positions = {run: i for i, run in enumerate(runs)} if tables else {}
    return [(table.block(), frozenset(positions[run] for run in table.runs)) for table in tables]


def _may_be_part(grid: Table) -> bool:
    left = min(cell.columns[0] for cell in grid.cells)
    labels = [cell.text for cell in grid.cells if cell.columns[0] == left and cell.rows[0] >= grid.header_rows]
    return len({cell.rows[0] for cell in grid.cells}) <= MOST_BOXED_ROWS or not has_words(labels)


def _is_part(grid: Table, whole: Table) -> bool:
    """Whether white space holds the grid's text together with at least another row or column. Nothing tops a header."""
    rows, columns = len({cell.rows[0] for cell in grid.cells}), len({cell.columns[0] for cell in grid.cells})
    top = min(run.y0 for run in grid.runs) if grid.header_rows else -inf
    extra = sum(run.y1 > top for run in set(whole.runs) - set(grid.runs))
    return set(grid.runs) <= set(whole.runs) and extra >= max(min(rows, columns), 3)
