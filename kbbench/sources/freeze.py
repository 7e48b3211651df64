"""A source's documents as they are now, saved as a data set that no longer changes."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import yaml

from kbbench.errors import SourceError
from kbbench.model.formats import FORMATS
from kbbench.model.value import digest
from kbbench.sources.base import Entry, Source
from kbbench.writing import new_folder

MAX_NAME_CHARACTERS = 80


@dataclass
class Frozen:
    documents: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Why each document, or the rest of the source, is missing."""


def freeze(source: Source, folder: Path) -> Frozen:
    """Write a data set with no questions yet. The folder appears whole or not at all, and is never overwritten."""
    folder = folder.resolve()
    frozen, rows = Frozen(), []
    with new_folder(folder, "Questions are labelled against a frozen crawl, so name a new folder.") as draft:
        (draft / "docs").mkdir()
        try:
            for entry in source.scan({}):
                try:
                    rows.append(_save(source, entry, draft / "docs"))
                except SourceError as error:
                    frozen.failures[entry.id] = str(error)
        except SourceError as error:
            frozen.failures[source.key] = str(error)
        if not rows:
            raise SourceError(next(iter(frozen.failures.values()), f"{source.key} holds no documents."))
        about = {
            "name": folder.name,
            "description": f"{source.key} as it was on {datetime.now(UTC):%Y-%m-%d}.",
            "licence": "That of the source",
            "labelled_by": "Not labelled yet",
        }
        (draft / "dataset.yaml").write_text(yaml.safe_dump(about, sort_keys=False), encoding="utf-8")
        (draft / "documents.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    frozen.documents = len(rows)
    return frozen


def _save(source: Source, entry: Entry, docs: Path) -> dict[str, object]:
    # A URL is no safe file name; the hash keeps apart two that read alike.
    stem = re.sub(r"[^A-Za-z0-9]+", "-", entry.id.split("/", 3)[-1])[-MAX_NAME_CHARACTERS:].strip("-") or "index"
    ending = next(ending for ending, file_type in FORMATS.items() if file_type == entry.type)
    name = f"{stem}-{digest(entry.id)[:12]}{ending}"
    (docs / name).write_bytes(entry.read())
    row: dict[str, object] = {"id": source.prefix + entry.id, "path": name}
    access = source.access if entry.access is None else entry.access
    optional = {"title": entry.title, "metadata": dict(entry.metadata), "access": access}
    return row | {key: value for key, value in optional.items() if value}
