"""A table that shows itself in a notebook and a terminal."""

import io
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from kbbench.display.markup import html, join, note, shield
from kbbench.text.printing import printable

if TYPE_CHECKING:
    from pandas import DataFrame

_CELL = "padding:.35em .6em;vertical-align:top;text-align:{};{}"
WRAPPED_FROM = 32
"""The length that separates a figure or a name, which stays on one line, from prose."""


class Styled(NamedTuple):
    value: str | float
    style: str


Cell = Styled | str | float | None


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def frame(self) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame([list(map(_value, row)) for row in self.rows], columns=list(self.columns))

    def __repr__(self) -> str:
        from rich import box, console, table, text

        if not self.rows:
            return printable(self.note)
        grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for column, numeric in zip(self.columns, self._numeric(), strict=True):
            side: Literal["left", "right"] = "right" if numeric else "left"
            grid.add_column(text.Text(printable(column)), justify=side, overflow="fold", no_wrap=not grid.columns)
        for row in self.rows:
            grid.add_row(*(text.Text(printable(_text(cell))) for cell in row))
        output = io.StringIO()
        # Figures are never folded to fit a narrow terminal or a log.
        width = max(shutil.get_terminal_size().columns, 150)
        console.Console(file=output, width=width, force_jupyter=False, color_system=None).print(grid)
        return "\n".join([*map(str.rstrip, output.getvalue().splitlines()), printable(self.note)]).rstrip()

    def _repr_html_(self) -> str:
        sides = ["right" if numeric else "left" for numeric in self._numeric()]

        def line(tag: str, cells: Sequence[Cell]) -> str:
            template = f'<{tag} style="{_CELL}">{{}}</{tag}>'
            drawn = (html(template, side, _style(tag, c), _text(c)) for side, c in zip(sides, cells, strict=True))
            return html("<tr>{}</tr>", join(drawn))

        grid = html(
            '<div style="overflow-x:auto"><table style="table-layout:auto;margin:.4em 0">'
            "<thead>{}</thead><tbody>{}</tbody></table></div>",
            line("th", self.columns),
            join(line("td", row) for row in self.rows),
        )
        return shield((grid if self.rows else "") + note(self.note))

    def _numeric(self) -> list[bool]:
        return [any(isinstance(_value(row[i]), int | float) for row in self.rows) for i in range(len(self.columns))]


def _value(cell: Cell) -> str | float | None:
    return cell.value if isinstance(cell, Styled) else cell


def _text(cell: Cell) -> str:
    value = _value(cell)
    if isinstance(value, float):
        return f"{value:.3f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else value


def _style(tag: str, cell: Cell) -> str:
    wrapping = "white-space:nowrap;" if tag == "td" and len(_text(cell)) < WRAPPED_FROM else ""
    return wrapping + (cell.style if isinstance(cell, Styled) else "")
