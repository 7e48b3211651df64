"""Passages as a small model reads them: tables as sentences, in windows that fit."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from kbbench.answerers.wording import sentences

_RULE = re.compile(r"\|?[ :]*-[-:| ]*")


class TableRow(NamedTuple):
    """A row of a Markdown table, with the name of each cell's column."""

    columns: tuple[str, ...]
    cells: tuple[str, ...]

    def sentence(self) -> str:
        values = (
            f"{name}: {cell}" if name else cell for name, cell in zip(self.columns, self.cells, strict=True) if cell
        )
        return "; ".join(values).rstrip(".") + "."


def parts(text: str) -> Iterator[str | TableRow]:
    """The sentences and table rows of a passage, in order."""
    for is_table, group in groupby(text.splitlines(), key=lambda line: line.lstrip().startswith("|")):
        lines = [line.strip() for line in group]
        rule = next((at for at, line in enumerate(lines) if _RULE.fullmatch(line)), None) if is_table else None
        if not rule or rule == len(lines) - 1:
            # Plain parsers break lines in mid-sentence, so only a blank line is sure to end one.
            for paragraph in re.split(r"\n\n+", "\n".join(lines)):
                yield from sentences(paragraph.replace("\n", " "))
            continue
        header = [_cells(line) for line in lines[:rule]]
        for cells in map(_cells, lines[rule + 1 :]):
            names = (" ".join(row[at] for row in header if at < len(row)).strip() for at in range(len(cells)))
            yield TableRow(tuple(names), cells)


def statements(text: str) -> list[str]:
    return [part if isinstance(part, str) else part.sentence() for part in parts(text)]


def windows(pieces: Sequence[str], tokenizer: Any, limit: int) -> list[str]:
    """All the pieces, in order, packed into texts of about `limit` tokens at most. Only a longer piece is split."""
    packed: list[list[str]] = []
    room = 0
    for piece in pieces:
        offsets = tokenizer(piece, add_special_tokens=False, return_offsets_mapping=True, verbose=False).offset_mapping
        starts = [0, *(offsets[at][0] for at in range(limit, len(offsets), limit))]
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(piece)], strict=True)):
            size = min(limit, len(offsets) - number * limit)
            if size > room or not packed:
                packed.append([])
                room = limit
            packed[-1].append(piece[start:end])
            room -= size
    return [" ".join(window) for window in packed]


def _cells(line: str) -> tuple[str, ...]:
    cells = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line))
    return tuple(cell.replace(r"\|", "|").strip() for cell in cells)
