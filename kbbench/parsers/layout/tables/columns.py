"""The columns of a table that has no rules between them, from the white space that its lines share."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.lines import WIDE_SPACE, Line, Phrase, is_amount, is_number

FLUSH = 1.2
"""Points within which two edges line up."""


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
        self._close_false_gutters(lines)

    def __len__(self) -> int:
        return len(self.lefts)

    def under(self, x0: float, x1: float) -> range:
        return range(bisect_right(self.rights, x0), bisect_left(self.lefts, x1))

    def middle(self, first: int, last: int) -> float:
        return (self.lefts[first] + self.rights[last]) / 2

    def place(self, lines: Sequence[Line]) -> None:
        """Tell each phrase its columns, and cut those that are really the cells of several."""
        for i, line in enumerate(lines):
            placed = []
            for phrase in line.phrases:
                under = self.under(phrase.x0, phrase.x1)
                if len(under) == 1:
                    phrase.first = phrase.last = under[0]
                    placed.append(phrase)
                else:
                    placed += map(self._placed, self._cut(phrase, line, lines[max(i - 1, 0) : i + 2]))
            line.phrases = placed

    def _placed(self, phrase: Phrase) -> Phrase:
        under = self.under(phrase.x0, phrase.x1)
        if not under or (len(under) > 1 and is_amount(phrase.text)):
            phrase.first = phrase.last = self._nearest(phrase)
        else:
            phrase.first, phrase.last = under[0], under[-1]
        return phrase

    def _nearest(self, text: Phrase | Run) -> int:
        return min(range(len(self)), key=lambda i: max(self.lefts[i], text.x0) - min(self.rights[i], text.x1))

    def _cut(self, phrase: Phrase, line: Line, neighbours: Sequence[Line]) -> list[Phrase]:
        in_row = len(line.phrases) > 1
        pieces = [Phrase.joining(list(words)) for _, words in groupby(phrase.words(), self._nearest)]
        others = [other for each in neighbours if each is not line for other in each.phrases]
        if in_row and len(pieces) > 1 and all(self._lines_up(piece, others) for piece in pieces):
            return pieces
        groups = [pieces[0].parts]
        for before, piece in pairwise(pieces):
            is_wide = piece.x0 - before.x1 > WIDE_SPACE * phrase.size
            is_flush = abs(piece.x0 - self.lefts[self._nearest(piece)]) < FLUSH / 2
            is_value = is_amount(piece.text) and (is_number(before.text) or piece is pieces[-1])
            is_clear = len(self.under(piece.parts[0].x0, piece.parts[0].x1)) == 1
            if is_clear and (is_wide or (in_row and (is_flush or is_value))):
                groups.append([])
            groups[-1] += piece.parts
        return [Phrase.joining(group) for group in groups] if len(groups) > 1 else [phrase]

    def _lines_up(self, piece: Phrase, others: Sequence[Phrase]) -> bool:
        i = self._nearest(piece)
        extents = [(self.lefts[i], self.rights[i]), *((other.x0, other.x1) for other in others)]
        return any(
            min(abs(piece.x0 - x0), abs(piece.x1 - x1), abs(piece.middle - (x0 + x1) / 2)) < FLUSH for x0, x1 in extents
        )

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

    def _close_false_gutters(self, lines: Sequence[Line]) -> None:
        """Two neighbours are one column if no line fills both, as with a centred name over right-aligned values,
        or if the only line that does has a stretched space that other lines write across.
        """
        users: list[set[int]] = [set() for _ in self.lefts]
        bridged: Counter[int] = Counter()
        for number, line in enumerate(lines):
            for phrase in line.phrases:
                under = self.under(phrase.x0, phrase.x1)
                if len(under) == 1 and len(line.phrases) > 1:
                    users[under[0]].add(number)
                elif len(under) == 2:
                    bridged[under[0]] += 1
        is_long = sum(len(line.phrases) > 1 for line in lines) >= 4
        # How many lines may fill both sides of each gutter while it still counts as false.
        allowed = [int(is_long and bridged[i] > 0 and len(users[i + 1]) == 1) for i in range(len(self) - 1)]
        while false := [i for i in range(len(self) - 1) if len(users[i] & users[i + 1]) <= allowed[i]]:
            i = min(false, key=lambda i: self.lefts[i + 1] - self.rights[i])
            users[i] |= users.pop(i + 1)
            del self.lefts[i + 1], self.rights[i], allowed[i]
