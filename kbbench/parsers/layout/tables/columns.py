"""The columns of a table that has no rules between them, from the white space that its lines share."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.lines import WIDE_SPACE, Line, Phrase, is_amount, is_number
from kbbench.parsers.layout.tables.ruling import Segments

FLUSH = 1.2
"""Points within which two edges line up."""
LINES_TO_COMPARE = 4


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

    def place(self, lines: Sequence[Line], across: Segments) -> None:
        """Tell each phrase its columns, and cut those that are really the cells of several."""
        for i, line in enumerate(lines):
            placed = []
            for phrase in line.phrases:
                under = self.under(phrase.x0, phrase.x1)
                if len(under) == 1:
                    phrase.first = phrase.last = under[0]
                    placed.append(phrase)
                else:
                    placed += map(self._placed, self._cut(phrase, line, lines[max(i - 1, 0) : i + 2], across))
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

    def _cut(self, phrase: Phrase, line: Line, neighbours: Sequence[Line], across: Segments) -> list[Phrase]:
        pieces = [Phrase.joining(list(words)) for _, words in groupby(phrase.words(), self._nearest)]
        below = across.between(line.middle, line.y1 + line.height)
        is_underlined = any([p for p in line.phrases if r.start < p.middle < r.end] == [phrase] for r in below)
        in_row = len(line.phrases) > 1 and not is_underlined
        others = [other for each in neighbours if each is not line for other in each.phrases]
        edges = Counter(edge for piece in pieces for edge in self._flush_edges(piece, others))
        if in_row and len(pieces) > 1 and 3 * max(edges.values(), default=0) >= 2 * len(pieces):
            return pieces
        groups = [pieces[0].parts]
        for before, piece in pairwise(pieces):
            is_wide = piece.x0 - before.x1 > WIDE_SPACE * phrase.size
            is_value = is_amount(piece.text) and (is_number(before.text) or piece is pieces[-1])
            is_clear = len(self.under(piece.parts[0].x0, piece.parts[0].x1)) == 1
            if is_clear and (is_wide or (in_row and is_value)):
                groups.append([])
            groups[-1] += piece.parts
        return [Phrase.joining(group) for group in groups] if len(groups) > 1 else [phrase]

    def _flush_edges(self, piece: Phrase, others: Sequence[Phrase]) -> set[int]:
        """Which of its left, middle and right line up with its column or with a phrase above or below."""
        i = self._nearest(piece)
        extents = [(self.lefts[i], self.rights[i]), *((other.x0, other.x1) for other in others)]
        offsets = [(piece.x0 - x0, piece.middle - (x0 + x1) / 2, piece.x1 - x1) for x0, x1 in extents]
        return {edge for each in offsets for edge, offset in enumerate(each) if abs(offset) < FLUSH}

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
        or if as many lines write across the gutter as leave it, as with the stretched spaces of justified cells.
        """
        users: list[set[int]] = [set() for _ in self.lefts]
        amounts: list[set[int]] = [set() for _ in self.lefts]
        bridges = [0] * (len(self) - 1)
        is_long = sum(len(line.phrases) > 1 for line in lines) >= LINES_TO_COMPARE
        for number, line in enumerate(lines):
            for phrase in line.phrases:
                under = self.under(phrase.x0, phrase.x1)
                if len(under) == 1 and len(line.phrases) > 1:
                    users[under[0]].add(number)
                    amounts[under[0]].update([number] if is_amount(phrase.text) else [])
                elif is_long and (len(line.phrases) > 1 or len(under) == 2):
                    for gutter in under[:-1]:
                        bridges[gutter] += 1

        def is_false(i: int) -> bool:
            both = users[i] & users[i + 1]
            return len(both) <= bridges[i] and both.isdisjoint(amounts[i + 1])

        def doubt(i: int) -> tuple[bool, float]:
            is_name_then_values = not amounts[i] and amounts[i + 1] == users[i + 1] and i > 0
            return not is_name_then_values, self.lefts[i + 1] - self.rights[i]

        while false := list(filter(is_false, range(len(self) - 1))):
            i = min(false, key=doubt)
            users[i] |= users.pop(i + 1)
            amounts[i] |= amounts.pop(i + 1)
            del self.lefts[i + 1], self.rights[i], bridges[i]
