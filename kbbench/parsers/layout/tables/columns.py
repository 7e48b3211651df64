"""The columns of a table that has no rules between them, from the white space that its lines share."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.lines import Line, Phrase, is_amount, is_number

WIDE_SPACE = 0.42
"""Ems: more than a space between words."""


class Columns:
    """The left and right edge of each column's text."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lefts: list[float] = []
        self.rights: list[float] = []
        # The fullest lines go first, so that a phrase over two columns is known for a span when it comes.
        split = [line for line in lines if len(line.phrases) > 1]
        split.sort(key=lambda line: (-len(line.phrases), -sum(is_amount(phrase.text) for phrase in line.phrases)))
        for line in split:
            self._widen(line)
        self._merge_staggered(split)

    def __len__(self) -> int:
        return len(self.lefts)

    def under(self, x0: float, x1: float) -> range:
        return range(bisect_right(self.rights, x0), bisect_left(self.lefts, x1))

    def middle(self, first: int, last: int) -> float:
        return (self.lefts[first] + self.rights[last]) / 2

    def place(self, line: Line) -> None:
        """Tell each phrase its columns, and cut those that are really the cells of several."""
        placed = []
        for phrase in line.phrases:
            under = self.under(phrase.x0, phrase.x1)
            pieces = self._cut(phrase, under, len(line.phrases) > 1) if len(under) > 1 else [phrase]
            for piece in pieces:
                under = self.under(piece.x0, piece.x1)
                if not under or (len(under) > 1 and is_amount(piece.text)):
                    piece.first = piece.last = self._nearest(piece)
                else:
                    piece.first, piece.last = under[0], under[-1]
            placed += pieces
        line.phrases = placed

    def _nearest(self, phrase: Phrase) -> int:
        return min(range(len(self)), key=lambda i: max(self.lefts[i], phrase.x0) - min(self.rights[i], phrase.x1))

    def _cut(self, phrase: Phrase, under: range, in_row: bool) -> list[Phrase]:
        words = phrase.words()
        groups: list[list[Run]] = [words[:1]]
        for before, word in pairwise(words):
            column = bisect_right(self.rights, before.x1 - 1)
            is_gutter = column in under[:-1] and self.rights[column] - 1 <= word.x0 and word.x1 > self.lefts[column + 1]
            is_aligned = is_gutter and in_row and abs(word.x0 - self.lefts[column + 1]) < 1
            is_wide = word.x0 - before.x1 > WIDE_SPACE * phrase.size
            is_value = in_row and is_amount(word.text) and (is_number(before.text) or word is words[-1])
            if is_aligned or (is_gutter and (is_wide or is_value)):
                groups.append([])
            groups[-1].append(word)
        return [Phrase.joining(group) for group in groups] if len(groups) > 1 else [phrase]

    def _widen(self, line: Line) -> None:
        found = [self.under(phrase.x0, phrase.x1) for phrase in line.phrases]
        for phrase, was_under in zip(line.phrases, found, strict=True):
            under = self.under(phrase.x0, phrase.x1)
            if not under:
                self.lefts.insert(under.start, phrase.x0)
                self.rights.insert(under.start, phrase.x1)
            elif len(under) == len(was_under) == 1:
                self.lefts[under[0]] = min(self.lefts[under[0]], phrase.x0)
                self.rights[under[0]] = max(self.rights[under[0]], phrase.x1)

    def _merge_staggered(self, lines: Sequence[Line]) -> None:
        """Neighbours that no line fills both of are one column, such as a centred name over right-aligned values."""
        users: list[set[int]] = [set() for _ in self.lefts]
        for number, line in enumerate(lines):
            for phrase in line.phrases:
                if len(under := self.under(phrase.x0, phrase.x1)) == 1:
                    users[under[0]].add(number)
        while apart := [i for i in range(len(self) - 1) if users[i].isdisjoint(users[i + 1])]:
            i = min(apart, key=lambda i: self.lefts[i + 1] - self.rights[i])
            users[i] |= users.pop(i + 1)
            del self.lefts[i + 1], self.rights[i]
