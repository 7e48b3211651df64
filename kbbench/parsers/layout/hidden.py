"""Text that is on a page but is no part of what it says: unseen text, watermarks and line numbers."""

from collections.abc import Callable
from itertools import pairwise

from PIL.Image import Image

from kbbench.parsers.layout.drawings import WHITE, Drawings
from kbbench.parsers.layout.geometry import Area, Placed, Run, holds
from kbbench.parsers.layout.glyphs import Glyphs

WATERMARK_SIZE = 24
"""In points. Smaller text that is pale, translucent or diagonal is a label."""
WATERMARK_REACH = 0.15
"""Text that slopes across this share of the page's width is a watermark at any size."""
PALE = 0x99
"""A colour with no darker channel is a tint."""
PAPER = 245
SMALLEST_LEGIBLE = 1.5
FEWEST_LINE_NUMBERS = 15


def hidden_runs(
    glyphs: Glyphs, drawings: Drawings, page: Area, recognised: bool, picture: Callable[[], Image]
) -> set[Run]:
    """`recognised`: the invisible text is a scan's text layer. `picture` draws the page, which is seldom needed."""
    hidden, white = set(), []
    for run in glyphs.runs:
        size = run.face.size
        if run.x1 < 0 or run.y1 < 0 or run.x0 > page.x1 or run.y0 > page.y1:
            hidden.add(run)
        elif run in glyphs.invisible:
            if not recognised and not any(holds(image, run) for image in drawings.images):
                hidden.add(run)
        elif (size < SMALLEST_LEGIBLE and run.y1 - run.y0 < SMALLEST_LEGIBLE) or (
            (size >= WATERMARK_SIZE or run in glyphs.diagonal) and _is_watermark(run, glyphs, page)
        ):
            hidden.add(run)
        elif run.face.color == WHITE:
            white.append(run)
    return hidden.union(_on_white(white, drawings, picture)) if white else hidden


def _is_watermark(run: Run, glyphs: Glyphs, page: Area) -> bool:
    if run in glyphs.diagonal:
        reach = min(run.x1 - run.x0, run.y1 - run.y0)
        return run.face.size >= WATERMARK_SIZE or reach > WATERMARK_REACH * page.x1
    if run not in glyphs.translucent and not PALE <= min(bytes.fromhex(run.face.color[1:])) < PAPER:
        return False
    # A pale title has room of its own; a watermark has the page's text printed over it.
    return any(
        2 * other.face.size < run.face.size
        and other.x0 < run.x1
        and other.x1 > run.x0
        and run.baseline - 0.7 * run.face.size < other.baseline < run.baseline
        for other in glyphs.runs
    )


def _on_white(runs: list[Run], drawings: Drawings, picture: Callable[[], Image]) -> list[Run]:
    tinted = (fill for fill in drawings.fills if fill.color != WHITE)
    grounds: list[Placed] = [*drawings.images, *drawings.shadings, *tinted, *drawings.curves]
    bare = [run for run in runs if not any(holds(ground, run) for ground in grounds)]
    if not any(len(run.text) > 1 for run in bare):
        return bare
    # A ground can be painted in more ways than are traced, so words are left out only on the evidence of a picture.
    image = picture()
    scale, gray = image.info["scale"], image.convert("L")

    def shade(run: Run) -> bytes:
        x, y = (run.x0 + run.x1) / 2 * scale, (run.y0 + run.y1) / 2 * scale
        return gray.crop((int(x) - 1, int(y) - 1, int(x) + 2, int(y) + 2)).tobytes()

    return [run for run in bare if sum(shade(run)) > 9 * PAPER]


def line_numbers(runs: list[Run], height: float) -> list[Run]:
    """A column of rising numbers down the left of all the text, as on a pleading or a manuscript."""
    digits = [run for run in runs if len(run.text) <= 4 and run.text.isdecimal()]
    if len(digits) < FEWEST_LINE_NUMBERS:
        return []
    left = min((run.x0 for run in runs if not run.text.isdecimal() and 0.1 < run.y0 / height < 0.9), default=0)
    column = sorted((run for run in digits if run.x1 < left), key=lambda run: run.y0)
    if len(column) < FEWEST_LINE_NUMBERS or column[-1].y1 - column[0].y0 < height / 2:
        return []
    # A list's numbers are drawn with their items; these are drawn apart from the text.
    apart = sum(abs(b.order - a.order) == 1 for a, b in pairwise(column)) > len(column) / 2
    return column if apart and all(int(b.text) == int(a.text) + 1 for a, b in pairwise(column)) else []
