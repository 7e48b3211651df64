"""What a sync has to do: the sources' listings set against what is stored."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from kbbench.kb.access import Access, narrowed
from kbbench.kb.listing import Listed, Listing, Settled
from kbbench.kb.stored import Provenance, Stored
from kbbench.model.value import digest
from kbbench.pipeline import INGEST_SLOTS, Pipeline

RECIPE_DIGITS = 16


@dataclass(frozen=True)
class Job:
    """A document that may need a new version: one that is listed, or one of another source that is out of date."""

    id: str
    listed: Listed | None
    stored: Stored | None
    is_current: bool
    """Only a change of its bytes would call for a new version."""


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    unchanged: list[Job] = field(default_factory=list)
    """Those whose stamps prove it."""


def recipe_of(pipeline: Pipeline) -> dict[str, str]:
    return {
        slot: stage.fingerprint()[:RECIPE_DIGITS] if (stage := getattr(pipeline, slot)) else "" for slot in INGEST_SLOTS
    }


def plan(listing: Listing, stored: Mapping[str, Stored], recipe: Mapping[str, str] | None, originals: Set[str]) -> Plan:
    """With no recipe, no stored document counts as current."""
    planned = Plan()
    for name in sorted(listing.documents.keys() | stored.keys()):
        listed, held = listing.documents.get(name), stored.get(name)
        is_current = (
            held is not None
            and held.provenance.recipe == recipe
            and held.provenance.row_access == held.record.access
            and (listed is None or (held.record.content_hash in originals and _same_description(listed, held)))
        )
        job = Job(name, listed, held, is_current)
        if not is_current or (listed and not has_same_stamp(job)):
            planned.jobs.append(job)
        elif listed:
            planned.unchanged.append(job)
    return planned


def inherited_access(sources: Mapping[str, Settled], stored: Mapping[str, Stored]) -> dict[str, Access]:
    """What is known of documents' new access lists before any source is listed."""
    return {
        name: sources[each.record.source].settings.access
        for name, each in stored.items()
        if each.provenance.inherits_access and each.record.source in sources
    }


def revoked(access: Mapping[str, Access], stored: Mapping[str, Stored]) -> dict[str, Stored]:
    """The stored documents that lose readers to their new lists, as they are once they have."""
    changed = {}
    for name in access.keys() & stored.keys():
        each = stored[name]
        if (left := narrowed(each.record.access, access[name])) != each.record.access:
            record = each.record.model_copy(update={"access": left})
            changed[name] = Stored(record, each.hash, each.chunks, each.provenance)
    return changed


def has_same_stamp(job: Job) -> bool:
    if job.listed is None or job.stored is None or not job.listed.entry.stamp:
        return False
    return (job.listed.entry.stamp, job.listed.source) == (job.stored.provenance.stamp, job.stored.record.source)


def restamped(listed: Listed, provenance: Provenance) -> Provenance | None:
    """What to remember of a document that needs no new version, if it is not what is stored."""
    entry = listed.entry
    seen = {"stamp": entry.stamp, "state": entry.state, "inherits_access": entry.access is None}
    return None if seen.items() <= vars(provenance).items() else provenance.model_copy(update=seen)


def _same_description(listed: Listed, stored: Stored) -> bool:
    entry, record = listed.entry, stored.record
    return (
        (listed.source, listed.access, entry.type) == (record.source, record.access, record.type)
        and (entry.uri, entry.final_url, entry.canonical_url) == (record.uri, record.final_url, record.canonical_url)
        and (entry.title, entry.published) == (stored.provenance.title, stored.provenance.published)
        # To `==`, 1 and 1.0 and true are one value; to a header or a filter they are not.
        and (not (entry.metadata or record.metadata) or digest(dict(entry.metadata)) == digest(record.metadata))
    )
