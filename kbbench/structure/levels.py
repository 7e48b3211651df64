"""How headings nest. Declared levels decide first, then numbers, then type."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from kbbench.structure.headings import Heading
from kbbench.structure.numbering import ATTACHMENT_RANK, DIVISIONS, Number, successors
from kbbench.structure.typography import Look
from kbbench.structure.wording import squash

DEEPEST = 12
OUTLINES = ("bookmarks", "tags", "contents")
"""In order of trust."""

_CLOSING = re.compile(r"references?|bibliography|literaturecited|acknowledge?ments?|signatures?")
_CHILDLESS = re.compile(rf"{_CLOSING.pattern}|(?:tableof)?contents")


def nest(headings: Sequence[Heading], untitled: Mapping[int, int], title: int | None) -> dict[int, tuple[Heading, ...]]:
    """The headings that are open from each position on, outermost first.

    `untitled` maps a clause with no title to the heading before it in its series, whose section it ends. `title` is
    the position of the document's own title.
    """
    tree = _Tree(headings, title)
    by_position = {heading.position: heading for heading in headings}
    return {
        position: tree.add(by_position[position]) if position in by_position else tree.close(untitled[position])
        for position in sorted({*by_position, *untitled})
    }


class _Tree:
    def __init__(self, headings: Sequence[Heading], title: int | None) -> None:
        self._title = title
        self._open: list[Heading] = []
        self._next = successors({heading.position: heading.number for heading in headings if heading.number})

    def add(self, heading: Heading) -> tuple[Heading, ...]:
        depth = self._declared_depth(heading)
        if depth is None and heading.number:
            depth = self._numbered_depth(heading, heading.number)
        if depth is None:
            depth = self._typographic_depth(heading)
        self._open[min(depth, DEEPEST - 1) :] = [heading]
        return tuple(self._open)

    def close(self, position: int) -> tuple[Heading, ...]:
        self._open = list(takewhile(lambda heading: heading.position != position, self._open))
        return tuple(self._open)

    def _declared_depth(self, heading: Heading) -> int | None:
        outline = next((name for name in OUTLINES if heading.declared.get(name)), None)
        if outline is None or (outline == "contents" and heading.number):
            return None
        level = heading.declared[outline]
        listed = [(depth, at) for depth, above in enumerate(self._open) if (at := above.declared.get(outline))]
        if not listed:
            return None
        if listed[-1][1] < level:
            # A flat outline lists 4.3 beside 4, and a deep one has nothing unlisted between parent and child.
            return listed[-1][0] + 1
        if heading.number and any(above.number and heading.number.extends(above.number) for above in self._open):
            return self._numbered_depth(heading, heading.number)
        return next(depth for depth, at in listed if at >= level)

    def _numbered_depth(self, heading: Heading, number: Number) -> int | None:
        numbered = [(depth, above.number) for depth, above in enumerate(self._open) if above.number][::-1]
        for depth, above in numbered:
            if number.follows(above) and self._are_peers(self._open[depth], heading):
                return depth
        for depth, above in numbered:
            if number.extends(above) and (above.rank is not None or above.scheme[0] != "("):
                return depth + 1
        if number.rank is not None:
            return self._division_depth(heading, number, number.rank)
        for depth, above in numbered:
            if (above.scheme, len(above.parts)) == (number.scheme, len(number.parts)) and self._are_peers(
                self._open[depth], heading
            ):
                return depth
        return None

    def _division_depth(self, heading: Heading, number: Number, rank: int) -> int:
        """A named division closes narrower ones, and any unnumbered heading that is not set above it."""
        for depth, above in enumerate(self._open):
            other = above.number.rank if above.number else None
            if other is not None:
                closed = other >= rank or (other < ATTACHMENT_RANK == rank and above.position not in self._next)
            elif above.number:
                closed = rank < DIVISIONS["note"] and above.look.size <= heading.look.size
            elif above.position == self._title:
                closed = rank < ATTACHMENT_RANK and not heading.declared.keys() - {"contents"}
            else:
                closed = rank <= DIVISIONS["article"] or not self._holds(above, heading)
            if closed:
                return depth
        return len(self._open)

    def _typographic_depth(self, heading: Heading) -> int:
        if heading.number is None and _CLOSING.fullmatch(squash(heading.text)):
            for depth, above in enumerate(self._open):
                if above.number and above.position not in self._next:
                    return depth
                if above.number:
                    break
        depth = len(self._open)
        while depth and not self._holds(self._open[depth - 1], heading):
            depth -= 1
        return depth

    def _are_peers(self, first: Heading, second: Heading) -> bool:
        """A numbered list of steps inside section 2 does not continue the sections."""
        if first.look.run_in or second.look.run_in:
            return first.look.run_in == second.look.run_in or self._next.get(first.position) == second.position
        named = first.number is not None and first.number.rank is not None
        return named or first.look.size == second.look.size or self._next.get(first.position) == second.position

    def _holds(self, above: Heading, below: Heading) -> bool:
        """Whether one heading is the other's parent, where no outline or series of numbers says."""
        if above.number is None and _CHILDLESS.fullmatch(squash(above.text)):
            return False
        if above.look.run_in != below.look.run_in and not (above.number and below.number):
            return below.look.run_in or (above.number is not None and above.position in self._next)
        if above.number and self._is_unfinished(above, above.number, below):
            return True
        if above.look.size != below.look.size:
            return above.look.size > below.look.size
        if above.position == self._title:
            return _kind(above.look) != _kind(below.look) or below.number is not None
        if above.declared and not below.declared and _kind(above.look) != _kind(below.look):
            return True
        if above.number and below.number:
            return (
                below.number.scheme != above.number.scheme
                and (below.number.parts[-1] == 1 or above.look.weight > below.look.weight)
                and above.look.weight >= below.look.weight - 4
            ) or len(below.number.parts) > len(above.number.parts)
        if above.look.weight != below.look.weight:
            return above.look.weight > below.look.weight
        return below.number is not None and below.number.scheme[0] == "("

    def _is_unfinished(self, above: Heading, number: Number, below: Heading) -> bool:
        """What lies between Item 7 and Item 8 belongs to Item 7, however it is set."""
        if below.number and below.number.scheme == number.scheme and len(below.number.parts) <= len(number.parts):
            return above.look.size > below.look.size
        continued = above.position in self._next
        if number.rank is not None:
            return continued or above.look.size >= below.look.size
        return continued and above.look.size >= below.look.size


def _kind(look: Look) -> Look:
    """A look without what the words of one title can change."""
    return look._replace(centred=False, capitals=False)
