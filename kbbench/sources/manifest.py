"""What a data set says of itself and of its documents."""

import os
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from pydantic import Field, JsonValue

from kbbench.errors import KbbenchError
from kbbench.intake import values
from kbbench.intake.files import read_json, read_yaml_rows
from kbbench.intake.values import Vocabulary, at, text
from kbbench.model.formats import format_of
from kbbench.model.question import Evidence
from kbbench.model.value import Value
from kbbench.sources.base import is_ignored
from kbbench.sources.files import Files, ListedFile

DOCS = "docs"
_ABOUT = Vocabulary(name="", description="", licence="license", labelled_by="labelledby labeledby")
_DOCUMENT = Vocabulary(id="", path="", title="", metadata="", access="roles")


class DatasetDocument(Value):
    id: str
    path: str
    """Below `docs/`."""
    title: str = ""
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    access: tuple[str, ...] = ()
    """Any one of these roles may read it; with none it is public."""


def one_file(folder: Path, stem: str, suffixes: Iterable[str]) -> Path | None:
    names = {stem + suffix for suffix in suffixes}
    found = sorted(path for path in folder.iterdir() if path.name.lower() in names)
    if len(found) > 1:
        raise KbbenchError(f"{folder} has {' and '.join(path.name for path in found)}. Keep one, and move the rest.")
    return found[0] if found else None


def about_file(folder: Path) -> Path | None:
    return one_file(folder, "dataset", (".yaml", ".yml"))


def listing_file(folder: Path) -> Path | None:
    return one_file(folder, "documents", (".jsonl", ".json"))


def is_dataset(folder: Path) -> bool:
    return (folder / DOCS).is_dir() and bool(about_file(folder) or listing_file(folder))


def dataset_source(folder: Path, documents: Iterable[DatasetDocument]) -> Files:
    # An empty access list is left out, or it would overrule one that is given to the whole source.
    listed = tuple(ListedFile(**document.model_dump(exclude_defaults=True)) for document in documents)
    return Files(root=folder / DOCS, documents=listed)


def access_lists(folder: Path) -> dict[Path, tuple[str, ...]]:
    """The files that a data set restricts. Only that is read, so a line whose file has gone is no fault."""
    lists = {}
    if listing := listing_file(folder):
        file_names = cache(lambda: FileNames(list_files(folder / DOCS)))
        for row in read_json(listing):
            with at(f"{listing}, line {row.line}"):
                given, _ = _DOCUMENT.split(row.values)
                if access := values.names(given.get("access")):
                    name = text(given.get("path")) or text(given.get("id"))
                    lists[folder / DOCS / file_names().resolve(name)] = access
    return lists


def read_about(path: Path) -> dict[str, str]:
    """The name, description, licence and `labelled_by` of `dataset.yaml`."""
    about: dict[str, str] = {}
    for row in read_yaml_rows(path):
        with at(f"{path}, line {row.line}"):
            about |= {name: text(value) for name, value in _ABOUT.split(row.values)[0].items()}
    return about


def list_files(root: Path) -> list[str]:
    """The documents below a folder, less hidden files and the lock files of office programs."""

    def refuse(error: OSError) -> None:
        raise KbbenchError(f"{error.filename} cannot be listed: {error.strerror}.")

    found = []
    for folder, folders, files in os.walk(root, onerror=refuse):
        folders[:] = [name for name in folders if not is_ignored(name)]
        below = Path(folder).relative_to(root)
        found += [(below / name).as_posix() for name in files if format_of(name) and not is_ignored(name)]
    return sorted(found)


def read_documents(root: Path, listing: Path | None) -> tuple[DatasetDocument, ...]:
    """Every file below `root`, with what the listing adds, in order of id."""
    files = list_files(root)
    file_names = FileNames(files)
    documents: dict[str, DatasetDocument] = {}
    for row in read_json(listing) if listing else ():
        with at(f"{listing}, line {row.line}"):
            document = _listed(row.values, root, file_names)
            if documents.setdefault(document.id, document) != document:
                raise ValueError(f"the id '{document.id}' is listed twice, differently. Remove one.")
    listed = {document.path for document in documents.values()}
    for path in (path for path in files if path not in listed):
        name = unicodedata.normalize("NFC", path)
        if name in documents:
            raise KbbenchError(f"{root / path} and {root / documents[name].path} have the same id. Change one.")
        documents[name] = DatasetDocument(id=name, path=path)
    return tuple(documents[name] for name in sorted(documents))


def _listed(record: object, root: Path, file_names: "FileNames") -> DatasetDocument:
    given, unknown = _DOCUMENT.split(record)
    # A misnamed access list would leave the document public, so no key is passed over.
    if unknown:
        raise ValueError(f"unknown key '{min(unknown)}'. Use id, path, title or access, and put the rest in metadata.")
    name, typed = text(given.get("id")), text(given.get("path"))
    if not (name or typed):
        raise ValueError("a document needs an id.")
    path = file_names.resolve(typed or name)
    if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts or not (root / path).is_file():
        raise ValueError(f"there is no '{path}' below {root}. Correct the path, or remove the line.")
    if not isinstance(metadata := given.get("metadata") or {}, dict):
        raise ValueError('metadata takes keys and values, such as {"year": 2026}.')
    title, access = text(given.get("title")), values.names(given.get("access"))
    return DatasetDocument(id=name or path, path=path, title=title, metadata=metadata, access=access)


class FileNames:
    """Finds the one file that a name can mean: in another case, with backslashes, or without folder or extension."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._meanings: dict[str, set[str]] = {}
        for name in self._names:
            path = PurePosixPath(self._plain(name) or "_")
            for form in (str(path), f"docs/{path}", path.name):
                for spelt in (form, form.removesuffix(path.suffix)):
                    self._meanings.setdefault(spelt, set()).add(name)

    def resolve(self, name: str) -> str:
        """The name itself where it means no file, or more than one."""
        meanings = self._meanings.get(self._plain(name), ())
        return next(iter(meanings)) if name not in self._names and len(meanings) == 1 else name

    def respelt(self, evidence: Evidence) -> Evidence:
        return evidence.model_copy(update={"document": self.resolve(evidence.document)})

    @staticmethod
    def _plain(name: str) -> str:
        return " ".join(unicodedata.normalize("NFC", name).casefold().split()).replace("\\", "/").removeprefix("./")
