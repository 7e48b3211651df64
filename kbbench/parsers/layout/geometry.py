"""What lies on one page. Coordinates are points from the top left, with the page turned so that its text is upright."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kbbench.model.document import Box

SAME_LINE = 0.6
"""Baselines this close, in ems of the smaller type, are one line: it takes in a raised mark but not the next line."""


class Placed(Protocol):
    @property
    def x0(self) -> float: ...
    @property
    def y0(self) -> float: ...
    @property
    def x1(self) -> float: ...
    @property
    def y1(self) -> float: ...


class Word(NamedTuple):
    text: str
    x0: float
    y0: float
    x1: float
    y1: float


class Rule(NamedTuple):
    """The middle of a straight horizontal or vertical line: a stroke, or a thin filled bar."""

    x0: float
    y0: float
    x1: float
    y1: float


class Fill(NamedTuple):
    """A filled rectangle, such as a shaded cell."""

    x0: float
    y0: float
    x1: float
    y1: float
    color: str


class Area(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float


class Face(NamedTuple):
    """The type that a run is set in."""

    size: float
    font: str = ""
    bold: bool = False
    italic: bool = False
    color: str = ""
    mono: bool = False
    math: bool = False


@dataclass(slots=True, eq=False)
class Run:
    """Text on one line in one face, with no wide gap in it. Its text is clean and has no space at either end."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    face: Face
    rotation: int = 0
    """0, 90, 180 or 270 degrees from the page's main direction."""
    spaced: bool = False
    """The file has a space after it."""
    tag: int | None = None
    """Its marked-content id in a tagged file."""
    split: Callable[[], list[Word]] | None = None
    baseline: float = 0
    order: int = 0
    """Its place in the order in which the file draws text."""

    def words(self) -> list[Word]:
        """Each word with its box. Runs are many times cheaper, so ask only where a run may cross a cell's edge."""
        if self.split and " " in self.text:
            return self.split()
        return [Word(self.text, self.x0, self.y0, self.x1, self.y1)]


def bounds(things: Iterable[Placed]) -> Box:
    first, *rest = things
    x0, y0, x1, y1 = first.x0, first.y0, first.x1, first.y1
    for each in rest:  # Several times faster than calling `min` and `max`.
        x0 = each.x0 if each.x0 < x0 else x0
        y0 = each.y0 if each.y0 < y0 else y0
        x1 = each.x1 if each.x1 > x1 else x1
        y1 = each.y1 if each.y1 > y1 else y1
    return x0, y0, x1, y1


def area(thing: Placed) -> float:
    return (thing.x1 - thing.x0) * (thing.y1 - thing.y0)


def holds(outer: Placed, inner: Placed) -> bool:
    """Whether the middle of one thing lies in another."""
    return outer.x0 <= (inner.x0 + inner.x1) / 2 <= outer.x1 and outer.y0 <= (inner.y0 + inner.y1) / 2 <= outer.y1


def edges(things: Iterable[Placed]) -> NDArray[np.float64]:
    """The lefts, tops, rights and bottoms, to ask one question of thousands of things at once."""
    return np.array([(each.x0, each.y0, each.x1, each.y1) for each in things], float).reshape(-1, 4).T.copy()


def held(outers: Sequence[Placed], runs: Sequence[Run]) -> set[Run]:
    """The runs whose middles lie in any of the outer things, of which there may be thousands."""
    if not outers or not runs:
        return set()
    x0, y0, x1, y1 = edges(outers)
    middles = ((run, (run.x0 + run.x1) / 2, (run.y0 + run.y1) / 2) for run in runs)
    return {run for run, x, y in middles if ((x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)).any()}


def turn(box: Box, degrees: int, width: float, height: float) -> Box:
    """Where a box lies once its page, of that width and height, is turned clockwise."""
    x0, y0, x1, y1 = box
    for _ in range(degrees // 90 % 4):
        x0, y0, x1, y1, width, height = height - y1, x0, height - y0, x1, height, width
    return x0, y0, x1, y1


def rows(runs: Iterable[Run]) -> list[list[Run]]:
    """Runs grouped by the line that they stand on, from the top, and each line from the left."""
    found: list[list[Run]] = []
    baseline = size = 0.0
    for run in sorted(runs, key=attrgetter("baseline")):
        own = run.face.size
        if found and run.baseline - baseline < SAME_LINE * (own if own < size else size):
            found[-1].append(run)
            if own > size:
                baseline, size = run.baseline, own
        else:
            found.append([run])
            baseline, size = run.baseline, own
    for row in found:
        if len(row) > 1:
            row.sort(key=attrgetter("x0"))
    return found
