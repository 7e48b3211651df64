"""Reads a table's rows, columns and spans from its picture, with a Table Transformer model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pypdfium2 import PdfDocument

from kbbench.errors import ConfigError
from kbbench.inference import quiet_loading, weights_folder
from kbbench.model.document import Box
from kbbench.page_images import POINTS_PER_INCH, render
from kbbench.parsers.layout.geometry import Area, Run, bounds, holds
from kbbench.parsers.layout.sheets import Sheet
from kbbench.parsers.layout.tables.cells import Cell, Table, unwrap
from kbbench.parsers.layout.tables.lines import cell_lines, words_of

ROW, COLUMN, HEADER, SPAN = "table row", "table column", "table column header", "table spanning cell"
MARGIN = 16
"""Points of white around the table: the model was trained on crops with a margin."""
PADDING = 3
LONGEST_SIDE = 1000
"""Pixels, as in the model's training."""
CONFIDENT = 0.5
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Band = tuple[float, float]


@dataclass(frozen=True)
class TableModel:
    model: str
    pdf: PdfDocument
    sheet: Sheet

    def recognise(self, table: Table) -> Table:
        """The same text in the model's cells. Where the model sees no rows and columns, the table stays as it was."""
        found = self._detect(bounds(table.runs))
        rows = _distinct([(area.y0, area.y1) for area in found[ROW]])
        columns = _distinct([(area.x0, area.x1) for area in found[COLUMN]])
        if len(rows) < 2 or len(columns) < 2:
            return table
        spans = {}
        for area in reversed(found[SPAN]):
            down, across = _inside(rows, area.y0, area.y1), _inside(columns, area.x0, area.x1)
            spans.update({(row, column): (area, down, across) for row in down for column in across})
        texts: dict[tuple[range, range], list[Run]] = defaultdict(list)
        for word in (word for run in table.runs for word in ([run] if run.rotation else words_of(run))):
            row, column = _nearest(rows, word.y0, word.y1), _nearest(columns, word.x0, word.x1)
            span = spans.get((row, column))
            place = span[1:] if span and holds(span[0], word) else (range(row, row + 1), range(column, column + 1))
            texts[place].append(word)
        cells = [
            Cell(unwrap(phrase.text for line in cell_lines(words) for phrase in line.phrases), *place)
            for place, words in texts.items()
        ]
        if not any(cell.text for cell in cells):
            return table
        header = found[HEADER][:1]
        return Table(cells, _inside(rows, header[0].y0, header[0].y1).stop if header else 0, table.runs)

    def _detect(self, box: Box) -> dict[str, list[Area]]:
        """The boxes of each kind, in points and the surest first."""
        import numpy as np
        import torch
        from PIL import ImageOps

        x0, y0, x1, y1 = box[0] - MARGIN, box[1] - MARGIN, box[2] + MARGIN, box[3] + MARGIN
        scale = LONGEST_SIDE / max(x1 - x0, y1 - y0)
        # Only the table and its outer rules are drawn: a caption in the margin would be taken for a row.
        shown = self.sheet.locator((box[0] - PADDING, box[1] - PADDING, box[2] + PADDING, box[3] + PADDING)).box
        crop = render(self.pdf, self.sheet.number, scale * POINTS_PER_INCH, shown)
        image = ImageOps.expand(
            crop.rotate(self.sheet.rotation, expand=True), round((MARGIN - PADDING) * scale), "white"
        )
        pixels = torch.tensor((np.asarray(image) / 255 - MEAN) / DEVIATION, dtype=torch.float32)
        network = _network(self.model)
        with torch.inference_mode():
            output = network(pixel_values=pixels.permute(2, 0, 1)[None])
        scores, labels = output.logits[0].softmax(-1)[:, :-1].max(-1)
        found: dict[str, list[Area]] = defaultdict(list)
        guesses = zip(scores.tolist(), labels.tolist(), output.pred_boxes[0].tolist(), strict=True)
        for score, label, (x, y, width, height) in sorted(guesses, reverse=True):
            if score >= CONFIDENT:
                left, top = x0 + (x - width / 2) * (x1 - x0), y0 + (y - height / 2) * (y1 - y0)
                area = Area(left, top, left + width * (x1 - x0), top + height * (y1 - y0))
                found[network.config.id2label[label]].append(area)
        return found


@cache
@quiet_loading()
def _network(model: str) -> Any:
    from transformers import AutoConfig, AutoModelForObjectDetection

    folder = weights_folder(model)
    try:
        config = AutoConfig.from_pretrained(folder)
        if not {ROW, COLUMN} <= set((config.id2label or {}).values()):
            raise ValueError("it does not find rows and columns")
        # The checkpoint holds its backbone's weights; left on, this would download them again from elsewhere.
        config.use_pretrained_backbone = False
        return AutoModelForObjectDetection.from_pretrained(folder, config=config).eval()
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"parser.table_model: '{model}' could not be loaded: {error}. "
            "Use a structure model, such as microsoft/table-transformer-structure-recognition."
        ) from error


def _distinct(bands: Sequence[Band]) -> list[Band]:
    """In order, without those that mostly repeat a surer one."""
    kept: list[Band] = []
    for low, high in bands:
        if all(min(high, b) - max(low, a) < min(high - low, b - a) / 2 for a, b in kept):
            kept.append((low, high))
    return sorted(kept)


def _inside(bands: Sequence[Band], low: float, high: float) -> range:
    inside = [i for i, (a, b) in enumerate(bands) if low <= (a + b) / 2 <= high]
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def _nearest(bands: Sequence[Band], low: float, high: float) -> int:
    return max(range(len(bands)), key=lambda i: min(high, bands[i][1]) - max(low, bands[i][0]))
