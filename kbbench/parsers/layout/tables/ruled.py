"""Tables drawn as a grid of rules."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.cells import Cell, Table, unwrap
from kbbench.parsers.layout.tables.frames import Area, Frame, frames
from kbbench.parsers.layout.tables.lines import Line, Phrase, is_amount, is_number, lines_of, words_of
from kbbench.parsers.layout.tables.rows import split_band
from kbbench.parsers.layout.tables.ruling import Ruling

FILLED_SHARE = 0.3
"""A grid with fewer of its cells filled is a chart or a drawing."""
STRUCK_SHARE = 0.15
"""Rules run through the labels of a chart, but not through the text of a table."""
HIDDEN_GUTTER = 0.9
"""Ems between two numbers in one cell that show columns which the rules leave out."""
MOST_HEADER_ROWS = 4


def ruled_tables(runs: Sequence[Run], ruling: Ruling) -> Iterator[Table]:
    taken: set[Run] = set()
    for frame in frames(ruling):
        inside = [run for run in runs if frame.holds(run) and run not in taken]
        if len(inside) >= 3 and (table := _table(frame, inside)):
            taken.update(table.runs)
            yield table


def _table(frame: Frame, runs: Sequence[Run]) -> Table | None:
    areas = frame.areas()
    held: dict[Area, list[Run]] = defaultdict(list)
    whole: dict[Area, list[Run]] = defaultdict(list)
    struck = 0
    for run in runs:
        y = (run.y0 + run.y1) / 2
        row = areas[frame.row(y)]
        first, last = row[frame.column(run.x0 + 1)], row[frame.column(run.x1 - 1)]
        whole[first].append(run)
        for piece in [run] if first == last or run.rotation else words_of(run):
            x = (piece.x0 + piece.x1) / 2
            held[row[frame.column(x)]].append(piece)
            struck += frame.strikes(piece)
    # A title or notes inside the frame are not cells.
    order = sorted(held, key=lambda area: area.rows[0])
    for end in (0, -1):
        while order and len(order[end].columns) == len(frame.xs) - 1:
            del held[order.pop(end)]
    if len(held) < 3 or struck > STRUCK_SHARE * len(runs):
        return None
    rows, columns = {area.rows[0] for area in held}, {area.columns[0] for area in held}
    places = {
        areas[row][column]
        for row in range(min(rows), max(rows) + 1)
        for column in columns
        if row in rows or frame.is_tall(row)
    }
    has_header = sum(min(rows) in area.rows for area in held) >= 0.7 * len(columns)
    if len(columns) < 2 or len(held) < FILLED_SHARE * len(places) / (2 if has_header else 1):
        return None
    lines = {area: _lines(pieces) for area, pieces in held.items()}
    if _hides_columns(lines, frame):
        return None
    tops = _row_tops(frame, lines)
    cells = [cell for area, each in lines.items() for cell in _cells(area, each, frame, tops)]
    if len({cell.rows[0] for cell in cells}) < 2:
        return None
    return Table(cells, _header_rows(cells), [run for area in held for run in whole[area]])


def _lines(runs: Sequence[Run]) -> list[Line]:
    turned = [run for run in runs if run.rotation]
    if not turned:
        return [line for line in lines_of(runs) if line.phrases]
    upwards = turned[0].rotation == 270
    ordered = sorted(runs, key=lambda run: (round(run.x0 / 3), -run.y0), reverse=not upwards)
    phrase = Phrase.of(ordered[0])
    phrase.text = unwrap(run.text for run in ordered)
    return [Line(list(runs), phrase.y0, phrase.y1, [phrase])]


def _hides_columns(lines: dict[Area, list[Line]], frame: Frame) -> bool:
    """Whether the rules part only groups of columns, so that white space is the better guide."""
    total: dict[range, int] = defaultdict(int)
    split: dict[range, int] = defaultdict(int)
    for area, each in lines.items():
        total[area.columns] += len(each)
        for line in each:
            split[area.columns] += any(
                is_amount(b.text)
                and b.x0 - a.x1 > HIDDEN_GUTTER * a.size
                and frame.column(a.middle) == frame.column(b.middle)
                and (b.text[0] != "(" or not is_number(a.text) or b.x0 - a.x1 > 3 * a.size)
                for a, b in pairwise(line.phrases)
            )
    return any(count >= 3 and count >= 0.4 * total[columns] for columns, count in split.items())


def _row_tops(frame: Frame, lines: dict[Area, list[Line]]) -> list[float]:
    """The rules across, and the tops of the rows that share the space between two of them."""
    bands: dict[int, list[Line]] = defaultdict(list)
    for each in lines.values():
        for line in each:
            bands[frame.row(line.middle)].append(line)
    tops = frame.ys[:-1]
    for number, cell_lines in bands.items():
        band = _across(cell_lines, frame)
        if len(band) > 1 and _is_several_rows(band, number == min(bands), len(bands)):
            rows = split_band(band, {i: x - 4 for i, x in enumerate(frame.xs[1:])})
            tops += [(above[-1].middle + below[0].middle) / 2 for above, below in pairwise(rows)]
    return sorted(tops)


def _across(cell_lines: Sequence[Line], frame: Frame) -> list[Line]:
    """The lines of neighbouring cells as lines of the table."""
    band: list[Line] = []
    for line in sorted(cell_lines, key=lambda line: line.middle):
        if not band or line.middle - band[-1].middle > 0.35 * line.height:
            band.append(Line([], line.y0, line.y1, []))
        for phrase in line.phrases:
            phrase.first = phrase.last = frame.column(phrase.middle if len(line.phrases) > 1 else phrase.x0 + 1)
        band[-1].phrases += line.phrases
    for line in band:
        line.phrases.sort(key=lambda phrase: phrase.x0)
    return band


def _is_several_rows(band: Sequence[Line], is_first: bool, bands: int) -> bool:
    labelled = [line for line in band if len({phrase.first for phrase in line.phrases}) > 1]
    first = min(line.phrases[0].first for line in band)
    labelled = [line for line in labelled if line.phrases[0].first == first]
    valued = [line for line in labelled if any(is_amount(p.text) for p in line.phrases if p.first > first)]
    if len(valued) >= (3 if is_first else 2) and not all(line.phrases[0].text[0].islower() for line in valued[1:]):
        return True
    opening = [line for line in labelled if not line.phrases[0].text[0].islower()]
    return bands <= 3 and len(opening) >= 4 and (not is_first or bands == 1)


def _cells(area: Area, lines: Sequence[Line], frame: Frame, tops: Sequence[float]) -> Iterator[Cell]:
    """One cell for an area, unless its text shows that it is several with no rules between them."""
    rows = range(bisect_right(tops, frame.ys[area.rows[0]]) - 1, bisect_right(tops, frame.ys[area.rows[-1] + 1] - 0.1))
    is_wide = len(area.columns) > 1 and any(
        frame.column(a.middle) != frame.column(b.middle) and (is_number(b.text) or b.x0 - a.x1 > 1.5 * a.size)
        for line in lines
        for a, b in pairwise(line.phrases)
    )
    is_tall = len(rows) > len(area.rows) or (len(rows) > 1 and _is_stack(lines, tops))
    texts: dict[tuple[range, range], list[str]] = defaultdict(list)
    for line in lines:
        row = bisect_right(tops, line.middle) - 1
        for phrase in line.phrases:
            columns = range(frame.column(phrase.x0 + 2), frame.column(phrase.x1 - 2) + 1) if is_wide else area.columns
            if len(columns) == len(frame.xs) - 1 and phrase.x0 < frame.xs[0] + 2 * phrase.size:
                columns = range(1)  # A section's label is said once.
            texts[range(row, row + 1) if is_tall else rows, columns or area.columns].append(phrase.text)
    return (Cell(unwrap(parts), *place) for place, parts in texts.items())


def _is_stack(lines: Sequence[Line], tops: Sequence[float]) -> bool:
    """Whether lines are the cells of as many rows, and not one text that is wrapped."""
    turns = [(a, b) for a, b in pairwise(lines) if bisect_right(tops, a.middle) != bisect_right(tops, b.middle)]
    apart = sum(
        b.y0 - a.y1 > 0.45 * a.height or (is_number(a.phrases[-1].text) and is_number(b.phrases[-1].text))
        for a, b in turns
    )
    capitals = sum(not b.phrases[0].text[0].islower() for _, b in turns)
    return 2 * apart > len(turns) or capitals == len(turns) >= 3


def _header_rows(cells: Sequence[Cell]) -> int:
    """The first row, and those that its spans reach into or stand over."""
    starts = sorted({cell.rows[0] for cell in cells})
    end = starts[0]
    for row in starts[: min(MOST_HEADER_ROWS, len(starts) - 1)]:
        here = [cell for cell in cells if cell.rows[0] == row]
        left = min(cell.columns[0] for cell in cells)
        values = [cell for cell in here if cell.columns[0] > left]
        if not values or 2 * sum(is_amount(cell.text) for cell in values) >= len(values):
            break
        end = row + 1
        below = [cell for cell in cells if cell.rows[0] == starts[starts.index(row) + 1]]
        is_divided = any(sum(cell.columns[0] in name.columns for cell in below) > 1 for name in values)
        if not is_divided and not any(cell.rows[0] <= row and below[0].rows[0] in cell.rows for cell in cells):
            break
    return end
