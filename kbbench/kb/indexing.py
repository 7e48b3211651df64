"""A base's collections: the current one, one that is being built, and those that wait to be dropped."""

import json
import shutil
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from kbbench.database import outwait_readers
from kbbench.errors import KbbenchError
from kbbench.indexes.base import Collection, Index, Scope
from kbbench.kb.catalog import Catalog
from kbbench.model.value import digest
from kbbench.pipeline import Pipeline

DAMAGE = (OSError, ValueError, sqlite3.DatabaseError)
"""What an index raises when its files are missing or corrupt. A server that cannot be reached is a `KbbenchError`."""


@dataclass(frozen=True)
class Opened:
    name: str
    collection: Collection


class Indexing:
    """A name is never used twice, so a reader's handle is good for as long as the catalog gives its name."""

    def __init__(self, folder: Path, catalog: Catalog) -> None:
        self._folder = folder
        self._catalog = catalog

    def current(self, index: Index | None = None) -> Opened | None:
        """None if there is none yet, or if it has lost rows. `index` reaches it in place of the stored stage."""
        name = self._catalog.setting("collection")
        if name is None:
            return None
        try:
            collection = (index or self._index(name)).open(name, self._folder)
            return Opened(name, collection) if self._is_whole(collection) else None
        except DAMAGE:
            return None

    def require_current(self) -> Opened:
        if opened := self.current():
            return opened
        raise KbbenchError(f"The index of {self._folder} is missing or damaged. Sync the base to build it again.")

    def suited_to(self, pipeline: Pipeline) -> Opened | None:
        """The current collection, if it can take this pipeline's rows."""
        query = "SELECT 1 FROM collections WHERE name=? AND key=?"
        suits = self._catalog.db.execute(query, (self._catalog.setting("collection"), _key(pipeline))).fetchone()
        return self.current(pipeline.index) if suits else None

    def reconnect(self, pipeline: Pipeline) -> None:
        """Options that are outside an index's fingerprint, such as a time-out, change with no new collection."""
        with self._catalog.transaction():
            values = {"stage": pipeline.index.model_dump_json(), "key": _key(pipeline)}
            self._catalog.db.execute("UPDATE collections SET stage=:stage WHERE key=:key AND stage!=:stage", values)

    def begin(self, pipeline: Pipeline) -> Opened:
        """An empty collection. It is on record first, so that one which a crash leaves behind is dropped."""
        name = f"index_{uuid4().hex}"
        with self._catalog.transaction():
            values = name, pipeline.index.model_dump_json(), _key(pipeline)
            self._catalog.db.execute("INSERT INTO collections VALUES (?, ?, ?)", values)
        return Opened(name, pipeline.index.open(name, self._folder))

    def switch(self, name: str, pipeline: Pipeline) -> None:
        with self._catalog.transaction():
            self._catalog.clear_loose()
            self._catalog.set(collection=name, pipeline=pipeline.model_dump_json())

    def sweep(self, collection: Collection, wait: float) -> bool:
        """Delete the rows that no manifest names, unless a search that began before may still need them."""
        if loose := self._catalog.loose():
            if not outwait_readers(self._catalog.db, wait):
                return False
            collection.delete(loose)
            self._catalog.clear_loose()
        return True

    def drop_others(self, wait: float) -> list[str]:
        """Drop every collection but the current one. Returns why any is left for another time."""
        query = "SELECT name FROM collections WHERE name IS NOT ?"
        others = self._catalog.db.execute(query, (self._catalog.setting("collection"),)).fetchall()
        if others and not outwait_readers(self._catalog.db, wait):
            return ["A search is still reading an earlier index."]
        faults = []
        for (name,) in others:
            try:
                self._drop(name)
            except (KbbenchError, *DAMAGE) as error:
                faults.append(f"The earlier index {name} could not be dropped: {error}")
            else:
                with self._catalog.transaction():
                    self._catalog.db.execute("DELETE FROM collections WHERE name=?", (name,))
        return faults

    def _drop(self, name: str) -> None:
        try:
            self._index(name).open(name, self._folder).drop()
        except DAMAGE:
            shutil.rmtree(self._folder / name)

    def _index(self, name: str) -> Index:
        (stage,) = self._catalog.db.execute("SELECT stage FROM collections WHERE name=?", (name,)).fetchone()
        return Index.build(json.loads(stage))

    def _is_whole(self, collection: Collection) -> bool:
        """Cheap enough for every sync. `verify` compares row by row."""
        chunks = self._catalog.chunks_by_access()
        everyone = Scope(tuple({role for access in chunks for role in access}))
        return not chunks or (collection.count(everyone) >= sum(chunks.values()) and any(collection.ids()))


def _key(pipeline: Pipeline) -> str:
    return digest(pipeline.embedder.fingerprint(), pipeline.index.fingerprint())
