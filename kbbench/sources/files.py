"""An explicit list of files, each with its own id, title, metadata and access list."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import Field, JsonValue, field_validator

from kbbench.errors import SourceError
from kbbench.model.value import Value
from kbbench.sources.base import Entry, Known, Source
from kbbench.sources.local import file_entry


class ListedFile(Value):
    id: str = Field(min_length=1)
    path: str | None = None
    """Relative to the source's root. Left out, it is the id."""
    title: str = ""
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    access: tuple[str, ...] | None = None
    """The roles that may read it. Left out, it takes the source's."""


class Files(Source):
    """The files that a list names, as in a data set. A missing file fails only that document."""

    name = "files"

    root: Path
    """The folder that the documents' paths start from."""
    documents: tuple[ListedFile, ...]
    """Each has an `id`, and may have a `path`, `title`, `metadata` and `access`."""

    @field_validator("root")
    @classmethod
    def _absolute(cls, root: Path) -> Path:
        return root.expanduser().resolve()

    @field_validator("documents")
    @classmethod
    def _distinct(cls, documents: tuple[ListedFile, ...]) -> tuple[ListedFile, ...]:
        if repeated := [name for name, count in Counter(each.id for each in documents).items() if count > 1]:
            raise ValueError(f"the id '{repeated[0]}' is given to more than one document")
        return documents

    @property
    def key(self) -> str:
        return f"files:{self.root}"

    def scan(self, known: Mapping[str, Known]) -> Iterator[Entry]:
        if not self.root.is_dir():
            raise SourceError(f"There is no folder {self.root}.")
        for listed in self.documents:
            entry = file_entry(listed.id, self.root / (listed.path or listed.id))
            yield replace(entry, title=listed.title, metadata=listed.metadata, access=listed.access)
