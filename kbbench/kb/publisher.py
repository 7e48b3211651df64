"""Writing versions to an index that has no transactions, so that each document is always wholly old or wholly new."""

from collections.abc import Callable, Set
from dataclasses import replace

from kbbench.indexes.base import Collection, Row
from kbbench.kb.catalog import Catalog
from kbbench.kb.manifest import card_text, searched_text
from kbbench.kb.preparation import Version
from kbbench.kb.reading import Embed

EMBED_TOGETHER = 256
"""Strings gathered from small documents before they go to the model, which an endpoint or a cluster takes in bulk."""
PUBLISH_TOGETHER = 2000
"""Chunks whose documents are written together: a commit costs as much as embedding several chunks."""


class Publisher:
    """Add the new rows, swap the manifests in one transaction, then have the rows that no manifest names swept."""

    def __init__(
        self, catalog: Catalog, collection: Collection, embed: Embed, sweep: Callable[[], object], batch: int
    ) -> None:
        """`batch` is how many strings it takes to keep the workers busy."""
        self._embed_at = max(batch, EMBED_TOGETHER)
        self._publish_at = PUBLISH_TOGETHER + self._embed_at - EMBED_TOGETHER
        self._catalog = catalog
        self._collection = collection
        self._embed = embed
        self._sweep = sweep
        self._versions: list[Version] = []
        self._chunks = 0
        self._unembedded: list[tuple[Row, str]] = []
        self._rows: list[Row] = []

    def add(self, version: Version, held: Set[str]) -> None:
        """`held` are the document's rows that the collection has already."""
        manifest, record = version.manifest, version.manifest.record
        card = Row(manifest.card_id, record.id, "card", record.access, card_text(manifest.card))
        if card.id not in held:
            self._rows.append(card)
        self._unembedded += [
            (replace(card, id=row_id, layer="chunk", text=searched_text(chunk)), chunk.indexed)
            for row_id, chunk in zip(manifest.chunk_ids, manifest.chunking.chunks, strict=True)
            if row_id not in held
        ]
        self._versions.append(version)
        self._chunks += len(manifest.chunk_ids)
        if self._chunks >= self._publish_at:
            self.flush()
        elif len(self._unembedded) >= self._embed_at:
            self._embed_waiting()

    def flush(self) -> None:
        self._embed_waiting()
        if self._rows:
            self._catalog.mark_loose(row.id for row in self._rows)
            self._collection.add(self._rows)
        with self._catalog.transaction():
            for version in self._versions:
                self._catalog.swap(version.manifest, version.provenance)
        self._rows, self._versions, self._chunks = [], [], 0
        self._sweep()

    def _embed_waiting(self) -> None:
        if self._unembedded:
            vectors = self._embed([text for _, text in self._unembedded])
            self._rows += [replace(row, vector=v) for (row, _), v in zip(self._unembedded, vectors, strict=True)]
            self._unembedded = []
