"""The catalog: what a base holds, and the only judge of which index rows count."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from kbbench.database import connect
from kbbench.errors import KbbenchError
from kbbench.kb.access import Access
from kbbench.kb.history import State
from kbbench.kb.manifest import Manifest
from kbbench.kb.stored import Provenance, SourceSettings, Stored
from kbbench.model.chunk import Chunk, Chunking, merge
from kbbench.model.corpus import Card, Match
from kbbench.model.document import Block, Document
from kbbench.model.record import Record

FILE_NAME = "catalog.sqlite"
FORMAT = 1
_SCHEMA = f"""
PRAGMA user_version={FORMAT};
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS sources (key TEXT PRIMARY KEY, prefix TEXT, access TEXT);
CREATE TABLE IF NOT EXISTS collections (name TEXT PRIMARY KEY, stage TEXT, key TEXT);
CREATE TABLE IF NOT EXISTS documents (id TEXT PRIMARY KEY, record TEXT, hash TEXT, chunks INTEGER, provenance TEXT);
CREATE TABLE IF NOT EXISTS heads (document TEXT PRIMARY KEY, head TEXT);
CREATE TABLE IF NOT EXISTS cards (document TEXT PRIMARY KEY, id TEXT UNIQUE, names TEXT, opening TEXT);
CREATE TABLE IF NOT EXISTS blocks (document TEXT, position INTEGER, block TEXT, UNIQUE (document, position));
CREATE TABLE IF NOT EXISTS chunks (id TEXT UNIQUE, document TEXT, position INTEGER, parent INTEGER, chunk TEXT);
CREATE INDEX IF NOT EXISTS families ON chunks (document, parent, position);
CREATE TABLE IF NOT EXISTS history (document TEXT, position INTEGER, state TEXT, UNIQUE (document, position));
CREATE TABLE IF NOT EXISTS loose (id TEXT PRIMARY KEY)
"""
"""`loose` lists the rows that the index may hold but no manifest names, so a sync that is killed leaves no ghosts."""


class Catalog:
    """One connection. A reader sees one moment for as long as it is inside `transaction`."""

    def __init__(self, folder: Path) -> None:
        self.db = connect(folder / FILE_NAME, _SCHEMA)
        (version,) = self.db.execute("PRAGMA user_version").fetchone()
        if version != FORMAT:
            self.db.close()
            remedy = "Upgrade kbbench" if version > FORMAT else "Delete it and sync again"
            raise KbbenchError(f"{folder} is stored in format {version}; this kbbench reads {FORMAT}. {remedy}.")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One inside another becomes part of it."""
        if self.db.in_transaction:
            yield
            return
        with self.db:
            self.db.execute("BEGIN")
            yield

    def setting(self, name: str) -> str | None:
        row = self.db.execute("SELECT value FROM settings WHERE name=?", (name,)).fetchone()
        return None if row is None else str(row[0])

    def set(self, **settings: str) -> None:
        with self.transaction():
            self.db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.items())

    def generation(self) -> str | None:
        """It changes whenever a record does."""
        return self.setting("generation")

    def sources(self) -> dict[str, SourceSettings]:
        rows = self.db.execute("SELECT * FROM sources ORDER BY key")
        return {key: SourceSettings(prefix, tuple(json.loads(access))) for key, prefix, access in rows}

    def set_source(self, key: str, settings: SourceSettings | None) -> None:
        with self.transaction():
            if settings is None:
                self.db.execute("DELETE FROM sources WHERE key=?", (key,))
            else:
                values = key, settings.prefix, json.dumps(settings.access)
                self.db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", values)

    def stored(self) -> dict[str, Stored]:
        rows = self.db.execute("SELECT * FROM documents ORDER BY id")
        return {
            name: Stored(Record.model_validate_json(record), hashed, chunks, Provenance.model_validate_json(provenance))
            for name, record, hashed, chunks, provenance in rows
        }

    def chunks_by_access(self) -> dict[Access, int]:
        """How many chunks the index was given under each access list."""
        query = "SELECT json_extract(provenance, '$.row_access'), sum(chunks) FROM documents GROUP BY 1"
        return {tuple(json.loads(access)): chunks for access, chunks in self.db.execute(query)}

    def history(self, document: str) -> list[State]:
        rows = self.db.execute("SELECT state FROM history WHERE document=? ORDER BY position", (document,))
        return [State.model_validate_json(state) for (state,) in rows]

    def records(self) -> list[Record]:
        return [
            Record.model_validate_json(row[0]) for row in self.db.execute("SELECT record FROM documents ORDER BY id")
        ]

    def record(self, document: str) -> Record | None:
        row = self.db.execute("SELECT record FROM documents WHERE id=?", (document,)).fetchone()
        return None if row is None else Record.model_validate_json(row[0])

    def blocks(self, document: str, positions: Iterable[int]) -> dict[int, Block]:
        query = "SELECT position, block FROM blocks WHERE document=? AND position IN (SELECT value FROM json_each(?))"
        rows = self.db.execute(query, (document, json.dumps(list(positions))))
        return {position: Block.model_validate_json(block) for position, block in rows}

    def positions(self, document: str, kind: str) -> list[int]:
        query = "SELECT position FROM blocks WHERE document=? AND json_extract(block, '$.kind')=? ORDER BY position"
        return [position for (position,) in self.db.execute(query, (document, kind))]

    def head(self, document: str) -> Document:
        """Without its blocks."""
        (head,) = self.db.execute("SELECT head FROM heads WHERE document=?", (document,)).fetchone()
        return Document.model_validate_json(head)

    def document(self, document: str) -> Document:
        rows = self.db.execute("SELECT block FROM blocks WHERE document=? ORDER BY position", (document,))
        blocks = tuple(Block.model_validate_json(block) for (block,) in rows)
        return self.head(document).model_copy(update={"blocks": blocks})

    def chunking(self, document: str) -> Chunking:
        chunks = [match.chunk for match in self._matches("document=? ORDER BY position", document)]
        families: dict[int, list[Chunk]] = {}
        for chunk in chunks:
            if chunk.parent is not None:
                families.setdefault(chunk.parent, []).append(chunk)
        parents = (merge(span for chunk in families[parent] for span in chunk.spans) for parent in sorted(families))
        return Chunking(chunks=tuple(chunks), parents=tuple(parents))

    def manifest(self, record: Record) -> Manifest:
        return Manifest(record, self.document(record.id), self.chunking(record.id))

    def chunks(self, ids: Collection[str]) -> list[Match]:
        return self._matches("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def family(self, document: str, parent: int) -> list[Match]:
        return self._matches("document=? AND parent=? ORDER BY position", document, parent)

    def chunks_between(self, document: str, first: int, last: int) -> list[Match]:
        return self._matches("document=? AND position BETWEEN ? AND ? ORDER BY position", document, first, last)

    def texts(self, document: str) -> list[str]:
        """Each block's text, at a fraction of the cost of reading the blocks."""
        query = "SELECT json_extract(block, '$.text') FROM blocks WHERE document=? ORDER BY position"
        return [text for (text,) in self.db.execute(query, (document,))]

    def card(self, document: str) -> Card:
        return Card(
            *self.db.execute("SELECT document, names, opening FROM cards WHERE document=?", (document,)).fetchone()
        )

    def cards(self, ids: Collection[str]) -> dict[str, Card]:
        query = "SELECT id, document, names, opening FROM cards WHERE id IN (SELECT value FROM json_each(?))"
        return {row[0]: Card(*row[1:]) for row in self.db.execute(query, (json.dumps(list(ids)),))}

    def row_ids(self, document: str) -> frozenset[str]:
        query = "SELECT id FROM chunks WHERE document=:id UNION ALL SELECT id FROM cards WHERE document=:id"
        return frozenset(row_id for (row_id,) in self.db.execute(query, {"id": document}))

    def loose(self) -> list[str]:
        return [row_id for (row_id,) in self.db.execute("SELECT id FROM loose")]

    def mark_loose(self, ids: Iterable[str]) -> None:
        with self.transaction():
            self.db.executemany("INSERT OR IGNORE INTO loose VALUES (?)", ((row_id,) for row_id in ids))

    def clear_loose(self) -> None:
        with self.transaction():
            self.db.execute("DELETE FROM loose")

    def update(self, record: Record, provenance: Provenance) -> None:
        """Change what is known of a document and leave its content as it is."""
        with self.transaction():
            values = record.model_dump_json(), provenance.model_dump_json(), record.id
            self.db.execute("UPDATE documents SET record=?, provenance=? WHERE id=?", values)
            self.set(generation=uuid4().hex)

    def swap(self, manifest: Manifest, provenance: Provenance) -> None:
        """The one moment at which a version becomes visible, in place of any before it."""
        name, document, chunks = manifest.record.id, manifest.document, manifest.chunking.chunks
        with self.transaction():
            self._clear(name)
            stored = name, manifest.record.model_dump_json(), manifest.hash, len(chunks), provenance.model_dump_json()
            self.db.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", stored)
            head = document.model_copy(update={"blocks": ()}).model_dump_json(exclude_defaults=True)
            self.db.execute("INSERT INTO heads VALUES (?, ?)", (name, head))
            card = name, manifest.card_id, manifest.card.names, manifest.card.opening
            self.db.execute("INSERT INTO cards VALUES (?, ?, ?, ?)", card)
            blocks = ((name, i, block) for i, block in enumerate(manifest.serialised_blocks))
            self.db.executemany("INSERT INTO blocks VALUES (?, ?, ?)", blocks)
            self.db.executemany(
                "INSERT INTO chunks VALUES (?, ?, ?, ?, ?)",
                (
                    (row_id, name, i, chunk.parent, chunk.model_dump_json(exclude_defaults=True))
                    for i, (row_id, chunk) in enumerate(zip(manifest.chunk_ids, chunks, strict=True))
                ),
            )
            self.db.executemany("DELETE FROM loose WHERE id=?", ((row_id,) for row_id in manifest.row_ids))
            state, earlier = State.of(manifest, provenance), self.history(name)
            if not earlier or state.changes_from(earlier[-1]):
                self.db.execute("INSERT INTO history VALUES (?, ?, ?)", (name, len(earlier), state.model_dump_json()))

    def remove(self, document: str) -> None:
        with self.transaction():
            self._clear(document)
            self.db.execute("DELETE FROM history WHERE document=?", (document,))

    def _clear(self, document: str) -> None:
        self.set(generation=uuid4().hex)
        self.mark_loose(self.row_ids(document))
        self.db.execute("DELETE FROM documents WHERE id=?", (document,))
        for table in ("heads", "cards", "blocks", "chunks"):
            self.db.execute(f"DELETE FROM {table} WHERE document=?", (document,))

    def _matches(self, condition: str, *values: object) -> list[Match]:
        rows = self.db.execute(f"SELECT id, document, position, chunk FROM chunks WHERE {condition}", values)
        return [
            Match(row_id, name, position, Chunk.model_validate_json(chunk)) for row_id, name, position, chunk in rows
        ]


@contextmanager
def open_catalog(folder: Path) -> Iterator[Catalog]:
    """A full disk or a damaged file becomes an error that names the base."""
    try:
        catalog = Catalog(folder)
        try:
            yield catalog
        finally:
            catalog.db.close()
    except sqlite3.DatabaseError as error:
        # A full disk or a lock is a subclass, and leaves the base sound.
        damaged = type(error) is sqlite3.DatabaseError
        remedy = " Restore it, or sync its sources into a new folder, with their access lists." if damaged else ""
        raise KbbenchError(f"The knowledge base {folder} cannot be used: {error}.{remedy}") from error
