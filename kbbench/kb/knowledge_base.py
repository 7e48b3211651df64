"""A folder of documents made searchable by one pipeline."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from kbbench.errors import KbbenchError
from kbbench.indexes.base import Collection, Index
from kbbench.kb import search
from kbbench.kb.access import role_list
from kbbench.kb.catalog import FILE_NAME, Catalog, open_catalog
from kbbench.kb.filters import Filters
from kbbench.kb.originals import Originals
from kbbench.kb.sync import Sync, SyncReport
from kbbench.kb.view import View
from kbbench.kb.visible import Visible
from kbbench.model.chunk import Chunking
from kbbench.model.document import Document
from kbbench.model.passage import Answer, Passage
from kbbench.model.record import Record
from kbbench.model.value import digest
from kbbench.pipeline import INGEST_SLOTS, Pipeline
from kbbench.sources.base import Source
from kbbench.sources.resolve import as_source

Roles = Iterable[str] | str
SourceLike = Source | str | Path


class KnowledgeBase:
    """Every read takes the caller's roles. With none, only public documents exist."""

    def __init__(self, folder: str | Path, pipeline: Pipeline | None = None) -> None:
        """With no pipeline, a base has the one that it was last synced with, and a new one has `structural`."""
        self.folder = Path(folder).expanduser().absolute()
        self._pipeline = pipeline
        self._stored_pipeline: tuple[str, Pipeline] | None = None
        self._collections: dict[str, Collection] = {}

    @property
    def pipeline(self) -> Pipeline:
        if self._pipeline is not None:
            return self._pipeline
        if not (self.folder / FILE_NAME).exists():
            return Pipeline.default()
        with open_catalog(self.folder) as catalog:
            return self._synced_pipeline(catalog) or Pipeline.default()

    def sync(self, sources: SourceLike | Sequence[SourceLike], wait: float = 0) -> SyncReport:
        """Match these sources and leave the others alone. `wait` is the seconds to wait for another writer."""
        given = [as_source(each) for each in ([sources] if isinstance(sources, SourceLike) else sources)]
        with self._writing(wait) as catalog:
            pipeline, previous = self.pipeline, self._synced_pipeline(catalog)
            if previous is None:
                catalog.set(id=uuid4().hex, pipeline=pipeline.model_dump_json())
            # The base's id keeps its collection apart from those of other bases on one server.
            key = digest(catalog.setting("id"), pipeline.embedder.fingerprint(), pipeline.index.model_dump())
            name, current = f"index_{key[:24]}", catalog.setting("collection")
            if current is None:
                catalog.set(collection=name)
            elif current != name:
                # A switch that was cut short may have left rows that nothing lists.
                self._drop(name, pipeline.index)
            with pipeline.runner.start() as workers:
                report = Sync(self.folder, catalog, pipeline, workers).run(
                    given, self._open(name, pipeline.index), name
                )
            if previous and current and current != name:
                self._drop(current, previous.index)
            return report

    def search(
        self, query: str, roles: Roles = (), filters: Filters | None = None, k: int | None = None
    ) -> list[Passage]:
        """The best passages within the hydrator's `k` and budget, or the best `k` whatever their size."""
        return self.fit(self.ranking(query, roles, filters), k)

    def ranking(self, query: str, roles: Roles = (), filters: Filters | None = None) -> Iterator[Passage]:
        """The same passages as `search`, lazily and before anything cuts the list."""
        with self.reading(roles) as visible:
            synced = self._synced_pipeline(visible.catalog)
            name = visible.catalog.setting("collection")
            if synced is None or name is None:
                return
            pipeline = self._pipeline or synced
            for slot in INGEST_SLOTS:
                if (ours := getattr(pipeline, slot)) != (theirs := getattr(synced, slot)) and not (
                    ours and theirs and ours.model_dump() == theirs.model_dump()
                ):
                    raise KbbenchError(
                        f"{self.folder} was built with another {slot}. Sync it with this pipeline first."
                    )
            view = View(visible, self._open(name, pipeline.index), pipeline, filters)
            yield from search.ranking(query, view, pipeline)

    def fit(self, passages: Iterable[Passage], k: int | None = None) -> list[Passage]:
        """What `search` keeps of a ranking."""
        if k is not None and k < 1:
            raise KbbenchError(f"k must be 1 or more, not {k}.")
        return search.fit(passages, self.pipeline.hydrator) if k is None else list(islice(passages, k))

    def ask(self, question: str, roles: Roles = (), filters: Filters | None = None) -> Answer:
        return self.pipeline.answerer.answer(question, self.search(question, roles, filters))

    def records(self, roles: Roles = (), filters: Filters | None = None) -> list[Record]:
        with self.reading(roles) as visible:
            return visible.records(filters)

    def record(self, document: str, roles: Roles = ()) -> Record:
        with self.reading(roles) as visible:
            return visible.record(document)

    def document(self, document: str, roles: Roles = ()) -> Document:
        with self.reading(roles) as visible:
            return visible.catalog.document(visible.record(document).id)

    def chunking(self, document: str, roles: Roles = ()) -> Chunking:
        with self.reading(roles) as visible:
            return visible.catalog.chunking(visible.record(document).id)

    def original(self, document: str, roles: Roles = ()) -> bytes:
        return Originals(self.folder).read(self.record(document, roles).content_hash)

    @contextmanager
    def reading(self, roles: Roles = ()) -> Iterator[Visible]:
        """One moment of the base, which no sync changes, as these roles see it."""
        if not (self.folder / FILE_NAME).exists():
            raise KbbenchError(f"There is no knowledge base in {self.folder}. Make one with `kbbench sync`.")
        with open_catalog(self.folder) as catalog, catalog.transaction():
            yield Visible(catalog, role_list(roles))

    @contextmanager
    def _writing(self, wait: float) -> Iterator[Catalog]:
        # It holds the text of documents whatever their access lists.
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock = FileLock(self.folder / "writer.lock")
        try:
            lock.acquire(timeout=wait)
        except Timeout:
            raise KbbenchError(
                f"Another process is writing to {self.folder}. Try again when it has finished."
            ) from None
        try:
            with open_catalog(self.folder) as catalog:
                yield catalog
        finally:
            lock.release()

    def _synced_pipeline(self, catalog: Catalog) -> Pipeline | None:
        text = catalog.setting("pipeline")
        if text is None:
            return None
        if self._stored_pipeline is None or self._stored_pipeline[0] != text:
            self._stored_pipeline = text, Pipeline.from_mapping(json.loads(text), f"The pipeline of {self.folder}")
        return self._stored_pipeline[1]

    def _open(self, name: str, index: Index) -> Collection:
        if name not in self._collections:
            self._collections[name] = index.open(name, self.folder)
        return self._collections[name]

    def _drop(self, name: str, index: Index) -> None:
        self._open(name, index).drop()
        del self._collections[name]
