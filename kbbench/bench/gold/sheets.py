"""Spreadsheets of questions: CSV and XLSX, wherever the header row is."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from kbbench.errors import KbbenchError
from kbbench.intake.files import MAX_BYTES, Row, read_bytes, read_text
from kbbench.intake.values import QUESTION_FIELDS, at, text
from kbbench.text.squashing import squash

HEADER_WITHIN = 50
"""How many rows of titles and notes may stand above the header."""
DELIMITERS = ",;\t|"
_CELL_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#N/A"}
_NO_HEADER = "has no header row. Name the columns id, question, answer, document, page, quote."


def _rows(path: Path, cells: list[list[str]], header: int, delimiter: str = "") -> Iterator[Row]:
    """The rows below the header, each by its column names."""
    headings = [text(cell) for cell in cells[header]]
    with at(f"{path}, row {header + 1}"):
        fields = {name: field for field, name in QUESTION_FIELDS.keys(tuple(headings)).items()}
    names: dict[str, int] = {}
    for column, heading in enumerate(headings):
        name = fields.get(heading, heading)
        if name == "evidence":  # In a cell it can only be a quote, or a remark on one.
            name = "evidence note" if "quote" in fields.values() else "quote"
        names[name if name and name not in names else f"column {column + 1}"] = column
    for number, row in enumerate(cells[header + 1 :], header + 2):
        typed = [text(cell) for cell in row]
        if delimiter and any(typed[len(headings) :]):
            raise KbbenchError(
                f"{path}, row {number}: more cells than the header has. "
                f"Put double quotes around text that holds {delimiter!r}."
            )
        values = {name: _unguarded(typed[column]) if column < len(typed) else "" for name, column in names.items()}
        for field in fields.values():
            if values.get(field) in _CELL_ERRORS:
                raise KbbenchError(f"{path}, row {number}, column {field}: holds {values[field]}. Retype it as text.")
        if any(typed) and typed[: len(headings)] != headings:
            yield Row(number, values)


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(tuple("=+-@＝＋－＠")) else cell


def read_csv(path: Path) -> Iterator[Row]:
    source = read_text(path)
    csv.field_size_limit(MAX_BYTES)

    def reader(delimiter: str, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(source, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)

    # The header's words settle the delimiter; counting characters is misled by the commas of prose.
    (fields, header), delimiter = max(((_header(reader(d, False)), d) for d in DELIMITERS), key=lambda each: each[0][0])
    if not fields:
        raise KbbenchError(f"{path} {_NO_HEADER}")
    cells: list[list[str]] = []
    try:
        cells.extend(reader(delimiter, True))
    except csv.Error as error:
        raise KbbenchError(
            f'{path}, row {len(cells) + 1}: {error}. Close the quoted cell, and write a " inside it as "".'
        ) from None
    return _rows(path, cells, header, delimiter)


def read_xlsx(path: Path) -> Iterator[Row]:
    tabs = {}
    for tab, formulas in zip(_workbook(path, True).worksheets, _workbook(path, False).worksheets, strict=True):
        # Some programs declare a size that leaves rows out.
        tab.reset_dimensions()
        formulas.reset_dimensions()
        fields, header = _header(tab.iter_rows(values_only=True))
        if fields and tab.sheet_state == "visible":
            tabs[tab.title] = tab, formulas, header
    chosen = [title for title in tabs if squash(title) == "questions"] or list(tabs)
    if not chosen:
        raise KbbenchError(f"{path} {_NO_HEADER}")
    if len(chosen) > 1:
        raise KbbenchError(f"{path} has questions on the sheets {', '.join(chosen)}. Name the one to use 'Questions'.")
    tab, formulas, header = tabs[chosen[0]]
    cells = []
    for row, typed in zip(tab.iter_rows(), formulas.iter_rows(), strict=True):
        for cell, formula in zip(row, typed, strict=True):
            if formula.data_type == "f" and cell.value is None and cell.data_type != "str":
                raise KbbenchError(
                    f"{path}, cell {formula.coordinate}: a formula with no saved value. Open the file and save it."
                )
        cells.append([_shown(cell) for cell in row])
    return _rows(path, cells, header)


def _workbook(path: Path, values: bool) -> Any:
    from openpyxl import load_workbook

    data = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_BYTES:
            raise KbbenchError(f"{path} unpacks to over the limit of {MAX_BYTES >> 20} MB. Split the set.")
        with warnings.catch_warnings(action="ignore"):
            return load_workbook(data, read_only=True, data_only=values)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise KbbenchError(f"{path} cannot be opened ({error}). Save it as .xlsx, with no password.") from None


def _shown(cell: Any) -> str:
    """What the person typed, where the spreadsheet made a number or a date of it."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{text(value * 100)}%"
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return text(value)


def _header(rows: Iterable[Sequence[object]]) -> tuple[int, int]:
    """How many fields the best header row names, and its position. A title may say 'Questions' too."""
    best = (0, 0)
    for position, row in enumerate(islice(rows, HEADER_WITHIN)):
        fields = {QUESTION_FIELDS.get(cell) for cell in row} - {None}
        if "question" in fields and len(fields) > best[0]:
            best = (len(fields), position)
    return best
