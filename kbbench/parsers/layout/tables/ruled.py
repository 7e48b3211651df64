"""Tables drawn as a grid of rules."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbbench.parsers.layout.geometry import Placed, Run, bounds
from kbbench.parsers.layout.tables.cells import Cell, Table, unwrap
from kbbench.parsers.layout.tables.frames import Area, Frame, frames
from kbbench.parsers.layout.tables.header import NAMED_SHARE
from kbbench.parsers.layout.tables.lines import Line, Phrase, cell_lines, is_amount, is_number, words_of
from kbbench.parsers.layout.tables.lookalikes import DENSE, has_words, is_drawn_over, is_signature
from kbbench.parsers.layout.tables.regions import MARKER
from kbbench.parsers.layout.tables.rows import WRAP_GAP, split_band
from kbbench.parsers.layout.tables.ruling import Ruling

ENCLOSED_SHARE = 0.7
"""The share of a table's cells that have rules all along their top and bottom."""
FILLED_SHARE = 0.3
"""A grid with fewer of its cells filled is a chart or a drawing."""
STRUCK_SHARE = 0.15
"""Rules run through the labels of a chart, but not through the text of a table."""
HIDDEN_GUTTER = 0.9
"""Ems between two numbers in one cell that show columns which the rules leave out."""
MOST_HEADER_ROWS = 4


def ruled_tables(runs: Sequence[Run], ruling: Ruling, curves: Sequence[Placed]) -> Iterator[Table]:
    taken: set[Run] = set()
    for frame in frames(ruling):
        inside = [run for run in runs if frame.holds(run) and run not in taken]
        if len(inside) >= 3 and (table := _table(frame, inside, curves)):
            taken.update(table.runs)
            yield table


def _table(frame: Frame, runs: Sequence[Run], curves: Sequence[Placed]) -> Table | None:
    areas = frame.areas()
    held: dict[Area, list[Run]] = defaultdict(list)
    homes: dict[Run, Area] = {}
    for run in runs:
        row = areas[frame.row((run.y0 + run.y1) / 2)]
        is_whole = run.rotation or row[frame.column(run.x0 + 1)] == row[frame.column(run.x1 - 1)]
        for piece in [run] if is_whole else words_of(run):
            homes[run] = row[frame.column((piece.x0 + piece.x1) / 2)]
            held[homes[run]].append(piece)
    # A title or notes inside the frame are not cells.
    order = sorted(held, key=lambda area: area.rows[0])
    for end in (0, -1):
        while order and len(order[end].columns) == len(frame.xs) - 1:
            del held[order.pop(end)]
    if len(held) < 3 or _is_drawing(frame, areas, held, curves):
        return None
    lines = {area: cell_lines(pieces) for area, pieces in held.items()}
    if _hides_columns(lines, frame):
        return None
    tops = _row_tops(frame, lines)
    cells = [cell for area, each in lines.items() for cell in _cells(area, each, frame, tops)]
    if len({cell.rows[0] for cell in cells}) < 2 or is_signature([cell.text for cell in cells]):
        return None
    return Table(cells, _header_rows(cells), [run for run, area in homes.items() if area in held])


def _is_drawing(
    frame: Frame, areas: Sequence[Sequence[Area]], held: dict[Area, list[Run]], curves: Sequence[Placed]
) -> bool:
    """Charts and diagrams have rules that touch too, but their text does not fill a grid."""
    rows, columns = {area.rows[0] for area in held}, {area.columns[0] for area in held}
    runs = [run for pieces in held.values() for run in pieces]
    if len(columns) < 2 or sum(map(frame.strikes, runs)) > STRUCK_SHARE * len(runs):
        return True
    spanned = [row for row in range(min(rows), max(rows) + 1) if row in rows or frame.is_tall(row)]
    filled = len(held) / len({areas[row][column] for row in spanned for column in columns})
    enclosed = sum(map(frame.encloses, held)) / len(held)
    has_header = sum(min(rows) in area.rows for area in held) >= NAMED_SHARE * len(columns)
    if filled >= DENSE and enclosed >= DENSE and (has_header or len(held) == len(rows) * len(columns)):
        return False
    if not has_words(run.text for run in runs) or is_drawn_over(bounds(runs), curves):
        return True
    return enclosed < ENCLOSED_SHARE or filled < (FILLED_SHARE / 2 if has_header else FILLED_SHARE)


def _hides_columns(lines: dict[Area, list[Line]], frame: Frame) -> bool:
    """Whether the rules part only groups of columns, so that white space is the better guide."""
    columns: dict[range, list[Line]] = defaultdict(list)
    for area, each in lines.items():
        columns[area.columns] += each
    for stack in columns.values():
        gutters = [found for line in stack if (found := _hidden_gutters(line, frame))]
        amounts = sum(any(is_amount(phrase.text) for phrase in found) for found in gutters)
        starts = Counter(round(phrase.x0) for found in gutters for phrase in found)
        is_named = bool(gutters) and bool(_hidden_gutters(min(stack, key=lambda line: line.y0), frame))
        if amounts >= 2 and (amounts >= 0.4 * len(stack) or (is_named and amounts >= 3)):
            return True
        if is_named and max(starts.values()) >= max(3, 0.6 * len(stack)):
            return True
    return False


def _hidden_gutters(line: Line, frame: Frame) -> list[Phrase]:
    """The phrases that stand well apart from the one before, with no rule between."""
    found = []
    for a, b in pairwise(line.phrases):
        is_aside = b.text[0] == "(" and is_number(a.text)
        is_apart = b.x0 - a.x1 > (3 if is_aside else HIDDEN_GUTTER) * a.size
        is_item = MARKER.fullmatch(a.text) and not is_number(b.text)
        if is_apart and not is_item and frame.column(a.middle) == frame.column(b.middle):
            found.append(b)
    return found


def _row_tops(frame: Frame, lines: dict[Area, list[Line]]) -> list[float]:
    """The rules across, and the tops of the rows that share the space between two of them."""
    bands: dict[int, list[Line]] = defaultdict(list)
    for each in lines.values():
        for line in each:
            bands[frame.row(line.middle)].append(line)
    tops = frame.ys[:-1]
    for number, each in bands.items():
        band = _across(each, frame)
        if len(band) > 1 and _is_several_rows(band, number == min(bands), len(bands)):
            rows = split_band(band, {i: x - 4 for i, x in enumerate(frame.xs[1:])})
            tops += [(above[-1].middle + below[0].middle) / 2 for above, below in pairwise(rows)]
    return sorted(tops)


def _across(lines: Sequence[Line], frame: Frame) -> list[Line]:
    """The lines of neighbouring cells as lines of the table."""
    band: list[Line] = []
    for line in sorted(lines, key=lambda line: line.middle):
        if not band or line.middle - band[-1].middle > 0.35 * line.height:
            band.append(Line([], line.y0, line.y1, []))
        for phrase in line.phrases:
            phrase.first = phrase.last = frame.column(phrase.middle if len(line.phrases) > 1 else phrase.x0 + 1)
        band[-1].phrases += line.phrases
    for line in band:
        line.phrases.sort(key=lambda phrase: phrase.x0)
    return band


def _is_several_rows(band: Sequence[Line], is_first: bool, bands: int) -> bool:
    """Whether the lines between two rules are rows, and not wrapped cells. The first band may be a header."""
    first = min(line.phrases[0].first for line in band)
    labelled = [line for line in band if line.phrases[0].first == first and line.phrases[-1].first > first]
    opening = [line for line in labelled if not line.phrases[0].text[0].islower()]
    amounts = {line: sum(is_amount(p.text) for p in line.phrases if p.first > first) for line in band}
    valued = [line for line in labelled if amounts[line] > 1 or (amounts[line] and line in opening)]
    if len(valued) >= (3 if is_first else 2) or sum(count > 1 for count in amounts.values()) >= 4:
        return True
    if is_first and bands > 1:
        return False
    width = len({phrase.first for line in band for phrase in line.phrases})
    full = [line for line in opening if len({p.first for p in line.phrases if not p.text[0].islower()}) == width]
    return (bands <= 3 and len(opening) >= 4) or (bands == 2 and width > 2 and len(full) >= 2)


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
    if any(is_amount(a.phrases[-1].text) and is_amount(b.phrases[-1].text) for a, b in turns):
        return True
    if any(b.phrases[0].text.lstrip("(")[:1].islower() for _, b in turns):
        return False
    gaps = [(b.y0 - a.y1) / max(a.height, 1) for a, b in turns]
    return len(gaps) >= 3 or (bool(gaps) and min(gaps) > WRAP_GAP * (2 if len(gaps) == 1 else 1))


def _header_rows(cells: Sequence[Cell]) -> int:
    """The first row, and those that its spans reach into or stand over."""
    starts = sorted({cell.rows[0] for cell in cells})
    left, end = min(cell.columns[0] for cell in cells), starts[0]
    for row, following in pairwise(starts[: MOST_HEADER_ROWS + 1]):
        values = [cell for cell in cells if cell.rows[0] == row and cell.columns[0] > left]
        if not values or (row == starts[0] and _is_record(values, cells)):
            break
        end = row + 1
        below = [cell for cell in cells if cell.rows[0] == following]
        is_divided = any(sum(cell.columns[0] in name.columns for cell in below) > 1 for name in values)
        if not is_divided and not any(cell.rows[0] <= row and following in cell.rows for cell in cells):
            break
    return end


def _is_record(first: Sequence[Cell], cells: Sequence[Cell]) -> bool:
    """Whether the first row is data, as on a table's later pages: it has amounts in most columns of amounts."""
    amounts = Counter(cell.columns[0] for cell in cells if is_amount(cell.text))
    over_amounts = [cell for cell in first if amounts[cell.columns[0]]]
    return 2 * sum(is_amount(cell.text) for cell in over_amounts) > len(over_amounts)
