"""From one job to a version that is ready to publish. It touches neither the catalog nor the index."""

from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from kbbench.errors import KbbenchError, MissingExtraError, ParseError, SourceError
from kbbench.kb.history import now
from kbbench.kb.listing import Listed
from kbbench.kb.manifest import Manifest
from kbbench.kb.originals import Originals
from kbbench.kb.plan import Job, has_same_stamp, recipe_of
from kbbench.kb.reading import Embed, NotCachedError, Reading
from kbbench.kb.stored import Provenance
from kbbench.model.formats import File
from kbbench.model.record import Record
from kbbench.pipeline import Pipeline
from kbbench.runners.base import Workers
from kbbench.store import default_store, derived_from


@dataclass(frozen=True)
class Version:
    manifest: Manifest
    provenance: Provenance


@dataclass(frozen=True)
class Outcome:
    """With no version, no failure and nothing put off, only the document's stamp has changed."""

    job: Job
    version: Version | None = None
    failure: str = ""
    parsed: str = ""
    """The hash of the file, if the store did not have it parsed."""
    is_put_off: bool = False
    """A dry run stopped short of its chunks."""

    @property
    def chunks(self) -> int:
        return len(self.version.manifest.chunking.chunks) if self.version else 0


class Preparer:
    def __init__(self, originals: Originals, pipeline: Pipeline, workers: Workers | None, embed: Embed) -> None:
        """With no workers it is a dry run, which keeps no original and goes only as far as is cheap."""
        self._originals = originals
        self._pipeline = pipeline
        self._workers = workers
        self._embed = embed
        self._recipe = recipe_of(pipeline)

    def prepare(self, job: Job) -> Outcome:
        """A fault of this one document is an outcome. One that all would meet, such as a full disk, is raised."""
        try:
            return self._prepare(job)
        except (SourceError, ParseError, MissingExtraError) as error:
            return Outcome(job, failure=str(error))

    def _prepare(self, job: Job) -> Outcome:
        data = self._fetch(job)
        content_hash = sha256(data).hexdigest()
        if job.is_current and job.stored and job.stored.record.content_hash == content_hash:
            return Outcome(job)
        if self._workers is not None:
            # Before anything reaches the store, so that `gc` knows of every file whose text may be there.
            self._originals.keep(content_hash, data)
        record, provenance = self._described(job, content_hash)
        reading = Reading(File(job.id, record.type, data), self._pipeline, self._workers)
        version = None
        with suppress(NotCachedError):
            version = self._version(reading, record, provenance)
        return Outcome(job, version, parsed=content_hash if reading.parsed else "", is_put_off=version is None)

    def _fetch(self, job: Job) -> bytes:
        if job.listed is None:
            assert job.stored
            return self._originals.read(job.stored.record.content_hash)
        if job.stored and has_same_stamp(job):
            with suppress(SourceError):
                return self._originals.read(job.stored.record.content_hash)
        try:
            return job.listed.entry.read()
        except KbbenchError:
            raise
        except Exception as error:  # A user's source may raise anything.
            raise SourceError(f"{job.id} cannot be read: {type(error).__name__}: {error}") from error

    def _described(self, job: Job, content_hash: str) -> tuple[Record, Provenance]:
        if job.listed is None:
            assert job.stored
            built = {"recipe": self._recipe, "row_access": job.stored.record.access}
            return job.stored.record, job.stored.provenance.model_copy(update=built)
        entry = job.listed.entry
        return _record(job.listed, content_hash, job.stored.record if job.stored else None), Provenance(
            stamp=entry.stamp,
            state=entry.state,
            title=entry.title,
            published=entry.published,
            inherits_access=entry.access is None,
            recipe=self._recipe,
            row_access=job.listed.access,
        )

    def _version(self, reading: Reading, record: Record, provenance: Provenance) -> Version:
        document, embedder = reading.document(), self._pipeline.embedder
        record = record.model_copy(
            update={
                "title": provenance.title or document.title,
                "published": provenance.published or document.date,
                "language": document.language,
            }
        )
        chunking = reading.chunking(document, record, self._embed)
        texts, limit = [chunk.indexed for chunk in chunking.chunks], embedder.limit()
        with derived_from(record.content_hash):
            default_store().claim(embedder.keys(texts, "passage"))
        # A token is at least one byte long.
        sizes = embedder.tokens().counts([text for text in texts if len(text.encode()) > limit])
        truncated = sum(size > limit for size in sizes)
        return Version(Manifest(record, document, chunking), provenance.model_copy(update={"truncated": truncated}))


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
        fetched=previous.fetched if previous and same else now(),
        access=listed.access,
        metadata=dict(entry.metadata),
    )
