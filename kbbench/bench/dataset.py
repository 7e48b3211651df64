"""A data set: documents, and the gold questions that are asked of them."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from kbbench.bench.gold.questions import RECORDS, SHEETS, read_entries
from kbbench.display.table import Table
from kbbench.errors import KbbenchError, NotFoundError
from kbbench.model.question import Question
from kbbench.model.value import digest
from kbbench.sources.base import Source
from kbbench.sources.manifest import (
    DatasetDocument,
    FileNames,
    about_file,
    dataset_source,
    listing_file,
    one_file,
    read_about,
    read_documents,
)
from kbbench.text.squashing import squash

SHOWN_QUESTIONS = 5


@dataclass(frozen=True)
class Dataset:
    name: str
    folder: Path
    questions: tuple[Question, ...] = field(repr=False)
    documents: tuple[DatasetDocument, ...] = field(repr=False)
    description: str = field(default="", repr=False)
    licence: str = field(default="", repr=False)
    labelled_by: str = field(default="", repr=False)
    questions_file: Path | None = field(default=None, repr=False)

    @classmethod
    def load(cls, folder: str | Path, unfinished: bool = False) -> Self:
        """Read a data set's folder. `unfinished` admits a set that is still being labelled and cannot be scored."""
        folder = Path(folder).expanduser().absolute()
        if not (folder / "docs").is_dir():
            raise KbbenchError(
                f"{folder} is not a data set: it {'has no docs/ folder' if folder.is_dir() else 'is not a folder'}. "
                "Make one with: kbbench gold init FOLDER --documents DOCS --questions SPREADSHEET"
            )
        about = read_about(described) if (described := about_file(folder)) else {}
        documents = read_documents(folder / "docs", listing_file(folder))
        if not documents:
            raise KbbenchError(f"{folder / 'docs'} holds no PDF, HTML, Markdown, text or DOCX file.")
        file = one_file(folder, "questions", (*SHEETS, *RECORDS))
        if not file and not unfinished:
            raise KbbenchError(f"{folder} has no questions.jsonl, questions.csv, questions.xlsx or questions.yaml.")
        entries = read_entries(file).values() if file else ()
        if not entries and not unfinished:
            raise KbbenchError(f"{file} holds no questions. Write some, or have them drafted with: kbbench gold draft")
        for evidence, where in (piece for entry in entries for piece in entry.evidence.items()):
            if not (evidence.page or evidence.quote or unfinished):
                raise KbbenchError(
                    f"{where}: names {evidence.document} but no page or quote. Add one, or have them proposed with: "
                    "kbbench gold locate DATASET"
                )
        questions = _spelt_as(documents, (entry.question() for entry in entries))
        return cls(about.pop("name", "") or folder.name, folder, questions, documents, **about, questions_file=file)

    @cached_property
    def by_id(self) -> dict[str, DatasetDocument]:
        return {document.id: document for document in self.documents}

    def path(self, document_id: str) -> Path:
        if document_id not in self.by_id:
            raise NotFoundError(f"There is no document '{document_id}' in {self.folder / 'docs'}.")
        return self.folder / "docs" / self.by_id[document_id].path

    @property
    def sources(self) -> list[Source]:
        """What to give to `KnowledgeBase.sync`. It holds no labels."""
        return [dataset_source(self.folder, self.documents)]

    @cached_property
    def questions_hash(self) -> str:
        """The same for the same questions, in any format and order."""
        return digest(sorted(map(_canonical, self.questions)))

    def content_hash(self, document_id: str) -> str:
        """SHA-256 of a document's bytes."""
        with self.path(document_id).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @cached_property
    def documents_hash(self) -> str:
        """Changes with any document's id, bytes, title, metadata or access, and not with where the set lies."""
        return digest([(d.id, self.content_hash(d.id), d.title, d.metadata, sorted(d.access)) for d in self.documents])

    def _repr_html_(self) -> str:
        tags = Counter(tag for question in self.questions for tag in question.tags)
        facts = {
            "Documents": f"{len(self.documents):,}, {sum(bool(d.access) for d in self.documents):,} restricted",
            "Questions": f"{len(self.questions):,}, {sum(not q.evidence for q in self.questions):,} with no evidence",
            "Tags": ", ".join(f"{tag} ({count})" for tag, count in tags.most_common()),
            "Labelled by": self.labelled_by,
            "Licence": self.licence,
        } | {question.id: question.question for question in self.questions[:SHOWN_QUESTIONS]}
        return Table([self.name, self.description], [row for row in facts.items() if row[1]])._repr_html_()


def _spelt_as(documents: tuple[DatasetDocument, ...], questions: Iterable[Question]) -> tuple[Question, ...]:
    """The questions, with each document named by its id."""
    file_names = FileNames(document.id for document in documents)

    def option(key: str, value: Any) -> Any:
        if key != "document" or isinstance(value, dict):
            return value
        return [file_names.resolve(each) for each in value] if isinstance(value, list) else file_names.resolve(value)

    def respelt(question: Question) -> Question:
        evidence = map(file_names.respelt, question.evidence)
        filters = {key: option(key, value) for key, value in question.filters.items()}
        return question.model_copy(update={"evidence": tuple(dict.fromkeys(evidence)), "filters": filters})

    return tuple(map(respelt, questions))


def _canonical(question: Question) -> str:
    return digest(
        question.id,
        question.question.split(),
        (question.answer or "").split(),
        sorted((e.document, e.page or 0, (e.quote or "").split()) for e in question.evidence),
        sorted(map(squash, question.tags)),
        sorted(question.roles),
        {key: sorted(value, key=str) if isinstance(value, list) else value for key, value in question.filters.items()},
    )
