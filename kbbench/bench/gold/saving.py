"""Writing questions: into a data set without losing what was there, and out to any format."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.questions import RECORDS, SHEETS, Entry, read_entries, read_rows
from kbbench.errors import KbbenchError
from kbbench.intake.files import json_lines
from kbbench.model.question import Question
from kbbench.model.table import spreadsheet_text
from kbbench.sources.manifest import FileNames
from kbbench.writing import write_whole

ORIGINALS = "originals"
COLUMNS = ("id", "question", "answer", "document", "page", "quote", "tags", "roles", "filters")
LONGEST_CELL = 32_767
"""What Excel holds in one cell. openpyxl cuts longer text without a word."""


def save(dataset: Dataset, questions: Iterable[Question], seen: Iterable[Question] | None = None) -> Dataset:
    """Replace or add these questions, and give the set as it then is.

    The file is read afresh, so other edits stay, and a question that is no longer as it was `seen` (by default, in
    `dataset`) is refused. Rewriting a spreadsheet or YAML would lose its formulas, charts or comments, so such a file
    moves to `originals/` and `questions.jsonl` takes its place.
    """
    changes = {question.id: question for question in questions}
    with FileLock(dataset.folder / ".gold.lock"):
        now = Dataset.load(dataset.folder, unfinished=True)
        earlier = {question.id: question for question in (dataset.questions if seen is None else seen)}
        current = {question.id: question for question in now.questions}
        if clash := [id for id in changes if earlier.get(id) != current.get(id)]:
            raise KbbenchError(f"{clash[0]} has changed in {now.questions_file} since it was read. Load the set again.")
        old = now.questions_file
        in_place = old is not None and old.suffix.lower() == ".jsonl"
        rows = [row.values for row in read_rows(old)] if old and in_place else []
        records, file_names = [], FileNames(now.by_id)
        for id, entry in (read_entries(old) if old else {}).items():
            if in_place and id not in changes:
                records += [rows[position] for position in entry.rows]
            else:
                records.append(as_record(changes.pop(id, current[id]), entry, file_names))
        records += map(as_record, changes.values())
        write_whole(old if old and in_place else now.folder / "questions.jsonl", json_lines(records))
        if old and not in_place:
            (now.folder / ORIGINALS).mkdir(exist_ok=True)
            names = (now.folder / ORIGINALS / f"{old.stem}{f'-{n}' if n > 1 else ''}{old.suffix}" for n in count(1))
            old.rename(next(name for name in names if not name.exists()))
        return Dataset.load(dataset.folder, unfinished=True)


def as_record(question: Question, entry: Entry | None = None, file_names: FileNames | None = None) -> dict[str, Any]:
    """A question as a line of JSONL, with the user's own keys from the entry that it was read from."""
    own = {file_names.respelt(e): keys for e, keys in entry.own_of.items()} if entry and file_names else {}
    # A piece that is corrected takes the notes of the one that it replaces.
    freed = [keys for evidence, keys in own.items() if evidence not in question.evidence]
    own |= dict(zip((evidence for evidence in question.evidence if evidence not in own), freed, strict=False))
    record = question.model_dump(mode="json", exclude_defaults=True, exclude={"evidence"})
    evidence_records = [piece.model_dump(exclude_none=True) | own.get(piece, {}) for piece in question.evidence]
    return record | {"evidence": evidence_records} | (entry.own if entry else {})


def export(dataset: Dataset, path: str | Path) -> None:
    """Write the questions as the file's ending says. Reading that file back gives the same set."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in SHEETS and suffix not in RECORDS:
        raise KbbenchError(f"{path}: questions are written as {', '.join([*SHEETS, *RECORDS])}.")
    if path.exists():
        raise KbbenchError(f"{path} exists. Remove it, or choose another name.")
    entries = read_entries(dataset.questions_file) if dataset.questions_file else {}
    file_names = FileNames(dataset.by_id)
    records = [as_record(question, entries.get(question.id), file_names) for question in dataset.questions]
    if suffix == ".jsonl":
        data = json_lines(records)
    elif suffix == ".json":
        data = json.dumps(records, ensure_ascii=False, indent=1).encode()
    elif suffix in RECORDS:
        data = yaml.safe_dump(json.loads(json.dumps(records)), sort_keys=False, allow_unicode=True).encode()
    elif suffix == ".xlsx":
        data = _workbook(_grid(records))
    else:
        output = io.StringIO()
        writer = csv.writer(output, delimiter="\t" if suffix == ".tsv" else ",")
        writer.writerows(map(spreadsheet_text, row) for row in _grid(records))
        data = output.getvalue().encode("utf-8-sig")  # Excel takes CSV for UTF-8 only behind this mark.
    write_whole(path, data)


def _grid(records: list[dict[str, Any]]) -> list[list[str]]:
    rows = [record | piece for record in records for piece in record.pop("evidence") or [{}]]
    names = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]))
    return [names, *([_cell(row.get(name)) for name in names] for row in rows)]


def _cell(value: object) -> str:
    if isinstance(value, list) and all(isinstance(each, str) and not set(each) & set(",;|\n[]\"'") for each in value):
        return ", ".join(value)
    if isinstance(value, list | Mapping):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _workbook(grid: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book, output = Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Questions", "A2"
    for number, row in enumerate(grid, 1):
        for column, value in enumerate(row, 1):
            if len(value) > LONGEST_CELL or ILLEGAL_CHARACTERS_RE.search(value.replace("\f", " ")):
                raise KbbenchError(
                    f"The {grid[0][column - 1]} of {row[0]} is too long for a cell, or holds a control character. "
                    "Export as CSV or JSONL."
                )
            if value:
                sheet.cell(number, column, value.replace("\f", " ")).data_type = "s"  # Never a formula.
    for letter, width in zip("BCDF", (50, 30, 30, 60), strict=True):
        sheet.column_dimensions[letter].width = width
    book.save(output)
    return output.getvalue()
