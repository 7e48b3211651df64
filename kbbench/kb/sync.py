"""The one operation: make this knowledge base match these sources under this pipeline."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from kbbench.indexes.base import Collection
from kbbench.kb.access import Access, narrowed
from kbbench.kb.catalog import Catalog
from kbbench.kb.embedding import Embedding
from kbbench.kb.indexing import Indexing
from kbbench.kb.listing import Listing, Settled, list_sources, settle
from kbbench.kb.lookahead import ahead
from kbbench.kb.originals import Originals
from kbbench.kb.plan import Job, inherited_access, plan, recipe_of, restamped, revoked
from kbbench.kb.preparation import Outcome, Preparer, Version
from kbbench.kb.publisher import Publisher
from kbbench.kb.report import SyncReport
from kbbench.kb.stored import SourceSettings
from kbbench.kb.tally import Tally
from kbbench.pipeline import Pipeline
from kbbench.progress import progress
from kbbench.sources.base import Source

CHUNKS_AHEAD = 4000
"""How far parsing may run ahead of the embedder."""
READER_SECONDS = 5.0
"""How long a sync waits for searches under way before it leaves their rows for the next one to delete."""


class Sync:
    """The caller holds the writer's lock."""

    def __init__(self, folder: Path, catalog: Catalog, pipeline: Pipeline) -> None:
        self._catalog = catalog
        self._pipeline = pipeline
        self._originals = Originals(folder)
        self._indexing = Indexing(folder, catalog)
        self._stored = catalog.stored()

    def run(self, sources: Sequence[Source], rebuild: bool, first_listing: Listing | None) -> SyncReport:
        """`first_listing` was made before the base existed."""
        catalog, indexing, pipeline = self._catalog, self._indexing, self._pipeline
        listing = self._list(settle(sources, catalog.sources()), None if catalog.sources() else first_listing)
        indexing.reconnect(pipeline)
        indexing.drop_others(wait=0)
        suited = None if rebuild else indexing.suited_to(pipeline)
        target = suited or indexing.begin(pipeline)
        # Readers go on with the old collection until the new one is complete. An empty base has nothing to hold back.
        switching = suited is None and bool(self._stored)
        if suited is None and not switching:
            indexing.switch(target.name, pipeline)

        planned = plan(listing, self._stored, None if switching else recipe_of(pipeline), self._originals.names())
        tally = Tally(self._stored, listing.gone, listing.failures)
        tally.unchanged = len(planned.unchanged)
        with catalog.transaction() if switching else nullcontext():
            restamp = self._publish(planned.jobs, target.collection, switching, tally) if planned.jobs else []
            self._restamp([*planned.unchanged, *restamp])
            if switching:
                indexing.switch(target.name, pipeline)
            elif catalog.setting("pipeline") != pipeline.model_dump_json():
                catalog.set(pipeline=pipeline.model_dump_json())
        indexing.sweep(target.collection, READER_SECONDS)
        indexing.drop_others(READER_SECONDS)
        return tally.report(pipeline.embedder.fingerprint())

    def _list(self, sources: Mapping[str, Settled], listing: Listing | None) -> Listing:
        """Revocations and removals are committed here, so that they wait for neither a crawl nor a parse."""
        catalog = self._catalog
        with catalog.transaction():
            for key, each in sources.items():
                # Were this sync cut short, one without --access would otherwise bring the wider list back.
                earlier = each.earlier or SourceSettings()
                if narrowed(earlier.access, each.settings.access) != earlier.access:
                    catalog.set_source(key, replace(earlier, access=each.settings.access))
            self._revoke(inherited_access(sources, self._stored))
        listing = listing or list_sources(sources, self._stored)
        listed_from = {listed.source for listed in listing.documents.values()}
        with catalog.transaction():
            for key, each in sources.items():
                # A path that was mistyped is not remembered as a source.
                if each.settings != each.earlier and (
                    each.earlier or key not in listing.failures or key in listed_from
                ):
                    catalog.set_source(key, each.settings)
            self._revoke({name: listed.access for name, listed in listing.documents.items()})
            for name in listing.gone:
                catalog.remove(name)
                del self._stored[name]
        return listing

    def _revoke(self, access: Mapping[str, Access]) -> None:
        for name, stored in revoked(access, self._stored).items():
            self._catalog.update(stored.record, stored.provenance)
            self._stored[name] = stored

    def _publish(self, jobs: list[Job], collection: Collection, switching: bool, tally: Tally) -> list[Job]:
        """Returns the jobs that turned out to need no new version."""
        catalog, unchanged = self._catalog, []
        with (
            self._pipeline.runner.start() as workers,
            progress("Syncing documents", len(jobs)) as advance,
            progress("Strings embedded") as count,
        ):
            embed = Embedding(self._pipeline.embedder, workers, count)
            sweep = (lambda: None) if switching else partial(self._indexing.sweep, collection, wait=0)
            publisher = Publisher(catalog, collection, embed, sweep, workers.batch)
            prepare = Preparer(self._originals, self._pipeline, workers, embed).prepare
            budget = max(CHUNKS_AHEAD, 2 * workers.batch)
            with closing(ahead(prepare, jobs, workers.width, lambda each: each.chunks, budget)) as outcomes:
                for outcome in outcomes:
                    outcome = with_previous_version(outcome, catalog, switching)
                    held = frozenset() if switching or not outcome.version else catalog.row_ids(outcome.job.id)
                    if outcome.version:
                        publisher.add(outcome.version, held)
                    elif not outcome.failure:
                        unchanged.append(outcome.job)
                    tally.note(outcome, held)
                    advance(1)
            publisher.flush()
        tally.embedded = embed.count
        return unchanged

    def _restamp(self, jobs: Iterable[Job]) -> None:
        with self._catalog.transaction():
            for job in jobs:
                if job.listed and job.stored and (provenance := restamped(job.listed, job.stored.provenance)):
                    self._catalog.update(job.stored.record, provenance)


def with_previous_version(outcome: Outcome, catalog: Catalog, switching: bool) -> Outcome:
    """A document that failed keeps what it had. That needs rows in a new collection, or under a narrowed list."""
    stored = outcome.job.stored
    if outcome.failure and stored and (switching or stored.provenance.row_access != stored.record.access):
        provenance = stored.provenance.model_copy(update={"row_access": stored.record.access})
        return replace(outcome, version=Version(catalog.manifest(stored.record), provenance))
    return outcome
