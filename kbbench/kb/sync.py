"""The one operation: make this knowledge base match these sources under this pipeline."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from pydantic import Field

from kbbench.embedders.base import Role, Vectors
from kbbench.errors import MissingExtraError, ParseError, SourceError
from kbbench.indexes.base import Collection
from kbbench.kb.access import Access, narrowed
from kbbench.kb.catalog import Catalog, Provenance, Stored
from kbbench.kb.manifest import Manifest, merkle_root
from kbbench.kb.originals import Originals
from kbbench.kb.plan import Listed, Listing, list_sources, settle
from kbbench.kb.publisher import Publisher
from kbbench.kb.reading import Reading
from kbbench.model.formats import File
from kbbench.model.record import Record
from kbbench.model.value import Value
from kbbench.pipeline import Pipeline
from kbbench.progress import progress
from kbbench.runners.base import Workers
from kbbench.sources.base import Source


class SyncReport(Value):
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    failures: dict[str, str] = Field(default_factory=dict)
    """The cause, by the id of each document and the key of each source that could not be read."""
    embedded: int = 0
    """Strings sent to the model."""
    written: int = 0
    """Rows added to the index."""
    chunks: int = 0
    """In the whole base."""
    truncated: int = 0
    """Of those, how many are longer than the embedder reads."""
    root: str = ""

    @property
    def failed(self) -> int:
        return len(self.failures)


@dataclass(frozen=True)
class _Job:
    """A document that may need a new version: one that is listed, or one of another source under a new pipeline."""

    id: str
    listed: Listed | None
    stored: Stored | None


class Sync:
    def __init__(self, folder: Path, catalog: Catalog, pipeline: Pipeline, workers: Workers) -> None:
        self._catalog = catalog
        self._pipeline = pipeline
        self._workers = workers
        self._originals = Originals(folder)
        self._recipe = pipeline.ingest_fingerprint()
        self._stored = catalog.stored()
        self._counts = dict.fromkeys(("added", "changed", "unchanged", "embedded"), 0)
        self._failures: dict[str, str] = {}
        self._embedding = threading.Lock()

    def run(self, sources: Sequence[Source], collection: Collection, name: str) -> SyncReport:
        """`name` is the collection's. Where it is not the current one, readers see nothing of it until the end."""
        catalog = self._catalog
        settled = settle(sources, catalog)
        # A revocation waits neither for a crawl nor for a parse.
        inherited = {each.source.key: each.access for each in settled}
        self._narrow(
            {
                document: inherited[each.record.source]
                for document, each in self._stored.items()
                if each.provenance.inherits_access and each.record.source in inherited
            }
        )
        listing = list_sources(settled, self._stored, catalog)
        with catalog.transaction():
            for each in settled:
                catalog.set_source(each.source.key, each.prefix, each.access)
            self._narrow({document: listed.access for document, listed in listing.documents.items()})
            for document in listing.gone:
                catalog.remove(document)
                del self._stored[document]
        self._failures |= listing.failures

        switching = catalog.setting("collection") != name
        publisher = Publisher(catalog, collection, is_new=switching)
        with catalog.transaction() if switching else nullcontext():
            publisher.sweep()
            self._publish(self._jobs(listing, switching), publisher, switching)
            catalog.set(collection=name, pipeline=self._pipeline.model_dump_json())
        final = catalog.stored() if publisher.written or self._counts["changed"] else self._stored
        return SyncReport(
            added=self._counts["added"],
            changed=self._counts["changed"],
            unchanged=self._counts["unchanged"],
            embedded=self._counts["embedded"],
            removed=len(listing.gone),
            failures=self._failures,
            written=publisher.written,
            chunks=sum(each.chunks for each in final.values()),
            truncated=sum(each.provenance.truncated for each in final.values()),
            root=merkle_root(each.hash for each in final.values()),
        )

    def _narrow(self, access: dict[str, Access]) -> None:
        with self._catalog.transaction():
            for document in access.keys() & self._stored.keys():
                stored = self._stored[document]
                left = narrowed(stored.record.access, access[document])
                if left != stored.record.access:
                    # With no recipe, the document is built again even if this sync is cut short.
                    record = stored.record.model_copy(update={"access": left})
                    self._stored[document] = replace(
                        stored, record=record, provenance=replace(stored.provenance, recipe="")
                    )
                    self._catalog.update(record, self._stored[document].provenance)

    def _jobs(self, listing: Listing, switching: bool) -> list[_Job]:
        jobs = []
        with self._catalog.transaction():
            for document in sorted(listing.documents.keys() | self._stored.keys()):
                listed, stored = listing.documents.get(document), self._stored.get(document)
                if stored and switching:
                    stored = replace(stored, provenance=replace(stored.provenance, recipe=""))
                if (
                    stored is None
                    or stored.provenance.recipe != self._recipe
                    or (listed and not (_same_stamp(listed, stored) and _same_description(listed, stored)))
                ):
                    jobs.append(_Job(document, listed, stored))
                elif listed:
                    self._counts["unchanged"] += 1
                    self._refresh(listed, stored)
        return jobs

    def _refresh(self, listed: Listed, stored: Stored) -> None:
        entry = listed.entry
        provenance = replace(
            stored.provenance, stamp=entry.stamp, state=entry.state, inherits_access=entry.access is None
        )
        if provenance != stored.provenance:
            self._catalog.update(stored.record, provenance)

    def _publish(self, jobs: list[_Job], publisher: Publisher, switching: bool) -> None:
        with progress("Syncing documents", len(jobs)) as advance:
            for job, future in self._prepared(jobs):
                try:
                    version = future.result()
                except (SourceError, ParseError, MissingExtraError) as error:
                    self._failures[job.id] = str(error)
                    self._keep(job.stored, publisher, switching)
                else:
                    if version is not None:
                        publisher.add(*version, self._embed)
                        same = job.stored is not None and job.stored.hash == version[0].hash
                        self._counts["added" if job.stored is None else "unchanged" if same else "changed"] += 1
                    elif job.listed and job.stored:
                        self._counts["unchanged"] += 1
                        self._refresh(job.listed, job.stored)
                advance(1)
            publisher.flush()

    def _keep(self, stored: Stored | None, publisher: Publisher, switching: bool) -> None:
        """A document that failed keeps its previous version, under its narrowed access and in the new collection."""
        if stored is not None:
            name = stored.record.id
            manifest = Manifest(stored.record, self._catalog.document(name), self._catalog.chunking(name))
            if switching or manifest.hash != stored.hash:
                publisher.add(manifest, stored.provenance, self._embed)

    def _prepared(self, jobs: list[_Job]) -> Iterator[tuple[_Job, Future[tuple[Manifest, Provenance] | None]]]:
        """In order, a few ahead of the embedder: that overlaps the two and bounds memory."""
        pool = ThreadPoolExecutor(self._workers.width)
        ahead: deque[tuple[_Job, Future[tuple[Manifest, Provenance] | None]]] = deque()
        try:
            for job in jobs:
                ahead.append((job, pool.submit(self._prepare, job)))
                if len(ahead) > 2 * self._workers.width:
                    yield ahead.popleft()
            yield from ahead
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _prepare(self, job: _Job) -> tuple[Manifest, Provenance] | None:
        """A document's new version, or None where only its stamp has changed."""
        listed, stored = job.listed, job.stored
        if listed is None:
            assert stored is not None
            data, record, provenance = (
                self._originals.read(stored.record.content_hash),
                stored.record,
                stored.provenance,
            )
        else:
            entry = listed.entry
            data = (
                self._originals.read(stored.record.content_hash)
                if stored and _same_stamp(listed, stored)
                else entry.read()
            )
            record = _record(listed, sha256(data).hexdigest(), stored.record if stored else None)
            provenance = Provenance(entry.stamp, entry.state, "", entry.title, entry.published, entry.access is None, 0)
            if (
                stored
                and stored.provenance.recipe == self._recipe
                and stored.record.content_hash == record.content_hash
                and _same_description(listed, stored)
            ):
                return None
        reading = Reading(self._pipeline, self._workers)
        document = reading.document(File(job.id, record.type, data))
        record = record.model_copy(
            update={
                "title": provenance.title or document.title,
                "published": provenance.published or document.date,
                "language": document.language,
            }
        )
        chunking = reading.chunking(document, record, self._embed)
        self._originals.keep(record.content_hash, data)
        embedder = self._pipeline.embedder
        limit = embedder.limit()
        # A token is at least one byte long.
        sizes = embedder.tokens().counts([c.indexed for c in chunking.chunks if len(c.indexed.encode()) > limit])
        truncated = sum(size > limit for size in sizes)
        return Manifest(record, document, chunking), replace(provenance, recipe=self._recipe, truncated=truncated)

    def _embed(self, texts: Sequence[str]) -> Vectors:
        def encode(batch: Sequence[str], role: Role) -> Vectors:
            vectors = self._workers.encode(self._pipeline.embedder, batch, role)
            self._counts["embedded"] += len(batch)
            advance(len(batch))
            return vectors

        with self._embedding, progress("Embedding chunks", len(texts)) as advance:
            return self._pipeline.embedder.embed(texts, "passage", encode)


def _same_stamp(listed: Listed, stored: Stored) -> bool:
    return bool(listed.entry.stamp) and (listed.entry.stamp, listed.source) == (
        stored.provenance.stamp,
        stored.record.source,
    )


def _same_description(listed: Listed, stored: Stored) -> bool:
    entry, record = listed.entry, stored.record
    return (
        (listed.source, listed.access, entry.type, entry.metadata)
        == (record.source, record.access, record.type, record.metadata)
        and (entry.uri, entry.final_url, entry.canonical_url) == (record.uri, record.final_url, record.canonical_url)
        and (entry.title, entry.published) == (stored.provenance.title, stored.provenance.published)
    )


def _record(listed: Listed, content_hash: str, previous: Record | None) -> Record:
    entry = listed.entry
    same = previous is not None and previous.content_hash == content_hash
    return Record(
        id=listed.id,
        source=listed.source,
        type=entry.type,
        uri=entry.uri,
        final_url=entry.final_url,
        canonical_url=entry.canonical_url,
        content_hash=content_hash,
        version=previous.version + (not same) if previous else 1,
        fetched=previous.fetched if previous and same else datetime.now(UTC).isoformat(timespec="seconds"),
        access=listed.access,
        metadata=dict(entry.metadata),
    )
