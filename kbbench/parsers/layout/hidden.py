"""Text that is on a page but is no part of what it says: unseen text, watermarks and line numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import pairwise

from PIL.Image import Image

from kbbench.parsers.layout.drawings import WHITE, Drawings
from kbbench.parsers.layout.geometry import Area, Placed, Run, edges, held
from kbbench.parsers.layout.glyphs import Glyphs

WATERMARK_SIZE = 24
"""In points. Smaller text that is pale, translucent or diagonal is a label."""
WATERMARK_REACH = 0.15
"""Text that slopes across this share of the page's width is a watermark at any size."""
BODY_SIZE = 15
CAPITAL_HEIGHT = 0.7
PALE = 0x99
"""A colour with no darker channel is a tint."""
PAPER = 245
SMALLEST_LEGIBLE = 1.5
FEWEST_LINE_NUMBERS = 15


def hidden_runs(
    glyphs: Glyphs, drawings: Drawings, page: Area, recognised: bool, picture: Callable[[], Image]
) -> set[Run]:
    """`recognised`: the invisible text is a scan's text layer. `picture` draws the page, which is seldom needed."""
    hidden, white, unpainted, faint = set(), [], [], []
    for run in glyphs.runs:
        size = run.face.size
        if run.x1 < 0 or run.y1 < 0 or run.x0 > page.x1 or run.y0 > page.y1:
            hidden.add(run)
        elif run in glyphs.invisible:
            unpainted.append(run)
        elif size < SMALLEST_LEGIBLE and run.y1 - run.y0 < SMALLEST_LEGIBLE:
            hidden.add(run)
        elif run in glyphs.diagonal:
            if size >= WATERMARK_SIZE or min(run.x1 - run.x0, run.y1 - run.y0) > WATERMARK_REACH * page.x1:
                hidden.add(run)
        elif size >= WATERMARK_SIZE and _is_faint(run, glyphs):
            faint.append(run)
        elif run.face.color == WHITE:
            white.append(run)
    if faint:
        hidden |= _lying_under(faint, [run for run in glyphs.runs if run.face.size < BODY_SIZE])
        white += [run for run in faint if run.face.color == WHITE and run not in hidden]
    if not recognised:
        hidden |= set(unpainted) - held(drawings.images, unpainted)
    return hidden.union(_on_white(white, drawings, picture)) if white else hidden


def _is_faint(run: Run, glyphs: Glyphs) -> bool:
    return run in glyphs.translucent or PALE <= min(bytes.fromhex(run.face.color[1:])) < PAPER


def _lying_under(runs: list[Run], text: list[Run]) -> set[Run]:
    """A pale title has room of its own; a watermark has the page's text printed over it."""
    text = sorted(text, key=lambda other: other.baseline)
    baselines, (x0, _, x1, _) = [other.baseline for other in text], edges(text)

    def lies_under(run: Run) -> bool:
        top = run.baseline - CAPITAL_HEIGHT * run.face.size
        level = slice(bisect_right(baselines, top), bisect_left(baselines, run.baseline))
        return bool(((x0[level] < run.x1) & (x1[level] > run.x0)).any())

    return set(filter(lies_under, runs))


def _on_white(runs: list[Run], drawings: Drawings, picture: Callable[[], Image]) -> set[Run]:
    tinted = (fill for fill in drawings.fills if fill.color != WHITE)
    grounds: list[Placed] = [*drawings.images, *drawings.shadings, *tinted, *drawings.curves]
    bare = set(runs) - held(grounds, runs)
    if not any(len(run.text) > 1 for run in bare):
        return bare
    # A ground can be painted in more ways than are traced, so words are left out only on the evidence of a picture.
    image = picture()
    scale, gray = image.info["scale"], image.convert("L")

    def shade(run: Run) -> bytes:
        x, y = (run.x0 + run.x1) / 2 * scale, (run.y0 + run.y1) / 2 * scale
        return gray.crop((int(x) - 1, int(y) - 1, int(x) + 2, int(y) + 2)).tobytes()

    return {run for run in bare if sum(shade(run)) > 9 * PAPER}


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
