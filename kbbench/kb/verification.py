"""A base checked against its manifests."""

from collections.abc import Iterator
from pathlib import Path

from kbbench.errors import SourceError
from kbbench.indexes.base import Scope
from kbbench.kb.catalog import Catalog
from kbbench.kb.indexing import DAMAGE, Indexing
from kbbench.kb.originals import Originals
from kbbench.kb.stored import Stored
from kbbench.progress import progress


def problems(folder: Path, catalog: Catalog) -> Iterator[str]:
    """What an interrupted sync leaves is not a problem. The caller holds the writer's lock."""
    for (fault,) in catalog.db.execute("PRAGMA integrity_check").fetchall():
        if fault != "ok":
            yield f"The catalog is damaged: {fault}"
    try:
        stored = catalog.stored()
    except ValueError:
        yield f"The catalog's records are damaged past mending. Delete {folder} and sync it again."
        return
    with progress("Verifying documents", len(stored)) as advance:
        for name, each in stored.items():
            if not _matches_its_hash(each, catalog):
                yield f"{name}: its stored text or chunks do not match its manifest."
            try:
                Originals(folder).read(each.record.content_hash)
            except SourceError:
                yield f"{name}: its original is missing or damaged."
            advance(1)
    try:
        yield from _index_problems(folder, catalog, stored)
    except DAMAGE as error:
        yield f"The index is damaged: {error}"


def _matches_its_hash(stored: Stored, catalog: Catalog) -> bool:
    try:
        manifest = catalog.manifest(stored.record.model_copy(update={"access": stored.provenance.row_access}))
        return manifest.hash == stored.hash and catalog.row_ids(stored.record.id) == set(manifest.row_ids)
    except (ValueError, LookupError, TypeError):  # Rows that are missing, or that no longer parse.
        return False


def _index_problems(folder: Path, catalog: Catalog, stored: dict[str, Stored]) -> Iterator[str]:
    opened = Indexing(folder, catalog).current()
    if opened is None:
        yield from ["The index is missing or damaged."] if stored else []
        return
    unclaimed = set(opened.collection.ids())
    for name, each in stored.items():
        rows = catalog.row_ids(name)
        searchable = opened.collection.count(Scope(each.provenance.row_access, frozenset([name])))
        if lost := max(len(rows - unclaimed), each.chunks - searchable):
            yield f"{name}: the index has lost {lost:,} of its rows."
        unclaimed -= rows
    if ghosts := unclaimed.difference(catalog.loose()):
        yield f"Rows of the index that no manifest names: {len(ghosts):,}."
