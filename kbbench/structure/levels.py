"""How headings nest. Declared levels decide first, then numbers, then type."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from kbbench.structure.headings import REFERENCES, Heading
from kbbench.structure.numbering import ATTACHMENT_RANK, DIVISIONS, Number, series_of, successors

DEEPEST = 12
OUTLINES = ("bookmarks", "tags", "contents")
"""In order of trust."""
SAME_RANK = 1.35
"""Back matter is often set a little smaller than the numbered sections that it stands beside."""

_BACK_MATTER = re.compile(rf"{REFERENCES.pattern}|acknowledge?ments?|signatures?")
_CHILDLESS = re.compile(rf"{_BACK_MATTER.pattern}|(?:tableof)?contents?|indexto\w+|recitals?|witnesseth|whereas")


def nest(
    headings: Sequence[Heading], untitled: Mapping[int, int], title: int | None, body_size: float
) -> dict[int, tuple[Heading, ...]]:
    """The headings that are open from each position on, outermost first.

    `untitled` maps a clause with no title to the heading before it in its series, whose section it ends. `title` is
    the position of the document's own title.
    """
    tree = _Tree(headings, title, body_size)
    by_position = {heading.position: heading for heading in _without_accidents(headings)}
    return {
        position: tree.add(by_position[position]) if position in by_position else tree.close(untitled[position])
        for position in sorted({*by_position, *untitled})
    }


def _without_accidents(headings: Sequence[Heading]) -> list[Heading]:
    """`FAQ` is in capitals, and a long title fills its line, by chance. Either marks a level only as a habit."""
    capitals = Counter(heading.look.face for heading in headings if heading.look.capitals and len(heading.words) > 7)
    centred = Counter(heading.look.face for heading in headings if heading.look.centred)
    return [
        heading
        if not (heading.look.capitals or heading.look.centred)
        else replace(
            heading,
            look=heading.look._replace(
                capitals=heading.look.capitals and capitals[heading.look.face] >= 2,
                centred=heading.look.centred and centred[heading.look.face] >= 3,
            ),
        )
        for heading in headings
    ]


class _Tree:
    """The open headings. Each `_depth` method says how many of them stay open above a new one, if it can tell."""

    def __init__(self, headings: Sequence[Heading], title: int | None, body_size: float) -> None:
        self._title, self._body_size = title, body_size
        self._open: list[Heading] = []
        self._next = successors({heading.position: heading.number for heading in headings if heading.number})
        self._extent = headings[-1].position if headings else 0
        self._series_end: dict[int, int] = {}
        for position in sorted(self._next, reverse=True):
            self._series_end[position] = self._series_end.get(self._next[position], self._next[position])

    def add(self, heading: Heading) -> tuple[Heading, ...]:
        number = heading.number
        # Bookmarks made by hand slip, but Item 9 never lies inside Item 8.
        depth = self._series_depth(heading, number) if number and number.rank is not None else None
        if depth is not None and heading.declared and self._open[depth].look.size > heading.look.size:
            depth = None
        if depth is None:
            depth = self._declared_depth(heading)
        if depth is None and number:
            depth = self._numbered_depth(heading, number)
        if depth is None:
            depth = self._typographic_depth(heading)
        self._open[min(depth, DEEPEST - 1) :] = [heading]
        return tuple(self._open)

    def close(self, position: int) -> tuple[Heading, ...]:
        self._open = list(takewhile(lambda heading: heading.position != position, self._open))
        return tuple(self._open)

    def _numbered(self) -> list[tuple[int, Number]]:
        """The open numbers with their depths, innermost first."""
        return [(depth, above.number) for depth, above in enumerate(self._open) if above.number][::-1]

    def _declared_depth(self, heading: Heading) -> int | None:
        outline = next((name for name in OUTLINES if heading.declared.get(name)), None)
        if outline is None or (outline == "contents" and heading.number):
            return None
        level = heading.declared[outline]
        listed = [(depth, at) for depth, above in enumerate(self._open) if (at := above.declared.get(outline))]
        if not listed:
            return None
        if listed[-1][1] < level:
            return listed[-1][0] + 1
        if (number := heading.number) and any(number.extends(above) for _, above in self._numbered()):
            return self._numbered_depth(heading, number)  # A flat outline lists 4.3 beside 4.
        return next(depth for depth, at in listed if at >= level)

    def _series_depth(self, heading: Heading, number: Number) -> int | None:
        follows = (depth for depth, above in self._numbered() if number.follows(above))
        return next((depth for depth in follows if self._are_peers(self._open[depth], heading)), None)

    def _numbered_depth(self, heading: Heading, number: Number) -> int | None:
        if (found := self._series_depth(heading, number)) is not None:
            return found
        numbered = self._numbered()
        for depth, above in numbered:
            if number.extends(above) and above.scheme[0] != "(" and self._can_extend(number, above):
                return depth + 1
        if len(number.parts) > 1:
            # 6.1 ends section 5, even where the heading of section 6 was not found.
            for depth, above in reversed(numbered):
                if self._can_extend(number, above) and 0 < number.parts[0] - above.parts[0] <= 2:
                    return depth
        if number.rank is not None:
            return self._division_depth(heading, number.rank)
        for depth, above in numbered:
            if series_of(above) == series_of(number) and self._are_peers(self._open[depth], heading):
                return depth
        return None

    @staticmethod
    def _can_extend(number: Number, above: Number) -> bool:
        """A.1 lies in Appendix A, and 4.3 in Article IV, but 1.1 is not a part of Exhibit A."""
        lettered = above.scheme in ("A", "A.", "A.1") or above.rank == ATTACHMENT_RANK
        return lettered == (number.scheme == "A.1") or above.scheme == number.scheme

    def _division_depth(self, heading: Heading, rank: int) -> int:
        """A named division closes narrower ones, and any unnumbered heading that is not set above it."""
        assert heading.number
        if rank == ATTACHMENT_RANK:
            # A schedule that is named between Item 15 and Item 16 is a part of Item 15.
            for depth, number in self._numbered():
                if number.rank != rank and len(number.parts) == 1 and self._open[depth].position in self._next:
                    return depth + 1
        for depth, above in enumerate(self._open):
            other = above.number.rank if above.number else None
            if other is not None:
                closed = other >= rank or (other < ATTACHMENT_RANK == rank and above.position not in self._next)
            elif above.number:
                closed = rank < DIVISIONS["note"] and above.look.size <= heading.look.size
            elif above.position == self._title:
                closed = rank < ATTACHMENT_RANK or not self._holds(above, heading)
            elif rank <= DIVISIONS["article"]:
                closed = True
            else:
                introduces = above.words.startswith(heading.number.scheme)  # "Notes to the accounts" over "Note 1".
                closed = not introduces and above.look.size <= heading.look.size
            if closed:
                return depth
        return len(self._open)

    def _typographic_depth(self, heading: Heading) -> int:
        if heading.number is None and _BACK_MATTER.fullmatch(heading.words):
            for depth, _ in self._numbered()[-1:]:
                section = self._open[depth]
                if section.position not in self._next and section.look.size <= heading.look.size * SAME_RANK:
                    return depth
        depth = len(self._open)
        while depth and not self._holds(self._open[depth - 1], heading):
            depth -= 1
        return depth

    def _are_peers(self, first: Heading, second: Heading) -> bool:
        """A numbered list of steps inside section 2 does not continue the sections."""
        if self._next.get(first.position) == second.position or (first.number and first.number.rank is not None):
            return True
        return first.look.size == second.look.size and first.look.run_in == second.look.run_in

    def _holds(self, above: Heading, below: Heading) -> bool:
        """Whether one heading is the other's parent, where no outline or series of numbers says."""
        upper, lower = above.look, below.look
        if above.number is None and _CHILDLESS.fullmatch(above.words):
            return (
                upper.size > lower.size
                and not lower.run_in
                and _BACK_MATTER.fullmatch(above.words) is not None
                and not below.number
            )
        if above.number and self._is_unfinished(above, above.number, below):
            return True
        if upper.run_in and not lower.run_in and not (above.number and below.number):
            return False
        if upper.size != lower.size and not lower.run_in:
            return upper.size > lower.size
        if above.position == self._title:
            return upper.face != lower.face
        if (
            above.position + 1 == below.position
            and not (above.number or below.number or upper.run_in)
            and upper.size <= self._body_size
        ):
            return True  # With nothing between them, the second is a subtitle.
        if above.fresh_start and lower.bold and not lower.italic and above.page != below.page:
            return False
        if above.number and below.number:
            opens_series = below.number.parts[-1] <= 2 and below.number.scheme != above.number.scheme
            is_lesser = below.number.scheme[0] in "(ai" or lower.run_in or not (lower.weight > upper.weight)
            return (opens_series and is_lesser) or (upper.weight > lower.weight)
        if (below.fresh_start and lower.bold) or (upper.size <= lower.size and self._spans_document(below)):
            return False
        if above.declared and not below.declared and upper.face != lower.face:
            return True
        if upper.weight != lower.weight:
            return upper.weight > lower.weight
        return above.number is not None if lower.run_in else below.number is not None and below.number.scheme[0] == "("

    def _spans_document(self, heading: Heading) -> bool:
        """Clauses 1 to 20 are the contract itself, and no part of the `BACKGROUND` above them."""
        return 2 * (self._series_end.get(heading.position, 0) - heading.position) > self._extent

    def _is_unfinished(self, above: Heading, number: Number, below: Heading) -> bool:
        """What lies between Item 7 and Item 8 belongs to Item 7, however it is set."""
        if below.number and below.number.scheme == number.scheme and len(below.number.parts) <= len(number.parts):
            return above.look.size > below.look.size or (below.look.run_in and not above.look.run_in)
        continued = above.position in self._next
        if number.rank is not None:
            return continued or (above.look.size >= below.look.size and not above.look.run_in)
        return continued and above.look.size >= below.look.size
