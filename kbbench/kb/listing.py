"""What the sources hold now, under the ids and access lists that a base gives their documents."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kbbench.errors import KbbenchError, SourceError
from kbbench.kb.access import Access, role_list
from kbbench.kb.stored import SourceSettings, Stored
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
    source: Source
    settings: SourceSettings
    """Those that it was given now, or else at an earlier sync."""
    earlier: SourceSettings | None


@dataclass
class Listing:
    documents: dict[str, Listed] = field(default_factory=dict)
    gone: list[str] = field(default_factory=list)
    """Stored documents that a complete listing of their source no longer has."""
    failures: dict[str, str] = field(default_factory=dict)
    """By the key of each source that could not be listed."""


def settle(sources: Sequence[Source], remembered: Mapping[str, SourceSettings]) -> dict[str, Settled]:
    settled: dict[str, Settled] = {}
    for source in sources:
        if source.key in settled and settled[source.key].source != source:
            raise KbbenchError(f"The source {source.key} is given twice, with different options.")
        earlier = remembered.get(source.key, SourceSettings())
        access = earlier.access if source.access is None else role_list(source.access)
        settings = SourceSettings(source.prefix or earlier.prefix, access)
        settled[source.key] = Settled(source, settings, remembered.get(source.key))
    return settled


def list_sources(sources: Mapping[str, Settled], stored: Mapping[str, Stored]) -> Listing:
    """Refuses two sources that would give one id, and new sources of which nothing at all can be listed."""
    listing = Listing()
    held: dict[str, dict[str, Stored]] = defaultdict(dict)
    for name, each in stored.items():
        held[each.record.source][name] = each
    gone: set[str] = set()
    for key, settled in sources.items():
        own = held[key]
        listed = set()
        try:
            for document in _scan(key, settled, own):
                if document.id in listing.documents:
                    raise _clash(document.id, listing.documents[document.id].source, key)
                listing.documents[document.id] = document
                listed.add(document.id)
        except SourceError as error:
            listing.failures[key] = str(error)
        else:
            gone |= own.keys() - listed
    if sources and not listing.documents and all(key in listing.failures and not held[key] for key in sources):
        raise SourceError(" ".join(listing.failures.values()))
    for name, document in listing.documents.items():
        if name in stored and stored[name].record.source != document.source and name not in gone:
            remedy = " If one has moved to the other's place, use `kbbench relocate`; to drop one, `kbbench forget`."
            raise _clash(name, stored[name].record.source, document.source, remedy)
    _refuse_exposure(sources, listing, stored)
    listing.gone = sorted(gone - listing.documents.keys())
    return listing


def _scan(key: str, settled: Settled, own: Mapping[str, Stored]) -> Iterator[Listed]:
    prefix, access = settled.settings.prefix, settled.settings.access
    known = {
        name.removeprefix(prefix): Known(each.provenance.stamp, each.provenance.state)
        for name, each in own.items()
        if name.startswith(prefix) and settled.earlier and settled.earlier.prefix == prefix
    }
    for entry in settled.source.scan(known):
        yield Listed(prefix + entry.id, key, entry, access if entry.access is None else role_list(entry.access))


def _refuse_exposure(sources: Mapping[str, Settled], listing: Listing, stored: Mapping[str, Stored]) -> None:
    """A subfolder of a restricted source, or the folder above it, is a new source. It is not public by default."""
    unstated = {key for key, each in sources.items() if each.earlier is None and each.source.access is None}
    if not unstated:
        return
    restricted = {each.record.uri: each.record.source for each in stored.values() if each.record.access}
    restricted |= {each.entry.uri: each.source for each in listing.documents.values() if each.access}
    for document in listing.documents.values():
        other = restricted.get(document.entry.uri, document.source)
        if document.source in unstated and document.entry.access is None and other != document.source:
            raise KbbenchError(
                f"{document.source} would make {document.entry.uri} public, which {other} restricts. "
                "Say who may read the new source, with --access or --public."
            )


def _clash(name: str, first: str, second: str, remedy: str = "") -> KbbenchError:
    return KbbenchError(
        f"Both {first} and {second} have a document with the id '{name}'. Give one of them a prefix (--prefix).{remedy}"
    )
