"""A base's sources: listing them, forgetting one, and following one that has moved."""

from collections import Counter
from pathlib import Path

from kbbench.errors import KbbenchError, suggest
from kbbench.kb.catalog import Catalog
from kbbench.kb.indexing import Indexing
from kbbench.kb.sync import READER_SECONDS
from kbbench.model.value import Value
from kbbench.sources.base import Source
from kbbench.sources.resolve import as_source


class Holding(Value):
    source: str
    prefix: str
    access: tuple[str, ...]
    documents: int


def holdings(catalog: Catalog) -> list[Holding]:
    counts = Counter(record.source for record in catalog.records())
    return [
        Holding(source=key, prefix=settings.prefix, access=settings.access, documents=counts[key])
        for key, settings in catalog.sources().items()
    ]


def forget(folder: Path, catalog: Catalog, source: Source | str | Path) -> int:
    key = _known_key(catalog, source)
    documents = [record.id for record in catalog.records() if record.source == key]
    with catalog.transaction():
        for name in documents:
            catalog.remove(name)
        catalog.set_source(key, None)
    indexing = Indexing(folder, catalog)
    if opened := indexing.current():
        indexing.sweep(opened.collection, READER_SECONDS)
    return len(documents)


def relocate(catalog: Catalog, source: Source | str | Path, destination: Source | str | Path) -> None:
    old, new, known = _known_key(catalog, source), as_source(destination).key, catalog.sources()
    if any(record.source == new for record in catalog.records()):
        raise KbbenchError(f"{new} is a source of this base already. Forget one of the two.")
    with catalog.transaction():
        catalog.set_source(old, None)
        catalog.set_source(new, known[old])
        for each in catalog.stored().values():
            if each.record.source == old:
                # A stamp proves nothing about a file in another place.
                provenance = each.provenance.model_copy(update={"stamp": "", "state": ""})
                catalog.update(each.record.model_copy(update={"source": new}), provenance)


def _known_key(catalog: Catalog, source: Source | str | Path) -> str:
    known = catalog.sources()
    key = source if isinstance(source, str) and source in known else as_source(source).key
    if key not in known:
        raise KbbenchError(f"{key} is not a source of this base. {suggest(key, known)}")
    return key
