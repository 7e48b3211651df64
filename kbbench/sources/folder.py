"""A folder or one file, on this machine or in an object store."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import Field, JsonValue, field_validator

from kbbench.errors import KbbenchError, SourceError
from kbbench.sources.base import Entry, Known, Source, refuse_credentials
from kbbench.sources.local import file_entry, folder_entries
from kbbench.sources.manifest import DOCS, access_lists
from kbbench.sources.remote import store_entries


class Folder(Source):
    """Every document below a folder, or one file. Hidden files and Office's lock files are passed over."""

    name = "folder"

    path: str
    """A local path, or a URL that fsspec can open, such as `s3://bucket/policies`."""
    follow_links: bool = False
    """Read what a symbolic link points to even if that lies outside the folder."""
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    """Fields of one's own for each of its documents, which can filter a search."""

    @field_validator("path", mode="before")
    @classmethod
    def _absolute(cls, value: object) -> object:
        if not isinstance(value, str | Path):
            return value
        path = str(value).removeprefix("file://")
        if not path:
            raise ValueError("the path is empty; write . for the current folder")
        if "://" in path:
            refuse_credentials(path)
            return path.rstrip("/")
        local = Path(path).expanduser()
        # A link to one file keeps its own name, which is the document's id.
        return str(local.resolve() if local.is_dir() else local.parent.resolve() / local.name)

    @property
    def key(self) -> str:
        return self.path

    def scan(self, known: Mapping[str, Known]) -> Iterator[Entry]:
        return (replace(entry, metadata=self.metadata) if self.metadata else entry for entry in self._entries())

    def _entries(self) -> Iterator[Entry]:
        if "://" in self.path:
            yield from store_entries(self.path)
        elif (path := Path(self.path)).is_dir():
            yield from _restricted(path, folder_entries(path, self.follow_links))
        elif path.exists():
            yield from _restricted(path.parent, [file_entry(path.name, path)])
        else:
            raise SourceError(f"There is no folder or file {path}.")


def _restricted(root: Path, entries: Iterable[Entry]) -> Iterator[Entry]:
    """A data set's files keep their access lists, whichever folder or file the source names."""

    @cache
    def lists_over(folder: Path) -> Mapping[Path, tuple[str, ...]]:
        above = lists_over(folder.parent) if folder.name else {}
        try:
            return {**above, **access_lists(folder.parent)} if folder.name == DOCS else above
        except (KbbenchError, OSError) as error:
            raise SourceError(f"It is not known who may read the files in {folder}: {error}") from None

    for entry in entries:
        path = root / entry.id
        access = lists_over(path.parent).get(path)
        yield replace(entry, access=access) if access else entry
