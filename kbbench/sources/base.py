"""What every source gives to a sync."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

from pydantic import JsonValue

from kbbench.errors import ConfigError, SourceError
from kbbench.model.formats import MAX_FILE_BYTES
from kbbench.stage import Stage


@dataclass(frozen=True)
class Entry:
    """One document that a source holds now."""

    id: str
    """Its path below the source, or its canonical URL. The sync adds the source's prefix."""
    uri: str
    type: str
    """Its format, one of the values of `model.formats.FORMATS`."""
    stamp: str
    """Cheap proof of no change: while it equals the stored one, `read` is not called. Empty proves nothing."""
    read: Callable[[], bytes]
    """Raises `SourceError` if this one document cannot be had; its previous version then stays."""
    state: str = ""
    """Anything the source wants back at its next scan."""
    final_url: str | None = None
    canonical_url: str | None = None
    published: str = ""
    title: str = ""
    metadata: Mapping[str, JsonValue] = field(default_factory=dict)
    access: tuple[str, ...] | None = None
    """This document's own access list; None takes the source's."""

    @classmethod
    def failed(cls, document: str, uri: str, reason: str) -> Self:
        """A document that is there but cannot be had, so that it is reported and not removed."""

        def read() -> bytes:
            raise SourceError(reason)

        return cls(document, uri, "text", "", read)


@dataclass(frozen=True)
class Known:
    """What the last sync stored of an entry."""

    stamp: str
    state: str


class Source(Stage):
    kind = "source"

    prefix: str = ""
    """Put before each document's id, to keep apart two sources that would give the same one."""
    access: tuple[str, ...] | None = None
    """The roles that may read its documents. Left out, it keeps what an earlier sync set; empty makes them public."""

    @property
    @abstractmethod
    def key(self) -> str:
        """What makes this the same source from one sync to the next, such as its absolute path."""

    @abstractmethod
    def scan(self, known: Mapping[str, Known]) -> Iterator[Entry]:
        """Every document in the source. Raises `SourceError` if the listing is incomplete, so nothing is removed."""


def is_ignored(name: str) -> bool:
    """Hidden files, Office's lock files and the folder that macOS adds to an archive are not documents."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def check_size(name: str, size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise SourceError(f"{name} is larger than the limit of {limit:,} bytes for one document.")


def refuse_credentials(url: str) -> None:
    """A source's URL is stored and shown in citations, so it may hold no secret. The error does not repeat it."""
    # A key may hold a slash, which would end the host for a URL parser.
    if re.search(r"://[^/:@]*:(?!\d*/)[^@]*@|^https?://[^/?#]*@", url, re.IGNORECASE):
        raise ConfigError(
            "A source's URL may not hold a password or key, since it is stored and cited. "
            "Give credentials in the environment, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
