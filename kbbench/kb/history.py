"""A document's versions, and what brought each about. It holds hashes, and none of the text."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Self

from kbbench.kb.manifest import Manifest
from kbbench.kb.stored import Provenance
from kbbench.model.value import Value, digest


class State(Value):
    synced: str
    version: int
    content_hash: str
    access: tuple[str, ...]
    description: str
    """A hash of the title, date and metadata that the source gave."""
    recipe: dict[str, str]
    chunks: int

    @classmethod
    def of(cls, manifest: Manifest, provenance: Provenance) -> Self:
        record = manifest.record
        return cls(
            synced=now(),
            version=record.version,
            content_hash=record.content_hash,
            access=record.access,
            description=digest(provenance.title, provenance.published, record.metadata),
            recipe=provenance.recipe,
            chunks=len(manifest.chunk_ids),
        )

    def changes_from(self, earlier: "State") -> tuple[str, ...]:
        fields = {"source": "content_hash", "access": "access", "metadata": "description", "pipeline": "recipe"}
        return tuple(cause for cause, field in fields.items() if getattr(self, field) != getattr(earlier, field))


class Change(Value):
    synced: str
    """When, in ISO 8601."""
    version: int
    """It rises only with the source's bytes."""
    causes: tuple[str, ...]
    """`added`, or any of `source`, `access`, `metadata` and `pipeline`."""
    stages: tuple[str, ...]
    """The slots of the pipeline that changed."""
    content_hash: str
    chunks: int


def changes(states: Sequence[State]) -> list[Change]:
    return [
        Change(
            synced=state.synced,
            version=state.version,
            causes=state.changes_from(earlier) if earlier else ("added",),
            stages=tuple(slot for slot, stage in state.recipe.items() if earlier and earlier.recipe[slot] != stage),
            content_hash=state.content_hash,
            chunks=state.chunks,
        )
        for state, earlier in zip(states, [None, *states], strict=False)
    ]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
