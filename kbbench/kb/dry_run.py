"""What a sync would do, from the same plan. It changes no base, parses nothing and calls no model."""

from collections.abc import Sequence
from pathlib import Path

from kbbench.embedders.base import Role, Vectors
from kbbench.kb.catalog import Catalog
from kbbench.kb.indexing import Indexing
from kbbench.kb.listing import list_sources, settle
from kbbench.kb.originals import Originals
from kbbench.kb.plan import inherited_access, plan, recipe_of, revoked
from kbbench.kb.preparation import Preparer
from kbbench.kb.reading import NotCachedError
from kbbench.kb.report import SyncReport
from kbbench.kb.sync import with_previous_version
from kbbench.kb.tally import Tally
from kbbench.pipeline import Pipeline
from kbbench.progress import progress
from kbbench.sources.base import Source
from kbbench.store import default_store


def rehearse(
    folder: Path, catalog: Catalog | None, pipeline: Pipeline, sources: Sequence[Source], rebuild: bool
) -> SyncReport:
    """A base that does not exist yet has no catalog."""
    stored, embedder, originals = catalog.stored() if catalog else {}, pipeline.embedder, Originals(folder)
    settled = settle(sources, catalog.sources() if catalog else {})
    stored |= revoked(inherited_access(settled, stored), stored)
    listing = list_sources(settled, stored)
    stored |= revoked({name: listed.access for name, listed in listing.documents.items()}, stored)
    for name in listing.gone:
        del stored[name]
    switching = rebuild or not (catalog and Indexing(folder, catalog).suited_to(pipeline))
    planned = plan(listing, stored, None if switching else recipe_of(pipeline), originals.names())

    tally = Tally(stored, listing.gone, listing.failures)
    preparer = Preparer(originals, pipeline, None, lambda texts: embedder.embed(texts, "passage", _refuse))
    uncached: set[str] = set()
    with progress("Planning", len(planned.jobs)) as advance:
        for job in planned.jobs:
            outcome = preparer.prepare(job)
            outcome = with_previous_version(outcome, catalog, switching) if catalog else outcome
            held = catalog.row_ids(job.id) if catalog and not switching else frozenset()
            if outcome.version:
                rows = zip(outcome.version.manifest.chunk_ids, outcome.version.manifest.chunking.chunks, strict=True)
                keys = set(embedder.keys([chunk.indexed for row_id, chunk in rows if row_id not in held], "passage"))
                uncached |= keys - default_store().get_many(keys).keys()
            tally.note(outcome, held)
            advance(1)
    tally.unchanged += len(planned.unchanged)
    tally.embedded = len(uncached)
    return tally.report(embedder.fingerprint(), dry_run=True)


def _refuse(texts: Sequence[str], role: Role) -> Vectors:
    raise NotCachedError
