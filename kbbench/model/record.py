"""The one record that a knowledge base keeps of a document, whatever its source."""

from pydantic import Field, JsonValue

from kbbench.model.value import Value


class Record(Value):
    id: str
    source: str
    """The key of the source that it came from."""
    type: str
    """Its format: `pdf`, `html`, `markdown`, `text` or `docx`."""
    uri: str
    final_url: str | None = None
    canonical_url: str | None = None
    title: str = ""
    content_hash: str
    """SHA-256 of the original bytes."""
    version: int = 1
    fetched: str
    """When this version was read, in ISO 8601."""
    published: str = ""
    language: str = ""
    access: tuple[str, ...] = ()
    """Any one of these roles may read it; with none it is public."""
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
