"""Writing versions to an index that has no transactions, so that each document is always wholly old or wholly new."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kbbench.embedders.base import Vectors
from kbbench.indexes.base import Collection, Row
from kbbench.kb.catalog import Catalog, Provenance
from kbbench.kb.manifest import Manifest, card_text, searched_text

BATCH_ROWS = 2000
"""Rows written together: a commit costs as much as embedding several chunks."""


class Publisher:
    """Add the new rows, swap the manifests in one transaction, then delete the rows that no manifest names."""

    def __init__(self, catalog: Catalog, collection: Collection, is_new: bool) -> None:
        self._catalog = catalog
        self._collection = collection
        self._is_new = is_new
        self._versions: list[tuple[Manifest, Provenance]] = []
        self._rows: list[Row] = []
        self.written = 0

    def missing(self, manifest: Manifest) -> list[int]:
        """The positions of the chunks that the index does not hold yet."""
        held = self._held(manifest)
        return [i for i, row_id in enumerate(manifest.chunk_ids) if row_id not in held]

    def add(self, manifest: Manifest, provenance: Provenance, embed: Callable[[Sequence[str]], Vectors]) -> None:
        record, chunks, missing = manifest.record, manifest.chunking.chunks, self.missing(manifest)
        vectors = embed([chunks[i].indexed for i in missing])
        card = Row(manifest.card_id, record.id, "card", record.access, card_text(manifest.card))
        self._rows += [] if card.id in self._held(manifest) else [card]
        self._rows += [
            replace(card, id=manifest.chunk_ids[i], layer="chunk", text=searched_text(chunks[i]), vector=vector)
            for i, vector in zip(missing, vectors, strict=True)
        ]
        self._versions.append((manifest, provenance))
        if len(self._rows) >= BATCH_ROWS or sum(len(m.chunking.chunks) for m, _ in self._versions[-50:]) >= BATCH_ROWS:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            self._catalog.mark_loose(row.id for row in self._rows)
            self._collection.add(self._rows)
        with self._catalog.transaction():
            for manifest, provenance in self._versions:
                self._catalog.swap(manifest, provenance)
        self.written += len(self._rows)
        self._rows, self._versions = [], []
        self.sweep()

    def sweep(self) -> None:
        if loose := self._catalog.loose():
            self._collection.delete(loose)
            self._catalog.clear_loose()

    def _held(self, manifest: Manifest) -> frozenset[str]:
        return frozenset() if self._is_new else self._catalog.row_ids(manifest.record.id)
