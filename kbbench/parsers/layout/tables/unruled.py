"""Tables whose columns are held apart by white space."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbbench.parsers.layout.geometry import Placed, Run
from kbbench.parsers.layout.tables.cells import Cell, Table, unwrap
from kbbench.parsers.layout.tables.columns import Columns
from kbbench.parsers.layout.tables.header import header_length, is_data
from kbbench.parsers.layout.tables.lines import Line, is_number, lines_of, upright_phrase
from kbbench.parsers.layout.tables.lookalikes import is_running_text, is_table
from kbbench.parsers.layout.tables.names import header_cells
from kbbench.parsers.layout.tables.regions import regions
from kbbench.parsers.layout.tables.rows import rows_of
from kbbench.parsers.layout.tables.ruling import Ruling
from kbbench.parsers.layout.tables.zones import zones

SHARED_LINES = 0.6
"""The share of their baselines that the two sides of a table have in common."""


def unruled_tables(runs: Sequence[Run], ruling: Ruling, curves: Sequence[Placed]) -> Iterator[Table]:
    turned = [run for run in runs if run.rotation in (90, 270)]
    for zone in zones([run for run in runs if not run.rotation], ruling):
        yield from _tables(zone, turned, ruling, curves)


def _tables(runs: Sequence[Run], turned: list[Run], ruling: Ruling, curves: Sequence[Placed]) -> Iterator[Table]:
    for lines in regions(lines_of(runs, ruling.down), ruling):
        columns = Columns(_defining_lines(lines))
        if len(columns) < 2:
            continue
        used = [run for line in lines for run in line.runs]
        if (gutter := _gutter_between_strangers(lines, used, columns, ruling)) is not None:
            for side in (True, False):
                yield from _tables([run for run in used if (run.x0 < gutter) == side], turned, ruling, curves)
            continue
        columns.place(lines, ruling.across)
        if len(beside := _without_prose(lines, used, columns, ruling)) < len(used):
            yield from _tables(beside, turned, ruling, curves)
            continue
        length = header_length(lines, columns, ruling)
        body = rows_of(lines[length:], ruling)
        if not body or not is_table(lines[:length], body, columns, ruling, curves):
            continue
        header = [*lines[:length], *_vertical_names(turned, lines, length, columns)]
        cells, header_rows = header_cells(header, columns, ruling)
        for number, row in enumerate(body, header_rows):
            cells += _row_cells(row, number)
        yield Table(cells, header_rows, used + [run for line in header[length:] for run in line.runs])


def _defining_lines(lines: Sequence[Line]) -> Sequence[Line]:
    """Upper header lines hold spans, which would blur the columns."""
    first = next((i for i, line in enumerate(lines) if is_data(line)), 0)
    fullest = max(len(line.phrases) for line in lines[first:])
    return [line for line in lines[:first] if not 1 < len(line.phrases) < fullest - 1] + list(lines[first:])


def _gutter_between_strangers(
    lines: Sequence[Line], runs: Sequence[Run], columns: Columns, ruling: Ruling
) -> float | None:
    """Where two things merely stand side by side: each is drawn in one go, on lines of its own, with its own rules."""
    rules = ruling.across.between(lines[0].y0, lines[-1].y1)
    drawn = sorted(runs, key=lambda run: run.order)
    for right, left in zip(columns.rights, columns.lefts[1:], strict=False):
        gutter = (right + left) / 2
        if any(rule.start < right and left < rule.end for rule in rules):
            continue
        if not 0 < sum((a.x0 < gutter) != (b.x0 < gutter) for a, b in pairwise(drawn)) <= 2:
            continue
        baselines = [{round(run.baseline) for run in runs if (run.x0 < gutter) == side} for side in (True, False)]
        if len(baselines[0] & baselines[1]) < SHARED_LINES * min(map(len, baselines)):
            return gutter
    return None


def _without_prose(lines: Sequence[Line], runs: list[Run], columns: Columns, ruling: Ruling) -> list[Run]:
    """Leave out a first or last column that is the prose flowing round a table, whose rules stop short of it."""
    rules = ruling.across.between(lines[0].y0 - lines[0].height, lines[-1].y1 + lines[-1].height)
    if len(columns) < 3 or not rules:
        return runs
    for outer, inner in ((0, 1), (len(columns) - 1, len(columns) - 2)):
        texts = [phrase.text for line in lines for phrase in line.phrases if phrase.first == outer]
        middle = columns.middle(outer, outer)
        if len(texts) < 3 or not is_running_text(texts) or any(rule.start < middle < rule.end for rule in rules):
            continue
        if outer or not any(is_number(p.text) for line in lines[1:] for p in line.phrases if p.first == inner):
            return [run for run in runs if outer not in columns.under(run.x0, run.x1)]
    return runs


def _vertical_names(turned: list[Run], lines: Sequence[Line], length: int, columns: Columns) -> list[Line]:
    """The names that are set vertically just above the body, as one line. They are taken out of `turned`."""
    body = lines[length]
    names: dict[int, list[Run]] = defaultdict(list)
    for run in turned:
        if run.y1 < body.middle and run.y1 > lines[0].y0 - 3 * body.height:
            for column in columns.under(run.x0 - body.height / 2, run.x1 + body.height / 2)[:1]:
                names[column].append(run)
    if 2 * len(names) < len(columns):
        return []
    line = Line([run for runs in names.values() for run in runs], body.y0 - body.height, body.y0 - body.height, [])
    for column, runs in sorted(names.items()):
        line.phrases.append(phrase := upright_phrase(runs))
        phrase.first = phrase.last = column
    turned[:] = [run for run in turned if run not in line.runs]
    return [line]


def _row_cells(row: Sequence[Line], number: int) -> list[Cell]:
    texts: dict[int, list[str]] = defaultdict(list)
    for line in row:
        for phrase in line.phrases:
            texts[phrase.first].append(phrase.text)
    return [Cell(unwrap(parts), range(number, number + 1), range(i, i + 1)) for i, parts in texts.items()]
