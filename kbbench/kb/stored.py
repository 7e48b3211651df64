"""What a base remembers from one sync to the next."""

from dataclasses import dataclass

from kbbench.kb.access import Access
from kbbench.model.record import Record
from kbbench.model.value import Value


@dataclass(frozen=True)
class SourceSettings:
    """A source keeps these until a sync gives it others."""

    prefix: str = ""
    access: Access = ()


class Provenance(Value):
    """How a stored version came about, which is what the next sync compares."""

    stamp: str
    state: str
    title: str
    published: str
    """These two as the source gave them; the record falls back on what the document says."""
    inherits_access: bool
    recipe: dict[str, str]
    """The fingerprint of each stage that built it, by slot."""
    row_access: Access
    """The list on its index rows. A revocation narrows the record's at once, and the rows follow."""
    truncated: int = 0
    """Chunks longer than the embedder reads."""


@dataclass(frozen=True)
class Stored:
    record: Record
    hash: str
    chunks: int
    provenance: Provenance
