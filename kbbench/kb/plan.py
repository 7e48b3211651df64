"""What a sync has to do: the sources' listings set against the catalog."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kbbench.errors import KbbenchError, SourceError
from kbbench.kb.access import Access, role_list
from kbbench.kb.catalog import Catalog, Stored
from kbbench.sources.base import Entry, Known, Source


@dataclass(frozen=True)
class Listed:
    """One document that a source holds now."""

    id: str
    source: str
    entry: Entry
    access: Access


@dataclass(frozen=True)
class Settled:
    """A source with the prefix and access list that it was given now, or else at an earlier sync."""

    source: Source
    prefix: str
    access: Access


@dataclass
class Listing:
    documents: dict[str, Listed] = field(default_factory=dict)
    gone: list[str] = field(default_factory=list)
    """Stored documents that a complete listing of their source no longer has."""
    failures: dict[str, str] = field(default_factory=dict)
    """By the key of each source that could not be listed."""


def settle(sources: Sequence[Source], catalog: Catalog) -> list[Settled]:
    settled: dict[str, Settled] = {}
    for source in sources:
        if source.key in settled and settled[source.key].source != source:
            raise KbbenchError(f"The source {source.key} is given twice, with different options.")
        prefix, access = catalog.source(source.key)
        settled[source.key] = Settled(
            source, source.prefix or prefix, access if source.access is None else role_list(source.access)
        )
    return list(settled.values())


def list_sources(sources: Sequence[Settled], stored: dict[str, Stored], catalog: Catalog) -> Listing:
    """Refuses, before anything is written, two sources that would give one id."""
    listing = Listing()
    for settled in sources:
        key = settled.source.key
        old_prefix, _ = catalog.source(key)
        own = {name: each for name, each in stored.items() if each.record.source == key}
        known = {
            name.removeprefix(old_prefix): Known(each.provenance.stamp, each.provenance.state)
            for name, each in own.items()
            if old_prefix == settled.prefix
        }
        listed = set()
        try:
            for entry in settled.source.scan(known):
                name = settled.prefix + entry.id
                if name in listing.documents:
                    raise _clash(name, listing.documents[name].source, key)
                access = settled.access if entry.access is None else role_list(entry.access)
                listing.documents[name] = Listed(name, key, entry, access)
                listed.add(name)
        except SourceError as error:
            listing.failures[key] = str(error)
        else:
            listing.gone += sorted(own.keys() - listed)
    gone = set(listing.gone)
    for name, document in listing.documents.items():
        if name in stored and stored[name].record.source != document.source and name not in gone:
            raise _clash(name, stored[name].record.source, document.source)
    listing.gone = [name for name in listing.gone if name not in listing.documents]
    return listing


def _clash(name: str, first: str, second: str) -> KbbenchError:
    return KbbenchError(
        f"Both {first} and {second} have a document with the id '{name}'. Give one of them a prefix (--prefix)."
    )
