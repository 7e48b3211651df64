"""Which version of each document was labelled. A label that is only a page cannot otherwise be seen to go stale."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import Field, TypeAdapter, ValidationError

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.pages import RawDocument, raw_document
from kbbench.errors import KbbenchError
from kbbench.intake.files import read_text
from kbbench.model.question import Evidence
from kbbench.model.value import Value, digest
from kbbench.pdf_file import open_pdf
from kbbench.text.squashing import squash
from kbbench.writing import write_whole

VERSIONS = "versions.json"


class Version(Value):
    sha256: str
    pages: dict[int, str] = Field(default_factory=dict)
    """A hash of each page that a label names with no quote."""


def page_hash(document: RawDocument, number: int) -> str:
    """Of the page's words, or of a scan's pictures, so that it survives saving the file again."""
    from pypdfium2 import raw

    page = document.page(number)
    if not page.opaque:
        return digest(squash(page.text))[:32]
    with open_pdf(document.data) as pdf:
        pictures = [
            digest(bytes(each.get_data()).hex()) for each in pdf[number - 1].get_objects([raw.FPDF_PAGEOBJ_IMAGE])
        ]
    return digest(squash(page.text), pictures)[:32]


def read_versions(folder: Path) -> dict[str, Version]:
    path = folder / VERSIONS
    try:
        return TypeAdapter(dict[str, Version]).validate_json(read_text(path)) if path.exists() else {}
    except ValidationError:
        raise KbbenchError(
            f"{path} is damaged. Restore it, or delete it and run: kbbench gold check --record"
        ) from None


def record_versions(dataset: Dataset, confirmed: Iterable[Evidence] | None = None) -> None:
    """Note that some labels, or all, hold for the documents as they are now."""
    versions = {} if confirmed is None else read_versions(dataset.folder)
    if confirmed is None:
        confirmed = (evidence for question in dataset.questions for evidence in question.evidence)
    for evidence in sorted(confirmed, key=lambda evidence: evidence.document):
        with suppress(KbbenchError):  # The check reports a document that is missing or unreadable.
            document = raw_document(dataset, evidence.document)
            # An older hash stays: the document's other labels have not been confirmed.
            version = versions.setdefault(evidence.document, Version(sha256=document.hash))
            if not evidence.quote and evidence.page and document.paged and evidence.page in document.numbers:
                version.pages[evidence.page] = page_hash(document, evidence.page)
    content = {id: version.model_dump(mode="json", exclude_defaults=True) for id, version in versions.items()}
    write_whole(dataset.folder / VERSIONS, json.dumps(content, indent=1, sort_keys=True).encode() + b"\n")
