"""Tables whose columns are held apart by white space."""

from collections.abc import Iterator, Sequence

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.cells import Cell, Table, unwrap
from kbbench.parsers.layout.tables.columns import Columns
from kbbench.parsers.layout.tables.header import header_cells, header_length, is_data
from kbbench.parsers.layout.tables.lines import Line, lines_of
from kbbench.parsers.layout.tables.lookalikes import is_table
from kbbench.parsers.layout.tables.regions import regions, zones
from kbbench.parsers.layout.tables.rows import rows_of
from kbbench.parsers.layout.tables.ruling import Ruling


def unruled_tables(runs: Sequence[Run], ruling: Ruling) -> Iterator[Table]:
    for zone in zones([run for run in runs if not run.rotation], ruling):
        for region in regions(lines_of(zone, ruling.down), ruling):
            if table := _table(region, ruling):
                yield table


def _table(region: Sequence[Line], ruling: Ruling) -> Table | None:
    lines = [line for line in region if line.phrases]
    if len(lines) < 2:
        return None
    columns = Columns(_defining_lines(lines))
    if len(columns) < 2:
        return None
    for line in lines:
        columns.place(line)
    length = header_length(lines, columns, ruling)
    body = rows_of(lines[length:], ruling)
    if not body or not is_table(lines[:length], body, columns, ruling):
        return None
    cells, header_rows = header_cells(lines[:length], lines[length].middle, columns, ruling)
    for number, row in enumerate(body, header_rows):
        cells += row_cells(row, number)
    return Table(cells, header_rows, [run for line in region for run in line.runs])


def _defining_lines(lines: Sequence[Line]) -> Sequence[Line]:
    """Upper header lines hold spans, which would blur the columns."""
    first = next((i for i, line in enumerate(lines) if is_data(line)), 0)
    fullest = max(len(line.phrases) for line in lines[first:])
    return [line for line in lines[:first] if len(line.phrases) >= fullest - 1] + list(lines[first:])


def row_cells(row: Sequence[Line], number: int) -> list[Cell]:
    texts: dict[int, list[str]] = {}
    for line in row:
        for phrase in line.phrases:
            texts.setdefault(phrase.first, []).append(phrase.text)
    return [Cell(unwrap(parts), range(number, number + 1), range(i, i + 1)) for i, parts in texts.items()]
