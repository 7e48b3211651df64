"""From another library's chunks, which are only text, back to spans of blocks."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from kbbench.errors import KbbenchError
from kbbench.model.chunk import Span
from kbbench.model.document import Block


def ink(text: str) -> str:
    """The characters other than white space, which splitters and serialisers leave as they are."""
    return "".join(text.split())


class Trace:
    """Told the text that the library has for each block, it then places each of the library's chunks in turn."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._positions: list[int] = []
        self._texts: list[str] = []
        self._row_ends: dict[int, list[int]] = {}
        self._current = self._done = self._character = 0

    def add(self, position: int, text: str, rows: Sequence[str] = ()) -> None:
        """A block's text, which is empty if the library's chunks leave it out, as they may a heading.

        For a table, `rows` is the part of that text for each body row.
        """
        self._positions.append(position)
        self._texts.append(ink(text))
        if rows:
            lengths = [len(ink(row)) for row in rows]
            self._row_ends[position] = list(accumulate(lengths, initial=len(self._texts[-1]) - sum(lengths)))[1:]

    def follow(self, chunk: str) -> tuple[Span, ...]:
        """The spans of the next chunk. A block that was left out goes with the chunk after it."""
        wanted, found = ink(chunk), 0
        spans: list[Span] = []
        while found < len(wanted):
            text = self._texts[self._current] if self._current < len(self._texts) else None
            part = (text or "")[self._done : self._done + len(wanted) - found]
            if text is None or not wanted.startswith(part, found):
                raise KbbenchError(f"The chunking library changed the text, so it cannot be cited: '{chunk[:80]}'.")
            found, end = found + len(part), self._done + len(part)
            spans += self._spans(self._positions[self._current], self._done, end, end == len(text))
            self._done = end
            if end == len(text):
                self._current, self._done, self._character = self._current + 1, 0, 0
        return tuple(spans)

    def rest(self) -> tuple[Span, ...]:
        """What no chunk reached, such as a heading that ends the document."""
        return tuple(Span(each, 0, len(self._blocks[each].text)) for each in self._positions[self._current :])

    def _spans(self, position: int, start: int, end: int, to_end: bool) -> list[Span]:
        block = self._blocks[position]
        if block.rows and position in self._row_ends:
            # A table is delivered in whole rows, under its header.
            ends, offsets = self._row_ends[position], [*block.row_offsets(), len(block.text) + 1]
            reached = min(bisect_left(ends, start), len(ends) - 1)
            first = min(reached + (ends[reached] == start), len(ends) - 1) if start else 0
            last = len(ends) - 1 if to_end else max(bisect_left(ends, end), first)
            rows = Span(position, offsets[first], offsets[last + 1] - 1)
            return [Span(position, 0, offsets[0] - 1), rows] if first else [rows._replace(start=0)]
        if block.rows or (to_end and not start):
            return [Span(position, 0, len(block.text))]
        piece = re.compile(rf"\s*(\S(?:\s*\S){{0,{end - start - 1}}})").match(block.text, self._character)
        assert piece
        self._character = piece.end()
        return [Span(position, *piece.span(1))]
