"""One page's blocks, in reading order."""

from dataclasses import replace
from functools import cache
from itertools import groupby

from kbbench.model.document import Block, Box
from kbbench.parsers.layout.blocks import SMALL_PRINT, Underlines, block_of, could_be_footnote
from kbbench.parsers.layout.figures import find_figures
from kbbench.parsers.layout.forms import labelled
from kbbench.parsers.layout.geometry import Area, Face, Run, bounds, edges, holds, turn
from kbbench.parsers.layout.hidden import line_numbers
from kbbench.parsers.layout.lines import Line, is_right_to_left, lines_of, main_face
from kbbench.parsers.layout.order import MARGIN, Item, regions, split_margins, stretches
from kbbench.parsers.layout.paragraphs import Paragraph, Setting, paragraphs
from kbbench.parsers.layout.sheets import Sheet
from kbbench.parsers.layout.tables import find_tables
from kbbench.parsers.layout.tables.model import TableModel

SIDE_MARGIN = 0.08
"""The share of a page's width in which sideways text is a stamp or a tab."""
SHORTEST_NOTE = 45
"""Characters. A shorter line that opens with a number and is no sentence is a running footer."""
MARGIN_GAP = 4
"""In ems, the gap that parts a running title from the page number on its line."""


def compose(sheet: Sheet, tables: bool, model: TableModel | None = None) -> tuple[list[Block], int]:
    """The blocks, and the number of columns' worth of regions that they were read in."""
    body = main_face(sheet.runs) if sheet.runs else Face(10)
    solids, runs = _solids(sheet, body, tables, model)
    numbers = line_numbers(runs, sheet.height)
    items = stretches([run for run in runs if not run.rotation and run not in numbers])
    # A picture with text over it must not close the gutter between that text's columns.
    floating = [s for s in solids if s.block and s.block.kind == "figure" and any(holds(s, item) for item in items)]
    items += [solid for solid in solids if solid not in floating]
    head, middle, foot = split_margins(items, sheet.height, body.size)
    columns = regions(middle, body.size, is_right_to_left(sheet.runs))
    parts = [*_margin(head, body), *(part for column in columns for part in _parts(column)), *_margin(foot, body)]

    setting = Setting([part for part in parts if isinstance(part, list)], body, sheet.tags, sheet.recognised)
    flow = [each for part in parts for each in (paragraphs(part, setting) if isinstance(part, list) else [part])]
    footnotes, underlines = _footnotes(flow, body, sheet.height), Underlines(sheet.rules)
    blocks = [
        each
        if isinstance(each, Block)
        else block_of(each, sheet.locator(bounds(each.lines)), underlines, i in footnotes)
        for i, each in enumerate(flow)
    ]
    blocks += [solid.block for solid in floating if solid.block]
    blocks += _sideways([run for run in runs if run.rotation], sheet, setting)
    for aside in filter(None, (numbers, sheet.hidden)):
        text = " ".join(run.text for run in aside)
        blocks.append(Block(kind="furniture", text=text, locators=(sheet.locator(bounds(aside)),)))
    return blocks, len(columns)


def _solids(sheet: Sheet, body: Face, tables: bool, model: TableModel | None) -> tuple[list[Item], list[Run]]:
    """Tables, filled fields and figures, and the runs that are part of none."""
    solids: list[Item] = []
    taken: set[Run] = set()

    places = cache(lambda: edges(sheet.runs))

    def order_above(box: Box) -> int:
        """What has no text of its own takes the place in the drawing order of the text that ends just above it."""
        x0, _, x1, y1 = places()
        above = ((y1 <= box[3]) & (x0 < box[2]) & (x1 > box[0])).nonzero()[0]
        return sheet.runs[int(above[y1[above].argmax()])].order if len(above) else 0

    def add(block: Block, box: Box, runs: list[Run]) -> None:
        order = min(run.order for run in runs) if runs else order_above(box)
        solids.append(Item(*box, order, [], block.model_copy(update={"locators": (sheet.locator(box),)})))
        taken.update(runs)

    drawn = sheet.rules, sheet.fills, sheet.drawings.curves
    for table, positions in find_tables(sheet.runs, *drawn, model.recognise if model else None) if tables else ():
        own = [sheet.runs[i] for i in positions]
        add(table, table.locators[0].box or bounds(own), own)
    grids = list(solids)
    for field, (text, label) in zip(sheet.fields, labelled(sheet.fields, sheet.runs), strict=False):
        own = [label] if label and label not in taken else []
        add(Block(kind="form_field" if field.name else "paragraph", text=text), bounds([field.box, *own]), own)
    if not sheet.recognised and (sheet.drawings.images or sheet.drawings.curves or sheet.drawings.inserts):
        for box, labels in find_figures(sheet.drawings, [run for run in sheet.runs if run not in taken], grids, body):
            add(Block(kind="figure", text=" ".join(run.text for run in labels)), _within(box, sheet), labels)
    return solids, [run for run in sheet.runs if run not in taken]


def _within(box: Area, sheet: Sheet) -> Box:
    return max(box.x0, 0), max(box.y0, 0), min(box.x1, sheet.width), min(box.y1, sheet.height)


def _parts(column: list[Item]) -> list[list[Line] | Block]:
    """A column as its finished blocks and the lines between them."""
    parts: list[list[Line] | Block] = []
    for solid, group in groupby(sorted(column, key=lambda item: item.middle), key=lambda item: item.block is not None):
        if solid:
            parts += [item.block for item in sorted(group, key=lambda item: (item.y0 // 6, item.x0)) if item.block]
        else:
            parts.append(lines_of([run for item in group for run in item.runs]))
    return parts


def _margin(items: list[Item], body: Face) -> list[list[Line] | Block]:
    """A header or footer, with what stands at its left, centre and right kept apart."""
    groups: list[list[Item]] = []
    for item in sorted(items, key=lambda item: item.x0):
        if groups and item.x0 - max(other.x1 for other in groups[-1]) < MARGIN_GAP * body.size:
            groups[-1].append(item)
        else:
            groups.append([item])
    return [part for group in groups for part in _parts(group)]


def _footnotes(flow: list[Paragraph | Block], body: Face, height: float) -> set[int]:
    """The positions of marked small print in the lower page with no body text under it."""
    found = set()
    for i, note in enumerate(flow):
        if isinstance(note, Block) or note.lines[0].y0 < height / 3 or not could_be_footnote(note, body):
            continue
        first = note.lines[0]
        below = (line for later in flow[i + 1 :] if isinstance(later, Paragraph) for line in later.lines)
        if not any(
            line.face.size * SMALL_PRINT > first.face.size
            and first.y0 < line.y0 < (1 - MARGIN) * height
            and line.x0 < first.x1
            and len(line.text) > 20
            for line in below
        ) and (first.marked or len(first.text) > SHORTEST_NOTE or first.text.endswith(".")):
            found.add(i)
    return found


def _sideways(runs: list[Run], sheet: Sheet, setting: Setting) -> list[Block]:
    """Text that runs up, down or upside down, read as if the page were turned for it."""
    blocks = []
    for rotation in sorted({run.rotation for run in runs}):
        size = (sheet.height, sheet.width) if rotation % 180 else (sheet.width, sheet.height)
        turned = []
        for run in (run for run in runs if run.rotation == rotation):
            x0, y0, x1, y1 = turn((run.x0, run.y0, run.x1, run.y1), rotation, sheet.width, sheet.height)
            turned.append(replace(run, x0=x0, y0=y0, x1=x1, y1=y1, baseline=y1, split=None))
        for column in regions(stretches(turned), setting.body.size, right_to_left=False):
            for paragraph in paragraphs(lines_of([run for item in column for run in item.runs]), setting):
                box = turn(bounds(paragraph.lines), 360 - rotation, *size)
                block = block_of(paragraph, sheet.locator(box), Underlines(()), footnote=False)
                aside = box[2] < SIDE_MARGIN * sheet.width or box[0] > (1 - SIDE_MARGIN) * sheet.width
                blocks.append(
                    block.model_copy(update={"kind": "furniture"}) if aside and len(paragraph.lines) < 3 else block
                )
    return blocks
