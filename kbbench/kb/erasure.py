"""Erasing deleted text from every file that a base or the store has kept it in."""

from pathlib import Path

from kbbench.database import outwait_readers, scrub
from kbbench.errors import KbbenchError
from kbbench.kb.catalog import Catalog
from kbbench.kb.indexing import Indexing
from kbbench.kb.originals import Originals
from kbbench.model.value import Value
from kbbench.store import default_store

READER_SECONDS = 30.0


class Erased(Value):
    originals: int
    """Of removed documents, earlier versions and files that failed."""
    cache_entries: int


def erase(folder: Path, catalog: Catalog) -> Erased:
    """It raises rather than leave any of it. The caller holds the writer's lock."""
    indexing, originals = Indexing(folder, catalog), Originals(folder)
    if not outwait_readers(catalog.db, READER_SECONDS):
        raise KbbenchError(f"A search is still reading an earlier state of {folder}. Try again when it has finished.")
    if faults := indexing.drop_others(READER_SECONDS):
        raise KbbenchError(" ".join(faults))
    if catalog.setting("collection"):
        collection = indexing.require_current().collection
        if not indexing.sweep(collection, READER_SECONDS):
            raise KbbenchError(f"{folder} is busy. Try again.")
        collection.erase()
    scrub(catalog.db)
    unused = originals.names() - {record.content_hash for record in catalog.records()}
    entries = default_store().erase(unused) if unused else 0
    # Last, since their names are what leads to the store's entries if this is cut short.
    originals.erase(unused)
    return Erased(originals=len(unused), cache_entries=entries)
