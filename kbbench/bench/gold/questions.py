"""A file of questions in any format, read into the same questions."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from kbbench.bench.gold.sheets import read_csv, read_xlsx
from kbbench.errors import KbbenchError
from kbbench.intake import values
from kbbench.intake.files import Row, read_json, read_yaml_rows
from kbbench.intake.values import QUESTION_FIELDS, at, text
from kbbench.model.question import Evidence, Question
from kbbench.model.value import digest

SHEETS = {".csv": read_csv, ".tsv": read_csv, ".xlsx": read_xlsx}
RECORDS = {".jsonl": read_json, ".json": read_json, ".yaml": read_yaml_rows, ".yml": read_yaml_rows}
KNOWN_TAGS = ("must-pass", "must-not-leak", "unanswerable", "unreviewed", "model-labelled", "dev", "test")
T = TypeVar("T")


@dataclass
class Entry:
    """A question as it is gathered from its rows, which are positions among the file's rows."""

    where: str
    fields: dict[str, Any] = field(default_factory=dict)
    evidence: dict[Evidence, str] = field(default_factory=dict)
    """Each piece, and where the file has it."""
    rows: list[int] = field(default_factory=list)
    own: dict[str, Any] = field(default_factory=dict)
    """The user's own columns or keys, which are kept when the set is saved or exported."""
    own_of: dict[Evidence, dict[str, Any]] = field(default_factory=dict)

    def question(self) -> Question:
        return Question(**self.fields, evidence=tuple(self.evidence))


def read_questions(path: str | Path) -> tuple[Question, ...]:
    """The questions of a CSV, XLSX, JSONL or YAML file, or an error that names the row and column."""
    if not (entries := read_entries(Path(path))):
        raise KbbenchError(f"{path} holds no questions.")
    return tuple(entry.question() for entry in entries.values())


def read_rows(path: Path) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix in SHEETS:
        return SHEETS[suffix](path)
    if suffix in RECORDS:
        return RECORDS[suffix](path)
    raise KbbenchError(f"{path}: questions are read from {', '.join([*SHEETS, *RECORDS])}. Save it as one of those.")


def read_entries(path: Path) -> dict[str, Entry]:
    in_sheet = path.suffix.lower() in SHEETS
    entries: dict[str, Entry] = {}
    ids_by_text: dict[str, str] = {}
    tags = {tag: tag for tag in KNOWN_TAGS}  # Each tag keeps its first spelling.
    previous = ""
    for position, row in enumerate(read_rows(path)):
        cells = _Cells(f"{path}, {'row' if in_sheet else 'line'} {row.line}", row.values, in_sheet)
        given = cells.question_fields()
        if in_sheet and not any(value for name, value in cells.given.items() if name != "id"):
            continue  # An id that was numbered ahead, or a note under the table.
        if wording := given.get("question"):
            # An id made from the wording survives sorting the rows.
            ids_by_text.setdefault(wording, given.get("id") or f"q-{digest(wording.split())[:8]}")
            given.setdefault("id", ids_by_text[wording])
        elif in_sheet and previous:
            given.setdefault("id", previous)  # Cells that are merged, or left empty under their question.
        if not wording and given.get("id") not in entries:
            raise KbbenchError(f"{cells.place('question')}: is empty. Write the question, or the id of one above it.")
        previous = given["id"]
        entry = entries.setdefault(previous, Entry(cells.where))
        spelt = (tags.setdefault(re.sub(r"[\s_]+", "-", tag.casefold()), tag) for tag in given.pop("tags", ()))
        entry.fields["tags"] = tuple(dict.fromkeys([*entry.fields.get("tags", ()), *spelt]))
        for name, value in given.items():
            if entry.fields.setdefault(name, value) != value:
                raise KbbenchError(
                    f"{cells.place(name)}: differs from {entry.where.rpartition(', ')[2]}, which has the same id "
                    f"'{previous}'. Make them agree, or give each question its own id."
                )
        above = next(reversed(entry.evidence)).document if in_sheet and entry.evidence else ""
        for evidence, own in cells.evidence(above):
            entry.evidence.setdefault(evidence, cells.where)
            entry.own_of.setdefault(evidence, own)
        for name, value in cells.own.items():
            if value != "" and entry.own.setdefault(name, value) != value:
                entry.own[name] = f"{entry.own[name]}\n{value}"
        entry.rows.append(position)
    return entries


class _Cells:
    """One row's or record's values by field."""

    def __init__(self, where: str, record: object, in_sheet: bool = False) -> None:
        self.where, self.in_sheet = where, in_sheet
        with at(where):
            self.given, self.own = QUESTION_FIELDS.split(record)
        if "evidence" in self.given and not self.given.keys() & {"page", "quote"} and "document" in self.given:
            # Beside a list of evidence, a key such as `source` is a remark on the question.
            self.own["source"] = self.given.pop("document")

    def place(self, name: str) -> str:
        return f"{self.where}, {'column' if self.in_sheet else 'key'} {name}"

    def get(self, name: str, convert: Callable[[Any], T]) -> T:
        with at(self.place(name)):
            return convert(self.given.get(name))

    def question_fields(self) -> dict[str, Any]:
        return {name: value for name, convert in _CONVERTERS.items() if (value := self.get(name, convert))}

    def evidence(self, document_above: str = "") -> Iterator[tuple[Evidence, dict[str, Any]]]:
        """Each piece, with the user's own keys on it."""
        document, page, quote = self.get("document", text), self.get("page", values.page), self.get("quote", text)
        if (page or quote) and not (document or document_above):
            raise KbbenchError(f"{self.place('document')}: is empty. Name the document that the page or quote is in.")
        if document or page or quote:
            yield Evidence(document=document or document_above, page=page, quote=quote or None), {}
        nested = self.given.get("evidence") or []
        for piece in nested if isinstance(nested, list) else [nested]:
            cells = _Cells(self.place("evidence"), piece)
            if "evidence" in cells.given or not any(cells.given.get(name) for name in ("document", "page", "quote")):
                raise KbbenchError(f"{cells.where}: each piece needs a document, and a page or a quote.")
            yield from ((evidence, cells.own) for evidence, _ in cells.evidence())


def _filters(value: object) -> dict[str, Any]:
    """A mapping; in a cell, JSON or `key=value; key=value`."""
    if isinstance(value, str) and value.startswith("{"):
        value = json.loads(value)
    elif isinstance(value, str):
        pairs = [re.fullmatch(r"\s*([^=:]+?)\s*[=:]\s*(.+?)\s*", pair) for pair in value.split(";") if pair.strip()]
        if not all(pairs):
            raise ValueError(f"'{value}' is not a filter. Write key=value; key=value.")
        grouped: dict[str, list[str]] = {}
        for pair in filter(None, pairs):
            grouped.setdefault(pair[1], []).append(pair[2])
        value = grouped
    if not isinstance(value, Mapping | None):
        raise ValueError('expected keys and values, such as {"document": "travel.pdf"}.')
    return {key: _choices(wanted) for key, wanted in (value or {}).items()}


def _choices(wanted: object) -> object:
    """One filter's value, list or bounds. Filters compare as text, so that is how every format gives them."""
    if isinstance(wanted, Mapping):
        return {bound: text(value) for bound, value in wanted.items()}
    choices = [text(value) for value in (wanted if isinstance(wanted, list) else [wanted])]
    return choices[0] if len(choices) == 1 else choices


_CONVERTERS: dict[str, Callable[[Any], object]] = {
    "id": values.identifier,
    "question": text,
    "answer": text,
    "tags": values.names,
    "roles": values.names,
    "filters": _filters,
}
