"""What lies on one page. Coordinates are points from the top left, with the page turned so that its text is upright."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from kbbench.model.document import Box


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
    """A straight horizontal or vertical line: a stroke, or the edge of a filled shape."""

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

    def words(self) -> list[Word]:
        """Each word with its box. Runs are many times cheaper, so ask only where a run may cross a cell's edge."""
        if self.split and " " in self.text:
            return self.split()
        return [Word(self.text, self.x0, self.y0, self.x1, self.y1)]


def bounds(things: Iterable[Placed]) -> Box:
    lefts, tops, rights, bottoms = zip(*[(each.x0, each.y0, each.x1, each.y1) for each in things], strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
